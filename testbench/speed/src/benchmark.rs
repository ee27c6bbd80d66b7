//! The engines that `mrc bench` times, and the runner that times them.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use mrc_model::Config;
use serde::Serialize;

use crate::cocotb::{self, Cocotb};
use crate::{Error, Stimulus, closed_loop, open_loop};

/// One way to run the stimulus.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum TimedEngine {
    /// The golden model alone.
    Model,
    /// The RTL alone, with its ports packed beforehand and no output read.
    VerilatorBare,
    /// The model and the RTL, with every pin compared, the scoreboard and the rule checker.
    Lockstep,
    /// The RTL under cocotb, with its outputs checked.
    Cocotb,
}

impl TimedEngine {
    /// Every engine, fastest first.
    pub const ALL: [Self; 4] = [
        Self::Model,
        Self::VerilatorBare,
        Self::Lockstep,
        Self::Cocotb,
    ];

    /// The version of the Verilator that the engine uses, if any. Fails if it cannot run here.
    pub fn verilator(self, config: &Config) -> Result<Option<String>, Error> {
        match self {
            Self::Model => Ok(None),
            Self::Cocotb => cocotb::verilator(config).map(Some),
            #[cfg(feature = "rtl")]
            _ => Ok(Some(mrc_sim::VERILATOR.to_owned())),
            #[cfg(not(feature = "rtl"))]
            _ => Err(Error::unable(
                "this build has no RTL; `mrc doctor` says how to get one that has",
            )),
        }
    }

    const fn name(self) -> &'static str {
        match self {
            Self::Model => "model",
            Self::VerilatorBare => "verilator_bare",
            Self::Lockstep => "lockstep",
            Self::Cocotb => "cocotb",
        }
    }
}

impl fmt::Display for TimedEngine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for TimedEngine {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let is_meant = |it: &Self| it.name().eq_ignore_ascii_case(name);
        Self::ALL.into_iter().find(is_meant).ok_or_else(|| {
            let advice = mrc_text::suggest(name, Self::ALL.map(Self::name));
            Error::Unable(format!("unknown engine; {advice}"))
        })
    }
}

/// Times engines on one stimulus.
pub struct Benchmark<'a> {
    stimulus: &'a Stimulus,
    cocotb: Option<Cocotb>,
}

impl<'a> Benchmark<'a> {
    /// A benchmark of `stimulus`. Nothing runs until [`Self::measure`].
    pub fn new(stimulus: &'a Stimulus) -> Self {
        Self {
            stimulus,
            cocotb: None,
        }
    }

    /// Runs an engine once, and returns its simulated cycles per second of CPU time.
    pub fn measure(&mut self, engine: TimedEngine) -> Result<f64, Error> {
        let whole = self.stimulus.timed.len();
        let (cycles, took) = match engine {
            TimedEngine::Model => (whole, open_loop::model(self.stimulus)),
            TimedEngine::VerilatorBare => (whole, open_loop::verilator(self.stimulus)),
            TimedEngine::Lockstep => (whole, closed_loop::lockstep(self.stimulus)),
            TimedEngine::Cocotb => (cocotb::LAP_CYCLES, self.cocotb_lap()),
        };
        match took {
            Ok(took) => Ok(cycles as f64 / took.as_secs_f64()),
            Err(Error::Failed(cause)) => Err(Error::Failed(format!("{engine}: {cause}"))),
            Err(error) => Err(error),
        }
    }

    fn cocotb_lap(&mut self) -> Result<Duration, Error> {
        let cocotb = match self.cocotb.take().filter(|it| it.laps_left > 0) {
            Some(running) => running,
            None => Cocotb::start(self.stimulus)?,
        };
        self.cocotb.insert(cocotb).lap()
    }
}
