//! `mrc completions`: a script that completes subcommands and options in a shell.

use std::io::Write;

use clap_complete::Shell;
use serde_json::json;

use crate::outcome::{Outcome, Verdict};
use crate::output::Output;

#[derive(clap::Args)]
pub struct Args {
    /// The shell to write the script for
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub fn run(args: &Args, mut command: clap::Command, output: &mut Output) -> Outcome {
    // In memory first, since the generator panics if a write fails.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "mrc", &mut script);
    match output.wants_json() {
        true => output.json_line(&json!({ "script": String::from_utf8(script)? }))?,
        false => output.write_all(&script)?,
    }
    Ok(Verdict { passed: true })
}
