//! The result of running a vector: its verdict, its failed checks, and counts for each rule.

use std::fmt;

use mrc_wire::Psn;
use serde::Serialize;

use crate::{Level, Profile, Rule};

/// What a message of the rule checker starts with.
const CHECKER: &str = "rule checker: ";

/// The verdict on one vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// Checks were made, and all that bind this device held.
    Pass,
    /// No binding check failed, but a `should` did.
    Warn,
    /// A check that binds this device was broken, or the run could not go on.
    Fail,
    /// The device lacks something that the vector needs.
    Skipped,
    /// The device legally left the script, or nothing was checked.
    Inconclusive,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Pass => "pass",
            Self::Warn => "warn",
            Self::Fail => "fail",
            Self::Skipped => "skipped",
            Self::Inconclusive => "inconclusive",
        })
    }
}

/// The result of one vector on one device. It prints as a line, followed by its messages.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Outcome {
    /// The vector's name.
    pub name: String,
    /// The seed that repeats the run.
    pub seed: u64,
    /// The PSN that the vector and the messages call `+0`.
    pub psn_origin: u32,
    /// The verdict.
    pub verdict: Verdict,
    /// Why the vector was skipped or inconclusive, or the fault that cut it short.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The checks that were broken, at any level, in order.
    pub findings: Vec<Finding>,
    /// The counts of checks, for each rule and level.
    pub rules: Vec<RuleCounts>,
    /// The simulated time that the run took, set-up included.
    pub simulated_ns: u64,
}

impl Outcome {
    /// Whether the verdict is pass or warn.
    pub fn passed(&self) -> bool {
        matches!(self.verdict, Verdict::Pass | Verdict::Warn)
    }

    /// The findings and the reason, as text.
    pub fn messages(&self) -> Vec<String> {
        let findings = self.findings.iter().map(Finding::to_string);
        let is_from_checker = self.reason.as_ref().is_some_and(|it| it.contains(CHECKER));
        let origin = (!self.findings.is_empty() || is_from_checker)
            .then(|| format!("+0 is PSN {}", self.psn_origin));
        findings.chain(self.reason.clone()).chain(origin).collect()
    }

    /// `text` with each PSN as the vector would write it. A PSN is a number that follows one of
    /// `labels`, such as `"psn="`.
    pub fn with_relative_psns(&self, text: &str, labels: &[&str]) -> String {
        let (mut shown, mut rest) = (String::new(), text);
        while let Some(start) = rest.find(|letter: char| letter.is_ascii_digit()) {
            let after = rest[start..].trim_start_matches(|letter: char| letter.is_ascii_digit());
            let (before, number) = rest[..rest.len() - after.len()].split_at(start);
            shown += before;
            match number.parse() {
                Ok(psn) if labels.iter().any(|label| before.ends_with(label)) => {
                    shown += &format!("{:+}", Psn::new(psn).offset_from(Psn::new(self.psn_origin)));
                }
                _ => shown += number,
            }
            rest = after;
        }
        shown + rest
    }

    /// Adds the rule checker's `violations`, each a rule's id and a message, and applies the
    /// profile's waivers: a vector that breaks only waived rules is inconclusive. Returns the rule
    /// that fails the vector, if a rule does.
    pub fn apply_checker_and_waivers(
        &mut self,
        violations: &[(&str, String)],
        profile: &Profile,
    ) -> Option<String> {
        let musts = (self.findings.iter()).filter(|it| it.rule.level == Level::Must);
        let broken =
            (musts.map(|it| it.rule.id.as_str())).chain(violations.iter().map(|(rule, _)| *rule));
        let has_fault = self.verdict == Verdict::Fail && self.reason.is_some();

        let mut notes: Vec<String> = self.reason.iter().cloned().collect();
        notes.extend(violations.iter().map(|(_, message)| {
            let labels = ["PSN ", "PSN, ", "PSN is "];
            format!("{CHECKER}{}", self.with_relative_psns(message, &labels))
        }));
        let (mut failing, mut is_waived) = (None, false);
        for rule in broken {
            match profile.waiver_of(rule) {
                Some(waiver) => {
                    let note = format!("{rule} is waived: {}", waiver.reason);
                    notes.extend((!notes.contains(&note)).then_some(note));
                    is_waived = true;
                }
                None => _ = failing.get_or_insert_with(|| rule.to_owned()),
            }
        }
        if failing.is_some() {
            self.verdict = Verdict::Fail;
        } else if is_waived && !has_fault {
            self.verdict = Verdict::Inconclusive;
        }
        self.reason = (!notes.is_empty()).then(|| notes.join("\n  "));
        failing
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.name, self.verdict)?;
        let messages = self.messages();
        messages.iter().try_for_each(|line| write!(f, "\n  {line}"))
    }
}

/// A broken check.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Finding {
    /// The vector's file.
    pub file: String,
    /// The check's line, from 1.
    pub line: usize,
    /// The check's step, from 1.
    pub step: usize,
    /// The check's rule and level.
    #[serde(flatten)]
    pub rule: Rule,
    /// What the vector asked for.
    pub expected: String,
    /// What the device did.
    pub seen: String,
    /// The stimuli and outputs that bear on the check, oldest first.
    pub events: Vec<RelatedEvent>,
}

/// A stimulus, or an output of the device, that bears on a broken check.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(transparent)]
pub struct RelatedEvent {
    /// The event's place among the run's posts, host actions, frames and other outputs, from 0.
    #[serde(skip)]
    pub number: usize,
    /// The event's time, source and key fields, on one line.
    pub text: String,
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}:{}: step {}: {}: expected {}; saw {}",
            mrc_text::one_line(&self.file),
            self.line,
            self.step,
            self.rule,
            self.expected,
            self.seen
        )?;
        (self.events.iter()).try_for_each(|event| write!(f, "\n  {}", event.text))
    }
}

/// The counts of the checks of one rule at one level. Checks that the run never reached are not
/// exercised.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct RuleCounts {
    /// The rule and level.
    #[serde(flatten)]
    pub rule: Rule,
    /// Checks that held.
    pub held: u32,
    /// Checks that were broken.
    pub broken: u32,
    /// Checks that decided nothing.
    pub not_exercised: u32,
}
