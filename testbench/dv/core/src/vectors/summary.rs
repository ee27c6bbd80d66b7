//! The report on a run of vectors.

use mrc_vectors::{Outcome, Verdict};

use crate::Record;
use crate::behaviour::{heading, report};

const VERDICTS: [Verdict; 5] = [
    Verdict::Pass,
    Verdict::Warn,
    Verdict::Fail,
    Verdict::Skipped,
    Verdict::Inconclusive,
];

pub(super) struct Summary {
    selected: usize,
    /// Notes on the selection, such as a file path that shadowed a built-in vector's name.
    notes: Vec<String>,
    outcomes: Vec<Outcome>,
    first_broken_rule: Option<String>,
}

impl Summary {
    pub fn new(selected: usize, notes: Vec<String>) -> Self {
        Self {
            selected,
            notes,
            outcomes: Vec::new(),
            first_broken_rule: None,
        }
    }

    pub fn add(&mut self, outcome: Outcome, broken_rule: Option<String>) {
        self.outcomes.push(outcome);
        self.first_broken_rule = self.first_broken_rule.take().or(broken_rule);
    }

    /// Lists each vector that did not simply pass. A run that was cut short has not passed.
    pub fn report(&self) -> Record {
        let outcomes = || self.outcomes.iter();
        let count = |verdict| outcomes().filter(|it| it.verdict == verdict).count() as u64;
        let not_run = self.selected - self.outcomes.len();
        let passed = not_run == 0 && count(Verdict::Fail) == 0 && outcomes().any(Outcome::passed);
        let tallies = outcomes().flat_map(|it| &it.rules);
        let checks = tallies.map(|it| u64::from(it.held + it.broken)).sum();

        let notable = outcomes().filter(|it| it.verdict != Verdict::Pass);
        let mut text = String::new();
        text.extend(self.notes.iter().map(|note| format!("note: {note}\n")));
        text.extend(notable.map(|outcome| format!("{outcome}\n")));
        let counts = VERDICTS.map(|verdict| format!("{} {verdict}", count(verdict)));
        text += &format!("{}: {}", heading(passed), counts.join(", "));
        if not_run > 0 {
            text += &format!(", {not_run} not run");
        }
        let json = serde_json::json!({ "passed": passed, "runs": self.outcomes });
        let record = report(passed, checks, self.first_broken_rule.as_deref(), text);
        let with_count = |record: Record, it: Verdict| record.with(&it.to_string(), count(it));
        (VERDICTS.into_iter().fold(record, with_count)).with("json", json.to_string())
    }
}
