//! Bounds on a value that the pins do not show exactly.

use std::fmt;
use std::ops::Add;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Span {
    pub min: u64,
    pub max: u64,
}

impl Span {
    pub const fn new(min: u64, max: u64) -> Self {
        Self { min, max }
    }

    pub const fn exactly(value: u64) -> Self {
        Self::new(value, value)
    }

    pub fn contains(self, value: u64) -> bool {
        (self.min..=self.max).contains(&value)
    }

    /// The bounds on a function of the value, which must never fall as the value rises.
    pub fn map(self, function: impl Fn(u64) -> u64) -> Self {
        Self::new(function(self.min), function(self.max))
    }

    pub fn at_most(self, limit: Self) -> Self {
        Self::new(self.min.min(limit.min), self.max.min(limit.max))
    }

    /// The bounds on the difference, which stops at 0.
    pub fn less(self, other: Self) -> Self {
        Self::new(
            self.min.saturating_sub(other.max),
            self.max.saturating_sub(other.min),
        )
    }
}

impl Add for Span {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.min + other.min, self.max + other.max)
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} to {}", self.min, self.max)
    }
}
