//! How messages are cut into packets (MRC 6.2.2.2, 6.2.2.4).
//!
//! Packets are compared with their neighbours by PSN, so the order of arrival does not matter.

use mrc_wire::{Opcode, Transport};

use super::Flow;
use super::ledger::{Seq, Slot, psn};
use crate::FrameId;
use crate::Rule::*;
use crate::judge::{Judge, require};
use crate::packet::{Body, Packet};
use crate::profile::PMTUS;

const LARGEST_PMTU: u32 = 4096;
/// How far to look for a neighbour.
pub(super) const REACH: Seq = 64;

/// What every transmission of a write packet has in common.
#[derive(Clone, Copy)]
pub(super) struct Request {
    pub frame: FrameId,
    pub opcode: Opcode,
    pub msn: u16,
    pub rqmsn: u16,
    pub va: u64,
    pub rkey: u32,
    pub dmalen: u32,
    pub immediate: Option<u32>,
    pub payload: i64,
}

impl Request {
    /// `None` unless the packet is a whole write.
    pub fn of(packet: &Packet) -> Option<Self> {
        let (Transport::Write(write), Body::Whole) = (&packet.headers.transport, packet.body)
        else {
            return None;
        };
        Some(Self {
            frame: packet.id(),
            opcode: packet.headers.bth.opcode,
            msn: write.meth.msn,
            rqmsn: write.meth.rqmsn,
            va: write.reth.va,
            rkey: write.reth.rkey,
            dmalen: write.reth.dmalen,
            immediate: write.immdt.map(|immdt| immdt.value),
            payload: packet.payload(),
        })
    }

    /// The first field in which the two differ.
    pub fn difference(&self, other: &Self) -> Option<&'static str> {
        let fields = [
            ("bth.opcode", self.opcode == other.opcode),
            ("meth.msn", self.msn == other.msn),
            (
                "meth.rqmsn",
                self.rqmsn == other.rqmsn || self.immediate.is_none(),
            ),
            ("reth.va", self.va == other.va),
            ("reth.rkey", self.rkey == other.rkey),
            ("reth.dmalen", self.dmalen == other.dmalen),
            ("immdt.value", self.immediate == other.immediate),
            ("payload.len", self.payload == other.payload),
        ];
        fields
            .into_iter()
            .find(|(_, is_same)| !is_same)
            .map(|(name, _)| name)
    }
}

/// What a packet inherits from the unbroken run of PSNs before it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Thread {
    /// Its place in its message, from 0.
    index: Option<u32>,
    /// An earlier packet of its message that has another RQMSN.
    other_rqmsn: Option<FrameId>,
    /// The latest WriteIMM, this packet's included.
    last_immediate: Option<(u16, FrameId)>,
}

impl Flow {
    /// Judges the sizes in one packet, and returns whether a responder must refuse it.
    pub(super) fn sizes(&mut self, judge: &mut Judge, packet: &Packet, request: &Request) -> bool {
        let Request {
            opcode,
            payload,
            dmalen,
            ..
        } = *request;
        let psn = packet.headers.bth.psn;
        if !opcode.is_last() && self.settings.pmtu.is_none() {
            self.settings.pmtu = PMTUS.into_iter().find(|&pmtu| i64::from(pmtu) == payload);
            self.pmtu_frame = Some(request.frame);
        }
        let pmtu = self.settings.pmtu;
        let most = i64::from(pmtu.unwrap_or(LARGEST_PMTU));
        let fits = match (opcode.is_first(), opcode.is_last()) {
            (_, false) => pmtu.is_some() && payload == most,
            (false, true) => (1..=most).contains(&payload),
            (true, true) => (0..=most).contains(&payload),
        };
        match (pmtu, self.pmtu_frame) {
            (None, _) => require!(judge, Req2 => fits;
                "PSN {psn}, a {opcode}, has {payload} bytes of payload, which suits no PMTU"),
            (_, None) => require!(judge, Req2 => fits;
                "PSN {psn}, a {opcode}, has {payload} bytes of payload, and the PMTU is {most}"),
            (_, Some(shown)) => require!(judge, Req2 => fits, [shown];
                "PSN {psn}, a {opcode}, has {payload} bytes of payload, and a full packet had {most}"),
        }
        require!(judge, Req2 => packet.padded_payload % 4 == 0;
            "the payload and pad of PSN {psn} come to {} bytes, not a multiple of 4", packet.padded_payload);
        if !fits {
            return true;
        }
        let length = i64::from(dmalen);
        let ends_with = |pmtu: i64| length > pmtu && (length - 1) % pmtu + 1 == payload;
        let agrees = match (opcode.is_first(), opcode.is_last()) {
            (true, true) => length == payload,
            (true, false) => length > most,
            (false, false) => length > 2 * most,
            (false, true) if pmtu.is_some() => ends_with(most),
            (false, true) => PMTUS.into_iter().any(|pmtu| ends_with(pmtu.into())),
        };
        require!(judge, Req3 => agrees;
            "PSN {psn}, a {opcode} of {payload} bytes, cannot belong to a message of {dmalen} bytes");
        !agrees && opcode.is_first() && opcode.is_last()
    }

    /// Compares a packet that is seen for the first time with those around it.
    pub(super) fn neighbours(&mut self, judge: &mut Judge, seq: Seq, request: &Request) {
        let whole = |(seq, slot): (Seq, &Slot)| Some((seq, slot.request?));
        if let Some(before) = self
            .ledger
            .range(seq - REACH..=seq - 1)
            .rev()
            .find_map(whole)
        {
            self.pair(judge, before, (seq, *request));
        }
        if Some(seq) != self.ledger.highest()
            && let Some(after) = self.ledger.range(seq + 1..=seq + REACH).find_map(whole)
        {
            self.pair(judge, (seq, *request), after);
        }
        self.thread(judge, seq);
    }

    fn pair(&self, judge: &mut Judge, (low, a): (Seq, Request), (high, b): (Seq, Request)) {
        let other = if a.frame == judge.subject.frame {
            b.frame
        } else {
            a.frame
        };
        let (apart, step) = ((high - low) as u16, b.msn.wrapping_sub(a.msn));
        let (low, high) = (psn(low), psn(high));
        let (ends, begins) = (a.opcode.is_last(), b.opcode.is_first());
        if apart == 1 {
            let rule = if a.immediate.is_some() && step == 0 {
                Req4
            } else {
                Req2
            };
            require!(judge, rule => ends == begins, [other];
                "PSN {low} is a {} and PSN {high} a {}", a.opcode, b.opcode);
            if ends != begins {
                return;
            }
        }
        let least = u16::from(ends || begins);
        let most = apart - u16::from(!ends || !begins);
        require!(judge, Req6 => (least..=most).contains(&step), [other];
            "PSN {low}, a {}, has MSN {}, and PSN {high}, a {}, has MSN {}", a.opcode, a.msn, b.opcode, b.msn);
        if step != 0 || least != 0 {
            return;
        }
        require!(judge, Req3 => (a.rkey, a.dmalen) == (b.rkey, b.dmalen), [other];
            "PSN {low} has rkey {:#x} and dmalen {}, and PSN {high} of its message has {:#x} and {}",
            a.rkey, a.dmalen, b.rkey, b.dmalen);
        if let Some(pmtu) = self.settings.pmtu.map(u64::from) {
            let (moved, due) = (b.va.wrapping_sub(a.va), u64::from(apart) * pmtu);
            let skips = moved != 0 && moved < due && moved % pmtu == 0;
            require!(judge, Req5 => !skips, [other];
                "PSNs {low} and {high} are {apart} apart, and their packets {} apart in their message", moved / pmtu);
            require!(judge, Req3 => skips || moved == due, [other];
                "PSN {low} has va {:#x}, so PSN {high} should have {:#x}, not {:#x}", a.va, a.va.wrapping_add(due), b.va);
        }
    }

    /// Hands each packet's [`Thread`] on to the next, from `seq` until nothing new is learnt.
    fn thread(&mut self, judge: &mut Judge, seq: Seq) {
        let (pmtu, last) = (self.settings.pmtu, self.ledger.highest().unwrap_or(seq));
        let mut before = self
            .ledger
            .get(seq - 1)
            .and_then(|slot| slot.thread.zip(slot.request));
        for (expected, (seq, slot)) in (seq..).zip(self.ledger.range_mut(seq..=last)) {
            let Some(request) = slot.request.filter(|_| seq == expected) else {
                return;
            };
            let thread = follow(
                judge,
                before,
                seq,
                &request,
                slot.thread.unwrap_or_default(),
                pmtu,
            );
            if slot.thread.replace(thread) == Some(thread) {
                return;
            }
            before = Some((thread, request));
        }
    }
}

/// The thread of `request`. What `known` already held was judged when it was learnt.
fn follow(
    judge: &mut Judge,
    before: Option<(Thread, Request)>,
    seq: Seq,
    request: &Request,
    known: Thread,
    pmtu: Option<u32>,
) -> Thread {
    let Request {
        opcode,
        rqmsn,
        dmalen,
        frame,
        ..
    } = *request;
    let mut thread = Thread {
        index: opcode.is_first().then_some(0),
        other_rqmsn: None,
        last_immediate: before.and_then(|(thread, _)| thread.last_immediate),
    };
    let is_same_message = |(_, a): &(Thread, Request)| !a.opcode.is_last() && !opcode.is_first();
    if let Some((earlier, a)) = before.filter(is_same_message) {
        thread.index = earlier
            .index
            .filter(|_| a.dmalen == dmalen)
            .map(|index| index + 1);
        thread.other_rqmsn = if a.rqmsn == rqmsn {
            earlier.other_rqmsn
        } else {
            Some(a.frame)
        };
    }
    let psn = psn(seq);
    if let (None, Some(index @ 1..), Some(pmtu)) = (known.index, thread.index, pmtu) {
        let (number, packets) = (index + 1, dmalen.div_ceil(pmtu));
        require!(judge, Req2 => opcode.is_last() == (number == packets), [frame];
            "PSN {psn}, a {opcode}, is packet {number} of a message of {dmalen} bytes, which takes {packets}");
    }
    if request.immediate.is_some() {
        judge.held(Req4.into());
        if let (None, Some(other)) = (known.other_rqmsn, thread.other_rqmsn) {
            require!(judge, Req7 => false, [other, frame];
                "the WriteIMM that ends at PSN {psn} has RQMSN {rqmsn} in only some of its packets");
        }
        if let Some((last, other)) = thread.last_immediate {
            require!(judge, Req7 => rqmsn == last.wrapping_add(1), [other];
                "the WriteIMM that ends at PSN {psn} has RQMSN {rqmsn}, and the one before had {last}");
        }
        thread.last_immediate = Some((rqmsn, frame));
    }
    thread
}
