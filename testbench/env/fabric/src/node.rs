//! The names of NICs, switches and links.

use std::fmt;

/// An end of a link. Each plane has switches of its own, under the same names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Node {
    /// A NIC's port.
    Nic(usize),
    /// A switch that has NICs.
    Leaf(usize),
    /// A switch that has no NICs.
    Spine(usize),
}

impl Node {
    /// The node's number among the nodes of its kind: 3 for `leaf3`.
    pub fn number(self) -> usize {
        let (Self::Nic(number) | Self::Leaf(number) | Self::Spine(number)) = self;
        number
    }

    /// A number of 24 bits that no other node has.
    pub(crate) fn unique_id(self) -> u64 {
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
    /// The link's plane.
    pub plane: usize,
    /// The switch whose queue feeds the link.
    pub from: Node,
    /// The switch or NIC at the link's far end.
    pub to: Node,
}

impl LinkId {
    /// Whether the link ends at a NIC.
    pub fn is_last_hop(self) -> bool {
        matches!(self.to, Node::Nic(_))
    }

    /// A number that no other link has.
    pub(crate) fn unique_id(self) -> u64 {
        ((self.plane as u64) << 48) | (self.from.unique_id() << 24) | self.to.unique_id()
    }
}

impl fmt::Display for LinkId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} to {} in plane {}", self.from, self.to, self.plane)
    }
}
