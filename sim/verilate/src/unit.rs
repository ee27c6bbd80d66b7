//! The work of one run of the C++ compiler.

use std::path::{Path, PathBuf};

/// Several files that are compiled as one: Verilator's headers take longer to parse than most of
/// its files do.
#[derive(Hash)]
pub struct Unit {
    /// The text that includes each file.
    pub text: String,
    /// Whether the code runs on every cycle, and so is worth optimising.
    pub hot: bool,
    /// A hash of those files, and of their headers, that Verilator wrote.
    pub digest: u64,
}

impl Unit {
    /// The unit of `files`, which the compiler finds by their names alone.
    pub fn of(files: &[impl AsRef<Path>], hot: bool, digest: u64) -> Self {
        let names = files.iter().filter_map(|it| it.as_ref().file_name());
        let lines = names.map(|name| format!("#include \"{}\"\n", name.display()));
        let text = lines.collect();
        Self { text, hot, digest }
    }
}

/// Deals `files` out into up to `count` shares.
pub fn shares(files: &[PathBuf], count: usize) -> impl Iterator<Item = Vec<PathBuf>> {
    let count = count.min(files.len());
    (0..count).map(move |share| files.iter().skip(share).step_by(count).cloned().collect())
}
