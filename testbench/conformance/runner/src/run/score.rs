//! Counts the checks of a run, and gives the verdict.

use std::collections::BTreeMap;
use std::time::Duration;

use mrc_text::Place;

use super::Stop;
use super::sabotage::{Plans, Sabotage};
use crate::format::ParsedVector;
use crate::format::step::Step;
use crate::{Finding, Level, Outcome, Rule, Tally, Verdict};

pub(super) enum Judgement {
    Held,
    Broken { expected: String, seen: String },
    NotExercised,
}

pub(super) struct Score<'a> {
    vector: &'a ParsedVector,
    is_ours: bool,
    tallies: BTreeMap<&'a Rule, Tally>,
    findings: Vec<Finding>,
    /// Ways to break the checks that held, if they are wanted.
    sabotage: Option<Plans>,
}

impl<'a> Score<'a> {
    pub fn new(vector: &'a ParsedVector, is_ours: bool) -> Self {
        let mut tallies = BTreeMap::new();
        for rule in vector.steps.iter().flat_map(Step::rules) {
            let tally = tallies.entry(rule).or_insert_with(|| Tally {
                rule: rule.clone(),
                held: 0,
                broken: 0,
                not_exercised: 0,
            });
            tally.not_exercised += 1;
        }
        Self {
            vector,
            is_ours,
            tallies,
            findings: Vec::new(),
            sabotage: None,
        }
    }

    pub fn with_sabotage(self) -> Self {
        let sabotage = Some(Vec::new());
        Self { sabotage, ..self }
    }

    /// Notes how a check of `rule` might be broken.
    pub fn plan<P: IntoIterator<Item = Sabotage>>(
        &mut self,
        rule: &Rule,
        plan: impl FnOnce() -> P,
    ) {
        if let Some(plans) = &mut self.sabotage {
            plans.extend(plan().into_iter().map(|it| (rule.clone(), it)));
        }
    }

    pub fn take_sabotage(&mut self) -> Plans {
        self.sabotage.take().unwrap_or_default()
    }

    pub fn record(&mut self, step: &Step, rule: &Rule, place: &Place, judgement: Judgement) {
        let Some(tally) = self.tallies.get_mut(rule) else {
            return;
        };
        match judgement {
            Judgement::NotExercised => return,
            Judgement::Held => tally.held += 1,
            Judgement::Broken { expected, seen } => {
                tally.broken += 1;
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
                    });
                }
            }
        }
        tally.not_exercised -= 1;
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

    pub fn into_outcome(self, stop: Option<Stop>, seed: u64, took: Duration) -> Outcome {
        let binds = |tally: &&Tally| self.is_ours || tally.rule.level != Level::Ours;
        let checked = self
            .tallies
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
            verdict,
            reason,
            findings: self.findings,
            rules: self.tallies.into_values().collect(),
            simulated_ns: took.as_nanos() as u64,
        }
    }
}
