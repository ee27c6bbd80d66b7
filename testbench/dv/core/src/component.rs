//! Opens a component by its kind, and passes records to and from it.

use crate::behaviour::Behaviour;
use crate::blocks::{BlockScoreboard, PathScorer, ReorderBuffer, Sprayer, Srv6Insert, TrimNack};
use crate::checker::RuleChecker;
use crate::coverage::ProtocolCoverage;
use crate::network::Network;
use crate::partner::Partner;
use crate::vectors::Vectors;
use crate::{Error, Record};

type Opener = fn(&Record) -> Result<Box<dyn Behaviour>, Error>;

const KINDS: [(&str, Opener); 10] = [
    ("vectors", open::<Vectors>),
    ("network", open::<Network>),
    ("checker", open::<RuleChecker>),
    ("coverage", open::<ProtocolCoverage>),
    ("partner", open::<Partner>),
    ("reorder_buffer", open::<BlockScoreboard<ReorderBuffer>>),
    ("sprayer", open::<BlockScoreboard<Sprayer>>),
    ("path_scorer", open::<BlockScoreboard<PathScorer>>),
    ("trim_nack", open::<BlockScoreboard<TrimNack>>),
    ("srv6_insert", open::<BlockScoreboard<Srv6Insert>>),
];

fn open<B: Behaviour + 'static>(settings: &Record) -> Result<Box<dyn Behaviour>, Error> {
    Ok(Box::new(B::open(settings)?))
}

/// The vectors, a network, the rule checker, a link partner or one block. `docs/reference/library.md` lists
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

    /// Tells the component what the design or the bench did.
    pub fn push(&mut self, record: &Record) -> Result<(), Error> {
        let kinds = self.behaviour.accepted_kinds();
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

    pub(crate) fn verdict(&self) -> Result<Option<Record>, Error> {
        self.behaviour.verdict()
    }
}
