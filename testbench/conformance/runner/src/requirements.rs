//! The rules of the specification, as `vectors/requirements.toml` lists them.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::LazyLock;

use mrc_text::{Error, Format};
use serde::{Deserialize, Serialize};

static BUILT_IN: LazyLock<Vec<Requirement>> = LazyLock::new(|| {
    let text = include_bytes!("../vectors/requirements.toml");
    let file: Result<File, Error> = mrc_text::load("vectors/requirements.toml", text);
    file.expect("a test reads this file").requirement
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct File {
    #[serde(rename = "format")]
    _format: Format,
    pub requirement: Vec<Requirement>,
}

/// One rule, or one question that the specification leaves open.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Requirement {
    /// The rule's id, such as `REQ-5`, `A-16` or `Q10`.
    pub id: String,
    /// The strength of the rule's strongest clause.
    pub level: Strength,
    /// The section or table of the specification that has the rule.
    #[serde(default)]
    pub section: String,
    /// What the rule asks, in a sentence.
    pub text: String,
    /// Why no vector can hold a device to this MUST or SHOULD.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exception: Option<String>,
    /// The MUSTs that the rule bundles, by their letters. Empty if it has just one.
    #[serde(default, rename = "clause", skip_serializing)]
    pub clauses: BTreeMap<String, Clause>,
}

/// One of the MUSTs of a [`Requirement`]. A check cites it by its letter, as in `must.SACK-9b`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Clause {
    /// What the clause asks, in a sentence.
    pub text: String,
    /// Why no vector can hold a device to this clause.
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
    /// Every requirement, ordered by area.
    pub fn all() -> &'static [Self] {
        &BUILT_IN
    }

    /// The requirement with this id, in any letter case. `Q10` may also be written `Q-10`.
    pub fn find(id: &str) -> Option<&'static Self> {
        let spellings = [id, &id.replace('-', "")];
        let is_meant = |it: &&Self| spellings.iter().any(|id| it.id.eq_ignore_ascii_case(id));
        Self::all().iter().find(is_meant)
    }

    /// Advice for an unknown id, which names the nearest known one.
    pub fn suggest(id: &str) -> String {
        match mrc_text::nearest(id, Self::all().iter().map(|it| it.id.as_str())) {
            Some(nearest) => format!("did you mean `{nearest}`?"),
            None => "name one that `mrc vectors coverage` lists".to_owned(),
        }
    }

    /// The requirement with this id (`REQ-5`), or those of this area (`REQ`), in any letter case.
    pub fn select(word: &str) -> Result<Vec<&'static Self>, Error> {
        Self::select_from(Self::all(), word)
    }

    /// Like [`select`](Self::select), from another list.
    pub fn select_from<'a>(list: &'a [Self], word: &str) -> Result<Vec<&'a Self>, Error> {
        let names = |it: &'a Self| [it.id.as_str(), it.area()];
        let is_meant = |it: &&'a Self| names(it).iter().any(|it| it.eq_ignore_ascii_case(word));
        let meant: Vec<_> = list.iter().filter(is_meant).collect();
        if !meant.is_empty() {
            return Ok(meant);
        }
        let error = Error::new(format!("{}: no such rule or area", word.escape_debug()));
        Err(
            error.with_fix(match mrc_text::nearest(word, list.iter().flat_map(names)) {
                Some(name) => format!("did you mean `{name}`?"),
                None => "name a rule such as REQ-5, or an area such as SACK".into(),
            }),
        )
    }

    /// The requirement's area: the letters of its id, such as `REQ`.
    pub fn area(&self) -> &str {
        (self.id).trim_end_matches(|c: char| !c.is_ascii_alphabetic())
    }
}
