//! `mrc cosim`: scenarios on a network of NICs, and the vectors on one.

pub mod csv;
mod ending;
mod play;
pub mod publish;
pub mod record;
mod replay;
mod selection;
mod sweep;
mod table;

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Instant;

use mrc_bench::{Options, Scenario};
use mrc_coverage::Coverage;
use mrc_fuzz::{Seeds, Shard};
use mrc_lockstep::Waves;
use mrc_report::Page;
use mrc_text::one_line;
use mrc_vectors::Suite;
use serde_json::json;

use crate::junit::JunitArgs;
use crate::outcome::{Outcome, Verdict, unless_errors};
use crate::output::{self, Output, STRONG, verdict};
use crate::page::PageArgs;
use crate::pool::Jobs;
use crate::results::{FORMAT, Job, Kind, write_coverage};
use crate::target::TargetArgs;
use crate::terminal::joined_lines;
use crate::vectors::{self, files::Recording, page::add_suite, play::Lines, record::Record};
use crate::waves::WaveArgs;
use csv::CsvArgs;
use play::{Played, Player};
use record::Row;
use selection::Selection;
use sweep::{Combination, Sweep, Trial};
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
    #[arg(long, conflicts_with_all = ["engine", "seed", "out", "capture", "jobs", "report", "csv", "junit"])]
    list: bool,

    /// Feed a capture to one NIC, and print its parser's verdict on each frame
    #[arg(long, value_name = "CAPTURE", conflicts_with_all = ["scenarios", "list", "capture", "jobs", "report", "csv", "junit"])]
    replay: Option<PathBuf>,

    #[command(flatten)]
    target: TargetArgs<Seeds>,

    /// Set a key of each scenario, as in qp.spray=score,blind or flow.0.size=4KiB; every
    /// combination of values runs, with every seed
    #[arg(long, value_name = "KEY=VALUES", conflicts_with_all = ["list", "replay"])]
    set: Vec<String>,

    /// Write each scenario's frames as pcapng to the --out folder, even if it passes
    #[arg(long)]
    capture: bool,

    #[command(flatten)]
    waves: WaveArgs,

    /// Sample functional coverage, and report the bins that were missed
    #[arg(long, conflicts_with_all = ["list", "replay"])]
    coverage: bool,

    #[command(flatten)]
    jobs: Jobs,

    /// Run shard I of N, as in 2/8: every Nth run, from the Ith; the results go to --out, for
    /// `mrc merge`
    #[arg(long, value_name = "I/N", conflicts_with_all = ["list", "replay"])]
    shard: Option<Shard>,

    #[command(flatten)]
    csv: CsvArgs,

    #[command(flatten)]
    junit: JunitArgs,

    #[command(flatten)]
    page: PageArgs,
}

pub fn run(args: &Args, output: &mut Output) -> Outcome {
    let seeds = &args.target.seed;
    let target = &args.target.with_seed(seeds.first());
    if let Some(capture) = &args.replay {
        return match seeds.are_several() {
            true => Err("--replay takes one seed".into()),
            false => replay::run(capture, target, &args.waves.waves(target, [0])?, output),
        };
    }
    // Each earlier output is removed even if the path of another is refused.
    let page = args.page.begin("mrc cosim", &args.scenarios);
    let (junit, csv) = (
        args.junit.begin(&args.scenarios),
        args.csv.begin(&args.scenarios),
    );
    let shard = args.shard.unwrap_or(Shard::WHOLE);
    if args.shard.is_some() {
        mrc_text::clear_output(&Kind::Cosim.path(shard, &target.out))?;
    }
    junit.and(csv)?;
    let (mut page, sweep) = (page?, Sweep::new(seeds, &args.set)?);
    let mut selection = Selection::new(&args.scenarios, args.list);
    if !sweep.is_plain() {
        selection.drop_vectors()?;
    }
    let words = selection.scenarios.iter().map(String::as_str);
    let scenarios = Scenario::find_all(words, target.config)?;
    if args.list {
        list(&scenarios, selection.vectors.is_some(), output)?;
        return Ok(Verdict { passed: true });
    }
    let combinations = sweep.combinations(&scenarios)?;
    target.prepare()?;
    target.check_out()?;
    let on_rtl = (combinations.iter()).flat_map(|it| it.scenario.lockstep_nics());
    let on_rtl = on_rtl.chain(selection.vectors.as_ref().map(|_| 0));
    let waves = args.waves.waves(target, on_rtl)?;

    let mut suite = selection.vectors.as_deref().map(vectors::selection::select);
    let mut job = Job::new(Kind::Cosim, target, digest(&combinations, suite.as_ref()))?;
    job.seeds = seeds.are_several().then(|| seeds.to_string());
    let mut trials = sweep.trials(&combinations);
    let mut numbers = trials.len() as u64..;
    trials.retain(|trial| shard.takes(trial.number));
    if let Some(suite) = &mut suite {
        (suite.vectors).retain(|_| numbers.next().is_some_and(|number| shard.takes(number)));
    }

    let began = Instant::now();
    let played = play_scenarios(&trials, args, &waves, &job, page.as_mut(), output)?;
    let file_errors = played
        .file_problems
        .iter()
        .flat_map(|it| it.file_errors.clone());
    let mut errors = Vec::from_iter(file_errors);
    let mut results = Record {
        format: FORMAT,
        passed: false,
        complete: true,
        cycles: 0,
        job,
        shard,
        runs: played.runs,
        failures: played.failures,
        unreadable: Vec::new(),
        coverage: played.coverage,
    };
    let rows = record::rows(&results)?;
    results.cycles = rows.iter().map(|row| row.cycles).sum();
    if !output.wants_json() && !rows.is_empty() {
        ending::write(&rows, Some(began.elapsed()), output)?;
    }
    results.passed = results.failures.is_empty() && errors.is_empty();
    if let Some((suite, words)) = suite.as_ref().zip(selection.vectors.as_deref()) {
        // A shard may get scenarios and no vector.
        if !suite.vectors.is_empty() || !suite.broken.is_empty() || args.shard.is_none() {
            let (jobs, lines) = (args.jobs, Lines::Notable);
            let recording = Recording {
                target,
                waves: &waves,
                capture: false,
                coverage: args.coverage,
            };
            let summary = vectors::play::play(suite, words, &recording, jobs, lines, output)?;
            (page.iter_mut()).try_for_each(|page| add_suite(page, suite, &summary, target))?;
            add_vectors(&mut results, suite, summary);
        }
    }
    results.passed &= !results.runs.is_empty();

    if output.wants_json() {
        output.json_line(&results)?;
    } else {
        (results.coverage.iter()).try_for_each(|coverage| write_coverage(coverage, output))?;
        if suite.is_some() && !rows.is_empty() {
            writeln!(output, "{}", verdict("cosim", results.passed))?;
        }
    }
    if args.shard.is_some() {
        results.save(&target.out)?;
    }
    results.note_if_idle();
    let (csv, junit) = (&args.csv, &args.junit);
    Files {
        csv,
        junit,
        page: page.as_mut(),
    }
    .write(&results, &rows)?;
    args.page.finish(page, results.passed, output)?;
    output.flush()?;
    (played.file_problems.iter().flat_map(|it| &it.cut_captures)).for_each(output::remark);
    errors.extend(results.unreadable);
    unless_errors(results.passed, &errors)
}

/// Runs the scenarios. Unless JSON is wanted, the table grows as they end.
fn play_scenarios(
    trials: &[Trial<'_>],
    args: &Args,
    waves: &Waves,
    job: &Job,
    page: Option<&mut Page>,
    output: &mut Output,
) -> Result<Played, Box<dyn std::error::Error>> {
    let player = Player {
        options: Options {
            engine: args.target.engine,
            seed: job.seed,
            out: Some(args.target.out.clone()),
            capture: args.capture,
            waves: waves.clone(),
            coverage: args.coverage,
        },
        jobs: args.jobs,
        has_seeds: job.seeds.is_some(),
    };
    player.clear_files(trials)?;
    let lines = trials.iter().flat_map(|&Trial { combination, .. }| {
        let settings = (combination.settings.iter()).map(|(key, value)| (&**key, &**value));
        (combination.scenario.run_names()).map(move |name| (name, settings.clone()))
    });
    let table = (!output.wants_json() && !trials.is_empty()).then(|| Table::new(lines, job));
    (table.iter()).try_for_each(|table| table.write_heading(job, output))?;
    player.play(trials, table.as_ref(), page, output)
}

fn add_vectors(results: &mut Record, suite: &Suite, summary: vectors::play::Summary) {
    results.passed &= summary.passed;
    results.cycles += summary.cycles;
    results.runs.extend(summary.runs.iter().map(|it| json!(it)));
    (results.failures).extend(summary.failures.iter().map(|it| json!(it)));
    results.unreadable = suite.broken.iter().map(ToString::to_string).collect();
    let coverage = results.coverage.take().into_iter().chain(summary.coverage);
    results.coverage = coverage.reduce(Coverage::joined);
}

/// A digest by which `mrc merge` tells jobs apart: of each scenario's name, file and settings.
fn digest(combinations: &[Combination], suite: Option<&Suite>) -> String {
    let mut digest = crc32fast::Hasher::new();
    for Combination {
        scenario, settings, ..
    } in combinations
    {
        digest.update(format!("{:?}{settings:?}", scenario.name()).as_bytes());
        digest.update(scenario.source());
    }
    let vectors = suite.map(|suite| format!("; {}", vectors::command::digest(suite, None)));
    let (count, digest) = (combinations.len(), digest.finalize());
    format!(
        "{count} scenarios, contents {digest:08x}{}",
        vectors.unwrap_or_default()
    )
}

/// The files that a job's results go to, whether it ran here or in shards.
pub struct Files<'a> {
    pub csv: &'a CsvArgs,
    pub junit: &'a JunitArgs,
    pub page: Option<&'a mut Page>,
}

impl Files<'_> {
    pub fn write(self, results: &Record, rows: &[Row]) -> io::Result<()> {
        if let Some(page) = self.page {
            results.describe(page);
            publish::plot_sweep(page, rows);
        }
        self.csv.write(&results.runs)?;
        (self.junit).write("mrc cosim", &publish::junit_cases(results, rows))
    }
}

/// Writes the table of scenarios that shards have run, and what follows it.
pub fn write_merged(results: &Record, rows: &[Row], output: &mut Output) -> io::Result<()> {
    if rows.is_empty() {
        return Ok(());
    }
    let lines = rows.iter().map(|row| (row.name.clone(), row.settings()));
    let table = Table::new(lines, &results.job);
    table.write_heading(&results.job, output)?;
    table.write_rows(rows, output)?;
    ending::write(rows, None, output)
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
