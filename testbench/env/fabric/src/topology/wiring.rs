//! What every topology tells the rest of the crate about its graph.

use std::fmt::Debug;

use mrc_text::{Duration, Rate};
use serde::Serialize;

use crate::error::{Validation, in_range, refuse};
use crate::{LinkId, Node, Size, usid};

/// Twice MRC's largest two-tier network.
const MAX_NICS: usize = 1 << 18;

impl Size {
    /// Refuses more of anything than uSIDs can name.
    pub(super) fn check(self) -> Validation {
        in_range("leaves", self.leaves, 1..=usid::MAX_LEAVES)?;
        in_range("spines", self.spines, 0..=usid::MAX_SPINES)?;
        in_range("nics_per_leaf", self.nics_per_leaf, 1..=usid::MAX_PORTS)?;
        self.check_nics("nics_per_leaf")
    }

    /// Refuses too few or too many NICs. The error names `key`.
    pub(super) fn check_nics(self, key: &str) -> Validation {
        match self.nics() {
            2..=MAX_NICS => Ok(()),
            nics => refuse(
                key,
                format_args!("and the leaves make {nics} NICs; use 2 to {MAX_NICS}"),
            ),
        }
    }
}

/// How many NICs, switches and links one plane has.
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

/// A link's rate and delay before any rule applies.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cable {
    pub rate: Rate,
    pub delay: Duration,
}

/// A connected graph of switches, asked about one piece at a time so that it need not be stored.
pub(crate) trait Wiring: Debug + Send + Sync {
    fn size(&self) -> Size;

    /// How many links join switches, both directions counting as one.
    fn trunks(&self) -> usize;

    /// Whether a link joins two switches. Either may not exist.
    fn joins(&self, from: Node, to: Node) -> bool;

    /// Of the neighbours of `at` that are nearer to `leaf`, number `choice` modulo their count.
    /// `at` is not that leaf.
    fn next_hop(&self, at: Node, leaf: usize, choice: usize) -> Node;

    /// From 1 to `limit` paths for NIC `from` to another leaf, shortest first. Each lists its
    /// switches, both leaves included.
    fn paths(&self, from: usize, leaf: usize, limit: usize) -> Vec<Vec<Node>>;

    /// How many switches the longest path has.
    fn longest_path(&self) -> usize;

    /// How many groups UDP ports are split into, one for each uplink of the first switch.
    fn fan_out(&self) -> usize;

    /// The link between two switches. `None` if frames cross in no time, and meet no queue.
    fn trunk(&self, _from: Node, _to: Node, default: Cable) -> Option<Cable> {
        Some(default)
    }

    /// For a link that is not always lit: whether it is dark at `now`, and when that may change.
    fn dark_state(&self, _link: LinkId, _now: Duration) -> Option<(bool, Duration)> {
        None
    }

    /// The delay between a NIC and its leaf, each way.
    fn edge_delay(&self, default: Cable) -> Duration {
        default.delay
    }

    /// The number of a link's random stream.
    fn stream(&self, link: LinkId) -> u64 {
        link.unique_id()
    }

    /// Whether the ECMP hash includes the IP addresses.
    fn hashes_addresses(&self) -> bool {
        true
    }
}
