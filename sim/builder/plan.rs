//! Which sets of sizes to build.

use crate::{Result, setting};

/// The presets' names, in the order of `mrc_nic`'s `PRESET`.
const PRESETS: [&str; 2] = ["asic800", "fpga100"];

/// One elaboration of `mrc_nic`.
pub struct Build {
    /// The build's name, which is unique and a C++ identifier.
    pub name: String,
    /// The parameters of `mrc_nic`, each as `NAME=NUMBER`.
    pub parameters: Vec<String>,
}

impl Build {
    /// The name of a preset, or else the parameters.
    pub fn description(&self) -> String {
        match PRESETS.contains(&self.name.as_str()) {
            true => self.name.clone(),
            false => self.parameters.join(" "),
        }
    }
}

pub fn builds() -> Result<Vec<Build>> {
    let chosen = list("MRC_RTL_PRESETS");
    if let Some(unknown) = chosen.iter().find(|name| !PRESETS.contains(&name.as_str())) {
        let known = PRESETS.join(" and ");
        return Err(format!("MRC_RTL_PRESETS names `{unknown}`; the presets are {known}").into());
    }
    let mut builds = Vec::new();
    for (number, name) in PRESETS.map(String::from).into_iter().enumerate() {
        if chosen.is_empty() || chosen.contains(&name) {
            let parameters = vec![format!("PRESET={number}")];
            builds.push(Build { name, parameters });
        }
    }

    let parameters = list("MRC_RTL_SIZES");
    if let Some(bad) = parameters.iter().find(|size| !is_assignment(size)) {
        return Err(format!("MRC_RTL_SIZES has `{bad}`; write each size like QPS=1024").into());
    }
    if !parameters.is_empty() {
        let name = "custom".into();
        builds.push(Build { name, parameters });
    }
    Ok(builds)
}

/// Whether the builds can write waveforms. They are quicker to make if not.
pub fn wants_waves() -> Result<bool> {
    match setting("MRC_RTL_WAVES") {
        Some(value) if value == "off" => Ok(false),
        Some(value) if value != "on" => {
            Err(format!("MRC_RTL_WAVES is `{}`, not on or off", value.display()).into())
        }
        _ => Ok(true),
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
