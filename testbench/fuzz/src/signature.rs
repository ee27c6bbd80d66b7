//! What failures of one cause have in common.

use std::fmt;

use mrc_bench::{Check, Failure, Run};
use mrc_lockstep::Cause;
use serde::{Deserialize, Serialize};

/// Failures are grouped by this, and a case is shrunk only while it keeps it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Signature {
    /// `lockstep`, `assertion`, `scoreboard`, `rule`, `property`, `watchdog`, `port`, `expect` or
    /// `panic`.
    pub check: String,
    /// The block at fault, if the check can tell.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub block: Option<String>,
    /// The signal, the rule, or the complaint with its numbers left out.
    pub field: String,
}

impl Signature {
    pub(crate) fn of(run: &Run) -> Option<Self> {
        Some(match run.failure.as_ref()? {
            Failure::Engine(report) => match &report.cause {
                Cause::Mismatch(it) => Self::new("lockstep", Some(it.block), &it.signal),
                Cause::Halt { block, reason, .. } => Self::new("assertion", *block, reason),
            },
            Failure::Check { check, message, .. } => {
                // What comes first is the cycle and the NIC.
                let cause = message.split_once(": ").map_or(&**message, |it| it.1);
                let violation = run.rules.iter().flat_map(|it| &it.violations).next();
                match (check, violation) {
                    (Check::Rule, Some(violation)) => Self {
                        field: violation.rule.to_string(),
                        ..Self::new("rule", None, "")
                    },
                    (Check::Scoreboard, _) => Self::new("scoreboard", None, cause),
                    (Check::Watchdog, _) => {
                        Self::new("watchdog", None, cause.trim_start_matches("watchdog: "))
                    }
                    (Check::Property, _) => {
                        Self::new("property", None, cause.trim_start_matches("property "))
                    }
                    (Check::Port, _) => Self::new("port", None, cause),
                    _ => Self::new("expect", None, message),
                }
            }
        })
    }

    /// Whether the run only met the limit of [`mrc_bench::Scenario::with_cycle_limit`].
    pub(crate) fn is_cycle_limit(&self) -> bool {
        self.check == "watchdog" && self.field == "work is left after N cycles"
    }

    pub(crate) fn new(check: &str, block: Option<&str>, complaint: &str) -> Self {
        Self {
            check: check.to_owned(),
            block: block.map(str::to_owned),
            field: without_numbers(complaint.lines().next().unwrap_or_default()),
        }
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.block {
            Some(block) => write!(f, "{}, block {block}: {}", self.check, self.field),
            None => write!(f, "{}: {}", self.check, self.field),
        }
    }
}

/// Puts `N` for each word that starts with a digit. `ipv6` stays.
fn without_numbers(text: &str) -> String {
    let is_in_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let pieces = text.split_inclusive(|letter| !is_in_word(letter));
    let masked = pieces.flat_map(
        |piece| match piece.starts_with(|it: char| it.is_ascii_digit()) {
            true => ["N", piece.trim_start_matches(is_in_word)],
            false => ["", piece],
        },
    );
    masked.collect()
}

#[test]
fn numbers_do_not_keep_failures_apart() {
    let text = "tx.ipv6.payload[17] of QP 0xab (3..12 bytes)";
    assert_eq!(
        without_numbers(text),
        "tx.ipv6.payload[N] of QP N (N..N bytes)"
    );
}
