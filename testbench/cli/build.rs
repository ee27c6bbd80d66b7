//! Builds in the files that `mrc rtl` writes. `rtl` is a link to the folder at the top of the
//! repository, so that a package holds it.

#[path = "src/rtl/listing.rs"]
mod listing;

use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-env-changed=MRC_RTL_ON_DEMAND");
    let names = match env::var_os("MRC_RTL_ON_DEMAND") {
        // None, so that an edit of the RTL rebuilds no Rust.
        Some(value) if value == "on" => Vec::new(),
        _ => listing::names(Path::new("rtl"))?,
    };
    let mut text = String::from("&[\n");
    for name in names {
        let path = Path::new("rtl").join(&name);
        // A new file comes with a change to a file list, so the folders need no watching.
        println!("cargo::rerun-if-changed={}", path.display());
        let source = format!(r#"concat!(env!("CARGO_MANIFEST_DIR"), "/", {path:?})"#);
        text += &format!("    ({name:?}, include_bytes!({source})),\n");
    }
    let out = env::var_os("OUT_DIR").ok_or(io::Error::other("OUT_DIR is not set"))?;
    fs::write(Path::new(&out).join("rtl_files.rs"), text + "]\n")
}
