//! Passing over quiet cycles.
//!
//! A NIC at rest still does its chores: the requester sweeps and walks its timers, and the prober
//! visits a slot on each tick. Until some alarm is due they find nothing and no pin shows them, but
//! where they have got to decides the timing of what comes next. So a skip does them until they
//! repeat themselves, and then leaps over whole repeats.

use super::Nic;
use crate::blocks::Phase;
use crate::parts::Cycle;

/// With fewer ticks than this to go, looking for a repeat costs more than it saves.
const LEAST_LEAP_TICKS: u32 = 32;
/// No skip goes past this cycle, so that counting on from it cannot overflow.
const LAST_CYCLE: Cycle = Cycle::MAX / 2;

impl Nic {
    /// The quiet cycles ahead, up to `most`.
    #[inline]
    pub(super) fn quiet_within(&self, most: u64) -> u64 {
        let cycle = self.shared.clock.cycle;
        if !(self.queues.agenda.is_at_rest(cycle) && self.framer.is_idle() && self.placer.is_idle())
        {
            return 0;
        }
        let end = cycle.saturating_add(most).min(LAST_CYCLE);
        let end = end.min(self.requester.next_alarm(&self.shared, &self.queues));
        (self.sprayer.next_alarm(&self.shared, end)).saturating_sub(cycle)
    }

    /// Ends `cycles` that are known to be quiet.
    pub(super) fn pass(&mut self, cycles: u64) {
        let (shared, queues) = (&mut self.shared, &mut self.queues);
        let end = shared.clock.cycle + cycles;
        let mut repeats = Repeats::default();
        while shared.clock.cycle < end {
            let cycle = shared.clock.cycle;
            let is_at_rest = queues.agenda.is_at_rest(cycle);
            if is_at_rest && self.requester.is_still(cycle) && !shared.clock.is_tick() {
                shared.clock.cycle = shared.clock.tick(0).min(end);
            } else if is_at_rest
                && cycle == self.requester.next_sweep(shared)
                && shared.clock.tick(LEAST_LEAP_TICKS) < end
                && let Some(period) = repeats.see(cycle, self.requester.phase(&shared.clock))
            {
                let leap = (end - cycle) / period * period;
                let ticks = shared.clock.leap(leap);
                queues.agenda.postpone(leap);
                self.requester.leap(leap, ticks);
                self.sprayer.pass_visits(ticks, shared);
            } else {
                queues.agenda.take(cycle);
                self.requester.step(shared, queues);
                self.sprayer.step(shared, queues);
                shared.clock.end_cycle();
            }
        }
    }
}

/// Finds a period by Brent's method: compares each phase with one that is renewed ever more seldom.
#[derive(Default)]
struct Repeats {
    kept: Option<(Cycle, Phase)>,
    seen: u64,
}

impl Repeats {
    /// Returns the period once there is one.
    fn see(&mut self, cycle: Cycle, phase: Phase) -> Option<Cycle> {
        if let Some((then, _)) = self.kept.take_if(|(_, kept)| *kept == phase) {
            return Some(cycle - then);
        }
        self.seen += 1;
        if self.seen.is_power_of_two() {
            self.kept = Some((cycle, phase));
        }
        None
    }
}
