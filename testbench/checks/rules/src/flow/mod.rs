//! One direction of a connection: a requester's writes and probes, and the replies to them.

mod acks;
mod bad_paths;
mod generations;
mod history;
mod host;
mod messages;
mod nacks;
mod overdue;
mod probes;
mod progress;
mod progress_state;
mod refusals;
mod restart;
mod retries;
mod sack_order;
mod sacks;
mod sending;
mod seq;
mod standstill;
mod state;
mod transmissions;
mod write_fields;

use std::time::Duration;

use mrc_wire::{Opcode, Psn, Transport};

use crate::frame_stats::SkipReason;
use crate::packet::{CapturePoint, Packet};
use crate::scoreboard::Scoreboard;
use crate::{FrameId, QpSettings};
pub(crate) use generations::Generations;
pub(crate) use history::MAX_HISTORY_PSNS;
use history::PsnHistory;
use progress_state::Progress;
use seq::{MAX_WINDOW, PSNS_PER_MPR, SeenPsn, Seq};
pub(crate) use standstill::{Conventions, Standstill, Symptom};
use state::{AckState, HostState, PendingState, ProbeState, SackState, SendState};

/// The number of earlier connections of a QP that are remembered.
const FORMER_KEPT: usize = 4;

/// The PSN that shows where a packet's connection stands.
fn progress_psn(packet: &Packet) -> Psn {
    match packet.headers.transport {
        Transport::Sack(seth, _) => seth.cack_psn,
        _ => packet.headers.bth.psn,
    }
}

/// One direction of one connection. Each file of this folder adds a group of checks to it.
#[derive(Clone, Default)]
pub(crate) struct Flow {
    settings: QpSettings,
    history: PsnHistory,
    /// The first PSN, if the QP was declared.
    start: Option<Seq>,
    /// The frame that showed the PMTU, if it was not given.
    pmtu_frame: Option<FrameId>,
    /// The highest cumulative PSN in a SACK.
    sacked: Option<SeenPsn>,
    /// The highest PSN that an ACK or NAK acknowledges.
    acked: Option<SeenPsn>,
    /// The greatest window that a SACK has advertised.
    max_mpr: u8,
    /// A NAK or a fatal NACK was seen.
    has_failed: bool,
    /// When the flow's first and latest frame were seen.
    began: Option<Duration>,
    latest: Duration,
    /// The highest PSNs of a declared QP's latest earlier connections.
    former: Vec<Psn>,
    /// The network or the capture has duplicated some first transmission.
    has_duplicates: bool,
    /// The SACK that showed that the responder expects a higher first PSN. Its replies then say
    /// nothing of these packets.
    other_start: Option<SeenPsn>,
    progress: Progress,
    sending: SendState,
    sacks: SackState,
    acks: AckState,
    probes: ProbeState,
    pending: PendingState,
    host: HostState,
}

impl Flow {
    pub fn new(settings: QpSettings) -> Self {
        Self {
            settings,
            ..Self::default()
        }
    }

    pub fn starting_at(psn: Psn, settings: QpSettings) -> Self {
        Self {
            start: Some(psn.get().into()),
            history: PsnHistory::starting_at(psn),
            sacks: SackState::starting_at(psn.get().into()),
            ..Self::new(settings)
        }
    }

    /// Replaces the flow with a newly declared connection of the QP. Frames of the old one may
    /// still arrive.
    pub fn replace_with(&mut self, mut next: Self) {
        let former = self
            .history
            .highest()
            .map(seq::psn)
            .into_iter()
            .chain(self.former.iter().copied());
        next.former = former.take(FORMER_KEPT).collect();
        if !next.former.is_empty() {
            next.probes.lose_track();
            next.host.inherit(&self.host);
        }
        *self = next;
    }

    /// Whether this packet is left over from an earlier connection.
    fn is_left_over(&self, packet: &Packet) -> bool {
        let is_near_former = |psn: Psn| {
            self.former
                .iter()
                .any(|&end| Seq::from(psn.offset_from(end)).abs() <= MAX_WINDOW)
        };
        let psn = progress_psn(packet);
        is_near_former(psn) && packet.has_psn() && !self.history.is_near(self.history.unwrap(psn))
    }

    pub fn pmtu(&self) -> Option<u32> {
        self.settings.pmtu
    }

    /// Checks a packet, or says why it was skipped.
    fn see(&mut self, scoreboard: &mut Scoreboard, packet: &Packet) -> Result<(), SkipReason> {
        if self.is_left_over(packet) {
            return Err(SkipReason::Stray);
        }
        let (opcode, mut outcome) = (packet.headers.bth.opcode, Ok(()));
        let before = self.marks();
        // Such a reply is evidence of what the responder did, but obliges the requester to nothing.
        let unread;
        let is_inbound_reply = packet.is_reply() && packet.place == CapturePoint::Receiver;
        let packet = if is_inbound_reply && self.may_be_unreadable(packet) {
            unread = Packet {
                place: CapturePoint::Between,
                ..*packet
            };
            &unread
        } else {
            packet
        };
        match packet.is_reply() {
            true => self.sending.feedback += 1,
            false => self.sacks.note_request(packet),
        }
        match packet.headers.transport {
            Transport::Ack(_) | Transport::Sack(..) if self.other_start.is_some() => {}
            Transport::Ack(aeth) => self.ack(scoreboard, packet, aeth),
            Transport::Sack(seth, state) => self.sack(scoreboard, packet, &seth, &state),
            Transport::Nack(neth) => self.nack(scoreboard, packet, &neth),
            _ if opcode == Opcode::PROBE => self.probe(packet),
            _ if opcode.is_write() || opcode.name().is_none() => {
                outcome = self.check_write(scoreboard, packet)
            }
            _ => {}
        }
        self.acks.grounds.has_odd_request |= outcome.is_err();
        self.sending.latest_frame = Some(packet.time);
        if self.start.is_none() {
            self.note_progress(packet, before);
        }
        let is_far = self.distance(packet).is_some_and(|it| it > MAX_WINDOW);
        scoreboard.frame_stats.counts.unmatched += u64::from(is_far && packet.is_reply());
        self.began.get_or_insert(packet.time);
        self.latest = self.latest.max(packet.time);
        outcome
    }

    /// Keeps at most `share` PSNs.
    fn forget(&mut self, share: usize) {
        self.history.forget(share);
        self.probes.forget(share);
    }

    /// The highest cumulative PSN of any reply.
    fn cumulative(&self) -> Option<Seq> {
        let replies = [self.sacked, self.acked].into_iter().flatten();
        replies
            .map(|seen| seen.seq)
            .chain(self.start.map(|start| start - 1))
            .max()
    }

    /// The widest that the window can have been, in PSNs.
    fn window(&self) -> Option<Seq> {
        let advertised = if self.settings.dynamic_mpr == Some(false) {
            0
        } else {
            self.max_mpr
        };
        Some(Seq::from(self.settings.mpr?.max(advertised)) * PSNS_PER_MPR)
    }
}
