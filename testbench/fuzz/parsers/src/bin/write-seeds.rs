//! Writes each target's seeds to a folder of its name, under the folder that is given.

use std::path::PathBuf;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let usage = || io::Error::other("usage: write-seeds FOLDER");
    let root = PathBuf::from(env::args_os().nth(1).ok_or_else(usage)?);
    for target in mrc_parser_fuzz::TARGETS {
        let folder = root.join(target.name);
        fs::create_dir_all(&folder)?;
        for (index, seed) in (target.seeds)()
            .iter()
            .chain(&target.boundary_inputs())
            .enumerate()
        {
            fs::write(folder.join(format!("seed-{index}")), seed)?;
        }
    }
    Ok(())
}
