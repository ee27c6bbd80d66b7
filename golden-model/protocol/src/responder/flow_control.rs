//! How a responder slows its requester down, or turns it away for a while (MRC 7.5.1, SACK-13).

use mrc_wire::NackReason;

const MAX_PENALTY: usize = 127;

/// The flow control that software asks for. It may change while the QP runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FlowControl {
    /// The lowest window penalty that a SACK carries, in 1/128.
    pub rcv_cwnd_pen: u8,
    /// The requester is to restore its window when the penalty ends.
    pub restore_cwnd: bool,
    /// New packets get a NACK with this reason.
    pub busy: Option<NackReason>,
}

/// How full the NIC's receive buffer is, in any unit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Backlog {
    /// The space that payloads take while they wait for the host.
    pub used: usize,
    /// The size of the buffer.
    pub capacity: usize,
}

impl Backlog {
    /// The window penalty for this backlog: 0 up to half full, and from there rising evenly to 127.
    pub(super) fn rcv_cwnd_pen(self) -> u8 {
        let excess = self.used.saturating_sub(self.capacity / 2);
        (256 * excess / self.capacity.max(1)).min(MAX_PENALTY) as u8
    }
}
