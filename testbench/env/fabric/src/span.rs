//! The times at which a rule or an outage holds.

use mrc_text::Duration;

/// From `at` to just before `until`, and again after each `every`, `times` times in all.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Span {
    pub at: Duration,
    pub until: Option<Duration>,
    pub every: Option<Duration>,
    pub times: Option<u64>,
}

impl Span {
    pub fn holds(self, now: Duration) -> bool {
        let (start, end) = self.latest(now);
        start <= now && end.is_none_or(|end| now < end)
    }

    /// The first time after `now` at which it starts or stops holding.
    pub fn next_change(self, now: Duration) -> Option<Duration> {
        match self.latest(now) {
            (start, _) if now < start => Some(start),
            (_, end) if end.is_none_or(|end| now < end) => end,
            _ => {
                let next = self.round(now) + 1;
                let repeats = self.every.is_some() && self.times.is_none_or(|times| next < times);
                repeats.then(|| self.shifted(self.at, next))
            }
        }
    }

    /// The start and end of the last round to have begun by `now`, or else of the first.
    fn latest(self, now: Duration) -> (Duration, Option<Duration>) {
        let round = self.round(now);
        let shifted = |time| self.shifted(time, round);
        (shifted(self.at), self.until.map(shifted))
    }

    fn round(self, now: Duration) -> u64 {
        self.every.map_or(0, |every| {
            let begun = now.ps().saturating_sub(self.at.ps()) / every.ps();
            self.times.map_or(begun, |times| begun.min(times - 1))
        })
    }

    fn shifted(self, time: Duration, rounds: u64) -> Duration {
        let period = self.every.map_or(0, Duration::ps);
        later(time, Duration(period.saturating_mul(rounds)))
    }
}

/// A time that no run reaches.
pub(crate) const NEVER: Duration = Duration(u64::MAX);

pub(crate) fn later(time: Duration, wait: Duration) -> Duration {
    Duration(time.ps().saturating_add(wait.ps()))
}
