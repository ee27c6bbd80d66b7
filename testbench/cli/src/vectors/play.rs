//! Plays a suite, for `mrc vectors run` and `mrc cosim`.

use std::collections::{BTreeMap, HashSet};
use std::error::Error;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use mrc_conformance::Run;
use mrc_coverage::Coverage;
use mrc_lockstep::Report;
use mrc_vectors::{Finding, Outcome, RuleCounts, Suite, Vector, Verdict};
use serde::Serialize;

use super::files::{Files, Recording};
use crate::output::{self, BAD, GOOD, NOTABLE, Output, grouped};
use crate::pool::{self, Jobs};
use crate::target::path_word;
use crate::waves::MAX_REPLAYS;

pub const NOTHING_CHECKED: &str = "no vector passed or failed, so nothing was checked";

/// The results of running a suite.
pub struct Summary {
    pub passed: bool,
    pub cycles: u64,
    pub runs: Vec<Row>,
    pub failures: Vec<Failure>,
    pub outcomes: Vec<Outcome>,
    pub coverage: Option<Coverage>,
}

#[derive(Serialize)]
pub struct Row {
    name: String,
    passed: bool,
    cycles: u64,
    counters: BTreeMap<&'static str, u32>,
    verdict: Verdict,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    messages: Vec<String>,
    findings: Vec<Finding>,
    rules: Vec<RuleCounts>,
    #[serde(flatten)]
    files: Files,
}

#[derive(Serialize)]
pub struct Failure {
    name: String,
    message: String,
    replay: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    lockstep: Option<Report>,
    #[serde(flatten)]
    files: Files,
}

impl Failure {
    /// The text after a failure's messages: the replay command, or the lockstep report that
    /// includes it.
    pub fn ending(&self) -> String {
        let replay = || format!("replay: {}", self.replay);
        let last = self
            .lockstep
            .as_ref()
            .map_or_else(replay, Report::to_string);
        Vec::from_iter(self.files.rows().chain([last])).join("\n")
    }
}

/// Which vectors get a line of text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lines {
    All,
    /// The vectors with any verdict but a pass.
    Notable,
}

/// Runs the suite that `words` selected. Unless JSON is wanted, it prints as it goes.
pub fn play(
    suite: &Suite,
    words: &[PathBuf],
    recording: &Recording<'_>,
    jobs: Jobs,
    lines: Lines,
    output: &mut Output,
) -> Result<Summary, Box<dyn Error>> {
    let (mut outcomes, mut runs, mut failures) = (Vec::new(), Vec::new(), Vec::new());
    let mut total = Coverage::default();
    let words = HashSet::from_iter(words.iter().map(PathBuf::as_path));
    let play_one = |vector: &Vector| {
        let replay = (recording.target).command(&["vectors", "run", &word_for(vector, &words)]);
        (recording.run(vector, &replay), replay)
    };
    pool::in_order(&suite.vectors, jobs, play_one, |(ran, replay)| {
        let ((mut run, waves), vector) = (ran?, &suite.vectors[runs.len()]);
        let files = recording.save(vector, &mut run, waves, failures.len() < MAX_REPLAYS);
        let is_notable = run.outcome.verdict != Verdict::Pass || recording.is_asked_for();
        if !output.wants_json() && (lines == Lines::All || is_notable) {
            write_run(&run, &files, &replay, output)?;
        }
        files.notes.iter().for_each(output::remark);
        if let Some(error) = files
            .file_errors
            .first()
            .filter(|_| recording.is_asked_for())
        {
            return Err(error.as_str().into());
        }
        let Run {
            outcome,
            cycles,
            counters,
            report,
            coverage,
            ..
        } = run;
        coverage.iter().for_each(|coverage| total.add(coverage));
        if outcome.verdict == Verdict::Fail {
            failures.push(Failure {
                name: outcome.name.clone(),
                message: outcome.messages().join("\n"),
                replay,
                lockstep: report,
                files: files.clone(),
            });
        }
        outcomes.push(outcome.clone());
        runs.push(Row {
            passed: outcome.passed(),
            messages: outcome.messages(),
            name: outcome.name,
            cycles,
            counters: (counters.into_iter()).collect(),
            verdict: outcome.verdict,
            reason: outcome.reason,
            findings: outcome.findings,
            rules: outcome.rules,
            files,
        });
        Ok::<(), Box<dyn Error>>(())
    })?;
    let summary = Summary {
        passed: suite.passed(&outcomes),
        cycles: runs.iter().map(|run| run.cycles).sum(),
        runs,
        failures,
        outcomes,
        coverage: recording.coverage.then_some(total),
    };
    if !output.wants_json() {
        summary.write_totals(output)?;
    }
    Ok(summary)
}

/// The argument that selects this vector alone: its file if a path brought it in, or else its name.
fn word_for(vector: &Vector, words: &HashSet<&Path>) -> String {
    let file = Path::new(vector.file());
    match file.ancestors().any(|it| words.contains(it)) || words.contains(&*file.with_extension(""))
    {
        true => path_word(file),
        false => mrc_text::built_in_word(vector.name()),
    }
}

fn write_run(run: &Run, files: &Files, replay: &str, output: &mut Output) -> io::Result<()> {
    let (name, verdict) = (&run.outcome.name, run.outcome.verdict);
    let style = match verdict {
        Verdict::Pass => GOOD,
        Verdict::Fail => BAD,
        _ => NOTABLE,
    };
    writeln!(output, "{style}{verdict:<4}{style:#}  {name}")?;
    let mut lines = run.outcome.messages();
    lines.extend(files.rows());
    match &run.report {
        Some(report) => lines.push(report.to_string()),
        None if verdict == Verdict::Fail => lines.push(format!("replay: {replay}")),
        None => {}
    }
    for line in lines.iter().flat_map(|message| message.lines()) {
        writeln!(output, "      {line}")?;
    }
    output.flush()
}

impl Summary {
    fn write_totals(&self, output: &mut Output) -> io::Result<()> {
        let counts = [
            (Verdict::Pass, "passed"),
            (Verdict::Warn, "passed with warnings"),
            (Verdict::Fail, "failed"),
            (Verdict::Skipped, "skipped"),
            (Verdict::Inconclusive, "inconclusive"),
        ];
        let parts = counts.into_iter().filter_map(|(verdict, word)| {
            let count = self
                .runs
                .iter()
                .filter(|run| run.verdict == verdict)
                .count();
            (count > 0 || verdict == Verdict::Pass).then(|| format!("{count} {word}"))
        });
        let (parts, cycles) = (parts.collect::<Vec<_>>().join(", "), grouped(self.cycles));
        if self.failures.is_empty() && !self.runs.iter().any(|run| run.passed) {
            writeln!(output, "{NOTHING_CHECKED}")?;
        }
        let style = if self.passed { GOOD } else { BAD };
        writeln!(output, "{style}vectors: {parts}{style:#}; {cycles} cycles")
    }
}
