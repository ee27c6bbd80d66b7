//! `mrc vectors`: the conformance suite.

mod command;
mod coverage;
mod export;
mod generate;
pub mod junit;
mod list;
pub mod page;
pub mod record;
pub mod run;

use std::path::PathBuf;

use mrc_vectors::Suite;

use crate::output::{self, Output};
use crate::{Outcome, Verdict};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Name each vector, and say what it shows
    List(Selection),
    /// Run vectors on this NIC
    Run(command::Args),
    /// Sweep vectors, or draw new ones, across envelope, PMTU, starting PSN and fault
    Generate(generate::Args),
    /// Write vectors as pcapng, JSON Lines and $readmemh files for another testbench
    Export(export::Args),
    /// Show the vectors that test each rule, or look a rule up
    Coverage(coverage::Args),
}

#[derive(clap::Args)]
struct Selection {
    /// Files or folders, or else built-in vectors or areas; with none, all the built-in vectors
    #[arg(value_name = "VECTOR")]
    words: Vec<PathBuf>,
}

pub fn run(args: &Args, output: &mut Output) -> Outcome {
    match &args.command {
        Command::List(selection) => {
            let suite = select(&selection.words);
            list::write(&suite, output)?;
            verdict(&suite, true)
        }
        Command::Run(args) => command::run(args, output),
        Command::Generate(args) => generate::run(args, output),
        Command::Export(args) => export::run(args, output),
        Command::Coverage(args) => coverage::run(args, output).map(|passed| Verdict { passed }),
    }
}

/// The suite that `words` name. Its notes go to standard error.
pub fn select(words: &[PathBuf]) -> Suite {
    let suite = Suite::select(words);
    suite.notes.iter().for_each(output::remark);
    suite
}

/// A broken file is bad input, though it keeps no other from running.
fn verdict(suite: &Suite, passed: bool) -> Outcome {
    let faults: Vec<String> = suite.broken.iter().map(ToString::to_string).collect();
    match faults.is_empty() {
        true => Ok(Verdict { passed }),
        false => Err(faults.join("\n").into()),
    }
}
