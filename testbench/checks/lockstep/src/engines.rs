//! The engines that `--engine` chooses between.

use std::fmt;
use std::str::FromStr;

use mrc_model::{Config, Engine, Halt, Inputs, Nic, Outputs};
use serde::Serialize;

use crate::{BuildError, Lockstep, Origin, Report};

/// Which implementation of the NIC to run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum EngineKind {
    /// The golden model alone.
    Model,
    /// The RTL alone, with its assertions.
    Rtl,
    /// The model and the RTL, compared on every cycle.
    #[default]
    Lockstep,
}

/// A name that is no [`EngineKind`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown engine; {0}")]
pub struct UnknownEngine(String);

impl EngineKind {
    /// Every kind.
    pub const ALL: [Self; 3] = [Self::Model, Self::Rtl, Self::Lockstep];

    /// The engine's name on the command line.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Model => "model",
            Self::Rtl => "rtl",
            Self::Lockstep => "lockstep",
        }
    }

    /// Fails if this build lacks the engine, so that a command can refuse before it starts.
    pub fn check_built(self) -> Result<(), BuildError> {
        match self == Self::Model || cfg!(feature = "rtl") {
            true => Ok(()),
            false => Err(BuildError::NoRtl),
        }
    }

    /// As [`Self::check_built`]. If the RTL is built on demand, this also builds it for `config`,
    /// so that an error in it, and the time, count against no run.
    pub fn prepare(self, config: &Config) -> Result<(), BuildError> {
        self.check_built()?;
        config.check()?;
        #[cfg(feature = "rtl")]
        if self != Self::Model {
            mrc_sim::prepare(config).map_err(|error| BuildError::Rtl(error.to_string()))?;
        }
        Ok(())
    }
}

impl fmt::Display for EngineKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for EngineKind {
    type Err = UnknownEngine;

    fn from_str(name: &str) -> Result<Self, UnknownEngine> {
        Self::ALL
            .into_iter()
            .find(|kind| kind.name().eq_ignore_ascii_case(name))
            .ok_or_else(|| UnknownEngine(mrc_text::suggest(name, Self::ALL.map(Self::name))))
    }
}

/// An engine of any [`EngineKind`].
pub struct AnyEngine(Inner);

enum Inner {
    /// The model alone keeps no history, and so runs at full speed.
    Model(Box<Nic>),
    Unwatched(Box<dyn Engine + Send>),
    Watched(Box<Lockstep>),
}

impl AnyEngine {
    /// A NIC that has just left reset. `seed` gives the RTL's registers and RAMs their first values.
    pub fn new(kind: EngineKind, config: &Config, seed: u64) -> Result<Self, BuildError> {
        config.check()?;
        Ok(match kind {
            EngineKind::Model => Self(Inner::Model(Box::new(Nic::new(config)?))),
            EngineKind::Rtl => Lockstep::alone(rtl(config, seed)?).into(),
            EngineKind::Lockstep => Lockstep::new(Nic::new(config)?, rtl(config, seed)?)?.into(),
        })
    }

    /// Wraps an engine of your own. Nothing is compared or recorded, so it never has a report.
    pub fn unwatched(engine: impl Engine + Send + 'static) -> Self {
        Self(Inner::Unwatched(Box::new(engine)))
    }

    /// See [`Lockstep::take_turns`].
    pub fn take_turns(&mut self) {
        if let Inner::Watched(lockstep) = &mut self.0 {
            lockstep.take_turns();
        }
    }

    /// See [`Lockstep::catch_up`].
    #[must_use]
    pub fn catch_up(&mut self) -> Option<u64> {
        match &mut self.0 {
            Inner::Watched(lockstep) => lockstep.catch_up(),
            _ => None,
        }
    }

    /// Why `step` failed, or `None` if it has not. It writes the files that `origin` asks for.
    pub fn report(&self, origin: &Origin<'_>) -> Option<Report> {
        match &self.0 {
            Inner::Model(_) | Inner::Unwatched(_) => None,
            Inner::Watched(lockstep) => lockstep.report(origin),
        }
    }
}

#[cfg(feature = "rtl")]
fn rtl(config: &Config, seed: u64) -> Result<mrc_sim::Rtl, BuildError> {
    mrc_sim::Rtl::new(config, seed).map_err(|error| {
        let is_halt = matches!(error, mrc_sim::Error::Halt(_));
        let reason = error.to_string();
        BuildError::Rtl(
            match crate::report::halted_block(&reason).filter(|_| is_halt) {
                Some(block) => format!("the RTL halted in reset, block {block}: {reason}"),
                None => reason,
            },
        )
    })
}

#[cfg(not(feature = "rtl"))]
fn rtl(_: &Config, _: u64) -> Result<Nic, BuildError> {
    Err(BuildError::NoRtl)
}

impl From<Lockstep> for AnyEngine {
    fn from(lockstep: Lockstep) -> Self {
        Self(Inner::Watched(Box::new(lockstep)))
    }
}

impl Engine for AnyEngine {
    #[inline]
    fn config(&self) -> &Config {
        match &self.0 {
            Inner::Model(nic) => nic.config(),
            Inner::Unwatched(engine) => engine.config(),
            Inner::Watched(lockstep) => lockstep.config(),
        }
    }

    #[inline]
    fn outputs(&self) -> &Outputs {
        match &self.0 {
            Inner::Model(nic) => nic.outputs(),
            Inner::Unwatched(engine) => engine.outputs(),
            Inner::Watched(lockstep) => lockstep.outputs(),
        }
    }

    #[inline]
    fn step(&mut self, inputs: &Inputs) -> Result<&Outputs, Halt> {
        match &mut self.0 {
            Inner::Model(nic) => Engine::step(nic.as_mut(), inputs),
            Inner::Unwatched(engine) => engine.step(inputs),
            Inner::Watched(lockstep) => lockstep.step(inputs),
        }
    }

    #[inline]
    fn quiet_cycles(&self) -> u64 {
        match &self.0 {
            Inner::Model(nic) => nic.quiet_cycles(),
            Inner::Unwatched(engine) => engine.quiet_cycles(),
            Inner::Watched(_) => 0,
        }
    }

    #[inline]
    fn skip(&mut self, most: u64) -> u64 {
        match &mut self.0 {
            Inner::Model(nic) => nic.skip(most),
            Inner::Unwatched(engine) => engine.skip(most),
            Inner::Watched(_) => 0,
        }
    }
}
