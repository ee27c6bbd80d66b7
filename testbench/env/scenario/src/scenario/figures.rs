//! Bounds of limits that are not plain counts: shares of a variant, message rates and spans of time.

use std::fmt;
use std::str::FromStr;

use mrc_text::{Count, Duration};

use super::words::Spelled;

/// A share of the same figure in a variant: `97% of loss-free`.
#[derive(Clone, Debug)]
pub(crate) struct ShareOf {
    percent: f64,
    pub variant: String,
}

impl ShareOf {
    /// `None` if the text is not of this form at all.
    pub fn parse(text: &str) -> Option<Result<Self, String>> {
        let lowered = text.to_ascii_lowercase();
        let (share, variant) = lowered.split_once(" of ")?;
        let share = share.trim().strip_suffix('%').and_then(plain_number);
        let share = share.map(|percent| Self {
            percent,
            variant: variant.trim().escape_debug().to_string(),
        });
        let wanted = "a share of a variant, such as \"97% of loss-free\"";
        Some(share.ok_or_else(|| format!("expected {wanted}, found {text:?}")))
    }

    pub fn of(&self, whole: f64) -> f64 {
        // In this form no rounding parts 100% of a figure from the figure.
        whole + whole * (self.percent - 100.0) / 100.0
    }
}

impl fmt::Display for ShareOf {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}% of {}", self.percent, self.variant)
    }
}

/// Messages a second: `100M/s`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MessageRate(pub f64);

impl Spelled for MessageRate {
    const WANTED: &'static str = "a limit such as \">= 100M/s\" or \">= 500k/s\"";
    const MAY_BE_EXACT: bool = false;
}

impl FromStr for MessageRate {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let lowered = text.to_ascii_lowercase();
        let count = lowered.strip_suffix("/s").and_then(|it| it.parse().ok());
        let rate = count.map(|Count(count)| Self(count as f64));
        rate.ok_or_else(|| format!("expected {}, found {text:?}", Self::WANTED))
    }
}

/// A time, or a number of unloaded round trips.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Span {
    Time(Duration),
    RoundTrips(f64),
}

impl Span {
    pub fn time(self, round_trip: Duration) -> Duration {
        match self {
            Self::Time(time) => time,
            Self::RoundTrips(count) => Duration((count * round_trip.ps() as f64) as u64),
        }
    }
}

impl Spelled for Span {
    const WANTED: &'static str = "a limit such as \"<= 5 round trips\" or \"<= 40us\"";
    const MAY_BE_EXACT: bool = false;
}

impl FromStr for Span {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let lowered = text.to_ascii_lowercase();
        let count = |unit| plain_number(lowered.strip_suffix(unit)?);
        let span = match ["round trips", "round trip"].into_iter().find_map(count) {
            Some(count) => Ok(Self::RoundTrips(count)),
            None => text.parse().map(Self::Time),
        };
        span.map_err(|_| format!("expected {}, found {text:?}", Self::WANTED))
    }
}

/// Digits with at most a decimal point, so never negative, infinite or not a number.
pub(super) fn plain_number(text: &str) -> Option<f64> {
    let text = text.trim();
    let is_plain = text.chars().all(|it| it.is_ascii_digit() || it == '.');
    let number = text.parse::<f64>().ok();
    number.filter(|number| is_plain && number.is_finite())
}
