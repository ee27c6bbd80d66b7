//! The rules and outages of a `[network]` table, and the links that each selects.

use mrc_text::{Bytes, Duration, Probability, Rate};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::span::Span;
use crate::{LinkId, Network, Node, Switches};

/// Changes some links for some time. What it leaves out stays as it was.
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
    /// Only links between these switches and those, such as `["leaf0", "spine0..3"]`.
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
    /// When it stops. Never if absent.
    pub until: Option<Duration>,
    /// It comes again after each such time, counted from `at`.
    pub every: Option<Duration>,
    /// How often it comes in all. For ever if absent.
    pub times: Option<u64>,

    /// The link's rate.
    pub rate: Option<Rate>,
    /// The delay between two switches, one way.
    pub delay: Option<Duration>,
    /// The most that such a link adds to a frame's delay, at random. It can reorder frames.
    pub jitter: Option<Duration>,
    /// How much data may wait.
    pub queue: Option<Bytes>,
    /// How much high-priority traffic may wait.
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
    /// The NIC.
    pub nic: usize,
    /// The plane of its port.
    pub plane: usize,
    /// When the port goes down.
    #[serde(default)]
    pub at: Duration,
    /// When it comes back. Never if absent.
    pub until: Option<Duration>,
    /// It comes again after each such time, counted from `at`.
    pub every: Option<Duration>,
    /// How often it comes in all. For ever if absent.
    pub times: Option<u64>,
}

impl PortOutage {
    pub(crate) fn span(&self) -> Span {
        Span {
            at: self.at,
            until: self.until,
            every: self.every,
            times: self.times,
        }
    }
}

impl LinkRule {
    pub(crate) fn span(&self) -> Span {
        Span {
            at: self.at,
            until: self.until,
            every: self.every,
            times: self.times,
        }
    }

    /// Whether it selects a link of the kind that its list is for.
    fn selects(&self, LinkId { plane, from, to }: LinkId) -> bool {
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

impl Network {
    /// The rules that select a link, weakest first, each with its list's key and its index there.
    pub fn rules_for(
        &self,
        link: LinkId,
    ) -> impl Iterator<Item = ((&'static str, usize), &LinkRule)> {
        let own = match link.is_last_hop() {
            true => ("last_hop", &self.last_hop),
            false => ("path", &self.path),
        };
        let lists = [own, ("switch", &self.switch)].into_iter();
        let rules = lists.flat_map(|(key, list)| (0..).map(move |index| (key, index)).zip(list));
        rules.filter(move |(_, rule)| rule.selects(link))
    }
}
