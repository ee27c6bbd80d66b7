//! `mrc merge`: the results of a job's shards, as if one machine had run it all.

use std::collections::BTreeMap;
use std::error::Error;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use mrc_coverage::Coverage;
use mrc_fuzz::Shard;
use mrc_report::Page;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::fuzz::report::{self, Failure};
use crate::junit::{self, Ending};
use crate::output::{BAD, GOOD, Output, grouped};
use crate::page::PageArgs;
use crate::results::{FORMAT, Job, Kind, Results, write_coverage};
use crate::vectors::command::junit_case;
use crate::vectors::page::add_result;
use crate::{Outcome, Verdict};

/// More missing shards than this are counted, not named.
const MISSING_SHOWN: usize = 8;

#[derive(clap::Args)]
pub struct Args {
    /// The JSON file of each shard
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,

    /// The folder for the joined results, and the scenario of each kind of failure
    #[arg(long, value_name = "FOLDER", default_value = "mrc-out")]
    out: PathBuf,

    /// Also write a JUnit XML report to this file
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,

    #[command(flatten)]
    page: PageArgs,
}

#[derive(Deserialize)]
struct Version {
    format: u64,
}

#[derive(Deserialize)]
struct Heading {
    #[serde(flatten)]
    job: Job,
    shard: Shard,
    complete: bool,
}

pub fn run(args: &Args, output: &mut Output) -> Outcome {
    let mut page = args.page.begin("mrc merge")?;
    let (kind, files) = in_order(&args.files)?;
    let passed = match kind {
        Kind::Fuzz => merge_campaigns(&files, args, page.as_mut(), output)?,
        Kind::Vectors => merge_vectors(&files, args, page.as_mut(), output)?,
    };
    args.page.finish(page, passed, output)?;
    Ok(Verdict { passed })
}

fn read<T: DeserializeOwned>(path: &Path) -> Result<T, String> {
    let name = path.display();
    let bytes = fs::read(path).map_err(|cause| format!("{name}: cannot read it: {cause}"))?;
    serde_json::from_slice(&bytes).map_err(|cause| {
        format!("{name}: not the results of `mrc fuzz` or `mrc vectors run`: {cause}")
    })
}

/// Refuses any set of files but each shard of one job, once and whole.
fn in_order(files: &[PathBuf]) -> Result<(Kind, Vec<&Path>), String> {
    let (mut first, mut shards) = (None, BTreeMap::<u64, &Path>::new());
    for path in files {
        let (name, Version { format }) = (path.display(), read(path)?);
        if format != FORMAT {
            return Err(format!(
                "{name}: has format {format}, and this mrc reads format {FORMAT}"
            ));
        }
        let Heading {
            job,
            shard,
            complete,
        } = read(path)?;
        let mut facts = json!(job);
        facts["number of shards"] = shard.count().into();
        let (origin, _, _, expected) =
            first.get_or_insert((path, job.command, shard.count(), facts.clone()));
        let mut facts = facts.as_object().into_iter().flatten();
        if let Some((key, found)) = facts.find(|&(key, found)| expected[key] != *found) {
            let (expected, origin) = (&expected[key], origin.display());
            return Err(format!(
                "{name}: is of another job: its {key} is {found}, and {origin} has {expected}"
            ));
        }
        if !complete {
            return Err(format!(
                "{name}: shard {shard} was interrupted; run it again"
            ));
        }
        if let Some(other) = shards.insert(shard.index(), path) {
            return Err(format!(
                "{name}: is shard {shard}, and so is {}",
                other.display()
            ));
        }
    }
    let (_, kind, count, _) = first.ok_or("there is no file to merge")?;
    let missing = (1..=count).filter(|index| !shards.contains_key(index));
    let missing = Vec::from_iter(missing.map(|index| format!("{index}/{count}")));
    match missing.len() {
        0 => Ok((kind, shards.into_values().collect())),
        1 => Err(format!("shard {} is missing", missing[0])),
        2..=MISSING_SHOWN => Err(format!("shards {} are missing", missing.join(", "))),
        many => Err(format!("{many} shards are missing, from {} on", missing[0])),
    }
}

fn join<R: DeserializeOwned, F: DeserializeOwned>(
    files: &[&Path],
) -> Result<Results<R, F>, String> {
    let mut whole: Results<R, F> = read(files[0])?;
    whole.shard = Shard::WHOLE;
    for path in &files[1..] {
        let part: Results<R, F> = read(path)?;
        whole.passed &= part.passed;
        whole.cycles = whole.cycles.saturating_add(part.cycles);
        whole.runs.extend(part.runs);
        whole.failures.extend(part.failures);
        whole.coverage = match (whole.coverage, part.coverage) {
            (Some(all), Some(more)) => Some(Coverage::joined(all, more)),
            (None, None) => None,
            _ => {
                return Err(format!(
                    "{}: only some shards were run with --coverage",
                    path.display()
                ));
            }
        };
    }
    whole.passed &= whole.failures.is_empty() && !whole.runs.is_empty();
    Ok(whole)
}

fn merge_campaigns(
    files: &[&Path],
    args: &Args,
    page: Option<&mut Page>,
    output: &mut Output,
) -> Result<bool, Box<dyn Error>> {
    let mut results: Results<_, Failure> = join(files)?;
    let mut groups: Vec<Failure> = Vec::new();
    for failure in results.failures {
        match groups
            .iter_mut()
            .find(|it| it.signature == failure.signature)
        {
            Some(group) => {
                let count = group.count.saturating_add(failure.count);
                if failure.size() < group.size() {
                    *group = failure;
                }
                group.count = count;
            }
            None => groups.push(failure),
        }
    }
    for group in &mut groups {
        group.save(&results.job, &args.out)?;
    }
    results.failures = groups;
    if let Some(page) = page {
        report::fill(page, &results, Vec::new());
    }
    report::finish(&results, &[], &args.out, args.junit.as_deref(), output)?;
    Ok(results.passed)
}

fn merge_vectors(
    files: &[&Path],
    args: &Args,
    page: Option<&mut Page>,
    output: &mut Output,
) -> Result<bool, Box<dyn Error>> {
    let mut results: Results<Value, Value> = join(files)?;
    let text = |entry: &Value, key| entry[key].as_str().unwrap_or_default().to_owned();
    for entries in [&mut results.runs, &mut results.failures] {
        entries.sort_by_cached_key(|entry| text(entry, "name"));
    }
    let account = |it: &Value| format!("{}\nreplay: {}", text(it, "message"), text(it, "replay"));
    if output.wants_json() {
        output.json_line(&results)?;
    } else {
        for failure in &results.failures {
            writeln!(output, "{BAD}FAIL{BAD:#}  {}", text(failure, "name"))?;
            (account(failure).lines()).try_for_each(|line| writeln!(output, "      {line}"))?;
        }
        (results.coverage.iter()).try_for_each(|coverage| write_coverage(coverage, output))?;
        let (style, verdict) = if results.passed {
            (GOOD, "passed")
        } else {
            (BAD, "failed")
        };
        let (runs, failed, cycles) = (
            results.runs.len(),
            results.failures.len(),
            grouped(results.cycles),
        );
        writeln!(
            output,
            "{style}vectors {verdict}{style:#}: {runs} run, {failed} failed; {cycles} cycles"
        )?;
    }
    results.save(&args.out)?;
    if let Some(page) = page {
        results.describe(page);
        for run in &results.runs {
            let failure = results.failures.iter().find(|it| it["name"] == run["name"]);
            add_result(
                page,
                run,
                &failure.map_or_else(|| text(run, "reason"), account),
            );
        }
    }
    if let Some(path) = &args.junit {
        let cases = results.runs.iter().map(|run| {
            let failure = results.failures.iter().find(|it| it["name"] == run["name"]);
            let ending = match (failure, text(run, "verdict").to_lowercase().as_str()) {
                (Some(failure), _) => Ending::Failed(account(failure)),
                (_, verdict @ ("skipped" | "inconclusive")) => {
                    Ending::Skipped(format!("{verdict}: {}", text(run, "reason")))
                }
                _ => Ending::Passed(String::new()),
            };
            junit_case(&text(run, "name"), ending)
        });
        mrc_text::write_whole(path, junit::report("mrc vectors", &Vec::from_iter(cases)))?;
    }
    Ok(results.passed)
}
