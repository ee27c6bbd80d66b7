//! `mrc vectors`: the conformance suite.

pub mod command;
mod coverage;
mod export;
pub mod files;
mod generate;
pub mod junit;
mod list;
pub mod page;
pub mod play;
pub mod record;
pub mod selection;

use crate::outcome::Outcome;
use crate::output::Output;
use selection::{Selection, select, verdict};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List vectors, with a summary of each
    List(Selection),
    /// Run vectors on this project's NIC
    Run(Box<command::Args>),
    /// Make variants of vectors, or new random ones, across envelope, PMTU, starting PSN and fault
    Generate(generate::Args),
    /// Write vectors as pcapng, JSON Lines and $readmemh files for another testbench
    Export(export::Args),
    /// Show the vectors that test each rule, or look a rule up
    Coverage(coverage::Args),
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
        Command::Coverage(args) => coverage::run(args, output),
    }
}
