//! How a responder slows its requester down, or turns it away for a while (MRC 7.5.1, SACK-13).

use mrc_wire::NackReason;

/// The fill, in 1/256, up to which there is no penalty. Traffic at line rate stays below it.
const FREE_FILL: usize = 96;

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

/// How full one of the NIC's buffers or queues is, in any unit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Backlog {
    /// The space in use.
    pub used: usize,
    /// The space in all.
    pub capacity: usize,
}

impl Backlog {
    /// Whichever of the two backlogs takes the greater share of its capacity.
    pub fn fuller(self, other: Self) -> Self {
        std::cmp::max_by_key(self, other, |backlog| backlog.fill())
    }

    /// The share that is used, in 1/256.
    fn fill(self) -> usize {
        (256 * self.used / self.capacity.max(1)).min(256)
    }

    /// The window penalty for this backlog: 0 up to three eighths full, and from there rising
    /// evenly to 40. It takes a round trip to work, so a steeper rise would overshoot.
    pub(super) fn rcv_cwnd_pen(self) -> u8 {
        (self.fill().saturating_sub(FREE_FILL) / 4) as u8
    }
}
