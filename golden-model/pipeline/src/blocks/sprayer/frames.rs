//! The frame steps: one try at an EV for the reply or the data packet at hand.

use mrc_protocol::Bytes;
use mrc_protocol::requester::Outcome;
use mrc_protocol::sprayer::{Pick, Search};
use mrc_registers::{QpState, SprayAction};

use super::{Sprayer, last_cycle};
use crate::blocks::Shared;
use crate::messages::{Content, Departure};
use crate::parts::Cycle;
use crate::queues::Queues;

/// The queue whose head is the frame at hand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum AtHand {
    Reply,
    Ack,
    Data,
}

impl Sprayer {
    #[inline]
    pub(super) fn at_hand(&self, cycle: Cycle, queues: &Queues) -> Option<AtHand> {
        if self.begun.is_some() {
            self.begun
        } else if queues.replies.has_entry(cycle) {
            Some(AtHand::Reply)
        } else if queues.acks.has_entry(cycle) {
            Some(AtHand::Ack)
        } else {
            let (_, packet) = queues.staged.head(cycle)?;
            let is_in = packet.payload == Bytes(0) || queues.arrivals.has_entry(cycle);
            (is_in && queues.outcomes.has_room(cycle)).then_some(AtHand::Data)
        }
    }

    pub(super) fn can_proceed(&self, frame: AtHand, shared: &Shared, queues: &Queues) -> bool {
        let search = if frame == AtHand::Data {
            &self.data_search
        } else {
            &self.reply_search
        };
        queues.frames.has_room(shared.clock.cycle) && search.can_proceed(self.ports.planes(shared))
    }

    pub(super) fn data(&mut self, shared: &Shared, queues: &mut Queues) {
        let (cycle, last) = (shared.clock.cycle, last_cycle(shared));
        let Some(&(id, packet)) = queues.staged.head(cycle) else {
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
        } else if has_payload && queues.arrivals.head(cycle) == Some(&true) {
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
                    discard(self, SprayAction::PutBack, queues);
                    Some(Outcome::PutBack)
                }
                Pick::Use(ev) => {
                    let entropy = self.send(id.slot, ev, Content::Data(packet), shared, queues);
                    Some(Outcome::Sent(ev, entropy))
                }
            }
        };

        if let Some(outcome) = outcome.filter(|_| packet.tracked) {
            queues.outcomes.push(last, (id, packet.psn, outcome));
        }
        queues.staged.pop(last);
        if has_payload {
            queues.arrivals.pop(last);
        }
        self.data_search = Search::default();
    }

    pub(super) fn reply(&mut self, frame: AtHand, shared: &Shared, queues: &mut Queues) {
        let queue = if frame == AtHand::Ack {
            &mut queues.acks
        } else {
            &mut queues.replies
        };
        let Some(&outgoing) = queue.head(shared.clock.cycle) else {
            return;
        };
        let slot = outgoing.qp.slot;
        let qp = &self.qps[usize::from(slot)];
        let pick = if matches!(qp.state, QpState::Reset | QpState::Init) || qp.id != outgoing.qp {
            Pick::NoPath
        } else {
            let (planes, profile) = (self.ports.planes(shared), qp.profile(&self.profiles));
            self.reply_sprayer.pick(
                &mut self.reply_search,
                outgoing.plane,
                planes,
                profile,
                &qp.scorer,
            )
        };
        if pick == Pick::Again {
            self.begun = Some(frame);
            return;
        }

        queue.pop(last_cycle(shared));
        self.begun = None;
        self.reply_search = Search::default();
        match pick {
            Pick::Use(ev) => self.send(slot, ev, Content::Reply(outgoing.reply), shared, queues),
            _ => self.trace(SprayAction::Dropped, slot, None, shared, queues),
        };
    }
}
