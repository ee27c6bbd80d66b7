//! Plays a suite, for `mrc vectors run` and `mrc cosim`.

use std::collections::{BTreeMap, HashSet};
use std::error::Error;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use mrc_conformance::Run;
use mrc_coverage::Coverage;
use mrc_lockstep::{Origin, Report};
use mrc_vectors::{Finding, Outcome, RuleCounts, Suite, Vector, Verdict};
use serde::Serialize;

use crate::output::{BAD, GOOD, NOTABLE, Output, grouped};
use crate::pool::{self, Jobs};
use crate::target::{TargetArgs, path_word};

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
}

#[derive(Serialize)]
pub struct Failure {
    name: String,
    message: String,
    replay: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    lockstep: Option<Report>,
}

impl Failure {
    /// The text after a failure's messages: the replay command, or the lockstep report that
    /// includes it.
    pub fn ending(&self) -> String {
        let replay = || format!("replay: {}", self.replay);
        self.lockstep
            .as_ref()
            .map_or_else(replay, Report::to_string)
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
    args: &TargetArgs,
    jobs: Jobs,
    lines: Lines,
    has_coverage: bool,
    output: &mut Output,
) -> Result<Summary, Box<dyn Error>> {
    let (mut outcomes, mut runs, mut failures) = (Vec::new(), Vec::new(), Vec::new());
    let mut total = Coverage::default();
    let words = HashSet::from_iter(words.iter().map(PathBuf::as_path));
    let play_one = |vector: &Vector| {
        let replay = args.command(&["vectors", "run", &word_for(vector, &words)]);
        let origin = Origin {
            nic: "nic0",
            replay: &replay,
            files: Some(&args.out.join(file_stem(vector))),
        };
        (
            mrc_conformance::run_sampled(
                vector,
                &args.target(),
                args.profile(),
                &origin,
                has_coverage,
            ),
            replay,
        )
    };
    pool::in_order(&suite.vectors, jobs, play_one, |(run, replay)| {
        let run = run?;
        if !output.wants_json() && (lines == Lines::All || run.outcome.verdict != Verdict::Pass) {
            write_run(&run, &replay, output)?;
        }
        let Run {
            outcome,
            cycles,
            counters,
            report,
            coverage,
        } = run;
        coverage.iter().for_each(|coverage| total.add(coverage));
        if outcome.verdict == Verdict::Fail {
            failures.push(Failure {
                name: outcome.name.clone(),
                message: outcome.messages().join("\n"),
                replay,
                lockstep: report,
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
        });
        Ok::<(), Box<dyn Error>>(())
    })?;
    let summary = Summary {
        passed: suite.passed(&outcomes),
        cycles: runs.iter().map(|run| run.cycles).sum(),
        runs,
        failures,
        outcomes,
        coverage: has_coverage.then_some(total),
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

/// The stem of a vector's output files. Its name is its author's text, and must not lead out of the
/// output folder.
fn file_stem(vector: &Vector) -> String {
    let is_unsafe = |letter: char| !letter.is_alphanumeric() && letter != '-';
    format!("vector.{}", vector.name().replace(is_unsafe, "."))
}

fn write_run(run: &Run, replay: &str, output: &mut Output) -> io::Result<()> {
    let (name, verdict) = (&run.outcome.name, run.outcome.verdict);
    let style = match verdict {
        Verdict::Pass => GOOD,
        Verdict::Fail => BAD,
        _ => NOTABLE,
    };
    writeln!(output, "{style}{verdict:<4}{style:#}  {name}")?;
    let mut lines = run.outcome.messages();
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
