//! Decides whether a case has done something that no earlier one did.

use std::collections::BTreeMap;

use mrc_coverage::Coverage;

/// Hit counts matter only in cases of up to this many cycles. A longer case has many hits for its
/// length alone, and would breed longer ones still.
const MAX_COUNTED_CYCLES: u64 = 80_000;

/// For each bin, the most hits that one case has had, as a power of four.
#[derive(Default)]
pub struct Novelty(BTreeMap<String, u32>);

impl Novelty {
    /// Whether a case hit a new bin, or hit one far more often than any case before it. A rare bin
    /// thus goes on drawing effort after its first hit.
    pub fn admit(&mut self, coverage: &Coverage, cycles: u64) -> bool {
        let mut is_new = false;
        for (bin, count) in coverage.bins().filter(|&(_, count)| count > 0) {
            let size = if cycles <= MAX_COUNTED_CYCLES {
                count.ilog(4)
            } else {
                0
            };
            if self.0.get(bin).is_none_or(|&best| best < size) {
                self.0.insert(bin.to_owned(), size);
                is_new = true;
            }
        }
        is_new
    }
}
