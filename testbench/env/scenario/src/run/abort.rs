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
    /// What holds of this NIC in any scenario, such as that each resend has a cause.
    Property,
}

impl Check {
    /// The check that a host's error comes from.
    pub(crate) fn of(error: &mrc_host::Error) -> Self {
        match error {
            mrc_host::Error::Property(_) => Self::Property,
            _ => Self::Port,
        }
    }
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

/// Why a run around a design cannot pass.
#[derive(Clone, Debug)]
pub struct Stopped {
    /// The check that failed.
    pub check: Check,
    /// What is wrong.
    pub message: String,
}

impl Stopped {
    /// A failure of `check`.
    pub fn new(check: Check, message: String) -> Self {
        Self { check, message }
    }
}

/// A design has no cycles that its user would know, so they are left out.
impl From<Abort> for Stopped {
    fn from(abort: Abort) -> Self {
        let place = abort.nic.map_or(String::new(), |nic| format!("nic{nic}: "));
        Self::new(abort.check, place + &abort.cause)
    }
}
