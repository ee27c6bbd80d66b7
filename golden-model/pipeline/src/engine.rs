//! What the model, the RTL and the two in lockstep have in common.

use crate::{Config, Inputs, Outputs};

/// A NIC at its pins. A new one has just left reset.
pub trait Engine {
    /// The sizes that the NIC is built with.
    fn config(&self) -> &Config;

    /// The outputs in the present cycle. None depends on that cycle's inputs.
    fn outputs(&self) -> &Outputs;

    /// Ends the present cycle with these inputs, and returns the outputs of the next.
    fn step(&mut self, inputs: &Inputs) -> Result<&Outputs, Halt>;

    /// How many cycles, from the present one on, are sure to be quiet.
    ///
    /// In a quiet cycle no output is valid and no output changes, provided that the NIC is offered
    /// nothing, gets no credit, and sees `port_up` as in the last [`step`](Self::step). An engine
    /// that cannot tell says 0, and is stepped through every cycle.
    fn quiet_cycles(&self) -> u64 {
        0
    }

    /// Ends up to `max_cycles` quiet cycles just as stepping would, and returns how many.
    fn skip(&mut self, max_cycles: u64) -> u64 {
        let _ = max_cycles;
        0
    }

    /// Turns the ports of [`Outputs::state`] on or off, before the first step. Returns whether they
    /// are on, which they never are in an engine that has none.
    ///
    /// They also show the timer scans of a NIC that has no work, so with them no cycle is quiet.
    fn trace_state(&mut self, on: bool) -> bool {
        let _ = on;
        false
    }
}

/// Why an engine cannot go on, such as a failed RTL assertion.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Halt(pub String);
