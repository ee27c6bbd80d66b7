//! Lists the files that `mrc rtl` writes. `rtl` is a link to the folder at the top of the
//! repository, so that a package holds it.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

/// The kinds of file that are written. The others are of no use without the repository.
const EXTENSIONS: [&str; 6] = ["core", "f", "h", "rdl", "sv", "svh"];

fn main() -> io::Result<()> {
    let mut files = Vec::new();
    collect(Path::new("rtl"), &mut files)?;
    files.sort();
    let mut text = String::from("&[\n");
    for path in files {
        // A new file comes with a change to a file list, so the folders need no watching.
        println!("cargo::rerun-if-changed={}", path.display());
        let name = path.strip_prefix("rtl").map_err(io::Error::other)?;
        let source = format!(r#"concat!(env!("CARGO_MANIFEST_DIR"), "/", {path:?})"#);
        text += &format!("    ({name:?}, include_bytes!({source})),\n");
    }
    let out = env::var_os("OUT_DIR").ok_or(io::Error::other("OUT_DIR is not set"))?;
    fs::write(Path::new(&out).join("rtl_files.rs"), text + "]\n")
}

fn collect(folder: &Path, files: &mut Vec<PathBuf>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let extension = path.extension().unwrap_or_default();
        if path.is_dir() {
            collect(&path, files)?;
        } else if path.is_file() && EXTENSIONS.iter().any(|wanted| extension == *wanted) {
            files.push(path);
        }
    }
    Ok(())
}
