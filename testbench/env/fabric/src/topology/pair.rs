//! Two NICs: a Clos of two leaves, in which a path is one queue and holds all the delay.

use mrc_text::Duration;

use super::clos::Tiers;
use super::{Cable, Size, Wiring};
use crate::{LinkId, Network, Node};

#[derive(Debug)]
pub(super) struct Pair {
    clos: Tiers,
    planes: usize,
}

impl Pair {
    pub fn new(network: &Network) -> Self {
        let clos = Tiers {
            size: Size::new(2, network.paths, 1),
            uplink_rate: None,
        };
        let planes = network.planes;
        Self { clos, planes }
    }
}

impl Wiring for Pair {
    fn size(&self) -> Size {
        self.clos.size()
    }

    fn trunks(&self) -> usize {
        self.clos.trunks()
    }

    fn joins(&self, from: Node, to: Node) -> bool {
        self.clos.joins(from, to)
    }

    fn next_hop(&self, at: Node, leaf: usize, choice: usize) -> Node {
        self.clos.next_hop(at, leaf, choice)
    }

    fn paths(&self, from: usize, leaf: usize, most: usize) -> Vec<Vec<Node>> {
        self.clos.paths_over(0, most, [from, leaf])
    }

    fn longest_path(&self) -> usize {
        self.clos.longest_path()
    }

    fn fan_out(&self) -> usize {
        self.clos.fan_out()
    }

    /// A spine has one input for each output, so nothing could wait there.
    fn trunk(&self, _: Node, to: Node, network: &Network) -> Option<Cable> {
        let Node::Spine(path) = to else { return None };
        let skew = network.skew.ps() * path as u64 / (network.paths as u64 - 1).max(1);
        Some(Cable {
            rate: network.rate,
            delay: Duration(network.base_rtt.ps() / 2 + skew),
        })
    }

    fn edge_delay(&self, _: &Network) -> Duration {
        Duration(0)
    }

    /// For each sender and plane, the paths and then the last hop.
    fn stream(&self, link: LinkId) -> u64 {
        let (sender, place) = match link.to {
            Node::Nic(nic) => (1 - nic, self.size().spines),
            spine => (link.from.number(), spine.number()),
        };
        ((sender * self.planes + link.plane) * (self.size().spines + 1) + place) as u64
    }

    /// They never vary, and without them a driver can aim an entropy at a path.
    fn hashes_addresses(&self) -> bool {
        false
    }
}
