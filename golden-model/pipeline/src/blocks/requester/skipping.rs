//! The requester's part in fast-forwarding. Its [idle steps](super::idle) repeat themselves in
//! time, so whole periods of them can be skipped.

use mrc_protocol::{Ticks, Time};
use mrc_wire::Psn;

use super::qp::{List, Qp, SOURCES, Source};
use super::{Requester, STEP};
use crate::blocks::Shared;
use crate::messages::Slot;
use crate::parts::{Clock, Cycle, RoundRobin};
use crate::queues::Queues;

/// Where a QP is in its loss scans. Until its next deadline, a QP goes on alike from any two times
/// at which this is equal.
#[derive(Debug, PartialEq, Eq)]
struct TimerPhase {
    deadline: Option<Time>,
    recheck_in: Option<Ticks>,
    loss_scan_psn: Psn,
}

impl TimerPhase {
    /// The phase of `qp` at `now`; `None` outside RTS, where no timer runs.
    fn of(qp: &Qp, now: Time) -> Option<Self> {
        let timers = &qp.protocol.timers;
        qp.protocol.is_ready().then(|| Self {
            deadline: timers.deadline,
            recheck_in: timers.recheck.map(|recheck| recheck.since(now)),
            loss_scan_psn: timers.loss_scan_psn,
        })
    }
}

/// All the state that idle steps change, with times counted from the present.
#[derive(Debug, PartialEq, Eq)]
pub struct IdleState {
    arbiter: RoundRobin,
    is_feedbacks_turn: bool,
    timer_scan: Option<Slot>,
    lists: [Vec<(Cycle, Slot)>; 3],
    qps: Vec<(Cycle, Option<TimerPhase>)>,
}

impl Requester {
    /// For a quiescent NIC, the first cycle in which a step might not be an idle one.
    pub fn next_active_cycle(&self, shared: &Shared, queues: &Queues) -> Cycle {
        let cycle = shared.clock.cycle;
        let [sends, _, loss_scans] = &self.lists;
        let free = self.pool.settled_free();
        let is_blocked = |(_, &slot): (_, &Slot)| {
            free.is_some() && self.qps[usize::from(slot)].blocked_at == free
        };
        // A step may be kept waiting by an idle step of its QP.
        let has_work = |source| match source {
            Source::TimerScan | Source::List(List::LossScan) => false,
            Source::List(List::Send) => {
                queues.fetches.has_free(cycle, STEP) && !sends.waits(cycle).all(is_blocked)
            }
            _ => self.candidate(source, cycle, queues).is_some(),
        };
        if SOURCES.into_iter().any(has_work) {
            cycle
        } else if shared.qp_limit == 0 {
            Cycle::MAX
        } else if self.timer_scan.is_none() && loss_scans.is_empty() {
            self.idle.cycle.max(self.next_timer_scan(shared))
        } else {
            self.idle.cycle
        }
    }

    /// Whether the requester has no step, not even an idle one, before the next timer scan.
    pub fn is_idle(&self, cycle: Cycle) -> bool {
        self.idle.busy_through < cycle
    }

    pub fn idle_state(&self, clock: &Clock) -> IdleState {
        let (cycle, now) = (clock.cycle, clock.now);
        let qps = self.qps.iter();
        let qps = qps.map(|qp| (qp.idle_from.saturating_sub(cycle), TimerPhase::of(qp, now)));
        let lists = self.lists.each_ref();
        IdleState {
            arbiter: self.arbiter,
            is_feedbacks_turn: self.is_feedbacks_turn,
            timer_scan: self.timer_scan,
            lists: lists.map(|list| {
                list.waits(cycle)
                    .map(|(wait, &slot)| (wait, slot))
                    .collect()
            }),
            qps: qps.collect(),
        }
    }

    /// Keeps the [`IdleState`] as it is while the clock jumps by `cycles`, which make `ticks`.
    pub fn fast_forward(&mut self, cycles: Cycle, ticks: u64) {
        self.idle.busy_through += cycles;
        self.lists.iter_mut().for_each(|list| list.postpone(cycles));
        for qp in &mut self.qps {
            qp.idle_from += cycles;
            let timers = &mut qp.protocol.timers;
            timers.recheck = timers.recheck.map(|it| it + Ticks(ticks as u32));
        }
    }
}
