//! Verilator's output, objects and libraries, each kept under a hash of all that went into it.
//!
//! Cargo runs a build script afresh for each profile and feature set. They all share this cache.

use std::cmp::Reverse;
use std::fs::{self, File};
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::process;
use std::time::SystemTime;

use crate::Result;
use crate::sources::{children, hash};

/// Enough to go back and forth between about ten builds.
const ENTRIES_KEPT: usize = 128;

#[derive(Clone, Copy)]
pub struct Cache<'a>(pub &'a Path);

impl Cache<'_> {
    /// The folder of the entry for `inputs`. If there is none, `fill` makes it under another name,
    /// so that an entry exists only once it is whole.
    pub fn entry(
        self,
        name: &str,
        inputs: impl Hash,
        fill: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<PathBuf> {
        let folder = self.0.join(format!("{name}-{:016x}", hash(inputs)));
        if folder.is_dir() {
            // This keeps it from being pruned. A cache that is read-only needs no such care.
            _ = File::open(&folder).and_then(|it| it.set_modified(SystemTime::now()));
            return Ok(folder);
        }
        let unwritable = |error| format!("cannot make {}: {error}", folder.display());
        let draft = Draft(folder.with_extension(format!("draft{}", process::id())));
        fs::create_dir_all(&draft.0).map_err(unwritable)?;
        fill(&draft.0)?;
        match fs::rename(&draft.0, &folder) {
            // Another build may have made it meanwhile.
            Err(error) if !folder.is_dir() => Err(unwritable(error).into()),
            _ => self.prune().map(|()| folder),
        }
    }

    /// Removes all but the entries used last.
    fn prune(self) -> Result<()> {
        let mut entries = children(self.0)?;
        entries.sort_by_cached_key(|path| Reverse(path.metadata().and_then(|m| m.modified()).ok()));
        for old in entries.iter().skip(ENTRIES_KEPT) {
            // Another build may be removing it too.
            _ = fs::remove_dir_all(old);
        }
        Ok(())
    }
}

/// A folder that is removed unless it has been renamed.
struct Draft(PathBuf);

impl Drop for Draft {
    fn drop(&mut self) {
        _ = fs::remove_dir_all(&self.0);
    }
}
