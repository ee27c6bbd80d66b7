//! The result files that `mrc cosim`, `mrc fuzz` and `mrc vectors run` write, for `mrc merge`.

use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use mrc_coverage::Coverage;
use mrc_fuzz::Shard;
use mrc_report::Page;
use serde::{Deserialize, Serialize};

use crate::output::{self, Output, grouped};
use crate::target::TargetArgs;

pub const FORMAT: u64 = 1;

/// What all shards of one job have in common.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Job {
    pub command: Kind,
    pub version: String,
    /// A digest of the program. Results that 0.1.0 stored have none.
    pub build: Option<String>,
    pub engine: String,
    pub config: String,
    /// The seed, or the first of several.
    pub seed: u64,
    /// The seeds, if there are several, as `--seed` takes them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seeds: Option<String>,
    /// The limits of a campaign, or a digest of the scenarios or the vectors.
    pub selection: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Cosim,
    Fuzz,
    Vectors,
}

/// The results of one shard, or of a whole job. They hold no wall-clock time, so equal options give
/// equal bytes.
#[derive(Serialize, Deserialize)]
pub struct Results<Run, Failure> {
    pub format: u64,
    pub passed: bool,
    /// False if the run was interrupted.
    pub complete: bool,
    pub cycles: u64,
    #[serde(flatten)]
    pub job: Job,
    pub shard: Shard,
    pub runs: Vec<Run>,
    #[serde(default = "Vec::new", skip_serializing_if = "Vec::is_empty")]
    pub failures: Vec<Failure>,
    /// What is wrong with each file of vectors that could not be read.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unreadable: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub coverage: Option<Coverage>,
}

impl Job {
    pub fn new(command: Kind, target: &TargetArgs, selection: String) -> io::Result<Self> {
        let unread = |cause| io::Error::other(format!("cannot read this program's file: {cause}"));
        Ok(Self {
            command,
            version: env!("CARGO_PKG_VERSION").to_owned(),
            build: Some(program_digest().map_err(unread)?),
            engine: target.engine.to_string(),
            config: target.config.to_string(),
            seed: target.seed,
            seeds: None,
            selection,
        })
    }
}

/// A CRC of this program's file. The version alone would not tell a build with an edited RTL from
/// one without.
fn program_digest() -> io::Result<String> {
    let mut program = BufReader::with_capacity(1 << 16, fs::File::open(env::current_exe()?)?);
    let mut digest = crc32fast::Hasher::new();
    while let length @ 1.. = program.fill_buf()?.len() {
        digest.update(program.buffer());
        program.consume(length);
    }
    Ok(format!("{:08x}", digest.finalize()))
}

impl Kind {
    /// Where a shard's results go, under a name that no other shard has.
    pub fn path(self, shard: Shard, folder: &Path) -> PathBuf {
        let stem = match self {
            Kind::Cosim => "cosim",
            Kind::Fuzz => "fuzz",
            Kind::Vectors => "vectors",
        };
        folder.join(match (shard.index(), shard.count()) {
            (_, 1) => format!("{stem}.json"),
            (index, count) => format!("{stem}.{index}-of-{count}.json"),
        })
    }
}

impl<Run: Serialize, Failure: Serialize> Results<Run, Failure> {
    /// Gives a page the facts of the job, and its coverage.
    pub fn describe(&self, page: &mut Page) {
        page.fact("engine", &self.job.engine);
        page.fact("configuration", &self.job.config);
        match &self.job.seeds {
            Some(seeds) => page.fact("seeds", seeds),
            None => page.fact("seed", &self.job.seed.to_string()),
        }
        if self.shard.count() > 1 {
            page.fact("shard", &self.shard.to_string());
        }
        page.fact("cycles", &grouped(self.cycles));
        if !self.complete {
            page.fact("ended", "by an interruption");
        }
        self.coverage.iter().for_each(|it| page.set_coverage(it));
    }

    pub fn save(&self, folder: &Path) -> io::Result<()> {
        mrc_text::write_whole_with(self.job.command.path(self.shard, folder), |file| {
            serde_json::to_writer(&mut *file, self)?;
            writeln!(file)
        })
    }

    /// Says why a shard that was left with no work has not passed.
    pub fn note_if_idle(&self) {
        if self.runs.is_empty() && self.unreadable.is_empty() && self.shard.count() > 1 {
            let shard = self.shard;
            output::remark(format_args!(
                "shard {shard} had nothing to run, so it does not pass. \
                 `mrc merge` accepts it."
            ));
        }
    }
}

/// Writes the share of bins that were hit, and the first few that were not.
pub fn write_coverage(coverage: &Coverage, output: &mut Output) -> io::Result<()> {
    writeln!(output, "{coverage}")
}
