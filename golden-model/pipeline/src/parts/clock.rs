//! The NIC's clock: cycles, and the 128 ns ticks that timers count.

use mrc_protocol::{Ticks, Time};

use super::Cycle;

#[derive(Clone, Debug)]
pub struct Clock {
    pub cycle: Cycle,
    pub now: Time,
    last_tick: Option<Cycle>,
    next_tick: Cycle,
    period: Cycle,
}

impl Clock {
    pub fn new() -> Self {
        Self {
            cycle: 0,
            now: Time(0),
            last_tick: None,
            next_tick: Cycle::MAX,
            period: 0,
        }
    }

    /// Starts the 12-bit tick divider in the next cycle. A `cycles_per_tick` of 0 means 4096.
    pub fn start(&mut self, cycles_per_tick: u16) {
        self.period = if cycles_per_tick == 0 {
            4096
        } else {
            cycles_per_tick.into()
        };
        self.next_tick = self.cycle + self.period;
    }

    #[inline]
    pub fn is_tick(&self) -> bool {
        self.cycle == self.next_tick
    }

    /// Whether the last cycle was a tick cycle.
    pub fn has_just_ticked(&self) -> bool {
        self.last_tick.is_some_and(|tick| tick + 1 == self.cycle)
    }

    /// The cycle of the tick that comes `ticks_after_next` ticks after the next one.
    pub fn tick(&self, ticks_after_next: u32) -> Cycle {
        (self.next_tick).saturating_add(Cycle::from(ticks_after_next) * self.period)
    }

    /// The first cycle, from this one on, in which `now` is after `deadline`.
    pub fn cycle_after(&self, deadline: Time) -> Cycle {
        if self.now.is_after(deadline) {
            self.cycle
        } else {
            self.tick(deadline.since(self.now).0).saturating_add(1)
        }
    }

    /// Jumps over `cycles` that make a whole number of ticks, and returns that number.
    pub fn fast_forward(&mut self, cycles: Cycle) -> u64 {
        let ticks = cycles / self.period;
        self.now = self.now + Ticks(ticks as u32);
        self.cycle += cycles;
        self.next_tick += cycles;
        ticks
    }

    #[inline]
    pub fn end_cycle(&mut self) {
        if self.is_tick() {
            self.now = self.now + Ticks(1);
            self.last_tick = Some(self.cycle);
            self.next_tick += self.period;
        }
        self.cycle += 1;
    }
}
