//! Two NICs: a Clos of two leaves, in which a path is one queue and holds all the delay.

use mrc_text::Duration;

use super::clos::LeafSpine;
use super::{Cable, Wiring};
use crate::{LinkId, Network, Node, Size};

#[derive(Debug)]
pub(super) struct Pair {
    clos: LeafSpine,
    planes: usize,
    base_rtt: Duration,
    skew: Duration,
}

impl Pair {
    pub fn new(network: &Network) -> Self {
        let clos = LeafSpine {
            size: Size::new(2, network.paths, 1),
            uplink_rate: None,
        };
        Self {
            clos,
            planes: network.planes,
            base_rtt: network.base_rtt,
            skew: network.skew,
        }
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

    fn paths(&self, from: usize, leaf: usize, limit: usize) -> Vec<Vec<Node>> {
        self.clos.paths_over(0, limit, [from, leaf])
    }

    fn longest_path(&self) -> usize {
        self.clos.longest_path()
    }

    fn fan_out(&self) -> usize {
        self.clos.fan_out()
    }

    /// A spine has one input for each output, so nothing could wait there.
    fn trunk(&self, _: Node, to: Node, default: Cable) -> Option<Cable> {
        let Node::Spine(path) = to else { return None };
        let skew = self.skew.ps() * path as u64 / (self.size().spines as u64 - 1).max(1);
        let delay = Duration(self.base_rtt.ps() / 2 + skew);
        Some(Cable { delay, ..default })
    }

    fn edge_delay(&self, _: Cable) -> Duration {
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

    /// A pair's addresses never vary, and without them a driver can aim an entropy at a path.
    fn hashes_addresses(&self) -> bool {
        false
    }
}
