//! Lists of NICs, as a file writes them.

use std::collections::HashSet;
use std::str::FromStr;

use mrc_text::Error;

use super::check::Keys;
use super::words::Spelled;

/// Each NIC that has work takes some megabytes.
pub(super) const MOST_BUSY_NICS: usize = 4096;

/// NICs from `first` to `last`, both included.
#[derive(Clone, Copy, Debug)]
pub(crate) struct NicRange {
    first: usize,
    /// `None` for the network's last.
    last: Option<usize>,
}

impl NicRange {
    pub const ALL: Self = Self {
        first: 0,
        last: None,
    };

    /// Refuses a NIC that a network of `count` lacks.
    pub fn check(self, count: usize, key: &str, keys: &Keys<'_>) -> Result<(), Error> {
        keys.within(key, self.last, 0..=count - 1)
    }

    pub fn contains(self, nic: usize) -> bool {
        self.first <= nic && self.last.is_none_or(|last| nic <= last)
    }
}

impl Spelled for NicRange {
    const WANTED: &'static str = "a NIC's number, a range such as \"0..7\", or \"all\"";
}

impl FromStr for NicRange {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.eq_ignore_ascii_case("all") {
            return Ok(Self::ALL);
        }
        let malformed = |_| format!("expected {}, found {text:?}", Self::WANTED);
        let number = |text: &str| text.trim().parse::<usize>().map_err(malformed);
        let (first, last) = text.split_once("..").unwrap_or((text, text));
        match (number(first)?, number(last)?) {
            (first, last) if first <= last => Ok(Self {
                first,
                last: Some(last),
            }),
            _ => Err(format!("the range {text:?} runs backwards")),
        }
    }
}

/// The NICs that a key names, in its order.
pub(super) fn list(
    ranges: &[NicRange],
    count: usize,
    key: &str,
    keys: &Keys<'_>,
) -> Result<Vec<usize>, Error> {
    let (mut nics, mut seen) = (Vec::new(), HashSet::new());
    for range in ranges {
        range.check(count, key, keys)?;
        let numbers = range.first..range.last.map_or(count, |last| last + 1);
        let cause = format_args!("names more than the {MOST_BUSY_NICS} NICs that may have work");
        keys.require(nics.len() + numbers.len() <= MOST_BUSY_NICS, key, cause)?;
        for nic in numbers {
            keys.require(seen.insert(nic), key, format_args!("repeats NIC {nic}"))?;
            nics.push(nic);
        }
    }
    Ok(nics)
}
