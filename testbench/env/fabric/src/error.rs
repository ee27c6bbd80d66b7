//! The error for a bad `[network]` table, and the checks and ranges that many keys share.

use std::fmt::Display;
use std::ops::RangeInclusive;

use mrc_text::{Duration, Rate};

pub(crate) const RATES: RangeInclusive<Rate> = Rate(1_000_000)..=Rate::from_gbps(10_000);
pub(crate) const DELAYS: RangeInclusive<Duration> = Duration(0)..=Duration::from_us(1_000_000);
pub(crate) const PERIODS: RangeInclusive<Duration> = Duration::from_ns(100)..=*DELAYS.end();

/// What is wrong with a [`Network`](crate::Network).
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`network.{key}` {cause}")]
pub struct ConfigError {
    /// The faulty key within the table, such as `path.2.rate`.
    pub key: String,
    /// What is wrong with the key's value.
    pub cause: String,
}

impl ConfigError {
    /// This error, with its line in the file whose `[network]` table is `table`.
    pub fn located(&self, table: &mrc_text::Node) -> mrc_text::Error {
        table.locate(&self.key).error(self)
    }

    pub(crate) fn under(mut self, table: impl Display) -> Self {
        self.key = format!("{table}.{}", self.key);
        self
    }
}

pub(crate) type Validation = Result<(), ConfigError>;

pub(crate) fn refuse(key: &str, cause: impl Display) -> Validation {
    let (key, cause) = (key.to_owned(), cause.to_string());
    Err(ConfigError { key, cause })
}

/// Refuses a value that is given and outside `range`.
pub(crate) fn in_range<T: PartialOrd + Display>(
    key: &str,
    value: impl Into<Option<T>>,
    range: RangeInclusive<T>,
) -> Validation {
    match value.into() {
        Some(value) if !range.contains(&value) => {
            let (min, max) = range.into_inner();
            refuse(key, format!("is {value}; use {min} to {max}"))
        }
        _ => Ok(()),
    }
}

/// Refuses the first key that is given.
pub(crate) fn forbid<const N: usize>(keys: [(&str, bool); N], cause: &str) -> Validation {
    let given = keys.into_iter().find(|&(_, is_given)| is_given);
    given.map_or(Ok(()), |(key, _)| refuse(key, cause))
}
