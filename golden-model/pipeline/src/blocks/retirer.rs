//! Holds back ACKs and completions until the memory writes that they vouch for are done (RSP-12).

use mrc_registers::{CompletionStatus, EventKind, WorkOpcode};

use super::Shared;
use crate::event_queue::{HOST_PORT, QP_CONTROL, RESPONDER, RETIRER, SPRAYER};
use crate::messages::Pending;
use crate::parts::{Cycle, Queue};
use crate::ports::{Completion, WriteResponse};
use crate::queues::Queues;
use crate::{Config, Inputs};

const STEP: Cycle = 2;

/// The completion of a receive that no WriteIMM used.
pub fn flushed(qpn: u32, wr_id: u64) -> Completion {
    Completion {
        status: CompletionStatus::WrFlushErr as u8,
        opcode: WorkOpcode::Receive as u8,
        qpn,
        wr_id,
        ..Completion::default()
    }
}

#[derive(Clone, Debug)]
pub struct Retirer {
    idle_from: Cycle,
    write_responses: Queue<WriteResponse>,
    /// For each slot, whether a write has failed, so that nothing after it may claim success.
    poisoned: Box<[bool]>,
}

impl Retirer {
    pub fn new(config: &Config) -> Self {
        Self {
            idle_from: 0,
            write_responses: Queue::new(4 * config.reads),
            poisoned: vec![false; config.qps].into(),
        }
    }

    #[inline(never)]
    pub fn step(&mut self, shared: &Shared, queues: &mut Queues, inputs: &Inputs) {
        let cycle = shared.clock.cycle;
        if inputs.write_response.is_some() {
            queues.answered.writes += 1;
            self.write_responses.accept(cycle, inputs.write_response);
            queues.wakeups.wake(cycle + 1, RETIRER);
        }
        if let Some(head) = queues.pending.head(cycle)
            && self.idle_from <= cycle
            && (self.write_responses.has_entry(cycle) || !matches!(head, Pending::Write(_)))
            && queues.acks.has_room(cycle)
            && queues.retirer_completions.has_room(cycle)
            && queues.reports.retirer.has_room(cycle)
            && let Some(entry) = queues.pending.pop(cycle)
        {
            self.idle_from = cycle + STEP;
            queues.wakeups.wake(cycle + 1, RESPONDER);
            queues.wakeups.wake(self.idle_from, RETIRER);
            self.retire(entry, cycle, queues);
        }
    }

    fn retire(&mut self, entry: Pending, cycle: Cycle, queues: &mut Queues) {
        let last = cycle + STEP - 1;
        let reader = match entry {
            Pending::Completion(..) => HOST_PORT,
            _ => SPRAYER,
        };
        queues.wakeups.wake(last + 1, reader);
        match entry {
            Pending::Reset(slot) => self.poisoned[usize::from(slot)] = false,
            Pending::Write(nack) => {
                let failed = self
                    .write_responses
                    .pop(cycle)
                    .is_some_and(|response| response.error);
                if failed && !std::mem::replace(&mut self.poisoned[usize::from(nack.qp.slot)], true)
                {
                    queues
                        .reports
                        .retirer
                        .push(last, (nack.qp, EventKind::QpFatal));
                    queues.acks.push(last, nack);
                    queues.wakeups.wake(last + 1, QP_CONTROL);
                }
            }
            Pending::Ack(ack) if self.poisoned[usize::from(ack.qp.slot)] => {}
            Pending::Ack(ack) => queues.acks.push(last, ack),
            Pending::Completion(slot, completion) if self.poisoned[usize::from(slot)] => {
                queues
                    .retirer_completions
                    .push(last, flushed(completion.qpn, completion.wr_id));
            }
            Pending::Completion(_, completion) => queues.retirer_completions.push(last, completion),
        }
    }
}
