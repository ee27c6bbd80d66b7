//! The sprayer's frame steps: each is one try at an EV for the current reply or data packet.

use mrc_protocol::Bytes;
use mrc_protocol::requester::Outcome;
use mrc_protocol::sprayer::{Pick, Search, Steering, pick_for_reply};
use mrc_registers::{QpState, SprayAction};

use super::Sprayer;
use super::state::{FrameQueue, step_end_cycle};
use crate::blocks::Shared;
use crate::messages::{Content, Departure, OutgoingReply, QpId, SprayOutcome, Staged};
use crate::parts::Cycle;
use crate::queues::Queues;

impl Sprayer {
    #[inline]
    pub(super) fn current_frame(&self, cycle: Cycle, queues: &Queues) -> Option<FrameQueue> {
        if self.current_reply.is_some() {
            self.current_reply
        } else if queues.replies.has_entry(cycle) {
            Some(FrameQueue::Reply)
        } else if queues.acks.has_entry(cycle) {
            Some(FrameQueue::Ack)
        } else if queues.endpoint_frames.has_entry(cycle) {
            Some(FrameQueue::Endpoint)
        } else {
            let packet = &queues.staged.head(cycle)?.packet;
            let is_in = packet.payload == Bytes(0) || queues.arrivals.has_entry(cycle);
            (is_in && queues.outcomes.has_room(cycle)).then_some(FrameQueue::Data)
        }
    }

    pub(super) fn can_proceed(&self, frame: FrameQueue, shared: &Shared, queues: &Queues) -> bool {
        let (cycle, mut planes) = (shared.clock.cycle, self.ports.planes(shared));
        if frame == FrameQueue::Endpoint
            && let Some(outgoing) = queues.endpoint_frames.head(cycle)
        {
            planes = outgoing.steering.narrow(planes, self.layout);
        }
        let search = if frame == FrameQueue::Data {
            &self.data_search
        } else {
            &self.reply_search
        };
        queues.frames.has_room(cycle) && search.can_proceed(planes)
    }

    pub(super) fn data(&mut self, shared: &Shared, queues: &mut Queues) {
        let (cycle, last) = (shared.clock.cycle, step_end_cycle(shared));
        let Some(&Staged {
            qp: id,
            packet,
            refused,
        }) = queues.staged.head(cycle)
        else {
            return;
        };
        let has_payload = packet.payload > Bytes(0);
        let discard = |sprayer: &Self, action, queues: &mut Queues| {
            queues.frames.push(last, Departure::Discard(packet.payload));
            sprayer.trace(action, id.slot, None, shared, queues);
        };
        let qp = &mut self.qps[usize::from(id.slot)];
        let outcome = if qp.state != QpState::Rts || qp.id != id {
            discard(self, SprayAction::Dropped, queues);
            None
        } else if refused || has_payload && queues.arrivals.head(cycle) == Some(&true) {
            discard(self, SprayAction::Dropped, queues);
            Some(Outcome::ReadError)
        } else {
            let (planes, profile) = (self.ports.planes(shared), qp.profile(&self.profiles));
            match qp.rotation.pick(
                &mut self.data_search,
                packet.avoid,
                planes,
                profile,
                &mut qp.scorer,
            ) {
                Pick::Again => return,
                Pick::Skipped(ev) => {
                    self.trace(SprayAction::Skipped, id.slot, Some(ev), shared, queues);
                    return;
                }
                Pick::NoPath => {
                    qp.waiting_for_path = true;
                    discard(self, SprayAction::PutBack, queues);
                    Some(Outcome::PutBack)
                }
                Pick::Use(ev) => {
                    let udp_port = self.send(
                        SprayAction::Data,
                        id.slot,
                        ev,
                        Content::Data(packet),
                        shared,
                        queues,
                    );
                    Some(Outcome::Sent(ev, udp_port))
                }
            }
        };

        let of_packet = |outcome| Some(SprayOutcome::Packet(packet.psn, outcome));
        let outcome = match outcome {
            Some(outcome) if packet.tracked => of_packet(outcome),
            Some(Outcome::ReadError) => of_packet(Outcome::AckRetryReadError),
            Some(Outcome::PutBack) => Some(SprayOutcome::NoPath),
            _ => None,
        };
        if let Some(outcome) = outcome {
            queues.outcomes.push(last, (id, outcome));
        }
        queues.staged.pop(last);
        if has_payload {
            queues.arrivals.pop(last);
        }
        self.data_search = Search::default();
    }

    pub(super) fn reply(&mut self, frame: FrameQueue, shared: &Shared, queues: &mut Queues) {
        let Some((id, steering, content)) = current_reply(frame, shared.clock.cycle, queues) else {
            return;
        };
        let qp = &mut self.qps[usize::from(id.slot)];
        let pick = if matches!(qp.state, QpState::Reset | QpState::Init) || qp.id != id {
            Pick::NoPath
        } else {
            pick_for_reply(
                &mut self.reply_search,
                steering,
                self.ports.planes(shared),
                qp.profile(&self.profiles),
                &qp.scorer,
                &mut self.random,
            )
        };
        match pick {
            Pick::Again => {
                self.current_reply = Some(frame);
                return;
            }
            Pick::Use(ev) => {
                if frame != FrameQueue::Endpoint {
                    qp.scorer.reverse.note_reply();
                }
                self.send(SprayAction::Control, id.slot, ev, content, shared, queues);
            }
            _ => self.trace(SprayAction::Dropped, id.slot, None, shared, queues),
        };

        let last = step_end_cycle(shared);
        match frame {
            FrameQueue::Endpoint => _ = queues.endpoint_frames.pop(last),
            FrameQueue::Ack => _ = queues.acks.pop(last),
            _ => _ = queues.replies.pop(last),
        }
        self.current_reply = None;
        self.reply_search = Search::default();
    }
}

fn current_reply(
    frame: FrameQueue,
    cycle: Cycle,
    queues: &Queues,
) -> Option<(QpId, Steering, Content)> {
    let queue = match frame {
        FrameQueue::Endpoint => {
            let outgoing = queues.endpoint_frames.head(cycle)?;
            return Some((
                outgoing.qp,
                outgoing.steering,
                Content::Endpoint(outgoing.message),
            ));
        }
        FrameQueue::Ack => &queues.acks,
        _ => &queues.replies,
    };
    let &OutgoingReply { qp, reply, plane } = queue.head(cycle)?;
    Some((qp, Steering::Prefer(plane), Content::Reply(reply)))
}
