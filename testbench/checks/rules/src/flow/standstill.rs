//! Decides whether a flow had stopped when the trace ended, or the trace merely ended.
//!
//! Silence alone proves nothing: it takes a refusal, or a requester that keeps trying.

use std::time::Duration;

use mrc_wire::{EntropyOrder, Psn, Syndrome};

use super::Flow;
use super::progress_state::{Evidence, Tries};
use super::seq::{SeenPsn, Seq, psn};
use super::write_fields::WriteFields;
use crate::FrameId;
use crate::packet::Packet;
use crate::scoreboard::Scoreboard;

/// The vain resends of one packet that show a stall, if nothing ever arrived and if something did.
const MIN_RESENDS_AT_START: u32 = 2;
const MIN_RESENDS: u32 = 4;
/// Congestion can draw several NACKs in a row, and a bad return path can lose several ACKs.
const MANY_RESENDS: u32 = 7;
/// The probes without progress that show a stall, if they outlast several timeouts.
const MIN_PROBES: u64 = 8;
const TIMEOUTS_WAITED: u32 = 4;
/// The replies without progress that show that the responder is alive and can be reached.
const MIN_REPLIES: u64 = 2;

/// How a flow stopped.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Symptom {
    /// This frame ended the QP: a NAK with this syndrome, or else a fatal NACK.
    Refused(FrameId, Option<Syndrome>),
    /// This frame has this cumulative PSN, and none has lain among the PSNs sent.
    OtherPsn(FrameId, Psn),
    /// Nothing comes back.
    Silence,
    /// Each try draws a NACK.
    Nacked,
    /// The responder replies, and does not take the packet.
    NotTaken,
    /// The packet is SACKed, and no ACK covers it.
    NotAcked,
    /// The requester does not act on SACKs or NACKs.
    FeedbackIgnored,
    /// The requester resends what ACKs have covered.
    AckIgnored,
}

/// What a flow shows of the make of its two NICs.
#[derive(Clone, Copy, Default)]
pub(crate) struct Conventions {
    pub pmtu: Option<u32>,
    /// The lowest packet's MSN, and the lowest WriteIMM's RQMSN.
    pub first_msn: Option<u16>,
    pub first_rqmsn: Option<u16>,
    pub entropy_order: Option<EntropyOrder>,
}

/// The packet at which a flow stopped.
#[derive(Clone, Copy, Default)]
pub(crate) struct StuckPacket {
    pub payload: i64,
    /// The packet is a First or a Middle, so its payload is the requester's PMTU.
    pub is_full: bool,
    /// The greatest payload that the responder has taken, if it has taken any.
    pub max_taken: Option<i64>,
    pub is_malformed: bool,
    pub is_write_imm: bool,
    /// The packet is of a WriteIMM, and the responder has taken none.
    pub may_be_misnumbered: bool,
}

/// A flow that has stopped.
pub(crate) struct Standstill {
    pub symptom: Symptom,
    pub frame: FrameId,
    pub psn: Psn,
    pub first_psn: Psn,
    /// The packets that no ACK has covered.
    pub unacked: Seq,
    pub resends: u32,
    pub probes: u64,
    /// The responder has taken some write.
    pub has_worked: bool,
    /// The requester went back to its lowest PSN, and sent nothing new after that.
    pub is_stuck_at_start: bool,
    /// Loss on the way back could explain the resends.
    pub may_be_loss: bool,
    pub packet: StuckPacket,
    pub evidence: Evidence,
}

impl Flow {
    pub fn conventions(&self) -> Conventions {
        let mut requests = self.requests().map(|(_, request)| request);
        let first = requests.next();
        let first_imm = (first.into_iter().chain(requests)).find(|it| it.immediate.is_some());
        Conventions {
            pmtu: self.settings.pmtu,
            first_msn: first.map(|it| it.msn),
            first_rqmsn: first_imm.map(|it| it.rqmsn),
            entropy_order: self.progress.evidence.entropy_order,
        }
    }

    fn requests(&self) -> impl Iterator<Item = (Seq, WriteFields)> {
        let entries = self.history.range(Seq::MIN..=Seq::MAX);
        entries.filter_map(|(seq, entry)| Some((seq, entry.request?)))
    }

    /// Whether a reply's PSN lies among those sent, or just before them.
    pub fn could_have_drawn(&self, reply: &Packet) -> bool {
        let seq = self.history.unwrap(super::progress_psn(reply));
        seq >= self.history.lowest() - 1 && Some(seq) <= self.history.highest()
    }

    /// Whether some packet has no ACK.
    pub fn has_work(&self) -> bool {
        self.acks.highest != self.history.highest()
    }

    /// Takes in an ACK or NAK that no SACK has tied to a connection. Nothing is judged by it.
    pub fn assume_reply(&mut self, scoreboard: &Scoreboard, reply: &Packet) {
        let mut scratch = Scoreboard::new(scoreboard.profile.clone(), scoreboard.trace.clone());
        _ = self.see(&mut scratch, reply);
    }

    /// How the flow had stopped by `end`, if it had. A wait shorter than `patience` shows nothing.
    pub fn standstill(&self, end: Duration, patience: Duration) -> Option<Standstill> {
        let (progress, lowest) = (&self.progress, self.history.lowest());
        let (write, highest) = (progress.evidence.write?, self.history.highest()?);
        let acked = self.acks.highest.filter(|&seq| seq <= highest);
        let has_worked = progress.has_agreed_on_psns
            && (progress.has_sacked_a_write || self.taken_through() >= Some(lowest));
        let enough = match has_worked {
            true => MIN_RESENDS,
            false => MIN_RESENDS_AT_START,
        };
        let retried = (progress.most_tried)
            .filter(|(_, tries)| tries.unprompted >= enough || tries.after_nack >= MANY_RESENDS);
        let wait = progress
            .longest_wait
            .max(self.timeout().unwrap_or_default());
        let patience = patience.max(wait.saturating_mul(TIMEOUTS_WAITED));
        let has_waited = |until: Duration| until.saturating_sub(progress.since) >= patience;
        let is_probing = progress.probes >= MIN_PROBES
            && has_waited(self.latest)
            && self.taken_through() < Some(highest);
        let is_trying = retried.is_some() || is_probing;
        let hole = self
            .taken_through()
            .map_or(lowest, |seq| lowest.max(seq + 1));
        let other_psn = (progress.cumulative).filter(|it| {
            let is_before_start = it.seq < lowest - 1 && self.shows_its_start() && has_waited(end);
            !progress.has_agreed_on_psns && (is_trying || is_before_start)
        });

        let (symptom, seq) = if let Some((reply, syndrome)) = progress.refusal {
            // A NAK may name the cumulative PSN, and not the bad packet (Table 7-6).
            let names_cumulative = reply.seq < hole && reply.seq < highest;
            let seq = reply.seq + Seq::from(names_cumulative);
            (Symptom::Refused(reply.frame(), syndrome), seq)
        } else if let Some(reply) = self.other_start.or(other_psn) {
            (Symptom::OtherPsn(reply.frame(), psn(reply.seq)), lowest)
        } else if let Some((packet, tries)) = retried {
            (self.symptom_of_resends(packet, tries), packet.seq)
        } else if is_probing {
            let symptom = match (progress.replies >= MIN_REPLIES, has_worked) {
                (false, _) => Symptom::Silence,
                (true, false) if progress.evidence.nack_reason.is_none() => Symptom::NotTaken,
                (true, _) => Symptom::FeedbackIgnored,
            };
            (symptom, hole)
        } else if acked.is_none() && hole > highest && self.ends_a_message() && has_waited(end) {
            (Symptom::NotAcked, highest)
        } else {
            return None;
        };
        let first_copy = self.history.get(seq).map(|it| it.transmissions[0].frame);
        let resends = progress.most_tried.map_or(0, |(_, tries)| tries.total());
        Some(Standstill {
            symptom,
            frame: first_copy.unwrap_or(write.frame),
            psn: psn(seq),
            first_psn: psn(lowest),
            unacked: highest - acked.map_or(lowest - 1, |seq| seq.max(lowest - 1)),
            resends,
            probes: progress.probes,
            has_worked,
            is_stuck_at_start: progress.has_resent_lowest && !progress.has_moved_on,
            may_be_loss: retried.is_some() && resends < MANY_RESENDS,
            packet: self.stuck_packet(seq).unwrap_or_default(),
            evidence: progress.evidence,
        })
    }

    /// The highest cumulative PSN of a SACK or an ACK, unless it is above all that was sent.
    fn taken_through(&self) -> Option<Seq> {
        let cumulative = self.sacked.map(|seen| seen.seq).max(self.acks.highest);
        cumulative.filter(|_| self.progress.has_agreed_on_psns)
    }

    /// Whether the lowest packet looks like the first of a connection.
    fn shows_its_start(&self) -> bool {
        (self.requests().next()).is_some_and(|(_, it)| it.opcode.is_first() && it.msn <= 1)
    }

    fn ends_a_message(&self) -> bool {
        (self.requests().last()).is_some_and(|(_, it)| it.opcode.is_last())
    }

    fn symptom_of_resends(&self, packet: SeenPsn, tries: Tries) -> Symptom {
        let entry = self.history.get(packet.seq);
        if self.progress.replies < MIN_REPLIES {
            Symptom::Silence
        } else if self.acks.highest >= Some(packet.seq) {
            Symptom::AckIgnored
        } else if self.taken_through() >= Some(packet.seq) {
            Symptom::NotAcked
        } else if entry.is_some_and(|it| it.reported.is_some()) {
            Symptom::FeedbackIgnored
        } else if tries.after_nack > tries.unprompted {
            Symptom::Nacked
        } else {
            Symptom::NotTaken
        }
    }

    fn stuck_packet(&self, stuck: Seq) -> Option<StuckPacket> {
        let entry = self.history.get(stuck)?;
        let request = entry.request?;
        let is_taken = |seq: Seq| {
            let is_reported = self
                .history
                .get(seq)
                .is_some_and(|it| it.reported.is_some());
            seq != stuck && (is_reported || self.taken_through() >= Some(seq))
        };
        let immediates = || self.requests().filter(|(_, it)| it.immediate.is_some());
        let is_write_imm = immediates().any(|(_, it)| it.msn == request.msn);
        // Counters start at 0 or 1, so from there only the first WriteIMM can be out of range.
        let is_suspect = |(seq, first): (Seq, WriteFields)| {
            let is_none_taken = || !immediates().any(|(seq, _)| is_taken(seq));
            match first.rqmsn {
                0 | 1 => !is_taken(seq) && first.msn == request.msn,
                _ => is_none_taken(),
            }
        };
        let taken = self.requests().filter(|&(seq, _)| is_taken(seq));
        Some(StuckPacket {
            payload: request.payload,
            is_full: !request.opcode.is_last(),
            max_taken: taken.map(|(_, it)| it.payload).max(),
            is_malformed: entry.refusal.is_some(),
            is_write_imm,
            may_be_misnumbered: is_write_imm && immediates().next().is_some_and(is_suspect),
        })
    }
}
