//! Chooses each frame's time. A mirror's timestamp is better than the collector's, which includes
//! the queues between the two.

use std::time::Duration;

const NANOS_PER_SECOND: u32 = 1_000_000_000;

/// A time that a mirror or a tap wrote into a frame.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Timestamp {
    time: Duration,
    /// Whether only the low 16 bits of the seconds were written.
    is_short: bool,
}

impl Timestamp {
    /// `None` if the field was left empty, or is no time.
    pub fn new(seconds: u32, nanos: u32) -> Option<Self> {
        (nanos < NANOS_PER_SECOND && (seconds, nanos) != (0, 0)).then(|| Self {
            time: Duration::new(seconds.into(), nanos),
            is_short: false,
        })
    }

    /// A 48-bit timestamp, whose seconds wrap every 18 hours.
    pub fn short(seconds: u16, nanos: u32) -> Option<Self> {
        let time = Self::new(seconds.into(), nanos)?.time;
        let is_short = true;
        Some(Self { time, is_short })
    }

    /// The time nearest to `estimate` that this timestamp can mean.
    fn near(self, estimate: Duration) -> Duration {
        if !self.is_short {
            return self.time;
        }
        let ahead = self.time.as_secs().wrapping_sub(estimate.as_secs()) as i16;
        let seconds = estimate.as_secs().checked_add_signed(ahead.into());
        seconds.map_or(self.time, |it| Duration::new(it, self.time.subsec_nanos()))
    }
}

/// Keeps one capture on one clock, though the mirror's may be TAI, or may never have been set.
#[derive(Default)]
pub(crate) struct Clock {
    /// A timestamp that still equals the first one comes from a clock that does not run.
    first: Option<Timestamp>,
    /// The latest stamped frame's time at the mirror, and at the collector.
    latest: Option<(Duration, Duration)>,
}

impl Clock {
    /// The time of a frame that the collector saw at `captured`.
    pub fn time(
        &mut self,
        captured: Option<Duration>,
        timestamp: Option<Timestamp>,
    ) -> Option<Duration> {
        let estimate = captured.map(|now| match self.latest {
            Some((mirror, collector)) => now.saturating_add(mirror).saturating_sub(collector),
            None => now,
        });
        let Some(timestamp) = timestamp.filter(|&it| Some(it) != self.first) else {
            return estimate;
        };
        let time = timestamp.near(estimate.unwrap_or_default());
        self.first.get_or_insert(timestamp);
        self.latest = captured.map(|collector| (time, collector));
        Some(time)
    }
}
