//! The window and the NSCC operands that a scenario's network calls for.

use mrc_host::{NsccPath, QpCongestion};
use mrc_registers::map;
use mrc_text::{Bytes, Duration};

use super::Plan;
use super::placement::Side;
use crate::file::qp::QpTable;

pub(crate) const MAX_CWND: Bytes = Bytes((1 << 24) - 1);
pub(crate) const MAX_NSCC_ROUND_TRIP: Duration =
    Duration::from_ns(NsccPath::MAX_ROUND_TRIP.as_nanos() as u64);
const MAX_WINDOW_PER_TICK: u32 = (1 << map::CC_WINDOW_PER_TICK.bits) - 1;

/// What a full packet's nominal size adds to its payload (CC-1).
const HEADER_BYTES: u32 = 84;
const TIMESTAMP_BYTES: u32 = 4;

/// A packet and its SACK can wait behind a full set of MAC queues this often: in the sender's MACs,
/// on the last hop and in the receiver's MACs.
const MAC_WAITS: u64 = 3;

impl Plan {
    /// A QP's `base_rtt`; by default the unloaded round trip, out and back on the longest path.
    pub fn base_rtt(&self, qp: &QpTable) -> Duration {
        let longest = Duration(self.round_trip().ps() + 2 * self.file.network.skew.ps());
        qp.base_rtt.unwrap_or(longest)
    }

    /// The bytes of a QP's round trip at line rate.
    pub fn pipe(&self, qp: &QpTable) -> u64 {
        (self.line_rate().gbps() * self.base_rtt(qp).ps() as f64 / 8e3) as u64
    }

    /// The greatest window, unless the QP sets its own: a round trip at line rate, and half as much
    /// again or, if that is more, what the NICs themselves hold.
    fn derived_max_wnd(&self, qp: &QpTable) -> u64 {
        let pipe = self.pipe(qp);
        let frames = self.file.network.planes as u64 * u64::from(self.file.nic.plane_credits);
        let in_nics = self.config().staging_bytes as u64 + MAC_WAITS * frames * u64::from(mtu(qp));
        (pipe + in_nics.max(pipe / 2)).min(MAX_CWND.0)
    }

    /// A QP's greatest window.
    pub fn cwnd(&self, qp: &QpTable) -> u64 {
        qp.cwnd.map_or(self.derived_max_wnd(qp), |cwnd| cwnd.0)
    }

    /// The first window of the QP at `side`: the greatest, shared with the QPs of other NICs that
    /// send to its peer. If each began with all of it, most of an incast's first round trip would
    /// be trimmed. NSCC soon raises the window of a QP that turns out to be alone.
    pub fn first_cwnd(&self, qp: &QpTable, side: Side) -> u64 {
        if qp.cwnd.is_some() || !self.uses_nscc(qp) {
            return self.cwnd(qp);
        }
        let placement = &self.placement;
        let (own, peer) = (placement.end(side), placement.end(side.peer()));
        let at_peer = placement.hosts[peer.host_index].slots.iter();
        let rivals = (at_peer.map(|it| placement.end(it.peer())))
            .filter(|end| end.transfer.is_some() && end.nic != own.nic);
        // On a short, slow path the NICs hold several round trips, which would flood shared links.
        let alone = match self.file.network.is_pair() {
            true => self.cwnd(qp),
            false => self.cwnd(qp).min(self.pipe(qp) * 3 / 2),
        };
        alone / (1 + rivals.count() as u64)
    }

    fn uses_nscc(&self, qp: &QpTable) -> bool {
        qp.nscc.unwrap_or(self.base_rtt(qp) <= MAX_NSCC_ROUND_TRIP)
    }

    pub fn congestion(&self, qp: &QpTable) -> QpCongestion {
        let path = NsccPath {
            bits_per_second: self.line_rate().0,
            round_trip: std::time::Duration::from_nanos(self.base_rtt(qp).ps() / 1000),
            mtu: mtu(qp),
            trimming: qp.trim_nack,
        };
        let operands = path.operands();
        let per_tick = self.derived_max_wnd(qp) as u32 / operands.base_rtt;
        QpCongestion {
            nscc: self.uses_nscc(qp),
            max_wnd: self.cwnd(qp) as u32,
            window_per_tick: per_tick.clamp(operands.window_per_tick, MAX_WINDOW_PER_TICK),
            peer_sack_threshold: qp.sack_threshold.0 as u32,
            qa_enable: qp.quick_adapt,
            ..operands
        }
    }
}

/// The nominal size of a full packet.
fn mtu(qp: &QpTable) -> u32 {
    qp.pmtu.0 as u32 + HEADER_BYTES + TIMESTAMP_BYTES * u32::from(qp.timestamps)
}
