//! The configurations that `--config` chooses between.

use std::fmt;
use std::str::FromStr;

use mrc_model::Config;
use mrc_text::Rate;
use serde::Serialize;

/// A NIC's sizes, with the rate of the ports that it is meant for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Preset {
    /// 8 × 100 Gb/s.
    #[default]
    Asic800,
    /// 4 × 25 Gb/s.
    Fpga100,
}

/// A name that is no [`Preset`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown configuration; {0}")]
pub struct UnknownPreset(String);

impl Preset {
    /// Every preset.
    pub const ALL: [Self; 2] = [Self::Asic800, Self::Fpga100];

    /// Its name on the command line and in scenarios.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Asic800 => "asic800",
            Self::Fpga100 => "fpga100",
        }
    }

    /// The NIC's sizes.
    pub const fn config(self) -> Config {
        match self {
            Self::Asic800 => Config::ASIC800,
            Self::Fpga100 => Config::FPGA100,
        }
    }

    /// The rate of each port.
    pub const fn port_rate(self) -> Rate {
        match self {
            Self::Asic800 => Rate::from_gbps(100),
            Self::Fpga100 => Rate::from_gbps(25),
        }
    }
}

impl fmt::Display for Preset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Preset {
    type Err = UnknownPreset;

    fn from_str(name: &str) -> Result<Self, UnknownPreset> {
        Self::ALL
            .into_iter()
            .find(|preset| preset.name().eq_ignore_ascii_case(name))
            .ok_or_else(|| UnknownPreset(mrc_text::suggest(name, Self::ALL.map(Self::name))))
    }
}
