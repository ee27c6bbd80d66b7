//! Makes a new case of one that reached new coverage.

use fastrand::Rng;
use toml::Table;

use crate::parts::{Part, parts};

const MOST_EDITS: usize = 6;
/// Past this a case only loses parts, or generations of them would grow ever slower.
const MOST_TABLES: usize = 32;

/// What a file of the user's may hold, and would no longer be true of.
const LEFT_BEHIND: [&str; 5] = ["description", "expect", "during", "variant", "config"];

/// `parent` with the seed and a few parts of `donor`, and without a few of its own.
pub fn splice(parent: &Table, donor: &Table, random: &mut Rng) -> Table {
    let mut child = parent.clone();
    child.retain(|key, _| !LEFT_BEHIND.contains(&key));
    child.extend(donor.get("seed").map(|seed| ("seed".into(), seed.clone())));
    for _ in 0..random.usize(..=MOST_EDITS) {
        let is_table = random.bool();
        let of_kind = |keys| {
            let is_meant = |part: &Part| part.is_free() && part.key().is_none() == is_table;
            Vec::from_iter(parts(keys).into_iter().filter(is_meant))
        };
        let (own, offered) = (of_kind(&child), of_kind(donor));
        let edited = match random.u8(..3) == 0 || (is_table && own.len() > MOST_TABLES) {
            true => random.choice(own).and_then(|part| part.without(&child)),
            false => (random.choice(offered)).and_then(|part| part.with(&child, part.get(donor)?)),
        };
        child = edited.unwrap_or(child);
    }
    child
}
