//! Scenarios: reading one for a configuration, and what follows from its keys.

pub(crate) mod actions;
mod catalog;
pub(crate) mod check;
mod congestion;
pub(crate) mod controller;
mod expect;
pub(crate) mod faults;
mod figures;
pub(crate) mod file;
mod flow_limits;
pub(crate) mod hostile;
mod layers;
mod length;
mod nics;
mod pattern;
mod permutation;
pub(crate) mod ring;
pub(crate) mod roster;
mod variant;
mod words;

use std::sync::Arc;

use mrc_fabric::AddressPlan;
use mrc_model::Config;
use mrc_text::{Duration, Error, Node, Rate};
use schemars::generate::SchemaSettings;

use crate::Preset;
use crate::regions::sharers;
pub(crate) use expect::Variants;
use file::{File, Flow};
use layers::{apply_config, child, share_qp_settings};
use roster::Roster;

/// Goodput is measured over at least this many cycles, after this many round trips.
const LEAST_MEASURED_CYCLES: u64 = 100_000;
const WARM_UP_ROUND_TRIPS: u64 = 3;

const WATCHDOG_RETRIES: u64 = 12;
const LEAST_WATCHDOG: Duration = Duration::from_us(1000);

/// A write's headers, a full write and a SACK, over SRv6.
const WRITE_HEADER_BYTES: usize = 138;
const FULL_FRAME_BYTES: usize = WRITE_HEADER_BYTES + 4096;
const SACK_FRAME_BYTES: usize = 154;

/// A scenario, checked and scaled for one configuration. `docs/reference/scenarios.md` gives the format.
#[derive(Clone, Debug)]
pub struct Scenario {
    name: String,
    /// The word that names it on the command line.
    pub(crate) argument: String,
    pub(crate) preset: Preset,
    pub(crate) file: File,
    pub(crate) plan: AddressPlan,
    pub(crate) roster: Arc<Roster>,
    /// With their keys, in lower case.
    variants: Vec<(String, Scenario)>,
}

/// The JSON Schema of a scenario file.
pub fn schema() -> String {
    let generator = SchemaSettings::draft07().into_generator();
    format!(
        "{:#}\n",
        generator.into_root_schema_for::<File>().as_value()
    )
}

impl Scenario {
    /// Reads the bytes of a scenario file. `path` is what errors and replay commands call it.
    pub fn parse(path: &str, bytes: &[u8], preset: Preset) -> Result<Self, Error> {
        let mut root = mrc_text::parse(path, bytes)?;
        // Read as written first, so that a slip shows whichever configuration it is meant for.
        root.read::<File>()?;
        apply_config(&mut root, preset)?;
        let mut scenario = Self::read(path, root.clone(), preset)?;
        scenario.variants = scenario.read_variants(&root)?;
        scenario.check_references(&root)?;
        for (key, variant) in &scenario.variants {
            let own = child(&root, "variant").and_then(|all| child(all, key));
            variant.check_references(own.unwrap_or(&root))?;
        }
        Ok(scenario)
    }

    /// Reads a file to which its `config` table has been applied, leaving out its variants.
    fn read(path: &str, mut root: Node, preset: Preset) -> Result<Self, Error> {
        share_qp_settings(&mut root);
        let mut file: File = root.read()?;

        let network = child(&root, "network");
        let is_given = |key| network.is_some_and(|network| child(network, key).is_some());
        if !is_given("planes") {
            file.network.planes = preset.config().planes;
        }
        if !is_given("rate") {
            file.network.rate = preset.port_rate();
        }
        let plan =
            (file.network.plan()).map_err(|error| error.located(network.unwrap_or(&root)))?;
        let stem = std::path::Path::new(path).file_stem();
        let mut scenario = Self {
            name: stem.map_or(path.into(), |stem| stem.to_string_lossy().into()),
            argument: path.to_owned(),
            preset,
            file,
            plan,
            roster: Arc::default(),
            variants: Vec::new(),
        };
        check::check(&mut scenario, &root)?;
        Ok(scenario)
    }

    /// Its built-in name, or its file's name without folder and extension.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it says of itself.
    pub fn description(&self) -> &str {
        &self.file.description
    }

    /// The NICs that it runs, in order: both of a pair, and otherwise those that have work.
    pub fn nics(&self) -> impl ExactSizeIterator<Item = usize> {
        self.roster.seats.iter().map(|seat| seat.nic)
    }

    /// Whether a NIC runs on the chosen engine, and has its frames kept for a capture.
    pub(crate) fn is_watched(&self, nic: usize) -> bool {
        match &self.file.lockstep.0[..] {
            [] => self.file.network.is_pair() || self.nics().next() == Some(nic),
            ranges => ranges.iter().any(|range| range.contains(nic)),
        }
    }

    pub(crate) fn flow_name(&self, index: usize) -> String {
        self.file.flow[index]
            .name
            .clone()
            .unwrap_or_else(|| index.to_string())
    }

    pub(crate) fn flow_named(&self, name: &str) -> Option<&Flow> {
        let mut indices = 0..self.file.flow.len();
        let index = indices.find(|&index| self.flow_name(index).eq_ignore_ascii_case(name))?;
        Some(&self.file.flow[index])
    }

    pub(crate) fn config(&self) -> Config {
        self.preset.config()
    }

    /// The fewest cycles that last this long.
    pub(crate) fn cycles(&self, time: Duration) -> u64 {
        time.ps().div_ceil(self.config().cycle_ps.into())
    }

    /// The rate of all of a NIC's ports together.
    pub(crate) fn line_rate(&self) -> Rate {
        Rate(self.file.network.rate.0 * self.file.network.planes as u64)
    }

    pub(crate) fn round_trip(&self) -> Duration {
        self.plan.round_trip(FULL_FRAME_BYTES, SACK_FRAME_BYTES)
    }

    /// The same for a write of `payload` bytes, on the shortest path from one NIC to another.
    pub(crate) fn round_trip_between(&self, from: usize, to: usize, payload: usize) -> Duration {
        (self.plan.route(from, to, 1)).round_trip(WRITE_HEADER_BYTES + payload, SACK_FRAME_BYTES)
    }

    /// The bytes that fill one round trip at line rate.
    fn pipe_bytes(&self) -> u64 {
        (self.line_rate().gbps() * self.round_trip().ps() as f64 / 8e3) as u64
    }

    /// The cycles over which goodput is measured, counted from the start of work. They follow the
    /// start of the last stream. `None` if there is no stream.
    pub(crate) fn measured_cycles(&self) -> Option<std::ops::Range<u64>> {
        let streams = self.file.flow.iter().filter(|flow| flow.is_stream());
        let last_start = self.cycles(streams.map(|flow| flow.at).max()?);
        let least_warm_up = WARM_UP_ROUND_TRIPS * self.cycles(self.round_trip());
        let start = last_start + self.cycles(self.file.warm_up).max(least_warm_up);
        Some(start..start + self.cycles(self.file.measure).max(LEAST_MEASURED_CYCLES))
    }

    /// By default it outlasts several retries, however slow the network or the timers are.
    pub(crate) fn watchdog(&self) -> Duration {
        self.file.watchdog.unwrap_or_else(|| {
            let timeouts = self.file.flow.iter().map(|flow| 1024 << flow.qp.timeout);
            let timeout = Duration::from_ns(timeouts.max().unwrap_or(0));
            let retry = timeout.max(self.round_trip()).max(self.file.network.skew);
            Duration(WATCHDOG_RETRIES * retry.ps()).max(LEAST_WATCHDOG)
        })
    }

    /// The slots that the flows take on each NIC of a pair, from 0.
    pub(crate) fn flow_qps(&self) -> usize {
        self.roster.seats[0].slots.len()
    }

    /// The EV profiles that they take.
    pub(crate) fn flow_profiles(&self) -> usize {
        self.roster.seats[0].profiles.len()
    }

    /// The region indices that they take from the bottom of the table.
    pub(crate) fn flow_regions(&self) -> usize {
        1 + self.flow_qps().div_ceil(sharers(&self.config()))
    }

    /// The messages that each of a flow's `qps` QPs keeps posted.
    pub(crate) fn depth(&self, flow: &Flow, qps: usize) -> usize {
        flow.depth.unwrap_or_else(|| {
            let sizes = &flow.size.0;
            let ends: u64 = sizes.iter().map(|s| u64::from(s.least + s.most)).sum();
            let mean = (ends / (2 * sizes.len() as u64)).max(1);
            let enough = (2 * self.pipe_bytes()).div_ceil(mean * qps as u64) as usize;
            (enough.saturating_add(flow.signal_every)).min(self.config().sends)
        })
    }

    /// The most EVs that a profile can have on the network's planes.
    pub(crate) fn most_evs(&self) -> usize {
        self.config().evs / self.config().planes * self.file.network.planes
    }
}
