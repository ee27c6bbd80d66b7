//! The middle and the spread of some measurements, which a few wild ones do not move.

/// The values a quarter, half and three quarters of the way through some sorted samples.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quartiles {
    /// The lower quartile.
    pub lower: f64,
    /// The median.
    pub median: f64,
    /// The upper quartile.
    pub upper: f64,
}

impl Quartiles {
    /// The quartiles of one or more `samples`. One that falls between two samples is interpolated.
    pub fn of(samples: impl IntoIterator<Item = f64>) -> Self {
        let mut sorted = Vec::from_iter(samples);
        sorted.sort_by(f64::total_cmp);
        let [lower, median, upper] = [0.25, 0.5, 0.75].map(|share| {
            let place = share * (sorted.len() - 1) as f64;
            let (below, above) = (sorted[place as usize], sorted[place.ceil() as usize]);
            below + (above - below) * place.fract()
        });
        Self {
            lower,
            median,
            upper,
        }
    }
}

#[test]
fn a_wild_sample_moves_no_quartile() {
    let all = |it: Quartiles| [it.lower, it.median, it.upper];
    assert_eq!(all(Quartiles::of([4., 1e9, 2., 3., 1.])), [2., 3., 4.]);
    assert_eq!(all(Quartiles::of([8., 4.])), [5., 6., 7.]);
    assert_eq!(all(Quartiles::of([7.])), [7.; 3]);
}
