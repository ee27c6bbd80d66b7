//! Schedules the steps of every QP's requester.

mod idle;
mod pool;
mod qp;
mod skipping;
mod state_trace;
mod step;
#[cfg(test)]
mod tests;

use mrc_protocol::Set;
use mrc_registers::EventKind;

use super::Shared;
use crate::Config;
use crate::event_queue::*;
use crate::messages::Slot;
use crate::parts::{Cycle, Queue, RoundRobin};
use crate::queues::{Queues, Recipient};
use idle::IdleUntil;
use pool::RecordPool;
use qp::{List, Qp, SOURCES, Source};
pub use skipping::IdleState;
use step::Step;

/// Cycles in a step. As many steps can be under way, so each needs room for as many entries.
const STEP: usize = 6;
const TICKS_PER_TIMER_SCAN: u32 = 4;

#[derive(Clone, Debug)]
pub struct Requester {
    qps: Vec<Qp>,
    arbiter: RoundRobin,
    /// The loss scan has had a step since feedback last did.
    is_feedbacks_turn: bool,
    /// The slots that wait for each kind of step, indexed by [`List`].
    lists: [Queue<Slot>; 3],
    /// The next slot of the timer scan under way.
    timer_scan: Option<Slot>,
    pool: RecordPool,
    idle: IdleUntil,
}

impl Requester {
    pub fn new(config: &Config) -> Self {
        let lists = std::array::from_fn(|_| Queue::new(config.qps));
        Self {
            qps: Vec::new(),
            arbiter: RoundRobin::default(),
            is_feedbacks_turn: false,
            lists,
            timer_scan: None,
            pool: RecordPool::new(config.records),
            idle: IdleUntil::default(),
        }
    }

    #[inline(never)]
    pub fn step(&mut self, shared: &Shared, queues: &mut Queues) {
        let cycle = shared.clock.cycle;
        let starts_timer_scan = shared.clock.is_tick()
            && cycle == self.next_timer_scan(shared)
            && shared.qp_limit > 0
            && self.timer_scan.is_none();
        if let Some((source, slot)) = self.arbitrate(cycle, queues) {
            self.run(source, slot, shared, queues);
        }
        if starts_timer_scan {
            self.timer_scan = Some(0);
            queues.wakeups.wake(cycle + 1, REQUESTER);
        }
    }

    /// The next tick cycle in which a timer scan may start.
    pub fn next_timer_scan(&self, shared: &Shared) -> Cycle {
        let clock = &shared.clock;
        clock.tick(TICKS_PER_TIMER_SCAN - 1 - clock.now.0 % TICKS_PER_TIMER_SCAN)
    }

    fn arbitrate(&mut self, cycle: Cycle, queues: &Queues) -> Option<(Source, Slot)> {
        let mut eligible = self.waiting(cycle, queues);
        let mut slots = [0; SOURCES.len()];
        for index in eligible.members() {
            let slot = self.candidate(SOURCES[usize::from(index)], cycle, queues);
            let is_idle = |&slot: &Slot| {
                let qp = self.qps.get(usize::from(slot));
                qp.is_none_or(|qp| qp.idle_from <= cycle)
            };
            match slot.filter(is_idle) {
                Some(slot) => slots[usize::from(index)] = slot,
                None => eligible.set(index, false),
            }
        }
        if eligible.is_empty() || !queues.reports.requester.has_free(cycle, STEP) {
            return None;
        }
        let granted = usize::from(self.arbiter.grant_among(eligible)?);
        match SOURCES[granted] {
            Source::Feedback => self.is_feedbacks_turn = false,
            Source::List(List::LossScan) => self.is_feedbacks_turn = true,
            _ => {}
        }
        Some((SOURCES[granted], slots[granted]))
    }

    /// The sources that have an entry, by their indices in [`SOURCES`].
    #[inline]
    fn waiting(&self, cycle: Cycle, queues: &Queues) -> Set {
        let [sends, retires, loss_scans] = &self.lists;
        Set::from([
            queues
                .command
                .waiting(cycle, Recipient::Requester)
                .is_some(),
            queues.feedback.has_entry(cycle),
            queues.outcomes.has_entry(cycle),
            queues.posts.has_entry(cycle),
            sends.has_entry(cycle),
            retires.has_entry(cycle),
            loss_scans.has_entry(cycle),
            self.timer_scan.is_some(),
            queues.windows.has_entry(cycle),
        ])
    }

    /// The slot for which `source` has a step, if there is room for what that may push.
    #[inline(never)]
    fn candidate(&self, source: Source, cycle: Cycle, queues: &Queues) -> Option<Slot> {
        let slot = match source {
            Source::Command => queues.command.waiting(cycle, Recipient::Requester)?,
            Source::Feedback => queues.feedback.head(cycle)?.0.slot,
            Source::Outcome => queues.outcomes.head(cycle)?.0.slot,
            Source::Post => queues.posts.head(cycle)?.0,
            Source::List(list) => *self.lists[list as usize].head(cycle)?,
            Source::TimerScan => self.timer_scan?,
            Source::Window => queues.windows.head(cycle)?.0.slot,
        };
        let has_room = match source {
            Source::Feedback | Source::List(List::LossScan) => {
                let places = STEP + usize::from(self.is_out_of_turn(source, cycle, queues));
                queues.scores.has_free(cycle, places) && queues.samples.has_free(cycle, places)
            }
            Source::Post => queues.requester_results.has_free(cycle, STEP),
            Source::List(List::Send) => queues.fetches.has_free(cycle, STEP),
            Source::List(List::Retire) => queues.requester_completions.has_free(cycle, STEP),
            _ => true,
        };
        has_room.then_some(slot)
    }

    /// Whether feedback or the loss scan, as `source` says, must leave the last place to the other.
    fn is_out_of_turn(&self, source: Source, cycle: Cycle, queues: &Queues) -> bool {
        let loss_scans = &self.lists[List::LossScan as usize];
        match source {
            Source::Feedback => !self.is_feedbacks_turn && loss_scans.has_entry(cycle),
            _ => self.is_feedbacks_turn && queues.feedback.has_entry(cycle),
        }
    }

    #[inline(never)]
    fn run(&mut self, source: Source, slot: Slot, shared: &Shared, queues: &mut Queues) {
        let cycle = shared.clock.cycle;
        let last = cycle + STEP as Cycle - 1;
        if usize::from(slot) == self.qps.len() {
            self.qps.push(Qp::new(slot, &shared.config));
        }
        let qp = &mut self.qps[usize::from(slot)];
        qp.idle_from = last + 1;
        queues.wakeups.wake_for_idle_step(cycle + 1, REQUESTER);
        queues.wakeups.wake_for_idle_step(last + 1, REQUESTER);
        if let Source::List(list) = source {
            self.lists[list as usize].pop(cycle);
            qp.listed[list as usize] = false;
        }

        let traced_step = state_trace::step_code(source, cycle, queues);
        let (pool, pages) = (self.pool.level(cycle), qp.protocol.pages());
        qp.protocol.see_pool(pool);
        let mut step = Step {
            qp,
            shared,
            queues,
            last,
            blocked: false,
        };
        match source {
            Source::Command => step.command(),
            Source::Feedback => step.feedback(),
            Source::Outcome => step.outcome(),
            Source::Post => step.post(),
            Source::List(List::Send) => step.send(),
            Source::List(List::Retire) => step.retire(),
            Source::List(List::LossScan) => step.loss_scan(),
            Source::TimerScan => {
                self.timer_scan = shared.slot_after(slot);
                step.timer_scan();
            }
            Source::Window => step.window(),
        }

        let (blocked, due) = (step.blocked, qp.protocol.poll());
        self.pool.note_step(last, pages, qp.protocol.pages());
        let was_idle = match pages == qp.protocol.pages() {
            true => qp.note_step(
                source,
                blocked.then_some(pool.free),
                due.loss_scan,
                &shared.clock,
            ),
            false => qp.note_change(),
        };
        (self.idle).note_step(source, was_idle, self.timer_scan.is_none(), qp);
        if !was_idle {
            let (writers, readers) = source.neighbours();
            queues.wakeups.wake(cycle + 1, writers);
            queues.wakeups.wake(last + 1, readers);
        }

        let sends = !blocked && qp.protocol.wants_to_send();
        if due.report_failure || due.report_mpr_zero {
            let kind = match due.report_failure {
                true => EventKind::QpFatal,
                false => EventKind::PeerMprZero,
            };
            queues.reports.requester.push(last, (qp.id, kind));
            queues.wakeups.wake(last + 1, QP_CONTROL);
        }
        for (list, wanted) in [
            (List::Send, sends),
            (List::Retire, due.retire),
            (List::LossScan, due.loss_scan),
        ] {
            if wanted && !std::mem::replace(&mut qp.listed[list as usize], true) {
                self.lists[list as usize].push(last, slot);
            }
        }
        if let Some((step, tracer)) = traced_step.zip(queues.state_trace.as_mut()) {
            qp.trace_state(step, shared.clock.now, tracer.at(last));
        }
    }
}
