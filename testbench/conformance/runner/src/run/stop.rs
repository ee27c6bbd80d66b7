//! The reasons for which a script ends before its last step.

use crate::Fault;

/// Why a script ended early.
pub(super) enum Stop {
    /// A check that binds the device was broken; the scoreboard has the finding.
    Broken,
    Fault(String),
    Inconclusive(String),
    Skipped(String),
}

impl From<Fault> for Stop {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault.0)
    }
}

impl Stop {
    /// Puts `place` before the message of a fault or an inconclusive run.
    pub fn at(self, place: &str) -> Self {
        match self {
            Self::Fault(cause) => Self::Fault(format!("{place}: {cause}")),
            Self::Inconclusive(cause) => Self::Inconclusive(format!("{place}: {cause}")),
            other => other,
        }
    }
}
