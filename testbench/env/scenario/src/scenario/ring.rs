//! Turns a ring all-reduce into messages, and says when each may be posted.

use std::collections::HashSet;

use mrc_text::{Error, Probability};

use super::check::{Keys, MOST_MESSAGES};
use super::file::Flow;
use super::pattern::Couple;
use super::words::{SizeRange, Words};

const MOST_SLICES: u64 = 1024;
const MOST_REDUCTIONS: u64 = 10_000;

/// When the messages of a ring all-reduce may be posted.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ring {
    /// Messages in each step.
    slices: u64,
    /// Messages in each all-reduce.
    messages: u64,
}

impl Ring {
    /// How many messages a NIC must have received before it posts the one of this number.
    ///
    /// A slice is passed on once the same slice of the step before has come. The first step needs
    /// only the NIC's own data, which is ready when the all-reduce before has ended.
    pub fn needs(self, message: u64) -> u64 {
        match message % self.messages {
            within if within < self.slices => message - within,
            _ => message - self.slices + 1,
        }
    }
}

impl Flow {
    /// Turns all-reduces into the WriteIMMs that each NIC sends: a reduce-scatter and then an
    /// all-gather, of one step fewer than a ring has NICs.
    pub(super) fn cut_into_slices(
        &mut self,
        couples: &[Couple],
        keys: &Keys<'_>,
    ) -> Result<(), Error> {
        let rails = couples.iter().map(|couple| self.rail_of(couple.from));
        let nics = couples.len() / HashSet::<usize>::from_iter(rails).len();
        keys.within("slices", self.slices, 1..=MOST_SLICES)?;
        let buffer = self.size.0[0];
        let is_one = self.size.0.len() == 1 && buffer.least == buffer.most;
        keys.require(
            is_one,
            "size",
            "must be one size, that of each NIC's buffer",
        )?;
        let slices = self.slices.unwrap_or(1);
        let messages = 2 * (nics as u64 - 1) * slices;
        let most = MOST_REDUCTIONS.min(MOST_MESSAGES / messages);
        keys.within("count", self.count, 1..=most)?;
        let slice = u64::from(buffer.most).div_ceil(nics as u64 * slices);
        self.size = Words(vec![SizeRange::exactly(slice as u32)]);
        self.count = Some(self.count.unwrap_or(1) * messages);
        self.write_imm = Probability::ALWAYS;
        self.ring = Some(Ring { slices, messages });
        Ok(())
    }
}
