//! The public [`Scenario`], which takes a file through `plan`, `run` and `results`.

mod captures;
mod catalog;
mod length;
pub(crate) mod options;
mod running;
mod variant;

use mrc_text::{Error, Node};

use crate::file::layers::{apply_config, child};
use crate::file::root::ScenarioFile;
use crate::plan::Plan;
use crate::preset::Preset;

/// A scenario, checked and scaled for one configuration. `docs/reference/scenarios.md` gives the
/// format.
#[derive(Clone, Debug)]
pub struct Scenario {
    name: String,
    /// The word that names the scenario on the command line.
    argument: String,
    plan: Plan,
    /// The scenario's variants, each with its key in lower case.
    variants: Vec<(String, Scenario)>,
}

impl Scenario {
    /// Reads the bytes of a scenario file. `path` is what errors and replay commands call it.
    pub fn parse(path: &str, bytes: &[u8], preset: Preset) -> Result<Self, Error> {
        let mut root = mrc_text::parse(path, bytes)?;
        // Read as written first, so that a slip shows whichever configuration it is meant for.
        root.read::<ScenarioFile>()?;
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

    /// Plans a file to which its `config` table has been applied, leaving out its variants.
    fn read(path: &str, root: Node, preset: Preset) -> Result<Self, Error> {
        let stem = std::path::Path::new(path).file_stem();
        Ok(Self {
            name: stem.map_or(path.into(), |stem| stem.to_string_lossy().into()),
            argument: path.to_owned(),
            plan: Plan::new(root, preset)?,
            variants: Vec::new(),
        })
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
}
