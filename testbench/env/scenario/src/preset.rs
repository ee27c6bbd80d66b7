//! The configurations that `--config` chooses between.

use std::fmt;
use std::str::FromStr;

use mrc_model::{Config, ConfigError};
use mrc_text::Rate;
use serde::{Serialize, Serializer};

/// A NIC's sizes, with the rate of the ports that it is meant for.
///
/// A preset is written as a name, then any sizes that differ: `asic800,QPS=1024`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Preset {
    name: &'static str,
    port_rate: Rate,
    defaults: &'static Config,
    config: Config,
}

/// Text that gives no [`Preset`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PresetError {
    /// The name is unknown.
    #[error("unknown configuration; {0}")]
    Name(String),
    /// A size's name is unknown.
    #[error("unknown size `{0}`; {1}")]
    Size(String, String),
    /// A size is not a name and a number.
    #[error("`{0}` is not a size such as QPS=1024")]
    Syntax(String),
    /// No NIC can have those sizes.
    #[error(transparent)]
    Range(#[from] ConfigError),
}

/// Each size, under the name of its RTL parameter.
fn sizes(config: &mut Config) -> [(&'static str, &mut usize); 14] {
    [
        ("BEAT_BYTES", &mut config.beat_bytes),
        ("PLANES", &mut config.planes),
        ("QPS", &mut config.qps),
        ("WINDOW", &mut config.window),
        ("PROFILES", &mut config.profiles),
        ("EVS", &mut config.evs),
        ("SENDS", &mut config.sends),
        ("RECEIVES", &mut config.receives),
        ("IMMEDIATES", &mut config.immediates),
        ("REGIONS", &mut config.regions),
        ("READS", &mut config.reads),
        ("STAGING_BYTES", &mut config.staging_bytes),
        ("RX_BYTES", &mut config.rx_bytes),
        ("RECORDS", &mut config.records),
    ]
}

impl Preset {
    /// 8 × 100 Gb/s.
    pub const ASIC800: Self = Self::new("asic800", Rate::from_gbps(100), &Config::ASIC800);

    /// 4 × 25 Gb/s.
    pub const FPGA100: Self = Self::new("fpga100", Rate::from_gbps(25), &Config::FPGA100);

    /// Every named preset.
    pub const ALL: [Self; 2] = [Self::ASIC800, Self::FPGA100];

    const fn new(name: &'static str, port_rate: Rate, defaults: &'static Config) -> Self {
        Self {
            name,
            port_rate,
            defaults,
            config: *defaults,
        }
    }

    /// The preset's name, without any changed sizes.
    pub const fn name(self) -> &'static str {
        self.name
    }

    /// The NIC's sizes.
    pub const fn config(self) -> Config {
        self.config
    }

    /// The rate of each port.
    pub const fn port_rate(self) -> Rate {
        self.port_rate
    }

    fn resize(&mut self, change: &str) -> Result<(), PresetError> {
        let (name, value) = change
            .split_once('=')
            .and_then(|(name, value)| Some((name.trim(), value.trim().parse().ok()?)))
            .ok_or_else(|| PresetError::Syntax(change.into()))?;
        let mut sizes = sizes(&mut self.config);
        match sizes
            .iter_mut()
            .find(|(known, _)| known.eq_ignore_ascii_case(name))
        {
            Some((_, size)) => **size = value,
            None => {
                let advice = mrc_text::suggest(name, sizes.map(|(known, _)| known));
                return Err(PresetError::Size(name.into(), advice));
            }
        }
        Ok(())
    }
}

impl Default for Preset {
    fn default() -> Self {
        Self::ASIC800
    }
}

impl fmt::Display for Preset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)?;
        let (mut config, mut defaults) = (self.config, *self.defaults);
        let pairs = sizes(&mut config).into_iter().zip(sizes(&mut defaults));
        pairs
            .filter(|(size, default)| size != default)
            .try_for_each(|((name, size), _)| write!(f, ",{name}={size}"))
    }
}

impl Serialize for Preset {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl FromStr for Preset {
    type Err = PresetError;

    fn from_str(text: &str) -> Result<Self, PresetError> {
        let mut words = text.split(',');
        let name = words.next().unwrap_or_default().trim();
        let mut preset = Self::ALL
            .into_iter()
            .find(|preset| preset.name.eq_ignore_ascii_case(name))
            .ok_or_else(|| PresetError::Name(mrc_text::suggest(name, Self::ALL.map(Self::name))))?;
        words.try_for_each(|change| preset.resize(change))?;
        preset.config.check()?;
        Ok(preset)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn changed_sizes_survive_a_replay_command() {
        let preset: Preset = "ASIC800,qps=1024,planes=8".parse().unwrap();
        assert_eq!(preset.config().qps, 1024);
        assert_eq!(preset.to_string(), "asic800,QPS=1024");
        assert_eq!(preset.to_string().parse(), Ok(preset));
    }

    #[test]
    fn a_bad_size_is_refused_with_its_cause() {
        let error = |text: &str| text.parse::<Preset>().unwrap_err().to_string();
        assert!(error("asic800,QP=8").contains("QPS"));
        assert!(error("asic800,QPS").contains("such as QPS=1024"));
        assert!(error("fpga100,QPS=100").contains("power of two"));
    }
}
