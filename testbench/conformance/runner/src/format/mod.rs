//! The vector format: from a file to a checked script.

pub(crate) mod condition;
pub(crate) mod expr;
pub(crate) mod field;
pub(crate) mod header;
pub(crate) mod host;
pub(crate) mod message;
pub(crate) mod names;
mod row;
mod schema;
pub(crate) mod step;

use std::collections::BTreeSet;

use mrc_text::{Error, Node, Place};

use crate::Rule;
use expr::Scope;
use header::Header;
pub use header::Role;
use message::PeerWrite;
pub use schema::schema;
use step::Step;

/// A conformance vector: a QP's settings, and a script of stimuli and checks.
#[derive(Clone, Debug)]
pub struct Vector {
    pub(crate) header: Header,
    pub(crate) name_place: Place,
    pub(crate) peer_writes: Vec<PeerWrite>,
    /// With `each` and `repeat` spelled out.
    pub(crate) steps: Vec<Step>,
    document: Node,
}

impl Vector {
    /// Reads a vector. `file` is what messages call it.
    pub fn parse(file: &str, bytes: &[u8]) -> Result<Self, Error> {
        let root = mrc_text::parse(file, bytes)?;
        let header = Header::read(&root)?;
        let mut scope = Scope::new(header.psn_origin.is_some());
        let peer = root.table()?.get("peer");
        let writes = peer.and_then(|peer| peer.table().ok()?.get("write"));
        let peer_writes = (writes.map_or(Ok(Vec::new()), row::expand)?.into_iter())
            .map(|row| PeerWrite::read(row, &scope))
            .collect::<Result<_, _>>()?;
        let script = root.require("step")?;
        let steps = (row::expand(script)?.into_iter())
            .map(|row| Step::read(row, &mut scope))
            .collect::<Result<_, _>>()?;
        let vector = Self {
            header,
            name_place: root.locate("name").clone(),
            peer_writes,
            steps,
            document: root.clone(),
        };
        if vector.rules().is_empty() {
            let error = script.error("the vector checks nothing");
            return Err(error.with_fix("add an `expect` or `expect_none` step"));
        }
        Ok(vector)
    }

    /// Its name, such as `trim/stub-draws-a-nack`.
    pub fn name(&self) -> &str {
        &self.header.name
    }

    /// Its name up to the first `/`.
    pub fn area(&self) -> &str {
        self.name().split('/').next().unwrap_or_default()
    }

    /// What it shows, in a sentence.
    pub fn summary(&self) -> &str {
        &self.header.summary
    }

    /// The part that the device plays.
    pub fn role(&self) -> Role {
        self.header.role
    }

    /// The file that it came from.
    pub fn file(&self) -> &str {
        self.name_place.file()
    }

    /// Its keys and values, as they were written.
    pub fn document(&self) -> &Node {
        &self.document
    }

    /// The rules that it checks, once for each level.
    pub fn rules(&self) -> BTreeSet<&Rule> {
        self.steps.iter().flat_map(Step::rules).collect()
    }
}
