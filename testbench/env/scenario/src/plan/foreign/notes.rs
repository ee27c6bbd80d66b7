//! The record of what fitting a scenario to a design has changed.

/// Sentences on what was changed, each given once.
#[derive(Default)]
pub(crate) struct Notes(pub Vec<String>);

impl Notes {
    pub fn add(&mut self, note: impl Into<String>) {
        let note = note.into();
        if !self.0.contains(&note) {
            self.0.push(note);
        }
    }

    /// Sets a key of the file. `why` ends the note, if that changes it.
    pub fn set<T: PartialEq>(&mut self, name: &str, key: &mut T, value: T, why: &str) {
        if *key != value {
            self.add(format!("`{name}` is changed: {why}"));
            *key = value;
        }
    }
}
