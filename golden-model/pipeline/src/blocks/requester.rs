//! Schedules the steps of every QP's requester.

use mrc_protocol::nscc::Sample;
use mrc_protocol::path_scorer::Score;
use mrc_protocol::requester::{self as protocol, Handled, Sending};
use mrc_registers::{EventKind, PostStatus, RequesterAction, WorkOpcode};
use mrc_wire::Psn;

use super::Shared;
use crate::Config;
use crate::messages::{Command, Feedback, QpId, Slot};
use crate::parts::{Cycle, Queue, RoundRobin};
use crate::ports::{Completion, NackTrace, PostResult, RequesterTrace};
use crate::queues::{Queues, Taker};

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
}

#[derive(Clone, Debug)]
pub struct Requester {
    qps: Vec<Qp>,
    arbiter: RoundRobin,
    /// By [`List`].
    lists: [Queue<Slot>; 3],
    /// The next slot of the sweep under way.
    sweep: Option<Slot>,
    /// Before this cycle a sweep would find nothing to do, as far as the last one could tell.
    calm_until: Cycle,
}

impl Requester {
    pub fn new(config: &Config) -> Self {
        let lists = std::array::from_fn(|_| Queue::new(config.qps));
        Self {
            qps: Vec::new(),
            arbiter: RoundRobin::default(),
            lists,
            sweep: None,
            calm_until: 0,
        }
    }

    #[inline]
    pub fn step(&mut self, shared: &Shared, queues: &mut Queues) {
        let cycle = shared.clock.cycle;
        let starts_sweep = shared.clock.is_tick()
            && cycle == self.next_sweep(shared)
            && shared.qp_limit > 0
            && self.sweep.is_none();
        let has_work = self.sweep.is_some()
            || self.lists.iter().any(|list| list.has_entry(cycle))
            || queues.feedback.has_entry(cycle)
            || queues.outcomes.has_entry(cycle)
            || queues.windows.has_entry(cycle)
            || queues.posts.has_entry(cycle)
            || queues.command.waiting(cycle, Taker::Requester).is_some();
        if has_work && let Some((source, slot)) = self.arbitrate(cycle, queues) {
            self.run(source, slot, shared, queues);
        }
        if starts_sweep {
            self.sweep = Some(0);
        }
    }

    /// The next tick cycle in which a sweep may start.
    pub fn next_sweep(&self, shared: &Shared) -> Cycle {
        let clock = &shared.clock;
        clock.tick(TICKS_PER_SWEEP - 1 - clock.now.0 % TICKS_PER_SWEEP)
    }

    /// For a NIC at rest, the first cycle in which a sweep might find something to do.
    pub fn next_alarm(&self, shared: &Shared) -> Cycle {
        match shared.qp_limit {
            0 => Cycle::MAX,
            _ => self.calm_until.max(self.next_sweep(shared)),
        }
    }

    fn arbitrate(&mut self, cycle: Cycle, queues: &Queues) -> Option<(Source, Slot)> {
        if !queues.reports.requester.has_free(cycle, STEP) {
            return None;
        }
        let listed = |list: List| self.lists[list as usize].head(cycle).copied();
        let news_fits =
            |_: &Slot| queues.scores.has_free(cycle, STEP) && queues.samples.has_free(cycle, STEP);
        let feedback = queues.feedback.head(cycle).map(|&(slot, _)| slot);
        let post = queues.posts.head(cycle).map(|&(slot, _)| slot);
        let source = |source, slot: Option<Slot>| {
            let is_idle = |slot: Slot| {
                self.qps
                    .get(usize::from(slot))
                    .is_none_or(|qp| qp.idle_from <= cycle)
            };
            (
                (source, slot.unwrap_or_default()),
                slot.is_some_and(is_idle),
            )
        };
        self.arbiter.grant([
            source(
                Source::Command,
                queues.command.waiting(cycle, Taker::Requester),
            ),
            source(Source::Feedback, feedback.filter(news_fits)),
            source(
                Source::Outcome,
                queues.outcomes.head(cycle).map(|(qp, ..)| qp.slot),
            ),
            source(
                Source::Post,
                post.filter(|_| queues.requester_results.has_free(cycle, STEP)),
            ),
            source(
                Source::List(List::Send),
                listed(List::Send).filter(|_| queues.fetches.has_free(cycle, STEP)),
            ),
            source(
                Source::List(List::Retire),
                listed(List::Retire).filter(|_| queues.requester_completions.has_free(cycle, STEP)),
            ),
            source(
                Source::List(List::Walk),
                listed(List::Walk).filter(news_fits),
            ),
            source(Source::Sweep, self.sweep),
            source(
                Source::Window,
                queues.windows.head(cycle).map(|(qp, _)| qp.slot),
            ),
        ])
    }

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
            });
        }
        let qp = &mut self.qps[usize::from(slot)];
        qp.idle_from = last + 1;
        queues.motion.until(qp.idle_from);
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
        if let Source::Sweep = source {
            let so_far = if slot == 0 {
                Cycle::MAX
            } else {
                self.calm_until
            };
            let alarms = qp.protocol.alarms().map(|it| shared.clock.cycle_after(it));
            self.calm_until = alarms.fold(so_far, Cycle::min);
        } else if !blocked {
            // Each sweep gives a blocked QP another turn to send, which changes nothing.
            self.calm_until = 0;
        }

        let sends = !blocked && qp.protocol.wants_to_send();
        let due = qp.protocol.poll();
        if due.report {
            queues
                .reports
                .requester
                .push(last, (qp.id, EventKind::QpFatal));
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

/// One step of one QP.
struct Step<'a> {
    qp: &'a mut Qp,
    shared: &'a Shared,
    queues: &'a mut Queues,
    /// The cycle of its pushes.
    last: Cycle,
    blocked: bool,
}

impl Step<'_> {
    fn command(&mut self) {
        match self
            .queues
            .command
            .take(self.shared.clock.cycle, Taker::Requester)
            .1
        {
            Command::Reset { generation } => {
                self.qp.id.generation = generation;
                self.qp.protocol.reset();
            }
            Command::Rts { sending, .. } => self.qp.protocol.start(sending),
            Command::Error => self.qp.protocol.stop(),
            _ => {}
        }
    }

    fn feedback(&mut self) {
        let (protocol, now) = (&mut self.qp.protocol, self.shared.clock.now);
        let Some((slot, feedback)) = self.queues.feedback.pop(self.shared.clock.cycle) else {
            return;
        };
        match feedback {
            Feedback::Sack {
                seth,
                cc_state,
                rtx,
            } => {
                let Handled {
                    verdict,
                    score,
                    sample,
                } = protocol.handle_sack(&seth, &cc_state, rtx, now);
                self.pass_on(score, sample);
                self.trace(verdict, seth.cack_psn);
            }
            Feedback::Ack(bth, aeth) => {
                let action = protocol.handle_ack(&bth, aeth, now);
                self.trace(action, bth.psn);
            }
            Feedback::Nack { neth, rtx } => match protocol.handle_nack(&neth, rtx, now) {
                None => self.trace(RequesterAction::Ignored, neth.nack_psn),
                Some(Handled {
                    verdict,
                    score,
                    sample,
                }) => {
                    self.pass_on(score, sample);
                    self.queues.trace.at(self.last).nack = Some(NackTrace {
                        verdict: verdict as u8,
                        qp: slot,
                        psn: neth.nack_psn.get(),
                    });
                }
            },
        }
    }

    fn outcome(&mut self) {
        let clock = &self.shared.clock;
        if let Some((id, psn, outcome)) = self.queues.outcomes.pop(clock.cycle)
            && id == self.qp.id
            && let Some(action) = self.qp.protocol.handle_outcome(psn, outcome, clock.now)
        {
            self.trace(action, psn);
        }
    }

    fn post(&mut self) {
        let Some((slot, work)) = self.queues.posts.pop(self.shared.clock.cycle) else {
            return;
        };
        let status = self.qp.protocol.post(work, &self.shared.regions);
        let result = PostResult {
            status: status as u8,
            qpn: self.shared.qpn(slot).get(),
            wr_id: work.wr_id,
        };
        self.queues.requester_results.push(self.last, result);
        let action = match status {
            PostStatus::Accepted => RequesterAction::Posted,
            _ => RequesterAction::Refused,
        };
        self.trace(action, Psn::default());
    }

    fn send(&mut self) {
        match self.qp.protocol.send() {
            Sending::Packet(action, packet) => {
                self.queues.fetches.push(self.last, (self.qp.id, packet));
                self.trace(action, packet.psn);
            }
            Sending::Nothing => {}
            Sending::Blocked => self.blocked = true,
            Sending::Failed(psn) => self.trace(RequesterAction::Failed, psn),
        }
    }

    fn retire(&mut self) {
        let Some(retired) = self.qp.protocol.retire() else {
            return;
        };
        if retired.is_reported() {
            let opcode = retired
                .work
                .immediate
                .map_or(WorkOpcode::Write, |_| WorkOpcode::WriteImm);
            let completion = Completion {
                status: retired.status as u8,
                opcode: opcode as u8,
                qpn: self.shared.qpn(self.qp.id.slot).get(),
                wr_id: retired.work.wr_id,
                length: retired.work.length.0,
                ..Completion::default()
            };
            self.queues
                .requester_completions
                .push(self.last, completion);
        }
        self.trace(RequesterAction::Completed, Psn::default());
    }

    fn walk(&mut self) {
        if let Some(loss) = self.qp.protocol.walk(self.shared.clock.now) {
            self.pass_on(loss.score, loss.sample);
            self.trace(loss.action, loss.psn);
        }
    }

    fn sweep(&mut self) {
        let is_walking = self.qp.listed[List::Walk as usize];
        if let Some(psn) = self.qp.protocol.sweep(self.shared.clock.now, is_walking) {
            self.trace(RequesterAction::GaveUp, psn);
        }
    }

    fn window(&mut self) {
        if let Some((id, cwnd)) = self.queues.windows.pop(self.shared.clock.cycle)
            && id == self.qp.id
        {
            self.qp.protocol.set_cwnd(cwnd);
        }
    }

    fn pass_on(&mut self, score: Option<Score>, sample: Option<Sample>) {
        if let Some(sample) = sample {
            self.queues.samples.push(self.last, (self.qp.id, sample));
        }
        if let Some(score) = score {
            self.queues.scores.push(self.last, (self.qp.id, score));
        }
    }

    fn trace(&mut self, action: RequesterAction, psn: Psn) {
        self.queues.trace.at(self.last).requester = Some(RequesterTrace {
            action: action as u8,
            qp: self.qp.id.slot,
            psn: psn.get(),
            cack: self.qp.protocol.cack().get(),
            inflight: self.qp.protocol.inflight().cast_unsigned(),
        });
    }
}
