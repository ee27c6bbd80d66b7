//! Proves that checks can fail, by running a vector again with the device's output mutated.

use std::collections::BTreeSet;

use super::mutation::MutatedDevice;
use super::scoreboard::Scoreboard;
use crate::{Device, Outcome, Rule, Vector};

/// What a vector shows of a device, and which of its checks are known to be able to fail.
#[derive(Clone, Debug)]
pub struct Proof {
    /// The run in which nothing was mutated.
    pub outcome: Outcome,
    /// The rules whose checks held in the clean run, and failed when the output was mutated.
    pub proven: BTreeSet<Rule>,
}

impl Vector {
    /// Runs the vector. If it passes, runs it again for each of its rules, with an event that a
    /// check of that rule relied on changed, moved in time or lost, or with a forbidden one added.
    /// The devices must all behave alike.
    pub fn prove<D: Device>(&self, mut new_device: impl FnMut() -> D, seed: u64) -> Proof {
        let (vector, mut device) = (self.parsed(), new_device());
        let scoreboard = Scoreboard::new(&vector, device.profile().ours).collecting_mutations();
        let (outcome, mutations) = vector.run_scored(&mut device, seed, scoreboard);
        let mut proven = BTreeSet::new();
        for (rule, mutation) in mutations {
            let is_broken = |run: &Outcome| run.findings.iter().any(|it| it.rule == rule);
            if !outcome.passed() || is_broken(&outcome) || proven.contains(&rule) {
                continue;
            }
            let mut mutated = MutatedDevice {
                device: new_device(),
                mutation,
                calls: 0,
            };
            if is_broken(&vector.run(&mut mutated, seed)) {
                proven.insert(rule);
            }
        }
        Proof { outcome, proven }
    }
}
