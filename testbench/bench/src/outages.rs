//! How soon the NICs stop writing to a path that has failed, and how soon they return to it.

use std::collections::BTreeMap;

use mrc_fabric::{AddressPlan, LinkRule, Network};
use mrc_host::Frame;
use mrc_text::Duration;

/// One path in one direction: the NIC that sends, the plane, and the path within it.
type Path = (usize, usize, usize);

/// A rule that fails some paths.
struct Outage<'a> {
    rule: &'a LinkRule,
    /// Those that were given a write while they had failed.
    hit: BTreeMap<Path, Hit>,
}

struct Hit {
    /// From the failure to the last write during it.
    left: Duration,
    /// From the healing to the first write after it.
    back: Option<Duration>,
}

pub(crate) struct Outages<'a> {
    plan: AddressPlan,
    outages: Vec<Outage<'a>>,
}

impl<'a> Outages<'a> {
    pub fn new(network: &'a Network) -> Self {
        let failures = network.path.iter().filter(|rule| rule.failed == Some(true));
        let outages = failures.map(|rule| Outage {
            rule,
            hit: BTreeMap::new(),
        });
        Self {
            plan: network.plan(),
            outages: outages.collect(),
        }
    }

    /// Notes a frame that a NIC sends. Writes count, new or repeated; probes and replies do not.
    pub fn sent(&mut self, nic: usize, frame: &Frame, now: Duration) {
        if self.outages.is_empty() {
            return;
        }
        let plane = frame.plane.into();
        let path = mrc_wire::Frame::parse(&frame.bytes)
            .ok()
            .filter(|frame| frame.headers.bth.opcode.is_write())
            .and_then(|frame| self.plan.path_taken(nic, plane, &frame));
        if let Some(path) = path {
            for outage in &mut self.outages {
                outage.written((nic, plane, path), now);
            }
        }
    }

    /// The longest that a failed path went on taking writes. `None` if none took any.
    pub fn left(&self) -> Option<Duration> {
        let hits = self.outages.iter().flat_map(|outage| outage.hit.values());
        hits.map(|hit| hit.left).max()
    }

    /// The longest that such a path waited for a write once it had healed. `None` if one still
    /// waits, or none heals.
    pub fn back(&self) -> Option<Duration> {
        let healing = self.outages.iter().filter(|it| it.rule.until.is_some());
        let waits = healing.flat_map(|outage| outage.hit.values().map(|hit| hit.back));
        waits.collect::<Option<Vec<_>>>()?.into_iter().max()
    }
}

impl Outage<'_> {
    fn written(&mut self, path: Path, now: Duration) {
        if now < self.rule.at || !self.selects(path) {
            return;
        }
        match self.rule.until.filter(|&until| until <= now) {
            None => {
                let left = Duration(now.ps() - self.rule.at.ps());
                self.hit.insert(path, Hit { left, back: None });
            }
            Some(healed) => {
                if let Some(hit) = self.hit.get_mut(&path) {
                    hit.back.get_or_insert(Duration(now.ps() - healed.ps()));
                }
            }
        }
    }

    fn selects(&self, (from, plane, path): Path) -> bool {
        let has = |list: &Option<Vec<usize>>, n| list.as_ref().is_none_or(|it| it.contains(&n));
        self.rule.from.is_none_or(|only| only == from)
            && has(&self.rule.planes, plane)
            && has(&self.rule.paths, path)
    }
}
