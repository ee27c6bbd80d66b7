//! Which vectors cover each requirement of the specification.

use serde::Serialize;

use crate::{Clause, Level, Proof, Requirement, Rule, Strength};

/// A requirement, and the vectors that test it.
#[derive(Clone, Debug, Serialize)]
pub struct Coverage<'a> {
    /// The requirement.
    #[serde(flatten)]
    pub requirement: &'a Requirement,
    /// The vectors' names.
    pub vectors: Vec<&'a str>,
    /// The same for each of the requirement's clauses.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub clauses: Vec<ClauseCoverage<'a>>,
}

/// A clause of a requirement, and the vectors with a `must` check that cites it.
#[derive(Clone, Debug, Serialize)]
pub struct ClauseCoverage<'a> {
    /// The requirement's id with the clause's letter, such as `SACK-9b`.
    pub id: String,
    /// The clause.
    #[serde(flatten)]
    pub clause: &'a Clause,
    /// The vectors' names.
    pub vectors: Vec<&'a str>,
}

impl ClauseCoverage<'_> {
    /// Whether the clause has neither a vector nor an exception.
    pub fn is_gap(&self) -> bool {
        self.clause.exception.is_none() && self.vectors.is_empty()
    }
}

impl Coverage<'_> {
    /// Whether the requirement is a MUST with neither a vector nor an exception, or has such a
    /// clause.
    pub fn is_gap(&self) -> bool {
        let requirement = self.requirement;
        requirement.level == Strength::Must
            && requirement.exception.is_none()
            && self.vectors.is_empty()
            || self.clauses.iter().any(ClauseCoverage::is_gap)
    }
}

impl Requirement {
    /// The vectors that cover this requirement. Each passed, and has a check of it that was seen to
    /// fail. That check must be as strong as the requirement, unless the requirement has an
    /// exception.
    pub fn coverage<'a>(&'a self, proofs: &'a [Proof]) -> Coverage<'a> {
        let vectors_with = |counts: &dyn Fn(&Rule) -> bool| {
            let has_one =
                |proof: &&Proof| proof.proven.iter().any(|it| it.id == self.id && counts(it));
            let names = proofs
                .iter()
                .filter(has_one)
                .map(|it| it.outcome.name.as_str());
            names.collect()
        };
        let clauses = self.clauses.iter().map(|(letter, clause)| ClauseCoverage {
            id: format!("{}{letter}", self.id),
            clause,
            vectors: vectors_with(&|it| {
                it.level == Level::Must && it.clause.as_ref() == Some(letter)
            }),
        });
        Coverage {
            requirement: self,
            vectors: vectors_with(&|it| {
                it.level <= self.level.strongest_check() || self.exception.is_some()
            }),
            clauses: clauses.collect(),
        }
    }
}
