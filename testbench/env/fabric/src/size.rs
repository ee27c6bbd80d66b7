//! How many switches and NICs a plane has, and which leaf each NIC is on.

use crate::Node;

/// How many leaves, spines and NICs a plane has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Size {
    /// Switches that have NICs.
    pub leaves: usize,
    /// Switches that have no NICs.
    pub spines: usize,
    /// NICs on each leaf.
    pub nics_per_leaf: usize,
    /// NICs are dealt in turn to this many leaves until those are full. With 1, they are numbered
    /// leaf by leaf.
    pub rails: usize,
}

impl Size {
    pub(crate) fn new(leaves: usize, spines: usize, nics_per_leaf: usize) -> Self {
        Self {
            leaves,
            spines,
            nics_per_leaf,
            rails: 1,
        }
    }

    /// How many NICs there are.
    pub fn nics(self) -> usize {
        self.leaves * self.nics_per_leaf
    }

    /// The number of a NIC's leaf.
    pub fn leaf_of(self, nic: usize) -> usize {
        nic / (self.rails * self.nics_per_leaf) * self.rails + nic % self.rails
    }

    /// The lowest number of any NIC on a leaf.
    pub(crate) fn first_nic_of(self, leaf: usize) -> usize {
        let rail = leaf % self.rails;
        (leaf - rail) * self.nics_per_leaf + rail
    }

    /// The leaves, then the spines.
    pub fn switches(self) -> impl Iterator<Item = Node> {
        let leaves = (0..self.leaves).map(Node::Leaf);
        leaves.chain((0..self.spines).map(Node::Spine))
    }

    pub(crate) fn has(self, node: Node) -> bool {
        node.number() < self.count_of_kind(node)
    }

    pub(crate) fn count_of_kind(self, node: Node) -> usize {
        match node {
            Node::Nic(_) => self.nics(),
            Node::Leaf(_) => self.leaves,
            Node::Spine(_) => self.spines,
        }
    }
}
