//! Counts the checks of a run, and gives the verdict.

use std::collections::BTreeMap;
use std::time::Duration;

use mrc_text::Place;
use mrc_wire::Psn;

use super::mutation::{Mutation, Mutations};
use super::stop::Stop;
use crate::format::ParsedVector;
use crate::format::step::Step;
use crate::{Finding, Level, Outcome, RelatedEvent, Rule, RuleCounts, Verdict};

pub(super) enum CheckResult {
    Held,
    Broken { expected: String, seen: String },
    NotExercised,
}

pub(super) struct Scoreboard<'a> {
    vector: &'a ParsedVector,
    is_ours: bool,
    counts: BTreeMap<&'a Rule, RuleCounts>,
    findings: Vec<Finding>,
    /// Mutations that should break the checks that held; `None` unless a proof wants them.
    mutations: Option<Mutations>,
    /// The step is past its first `index`, whose mutations stand for those of the rest.
    pub is_replay: bool,
}

impl<'a> Scoreboard<'a> {
    pub fn new(vector: &'a ParsedVector, is_ours: bool) -> Self {
        let mut counts = BTreeMap::new();
        for rule in vector.steps.iter().flat_map(Step::rules) {
            let count = counts.entry(rule).or_insert_with(|| RuleCounts {
                rule: rule.clone(),
                held: 0,
                broken: 0,
                not_exercised: 0,
            });
            count.not_exercised += 1;
        }
        Self {
            vector,
            is_ours,
            counts,
            findings: Vec::new(),
            mutations: None,
            is_replay: false,
        }
    }

    pub fn collecting_mutations(self) -> Self {
        let mutations = Some(Vec::new());
        Self { mutations, ..self }
    }

    /// Counts the checks of `more` further plays of `step`, which its `count` asks for.
    pub fn add_plays(&mut self, step: &Step, more: u32) {
        for rule in step.rules() {
            if let Some(count) = self.counts.get_mut(rule) {
                count.not_exercised += more;
            }
        }
    }

    /// Notes how a check of `rule` might be broken.
    pub fn plan<P: IntoIterator<Item = Mutation>>(
        &mut self,
        rule: &Rule,
        plan: impl FnOnce() -> P,
    ) {
        if let Some(mutations) = self.mutations.as_mut().filter(|_| !self.is_replay) {
            mutations.extend(plan().into_iter().map(|it| (rule.clone(), it)));
        }
    }

    pub fn take_mutations(&mut self) -> Mutations {
        self.mutations.take().unwrap_or_default()
    }

    /// Counts a check. If it makes a new finding, `related` gives the events that bear on it.
    pub fn record(
        &mut self,
        step: &Step,
        rule: &Rule,
        place: &Place,
        result: CheckResult,
        related: impl FnOnce() -> Vec<RelatedEvent>,
    ) {
        let Some(count) = self.counts.get_mut(rule) else {
            return;
        };
        match result {
            CheckResult::NotExercised => return,
            CheckResult::Held => count.held += 1,
            CheckResult::Broken { expected, seen } => {
                count.broken += 1;
                let line = place.line();
                // A check that is repeated is reported once.
                if !(self.findings.iter()).any(|old| old.line == line && old.rule == *rule) {
                    self.findings.push(Finding {
                        file: place.file().to_owned(),
                        line,
                        step: step.number,
                        rule: rule.clone(),
                        expected,
                        seen,
                        events: related(),
                    });
                }
            }
        }
        count.not_exercised -= 1;
    }

    /// Ends the script once it has failed: what follows would only report consequences.
    pub fn stop_if_failed(&self) -> Result<(), Stop> {
        let is_fatal = |finding: &Finding| match finding.rule.level {
            Level::Must => true,
            Level::Should => false,
            Level::Ours => self.is_ours,
        };
        match self.findings.iter().any(is_fatal) {
            true => Err(Stop::Broken),
            false => Ok(()),
        }
    }

    pub fn into_outcome(
        self,
        stop: Option<Stop>,
        seed: u64,
        origin: Psn,
        took: Duration,
    ) -> Outcome {
        let binds = |count: &&RuleCounts| self.is_ours || count.rule.level != Level::Ours;
        let checked = self
            .counts
            .values()
            .filter(binds)
            .any(|it| it.held + it.broken > 0);
        let warned = (self.findings.iter()).any(|it| it.rule.level == Level::Should);
        let (verdict, reason) = match stop {
            Some(Stop::Broken) => (Verdict::Fail, None),
            Some(Stop::Fault(why)) => (Verdict::Fail, Some(why)),
            Some(Stop::Skipped(why)) => (Verdict::Skipped, Some(why)),
            Some(Stop::Inconclusive(why)) => (Verdict::Inconclusive, Some(why)),
            None if !checked => {
                let why = "no check that binds this device was exercised";
                (Verdict::Inconclusive, Some(why.to_owned()))
            }
            None if warned => (Verdict::Warn, None),
            None => (Verdict::Pass, None),
        };
        Outcome {
            name: self.vector.name().to_owned(),
            seed,
            psn_origin: origin.get(),
            verdict,
            reason,
            findings: self.findings,
            rules: self.counts.into_values().collect(),
            simulated_ns: took.as_nanos() as u64,
        }
    }
}
