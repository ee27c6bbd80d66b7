//! The properties that only a whole run can show, as they need to know what the network did.
//!
//! `mrc-properties` checks those of each NIC's own decisions, as the run goes.

use mrc_model::Engine;
use mrc_text::Duration;

use crate::counters::Counters;
use crate::file::flow::Flow;
use crate::plan::Plan;
use crate::plan::settings::{TICK, probe_period};
use crate::run::simulation::Simulation;

/// The counters of frames that did not reach their QP whole.
const LOSSES: [&str; 11] = [
    "network.trimmed",
    "network.trimmed_last_hop",
    "network.queue_overflow",
    "network.lost_to_port_down",
    "network.lost_to_failure",
    "network.lost_data",
    "network.lost_feedback",
    "network.corrupted",
    "network.corrupted_silently",
    "nic.request_beyond_window",
    "waste.dropped_in_nic",
];
/// The longest spread of round trips that a QP starts with.
const MAX_SPREAD: Duration = Duration(65535 * TICK.0);

/// The rounds of probes that end the longest quarantine, and then the longest hold-down.
const HEALING_ROUNDS: u64 = 64 + 64 + 4;
/// More than a probe takes of the line, and of the sprayer.
const PROBE_BYTES: u64 = 200;
const PROBE_CYCLES: u64 = 8;

impl<E: Engine> Simulation<'_, E> {
    /// A sentence for each property that a finished run has broken.
    pub fn broken_properties(&self, counters: &Counters) -> Vec<String> {
        let (file, count) = (&self.plan.file, |name: &str| {
            counters.get(name).unwrap_or(0)
        });
        let is_undisturbed = file.hostile.is_empty()
            && file.action.is_empty()
            && self.plan.controller().is_none()
            && file.flow.iter().all(|flow| flow.fault.is_none());
        let (resends, mut broken) = (self.resends.all, Vec::new());
        let (demoted, restored) = (count("nic.score_demoted"), count("nic.score_restored"));
        if is_undisturbed
            && resends + demoted > 0
            && LOSSES.iter().all(|name| count(name) == 0)
            && self.was_never_overdue(count("nic.requester_sack"))
        {
            broken.push(format!(
                "property `waste`: nothing was lost or overdue, \
                 yet {resends} packets were resent and {demoted} EVs taken for bad"
            ));
        }
        if is_undisturbed && demoted > restored && self.has_had_time_to_heal() {
            broken.push(format!(
                "property `healing`: the network has long been whole, \
                 yet {} EVs are still taken for bad",
                demoted - restored
            ));
        }
        broken
    }

    /// Whether each write completed before any timer could have fired for one of its packets.
    fn was_never_overdue(&self, sacks: u64) -> bool {
        let mut flows = self.plan.file.flow.iter().zip(self.latencies());
        flows.all(|(flow, latencies)| {
            let slowest = latencies.percentile(100).unwrap_or(0) * self.cycle_ps;
            flow.signal_every == 1 && slowest + TICK.ps() < patience(self.plan, flow, sacks).ps()
        })
    }

    /// Whether the NICs of a pair have been idle on a whole network for all the probes they need.
    fn has_had_time_to_heal(&self) -> bool {
        let (plan, network) = (self.plan, &self.plan.file.network);
        let rules = network.path.iter().chain(&network.last_hop);
        let ports = network.port_down.iter().map(|it| (it.until, it.every));
        let mut ends = rules.map(|it| (it.until, it.every)).chain(ports);
        let last_completion = self.transfers.iter().map(|it| it.latest).max();
        let work = Duration(last_completion.unwrap_or(0) * self.cycle_ps);
        let calm = ends.try_fold(work.max(self.demotions.latest), |calm, (until, every)| {
            Some(calm.max(until.filter(|_| every.is_none())?))
        });
        let round_trip = plan.round_trip().ps() + 2 * network.skew.ps();
        let healing = HEALING_ROUNDS * longest_round(plan).ps() + 2 * round_trip;
        network.is_pair()
            && plan.file.host.stall.is_empty()
            && calm.is_some_and(|calm| calm.ps() + healing < self.now * self.cycle_ps)
    }
}

/// The least age at which a flow's QPs may take a packet for lost, after so many SACKs.
fn patience(plan: &Plan, flow: &Flow, sacks: u64) -> Duration {
    let timeout = plan.timeout_length(&flow.qp).ps();
    let age = match flow.qp.fast_loss_age {
        Some(Duration(0)) => timeout,
        Some(age) => age.ps(),
        // The learnt spread starts at an eighth of the timeout, and loses 1/256 at each SACK.
        None => {
            ((timeout / 8).min(MAX_SPREAD.ps()) as f64 * (255.0_f64 / 256.0).powf(sacks as f64))
                as u64
        }
    };
    // The timer for an ACK starts up to a round trip early.
    Duration(age.min(timeout / 2))
}

/// The longest from one of a QP's rounds of probes to the next, in an idle NIC.
fn longest_round(plan: &Plan) -> Duration {
    let cycle_ps = u64::from(plan.config().cycle_ps);
    let probe = plan.file.network.rate.time_for(PROBE_BYTES).ps() + PROBE_CYCLES * cycle_ps;
    let (mut period, mut turns) = (0, 0);
    for connection in &plan.placement.connections {
        let (qp, [end, _]) = (&plan.file.flow[connection.flow].qp, &connection.ends);
        period = period.max(u64::from(probe_period(plan, qp, end)) + 2);
        turns += TICK.ps() + probe * plan.placement.profile_of(end).evs as u64;
    }
    Duration(period * TICK.ps() + turns)
}
