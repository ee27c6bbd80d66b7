//! Frames that should have come and never did. They are judged when a flow ends.
//!
//! A NIC may drop what it has no room for, so one missing reply proves nothing unless the NIC
//! has shown that it took the packet.

use std::time::Duration;

use super::ledger::{Seq, psn};
use super::{Flow, Mark, PSNS_PER_MPR};
use crate::Rule::{self, *};
use crate::judge::{Judge, require};
use crate::packet::{Body, Packet, Place};

/// A responder that answers none of this many does not answer at all.
const NEVER_ANSWERED: u32 = 8;

/// Packets that each call for a reply.
#[derive(Clone, Default)]
pub(super) struct Calls {
    count: u32,
    /// The one that made the count enough.
    last: Option<Mark>,
    was_answered: bool,
}

impl Calls {
    pub fn asked(&mut self, packet: &Packet) {
        if self.count < NEVER_ANSWERED {
            self.count += 1;
            self.last = Some(Mark::new(0, packet)).filter(|_| self.count == NEVER_ANSWERED);
        }
    }

    pub fn answered(&mut self) {
        self.was_answered = true;
    }
}

#[derive(Clone, Default)]
pub(super) struct State {
    pub stubs: Calls,
    pub probes: Calls,
    /// The highest write, and whether any copy of it asks for an acknowledgement.
    top: Option<(Mark, bool)>,
    /// The highest write that left the requester.
    sent: Option<Mark>,
    /// When the latest write left it.
    last_sent: Duration,
    /// The highest write that reached the responder with an ack request.
    ack_request: Option<Mark>,
    /// The highest write that reached the responder and calls for a SACK, if none has left since.
    trigger: Option<Mark>,
}

impl State {
    pub fn sacked(&mut self) {
        self.trigger = None;
    }
}

impl Flow {
    /// Notes what a request, which the ledger does not hold yet, calls for.
    pub(super) fn owe(&mut self, judge: &mut Judge, packet: &Packet, seq: Seq) {
        if packet.place == Place::Sender {
            // A resend ends a pause in which the requester had nothing new that it could send.
            let last_sent = std::mem::replace(&mut self.owed.last_sent, packet.time);
            let was_last = self.owed.top.is_some_and(|(top, _)| top.time == last_sent);
            if was_last && packet.headers.bth.rtx() && self.start.is_none() && !self.has_failed {
                self.asked_before_idling(judge, packet.time);
                judge.subject = packet.subject;
            }
        }
        let (bth, mark) = (&packet.headers.bth, Mark::new(seq, packet));
        let ahead = self.told().map_or(1, |told| seq - told);
        let is_new = ahead > 0
            && !self
                .ledger
                .get(seq)
                .is_some_and(|slot| slot.may_have_arrived);
        let owed = &mut self.owed;
        match &mut owed.top {
            Some((top, asks)) if top.seq == seq => *asks |= bth.ackreq(),
            Some((top, _)) if top.seq > seq => {}
            _ => owed.top = Some((mark, bth.ackreq())),
        }
        match (packet.place, packet.body) {
            (Place::Sender, _) => mark.raise(&mut owed.sent),
            (Place::Receiver, Body::Stub) if (1..=PSNS_PER_MPR).contains(&ahead) => {
                owed.stubs.asked(packet)
            }
            (Place::Receiver, Body::Whole) if is_new && ahead <= PSNS_PER_MPR => {
                if bth.ackreq() {
                    mark.raise(&mut owed.ack_request);
                }
                if bth.ackreq() || bth.rtx() || packet.headers.congestion_experienced() {
                    mark.raise(&mut owed.trigger);
                }
            }
            _ => {}
        }
    }

    /// Judges what was still owed at `end`.
    pub fn finish(&self, judge: &mut Judge, end: Duration) {
        if let Some((stop, rule)) = self.sending.stop
            && judge.has_had_time(stop.time, end)
            && let Some(sent) = self.owed.sent
        {
            judge.subject = sent.subject;
            judge.held(rule.into());
        }
        if !self.has_failed {
            self.requester_owes(judge, end);
            self.responder_owes(judge, end);
        }
    }

    fn asked_before_idling(&self, judge: &mut Judge, end: Duration) {
        let Some((top, asks)) = self.owed.top else {
            return;
        };
        judge.subject = top.subject;
        let request = self.ledger.get(top.seq).and_then(|slot| slot.agreed());
        // Away from the requester, the network may have lost the packets after this one.
        let is_last = self.owed.sent.is_some() && request.is_some_and(|it| it.opcode.is_last());
        if is_last && judge.has_had_time(top.time, end) {
            require!(judge, Req9.if_complete() => asks;
                "PSN {} is the last before the requester falls idle, and has no ack request", psn(top.seq));
        }
    }

    fn requester_owes(&self, judge: &mut Judge, end: Duration) {
        self.asked_before_idling(judge, end);
        let Some(sent) = self.owed.sent else {
            return;
        };
        judge.subject = sent.subject;
        if judge.has_had_time(sent.time, end) {
            let skipped = self.ledger.first_missing(Seq::MIN..=sent.seq);
            require!(judge, Req5.if_complete() => skipped.is_none();
                "PSN {} was sent, and PSN {} never was", psn(sent.seq), psn(skipped.unwrap_or(0)));
        }
        for (seq, slot) in self
            .ledger
            .range(self.told().map_or(Seq::MIN, |told| told + 1)..=sent.seq)
        {
            let resends = slot
                .resends
                .as_ref()
                .filter(|it| it.nack_was_trim && slot.reported.is_none());
            if let Some((nack, _)) = resends.and_then(|it| it.nack) {
                require!(judge, Trim7.if_complete() => !judge.has_had_time(nack.time, sent.time), [nack.frame()];
                    "new packets go on, and PSN {} is not resent {:?} after its trim NACK", psn(seq), sent.time - nack.time);
            }
        }
    }

    /// An ACK shows that the responder took the packets, and was alive.
    fn responder_owes(&self, judge: &mut Judge, end: Duration) {
        let Some(ack) = self.acked.filter(|ack| judge.has_had_time(ack.time, end)) else {
            return;
        };
        judge.subject = ack.subject;
        let (owed, sacked) = (&self.owed, self.sacked.map(|mark| mark.seq));
        let is_taken = |mark: &Mark| mark.seq <= ack.seq;
        let unsacked = |mark: &Mark| sacked < Some(mark.seq);
        if let Some(asked) = owed.ack_request.filter(is_taken) {
            // The SACK for the packet itself will do if the last hole was filled just before it.
            require!(judge, Sack3.if_complete() => sacked >= Some(asked.seq - 1), [asked.frame()];
                "all up to PSN {}, which has an ack request, arrived, and no SACK says so", psn(asked.seq));
            judge.held(Sack1.if_complete());
        }
        if let Some(trigger) = owed.trigger.filter(is_taken).filter(unsacked) {
            require!(judge, Sack1.if_complete() => false, [trigger.frame()];
                "PSN {} has an ack request, an ECN mark or bth.rtx, and no SACK follows it", psn(trigger.seq));
        }
        if self.settings.trim_nack == Some(true) {
            never_answered(judge, Trim5, &owed.stubs, ack, "stubs");
        }
        never_answered(judge, Rto12, &owed.probes, ack, "probes");
    }
}

#[track_caller]
fn never_answered(judge: &mut Judge, rule: Rule, calls: &Calls, ack: Mark, what: &str) {
    if let Some(last) = calls.last.filter(|last| last.time <= ack.time) {
        require!(judge, rule.if_complete() => calls.was_answered, [last.frame()];
            "the responder works, and has answered none of {NEVER_ANSWERED} {what}");
    }
}
