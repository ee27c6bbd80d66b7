//! What all components have in common.

use crate::blocks::{Alone, PathScorer, ReorderBuffer, Sprayer, Srv6Insert, TrimNack};
use crate::checker::RuleChecker;
use crate::partner::Partner;
use crate::vectors::Vectors;
use crate::{Error, Record};

/// One kind of [`Component`].
pub(crate) trait Behaviour: Send {
    fn open(settings: &Record) -> Result<Self, Error>
    where
        Self: Sized;

    /// The kinds of record that may be pushed. [`push`](Self::push) gets no other.
    fn takes(&self) -> Vec<&'static str>;

    fn push(&mut self, record: &Record) -> Result<(), Error>;

    fn pull(&mut self) -> Result<Option<Record>, Error>;

    fn report(&self) -> Result<Record, Error>;
}

type Opener = fn(&Record) -> Result<Box<dyn Behaviour>, Error>;

const KINDS: [(&str, Opener); 8] = [
    ("vectors", open::<Vectors>),
    ("checker", open::<RuleChecker>),
    ("partner", open::<Partner>),
    ("reorder_buffer", open::<Alone<ReorderBuffer>>),
    ("sprayer", open::<Alone<Sprayer>>),
    ("path_scorer", open::<Alone<PathScorer>>),
    ("trim_nack", open::<Alone<TrimNack>>),
    ("srv6_insert", open::<Alone<Srv6Insert>>),
];

fn open<B: Behaviour + 'static>(settings: &Record) -> Result<Box<dyn Behaviour>, Error> {
    Ok(Box::new(B::open(settings)?))
}

/// The vectors, the rule checker, a link partner or one block. `docs/reference/library.md` lists
/// the records of each. Components share nothing.
pub struct Component {
    kind: &'static str,
    behaviour: Box<dyn Behaviour>,
}

impl Component {
    /// Opens the component that the record's kind names, with its fields as the settings.
    pub fn open(settings: &Record) -> Result<Self, Error> {
        match KINDS.iter().find(|(kind, _)| *kind == settings.kind()) {
            Some(&(kind, open)) => open(settings).map(|behaviour| Self { kind, behaviour }),
            None => {
                let kinds = KINDS.map(|(kind, _)| kind);
                Err(Error::unknown("a component", settings.kind(), kinds))
            }
        }
    }

    /// Tells it what the design or the bench did.
    pub fn push(&mut self, record: &Record) -> Result<(), Error> {
        let kinds = self.behaviour.takes();
        if !kinds.contains(&record.kind()) {
            let what = format!("a record that this `{}` takes", self.kind);
            return Err(Error::unknown(&what, record.kind(), kinds));
        }
        self.behaviour.push(record)
    }

    /// The next step, frame or prediction, if there is one.
    pub fn pull(&mut self) -> Result<Option<Record>, Error> {
        self.behaviour.pull()
    }

    /// The verdict, if the test ends here: `passed`, `checks`, `text`, and the first broken `rule`.
    /// A component that has checked nothing has not passed.
    pub fn report(&self) -> Result<Record, Error> {
        self.behaviour.report()
    }
}

/// The fields that every report has.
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
