//! The functional coverage of one run or of many: a hit count for each bin.

use std::collections::BTreeMap;

use serde::ser::SerializeStruct;
use serde::{Deserialize, Serialize, Serializer};

use crate::plan::waiver;

/// How often each bin was hit. Bins are named as in `ev_transition.skip.good`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
pub struct Coverage {
    pub(crate) counts: BTreeMap<String, u64>,
}

impl Coverage {
    /// Adds the counts of another run.
    pub fn add(&mut self, other: &Self) {
        for (bin, &more) in &other.counts {
            match self.counts.get_mut(bin) {
                Some(count) => *count = count.saturating_add(more),
                None => _ = self.counts.insert(bin.clone(), more),
            }
        }
    }

    /// The counts of two runs together.
    pub fn joined(mut self, other: Self) -> Self {
        self.add(&other);
        self
    }

    /// How often a bin was hit, if there is one of that name.
    pub fn count(&self, bin: &str) -> Option<u64> {
        self.counts.get(bin).copied()
    }

    /// Each bin that is not waived, in order of name, with its count.
    pub fn bins(&self) -> impl Iterator<Item = (&str, u64)> {
        let all = self.counts.iter().map(|(bin, &n)| (bin.as_str(), n));
        all.filter(|&(bin, count)| count > 0 || waiver(bin).is_none())
    }

    /// The names of the bins that were never hit and are not waived.
    pub fn missed(&self) -> impl Iterator<Item = &str> {
        (self.bins()).filter_map(|(bin, count)| (count == 0).then_some(bin))
    }

    /// Each bin that nothing should be able to hit, with the reason.
    pub fn waived(&self) -> impl Iterator<Item = (&str, &'static str)> {
        (self.counts.keys()).filter_map(|bin| Some((bin.as_str(), waiver(bin)?)))
    }

    /// How many bins were hit, and how many there are to hit.
    pub fn score(&self) -> (usize, usize) {
        let total = self.bins().count();
        (total - self.missed().count(), total)
    }
}

/// Writes `counts`, and for the reader also the totals and lists that follow from it.
impl Serialize for Coverage {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (hit, total) = self.score();
        let mut fields = serializer.serialize_struct("Coverage", 5)?;
        fields.serialize_field("hit", &hit)?;
        fields.serialize_field("bins", &total)?;
        fields.serialize_field("missed", &Vec::from_iter(self.missed()))?;
        fields.serialize_field("waived", &BTreeMap::from_iter(self.waived()))?;
        fields.serialize_field("counts", &self.counts)?;
        fields.end()
    }
}
