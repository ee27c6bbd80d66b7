//! `mrc vectors coverage`: the vectors that test each rule of the specification.

use std::error::Error;
use std::io::{self, Write};

use mrc_bench::Preset;
use mrc_vectors::{Coverage, Proof, Requirement, Strength, Suite, Vector, Verdict};
use serde_json::json;

use crate::output::{BAD, GOOD, NOTABLE, Output, STRONG};
use crate::pool::{self, Jobs};

#[derive(clap::Args)]
pub struct Args {
    /// Rules or areas to show in full, such as REQ-5, A-16 or SACK [default: one line for every
    /// rule]
    #[arg(value_name = "RULE")]
    words: Vec<String>,

    /// The seed of the vectors' PSNs and payloads
    #[arg(long, default_value_t = 1)]
    seed: u64,

    #[command(flatten)]
    jobs: Jobs,
}

/// True if no vector failed, and each MUST that was asked for has a vector or an exception.
pub fn run(args: &Args, output: &mut Output) -> Result<bool, Box<dyn Error>> {
    let selected = args.words.iter().map(|word| Requirement::select(word));
    let requirements = match args.words.is_empty() {
        true => Requirement::all().iter().collect(),
        false => selected.collect::<Result<Vec<_>, _>>()?.concat(),
    };
    let proofs = prove(&requirements, args)?;
    let rows: Vec<Coverage<'_>> = requirements.iter().map(|it| it.coverage(&proofs)).collect();
    let outcomes = proofs.iter().map(|proof| &proof.outcome);
    let failed: Vec<_> = outcomes.filter(|it| it.verdict == Verdict::Fail).collect();
    let passed = failed.is_empty() && !rows.iter().any(Coverage::is_gap);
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

/// Runs the built-in vectors that cite any of the requirements.
fn prove(requirements: &[&Requirement], args: &Args) -> Result<Vec<Proof>, Box<dyn Error>> {
    let is_wanted = |id: &str| requirements.iter().any(|it| it.id == id);
    let mut vectors = Suite::built_in().vectors;
    vectors.retain(|vector| vector.rules().iter().any(|rule| is_wanted(&rule.id)));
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
    write!(
        output,
        "{STRONG}{id:<8}{STRONG:#} {level:<6}  {section:<36}  "
    )?;
    match (exception, row.vectors.as_slice()) {
        (Some(reason), _) => writeln!(output, "{NOTABLE}exception:{NOTABLE:#} {reason}"),
        _ if row.is_gap() => writeln!(output, "{BAD}no vector{BAD:#}"),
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
    } = row.requirement;
    writeln!(
        output,
        "{STRONG}{id}{STRONG:#} ({level}; MRC {section})\n  {text}"
    )?;
    if let Some(reason) = exception {
        writeln!(output, "  {NOTABLE}exception:{NOTABLE:#} {reason}")?;
    }
    if row.is_gap() {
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
