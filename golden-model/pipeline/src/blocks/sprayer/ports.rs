//! Which planes can take a frame.

use mrc_protocol::profile::MAX_PLANES;
use mrc_protocol::sprayer::Planes;
use mrc_protocol::{Plane, Set};

use crate::Inputs;
use crate::blocks::Shared;
use crate::parts::{Cycle, Motion};

#[derive(Clone, Debug, Default)]
pub struct Ports {
    up: Set,
    denied: Set,
    /// What the step under way denies, and the cycle of that push.
    denying: Option<(Cycle, Set)>,
    /// The frames in each MAC.
    held: [u8; MAX_PLANES],
    /// The planes that hold their `PLANE_CREDITS`, if that is not 0.
    full: Set,
    /// The frame of the step under way, and the cycle of its push.
    pushing: Option<(Cycle, Plane)>,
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
        self.pushing = Some((cycle, plane));
    }

    pub fn deny(&mut self, cycle: Cycle, planes: Set) {
        self.denying = Some((cycle, planes));
    }

    #[inline]
    pub fn end_cycle(&mut self, shared: &Shared, motion: &mut Motion, inputs: &Inputs) {
        let all = Set::below(shared.config.planes as u32);
        if let Some((_, planes)) = self
            .denying
            .take_if(|(cycle, _)| *cycle == shared.clock.cycle)
        {
            self.denied = planes;
        }
        let up = (Set(inputs.port_up.into()) & all) - self.denied;
        let mut drained = Set(inputs.tx_credit.into()) & all;
        if up != self.up || !drained.is_empty() {
            motion.until(shared.clock.cycle + 1);
        }
        self.up = up;
        while let Some(plane) = drained.first() {
            drained.set(plane, false);
            self.held[usize::from(plane)] = self.held[usize::from(plane)].saturating_sub(1);
            self.full.set(plane, false);
        }
        if let Some((_, Plane(plane))) = self
            .pushing
            .take_if(|(cycle, _)| *cycle == shared.clock.cycle)
        {
            let held = &mut self.held[usize::from(plane)];
            *held += 1;
            self.full.set(plane, *held >= shared.settings.plane_credits);
        }
    }
}
