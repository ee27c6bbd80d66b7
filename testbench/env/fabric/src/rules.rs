//! The rules and outages of a `[network]` table, and the links that each selects.

use mrc_text::{Bytes, Duration, Probability, Rate};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::time_window::TimeWindow;
use crate::{LinkId, Node, Switches};

/// Changes the selected links for some time. A setting that the rule omits stays as it was.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct LinkRule {
    /// In a pair, only links that carry frames from this NIC. Both directions if absent.
    pub from: Option<usize>,
    /// Only links of these planes. All if absent.
    pub planes: Option<Vec<usize>>,
    /// In a pair, only these paths of each plane. All if absent.
    pub paths: Option<Vec<usize>>,
    /// Only links between two sets of switches, such as `["leaf0", "spine0..3"]`.
    pub between: Option<[Switches; 2]>,
    /// Only the direction from the first of `between` to the second.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub one_way: bool,
    /// Only the last hops to these NICs. All if absent.
    pub to: Option<Vec<usize>>,
    /// The switches that a `[[network.switch]]` rule is for.
    pub name: Option<Switches>,
    /// When the rule starts to hold.
    pub at: Duration,
    /// When the rule stops. Never if absent.
    pub until: Option<Duration>,
    /// The period with which the time from `at` to `until` repeats.
    pub every: Option<Duration>,
    /// How many times in all the time from `at` to `until` occurs. For ever if absent.
    pub times: Option<u64>,

    /// The link's rate.
    pub rate: Option<Rate>,
    /// The delay between two switches, one way.
    pub delay: Option<Duration>,
    /// The most that a link between switches adds to a delay, at random. It can reorder frames.
    pub jitter: Option<Duration>,
    /// The size of the data queue, in bytes.
    pub queue: Option<Bytes>,
    /// The size of the high-priority queue, in bytes.
    pub control_queue: Option<Bytes>,
    /// Whether the link marks congestion.
    pub ecn: Option<bool>,
    /// Marking starts above this much waiting data. A fifth of `queue` if absent.
    pub ecn_min: Option<Bytes>,
    /// Every frame is marked from this much waiting data. Four fifths of `queue` if absent.
    pub ecn_max: Option<Bytes>,
    /// Whether a trimmable frame that finds the queue full is trimmed, rather than dropped.
    pub trimming: Option<bool>,

    /// Whether the link silently loses everything.
    pub failed: Option<bool>,
    /// The chance of losing any frame: sets both `data_loss` and `feedback_loss`.
    pub loss: Option<Probability>,
    /// The chance of losing a write, a probe or an endpoint request.
    pub data_loss: Option<Probability>,
    /// The chance of losing a SACK, a NACK, an ACK or an endpoint response.
    pub feedback_loss: Option<Probability>,
    /// The chance of trimming a trimmable frame, whatever the queue holds.
    pub trim: Option<Probability>,
    /// The chance of sending a frame twice.
    pub duplicate: Option<Probability>,
    /// The chance of flipping a bit, so that the frame arrives with a bad FCS.
    pub corrupt: Option<Probability>,
    /// The chance of flipping a bit that only the iCRC reveals.
    pub corrupt_silently: Option<Probability>,
}

/// A time for which a NIC's port is down, in both directions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct PortOutage {
    /// The NIC whose port goes down.
    pub nic: usize,
    /// The plane of the port that goes down.
    pub plane: usize,
    /// When the port goes down.
    #[serde(default)]
    pub at: Duration,
    /// When the port comes back. Never if absent.
    pub until: Option<Duration>,
    /// The period with which the time from `at` to `until` repeats.
    pub every: Option<Duration>,
    /// How many times in all the time from `at` to `until` occurs. For ever if absent.
    pub times: Option<u64>,
}

impl PortOutage {
    pub(crate) fn window(&self) -> TimeWindow {
        TimeWindow {
            at: self.at,
            until: self.until,
            every: self.every,
            times: self.times,
        }
    }
}

impl LinkRule {
    pub(crate) fn window(&self) -> TimeWindow {
        TimeWindow {
            at: self.at,
            until: self.until,
            every: self.every,
            times: self.times,
        }
    }

    /// Whether the rule selects a link, given that the link is of the kind that its list is for.
    pub(crate) fn selects(&self, LinkId { plane, from, to }: LinkId) -> bool {
        let among =
            |list: &Option<Vec<usize>>, item| list.as_ref().is_none_or(|list| list.contains(&item));
        let joins = |[a, b]: &[Switches; 2]| {
            let is_back = !self.one_way && a.contains(to) && b.contains(from);
            is_back || (a.contains(from) && b.contains(to))
        };
        // In a pair, a leaf has the number of its NIC and a spine that of its path.
        let is_from = |nic| match to {
            Node::Nic(receiver) => receiver != nic,
            _ => from == Node::Leaf(nic),
        };
        let is_on = |paths: &Vec<usize>| paths.iter().any(|&path| to == Node::Spine(path));
        among(&self.planes, plane)
            && among(&self.to, to.number())
            && self.from.is_none_or(is_from)
            && self.paths.as_ref().is_none_or(is_on)
            && self.between.as_ref().is_none_or(joins)
            && self.name.as_ref().is_none_or(|name| name.contains(from))
    }
}
