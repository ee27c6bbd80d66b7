//! `mrc vectors`: the conformance suite.

mod export;
mod generate;
mod list;
pub mod run;

use std::path::PathBuf;

use mrc_vectors::Suite;

use crate::output::Output;
use crate::pool::Jobs;
use crate::target::TargetArgs;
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
    Run {
        #[command(flatten)]
        selection: Selection,
        #[command(flatten)]
        target: TargetArgs,
        #[command(flatten)]
        jobs: Jobs,
    },
    /// Sweep vectors, or draw new ones, across envelope, PMTU, starting PSN and fault
    Generate(generate::Args),
    /// Write vectors as pcapng, JSON Lines and $readmemh files for another testbench
    Export(export::Args),
}

#[derive(clap::Args)]
struct Selection {
    /// Built-in vectors or areas, files or folders; with none, all the built-in vectors
    #[arg(value_name = "VECTOR")]
    words: Vec<PathBuf>,
}

pub fn run(args: &Args, output: &mut Output) -> Outcome {
    let selection = match &args.command {
        Command::List(selection) | Command::Run { selection, .. } => selection,
        Command::Generate(args) => return generate::run(args, output),
        Command::Export(args) => return export::run(args, output),
    };
    let suite = Suite::select(&selection.words);
    let passed = match &args.command {
        Command::Run { target, jobs, .. } => {
            let summary = run::play(
                &suite,
                &selection.words,
                target,
                *jobs,
                run::Lines::All,
                output,
            )?;
            if output.wants_json() {
                output.json_line(&summary)?;
            }
            summary.passed
        }
        _ => list::write(&suite, output).map(|()| true)?,
    };
    // A broken file is bad input, though it keeps no other from running.
    let faults: Vec<String> = suite.broken.iter().map(ToString::to_string).collect();
    match faults.is_empty() {
        true => Ok(Verdict { passed }),
        false => Err(faults.join("\n").into()),
    }
}
