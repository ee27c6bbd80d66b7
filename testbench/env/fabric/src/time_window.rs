//! The time window, perhaps repeating, in which a link rule or a port outage is active.

use mrc_text::Duration;

use crate::error::{PERIODS, Validation, in_range, refuse};

/// From `at` to just before `until`, and again after each `every`, `times` times in all.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TimeWindow {
    pub at: Duration,
    pub until: Option<Duration>,
    pub every: Option<Duration>,
    pub times: Option<u64>,
}

impl TimeWindow {
    /// Refuses a window that is empty or overlaps its own repetition.
    pub fn check(self) -> Validation {
        let Self { at, every, .. } = self;
        in_range("every", every, PERIODS)?;
        in_range("times", self.times, 1..=u32::MAX.into())?;
        match (self.until, every) {
            (Some(until), _) if until <= at => {
                refuse("until", format!("is {until}, not after `at` ({at})"))
            }
            (None, Some(_)) => refuse("every", "needs `until`"),
            (Some(until), Some(every)) if every.ps() <= until.ps() - at.ps() => refuse(
                "every",
                format!("is {every}, no longer than from `at` to `until`"),
            ),
            (_, None) if self.times.is_some() => refuse("times", "needs `every`"),
            _ => Ok(()),
        }
    }

    pub fn is_active(self, now: Duration) -> bool {
        let (start, end) = self.latest(now);
        start <= now && end.is_none_or(|end| now < end)
    }

    /// The first time after `now` at which the window opens or closes.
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
