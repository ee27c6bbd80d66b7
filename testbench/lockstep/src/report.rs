//! What a failure looks like to its reader.

use std::fmt;
use std::path::Path;

use serde::Serialize;

/// What only the caller knows about a failed run.
#[derive(Clone, Copy, Debug)]
pub struct Origin<'a> {
    /// The NIC's name, such as `nic0`.
    pub nic: &'a str,
    /// A command that repeats the run.
    pub replay: &'a str,
    /// Where to leave files: `.vcd` and `.pcapng` are added to this path.
    pub files: Option<&'a Path>,
}

/// The first thing that went wrong. `Display` gives all of it, the replay command included.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The failure in one line.
    pub message: String,
    /// A command that repeats the run.
    pub replay: String,
    /// The NIC's name.
    pub nic: String,
    /// Cycles since that NIC left reset.
    pub cycle: u64,
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n  replay  {}", self.message, self.replay)
    }
}
