//! Tells a requester's idle steps from the others, and how long there will be no others.
//!
//! An *idle step* is a timer scan or a loss scan that finds nothing, or a turn to send that is
//! blocked. No pin shows one, and it sets nothing else in motion.

use mrc_protocol::Time;
use mrc_protocol::requester::PacketTimer;

use super::qp::{List, Qp, Source};
use crate::parts::{Clock, Cycle};

impl Qp {
    /// Takes in the step that the QP has just made, and says whether it was an idle step.
    /// `blocked_at` has the pool's free pages if it was a blocked turn to send.
    #[inline]
    pub fn note_step(
        &mut self,
        source: Source,
        blocked_at: Option<u32>,
        starts_loss_scan: bool,
        clock: &Clock,
    ) -> bool {
        let is_scan = matches!(source, Source::TimerScan | Source::List(List::LossScan));
        let is_idle = blocked_at.is_some() || is_scan && clock.cycle < self.scans_idle_until;
        self.blocked_at = blocked_at.or(self.blocked_at.filter(|_| is_idle));
        match source {
            _ if is_idle => {}
            Source::TimerScan if self.listed[List::LossScan as usize] => {}
            // This deadline costs a look at every packet, and more feedback would make it stale.
            Source::TimerScan if std::mem::take(&mut self.has_new_feedback) && starts_loss_scan => {
                self.scans_idle_until = 0
            }
            Source::TimerScan => {
                let deadline = self.next_deadline(starts_loss_scan, clock.now);
                self.scans_idle_until = deadline.map_or(Cycle::MAX, |it| clock.cycle_after(it));
            }
            _ => {
                self.scans_idle_until = 0;
                self.has_new_feedback |= matches!(source, Source::Feedback);
            }
        }
        is_idle
    }

    /// Takes in a step that took a page of records or gave one back, and so was not idle.
    pub fn note_change(&mut self) -> bool {
        (self.blocked_at, self.scans_idle_until) = (None, 0);
        false
    }

    /// Straight after a timer scan, with no earlier loss scan still due: the time until which scans
    /// will find nothing, if the QP is left alone. `None` is for ever.
    fn next_deadline(&self, starts_loss_scan: bool, now: Time) -> Option<Time> {
        let (qp, timers) = (&self.protocol, &self.protocol.timers);
        let packets = qp.packet_timers(now).map(|timer| match timer {
            PacketTimer::Running { until, .. } => until,
            PacketTimer::Expired | PacketTimer::Overtaken => Time(now.0.wrapping_sub(1)),
        });
        let first_loss = starts_loss_scan
            .then(|| packets.reduce(Time::sooner))
            .flatten();
        let deadlines = [
            timers.deadline,
            timers.recheck,
            qp.qp_timer_expiry(),
            first_loss,
        ];
        let soonest = deadlines.into_iter().flatten().reduce(Time::sooner);
        soonest.filter(|_| qp.is_ready())
    }
}

/// How long every QP will take nothing but idle steps.
#[derive(Clone, Debug, Default)]
pub(super) struct IdleUntil {
    /// The cycle that the last whole timer scan found, or 0 if something has happened since.
    pub cycle: Cycle,
    /// The cycle that the timer scan under way has found so far.
    so_far: Cycle,
    /// The last cycle in which a step, even an idle one, has an effect still to show.
    pub busy_through: Cycle,
}

impl IdleUntil {
    /// Takes in the step that `qp` has just made. `ends_scan` says that no slot of the timer scan
    /// is left.
    #[inline]
    pub fn note_step(&mut self, source: Source, was_idle: bool, ends_scan: bool, qp: &Qp) {
        self.busy_through = qp.idle_from;
        if let Source::TimerScan = source {
            self.so_far = match qp.id.slot {
                0 => qp.scans_idle_until,
                _ => qp.scans_idle_until.min(self.so_far),
            };
            if ends_scan {
                self.cycle = self.so_far;
            }
        } else if !was_idle {
            (self.so_far, self.cycle) = (0, 0);
        }
    }
}
