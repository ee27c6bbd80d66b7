//! The public [`Scenario`], which takes a file through `plan`, `run` and `results`.

mod captures;
mod catalog;
pub(crate) mod foreign;
mod length;
pub(crate) mod options;
mod running;
mod variant;
mod waves;

use std::sync::Arc;

use mrc_text::{Error, Node, Setting};

use crate::file::layers::{apply_config, child};
use crate::file::root::ScenarioFile;
use crate::file::settings::apply_settings;
use crate::plan::Plan;
use crate::preset::Preset;

/// A scenario, checked and scaled for one configuration. `docs/reference/scenarios.md` gives the
/// format.
#[derive(Clone, Debug)]
pub struct Scenario {
    name: String,
    /// The word that names the scenario on the command line.
    argument: String,
    /// The file's bytes.
    source: Arc<[u8]>,
    /// The settings that were laid over the file, each as `KEY=VALUE`.
    settings: Vec<String>,
    plan: Plan,
    /// The scenario's variants, each with its key in lower case.
    variants: Vec<(String, Scenario)>,
}

impl Scenario {
    /// Reads the bytes of a scenario file. `path` is what errors and replay commands call it.
    pub fn parse(path: &str, bytes: &[u8], preset: Preset) -> Result<Self, Error> {
        Self::parse_with(path, bytes.into(), preset, &[])
    }

    /// The scenario of the same file, with these settings laid over it and its `config` table.
    pub fn with_settings(&self, settings: &[Setting]) -> Result<Self, Error> {
        let source = self.source.clone();
        let changed = Self::parse_with(&self.argument, source, self.plan.preset, settings);
        let name = self.name.clone();
        changed.map(|changed| Self { name, ..changed })
    }

    fn parse_with(
        path: &str,
        source: Arc<[u8]>,
        preset: Preset,
        settings: &[Setting],
    ) -> Result<Self, Error> {
        let root = read_root(path, &source, preset, settings)?;
        let word = |setting: &Setting| format!("{}={}", setting.key, setting.text);
        let mut scenario = Self {
            name: name_of(path),
            argument: path.to_owned(),
            source,
            settings: settings.iter().map(word).collect(),
            plan: Plan::new(root.clone(), preset)?,
            variants: Vec::new(),
        };
        scenario.variants = scenario.read_variants(&root)?;
        scenario.check_references(&root)?;
        for (key, variant) in &scenario.variants {
            let own = child(&root, "variant").and_then(|all| child(all, key));
            variant.check_references(own.unwrap_or(&root))?;
        }
        Ok(scenario)
    }

    /// Plans a variant of this scenario, whose keys are `root`.
    fn read_variant(&self, root: Node) -> Result<Self, Error> {
        Ok(Self {
            plan: Plan::new(root, self.plan.preset)?,
            ..self.clone()
        })
    }

    /// The bytes of the scenario's file.
    pub fn source(&self) -> &[u8] {
        &self.source
    }

    /// The scenario's built-in name, or its file's name without folder and extension.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The file's `description`.
    pub fn description(&self) -> &str {
        &self.plan.file.description
    }

    /// The NICs that the scenario runs, in order: both of a pair, and otherwise those with work.
    pub fn nics(&self) -> impl ExactSizeIterator<Item = usize> {
        self.plan.nics()
    }

    /// Whether two files say the same, once their defaults are filled in.
    pub fn is_equivalent_to(&self, other: &Self) -> bool {
        let mut variants = self.variants.iter().zip(&other.variants);
        self.plan.file == other.plan.file
            && variants.all(|((_, own), (_, others))| own.is_equivalent_to(others))
    }

    /// The watchdog's time in cycles, summed over the NICs.
    pub fn watchdog_cycles(&self) -> u64 {
        let nics = self.plan.placement.hosts.len() as u64;
        self.plan.cycles(self.plan.watchdog()).saturating_mul(nics)
    }

    /// This scenario, but the watchdog fails it if work is left after so many cycles, summed over
    /// the NICs.
    #[must_use]
    pub fn with_cycle_limit(mut self, cycles: u64) -> Self {
        self.plan.cycle_limit = cycles;
        self
    }
}

/// The keys of a file, with its `config` table and these settings applied.
fn read_root(
    path: &str,
    bytes: &[u8],
    preset: Preset,
    settings: &[Setting],
) -> Result<Node, Error> {
    let mut root = mrc_text::parse(path, bytes)?;
    // Read as written first, so that a slip shows whichever configuration it is meant for.
    root.read::<ScenarioFile>()?;
    apply_config(&mut root, preset)?;
    apply_settings(&mut root, settings)?;
    Ok(root)
}

/// A file's name without folder and extension.
fn name_of(path: &str) -> String {
    let stem = std::path::Path::new(path).file_stem();
    stem.map_or(path.into(), |stem| stem.to_string_lossy().into())
}
