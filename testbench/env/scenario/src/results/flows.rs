//! What came of each flow: rates, fairness and completion times.

use std::collections::BTreeMap;

use serde::Serialize;

use super::latency::Latency;
use crate::file::flow::Flow;
use crate::plan::Plan;
use crate::run::simulation::Progress;
use crate::run::workload::Sender;

/// What came of one `[[flow]]` table.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FlowReport {
    /// The flow's `name`, or else its index.
    pub name: String,
    /// The rate of the flow's slowest transfer.
    pub least_gbps: f64,
    /// The rate of the flow's fastest transfer.
    pub greatest_gbps: f64,
    /// All the flow's payload, over the measured time or else up to the end of its slowest
    /// transfer.
    pub total_gbps: f64,
    /// Jain's index of the transfers' rates: 1 if they are equal, and 1/n if one has it all.
    pub fairness: f64,
    /// From the flow's start to the last completion of its slowest transfer. A stream has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub slowest_us: Option<f64>,
    /// What the busiest NIC's frames take at line rate, and one unloaded round trip of its
    /// largest packet, on the shortest path between its farthest two NICs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ideal_us: Option<f64>,
    /// For each of the flow's `shares`, the time by which so many of its transfers had finished.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub finished_us: BTreeMap<String, f64>,
    /// The latency of the flow's writes, if any succeeded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub latency: Option<Latency>,
    /// The figures of each sender and receiver.
    pub transfers: Vec<TransferReport>,
}

/// All that one flow sent from one NIC to another.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TransferReport {
    /// The NIC that sent.
    pub from: usize,
    /// The NIC that received.
    pub to: usize,
    /// Payload placed in memory.
    pub bytes: u64,
    /// A stream's goodput, or else `bytes` over `finished_us`.
    pub gbps: f64,
    /// From the flow's start to the sender's last completion. A stream has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub finished_us: Option<f64>,
}

impl FlowReport {
    /// The time by which this share of the transfers, from 0 to 1, had finished.
    pub fn finished(&self, share: f64) -> Option<f64> {
        let times = self.transfers.iter().map(|transfer| transfer.finished_us);
        let mut times = times.collect::<Option<Vec<_>>>()?;
        times.sort_by(f64::total_cmp);
        // The margin keeps 7% of 100 from being rounded up to 8.
        let count = (share * times.len() as f64 - 1e-9).ceil() as usize;
        times.get(count.max(1) - 1).copied()
    }

    /// `busiest` is the most bytes of line that the flow needs of one NIC, in one direction.
    fn new(plan: &Plan, index: usize, transfers: Vec<TransferReport>, busiest: u64) -> Self {
        let flow = &plan.file.flow[index];
        let rates = || transfers.iter().map(|transfer| transfer.gbps);
        let (sum, squares) = (
            rates().sum::<f64>(),
            rates().map(|rate| rate * rate).sum::<f64>(),
        );
        let bytes: u64 = transfers.iter().map(|transfer| transfer.bytes).sum();
        let mut report = Self {
            name: plan.flow_name(index),
            least_gbps: rates().fold(f64::INFINITY, f64::min),
            greatest_gbps: rates().fold(0.0, f64::max),
            total_gbps: sum,
            fairness: if squares > 0.0 {
                sum * sum / squares / transfers.len() as f64
            } else {
                1.0
            },
            slowest_us: None,
            ideal_us: (!flow.is_stream()).then(|| ideal_us(plan, flow, busiest, &transfers)),
            finished_us: BTreeMap::new(),
            latency: None,
            transfers,
        };
        report.slowest_us = report.finished(1.0);
        report.total_gbps = report.slowest_us.map_or(sum, |time| gbps(bytes, time));
        let time = |share: &mrc_text::Probability| {
            Some((share.to_string(), report.finished(share.fraction())?))
        };
        report.finished_us = flow.shares.iter().filter_map(time).collect();
        report
    }
}

/// The figures of each flow. `progress` has an entry for each transfer of the plan.
pub(crate) fn flow_reports<'s>(
    plan: &Plan,
    progress: &[Progress],
    senders: impl Iterator<Item = &'s Sender>,
) -> Vec<FlowReport> {
    let us = |cycles: u64| (cycles * u64::from(plan.config().cycle_ps)) as f64 / 1e6;
    let measured = plan.measured_cycles().unwrap_or_default();
    let mut by_flow = vec![Vec::new(); plan.file.flow.len()];
    for (transfer, progress) in plan.placement.transfers.iter().zip(progress) {
        let flow = &plan.file.flow[transfer.flow];
        let took = us((progress.latest + 1)
            .saturating_sub(plan.cycles(flow.at))
            .max(1));
        by_flow[transfer.flow].push(TransferReport {
            from: transfer.from,
            to: transfer.to,
            bytes: progress.bytes,
            gbps: match flow.is_stream() {
                true => gbps(progress.measured_bytes, us(measured.end - measured.start)),
                false => gbps(progress.bytes, took),
            },
            finished_us: (!flow.is_stream()).then_some(took),
        });
    }
    let busiest = busiest_ports(plan, senders);
    let report = |(index, transfers)| FlowReport::new(plan, index, transfers, busiest[index]);
    by_flow.into_iter().enumerate().map(report).collect()
}

/// For each flow, the most bytes of line that it needs of one NIC, in one direction.
fn busiest_ports<'s>(plan: &Plan, senders: impl Iterator<Item = &'s Sender>) -> Vec<u64> {
    let (placement, mut loads) = (&plan.placement, BTreeMap::<_, u64>::new());
    let mut busiest = vec![0; plan.file.flow.len()];
    for sender in senders {
        let flow = placement.connections[sender.side.connection].flow;
        for (side, sends) in [(sender.side, true), (sender.side.peer(), false)] {
            let load = loads
                .entry((flow, placement.end(side).nic, sends))
                .or_default();
            *load += sender.line_bytes;
            busiest[flow] = busiest[flow].max(*load);
        }
    }
    busiest
}

fn gbps(bytes: u64, microseconds: f64) -> f64 {
    bytes as f64 * 8e-3 / microseconds
}

/// A flow's least time, leaving out other flows, the hosts' memory and waits between a ring's
/// steps.
fn ideal_us(plan: &Plan, flow: &Flow, busiest: u64, transfers: &[TransferReport]) -> f64 {
    let payload = flow.longest_message().min(flow.qp.pmtu.0) as usize;
    let round_trip = |it: &TransferReport| plan.round_trip_between(it.from, it.to, payload).ps();
    let farthest = transfers.iter().map(round_trip).max().unwrap_or(0);
    (plan.line_rate().time_for(busiest).ps() + farthest) as f64 / 1e6
}
