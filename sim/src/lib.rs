//! The MRC NIC's RTL under Verilator, behind the model's ports.

use mrc_model::{Config, Engine, Halt, Inputs, Outputs};

/// Why there is no RTL to run.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No build has the sizes asked for.
    #[error("no RTL was built with these sizes")]
    NotBuilt,
}

/// One `mrc_nic`.
pub struct Rtl {
    config: Config,
    outputs: Outputs,
}

impl Rtl {
    /// A NIC that has just left reset. `seed` decides the state that reset leaves alone.
    pub fn new(_config: &Config, _seed: u64) -> Result<Self, Error> {
        Err(Error::NotBuilt)
    }
}

impl Engine for Rtl {
    fn config(&self) -> &Config {
        &self.config
    }

    fn outputs(&self) -> &Outputs {
        &self.outputs
    }

    fn step(&mut self, _inputs: &Inputs) -> Result<&Outputs, Halt> {
        Err(Halt(Error::NotBuilt.to_string()))
    }
}
