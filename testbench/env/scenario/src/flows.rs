//! What came of each flow: rates, fairness and completion times.

use std::collections::BTreeMap;

use mrc_model::ports::Work;
use mrc_registers::WorkOpcode;
use serde::Serialize;

use crate::Scenario;
use crate::scenario::file::{Envelope, Flow, QpTable};
use crate::workload::Sender;

/// Preamble, gap and FCS (24), Ethernet (14), UDP (8), BTH (12), METH (4), RETH (16) and iCRC (4).
const FIXED_OVERHEAD: u64 = 82;

/// What came of one `[[flow]]` table.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FlowReport {
    /// Its `name`, or else its index.
    pub name: String,
    /// The rate of its slowest transfer.
    pub least_gbps: f64,
    /// The rate of its fastest transfer.
    pub greatest_gbps: f64,
    /// All its payload, over the measured time or else up to the end of its slowest transfer.
    pub total_gbps: f64,
    /// Jain's index of the transfers' rates: 1 if they are equal, and 1/n if one has it all.
    pub fairness: f64,
    /// From its start to the last completion of its slowest transfer. A stream has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub slowest_us: Option<f64>,
    /// What the busiest NIC's frames take at line rate, and one unloaded round trip of its
    /// largest packet, on the shortest path between its farthest two NICs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ideal_us: Option<f64>,
    /// For each of its `shares`, the time by which so many of its transfers had finished.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub finished_us: BTreeMap<String, f64>,
    /// Each sender and receiver.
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

/// What the bench counts of a transfer, or of all that a NIC receives.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Progress {
    pub bytes: u64,
    pub measured_bytes: u64,
    /// Cycles from the start of work to its latest step.
    pub latest: u64,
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

    /// `busiest` is the most line time that it needs of one NIC, in one direction.
    fn new(
        scenario: &Scenario,
        index: usize,
        transfers: Vec<TransferReport>,
        busiest: u64,
    ) -> Self {
        let flow = &scenario.file.flow[index];
        let rates = || transfers.iter().map(|transfer| transfer.gbps);
        let (sum, squares) = (
            rates().sum::<f64>(),
            rates().map(|rate| rate * rate).sum::<f64>(),
        );
        let bytes: u64 = transfers.iter().map(|transfer| transfer.bytes).sum();
        let mut report = Self {
            name: scenario.flow_name(index),
            least_gbps: rates().fold(f64::INFINITY, f64::min),
            greatest_gbps: rates().fold(0.0, f64::max),
            total_gbps: sum,
            fairness: if squares > 0.0 {
                sum * sum / squares / transfers.len() as f64
            } else {
                1.0
            },
            slowest_us: None,
            ideal_us: (!flow.is_stream()).then(|| ideal_us(scenario, flow, busiest, &transfers)),
            finished_us: BTreeMap::new(),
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

/// `progress` has that of each of the scenario's transfers.
pub(crate) fn reports(
    scenario: &Scenario,
    progress: &[Progress],
    senders: &[Sender<'_>],
) -> Vec<FlowReport> {
    let us = |cycles: u64| (cycles * u64::from(scenario.config().cycle_ps)) as f64 / 1e6;
    let measured = scenario.measured_cycles().unwrap_or_default();
    let mut by_flow = vec![Vec::new(); scenario.file.flow.len()];
    for (transfer, progress) in scenario.roster.transfers.iter().zip(progress) {
        let flow = &scenario.file.flow[transfer.flow];
        let took = us((progress.latest + 1)
            .saturating_sub(scenario.cycles(flow.at))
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
    let busiest = busiest_ports(scenario, senders);
    let report = |(index, transfers)| FlowReport::new(scenario, index, transfers, busiest[index]);
    by_flow.into_iter().enumerate().map(report).collect()
}

/// For each flow, the most line time that it needs of one NIC, in one direction.
fn busiest_ports(scenario: &Scenario, senders: &[Sender<'_>]) -> Vec<u64> {
    let (roster, mut loads) = (&scenario.roster, BTreeMap::<_, u64>::new());
    let mut busiest = vec![0; scenario.file.flow.len()];
    for sender in senders {
        let flow = roster.connections[sender.side.connection].flow;
        for (side, sends) in [(sender.side, true), (sender.side.peer(), false)] {
            let load = loads
                .entry((flow, roster.end(side).nic, sends))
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

/// It takes no account of other flows, of the hosts' memory, or of waits between a ring's steps.
fn ideal_us(scenario: &Scenario, flow: &Flow, busiest: u64, transfers: &[TransferReport]) -> f64 {
    let payload = flow.longest_message().min(flow.qp.pmtu.0) as usize;
    let round_trip =
        |it: &TransferReport| scenario.round_trip_between(it.from, it.to, payload).ps();
    let farthest = transfers.iter().map(round_trip).max().unwrap_or(0);
    (scenario.line_rate().time_for(busiest).ps() + farthest) as f64 / 1e6
}

/// The line time of all the packets of a write.
pub(crate) fn line_bytes(qp: &QpTable, write: &Work) -> u64 {
    let (length, has_immediate) = (
        u64::from(write.length),
        write.opcode == WorkOpcode::WriteImm as u8,
    );
    let packets = length.div_ceil(qp.pmtu.0).max(1);
    length.next_multiple_of(4) + packets * overhead(qp) + 4 * u64::from(has_immediate)
}

/// The line time of a write packet beyond its payload.
fn overhead(qp: &QpTable) -> u64 {
    let envelope = match qp.envelope {
        Envelope::Ipv4 => 20,
        Envelope::Ipv6 => 40,
        Envelope::Srv6 => 80,
        Envelope::Srv6Srh | Envelope::Srv6SrhCopy => 104,
    };
    FIXED_OVERHEAD + envelope + 4 * u64::from(qp.timestamps)
}
