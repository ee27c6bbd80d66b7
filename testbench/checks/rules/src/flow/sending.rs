//! When a requester may send a packet, and send it again (MRC 7.4).

use std::collections::{BTreeSet, VecDeque};
use std::net::Ipv6Addr;
use std::time::Duration;

use super::ledger::{Seq, psn};
use super::messages::Request;
use super::{Flow, Mark, WIDEST_WINDOW};
use crate::Rule::{self, *};
use crate::echo::{Attempt, Stamp};
use crate::judge::{Judge, require};
use crate::packet::{Body, Packet, Place};
use crate::tally::Reason;

const SHORTEST_TIMEOUT: Duration = Duration::from_nanos(1024);
const RETRY_FOR_EVER: u8 = 25;
/// New packets in a row on one EV that show that a QP does not rotate.
const ONE_PATH_RUN: u32 = 256;
/// A timeout may pick a NACK's EV by chance, but not this often in a row.
const SAME_PATH_RUN: u32 = 4;
const ACKS_KEPT: usize = 8;

type Path = (u16, u16, Option<Ipv6Addr>);

#[derive(Clone, Default)]
pub(super) struct State {
    /// The last PSNs of the WriteIMMs that nothing has acknowledged.
    immediates: BTreeSet<Seq>,
    /// The latest path, and how many new packets in a row took it.
    path: Option<(Path, u32)>,
    resends_on_the_nacked_path: u32,
    /// A few of the ACKs that reached the requester, oldest first.
    acks: VecDeque<Mark>,
    /// What told the requester to stop, and the rule that says that it must.
    pub stop: Option<(Mark, Rule)>,
}

impl State {
    /// Notes an ACK that reached the requester.
    pub fn acknowledged(&mut self, ack: Mark) {
        if self.acks.len() == ACKS_KEPT {
            self.acks.pop_back();
        }
        self.acks.push_back(ack);
    }
}

impl Flow {
    pub(super) fn request(&mut self, judge: &mut Judge, packet: &Packet) -> Result<(), Reason> {
        let headers = &packet.headers;
        let seq = self.ledger.unwrap(headers.bth.psn);
        let attempt = Attempt::new(packet, Stamp::of_write(packet));
        let is_whole = packet.body == Body::Whole;
        let request = Request::of(packet);
        let refusal = match &request {
            Some(request) => self.sizes(judge, packet, request).then_some(Rsp8),
            None => (is_whole && headers.bth.opcode.name().is_none()).then_some(Rsp10),
        };
        self.limits(judge, packet, seq, request.as_ref());
        self.owe(judge, packet, seq);

        let Some(slot) = self.ledger.enter(seq) else {
            return Err(match self.ledger.has_forgotten(seq) {
                true => Reason::Forgotten,
                false => Reason::Stray,
            });
        };
        if attempt.may_be_whole {
            slot.refusal = refusal.filter(|_| !slot.may_have_arrived || slot.refusal.is_some());
        }
        let is_known = !slot.attempts.is_empty();
        let original = slot.attempts.iter().find(|it| !it.rtx).copied();
        let copied = slot.add(attempt, headers.udp.length);
        let is_double = copied.is_some() && !attempt.rtx;
        self.has_doubles |= is_double;
        judge.tally.counts.doubled += u64::from(is_double);
        let has_one_length = slot.udp_length.is_some();
        let known = slot.request;
        let difference = known.zip(request).and_then(|(a, b)| a.difference(&b));
        slot.is_disputed |= difference.is_some();
        slot.request = known.or(request);

        let psn = headers.bth.psn;
        match (known, request) {
            (None, Some(request)) => {
                self.neighbours(judge, seq, &request);
                self.as_posted(judge, seq, &request);
            }
            (Some(known), Some(_)) => {
                let is_resend = attempt.rtx || original.is_none();
                require!(judge, if is_resend { Req14 } else { Req5 } => difference.is_none(), [known.frame];
                    "two packets with PSN {psn} differ in {}", difference.unwrap_or_default());
            }
            _ => {}
        }
        if let Some(original) = original.filter(|_| !attempt.rtx && difference.is_none()) {
            // Trimming leaves the UDP header and the BTH as they were.
            let are_whole = is_whole && !original.may_be_stub;
            let are_comparable = are_whole
                || (has_one_length && !packet.is_cut_by_tap && packet.body != Body::Damaged);
            let change = match original.is_copy_of(&attempt) {
                false if are_comparable && original.port != attempt.port => {
                    Some("another UDP source port")
                }
                false if are_comparable && original.flags != attempt.flags => {
                    Some("other BTH flags")
                }
                false if are_whole => Some("another timestamp"),
                _ => None,
            };
            if let Some(change) = change {
                require!(judge, Req14 => false, [original.frame];
                    "PSN {psn} is sent again, with {change}, and without bth.rtx");
            } else if packet.place == Place::Sender && is_whole {
                require!(judge, Req14.if_complete() => false, [original.frame];
                    "PSN {psn} is sent again without bth.rtx");
            }
        }
        if packet.place == Place::Sender {
            if attempt.rtx {
                require!(judge, Req14.if_complete() => is_known;
                    "PSN {psn} has bth.rtx set in its first transmission");
                self.resend(judge, packet, seq, &attempt);
            }
            self.rotation(judge, packet, &attempt, is_known);
            if !attempt.rtx && !is_known {
                self.foresight(judge, packet, seq);
            }
        }
        Ok(())
    }

    /// Holds a write to the window, and keeps nothing of it.
    pub(super) fn judge_limits(&mut self, judge: &mut Judge, packet: &Packet) {
        self.limits(
            judge,
            packet,
            self.ledger.unwrap(packet.headers.bth.psn),
            None,
        );
    }

    /// No lost frame explains a reply that came before its packet first left. Only the clocks of
    /// two files could.
    fn foresight(&self, judge: &mut Judge, packet: &Packet, seq: Seq) {
        let is_early = |reply: &Mark| {
            reply.seq >= seq && reply.time < packet.time && reply.frame().file == packet.id().file
        };
        for (reply, rule) in [(self.sacked, Rsp5), (self.acked, Rsp17)] {
            if let Some(reply) = reply.filter(is_early) {
                judge.subject = reply.subject;
                require!(judge, rule => false, [packet.id()];
                    "the reply covers PSN {}, which had not yet been sent", psn(seq));
                judge.subject = packet.subject;
            }
        }
    }

    /// What the replies so far allow. A reply passes any point of capture before what it allows.
    fn limits(&mut self, judge: &mut Judge, packet: &Packet, seq: Seq, request: Option<&Request>) {
        let sent = psn(seq);
        if let Some(told) = self.told() {
            let window = self.window().unwrap_or(WIDEST_WINDOW);
            if self.window().is_some() || seq - told > window {
                require!(judge, Req8.if_complete() => seq - told <= window;
                    "PSN {sent} is {} above the cumulative PSN {}, and the window is at most {window}", seq - told, psn(told));
            }
        }
        if let (
            Some(most),
            Some(Request {
                immediate: Some(_), ..
            }),
        ) = (self.settings.max_wimm, request)
        {
            let acked = self.acked.map_or(Seq::MIN, |mark| mark.seq);
            let open = &mut self.sending.immediates;
            let is_new = seq > acked && open.insert(seq);
            while open.first().is_some_and(|&first| first <= acked)
                || open.len() > usize::from(most) + 1
            {
                open.pop_first();
            }
            require!(judge, Req15.if_complete() => !is_new || open.len() <= most.into();
                "PSN {sent} makes more than {most} WriteIMMs that no ACK has covered");
        }
        if let Some((stop, rule)) = self.sending.stop.filter(|_| packet.place == Place::Sender) {
            require!(judge, rule => !judge.has_had_time(stop.time, packet.time), [stop.frame()];
                "PSN {sent} is sent {:?} after the reply that ended the QP", packet.time - stop.time);
        }
    }

    fn resend(&mut self, judge: &mut Judge, packet: &Packet, seq: Seq, attempt: &Attempt) {
        let (psn, now, state) = (psn(seq), packet.time, &mut self.sending);
        let is_stale = |ack: &&Mark| ack.seq >= seq && judge.has_had_time(ack.time, now);
        match state.acks.iter().find(is_stale).copied() {
            Some(ack) => require!(judge, Sack16 => false, [ack.frame()];
                "PSN {psn} is resent {:?} after an ACK that covers it arrived", now - ack.time),
            None => judge.held(Sack16.into()),
        }
        let progress = [self.sacked, self.acked].map(|mark| mark.map(|mark| mark.seq));
        let Some(slot) = self.ledger.get_mut(seq) else {
            return;
        };
        let resends = slot.resends.get_or_insert_default();
        if let Some((nack, refused)) = resends.nack.take() {
            let path = (attempt.port, attempt.label);
            let had_a_choice = state
                .path
                .is_some_and(|((port, label, _), _)| (port, label) != path);
            let run = &mut state.resends_on_the_nacked_path;
            *run = if path == (refused.port, refused.label) {
                *run + u32::from(had_a_choice)
            } else {
                0
            };
            require!(judge, Nack7 => *run < SAME_PATH_RUN, [nack.frame()];
                "PSN {psn} is resent with the entropy of its NACK, as were the {} before it", *run - 1);
        }
        if resends.prompts > 0 {
            resends.prompts -= 1;
            return;
        }

        // Of any three resends that no NACK asked for, two are timeouts. Queues may bring them
        // closer on the wire than their timers were. No SACK calls for a packet below the
        // cumulative PSN: that is resent to draw an ACK, on a timer that need not wait for the wire.
        let [earlier, later] = resends.unprompted;
        let made = now.saturating_sub(judge.held_back);
        resends.unprompted = [later, Some((made, packet.id()))];
        let may_be_fast = progress[0] < Some(seq);
        if let (Some((then, first)), Some((_, second)), Some(exponent)) = (
            earlier,
            later,
            self.settings.timeout.filter(|_| may_be_fast),
        ) {
            let (span, timeout) = (
                now.saturating_sub(then),
                SHORTEST_TIMEOUT * (1 << exponent.min(24)),
            );
            require!(judge, Rto9.if_complete() => span >= timeout / 2, [first, second];
                "PSN {psn} is resent three times in {span:?} with no NACK, and the timeout is {timeout:?}");
        }
        // The count of retries may be the QP's, and be cleared whenever the QP moves on.
        let count = if resends.in_vain.1 == progress {
            resends.in_vain.0 + 1
        } else {
            1
        };
        resends.in_vain = (count, progress);
        if let (Some(linear), Some(exponential @ ..RETRY_FOR_EVER)) = (
            self.settings.linear_retries,
            self.settings.exponential_retries,
        ) {
            let retries = u32::from(linear) + u32::from(exponential);
            // A NIC may drop a reply, or be slow to read it. It can thus spend its retries on a
            // packet that a reply has covered, then learn of that, and start again for the ACK.
            let is_covered = progress.iter().any(|&told| told >= Some(seq));
            let most = retries * (1 + u32::from(is_covered)) + 1;
            require!(judge, Rto4.if_complete() => count <= most;
                "PSN {psn} is resent {count} times in vain, and {retries} retries and one fast resend are allowed");
        }
    }

    fn rotation(&mut self, judge: &mut Judge, packet: &Packet, attempt: &Attempt, is_known: bool) {
        let path = (
            attempt.port,
            attempt.label,
            packet.headers.srv6.map(|srv6| srv6.outer.dst),
        );
        let before = self
            .sending
            .path
            .filter(|(latest, _)| *latest == path)
            .map_or(0, |(_, run)| run);
        let run = before.saturating_add((!is_known).into());
        self.sending.path = Some((path, run));
        if let Some(evs @ 2..) = self.settings.evs
            && !is_known
        {
            require!(judge, Ev1 => run != ONE_PATH_RUN;
                "{run} new packets in a row have UDP port {:#06x}, and the QP has {evs} active EVs", attempt.port);
        }
    }
}
