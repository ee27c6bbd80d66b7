//! Sorts work requests by queue, and merges results, completions and events onto their ports.

use mrc_protocol::Bytes;
use mrc_protocol::requester::WorkRequest;
use mrc_registers::{Code, PostStatus, WorkOpcode};
use mrc_wire::Qpn;

use super::Shared;
use crate::event_queue::{HOST_PORT, QP_CONTROL, REQUESTER, RESPONDER, RETIRER};
use crate::parts::{Cycle, Queue, RoundRobin};
use crate::ports::{Completion, Event, PostResult, Work};
use crate::queues::Queues;
use crate::{Inputs, Outputs};

/// The bits that the port's opcode has.
const OPCODE_MASK: u8 = 0b11;

#[derive(Clone, Debug)]
pub struct HostPort {
    work: Queue<Work>,
    refusals: Queue<PostResult>,
    results: Merge<PostResult>,
    completions: Merge<Completion>,
    events: Merge<Event>,
}

impl HostPort {
    pub fn new() -> Self {
        Self {
            work: Queue::new(2),
            refusals: Queue::new(16),
            results: Merge::new(),
            completions: Merge::new(),
            events: Merge::new(),
        }
    }

    #[inline(never)]
    pub fn step(
        &mut self,
        shared: &Shared,
        queues: &mut Queues,
        inputs: &Inputs,
        outputs: &mut Outputs,
    ) {
        let cycle = shared.clock.cycle;
        let mut is_busy = inputs.work.is_some() || is_offering(outputs);
        if inputs.work.is_some() || self.work.has_entry(cycle) {
            self.work.accept(cycle, inputs.work);
            is_busy |= self.sort(shared, queues);
            outputs.work_ready = self.work.has_room(cycle + 1);
        }
        self.results.take(
            cycle,
            [
                &mut queues.requester_results,
                &mut queues.responder_results,
                &mut self.refusals,
            ],
        );
        self.completions.take(
            cycle,
            [
                &mut queues.requester_completions,
                &mut queues.retirer_completions,
            ],
        );
        self.events
            .take(cycle, [&mut queues.qp_events, &mut queues.ev_events]);
        self.results
            .port
            .drive(cycle, inputs.result_ready, &mut outputs.result);
        self.completions
            .port
            .drive(cycle, inputs.completion_ready, &mut outputs.completion);
        self.events
            .port
            .drive(cycle, inputs.event_ready, &mut outputs.event);
        if is_busy || is_offering(outputs) {
            let neighbours = REQUESTER | RESPONDER | RETIRER | QP_CONTROL;
            queues.wakeups.wake(cycle + 1, HOST_PORT | neighbours);
        }
    }

    /// Moves the oldest work request to its queue, or refuses it. Returns whether it moved.
    fn sort(&mut self, shared: &Shared, queues: &mut Queues) -> bool {
        let cycle = shared.clock.cycle;
        let Some(&work) = self.work.head(cycle) else {
            return false;
        };
        let qpn = Qpn::new(work.qpn);
        let refusal = |status| PostResult {
            status: status as u8,
            qpn: qpn.get(),
            wr_id: work.wr_id,
        };
        let moved = match (
            shared.slot(qpn),
            WorkOpcode::from_code(work.opcode & OPCODE_MASK),
        ) {
            (None, _) => offer(cycle, &mut self.refusals, refusal(PostStatus::BadQp)),
            (_, None) => offer(cycle, &mut self.refusals, refusal(PostStatus::BadOpcode)),
            (Some(slot), Some(WorkOpcode::Receive)) => {
                offer(cycle, &mut queues.receive_posts, (slot, work.wr_id))
            }
            (Some(slot), Some(opcode)) => {
                offer(cycle, &mut queues.posts, (slot, write(&work, opcode)))
            }
        };
        if moved {
            self.work.pop(cycle);
        }
        moved
    }
}

fn is_offering(outputs: &Outputs) -> bool {
    outputs.result.is_some() || outputs.completion.is_some() || outputs.event.is_some()
}

fn offer<T>(cycle: Cycle, queue: &mut Queue<T>, entry: T) -> bool {
    let has_room = queue.has_room(cycle);
    if has_room {
        queue.push(cycle, entry);
    }
    has_room
}

fn write(work: &Work, opcode: WorkOpcode) -> WorkRequest {
    WorkRequest {
        wr_id: work.wr_id,
        signalled: work.signalled,
        solicited: work.solicited,
        local_address: work.local_address,
        lkey: work.lkey,
        length: Bytes(work.length),
        remote_address: work.remote_address,
        rkey: work.rkey,
        immediate: (opcode == WorkOpcode::WriteImm).then_some(work.immediate),
    }
}

/// A port that several queues share.
#[derive(Clone, Debug)]
struct Merge<T> {
    arbiter: RoundRobin,
    port: Queue<T>,
}

impl<T> Merge<T> {
    fn new() -> Self {
        Self {
            arbiter: RoundRobin::default(),
            port: Queue::new(2),
        }
    }

    #[inline]
    fn take<const N: usize>(&mut self, cycle: Cycle, sources: [&mut Queue<T>; N]) {
        let waiting: [_; N] = std::array::from_fn(|index| (index, sources[index].has_entry(cycle)));
        if waiting.iter().any(|&(_, waits)| waits)
            && self.port.has_room(cycle)
            && let Some(granted) = self.arbiter.grant(waiting)
        {
            self.port.accept(cycle, sources[granted].pop(cycle));
        }
    }
}
