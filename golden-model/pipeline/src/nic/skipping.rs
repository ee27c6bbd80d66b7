//! Fast-forwarding over quiet cycles.
//!
//! A quiescent NIC still takes idle steps: the requester scans its timers, and the prober visits a
//! slot on each tick. Until some deadline they find nothing and no pin shows them, but where they
//! have got to decides the timing of what comes next. So a skip runs them until they repeat
//! themselves, and then jumps over whole periods.

use super::Nic;
use crate::blocks::IdleState;
use crate::parts::Cycle;

/// With fewer ticks than this to go, looking for a period costs more than it saves.
const MIN_FAST_FORWARD_TICKS: u32 = 32;
/// No skip goes past this cycle, so that counting on from it cannot overflow.
const LAST_CYCLE: Cycle = Cycle::MAX / 2;

impl Nic {
    /// How many quiet cycles lie ahead, up to `max_cycles`.
    #[inline]
    pub(super) fn quiet_within(&self, max_cycles: u64) -> u64 {
        let cycle = self.shared.clock.cycle;
        if !(self.queues.wakeups.is_quiescent(cycle)
            && self.framer.is_idle()
            && self.placer.is_idle()
            && self.queues.state_trace.is_none())
        {
            return 0;
        }
        let end = cycle.saturating_add(max_cycles).min(LAST_CYCLE);
        let end = end.min(self.requester.next_active_cycle(&self.shared, &self.queues));
        (self.sprayer.next_active_cycle(&self.shared, end)).saturating_sub(cycle)
    }

    /// Ends `cycles` that are known to be quiet.
    pub(super) fn skip_quiet(&mut self, cycles: u64) {
        let (shared, queues) = (&mut self.shared, &mut self.queues);
        let end = shared.clock.cycle + cycles;
        let mut finder = PeriodFinder::default();
        while shared.clock.cycle < end {
            let cycle = shared.clock.cycle;
            let is_quiescent = queues.wakeups.is_quiescent(cycle);
            if is_quiescent && self.requester.is_idle(cycle) && !shared.clock.is_tick() {
                shared.clock.cycle = shared.clock.tick(0).min(end);
            } else if is_quiescent
                && cycle == self.requester.next_timer_scan(shared)
                && shared.clock.tick(MIN_FAST_FORWARD_TICKS) < end
                && let Some(period) =
                    finder.observe(cycle, self.requester.idle_state(&shared.clock))
            {
                let jump = (end - cycle) / period * period;
                let ticks = shared.clock.fast_forward(jump);
                queues.wakeups.postpone(jump);
                self.requester.fast_forward(jump, ticks);
                self.sprayer.advance_prober(ticks, shared);
            } else {
                queues.wakeups.take(cycle);
                self.requester.step(shared, queues);
                self.sprayer.step(shared, queues);
                shared.clock.end_cycle();
            }
        }
    }
}

/// Finds the period of the idle steps by Brent's method: compares each state with a saved one,
/// which is renewed at each power of two.
#[derive(Default)]
struct PeriodFinder {
    saved: Option<(Cycle, IdleState)>,
    seen: u64,
}

impl PeriodFinder {
    /// Takes the state in `cycle`, and returns the period in cycles once it is known.
    fn observe(&mut self, cycle: Cycle, state: IdleState) -> Option<Cycle> {
        if let Some((then, _)) = self.saved.take_if(|(_, saved)| *saved == state) {
            return Some(cycle - then);
        }
        self.seen += 1;
        if self.seen.is_power_of_two() {
            self.saved = Some((cycle, state));
        }
        None
    }
}
