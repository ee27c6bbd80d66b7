//! `mrc cosim`: scenarios on a network of NICs, and the vectors on one.

mod replay;
mod selection;
mod table;

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Instant;

use mrc_bench::{Failure, Options, Preset, Run, Scenario};
use mrc_coverage::Coverage;
use mrc_lockstep::EngineKind;
use mrc_report::Page;
use mrc_text::one_line;
use serde::Serialize;
use serde_json::json;

use crate::outcome::{Outcome, Verdict, unless_errors};
use crate::output::{self, Output, STRONG, grouped, verdict};
use crate::page::{self, PageArgs};
use crate::pool::{self, Jobs};
use crate::results::write_coverage;
use crate::target::TargetArgs;
use crate::terminal::joined_lines;
use crate::vectors::page::add_suite;
use crate::vectors::play::{self as vectors, Lines};
use selection::Selection;
use table::Table;

/// The vectors' row in `--list`.
const VECTORS: (&str, &str) = (
    selection::VECTORS,
    "The conformance vectors, which `mrc vectors list` names.",
);

#[derive(clap::Args)]
pub struct Args {
    /// Scenario files, names of built-in scenarios, or the groups `vectors`, `all`, `large` and `untuned`
    /// [default: the quick scenarios and the vectors]
    #[arg(value_name = "SCENARIO")]
    scenarios: Vec<String>,

    /// List the scenarios with their descriptions, and run nothing
    #[arg(long, conflicts_with_all = ["engine", "seed", "out", "capture", "jobs", "report"])]
    list: bool,

    /// Feed a capture to one NIC, and print its parser's verdict on each frame
    #[arg(long, value_name = "CAPTURE", conflicts_with_all = ["scenarios", "list", "capture", "jobs", "report"])]
    replay: Option<PathBuf>,

    #[command(flatten)]
    target: TargetArgs,

    /// Write each scenario's frames as pcapng to the --out folder, even if it passes
    #[arg(long)]
    capture: bool,

    /// Sample functional coverage, and report the bins that were missed
    #[arg(long, conflicts_with_all = ["list", "replay"])]
    coverage: bool,

    #[command(flatten)]
    jobs: Jobs,

    #[command(flatten)]
    page: PageArgs,
}

/// All that `--json` writes. It holds no wall-clock time, so equal options give equal bytes.
#[derive(Serialize)]
struct Summary<'a> {
    passed: bool,
    cycles: u64,
    engine: EngineKind,
    config: Preset,
    seed: u64,
    runs: Vec<Entry<&'a Run, &'a vectors::Row>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    failures: Vec<Entry<NamedFailure<'a>, &'a vectors::Failure>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    coverage: Option<Coverage>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Entry<S, V> {
    Scenario(S),
    Vector(V),
}

#[derive(Serialize)]
struct NamedFailure<'a> {
    name: &'a str,
    #[serde(flatten)]
    failure: &'a Failure,
}

pub fn run(args: &Args, output: &mut Output) -> Outcome {
    let target = &args.target;
    if let Some(capture) = &args.replay {
        return replay::run(capture, target, output);
    }
    let mut page = args.page.begin("mrc cosim", &args.scenarios)?;
    let selection = Selection::new(&args.scenarios, args.list);
    let has_vectors = selection.vectors.is_some();
    let scenarios = Scenario::find_all(
        selection.scenarios.iter().map(String::as_str),
        target.config,
    )?;
    if args.list {
        list(&scenarios, has_vectors, output)?;
        return Ok(Verdict { passed: true });
    }
    target.engine.check_built()?;
    target.check_out()?;

    let runs = match scenarios.is_empty() {
        true => Vec::new(),
        false => play(&scenarios, args, page.as_mut(), output)?,
    };
    let suite = selection
        .vectors
        .as_deref()
        .map(crate::vectors::selection::select);
    let play_vectors = |suite| {
        vectors::play(
            suite,
            selection.vectors.as_deref().unwrap_or_default(),
            target,
            args.jobs,
            Lines::Notable,
            args.coverage,
            output,
        )
    };
    let vectors = suite.as_ref().map(play_vectors).transpose()?;
    let summary = Summary::new(target, &runs, vectors.as_ref());
    let passed = summary.passed;
    if let Some(coverage) = summary.coverage.as_ref().filter(|_| !output.wants_json()) {
        write_coverage(coverage, output)?;
    }
    if output.wants_json() {
        output.json_line(&summary)?;
    } else if has_vectors && !runs.is_empty() {
        writeln!(output, "{}", verdict("cosim", passed))?;
    }
    if let Some(page) = &mut page {
        let (engine, config) = (target.engine.to_string(), target.config.to_string());
        page::describe_target(page, &engine, &config, target.seed);
        page.fact("cycles", &grouped(summary.cycles));
        summary.coverage.iter().for_each(|it| page.set_coverage(it));
        if let Some((suite, vectors)) = suite.as_ref().zip(vectors.as_ref()) {
            add_suite(page, suite, vectors, target)?;
        }
    }
    args.page.finish(page, passed, output)?;
    let problems = || runs.iter().map(|run| &run.file_problems);
    output.flush()?;
    (problems().flat_map(|it| &it.cut_captures)).for_each(output::remark);
    let mut errors = Vec::from_iter(problems().flat_map(|it| it.file_errors.clone()));
    errors.extend((suite.iter().flat_map(|it| &it.broken)).map(ToString::to_string));
    unless_errors(passed, &errors)
}

impl<'a> Summary<'a> {
    fn new(target: &TargetArgs, runs: &'a [Run], vectors: Option<&'a vectors::Summary>) -> Self {
        let failures = runs.iter().filter_map(named_failure);
        let mut summary = Self {
            passed: (runs.iter()).all(|run| run.passed && run.file_problems.file_errors.is_empty()),
            cycles: runs.iter().map(|run| run.cycles).sum(),
            engine: target.engine,
            config: target.config,
            seed: target.seed,
            runs: runs.iter().map(Entry::Scenario).collect(),
            failures: failures.map(Entry::Scenario).collect(),
            coverage: (runs.iter().map(|run| &run.coverage))
                .chain(vectors.map(|vectors| &vectors.coverage))
                .filter_map(Option::clone)
                .reduce(Coverage::joined),
        };
        if let Some(vectors) = vectors {
            summary.passed &= vectors.passed;
            summary.cycles += vectors.cycles;
            summary.runs.extend(vectors.runs.iter().map(Entry::Vector));
            summary
                .failures
                .extend(vectors.failures.iter().map(Entry::Vector));
        }
        summary
    }
}

fn named_failure(run: &Run) -> Option<NamedFailure<'_>> {
    let (name, failure) = (&run.name, run.failure.as_ref()?);
    Some(NamedFailure { name, failure })
}

/// Runs the scenarios. Unless JSON is wanted, each gets its row as soon as those before it have.
fn play(
    scenarios: &[Scenario],
    args: &Args,
    mut page: Option<&mut Page>,
    output: &mut Output,
) -> Result<Vec<Run>, Box<dyn std::error::Error>> {
    let options = Options {
        engine: args.target.engine,
        seed: args.target.seed,
        out: Some(args.target.out.clone()),
        capture: args.capture,
        coverage: args.coverage,
    };
    let mut captures = scenarios.iter().flat_map(|it| it.capture_paths(&options));
    captures.try_for_each(|path| mrc_text::clear_output(&path))?;
    let table = (!output.wants_json()).then(|| Table::new(scenarios));
    if let Some(table) = &table {
        table.write_heading(&args.target, output)?;
    }
    let has_report = page.is_some();
    let run = |scenario: &Scenario| {
        tracing::info!("running {}", one_line(scenario.name()));
        page::run_scenario(scenario, &options, has_report)
    };
    let (began, mut runs) = (Instant::now(), Vec::new());
    let length = Scenario::expected_cycles;
    pool::longest_first(scenarios, args.jobs, length, run, |run| {
        let (mut run, entries) = run?;
        if let Some(page) = &mut page {
            entries.into_iter().for_each(|it| page.add("Scenarios", it));
            let runs = std::iter::once(&run).chain(&run.variants);
            runs.flat_map(|run| &run.rules)
                .for_each(|it| page.count_rules(it));
        }
        let variants = std::mem::take(&mut run.variants);
        for run in std::iter::once(run).chain(variants) {
            if let Some(table) = &table {
                table.write_row(&run, output)?;
            }
            runs.push(run);
        }
        Ok::<(), Box<dyn std::error::Error>>(())
    })?;
    if table.is_some() {
        table::write_ending(&runs, began.elapsed(), output)?;
    }
    Ok(runs)
}

fn list(scenarios: &[Scenario], has_vectors: bool, output: &mut Output) -> io::Result<()> {
    let entries = scenarios.iter().map(|it| (it.name(), it.description()));
    let entries = entries.chain(has_vectors.then_some(VECTORS));
    if output.wants_json() {
        let entry = |(name, description)| json!({ "name": name, "description": description });
        let scenarios: Vec<_> = entries.map(entry).collect();
        return output.json_line(&json!({ "scenarios": scenarios }));
    }
    let widths = entries
        .clone()
        .map(|(name, _)| one_line(name).chars().count());
    let width = widths.max().unwrap_or(0);
    for (name, description) in entries {
        let (name, description) = (one_line(name), joined_lines(description));
        writeln!(output, "{STRONG}{name:width$}{STRONG:#}  {description}")?;
    }
    Ok(())
}
