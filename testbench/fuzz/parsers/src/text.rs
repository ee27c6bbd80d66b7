//! The fuzz checks of users' TOML files: each is read, or refused with a message that names it.

use std::io::Write;

use mrc_bench::{Preset, Scenario};
use mrc_checker::Profile;
use mrc_text::Setting;
use mrc_vectors::{Requirement, Vector};

const NAME: &str = "fuzzed.toml";

/// Checks the scenario parser in each configuration. Returns whether any accepts the input.
pub fn scenario(bytes: &[u8]) -> bool {
    let is_read = |preset| is_accepted(Scenario::parse(NAME, bytes, preset));
    Preset::ALL.map(is_read).contains(&true)
}

/// Checks the vector parser. Returns whether it accepts the input.
pub fn vector(bytes: &[u8]) -> bool {
    is_accepted(Vector::parse(NAME, bytes))
}

/// Checks the parser of device profiles. Returns whether it accepts the input.
pub fn profile(bytes: &[u8]) -> bool {
    is_accepted(Profile::parse(NAME, bytes))
}

/// Checks the parser of a user's own list of requirements. Returns whether it accepts the input.
pub fn requirements(bytes: &[u8]) -> bool {
    let mut file = tempfile::NamedTempFile::with_suffix(NAME).unwrap();
    file.write_all(bytes).unwrap();
    is_accepted(Requirement::load(file.path()))
}

/// Checks an argument of `--set`, and a scenario with each of its values. Returns whether all are
/// accepted.
pub fn setting(bytes: &[u8]) -> bool {
    let file = b"format = 1\nflow = [{ name = 'a' }, { qp.evs = 8 }]\nvariant.b.qp.evs = 4";
    let applied = Scenario::parse(NAME, file, Preset::ASIC800).and_then(|scenario| {
        let settings = Setting::parse_each(NAME, &String::from_utf8_lossy(bytes))?;
        (settings.chunks(1)).try_for_each(|setting| scenario.with_settings(setting).map(drop))
    });
    is_accepted(applied)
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
