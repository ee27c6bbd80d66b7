//! How one plane's switches are joined. Every plane is a copy of the same graph.
//!
//! A new topology is a variant of [`Topology`] whose `build` lists its links for
//! [`Mesh::new`](graph::Mesh::new). One that is too large to list implements [`Wiring`] by
//! arithmetic, as [`Clos`] does.

mod clos;
mod graph;
mod pair;

use std::fmt::Debug;
use std::sync::Arc;

use mrc_text::{Duration, Rate};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::validate::{Verdict, in_range, refuse};
use crate::{ConfigError, LinkId, Network, Node, usid};
pub use clos::Clos;
pub use graph::Graph;

/// Twice MRC's largest two-tier network.
const MOST_NICS: usize = 1 << 18;

/// How the switches of each plane are joined.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Topology {
    /// Two NICs, joined in each plane by `paths` paths.
    #[default]
    Pair,
    /// Two tiers: every leaf is joined to every spine.
    Clos(Clos),
    /// Any graph, given by its links.
    Graph(Graph),
}

impl Topology {
    pub(crate) fn build(&self, network: &Network) -> Result<Arc<dyn Wiring>, ConfigError> {
        let under = |key| move |error: ConfigError| error.under(format_args!("topology.{key}"));
        Ok(match self {
            Self::Pair => Arc::new(pair::Pair::new(network)),
            Self::Clos(clos) => Arc::new(clos.build().map_err(under("clos"))?),
            Self::Graph(graph) => Arc::new(graph.build().map_err(under("graph"))?),
        })
    }
}

/// How many there are of each thing in a plane. NICs are numbered leaf by leaf.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Size {
    /// Switches that have NICs.
    pub leaves: usize,
    /// Switches that have none.
    pub spines: usize,
    /// NICs on each leaf.
    pub nics_per_leaf: usize,
}

impl Size {
    /// How many NICs there are.
    pub fn nics(self) -> usize {
        self.leaves * self.nics_per_leaf
    }

    /// The number of a NIC's leaf.
    pub fn leaf_of(self, nic: usize) -> usize {
        nic / self.nics_per_leaf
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

    /// Refuses more of anything than uSIDs can name.
    fn check(self) -> Verdict {
        in_range("leaves", self.leaves, 1..=usid::LEAVES)?;
        in_range("spines", self.spines, 0..=usid::SPINES)?;
        in_range("nics_per_leaf", self.nics_per_leaf, 1..=usid::PORTS)?;
        match self.nics() {
            2..=MOST_NICS => Ok(()),
            nics => refuse(
                "nics_per_leaf",
                format_args!("and `leaves` make {nics} NICs; use 2 to {MOST_NICS}"),
            ),
        }
    }
}

/// What a link is like before any rule.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cable {
    pub rate: Rate,
    pub delay: Duration,
}

impl Cable {
    /// At the ports' rate, and `link_delay` long.
    pub fn standard(network: &Network) -> Self {
        Self {
            rate: network.rate,
            delay: network.link_delay,
        }
    }
}

/// A connected graph of switches, asked about one piece at a time so that it need not be stored.
pub(crate) trait Wiring: Debug + Send + Sync {
    fn size(&self) -> Size;

    /// Whether a link joins two switches. Either may not exist.
    fn joins(&self, from: Node, to: Node) -> bool;

    /// The neighbours of `at` that are nearer to `leaf`, which is not `at`: the one numbered
    /// `choice`, modulo their count.
    fn next_hop(&self, at: Node, leaf: usize, choice: usize) -> Node;

    /// From 1 to `most` paths for NIC `from` to another leaf, shortest first. Each lists its
    /// switches, both leaves included.
    fn paths(&self, from: usize, leaf: usize, most: usize) -> Vec<Vec<Node>>;

    /// The switches on the longest of all paths.
    fn longest_path(&self) -> usize;

    /// How many ways UDP ports are shared out, so that they steer plain frames at the first switch.
    fn fan_out(&self) -> usize;

    /// The link between two switches. `None` if frames cross in no time, and meet no queue.
    fn trunk(&self, _from: Node, _to: Node, network: &Network) -> Option<Cable> {
        Some(Cable::standard(network))
    }

    /// The delay between a NIC and its leaf, each way.
    fn edge_delay(&self, network: &Network) -> Duration {
        network.link_delay
    }

    /// The number of a link's random stream.
    fn stream(&self, link: LinkId) -> u64 {
        link.serial()
    }

    /// Whether ECMP takes in the addresses.
    fn hashes_addresses(&self) -> bool {
        true
    }
}
