//! How a run ended.

use mrc_bench::internal::Stopped;

use crate::behaviour::report;
use crate::{Error, Record};

/// Why no step is left.
pub(super) enum Ending {
    Finished,
    /// The rule checker has found one.
    Violation,
    /// The bench pushed a `fault`, or a record that amounts to one.
    Fault(String),
    Stopped(Stopped),
}

impl From<Stopped> for Ending {
    fn from(stopped: Stopped) -> Self {
        Self::Stopped(stopped)
    }
}

pub(super) struct Verdict {
    pub name: String,
    pub passed: bool,
    pub checks: u64,
    pub rule: Option<&'static str>,
    pub text: String,
    pub json: String,
    /// Whether the files could be written.
    pub saved: Result<(), Error>,
}

impl Verdict {
    pub fn outcome(&self) -> Record {
        let verdict = match (self.passed, self.rule) {
            (true, _) => "pass",
            (false, Some(_)) => "fail",
            (false, None) => "inconclusive",
        };
        Record::new("outcome")
            .with("name", self.name.as_str())
            .with("verdict", verdict)
            .with_some("rule", self.rule)
            .with("text", self.text.as_str())
    }

    /// A file that is missing is an error, which still gives the verdict.
    pub fn report(&self) -> Result<Record, Error> {
        if let Err(error) = &self.saved {
            return Err(Error::Usage(format!("{}\n{error}", self.text)));
        }
        let record = report(self.passed, self.checks, self.rule, self.text.clone());
        Ok(record.with("json", self.json.as_str()))
    }
}
