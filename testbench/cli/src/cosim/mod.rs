//! `mrc cosim`: scenarios on a network of NICs, and the vectors on one.

mod replay;
mod table;

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Instant;

use mrc_bench::{Failure, Options, Preset, Run, Scenario};
use mrc_coverage::Coverage;
use mrc_lockstep::EngineKind;
use mrc_report::Page;
use mrc_vectors::Suite;
use serde::Serialize;
use serde_json::json;

use crate::output::{Output, STRONG, grouped, verdict};
use crate::page::{self, PageArgs};
use crate::pool::{self, Jobs};
use crate::results::write_coverage;
use crate::target::TargetArgs;
use crate::vectors::page::add_suite;
use crate::vectors::run::{self as vectors, Lines};
use crate::{Outcome, Verdict};
use table::Table;

/// The word that selects the built-in vectors, and what `--list` says of it.
const VECTORS: (&str, &str) = (
    "vectors",
    "The conformance vectors, which `mrc vectors list` names.",
);

/// The words that select all that is built in but the large scenarios, and those.
const ALL: &str = "all";
const LARGE: &str = "large";

#[derive(clap::Args)]
pub struct Args {
    /// Built-in scenarios, TOML files, `vectors`, `all` or `large`; with none, the quick ones and the vectors
    #[arg(value_name = "SCENARIO")]
    scenarios: Vec<String>,

    /// Name and describe the scenarios, and run nothing
    #[arg(long, conflicts_with_all = ["engine", "seed", "out", "capture", "jobs", "report"])]
    list: bool,

    /// Feed a capture to one NIC, and print what its parser makes of each frame
    #[arg(long, value_name = "CAPTURE", conflicts_with_all = ["scenarios", "list", "capture", "jobs", "report"])]
    replay: Option<PathBuf>,

    #[command(flatten)]
    target: TargetArgs,

    /// Write the frames of each scenario to that folder, as pcapng, even if it passes
    #[arg(long)]
    capture: bool,

    /// Sample functional coverage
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
    let words = words(args);
    let is_vectors = |word: &&str| word.eq_ignore_ascii_case(VECTORS.0);
    let has_vectors = words.iter().any(is_vectors);
    let others = words.into_iter().filter(|word| !is_vectors(word));
    let scenarios = Scenario::find_all(others, target.config)?;
    if args.list {
        list(&scenarios, has_vectors, output)?;
        return Ok(Verdict { passed: true });
    }
    target.engine.check_built()?;
    let mut page = args.page.begin("mrc cosim", &args.scenarios)?;

    let runs = match scenarios.is_empty() {
        true => Vec::new(),
        false => play(&scenarios, args, page.as_mut(), output)?,
    };
    let suite = has_vectors.then(Suite::built_in);
    let play_vectors = |suite| {
        vectors::play(
            suite,
            &[],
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
    Ok(Verdict { passed })
}

/// What the command line selects, with `all` and `large` spelled out.
fn words(args: &Args) -> Vec<&str> {
    let all = || Scenario::built_in_names().chain([VECTORS.0]).collect();
    match (args.scenarios.is_empty(), args.list) {
        (true, true) => (Scenario::built_in_names().chain(Scenario::large_names()))
            .chain([VECTORS.0])
            .collect(),
        (true, false) => Scenario::quick_names().chain([VECTORS.0]).collect(),
        (false, _) => (args.scenarios.iter())
            .flat_map(|word| match word.to_ascii_lowercase().as_str() {
                ALL => all(),
                LARGE => Scenario::large_names().collect(),
                _ => vec![word.as_str()],
            })
            .collect(),
    }
}

impl<'a> Summary<'a> {
    fn new(target: &TargetArgs, runs: &'a [Run], vectors: Option<&'a vectors::Summary>) -> Self {
        let failures = runs.iter().filter_map(named_failure);
        let mut summary = Self {
            passed: runs.iter().all(|run| run.passed),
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
    let table = (!output.wants_json()).then(|| Table::new(scenarios));
    if let Some(table) = &table {
        table.write_heading(&args.target, output)?;
    }
    let is_drawn = page.is_some();
    let run = |scenario: &Scenario| {
        tracing::info!("running {}", scenario.name());
        page::run_scenario(scenario, &options, is_drawn)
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
    let widths = entries.clone().map(|(name, _)| name.chars().count());
    let width = widths.max().unwrap_or(0);
    for (name, description) in entries {
        writeln!(output, "{STRONG}{name:width$}{STRONG:#}  {description}")?;
    }
    Ok(())
}
