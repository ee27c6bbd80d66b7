//! The things that are timed.

use std::fmt;
use std::str::FromStr;

use serde::Serialize;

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
}

impl Contender {
    const ALL: [Self; 3] = [Self::Model, Self::VerilatorBare, Self::Lockstep];

    /// Those that can run here, fastest first.
    pub fn available() -> Vec<Self> {
        let is_built = |it: &Self| *it == Self::Model || cfg!(feature = "rtl");
        Self::ALL.into_iter().filter(is_built).collect()
    }

    const fn name(self) -> &'static str {
        match self {
            Self::Model => "model",
            Self::VerilatorBare => "verilator_bare",
            Self::Lockstep => "lockstep",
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
}

impl<'a> Race<'a> {
    /// Nothing has run yet.
    pub fn new(stimulus: &'a Stimulus) -> Self {
        Self { stimulus }
    }

    /// Runs a contender once, and returns its cycles for each second of CPU time.
    pub fn lap(&mut self, contender: Contender) -> Result<f64, Error> {
        let took = match contender {
            Contender::Model => open_loop::model(self.stimulus),
            Contender::VerilatorBare => open_loop::verilator(self.stimulus),
            Contender::Lockstep => closed_loop::lockstep(self.stimulus),
        };
        match took {
            Ok(took) => Ok(self.stimulus.timed.len() as f64 / took.as_secs_f64()),
            Err(Error::Failed(cause)) => Err(Error::Failed(format!("{contender}: {cause}"))),
            Err(error) => Err(error),
        }
    }
}
