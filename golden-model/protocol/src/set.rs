//! Small sets, of planes or of the rows of one plane.

use std::ops::{BitAnd, BitOr, Sub};

/// A set of numbers below 32: bit n stands for n.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Set(pub u32);

impl Set {
    /// The numbers below `count`.
    #[inline]
    pub fn below(count: u32) -> Self {
        Self(!u32::MAX.unbounded_shl(count))
    }

    /// Whether the set has no member.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Whether `member` is in the set.
    #[inline]
    pub fn has(self, member: u8) -> bool {
        self.0.unbounded_shr(member.into()) & 1 == 1
    }

    /// Puts `member` in or takes it out.
    #[inline]
    pub fn set(&mut self, member: u8, present: bool) {
        let bit = 1u32.unbounded_shl(member.into());
        self.0 = if present { self.0 | bit } else { self.0 & !bit };
    }

    /// The least member.
    #[inline]
    pub fn first(self) -> Option<u8> {
        (!self.is_empty()).then(|| self.0.trailing_zeros() as u8)
    }

    /// The members, lowest first.
    #[inline]
    pub fn members(mut self) -> impl Iterator<Item = u8> {
        std::iter::from_fn(move || {
            let first = self.first()?;
            self.0 &= self.0 - 1;
            Some(first)
        })
    }

    /// The `count` least members.
    pub fn lowest(self, count: u8) -> Self {
        let rest = (0..count).fold(self.0, |rest, _| rest & rest.wrapping_sub(1));
        self - Self(rest)
    }

    /// The member m with the least m XOR `key`. A random key makes that a random member.
    pub fn choose(self, key: u8) -> Option<u8> {
        /// The numbers that have bit 0, bit 1 and so on.
        const WITH_BIT: [u32; 5] = [
            0xAAAA_AAAA,
            0xCCCC_CCCC,
            0xF0F0_F0F0,
            0xFF00_FF00,
            0xFFFF_0000,
        ];
        let mut left = self;
        for (bit, with_bit) in WITH_BIT.into_iter().map(Self).enumerate().rev() {
            let agreeing = if key >> bit & 1 == 1 {
                left & with_bit
            } else {
                left - with_bit
            };
            if !agreeing.is_empty() {
                left = agreeing;
            }
        }
        left.first()
    }
}

/// The indices that hold `true`.
impl<const N: usize> From<[bool; N]> for Set {
    #[inline]
    fn from(flags: [bool; N]) -> Self {
        Self((0..N).fold(0, |bits, index| bits | u32::from(flags[index]) << index))
    }
}

impl BitAnd for Set {
    type Output = Self;
    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for Set {
    type Output = Self;
    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Sub for Set {
    type Output = Self;
    #[inline]
    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}
