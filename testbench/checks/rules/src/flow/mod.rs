//! One direction of a connection: a requester's writes and probes, and the replies to them.

mod acks;
mod host;
mod ledger;
mod messages;
mod nacks;
mod owed;
mod probes;
mod sacks;
mod sending;

use std::time::Duration;

use mrc_wire::{Opcode, Psn, Transport};

use crate::judge::{Judge, Subject};
use crate::packet::Packet;
use crate::{FrameId, QpSettings};
pub(crate) use ledger::LONGEST_SPAN;
use ledger::{Ledger, Seq};

/// No QP is reset and connected again in less time than this.
const RESET_TIME: Duration = Duration::from_millis(1);
const PSNS_PER_MPR: Seq = 128;
const WIDEST_WINDOW: Seq = 255 * PSNS_PER_MPR;
/// PSNs below the cumulative one that are kept for late frames.
const KEPT_BEHIND: Seq = 128;
const FORMER_KEPT: usize = 4;

/// The PSN that shows where a packet's connection stands.
fn telling_psn(packet: &Packet) -> Psn {
    match packet.headers.transport {
        Transport::Sack(seth, _) => seth.cack_psn,
        _ => packet.headers.bth.psn,
    }
}

/// A PSN, and the frame that showed it.
#[derive(Clone, Copy)]
struct Mark {
    seq: Seq,
    subject: Subject,
    time: Duration,
}

impl Mark {
    fn new(seq: Seq, packet: &Packet) -> Self {
        Self {
            seq,
            subject: packet.subject,
            time: packet.time,
        }
    }

    fn frame(self) -> FrameId {
        self.subject.frame
    }

    /// Puts this in `highest` if it is higher.
    fn raise(self, highest: &mut Option<Self>) {
        if highest.is_none_or(|mark| mark.seq < self.seq) {
            *highest = Some(self);
        }
    }
}

#[derive(Default)]
pub(crate) struct Flow {
    settings: QpSettings,
    ledger: Ledger,
    /// The first PSN, if the QP was declared.
    start: Option<Seq>,
    /// The frame that showed the PMTU, if it was not given.
    pmtu_frame: Option<FrameId>,
    /// The highest cumulative PSN in a SACK.
    sacked: Option<Mark>,
    /// The highest PSN that an ACK or NAK vouches for.
    acked: Option<Mark>,
    /// The greatest window that a SACK has advertised.
    widest_mpr: u8,
    /// A NAK or a fatal NACK was seen.
    has_failed: bool,
    latest: Duration,
    /// The highest PSNs of the QP's latest earlier connections.
    former: Vec<Psn>,
    pub doubled: u64,
    sending: sending::State,
    sacks: sacks::State,
    acks: acks::State,
    probes: probes::State,
    owed: owed::State,
    host: host::State,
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
            ledger: Ledger::starting_at(psn),
            sacks: sacks::State::starting_at(psn.get().into()),
            ..Self::new(settings)
        }
    }

    /// Gives way to a new connection of the same QP, which this one's frames may yet trail into.
    pub fn give_way(&mut self, mut next: Self) {
        let former = self
            .ledger
            .highest()
            .map(ledger::psn)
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
    pub fn is_left_over(&self, packet: &Packet) -> bool {
        let is_near_former = |psn: Psn| {
            self.former
                .iter()
                .any(|&end| Seq::from(psn.offset_from(end)).abs() <= WIDEST_WINDOW)
        };
        let psn = telling_psn(packet);
        is_near_former(psn)
            && packet.headers.bth.opcode != Opcode::PROBE
            && !self.ledger.is_near(self.ledger.unwrap(psn))
            && (self.start.is_some() || packet.time.saturating_sub(self.latest) < RESET_TIME)
    }

    pub fn pmtu(&self) -> Option<u32> {
        self.settings.pmtu
    }

    pub fn see(&mut self, judge: &mut Judge, packet: &Packet) {
        let opcode = packet.headers.bth.opcode;
        match packet.headers.transport {
            Transport::Ack(aeth) => self.ack(judge, packet, aeth),
            Transport::Sack(seth, state) => self.sack(judge, packet, &seth, &state),
            Transport::Nack(neth) => self.nack(judge, packet, &neth),
            _ if opcode == Opcode::PROBE => self.probe(packet),
            _ if opcode.is_write() || opcode.name().is_none() => self.request(judge, packet),
            _ => {}
        }
        self.latest = self.latest.max(packet.time);
    }

    /// Whether this packet is better explained by a new connection with the old QP number.
    pub fn has_restarted(&self, packet: &Packet) -> bool {
        if self.start.is_some() || self.ledger.is_empty() {
            return false;
        }
        let (bth, transport) = (&packet.headers.bth, &packet.headers.transport);
        let is_after_pause = packet.time.saturating_sub(self.latest) >= RESET_TIME;
        let seq = self.ledger.unwrap(telling_psn(packet));
        match transport {
            Transport::Sack(..) => is_after_pause && self.told().is_some_and(|told| seq < told),
            _ if !bth.opcode.is_write() => false,
            _ if !self.ledger.is_near(seq) => true,
            _ if !is_after_pause => false,
            _ if self.has_failed => true,
            _ => match self.ledger.get(seq) {
                Some(slot) if slot.differs_from(packet) => true,
                _ if bth.rtx() => false,
                // A packet that is still owed may be a retransmission that lacks its mark.
                Some(_) => self.told() >= Some(seq),
                None => {
                    seq < self.ledger.floor()
                        || Some(seq - LONGEST_SPAN as Seq) > self.ledger.highest()
                }
            },
        }
    }

    /// Keeps at most `share` PSNs.
    pub fn forget(&mut self, share: usize) {
        // A QP's host may ask about a PSN long after it was acknowledged.
        let needed = self.told().map_or(Seq::MIN, |told| told - KEPT_BEHIND);
        self.ledger
            .forget(needed.min(self.host.oldest_needed()), share);
        self.probes.forget(share);
    }

    /// The highest cumulative PSN of any reply.
    fn told(&self) -> Option<Seq> {
        let replies = [self.sacked, self.acked].into_iter().flatten();
        replies
            .map(|mark| mark.seq)
            .chain(self.start.map(|start| start - 1))
            .max()
    }

    /// The widest that the window can have been.
    fn window(&self) -> Option<Seq> {
        let advertised = if self.settings.dynamic_mpr == Some(false) {
            0
        } else {
            self.widest_mpr
        };
        Some(Seq::from(self.settings.mpr?.max(advertised)) * PSNS_PER_MPR)
    }
}
