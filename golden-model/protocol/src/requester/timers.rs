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
    /// A second look at old packets, which may be overtaken by then. It counts as a deadline.
    recheck: Option<Time>,
    walk_psn: Psn,
    walk_end: Psn,
    /// Since when the QP has waited for what no packet's timer covers: the ACK of a message that is
    /// wholly SACKed, or a path.
    ack_since: Option<Time>,
    ack_retries: u8,
    /// The ACK of the oldest message is overdue.
    pub nudge: bool,
}

/// Where a QP is in its walks, with no reference to the time of day. See [`Requester::gait`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gait {
    deadline: Option<Time>,
    recheck_in: Option<Ticks>,
    walk_psn: Psn,
}

/// What a walk makes of one packet.
enum Finding {
    Expired,
    Overtaken,
    /// No loss before this time, unless it is old and is overtaken meanwhile.
    Safe {
        until: Time,
        is_old: bool,
    },
}

fn bring_forward(timer: &mut Option<Time>, time: Time) {
    *timer = Some(timer.map_or(time, |armed| armed.sooner(time)));
}

impl Timers {
    /// Brings the deadline forward to `deadline`; never puts it off.
    pub fn arm(&mut self, deadline: Time) {
        bring_forward(&mut self.deadline, deadline);
    }

    /// The QP's timer takes over from that of a packet which has used `retries` and cannot leave.
    pub fn inherit(&mut self, retries: u8) {
        self.ack_retries = self.ack_retries.max(retries);
    }

    /// An ACK has come.
    pub fn acknowledge(&mut self) {
        (self.ack_since, self.ack_retries, self.nudge) = (None, 0, false);
    }
}

impl Requester {
    /// Looks at the clock; call it often. `is_walking` says that a walk is still due. If the QP
    /// gives up on an ACK or a path, this returns the last PSN of its oldest message.
    pub fn sweep(&mut self, now: Time, is_walking: bool) -> Option<Psn> {
        if !self.is_ready() {
            return None;
        }
        let is_past = |timer: Option<Time>| timer.is_some_and(|due| now.is_after(due));
        if !is_walking && (is_past(self.timers.deadline) || is_past(self.timers.recheck)) {
            (self.timers.deadline, self.timers.recheck) = (None, None);
            self.timers.walk_psn = self.flight.cack + 1;
            self.timers.walk_end = self.flight.next;
            self.due.walk = true;
        }
        self.run_qp_timer(now)
    }

    /// Straight after a sweep, with no earlier walk still due: the time until which sweeps and
    /// walks will find nothing, if the QP is left alone. `None` is for ever.
    pub fn alarm(&self, now: Time) -> Option<Time> {
        let (timers, retry) = (&self.timers, self.settings.retry);
        let ack = (timers.ack_since).map(|since| since + retry.wait(timers.ack_retries));
        let walk = self.due.walk.then(|| self.first_loss(now)).flatten();
        let alarms = [timers.deadline, timers.recheck, ack, walk];
        let soonest = alarms.into_iter().flatten().reduce(Time::sooner);
        soonest.filter(|_| self.is_ready())
    }

    /// Before its [alarm](Self::alarm), a QP with the same gait at two times goes on alike from both.
    pub fn gait(&self, now: Time) -> Option<Gait> {
        self.is_ready().then(|| Gait {
            deadline: self.timers.deadline,
            recheck_in: self.timers.recheck.map(|recheck| recheck.since(now)),
            walk_psn: self.timers.walk_psn,
        })
    }

    /// Keeps the [gait](Self::gait) as it is while the clock leaps by `span`.
    pub fn leap(&mut self, span: Ticks) {
        self.timers.recheck = self.timers.recheck.map(|recheck| recheck + span);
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

    /// The time until which no walk will find a loss.
    fn first_loss(&self, now: Time) -> Option<Time> {
        let first = self.flight.cack + 1;
        let outstanding = (0..self.flight.next.since(first)).map(|offset| first + offset);
        let awaited = outstanding.filter(|&psn| self.flight.is_awaited(psn));
        let safe_until = |finding| match finding {
            Finding::Safe { until, .. } => until,
            Finding::Expired | Finding::Overtaken => now.previous(),
        };
        let findings = awaited.filter_map(|psn| self.judge(psn, now));
        findings.map(safe_until).reduce(Time::sooner)
    }

    /// A packet that has yet to leave has no timer.
    fn judge(&self, psn: Psn, now: Time) -> Option<Finding> {
        let record = Some(self.flight.record(psn)).filter(|record| !record.staged)?;
        let age = self.settings.fast_loss_age;
        let expiry = record.time + self.settings.retry.wait(record.timeouts);
        // Paths differ in delay, so being overtaken is a sign of loss only in an old packet.
        let is_watched = age > Ticks(0) && !record.resent && !self.flight.is_marked(psn);
        let is_old = is_watched && now.is_after(record.time + age);
        let is_overtaken =
            self.flight.highest.offset_from(psn) >= self.settings.fast_loss_gap.into();

        Some(if now.is_after(expiry) {
            Finding::Expired
        } else if is_old && is_overtaken {
            Finding::Overtaken
        } else if is_watched && !is_old {
            Finding::Safe {
                until: expiry.sooner(record.time + age),
                is_old,
            }
        } else {
            Finding::Safe {
                until: expiry,
                is_old,
            }
        })
    }

    fn inspect(&mut self, psn: Psn, now: Time) -> Option<Loss> {
        let record = *self.flight.record(psn);
        let action = match self.judge(psn, now)? {
            Finding::Safe { until, is_old } => {
                self.timers.arm(until);
                if is_old {
                    let recheck = now + self.settings.fast_loss_age / 4;
                    bring_forward(&mut self.timers.recheck, recheck);
                }
                return None;
            }
            Finding::Expired if self.settings.retry.is_spent(record.retries) => {
                self.fail(CompletionStatus::RetryExcErr, None);
                return Some(Loss {
                    action: RequesterAction::GaveUp,
                    psn,
                    score: None,
                    sample: None,
                });
            }
            Finding::Expired => {
                let record = self.flight.record_mut(psn);
                count_up(&mut record.retries);
                count_up(&mut record.timeouts);
                RequesterAction::Timeout
            }
            Finding::Overtaken => RequesterAction::FastLoss,
        };
        self.flight.queue(psn);
        Some(Loss {
            action,
            psn,
            score: Some(Score::Lost(record.ev)),
            sample: self.sample(Signal::Loss(record.size), None),
        })
    }

    /// No packet's timer runs once every packet is SACKed, yet the ACK may be lost (RTO-8). Nor does
    /// one run for a packet that has no path, yet the retries must run out (MRC 7.4.2).
    fn run_qp_timer(&mut self, now: Time) -> Option<Psn> {
        let is_ack_owed = self.queue.issued_head().is_some_and(|head| {
            head.last_psn.is_after(self.acked) && !head.last_psn.is_after(self.flight.cack)
        });
        let oldest = self.queue.get(self.queue.head_id());
        let awaited =
            (oldest.map(|head| head.last_psn)).filter(|_| is_ack_owed || self.waiting_for_path);
        let (timers, retry) = (&mut self.timers, self.settings.retry);
        match (awaited, timers.ack_since) {
            (None, _) => (timers.ack_since, timers.ack_retries) = (None, 0),
            (_, None) => timers.ack_since = Some(now),
            (_, Some(since)) if !now.is_after(since + retry.wait(timers.ack_retries)) => {}
            _ if retry.is_spent(timers.ack_retries) => {
                self.fail(CompletionStatus::RetryExcErr, None);
                return awaited;
            }
            _ => {
                count_up(&mut timers.ack_retries);
                timers.nudge |= is_ack_owed;
                timers.ack_since = Some(now);
            }
        }
        None
    }
}
