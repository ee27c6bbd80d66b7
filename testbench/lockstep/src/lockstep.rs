//! Two engines as one.

use std::mem;

use mrc_model::{Config, Engine, Halt, Inputs, Outputs};

use crate::failure::Failure;
use crate::history::History;
use crate::{BuildError, Origin, Report, Side};

/// Gives two engines the same inputs, and halts in the first cycle in which any output differs.
///
/// Once it has halted, each further `step` gives the same [`Halt`].
pub struct Lockstep {
    /// Absent when the RTL runs alone, and only its assertions can fail.
    model: Option<Box<dyn Engine>>,
    rtl: Box<dyn Engine>,
    history: History,
    failure: Option<Box<Failure>>,
}

impl Lockstep {
    /// Pairs two engines that have just left reset. Reports call them the model and the RTL.
    pub fn new(
        model: impl Engine + 'static,
        rtl: impl Engine + 'static,
    ) -> Result<Self, BuildError> {
        if model.config() != rtl.config() {
            return Err(BuildError::Sizes {
                model: Box::new(*model.config()),
                rtl: Box::new(*rtl.config()),
            });
        }
        let mut lockstep = Self::alone(rtl);
        lockstep.model = Some(Box::new(model));
        lockstep.compare();
        Ok(lockstep)
    }

    /// Compares nothing, but keeps the history that a report of a failed assertion needs.
    pub fn alone(rtl: impl Engine + 'static) -> Self {
        Self {
            model: None,
            rtl: Box::new(rtl),
            history: History::default(),
            failure: None,
        }
    }

    /// Why `step` failed, or `None` if it has not. It writes the files that `origin` asks for.
    pub fn report(&self, origin: &Origin<'_>) -> Option<Report> {
        Some(Report::new(self.failure.as_ref()?, origin))
    }

    fn advance(&mut self, inputs: &Inputs) -> Result<(), (Side, Halt)> {
        self.history.record(inputs, self.rtl.outputs());
        if let Some(model) = &mut self.model {
            model.step(inputs).map_err(|halt| (Side::Model, halt))?;
        }
        self.rtl.step(inputs).map_err(|halt| (Side::Rtl, halt))?;
        Ok(())
    }

    fn compare(&mut self) {
        if let Some(model) = &mut self.model
            && model.outputs() != self.rtl.outputs()
        {
            let history = mem::take(&mut self.history);
            let failure = Failure::mismatch(history, model.as_mut(), self.rtl.as_mut());
            self.failure = Some(Box::new(failure));
        }
    }
}

impl Engine for Lockstep {
    fn config(&self) -> &Config {
        self.rtl.config()
    }

    fn outputs(&self) -> &Outputs {
        let at_failure = (self.failure.as_ref()).and_then(|failure| failure.model.first());
        at_failure.unwrap_or(self.rtl.outputs())
    }

    fn step(&mut self, inputs: &Inputs) -> Result<&Outputs, Halt> {
        if self.failure.is_none() {
            match self.advance(inputs) {
                Ok(()) => self.compare(),
                Err(halt) => {
                    let history = mem::take(&mut self.history);
                    let failure =
                        Failure::halted(self.config(), history, halt, self.model.is_some());
                    self.failure = Some(Box::new(failure));
                }
            }
        }
        match &self.failure {
            None => Ok(self.rtl.outputs()),
            Some(failure) => Err(Halt(crate::Cause::of(failure).headline(failure.cycle()))),
        }
    }
}
