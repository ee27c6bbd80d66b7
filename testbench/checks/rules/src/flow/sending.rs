//! Checks when a requester may send a packet, and send it again (MRC 7.4).

use super::Flow;
use super::seq::{MAX_WINDOW, PSNS_PER_MPR, SeenPsn, Seq, psn};
use super::write_fields::WriteFields;
use crate::Rule::*;
use crate::echo::{Timestamp, Transmission};
use crate::frame_stats::SkipReason;
use crate::packet::{Body, CapturePoint, Packet};
use crate::scoreboard::{Scoreboard, require};

/// New packets in a row on one EV that show that a QP does not rotate.
const ONE_PATH_RUN: u32 = 256;
/// The resends in a row on their NACKs' EVs that break NACK-7. Fewer may be timeouts that picked
/// the EV by chance.
const SAME_PATH_RUN: u32 = 4;

impl Flow {
    /// Checks a write packet, and adds it to the history.
    pub(super) fn check_write(
        &mut self,
        scoreboard: &mut Scoreboard,
        packet: &Packet,
    ) -> Result<(), SkipReason> {
        let headers = &packet.headers;
        let seq = self.history.unwrap(headers.bth.psn);
        let transmission = Transmission::new(packet, Timestamp::of_write(packet));
        let is_whole = packet.body == Body::Whole;
        let request = WriteFields::of(packet);
        let refusal = match &request {
            Some(request) => self
                .check_sizes(scoreboard, packet, request)
                .then_some(Rsp8),
            None => (is_whole && headers.bth.opcode.name().is_none()).then_some(Rsp10),
        };
        self.check_limits(scoreboard, packet, seq, request.as_ref());
        self.note_replies_due(scoreboard, packet, seq);

        let Some(entry) = self.history.enter(seq) else {
            return Err(match self.history.has_forgotten(seq) {
                true => SkipReason::Forgotten,
                false => SkipReason::Stray,
            });
        };
        if transmission.may_be_whole {
            entry.refusal = refusal.filter(|_| !entry.may_have_arrived || entry.refusal.is_some());
        }
        let is_known = !entry.transmissions.is_empty();
        let original = entry.transmissions.iter().find(|it| !it.rtx).copied();
        let copied = entry.add(transmission, headers.udp.length);
        let is_duplicate = copied.is_some() && !transmission.rtx;
        self.has_duplicates |= is_duplicate;
        scoreboard.frame_stats.counts.doubled += u64::from(is_duplicate);
        let has_one_length = entry.udp_length.is_some();
        let known = entry.request;
        let difference = known.zip(request).and_then(|(a, b)| a.difference(&b));
        entry.copies_differ |= difference.is_some();
        entry.request = known.or(request);
        if packet.place == CapturePoint::Sender && !is_known {
            entry.sent_at = Some(packet.time);
        }
        self.note_grounds_for_refusal(packet, seq, request.as_ref());

        let psn = headers.bth.psn;
        match (known, request) {
            (None, Some(request)) => {
                self.check_neighbours(scoreboard, seq, &request);
                self.check_against_posted(scoreboard, seq, &request);
            }
            (Some(known), Some(_)) => {
                let is_resend = transmission.rtx || original.is_none();
                require!(scoreboard, if is_resend { Req14 } else { Req5 } => difference.is_none(), [known.frame];
                    "two packets with PSN {psn} differ in {}", difference.unwrap_or_default());
            }
            _ => {}
        }
        if let Some(original) = original.filter(|_| !transmission.rtx && difference.is_none()) {
            // Trimming leaves the UDP header and the BTH as they were.
            let are_whole = is_whole && !original.may_be_stub;
            let are_comparable = are_whole
                || (has_one_length && !packet.is_cut_by_tap && packet.body != Body::Damaged);
            let change = match original.is_copy_of(&transmission) {
                false if are_comparable && original.port != transmission.port => {
                    Some("another UDP source port")
                }
                false if are_comparable && original.flags != transmission.flags => {
                    Some("other BTH flags")
                }
                false if are_whole => Some("another timestamp"),
                _ => None,
            };
            if let Some(change) = change {
                require!(scoreboard, Req14 => false, [original.frame];
                    "PSN {psn} is sent again, with {change}, and without bth.rtx");
            } else if packet.place == CapturePoint::Sender && is_whole {
                require!(scoreboard, Req14.if_complete() => false, [original.frame];
                    "PSN {psn} is sent again without bth.rtx");
            }
        }
        if packet.place == CapturePoint::Sender {
            if transmission.rtx {
                require!(scoreboard, Req14.if_complete() => is_known;
                    "PSN {psn} has bth.rtx set in its first transmission");
                let resends = self.history.get(seq).and_then(|it| it.resends.as_deref());
                let (nack, has_nack) =
                    resends.map_or((None, false), |it| (it.nack, it.unused_nacks > 0));
                self.check_resend(scoreboard, packet, seq, &transmission);
                match nack {
                    Some((nack, _)) => self.check_retry_after_nack(scoreboard, nack),
                    None if !has_nack => self.check_timer(scoreboard, packet, seq),
                    None => {}
                }
            }
            self.check_bad_paths(scoreboard, packet, &transmission);
            self.check_ev_rotation(scoreboard, packet, &transmission, is_known);
            if !transmission.rtx && !is_known {
                self.check_early_replies(scoreboard, packet, seq);
            }
        }
        Ok(())
    }

    /// Checks a write against the window, without adding it to the history.
    pub(super) fn check_window_only(&mut self, scoreboard: &mut Scoreboard, packet: &Packet) {
        self.check_limits(
            scoreboard,
            packet,
            self.history.unwrap(packet.headers.bth.psn),
            None,
        );
    }

    /// Finds a reply that covers a packet not yet sent. No lost frame explains a reply that came
    /// before its packet first left. Only the clocks of two files could.
    fn check_early_replies(&self, scoreboard: &mut Scoreboard, packet: &Packet, seq: Seq) {
        let is_early = |reply: &SeenPsn| {
            reply.seq >= seq && reply.time < packet.time && reply.frame().file == packet.id().file
        };
        for (reply, rule) in [(self.sacked, Rsp5), (self.acked, Rsp17)] {
            if let Some(reply) = reply.filter(is_early) {
                scoreboard.origin = reply.origin;
                require!(scoreboard, rule => false, [packet.id()];
                    "the reply covers PSN {}, which had not yet been sent", psn(seq));
                scoreboard.origin = packet.origin;
            }
        }
    }

    /// Checks a write against what the replies so far allow. A reply passes any point of capture
    /// before what it allows.
    fn check_limits(
        &mut self,
        scoreboard: &mut Scoreboard,
        packet: &Packet,
        seq: Seq,
        request: Option<&WriteFields>,
    ) {
        let sent = psn(seq);
        // A responder that expects a lower first PSN shows nothing of the requester's window.
        let is_of_these_psns = |it: &Seq| *it >= self.history.lowest() - 1;
        if let Some(cumulative) = self.cumulative().filter(is_of_these_psns) {
            let window = self.window().unwrap_or(MAX_WINDOW);
            if self.window().is_some() || seq - cumulative > window {
                require!(scoreboard, Req8.if_complete() => seq - cumulative <= window;
                    "PSN {sent} is {} above the cumulative PSN {}, and the window is at most {window}", seq - cumulative, psn(cumulative));
            }
            if let Some(max) = self.dynamic_limit().filter(|_| seq - cumulative <= window) {
                require!(scoreboard, Req8.if_complete() => seq <= max;
                    "PSN {sent} is sent after the window has shrunk, and no reply allows more than PSN {}", psn(max));
            }
        }
        if let (
            Some(max),
            Some(WriteFields {
                immediate: Some(_), ..
            }),
        ) = (self.settings.max_wimm, request)
        {
            let acked = self.acked.map_or(Seq::MIN, |seen| seen.seq);
            let open = &mut self.sending.immediates;
            let is_new = seq > acked && open.insert(seq);
            while open.first().is_some_and(|&first| first <= acked)
                || open.len() > usize::from(max) + 1
            {
                open.pop_first();
            }
            require!(scoreboard, Req15.if_complete() => !is_new || open.len() <= max.into();
                "PSN {sent} makes more than {max} WriteIMMs that no ACK has covered");
        }
        if let Some((stop, rule)) = self
            .sending
            .stop
            .filter(|_| packet.place == CapturePoint::Sender)
        {
            // After a NAK above a hole, nothing forbids filling the hole so that earlier work ends.
            let check = rule.must_if(rule != Qp4 || seq >= stop.seq);
            require!(scoreboard, check => !scoreboard.has_had_time(stop.time, packet.time), [stop.frame()];
                "PSN {sent} is sent {:?} after the reply that ended the QP", packet.time - stop.time);
        }
    }

    /// The highest PSN that Dynamic MPR can have allowed, whichever replies the requester has read.
    ///
    /// A SACK moves the window only together with its own `mpr` (MRC 7.5.4). An ACK has no such
    /// field, so it may move the widest window.
    fn dynamic_limit(&self) -> Option<Seq> {
        let initial = Seq::from(self.settings.mpr?) * PSNS_PER_MPR;
        let by_ack = self.acked.zip(self.window()).map(|(ack, it)| ack.seq + it);
        let at_start = Some((self.history.lowest() - 1).saturating_add(initial));
        let max = at_start.max(by_ack).max(self.sending.max_allowed);
        max.filter(|_| self.settings.dynamic_mpr == Some(true))
    }

    fn check_resend(
        &mut self,
        scoreboard: &mut Scoreboard,
        packet: &Packet,
        seq: Seq,
        transmission: &Transmission,
    ) {
        let (timeout, retry_limit) = (self.timeout(), self.retry_limit());
        let (psn, now, state) = (psn(seq), packet.time, &mut self.sending);
        state.blamed_paths += 1;
        let is_stale = |ack: &&SeenPsn| ack.seq >= seq && scoreboard.has_had_time(ack.time, now);
        match state.acks.iter().find(is_stale).copied() {
            Some(ack) => require!(scoreboard, Sack16 => false, [ack.frame()];
                "PSN {psn} is resent {:?} after an ACK that covers it arrived", now - ack.time),
            None => scoreboard.held(Sack16.into()),
        }
        let progress = [self.sacked, self.acked].map(|seen| seen.map(|seen| seen.seq));
        let Some(entry) = self.history.get_mut(seq) else {
            return;
        };
        let resends = entry.resends.get_or_insert_default();
        resends.is_lost = false;
        if let Some((nack, refused)) = resends.nack.take() {
            let path = (transmission.port, transmission.label);
            let had_a_choice = state
                .path
                .is_some_and(|((port, label, _), _)| (port, label) != path);
            let run = &mut state.resends_on_the_nacked_path;
            *run = if path == (refused.port, refused.label) {
                *run + u32::from(had_a_choice)
            } else {
                0
            };
            // In a trace with gaps, the NACK may be for a try before the one that this resend follows.
            require!(scoreboard, Nack7.if_complete() => *run < SAME_PATH_RUN, [nack.frame()];
                "PSN {psn} is resent with the entropy of its NACK, as were the {} before it", *run - 1);
        }
        if resends.unused_nacks > 0 {
            resends.unused_nacks -= 1;
            return;
        }

        // Of any three resends that no NACK asked for, two are timeouts. Queues may bring them
        // closer on the wire than their timers were. No SACK calls for a packet below the
        // cumulative PSN: that is resent to draw an ACK, on a timer that need not wait for the wire.
        let [earlier, later] = resends.without_nack;
        let made = now.saturating_sub(scoreboard.held_back);
        resends.without_nack = [later, Some((made, packet.id()))];
        let may_be_fast = progress[0] < Some(seq);
        if let (Some((then, first)), Some((_, second)), Some(timeout)) =
            (earlier, later, timeout.filter(|_| may_be_fast))
        {
            let span = now.saturating_sub(then);
            require!(scoreboard, Rto9.if_complete() => span >= timeout / 2, [first, second];
                "PSN {psn} is resent three times in {span:?} with no NACK, and the timeout is {timeout:?}");
        }
        // The count of retries may be the QP's, and be cleared whenever the QP moves on.
        let count = if resends.without_progress.1 == progress {
            resends.without_progress.0 + 1
        } else {
            1
        };
        resends.without_progress = (count, progress);
        // MRC 7.4.2 ends the QP only if no acknowledgement comes, so any one may clear the count.
        let (unanswered, replies) = resends.without_reply;
        let unanswered = if replies == state.replies {
            unanswered + 1
        } else {
            1
        };
        resends.without_reply = (unanswered, state.replies);
        if let Some(retries) = retry_limit {
            // A NIC may drop a reply, or be slow to read it. It can thus spend its retries on a
            // packet that a reply has covered, then learn of that, and start again for the ACK.
            let is_covered = progress.iter().any(|&cumulative| cumulative >= Some(seq));
            let max = retries * (1 + u32::from(is_covered)) + 1;
            let check = Rto4.must_if(unanswered > max).if_complete_or(false);
            require!(scoreboard, check => count <= max;
                "PSN {psn} is resent {count} times in vain, and {retries} retries and one fast resend are allowed");
        }
    }

    fn check_ev_rotation(
        &mut self,
        scoreboard: &mut Scoreboard,
        packet: &Packet,
        transmission: &Transmission,
        is_known: bool,
    ) {
        let path = (
            transmission.port,
            transmission.label,
            packet.headers.srv6.map(|srv6| srv6.outer.dst),
        );
        let before = self
            .sending
            .path
            .filter(|(latest, _)| *latest == path)
            .map_or(0, |(_, run)| run);
        let run = before.saturating_add((!is_known).into());
        self.sending.path = Some((path, run));
        if let Some(evs) = self.settings.evs
            && u64::from(evs) >= 2 + self.sending.blamed_paths
            && !scoreboard.have_paths_changed
            && !is_known
        {
            require!(scoreboard, Ev1 => run != ONE_PATH_RUN;
                "{run} new packets in a row have UDP port {:#06x}, and the QP has {evs} active EVs", transmission.port);
        }
    }
}
