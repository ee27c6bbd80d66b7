//! Decides whether a case has done something that no earlier one did.

use std::collections::BTreeMap;

use mrc_coverage::Coverage;

/// For each bin, the most hits that one case has had, as a power of four.
#[derive(Default)]
pub struct Novelty(BTreeMap<String, u32>);

impl Novelty {
    /// Whether it hit a new bin, or hit one far more often than any case before it. A rare bin thus
    /// goes on drawing effort after its first hit.
    pub fn admit(&mut self, coverage: &Coverage) -> bool {
        let mut is_new = false;
        for (bin, count) in coverage.bins().filter(|&(_, count)| count > 0) {
            let size = count.ilog(4);
            if self.0.get(bin).is_none_or(|&best| best < size) {
                self.0.insert(bin.to_owned(), size);
                is_new = true;
            }
        }
        is_new
    }
}
