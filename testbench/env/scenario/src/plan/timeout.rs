//! The ACK timeout that a scenario's network and QPs call for.

use std::collections::{BTreeMap, BTreeSet};

use mrc_fabric::Load;
use mrc_text::{Bytes, Duration};

use super::{FULL_FRAME_BYTES, Plan};
use crate::file::qp::QpTable;

/// The ACK timeout for a `timeout` of 0, which each step doubles (MRC 7.4.2, table 7-1).
const SHORTEST: Duration = Duration::from_ns(1024);
const MAX_TIMEOUT: u8 = 24;

impl Plan {
    /// A QP's `timeout`. By default it is the shortest that outlasts the silence of a busy network
    /// which has lost nothing.
    pub fn timeout(&self, qp: &QpTable) -> u8 {
        let round_trip = self.base_rtt(qp).max(self.round_trip());
        let margin = (round_trip.ps() / 2).max(self.wait_in_macs.ps());
        let silence = round_trip.ps() + margin + self.delay_under_load.ps();
        let enough = (0..MAX_TIMEOUT).find(|&timeout| SHORTEST.ps() << timeout >= silence);
        qp.timeout.or(enough).unwrap_or(MAX_TIMEOUT)
    }

    /// How long a QP's first ACK timeout lasts.
    pub fn timeout_length(&self, qp: &QpTable) -> Duration {
        Duration(SHORTEST.ps() << self.timeout(qp))
    }

    /// A NIC that sends data too holds a SACK behind it, and then the ACK, in a full MAC each.
    pub(super) fn find_wait_in_macs(&self) -> Duration {
        let transfers = &self.placement.transfers;
        let senders = BTreeSet::from_iter(transfers.iter().map(|it| it.from));
        let full_macs = 2 * u64::from(transfers.iter().any(|it| senders.contains(&it.to)));
        let frames = full_macs * u64::from(self.file.nic.plane_credits);
        (self.file.network.rate).time_for(frames * FULL_FRAME_BYTES as u64)
    }

    /// The most that the flows and the hosts add to the wait for a reply.
    pub(super) fn find_delay_under_load(&self) -> Duration {
        let (mut qps_of_sender, mut sender_to) = (BTreeMap::new(), BTreeMap::new());
        let mut load = Load::default();
        for transfer in &self.placement.transfers {
            let qps = self.placement.qps[transfer.flow] as u64;
            *qps_of_sender.entry(transfer.from).or_insert(0) += qps;
            load.shares_last_hop |=
                *sender_to.entry(transfer.to).or_insert(transfer.from) != transfer.from;
            load.in_flight.0 += qps * self.cwnd(&self.file.flow[transfer.flow].qp);
        }
        load.in_flight = Bytes(load.in_flight.0 / self.file.network.planes as u64);
        load.shares_trunks = qps_of_sender.len() > 1 && !self.file.network.is_pair();
        // A packet that asks for no SACK is reported only after its QP's next turn to send.
        let qps = qps_of_sender.into_values().max().unwrap_or(0);
        let turn = self.line_rate().time_for(qps * FULL_FRAME_BYTES as u64);
        let network = self.addresses.added_delay(load);
        Duration(network.ps() + 2 * turn.ps() + self.file.host.write_latency.ps())
    }
}
