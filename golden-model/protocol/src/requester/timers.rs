//! Losses that no NACK reports.
//!
//! A QP has one deadline, no later than any of its packets'. When a [sweep](Requester::sweep) finds
//! it past, a [walk](Requester::walk) looks at each packet in turn, and sets the next deadline.

use mrc_registers::{CompletionStatus, RequesterAction};
use mrc_wire::Psn;

use super::Requester;
use crate::nscc::{Sample, Signal};
use crate::path_scorer::Score;
use crate::psn::PsnOrder;
use crate::{Ticks, Time};

/// How long a QP waits for a packet, and how often.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Retry {
    /// The first wait is 1.024 µs times 2 to this power.
    pub timeout: u8,
    /// Retries after that wait.
    pub linear: u8,
    /// Further retries, each after twice the wait of the one before.
    pub exponential: u8,
}

impl Retry {
    /// The highest `timeout`, and the longest that a wait grows to.
    pub const MAX_TIMEOUT: u8 = 24;
    /// The `exponential` that never gives up.
    pub const FOR_EVER: u8 = 25;

    /// The wait after so many timeouts (RTO-3).
    pub fn wait(self, timeouts: u8) -> Ticks {
        let power = self
            .timeout
            .saturating_add(timeouts.saturating_sub(self.linear));
        Ticks(8 << power.min(Self::MAX_TIMEOUT))
    }

    /// Whether so many retries leave none.
    pub fn is_spent(self, retries: u8) -> bool {
        self.exponential != Self::FOR_EVER
            && retries >= self.linear.saturating_add(self.exponential)
    }
}

/// Raises a count of retries, which saturates.
pub(super) fn count_up(count: &mut u8) {
    const MOST: u8 = 63;
    *count = (*count + 1).min(MOST);
}

/// A packet that a walk has taken for lost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Loss {
    /// On what grounds, or that the QP has given up.
    pub action: RequesterAction,
    /// The packet.
    pub psn: Psn,
    /// For the path scorer.
    pub score: Option<Score>,
    /// For NSCC.
    pub sample: Option<Sample>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Timers {
    deadline: Option<Time>,
    walk_psn: Psn,
    walk_end: Psn,
    /// Since when the oldest message has had all its packets SACKed, and no ACK.
    ack_since: Option<Time>,
    ack_retries: u8,
    /// That ACK is overdue.
    pub nudge: bool,
}

impl Timers {
    /// Brings the deadline forward to `deadline`; never puts it off.
    pub fn arm(&mut self, deadline: Time) {
        self.deadline = Some(
            self.deadline
                .map_or(deadline, |armed| armed.sooner(deadline)),
        );
    }

    /// An ACK has come.
    pub fn acknowledge(&mut self) {
        (self.ack_since, self.ack_retries, self.nudge) = (None, 0, false);
    }
}

impl Requester {
    /// Looks at the clock; call it often. `is_walking` says that a walk is still due. If the QP
    /// gives up on an ACK, this returns the PSN that it wanted one for.
    pub fn sweep(&mut self, now: Time, is_walking: bool) -> Option<Psn> {
        if !self.is_ready() {
            return None;
        }
        self.parked = false;
        if !is_walking
            && self
                .timers
                .deadline
                .take_if(|due| now.is_after(*due))
                .is_some()
        {
            self.timers.walk_psn = self.flight.cack + 1;
            self.timers.walk_end = self.flight.next;
            self.due.walk = true;
        }
        self.watch_for_ack(now)
    }

    /// Straight after a sweep: the times until which further sweeps would find nothing to do.
    pub fn alarms(&self) -> impl Iterator<Item = Time> {
        let (timers, retry) = (&self.timers, self.settings.retry);
        let ack = (timers.ack_since).map(|since| since + retry.wait(timers.ack_retries));
        let alarms = [timers.deadline, ack].into_iter().flatten();
        alarms.filter(|_| self.is_ready())
    }

    /// Looks at the next packet that is still awaited.
    pub fn walk(&mut self, now: Time) -> Option<Loss> {
        if !self.is_ready() {
            return None;
        }
        let from = self.timers.walk_psn.later(self.flight.cack + 1);
        let (group_end, walk_end) = (from.next_group(), self.timers.walk_end);
        let found = (0..group_end.since(from))
            .map(|offset| from + offset)
            .take_while(|psn| psn.is_before(walk_end))
            .find(|&psn| self.flight.is_awaited(psn));
        self.timers.walk_psn = found.map_or(group_end, |psn| psn + 1);
        let loss = found.and_then(|psn| self.inspect(psn, now));
        self.due.walk |= self.is_ready() && self.timers.walk_psn.is_before(walk_end);
        loss
    }

    fn inspect(&mut self, psn: Psn, now: Time) -> Option<Loss> {
        let record = *self.flight.record(psn);
        if record.staged {
            return None;
        }
        let (retry, age) = (self.settings.retry, self.settings.fast_loss_age);
        let expiry = record.time + retry.wait(record.timeouts);
        // Paths differ in delay, so being overtaken is a sign of loss only in an old packet.
        let is_watched = age > Ticks(0) && !record.resent && !self.flight.is_marked(psn);
        let is_aged = is_watched && now.is_after(record.time + age);
        let is_overtaken =
            self.flight.highest.offset_from(psn) >= self.settings.fast_loss_gap.into();

        let action = if now.is_after(expiry) {
            if retry.is_spent(record.retries) {
                self.fail(CompletionStatus::RetryExcErr, None);
                return Some(Loss {
                    action: RequesterAction::GaveUp,
                    psn,
                    score: None,
                    sample: None,
                });
            }
            let record = self.flight.record_mut(psn);
            count_up(&mut record.retries);
            count_up(&mut record.timeouts);
            RequesterAction::Timeout
        } else if is_aged && is_overtaken {
            RequesterAction::FastLoss
        } else {
            self.timers.arm(match (is_aged, is_watched) {
                (true, _) => expiry.sooner(now + age / 4),
                (_, true) => expiry.sooner(record.time + age),
                _ => expiry,
            });
            return None;
        };
        self.flight.queue(psn);
        Some(Loss {
            action,
            psn,
            score: Some(Score::Lost(record.ev)),
            sample: self.sample(Signal::Loss(record.size), None),
        })
    }

    /// With every packet SACKed no packet timer runs, yet the ACK may be lost (RTO-8).
    fn watch_for_ack(&mut self, now: Time) -> Option<Psn> {
        let last_psn = self.queue.issued_head().map(|head| head.last_psn);
        let owed =
            last_psn.filter(|last| last.is_after(self.acked) && !last.is_after(self.flight.cack));
        let (timers, retry) = (&mut self.timers, self.settings.retry);
        match (owed, timers.ack_since) {
            (None, _) => timers.ack_since = None,
            (_, None) => timers.ack_since = Some(now),
            (_, Some(since)) if !now.is_after(since + retry.wait(timers.ack_retries)) => {}
            _ if retry.is_spent(timers.ack_retries) => {
                self.fail(CompletionStatus::RetryExcErr, None);
                return owed;
            }
            _ => {
                count_up(&mut timers.ack_retries);
                timers.nudge = true;
                timers.ack_since = Some(now);
            }
        }
        None
    }
}
