//! Checks transport ACKs and NAKs (MRC 6.3.1, table 7-6).

use mrc_wire::{Aeth, Syndrome};

use super::Flow;
use super::history::PsnEntry;
use super::seq::{SeenPsn, Seq, psn};
use super::state::FATAL_NAKS;
use crate::Rule::{self, *};
use crate::packet::{CapturePoint, Packet};
use crate::scoreboard::{Scoreboard, require};

impl Flow {
    /// Checks an ACK, or notes a NAK.
    pub(super) fn ack(&mut self, scoreboard: &mut Scoreboard, packet: &Packet, aeth: Aeth) {
        let seq = self.history.unwrap(packet.headers.bth.psn);
        self.sending.replies += 1;
        let has_own_status = [Syndrome::NAK_INVALID_REQUEST, Syndrome::NAK_REMOTE_ACCESS];
        self.acks.has_operation_error |=
            !aeth.syndrome().is_ack() && !has_own_status.contains(&aeth.syndrome());
        if !self.history.is_near(seq) {
            return;
        }
        let (seen, syndrome) = (SeenPsn::new(seq, packet), aeth.syndrome());
        if syndrome.is_ack() {
            self.note_answer_to_duplicates(scoreboard, packet);
            self.pending.latest_reply = Some(seen);
            self.check_ack(scoreboard, seen, aeth.msn() as u16);
            if packet.place == CapturePoint::Receiver && self.history.get(seq).is_some() {
                self.sending.acknowledged(seen);
            }
        } else if let Some(index) = FATAL_NAKS.iter().position(|&fatal| fatal == syndrome) {
            if syndrome == Syndrome::NAK_INVALID_REQUEST && !self.has_failed {
                self.check_invalid_request(scoreboard, packet);
            }
            self.acks.syndromes[index] = true;
            self.acks.nak.get_or_insert(seen);
            self.note_fatal_reply(packet, seen, Qp4);
            // As in RC, the requester may take a NAK to acknowledge all before it.
            SeenPsn {
                seq: seq - 1,
                ..seen
            }
            .keep_highest(&mut self.acked);
        }
    }

    /// Notes a reply that ends the QP, unless the requester may take it for a stray one.
    pub(super) fn note_fatal_reply(&mut self, packet: &Packet, reply: SeenPsn, rule: Rule) {
        self.has_failed = true;
        let is_open = |entry: &PsnEntry| rule == Qp4 || entry.reported.is_none();
        let settled = if rule == Qp4 {
            self.acked.map(|seen| seen.seq)
        } else {
            self.cumulative()
        };
        if packet.place == CapturePoint::Receiver
            && settled < Some(reply.seq)
            && self.history.get(reply.seq).is_some_and(is_open)
        {
            self.sending.stop.get_or_insert((reply, rule));
        }
    }

    fn check_ack(&mut self, scoreboard: &mut Scoreboard, ack: SeenPsn, msn: u16) {
        let from = self.acked.map_or(Seq::MIN, |seen| seen.seq + 1);
        self.check_arrived(
            scoreboard,
            Rsp17,
            "an ACK",
            self.history.first_missing(from..=ack.seq),
        );
        for (seq, entry) in self.history.range(from..=ack.seq) {
            if let Some(rule) = entry.refusal {
                require!(scoreboard, rule.if_complete() => false, [entry.transmissions[0].frame];
                    "an ACK covers PSN {}, which called for an Invalid Request NAK", psn(seq));
            }
        }
        if let Some(nak) = self.acks.nak {
            // Another NIC's NAK may carry its cumulative PSN, as its ACKs do (Table 7-6).
            let refused = nak.seq + Seq::from(!scoreboard.is_ours());
            require!(scoreboard, Rsp20 => ack.seq < refused, [nak.frame()];
                "an ACK of PSN {} covers PSN {}, which drew a NAK", psn(ack.seq), psn(nak.seq));
        }
        if let Some(request) = self
            .history
            .get(ack.seq)
            .and_then(|entry| entry.consistent_fields())
        {
            let complete = request.msn.wrapping_sub((!request.opcode.is_last()).into());
            let offset = msn.wrapping_sub(complete);
            if let Some((before, earlier)) = self.acks.msn_offset.replace((offset, ack.frame())) {
                require!(scoreboard, Rsp19 => offset == before, [earlier, request.frame];
                    "the ACK of PSN {} has an MSN that is {} off the count of messages since an earlier ACK",
                    psn(ack.seq), offset.wrapping_sub(before).cast_signed());
            }
        }
        self.check_sacks_before_ack(scoreboard, from, ack);
        ack.keep_highest(&mut self.acked);
        self.acks.highest = self.acks.highest.max(Some(ack.seq));
    }
}
