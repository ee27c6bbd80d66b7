//! Which vectors cover each requirement of the specification.

use serde::Serialize;

use crate::{Proof, Requirement, Strength};

/// A requirement, and the vectors that test it.
#[derive(Clone, Debug, Serialize)]
pub struct Coverage<'a> {
    /// The requirement.
    #[serde(flatten)]
    pub requirement: &'a Requirement,
    /// The vectors' names.
    pub vectors: Vec<&'a str>,
}

impl Coverage<'_> {
    /// Whether the requirement is a MUST with neither a vector nor an exception.
    pub fn is_gap(&self) -> bool {
        let requirement = self.requirement;
        requirement.level == Strength::Must
            && requirement.exception.is_none()
            && self.vectors.is_empty()
    }
}

impl Requirement {
    /// The vectors that cover this requirement. Each passed, and has a check of it that was seen to
    /// fail. That check must be as strong as the requirement, unless the requirement has an
    /// exception.
    pub fn coverage<'a>(&'a self, proofs: &'a [Proof]) -> Coverage<'a> {
        let counts = |proof: &&Proof| {
            let mut checks = proof.proven.iter().filter(|rule| rule.id == self.id);
            checks
                .any(|rule| rule.level <= self.level.strongest_check() || self.exception.is_some())
        };
        let vectors = proofs.iter().filter(counts);
        Coverage {
            requirement: self,
            vectors: vectors.map(|proof| proof.outcome.name.as_str()).collect(),
        }
    }
}
