//! Verilates `mrc_nic` once for each set of sizes, and links the results. With `MRC_RTL_ON_DEMAND`
//! it leaves that to the program, and cargo then pays no heed to the RTL.
//!
//! `docs/reference/lockstep.md` lists the environment variables that steer it.

#[path = "builder/settings.rs"]
mod settings;
#[path = "builder/tools.rs"]
mod tools;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use mrc_verilate::{Build, Recipe, Result, Sources};

use tools::text;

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
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("OUT_DIR is not set")?);
    let recipe = recipe(&out)?;
    let mut builds = settings::builds()?;
    let described: Vec<_> = builds.iter().map(Build::description).collect();
    println!("cargo::rustc-env=MRC_BUILDS={}", described.join(", "));

    let mut bridge = cxx_build::bridge("src/nic.rs");
    if settings::switch("MRC_RTL_ON_DEMAND")? == Some(true) {
        builds.clear();
        // The runtime, while cargo has a processor to spare.
        recipe.objects(0, &[], false)?;
    } else {
        let design = watched(Sources::rtl(Path::new(recipe.rtl))?, recipe.sim);
        bridge.objects(recipe.objects(design, &builds, recipe.has_waves)?);
    }
    bridge
        .file("cpp/makers.cpp")
        .file(write_makers(&builds, recipe.has_waves, &out)?)
        .include("cpp")
        .std("c++17")
        .try_compile("mrc_rtl")?;
    if recipe.compiler.libraries.lines().any(|it| it == "-latomic") {
        println!("cargo::rustc-link-lib=atomic");
    }
    println!("cargo::rerun-if-changed=src/nic.rs");

    let lists = builds.iter().map(|it| format!("&{:?}, ", it.parameters));
    fs::write(
        out.join("built_in.rs"),
        format!("&[{}]", String::from_iter(lists)),
    )?;
    let imports = "#[allow(unused_imports)] use mrc_verilate::{Compiler, Probe::*, Verilator};";
    Ok(fs::write(
        out.join("recipe.rs"),
        format!("{{ {imports} {recipe:?} }}"),
    )?)
}

fn recipe(out: &Path) -> Result<Recipe<'static>> {
    let sim = text(&env::current_dir()?)?;
    let root = Path::new(sim).parent();
    let root = root.ok_or("sim/ is not in the repository")?;
    let copy = settings::rtl_copy(root)?;
    let shown = copy.as_deref().map_or(Ok(""), text)?;
    println!("cargo::rustc-env=MRC_RTL_COPY={shown}");
    let probe = settings::probe()?;
    // `out` is `TARGET/PROFILE/build/…`.
    let mut above = out.ancestors().skip_while(|path| !path.ends_with("build"));
    Ok(Recipe {
        verilator: tools::verilator(root)?,
        compiler: tools::compiler(out)?,
        sim,
        cpp_digest: watched(Sources::cpp(Path::new(sim))?, sim),
        // `rtl` in this crate is a link, so that a package holds the RTL.
        rtl: text(&copy.unwrap_or_else(|| Path::new(sim).join("rtl")))?,
        cache: text(&above.nth(2).unwrap_or(out).join("verilated"))?,
        probe,
        // A probe counts what runs, and so must not see the replay of a failure.
        has_waves: settings::switch("MRC_RTL_WAVES")? != Some(false) && probe.is_none(),
    })
}

/// Has cargo watch `sources`, and returns their digest.
fn watched(sources: Sources, sim: &str) -> u64 {
    for path in &sources.files {
        let path = path.strip_prefix(sim).unwrap_or(path);
        println!("cargo::rerun-if-changed={}", path.display());
    }
    sources.digest
}

/// Writes the table of the functions that make an instance of each build.
fn write_makers(builds: &[Build], has_waves: bool, out: &Path) -> Result<PathBuf> {
    let (mut text, mut rows) = (String::from("#include \"makers.h\"\n"), String::new());
    for build in builds {
        let makers = [
            Some(build.maker(false)),
            has_waves.then(|| build.maker(true)),
        ];
        for maker in makers.into_iter().flatten() {
            text += &format!("MRC_MAKER({maker});\n");
            rows += &format!("{{\"{maker}\", {maker}}}, ");
        }
    }
    text += &format!("const std::map<std::string, mrc::Maker> mrc::built_in{{{rows}}};\n");
    let path = out.join("built_in.cpp");
    fs::write(&path, text)?;
    Ok(path)
}
