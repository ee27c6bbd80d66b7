//! The built-in scenarios, and the scenarios that a command line names.

use std::collections::HashSet;
use std::path::Path;

use mrc_text::{Error, Source};

use super::Scenario;
use crate::preset::Preset;

macro_rules! embedded {
    ($($name:literal,)*) => {
        &[$(($name, include_str!(concat!("../../built-in/", $name, ".toml")))),*]
    };
}

/// The scenarios that take little time, in the order in which they are run and shown.
const QUICK: &[(&str, &str)] = embedded![
    "clean",
    "line-rate",
    "all-qps",
    "envelopes",
    "decapsulated",
    "mixed",
    "reordered",
    "ecn-hot-spot",
    "trimming",
    "bottleneck",
    "loss",
    "lost-feedback",
    "corruption",
    "path-failure",
    "psn-wrap",
    "stalled-host",
    "profiles",
    "ecmp",
    "denial",
    "floor",
    "all-ports-down",
    "spares",
    "reverse-path",
    "port-status",
    "ev-probes",
    "two-makes",
    "dynamic-mpr",
    "penalty",
    "slow-receiver",
    "service-time",
    "nack-reasons",
    "remote-errors",
    "local-errors",
    "protection-domains",
    "retries",
    "qp-reuse",
    "hostile-peer",
    "revoked-regions",
    "all-to-all",
    "ring-all-reduce",
    "switch-failure",
    "registers",
];

/// The scenarios of `docs/design/performance.md` and `docs/reference/fabrics.md`: longer ones.
const LONG: &[(&str, &str)] = embedded![
    "rate-one-qp",
    "rate-all-qps",
    "rate-both-ways",
    "rate-pmtu-1024",
    "rate-small-writes",
    "light-loss",
    "heavy-loss",
    "skew",
    "black-path",
    "plane-down",
    "pathless-qps",
    "slow-links",
    "paper-line-rate",
    "paper-failed-path",
    "paper-nic-links",
    "paper-lossy-path",
    "oversubscribed",
    "rail-optimised",
    "dragonfly-plus",
    "random-graph",
    "optical-circuits",
    "central-controller",
    "clos-131072",
];

/// The scenarios that have too many NICs or cycles to run with the rest.
const LARGE: &[(&str, &str)] = embedded![
    "paper-uplinks",
    "paper-shared-path",
    "paper-collisions",
    "paper-incast",
    "incast",
    "permutation-64",
    "scale-128",
    "scale-1024",
];

/// Large scenarios that set nothing on the NIC, so that they show what its defaults do.
const UNTUNED: &[(&str, &str)] = embedded![
    "loss-0.1",
    "loss-1",
    "loss-1-deep",
    "loss-1-latency",
    "lossy-path",
    "lossy-plane",
    "flapping-plane",
    "flapping-port",
    "long-round-trip",
    "long-and-skewed",
    "very-skewed",
    "crowded-port",
    "small-writes",
    "small-pmtu",
    "incast-5",
    "incast-15",
    "incast-63",
    "incast-63-marked",
];

impl Scenario {
    /// The names of the built-in scenarios, but for the [large](Self::large_names) ones.
    pub fn built_in_names() -> impl Iterator<Item = &'static str> {
        QUICK.iter().chain(LONG).map(|&(name, _)| name)
    }

    /// The names of the built-in scenarios that take little time.
    pub fn quick_names() -> impl Iterator<Item = &'static str> {
        QUICK.iter().map(|&(name, _)| name)
    }

    /// The names of the built-in scenarios that take minutes in all.
    pub fn large_names() -> impl Iterator<Item = &'static str> {
        LARGE.iter().chain(UNTUNED).map(|&(name, _)| name)
    }

    /// The names of the large scenarios that set nothing on the NIC.
    pub fn untuned_names() -> impl Iterator<Item = &'static str> {
        UNTUNED.iter().map(|&(name, _)| name)
    }

    /// The file that `word` names, or else the built-in scenario. `built-in:clean` is never a file.
    pub fn find(word: &str, preset: Preset) -> Result<Self, Error> {
        let ScenarioText { name, path, bytes } = ScenarioText::find(word)?;
        Self::parse(&path, &bytes, preset).map(|scenario| Self { name, ..scenario })
    }

    /// [Finds](Self::find) each word. Where names repeat, a number is added to keep them apart.
    pub fn find_all<'a>(
        words: impl IntoIterator<Item = &'a str>,
        preset: Preset,
    ) -> Result<Vec<Self>, Error> {
        let (mut found, mut names) = (Vec::new(), HashSet::new());
        for word in words {
            let mut scenario = Self::find(word, preset)?;
            let stem = scenario.name.clone();
            for number in 2.. {
                if names.insert(scenario.name.to_ascii_lowercase()) {
                    break;
                }
                scenario.name = format!("{stem}-{number}");
            }
            found.push(scenario);
        }
        Ok(found)
    }
}

/// A scenario that has been found, and not yet parsed.
pub(super) struct ScenarioText {
    pub name: String,
    /// What errors and replay commands call it.
    pub path: String,
    pub bytes: Vec<u8>,
}

impl ScenarioText {
    pub fn find(word: &str) -> Result<Self, Error> {
        let name = match Source::of(word) {
            Source::Path(path) => return Self::read(&path),
            Source::Name(name) => name,
        };
        let mut all = QUICK.iter().chain(LONG).chain(LARGE).chain(UNTUNED);
        if let Some(&(name, text)) = all.find(|(known, _)| known.eq_ignore_ascii_case(name)) {
            return Ok(Self {
                name: name.to_owned(),
                path: mrc_text::built_in_word(name),
                bytes: text.into(),
            });
        }
        let path = Path::new(word);
        if path.extension().is_none() && path.components().count() <= 1 {
            let error = Error::new(format!("{word}: no such scenario or file"));
            let names = Scenario::built_in_names().chain(Scenario::large_names());
            return Err(error.with_fix(mrc_text::suggest(name, names)));
        }
        Self::read(path)
    }

    fn read(file: &Path) -> Result<Self, Error> {
        let path = file.to_string_lossy().into_owned();
        Ok(Self {
            name: super::name_of(&path),
            bytes: mrc_text::read_file(file)?,
            path,
        })
    }
}
