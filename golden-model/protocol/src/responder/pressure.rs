//! How a responder slows its sender down, or turns it away for a while (SACK-13).

use mrc_wire::NackReason;

const MOST_PENALTY: usize = 127;

/// What software asks for. It may change while the QP runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pressure {
    /// The least penalty in each SACK, in 1/128.
    pub penalty: u8,
    /// The sender is to restore its window when the penalty ends.
    pub restore_cwnd: bool,
    /// New packets get a NACK with this reason.
    pub busy: Option<NackReason>,
}

/// How full the NIC's receive buffer is, in any unit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Backlog {
    /// What waits for the host.
    pub kept: usize,
    /// What the buffer holds.
    pub capacity: usize,
}

impl Backlog {
    /// None up to half full, and from there rising evenly to the most.
    pub(super) fn penalty(self) -> u8 {
        let excess = self.kept.saturating_sub(self.capacity / 2);
        (256 * excess / self.capacity.max(1)).min(MOST_PENALTY) as u8
    }
}
