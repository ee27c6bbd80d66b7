//! `mrc rtl`: writes out the sources of the NIC, for those who have no checkout.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{fs, iter};

use serde_json::json;

use crate::outcome::{Outcome, Verdict};
use crate::output::Output;
use crate::terminal::shown;

const SOURCES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/rtl_files.rs"));
const LICENCE: (&str, &[u8]) = ("LICENSE", include_bytes!("../LICENSE"));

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

fn files() -> impl Iterator<Item = (&'static str, &'static [u8])> {
    iter::once(LICENCE).chain(SOURCES.iter().copied())
}

pub fn run(args: &Args, output: &mut Output) -> Outcome {
    let folder = shown(&args.folder);
    let unwritable = |cause| format!("{folder}: cannot write it: {cause}");
    // Made first, since a path such as `new/..` leads nowhere until then.
    let entries = fs::create_dir_all(&args.folder).and_then(|()| fs::read_dir(&args.folder));
    if entries.map_err(unwritable)?.next().is_some() {
        return Err(format!("{folder}: it is not empty; name a new folder").into());
    }
    write_folder(&args.folder).map_err(unwritable)?;
    if output.wants_json() {
        let names: Vec<_> = files().map(|(name, _)| name).collect();
        output.json_line(&json!({ "folder": args.folder.to_string_lossy(), "files": names }))?;
    } else {
        let count = files().count();
        writeln!(output, "Wrote {count} files to {folder}.\n{GUIDE}")?;
    }
    Ok(Verdict { passed: true })
}

/// Fills a draft inside `folder` first, so that a full disk leaves no half of a design. `folder`
/// itself is not replaced, since it may be a link or someone's working directory.
fn write_folder(folder: &Path) -> io::Result<()> {
    let draft = tempfile::tempdir_in(folder)?;
    for (name, contents) in files() {
        let path = draft.path().join(name);
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::write(path, contents)?;
    }
    for entry in fs::read_dir(draft.path())?.collect::<io::Result<Vec<_>>>()? {
        fs::rename(entry.path(), folder.join(entry.file_name()))?;
    }
    Ok(())
}
