//! The settings of an export, and the version of its format.

use mrc_vectors::Profile;
use mrc_vectors::outline::Obstacle;

/// The version of the exported files. It rises when an older reader could misread them.
pub const FORMAT: u32 = 1;

/// The device and the seed for which vectors are exported.
#[derive(Clone, Debug)]
pub struct Options {
    /// The device's limits, code points and response time.
    pub profile: Profile,
    /// Bytes in a beat of the device's RX bus.
    pub beat_bytes: usize,
    /// Picks PSN origins and payloads, as it does for [`mrc_vectors::Vector::run`].
    pub seed: u64,
}

pub(super) fn unsupported<T>(what: impl std::fmt::Display) -> Result<T, Obstacle> {
    let why = format!("export format {FORMAT} cannot state {what}");
    Err(Obstacle::Unsupported(why))
}
