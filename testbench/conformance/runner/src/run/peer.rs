//! The state of the peer that the runner plays: what it has sent, received and acknowledged.

use std::collections::{HashMap, HashSet};
use std::net::Ipv6Addr;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use mrc_wire::{Psn, Value};

use super::record::{Packet, TimedEvent};
use crate::format::message::Destination;

/// A message, cut into packets as REQ-2 says.
#[derive(Clone, Copy)]
pub(super) struct MessageLayout {
    pub first_psn: Psn,
    /// The offset of the message's first byte, within its region.
    pub offset: usize,
    pub length: usize,
    pub pmtu: usize,
}

impl MessageLayout {
    pub fn packets(&self) -> u32 {
        self.length.div_ceil(self.pmtu).max(1) as u32
    }

    pub fn next_psn(&self) -> Psn {
        self.first_psn + self.packets()
    }

    /// The part of the region that `psn` carries, if it is one of this message's.
    pub fn bytes_of(&self, psn: Psn) -> Option<Range<usize>> {
        let index = psn.since(self.first_psn);
        let start = self.offset + index as usize * self.pmtu;
        (index < self.packets()).then(|| start..(start + self.pmtu).min(self.offset + self.length))
    }
}

/// The device's writes, and what the script has said about them.
pub(super) struct Outbound {
    pub posted: Vec<MessageLayout>,
    /// The highest cumulative PSN that the device has been told.
    pub cack: Psn,
    /// The latest transmission of each PSN.
    pub latest: HashMap<Psn, Arc<TimedEvent>>,
    /// The EVs used so far: plane, UDP port and flow label, and outer destination.
    evs: HashSet<(u8, (u16, u16), Option<Ipv6Addr>)>,
    /// The number of posted messages that a transport ACK has covered.
    pub acked_messages: usize,
    /// The PSNs above `cack` that the peer has SACKed.
    sacked: HashSet<Psn>,
    received_bytes: u32,
    /// The nominal bytes that were sent, and neither acknowledged nor NACKed.
    inflight: u32,
}

impl Outbound {
    pub fn new(sq_psn: Psn) -> Self {
        Self {
            posted: Vec::new(),
            cack: sq_psn - 1,
            latest: HashMap::new(),
            evs: HashSet::new(),
            acked_messages: 0,
            sacked: HashSet::new(),
            received_bytes: 0,
            inflight: 0,
        }
    }

    pub fn latest(&self, psn: Psn) -> Option<&Packet> {
        self.latest.get(&psn)?.packet()
    }

    /// Fills in `evs_used`, `transmission` and `inflight` of a write that has just been seen.
    pub fn count(&mut self, write: &mut Packet) {
        let outer = match write.value("outer.dst") {
            Some(Value::Ipv6(address)) => Some(address),
            _ => None,
        };
        self.evs
            .insert((write.plane, write.port_and_label(), outer));
        write.evs_used = self.evs.len() as u32;
        write.transmission = self.latest(write.psn()).map_or(0, |it| it.transmission) + 1;
        self.inflight = self.inflight.saturating_add(write.nominal_size());
        write.inflight = self.inflight;
    }

    /// Notes that the device is told of this packet's arrival, unless it never sent it.
    pub fn mark_sacked(&mut self, psn: Psn) {
        let Some(size) = self.latest(psn).map(Packet::nominal_size) else {
            return;
        };
        if psn.offset_from(self.cack) > 0 && self.sacked.insert(psn) {
            self.received_bytes = self.received_bytes.wrapping_add(size);
            self.inflight = self.inflight.saturating_sub(size);
        }
    }

    /// Notes that the device is told of this packet's loss.
    pub fn mark_nacked(&mut self, psn: Psn) {
        if psn.offset_from(self.cack) > 0 && !self.sacked.contains(&psn) {
            let size = self.latest(psn).map_or(0, Packet::nominal_size);
            self.inflight = self.inflight.saturating_sub(size);
        }
    }

    /// The highest PSN with no packet at or below it that the peer has yet to report.
    pub fn contiguous(&self) -> Psn {
        let mut psn = self.cack;
        while self.sacked.contains(&(psn + 1)) {
            psn += 1;
        }
        psn
    }

    /// Notes that the device is told of everything up to `cack`, unless it never sent that.
    pub fn acknowledge(&mut self, cack: Psn) {
        while self.latest.contains_key(&cack) && cack.offset_from(self.cack) > 0 {
            self.mark_sacked(self.cack + 1);
            self.cack += 1;
            self.sacked.remove(&self.cack);
        }
    }

    pub fn out_of_order(&self) -> u16 {
        self.sacked.len() as u16
    }

    /// The bytes received, in the 256-byte units of a SACK (SACK-11).
    pub fn rcvd_bytes(&self) -> u32 {
        self.received_bytes.div_ceil(256)
    }

    /// Whether the device has sent some messages whole and nothing of the rest, while one of those
    /// that it sent has no ACK. It may then be waiting for that ACK.
    pub fn is_paused_between_messages(&self) -> bool {
        let is_whole = |span: &&MessageLayout| {
            (0..span.packets()).all(|index| self.latest.contains_key(&(span.first_psn + index)))
        };
        let sent = Vec::from_iter(self.posted.iter().take_while(is_whole));
        let packets: u32 = sent.iter().map(|span| span.packets()).sum();
        self.acked_messages < sent.len()
            && sent.len() < self.posted.len()
            && packets as usize == self.latest.len()
    }

    /// Counts the messages that lie wholly at or below `psn`.
    pub fn messages_through(&self, psn: Psn) -> u32 {
        let is_covered = |span: &&MessageLayout| psn.offset_from(span.next_psn() - 1) >= 0;
        self.posted.iter().take_while(is_covered).count() as u32
    }
}

/// A `[[peer.write]]`, with its numbers worked out.
pub(super) struct PeerMessage {
    pub span: MessageLayout,
    pub region: Destination,
    pub msn: u16,
    pub rqmsn: u16,
    pub immediate: Option<u32>,
}

/// A write that reached the device whole and inside its window.
#[derive(Clone, Copy)]
pub(super) struct Arrival {
    pub at: Duration,
    pub plane: u8,
    /// The script left the write legal, so the device has no ground to refuse it.
    pub is_legal: bool,
}

/// The peer's writes, and which of them have arrived.
pub(super) struct Inbound {
    pub messages: Vec<PeerMessage>,
    first_psn: Psn,
    next_psn: Psn,
    window: u32,
    arrivals: HashMap<Psn, Vec<Arrival>>,
}

impl Inbound {
    pub fn new(rq_psn: Psn, mpr: u8) -> Self {
        Self {
            messages: Vec::new(),
            first_psn: rq_psn,
            next_psn: rq_psn,
            window: 128 * u32::from(mpr),
            arrivals: HashMap::new(),
        }
    }

    pub fn arrive(&mut self, psn: Psn, arrival: Arrival) {
        if psn.since(self.next_psn) < self.window || self.arrivals.contains_key(&psn) {
            self.arrivals.entry(psn).or_default().push(arrival);
        }
        while self.arrivals.contains_key(&self.next_psn) {
            self.next_psn += 1;
        }
    }

    pub fn latest_arrival(&self, psn: Psn) -> Option<&Arrival> {
        self.arrivals.get(&psn)?.last()
    }

    /// Whether a SACK that left at `at` must report `psn`, or must not. `None` while the packet
    /// may still be on its way through the device, and for PSNs before the QP's first.
    pub fn must_report(
        &self,
        psn: Psn,
        sack: &Packet,
        at: Duration,
        lag: Duration,
    ) -> Option<bool> {
        let copies = |psn| self.arrivals.get(&psn).into_iter().flatten();
        if psn.offset_from(self.first_psn) < 0 {
            return None;
        }
        if copies(psn).all(|copy| copy.at > at) {
            return Some(false);
        }
        let trigger = sack.ack_psn().and_then(|psn| copies(psn).next());
        let is_settled = |copy: &Arrival| {
            copy.at + lag <= at || trigger.is_some_and(|t| t.plane == copy.plane && copy.at <= t.at)
        };
        (copies(psn).any(|copy| copy.is_legal && is_settled(copy))).then_some(true)
    }
}
