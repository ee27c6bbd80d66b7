//! Finds Verilator, and turns the RTL into C++ with it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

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
    "--top-module",
    "mrc_nic",
];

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

    /// Writes one build's C++ to `folder`.
    pub fn translate(
        &self,
        rtl: &Path,
        build: &Build,
        flags: &[&str],
        folder: &Path,
    ) -> Result<Vec<Unit>> {
        let Build { name, parameters } = build;
        run(Command::new(&self.program)
            .current_dir(rtl)
            .args(FLAGS)
            .args(FILE_LISTS.iter().flat_map(|list| ["-F", list]))
            .args(flags)
            .args(parameters.iter().map(|parameter| format!("-G{parameter}")))
            .args(["--prefix", &format!("V{name}"), "--Mdir"])
            .arg(folder))?;
        write_adapter(name, folder)?;

        let mut sources = children(folder)?;
        sources.retain(|path| has_extension(path, &["cpp"]) && !is_named(path, "_vm_classes"));
        let (cold, hot): (Vec<_>, Vec<_>) =
            sources.into_iter().partition(|p| is_named(p, "__Slow"));
        let mut units = vec![Unit::of(
            folder.join(format!("{name}_cold.cpp")),
            &cold,
            false,
        )?];
        hot.iter().try_for_each(|source| hint_branches(source))?;
        let shares = compile::jobs().min(hot.len());
        for share in 0..shares {
            let parts: Vec<_> = hot.iter().skip(share).step_by(shares).cloned().collect();
            let source = folder.join(format!("{name}_hot{share}.cpp"));
            units.push(Unit::of(source, &parts, true)?);
        }
        Ok(units)
    }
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

/// Writes the function that makes an instance, and lists each port of Verilator's class in it.
fn write_adapter(name: &str, folder: &Path) -> Result<()> {
    let header = fs::read_to_string(folder.join(format!("V{name}.h")))?;
    let ports: String = header
        .lines()
        .filter_map(declared_port)
        .map(|(port, high)| format!("  nic->add_port(\"{port}\", &top.{port}, {high} + 1);\n"))
        .collect();
    let text = format!(
        "#include \"V{name}.h\"\n\
         #include \"verilated_nic.h\"\n\
         namespace mrc {{\n\
         std::unique_ptr<Nic> make_{name}(int seed) {{\n  \
           auto nic = std::make_unique<VerilatedNic<V{name}>>(seed);\n  \
           auto& top = nic->top();\n\
           {ports}  \
           return nic;\n\
         }}\n\
         }}\n"
    );
    Ok(fs::write(folder.join("adapter.cpp"), text)?)
}

/// The name and highest bit in a line such as `VL_IN8(&clk_i,0,0);`.
fn declared_port(line: &str) -> Option<(&str, &str)> {
    let (kind, arguments) = line.trim().split_once("(&")?;
    let mut arguments = arguments.split(',');
    let port = (arguments.next()?, arguments.next()?);
    (kind.starts_with("VL_IN") || kind.starts_with("VL_OUT")).then_some(port)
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
