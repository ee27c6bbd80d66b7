//! Mutates a case that reached new coverage into a new case.

use fastrand::Rng;
use toml::Table;

use crate::parts::{Part, parts};

const MAX_EDITS: usize = 6;
/// With more tables than this a case only loses them, or its descendants would grow ever slower.
const MAX_TABLES: usize = 32;

/// Keys of a user's file that would no longer be true of a mutated case.
const NOT_INHERITED: [&str; 5] = ["description", "expect", "during", "variant", "config"];

/// `parent` with the seed and a few parts of `donor`, and without a few of its own.
pub fn splice(parent: &Table, donor: &Table, random: &mut Rng) -> Table {
    let mut child = parent.clone();
    child.retain(|key, _| !NOT_INHERITED.contains(&key));
    child.extend(donor.get("seed").map(|seed| ("seed".into(), seed.clone())));
    for _ in 0..random.usize(..=MAX_EDITS) {
        let is_table = random.bool();
        let of_kind = |keys| {
            let is_match = |part: &Part| part.is_independent() && part.key().is_none() == is_table;
            Vec::from_iter(parts(keys).into_iter().filter(is_match))
        };
        let (own, offered) = (of_kind(&child), of_kind(donor));
        let edited = match random.u8(..3) == 0 || (is_table && own.len() > MAX_TABLES) {
            true => random.choice(own).and_then(|part| part.without(&child)),
            false => (random.choice(offered)).and_then(|part| part.with(&child, part.get(donor)?)),
        };
        child = edited.unwrap_or(child);
    }
    child
}
