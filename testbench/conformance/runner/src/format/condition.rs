//! The conditions that `match` keys and checks put on a field, such as `">= +1"` or `"absent"`.

use std::cmp::Ordering;

use mrc_text::{Error, Node, Value};

use super::expr::{Expr, Scope};
use super::field::{Derived, Field, ValueType};

#[derive(Clone, Debug)]
pub(crate) enum Condition {
    Compare(Relation, Expr),
    /// Both ends are included.
    Between(Expr, Expr),
    AnyOf(Vec<Condition>),
    Present,
    Absent,
    /// The field agrees with what the runner knows to have happened.
    Truthful,
    /// The PSNs that a SACK bitmap must hold exactly, or that `placed` must include.
    Psns(PsnSet),
}

/// Ranges of PSNs, each with both ends included.
pub(crate) type PsnSet = Vec<(Expr, Expr)>;

/// A comparison operator as written, and the orderings that satisfy it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Relation(pub &'static str, pub &'static [Ordering]);

impl Relation {
    pub const EQUAL: Self = Self("=", &[Ordering::Equal]);
    pub const UNEQUAL: Self = Self("!=", &[Ordering::Less, Ordering::Greater]);
    /// The operators that a value can start with. Longer ones come first, so that `<` does not take
    /// the start of `<=`.
    const WRITTEN: [Self; 5] = [
        Self::UNEQUAL,
        Self("<=", &[Ordering::Less, Ordering::Equal]),
        Self(">=", &[Ordering::Greater, Ordering::Equal]),
        Self("<", &[Ordering::Less]),
        Self(">", &[Ordering::Greater]),
    ];

    pub fn admits(self, ordering: Ordering) -> bool {
        self.1.contains(&ordering)
    }
}

impl Condition {
    pub(super) fn read(field: Field, node: &Node, scope: &Scope) -> Result<Self, Error> {
        if let Some(set) = psn_set(field, node, scope)? {
            return Ok(Self::Psns(set));
        }
        match &node.value {
            Value::Array(choices) if choices.is_empty() => {
                Err(node.error("no value can match an empty list"))
            }
            Value::Array(choices) => {
                let read = |choice| Self::single(field, choice, scope);
                choices
                    .iter()
                    .map(read)
                    .collect::<Result<_, _>>()
                    .map(Self::AnyOf)
            }
            _ => Self::single(field, node, scope),
        }
    }

    fn single(field: Field, node: &Node, scope: &Scope) -> Result<Self, Error> {
        let Value::String(text) = &node.value else {
            return Ok(Self::Compare(Relation::EQUAL, scope.value(field, node)?));
        };
        let text = text.trim();
        let value = |text| scope.value_in(field, text, node);
        let ordered = |condition| match field.value_type() {
            ValueType::Other(_) => Err(node.error(format!("`{}` has no order", field.name()))),
            _ => Ok(condition),
        };
        match text.to_ascii_lowercase().as_str() {
            "present" => return Ok(Self::Present),
            "absent" => return Ok(Self::Absent),
            "truthful" if field.is_bitmap() || field.name() == "payload.hex" => {
                return Ok(Self::Truthful);
            }
            "truthful" => {
                return Err(node.error("only `seth.sack_bitmap` and `payload.hex` can be truthful"));
            }
            _ => {}
        }
        let signed = |relation: Relation| Some((relation, text.strip_prefix(relation.0)?));
        match (
            Relation::WRITTEN.into_iter().find_map(signed),
            text.split_once(".."),
        ) {
            (Some((Relation::UNEQUAL, rest)), _) => {
                Ok(Self::Compare(Relation::UNEQUAL, value(rest)?))
            }
            (Some((relation, rest)), _) => ordered(Self::Compare(relation, value(rest)?)),
            (None, Some((low, high))) => ordered(Self::Between(value(low)?, value(high)?)),
            (None, None) => Ok(Self::Compare(Relation::EQUAL, value(text)?)),
        }
    }
}

/// Reads `node` as PSNs and ranges of them, if `field` takes such a set and `node` is one.
pub(super) fn psn_set(field: Field, node: &Node, scope: &Scope) -> Result<Option<PsnSet>, Error> {
    let psn = Field::Derived(Derived::Placed);
    let members = match &node.value {
        _ if field != psn && !field.is_bitmap() => return Ok(None),
        Value::Array(members) if field == psn && members.is_empty() => {
            return Err(node.error("an empty list checks nothing"));
        }
        Value::Array(members) => members.as_slice(),
        Value::String(text) if text.trim().starts_with(['+', '-']) => std::slice::from_ref(node),
        _ if field == psn => std::slice::from_ref(node),
        _ => return Ok(None),
    };
    let range = |member: &Node| match member.string().ok().and_then(|text| text.split_once("..")) {
        Some((low, high)) => Ok((
            scope.value_in(psn, low, member)?,
            scope.value_in(psn, high, member)?,
        )),
        None => scope.value(psn, member).map(|only| (only.clone(), only)),
    };
    members
        .iter()
        .map(range)
        .collect::<Result<_, _>>()
        .map(Some)
}
