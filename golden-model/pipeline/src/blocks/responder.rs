//! Runs every QP's responder, one step at a time.

use mrc_protocol::packet::{Body, Reply, Request};
use mrc_protocol::responder::{self as protocol, Accepted, NextStep, Replies, RepliesOwed};
use mrc_registers::{
    CompletionStatus, QpState, ReplyAction, RequestVerdict, StubReason, WorkOpcode,
};
use mrc_wire::NackReason;

use super::Shared;
use super::retirer::flushed;
use super::rx_parser::set_peer;
use crate::event_queue::*;
use crate::messages::{Buffered, Command, OutgoingReply, Peer, Pending, Placement, QpId, Slot};
use crate::parts::{Cycle, RoundRobin};
use crate::ports::state_trace::{
    REORDER_STATE, RESPONDER_STATE, ReorderStateTrace, ResponderStateTrace,
};
use crate::ports::{Completion, PostResult, ReorderBufferTrace, ResponderTrace, StubTrace};
use crate::queues::{Queues, Recipient};

#[derive(Clone, Copy, Debug)]
enum Step {
    Command,
    Post,
    Flush(Slot),
    Accept,
    AcceptStub,
    /// A later step of the current request.
    Continue(NextStep),
}

impl Step {
    fn cycles(self) -> Cycle {
        match self {
            Self::Command | Self::Post | Self::Accept | Self::AcceptStub => 4,
            Self::Flush(_) | Self::Continue(NextStep::Deliver | NextStep::Reply) => 3,
            Self::Continue(NextStep::Advance) => 2,
        }
    }

    /// The blocks that sleep on the queues which this step may push.
    fn readers(self) -> Blocks {
        match self {
            Self::Post => HOST_PORT,
            Self::Command | Self::Flush(_) | Self::Continue(NextStep::Deliver) => RETIRER,
            Self::Accept | Self::AcceptStub => RETIRER | SPRAYER,
            Self::Continue(NextStep::Reply) => RETIRER | SPRAYER | QP_CONTROL,
            Self::Continue(NextStep::Advance) => NO_BLOCKS,
        }
    }
}

#[derive(Clone, Debug)]
struct Qp {
    protocol: protocol::Responder,
    id: QpId,
}

#[derive(Clone, Debug)]
pub struct Responder {
    idle_from: Cycle,
    /// The step that must come next, before any arbitration.
    next_step: Option<Step>,
    arbiter: RoundRobin,
    /// The request last accepted, and the replies that are due for it.
    current: Option<(Slot, Request, RepliesOwed)>,
    qps: Vec<Qp>,
}

impl Responder {
    pub fn new() -> Self {
        Self {
            idle_from: 0,
            next_step: None,
            arbiter: RoundRobin::default(),
            current: None,
            qps: Vec::new(),
        }
    }

    #[inline(never)]
    pub fn step(&mut self, shared: &Shared, queues: &mut Queues) {
        let cycle = shared.clock.cycle;
        let command = queues
            .command
            .waiting(cycle, Recipient::Responder)
            .is_some();
        let (request, stub, post) = (
            queues.requests.has_entry(cycle) && queues.placements.has_room(cycle),
            queues.stubs.has_entry(cycle),
            queues.receive_posts.has_entry(cycle),
        );
        if (self.next_step.is_some() || command || request || stub || post)
            && self.idle_from <= cycle
            && has_room(cycle, queues)
            && let sources = [
                (Step::Command, command),
                (Step::Accept, request),
                (Step::AcceptStub, stub),
                (Step::Post, post),
            ]
            && let Some(step) = self.next_step.or_else(|| self.arbiter.grant(sources))
        {
            self.idle_from = cycle + step.cycles();
            queues
                .wakeups
                .wake(self.idle_from, RESPONDER | step.readers());
            let traced_slot = self.traced_slot(step, cycle, queues);
            self.next_step = self.run(step, shared, queues);
            if let Some(slot) = traced_slot {
                self.trace_state(step, slot, queues);
            }
        }
    }

    /// The slot for which `step` is about to run, if the state trace ports are on.
    fn traced_slot(&self, step: Step, cycle: Cycle, queues: &Queues) -> Option<Slot> {
        queues.state_trace.as_ref()?;
        Some(match step {
            Step::Command => queues.command.peek().0,
            Step::Post => queues.receive_posts.head(cycle)?.0,
            Step::Flush(slot) => slot,
            Step::Accept => queues.requests.head(cycle)?.0.slot,
            Step::AcceptStub => queues.stubs.head(cycle)?.0.slot,
            Step::Continue(_) => self.current.as_ref()?.0,
        })
    }

    /// Shows what `step`, which has just run, has left of `qp`.
    #[inline(never)]
    fn trace_state(&self, step: Step, qp: Slot, queues: &mut Queues) {
        let protocol = &self.qps[usize::from(qp)].protocol;
        let (state, buffer) = (protocol.state_trace(), protocol.buffer().state_trace());
        let whole = Some(ReorderStateTrace { qp, ..buffer });
        let without_msn = whole.map(|whole| ReorderStateTrace { msn: 0, ..whole });
        let starts = matches!(queues.command.peek().1, Command::Rtr(..));
        let (step, buffer) = match step {
            Step::Accept | Step::AcceptStub => (1, whole),
            Step::Continue(NextStep::Advance) => (2, without_msn),
            Step::Continue(NextStep::Deliver) => (3, without_msn),
            Step::Continue(NextStep::Reply) => (4, whole),
            Step::Command => (5, whole.filter(|_| starts)),
            Step::Post => (6, None),
            Step::Flush(_) => (7, None),
        };
        if let Some(tracer) = &mut queues.state_trace {
            let ports = tracer.at(self.idle_from - 1);
            ports.show(RESPONDER_STATE, ResponderStateTrace { step, qp, ..state });
            if let Some(buffer) = buffer.filter(|_| state.state == QpState::Rtr as u8) {
                ports.show(REORDER_STATE, buffer);
            }
        }
    }

    /// Runs `step`, and returns the step that must follow it, if any.
    fn run(&mut self, step: Step, shared: &Shared, queues: &mut Queues) -> Option<Step> {
        let last = self.idle_from - 1;
        let slot = match step {
            Step::Accept => {
                let entry = queues.requests.pop(shared.clock.cycle)?;
                return self.accept(entry, last, shared, queues).map(Step::Continue);
            }
            Step::AcceptStub => {
                let (id, request) = queues.stubs.pop(shared.clock.cycle)?;
                let entry = (id, request, None);
                return self.accept(entry, last, shared, queues).map(Step::Continue);
            }
            Step::Continue(next) => {
                return self.proceed(next, last, shared, queues).map(Step::Continue);
            }
            Step::Command => self.command(last, shared, queues),
            Step::Post => {
                let (slot, wr_id) = queues.receive_posts.pop(shared.clock.cycle)?;
                queues.wakeups.wake(shared.clock.cycle + 1, HOST_PORT);
                let status = self.qps[usize::from(slot)].protocol.post(wr_id) as u8;
                queues.responder_results.push(
                    last,
                    PostResult {
                        status,
                        qpn: shared.qpn(slot).get(),
                        wr_id,
                    },
                );
                slot
            }
            Step::Flush(slot) => {
                let wr_id = self.qps[usize::from(slot)].protocol.flush()?;
                queues.pending.push(
                    last,
                    Pending::Completion(slot, flushed(shared.qpn(slot).get(), wr_id)),
                );
                slot
            }
        };
        self.qps[usize::from(slot)]
            .protocol
            .must_flush()
            .then_some(Step::Flush(slot))
    }

    fn command(&mut self, last: Cycle, shared: &Shared, queues: &mut Queues) -> Slot {
        let (slot, command) = queues
            .command
            .take(shared.clock.cycle, Recipient::Responder);
        if usize::from(slot) == self.qps.len() {
            let protocol = protocol::Responder::new(shared.config.window, shared.config.receives);
            self.qps.push(Qp {
                protocol,
                id: QpId {
                    slot,
                    generation: 0,
                },
            });
        }
        let qp = &mut self.qps[usize::from(slot)];
        match command {
            Command::Reset { generation } => {
                qp.id.generation = generation;
                qp.protocol.reset();
                queues.pending.push(last, Pending::Reset(slot));
                set_peer(slot, None, shared, queues);
            }
            Command::Init(_, domain) => qp.protocol.init(domain),
            Command::Rtr(settings, route) => {
                qp.protocol.start(settings);
                let peer = Peer {
                    address: route.peer(),
                    entropy_order: route.entropy_order,
                    generation: qp.id.generation,
                };
                set_peer(slot, Some(peer), shared, queues);
            }
            Command::Update { mpr, flow_control } => qp.protocol.update(mpr, flow_control),
            Command::Error => qp.protocol.stop(),
            _ => {}
        }
        slot
    }

    fn accept(
        &mut self,
        (id, request, buffered): (QpId, Request, Option<Buffered>),
        last: Cycle,
        shared: &Shared,
        queues: &mut Queues,
    ) -> Option<NextStep> {
        let slot = id.slot;
        let qp = &mut self.qps[usize::from(slot)];
        let accepted = match id == qp.id {
            true => qp.protocol.accept(&request, &shared.regions),
            false => Accepted::only(RequestVerdict::NotReady),
        };
        let outgoing = |nack| OutgoingReply {
            qp: qp.id,
            reply: Reply::Nack(nack),
            plane: request.plane,
        };

        if let Some(buffered) = buffered {
            let address = accepted.write.map(|write| write.reth.va);
            queues
                .placements
                .push(last, Placement { buffered, address });
            if address.is_some() {
                queues.granted.writes += 1;
                // The retirer sends this if memory refuses the payload.
                let nack = qp.protocol.nack(&request, NackReason::UNEXP_EVENT);
                queues.pending.push(last, Pending::Write(outgoing(nack)));
            }
        }
        let psn = if let Body::Probe { .. } = request.body {
            0
        } else {
            request.bth.psn.get()
        };
        if let Some(nack) = accepted.nack {
            queues.replies.push(last, outgoing(nack));
            queues.trace.at(last).stub = Some(StubTrace {
                reason: stub_reason(nack.reason) as u8,
                qp: slot,
                psn,
            });
        }
        queues.trace.at(last).responder = Some(ResponderTrace {
            verdict: accepted.verdict as u8,
            qp: slot,
            psn,
        });
        self.current = Some((slot, request, accepted.owed));
        accepted.next
    }

    fn proceed(
        &mut self,
        next: NextStep,
        last: Cycle,
        shared: &Shared,
        queues: &mut Queues,
    ) -> Option<NextStep> {
        let (slot, request, owed) = self.current.as_mut()?;
        let qp = &mut self.qps[usize::from(*slot)];
        match next {
            NextStep::Advance => Some(qp.protocol.advance(owed)),
            NextStep::Deliver => {
                let (delivered, next) = qp.protocol.deliver(owed);
                if let Some((wr_id, immediate)) = delivered {
                    let completion = Completion {
                        status: CompletionStatus::Success as u8,
                        opcode: WorkOpcode::Receive as u8,
                        qpn: shared.qpn(*slot).get(),
                        wr_id,
                        length: immediate.length.0,
                        immediate: immediate.value,
                        solicited: immediate.solicited,
                    };
                    queues
                        .pending
                        .push(last, Pending::Completion(*slot, completion));
                }
                Some(next)
            }
            NextStep::Reply => {
                let ack = qp.protocol.ack_before_nak(owed);
                let replies = match ack {
                    Some(_) => Replies {
                        ack,
                        ..Replies::default()
                    },
                    None => {
                        let requests = queues.requests.backlog(shared.clock.cycle);
                        let backlog = queues.rx_buffer.backlog().fuller(requests);
                        qp.protocol.reply(request, *owed, backlog)
                    }
                };
                push_replies(qp, request, replies, last, queues);
                ack.map(|_| NextStep::Reply)
            }
        }
    }
}

fn has_room(cycle: Cycle, queues: &Queues) -> bool {
    queues.replies.has_room(cycle)
        && queues.pending.has_room(cycle)
        && queues.responder_results.has_room(cycle)
        && queues.reports.responder.has_room(cycle)
}

fn push_replies(qp: &Qp, request: &Request, replies: Replies, last: Cycle, queues: &mut Queues) {
    let outgoing = |reply| OutgoingReply {
        qp: qp.id,
        reply,
        plane: request.plane,
    };
    let (mut action, mut bitmap) = (ReplyAction::Quiet, 0);
    if let Some(ack) = replies.ack {
        queues.pending.push(last, Pending::Ack(outgoing(ack)));
    }
    if let Some(sack @ Reply::Sack(seth, ..)) = replies.sack {
        queues.replies.push(last, outgoing(sack));
        (action, bitmap) = (ReplyAction::Sack, seth.sack_bitmap);
    }
    if let Some(event) = replies.event {
        queues.reports.responder.push(last, (qp.id, event));
        action = ReplyAction::Nak;
    }
    queues.trace.at(last).reorder_buffer = Some(ReorderBufferTrace {
        action: action as u8,
        qp: qp.id.slot,
        cack: qp.protocol.buffer().cack_psn().get(),
        out_of_order: qp.protocol.buffer().rx_ooo_count(),
        bitmap,
    });
}

fn stub_reason(reason: NackReason) -> StubReason {
    match reason {
        NackReason::TRIMMED => StubReason::Trimmed,
        NackReason::TRIMMED_LASTHOP => StubReason::TrimmedLasthop,
        NackReason::NO_PKT_BUFFER => StubReason::NoPktBuffer,
        NackReason::NO_BITMAP => StubReason::NoBitmap,
        NackReason::NO_RESOURCE => StubReason::NoResource,
        _ => StubReason::PsnOorWindow,
    }
}
