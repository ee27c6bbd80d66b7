//! Passing over quiet cycles.
//!
//! A NIC at rest still does its rounds: the requester sweeps its timers, and the prober visits a
//! slot on each tick. Until some alarm is due they find nothing and no pin shows them, but where
//! they have got to decides the timing of what comes next. So a skip does the first round and the
//! last, and leaps over those between, which are all alike.

use super::Nic;
use crate::parts::Cycle;

/// No skip goes past this cycle, so that counting on from it cannot overflow.
const LAST_CYCLE: Cycle = Cycle::MAX / 2;

impl Nic {
    /// The quiet cycles ahead, up to `most`.
    #[inline]
    pub(super) fn quiet_within(&self, most: u64) -> u64 {
        let cycle = self.shared.clock.cycle;
        if !self.queues.motion.is_still(cycle) {
            return 0;
        }
        let end = cycle.saturating_add(most).min(LAST_CYCLE);
        let end = end.min(self.requester.next_alarm(&self.shared));
        (self.sprayer.next_alarm(&self.shared, end)).saturating_sub(cycle)
    }

    /// Ends `cycles` that are known to be quiet.
    pub(super) fn pass(&mut self, cycles: u64) {
        let (shared, queues) = (&mut self.shared, &mut self.queues);
        let end = shared.clock.cycle + cycles;
        let mut round_began = None;
        while shared.clock.cycle < end {
            if queues.motion.is_still(shared.clock.cycle) {
                let cycle = shared.clock.tick(0).min(end);
                shared.clock.cycle = cycle;
                if cycle == self.requester.next_sweep(shared)
                    && let Some(began) = round_began.replace(cycle)
                {
                    let (round, left) = (cycle - began, end - cycle);
                    let ticks = shared.clock.leap(left - left % round);
                    self.sprayer.pass_visits(ticks, shared);
                    round_began = None;
                }
                if shared.clock.cycle == end {
                    break;
                }
            }
            self.requester.step(shared, queues);
            self.sprayer.work(shared, queues);
            shared.clock.end_cycle();
        }
    }
}
