//! The options that say which NIC a command runs on.

use std::path::{Path, PathBuf};

use mrc_bench::Preset;
use mrc_conformance::Target;
use mrc_lockstep::EngineKind;

#[derive(clap::Args)]
pub struct TargetArgs {
    /// What to run: model, rtl or lockstep
    #[arg(long, default_value_t)]
    pub engine: EngineKind,

    /// The NIC's sizes: asic800 (8 × 100 Gb/s) or fpga100 (4 × 25 Gb/s), then any changes,
    /// as in asic800,QPS=1024
    #[arg(long, default_value_t)]
    pub config: Preset,

    /// Decides every random choice
    #[arg(long, default_value_t = 1)]
    pub seed: u64,

    /// The folder for the waveform and capture of a failure
    #[arg(long, value_name = "FOLDER", default_value = "mrc-out")]
    pub out: PathBuf,
}

impl TargetArgs {
    pub fn target(&self) -> Target {
        Target {
            engine: self.engine,
            seed: self.seed,
            config: self.config.config(),
        }
    }

    /// A shell command that runs `mrc` with `words` on this same NIC.
    pub fn command(&self, words: &[&str]) -> String {
        format!(
            "mrc {} --engine {} --config {} --seed {}",
            shell_words(words),
            self.engine,
            self.config,
            self.seed
        )
    }
}

/// Words as a shell would need them typed.
pub fn shell_words(words: &[&str]) -> String {
    let quoted = (words.iter()).map(|&word| shlex::try_quote(word).unwrap_or(word.into()));
    quoted.collect::<Vec<_>>().join(" ")
}

/// A path as a word that no command takes for an option.
pub fn path_word(path: &Path) -> String {
    let word = path.display().to_string();
    match word.starts_with('-') && word != "-" {
        true => format!("./{word}"),
        false => word,
    }
}
