//! The files that go into a build, and a hash of them.

use std::collections::HashSet;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use crate::Result;

/// The RTL's file lists: the design's, then that of its bound checkers.
pub const FILE_LISTS: [&str; 2] = ["mrc_nic.f", "checks.f"];

/// Some files, as they were when they were read.
pub struct Sources {
    /// The path of each file.
    pub files: Vec<PathBuf>,
    /// A hash of their contents, which is the same for a copy of them in another folder.
    pub digest: u64,
}

impl Sources {
    /// The RTL in `folder`, and each file that its lists name.
    pub fn rtl(folder: &Path) -> Result<Self> {
        let mut files = below(folder, &["sv", "svh", "vh", "f", "vlt"])?;
        files.extend(listed(folder)?);
        Self::read(folder, files)
    }

    /// Our own C++, in the folder of `mrc-sim`.
    pub fn cpp(sim: &Path) -> Result<Self> {
        let mut files = below(&sim.join("cpp"), &["h", "cpp"])?;
        files.extend(below(&sim.join("probes"), &["h", "cpp"])?);
        Self::read(sim, files)
    }

    pub(crate) fn read(folder: &Path, files: Vec<PathBuf>) -> Result<Self> {
        let mut hasher = DefaultHasher::new();
        for path in &files {
            (path.strip_prefix(folder).ok(), contents(path)?).hash(&mut hasher);
        }
        let digest = hasher.finish();
        Ok(Self { files, digest })
    }
}

/// The files below `folder` that have these extensions.
fn below(folder: &Path, extensions: &[&str]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in children(folder)? {
        if path.is_dir() {
            files.extend(below(&path, extensions)?);
        } else if has_extension(&path, extensions) && path.exists() {
            // An editor's lock on a file is a link to nothing.
            files.push(path);
        }
    }
    Ok(files)
}

/// The lists in `folder`, and the files that they name, which may be of any kind and in any place.
fn listed(folder: &Path) -> Result<Vec<PathBuf>> {
    let (mut files, mut seen) = (Vec::new(), HashSet::new());
    // Each file, and for a list, the folder to which its paths are relative.
    let mut waiting =
        Vec::from(FILE_LISTS.map(|list| (folder.join(list), Some(folder.to_owned()))));
    while let Some((path, base)) = waiting.pop() {
        // Any other word is an option, or a missing file that Verilator will name.
        if !path.is_file() || !seen.insert(path.canonicalize()?) {
            continue;
        }
        files.push(path.clone());
        let Some(base) = base else { continue };
        let bytes = contents(&path)?;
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
    Ok(files)
}

fn contents(path: &Path) -> Result<Vec<u8>> {
    Ok(fs::read(path).map_err(|error| format!("{}: {error}", path.display()))?)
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

pub fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
