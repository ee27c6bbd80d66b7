//! `mrc merge`: the results of a job's shards, as if one machine had run it all.

mod coverage;

use std::collections::{BTreeMap, HashSet};
use std::error::Error;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use mrc_coverage::Coverage;
use mrc_fuzz::Shard;
use mrc_report::Page;
use mrc_text::one_line;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};

use crate::cosim::{self, Files, csv::CsvArgs};
use crate::destination;
use crate::fuzz::report::{self, Failure, Row};
use crate::junit::JunitArgs;
use crate::outcome::{Outcome, unless_errors};
use crate::output::{BAD, Output, grouped, verdict};
use crate::page::PageArgs;
use crate::results::{FORMAT, Job, Kind, Results, write_coverage};
use crate::terminal::shown;
use crate::vectors::record::{Record, runs_with_messages, text};
use crate::vectors::{self, page::add_record};

/// More missing shards than this are counted, not named.
const MISSING_SHOWN: usize = 8;

#[derive(clap::Args)]
pub struct Args {
    /// The results file of each shard, such as mrc-out/fuzz.1-of-4.json
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,

    /// The folder for the merged results, and for a scenario of each kind of failure
    #[arg(long, value_name = "FOLDER", default_value = "mrc-out")]
    out: PathBuf,

    /// Add up only the coverage, of any jobs, captures or benches
    #[arg(long, conflicts_with_all = ["csv", "junit"])]
    coverage: bool,

    #[command(flatten)]
    csv: CsvArgs,

    #[command(flatten)]
    junit: JunitArgs,

    #[command(flatten)]
    page: PageArgs,
}

#[derive(Deserialize)]
struct Version {
    format: Option<u64>,
    shard: Option<IgnoredAny>,
    coverage: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct ShardHeader {
    #[serde(flatten)]
    job: Job,
    shard: Shard,
    complete: bool,
}

/// A shard's file. It is read once, since it may be a pipe.
struct ShardFile<'a> {
    path: &'a Path,
    bytes: Vec<u8>,
}

pub fn run(args: &Args, output: &mut Output) -> Outcome {
    if args.coverage {
        return merge_coverage(args, output);
    }
    // Each earlier output is removed even if the path of another is refused.
    let page = args.page.begin("mrc merge", &args.files);
    let junit = args.junit.begin(&args.files);
    let csv = args.csv.begin(&args.files);
    let shards = open_shards(args);
    junit.and(csv)?;
    let (mut page, (kind, parts)) = (page?, shards?);
    if args.csv.is_wanted() && kind != Kind::Cosim {
        return Err(
            "--csv takes the runs of scenarios, and these shards are not of `mrc cosim`".into(),
        );
    }
    let verdict = |record: Record| {
        let unreadable = record.unreadable.iter().map(|it| indented(it));
        (record.passed, Vec::from_iter(unreadable))
    };
    let (passed, unreadable) = match kind {
        Kind::Cosim => verdict(merge_scenarios(parts, args, page.as_mut(), output)?),
        Kind::Fuzz => (
            merge_campaigns(parts, args, page.as_mut(), output)?,
            Vec::new(),
        ),
        Kind::Vectors => verdict(merge_vectors(parts, args, page.as_mut(), output)?),
    };
    args.page.finish(page, passed, output)?;
    unless_errors(passed, &unreadable)
}

fn merge_coverage(args: &Args, output: &mut Output) -> Outcome {
    let (page, merged) = (
        args.page.begin("mrc merge", &args.files),
        args.out.join(coverage::FILE),
    );
    // An earlier merge must not stand for this one, if this one is refused.
    if !destination::is_among(&merged, &args.files) {
        mrc_text::clear_output(&merged)?;
    }
    let mut page = page?;
    let files = (args.files.iter()).map(|path| ShardFile::open(path).map(|it| (it.path, it.bytes)));
    let passed = coverage::run(files, &args.out, page.as_mut(), output)?;
    args.page.finish(page, passed, output)?;
    unless_errors(passed, &[])
}

/// An error that a shard stored, with each later line indented so that none can pass for our own.
fn indented(error: &str) -> String {
    error.replace("\n  ", "\n").replace('\n', "\n  ")
}

impl<'a> ShardFile<'a> {
    fn open(path: &'a Path) -> Result<Self, String> {
        let bytes = fs::read(path);
        let bytes = bytes.map_err(|cause| format!("{}: cannot read it: {cause}", shown(path)))?;
        Ok(Self { path, bytes })
    }

    fn read<T: DeserializeOwned>(&self) -> Result<T, String> {
        let name = shown(self.path);
        serde_json::from_slice(&self.bytes).map_err(|cause| match cause.is_eof() {
            true => format!("{name}: it is empty or cut short; run its shard again"),
            false => format!(
                "{name}: not the results of `mrc cosim`, `mrc fuzz` or `mrc vectors run`: {}",
                one_line(cause)
            ),
        })
    }
}

/// Opens the files, in order of shard. They must be all the shards of one job, each once and
/// complete.
fn open_shards(args: &Args) -> Result<(Kind, Vec<ShardFile<'_>>), String> {
    let (mut first, mut shards) = (None, BTreeMap::new());
    for path in &args.files {
        let part = ShardFile::open(path)?;
        let (name, version): (_, Version) = (shown(path), part.read()?);
        if version.shard.is_none() && version.coverage.is_some() {
            return Err(format!(
                "{name}: is no shard; to add up its coverage, give --coverage"
            ));
        }
        if let Some(format) = version.format.filter(|&it| it != FORMAT) {
            return Err(format!(
                "{name}: has format {format}, and this mrc reads format {FORMAT}"
            ));
        }
        let ShardHeader {
            job,
            shard,
            complete,
        } = part.read()?;
        // An earlier merge must not stand for this one, if this one is refused.
        let joined = job.command.path(Shard::WHOLE, &args.out);
        if first.is_none() && !destination::is_among(&joined, &args.files) {
            mrc_text::clear_output(&joined).map_err(|error| error.to_string())?;
        }
        let mut facts = json!(job);
        facts["number of shards"] = shard.count().into();
        facts["seeds"] = json!(job.seeds);
        let (origin, _, _, expected) =
            first.get_or_insert((path, job.command, shard.count(), facts.clone()));
        let mut facts = facts.as_object().into_iter().flatten();
        if let Some((key, found)) = facts.find(|&(key, found)| expected[key] != *found) {
            let (expected, origin) = (&expected[key], shown(origin));
            return Err(format!(
                "{name}: is of another job: its {key} is {found}, and {origin} has {expected}"
            ));
        }
        if !complete {
            return Err(format!(
                "{name}: shard {shard} was interrupted; run it again"
            ));
        }
        if let Some(other) = shards.insert(shard.index(), part) {
            return Err(format!(
                "{name}: is shard {shard}, and so is {}",
                shown(other.path)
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

/// Joins the shards' results. A shard in which nothing passed and nothing failed, as when shards
/// outnumber cases, does not pass alone, and does not fail the whole.
fn join<R: DeserializeOwned, F: DeserializeOwned>(
    parts: Vec<ShardFile<'_>>,
    has_passed: fn(&R) -> bool,
) -> Result<Results<R, F>, String> {
    let mut whole: Results<R, F> = parts[0].read()?;
    whole.shard = Shard::WHOLE;
    let mut unreadable: HashSet<String> = whole.unreadable.iter().cloned().collect();
    for file in parts.into_iter().skip(1) {
        let part: Results<R, F> = file.read()?;
        whole.cycles = whole.cycles.saturating_add(part.cycles);
        whole.runs.extend(part.runs);
        whole.failures.extend(part.failures);
        // Each shard reads all the vectors, and so has the same complaints.
        let is_new = |error: &String| unreadable.insert(error.clone());
        (whole.unreadable).extend(part.unreadable.into_iter().filter(is_new));
        whole.coverage = match (whole.coverage, part.coverage) {
            (Some(all), Some(more)) => Some(Coverage::joined(all, more)),
            (None, None) => None,
            _ => {
                let name = shown(file.path);
                return Err(format!("{name}: only some shards were run with --coverage"));
            }
        };
    }
    whole.passed = whole.failures.is_empty()
        && whole.unreadable.is_empty()
        && whole.runs.iter().any(has_passed);
    Ok(whole)
}

fn merge_campaigns(
    parts: Vec<ShardFile<'_>>,
    args: &Args,
    page: Option<&mut Page>,
    output: &mut Output,
) -> Result<bool, Box<dyn Error>> {
    let mut results: Results<Row, Failure> = join(parts, |run: &Row| run.passed)?;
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
    report::finish(&results, &[], &args.out, &args.junit, output)?;
    Ok(results.passed)
}

fn merge_scenarios(
    parts: Vec<ShardFile<'_>>,
    args: &Args,
    mut page: Option<&mut Page>,
    output: &mut Output,
) -> Result<Record, Box<dyn Error>> {
    let mut record: Record = join(parts, |run: &Value| run["passed"] == true)?;
    // Scenarios go by number, each before its variants, and then vectors by name.
    let place = |entry: &Value| match entry["number"].as_u64() {
        Some(number) => (number, String::new()),
        None => (u64::MAX, text(entry, "name").to_owned()),
    };
    for entries in [&mut record.runs, &mut record.failures] {
        entries.sort_by_cached_key(place);
    }
    record.passed &= record.runs.iter().all(|run| run["file_errors"].is_null());
    let rows = cosim::record::rows(&record)
        .map_err(|cause| format!("a shard has a damaged run: {}", one_line(cause)))?;
    let vectors = cosim::record::vectors(&record);
    if output.wants_json() {
        output.json_line(&record)?;
    } else {
        cosim::write_merged(&record, &rows, output)?;
        if let Some(vectors) = &vectors {
            let passed = vectors.failures.is_empty() && vectors.unreadable.is_empty();
            write_vectors(vectors, passed, output)?;
        }
        (record.coverage.iter()).try_for_each(|coverage| write_coverage(coverage, output))?;
        writeln!(output, "{}", verdict("cosim", record.passed))?;
    }
    record.save(&args.out)?;
    let (csv, junit) = (&args.csv, &args.junit);
    if let Some(page) = &mut page {
        cosim::publish::add_rows(page, &rows);
        vectors.iter().for_each(|vectors| add_record(page, vectors));
    }
    Files { csv, junit, page }.write(&record, &rows)?;
    Ok(record)
}

fn merge_vectors(
    parts: Vec<ShardFile<'_>>,
    args: &Args,
    page: Option<&mut Page>,
    output: &mut Output,
) -> Result<Record, Box<dyn Error>> {
    let mut record: Record = join(parts, |run: &Value| run["passed"] == true)?;
    for entries in [&mut record.runs, &mut record.failures] {
        entries.sort_by(|a, b| text(a, "name").cmp(text(b, "name")));
    }
    match output.wants_json() {
        true => output.json_line(&record)?,
        false => write_vectors(&record, record.passed, output)?,
    }
    record.save(&args.out)?;
    (args.junit).write("mrc vectors", &vectors::junit::cases(&record))?;
    if let Some(page) = page {
        record.describe(page);
        add_record(page, &record);
    }
    Ok(record)
}

fn write_vectors(record: &Record, passed: bool, output: &mut Output) -> io::Result<()> {
    for (run, details) in runs_with_messages(record).filter(|(run, _)| run["verdict"] == "fail") {
        writeln!(output, "{BAD}FAIL{BAD:#}  {}", one_line(text(&run, "name")))?;
        (details.lines()).try_for_each(|line| writeln!(output, "      {line}"))?;
    }
    (record.coverage.iter()).try_for_each(|coverage| write_coverage(coverage, output))?;
    let (runs, failed) = (record.runs.len(), record.failures.len());
    let (verdict, cycles) = (verdict("vectors", passed), grouped(record.cycles));
    writeln!(
        output,
        "{verdict}: {runs} run, {failed} failed; {cycles} cycles"
    )
}
