//! `mrc vectors run`: runs vectors, or one shard of them, and writes the results.

use std::path::PathBuf;

use mrc_fuzz::Shard;
use mrc_vectors::{Profile, Suite};

use super::files::Recording;
use super::play::{self, Lines};
use super::selection::{Selection, select, verdict};
use crate::junit::JunitArgs;
use crate::outcome::Outcome;
use crate::output::Output;
use crate::page::PageArgs;
use crate::pool::Jobs;
use crate::results::{FORMAT, Job, Kind, Results, write_coverage};
use crate::target::TargetArgs;
use crate::waves::WaveArgs;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    selection: Selection,

    #[command(flatten)]
    target: TargetArgs,

    /// Set the NIC up as this device profile says, and judge it as another maker's
    #[arg(long, value_name = "FILE")]
    profile: Option<PathBuf>,

    /// Write each vector's frames as pcapng to the --out folder, even if it passes
    #[arg(long)]
    capture: bool,

    #[command(flatten)]
    waves: WaveArgs,

    #[command(flatten)]
    jobs: Jobs,

    /// Sample functional coverage, and report the bins that were missed
    #[arg(long)]
    coverage: bool,

    /// Run shard I of N, as in 2/8: every Nth vector, from the Ith; the results go to --out, for
    /// `mrc merge`
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,

    #[command(flatten)]
    junit: JunitArgs,

    #[command(flatten)]
    page: PageArgs,
}

pub fn run(args: &Args, output: &mut Output) -> Outcome {
    let (words, target) = (&args.selection.words, &args.target);
    // Each earlier output is removed even if the path of another is refused.
    let inputs = Vec::from_iter(words.iter().chain(&args.profile).cloned());
    let page = args.page.begin("mrc vectors run", &inputs);
    let junit = args.junit.begin(&inputs);
    let shard = args.shard.unwrap_or(Shard::WHOLE);
    if args.shard.is_some() {
        mrc_text::clear_output(&Kind::Vectors.path(shard, &target.out))?;
    }
    junit?;
    let mut page = page?;
    target.check_out()?;
    target.prepare()?;
    let target = &target.with_profile(args.profile.as_deref())?;
    let mut suite = select(words);
    let job = Job::new(Kind::Vectors, target, digest(&suite, target.profile()))?;
    let mut numbers = 0..;
    (suite.vectors).retain(|_| numbers.next().is_some_and(|number| shard.takes(number)));

    let recording = Recording {
        target,
        waves: &args.waves.waves(target, [0])?,
        capture: args.capture,
        coverage: args.coverage,
    };
    let summary = play::play(&suite, words, &recording, args.jobs, Lines::All, output)?;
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
        unreadable: suite.broken.iter().map(ToString::to_string).collect(),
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
    results.note_if_idle();
    (args.junit).write("mrc vectors", &super::junit::cases(&results))?;
    page.iter_mut().for_each(|page| results.describe(page));
    args.page.finish(page, results.passed, output)?;
    verdict(&suite, results.passed)
}

/// A digest by which `mrc merge` tells suites apart. Shards of different suites would overlap,
/// leave gaps, or judge by different vectors or profiles.
pub fn digest(suite: &Suite, profile: Option<&Profile>) -> String {
    let mut digest = crc32fast::Hasher::new();
    (suite.vectors.iter()).for_each(|vector| digest.update(vector.bytes()));
    if let Some(profile) = profile {
        digest.update(format!("{profile:?}").as_bytes());
    }
    let (count, digest) = (suite.vectors.len(), digest.finalize());
    format!("{count} vectors, contents {digest:08x}")
}
