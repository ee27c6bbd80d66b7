//! A requester's timers (MRC 7.4.1). `loss.rs` acts on them.

use mrc_wire::Psn;

use crate::Time;

/// The timers of one QP. In place of a timer for each packet, there is one deadline for them all.
#[derive(Clone, Copy, Debug, Default)]
pub struct Timers {
    /// When a loss scan is due: no later than any packet's own timeout.
    pub deadline: Option<Time>,
    /// When a loss scan is due for a second look at old packets, which may be overtaken by then.
    pub recheck: Option<Time>,
    /// The next PSN that the loss scan looks at.
    pub loss_scan_psn: Psn,
    pub(super) loss_scan_end: Psn,
    /// Since when the QP has waited for what no packet's timer covers: the ACK of a message that is
    /// wholly SACKed, or a path.
    pub(super) qp_timer_start: Option<Time>,
    /// How often that wait has timed out.
    pub(super) qp_retries: u8,
    /// The ACK of the oldest message is overdue.
    pub(super) ack_retry: bool,
}

impl Timers {
    /// Brings the deadline forward to `deadline`; never puts it off.
    pub(super) fn arm(&mut self, deadline: Time) {
        self.deadline = Some(self.deadline.map_or(deadline, |it| it.sooner(deadline)));
    }

    /// Brings the second look at old packets forward to `recheck`; never puts it off.
    pub(super) fn arm_recheck(&mut self, recheck: Time) {
        self.recheck = Some(self.recheck.map_or(recheck, |it| it.sooner(recheck)));
    }

    /// Lets the QP's timer inherit the `retries` used by a packet that has no path.
    pub(super) fn inherit(&mut self, retries: u8) {
        self.qp_retries = self.qp_retries.max(retries);
    }

    /// Stops the QP's timer, as an ACK has come.
    pub(super) fn acknowledge(&mut self) {
        (self.qp_timer_start, self.qp_retries, self.ack_retry) = (None, 0, false);
    }
}

/// Raises a count of retries, which saturates.
pub(super) fn count_up(count: &mut u8) {
    const MAX_COUNT: u8 = 63;
    *count = (*count + 1).min(MAX_COUNT);
}
