//! One part of a job that several machines share.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

const MAX_SHARDS: u64 = 10_000;

/// Part I of N, counted from 1 and written `I/N`. It takes every Nth item.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Shard {
    index: u64,
    count: u64,
}

impl Shard {
    /// All of the job.
    pub const WHOLE: Self = Self { index: 1, count: 1 };

    /// The shard's number, I, counted from 1.
    pub fn index(self) -> u64 {
        self.index
    }

    /// How many shards there are, N.
    pub fn count(self) -> u64 {
        self.count
    }

    /// Whether the shard takes the item of this number, counted from 0.
    pub fn takes(self, number: u64) -> bool {
        number % self.count == self.index - 1
    }

    /// The numbers of the shard's items.
    pub fn numbers(self) -> impl Iterator<Item = u64> {
        (self.index - 1..).step_by(self.count as usize)
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let number = |word: &str| word.trim().parse::<u64>().ok();
        let numbers = (text.split_once('/')).and_then(|(i, n)| number(i).zip(number(n)));
        match numbers.ok_or("a shard is written I/N, as in 2/8")? {
            (_, count) if !(1..=MAX_SHARDS).contains(&count) => {
                Err(format!("there can be 1 to {MAX_SHARDS} shards"))
            }
            (index, count) if (1..=count).contains(&index) => Ok(Self { index, count }),
            (_, count) => Err(format!(
                "shards are counted from 1, so use 1/{count} to {count}/{count}"
            )),
        }
    }
}

impl TryFrom<String> for Shard {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> Self {
        shard.to_string()
    }
}
