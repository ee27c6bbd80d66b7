//! The TOML files that users write. Each is read, or refused with a message that names the file.

use mrc_bench::{Preset, Scenario};
use mrc_checker::Profile;
use mrc_vectors::Vector;

const NAME: &str = "fuzzed.toml";

/// A scenario, in each configuration.
pub fn scenario(bytes: &[u8]) -> bool {
    let is_read = |preset| is_accepted(Scenario::parse(NAME, bytes, preset));
    Preset::ALL.map(is_read).contains(&true)
}

/// A conformance vector.
pub fn vector(bytes: &[u8]) -> bool {
    is_accepted(Vector::parse(NAME, bytes))
}

/// A profile for `mrc check`.
pub fn profile(bytes: &[u8]) -> bool {
    is_accepted(Profile::parse(NAME, bytes))
}

fn is_accepted<T>(result: Result<T, mrc_text::Error>) -> bool {
    let Err(error) = result else { return true };
    let message = error.to_string();
    assert!(
        message.contains(NAME) && !error.cause.is_empty(),
        "{message:?}"
    );
    let moves_the_cursor = |letter: char| letter.is_control() && letter != '\n';
    assert!(!message.contains(moves_the_cursor), "{message:?}");
    false
}
