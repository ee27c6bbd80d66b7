//! One vector file: its name, summary and rules, and the bytes that each run parses.

use std::collections::BTreeSet;
use std::sync::Arc;

use mrc_text::{Error, Node};

use crate::format::ParsedVector;
use crate::format::step::Step;
use crate::{Role, Rule};

const WAS_PARSED: &str = "these bytes were parsed when the vector was made";

/// A conformance vector: a QP's settings, and a script of stimuli and checks.
///
/// A vector keeps its file's bytes and parses them again for each run, since a parsed script is
/// many times larger and a suite may have 100,000 of them.
#[derive(Clone, Debug)]
pub struct Vector {
    name: String,
    summary: String,
    role: Role,
    rules: Box<[Rule]>,
    file: String,
    bytes: Arc<[u8]>,
}

impl Vector {
    /// Reads a vector. `file` is what messages call it.
    pub fn parse(file: &str, bytes: &[u8]) -> Result<Self, Error> {
        let ParsedVector { header, steps, .. } = ParsedVector::parse(file, bytes)?;
        let rules = BTreeSet::from_iter(steps.iter().flat_map(Step::rules));
        Ok(Self {
            name: header.name,
            summary: header.summary,
            role: header.role,
            rules: rules.into_iter().cloned().collect(),
            file: file.to_owned(),
            bytes: bytes.into(),
        })
    }

    pub(crate) fn parsed(&self) -> ParsedVector {
        ParsedVector::parse(&self.file, &self.bytes).expect(WAS_PARSED)
    }

    /// The vector's name, such as `trim/stub-draws-a-nack`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The vector's area: its name up to the first `/`.
    pub fn area(&self) -> &str {
        self.name().split('/').next().unwrap_or_default()
    }

    /// What the vector shows, in a sentence.
    pub fn summary(&self) -> &str {
        &self.summary
    }

    /// The part that the device plays.
    pub fn role(&self) -> Role {
        self.role
    }

    /// The file that the vector came from.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// The contents of the vector's file.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The vector's keys and values, as they were written.
    pub fn document(&self) -> Node {
        mrc_text::parse(&self.file, &self.bytes).expect(WAS_PARSED)
    }

    /// The rules that the vector checks, once for each level.
    pub fn rules(&self) -> BTreeSet<&Rule> {
        self.rules.iter().collect()
    }
}
