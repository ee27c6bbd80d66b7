//! Time series and samples whose size is bounded, however long a run is.

/// The summary of one interval of a [`Series`].
pub trait Bucket: Copy + Default {
    fn join(self, later: Self) -> Self;
}

/// Buckets of equal time from 0 on. They double in width whenever there would be too many.
#[derive(Clone, Debug, Default)]
pub struct Series<T> {
    /// A bucket is 2 to this power of nanoseconds wide.
    shift: u32,
    buckets: Vec<T>,
}

const MAX_BUCKETS: u64 = 512;

impl<T: Bucket> Series<T> {
    pub fn add(&mut self, ns: u64, value: T) {
        while ns >> self.shift >= MAX_BUCKETS {
            self.widen();
        }
        let index = (ns >> self.shift) as usize;
        if self.buckets.len() <= index {
            self.buckets.resize(index + 1, T::default());
        }
        self.buckets[index] = self.buckets[index].join(value);
    }

    /// Adds `value` to each bucket that a span of time touches.
    pub fn add_throughout(&mut self, from: u64, to: u64, value: T) {
        if from <= to {
            self.add(to, value);
        }
        let span = (from >> self.shift) as usize..(to >> self.shift) as usize;
        for bucket in self.buckets.get_mut(span).unwrap_or_default() {
            *bucket = bucket.join(value);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.buckets.is_empty()
    }

    fn widen(&mut self) {
        let join = |pair: &[T]| pair.iter().copied().reduce(T::join).unwrap_or_default();
        self.buckets = self.buckets.chunks(2).map(join).collect();
        self.shift += 1;
    }

    /// The buckets up to `end`, at a width that [`width_for`] gave for it. A series that goes on
    /// far beyond `end` has wider ones, and each of those is then repeated.
    pub fn resampled(&self, width: u64, end: u64) -> Vec<T> {
        let mut wider = self.clone();
        while 1 << wider.shift < width {
            wider.widen();
        }
        let bucket = |index| wider.buckets.get(((index * width) >> wider.shift) as usize);
        Vec::from_iter((0..=end / width).map(|index| bucket(index).copied().unwrap_or_default()))
    }
}

/// The least width of bucket that covers the time up to `end` in no more than `count`.
pub fn width_for(end: u64, count: u64) -> u64 {
    (end / count.clamp(4, MAX_BUCKETS) + 1).next_power_of_two()
}

/// A total of bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sum(pub u64);

impl Bucket for Sum {
    fn join(self, later: Self) -> Self {
        Self(self.0 + later.0)
    }
}

/// Readings of a quantity that holds its value between them, such as a queue's depth.
#[derive(Clone, Copy, Debug, Default)]
pub struct Gauge {
    pub count: u64,
    sum: f64,
    pub peak: f64,
    pub last: f64,
}

impl Gauge {
    pub fn of(value: f64) -> Self {
        Self {
            count: 1,
            sum: value,
            peak: value,
            last: value,
        }
    }

    pub fn mean(self) -> f64 {
        self.sum / self.count as f64
    }
}

impl Bucket for Gauge {
    fn join(self, later: Self) -> Self {
        Self {
            count: self.count + later.count,
            sum: self.sum + later.sum,
            peak: self.peak.max(later.peak),
            last: if later.count > 0 { later } else { self }.last,
        }
    }
}

/// Every 2^`shift`th item of a sequence. The stride doubles whenever too many are kept.
#[derive(Clone, Debug, Default)]
pub struct Decimated<T> {
    pub kept: Vec<T>,
    pub count: u64,
    shift: u32,
}

const MAX_KEPT: usize = 1024;

impl<T: Copy> Decimated<T> {
    pub fn push(&mut self, item: T) {
        if self.kept.len() == MAX_KEPT && self.count.is_multiple_of(self.stride()) {
            self.kept = self.kept.iter().copied().step_by(2).collect();
            self.shift += 1;
        }
        if self.count.is_multiple_of(self.stride()) {
            self.kept.push(item);
        }
        self.count += 1;
    }

    pub fn stride(&self) -> u64 {
        1 << self.shift
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn widening_moves_no_byte_to_another_time() {
        let times = Vec::from_iter((0..5000u64).map(|n| n * n * 7919 % 3_000_017));
        let (mut series, end) = (Series::default(), 3_000_017);
        times.iter().for_each(|&ns| series.add(ns, Sum(ns)));
        assert!(series.buckets.len() <= MAX_BUCKETS as usize);
        for count in [4, 100, 512, 9999] {
            let width = width_for(end, count);
            let mut naive = vec![Sum(0); (end / width) as usize + 1];
            (times.iter()).for_each(|&ns| naive[(ns / width) as usize].0 += ns);
            assert_eq!(series.resampled(width, end), naive);
            assert!(naive.len() as u64 <= count);
        }
    }

    #[test]
    fn what_comes_long_after_the_end_moves_nothing_before_it() {
        let mut series = Series::default();
        series.add(700, Gauge::of(1.0));
        series.add(30_000, Gauge::of(2.0));
        let buckets = series.resampled(4, 1000);
        let times = (0..).step_by(4).zip(buckets).filter(|it| it.1.count > 0);
        assert_eq!(
            Vec::from_iter(times.map(|it| it.0)),
            Vec::from_iter((640..704).step_by(4))
        );
    }

    #[test]
    fn the_end_of_time_fits() {
        let mut series = Series::default();
        series.add_throughout(0, u64::MAX, Sum(1));
        let buckets = series.resampled(width_for(u64::MAX, 4), u64::MAX);
        assert_eq!(buckets, [Sum(128); 4]);
    }

    #[test]
    fn thinning_keeps_every_nth_item() {
        let mut thinned = Decimated::default();
        (0..100_000u64).for_each(|item| thinned.push(item));
        assert_eq!(thinned.kept, Vec::from_iter((0..100_000).step_by(128)));
        assert_eq!(thinned.stride(), 128);
    }
}
