//! The host's end of a ready/valid channel.

use std::collections::VecDeque;
use std::ops::Range;

use fastrand::Rng;
use mrc_model::ports::Beat;

use crate::{Error, Stall};

/// Stalls are seeded afresh in each epoch, so a long skip need only draw those of its last epoch.
const MIN_EPOCH_CYCLES: u64 = 1 << 16;
/// The end of an epoch cuts a pause short, so an epoch has room for many.
const PAUSES_PER_EPOCH: u64 = 64;

/// Decides in which cycles a channel may move. Call `admits` only when there is something to move.
pub(crate) struct StallGenerator {
    stall: Stall,
    never_stalls: bool,
    seed: u64,
    random: Rng,
    epoch_end: u64,
    paused_until: u64,
    pub stalls: u64,
}

impl StallGenerator {
    pub fn new(stall: Stall, seeds: &mut Rng) -> Self {
        Self {
            stall,
            never_stalls: stall.chance <= 0.0 && stall.pause_chance <= 0.0,
            seed: seeds.fork().get_seed(),
            random: Rng::with_seed(0),
            epoch_end: 0,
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

    /// Advances the random stream as if `admits` had been called in each of `cycles`.
    fn skip(&mut self, cycles: Range<u64>) {
        if !self.never_stalls && !cycles.is_empty() {
            for cycle in cycles.start.max(self.epoch(cycles.end - 1).start)..cycles.end {
                self.draw(cycle);
            }
        }
    }

    fn epoch(&self, cycle: u64) -> Range<u64> {
        let pauses = self.stall.longest_pause.saturating_mul(PAUSES_PER_EPOCH);
        let length = pauses.max(MIN_EPOCH_CYCLES);
        let start = cycle - cycle % length;
        start..start.saturating_add(length)
    }

    fn draw(&mut self, cycle: u64) -> bool {
        if cycle >= self.epoch_end {
            let epoch = self.epoch(cycle);
            self.random.seed(self.seed ^ epoch.start);
            (self.epoch_end, self.paused_until) = (epoch.end, 0);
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
    stall_generator: StallGenerator,
    stalled_offer: Option<T>,
    /// The cycle in which the latest offer was first made.
    pub offered_at: u64,
}

impl<T: Copy + PartialEq> Sink<T> {
    pub fn new(port: &'static str, stall: Stall, seeds: &mut Rng) -> Self {
        Self {
            port,
            stall_generator: StallGenerator::new(stall, seeds),
            stalled_offer: None,
            offered_at: 0,
        }
    }

    /// The cycles in which a transfer was held back.
    pub fn stalls(&self) -> u64 {
        self.stall_generator.stalls
    }

    /// Accounts for skipped cycles, in which nothing is offered.
    pub fn skip(&mut self, cycles: Range<u64>) {
        if !self.stall_generator.stall.after_valid {
            self.stall_generator.skip(cycles);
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
        let is_new_offer = self.stalled_offer.is_none();
        if !is_new_offer && self.stalled_offer != *offer {
            return Err(Error::port(self.port, "valid or data changed in a stall"));
        }
        let waits_for_valid = self.stall_generator.stall.after_valid;
        let Some(item) = offer else {
            *ready = !waits_for_valid && self.stall_generator.is_open(cycle);
            return Ok(None);
        };
        if is_new_offer {
            self.offered_at = cycle;
        }
        *ready = !(waits_for_valid && is_new_offer) && self.stall_generator.is_open(cycle);
        if *ready {
            self.stalled_offer = None;
            return Ok(Some(item));
        }
        self.stall_generator.stalls += 1;
        self.stalled_offer = *offer;
        Ok(None)
    }
}

/// Feeds an input port from a queue, holding each offer until it is taken.
pub(crate) struct Source<T> {
    pub queue: VecDeque<T>,
    stall_generator: StallGenerator,
    offering: bool,
}

impl<T: Copy> Source<T> {
    pub fn new(stall: Stall, seeds: &mut Rng) -> Self {
        Self {
            queue: VecDeque::new(),
            stall_generator: StallGenerator::new(stall, seeds),
            offering: false,
        }
    }

    /// The cycles in which a transfer was held back.
    pub fn stalls(&self) -> u64 {
        self.stall_generator.stalls
    }

    /// What the port carries in this cycle.
    #[inline]
    pub fn offer(&mut self, cycle: u64, ready: bool) -> Option<T> {
        let item = *self.queue.front()?;
        if !self.offering && !self.stall_generator.admits(cycle) {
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
pub(crate) struct BeatSplitter {
    width: usize,
    offset: usize,
    garbage: Rng,
}

impl BeatSplitter {
    pub fn new(width: usize, seeds: &mut Rng) -> Self {
        Self {
            width,
            offset: 0,
            garbage: seeds.fork(),
        }
    }

    /// Fills `beat` with the next part of `bytes`, and returns that part's length. The call after
    /// the last beat starts a new transfer.
    #[inline]
    pub fn next_beat(&mut self, bytes: &[u8], beat: &mut Beat) -> usize {
        let rest = &bytes[self.offset..];
        let kept = rest.len().min(self.width);
        beat.data[..kept].copy_from_slice(&rest[..kept]);
        beat.keep = keep_mask(kept);
        beat.last = rest.len() <= self.width;
        self.offset += kept;
        if beat.last {
            self.garbage.fill(&mut beat.data[kept..self.width]);
            self.offset = 0;
        }
        kept
    }
}

fn keep_mask(count: usize) -> u128 {
    u128::MAX.unbounded_shr(u128::BITS - count as u32)
}

/// Adds a beat to `bytes`, checking that it is packed from lane 0 and full unless it is the last.
#[inline]
pub(crate) fn append_beat(
    port: &'static str,
    width: usize,
    beat: &Beat,
    bytes: &mut Vec<u8>,
) -> Result<(), Error> {
    let kept = match beat.last {
        true => beat.bytes().len().clamp(1, width),
        false => width,
    };
    if beat.keep != keep_mask(kept) {
        let fault = format!("tkeep is {:#x} with tlast {}", beat.keep, beat.last);
        return Err(Error::port(port, fault));
    }
    bytes.extend_from_slice(&beat.data[..kept]);
    Ok(())
}
