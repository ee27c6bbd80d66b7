//! Which planes can take a frame.

use mrc_protocol::profile::MAX_PLANES;
use mrc_protocol::sprayer::Planes;
use mrc_protocol::{Plane, Set};

use crate::Inputs;
use crate::blocks::Shared;
use crate::parts::Cycle;

#[derive(Clone, Copy, Debug)]
enum Change {
    Push(Plane),
    Deny(Set),
}

#[derive(Clone, Debug, Default)]
pub struct Ports {
    /// `port_up` in the last cycle.
    pins: u8,
    up: Set,
    denied: Set,
    /// How many frames each MAC holds.
    held: [u8; MAX_PLANES],
    /// The planes that hold their `PLANE_CREDITS`, if that is not 0.
    full: Set,
    /// What the step under way does, and the cycle of that push.
    change: Option<Change>,
    change_at: Cycle,
}

impl Ports {
    pub fn planes(&self, shared: &Shared) -> Planes {
        let has_credits = shared.settings.plane_credits > 0;
        Planes {
            up: self.up,
            open: if has_credits {
                self.up - self.full
            } else {
                Set::default()
            },
        }
    }

    pub fn push(&mut self, cycle: Cycle, plane: Plane) {
        (self.change, self.change_at) = (Some(Change::Push(plane)), cycle);
    }

    pub fn deny(&mut self, cycle: Cycle, planes: Set) {
        (self.change, self.change_at) = (Some(Change::Deny(planes)), cycle);
    }

    /// Whether [`Ports::end_cycle`] has anything to do.
    #[inline]
    pub fn has_change(&self, cycle: Cycle, inputs: &Inputs) -> bool {
        inputs.tx_credit != 0 || inputs.port_up != self.pins || cycle == self.change_at
    }

    #[inline(never)]
    pub fn end_cycle(&mut self, shared: &Shared, inputs: &Inputs) {
        let all = Set::below(shared.config.planes as u32);
        let change = self
            .change
            .take_if(|_| self.change_at == shared.clock.cycle);
        if let Some(Change::Deny(planes)) = change {
            self.denied = planes;
        }
        self.pins = inputs.port_up;
        self.up = (Set(self.pins.into()) & all) - self.denied;
        for plane in (Set(inputs.tx_credit.into()) & all).members() {
            self.held[usize::from(plane)] = self.held[usize::from(plane)].saturating_sub(1);
            self.full.set(plane, false);
        }
        if let Some(Change::Push(Plane(plane))) = change {
            let held = &mut self.held[usize::from(plane)];
            *held += 1;
            self.full.set(plane, *held >= shared.settings.plane_credits);
        }
    }
}
