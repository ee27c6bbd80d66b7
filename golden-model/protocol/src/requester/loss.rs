//! How a requester finds the losses that no NACK reports (MRC 7.4.1, 7.4.5).
//!
//! A QP has one deadline, no later than any of its packets'. When a
//! [timer scan](Requester::timer_scan) finds it past, a [loss scan](Requester::loss_scan) looks at
//! each packet in turn, and sets the next deadline.

use mrc_registers::{CompletionStatus, RequesterAction};
use mrc_wire::{Psn, Seth};

use super::timers::count_up;
use super::{FastLoss, Requester};
use crate::nscc::{Sample, Signal};
use crate::path_scorer::Score;
use crate::psn::{PsnOrder, next_page};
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
        /// The packet is old, and so is lost as soon as it is overtaken: how soon to look again.
        recheck_in: Option<Ticks>,
    },
}

impl PacketTimer {
    fn until(until: Time) -> Self {
        let recheck_in = None;
        Self::Running { until, recheck_in }
    }
}

impl Requester {
    /// Compares the QP's timers with the clock; call it often. If the QP gives up on an ACK or a
    /// path, this returns the last PSN of its oldest message.
    pub fn timer_scan(&mut self, now: Time, loss_scan_is_due: bool) -> Option<Psn> {
        self.flight.pages -= u32::from(self.has_page_to_release());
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
        let (page_end, scan_end) = (next_page(from), self.timers.loss_scan_end);
        let found = (0..page_end.since(from))
            .map(|offset| from + offset)
            .take_while(|psn| psn.is_before(scan_end))
            .find(|&psn| self.flight.is_awaited(psn));
        self.timers.loss_scan_psn = found.map_or(page_end, |psn| psn + 1);
        let timer = found.and_then(|psn| Some((psn, self.packet_timer(psn, now)?)));
        let loss = timer.and_then(|(psn, timer)| self.check_packet(psn, timer, now));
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

    /// Learns from a SACK's trigger how the paths' delays differ. A hole may now prove to be a loss.
    pub(super) fn learn_from_sack(&mut self, seth: &Seth, rtx: bool, now: Time) {
        if self.settings.fast_loss != FastLoss::Learnt {
            return;
        }
        if let Some(psn) = seth.ack_psn().filter(|&psn| self.flight.is_recorded(psn)) {
            let record = self.flight.record(psn);
            if record.is_answered_by(rtx, seth.entropy) && !record.ambiguous {
                self.rack.measure(now.since(record.time), now);
            } else if record.resent && !rtx {
                self.rack.widen();
            }
        }
        if self.flight.max_sacked_psn != self.flight.cack_psn {
            self.timers.arm(now);
        }
    }

    /// The timer of `psn`. A packet that has yet to leave has none.
    fn packet_timer(&self, psn: Psn, now: Time) -> Option<PacketTimer> {
        let record = Some(self.flight.record(psn)).filter(|record| !record.staged)?;
        let expiry = record.time + self.settings.retry.wait(record.timeouts);
        // SACKs may cause only one resend of a packet (MRC 7.4.5, RTO-9).
        let overtaken_by = (!record.resent && !self.flight.is_sacked(psn))
            .then(|| self.flight.max_sacked_psn.offset_from(psn));
        Some(match (self.settings.fast_loss, overtaken_by) {
            (FastLoss::Learnt, _) => {
                self.learnt_timer(record.time, expiry, overtaken_by > Some(0), now)
            }
            _ if now.is_after(expiry) => PacketTimer::Expired,
            (FastLoss::Fixed { age, .. }, Some(_)) if !now.is_after(record.time + age) => {
                PacketTimer::until(expiry.sooner(record.time + age))
            }
            (FastLoss::Fixed { gap, .. }, Some(by)) if by >= gap.into() => PacketTimer::Overtaken,
            (FastLoss::Fixed { age, .. }, Some(_)) => PacketTimer::Running {
                until: expiry,
                recheck_in: Some(age / 4),
            },
            _ => PacketTimer::until(expiry),
        })
    }

    /// The timer of a packet that is judged by evidence. While its QP makes progress, a packet that
    /// nothing has passed is only queued, so the ACK timeout is then the QP's (MRC 7.4.1).
    fn learnt_timer(&self, sent_at: Time, expiry: Time, is_hole: bool, now: Time) -> PacketTimer {
        let is_passed = self.rack.is_passed(sent_at, now);
        // Once the last packet's SACK is overdue, no more evidence will come.
        let is_tail = is_hole && !self.sent_without_ar;
        let tail_overdue_at = self.rack.tail_overdue_at().filter(|_| is_tail);
        let (active_at, wait) = (self.rack.active_at(now), self.settings.retry.wait(0));
        let timeout = if is_hole && is_passed || tail_overdue_at.is_some_and(|it| now.is_after(it))
        {
            return PacketTimer::Overtaken;
        } else if !now.is_after(expiry) {
            expiry
        } else if !is_passed && now.since(active_at) <= wait {
            active_at + wait
        } else {
            return PacketTimer::Expired;
        };
        PacketTimer::until(tail_overdue_at.map_or(timeout, |it| it.sooner(timeout)))
    }

    /// Queues `psn` for a resend if it is lost, and else sets the QP's deadline for it.
    fn check_packet(&mut self, psn: Psn, timer: PacketTimer, now: Time) -> Option<Loss> {
        let record = *self.flight.record(psn);
        let action = match timer {
            PacketTimer::Running { until, recheck_in } => {
                self.timers.arm(until);
                if let Some(wait) = recheck_in {
                    self.timers.arm_recheck(now + wait);
                }
                // Every later packet left after this one, so none can be lost yet.
                if !record.resent && !self.flight.is_sacked(psn) {
                    self.timers.loss_scan_psn = self.timers.loss_scan_end;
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
                self.timed_out = true;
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
            (_, None) if self.waiting_for_path => timers.qp_timer_start = Some(now),
            // The packet whose ACK is owed left a round trip ago at least.
            (_, None) => timers.qp_timer_start = Some(Time(now.0.wrapping_sub(self.rack.min_rtt))),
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
