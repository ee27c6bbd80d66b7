//! Cycles and ticks.

use mrc_protocol::{Ticks, Time};

use super::Cycle;

#[derive(Clone, Debug)]
pub struct Clock {
    pub cycle: Cycle,
    pub now: Time,
    next_tick: Cycle,
    period: Cycle,
}

impl Clock {
    pub fn new() -> Self {
        Self {
            cycle: 0,
            now: Time(0),
            next_tick: Cycle::MAX,
            period: 0,
        }
    }

    /// The divider counts from the next cycle on. It has 12 bits, so 0 stands for 4096.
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

    /// The tick cycle that has `earlier` others between the start of this cycle and itself.
    pub fn tick(&self, earlier: u32) -> Cycle {
        (self.next_tick).saturating_add(Cycle::from(earlier) * self.period)
    }

    /// The first cycle, from this one on, in which `now` is after `alarm`.
    pub fn cycle_after(&self, alarm: Time) -> Cycle {
        if self.now.is_after(alarm) {
            self.cycle
        } else {
            self.tick(alarm.since(self.now).0).saturating_add(1)
        }
    }

    /// Passes over `cycles` that make a whole number of ticks, and returns that number.
    pub fn leap(&mut self, cycles: Cycle) -> u64 {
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
            self.next_tick += self.period;
        }
        self.cycle += 1;
    }
}
