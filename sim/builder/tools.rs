//! Finds Verilator, and the best C++ compiler for what it writes.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use mrc_verilate::{Compiler, Result, Verilator, run};

use crate::settings::setting;

const MIN_VERSION: (u32, u32) = (5, 6);

const ADVICE: &str = "Do one of these:
  - install Verilator with apt-get, brew or conda, or set VERILATOR to the path of one
  - in a checkout, run `make build`, which installs one
  - pass --no-default-features to cargo, for an `mrc` that runs the model alone";

/// It builds only with a clang that has the headers, and the C++ library, that Rust will link with.
const TRIAL: &str = "#include <mutex>
#if defined(__linux__) && !defined(__GLIBCXX__)
#error not libstdc++
#endif
";

/// Takes `$VERILATOR`, or looks on `PATH` and then in the repository's `.tools/`.
pub fn verilator(root: &Path) -> Result<Verilator<'static>> {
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

    let version = Verilator::ask_version(&program)?;
    if Verilator::release(&version).is_none_or(|release| release < MIN_VERSION) {
        let (program, (major, minor)) = (program.display(), MIN_VERSION);
        return Err(format!(
            "{program} is `{version}`, not Verilator {major}.{minor:03} or later. {ADVICE}"
        )
        .into());
    }
    let home = run(Command::new(&program).args(["--getenv", "VERILATOR_ROOT"]))?;
    Ok(Verilator {
        program: text(&program)?,
        version: version.leak(),
        include: text(&Path::new(&home).join("include"))?,
    })
}

/// The compiler that `$CXX` names; else clang, whose code is faster and sooner made, if it works
/// here; else the system's own. `scratch` is a folder for the trial.
pub fn compiler(scratch: &Path) -> Result<Compiler<'static>> {
    let target = env::var("TARGET")?;
    let variables = [
        "CXX".to_owned(),
        "HOST_CXX".to_owned(),
        format!("CXX_{target}"),
        format!("CXX_{}", target.replace('-', "_")),
    ];
    let is_free = env::var("HOST")? == target && variables.iter().all(|it| setting(it).is_none());
    let source = scratch.join("trial.cpp");
    fs::write(&source, TRIAL)?;
    let works = |clang: &Compiler| clang.link(&[source], &scratch.join("trial.so")).is_ok();
    let clang = on_path(Path::new("clang++")).filter(|_| is_free);
    let clang = clang.and_then(|program| describe(cc::Build::new().compiler(program)).ok());
    (clang.filter(works)).map_or_else(|| describe(&mut cc::Build::new()), Ok)
}

/// The compiler of `build`, with the flags that `cc` gives it for this target.
fn describe(build: &mut cc::Build) -> Result<Compiler<'static>> {
    let build = build.cpp(true).std("c++17").opt_level(0).debug(false);
    let tool = (build.force_frame_pointer(false).warnings(false)).try_get_compiler()?;
    if let Some(program) = on_path(tool.path()) {
        println!("cargo::rerun-if-changed={}", program.display());
    }
    let command = tool.to_command();
    let words = [command.get_program()]
        .into_iter()
        .chain(command.get_args());
    let words = words.map(|word| text(Path::new(word)));

    let zlib = env::var("DEP_Z_INCLUDE").unwrap_or_default();
    let zlib = Vec::from_iter(zlib.split(',').filter(|it| !it.is_empty()));
    let mut libraries = Vec::from_iter(zlib.iter().map(|headers| format!("-L{headers}/../lib")));
    libraries.push("-lz".into());
    // On Linux, clang leaves a call in Verilator's runtime to libatomic, where g++ inlines it.
    if tool.is_like_clang() && env::var("CARGO_CFG_TARGET_OS")? == "linux" {
        libraries.push("-latomic".into());
    }
    let mut compiler = Compiler {
        command: words.collect::<Result<Vec<_>>>()?.join("\n").leak(),
        version: "",
        libraries: libraries.join("\n").leak(),
        zlib_headers: zlib.join("\n").leak(),
    };
    compiler.version = compiler.ask_version()?.leak();
    Ok(compiler)
}

/// A path as text that lasts as long as this script.
pub fn text(path: &Path) -> Result<&'static str> {
    let text = path.to_str();
    Ok(
        (text.ok_or_else(|| format!("{} is not UTF-8", path.display()))?)
            .to_owned()
            .leak(),
    )
}

fn existing(path: PathBuf) -> Option<PathBuf> {
    path.is_file().then_some(path)
}

fn on_path(program: &Path) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?).find_map(|folder| existing(folder.join(program)))
}
