//! Checks how messages are cut into packets (MRC 6.2.2.2, 6.2.2.4).
//!
//! Packets are compared with their neighbours by PSN, so the order of arrival does not matter.

use mrc_profile::PMTUS;

use super::Flow;
use super::history::PsnEntry;
use super::seq::{Seq, psn};
use super::write_fields::{MessageContext, WriteFields};
use crate::Rule::*;
use crate::packet::Packet;
use crate::scoreboard::{Scoreboard, require};

const MAX_PMTU: u32 = 4096;
/// How many PSNs away to look for a neighbouring packet.
pub(super) const NEIGHBOUR_DISTANCE: Seq = 64;

impl Flow {
    /// Judges the sizes in one packet, and returns whether a responder must refuse it.
    pub(super) fn check_sizes(
        &mut self,
        scoreboard: &mut Scoreboard,
        packet: &Packet,
        request: &WriteFields,
    ) -> bool {
        let WriteFields {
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
        let max = i64::from(pmtu.unwrap_or(MAX_PMTU));
        let fits = match (opcode.is_first(), opcode.is_last()) {
            (_, false) => pmtu.is_some() && payload == max,
            (false, true) => (1..=max).contains(&payload),
            (true, true) => (0..=max).contains(&payload),
        };
        match (pmtu, self.pmtu_frame) {
            (None, _) => require!(scoreboard, Req2 => fits;
                "PSN {psn}, a {opcode}, has {payload} bytes of payload, which suits no PMTU"),
            (_, None) => require!(scoreboard, Req2 => fits;
                "PSN {psn}, a {opcode}, has {payload} bytes of payload, and the PMTU is {max}"),
            (_, Some(shown)) => require!(scoreboard, Req2 => fits, [shown];
                "PSN {psn}, a {opcode}, has {payload} bytes of payload, and a full packet had {max}"),
        }
        require!(scoreboard, Req2 => packet.padded_payload % 4 == 0;
            "the payload and pad of PSN {psn} come to {} bytes, not a multiple of 4", packet.padded_payload);
        if !fits {
            return true;
        }
        let length = i64::from(dmalen);
        let ends_with = |pmtu: i64| length > pmtu && (length - 1) % pmtu + 1 == payload;
        let agrees = match (opcode.is_first(), opcode.is_last()) {
            (true, true) => length == payload,
            (true, false) => length > max,
            (false, false) => length > 2 * max,
            (false, true) if pmtu.is_some() => ends_with(max),
            (false, true) => PMTUS.into_iter().any(|pmtu| ends_with(pmtu.into())),
        };
        require!(scoreboard, Req3 => agrees;
            "PSN {psn}, a {opcode} of {payload} bytes, cannot belong to a message of {dmalen} bytes");
        !agrees && opcode.is_first() && opcode.is_last()
    }

    /// Compares a packet that is seen for the first time with those around it.
    pub(super) fn check_neighbours(
        &mut self,
        scoreboard: &mut Scoreboard,
        seq: Seq,
        request: &WriteFields,
    ) {
        let whole = |(seq, entry): (Seq, &PsnEntry)| Some((seq, entry.request?));
        if let Some(before) = self
            .history
            .range(seq - NEIGHBOUR_DISTANCE..=seq - 1)
            .rev()
            .find_map(whole)
        {
            self.check_pair(scoreboard, before, (seq, *request));
        }
        if Some(seq) != self.history.highest()
            && let Some(after) = self
                .history
                .range(seq + 1..=seq + NEIGHBOUR_DISTANCE)
                .find_map(whole)
        {
            self.check_pair(scoreboard, (seq, *request), after);
        }
        self.propagate_context(scoreboard, seq);
    }

    fn check_pair(
        &self,
        scoreboard: &mut Scoreboard,
        (low, a): (Seq, WriteFields),
        (high, b): (Seq, WriteFields),
    ) {
        let other = if a.frame == scoreboard.origin.frame {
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
            require!(scoreboard, rule => ends == begins, [other];
                "PSN {low} is a {} and PSN {high} a {}", a.opcode, b.opcode);
            if ends != begins {
                return;
            }
        }
        let min = u16::from(ends || begins);
        let max = apart - u16::from(!ends || !begins);
        require!(scoreboard, Req6 => (min..=max).contains(&step), [other];
            "PSN {low}, a {}, has MSN {}, and PSN {high}, a {}, has MSN {}", a.opcode, a.msn, b.opcode, b.msn);
        if step != 0 || min != 0 {
            return;
        }
        require!(scoreboard, Req3 => (a.rkey, a.dmalen) == (b.rkey, b.dmalen), [other];
            "PSN {low} has rkey {:#x} and dmalen {}, and PSN {high} of its message has {:#x} and {}",
            a.rkey, a.dmalen, b.rkey, b.dmalen);
        if let Some(pmtu) = self.settings.pmtu.map(u64::from) {
            let (moved, due) = (b.va.wrapping_sub(a.va), u64::from(apart) * pmtu);
            let skips = moved != 0 && moved < due && moved % pmtu == 0;
            require!(scoreboard, Req5 => !skips, [other];
                "PSNs {low} and {high} are {apart} apart, and their packets {} apart in their message", moved / pmtu);
            require!(scoreboard, Req3 => skips || moved == due, [other];
                "PSN {low} has va {:#x}, so PSN {high} should have {:#x}, not {:#x}", a.va, a.va.wrapping_add(due), b.va);
        }
    }

    /// Passes each packet's [`MessageContext`] on to the next, from `seq` until nothing new is learnt.
    fn propagate_context(&mut self, scoreboard: &mut Scoreboard, seq: Seq) {
        let (pmtu, last) = (self.settings.pmtu, self.history.highest().unwrap_or(seq));
        let mut before = self
            .history
            .get(seq - 1)
            .and_then(|entry| entry.context.zip(entry.request));
        for (expected, (seq, entry)) in (seq..).zip(self.history.range_mut(seq..=last)) {
            let Some(request) = entry.request.filter(|_| seq == expected) else {
                return;
            };
            let context = next_context(
                scoreboard,
                before,
                seq,
                &request,
                entry.context.unwrap_or_default(),
                pmtu,
            );
            if entry.context.replace(context) == Some(context) {
                return;
            }
            before = Some((context, request));
        }
    }
}

/// The context of `request`, given the packet before it. What `known` already holds was checked
/// when it was learnt.
fn next_context(
    scoreboard: &mut Scoreboard,
    before: Option<(MessageContext, WriteFields)>,
    seq: Seq,
    request: &WriteFields,
    known: MessageContext,
    pmtu: Option<u32>,
) -> MessageContext {
    let WriteFields {
        opcode,
        rqmsn,
        dmalen,
        frame,
        ..
    } = *request;
    let mut context = MessageContext {
        index: opcode.is_first().then_some(0),
        other_rqmsn: None,
        last_immediate: before.and_then(|(context, _)| context.last_immediate),
    };
    let is_same_message =
        |(_, a): &(MessageContext, WriteFields)| !a.opcode.is_last() && !opcode.is_first();
    if let Some((earlier, a)) = before.filter(is_same_message) {
        context.index = earlier
            .index
            .filter(|_| a.dmalen == dmalen)
            .map(|index| index + 1);
        context.other_rqmsn = if a.rqmsn == rqmsn {
            earlier.other_rqmsn
        } else {
            Some(a.frame)
        };
    }
    let psn = psn(seq);
    if let (None, Some(index @ 1..), Some(pmtu)) = (known.index, context.index, pmtu) {
        let (number, packets) = (index + 1, dmalen.div_ceil(pmtu));
        require!(scoreboard, Req2 => opcode.is_last() == (number == packets), [frame];
            "PSN {psn}, a {opcode}, is packet {number} of a message of {dmalen} bytes, which takes {packets}");
    }
    if request.immediate.is_some() {
        scoreboard.held(Req4.into());
        if let (None, Some(other)) = (known.other_rqmsn, context.other_rqmsn) {
            require!(scoreboard, Req7 => false, [other, frame];
                "the WriteIMM that ends at PSN {psn} has RQMSN {rqmsn} in only some of its packets");
        }
        if let Some((last, other)) = context.last_immediate {
            require!(scoreboard, Req7 => rqmsn == last.wrapping_add(1), [other];
                "the WriteIMM that ends at PSN {psn} has RQMSN {rqmsn}, and the one before had {last}");
        }
        context.last_immediate = Some((rqmsn, frame));
    }
    context
}
