//! The things that are timed.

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
pub enum Contender {
    /// The golden model alone.
    Model,
    /// The RTL alone, with its ports packed beforehand and no output read.
    VerilatorBare,
    /// Both, with every pin compared, the scoreboard and the rule checker.
    Lockstep,
    /// The RTL under cocotb, with its outputs checked.
    Cocotb,
}

impl Contender {
    /// Every one, fastest first.
    pub const ALL: [Self; 4] = [
        Self::Model,
        Self::VerilatorBare,
        Self::Lockstep,
        Self::Cocotb,
    ];

    /// The version of the Verilator that it uses, if any. Fails if it cannot run here.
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

impl fmt::Display for Contender {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Contender {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let is_meant = |it: &Self| it.name().eq_ignore_ascii_case(name);
        Self::ALL.into_iter().find(is_meant).ok_or_else(|| {
            let advice = mrc_text::suggest(name, Self::ALL.map(Self::name));
            Error::Unable(format!("unknown engine; {advice}"))
        })
    }
}

/// Times contenders on one stimulus.
pub struct Race<'a> {
    stimulus: &'a Stimulus,
    cocotb: Option<Cocotb>,
}

impl<'a> Race<'a> {
    /// Nothing has run yet.
    pub fn new(stimulus: &'a Stimulus) -> Self {
        Self {
            stimulus,
            cocotb: None,
        }
    }

    /// Runs a contender once, and returns its cycles for each second of CPU time.
    pub fn lap(&mut self, contender: Contender) -> Result<f64, Error> {
        let whole = self.stimulus.timed.len();
        let (cycles, took) = match contender {
            Contender::Model => (whole, open_loop::model(self.stimulus)),
            Contender::VerilatorBare => (whole, open_loop::verilator(self.stimulus)),
            Contender::Lockstep => (whole, closed_loop::lockstep(self.stimulus)),
            Contender::Cocotb => (cocotb::LAP_CYCLES, self.cocotb_lap()),
        };
        match took {
            Ok(took) => Ok(cycles as f64 / took.as_secs_f64()),
            Err(Error::Failed(cause)) => Err(Error::Failed(format!("{contender}: {cause}"))),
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
