//! Runs every QP's responder, one step at a time.

use mrc_protocol::packet::{Body, Reply, Request};
use mrc_protocol::responder::{self as protocol, Accepted, Next, Owed};
use mrc_registers::{CompletionStatus, ReplyAction, RequestVerdict, StubReason, WorkOpcode};
use mrc_wire::NackReason;

use super::Shared;
use super::retirer::flushed;
use super::rx_parser::set_peer;
use crate::agenda::*;
use crate::messages::{Command, Outgoing, Peer, Pending, Placement, QpId, Slot};
use crate::parts::{Cycle, RoundRobin};
use crate::ports::{Completion, PostResult, ReorderBufferTrace, ResponderTrace, StubTrace};
use crate::queues::{Queues, Taker};

#[derive(Clone, Copy, Debug)]
enum Step {
    Command,
    Post,
    Flush(Slot),
    Accept,
    /// A later step of the request in hand.
    Continue(Next),
}

impl Step {
    fn cycles(self) -> Cycle {
        match self {
            Self::Command | Self::Post | Self::Accept => 4,
            Self::Flush(_) | Self::Continue(Next::Deliver | Next::Reply) => 3,
            Self::Continue(Next::Advance) => 2,
        }
    }

    /// The blocks that sleep on the queues which it may push.
    fn readers(self) -> Blocks {
        match self {
            Self::Post => HOST_PORT,
            Self::Command | Self::Flush(_) | Self::Continue(Next::Deliver) => RETIRER,
            Self::Accept => RETIRER | SPRAYER,
            Self::Continue(Next::Reply) => RETIRER | SPRAYER | QP_CONTROL,
            Self::Continue(Next::Advance) => NOBODY,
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
    follows: Option<Step>,
    arbiter: RoundRobin,
    /// The request last accepted, and what it is owed.
    in_hand: Option<(Slot, Request, Owed)>,
    qps: Vec<Qp>,
}

impl Responder {
    pub fn new() -> Self {
        Self {
            idle_from: 0,
            follows: None,
            arbiter: RoundRobin::default(),
            in_hand: None,
            qps: Vec::new(),
        }
    }

    #[inline(never)]
    pub fn step(&mut self, shared: &Shared, queues: &mut Queues) {
        let cycle = shared.clock.cycle;
        let command = queues.command.waiting(cycle, Taker::Responder).is_some();
        let (request, post) = (
            queues.requests.has_entry(cycle),
            queues.receive_posts.has_entry(cycle),
        );
        if (self.follows.is_some() || command || request || post)
            && self.idle_from <= cycle
            && has_room(cycle, queues)
            && let sources = [
                (Step::Command, command),
                (Step::Accept, request),
                (Step::Post, post),
            ]
            && let Some(step) = self.follows.or_else(|| self.arbiter.grant(sources))
        {
            self.idle_from = cycle + step.cycles();
            queues
                .agenda
                .wake(self.idle_from, RESPONDER | step.readers());
            self.follows = self.run(step, shared, queues);
        }
    }

    /// Returns the step that follows.
    fn run(&mut self, step: Step, shared: &Shared, queues: &mut Queues) -> Option<Step> {
        let last = self.idle_from - 1;
        let slot = match step {
            Step::Accept => return self.accept(last, shared, queues).map(Step::Continue),
            Step::Continue(next) => {
                return self.proceed(next, last, shared, queues).map(Step::Continue);
            }
            Step::Command => self.command(last, shared, queues),
            Step::Post => {
                let (slot, wr_id) = queues.receive_posts.pop(shared.clock.cycle)?;
                queues.agenda.wake(shared.clock.cycle + 1, HOST_PORT);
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
        let (slot, command) = queues.command.take(shared.clock.cycle, Taker::Responder);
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
                    generation: qp.id.generation,
                };
                set_peer(slot, Some(peer), shared, queues);
            }
            Command::Update { mpr, pressure } => qp.protocol.update(mpr, pressure),
            Command::Error => qp.protocol.stop(),
            _ => {}
        }
        slot
    }

    fn accept(&mut self, last: Cycle, shared: &Shared, queues: &mut Queues) -> Option<Next> {
        let (id, request, kept) = queues.requests.pop(shared.clock.cycle)?;
        let slot = id.slot;
        let qp = &mut self.qps[usize::from(slot)];
        let accepted = match id == qp.id {
            true => qp.protocol.accept(&request, &shared.regions),
            false => Accepted::only(RequestVerdict::NotReady),
        };
        let outgoing = |nack| Outgoing {
            qp: qp.id,
            reply: Reply::Nack(nack),
            plane: request.plane,
        };

        if let Some(kept) = kept {
            let address = accepted.write.map(|write| write.reth.va);
            queues.placements.push(last, Placement { kept, address });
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
        self.in_hand = Some((slot, request, accepted.owed));
        accepted.next
    }

    fn proceed(
        &mut self,
        next: Next,
        last: Cycle,
        shared: &Shared,
        queues: &mut Queues,
    ) -> Option<Next> {
        let (slot, request, owed) = self.in_hand.as_mut()?;
        let qp = &mut self.qps[usize::from(*slot)];
        match next {
            Next::Advance => Some(qp.protocol.advance(owed)),
            Next::Deliver => {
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
            Next::Reply => {
                reply(qp, request, *owed, last, queues);
                None
            }
        }
    }
}

fn has_room(cycle: Cycle, queues: &Queues) -> bool {
    queues.placements.has_room(cycle)
        && queues.replies.has_room(cycle)
        && queues.pending.has_room(cycle)
        && queues.responder_results.has_room(cycle)
        && queues.reports.responder.has_room(cycle)
}

fn reply(qp: &mut Qp, request: &Request, owed: Owed, last: Cycle, queues: &mut Queues) {
    let answer = qp.protocol.reply(request, owed, queues.rx_buffer.backlog());
    let outgoing = |reply| Outgoing {
        qp: qp.id,
        reply,
        plane: request.plane,
    };
    let (mut action, mut bitmap) = (ReplyAction::Quiet, 0);
    if let Some(ack) = answer.ack {
        queues.pending.push(last, Pending::Ack(outgoing(ack)));
    }
    if let Some(sack @ Reply::Sack(seth, ..)) = answer.sack {
        queues.replies.push(last, outgoing(sack));
        (action, bitmap) = (ReplyAction::Sack, seth.sack_bitmap);
    }
    if let Some(event) = answer.event {
        queues.reports.responder.push(last, (qp.id, event));
        action = ReplyAction::Nak;
    }
    queues.trace.at(last).reorder_buffer = Some(ReorderBufferTrace {
        action: action as u8,
        qp: qp.id.slot,
        cack: qp.protocol.buffer().cack().get(),
        out_of_order: qp.protocol.buffer().out_of_order(),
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
