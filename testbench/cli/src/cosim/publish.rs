//! The scenarios' part of a JUnit report and of an HTML page, made from a job's results.

use mrc_report::{Entry, Page, Status, SweepRun};

use super::record::{self, Row};
use crate::junit::{Case, CaseResult};
use crate::output::grouped;
use crate::vectors::{self, record::Record};

/// A case for each run of a scenario, with the scenario as its class, and those of the vectors.
pub fn junit_cases(results: &Record, rows: &[Row]) -> Vec<Case> {
    let case = |row: &Row| Case {
        class: format!("scenarios.{}", row.name),
        name: row.label.clone(),
        result: match row.passed {
            true => CaseResult::Passed(row.waste.join("\n")),
            false => CaseResult::Failed(row.failure.clone().unwrap_or_default()),
        },
    };
    let vectors = record::vectors(results).map(|it| vectors::junit::cases(&it));
    rows.iter()
        .map(case)
        .chain(vectors.into_iter().flatten())
        .collect()
}

/// Plots the figures against the settings, if any scenario ran more than once.
pub fn plot_sweep(page: &mut Page, rows: &[Row]) {
    if rows.iter().skip(1).all(|row| row.name != rows[0].name) {
        return;
    }
    let owned = |(key, value): (&str, &str)| (key.to_owned(), value.to_owned());
    page.plot_sweep(rows.iter().map(|row| SweepRun {
        scenario: row.name.clone(),
        settings: row.settings().map(owned).collect(),
        seed: row.seed,
        gbps: row.gbps(),
        p99_us: row.latency.map(|it| it.p99_us),
        resends: row.retransmissions,
    }));
}

/// Adds the runs of shards, which left figures and no plots.
pub fn add_rows(page: &mut Page, rows: &[Row]) {
    for row in rows {
        let entry = Entry::new(&row.label, Status::of(row.passed))
            .with_cell("NICs", &grouped(row.nics))
            .with_cell("Cycles", &grouped(row.cycles))
            .with_cell("Best NIC's Gb/s", &format!("{:.1}", row.gbps()))
            .with_cell("Resent", &grouped(row.retransmissions))
            .with_text(
                "What went wrong",
                row.failure.as_deref().unwrap_or_default(),
            )
            .with_latency(row.latency)
            .with_waste(&row.waste);
        page.add("Scenarios", entry);
    }
}
