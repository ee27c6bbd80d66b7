//! Opens a scenario for a design that lives in someone else's simulator.

use mrc_profile::Profile;
use mrc_text::{Duration, Error, Setting};

use super::catalog::ScenarioText;
use super::read_root;
use crate::plan::foreign::ForeignPlan;
use crate::plan::foreign::wishes::Wishes;
use crate::preset::Preset;
use crate::run::foreign::ForeignRun;
use crate::run::monitor::Monitor;

const DEFAULT_NAME: &str = "faulty-pair";
const DEFAULT_SCENARIO: &str = include_str!("faulty-pair.toml");

/// Which scenario runs around a design, and how.
#[derive(Clone, Debug, Default)]
pub struct ForeignOptions {
    /// A built-in name or a path. By default, a pair with a little of every fault.
    pub scenario: Option<String>,
    /// Changes to the scenario's keys.
    pub settings: Vec<Setting>,
    /// The models' sizes. By default, the least preset that the scenario and the design fit.
    pub preset: Option<Preset>,
    /// Which NIC the design is. By default, the busiest whose QPs it can hold.
    pub nic: Option<usize>,
    /// Decides every random choice.
    pub seed: u64,
    /// No write is posted later than this.
    pub duration: Option<Duration>,
}

impl<M: Monitor> ForeignRun<M> {
    /// Reads a scenario, and fits it to the design that `profile` describes.
    pub fn open(
        options: &ForeignOptions,
        profile: &Profile,
        monitor: Option<M>,
    ) -> Result<Self, Error> {
        let text = match &options.scenario {
            Some(word) => ScenarioText::find(word)?,
            None => default_scenario(profile, options.seed),
        };
        let wishes = Wishes {
            profile,
            nic: options.nic,
            duration: options.duration,
            sets_watchdog: (options.settings.iter())
                .any(|it| it.key.eq_ignore_ascii_case("watchdog")),
        };
        let plan_for = |preset| {
            let root = read_root(&text.path, &text.bytes, preset, &options.settings)?;
            ForeignPlan::new(&root, preset, &wishes)
        };
        let is_small = usize::from(profile.planes) <= Preset::FPGA100.config().planes;
        let foreign = match options.preset {
            None if is_small => plan_for(Preset::FPGA100).or_else(|_| plan_for(Preset::ASIC800)),
            preset => plan_for(preset.unwrap_or(Preset::ASIC800)),
        }?;
        let seed = options.seed.wrapping_add(foreign.plan.file.seed);
        Ok(Self::new(text.name, foreign, profile, seed, monitor))
    }
}

/// Seeds take the design's envelopes in turn.
fn default_scenario(profile: &Profile, seed: u64) -> ScenarioText {
    let envelopes = &profile.envelopes;
    let envelope = envelopes.get((seed % envelopes.len().max(1) as u64) as usize);
    let mut text = DEFAULT_SCENARIO.to_owned();
    text.extend(envelope.map(|it| format!("envelope = \"{}\"\n", it.name())));
    text += &format!("dynamic_mpr = {}\n", profile.dynamic_mpr);
    ScenarioText {
        name: DEFAULT_NAME.to_owned(),
        path: DEFAULT_NAME.to_owned(),
        bytes: text.into_bytes(),
    }
}
