//! The wire layer, through its public API.

mod arbitrary;
mod fields;
mod icrc;
mod listing;
mod malformed;
mod numbers;
mod round_trip;
mod samples;
mod srv6;

use proptest::test_runner::{Config, RngSeed};

/// A proptest configuration with a fixed seed, so that every run tries the same cases.
fn seeded() -> Config {
    Config {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}
