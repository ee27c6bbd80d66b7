//! Checks the values of one table, with errors that point at the key in the file.

use std::fmt::Display;
use std::ops::RangeInclusive;

use mrc_text::{Error, Node};

/// Checks the keys of one table of the file. `prefix` is the table's dotted path.
pub(crate) struct KeyChecker<'a> {
    pub root: &'a Node,
    prefix: String,
}

impl<'a> KeyChecker<'a> {
    /// The checker of the file's top-level table.
    pub fn new(root: &'a Node) -> Self {
        let prefix = String::new();
        Self { root, prefix }
    }

    /// The checker of the table under `key`.
    pub fn under(&self, key: impl Display) -> Self {
        let (root, prefix) = (self.root, format!("{}{key}.", self.prefix));
        Self { root, prefix }
    }

    /// Unless `holds`, an error at `key` that reads "`key` cause".
    pub fn require(&self, holds: bool, key: &str, cause: impl Display) -> Result<(), Error> {
        match holds {
            true => Ok(()),
            false => Err(self.error(key, cause)),
        }
    }

    pub fn error(&self, key: &str, cause: impl Display) -> Error {
        let place = self.root.locate(&format!("{}{key}", self.prefix));
        place.error(format!("`{}` {cause}", key.escape_debug()))
    }

    /// Checks a PSN window, if there is one.
    pub fn window(&self, key: &str, window: Option<usize>, widest: usize) -> Result<(), Error> {
        self.within(key, window, 128..=widest)?;
        let is_whole = window.is_none_or(|window| window.is_multiple_of(128));
        self.require(is_whole, key, "must be a multiple of 128")
    }

    /// Checks that a value is in `range`, if there is a value.
    pub fn within<T: PartialOrd + Display>(
        &self,
        key: &str,
        value: impl Into<Option<T>>,
        range: RangeInclusive<T>,
    ) -> Result<(), Error> {
        let Some(value) = value.into() else {
            return Ok(());
        };
        let (min, max) = (range.start(), range.end());
        let cause = format_args!("is {value}; use {min} to {max}");
        self.require(range.contains(&value), key, cause)
    }
}
