//! Message latency: from the post of a write to its completion at the sender.

use mrc_model::Engine;
use mrc_text::Duration;
use serde::{Deserialize, Serialize};

use crate::file::expect::LatencyLimits;
use crate::file::limits::Limit;
use crate::run::histogram::Histogram;
use crate::run::simulation::Simulation;

/// The latencies of the signalled writes that succeeded. A percentile is at most 0.2% too high.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Latency {
    /// How many writes were timed.
    pub messages: u64,
    /// The median.
    pub p50_us: f64,
    /// The 99th percentile.
    pub p99_us: f64,
    /// The longest that any write took.
    pub greatest_us: f64,
}

impl Latency {
    /// The figures of a histogram of cycles. `None` if it is empty.
    pub(crate) fn new(cycles: &Histogram, cycle_ps: u64) -> Option<Self> {
        let us = |percent| Some((cycles.percentile(percent)? * cycle_ps) as f64 / 1e6);
        Some(Self {
            messages: cycles.count(),
            p50_us: us(50)?,
            p99_us: us(99)?,
            greatest_us: us(100)?,
        })
    }
}

impl<E: Engine> Simulation<'_, E> {
    /// The latency of all flows together.
    pub fn latency(&self) -> Option<Latency> {
        let all = (self.latencies().iter()).fold(Histogram::default(), Histogram::join);
        Latency::new(&all, self.cycle_ps)
    }
}

impl LatencyLimits {
    /// A sentence for each limit that does not hold. `whose` follows the figure's name.
    pub(super) fn unmet(
        &self,
        latency: Option<Latency>,
        whose: &str,
        round_trip: Duration,
    ) -> Vec<String> {
        let figures = [
            ("p50", &self.p50, latency.map(|it| it.p50_us)),
            ("p99", &self.p99, latency.map(|it| it.p99_us)),
            ("greatest", &self.greatest, latency.map(|it| it.greatest_us)),
        ];
        let mut unmet = Vec::new();
        for (key, limits, found) in figures {
            for Limit { relation, bound } in &limits.0 {
                let wanted = bound.time(round_trip).ps() as f64 / 1e6;
                let found = match found {
                    Some(found) if relation.holds(found, wanted) => continue,
                    Some(found) => format!("{found:.3}us"),
                    None => "unknown, as no write succeeded".to_owned(),
                };
                unmet.push(format!(
                    "latency.{key}{whose} is {found}; expected {relation} {wanted:.3}us"
                ));
            }
        }
        unmet
    }
}
