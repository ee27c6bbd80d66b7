//! The pseudo-random numbers with which paths are chosen and generated.

use crate::profile::EvLayout;

/// A 32-bit xorshift generator.
#[derive(Clone, Copy, Debug)]
pub struct Random(u32);

impl Random {
    /// A generator that starts from `seed`. Zero would stay zero, and so stands for 1.
    pub fn new(seed: u32) -> Self {
        Self(seed.max(1))
    }

    /// The last number drawn, or else the seed.
    pub(crate) fn state(self) -> u32 {
        self.0
    }

    /// A key for choosing a plane, and one for choosing a row.
    pub(crate) fn keys(&mut self, layout: EvLayout) -> (u8, u8) {
        let [plane, row, ..] = self.draw().to_le_bytes();
        (plane & (layout.planes() - 1), row & (layout.rows() - 1))
    }

    /// The upper 16 bits of the next number.
    pub(crate) fn upper_half(&mut self) -> u16 {
        (self.draw() >> 16) as u16
    }

    fn draw(&mut self) -> u32 {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 17;
        self.0 ^= self.0 << 5;
        self.0
    }
}
