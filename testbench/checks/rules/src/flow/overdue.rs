//! Finds the frames that should have come and never did. This is checked when a flow ends.
//!
//! A NIC may drop what it has no room for, so one missing reply proves nothing unless the NIC
//! has shown that it took the packet.

use std::time::Duration;

use super::Flow;
use super::seq::{PSNS_PER_MPR, SeenPsn, Seq, psn};
use super::state::{MAX_UNANSWERED, MissingSack, RepliesDue};
use crate::Rule::{self, *};
use crate::packet::{Body, CapturePoint, Packet};
use crate::scoreboard::{Scoreboard, require};

impl Flow {
    /// Notes the replies that a request needs. Call it before the request enters the history.
    pub(super) fn note_replies_due(
        &mut self,
        scoreboard: &mut Scoreboard,
        packet: &Packet,
        seq: Seq,
    ) {
        let mut follows_at_once = false;
        if packet.place == CapturePoint::Sender {
            let last_sent = std::mem::replace(&mut self.pending.last_sent, packet.time);
            follows_at_once = !self.is_pause(scoreboard, last_sent, packet.time);
            if !follows_at_once && !self.has_failed && self.was_idle_until(scoreboard, packet) {
                self.check_ack_request_before_idle(scoreboard);
                scoreboard.origin = packet.origin;
                // One fault is one finding, however many pauses follow it.
                self.pending.top = self.pending.top.map(|(top, _)| (top, true));
            }
        }
        let (bth, seen) = (&packet.headers.bth, SeenPsn::new(seq, packet));
        let ahead = self.cumulative().map_or(1, |cumulative| seq - cumulative);
        let is_new = ahead > 0
            && !self
                .history
                .get(seq)
                .is_some_and(|entry| entry.may_have_arrived);
        let is_acked = self.acks.highest >= Some(seq) && self.history.get(seq).is_some();
        let pending = &mut self.pending;
        match &mut pending.top {
            Some((top, _)) if top.seq == seq => {}
            Some((top, asks)) if top.seq > seq => *asks |= bth.ackreq() && follows_at_once,
            _ => pending.top = Some((seen, bth.ackreq())),
        }
        match (packet.place, packet.body) {
            (CapturePoint::Sender, _) => seen.keep_highest(&mut pending.sent),
            (CapturePoint::Receiver, Body::Stub) if (1..=PSNS_PER_MPR).contains(&ahead) => {
                pending.stubs.asked(packet)
            }
            (CapturePoint::Receiver, Body::Whole) if is_new && ahead <= PSNS_PER_MPR => {
                if bth.ackreq() {
                    seen.keep_highest(&mut pending.ack_request);
                }
                if bth.ackreq() || bth.rtx() || packet.headers.congestion_experienced() {
                    seen.keep_highest(&mut pending.trigger);
                }
            }
            (CapturePoint::Receiver, Body::Whole)
                if is_acked && bth.ackreq() && bth.opcode.is_last() =>
            {
                pending.duplicates.asked(packet);
                pending.latest_duplicate = Some(packet.time);
            }
            _ => {}
        }
    }

    /// Notes an ACK or NACK. One that soon follows a duplicate may be the answer to it.
    pub(super) fn note_answer_to_duplicates(&mut self, scoreboard: &Scoreboard, reply: &Packet) {
        let pending = &mut self.pending;
        if (pending.latest_duplicate).is_some_and(|it| !scoreboard.has_had_time(it, reply.time)) {
            pending.duplicates.answered();
        }
    }

    /// Reports duplicates that never draw an ACK. It takes a later reply to show that the QP lived.
    fn check_duplicates_answered(&self, scoreboard: &mut Scoreboard, end: Duration) {
        let (due, reply) = (&self.pending.duplicates, self.pending.latest_reply);
        if let Some((last, reply)) = due.last.zip(reply)
            && scoreboard.has_had_time(last.time, end)
            && !scoreboard.have_paths_changed
        {
            scoreboard.origin = reply.origin;
            check_any_answered(scoreboard, Rsp6, due, reply, "duplicates with an ACK");
        }
    }

    /// Reports the frames that were still overdue at `end`.
    pub fn finish(&self, scoreboard: &mut Scoreboard, end: Duration) {
        if let Some((stop, rule)) = self.sending.stop
            && scoreboard.has_had_time(stop.time, end)
            && let Some(sent) = self.pending.sent
        {
            scoreboard.origin = sent.origin;
            scoreboard.held(rule.into());
        }
        if !self.has_failed {
            let is_overdue = |it: &&MissingSack| scoreboard.has_had_time(it.ack.time, end);
            if let Some(missing) = self.pending.missing_sack.as_ref().filter(is_overdue) {
                missing.report(scoreboard);
            }
            self.check_requester_overdue(scoreboard, end);
            self.check_responder_overdue(scoreboard, end);
            self.check_duplicates_answered(scoreboard, end);
        }
    }

    /// Whether a QP that has a packet to send would have sent it between these times.
    fn is_pause(&self, scoreboard: &Scoreboard, from: Duration, to: Duration) -> bool {
        let is_declared = self.start.is_some();
        let pause = to.saturating_sub(from).saturating_sub(scoreboard.held_back);
        // Only where the posted work is known can a short pause be told from waiting for a turn.
        match self.timeout().filter(|_| self.host.psns > 0) {
            Some(timeout) => pause >= timeout / 2,
            None => !is_declared && scoreboard.has_had_time(from, to),
        }
    }

    /// Whether the requester had nothing new to send in the pause that this packet ends.
    fn was_idle_until(&self, scoreboard: &Scoreboard, packet: &Packet) -> bool {
        let Some((top, _)) = self.pending.top else {
            return false;
        };
        let freed_the_window = |reply: SeenPsn| {
            reply.seq >= top.seq && scoreboard.has_had_time(reply.time, packet.time)
        };
        packet.headers.bth.rtx() || self.sacked.is_some_and(freed_the_window)
    }

    fn check_ack_request_before_idle(&self, scoreboard: &mut Scoreboard) {
        let Some((top, asks)) = self.pending.top else {
            return;
        };
        scoreboard.origin = top.origin;
        let request = self
            .history
            .get(top.seq)
            .and_then(|entry| entry.consistent_fields());
        // Away from the requester, the network may have lost the packets after this one.
        let is_last = self.pending.sent.is_some() && request.is_some_and(|it| it.opcode.is_last());
        let posted = self.start.filter(|_| self.host.psns > 0);
        let has_more = posted.is_some_and(|start| top.seq < start + self.host.psns - 1);
        let limit = self.cumulative().zip(self.window());
        let is_window_full = limit.is_some_and(|(cumulative, it)| top.seq >= cumulative + it);
        if is_last && !has_more && !is_window_full {
            require!(scoreboard, Req9.if_complete() => asks;
                "PSN {} is the last before the requester falls idle, and has no ack request", psn(top.seq));
        }
    }

    fn check_requester_overdue(&self, scoreboard: &mut Scoreboard, end: Duration) {
        if (self.pending.top).is_some_and(|(top, _)| scoreboard.has_had_time(top.time, end)) {
            self.check_ack_request_before_idle(scoreboard);
        }
        let Some(sent) = self.pending.sent else {
            return;
        };
        scoreboard.origin = sent.origin;
        // A packet that cannot be read ends the QP, perhaps after a later one has left.
        if scoreboard.has_had_time(sent.time, end) && !self.host.has_failed {
            let skipped = self.history.first_missing(Seq::MIN..=sent.seq);
            require!(scoreboard, Req5.if_complete() => skipped.is_none();
                "PSN {} was sent, and PSN {} never was", psn(sent.seq), psn(skipped.unwrap_or(0)));
        }
        for (seq, entry) in self.history.range(
            self.cumulative()
                .map_or(Seq::MIN, |cumulative| cumulative + 1)..=sent.seq,
        ) {
            let resends = entry
                .resends
                .as_ref()
                .filter(|it| it.nack_was_trim && entry.reported.is_none() && !entry.has_drawn_sack);
            if let Some((nack, _)) = resends.and_then(|it| it.nack) {
                require!(scoreboard, Trim7.if_complete() => !scoreboard.has_had_time(nack.time, sent.time), [nack.frame()];
                    "new packets go on, and PSN {} is not resent {:?} after its trim NACK", psn(seq), sent.time - nack.time);
            }
        }
    }

    /// Reports missing SACKs and NACKs. It takes an ACK to show that the responder took the
    /// packets, and was alive.
    fn check_responder_overdue(&self, scoreboard: &mut Scoreboard, end: Duration) {
        let Some(ack) = self
            .acked
            .filter(|ack| scoreboard.has_had_time(ack.time, end))
        else {
            return;
        };
        scoreboard.origin = ack.origin;
        let (pending, sacked) = (&self.pending, self.sacked.map(|seen| seen.seq));
        let is_taken = |seen: &SeenPsn| seen.seq <= ack.seq;
        let unsacked = |seen: &SeenPsn| sacked < Some(seen.seq);
        if let Some(asked) = pending.ack_request.filter(is_taken) {
            // The SACK for the packet itself will do if the last hole was filled just before it.
            require!(scoreboard, Sack3.if_complete() => sacked >= Some(asked.seq - 1), [asked.frame()];
                "all up to PSN {}, which has an ack request, arrived, and no SACK says so", psn(asked.seq));
            scoreboard.held(Sack1.if_complete());
        }
        if let Some(trigger) = pending.trigger.filter(is_taken).filter(unsacked) {
            require!(scoreboard, Sack1.if_complete() => false, [trigger.frame()];
                "PSN {} has an ack request, an ECN mark or bth.rtx, and no SACK follows it", psn(trigger.seq));
        }
        if self.settings.trim_nack == Some(true) {
            check_any_answered(scoreboard, Trim5, &pending.stubs, ack, "stubs");
        }
        // The P_Key of a probe is provisioned (Table 7-11), so the responder may expect another.
        let evidence = &self.progress.evidence;
        let pkeys = evidence.probe.zip(evidence.feedback);
        if pkeys.is_none_or(|(probe, feedback)| probe.pkey == feedback.pkey) {
            check_any_answered(scoreboard, Rto12, &pending.probes, ack, "probes");
        }
    }
}

#[track_caller]
fn check_any_answered(
    scoreboard: &mut Scoreboard,
    rule: Rule,
    due: &RepliesDue,
    ack: SeenPsn,
    what: &str,
) {
    if let Some(last) = due.last.filter(|last| last.time <= ack.time) {
        require!(scoreboard, rule.if_complete() => due.was_answered, [last.frame()];
            "the responder works, and has answered none of {MAX_UNANSWERED} {what}");
    }
}
