//! The rules of the specification, as `vectors/requirements.toml` lists them.

use std::fmt;
use std::sync::LazyLock;

use mrc_text::{Error, Format};
use serde::{Deserialize, Serialize};

use crate::{Level, Proof};

static BUILT_IN: LazyLock<Vec<Requirement>> = LazyLock::new(|| {
    let text = include_bytes!("../vectors/requirements.toml");
    let file: Result<File, Error> = mrc_text::load("vectors/requirements.toml", text);
    file.expect("a test reads this file").requirement
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "format")]
    _format: Format,
    requirement: Vec<Requirement>,
}

/// One rule, or one question that the specification leaves open.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Requirement {
    /// Such as `REQ-5`, `A-16` or `Q10`.
    pub id: String,
    /// That of its strongest clause.
    pub level: Strength,
    /// Where the specification has it.
    pub section: String,
    /// What it asks.
    pub text: String,
    /// Why no vector can hold a device to this MUST.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exception: Option<String>,
}

/// How strongly the specification asks for something.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Strength {
    /// A MUST, or something that normative text states as a fact.
    Must,
    /// A SHOULD.
    Should,
    /// A MAY.
    May,
    /// Informative text.
    Info,
    /// This project's reading or choice.
    Ours,
}

impl Strength {
    /// The strongest level that a check of such a requirement can have.
    pub fn strongest_check(self) -> Level {
        match self {
            Self::Must => Level::Must,
            Self::Should => Level::Should,
            Self::May | Self::Info | Self::Ours => Level::Ours,
        }
    }
}

impl fmt::Display for Strength {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Must => "must",
            Self::Should => "should",
            Self::May => "may",
            Self::Info => "info",
            Self::Ours => "ours",
        })
    }
}

impl Requirement {
    /// All of them, by area.
    pub fn all() -> &'static [Self] {
        &BUILT_IN
    }

    /// The one with this id, in any letter case. `Q10` may also be written `Q-10`.
    pub fn find(id: &str) -> Option<&'static Self> {
        let spellings = [id, &id.replace('-', "")];
        let is_meant = |it: &&Self| spellings.iter().any(|id| it.id.eq_ignore_ascii_case(id));
        Self::all().iter().find(is_meant)
    }

    /// Advice for an id that none has: the nearest one.
    pub fn suggest(id: &str) -> String {
        match mrc_text::nearest(id, Self::all().iter().map(|it| it.id.as_str())) {
            Some(nearest) => format!("did you mean `{nearest}`?"),
            None => "name one that `mrc vectors coverage` lists".to_owned(),
        }
    }

    /// The one with this id (`REQ-5`), or those of this area (`REQ`), in any letter case.
    pub fn select(word: &str) -> Result<Vec<&'static Self>, Error> {
        let names = |it: &'static Self| [it.id.as_str(), it.area()];
        let is_meant =
            |it: &&'static Self| names(it).iter().any(|it| it.eq_ignore_ascii_case(word));
        let meant: Vec<_> = Self::all().iter().filter(is_meant).collect();
        if !meant.is_empty() {
            return Ok(meant);
        }
        let error = Error::new(format!("{}: no such rule or area", word.escape_debug()));
        Err(error.with_fix(
            match mrc_text::nearest(word, Self::all().iter().flat_map(names)) {
                Some(name) => format!("did you mean `{name}`?"),
                None => "name a rule such as REQ-5, or an area such as SACK".into(),
            },
        ))
    }

    /// The letters of its id.
    pub fn area(&self) -> &str {
        (self.id).trim_end_matches(|c: char| !c.is_ascii_alphabetic())
    }

    /// The vectors that count for it. Each passed, and has a check of it that was seen to fail.
    /// Unless the requirement is excepted, that check must bind as strongly as it does.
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
    /// Whether it is a MUST with neither a vector nor an exception.
    pub fn is_gap(&self) -> bool {
        let requirement = self.requirement;
        requirement.level == Strength::Must
            && requirement.exception.is_none()
            && self.vectors.is_empty()
    }
}
