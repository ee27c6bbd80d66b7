//! `mrc vectors run`.

use std::path::PathBuf;

use mrc_fuzz::Shard;
use mrc_text::Error;
use mrc_vectors::{Suite, Verdict};

use super::run::{self, Lines, Summary};
use super::{Selection, verdict};
use crate::Outcome;
use crate::junit::{self, Case, Ending};
use crate::output::Output;
use crate::page::PageArgs;
use crate::pool::Jobs;
use crate::results::{FORMAT, Job, Kind, Results, write_coverage};
use crate::target::TargetArgs;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    selection: Selection,

    #[command(flatten)]
    target: TargetArgs,

    #[command(flatten)]
    jobs: Jobs,

    /// Sample functional coverage
    #[arg(long)]
    coverage: bool,

    /// Run every Nth vector, from the Ith, and leave the results in --out for `mrc merge`
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,

    /// Also write a JUnit XML report to this file
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,

    #[command(flatten)]
    page: PageArgs,
}

pub fn run(args: &Args, output: &mut Output) -> Outcome {
    let (words, target) = (&args.selection.words, &args.target);
    let mut page = args.page.begin("mrc vectors run")?;
    let (mut suite, shard) = (Suite::select(words), args.shard.unwrap_or(Shard::WHOLE));
    let job = Job::new(Kind::Vectors, target, digest(&suite));
    let mut numbers = 0..;
    (suite.vectors).retain(|_| numbers.next().is_some_and(|number| shard.takes(number)));

    let summary = run::play(
        &suite,
        words,
        target,
        args.jobs,
        Lines::All,
        args.coverage,
        output,
    )?;
    let cases = junit_cases(&summary, &suite.broken);
    if let Some(page) = &mut page {
        super::page::add_suite(page, &suite, &summary, target)?;
    }
    let results = Results {
        format: FORMAT,
        passed: summary.passed,
        complete: true,
        cycles: summary.cycles,
        job,
        shard,
        runs: summary.runs,
        failures: summary.failures,
        coverage: summary.coverage,
    };
    if output.wants_json() {
        output.json_line(&results)?;
    } else if let Some(coverage) = &results.coverage {
        write_coverage(coverage, output)?;
    }
    if args.shard.is_some() {
        results.save(&target.out)?;
    }
    if let Some(path) = &args.junit {
        mrc_text::write_whole(path, junit::report("mrc vectors", &cases))?;
    }
    page.iter_mut().for_each(|page| results.describe(page));
    args.page
        .finish(page, results.passed && suite.broken.is_empty(), output)?;
    verdict(&suite, results.passed)
}

/// Shards of different suites would overlap, and leave gaps.
fn digest(suite: &Suite) -> String {
    let names = Vec::from_iter(suite.vectors.iter().map(|vector| vector.name()));
    let sum = crc32fast::hash(names.join("\n").as_bytes());
    format!("{} vectors, names {sum:08x}", names.len())
}

/// A vector's case has its area as the class.
pub fn junit_case(name: &str, ending: Ending) -> Case {
    let (class, name) = name.split_once('/').unwrap_or(("vectors", name));
    Case {
        class: class.to_owned(),
        name: name.to_owned(),
        ending,
    }
}

/// One for each vector, and one for each broken file.
fn junit_cases(summary: &Summary, broken: &[Error]) -> Vec<Case> {
    let ran = summary.outcomes.iter().map(|outcome| {
        let failure = summary.failures.iter().find(|it| it.name == outcome.name);
        let mut lines = outcome.messages();
        lines.extend(failure.map(|it| format!("replay: {}", it.replay)));
        let (text, verdict) = (lines.join("\n"), outcome.verdict);
        let ending = match verdict {
            Verdict::Fail => Ending::Failed(text),
            Verdict::Skipped | Verdict::Inconclusive => {
                Ending::Skipped(format!("{verdict}: {text}"))
            }
            _ => Ending::Passed(text),
        };
        junit_case(&outcome.name, ending)
    });
    let unread = broken.iter().zip(1..).map(|(error, number)| {
        junit_case(
            &format!("unreadable/file {number}"),
            Ending::Error(error.to_string()),
        )
    });
    ran.chain(unread).collect()
}
