//! Trace events on their way to the ports.

use super::Cycle;
use crate::ports::Trace;

/// More cycles than the longest step has.
const AHEAD: usize = 8;

#[derive(Clone, Debug, Default)]
pub struct Tracer {
    /// The events, indexed by the cycle of their push.
    events: [Trace; AHEAD],
    in_use: [bool; AHEAD],
    showing: bool,
}

impl Tracer {
    /// The events that are pushed in `cycle`.
    pub fn at(&mut self, cycle: Cycle) -> &mut Trace {
        let index = cycle as usize % AHEAD;
        self.in_use[index] = true;
        &mut self.events[index]
    }

    /// Whether any port shows an event in this cycle.
    pub fn is_showing(&self) -> bool {
        self.showing
    }

    /// Ends `cycle`, and leaves in `ports` what the next one shows.
    #[inline]
    pub fn drive(&mut self, cycle: Cycle, ports: &mut Trace) {
        let index = cycle as usize % AHEAD;
        if self.in_use[index] {
            *ports = self.events[index];
            self.events[index] = Trace::default();
        } else if self.showing {
            *ports = Trace::default();
        } else {
            return;
        }
        self.showing = std::mem::take(&mut self.in_use[index]);
    }
}
