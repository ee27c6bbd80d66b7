//! Compiled objects, kept under a hash of all that went into them.
//!
//! Cargo runs a build script afresh for each profile and feature set. They all share this cache.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process;
use std::time::SystemTime;

use crate::Result;

/// Enough to go back and forth between a few versions of the RTL.
const ENTRIES_KEPT: usize = 16;

pub struct Cache(PathBuf);

/// A folder of objects. It is filled under another name, so it exists only once it is whole.
pub struct Entry {
    folder: PathBuf,
    draft: PathBuf,
}

impl Cache {
    /// The cache of the target folder that holds `out`, which is `TARGET/PROFILE/build/…`.
    pub fn beside(out: &Path) -> Result<Self> {
        let mut above = out.ancestors().skip_while(|path| !path.ends_with("build"));
        let folder = above.nth(2).unwrap_or(out).join("verilated");
        fs::create_dir_all(&folder)?;
        Ok(Self(folder))
    }

    pub fn entry(&self, name: &str, inputs: impl Hash) -> Entry {
        let mut hasher = DefaultHasher::new();
        inputs.hash(&mut hasher);
        let folder = self.0.join(format!("{name}-{:016x}", hasher.finish()));
        let draft = folder.with_extension(format!("draft{}", process::id()));
        Entry { folder, draft }
    }

    /// Removes all but the entries used last.
    pub fn prune(&self) -> Result<()> {
        let mut entries = children(&self.0)?;
        entries.sort_by_cached_key(|path| Reverse(path.metadata().and_then(|m| m.modified()).ok()));
        for old in entries.iter().skip(ENTRIES_KEPT) {
            // Another build may be removing it too.
            let _ = fs::remove_dir_all(old);
        }
        Ok(())
    }
}

impl Entry {
    pub fn exists(&self) -> bool {
        self.folder.is_dir()
    }

    /// The folder in which to make the objects.
    pub fn draft(&self) -> Result<PathBuf> {
        fs::create_dir_all(&self.draft)?;
        Ok(self.draft.clone())
    }

    /// Makes the draft the entry, unless there is one already, and returns its objects.
    pub fn publish(&self) -> Result<Vec<PathBuf>> {
        if let Err(error) = fs::rename(&self.draft, &self.folder)
            && !self.exists()
        {
            return Err(format!("cannot make {}: {error}", self.folder.display()).into());
        }
        File::open(&self.folder)?.set_modified(SystemTime::now())?;
        let mut objects = children(&self.folder)?;
        objects.retain(|path| has_extension(path, &["o"]));
        Ok(objects)
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        // There is a draft only after a failure, or if another build published first.
        let _ = fs::remove_dir_all(&self.draft);
    }
}

/// Hashes the files below `folder` that have these extensions, and has cargo watch them.
pub fn digest(folder: &Path, extensions: &[&str]) -> Result<u64> {
    let mut hasher = DefaultHasher::new();
    let mut folders = vec![folder.to_owned()];
    while let Some(next) = folders.pop() {
        for path in children(&next)? {
            if path.is_dir() {
                folders.push(path);
            } else if has_extension(&path, extensions) && path.exists() {
                // An editor's lock on a file is a link to nothing.
                println!("cargo::rerun-if-changed={}", path.display());
                (path.strip_prefix(folder)?, fs::read(&path)?).hash(&mut hasher);
            }
        }
    }
    Ok(hasher.finish())
}

/// Hashes the files that these lists in `folder` name, and has cargo watch them. A user's list may
/// name a file of any kind, in any place.
pub fn digest_listed(folder: &Path, lists: &[&str]) -> Result<u64> {
    let mut hasher = DefaultHasher::new();
    let mut seen = HashSet::new();
    // Each file, and for a list, the folder to which its paths are relative.
    let mut waiting: Vec<_> = (lists.iter())
        .map(|list| (folder.join(list), Some(folder.to_owned())))
        .collect();
    while let Some((path, base)) = waiting.pop() {
        // Any other word is an option, or a missing file that Verilator will name.
        if !path.is_file() || !seen.insert(path.canonicalize()?) {
            continue;
        }
        println!("cargo::rerun-if-changed={}", path.display());
        let bytes = fs::read(&path)?;
        bytes.hash(&mut hasher);
        let Some(base) = base else { continue };
        let text = String::from_utf8_lossy(&bytes);
        let lines = text.lines().filter_map(|line| line.split("//").next());
        let mut option = "";
        for word in lines.flat_map(str::split_whitespace) {
            let named = base.join(word);
            let its_base = match option {
                "-F" => named.parent().map(Path::to_owned),
                "-f" => Some(folder.to_owned()),
                _ => None,
            };
            waiting.push((named, its_base));
            option = word;
        }
    }
    Ok(hasher.finish())
}

/// What a folder holds, sorted.
pub fn children(folder: &Path) -> Result<Vec<PathBuf>> {
    let listing = fs::read_dir(folder).map_err(|e| format!("{}: {e}", folder.display()))?;
    let mut paths = listing
        .map(|entry| Ok(entry?.path()))
        .collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension()
        .is_some_and(|found| extensions.iter().any(|wanted| found == *wanted))
}
