//! Transport ACKs and NAKs (MRC 6.3.1, table 7-6).

use mrc_wire::{Aeth, Syndrome};

use super::ledger::{Seq, Slot, psn};
use super::{Flow, Mark};
use crate::FrameId;
use crate::Rule::{self, *};
use crate::judge::{Judge, require};
use crate::packet::{Packet, Place};

const FATAL: [Syndrome; 3] = [
    Syndrome::NAK_INVALID_REQUEST,
    Syndrome::NAK_REMOTE_ACCESS,
    Syndrome::NAK_REMOTE_OPERATION,
];

#[derive(Clone, Default)]
pub(super) struct State {
    /// The AETH's MSN less the METH's, which each end starts where it likes.
    msn_offset: Option<(u16, FrameId)>,
    nak: Option<Mark>,
    /// Which of the fatal syndromes have been seen.
    syndromes: [bool; FATAL.len()],
}

impl State {
    pub fn has_seen(&self, syndrome: Syndrome) -> bool {
        FATAL
            .into_iter()
            .zip(self.syndromes)
            .any(|seen| seen == (syndrome, true))
    }
}

impl Flow {
    pub(super) fn ack(&mut self, judge: &mut Judge, packet: &Packet, aeth: Aeth) {
        let seq = self.ledger.unwrap(packet.headers.bth.psn);
        if !self.ledger.is_near(seq) {
            return;
        }
        let (mark, syndrome) = (Mark::new(seq, packet), aeth.syndrome());
        if syndrome.is_ack() {
            self.positive(judge, mark, aeth.msn() as u16);
            if packet.place == Place::Receiver && self.ledger.get(seq).is_some() {
                self.sending.acknowledged(mark);
            }
        } else if let Some(index) = FATAL.iter().position(|&fatal| fatal == syndrome) {
            self.acks.syndromes[index] = true;
            self.acks.nak.get_or_insert(mark);
            self.stop(packet, mark, Qp4);
            // As in RC, a NAK acknowledges all before it.
            Mark {
                seq: seq - 1,
                ..mark
            }
            .raise(&mut self.acked);
        }
    }

    /// Notes a reply that ends the QP, unless the requester may take it for a stray one.
    pub(super) fn stop(&mut self, packet: &Packet, reply: Mark, rule: Rule) {
        self.has_failed = true;
        let is_open = |slot: &Slot| rule == Qp4 || slot.reported.is_none();
        let settled = if rule == Qp4 {
            self.acked.map(|mark| mark.seq)
        } else {
            self.told()
        };
        if packet.place == Place::Receiver
            && settled < Some(reply.seq)
            && self.ledger.get(reply.seq).is_some_and(is_open)
        {
            self.sending.stop.get_or_insert((reply, rule));
        }
    }

    fn positive(&mut self, judge: &mut Judge, ack: Mark, msn: u16) {
        let from = self.acked.map_or(Seq::MIN, |mark| mark.seq + 1);
        self.claim(
            judge,
            Rsp17,
            "an ACK",
            self.ledger.first_missing(from..=ack.seq),
        );
        for (seq, slot) in self.ledger.range(from..=ack.seq) {
            if let Some(rule) = slot.refusal {
                require!(judge, rule.if_complete() => false, [slot.attempts[0].frame];
                    "an ACK covers PSN {}, which called for an Invalid Request NAK", psn(seq));
            }
        }
        if let Some(nak) = self.acks.nak {
            require!(judge, Rsp20 => ack.seq < nak.seq, [nak.frame()];
                "an ACK of PSN {} covers PSN {}, which drew a NAK", psn(ack.seq), psn(nak.seq));
        }
        if let Some(request) = self.ledger.get(ack.seq).and_then(|slot| slot.agreed()) {
            let complete = request.msn.wrapping_sub((!request.opcode.is_last()).into());
            let offset = msn.wrapping_sub(complete);
            if let Some((before, earlier)) = self.acks.msn_offset.replace((offset, ack.frame())) {
                require!(judge, Rsp19 => offset == before, [earlier, request.frame];
                    "the ACK of PSN {} has an MSN that is {} off the count of messages since an earlier ACK",
                    psn(ack.seq), offset.wrapping_sub(before).cast_signed());
            }
        }
        ack.raise(&mut self.acked);
    }
}
