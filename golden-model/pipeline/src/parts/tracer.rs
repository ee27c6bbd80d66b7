//! Trace events on their way to the ports.

use super::Cycle;
use crate::ports::{StateTrace, Trace};

/// More cycles than the longest step has.
const AHEAD: usize = 8;

/// The events of one cycle.
pub trait Events: Default {
    /// Puts the events on `ports`, and keeps none.
    fn move_to(&mut self, ports: &mut Self);
}

impl Events for Trace {
    #[inline]
    fn move_to(&mut self, ports: &mut Self) {
        *ports = std::mem::take(self);
    }
}

impl Events for StateTrace {
    /// The two trade their memory, so that neither allocates again.
    fn move_to(&mut self, ports: &mut Self) {
        std::mem::swap(self, ports);
        self.clear();
    }
}

#[derive(Clone, Debug, Default)]
pub struct Tracer<T = Trace> {
    /// The events, indexed by the cycle of their push.
    events: [T; AHEAD],
    in_use: [bool; AHEAD],
    showing: bool,
}

impl<T: Events> Tracer<T> {
    /// The events that are pushed in `cycle`.
    pub fn at(&mut self, cycle: Cycle) -> &mut T {
        let index = cycle as usize % AHEAD;
        self.in_use[index] = true;
        &mut self.events[index]
    }

    /// The events that have been pushed for `cycle` so far.
    pub fn peek(&self, cycle: Cycle) -> &T {
        &self.events[cycle as usize % AHEAD]
    }

    /// Whether any port shows an event in this cycle.
    pub fn is_showing(&self) -> bool {
        self.showing
    }

    /// Ends `cycle`, and leaves in `ports` what the next one shows.
    #[inline]
    pub fn drive(&mut self, cycle: Cycle, ports: &mut T) {
        let index = cycle as usize % AHEAD;
        if self.in_use[index] {
            self.events[index].move_to(ports);
        } else if self.showing {
            *ports = T::default();
        } else {
            return;
        }
        self.showing = std::mem::take(&mut self.in_use[index]);
    }
}
