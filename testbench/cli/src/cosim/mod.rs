//! `mrc cosim`: scenarios on two NICs.

mod pool;
mod table;

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::time::Instant;

use mrc_bench::{Failure, Options, Preset, Run, Scenario};
use mrc_lockstep::EngineKind;
use serde::Serialize;
use serde_json::json;

use crate::output::{Output, STRONG};
use crate::target::TargetArgs;
use crate::{Outcome, Verdict};
use table::Table;

#[derive(clap::Args)]
pub struct Args {
    /// Built-in scenarios or TOML files; with none, all the built-in ones
    #[arg(value_name = "SCENARIO")]
    scenarios: Vec<String>,

    /// Name and describe the scenarios, and run nothing
    #[arg(long)]
    list: bool,

    #[command(flatten)]
    target: TargetArgs,

    /// Write the frames of each scenario to that folder, as pcapng, even if it passes
    #[arg(long)]
    capture: bool,

    /// How many scenarios run at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

/// All that `--json` writes. It holds no wall-clock time, so equal options give equal bytes.
#[derive(Serialize)]
struct Summary<'a> {
    passed: bool,
    cycles: u64,
    engine: EngineKind,
    config: Preset,
    seed: u64,
    runs: &'a [Run],
    #[serde(skip_serializing_if = "Vec::is_empty")]
    failures: Vec<NamedFailure<'a>>,
}

#[derive(Serialize)]
struct NamedFailure<'a> {
    name: &'a str,
    #[serde(flatten)]
    failure: &'a Failure,
}

pub fn run(args: &Args, output: &mut Output) -> Outcome {
    let target = &args.target;
    let words: Vec<&str> = match args.scenarios.is_empty() {
        true => Scenario::built_in_names().collect(),
        false => args.scenarios.iter().map(String::as_str).collect(),
    };
    let scenarios = Scenario::find_all(words, target.config)?;
    if args.list {
        list(&scenarios, output)?;
        return Ok(Verdict { passed: true });
    }
    target.engine.check_built()?;

    let began = Instant::now();
    let runs = play(&scenarios, args, output)?;
    let summary = Summary {
        passed: runs.iter().all(|run| run.passed),
        cycles: runs.iter().map(|run| run.cycles).sum(),
        engine: target.engine,
        config: target.config,
        seed: target.seed,
        runs: &runs,
        failures: runs.iter().filter_map(named_failure).collect(),
    };
    match output.wants_json() {
        true => output.json_line(&summary)?,
        false => table::write_ending(&summary, began.elapsed(), output)?,
    }
    let passed = summary.passed;
    Ok(Verdict { passed })
}

fn named_failure(run: &Run) -> Option<NamedFailure<'_>> {
    let (name, failure) = (&run.name, run.failure.as_ref()?);
    Some(NamedFailure { name, failure })
}

/// Runs the scenarios. Unless JSON is wanted, each gets its row as soon as those before it have.
fn play(
    scenarios: &[Scenario],
    args: &Args,
    output: &mut Output,
) -> Result<Vec<Run>, Box<dyn std::error::Error>> {
    let options = Options {
        engine: args.target.engine,
        seed: args.target.seed,
        out: Some(args.target.out.clone()),
        capture: args.capture,
    };
    let cores = || std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
    let table = (!output.wants_json()).then(|| Table::new(scenarios));
    if let Some(table) = &table {
        table.write_heading(&args.target, output)?;
    }
    let run = |scenario: &Scenario| {
        tracing::info!("running {}", scenario.name());
        scenario.run(&options)
    };
    let mut runs = Vec::new();
    pool::in_order(scenarios, args.jobs.unwrap_or_else(cores), run, |run| {
        let run = run?;
        if let Some(table) = &table {
            table.write_row(&run, output)?;
        }
        runs.push(run);
        Ok::<(), Box<dyn std::error::Error>>(())
    })?;
    Ok(runs)
}

fn list(scenarios: &[Scenario], output: &mut Output) -> io::Result<()> {
    if output.wants_json() {
        let entry = |it: &Scenario| json!({ "name": it.name(), "description": it.description() });
        let scenarios: Vec<_> = scenarios.iter().map(entry).collect();
        return output.json_line(&json!({ "scenarios": scenarios }));
    }
    let width = table::name_width(scenarios);
    for scenario in scenarios {
        let (name, description) = (scenario.name(), scenario.description());
        writeln!(output, "{STRONG}{name:width$}{STRONG:#}  {description}")?;
    }
    Ok(())
}
