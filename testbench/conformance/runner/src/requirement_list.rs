//! Reads a user's own list of requirements, in the form of `vectors/requirements.toml`.

use std::collections::HashSet;
use std::path::Path;

use mrc_text::Error;

use crate::requirements::{File, Requirement};
use crate::rule::{Level, Rule};

impl Requirement {
    /// Reads a list of requirements. Each id must be one that a vector can cite, and is given the
    /// spelling that a [`Rule`] has.
    pub fn load(path: &Path) -> Result<Vec<Self>, Error> {
        let root = mrc_text::parse(&path.display().to_string(), &mrc_text::read_file(path)?)?;
        let mut list = root.read::<File>()?.requirement;
        if list.is_empty() {
            return Err(root.locate("requirement").error("the list is empty"));
        }
        let mut ids = HashSet::new();
        for (index, Self { id, clauses, .. }) in list.iter_mut().enumerate() {
            let place = root.locate(&format!("requirement.{index}.id"));
            *id = Rule::new(Level::Must, id, place)?.id;
            if !clauses.is_empty() && Self::find(id).is_none() {
                let error =
                    place.error(format!("`{id}` is your own rule, and cannot have clauses"));
                return Err(error.with_fix("give each clause an id of its own"));
            }
            if !ids.insert(id.clone()) {
                return Err(place.error(format!("`{id}` is listed twice")));
            }
        }
        Ok(list)
    }
}
