//! The steps that a requester goes on taking while it waits, and that no pin shows.
//!
//! A *chore* is a sweep or a walk that finds nothing, or a turn to send that is blocked. Chores
//! set nothing else in motion, and in time they repeat themselves, so they can be leapt over.

use mrc_protocol::Ticks;
use mrc_protocol::requester::Gait;

use super::{List, Qp, Requester, SOURCES, STEP, Source};
use crate::blocks::Shared;
use crate::messages::Slot;
use crate::parts::{Clock, Cycle, RoundRobin};
use crate::queues::Queues;

/// What a step did that matters beyond the timing of other steps.
#[derive(PartialEq, Eq)]
pub(super) enum Effect {
    None,
    Some,
}

/// How long every QP will have nothing but chores.
#[derive(Clone, Debug, Default)]
pub(super) struct Calm {
    /// As the last whole sweep found, unless something has happened since.
    until: Cycle,
    /// The same for the sweep under way.
    so_far: Cycle,
    /// The last cycle in which a step, be it a chore, has an effect still to show.
    busy_through: Cycle,
}

impl Calm {
    /// Takes in the step that `qp` has just made.
    #[inline]
    pub fn note(
        &mut self,
        source: Source,
        was_blocked: bool,
        ends_sweep: bool,
        qp: &mut Qp,
        clock: &Clock,
    ) -> Effect {
        self.busy_through = qp.idle_from;
        let is_timer = matches!(source, Source::Sweep | Source::List(List::Walk));
        let is_chore = was_blocked || is_timer && clock.cycle < qp.calm_until;
        qp.is_blocked = was_blocked || is_chore && qp.is_blocked;
        if let Source::Sweep = source {
            if !is_chore && !qp.listed[List::Walk as usize] {
                let alarm = qp.protocol.alarm(clock.now);
                qp.calm_until = alarm.map_or(Cycle::MAX, |alarm| clock.cycle_after(alarm));
            }
            self.so_far = match qp.id.slot {
                0 => qp.calm_until,
                _ => qp.calm_until.min(self.so_far),
            };
            if ends_sweep {
                self.until = self.so_far;
            }
        } else if !is_chore {
            (qp.calm_until, self.so_far, self.until) = (0, 0, 0);
        }
        if is_chore { Effect::None } else { Effect::Some }
    }
}

/// All that chores change, with times counted from the present.
#[derive(Debug, PartialEq, Eq)]
pub struct Phase {
    arbiter: RoundRobin,
    sweep: Option<Slot>,
    lists: [Vec<(Cycle, Slot)>; 3],
    qps: Vec<(Cycle, Option<Gait>)>,
}

impl Requester {
    /// For a NIC at rest, the first cycle in which a step might be more than a chore.
    pub fn next_alarm(&self, shared: &Shared, queues: &Queues) -> Cycle {
        let cycle = shared.clock.cycle;
        let [sends, _, walks] = &self.lists;
        let is_blocked = |(_, &slot): (_, &Slot)| self.qps[usize::from(slot)].is_blocked;
        // A step may be kept waiting by a chore of its QP.
        let has_more_than_chores = |source| match source {
            Source::Sweep | Source::List(List::Walk) => false,
            Source::List(List::Send) => {
                queues.fetches.has_free(cycle, STEP) && !sends.waits(cycle).all(is_blocked)
            }
            _ => self.candidate(source, cycle, queues).is_some(),
        };
        if SOURCES.into_iter().any(has_more_than_chores) {
            cycle
        } else if shared.qp_limit == 0 {
            Cycle::MAX
        } else if self.sweep.is_none() && walks.is_empty() {
            self.calm.until.max(self.next_sweep(shared))
        } else {
            self.calm.until
        }
    }

    /// Whether it has no chore to do before the next sweep.
    pub fn is_still(&self, cycle: Cycle) -> bool {
        self.calm.busy_through < cycle
    }

    pub fn phase(&self, clock: &Clock) -> Phase {
        let (cycle, now) = (clock.cycle, clock.now);
        let qps = self.qps.iter();
        let qps = qps.map(|qp| (qp.idle_from.saturating_sub(cycle), qp.protocol.gait(now)));
        let lists = self.lists.each_ref();
        Phase {
            arbiter: self.arbiter,
            sweep: self.sweep,
            lists: lists.map(|list| {
                list.waits(cycle)
                    .map(|(wait, &slot)| (wait, slot))
                    .collect()
            }),
            qps: qps.collect(),
        }
    }

    /// Keeps the phase as it is while the clock leaps.
    pub fn leap(&mut self, cycles: Cycle, ticks: u64) {
        self.calm.busy_through += cycles;
        self.lists.iter_mut().for_each(|list| list.postpone(cycles));
        for qp in &mut self.qps {
            qp.idle_from += cycles;
            qp.protocol.leap(Ticks(ticks as u32));
        }
    }
}
