//! The writes that have reached one QP. One counts as taken unless the device NACKs it.

use std::collections::BTreeMap;
use std::net::IpAddr;

use mrc_wire::{Bth, CcState, NackReason, Neth, Psn, Seth};

use super::frames::trigger;
use super::seq::{MAX_WINDOW, PSNS_PER_MPR, Seq, near, wraps};
use crate::bins::Bins;
use crate::plan::protocol::Group;

/// What has become of a PSN so far.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fate {
    Taken { has_immediate: bool, is_early: bool },
    Trimmed,
    Refused,
}

impl Fate {
    fn is_taken(self) -> bool {
        matches!(self, Self::Taken { .. })
    }

    fn has_immediate(self) -> bool {
        matches!(self, Self::Taken { has_immediate, .. } if has_immediate)
    }
}

pub struct Receiver {
    /// The peer's address, and the low 16 bits of its QP number, once they are known.
    pub peer_ip: Option<IpAddr>,
    pub peer_qpn: Option<u16>,
    /// The QP is in ERROR or was reset, and takes no more writes.
    pub has_ended: bool,
    /// The phase in which the QP's last connection ended.
    pub last_phase: Option<&'static str>,
    /// Whether `expected` is known. The first write to arrive need not be the first that was sent.
    is_synchronised: bool,
    /// The lowest PSN that has not arrived.
    expected: Seq,
    max_arrived: Seq,
    /// The cumulative PSN of the latest SACK.
    cack: Seq,
    window: Option<Seq>,
    /// The PSNs above `cack` of which something was seen.
    fates: BTreeMap<Seq, Fate>,
}

impl Receiver {
    /// A receiver that expects `first`, or with `is_synchronised` off, a PSN near it.
    pub fn new(first: Psn, is_synchronised: bool, mpr: Option<u8>) -> Self {
        let expected = Seq::from(first.get());
        Self {
            peer_ip: None,
            peer_qpn: None,
            has_ended: false,
            last_phase: None,
            is_synchronised,
            expected,
            max_arrived: expected - 1,
            cack: expected - 1,
            window: mpr.map(|mpr| PSNS_PER_MPR * Seq::from(mpr)),
            fates: BTreeMap::new(),
        }
    }

    pub fn has_holes(&self) -> bool {
        self.is_synchronised && !self.has_ended && self.max_arrived > self.expected
    }

    pub fn phase(&self) -> &'static str {
        match self.above(self.expected) {
            "packets" if self.has_holes() => "holes",
            "immediates" if self.has_holes() => "immediates_held",
            _ => "in_order",
        }
    }

    /// What has arrived above `seq`.
    fn above(&self, seq: Seq) -> &'static str {
        let mut fates = self.fates.range(seq + 1..).map(|(_, fate)| fate);
        match fates.clone().any(|fate| fate.has_immediate()) {
            true => "immediates",
            false if fates.any(|fate| fate.is_taken()) => "packets",
            false => "nothing",
        }
    }

    /// Takes a write, and returns its place if that is known. `others` QPs have holes.
    pub fn write(
        &mut self,
        bth: &Bth,
        form: &'static str,
        others: usize,
        bins: &mut Bins<Group>,
    ) -> Option<&'static str> {
        let seq = near(self.expected, bth.psn);
        let (depth, before) = (seq - self.expected, self.fates.get(&seq).copied());
        if !self.is_synchronised || self.has_ended {
            if depth.abs() < MAX_WINDOW && !self.has_ended {
                self.record(seq, bth, form);
            }
            return None;
        }
        let window = self.window.unwrap_or(MAX_WINDOW);
        let place = match depth {
            ..0 => "old_duplicate",
            _ if depth >= window => "beyond_window",
            _ if before.is_some_and(Fate::is_taken) => "held_duplicate",
            0 if self.has_holes() => "fills_hole",
            0 => "in_order",
            _ if depth + 1 == window => "last_in_window",
            _ if seq < self.max_arrived => "in_hole",
            _ => "ahead",
        };
        bins.hit(Group::Arrival, (place, form, bth.rtx()));
        let is_across = depth.abs() < MAX_WINDOW && wraps(self.expected - 1, seq);
        bins.each(Group::ArrivalWrap, [((place, form, bth.rtx()), is_across)]);
        if bth.opcode.has_immediate() {
            let others = (self.fates.range(self.expected..)).filter(|it| *it.0 != seq);
            let held = others.filter(|(_, fate)| fate.has_immediate()).take(2);
            bins.hit(Group::ArrivalImm, (place, form, held.count()));
        }
        if let Some(phase) = self.last_phase {
            bins.hit(Group::ReceiverReused, (phase, place));
        }
        if matches!(place, "old_duplicate" | "held_duplicate" | "beyond_window") {
            return Some(place);
        }

        self.record(seq, bth, form);
        if depth > 0 {
            bins.hit(Group::QpsWithHoles, (form, others));
            if form != "trimmed" {
                let is_across = wraps(self.expected, seq);
                bins.hit(Group::ReorderDepth, (depth as u64, bth.opcode.0, is_across));
                bins.each(Group::Wrap, [("hole_across", is_across)]);
            }
        } else if form != "trimmed" {
            let missing = match before {
                Some(Fate::Trimmed) if bth.rtx() => "trimmed",
                Some(Fate::Refused) if bth.rtx() => "refused",
                _ if bth.rtx() => "lost",
                _ => "late",
            };
            self.expected += 1;
            let (packets, immediates) = self.pass_taken();
            let is_across = wraps(seq, self.expected - 1);
            bins.hit(Group::HoleFilled, (missing, packets, immediates, is_across));
            // A capture may lack the SACKs, which must have gone.
            self.forget_through(self.expected - MAX_WINDOW);
        }
        Some(place)
    }

    fn record(&mut self, seq: Seq, bth: &Bth, form: &str) {
        if form == "trimmed" {
            let fate = self.fates.entry(seq).or_insert(Fate::Trimmed);
            *fate = if fate.is_taken() {
                *fate
            } else {
                Fate::Trimmed
            };
            return;
        }
        let fate = Fate::Taken {
            has_immediate: bth.opcode.has_immediate(),
            is_early: seq > self.expected,
        };
        self.fates.insert(seq, fate);
        self.max_arrived = self.max_arrived.max(seq);
    }

    /// Moves `expected` to the next hole, and returns how many packets and immediates it passed.
    fn pass_taken(&mut self) -> (usize, usize) {
        let (mut packets, mut immediates) = (0, 0);
        for (&seq, fate) in self.fates.range(self.expected..) {
            if seq != self.expected || !fate.is_taken() {
                break;
            }
            self.expected += 1;
            packets += 1;
            immediates += usize::from(fate.has_immediate());
        }
        (packets, immediates)
    }

    fn forget_through(&mut self, cack: Seq) {
        self.cack = self.cack.max(cack);
        while let Some(oldest) = self.fates.first_entry().filter(|it| *it.key() <= cack) {
            oldest.remove();
        }
    }

    pub fn sack(&mut self, rtx: bool, seth: &Seth, state: &CcState, bins: &mut Bins<Group>) {
        let offset = u64::try_from(seth.sack_offset).unwrap_or(0);
        let point = (
            offset,
            u64::from(state.ooo_count()),
            trigger(seth.pr(), rtx),
        );
        bins.hit(Group::SackSent, point);
        let bitmap = seth.sack_bitmap;
        bins.each(
            Group::Bitmap,
            [
                ("empty", bitmap == 0),
                ("holes", bitmap.count_ones() > bitmap.trailing_ones()),
                ("full", bitmap == u64::MAX),
                ("last_bit", bitmap >> 63 == 1),
            ],
        );

        let cack = near(self.cack, seth.cack_psn);
        if (cack - self.cack).abs() > MAX_WINDOW || self.has_ended && cack < self.cack {
            // Another connection has the QP.
            self.fates.clear();
            (self.is_synchronised, self.has_ended, self.max_arrived) = (false, false, cack);
        }
        if self.is_synchronised {
            let has_wrapped = cack > self.cack && wraps(self.cack, cack);
            bins.each(Group::Wrap, [("responder_cack", has_wrapped)]);
        }
        if !self.is_synchronised || cack >= self.expected {
            (self.is_synchronised, self.cack, self.expected) = (true, cack, cack + 1);
            self.pass_taken();
        }
        self.forget_through(cack);
        if seth.mpr > 0 {
            // Packets that were sent under a wider window may still come.
            self.window = self.window.max(Some(PSNS_PER_MPR * Seq::from(seth.mpr)));
        }
    }

    pub fn nack(&mut self, neth: &Neth) {
        let seq = near(self.expected, neth.nack_psn);
        let is_trim =
            [NackReason::TRIMMED, NackReason::TRIMMED_LASTHOP].contains(&neth.nack_reason);
        if let Some(fate) = self.fates.get_mut(&seq).filter(|_| !is_trim) {
            *fate = Fate::Refused;
            self.expected = self.expected.min(seq);
            while self.max_arrived >= self.expected
                && !(self.fates.get(&self.max_arrived)).is_some_and(|it| it.is_taken())
            {
                let below = self.fates.range(..self.max_arrived).next_back();
                self.max_arrived = below.map_or(self.expected - 1, |(&seq, _)| seq);
            }
        }
    }

    /// Takes a NAK, by the name of its syndrome.
    pub fn nak(&self, psn: Psn, syndrome: &str, bins: &mut Bins<Group>) {
        let seq = near(self.expected, psn);
        if let Some(&Fate::Taken { is_early, .. }) = self.fates.get(&seq) {
            bins.hit(Group::NakSent, (syndrome, is_early, self.above(seq)));
        }
    }
}
