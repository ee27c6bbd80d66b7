//! Whether a SACK tells the truth (MRC 7.5.2).
//!
//! SACKs overtake each other, so their byte counts order them, and not their place in the trace.

use mrc_wire::{CcState, PathMark, Seth};

use super::ledger::{Seq, psn};
use super::{Flow, Mark};
use crate::FrameId;
use crate::Rule::{self, *};
use crate::echo::{Attempt, Echo};
use crate::judge::{Check, Judge, require};
use crate::packet::Packet;

const BITMAP_BITS: Seq = 64;
const BYTES_PER_UNIT: i64 = 256;
/// What a packet counts for, beyond its UDP length (MRC 8.3.1).
const NOMINAL_HEADER: i64 = 40;
/// A responder may keep a short byte count, so greater steps than this are taken for its wrap.
const LONGEST_STEP: i32 = 1 << 15;

#[derive(Clone, Default)]
pub(super) struct State {
    /// The SACK with the greatest byte count, and that count.
    newest: Option<(Mark, u32)>,
    bytes: Option<Bytes>,
}

/// The byte count, worked out from the packets in the trace.
#[derive(Clone, Copy)]
struct Bytes {
    /// The sizes of the packets up to this PSN come to `sum`.
    through: Seq,
    sum: i64,
    /// The least and most by which SACKs have exceeded the sum, and the latest such SACK. They
    /// differ by rounding alone, whatever was received before the trace began.
    excess: Option<(i64, i64, Option<FrameId>)>,
}

impl State {
    pub fn starting_at(start: Seq) -> Self {
        let excess = Some((0, BYTES_PER_UNIT - 1, None));
        Self {
            newest: None,
            bytes: Some(Bytes {
                through: start - 1,
                sum: 0,
                excess,
            }),
        }
    }

    /// Whether an earlier SACK had a greater `rcvd_bytes`.
    pub fn has_counted_more_than(&self, units: u32) -> bool {
        self.newest.is_some_and(|(_, count)| gain(units, count) < 0)
    }
}

/// How far one byte count is ahead of another, or 0 if that cannot be told.
fn gain(count: u32, since: u32) -> i32 {
    let step = (count.wrapping_sub(since) << 8).cast_signed() >> 8;
    if step.abs() < LONGEST_STEP { step } else { 0 }
}

/// A SACK's account of the PSNs, unwrapped.
#[derive(Clone, Copy)]
struct Account {
    cack: Seq,
    base: Seq,
    /// The bitmap, less what `cack` covers anyway.
    above: u64,
    ooo: u32,
    units: u32,
}

impl Account {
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
    pub(super) fn sack(
        &mut self,
        judge: &mut Judge,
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
        };
        self.advertisement(judge, seth.mpr);
        if let Some(id) = seth.probe_id() {
            self.probe_reply(judge, packet, seth, id, &echo);
        }
        let cack = self.ledger.unwrap(seth.cack_psn);
        if !self.ledger.is_near(cack) {
            // A QP that was not declared may have been connected again.
            require!(judge, Rsp5.if_complete() => self.start.is_none();
                "the cumulative PSN {} is far from every packet", seth.cack_psn);
            return;
        }
        let covered = u32::try_from(1 - i32::from(seth.sack_offset)).unwrap_or(0);
        let account = Account {
            cack,
            base: cack + Seq::from(seth.sack_offset),
            above: seth.sack_bitmap & u64::MAX.unbounded_shl(covered),
            ooo: state.ooo_count().into(),
            units: state.rcvd_bytes(),
        };
        self.cumulative(judge, packet, account);
        self.bitmap(judge, account);
        self.out_of_order(judge, account);
        self.byte_count(judge, account);
        if !seth.pr() {
            self.trigger(judge, seth, account, &echo);
        }
        self.owed.sacked();
        Mark::new(cack, packet).raise(&mut self.sacked);
    }

    fn advertisement(&mut self, judge: &mut Judge, mpr: u8) {
        self.widest_mpr = self.widest_mpr.max(mpr);
        match self.settings.dynamic_mpr {
            Some(true) => {
                require!(judge, Sack12 => mpr != 0; "seth.mpr is 0, and Dynamic MPR is on")
            }
            Some(false) => {
                require!(judge, Sack12.ours() => mpr == 0; "seth.mpr is {mpr}, and Dynamic MPR is off")
            }
            None => {}
        }
    }

    /// Judges a claim that these PSNs have arrived.
    #[track_caller]
    pub(super) fn claim(&self, judge: &mut Judge, rule: Rule, what: &str, missing: Option<Seq>) {
        match missing.map(|seq| (psn(seq), self.ledger.get(seq))) {
            None => judge.held(rule.if_complete()),
            Some((psn, None)) => require!(judge, rule.if_complete() => false;
                "{what} covers PSN {psn}, which has not been seen"),
            Some((psn, Some(slot))) => {
                require!(judge, Trim4.if_complete() => false, [slot.attempts[0].frame];
                "{what} covers PSN {psn}, of which only stubs have been seen")
            }
        }
    }

    fn cumulative(&mut self, judge: &mut Judge, packet: &Packet, account: Account) {
        let (cack, units) = (account.cack, account.units);
        let from = self.sacked.map_or(Seq::MIN, |mark| mark.seq + 1);
        self.claim(
            judge,
            Rsp5,
            "the cumulative PSN",
            self.ledger.first_missing(from..=cack),
        );
        require!(judge, Rsp5 => account.has(cack + 1) != Some(true);
            "the cumulative PSN is {}, and the bitmap says that the next has arrived", psn(cack));
        if let Some((newest, count)) = self.sacks.newest {
            let (gain, other) = (gain(units, count), psn(newest.seq));
            require!(judge, Rsp5 => gain <= 0 || cack >= newest.seq, [newest.frame()];
                "the cumulative PSN falls from {other} to {} while rcvd_bytes rises", psn(cack));
            require!(judge, Sack11 => gain >= 0 || cack <= newest.seq, [newest.frame()];
                "rcvd_bytes falls from {count} to {units} while the cumulative PSN rises");
            if gain < 0 && cack <= newest.seq {
                return;
            }
        }
        self.sacks.newest = Some((Mark::new(cack, packet), units));
    }

    fn bitmap(&mut self, judge: &mut Judge, account: Account) {
        let Account {
            cack, base, units, ..
        } = account;
        let (floor, frame) = (self.ledger.floor(), judge.subject.frame);
        let mut unseen = account.above;
        judge.held(Sack7.into());
        for (seq, slot) in self
            .ledger
            .range_mut(base.max(cack + 1)..=base + BITMAP_BITS - 1)
        {
            if account.has(seq) == Some(true) {
                unseen &= !(u64::from(slot.may_have_arrived) << (seq - base));
                slot.reported.get_or_insert((units, frame));
            } else if let Some((count, earlier)) = slot.reported {
                require!(judge, Sack7 => gain(units, count) <= 0, [earlier];
                    "the bitmap lacks PSN {}, which an earlier one had", psn(seq));
            }
        }
        let unseen = Account {
            above: unseen,
            ..account
        };
        self.claim(
            judge,
            Sack7,
            "the bitmap",
            unseen.reported().find(|&seq| seq >= floor),
        );
        if let Some(window) = self.window() {
            let offset = base - cack;
            require!(judge, Sack6 => offset <= window - BITMAP_BITS;
                "the bitmap starts {offset} above the cumulative PSN, in a window of {window}");
        }
    }

    fn out_of_order(&self, judge: &mut Judge, account: Account) {
        let (ooo, shown) = (account.ooo, account.above.count_ones());
        require!(judge, Sack11 => ooo >= shown;
            "ooo_count is {ooo}, and the bitmap has {shown} PSNs above the cumulative one");
        if ooo > shown && judge.is_complete() && account.cack + 1 >= self.ledger.floor() {
            let above = self.ledger.range(account.cack + 2..=Seq::MAX);
            let unshown =
                above.filter(|(seq, slot)| slot.may_have_arrived && account.has(*seq).is_none());
            let most = shown + unshown.take((ooo - shown) as usize).count() as u32;
            require!(judge, Sack11 => ooo <= most;
                "ooo_count is {ooo}, and at most {most} PSNs above the cumulative one can have arrived");
        }
    }

    /// A SACK whose bitmap shows all that `ooo_count` counts names each packet that has arrived.
    fn byte_count(&mut self, judge: &mut Judge, account: Account) {
        let Account { cack, units, .. } = account;
        let afresh = Bytes {
            through: cack,
            sum: 0,
            excess: None,
        };
        let ledger = &self.ledger;
        let size = |seq| Some(i64::from(ledger.get(seq)?.udp_length?) + NOMINAL_HEADER);
        // A complete trace has every packet, so it shows the least that the count can be.
        let from_the_start = Bytes {
            through: cack.min(ledger.lowest() - 1),
            sum: 0,
            excess: Some((i32::MAX.into(), BYTES_PER_UNIT - 1, None)),
        };
        let first = if judge.is_complete() {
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
        let is_full_account = account.ooo == account.above.count_ones() && !self.has_failed;
        let Some(above) = account
            .reported()
            .map(size)
            .sum::<Option<i64>>()
            .filter(|_| is_full_account)
        else {
            return;
        };
        let excess = i64::from(units) * BYTES_PER_UNIT - bytes.sum - above;
        let frame = Some(judge.subject.frame);
        let Some((least, most, earlier)) = bytes.excess.replace((excess, excess, frame)) else {
            return;
        };
        let (under, over) = (
            (most - excess) / BYTES_PER_UNIT,
            (excess - least) / BYTES_PER_UNIT,
        );
        if under.max(over) >= LONGEST_STEP.into() {
            return;
        }
        let related = earlier.as_slice();
        if under > 0 {
            let message = || {
                format!(
                    "rcvd_bytes is {units}, which is {under} too few for the packets that have arrived"
                )
            };
            judge.broken(Sack11.into(), related, message);
        } else if over > 0 {
            // The specification does not say that duplicates are left out of the count.
            let message = || {
                format!("rcvd_bytes is {units}, which is {over} too many unless duplicates count")
            };
            judge.broken(Sack11.ours(), related, message);
        } else {
            bytes.excess = Some((least.min(excess), most.max(excess), frame));
        }
    }

    fn trigger(&self, judge: &mut Judge, seth: &Seth, account: Account, echo: &Echo) {
        let seq = account.cack + Seq::from(seth.ack_psn_offset);
        if let Some(window) = self.window() {
            require!(judge, Rsp3 => seq - account.cack <= window;
                "PSN {} drew a SACK, and lies beyond a window of {window}", psn(seq));
        }
        let Some(slot) = self.ledger.get(seq) else {
            require!(judge, Sack8.if_complete() => !self.ledger.would_hold(seq);
                "ack_psn_offset names PSN {}, which has not been seen", psn(seq));
            return;
        };
        judge.held(Sack8.if_complete());
        if slot.has_overflowed {
            return;
        }
        // Without trim NACKs a responder may answer a stub with a SACK (MRC 7.5.3).
        if self.settings.trim_nack == Some(true) {
            let frame = slot.attempts[0].frame;
            require!(judge, Trim4.if_complete() => slot.may_have_arrived, [frame];
                "ack_psn_offset names PSN {}, of which only stubs have been seen", psn(seq));
            require!(judge, Sack7 => account.has(seq) != Some(false) || !slot.may_have_arrived, [frame];
                "the bitmap lacks PSN {}, which drew this SACK", psn(seq));
        }
        let is_certain = !echo.rtx && slot.has_original();
        if let Some(trigger) = echo.trace(judge, slot.attempts.iter().copied(), is_certain) {
            mark(judge, seth.m(), &trigger, is_certain && !self.has_doubles);
        }
    }
}

/// Judges `seth.m`. With `is_certain`, the responder had no copy of the packet that the trace lacks.
pub(super) fn mark(judge: &mut Judge, m: PathMark, trigger: &Attempt, is_certain: bool) {
    let check = Check::from(Sack10).if_complete_or(is_certain);
    // A mark is never taken off, but one may be added after the point of capture.
    require!(judge, check => m != PathMark::None || !trigger.is_marked, [trigger.frame];
        "seth.m is 0, and the packet that drew the SACK had an ECN mark");
    if trigger.at_responder {
        require!(judge, Sack10.if_complete() => m != PathMark::SkipOnce || trigger.may_be_marked, [trigger.frame];
            "seth.m is SKIP_ONCE, and the packet that drew the SACK arrived with no ECN mark");
    }
}
