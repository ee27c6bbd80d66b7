//! Two engines as one.

use mrc_model::{Config, Engine, Halt, Inputs, Outputs};

use crate::{BuildError, Origin, Report};

/// Gives two engines the same inputs, and halts on the first cycle in which any output differs.
pub struct Lockstep {
    model: Box<dyn Engine>,
    rtl: Box<dyn Engine>,
    cycle: u64,
    halt: Option<Halt>,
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
        Ok(Self {
            model: Box::new(model),
            rtl: Box::new(rtl),
            cycle: 0,
            halt: None,
        })
    }

    /// Why `step` failed, or `None` if it has not. It writes the files that `origin` asks for.
    pub fn report(&self, origin: &Origin<'_>) -> Option<Report> {
        Some(Report {
            message: self.halt.as_ref()?.to_string(),
            replay: origin.replay.to_owned(),
            nic: origin.nic.to_owned(),
            cycle: self.cycle,
        })
    }

    fn advance(&mut self, inputs: &Inputs) -> Result<(), Halt> {
        self.cycle += 1;
        match self.model.step(inputs)? == self.rtl.step(inputs)? {
            true => Ok(()),
            false => Err(Halt(format!(
                "the model and the RTL differ in cycle {}",
                self.cycle
            ))),
        }
    }
}

impl Engine for Lockstep {
    fn config(&self) -> &Config {
        self.model.config()
    }

    fn outputs(&self) -> &Outputs {
        self.model.outputs()
    }

    fn step(&mut self, inputs: &Inputs) -> Result<&Outputs, Halt> {
        if self.halt.is_none() {
            self.halt = self.advance(inputs).err();
        }
        self.halt.clone().map_or(Ok(self.model.outputs()), Err)
    }
}
