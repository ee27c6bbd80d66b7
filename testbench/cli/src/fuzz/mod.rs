//! `mrc fuzz`: random scenarios, guided by coverage.

mod corpus;
mod progress;
pub mod report;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use mrc_bench::{Options, Scenario};
use mrc_fuzz::{Campaign, Shard, Step, options};
use mrc_report::Entry;
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::junit::JunitArgs;
use crate::outcome::{Outcome, Verdict};
use crate::output::Output;
use crate::page::PageArgs;
use crate::pool::Jobs;
use crate::results::{FORMAT, Job, Kind, Results};
use crate::target::TargetArgs;
use progress::Progress;
use report::{Failure, Row};

/// The number of cases to run if no limit is given.
const DEFAULT_CASES: u64 = 200;

#[derive(clap::Args)]
pub struct Args {
    /// Stop after this many new cases, over all shards [default: 200, if no limit is given]
    #[arg(long, value_name = "N", value_parser = count)]
    cases: Option<u64>,

    /// Stop after this many cycles, over all shards, as in 100M
    #[arg(long, value_name = "N", value_parser = count)]
    cycles: Option<u64>,

    /// Stop after this long, as in 60s, 15min or 8h
    #[arg(long, value_parser = wall_time)]
    time: Option<Duration>,

    #[command(flatten)]
    target: TargetArgs,

    #[command(flatten)]
    jobs: Jobs,

    /// Continue after a failure, and group the failures by cause
    #[arg(long)]
    keep_going: bool,

    /// The time limit for shrinking failed cases
    #[arg(long, value_name = "TIME", default_value = "60s", value_parser = wall_time)]
    shrink_time: Duration,

    /// Run and mutate the cases in FOLDER/CONFIG, as in corpus/asic800, and save those that reach
    /// new coverage there
    #[arg(long, value_name = "FOLDER")]
    corpus: Option<PathBuf>,

    /// Run shard I of N, as in 2/8: every Nth case, from the Ith; `mrc merge` joins the results
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,

    #[command(flatten)]
    junit: JunitArgs,

    #[command(flatten)]
    page: PageArgs,
}

pub fn run(args: &Args, output: &mut Output) -> Outcome {
    let target = &args.target;
    let no_inputs: [&Path; 0] = [];
    let mut campaign = args.campaign();
    // Each earlier output is removed even if the path of another is refused.
    let page = args.page.begin("mrc fuzz", &no_inputs);
    let junit = args.junit.begin(&no_inputs);
    let results_path = Kind::Fuzz.path(campaign.shard, &target.out);
    // Clearing makes the folder, which a refused command must not leave behind.
    if results_path.exists() || page.is_ok() && junit.is_ok() {
        mrc_text::clear_output(&results_path)?;
    }
    junit?;
    let mut page = page?;
    target.prepare()?;
    let job = Job::new(
        Kind::Fuzz,
        target,
        selection(&campaign, args.corpus.is_some()),
    )?;
    let corpus = (args.corpus.as_ref()).map(|folder| corpus::Corpus::open(folder, target.config));
    let mut corpus = corpus.transpose()?;
    if let Some(corpus) = &mut corpus {
        campaign.corpus = std::mem::take(&mut corpus.cases);
    }

    let stop = stop_on_signals()?;
    let (mut runs, mut progress) = (Vec::new(), Progress::new());
    let play = |scenario: &Scenario| scenario.run(&options(target.engine));
    let findings = campaign.run(&play, &stop, |step: Step<'_>| {
        runs.push(Row::new(&step));
        progress.show(step.findings);
        if let Some(page) = &mut page {
            page.count_progress(step.findings.cases, step.findings.coverage.score().0);
            let reports = step.run.iter().flat_map(|run| &run.rules);
            reports.for_each(|report| page.count_rules(report));
        }
        if let Some(corpus) = corpus.as_mut().filter(|_| step.is_kept) {
            corpus.keep(step.case);
        }
        if step.is_unfinished {
            let name = format!("{}.unfinished.toml", step.case.name());
            mrc_text::write_whole(target.out.join(name), step.case.text())?;
        }
        Ok::<(), Box<dyn Error>>(())
    })?;
    drop(progress);

    let failures = Vec::from_iter(findings.groups.iter().map(Failure::new));
    let complete = !stop.load(Ordering::Relaxed);
    let mut results = Results {
        format: FORMAT,
        passed: complete && failures.is_empty() && !runs.is_empty(),
        complete,
        cycles: findings.cycles,
        job,
        shard: campaign.shard,
        runs,
        failures,
        unreadable: Vec::new(),
        coverage: Some(findings.coverage),
    };
    let (mut details, mut replays) = (Vec::new(), Vec::new());
    for failure in &mut results.failures {
        let path = failure.save(&results.job, &target.out)?;
        let (detail, entry) = replay(&path, target, failure, page.is_some()).unzip();
        replays.push(detail.clone().zip(entry.flatten()));
        details.push(detail);
    }
    report::finish(&results, &details, &target.out, &args.junit, output)?;
    results.note_if_idle();
    if let Some(page) = &mut page {
        report::fill(page, &results, replays);
    }
    let written = args.page.finish(page, results.passed, output);
    corpus.map_or(Ok(()), corpus::Corpus::close)?;
    written?;
    Ok(Verdict {
        passed: results.passed,
    })
}

impl Args {
    fn campaign(&self) -> Campaign {
        let is_endless = self.cycles.is_none() && self.time.is_none();
        Campaign {
            shard: self.shard.unwrap_or(Shard::WHOLE),
            cases: self.cases.or(is_endless.then_some(DEFAULT_CASES)),
            cycles: self.cycles,
            time: self.time,
            keep_going: self.keep_going,
            shrink_time: self.shrink_time,
            jobs: self.jobs.count(),
            ..Campaign::new(self.target.config, self.target.seed)
        }
    }
}

fn count(text: &str) -> Result<u64, String> {
    match text.parse()? {
        mrc_text::Count(0) => Err("use a whole number from 1".into()),
        mrc_text::Count(count) => Ok(count),
    }
}

fn wall_time(text: &str) -> Result<Duration, String> {
    let time = text.parse::<mrc_text::Duration>();
    let time = time.map_err(|_| "use a number and a unit, such as 60s, 15min or 8h")?;
    Ok(Duration::from_nanos(time.ps() / 1000))
}

fn selection(campaign: &Campaign, has_corpus: bool) -> String {
    let limits = [
        campaign.cases.map(|cases| format!("{cases} cases")),
        campaign.cycles.map(|cycles| format!("{cycles} cycles")),
        campaign.time.map(|time| format!("{time:?}")),
        has_corpus.then(|| "a corpus".to_owned()),
    ];
    Vec::from_iter(limits.into_iter().flatten()).join(", ")
}

/// The first Ctrl-C, or a scheduler's SIGTERM, ends the campaign in good order. A second Ctrl-C
/// ends the process.
fn stop_on_signals() -> std::io::Result<Arc<AtomicBool>> {
    let stop = Arc::new(AtomicBool::new(false));
    signal_hook::flag::register_conditional_shutdown(SIGINT, 128 + SIGINT, stop.clone())?;
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, stop.clone())?;
    }
    Ok(stop)
}

/// Runs a saved case as `mrc cosim` would, for its waveform, its captures and its full report. If
/// it `has_report`, it also gives its plots.
fn replay(
    path: &str,
    target: &TargetArgs,
    failure: &Failure,
    has_report: bool,
) -> Option<(String, Option<Entry>)> {
    let options = Options {
        out: Some(target.out.clone()),
        ..options(target.engine)
    };
    let scenario = Scenario::find(path, target.config).ok();
    let scenario = scenario.filter(|_| failure.signature.check != "panic")?;
    let (run, entries) = crate::page::run_scenario(&scenario, &options, has_report).ok()?;
    Some((run.failure?.to_string(), entries.into_iter().next()))
}
