//! The host's end of a ready/valid channel.

use std::collections::VecDeque;
use std::ops::Range;

use fastrand::Rng;
use mrc_model::ports::Beat;

use crate::{Error, Stall};

/// A gate starts afresh in each era, so a long skip need only draw the stalls of its last.
const LEAST_ERA_CYCLES: u64 = 1 << 16;
/// The end of an era cuts a pause short, so an era has room for many.
const PAUSES_PER_ERA: u64 = 64;

/// Decides in which cycles a channel may move. Ask it only when there is something to move.
pub(crate) struct Gate {
    stall: Stall,
    never_stalls: bool,
    seed: u64,
    random: Rng,
    era_end: u64,
    paused_until: u64,
    pub stalls: u64,
}

impl Gate {
    pub fn new(stall: Stall, seeds: &mut Rng) -> Self {
        Self {
            stall,
            never_stalls: stall.chance <= 0.0 && stall.pause_chance <= 0.0,
            seed: seeds.fork().get_seed(),
            random: Rng::with_seed(0),
            era_end: 0,
            paused_until: 0,
            stalls: 0,
        }
    }

    /// Whether the channel may move now. A refusal counts as a stall.
    #[inline]
    pub fn admits(&mut self, cycle: u64) -> bool {
        let open = self.is_open(cycle);
        self.stalls += u64::from(!open);
        open
    }

    #[inline]
    fn is_open(&mut self, cycle: u64) -> bool {
        self.never_stalls || self.draw(cycle)
    }

    /// As if it had been asked in each of these cycles.
    fn pass(&mut self, cycles: Range<u64>) {
        if !self.never_stalls && !cycles.is_empty() {
            for cycle in cycles.start.max(self.era(cycles.end - 1).start)..cycles.end {
                self.draw(cycle);
            }
        }
    }

    fn era(&self, cycle: u64) -> Range<u64> {
        let pauses = self.stall.longest_pause.saturating_mul(PAUSES_PER_ERA);
        let length = pauses.max(LEAST_ERA_CYCLES);
        let start = cycle - cycle % length;
        start..start.saturating_add(length)
    }

    fn draw(&mut self, cycle: u64) -> bool {
        if cycle >= self.era_end {
            let era = self.era(cycle);
            self.random.seed(self.seed ^ era.start);
            (self.era_end, self.paused_until) = (era.end, 0);
        }
        if cycle < self.paused_until {
            return false;
        }
        if self.happens(self.stall.pause_chance) {
            let pause = self.random.u64(1..=self.stall.longest_pause.max(1));
            self.paused_until = cycle.saturating_add(pause);
            return false;
        }
        !self.happens(self.stall.chance)
    }

    fn happens(&mut self, chance: f64) -> bool {
        chance > 0.0 && self.random.f64() < chance
    }
}

/// Takes what an output port offers, and checks that the offer holds through a stall.
pub(crate) struct Sink<T> {
    port: &'static str,
    pub gate: Gate,
    waiting: Option<T>,
    /// The cycle in which the latest offer was first made.
    pub offered_at: u64,
}

impl<T: Copy + PartialEq> Sink<T> {
    pub fn new(port: &'static str, stall: Stall, seeds: &mut Rng) -> Self {
        Self {
            port,
            gate: Gate::new(stall, seeds),
            waiting: None,
            offered_at: 0,
        }
    }

    /// Stands for cycles in which nothing is offered.
    pub fn pass(&mut self, cycles: Range<u64>) {
        if !self.gate.stall.after_valid {
            self.gate.pass(cycles);
        }
    }

    /// Drives `ready` for this cycle, and returns the offer if it is taken.
    #[inline]
    pub fn take<'a>(
        &mut self,
        cycle: u64,
        offer: &'a Option<T>,
        ready: &mut bool,
    ) -> Result<Option<&'a T>, Error> {
        let fresh = self.waiting.is_none();
        if !fresh && self.waiting != *offer {
            return Err(Error::port(self.port, "valid or data changed in a stall"));
        }
        let shy = self.gate.stall.after_valid;
        let Some(item) = offer else {
            *ready = !shy && self.gate.is_open(cycle);
            return Ok(None);
        };
        if fresh {
            self.offered_at = cycle;
        }
        *ready = !(shy && fresh) && self.gate.is_open(cycle);
        if *ready {
            self.waiting = None;
            return Ok(Some(item));
        }
        self.gate.stalls += 1;
        self.waiting = *offer;
        Ok(None)
    }
}

/// Feeds an input port from a queue, holding each offer until it is taken.
pub(crate) struct Source<T> {
    pub queue: VecDeque<T>,
    pub gate: Gate,
    offering: bool,
}

impl<T: Copy> Source<T> {
    pub fn new(stall: Stall, seeds: &mut Rng) -> Self {
        Self {
            queue: VecDeque::new(),
            gate: Gate::new(stall, seeds),
            offering: false,
        }
    }

    /// What the port carries in this cycle.
    #[inline]
    pub fn offer(&mut self, cycle: u64, ready: bool) -> Option<T> {
        let item = *self.queue.front()?;
        if !self.offering && !self.gate.admits(cycle) {
            return None;
        }
        self.offering = !ready;
        if ready {
            self.queue.pop_front();
        }
        Some(item)
    }
}

/// Cuts bytes into beats whose dead lanes carry garbage.
pub(crate) struct Slicer {
    width: usize,
    at: usize,
    garbage: Rng,
}

impl Slicer {
    pub fn new(width: usize, seeds: &mut Rng) -> Self {
        Self {
            width,
            at: 0,
            garbage: seeds.fork(),
        }
    }

    /// Makes `beat` the next of `bytes`, in place, and returns how many it holds. After the last
    /// it starts afresh.
    #[inline]
    pub fn cut(&mut self, bytes: &[u8], beat: &mut Beat) -> usize {
        let rest = &bytes[self.at..];
        let kept = rest.len().min(self.width);
        beat.data[..kept].copy_from_slice(&rest[..kept]);
        beat.keep = first_lanes(kept);
        beat.last = rest.len() <= self.width;
        self.at += kept;
        if beat.last {
            self.garbage.fill(&mut beat.data[kept..self.width]);
            self.at = 0;
        }
        kept
    }
}

fn first_lanes(count: usize) -> u128 {
    u128::MAX.unbounded_shr(u128::BITS - count as u32)
}

/// Adds a beat to `bytes`, checking that it is packed from lane 0 and full unless it is the last.
#[inline]
pub(crate) fn gather(
    port: &'static str,
    width: usize,
    beat: &Beat,
    bytes: &mut Vec<u8>,
) -> Result<(), Error> {
    let kept = match beat.last {
        true => beat.bytes().len().clamp(1, width),
        false => width,
    };
    if beat.keep != first_lanes(kept) {
        let fault = format!("tkeep is {:#x} with tlast {}", beat.keep, beat.last);
        return Err(Error::port(port, fault));
    }
    bytes.extend_from_slice(&beat.data[..kept]);
    Ok(())
}
