//! Makes a failing case small.
//!
//! It works on the file, not on proptest's value tree, as a case that was mutated or loaded has
//! none. That also lets it drop keys, which leaves only those that the failure needs.

use mrc_bench::Preset;
use toml::{Table, Value};

use crate::parts::{Part, parts};
use crate::trial::{Runner, Trial};
use crate::{Case, Group};

/// The keys that say how much work there is, and when.
const AMOUNTS: [&str; 7] = ["qps", "count", "until", "lasts", "at", "size", "depth"];
/// Any change moves every later random choice, so a large one is tried with this many seeds.
const SEEDS: i64 = 3;

pub struct Shrinker<'a> {
    pub preset: Preset,
    pub runner: &'a Runner<'a>,
    pub is_out_of_time: &'a (dyn Fn() -> bool + Sync),
}

impl Shrinker<'_> {
    /// Stops when no single change keeps the failure, or when time is up.
    pub fn shrink(&self, group: &mut Group) {
        let mut before = None;
        while before.as_ref() != Some(&group.case) {
            before = Some(group.case.clone());
            self.pass(group, SEEDS, |part, keys| {
                part.without(keys).filter(|_| part.key().is_none())
            });
            self.pass(group, 1, halved);
            self.pass(group, 1, |part, keys| {
                part.without(keys)
                    .filter(|_| part.is_independent() && part.key().is_some())
            });
        }
        group.is_minimal = !(self.is_out_of_time)();
    }

    /// Tries `change` on each part. It goes backwards, so that a removal moves no part that is
    /// still to come.
    fn pass(&self, group: &mut Group, seeds: i64, change: impl Fn(&Part, &Table) -> Option<Table>) {
        for part in parts(&group.case.keys).iter().rev() {
            if let Some(keys) = change(part, &group.case.keys) {
                _ = (0..seeds)
                    .any(|step| self.adopt(group.case.with_keys(reseeded(&keys, step)), group));
            }
        }
    }

    /// Makes `case` the group's own if it fails in the same way, and returns whether it did.
    fn adopt(&self, case: Case, group: &mut Group) -> bool {
        let scenario = case
            .scenario(self.preset)
            .ok()
            .filter(|_| !(self.is_out_of_time)());
        let Some(Ok(trial)) = scenario.map(|scenario| Trial::of(&scenario, self.runner)) else {
            return false;
        };
        // A default can be far slower than the value that it replaces.
        let cycles = trial.cycles();
        match trial.failure {
            Some((signature, message))
                if signature == group.signature && cycles <= 2 * group.cycles =>
            {
                (group.case, group.cycles, group.message) = (case, cycles, message);
                true
            }
            _ => false,
        }
    }
}

fn reseeded(keys: &Table, step: i64) -> Table {
    let mut keys = keys.clone();
    if let Some(Value::Integer(seed)) = keys.get_mut("seed") {
        *seed = seed.saturating_add(step);
    }
    keys
}

/// Halves an amount, or the last number in one such as `"0..6000"` or `"900ns"`.
fn halved(part: &Part, keys: &Table) -> Option<Table> {
    part.key().filter(|key| AMOUNTS.contains(key))?;
    let value = match part.get(keys)? {
        Value::Integer(number) => (number / 2).into(),
        Value::String(text) => {
            let rest = text.trim_end_matches(|letter: char| !letter.is_ascii_digit());
            let start = rest.trim_end_matches(|letter: char| letter.is_ascii_digit());
            let number: u64 = rest[start.len()..].parse().ok()?;
            format!("{start}{}{}", number / 2, &text[rest.len()..]).into()
        }
        _ => return None,
    };
    part.with(keys, value)
}
