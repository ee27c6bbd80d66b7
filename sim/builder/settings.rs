//! The environment variables that say what to build.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use mrc_verilate::{Build, FILE_LISTS, PRESETS, Probe, Result};

/// An environment variable on which the build depends. An empty one counts as unset.
pub fn setting(name: &str) -> Option<OsString> {
    println!("cargo::rerun-if-env-changed={name}");
    env::var_os(name).filter(|value| !value.is_empty())
}

/// The user's copy of the RTL, if one is named.
pub fn rtl_copy(root: &Path) -> Result<Option<PathBuf>> {
    let Some(chosen) = setting("MRC_RTL_DIR") else {
        return Ok(None);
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
    if let Some(list) = FILE_LISTS.iter().find(|list| !folder.join(list).is_file()) {
        let name = folder.display();
        return Err(format!(
            "{name} has no {list}. MRC_RTL_DIR, or RTL= after make, must name a copy of rtl/ or \
             a folder that `mrc rtl` wrote"
        )
        .into());
    }
    Ok(Some(folder))
}

/// The sets of sizes to build in.
pub fn builds() -> Result<Vec<Build>> {
    let chosen = list("MRC_RTL_PRESETS");
    if let Some(unknown) = chosen.iter().find(|name| !PRESETS.contains(&name.as_str())) {
        let known = PRESETS.join(" and ");
        return Err(format!("MRC_RTL_PRESETS names `{unknown}`; the presets are {known}").into());
    }
    let mut builds = Vec::new();
    for (number, name) in PRESETS.map(String::from).iter().enumerate() {
        if chosen.is_empty() || chosen.contains(name) {
            builds.push(Build::new(vec![format!("PRESET={number}")]));
        }
    }

    let parameters = list("MRC_RTL_SIZES");
    if let Some(bad) = parameters.iter().find(|size| !is_assignment(size)) {
        return Err(format!("MRC_RTL_SIZES has `{bad}`; write each size like QPS=1024").into());
    }
    let custom = (!parameters.is_empty()).then(|| Build::new(parameters));
    builds.extend(custom.filter(|custom| !builds.contains(custom)));
    Ok(builds)
}

pub fn probe() -> Result<Option<Probe>> {
    let parse = |name: OsString| {
        let probe = Probe::ALL.into_iter().find(|probe| name == probe.name());
        let name = name.display();
        probe.ok_or_else(|| format!("MRC_RTL_PROBE is `{name}`, not coverage or mutants").into())
    };
    setting("MRC_RTL_PROBE").map(parse).transpose()
}

/// Whether a variable is `on` rather than `off`, if it is set.
pub fn switch(name: &str) -> Result<Option<bool>> {
    match setting(name) {
        Some(value) if value != "on" && value != "off" => {
            Err(format!("{name} is `{}`, not on or off", value.display()).into())
        }
        value => Ok(value.map(|value| value == "on")),
    }
}

fn is_assignment(text: &str) -> bool {
    text.split_once('=')
        .is_some_and(|(name, value)| !name.is_empty() && value.parse::<i32>().is_ok())
}

/// The words of a variable, between spaces or commas.
fn list(variable: &str) -> Vec<String> {
    let value = setting(variable).unwrap_or_default();
    let text = value.to_string_lossy().replace(',', " ");
    text.split_whitespace().map(String::from).collect()
}
