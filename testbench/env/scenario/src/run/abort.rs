//! Why a run stops early.

use std::fmt;

use serde::Serialize;

/// The checks that surround the engines in a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Check {
    /// Memory, results, completions and events against the work that was posted.
    Scoreboard,
    /// Outstanding work makes progress.
    Watchdog,
    /// The ports' own rules, and the answers to the driver.
    Port,
    /// The rule checker.
    Rule,
    /// The scenario's limits.
    Expect,
}

/// A failed check that stopped a run early.
#[derive(Clone, Debug)]
pub(crate) struct Abort {
    pub check: Check,
    /// The NIC at fault, if one can be named.
    pub nic: Option<usize>,
    pub cycle: u64,
    pub cause: String,
}

impl fmt::Display for Abort {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { cycle, cause, .. } = self;
        match self.nic {
            Some(nic) => write!(f, "cycle {cycle}, nic{nic}: {cause}"),
            None => write!(f, "cycle {cycle}: {cause}"),
        }
    }
}
