//! `mrc rtl`: writes out the sources of the NIC, for those who have no checkout.

mod listing;

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde_json::json;

use crate::outcome::{Outcome, Verdict};
use crate::output::Output;
use crate::terminal::shown;

/// Empty if the RTL is built on demand.
const BUILT_IN: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/rtl_files.rs"));
const LICENCE: (&str, &[u8]) = ("LICENSE", include_bytes!("../../LICENSE"));

/// A file's name and contents.
type File = (String, Vec<u8>);

const GUIDE: &str = "  mrc_nic.f                    lists the design; pass it with -F
  checks.f                     lists the assertions that bind themselves into it
  mrc_nic.core                 is the same for FuseSoC
  registers/mrc_registers.h    is the register map, for a driver in C
  registers/mrc_registers.rdl  is the same in SystemRDL, for a register model";

#[derive(clap::Args)]
pub struct Args {
    /// The folder to write, which must be new or empty
    #[arg(default_value = "mrc-rtl")]
    folder: PathBuf,
}

fn files() -> Result<Vec<File>, String> {
    let built_in = [LICENCE].into_iter().chain(BUILT_IN.iter().copied());
    let mut files = Vec::from_iter(built_in.map(|(name, bytes)| (name.into(), bytes.into())));
    if BUILT_IN.is_empty() {
        let rtl = Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/rtl"));
        let unreadable = |cause| format!("{}: cannot read it: {cause}", shown(rtl));
        for name in listing::names(rtl).map_err(unreadable)? {
            let contents = fs::read(rtl.join(&name)).map_err(unreadable)?;
            files.push((name.display().to_string(), contents));
        }
    }
    Ok(files)
}

pub fn run(args: &Args, output: &mut Output) -> Outcome {
    let (folder, files) = (shown(&args.folder), files()?);
    let unwritable = |cause| format!("{folder}: cannot write it: {cause}");
    // Made first, since a path such as `new/..` leads nowhere until then.
    let entries = fs::create_dir_all(&args.folder).and_then(|()| fs::read_dir(&args.folder));
    if entries.map_err(unwritable)?.next().is_some() {
        return Err(format!("{folder}: it is not empty; name a new folder").into());
    }
    write_folder(&args.folder, &files).map_err(unwritable)?;
    if output.wants_json() {
        let names: Vec<_> = files.iter().map(|(name, _)| name).collect();
        output.json_line(&json!({ "folder": args.folder.to_string_lossy(), "files": names }))?;
    } else {
        let count = files.len();
        writeln!(output, "Wrote {count} files to {folder}.\n{GUIDE}")?;
    }
    Ok(Verdict { passed: true })
}

/// Fills a draft inside `folder` first, so that a full disk leaves no half of a design. `folder`
/// itself is not replaced, since it may be a link or someone's working directory.
fn write_folder(folder: &Path, files: &[File]) -> io::Result<()> {
    let draft = tempfile::tempdir_in(folder)?;
    for (name, contents) in files {
        let path = draft.path().join(name);
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::write(path, contents)?;
    }
    for entry in fs::read_dir(draft.path())?.collect::<io::Result<Vec<_>>>()? {
        fs::rename(entry.path(), folder.join(entry.file_name()))?;
    }
    Ok(())
}
