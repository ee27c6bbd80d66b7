//! Where a build's machine code is: in this program, or in a library that is made on demand.

use std::collections::HashMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, PoisonError};

use mrc_verilate::{Build, Recipe, Sources};

use crate::Error;
use crate::nic::Maker;

/// The tools, folders and settings that the build script chose.
pub const RECIPE: Recipe = include!(concat!(env!("OUT_DIR"), "/recipe.rs"));

/// The parameters of each build in this program.
const BUILT_IN: &[&[&str]] = include!(concat!(env!("OUT_DIR"), "/built_in.rs"));

/// Whether the RTL is built when it is first run, from its folder as that then stands.
pub const IS_ON_DEMAND: bool = BUILT_IN.is_empty();

/// The builds that may have the sizes of `wanted`.
pub fn candidates(wanted: Build) -> Vec<Build> {
    let build = |words: &&[&str]| Build::new(words.iter().map(|&it| it.to_owned()).collect());
    match IS_ON_DEMAND {
        true => vec![wanted],
        false => BUILT_IN.iter().map(build).collect(),
    }
}

/// The maker of one of the [`candidates`]. The NICs of a `traced` one can write a waveform.
pub fn maker(build: &Build, traced: bool) -> Result<Maker, Error> {
    let library = match IS_ON_DEMAND {
        true => library(build, traced).map_err(Error::Build)?,
        false => PathBuf::new(),
    };
    let name = build.maker(traced);
    Ok(Maker { library, name })
}

/// Each library is tried once in a process, and other threads wait for it.
fn library(build: &Build, traced: bool) -> Result<PathBuf, String> {
    type Libraries = HashMap<(Build, bool), Result<PathBuf, String>>;
    static LIBRARIES: LazyLock<Mutex<Libraries>> = LazyLock::new(Mutex::default);
    // The RTL is read once, so that a failure's waveform shows what ran, despite any edit since.
    static DESIGN: LazyLock<Result<u64, String>> = LazyLock::new(|| {
        let sources = Sources::rtl(Path::new(RECIPE.rtl)).map_err(|error| {
            format!("{error}; for an mrc that needs no checkout, use `make build`")
        });
        Ok(sources?.digest)
    });

    let announce = || {
        let what = if traced { "waveforms" } else { "the RTL" };
        _ = writeln!(io::stderr(), "Building {what} for {}.", build.description());
    };
    let make = || {
        let made = RECIPE.library(DESIGN.clone()?, build, traced, announce);
        made.map_err(|error| error.to_string())
    };
    let mut libraries = LIBRARIES.lock().unwrap_or_else(PoisonError::into_inner);
    let library = libraries.entry((build.clone(), traced));
    library.or_insert_with(make).clone()
}
