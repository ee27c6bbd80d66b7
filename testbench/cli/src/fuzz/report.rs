//! The outputs of a fuzz campaign: text, JSON, JUnit, and a scenario file for each kind of failure.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use mrc_fuzz::{Group, Signature, Step};
use mrc_report::{Entry, Page, Status};
use serde::{Deserialize, Serialize};

use crate::junit::{Case, CaseResult, JunitArgs};
use crate::output::{BAD, Output, counted, grouped, verdict};
use crate::results::{Job, Results, write_coverage};
use crate::target::{path_word, shell_words};

/// The result of one case. There may be millions, so it has only a few counters.
#[derive(Serialize, Deserialize)]
pub struct Row {
    name: String,
    pub passed: bool,
    cycles: u64,
    counters: Counters,
    /// The case reached new coverage.
    kept: bool,
    /// The case was stopped for its length, with no check failed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    unfinished: bool,
}

#[derive(Serialize, Deserialize)]
struct Counters {
    #[serde(rename = "host.messages")]
    messages: u64,
    #[serde(rename = "host.bytes")]
    bytes: u64,
    #[serde(rename = "hostile.frames")]
    hostile_frames: u64,
}

/// A group of failures, with its smallest case.
#[derive(Serialize, Deserialize)]
pub struct Failure {
    name: String,
    #[serde(flatten)]
    pub signature: Signature,
    pub count: u64,
    message: String,
    replay: String,
    cycles: u64,
    /// Shrinking was not cut short.
    minimal: bool,
    /// The file's text, so that the results are enough to replay it on another machine.
    scenario: String,
}

impl Row {
    pub fn new(step: &Step<'_>) -> Self {
        let count = |name| step.run.and_then(|run| run.counters.get(name)).unwrap_or(0);
        Self {
            name: step.case.name().to_owned(),
            passed: step.is_unfinished || step.run.is_some_and(|run| run.passed),
            cycles: step.run.map_or(0, |run| run.cycles),
            counters: Counters {
                messages: count("host.messages"),
                bytes: count("host.bytes"),
                hostile_frames: count("hostile.frames"),
            },
            kept: step.is_kept,
            unfinished: step.is_unfinished,
        }
    }
}

impl Failure {
    pub fn new(group: &Group) -> Self {
        Self {
            name: group.case.name().to_owned(),
            signature: group.signature.clone(),
            count: group.count,
            message: group.message.clone(),
            replay: String::new(),
            cycles: group.cycles,
            minimal: group.is_minimal,
            scenario: group.case.text(),
        }
    }

    /// The measure by which the smallest case of a group is picked: lines, and then cycles.
    pub fn size(&self) -> (usize, u64) {
        (self.scenario.lines().count(), self.cycles)
    }

    /// Writes the failure's scenario to a folder, points `replay` there, and returns the file's
    /// path.
    pub fn save(&mut self, job: &Job, folder: &Path) -> io::Result<String> {
        // The name may come from a file, and must not lead out of the folder.
        let stem = self
            .name
            .replace(|it: char| !it.is_alphanumeric() && it != '-', ".");
        let heading = format!("# Found by mrc fuzz on {}: {}", job.config, self.signature);
        let heading = heading.replace(char::is_control, " ") + "\n";
        let path = free_path(folder, &stem, &heading);
        let (word, Job { engine, config, .. }) = (path_word(&path), job);
        self.replay = shell_words(&[
            "mrc", "cosim", &word, "--engine", engine, "--config", config,
        ]);
        mrc_text::write_whole(&path, heading + &self.scenario)?;
        Ok(word)
    }

    fn text(&self) -> String {
        format!("{}\n\n  replay    {}", self.message, self.replay)
    }
}

/// The path to save a case at. A case may share its name with a file of the user's, or with a case
/// that failed in another way. So only a file with this same `heading` is replaced, and otherwise
/// the name gains a number.
fn free_path(folder: &Path, stem: &str, heading: &str) -> PathBuf {
    let is_free = |path: &Path| {
        let is_earlier = |bytes: Vec<u8>| bytes.starts_with(heading.as_bytes());
        path.symlink_metadata().is_err() || mrc_text::read_file(path).is_ok_and(is_earlier)
    };
    let (mut path, mut number) = (folder.join(format!("{stem}.toml")), 1);
    while !is_free(&path) {
        number += 1;
        path = folder.join(format!("{stem}.{number}.toml"));
    }
    path
}

/// Prints the results and saves them. `details` has the full report of each failure that has one.
pub fn finish(
    results: &Results<Row, Failure>,
    details: &[Option<String>],
    folder: &Path,
    junit: &JunitArgs,
    output: &mut Output,
) -> io::Result<()> {
    let saved = results.save(folder);
    match output.wants_json() {
        true => output.json_line(results)?,
        false => write_text(results, details, output)?,
    }
    junit.write("mrc fuzz", &junit_cases(results))?;
    saved
}

/// Gives a page the campaign and its failures. `replays` has the full report and the plots of each
/// failure that failed again.
pub fn fill(
    page: &mut Page,
    results: &Results<Row, Failure>,
    replays: Vec<Option<(String, Entry)>>,
) {
    results.describe(page);
    let count = |is_meant: fn(&&Row) -> bool| results.runs.iter().filter(is_meant).count() as u64;
    let campaign = Entry::new(&results.job.selection, Status::of(results.passed))
        .with_cell("Cases", &grouped(count(|_| true)))
        .with_cell("Failed", &grouped(count(|run| !run.passed)))
        .with_cell("Unfinished", &grouped(count(|run| run.unfinished)))
        .with_cell("Reached new coverage", &grouped(count(|run| run.kept)));
    page.add("Campaign", campaign);
    let mut replays = replays.into_iter();
    for failure in &results.failures {
        let (detail, replay) = replays.next().flatten().unzip();
        let heading = match failure.minimal {
            true => "The smallest case",
            false => "A case that is not fully shrunk",
        };
        let entry = Entry::new(&failure.signature.to_string(), Status::Failed)
            .with_cell("Cases", &grouped(failure.count))
            .with_cell("Cycles of the smallest", &grouped(failure.cycles))
            .with_text("What went wrong", &detail.unwrap_or_else(|| failure.text()))
            .with_text(heading, &failure.scenario);
        page.add(
            "Kinds of failure",
            replay.into_iter().fold(entry, Entry::with_views_of),
        );
    }
}

fn write_text(
    results: &Results<Row, Failure>,
    details: &[Option<String>],
    output: &mut Output,
) -> io::Result<()> {
    for (index, failure) in results.failures.iter().enumerate() {
        let cut = if failure.minimal {
            ""
        } else {
            "; not fully shrunk"
        };
        let (signature, count) = (
            mrc_text::one_line(&failure.signature),
            counted(failure.count, "case"),
        );
        writeln!(output, "{BAD}FAIL{BAD:#}  {signature} ({count}{cut})")?;
        let detail = details.get(index).cloned().flatten();
        for line in detail.unwrap_or_else(|| failure.text()).lines() {
            writeln!(output, "{}", format!("      {line}").trim_end())?;
        }
        writeln!(output)?;
    }
    if let Some(coverage) = results
        .coverage
        .as_ref()
        .filter(|_| !results.runs.is_empty())
    {
        write_coverage(coverage, output)?;
    }
    let verdict = match results.complete {
        true => verdict("fuzz", results.passed),
        false => format!("{BAD}fuzz interrupted{BAD:#}"),
    };
    writeln!(output, "{verdict}: {}", mrc_text::one_line(totals(results)))
}

fn totals(results: &Results<Row, Failure>) -> String {
    let count =
        |is_meant: fn(&&Row) -> bool| grouped(results.runs.iter().filter(is_meant).count() as u64);
    let (failed, kept) = (count(|run| !run.passed), count(|run| run.kept));
    let unfinished = match results.runs.iter().any(|run| run.unfinished) {
        true => format!(" {} unfinished,", count(|run| run.unfinished)),
        false => String::new(),
    };
    let (all, cycles) = (
        counted(results.runs.len() as u64, "case"),
        grouped(results.cycles),
    );
    let Job {
        engine,
        config,
        seed,
        ..
    } = &results.job;
    format!(
        "{all}, {failed} failed,{unfinished} {kept} kept; {cycles} cycles; {engine}, {config}, seed {seed}"
    )
}

/// A JUnit test case for the campaign, and one for each group.
fn junit_cases(results: &Results<Row, Failure>) -> Vec<Case> {
    let case = |name, result| Case {
        class: format!("fuzz.{}", results.job.config),
        name,
        result,
    };
    let campaign = match (results.runs.is_empty(), results.complete) {
        (true, _) => CaseResult::Error("no case was run".to_owned()),
        (false, true) => CaseResult::Passed(totals(results)),
        (false, false) => CaseResult::Error(format!("interrupted: {}", totals(results))),
    };
    let groups = results.failures.iter().map(|failure| {
        let text = format!(
            "{}\n\n{}, such as:\n\n{}",
            failure.text(),
            counted(failure.count, "case"),
            failure.scenario
        );
        case(failure.signature.to_string(), CaseResult::Failed(text))
    });
    [case("campaign".to_owned(), campaign)]
        .into_iter()
        .chain(groups)
        .collect()
}
