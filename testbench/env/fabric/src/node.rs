//! The names of NICs, switches and links.

use std::borrow::Cow;
use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

use crate::Size;

/// An end of a link. Each plane has switches of its own, under the same names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Node {
    /// A NIC's port.
    Nic(usize),
    /// A switch that has NICs.
    Leaf(usize),
    /// A switch that has none.
    Spine(usize),
}

impl Node {
    /// Its number among those of its kind.
    pub fn number(self) -> usize {
        let (Self::Nic(number) | Self::Leaf(number) | Self::Spine(number)) = self;
        number
    }

    /// A number of 24 bits that no other node has.
    pub(crate) fn serial(self) -> u64 {
        let kind = match self {
            Self::Nic(_) => 0,
            Self::Leaf(_) => 1,
            Self::Spine(_) => 2,
        };
        (kind << 22) | self.number() as u64
    }
}

impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Nic(number) => write!(f, "nic{number}"),
            Self::Leaf(number) => write!(f, "leaf{number}"),
            Self::Spine(number) => write!(f, "spine{number}"),
        }
    }
}

/// One direction of a link that leaves a switch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LinkId {
    /// The plane that it is in.
    pub plane: usize,
    /// The switch whose queue feeds it.
    pub from: Node,
    /// Its far end.
    pub to: Node,
}

impl LinkId {
    /// Whether it ends at a NIC.
    pub fn is_last_hop(self) -> bool {
        matches!(self.to, Node::Nic(_))
    }

    /// A number that no other link has.
    pub(crate) fn serial(self) -> u64 {
        ((self.plane as u64) << 48) | (self.from.serial() << 24) | self.to.serial()
    }
}

impl fmt::Display for LinkId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} to {} in plane {}", self.from, self.to, self.plane)
    }
}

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

    /// The last of them, if they are numbered.
    pub(crate) fn last(&self) -> Option<Node> {
        Some(self.node(*self.numbers.as_ref()?.end()))
    }

    /// Those of them that a plane of this size has.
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
