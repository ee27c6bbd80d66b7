//! The seeds that one job runs.

use std::collections::HashSet;
use std::fmt;
use std::str::FromStr;

/// One or more seeds, each once and in the order given. They are written as in `1..10,42`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Seeds(Vec<u64>);

impl Seeds {
    /// The most seeds in a list.
    pub const MAX: usize = 10_000;

    /// Every seed.
    pub fn all(&self) -> &[u64] {
        &self.0
    }

    /// The seed that was given first.
    pub fn first(&self) -> u64 {
        self.0[0]
    }

    /// Whether there is more than one.
    pub fn are_several(&self) -> bool {
        self.0.len() > 1
    }
}

impl FromStr for Seeds {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (mut seeds, mut seen) = (Vec::new(), HashSet::new());
        for part in text.split(',') {
            let (first, last) = part.split_once("..").unwrap_or((part, part));
            let number = |word: &str| {
                let advice = "give a number, a range such as 1..10, or a list such as 3,7";
                word.trim().parse::<u64>().map_err(|_| advice)
            };
            let (first, last) = (number(first)?, number(last.trim_start_matches('='))?);
            if first > last {
                return Err("the range runs backwards".into());
            }
            for seed in first..=last {
                if !seen.insert(seed) {
                    return Err(format!("seed {seed} is given twice"));
                }
                if seeds.len() == Self::MAX {
                    return Err(format!("a job has at most {} seeds", Self::MAX));
                }
                seeds.push(seed);
            }
        }
        Ok(Self(seeds))
    }
}

impl fmt::Display for Seeds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ranges = self.0.chunk_by(|a, b| a.checked_add(1) == Some(*b));
        let words = ranges.map(|range| match range {
            [first, .., last] => format!("{first}..{last}"),
            _ => range[0].to_string(),
        });
        f.write_str(&Vec::from_iter(words).join(","))
    }
}
