//! Turns the RTL into C++ with Verilator, and sorts that into units.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use crate::Result;
use crate::adapter::{self, PINS_MODULE};
use crate::build::Build;
use crate::process::{jobs, run};
use crate::sources::{FILE_LISTS, Sources, children, has_extension, hash};
use crate::tuning::{hint_branches, localize};
use crate::unit::{Unit, shares};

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

/// The release from which [`LATER_FLAGS`] apply.
const LATER_RELEASE: (u32, u32) = (5, 52);

const LATER_FLAGS: &[&str] = &[
    // To compare every input with its last value costs more than the logic that it lets the NIC skip.
    "-fno-ico-change-detect",
    // The dataflow optimiser lifts work out of an `if` that is seldom taken.
    "-fno-dfg",
];

/// An installation of Verilator.
#[derive(Clone, Copy, Debug)]
pub struct Verilator<'a> {
    /// The program's path.
    pub program: &'a str,
    /// What it prints for `--version`.
    pub version: &'a str,
    /// The folder of its runtime library.
    pub include: &'a str,
}

impl Verilator<'_> {
    /// The version that `program` now gives.
    pub fn ask_version(program: &Path) -> Result<String> {
        run(Command::new(program).arg("--version"))
    }

    /// The numbers in a version such as `Verilator 5.006 2023-01-22`.
    pub fn release(version: &str) -> Option<(u32, u32)> {
        let number = version.strip_prefix("Verilator ")?.split(' ').next()?;
        let (major, minor) = number.split_once('.')?;
        Some((major.parse().ok()?, minor.parse().ok()?))
    }

    /// Writes one build's C++ to `folder`.
    pub(crate) fn translate(
        &self,
        rtl: &Path,
        build: &Build,
        flags: &[&str],
        has_waves: bool,
        folder: &Path,
    ) -> Result<()> {
        let command = |top: &str, class: &str| {
            let mut command = Command::new(self.program);
            (command.current_dir(rtl).args(FLAGS))
                .args(TRACE_FLAGS.iter().filter(|_| has_waves))
                .args(["-F", FILE_LISTS[0], "--top-module", top, "--prefix", class])
                .args(["-j", &jobs().to_string(), "--Mdir"])
                .arg(folder);
            if Self::release(self.version) >= Some(LATER_RELEASE) {
                command.args(LATER_FLAGS);
            }
            command
        };
        let parameters = build.parameters.iter().map(|it| format!("-G{it}"));
        run(command("mrc_nic", &build.top_class())
            .args(["-F", FILE_LISTS[1]])
            .args(flags)
            .args(parameters))?;
        adapter::write_maker(build, false, folder)?;
        if has_waves {
            let source = adapter::write_pins(rtl, build, folder)?;
            run(command(PINS_MODULE, &build.pins_class()).arg(source))?;
            adapter::write_maker(build, true, folder)?;
        }
        Files::sort(build, folder)?.tune()
    }
}

/// What a build's C++ is for.
#[derive(Default)]
struct Files {
    headers: Vec<PathBuf>,
    /// The code that runs on every cycle.
    hot: Vec<PathBuf>,
    /// The code that runs once for an instance.
    cold: Vec<PathBuf>,
    /// The code that only a waveform needs.
    tracing: Vec<PathBuf>,
}

impl Files {
    fn sort(build: &Build, folder: &Path) -> Result<Self> {
        let (mut files, pins, maker) = (Self::default(), build.pins_class(), build.maker(true));
        for path in children(folder)? {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let is_named = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
            let kind = if has_extension(&path, &["h"]) {
                &mut files.headers
            } else if !has_extension(&path, &["cpp"]) || is_named(&["_vm_classes"]) {
                continue;
            } else if is_named(&["__Trace", &pins, &maker]) {
                &mut files.tracing
            } else if is_named(&["__Slow"]) {
                &mut files.cold
            } else {
                &mut files.hot
            };
            kind.push(path);
        }
        Ok(files)
    }

    /// Rewrites the code that runs on every cycle.
    fn tune(&self) -> Result<()> {
        let read = |paths: &[PathBuf]| -> io::Result<Vec<_>> {
            paths.iter().map(fs::read_to_string).collect()
        };
        let texts = localize(
            &read(&self.hot)?,
            &read(&self.headers)?,
            &read(&self.tracing)?,
        );
        for (path, text) in self.hot.iter().zip(texts) {
            fs::write(path, hint_branches(&text))?;
        }
        Ok(())
    }
}

/// The units of the C++ in `folder`, with those that write a waveform if `traced`.
pub fn units(build: &Build, folder: &Path, traced: bool) -> Result<Vec<Unit>> {
    let files = Files::sort(build, folder)?;
    let headers = Sources::read(folder, files.headers)?.digest;
    let unit = |prelude: Option<&str>, share: Vec<PathBuf>, hot| {
        let Sources { mut files, digest } = Sources::read(folder, share)?;
        files.splice(..0, prelude.map(PathBuf::from));
        Ok(Unit::of(&files, hot, hash((headers, digest))))
    };
    // Each unit parses the headers again, but a small edit leaves most units as they were.
    let count = jobs().clamp(4, 16);
    let hot = shares(&files.hot, count).map(|share| unit(None, share, true));
    let cold = shares(&files.cold, count / 4).map(|share| unit(None, share, false));
    let tracing = shares(&files.tracing, if traced { count / 2 } else { 0 });
    let tracing = tracing.map(|share| unit(Some("no_inlining.h"), share, false));
    hot.chain(cold).chain(tracing).collect()
}
