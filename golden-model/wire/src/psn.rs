//! Packet sequence numbers, which wrap at 2^24.

use std::fmt;
use std::ops::{Add, AddAssign, Sub, SubAssign};

use deku::{DekuRead, DekuWrite, ctx::Endian};

/// A packet sequence number. It has no `Ord`: on a circle, ask [`Psn::distance_from`].
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, DekuRead, DekuWrite)]
#[deku(endian = "endian", ctx = "endian: Endian")]
pub struct Psn(#[deku(bytes = 3)] u32);

/// Where one PSN lies from another, the short way round.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Distance {
    /// Earlier, by 1 to 2^23.
    Behind(u32),
    /// Equal (0) or later, by less than 2^23.
    Ahead(u32),
}

impl Psn {
    /// The last PSN before the wrap.
    pub const MAX: Self = Self(0xFF_FFFF);

    /// The PSN with the low 24 bits of `value`.
    pub const fn new(value: u32) -> Self {
        Self(value & Self::MAX.0)
    }

    /// The PSN as an integer below 2^24.
    pub const fn get(self) -> u32 {
        self.0
    }

    /// The PSN `offset` steps on, or back if that is negative.
    pub const fn offset(self, offset: i32) -> Self {
        Self::new(self.0.wrapping_add_signed(offset))
    }

    /// Steps forward from `origin` to here, from 0 to 2^24 - 1.
    pub const fn since(self, origin: Self) -> u32 {
        Self::new(self.0.wrapping_sub(origin.0)).0
    }

    /// Signed steps from `origin` to here; the inverse of [`Psn::offset`].
    pub const fn offset_from(self, origin: Self) -> i32 {
        (self.since(origin) << 8).cast_signed() >> 8
    }

    /// Where this PSN lies from `origin`.
    pub const fn distance_from(self, origin: Self) -> Distance {
        match self.offset_from(origin) {
            offset @ ..0 => Distance::Behind(offset.unsigned_abs()),
            offset => Distance::Ahead(offset.unsigned_abs()),
        }
    }
}

impl Add<u32> for Psn {
    type Output = Self;
    fn add(self, steps: u32) -> Self {
        Self::new(self.0.wrapping_add(steps))
    }
}

impl Sub<u32> for Psn {
    type Output = Self;
    fn sub(self, steps: u32) -> Self {
        Self::new(self.0.wrapping_sub(steps))
    }
}

impl AddAssign<u32> for Psn {
    fn add_assign(&mut self, steps: u32) {
        *self = *self + steps;
    }
}

impl SubAssign<u32> for Psn {
    fn sub_assign(&mut self, steps: u32) {
        *self = *self - steps;
    }
}

impl fmt::Display for Psn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Debug for Psn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Psn({})", self.0)
    }
}
