//! Checks a SACK against the packets that have arrived (MRC 7.5.2).
//!
//! SACKs overtake each other, so their byte counts order them, and not their place in the trace.

use mrc_wire::{CcState, PathMark, Seth};

use super::Flow;
use super::seq::{PSNS_PER_MPR, SeenPsn, Seq, psn};
use super::state::{
    BYTES_PER_UNIT, ByteCount, MAX_BYTE_COUNT_STEP, NOMINAL_HEADER_BYTES, units_ahead,
};
use crate::Rule::{self, *};
use crate::echo::{Echo, Transmission};
use crate::packet::Packet;
use crate::scoreboard::{Check, Scoreboard, require};

const BITMAP_BITS: Seq = 64;

/// The fields of a SACK that say what has arrived, with PSNs unwrapped.
#[derive(Clone, Copy)]
struct SackFields {
    cack: Seq,
    /// The PSN of the bitmap's bit 0.
    base: Seq,
    /// The bitmap, less what `cack` covers anyway.
    above: u64,
    ooo: u32,
    units: u32,
}

impl SackFields {
    fn has(&self, seq: Seq) -> Option<bool> {
        let bit = seq - self.base;
        (seq > self.cack && (0..BITMAP_BITS).contains(&bit)).then(|| self.above >> bit & 1 == 1)
    }

    fn reported(self) -> impl Iterator<Item = Seq> {
        let bits = Seq::from(u64::BITS - self.above.leading_zeros());
        (0..bits)
            .filter(move |bit| self.above >> bit & 1 == 1)
            .map(move |bit| self.base + bit)
    }
}

impl Flow {
    /// Checks each field of a SACK, and notes what it acknowledges.
    pub(super) fn sack(
        &mut self,
        scoreboard: &mut Scoreboard,
        packet: &Packet,
        seth: &Seth,
        state: &CcState,
    ) {
        let echo = Echo {
            rule: Sack9,
            entropy: seth.entropy,
            rtx: packet.headers.bth.rtx(),
            timestamp: state.tx_timestamp,
            service_time: self.settings.service_time,
            order: self.settings.entropy,
        };
        self.check_mpr(scoreboard, seth.mpr);
        if let Some(id) = seth.probe_id() {
            self.probe_reply(scoreboard, packet, seth, id, &echo);
        }
        self.sending.replies += 1;
        self.sending.blamed_paths += u64::from(seth.m() != PathMark::None);
        self.note_path_mark(packet, seth);
        let cack = self.history.unwrap(seth.cack_psn);
        // With no byte received, a cumulative PSN above all that was sent can only be `rq_psn` - 1.
        let is_above_all = self.history.highest().is_some_and(|it| cack > it);
        if is_above_all && state.rcvd_bytes() == 0 && self.cumulative().is_none() {
            self.other_start = Some(SeenPsn::new(cack, packet));
            return;
        }
        if !self.history.is_near(cack) {
            // A QP that was not declared may have been connected again.
            require!(scoreboard, Rsp5.if_complete() => self.start.is_none();
                "the cumulative PSN {} is far from every packet", seth.cack_psn);
            return;
        }
        let covered = u32::try_from(1 - i32::from(seth.sack_offset)).unwrap_or(0);
        let sack = SackFields {
            cack,
            base: cack + Seq::from(seth.sack_offset),
            above: seth.sack_bitmap & u64::MAX.unbounded_shl(covered),
            ooo: state.ooo_count().into(),
            units: state.rcvd_bytes(),
        };
        let trigger = (!seth.pr()).then(|| cack + Seq::from(seth.ack_psn_offset));
        let by_count = cack + Seq::from(sack.ooo) + Seq::from(sack.ooo > 0);
        let highest = sack.reported().last().max(trigger).max(Some(by_count));
        self.sending.highest_arrival = self.sending.highest_arrival.max(highest);
        self.pending.latest_reply = Some(SeenPsn::new(cack, packet));
        self.check_cumulative_psn(scoreboard, packet, sack);
        self.check_bitmap(scoreboard, sack);
        self.check_ooo_count(scoreboard, sack);
        self.check_rcvd_bytes(scoreboard, sack);
        self.check_bytes_offered(scoreboard, sack);
        if !seth.pr() {
            self.check_trigger(scoreboard, seth, sack, &echo);
        }
        if let Some(entry) = trigger.and_then(|seq| self.history.get_mut(seq)) {
            entry.has_drawn_sack = true;
        }
        let window = match seth.mpr {
            0 => self.window().unwrap_or(0),
            mpr => Seq::from(mpr) * PSNS_PER_MPR,
        };
        self.sending.max_allowed = self.sending.max_allowed.max(Some(cack + window));
        if self.acks.nak.is_some() {
            SeenPsn::new(cack, packet).keep_highest(&mut self.sacks.after_nak);
        }
        self.note_sack_sent(scoreboard, cack);
        SeenPsn::new(cack, packet).keep_highest(&mut self.sacked);
    }

    fn check_mpr(&mut self, scoreboard: &mut Scoreboard, mpr: u8) {
        self.max_mpr = self.max_mpr.max(mpr);
        match self.settings.dynamic_mpr {
            Some(true) => {
                require!(scoreboard, Sack12 => mpr != 0; "seth.mpr is 0, and Dynamic MPR is on")
            }
            Some(false) => {
                require!(scoreboard, Sack12.ours() => mpr == 0; "seth.mpr is {mpr}, and Dynamic MPR is off")
            }
            None => {}
        }
    }

    /// Checks a reply's claim that some PSNs have arrived. `missing` is the first of them that has
    /// not.
    #[track_caller]
    pub(super) fn check_arrived(
        &self,
        scoreboard: &mut Scoreboard,
        rule: Rule,
        what: &str,
        missing: Option<Seq>,
    ) {
        match missing.map(|seq| (psn(seq), self.history.get(seq))) {
            None => scoreboard.held(rule.if_complete()),
            Some((psn, None)) => require!(scoreboard, rule.if_complete() => false;
                "{what} covers PSN {psn}, which has not been seen"),
            Some((psn, Some(entry))) => {
                require!(scoreboard, Trim4.if_complete() => false, [entry.transmissions[0].frame];
                "{what} covers PSN {psn}, of which only stubs have been seen")
            }
        }
    }

    fn check_cumulative_psn(
        &mut self,
        scoreboard: &mut Scoreboard,
        packet: &Packet,
        sack: SackFields,
    ) {
        let (cack, units) = (sack.cack, sack.units);
        let from = self.sacked.map_or(Seq::MIN, |seen| seen.seq + 1);
        let missing = self.history.first_missing(from..=cack);
        self.sacks.may_have_missed_copies |= missing.is_some();
        self.check_arrived(scoreboard, Rsp5, "the cumulative PSN", missing);
        require!(scoreboard, Rsp5 => sack.has(cack + 1) != Some(true);
            "the cumulative PSN is {}, and the bitmap says that the next has arrived", psn(cack));
        if let Some((newest, count)) = self.sacks.newest {
            let (units_ahead, other) = (units_ahead(units, count), psn(newest.seq));
            require!(scoreboard, Rsp5 => units_ahead <= 0 || cack >= newest.seq, [newest.frame()];
                "the cumulative PSN falls from {other} to {} while rcvd_bytes rises", psn(cack));
            require!(scoreboard, Sack11 => units_ahead >= 0 || cack <= newest.seq, [newest.frame()];
                "rcvd_bytes falls from {count} to {units} while the cumulative PSN rises");
            if units_ahead < 0 && cack <= newest.seq {
                return;
            }
        }
        self.sacks.newest = Some((SeenPsn::new(cack, packet), units));
    }

    fn check_bitmap(&mut self, scoreboard: &mut Scoreboard, sack: SackFields) {
        let SackFields {
            cack, base, units, ..
        } = sack;
        let (floor, frame) = (self.history.floor(), scoreboard.origin.frame);
        let mut unseen = sack.above;
        scoreboard.held(Sack7.into());
        for (seq, entry) in self
            .history
            .range_mut(base.max(cack + 1)..=base + BITMAP_BITS - 1)
        {
            if sack.has(seq) == Some(true) {
                unseen &= !(u64::from(entry.may_have_arrived) << (seq - base));
                entry.reported.get_or_insert((units, frame));
            } else if let Some((count, earlier)) = entry.reported {
                require!(scoreboard, Sack7 => units_ahead(units, count) <= 0, [earlier];
                    "the bitmap lacks PSN {}, which an earlier one had", psn(seq));
            }
        }
        let unseen = SackFields {
            above: unseen,
            ..sack
        };
        self.check_arrived(
            scoreboard,
            Sack7,
            "the bitmap",
            unseen.reported().find(|&seq| seq >= floor),
        );
        if let Some(window) = self.window() {
            let offset = base - cack;
            require!(scoreboard, Sack6 => offset <= window - BITMAP_BITS;
                "the bitmap starts {offset} above the cumulative PSN, in a window of {window}");
        }
    }

    fn check_ooo_count(&self, scoreboard: &mut Scoreboard, sack: SackFields) {
        let (ooo, shown) = (sack.ooo, sack.above.count_ones());
        require!(scoreboard, Sack11 => ooo >= shown;
            "ooo_count is {ooo}, and the bitmap has {shown} PSNs above the cumulative one");
        if ooo > shown && scoreboard.is_complete() && sack.cack + 1 >= self.history.floor() {
            let above = self.history.range(sack.cack + 2..=Seq::MAX);
            let unshown =
                above.filter(|(seq, entry)| entry.may_have_arrived && sack.has(*seq).is_none());
            let max = shown + unshown.take((ooo - shown) as usize).count() as u32;
            require!(scoreboard, Sack11 => ooo <= max;
                "ooo_count is {ooo}, and at most {max} PSNs above the cumulative one can have arrived");
        }
    }

    /// Checks `rcvd_bytes`. A SACK whose bitmap shows all that `ooo_count` counts names each packet
    /// that has arrived.
    fn check_rcvd_bytes(&mut self, scoreboard: &mut Scoreboard, sack: SackFields) {
        let SackFields { cack, units, .. } = sack;
        // A SACK that was overtaken lacks the duplicates and probes that later ones may count.
        if self.sacks.has_counted_more_than(units) {
            return;
        }
        let afresh = ByteCount {
            through: cack,
            sum: 0,
            excess: None,
        };
        let history = &self.history;
        let size = |seq| Some(i64::from(history.get(seq)?.udp_length?) + NOMINAL_HEADER_BYTES);
        // A complete trace has every packet, so it shows the least that the count can be.
        let from_the_start = ByteCount {
            through: cack.min(history.lowest() - 1),
            sum: 0,
            excess: Some((i32::MAX.into(), BYTES_PER_UNIT - 1, None)),
        };
        let first = if scoreboard.is_complete() {
            from_the_start
        } else {
            afresh
        };
        let bytes = self.sacks.bytes.get_or_insert(first);
        if cack < bytes.through {
            return;
        }
        match (bytes.through + 1..=cack).map(size).sum::<Option<i64>>() {
            Some(sum) => (bytes.through, bytes.sum) = (cack, bytes.sum + sum),
            None => *bytes = afresh,
        }
        let is_full_account = sack.ooo == sack.above.count_ones() && !self.has_failed;
        let Some(above) = sack
            .reported()
            .map(size)
            .sum::<Option<i64>>()
            .filter(|_| is_full_account)
        else {
            return;
        };
        let excess = i64::from(units) * BYTES_PER_UNIT - bytes.sum - above;
        let frame = Some(scoreboard.origin.frame);
        let Some((min, max, earlier)) = bytes.excess.replace((excess, excess, frame)) else {
            return;
        };
        let (under, over) = (
            (max - excess) / BYTES_PER_UNIT,
            (excess - min) / BYTES_PER_UNIT,
        );
        if under.max(over) >= MAX_BYTE_COUNT_STEP.into() {
            return;
        }
        let related = earlier.as_slice();
        if under > 0 {
            let message = || {
                format!(
                    "rcvd_bytes is {units}, which is {under} too few for the packets that have arrived"
                )
            };
            scoreboard.broken(Sack11.into(), related, message);
        } else if over > 0 {
            // The specification does not say that duplicates and probes are left out of the count.
            let message = || {
                format!(
                    "rcvd_bytes is {units}, which is {over} too many unless duplicates or probes count"
                )
            };
            scoreboard.broken(Sack11.ours(), related, message);
        } else {
            bytes.excess = Some((min.min(excess), max.max(excess), frame));
        }
    }

    /// Checks `rcvd_bytes` against all that has reached the responder, whatever it chooses to count.
    fn check_bytes_offered(&self, scoreboard: &mut Scoreboard, sack: SackFields) {
        let is_all_known = !self.sacks.may_have_missed_copies && !self.probes.has_forgotten;
        if is_all_known && scoreboard.is_complete() {
            let (units, bytes) = (sack.units, self.sacks.bytes_offered);
            require!(scoreboard, Sack11 => (i64::from(units) - 1) * BYTES_PER_UNIT < bytes;
                "rcvd_bytes is {units}, and all that has arrived comes to {bytes} bytes");
        }
    }

    fn check_trigger(
        &self,
        scoreboard: &mut Scoreboard,
        seth: &Seth,
        sack: SackFields,
        echo: &Echo,
    ) {
        let seq = sack.cack + Seq::from(seth.ack_psn_offset);
        if let Some(window) = self.window() {
            require!(scoreboard, Rsp3 => seq - sack.cack <= window;
                "PSN {} drew a SACK, and lies beyond a window of {window}", psn(seq));
        }
        let Some(entry) = self.history.get(seq) else {
            require!(scoreboard, Sack8.if_complete() => !self.history.would_hold(seq);
                "ack_psn_offset names PSN {}, which has not been seen", psn(seq));
            return;
        };
        scoreboard.held(Sack8.if_complete());
        if entry.has_overflowed {
            return;
        }
        // Without trim NACKs a responder may answer a stub with a SACK (MRC 7.5.3).
        if self.settings.trim_nack == Some(true) {
            let frame = entry.transmissions[0].frame;
            require!(scoreboard, Trim4.if_complete() => entry.may_have_arrived, [frame];
                "ack_psn_offset names PSN {}, of which only stubs have been seen", psn(seq));
            require!(scoreboard, Sack7 => sack.has(seq) != Some(false) || !entry.may_have_arrived, [frame];
                "the bitmap lacks PSN {}, which drew this SACK", psn(seq));
        }
        let is_certain = !echo.rtx && entry.has_original();
        if let Some(trigger) =
            echo.check_against(scoreboard, entry.transmissions.iter().copied(), is_certain)
        {
            check_ecn_echo(
                scoreboard,
                seth.m(),
                &trigger,
                is_certain && !self.has_duplicates,
            );
        }
    }
}

/// Checks `seth.m`. With `is_certain`, the responder had no copy of the packet that the trace
/// lacks.
pub(super) fn check_ecn_echo(
    scoreboard: &mut Scoreboard,
    m: PathMark,
    trigger: &Transmission,
    is_certain: bool,
) {
    let check = Check::from(Sack10).if_complete_or(is_certain);
    // A mark is never taken off, but one may be added after the point of capture.
    require!(scoreboard, check => m != PathMark::None || !trigger.is_marked, [trigger.frame];
        "seth.m is 0, and the packet that drew the SACK had an ECN mark");
    if trigger.at_responder {
        require!(scoreboard, Sack10.if_complete() => m != PathMark::SkipOnce || trigger.may_be_marked, [trigger.frame];
            "seth.m is SKIP_ONCE, and the packet that drew the SACK arrived with no ECN mark");
    }
}
