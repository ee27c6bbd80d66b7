//! `mrc completions`: a script that completes subcommands and options in a shell.

use std::io::Write;

use clap::CommandFactory;
use clap_complete::Shell;
use serde_json::json;

use crate::output::Output;
use crate::{Cli, Outcome, Verdict};

#[derive(clap::Args)]
pub struct Args {
    /// The shell that will read it
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub fn run(args: &Args, output: &mut Output) -> Outcome {
    // In memory first, since the generator panics if a write fails.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "mrc", &mut script);
    match output.wants_json() {
        true => output.json_line(&json!({ "script": String::from_utf8(script)? }))?,
        false => output.write_all(&script)?,
    }
    Ok(Verdict { passed: true })
}
