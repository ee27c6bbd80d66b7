//! MRC's two-tier Clos. It is all arithmetic, so its size costs nothing.

use mrc_text::Rate;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Cable, Wiring};
use crate::error::{RATES, in_range, refuse};
use crate::{ConfigError, Node, Size};

/// Two tiers: every leaf (T0) is joined to every spine (T1) of its plane.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Clos {
    /// Leaves in each plane: 1 to 4096.
    pub leaves: usize,
    /// NICs on each leaf: 1 to 4096.
    pub nics_per_leaf: usize,
    /// Spines in each plane, up to 256.
    pub spines: usize,
    /// The rate of the links between leaves and spines. The ports' rate if absent.
    pub uplink_rate: Option<Rate>,
}

impl Clos {
    pub(super) fn build(self) -> Result<LeafSpine, ConfigError> {
        let size = Size::new(self.leaves, self.spines, self.nics_per_leaf);
        LeafSpine::new(size, self.uplink_rate)
    }
}

/// Leaves that are each joined to every spine.
#[derive(Debug)]
pub(super) struct LeafSpine {
    pub size: Size,
    pub uplink_rate: Option<Rate>,
}

impl LeafSpine {
    pub fn new(size: Size, uplink_rate: Option<Rate>) -> Result<Self, ConfigError> {
        size.check()?;
        in_range("uplink_rate", uplink_rate, RATES)?;
        if size.spines == 0 && size.leaves > 1 {
            refuse("spines", "is 0, which leaves the leaves disconnected")?;
        }
        Ok(Self { size, uplink_rate })
    }

    /// The paths between two leaves over `count` spines, from spine `first` on.
    pub fn paths_over(&self, first: usize, count: usize, [from, to]: [usize; 2]) -> Vec<Vec<Node>> {
        let all = self.size.spines;
        let spines = (first..first + count.min(all)).map(|spine| spine % all);
        let path = |spine| vec![Node::Leaf(from), Node::Spine(spine), Node::Leaf(to)];
        spines.map(path).collect()
    }
}

impl Wiring for LeafSpine {
    fn size(&self) -> Size {
        self.size
    }

    fn trunks(&self) -> usize {
        self.size.leaves * self.size.spines
    }

    fn joins(&self, from: Node, to: Node) -> bool {
        match (from, to) {
            (Node::Leaf(leaf), Node::Spine(spine)) | (Node::Spine(spine), Node::Leaf(leaf)) => {
                leaf < self.size.leaves && spine < self.size.spines
            }
            _ => false,
        }
    }

    fn next_hop(&self, at: Node, leaf: usize, choice: usize) -> Node {
        match at {
            Node::Spine(_) => Node::Leaf(leaf),
            _ => Node::Spine(choice % self.size.spines),
        }
    }

    /// A NIC that cannot use every spine starts where the one before it on its leaf stopped. Its
    /// spines are the same for every peer, so that one EV profile serves them all.
    fn paths(&self, from: usize, leaf: usize, limit: usize) -> Vec<Vec<Node>> {
        let first = match limit < self.size.spines {
            true => from / self.size.rails * limit,
            false => 0,
        };
        self.paths_over(first, limit, [self.size.leaf_of(from), leaf])
    }

    fn longest_path(&self) -> usize {
        if self.size.leaves == 1 { 1 } else { 3 }
    }

    fn fan_out(&self) -> usize {
        self.size.spines
    }

    fn trunk(&self, _: Node, _: Node, default: Cable) -> Option<Cable> {
        let rate = self.uplink_rate.unwrap_or(default.rate);
        Some(Cable { rate, ..default })
    }
}
