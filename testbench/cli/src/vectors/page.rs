//! The vectors' part of an HTML report.

use mrc_conformance::Adapter;
use mrc_lockstep::{AnyEngine, BuildError};
use mrc_report::{Entry, Page, Status};
use mrc_vectors::Suite;
use serde_json::{Value, json};

use super::play::Summary;
use super::record::{Record, runs_with_messages};
use crate::output::grouped;
use crate::page::add_unreadable;
use crate::target::TargetArgs;

const TABLE: &str = "Vectors";
/// Failures after this many are not played again for a ladder diagram.
const MAX_LADDERS: usize = 32;

/// Adds a suite that has just run.
pub fn add_suite(
    page: &mut Page,
    suite: &Suite,
    summary: &Summary,
    args: &TargetArgs,
) -> Result<(), BuildError> {
    let (target, mut failures) = (args.target(), summary.failures.iter().enumerate());
    let runs = summary.runs.iter().zip(&summary.outcomes);
    for (vector, (row, outcome)) in suite.vectors.iter().zip(runs) {
        let has_failed = outcome.verdict == mrc_vectors::Verdict::Fail;
        let failure = has_failed.then(|| failures.next()).flatten();
        let mut lines = outcome.messages();
        lines.extend(failure.map(|(_, failure)| failure.ending()));
        let mut entry = entry(page, &json!(row), &lines.join("\n"));
        if failure.is_some_and(|(index, _)| index < MAX_LADDERS) {
            let engine = AnyEngine::new(target.engine, &target.config, target.seed)?;
            let device = &mut Adapter::new(engine, target.seed).with_profile(args.profile());
            entry = mrc_report::retrace_vector(entry, vector, device, target.seed);
        }
        page.add(TABLE, entry);
    }
    for error in &suite.broken {
        add_unreadable(page, &error.to_string());
    }
    Ok(())
}

/// Adds a suite that shards have run.
pub fn add_record(page: &mut Page, record: &Record) {
    for (run, details) in runs_with_messages(record) {
        let entry = entry(page, &run, &details);
        page.add(TABLE, entry);
    }
    (record.unreadable.iter()).for_each(|error| add_unreadable(page, error));
}

/// Makes the entry of a row of the JSON, and counts its checks.
fn entry(page: &mut Page, row: &Value, details: &str) -> Entry {
    let count = |value: &Value| value.as_u64().unwrap_or(0);
    let (status, heading) = match row["verdict"].as_str() {
        Some("pass") => (Status::Passed, "Notes"),
        Some("warn") => (Status::Warned, "Warnings"),
        Some("skipped") => (Status::Undecided, "Why it was skipped"),
        Some("inconclusive") => (Status::Undecided, "Why it is inconclusive"),
        _ => (Status::Failed, "What went wrong"),
    };
    let mut held = 0_u64;
    for counts in row["rules"].as_array().into_iter().flatten() {
        let outcome = match (count(&counts["broken"]), count(&counts["held"])) {
            (0, 0) => Status::Undecided,
            (0, _) => Status::Passed,
            _ if status == Status::Failed && counts["level"] != "should" => Status::Failed,
            _ => Status::Warned,
        };
        page.count_checks(counts["rule"].as_str().unwrap_or_default(), outcome);
        held = held.saturating_add(count(&counts["held"]));
    }
    Entry::new(row["name"].as_str().unwrap_or_default(), status)
        .with_cell("Cycles", &grouped(count(&row["cycles"])))
        .with_cell("Checks that held", &grouped(held))
        .with_text(heading, details)
}
