//! A set of switches as a scenario names it, such as `spine0..7`.

use std::borrow::Cow;
use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

use crate::error::{Validation, refuse};
use crate::{Node, Size};

/// Some switches, written as `leaf3`, `spine0..7`, or `spine` for all of that kind.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Switches {
    pub(crate) are_leaves: bool,
    numbers: Option<RangeInclusive<usize>>,
}

impl Switches {
    pub(crate) fn contains(&self, node: Node) -> bool {
        let number = node.number();
        node == self.node(number) && self.numbers.as_ref().is_none_or(|it| it.contains(&number))
    }

    /// The highest-numbered switch of the range; `None` if all of a kind are meant.
    pub(crate) fn last(&self) -> Option<Node> {
        Some(self.node(*self.numbers.as_ref()?.end()))
    }

    /// The selected switches that exist in a plane of this size.
    pub(crate) fn among(&self, size: Size) -> impl Iterator<Item = Node> {
        let count = size.count_of_kind(self.node(0));
        let numbers = self.numbers.clone().unwrap_or(0..=usize::MAX);
        let present = numbers.take_while(move |&number| number < count);
        present.map(|number| self.node(number))
    }

    fn node(&self, number: usize) -> Node {
        match self.are_leaves {
            true => Node::Leaf(number),
            false => Node::Spine(number),
        }
    }
}

impl FromStr for Switches {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let lowered = text.trim().to_ascii_lowercase();
        let wanted = "switches such as \"leaf3\", \"spine0..7\" or \"spine\"";
        let malformed = || format!("expected {wanted}, found {text:?}");
        let (are_leaves, numbers) = match lowered.strip_prefix("leaf") {
            Some(numbers) => (true, numbers),
            None => (false, lowered.strip_prefix("spine").ok_or_else(malformed)?),
        };
        let number = |text: &str| text.trim().parse::<usize>().map_err(|_| malformed());
        let (first, last) = numbers.split_once("..").unwrap_or((numbers, numbers));
        let numbers = match numbers {
            "" => None,
            _ => Some(number(first)?..=number(last)?),
        };
        match numbers.as_ref().is_some_and(RangeInclusive::is_empty) {
            true => Err(format!("the range {text:?} runs backwards")),
            false => Ok(Self {
                are_leaves,
                numbers,
            }),
        }
    }
}

impl fmt::Display for Switches {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.are_leaves { "leaf" } else { "spine" })?;
        match self.numbers.clone().map(RangeInclusive::into_inner) {
            Some((first, last)) if first == last => write!(f, "{first}"),
            Some((first, last)) => write!(f, "{first}..{last}"),
            None => Ok(()),
        }
    }
}

impl TryFrom<String> for Switches {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Switches> for String {
    fn from(switches: Switches) -> Self {
        switches.to_string()
    }
}

impl JsonSchema for Switches {
    fn schema_name() -> Cow<'static, str> {
        "Switches".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "string", "examples": ["leaf3", "spine0..7", "spine"] })
    }
}

pub(crate) fn check_switches(key: &str, switches: &Switches, size: Size) -> Validation {
    match switches.last().filter(|&last| !size.has(last)) {
        Some(last) => {
            let count = size.count_of_kind(last);
            let cause = format!("names {last}, but a plane has {count} of those, numbered from 0");
            refuse(key, cause)
        }
        None if switches.among(size).next().is_none() => {
            refuse(key, "names spines, and there is none")
        }
        None => Ok(()),
    }
}
