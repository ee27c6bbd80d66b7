//! How a requester finds the losses that no NACK reports (MRC 7.4.1, 7.4.5).
//!
//! A QP has one deadline, no later than any of its packets'. When a
//! [timer scan](Requester::timer_scan) finds it past, a [loss scan](Requester::loss_scan) looks at
//! each packet in turn, and sets the next deadline.

use mrc_registers::{CompletionStatus, RequesterAction};
use mrc_wire::Psn;

use super::Requester;
use super::timers::count_up;
use crate::nscc::{Sample, Signal};
use crate::path_scorer::Score;
use crate::psn::PsnOrder;
use crate::{Ticks, Time};

/// A packet that a loss scan has inferred lost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Loss {
    /// Whether the packet timed out or was overtaken, or that the QP has given up.
    pub action: RequesterAction,
    /// The packet's PSN.
    pub psn: Psn,
    /// News of the packet's path, for the path scorer.
    pub score: Option<Score>,
    /// News of congestion, for NSCC.
    pub sample: Option<Sample>,
}

/// The state of the timer of one packet that has left, and is not known to have arrived.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PacketTimer {
    /// The packet has timed out (MRC 7.4.1, table 6-10, RTO-1).
    Expired,
    /// The packet is old, and later ones have been SACKed (MRC 7.4.5, table 6-10, RTO-9).
    Overtaken,
    /// The packet may still arrive.
    Running {
        /// The time after which the packet times out, or becomes old.
        until: Time,
        /// The packet is old, so it is lost as soon as it is overtaken.
        is_old: bool,
    },
}

impl Requester {
    /// Compares the QP's timers with the clock; call it often. If the QP gives up on an ACK or a
    /// path, this returns the last PSN of its oldest message.
    pub fn timer_scan(&mut self, now: Time, loss_scan_is_due: bool) -> Option<Psn> {
        if !self.is_ready() {
            return None;
        }
        let is_past = |timer: Option<Time>| timer.is_some_and(|due| now.is_after(due));
        if !loss_scan_is_due && (is_past(self.timers.deadline) || is_past(self.timers.recheck)) {
            (self.timers.deadline, self.timers.recheck) = (None, None);
            self.timers.loss_scan_psn = self.flight.cack_psn + 1;
            self.timers.loss_scan_end = self.flight.next_psn;
            self.due.loss_scan = true;
        }
        self.run_qp_timer(now)
    }

    /// One step of a loss scan: checks the next packet that is still awaited.
    pub fn loss_scan(&mut self, now: Time) -> Option<Loss> {
        if !self.is_ready() {
            return None;
        }
        let from = self.timers.loss_scan_psn.later(self.flight.cack_psn + 1);
        let (group_end, scan_end) = (from.next_group(), self.timers.loss_scan_end);
        let found = (0..group_end.since(from))
            .map(|offset| from + offset)
            .take_while(|psn| psn.is_before(scan_end))
            .find(|&psn| self.flight.is_awaited(psn));
        self.timers.loss_scan_psn = found.map_or(group_end, |psn| psn + 1);
        let loss = found.and_then(|psn| self.check_packet(psn, now));
        self.due.loss_scan |= self.is_ready() && self.timers.loss_scan_psn.is_before(scan_end);
        loss
    }

    /// The timer of each packet that is still awaited, oldest first.
    pub fn packet_timers(&self, now: Time) -> impl Iterator<Item = PacketTimer> {
        let first = self.flight.cack_psn + 1;
        let outstanding = (0..self.flight.next_psn.since(first)).map(move |offset| first + offset);
        let awaited = outstanding.filter(|&psn| self.flight.is_awaited(psn));
        awaited.filter_map(move |psn| self.packet_timer(psn, now))
    }

    /// The time after which the QP's wait for an ACK or a path times out, if it is waiting.
    pub fn qp_timer_expiry(&self) -> Option<Time> {
        Some(self.timers.qp_timer_start? + self.settings.retry.wait(self.timers.qp_retries))
    }

    /// The timer of `psn`. A packet that has yet to leave has none.
    fn packet_timer(&self, psn: Psn, now: Time) -> Option<PacketTimer> {
        let record = Some(self.flight.record(psn)).filter(|record| !record.staged)?;
        let age = self.settings.fast_loss_age;
        let expiry = record.time + self.settings.retry.wait(record.timeouts);
        // Paths differ in delay, so being overtaken is a sign of loss only in an old packet.
        let can_be_overtaken = age > Ticks(0) && !record.resent && !self.flight.is_sacked(psn);
        let is_old = can_be_overtaken && now.is_after(record.time + age);
        let is_overtaken =
            self.flight.max_sacked_psn.offset_from(psn) >= self.settings.fast_loss_gap.into();
        let until = match can_be_overtaken && !is_old {
            true => expiry.sooner(record.time + age),
            false => expiry,
        };
        Some(if now.is_after(expiry) {
            PacketTimer::Expired
        } else if is_old && is_overtaken {
            PacketTimer::Overtaken
        } else {
            PacketTimer::Running { until, is_old }
        })
    }

    /// Queues `psn` for a resend if it is lost, and else sets the QP's deadline for it.
    fn check_packet(&mut self, psn: Psn, now: Time) -> Option<Loss> {
        let record = *self.flight.record(psn);
        let action = match self.packet_timer(psn, now)? {
            PacketTimer::Running { until, is_old } => {
                self.timers.arm(until);
                if is_old {
                    (self.timers).arm_recheck(now + self.settings.fast_loss_age / 4);
                }
                return None;
            }
            PacketTimer::Expired if self.settings.retry.is_exhausted(record.retries) => {
                self.fail(CompletionStatus::RetryExcErr, None);
                return Some(Loss {
                    action: RequesterAction::GaveUp,
                    psn,
                    score: None,
                    sample: None,
                });
            }
            PacketTimer::Expired => {
                let record = self.flight.record_mut(psn);
                count_up(&mut record.retries);
                count_up(&mut record.timeouts);
                RequesterAction::Timeout
            }
            PacketTimer::Overtaken => RequesterAction::FastLoss,
        };
        self.flight.queue_resend(psn);
        Some(Loss {
            action,
            psn,
            score: Some(Score::Lost(record.ev)),
            sample: self.sample(Signal::Loss(record.nominal_pktsize), None),
        })
    }

    /// Runs the QP's own timer. No packet's timer runs once every packet is SACKed, yet the ACK may
    /// be lost (MRC 7.2.1, 7.4.1, RTO-8). Nor does one run for a packet that has no path, yet the
    /// retries must run out (MRC 7.4.2).
    fn run_qp_timer(&mut self, now: Time) -> Option<Psn> {
        let is_ack_owed = self.queue.issued_head().is_some_and(|head| {
            head.last_psn.is_after(self.acked_psn) && !head.last_psn.is_after(self.flight.cack_psn)
        });
        let oldest = self.queue.get(self.queue.head_id());
        let awaited =
            (oldest.map(|head| head.last_psn)).filter(|_| is_ack_owed || self.waiting_for_path);
        let (expiry, timers) = (self.qp_timer_expiry(), &mut self.timers);
        match (awaited, expiry) {
            (None, _) => (timers.qp_timer_start, timers.qp_retries) = (None, 0),
            (_, None) => timers.qp_timer_start = Some(now),
            (_, Some(expiry)) if !now.is_after(expiry) => {}
            _ if self.settings.retry.is_exhausted(timers.qp_retries) => {
                self.fail(CompletionStatus::RetryExcErr, None);
                return awaited;
            }
            _ => {
                count_up(&mut timers.qp_retries);
                timers.ack_retry |= is_ack_owed;
                timers.qp_timer_start = Some(now);
            }
        }
        None
    }
}
