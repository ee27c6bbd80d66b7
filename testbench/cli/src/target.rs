//! The options that say which NIC a command runs on.

use std::path::{Path, PathBuf};

use clap::ArgMatches;
use clap::parser::ValueSource;
use mrc_bench::Preset;
use mrc_conformance::Target;
use mrc_lockstep::{BuildError, EngineKind};
use mrc_vectors::Profile;

use crate::{destination, output};

const DEFAULT_ENGINE: EngineKind = match cfg!(feature = "rtl") {
    true => EngineKind::Lockstep,
    false => EngineKind::Model,
};

const DEFAULT_OUT: &str = "mrc-out";

/// What a command's `--seed` takes.
pub trait SeedOption: Clone + Send + Sync + 'static {
    const HELP: &'static str;

    fn parse(text: &str) -> Result<Self, String>;
}

impl SeedOption for u64 {
    const HELP: &'static str = "The seed of every random choice; the same seed gives the same run";

    fn parse(text: &str) -> Result<Self, String> {
        text.parse::<u64>().map_err(|cause| cause.to_string())
    }
}

#[derive(Clone, clap::Args)]
pub struct TargetArgs<Seed: SeedOption = u64> {
    /// What simulates the NIC: model, rtl, or lockstep, which runs both and compares them in each
    /// cycle
    #[arg(long, default_value_t = DEFAULT_ENGINE)]
    pub engine: EngineKind,

    /// The NIC's sizes: asic800 (8 × 100 Gb/s) or fpga100 (4 × 25 Gb/s), then any changes,
    /// as in asic800,QPS=1024
    #[arg(long, default_value_t)]
    pub config: Preset,

    #[arg(long, default_value = "1", value_parser = Seed::parse, help = Seed::HELP)]
    pub seed: Seed,

    /// The folder for output files, such as the waveform and capture of a failure
    #[arg(long, value_name = "FOLDER", default_value = DEFAULT_OUT)]
    pub out: PathBuf,

    /// The profile of another maker's NIC that the engine stands in for, with its file.
    #[arg(skip)]
    foreign: Option<(PathBuf, Profile)>,
}

impl<Seed: SeedOption> TargetArgs<Seed> {
    /// This target, with one seed.
    pub fn with_seed(&self, seed: u64) -> TargetArgs {
        TargetArgs {
            engine: self.engine,
            config: self.config,
            seed,
            out: self.out.clone(),
            foreign: self.foreign.clone(),
        }
    }
}

impl TargetArgs {
    pub fn target(&self) -> Target {
        Target {
            engine: self.engine,
            seed: self.seed,
            config: self.config.config(),
        }
    }

    /// This target, standing in for the NIC that the profile in `file` describes, if there is one.
    pub fn with_profile(&self, file: Option<&Path>) -> Result<Self, mrc_text::Error> {
        let load = |file: &Path| {
            mrc_vectors::load_profile_for_vectors(file).map(|it| (file.to_owned(), it))
        };
        Ok(Self {
            foreign: file.map(load).transpose()?,
            ..self.clone()
        })
    }

    pub fn profile(&self) -> Option<&Profile> {
        self.foreign.as_ref().map(|(_, profile)| profile)
    }

    /// Refuses, before a run, an `--out` that could not take a failure's files. Until the default
    /// folder exists it is not tried, so that a run in a read-only folder can pass.
    pub fn check_out(&self) -> Result<(), String> {
        match self.out == Path::new(DEFAULT_OUT) && !self.out.exists() {
            true => Ok(()),
            false => destination::check_folder(&self.out),
        }
    }

    /// Refuses an engine that this build lacks, and builds RTL that is built on demand.
    pub fn prepare(&self) -> Result<(), BuildError> {
        self.engine.prepare(&self.config.config())
    }

    /// A shell command that runs `mrc` with `words` on this same NIC.
    pub fn command(&self, words: &[&str]) -> String {
        let file = self.foreign.as_ref().map(|(file, _)| path_word(file));
        let mut words = words.to_vec();
        words.extend(file.iter().flat_map(|file| ["--profile", file.as_str()]));
        format!(
            "mrc {} --engine {} --config {} --seed {}",
            shell_words(&words),
            self.engine,
            self.config,
            self.seed
        )
    }
}

/// Says so if a command ran the model alone without being asked to, since a pass then proves less.
pub fn note_missing_rtl(matches: &ArgMatches) {
    if let Some((_, inner)) = matches.subcommand() {
        return note_missing_rtl(inner);
    }
    let has_engine = matches.try_contains_id("engine").is_ok_and(|has| has);
    let only_lists = matches!(matches.try_get_one("list"), Ok(Some(true)));
    let by_default =
        has_engine && matches.value_source("engine") == Some(ValueSource::DefaultValue);
    if by_default && !only_lists && DEFAULT_ENGINE == EngineKind::Model {
        output::remark(format_args!(
            "this build has no RTL, so the model ran alone. \
             `mrc doctor` says how to get one that has."
        ));
    }
}

/// Words as a shell would need them typed.
pub fn shell_words(words: &[&str]) -> String {
    let quoted = words.iter().copied().map(mrc_text::shell_word);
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
