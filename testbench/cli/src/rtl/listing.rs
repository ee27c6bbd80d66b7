//! Which files `mrc rtl` writes. The build script uses this too.

use std::path::{Path, PathBuf};
use std::{fs, io};

/// The kinds of file that are written. The others are of no use without the repository.
const EXTENSIONS: [&str; 6] = ["core", "f", "h", "rdl", "sv", "svh"];

/// The files to write of the RTL in `folder`, sorted and relative to it.
pub fn names(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder)? {
        let name = PathBuf::from(entry?.file_name());
        let (path, extension) = (folder.join(&name), name.extension().unwrap_or_default());
        if path.is_dir() {
            found.extend(names(&path)?.iter().map(|inner| name.join(inner)));
        } else if path.is_file() && EXTENSIONS.iter().any(|wanted| extension == *wanted) {
            found.push(name);
        }
    }
    found.sort();
    Ok(found)
}
