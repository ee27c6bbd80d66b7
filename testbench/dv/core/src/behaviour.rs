//! What each kind of component implements, and the report that they all give.

use crate::{Error, Record};

/// The implementation of one kind of [`Component`](crate::Component).
pub(crate) trait Behaviour: Send {
    fn open(settings: &Record) -> Result<Self, Error>
    where
        Self: Sized;

    /// The kinds of record that may be pushed. [`push`](Self::push) gets no other.
    fn accepted_kinds(&self) -> Vec<&'static str>;

    fn push(&mut self, record: &Record) -> Result<(), Error>;

    fn pull(&mut self) -> Result<Option<Record>, Error>;

    fn report(&self) -> Result<Record, Error>;

    /// Ends the test: the report, or `None` if the component judges nothing.
    fn verdict(&self) -> Result<Option<Record>, Error> {
        self.report().map(Some)
    }
}

/// A report with the fields that every report has.
pub(crate) fn report(passed: bool, checks: u64, rule: Option<&str>, text: String) -> Record {
    Record::new("report")
        .with("passed", passed)
        .with("checks", checks)
        .with_some("rule", rule)
        .with("text", text)
}

/// How the last line of a report begins.
pub(crate) fn heading(passed: bool) -> &'static str {
    if passed { "PASSED" } else { "FAILED" }
}
