//! Finds Verilator, and turns the RTL into C++ with it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::adapter::{self, PINS_MODULE};
use crate::cache::{children, has_extension};
use crate::compile::{self, Unit};
use crate::plan::Build;
use crate::{Result, run, setting};

const MIN_VERSION: (u32, u32) = (5, 6);

const ADVICE: &str = "Do one of these:
  - install Verilator with apt-get, brew or conda, or set VERILATOR to the path of one
  - in a checkout, run `make build`, which installs one
  - pass --no-default-features to cargo, for an `mrc` that runs the model alone";

const FLAGS: &[&str] = &[
    "--cc",
    "-O3",
    "--assert",
    "--x-assign",
    "unique",
    "--x-initial",
    "unique",
    // The C++ optimiser's time grows faster than a function does.
    "--output-split",
    "10000",
    "--output-split-cfuncs",
    "1000",
    // A copy of up to this many words is faster unrolled, as the C++ compiler then uses vectors.
    "--reloop-limit",
    "64",
    // Warnings are for `make lint`, but a bad size must stop the build.
    "-Wno-fatal",
    "-Wno-lint",
    "-Wno-style",
    "-Werror-USERERROR",
    // `$time` is the number of the cycle, and `%t` prints it as it is.
    "--timescale-override",
    "1ns/1ns",
];

const TRACE_FLAGS: &[&str] = &[
    "--trace-fst",
    "--trace-structs",
    "--no-trace-params",
    // Wider than any bus or struct.
    "--trace-max-width",
    "8192",
    // Each word of an array adds to the build. This takes in the RAMs with a word for each QP.
    "--trace-max-array",
    "64",
    "--output-split-ctrace",
    "1000",
];

/// From this release, Verilator compares every input with its last value at each `eval`. That costs
/// more than the little logic that it lets the NIC skip.
const DETECTS_INPUT_CHANGES: (u32, u32) = (5, 52);

/// The file lists: the design's, then that of its bound checkers.
pub const FILE_LISTS: [&str; 2] = ["mrc_nic.f", "checks.f"];

pub struct Verilator {
    program: PathBuf,
    version: String,
    /// The folder of Verilator's runtime library.
    pub include: PathBuf,
}

impl Verilator {
    /// Takes `$VERILATOR`, or looks on `PATH` and then in the repository's `.tools/`.
    pub fn find(root: &Path) -> Result<Self> {
        let program = match setting("VERILATOR").map(PathBuf::from) {
            Some(chosen) => on_path(&chosen)
                .or_else(|| existing(root.join(&chosen)))
                .ok_or_else(|| {
                    let chosen = chosen.display();
                    format!("VERILATOR is `{chosen}`: no such program. {ADVICE}")
                })?,
            None => on_path(Path::new("verilator"))
                .or_else(|| existing(root.join(".tools/verilator/bin/verilator")))
                .ok_or_else(|| format!("found no Verilator on PATH. {ADVICE}"))?,
        };
        println!("cargo::rerun-if-changed={}", program.display());

        let version = run(Command::new(&program).arg("--version"))?;
        if release(&version).is_none_or(|release| release < MIN_VERSION) {
            let (program, (major, minor)) = (program.display(), MIN_VERSION);
            return Err(format!(
                "{program} is `{version}`, not Verilator {major}.{minor:03} or later. {ADVICE}"
            )
            .into());
        }
        let home = run(Command::new(&program).args(["--getenv", "VERILATOR_ROOT"]))?;
        Ok(Self {
            program,
            version,
            include: Path::new(&home).join("include"),
        })
    }

    /// Verilator's version and include folder, for the cache key.
    pub fn identity(&self) -> (&str, &Path) {
        (&self.version, &self.include)
    }

    /// Verilator's runtime library, with our hooks.
    pub fn runtime(&self, folder: &Path) -> Result<Unit> {
        let parts = ["verilated.cpp", "verilated_threads.cpp", "runtime.cpp"];
        let parts = parts.map(|name| self.include.join(name));
        Unit::of(folder.join("library.cpp"), &parts, true)
    }

    /// The part of the runtime library that writes FST.
    pub fn fst_writer(&self, folder: &Path) -> Result<Unit> {
        let part = self.include.join("verilated_fst_c.cpp");
        Unit::of(folder.join("fst.cpp"), &[part], true)
    }

    /// Writes one build's C++ to `folder`.
    pub fn translate(
        &self,
        rtl: &Path,
        build: &Build,
        flags: &[&str],
        has_waves: bool,
        folder: &Path,
    ) -> Result<Vec<Unit>> {
        let Build { name, parameters } = build;
        let command = |top: &str, class: &str| {
            let mut command = Command::new(&self.program);
            (command.current_dir(rtl).args(FLAGS))
                .args(TRACE_FLAGS.iter().filter(|_| has_waves))
                .args(["-F", FILE_LISTS[0], "--top-module", top, "--prefix", class])
                .arg("--Mdir")
                .arg(folder);
            if release(&self.version) >= Some(DETECTS_INPUT_CHANGES) {
                command.arg("-fno-ico-change-detect");
            }
            command
        };
        run(command("mrc_nic", &format!("V{name}"))
            .args(["-F", FILE_LISTS[1]])
            .args(flags)
            .args(parameters.iter().map(|parameter| format!("-G{parameter}"))))?;
        let pins = adapter::pins_class(name);
        if has_waves {
            let source = adapter::write_pins(rtl, name, folder)?;
            run(command(PINS_MODULE, &pins).arg(source))?;
        }
        adapter::write_maker(name, has_waves, folder)?;

        let (mut hot, mut cold, mut tracing) = (Vec::new(), Vec::new(), Vec::new());
        for path in children(folder)? {
            if !has_extension(&path, &["cpp"]) || is_named(&path, "_vm_classes") {
                continue;
            } else if is_named(&path, "__Trace") || is_named(&path, &pins) {
                tracing.push(path);
            } else if is_named(&path, "__Slow") {
                cold.push(path);
            } else {
                hint_branches(&path)?;
                hot.push(path);
            }
        }
        let source = |part: &str| folder.join(format!("{name}_{part}.cpp"));
        let mut units = vec![Unit::of(source("cold"), &cold, false)?];
        for (number, parts) in shares(&hot, compile::jobs()).enumerate() {
            units.push(Unit::of(source(&format!("hot{number}")), &parts, true)?);
        }
        // Each unit parses the headers again, which pays only if a processor would be idle.
        for (number, mut parts) in shares(&tracing, compile::jobs().div_ceil(2)).enumerate() {
            parts.insert(0, "no_inlining.h".into());
            units.push(Unit::of(source(&format!("trace{number}")), &parts, false)?);
        }
        Ok(units)
    }
}

/// Deals `files` out into up to `count` shares.
fn shares(files: &[PathBuf], count: usize) -> impl Iterator<Item = Vec<PathBuf>> {
    let count = count.min(files.len());
    (0..count).map(move |share| files.iter().skip(share).step_by(count).cloned().collect())
}

/// Tells the C++ compiler that each `if` in a file is seldom taken.
///
/// Most guard work for a `valid` that is low. A cycle runs more code than the processor can cache,
/// so it pays to move that work out of line and leave the rest in one straight run.
fn hint_branches(source: &Path) -> Result<()> {
    let text = fs::read_to_string(source)?.replace(" if (", " SELDOM_IF (");
    let hint = "#define SELDOM_IF(...) if (__builtin_expect(!!(__VA_ARGS__), 0))";
    Ok(fs::write(source, format!("{hint}\n{text}"))?)
}

/// The numbers in `Verilator 5.006 2023-01-22`.
fn release(version: &str) -> Option<(u32, u32)> {
    let number = version.strip_prefix("Verilator ")?.split(' ').next()?;
    let (major, minor) = number.split_once('.')?;
    Some((major.parse().ok()?, minor.parse().ok()?))
}

fn is_named(path: &Path, part: &str) -> bool {
    path.file_name()
        .is_some_and(|name| name.to_string_lossy().contains(part))
}

fn existing(path: PathBuf) -> Option<PathBuf> {
    path.is_file().then_some(path)
}

fn on_path(program: &Path) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?).find_map(|folder| existing(folder.join(program)))
}
