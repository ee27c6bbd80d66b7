//! Switches a run between its QPs, and tells which of them a frame belongs to.

use std::mem::swap;

use super::record::Packet;
use super::state::RunState;

impl RunState {
    /// Makes the QP with this index the one that steps act on.
    pub fn select(&mut self, index: u8) {
        if let Some(other) = self.other_qps.iter_mut().find(|it| it.index == index) {
            swap(&mut self.qp_index, &mut other.index);
            swap(&mut self.qp, &mut other.qp);
            swap(&mut self.connection, &mut other.connection);
            swap(&mut self.outbound, &mut other.outbound);
            swap(&mut self.inbound, &mut other.inbound);
        }
    }

    /// The index of the QP whose peer a frame of the device names. Any other frame is QP 0's.
    pub fn owner(&self, packet: &Packet) -> u8 {
        if self.other_qps.is_empty() {
            return 0;
        }
        let others = self.other_qps.iter().map(|it| (it.index, &it.qp));
        let mut qps = others.chain([(self.qp_index, &self.qp)]);
        let qpn = packet.word("bth.dqp");
        (qps.find(|(_, qp)| qp.peer.qpn == qpn)).map_or(0, |(index, _)| index)
    }
}
