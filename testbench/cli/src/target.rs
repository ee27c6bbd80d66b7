//! The options that say which NIC a command runs on.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use mrc_conformance::Target;
use mrc_lockstep::EngineKind;
use mrc_model::Config;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Preset {
    /// 8 × 100 Gb/s: 1024 bits at 1 GHz
    Asic800,
    /// 4 × 25 Gb/s: 512 bits at 250 MHz
    Fpga100,
}

#[derive(clap::Args)]
pub struct TargetArgs {
    /// What to run: model, rtl or lockstep
    #[arg(long, default_value_t)]
    pub engine: EngineKind,

    /// The NIC's sizes
    #[arg(long, value_enum, ignore_case = true, default_value_t = Preset::Asic800)]
    pub preset: Preset,

    /// Decides every random choice
    #[arg(long, default_value_t = 1)]
    pub seed: u64,

    /// The folder for the waveform and capture of a mismatch
    #[arg(long, value_name = "FOLDER", default_value = "mrc-out")]
    pub out: PathBuf,
}

impl TargetArgs {
    pub fn target(&self) -> Target {
        Target {
            engine: self.engine,
            seed: self.seed,
            config: match self.preset {
                Preset::Asic800 => Config::ASIC800,
                Preset::Fpga100 => Config::FPGA100,
            },
        }
    }

    /// A shell command that runs `mrc` with `words` on this same NIC.
    pub fn command(&self, words: &[&str]) -> String {
        let quoted = words
            .iter()
            .map(|&word| shlex::try_quote(word).unwrap_or(word.into()));
        let preset = format!("{:?}", self.preset).to_lowercase();
        format!(
            "mrc {} --engine {} --preset {preset} --seed {}",
            quoted.collect::<Vec<_>>().join(" "),
            self.engine,
            self.seed
        )
    }
}

/// A path as a word that no command takes for an option.
pub fn path_word(path: &Path) -> String {
    let word = path.display().to_string();
    match word.starts_with('-') && word != "-" {
        true => format!("./{word}"),
        false => word,
    }
}
