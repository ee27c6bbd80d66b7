//! The rule that a check cites: a requirement's id and a level, such as `must.REQ-5`.

use std::fmt;

use mrc_text::{Error, Node, Place};
use serde::Serialize;

use crate::{Requirement, Strength};

/// How strongly a check binds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// The specification requires it: breaking it fails any device.
    Must,
    /// The specification recommends it: breaking it warns.
    Should,
    /// This project's reading or choice: breaking it fails this project's NIC only.
    Ours,
}

impl Level {
    pub(crate) const ALL: [Self; 3] = [Self::Must, Self::Should, Self::Ours];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Must => "must",
            Self::Should => "should",
            Self::Ours => "ours",
        }
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        let is_named = |level: &Self| level.name().eq_ignore_ascii_case(name);
        Self::ALL.into_iter().find(is_named)
    }
}

/// A requirement at a level, written `must.REQ-5`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Rule {
    /// The requirement, such as `REQ-5`.
    #[serde(rename = "rule")]
    pub id: String,
    /// How strongly this check of it binds.
    pub level: Level,
    /// The letter of the [clause](crate::Clause) that the check is of, if it names one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clause: Option<String>,
}

impl Rule {
    pub(crate) fn new(level: Level, id: &str, place: &Place) -> Result<Self, Error> {
        let all = |text: &str, test: fn(&u8) -> bool| {
            !text.is_empty() && text.as_bytes().iter().all(test)
        };
        if let Some(known) = Requirement::find(id) {
            let id = known.id.clone();
            return Ok(Self {
                id,
                level,
                clause: None,
            });
        }
        let parent = id.trim_end_matches(|c: char| c.is_ascii_alphabetic());
        if let Some(known) = Requirement::find(parent) {
            let (letter, id) = (id[parent.len()..].to_ascii_lowercase(), known.id.clone());
            if !known.clauses.contains_key(&letter) {
                let error = place.error(format!("{id} has no clause `{letter}`"));
                return Err(error.with_fix(format!("see `mrc vectors coverage {id}`")));
            }
            return Ok(Self {
                id,
                level,
                clause: Some(letter),
            });
        }
        let error = || place.error(format!("`{}` is not a rule", id.escape_debug()));
        match id.to_ascii_uppercase().split_once('-') {
            Some((area, number))
                if all(area, u8::is_ascii_alphabetic) && all(number, u8::is_ascii_digit) =>
            {
                match resembles_known_area(area) {
                    true => Err(error().with_fix(Requirement::suggest(id))),
                    false => Ok(Self {
                        id: format!("{area}-{number}"),
                        level,
                        clause: None,
                    }),
                }
            }
            _ => Err(error().with_fix(format!("name one, as in `{}.REQ-5`", level.name()))),
        }
    }

    pub(crate) fn read(node: &Node) -> Result<Self, Error> {
        let parts = node.string()?.split_once('.');
        match parts.and_then(|(level, id)| Some((Level::named(level)?, id))) {
            Some((level, id)) => Self::new(level, id, &node.place),
            None => Err(node
                .mismatch("a level and a rule")
                .with_fix("write must, should or ours, then the rule, as in \"must.REQ-5\"")),
        }
    }
}

/// Whether `area` is one of the specification's, or one typo away from one. Any other is the user's
/// own. A single letter must match exactly, as it is one typo away from too much.
fn resembles_known_area(area: &str) -> bool {
    Requirement::all().iter().any(|requirement| {
        let typos = usize::from(area.len().min(requirement.area().len()) > 1);
        strsim::osa_distance(area, requirement.area()) <= typos
    })
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let clause = self.clause.as_deref().unwrap_or_default();
        write!(f, "{}.{}{clause}", self.level.name(), self.id)
    }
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
