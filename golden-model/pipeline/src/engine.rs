//! What the model, the RTL and the two in lockstep have in common.

use crate::{Config, Inputs, Outputs};

/// A NIC at its pins. A new one has just left reset.
pub trait Engine {
    /// Its sizes.
    fn config(&self) -> &Config;

    /// Its outputs in the present cycle. None depends on that cycle's inputs.
    fn outputs(&self) -> &Outputs;

    /// Ends the present cycle with these inputs, and returns the outputs of the next.
    fn step(&mut self, inputs: &Inputs) -> Result<&Outputs, Halt>;
}

/// Why an engine cannot go on, such as a failed RTL assertion.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Halt(pub String);
