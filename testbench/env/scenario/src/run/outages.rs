//! How soon the NICs stop writing to a link that has failed, and how soon they return to it.

use std::collections::BTreeMap;

use mrc_fabric::{AddressPlan, LinkId, LinkRule, Network};
use mrc_host::Frame;
use mrc_text::Duration;

use crate::plan::{is_timed, timed_failures};

/// One NIC's view of one failure: the NIC, the link, and the list and index of the rule that fails
/// it.
type Outage = (usize, LinkId, (&'static str, usize));

/// The times measured for a failed link that was sent a write while it was down.
struct Hit {
    heals: bool,
    /// From the failure to the last write during it.
    left: Duration,
    /// From the healing to the first write after it.
    back: Option<Duration>,
}

pub(crate) struct Outages<'a> {
    network: &'a Network,
    addresses: &'a AddressPlan,
    has_failures: bool,
    hits: BTreeMap<Outage, Hit>,
}

impl<'a> Outages<'a> {
    pub fn new(network: &'a Network, addresses: &'a AddressPlan) -> Self {
        Self {
            network,
            addresses,
            has_failures: timed_failures(network).next().is_some(),
            hits: BTreeMap::new(),
        }
    }

    /// Notes a frame that a NIC sends. Writes count, new or repeated; probes and replies do not.
    pub fn sent(&mut self, nic: usize, frame: &Frame, now: Duration) {
        let is_write = |frame: mrc_wire::Frame<'_>| frame.headers.bth.opcode.is_write();
        if !self.has_failures || !mrc_wire::Frame::parse(&frame.bytes).is_ok_and(is_write) {
            return;
        }
        let links = self
            .addresses
            .links_taken(nic, frame.plane.into(), &frame.bytes);
        for link in links
            .into_iter()
            .flatten()
            .filter(|link| !link.is_last_hop())
        {
            for (place, rule) in self.network.rules_for(link) {
                if is_timed(rule) && rule.at <= now {
                    self.written((nic, link, place), rule, now);
                }
            }
        }
    }

    /// The longest that a failed link went on taking a NIC's writes. `None` if none took any.
    pub fn left(&self) -> Option<Duration> {
        self.hits.values().map(|hit| hit.left).max()
    }

    /// The longest that a failed link waited for a write once it had healed. `None` if one still
    /// waits, or none heals.
    pub fn back(&self) -> Option<Duration> {
        let waits = self
            .hits
            .values()
            .filter(|hit| hit.heals)
            .map(|hit| hit.back);
        waits.collect::<Option<Vec<_>>>()?.into_iter().max()
    }

    fn written(&mut self, outage: Outage, rule: &LinkRule, now: Duration) {
        match rule.until.filter(|&until| until <= now) {
            None => {
                let (heals, left) = (rule.until.is_some(), Duration(now.ps() - rule.at.ps()));
                self.hits.insert(
                    outage,
                    Hit {
                        heals,
                        left,
                        back: None,
                    },
                );
            }
            Some(healed) => {
                if let Some(hit) = self.hits.get_mut(&outage) {
                    hit.back.get_or_insert(Duration(now.ps() - healed.ps()));
                }
            }
        }
    }
}
