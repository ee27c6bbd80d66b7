//! Order among PSNs, and bitmaps over a window of them.

use std::ops::Range;

use bitvec::prelude::*;
use mrc_wire::Psn;

/// The PSNs in a group: an aligned word of a bitmap. No step looks at more than two groups.
pub(crate) const GROUP: u32 = 64;

/// The aligned PSNs whose records make a page of the requester's pool.
pub const PAGE: u32 = 32;

/// The pages from that of `earlier` up to, but not including, that of `later`.
pub(crate) fn pages_between(earlier: Psn, later: Psn) -> u32 {
    let start = |psn: Psn| Psn::new(psn.get() / PAGE * PAGE);
    start(later).since(start(earlier)) / PAGE
}

/// The first PSN of the page after that of `psn`.
pub(crate) fn next_page(psn: Psn) -> Psn {
    Psn::new(psn.get() | (PAGE - 1)) + 1
}

/// Comparisons the short way round the circle of PSNs.
pub(crate) trait PsnOrder: Copy {
    fn is_after(self, other: Self) -> bool;

    /// The first PSN of the group after this one's.
    fn next_group(self) -> Self;

    fn is_before(self, other: Self) -> bool;

    fn later(self, other: Self) -> Self {
        if other.is_after(self) { other } else { self }
    }

    fn earlier(self, other: Self) -> Self {
        if other.is_before(self) { other } else { self }
    }

    /// Whether this PSN lies strictly between `low` and `high`.
    fn is_between(self, low: Self, high: Self) -> bool {
        self.is_after(low) && self.is_before(high)
    }
}

impl PsnOrder for Psn {
    fn is_after(self, other: Self) -> bool {
        self.offset_from(other) > 0
    }

    fn is_before(self, other: Self) -> bool {
        self.offset_from(other) < 0
    }

    fn next_group(self) -> Self {
        Psn::new(self.get() | (GROUP - 1)) + 1
    }
}

/// A bit for each PSN of a sliding window. PSNs a window apart share a bit.
#[derive(Clone, Debug)]
pub(crate) struct PsnBitmap(BitBox<u64, Lsb0>);

impl PsnBitmap {
    /// An empty bitmap of `window` bits: a power of two, and at least a group.
    pub fn new(window: usize) -> Self {
        Self(bitbox![u64, Lsb0; 0; window])
    }

    pub fn clear(&mut self) {
        self.0.fill(false);
    }

    pub fn has(&self, psn: Psn) -> bool {
        self.0[self.index(psn)]
    }

    pub fn set(&mut self, psn: Psn, value: bool) {
        let index = self.index(psn);
        self.0.set(index, value);
    }

    /// The bits from `psn` to the end of its group.
    pub fn rest_of_group(&self, psn: Psn) -> &BitSlice<u64, Lsb0> {
        &self.0[self.to_group_end(psn)]
    }

    /// The 64 bits from `base` on, the first in bit 0.
    pub fn word(&self, base: Psn) -> u64 {
        let low = self.rest_of_group(base);
        let high: u64 = self.rest_of_group(base.next_group()).load_le();
        low.load_le::<u64>() | high.unbounded_shl(low.len() as u32)
    }

    fn to_group_end(&self, psn: Psn) -> Range<usize> {
        let index = self.index(psn);
        index..(index | (GROUP as usize - 1)) + 1
    }

    fn index(&self, psn: Psn) -> usize {
        psn.get() as usize & (self.0.len() - 1)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn a_word_is_its_64_bits_at_any_alignment(base: u32, bits: u64, others: bool) {
            let base = Psn::new(base);
            let mut bitmap = PsnBitmap::new(128);
            for offset in 0..128 {
                bitmap.set(base + offset, bits.checked_shr(offset).map_or(others, |it| it & 1 == 1));
            }
            prop_assert_eq!(bitmap.word(base), bits);
        }
    }
}
