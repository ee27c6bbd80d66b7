//! A case: the keys of a scenario file, which can be drawn, changed and written out.

use std::path::Path;

use fastrand::Rng;
use mrc_bench::{Preset, Scenario};
use mrc_text::{Error, Node};
use toml::{Table, Value};

use crate::{draw, mutate};

/// One scenario of a campaign.
#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    name: String,
    pub(crate) keys: Table,
}

impl Case {
    /// The case of this number that a campaign with this seed draws afresh.
    pub fn draw(preset: Preset, seed: u64, number: u64) -> Self {
        Self::first_valid(preset, seed, number, |random| draw::keys(preset, random))
    }

    /// The case of this number, made by changing a few parts of this one.
    pub(crate) fn mutate(&self, preset: Preset, seed: u64, number: u64) -> Self {
        Self::first_valid(preset, seed, number, |random| {
            mutate::splice(&self.keys, &draw::keys(preset, random), random)
        })
    }

    /// Keys are drawn apart from each other, so some sets do not fit together.
    fn first_valid(
        preset: Preset,
        seed: u64,
        number: u64,
        draw: impl Fn(&mut Rng) -> Table,
    ) -> Self {
        let mut random = random_for(seed, number).fork();
        loop {
            let case = Self {
                name: format!("case-{seed}-{number}"),
                keys: draw(&mut random),
            };
            if case.scenario(preset).is_ok() {
                return case;
            }
        }
    }

    /// Reads a scenario file.
    pub fn load(path: &Path, preset: Preset) -> Result<Self, Error> {
        let (label, bytes) = (path.display().to_string(), mrc_text::read_file(path)?);
        let name = Scenario::parse(&label, &bytes, preset)?.name().to_owned();
        let keys = table_of(&mrc_text::parse(&label, &bytes)?)?;
        let case = Self { name, keys };
        // It is run from its own text, which can differ from the file's, as in length.
        case.scenario(preset).map(|_| case)
    }

    /// The case's name: `case-7-120` for seed 7 and number 120, or the stem of its file.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The number that decides the case's shard. A case that a shard has kept stays with that
    /// shard.
    pub(crate) fn number(&self) -> u64 {
        let number = self.name.rsplit('-').next().and_then(|it| it.parse().ok());
        number.unwrap_or_else(|| crc32fast::hash(self.name.as_bytes()).into())
    }

    /// The text of the case's scenario file.
    pub fn text(&self) -> String {
        self.keys.to_string()
    }

    /// The case as a checked scenario.
    pub fn scenario(&self, preset: Preset) -> Result<Scenario, Error> {
        let path = format!("{}.toml", self.name);
        Scenario::parse(&path, self.text().as_bytes(), preset)
    }

    pub(crate) fn with_keys(&self, keys: Table) -> Self {
        let name = self.name.clone();
        Self { name, keys }
    }
}

/// A random stream for one case, unrelated to those of neighbouring seeds and numbers.
pub(crate) fn random_for(seed: u64, number: u64) -> Rng {
    let mixed = Rng::with_seed(seed).u64(..) ^ number;
    Rng::with_seed(Rng::with_seed(mixed).u64(..))
}

fn table_of(node: &Node) -> Result<Table, Error> {
    let entry = |it: &mrc_text::Entry| Ok((it.key.to_ascii_lowercase(), value_of(&it.node)?));
    node.table()?.iter().map(entry).collect()
}

fn value_of(node: &Node) -> Result<Value, Error> {
    use mrc_text::Value::*;
    Ok(match &node.value {
        Table(_) => table_of(node)?.into(),
        Array(items) => (items.iter().map(value_of).collect::<Result<Vec<_>, _>>()?).into(),
        String(text) => text.clone().into(),
        &Integer(number) => (i64::try_from(number).map_err(|error| node.error(error))?).into(),
        &Float(number) => number.into(),
        &Boolean(flag) => flag.into(),
    })
}
