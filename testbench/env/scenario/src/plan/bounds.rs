//! The greatest sizes and times that a scenario may ask for.

use std::ops::RangeInclusive;

use mrc_text::{Duration, Error};

use super::keys::KeyChecker;

pub(crate) const SECOND: Duration = Duration::from_us(1_000_000);

pub(crate) const TIMES: RangeInclusive<Duration> = Duration(0)..=SECOND;
pub(crate) const MAX_MESSAGES: u64 = 100_000_000;

/// The most NICs that may have work. Each takes some megabytes.
pub(crate) const MAX_BUSY_NICS: usize = 4096;

const MAX_CONNECTIONS: usize = 1 << 17;

pub(crate) const MAX_NAME_LENGTH: usize = 40;

/// Whether `name` is safe in the name of a file, and as a bare key.
pub(crate) fn is_plain_name(name: &str) -> bool {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-_".contains(letter);
    (1..=MAX_NAME_LENGTH).contains(&name.len()) && name.chars().all(is_plain)
}

pub(crate) fn check_connections(
    count: usize,
    key: &str,
    keys: &KeyChecker<'_>,
) -> Result<(), Error> {
    let cause = format_args!("makes more than {MAX_CONNECTIONS} connections");
    keys.require(count <= MAX_CONNECTIONS, key, cause)
}
