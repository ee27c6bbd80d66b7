//! Turns a ring all-reduce into messages, and says when each may be posted.

use std::collections::HashSet;

use mrc_text::{Error, Probability};

use super::bounds::MAX_MESSAGES;
use super::keys::KeyChecker;
use super::pattern::NicPair;
use crate::file::flow::Flow;
use crate::file::values::{OneOrMany, SizeRange};

const MAX_SLICES: u64 = 1024;
const MAX_REDUCTIONS: u64 = 10_000;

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
    pub fn cut_into_slices(
        &mut self,
        pairs: &[NicPair],
        keys: &KeyChecker<'_>,
    ) -> Result<Ring, Error> {
        let rails = pairs.iter().map(|pair| self.rail_of(pair.from));
        let nics = pairs.len() / HashSet::<usize>::from_iter(rails).len();
        keys.within("slices", self.slices, 1..=MAX_SLICES)?;
        let buffer = self.size.0[0];
        let is_one = self.size.0.len() == 1 && buffer.min == buffer.max;
        keys.require(
            is_one,
            "size",
            "must be one size, that of each NIC's buffer",
        )?;
        let slices = self.slices.unwrap_or(1);
        let messages = 2 * (nics as u64 - 1) * slices;
        let max = MAX_REDUCTIONS.min(MAX_MESSAGES / messages);
        keys.within("count", self.count, 1..=max)?;
        let slice = u64::from(buffer.max).div_ceil(nics as u64 * slices);
        self.size = OneOrMany(vec![SizeRange::exactly(slice as u32)]);
        self.count = Some(self.count.unwrap_or(1) * messages);
        self.write_imm = Probability::ALWAYS;
        Ok(Ring { slices, messages })
    }
}
