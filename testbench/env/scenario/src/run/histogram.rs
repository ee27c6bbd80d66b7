//! Counts of times in buckets, whose number does not grow with the run.

use std::collections::BTreeMap;

/// A bucket keeps this many leading bits of a value, so it is under 0.2% wide.
const KEPT_BITS: u32 = 10;

#[derive(Clone, Debug, Default)]
pub(crate) struct Histogram {
    /// The count in each bucket, by the greatest value that it can hold.
    buckets: BTreeMap<u64, u64>,
    greatest: u64,
}

impl Histogram {
    pub fn add(&mut self, value: u64) {
        let dropped_bits = (u64::BITS - value.leading_zeros()).saturating_sub(KEPT_BITS);
        let top = value | ((1 << dropped_bits) - 1);
        *self.buckets.entry(top).or_default() += 1;
        self.greatest = self.greatest.max(value);
    }

    pub fn join(mut self, other: &Self) -> Self {
        for (&top, count) in &other.buckets {
            *self.buckets.entry(top).or_default() += count;
        }
        self.greatest = self.greatest.max(other.greatest);
        self
    }

    pub fn count(&self) -> u64 {
        self.buckets.values().sum()
    }

    /// The least value that `percent` of the values do not exceed. It is rounded up to the top of
    /// its bucket, so that an upper limit never passes by rounding. `None` if there are no values.
    pub fn percentile(&self, percent: u64) -> Option<u64> {
        let (rank, mut seen) = ((self.count() * percent).div_ceil(100), 0);
        self.buckets.iter().find_map(|(&top, count)| {
            seen += count;
            (seen >= rank).then_some(top.min(self.greatest))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_are_just_above_those_of_a_sorted_list() {
        let mut random = fastrand::Rng::with_seed(1);
        for count in [1_u64, 2, 99, 100, 101, 200_000] {
            let mut values =
                Vec::from_iter((0..count).map(|_| random.u64(..) >> random.u32(34..60)));
            let mut halves = [Histogram::default(), Histogram::default()];
            (values.iter().enumerate()).for_each(|(at, &value)| halves[at % 2].add(value));
            let whole = halves[0].clone().join(&halves[1]);
            values.sort_unstable();
            for percent in [50, 99] {
                let exact = values[(count * percent).div_ceil(100) as usize - 1];
                let found = whole.percentile(percent).unwrap();
                assert!((exact..=exact + exact / 500).contains(&found), "{exact}");
            }
            assert_eq!(whole.percentile(100), values.last().copied());
            assert!(whole.buckets.len() < 12_000);
        }
        assert_eq!(Histogram::default().percentile(50), None);
    }
}
