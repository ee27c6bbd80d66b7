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

/// The same cases on every run.
fn seeded() -> Config {
    Config {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}
