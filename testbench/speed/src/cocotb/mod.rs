//! The RTL under cocotb, in a process of its own that runs one timed slice, or lap, on request.
//!
//! Cocotb is too slow to run the whole stimulus in each round, so its laps are successive parts of
//! the timed cycles of one NIC.

mod traffic;

use std::io::{self, BufRead, BufReader, PipeReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use mrc_model::Config;
use tempfile::TempDir;

use crate::{Error, Stimulus};
use traffic::Traffic;

/// The cycles in a lap: about 30 full frames each way. No stimulus is shorter.
pub(crate) const LAP_CYCLES: usize = 1000;
const MAX_LAPS: usize = 10;

/// What the Verilator that built cocotb's RTL gives for `--version`.
pub(crate) fn verilator(config: &Config) -> Result<String, Error> {
    if *config != Config::ASIC800 {
        return Err(Error::unable(
            "cocotb's RTL is asic800, with no size changed",
        ));
    }
    let answer = baseline().arg("version").output().ok();
    let answer = answer.filter(|it| it.status.success()).ok_or_else(|| {
        Error::unable(
            "cocotb is not installed, or its RTL is out of date; run `make bench` in a checkout",
        )
    })?;
    Ok(String::from_utf8_lossy(&answer.stdout).trim().to_owned())
}

/// The command that runs `baseline/runner.py`, in the source tree from which this was built.
fn baseline() -> Command {
    let here = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut command = Command::new(here.join("../../.tools/python/bin/python"));
    command.arg(here.join("baseline/runner.py"));
    command
}

pub(crate) struct Cocotb {
    process: Child,
    /// The process's standard output and standard error.
    printed: BufReader<PipeReader>,
    pub laps_left: usize,
    _folder: TempDir,
}

impl Cocotb {
    pub fn start(stimulus: &Stimulus) -> Result<Self, Error> {
        verilator(&stimulus.config)?;
        let (timed, beat_bytes) = (&stimulus.timed, stimulus.config.beat_bytes);
        let laps = (timed.len() / LAP_CYCLES).min(MAX_LAPS);
        let traffic = Traffic::new(&stimulus.nics[0], beat_bytes, timed.start, LAP_CYCLES, laps);
        Self::spawn(&traffic, laps)
            .map_err(|error| Error::Unable(format!("cannot start cocotb: {error}")))
    }

    fn spawn(traffic: &Traffic, laps: usize) -> io::Result<Self> {
        let folder = tempfile::tempdir()?;
        let path = folder.path().join("traffic.json");
        std::fs::write(&path, serde_json::to_vec(traffic)?)?;
        let (reader, writer) = io::pipe()?;
        let process = (baseline().arg("run").arg(path).stdin(Stdio::piped()))
            .stdout(writer.try_clone()?)
            .stderr(writer)
            .spawn()?;
        Ok(Self {
            process,
            printed: BufReader::new(reader),
            laps_left: laps,
            _folder: folder,
        })
    }

    /// The CPU time of the next [`LAP_CYCLES`], in which every output was as recorded.
    pub fn lap(&mut self) -> Result<Duration, Error> {
        self.laps_left -= 1;
        // If it has ended, what it printed says why.
        _ = self.process.stdin.as_mut().map(|it| writeln!(it));
        let mut message = String::from("it stopped:");
        for line in (&mut self.printed).lines().map_while(Result::ok) {
            match line.strip_prefix("lap ").and_then(|it| it.parse().ok()) {
                Some(seconds) => return Ok(Duration::from_secs_f64(seconds)),
                None => message += &format!("\n{line}"),
            }
        }
        Err(Error::Failed(message))
    }
}

impl Drop for Cocotb {
    /// Closes the process's input, which makes it exit.
    fn drop(&mut self) {
        self.process.stdin = None;
        _ = io::copy(&mut self.printed, &mut io::sink());
        _ = self.process.wait();
    }
}
