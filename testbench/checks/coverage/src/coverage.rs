//! The functional coverage of one run or of many: a hit count for each bin.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use serde::ser::SerializeStruct;
use serde::{Deserialize, Serialize, Serializer};

use crate::features::{FeatureCoverage, Score, by_feature};
use crate::plan::matches;

/// More missed bins than this are left out of the text.
const MISSED_SHOWN: usize = 12;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Bin {
    pub name: String,
    /// Why the design cannot hit the bin.
    pub waiver: Option<String>,
}

/// How often each bin was hit. Bins are named as in `ev_transition.skip.good`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(from = "Stored")]
pub struct Coverage {
    /// In order of name.
    pub(crate) bins: Arc<[Bin]>,
    pub(crate) counts: Vec<u64>,
}

/// A file has its own bins and waivers, which need not be today's.
#[derive(Deserialize)]
struct Stored {
    counts: BTreeMap<String, u64>,
    #[serde(default)]
    waived: BTreeMap<String, String>,
}

impl From<Stored> for Coverage {
    fn from(Stored { counts, mut waived }: Stored) -> Self {
        Self::of(counts.into_iter().map(|(name, count)| {
            let waiver = waived.remove(&name);
            (Bin { name, waiver }, count)
        }))
    }
}

impl Coverage {
    fn of(bins: impl Iterator<Item = (Bin, u64)>) -> Self {
        let (bins, counts): (Vec<_>, _) = bins.unzip();
        let bins = bins.into();
        Self { bins, counts }
    }

    fn all(&self) -> impl Iterator<Item = (&Bin, u64)> {
        self.bins.iter().zip(self.counts.iter().copied())
    }

    /// Adds the counts of another run. A bin stays waived unless one of the two wants it hit.
    pub fn add(&mut self, other: &Self) {
        if self.bins.is_empty() {
            return self.clone_from(other);
        }
        if Arc::ptr_eq(&self.bins, &other.bins) || self.bins == other.bins {
            let both = self.counts.iter_mut().zip(&other.counts);
            return both.for_each(|(count, &more)| *count = count.saturating_add(more));
        }
        let mut union = BTreeMap::<&str, (Bin, u64)>::new();
        for (bin, more) in self.all().chain(other.all()) {
            let (known, count) = union.entry(&bin.name).or_insert_with(|| (bin.clone(), 0));
            known.waiver.take_if(|_| bin.waiver.is_none());
            *count = count.saturating_add(more);
        }
        *self = Self::of(union.into_values());
    }

    /// The counts of two runs together.
    pub fn joined(mut self, other: Self) -> Self {
        self.add(&other);
        self
    }

    /// Waives the bins that `pattern` names, and returns how many those are. In a pattern such as
    /// `tx_envelope.*.srv6|srv6_srh`, the words that are left off its end may be anything.
    pub fn waive(&mut self, pattern: &str, reason: &str) -> usize {
        let bins = Arc::make_mut(&mut self.bins).iter_mut();
        let named = bins.filter(|bin| matches(pattern, &bin.name));
        named.fold(0, |count, bin| {
            bin.waiver = Some(reason.to_owned());
            count + 1
        })
    }

    /// How often a bin was hit, if there is one of that name.
    pub fn count(&self, bin: &str) -> Option<u64> {
        let index = self.bins.binary_search_by(|it| it.name.as_str().cmp(bin));
        Some(self.counts[index.ok()?])
    }

    /// Every bin's count, in order of name.
    pub fn counts(&self) -> &[u64] {
        &self.counts
    }

    /// Each bin that was hit or is not waived, in order of name, with its count.
    pub fn bins(&self) -> impl Iterator<Item = (&str, u64)> {
        let wanted = (self.all()).filter(|&(bin, count)| count > 0 || bin.waiver.is_none());
        wanted.map(|(bin, count)| (bin.name.as_str(), count))
    }

    /// The names of the bins that were never hit and are not waived.
    pub fn missed(&self) -> impl Iterator<Item = &str> {
        (self.bins()).filter_map(|(bin, count)| (count == 0).then_some(bin))
    }

    /// Each bin that nothing should be able to hit, with the reason.
    pub fn waived(&self) -> impl Iterator<Item = (&str, &str)> {
        (self.bins.iter()).filter_map(|bin| Some((bin.name.as_str(), bin.waiver.as_deref()?)))
    }

    /// How many bins were hit, and how many there are to hit.
    pub fn score(&self) -> (usize, usize) {
        let total = self.bins().count();
        (total - self.missed().count(), total)
    }

    /// The bins by feature and group, in the plan's order.
    pub fn features(&self) -> Vec<FeatureCoverage<'_>> {
        by_feature((self.all()).map(|(bin, count)| (&*bin.name, count, bin.waiver.as_deref())))
    }
}

/// The share of bins that were hit, in all and for each feature, and the first few that were not.
impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ((hit, bins), waived) = (self.score(), self.waived().count());
        let percent = Score { hit, bins }.percent();
        write!(
            f,
            "coverage: {hit} of {bins} bins, {percent}; {waived} waived"
        )?;
        for feature in self.features() {
            let (name, score @ Score { hit, bins }) = (feature.name, feature.score());
            let percent = score.percent();
            write!(f, "\n  {name:<18} {hit:>4} of {bins:<4} {percent:>6}")?;
        }
        for bin in self.missed().take(MISSED_SHOWN) {
            write!(f, "\n  missed  {}", bin.escape_debug())?;
        }
        match (bins - hit).saturating_sub(MISSED_SHOWN) {
            0 => Ok(()),
            more => write!(f, "\n  and {more} more, which the JSON names"),
        }
    }
}

/// Writes `counts` and `waived`, and for the reader also the totals and lists that follow.
impl Serialize for Coverage {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (hit, total) = self.score();
        let features = self.features();
        let features = features.iter().map(|it| (it.name, it.score()));
        let counts = self.all().map(|(bin, count)| (&bin.name, count));
        let mut fields = serializer.serialize_struct("Coverage", 6)?;
        fields.serialize_field("hit", &hit)?;
        fields.serialize_field("bins", &total)?;
        fields.serialize_field("features", &BTreeMap::from_iter(features))?;
        fields.serialize_field("missed", &Vec::from_iter(self.missed()))?;
        fields.serialize_field("waived", &BTreeMap::from_iter(self.waived()))?;
        fields.serialize_field("counts", &BTreeMap::from_iter(counts))?;
        fields.end()
    }
}
