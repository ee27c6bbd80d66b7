//! Verilates `mrc_nic` once for each set of sizes, and links the results.
//!
//! `docs/reference/lockstep.md` lists the environment variables that steer it.

#[path = "builder/adapter.rs"]
mod adapter;
#[path = "builder/cache.rs"]
mod cache;
#[path = "builder/compile.rs"]
mod compile;
#[path = "builder/plan.rs"]
mod plan;
#[path = "builder/probe.rs"]
mod probe;
#[path = "builder/verilator.rs"]
mod verilator;

use std::error::Error;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

use cache::Cache;
use compile::{Compiler, Unit};
use plan::Build;
use probe::Probe;
use verilator::{FILE_LISTS, Verilator};

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

fn main() -> ExitCode {
    match build() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn build() -> Result<()> {
    let sim = env::current_dir()?;
    let root = sim.parent().ok_or("sim/ is not in the repository")?;
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("OUT_DIR is not set")?);
    // Relative, so that objects in the cache serve a copy of this crate in any folder.
    let cpp = Path::new("cpp");
    let rtl = find_rtl(root)?;

    let probe = Probe::chosen()?;
    let builds = plan::builds()?;
    // A probe counts what runs, and so must not see the replay of a failure.
    let has_waves = plan::wants_waves()? && probe.is_none();
    println!(
        "cargo::rustc-env=MRC_HAS_WAVES={}",
        if has_waves { "yes" } else { "" }
    );
    let verilator = Verilator::find(root)?;
    let (version, _) = verilator.identity();
    println!("cargo::rustc-env=MRC_VERILATOR_VERSION={version}");
    let described: Vec<_> = builds.iter().map(Build::description).collect();
    println!("cargo::rustc-env=MRC_BUILDS={}", described.join(", "));
    let compiler = Compiler::new(&verilator, cpp, probe.map(Probe::header))?;
    let cache = Cache::beside(&out)?;
    let recipe = (
        verilator.identity(),
        compiler.identity()?,
        cache::digest(cpp, &["h", "cpp"])?,
        cache::digest(Path::new("builder"), &["rs"])?,
        probe.map(Probe::identity).transpose()?,
        has_waves,
    );
    let design = (
        cache::digest(&rtl, &["sv", "svh", "vh", "f", "vlt"])?,
        cache::digest_listed(&rtl, &FILE_LISTS)?,
    );

    let runtime = cache.entry("runtime", &recipe);
    let entry_of = |build: &Build| cache.entry(&build.name, (&recipe, design, &build.parameters));
    let models: Vec<_> = builds
        .iter()
        .map(|build| (build, entry_of(build)))
        .collect();

    // An entry counts as used from now, or another build might prune it while this one compiles.
    let entries = || models.iter().map(|(_, entry)| entry).chain([&runtime]);
    for entry in entries().filter(|entry| entry.exists()) {
        entry.publish()?;
    }

    let stale: Vec<_> = models.iter().filter(|(_, entry)| !entry.exists()).collect();
    let verilated = compile::in_parallel(&stale, |(build, entry)| {
        let flags = probe.map_or(&[][..], Probe::verilator_flags);
        let draft = entry.draft()?;
        let units = verilator.translate(&rtl, build, flags, has_waves, &draft)?;
        probe.map_or(Ok(()), |probe| probe.adapt(&draft))?;
        Ok(units)
    })?;
    let mut units: Vec<Unit> = verilated.into_iter().flatten().collect();
    if !runtime.exists() {
        let draft = runtime.draft()?;
        units.push(verilator.runtime(&draft)?);
        units.extend(
            has_waves
                .then(|| verilator.fst_writer(&draft))
                .transpose()?,
        );
        units.extend(probe.map(|probe| probe.runtime(&draft)).transpose()?);
    }
    compiler.compile(units)?;

    let mut bridge = cxx_build::bridge("src/nic.rs");
    for entry in entries() {
        bridge.objects(entry.publish()?);
    }
    bridge
        .file(write_registry(&builds, &out)?)
        .include(cpp)
        .std("c++17")
        .try_compile("mrc_rtl")?;
    // On Linux, clang leaves a call in Verilator's runtime to libatomic, where g++ inlines it.
    if bridge.try_get_compiler()?.is_like_clang() && env::var("CARGO_CFG_TARGET_OS")? == "linux" {
        println!("cargo::rustc-link-lib=atomic");
    }
    println!("cargo::rerun-if-changed=src/nic.rs");
    cache.prune()
}

/// The user's copy of the RTL, or else ours, to which `rtl` in this crate is a link.
fn find_rtl(root: &Path) -> Result<PathBuf> {
    let Some(chosen) = setting("MRC_RTL_DIR") else {
        println!("cargo::rustc-env=MRC_RTL_COPY=");
        return Ok("rtl".into());
    };
    // Cargo's own checkout has `.cargo-ok`. A path relative to that, or to a package, is a mistake.
    let in_checkout = root.join("Makefile").exists() && !root.join(".cargo-ok").exists();
    if !in_checkout && Path::new(&chosen).is_relative() {
        let chosen = chosen.display();
        return Err(
            format!("MRC_RTL_DIR is `{chosen}`; give `cargo install` an absolute path").into(),
        );
    }
    let folder = root.join(chosen);
    let name = folder.display();
    if let Some(list) = FILE_LISTS.iter().find(|list| !folder.join(list).is_file()) {
        return Err(format!(
            "{name} has no {list}. MRC_RTL_DIR, or RTL= after make, must name a copy of rtl/ or \
             a folder that `mrc rtl` wrote"
        )
        .into());
    }
    println!("cargo::rustc-env=MRC_RTL_COPY={name}");
    Ok(folder)
}

/// Writes the function that makes an instance of each build.
fn write_registry(builds: &[Build], out: &Path) -> Result<PathBuf> {
    let mut text = String::from("#include \"nic.h\"\nnamespace mrc {\n");
    let mut makers = String::new();
    for Build { name, .. } in builds {
        text += &format!("std::unique_ptr<Nic> make_{name}(int seed);\n");
        makers += &format!("make_{name}, ");
    }
    text += &format!("const std::vector<Maker> makers{{{makers}}};\n}}\n");
    let path = out.join("registry.cpp");
    fs::write(&path, text)?;
    Ok(path)
}

/// An environment variable on which the build depends. An empty one counts as unset.
fn setting(name: &str) -> Option<OsString> {
    println!("cargo::rerun-if-env-changed={name}");
    env::var_os(name).filter(|value| !value.is_empty())
}

/// Runs a program to its end, and returns what it printed.
fn run(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command
        .output()
        .map_err(|error| format!("cannot run {program}: {error}"))?;
    if !output.status.success() {
        let complaint = String::from_utf8_lossy(&output.stderr);
        return Err(format!("{program} failed ({}):\n{complaint}", output.status).into());
    }
    Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
