//! One limit of `[expect]`, such as `">= 95%"`: a relation, and a bound of some kind.

use std::fmt;
use std::str::FromStr;

use mrc_text::{Duration, Probability, Rate};

use super::values::TextValue;
use crate::counters::Counters;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Relation {
    Equal,
    AtLeast,
    AtMost,
    Above,
    Below,
}

impl Relation {
    /// A sign comes before any that it starts with.
    const ALL: [Self; 5] = [
        Self::Equal,
        Self::AtLeast,
        Self::AtMost,
        Self::Above,
        Self::Below,
    ];

    fn sign(self) -> &'static str {
        match self {
            Self::Equal => "==",
            Self::AtLeast => ">=",
            Self::AtMost => "<=",
            Self::Above => ">",
            Self::Below => "<",
        }
    }

    pub fn holds<T: PartialOrd>(self, found: T, bound: T) -> bool {
        match self {
            Self::Equal => found == bound,
            Self::AtLeast => found >= bound,
            Self::AtMost => found <= bound,
            Self::Above => found > bound,
            Self::Below => found < bound,
        }
    }
}

impl fmt::Display for Relation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.sign())
    }
}

/// A comparison with a bound. With no sign it means equality.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Limit<T> {
    pub relation: Relation,
    pub bound: T,
}

impl<T: TextValue> TextValue for Limit<T> {
    const EXPECTED: &'static str = T::EXPECTED;
}

impl<T: TextValue> FromStr for Limit<T> {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let signed = |relation: Relation| Some((relation, text.strip_prefix(relation.sign())?));
        let signed = Relation::ALL.into_iter().find_map(signed);
        let (relation, bound) = signed.unwrap_or((Relation::Equal, text));
        if relation == Relation::Equal && !T::MAY_BE_EXACT {
            return Err(T::malformed(text));
        }
        let bound = bound.trim().parse()?;
        Ok(Self { relation, bound })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Count {
    Number(u64),
    Counter(String),
    ShareOf(ShareOf),
}

impl TextValue for Count {
    const EXPECTED: &'static str = "a limit such as 0, \">= 1\" or \"<= network.trimmed\"";
}

impl FromStr for Count {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if let Some(share) = ShareOf::parse(text) {
            return share.map(Self::ShareOf);
        }
        if text.starts_with(char::is_alphabetic) {
            return counter_name(text).map(Self::Counter);
        }
        let number = text.parse().map(Self::Number);
        number.map_err(|_| Self::malformed(text))
    }
}

pub(crate) fn counter_name(written: &str) -> Result<String, String> {
    let name = written.to_ascii_lowercase();
    let known = Counters::blank();
    if known.get(&name).is_some() {
        return Ok(name);
    }
    let advice = mrc_text::suggest(&name, known.iter().map(|(name, _)| name));
    Err(format!(
        "unknown counter `{}`; {advice}",
        written.escape_debug()
    ))
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Goodput {
    Rate(Rate),
    Share(Probability),
    ShareOf(ShareOf),
}

impl TextValue for Goodput {
    const EXPECTED: &'static str = "a limit such as \">= 760Gbps\" or \">= 95%\"";
    const MAY_BE_EXACT: bool = false;
}

impl FromStr for Goodput {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if let Some(share) = ShareOf::parse(text) {
            return share.map(Self::ShareOf);
        }
        match text.ends_with('%') {
            true => text.parse().map(Self::Share),
            false => text.parse().map(Self::Rate),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct FairnessIndex(pub f64);

impl TextValue for FairnessIndex {
    const EXPECTED: &'static str = "a limit from 0 to 1, such as \">= 0.98\"";
    const MAY_BE_EXACT: bool = false;
}

impl FromStr for FairnessIndex {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let index = plain_number(text).filter(|&index| index <= 1.0).map(Self);
        index.ok_or_else(|| Self::malformed(text))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Deadline {
    Span(Span),
    ShareOf(ShareOf),
}

impl TextValue for Deadline {
    const EXPECTED: &'static str = "a limit such as \"<= 200us\" or \"<= 115% of ideal\"";
    const MAY_BE_EXACT: bool = false;
}

impl FromStr for Deadline {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if let Some(share) = ShareOf::parse(text) {
            return share.map(Self::ShareOf);
        }
        let malformed = |_| Self::malformed(text);
        text.parse().map(Self::Span).map_err(malformed)
    }
}

/// A share of the same figure in a variant: `97% of loss-free`.
#[derive(Clone, Debug, PartialEq)]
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
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct MessageRate(pub f64);

impl TextValue for MessageRate {
    const EXPECTED: &'static str = "a limit such as \">= 100M/s\" or \">= 500k/s\"";
    const MAY_BE_EXACT: bool = false;
}

impl FromStr for MessageRate {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let lowered = text.to_ascii_lowercase();
        let count = lowered.strip_suffix("/s").and_then(|it| it.parse().ok());
        let rate = count.map(|mrc_text::Count(count)| Self(count as f64));
        rate.ok_or_else(|| Self::malformed(text))
    }
}

/// A time, or a number of unloaded round trips.
#[derive(Clone, Copy, Debug, PartialEq)]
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

impl TextValue for Span {
    const EXPECTED: &'static str = "a limit such as \"<= 5 round trips\" or \"<= 40us\"";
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
        span.map_err(|_| Self::malformed(text))
    }
}

/// Digits with at most a decimal point, so never negative, infinite or not a number.
fn plain_number(text: &str) -> Option<f64> {
    let text = text.trim();
    let is_plain = text.chars().all(|it| it.is_ascii_digit() || it == '.');
    let number = text.parse::<f64>().ok();
    number.filter(|number| is_plain && number.is_finite())
}
