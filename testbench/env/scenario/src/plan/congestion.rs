//! The window and the NSCC operands that a scenario's network calls for.

use mrc_host::{NsccPath, QpCongestion};
use mrc_text::{Bytes, Duration};

use super::Plan;
use crate::file::qp::QpTable;

pub(crate) const MAX_CWND: Bytes = Bytes((1 << 24) - 1);
pub(crate) const MAX_NSCC_ROUND_TRIP: Duration =
    Duration::from_ns(NsccPath::MAX_ROUND_TRIP.as_nanos() as u64);

/// What a full packet's nominal size adds to its payload (CC-1).
const HEADER_BYTES: u32 = 84;
const TIMESTAMP_BYTES: u32 = 4;

impl Plan {
    /// A QP's `base_rtt`; by default the unloaded round trip, out and back on the longest path.
    pub fn base_rtt(&self, qp: &QpTable) -> Duration {
        let longest = Duration(self.round_trip().ps() + 2 * self.file.network.skew.ps());
        qp.base_rtt.unwrap_or(longest)
    }

    pub fn cwnd(&self, qp: &QpTable) -> u64 {
        let pipe = self.line_rate().gbps() * self.base_rtt(qp).ps() as f64 / 8e3;
        let default = ((1.5 * pipe) as u64).min(MAX_CWND.0);
        qp.cwnd.map_or(default, |cwnd| cwnd.0)
    }

    pub fn congestion(&self, qp: &QpTable) -> QpCongestion {
        let round_trip = self.base_rtt(qp);
        let path = NsccPath {
            bits_per_second: self.line_rate().0,
            round_trip: std::time::Duration::from_nanos(round_trip.ps() / 1000),
            mtu: qp.pmtu.0 as u32 + HEADER_BYTES + TIMESTAMP_BYTES * u32::from(qp.timestamps),
            trimming: qp.trim_nack,
        };
        QpCongestion {
            nscc: qp.nscc.unwrap_or(round_trip <= MAX_NSCC_ROUND_TRIP),
            peer_sack_threshold: qp.sack_threshold.0 as u32,
            qa_enable: qp.quick_adapt,
            ..path.operands()
        }
    }
}
