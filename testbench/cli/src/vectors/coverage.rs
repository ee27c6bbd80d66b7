//! `mrc vectors coverage`: the vectors that test each rule of the specification.

use std::collections::HashSet;
use std::error::Error;
use std::io::{self, Write};
use std::path::PathBuf;

use mrc_bench::Preset;
use mrc_text::one_line;
use mrc_vectors::{Coverage, Proof, Requirement, Strength, Suite, Vector, Verdict};
use serde_json::json;

use super::selection::{select, verdict};
use crate::outcome::Outcome;
use crate::output::{BAD, GOOD, NOTABLE, Output, STRONG};
use crate::pool::{self, Jobs};

#[derive(clap::Args)]
pub struct Args {
    /// Rules or areas to show in full, such as REQ-5, A-16 or SACK [default: one line for every
    /// rule]
    #[arg(value_name = "RULE")]
    words: Vec<String>,

    /// Count this file, folder, built-in vector or area, and not all the built-in vectors; it may
    /// be repeated
    #[arg(long, value_name = "VECTOR")]
    vectors: Vec<PathBuf>,

    /// Count all the built-in vectors as well as --vectors
    #[arg(long, requires = "vectors")]
    with_built_in: bool,

    /// Your own list of rules, in place of the specification's
    #[arg(long, value_name = "FILE")]
    requirements: Option<PathBuf>,

    /// The seed of every random choice; the same seed gives the same run
    #[arg(long, default_value_t = 1)]
    seed: u64,

    #[command(flatten)]
    jobs: Jobs,
}

pub fn run(args: &Args, output: &mut Output) -> Outcome {
    let own_list = args
        .requirements
        .as_deref()
        .map(Requirement::load)
        .transpose()?;
    let list = own_list.as_deref().unwrap_or(Requirement::all());
    let selected = (args.words.iter()).map(|word| Requirement::select_from(list, word));
    let requirements = match args.words.is_empty() {
        true => list.iter().collect(),
        false => selected.collect::<Result<Vec<_>, _>>()?.concat(),
    };
    let mut suite = select(&args.vectors);
    if args.with_built_in {
        let names = HashSet::<String>::from_iter(suite.vectors.iter().map(|it| it.name().into()));
        let built_in = Suite::built_in().vectors.into_iter();
        (suite.vectors).extend(built_in.filter(|vector| !names.contains(vector.name())));
    }
    let passed = report(&requirements, &suite, args, output)?;
    verdict(&suite, passed)
}

/// True if every file was read, no vector failed, and each MUST has a vector or an exception.
fn report(
    requirements: &[&Requirement],
    suite: &Suite,
    args: &Args,
    output: &mut Output,
) -> Result<bool, Box<dyn Error>> {
    let proofs = prove(requirements, suite, args)?;
    let rows: Vec<Coverage<'_>> = requirements.iter().map(|it| it.coverage(&proofs)).collect();
    let outcomes = proofs.iter().map(|proof| &proof.outcome);
    let failed: Vec<_> = outcomes.filter(|it| it.verdict == Verdict::Fail).collect();
    let passed = suite.broken.is_empty() && failed.is_empty() && !rows.iter().any(Coverage::is_gap);
    if output.wants_json() {
        output.json_line(&json!({ "passed": passed, "requirements": rows, "failed": failed }))?;
        return Ok(passed);
    }
    if args.words.is_empty() {
        rows.iter().try_for_each(|row| write_line(row, output))?;
        write_totals(&rows, output)?;
    } else {
        rows.iter().try_for_each(|row| write_entry(row, output))?;
    }
    for outcome in failed {
        writeln!(output, "{BAD}{outcome}{BAD:#}")?;
    }
    Ok(passed)
}

/// Runs the vectors that cite any of the requirements.
fn prove(
    requirements: &[&Requirement],
    suite: &Suite,
    args: &Args,
) -> Result<Vec<Proof>, Box<dyn Error>> {
    let wanted = HashSet::<&str>::from_iter(requirements.iter().map(|it| it.id.as_str()));
    let mut vectors = suite.vectors.clone();
    vectors.retain(|vector| (vector.rules().iter()).any(|rule| wanted.contains(rule.id.as_str())));
    let config = Preset::default().config();
    let prove_one = |vector: &Vector| mrc_conformance::prove(vector, &config, args.seed);
    let mut proofs = Vec::new();
    pool::in_order(&vectors, args.jobs, prove_one, |proof| {
        proof.map(|proof| proofs.push(proof))
    })?;
    Ok(proofs)
}

fn write_line(row: &Coverage<'_>, output: &mut Output) -> io::Result<()> {
    let Requirement {
        id,
        level,
        section,
        exception,
        ..
    } = row.requirement;
    let (section, exception) = (one_line(section), exception.as_deref().map(one_line));
    write!(
        output,
        "{STRONG}{id:<8}{STRONG:#} {level:<6}  {section:<36}  "
    )?;
    write_vectors(exception.as_deref(), &row.vectors, row.is_gap(), output)?;
    for it in &row.clauses {
        write!(output, "  {:<53}", one_line(&it.id))?;
        write_vectors(
            it.clause.exception.as_deref().map(one_line).as_deref(),
            &it.vectors,
            it.is_gap(),
            output,
        )?;
    }
    Ok(())
}

/// Ends a line with what tests a rule or a clause, or why nothing does.
fn write_vectors(
    exception: Option<&str>,
    vectors: &[&str],
    is_gap: bool,
    output: &mut Output,
) -> io::Result<()> {
    match (exception, vectors) {
        (Some(reason), _) => writeln!(output, "{NOTABLE}exception:{NOTABLE:#} {reason}"),
        (_, []) if is_gap => writeln!(output, "{BAD}no vector{BAD:#}"),
        (_, []) => writeln!(output, "-"),
        (_, [only]) => writeln!(output, "{only}"),
        (_, [first, rest @ ..]) => writeln!(output, "{first} and {} more", rest.len()),
    }
}

fn write_entry(row: &Coverage<'_>, output: &mut Output) -> io::Result<()> {
    let Requirement {
        id,
        level,
        section,
        text,
        exception,
        ..
    } = row.requirement;
    let (text, exception) = (one_line(text), exception.as_deref().map(one_line));
    let source = match (section.as_str(), Requirement::find(id)) {
        ("", _) => String::new(),
        (_, Some(_)) => format!("; MRC {}", one_line(section)),
        (_, None) => format!("; {}", one_line(section)),
    };
    writeln!(output, "{STRONG}{id}{STRONG:#} ({level}{source})\n  {text}")?;
    if let Some(reason) = exception {
        writeln!(output, "  {NOTABLE}exception:{NOTABLE:#} {reason}")?;
    }
    for it in &row.clauses {
        write!(
            output,
            "  {STRONG}{}{STRONG:#} {} ",
            one_line(&it.id),
            one_line(&it.clause.text)
        )?;
        write_vectors(
            it.clause.exception.as_deref().map(one_line).as_deref(),
            &it.vectors,
            it.is_gap(),
            output,
        )?;
    }
    if row.is_gap() && row.vectors.is_empty() {
        writeln!(output, "  {BAD}no vector{BAD:#}")?;
    }
    (row.vectors.iter()).try_for_each(|name| writeln!(output, "    {name}"))
}

fn write_totals(rows: &[Coverage<'_>], output: &mut Output) -> io::Result<()> {
    let count = |level, test: fn(&Coverage<'_>) -> bool| {
        let at_level = rows.iter().filter(|row| row.requirement.level == level);
        at_level.filter(|row| test(row)).count()
    };
    let musts = count(Strength::Must, |_| true);
    let excepted = count(Strength::Must, |row| row.requirement.exception.is_some());
    let gaps = count(Strength::Must, |row| row.is_gap());
    let shoulds = count(Strength::Should, |_| true);
    let tested = count(Strength::Should, |row| !row.vectors.is_empty());
    let style = if gaps == 0 { GOOD } else { BAD };
    writeln!(
        output,
        "{style}{musts} MUSTs: {} with vectors, {excepted} excepted, {gaps} with neither{style:#}; \
         {shoulds} SHOULDs: {tested} with vectors",
        musts - excepted - gaps
    )
}
