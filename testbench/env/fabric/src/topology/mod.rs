//! How one plane's switches are joined. Every plane is a copy of the same graph.
//!
//! A new topology is a variant of [`Topology`] whose `build` lists its links for
//! [`Mesh::new`](mesh::Mesh::new), as [`RandomGraph`]'s does. One that picks its own paths or is
//! too large to list implements [`Wiring`], as [`DragonflyPlus`] and [`Clos`] do.

mod clos;
mod dragonfly;
mod graph;
mod mesh;
mod optical;
mod pair;
mod rails;
mod random;

use std::fmt::Debug;
use std::sync::Arc;

use mrc_text::{Duration, Rate};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::validate::{Verdict, in_range, refuse};
use crate::{ConfigError, LinkId, Network, Node, usid};
pub use clos::Clos;
pub use dragonfly::DragonflyPlus;
pub use graph::Graph;
pub use optical::OpticalCircuits;
pub use rails::RailOptimised;
pub use random::RandomGraph;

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
    /// A Clos in which each NIC of a server is on the leaf of its rail.
    RailOptimised(RailOptimised),
    /// Groups, each a Clos, joined by a few global links.
    DragonflyPlus(DragonflyPlus),
    /// Leaves joined at random, each to the same number of others.
    RandomGraph(RandomGraph),
    /// Leaves joined by circuits that move on a schedule.
    OpticalCircuits(OpticalCircuits),
}

impl Topology {
    pub(crate) fn build(&self, network: &Network) -> Result<Arc<dyn Wiring>, ConfigError> {
        let under = |key| move |error: ConfigError| error.under(format_args!("topology.{key}"));
        Ok(match self {
            Self::Pair => Arc::new(pair::Pair::new(network)),
            Self::Clos(clos) => Arc::new(clos.build().map_err(under("clos"))?),
            Self::Graph(graph) => Arc::new(graph.build().map_err(under("graph"))?),
            Self::RailOptimised(it) => Arc::new(it.build().map_err(under("rail_optimised"))?),
            Self::DragonflyPlus(it) => Arc::new(it.build().map_err(under("dragonfly_plus"))?),
            Self::RandomGraph(it) => Arc::new(it.build().map_err(under("random_graph"))?),
            Self::OpticalCircuits(it) => Arc::new(it.build().map_err(under("optical_circuits"))?),
        })
    }
}

/// How many there are of each thing in a plane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Size {
    /// Switches that have NICs.
    pub leaves: usize,
    /// Switches that have none.
    pub spines: usize,
    /// NICs on each leaf.
    pub nics_per_leaf: usize,
    /// NICs are dealt in turn to this many leaves until those are full. With 1, they are numbered
    /// leaf by leaf.
    pub rails: usize,
}

impl Size {
    fn new(leaves: usize, spines: usize, nics_per_leaf: usize) -> Self {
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

    /// Refuses more of anything than uSIDs can name.
    fn check(self) -> Verdict {
        in_range("leaves", self.leaves, 1..=usid::LEAVES)?;
        in_range("spines", self.spines, 0..=usid::SPINES)?;
        in_range("nics_per_leaf", self.nics_per_leaf, 1..=usid::PORTS)?;
        self.check_nics("nics_per_leaf")
    }

    /// `key` gave the NICs on each leaf.
    fn check_nics(self, key: &str) -> Verdict {
        match self.nics() {
            2..=MOST_NICS => Ok(()),
            nics => refuse(
                key,
                format_args!("and the leaves make {nics} NICs; use 2 to {MOST_NICS}"),
            ),
        }
    }
}

/// What one plane is built of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Inventory {
    /// NICs, each with a link to its leaf.
    pub nics: usize,
    /// Leaves and spines.
    pub switches: usize,
    /// Links between switches, both directions counting as one. Of optical circuits, the most that
    /// are lit at once.
    pub links: usize,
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

    /// How many links join switches, both directions counting as one.
    fn trunks(&self) -> usize;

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

    /// For a link that is not always lit: whether it is dark at `now`, and when that may change.
    fn darkness(&self, _link: LinkId, _now: Duration) -> Option<(bool, Duration)> {
        None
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
