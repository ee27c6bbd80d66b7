//! Finds the EVs that a NIC assumed bad though no fault had touched their paths.

use std::collections::BTreeMap;

use mrc_fabric::{Counters, Fabric, LinkId, Node};
use mrc_text::Duration;

use crate::file::qp::{Envelope, Profile};
use crate::plan::Plan;
use crate::plan::placement::Side;

/// A queue is long if it takes more than the round trip over this to drain.
const LONG_WAIT_DIVISOR: u64 = 4;

pub(crate) struct Demotions<'a> {
    plan: &'a Plan,
    /// The paths of each QP that has demoted an EV.
    paths: BTreeMap<Side, Vec<Vec<Node>>>,
    /// Demotions of healthy EVs whose paths had marked, trimmed, overflowed or queued for long.
    pub of_congested_evs: u64,
    /// Demotions of healthy EVs whose paths had done none of those.
    pub of_clear_evs: u64,
    /// The time of the latest demotion, with or without cause.
    pub latest: Duration,
}

impl<'a> Demotions<'a> {
    pub fn new(plan: &'a Plan) -> Self {
        Self {
            plan,
            paths: BTreeMap::new(),
            of_congested_evs: 0,
            of_clear_evs: 0,
            latest: Duration(0),
        }
    }

    /// Judges the demotion of a QP's EV by all that the network has done up to `now`.
    pub fn judge(&mut self, qp: Side, ev: usize, fabric: &Fabric, now: Duration) {
        self.latest = self.latest.max(now);
        let (plan, ports) = (self.plan, self.plan.config().planes);
        let (plane, row) = (ev % ports, ev / ports);
        let (network, nics) = (
            &plan.file.network,
            [qp, qp.peer()].map(|it| plan.placement.end(it).nic),
        );
        let has_port_failed = (network.port_down.iter())
            .any(|down| down.plane == plane && nics.contains(&down.nic) && down.at <= now);
        let links = self.links(qp, plane, row, fabric);
        let has_failed = |&link: &LinkId| {
            let mut rules = network.rules_for(link);
            rules.any(|(_, rule)| rule.failed == Some(true) && rule.at <= now)
        };
        let states = links.iter().filter_map(|&link| fabric.link(link));
        let counts: Counters = states.map(|state| state.counters).sum();
        let harmed = counts.lost_data
            + counts.lost_to_failure
            + counts.corrupted
            + counts.corrupted_silently;
        if has_port_failed || harmed > 0 || links.iter().any(has_failed) {
            return;
        }
        let signs =
            counts.marked + counts.trimmed + counts.trimmed_last_hop + counts.queue_overflow;
        let wait = network.rate.time_for(counts.peak_queue_bytes);
        match signs > 0 || wait.ps() > plan.round_trip().ps() / LONG_WAIT_DIVISOR {
            true => self.of_congested_evs += 1,
            false => self.of_clear_evs += 1,
        }
    }

    /// The links that an EV's frames may take. Where switches choose, that is the whole plane.
    fn links(&mut self, qp: Side, plane: usize, row: usize, fabric: &Fabric) -> Vec<LinkId> {
        let plan = self.plan;
        let table = &plan.file.flow[plan.placement.connections[qp.connection].flow].qp;
        let is_plain = matches!(table.envelope, Envelope::Ipv4 | Envelope::Ipv6);
        if is_plain || table.profile == Profile::Automatic {
            let links = fabric.links().map(|link| link.id);
            return links.filter(|link| link.plane == plane).collect();
        }
        let paths = (self.paths.entry(qp)).or_insert_with(|| plan.paths_of(qp).0.paths().to_vec());
        let link = |ends: &[Node]| LinkId {
            plane,
            from: ends[0],
            to: ends[1],
        };
        paths[row % paths.len()].windows(2).map(link).collect()
    }
}
