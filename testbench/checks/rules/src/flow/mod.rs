//! One direction of a connection: a requester's writes and probes, and the replies to them.

mod acks;
mod generations;
mod host;
mod ledger;
mod messages;
mod nacks;
mod owed;
mod probes;
mod restart;
mod sacks;
mod sending;

use std::time::Duration;

use mrc_wire::{Opcode, Psn, Transport};

use crate::judge::{Judge, Subject};
use crate::packet::Packet;
use crate::tally::Reason;
use crate::{FrameId, QpSettings};
pub(crate) use generations::Generations;
pub(crate) use ledger::LONGEST_SPAN;
use ledger::{Ledger, Seq};

const PSNS_PER_MPR: Seq = 128;
const WIDEST_WINDOW: Seq = 255 * PSNS_PER_MPR;
/// The earlier connections of a QP that are remembered.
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

#[derive(Clone, Default)]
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
    /// When its first and its latest frame were seen.
    began: Option<Duration>,
    latest: Duration,
    /// The highest PSNs of a declared QP's latest earlier connections.
    former: Vec<Psn>,
    has_doubles: bool,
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

    /// Gives way to a newly declared connection of the QP, which this one's frames may yet trail into.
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
    fn is_left_over(&self, packet: &Packet) -> bool {
        let is_near_former = |psn: Psn| {
            self.former
                .iter()
                .any(|&end| Seq::from(psn.offset_from(end)).abs() <= WIDEST_WINDOW)
        };
        let psn = telling_psn(packet);
        is_near_former(psn) && packet.has_psn() && !self.ledger.is_near(self.ledger.unwrap(psn))
    }

    pub fn pmtu(&self) -> Option<u32> {
        self.settings.pmtu
    }

    /// Judges a packet, or says why it cannot be.
    fn see(&mut self, judge: &mut Judge, packet: &Packet) -> Result<(), Reason> {
        if self.is_left_over(packet) {
            return Err(Reason::Stray);
        }
        let (opcode, mut outcome) = (packet.headers.bth.opcode, Ok(()));
        match packet.headers.transport {
            Transport::Ack(aeth) => self.ack(judge, packet, aeth),
            Transport::Sack(seth, state) => self.sack(judge, packet, &seth, &state),
            Transport::Nack(neth) => self.nack(judge, packet, &neth),
            _ if opcode == Opcode::PROBE => self.probe(packet),
            _ if opcode.is_write() || opcode.name().is_none() => {
                outcome = self.request(judge, packet)
            }
            _ => {}
        }
        let is_far = self.distance(packet).is_some_and(|it| it > WIDEST_WINDOW);
        judge.tally.counts.unmatched += u64::from(is_far && packet.is_reply());
        self.began.get_or_insert(packet.time);
        self.latest = self.latest.max(packet.time);
        outcome
    }

    /// Keeps at most `share` PSNs.
    fn forget(&mut self, share: usize) {
        self.ledger.forget(share);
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
