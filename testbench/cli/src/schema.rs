//! `mrc schema`: the JSON Schemas with which an editor completes and checks a file.

use std::io::Write;

use crate::outcome::{Outcome, Verdict};
use crate::output::Output;

#[derive(clap::Args)]
pub struct Args {
    /// The kind of file
    #[arg(ignore_case = true)]
    kind: Kind,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Kind {
    /// What `mrc cosim` runs
    Scenario,
    /// What `mrc vectors run` runs
    Vector,
    /// What `--profile` and the library read
    Profile,
}

pub fn run(args: &Args, output: &mut Output) -> Outcome {
    let schema = match args.kind {
        Kind::Scenario => mrc_bench::schema(),
        Kind::Vector => mrc_vectors::schema(),
        Kind::Profile => mrc_checker::Profile::schema(),
    };
    output.write_all(schema.as_bytes())?;
    Ok(Verdict { passed: true })
}
