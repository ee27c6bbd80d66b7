//! Loads a device profile, with the checks that need the list of rules or the runner's limits.

use std::path::Path;
use std::time::Duration;

use mrc_profile::{Profile, Waiver};
use mrc_text::{Error, Node};

use crate::Requirement;

/// Reads a profile's file, and refuses a waiver that names no rule.
pub fn load_profile(path: &Path) -> Result<Profile, Error> {
    load(path).map(|(profile, _)| profile)
}

/// Like [`load_profile`], and refuses a response time that vectors cannot run with.
pub fn load_profile_for_vectors(path: &Path) -> Result<Profile, Error> {
    let (profile, root) = load(path)?;
    let usable = Duration::from_nanos(1)..=Duration::from_secs(1);
    if !usable.contains(&profile.vector_response_time()) {
        let cause = "`response_time` must be from 1ns to 1s";
        return Err(root.locate("response_time").error(cause));
    }
    Ok(profile)
}

fn load(path: &Path) -> Result<(Profile, Node), Error> {
    let root = mrc_text::parse(&path.display().to_string(), &mrc_text::read_file(path)?)?;
    let mut profile = Profile::read(&root)?;
    for (index, Waiver { rule, .. }) in profile.waiver.iter_mut().enumerate() {
        let Some(known) = Requirement::find(rule) else {
            let place = root.locate(&format!("waiver.{index}.rule"));
            let error = place.error(format!("`{}` is not a rule", rule.escape_debug()));
            return Err(error.with_fix(Requirement::suggest(rule)));
        };
        rule.clone_from(&known.id);
    }
    Ok((profile, root))
}
