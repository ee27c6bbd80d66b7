//! One set of sizes to build.

/// The presets' names, in the order of `mrc_nic`'s `PRESET`.
pub const PRESETS: [&str; 2] = ["asic800", "fpga100"];

/// One elaboration of `mrc_nic`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Build {
    /// The name of a preset, or `custom`. It is part of the names in the C++.
    pub(crate) name: &'static str,
    /// The parameters of `mrc_nic`, each as `NAME=NUMBER`.
    pub parameters: Vec<String>,
}

impl Build {
    /// The build with these parameters.
    pub fn new(parameters: Vec<String>) -> Self {
        let preset = (0..PRESETS.len()).find(|number| parameters == [format!("PRESET={number}")]);
        let name = preset.map_or("custom", |number| PRESETS[number]);
        Self { name, parameters }
    }

    /// The name of a preset, or else the parameters.
    pub fn description(&self) -> String {
        match PRESETS.contains(&self.name) {
            true => self.name.to_owned(),
            false => self.parameters.join(" "),
        }
    }

    /// The C function that makes an instance. A `traced` one can write a waveform.
    pub fn maker(&self, traced: bool) -> String {
        let suffix = if traced { "_traced" } else { "" };
        format!("mrc_make_{}{suffix}", self.name)
    }

    /// The class that Verilator makes of `mrc_nic`.
    pub(crate) fn top_class(&self) -> String {
        format!("V{}", self.name)
    }

    /// The class that Verilator makes of the module that shows the model's pins in a waveform.
    pub(crate) fn pins_class(&self) -> String {
        format!("V{}_pins", self.name)
    }
}
