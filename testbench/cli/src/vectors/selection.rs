//! The vectors that a command's arguments name.

use std::path::PathBuf;

use mrc_vectors::Suite;

use crate::outcome::{Outcome, unless_errors};
use crate::output;

#[derive(clap::Args)]
pub struct Selection {
    /// Vector files, folders of them, or names of built-in vectors or areas [default: all the
    /// built-in vectors]
    #[arg(value_name = "VECTOR")]
    pub words: Vec<PathBuf>,
}

/// The suite that `words` name. Its notes go to standard error.
pub fn select(words: &[PathBuf]) -> Suite {
    let suite = Suite::select(words);
    suite.notes.iter().for_each(output::remark);
    suite
}

/// The outcome of a command on `suite`. An unreadable file makes it an error, though the other
/// files have run.
pub fn verdict(suite: &Suite, passed: bool) -> Outcome {
    let faults: Vec<String> = suite.broken.iter().map(ToString::to_string).collect();
    unless_errors(passed, &faults)
}
