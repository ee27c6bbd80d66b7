//! Schedules the steps of every QP's requester.

mod chores;
mod step;

use mrc_protocol::{Set, requester as protocol};
use mrc_registers::EventKind;

use super::Shared;
use crate::Config;
use crate::agenda::*;
use crate::messages::{QpId, Slot};
use crate::parts::{Cycle, Queue, RoundRobin};
use crate::queues::{Queues, Taker};
pub use chores::Phase;
use chores::{Calm, Effect};
use step::Step;

/// Cycles in a step. As many steps can be under way, so each wants as many free places.
const STEP: usize = 6;
const TICKS_PER_SWEEP: u32 = 4;

#[derive(Clone, Copy, Debug)]
enum Source {
    Command,
    Feedback,
    Outcome,
    Post,
    List(List),
    Sweep,
    Window,
}

impl Source {
    /// The blocks that sleep on the queue which its step pops, and on those which it may push.
    fn neighbours(self) -> (Blocks, Blocks) {
        match self {
            Self::Feedback | Self::List(List::Walk) => (NOBODY, SPRAYER | CONGESTION),
            Self::Outcome => (SPRAYER, NOBODY),
            Self::Post => (HOST_PORT, HOST_PORT),
            Self::List(List::Send) => (NOBODY, PAYLOAD_FETCH),
            Self::List(List::Retire) => (NOBODY, HOST_PORT),
            Self::Window => (CONGESTION, NOBODY),
            Self::Command | Self::Sweep => (NOBODY, NOBODY),
        }
    }
}

/// In the arbiter's order.
const SOURCES: [Source; 9] = [
    Source::Command,
    Source::Feedback,
    Source::Outcome,
    Source::Post,
    Source::List(List::Send),
    Source::List(List::Retire),
    Source::List(List::Walk),
    Source::Sweep,
    Source::Window,
];

#[derive(Clone, Copy, Debug)]
enum List {
    Send,
    Retire,
    Walk,
}

#[derive(Clone, Debug)]
struct Qp {
    protocol: protocol::Requester,
    id: QpId,
    /// The first cycle in which its next step can begin.
    idle_from: Cycle,
    /// By [`List`].
    listed: [bool; 3],
    /// Before this cycle its sweeps and walks find nothing.
    calm_until: Cycle,
    /// Its last turn to send was blocked, and so will the next be.
    is_blocked: bool,
}

#[derive(Clone, Debug)]
pub struct Requester {
    qps: Vec<Qp>,
    arbiter: RoundRobin,
    /// By [`List`].
    lists: [Queue<Slot>; 3],
    /// The next slot of the sweep under way.
    sweep: Option<Slot>,
    calm: Calm,
}

impl Requester {
    pub fn new(config: &Config) -> Self {
        let lists = std::array::from_fn(|_| Queue::new(config.qps));
        Self {
            qps: Vec::new(),
            arbiter: RoundRobin::default(),
            lists,
            sweep: None,
            calm: Calm::default(),
        }
    }

    #[inline(never)]
    pub fn step(&mut self, shared: &Shared, queues: &mut Queues) {
        let cycle = shared.clock.cycle;
        let starts_sweep = shared.clock.is_tick()
            && cycle == self.next_sweep(shared)
            && shared.qp_limit > 0
            && self.sweep.is_none();
        if let Some((source, slot)) = self.arbitrate(cycle, queues) {
            self.run(source, slot, shared, queues);
        }
        if starts_sweep {
            self.sweep = Some(0);
            queues.agenda.wake(cycle + 1, REQUESTER);
        }
    }

    /// The next tick cycle in which a sweep may start.
    pub fn next_sweep(&self, shared: &Shared) -> Cycle {
        let clock = &shared.clock;
        clock.tick(TICKS_PER_SWEEP - 1 - clock.now.0 % TICKS_PER_SWEEP)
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
        Some((SOURCES[granted], slots[granted]))
    }

    /// The sources that have an entry, by their places in [`SOURCES`].
    #[inline]
    fn waiting(&self, cycle: Cycle, queues: &Queues) -> Set {
        let [sends, retires, walks] = &self.lists;
        Set::from([
            queues.command.waiting(cycle, Taker::Requester).is_some(),
            queues.feedback.has_entry(cycle),
            queues.outcomes.has_entry(cycle),
            queues.posts.has_entry(cycle),
            sends.has_entry(cycle),
            retires.has_entry(cycle),
            walks.has_entry(cycle),
            self.sweep.is_some(),
            queues.windows.has_entry(cycle),
        ])
    }

    /// The slot for which `source` has a step, if there is room for what that may push.
    #[inline(never)]
    fn candidate(&self, source: Source, cycle: Cycle, queues: &Queues) -> Option<Slot> {
        let slot = match source {
            Source::Command => queues.command.waiting(cycle, Taker::Requester)?,
            Source::Feedback => queues.feedback.head(cycle)?.0.slot,
            Source::Outcome => queues.outcomes.head(cycle)?.0.slot,
            Source::Post => queues.posts.head(cycle)?.0,
            Source::List(list) => *self.lists[list as usize].head(cycle)?,
            Source::Sweep => self.sweep?,
            Source::Window => queues.windows.head(cycle)?.0.slot,
        };
        let has_room = match source {
            Source::Feedback | Source::List(List::Walk) => {
                queues.scores.has_free(cycle, STEP) && queues.samples.has_free(cycle, STEP)
            }
            Source::Post => queues.requester_results.has_free(cycle, STEP),
            Source::List(List::Send) => queues.fetches.has_free(cycle, STEP),
            Source::List(List::Retire) => queues.requester_completions.has_free(cycle, STEP),
            _ => true,
        };
        has_room.then_some(slot)
    }

    #[inline(never)]
    fn run(&mut self, source: Source, slot: Slot, shared: &Shared, queues: &mut Queues) {
        let cycle = shared.clock.cycle;
        let last = cycle + STEP as Cycle - 1;
        if usize::from(slot) == self.qps.len() {
            self.qps.push(Qp {
                protocol: protocol::Requester::new(shared.config.window, shared.config.sends),
                id: QpId {
                    slot,
                    generation: 0,
                },
                idle_from: 0,
                listed: [false; 3],
                calm_until: 0,
                is_blocked: false,
            });
        }
        let qp = &mut self.qps[usize::from(slot)];
        qp.idle_from = last + 1;
        queues.agenda.wake_for_chore(cycle + 1, REQUESTER);
        queues.agenda.wake_for_chore(last + 1, REQUESTER);
        if let Source::List(list) = source {
            self.lists[list as usize].pop(cycle);
            qp.listed[list as usize] = false;
        }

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
            Source::List(List::Walk) => step.walk(),
            Source::Sweep => {
                self.sweep = shared.slot_after(slot);
                step.sweep();
            }
            Source::Window => step.window(),
        }

        let blocked = step.blocked;
        let ends_sweep = self.sweep.is_none();
        if self
            .calm
            .note(source, blocked, ends_sweep, qp, &shared.clock)
            == Effect::Some
        {
            let (writers, readers) = source.neighbours();
            queues.agenda.wake(cycle + 1, writers);
            queues.agenda.wake(last + 1, readers);
        }

        let sends = !blocked && qp.protocol.wants_to_send();
        let due = qp.protocol.poll();
        if due.report || due.report_mpr_zero {
            let kind = match due.report {
                true => EventKind::QpFatal,
                false => EventKind::PeerMprZero,
            };
            queues.reports.requester.push(last, (qp.id, kind));
            queues.agenda.wake(last + 1, QP_CONTROL);
        }
        for (list, wanted) in [
            (List::Send, sends),
            (List::Retire, due.retire),
            (List::Walk, due.walk),
        ] {
            if wanted && !std::mem::replace(&mut qp.listed[list as usize], true) {
                self.lists[list as usize].push(last, slot);
            }
        }
    }
}
