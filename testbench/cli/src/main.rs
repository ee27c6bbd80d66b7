//! The `mrc` command. Each subcommand is a module with an `Args` and a `run`.
//!
//! <!-- test: run -->
//! ```sh
//! mrc cosim trimming --engine model --capture    # two NICs, and switches that trim
//! mrc check mrc-out/trimming.nic0.pcapng         # judge what one of them saw
//! ```

mod bench;
mod check;
mod completions;
mod cosim;
mod decode;
mod destination;
mod doctor;
mod fuzz;
mod init;
mod junit;
mod logging;
mod merge;
mod outcome;
mod output;
mod page;
mod pool;
#[cfg(all(test, feature = "rtl"))]
mod reference;
mod results;
mod rtl;
mod schema;
mod serve;
mod target;
mod terminal;
mod vectors;
mod waves;
mod wireshark;

use std::io::Write;
use std::process::ExitCode;

use clap::{ArgAction, CommandFactory, FromArgMatches, Parser, Subcommand};

use outcome::Verdict;
use output::{BAD, Output};

/// An MRC 1.0 RDMA NIC in SystemVerilog, its cycle-accurate model, and the testbench for both
#[derive(Parser)]
#[command(
    version,
    after_help = "Exit status: 0 passed, 1 a check failed, 2 bad input or usage."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// Write only JSON to standard output
    #[arg(long, global = true)]
    json: bool,

    /// Log to standard error: -v progress, -vv commands and work, -vvv frames and block events
    #[arg(short, long, global = true, action = ArgAction::Count)]
    verbose: u8,
}

#[derive(Subcommand)]
enum Command {
    /// Measure the simulation speed of the model and of lockstep, beside bare Verilator and cocotb
    Bench(bench::Args),
    /// Check captured traffic from any NIC against the rules of MRC 1.0
    Check(check::Args),
    /// Print a tab-completion script for a shell
    Completions(completions::Args),
    /// Run scenarios on NICs in a simulated network, and run the conformance vectors
    Cosim(cosim::Args),
    /// Print the fields of each frame in a capture
    Decode(decode::Args),
    /// Show what this build contains, which tools are installed, and how to get the others
    Doctor,
    /// Run random scenarios, guided by coverage, and shrink those that fail
    Fuzz(fuzz::Args),
    /// Write a commented scenario file to start from, and its JSON Schema
    Init(init::Args),
    /// Merge the shards of `mrc cosim`, `mrc fuzz` or `mrc vectors run`, or the coverage of any runs
    Merge(merge::Args),
    /// Write the RTL, its register map and its FuseSoC core file to a new folder
    Rtl(rtl::Args),
    /// Print the JSON Schema of a kind of file, for an editor
    Schema(schema::Args),
    /// Drive a component of the library with JSON Lines on standard input and output
    Serve(serve::Args),
    /// List, run, generate or export conformance vectors, or show the rules that they cover
    Vectors(vectors::Args),
    /// Print a Lua dissector for Wireshark
    Wireshark,
}

fn main() -> ExitCode {
    let matches = match Cli::command().try_get_matches() {
        Ok(matches) => matches,
        // A usage error quotes the arguments, which may be the names of anyone's files. So it is
        // made again from arguments that have no line feeds.
        Err(error) if error.use_stderr() => {
            let quoted = std::env::args_os().map(|word| mrc_text::one_line(word.display()));
            let error = Cli::command()
                .try_get_matches_from(quoted)
                .err()
                .unwrap_or(error);
            output::note(error.to_string().trim_end());
            return ExitCode::from(2);
        }
        Err(help) => help.exit(),
    };
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    if let Err(error) = logging::start(cli.verbose) {
        output::note(format_args!("{BAD}error:{BAD:#} {error}"));
        return ExitCode::from(2);
    }
    let mut output = Output::new(cli.json || matches!(cli.command, Command::Serve(_)));
    let outcome = match cli.command {
        Command::Bench(args) => bench::run(&args, &mut output),
        Command::Check(args) => check::run(&args, &mut output),
        Command::Completions(args) => completions::run(&args, Cli::command(), &mut output),
        Command::Cosim(args) => cosim::run(&args, &mut output),
        Command::Decode(args) => decode::run(&args, &mut output),
        Command::Doctor => doctor::run(&mut output),
        Command::Fuzz(args) => fuzz::run(&args, &mut output),
        Command::Init(args) => init::run(&args, &mut output),
        Command::Merge(args) => merge::run(&args, &mut output),
        Command::Rtl(args) => rtl::run(&args, &mut output),
        Command::Schema(args) => schema::run(&args, &mut output),
        Command::Serve(args) => serve::run(&args, &mut output),
        Command::Vectors(args) => vectors::run(&args, &mut output),
        Command::Wireshark => wireshark::run(&mut output),
    };
    // What was printed before an error still goes out, and ahead of it.
    let flushed = output.flush();
    if outcome.is_ok() {
        target::note_missing_rtl(&matches);
    }
    match outcome.and_then(|verdict| Ok(flushed.map(|()| verdict)?)) {
        Ok(Verdict { passed: true }) => ExitCode::SUCCESS,
        Ok(Verdict { passed: false }) => ExitCode::from(1),
        Err(error) => {
            output::note(format_args!("{BAD}error:{BAD:#} {error}"));
            ExitCode::from(2)
        }
    }
}
