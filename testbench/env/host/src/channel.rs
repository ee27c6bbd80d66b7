//! The host's end of a ready/valid channel.

use std::collections::VecDeque;
use std::ops::Range;

use fastrand::Rng;
use mrc_model::ports::{Beat, MAX_BEAT_BYTES};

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
        if !open {
            self.stalls += 1;
        }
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
    is_always_ready: bool,
    stall_generator: StallGenerator,
    stalled_offer: Option<T>,
    /// The cycle in which the latest offer was first made.
    pub offered_at: u64,
}

impl<T: Copy + PartialEq> Sink<T> {
    pub fn new(port: &'static str, stall: Stall, seeds: &mut Rng) -> Self {
        let stall_generator = StallGenerator::new(stall, seeds);
        Self {
            port,
            is_always_ready: stall_generator.never_stalls && !stall.after_valid,
            stall_generator,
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
    #[inline(always)]
    pub fn take<'a>(
        &mut self,
        cycle: u64,
        offer: &'a Option<T>,
        ready: &mut bool,
    ) -> Result<Option<&'a T>, Error> {
        if !self.is_always_ready {
            return self.take_or_stall(cycle, offer, ready);
        }
        *ready = true;
        Ok(offer.as_ref().inspect(|_| self.offered_at = cycle))
    }

    #[inline(never)]
    fn take_or_stall<'a>(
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
    #[inline(always)]
    pub fn next_beat(&mut self, bytes: &[u8], beat: &mut Beat) -> usize {
        let rest = &bytes[self.offset..];
        if rest.len() <= self.width {
            self.last_beat(rest, beat);
            return rest.len();
        }
        with_lanes(rest, self.width, |lanes| {
            beat.data[..lanes.len()].copy_from_slice(lanes)
        });
        (beat.keep, beat.last) = (keep_mask(self.width), false);
        self.offset += self.width;
        self.width
    }

    fn last_beat(&mut self, rest: &[u8], beat: &mut Beat) {
        let (kept, dead) = beat.data[..self.width].split_at_mut(rest.len());
        kept.copy_from_slice(rest);
        self.garbage.fill(dead);
        (beat.keep, beat.last) = (keep_mask(rest.len()), true);
        self.offset = 0;
    }
}

#[inline]
fn keep_mask(count: usize) -> u128 {
    u128::MAX.unbounded_shr(u128::BITS - count as u32)
}

/// Gives `copy` the first `count` bytes. A full beat's length is then known to the compiler.
#[inline(always)]
fn with_lanes(bytes: &[u8], count: usize, mut copy: impl FnMut(&[u8])) {
    const HALF: usize = MAX_BEAT_BYTES / 2;
    match count {
        MAX_BEAT_BYTES => copy(&bytes[..MAX_BEAT_BYTES]),
        HALF => copy(&bytes[..HALF]),
        _ => copy(&bytes[..count]),
    }
}

/// Joins beats, checking that each is packed from lane 0, and full unless it is the last.
pub(crate) struct BeatJoiner {
    port: &'static str,
    width: usize,
    /// The bytes of the transfer in progress.
    bytes: Vec<u8>,
}

impl BeatJoiner {
    pub fn new(port: &'static str, width: usize) -> Self {
        Self {
            port,
            width,
            bytes: Vec::new(),
        }
    }

    /// Whether no transfer is in progress.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    /// Adds a beat that is not the last of its transfer.
    #[inline(always)]
    pub fn push(&mut self, beat: &Beat) -> Result<(), Error> {
        self.check_keep(beat, self.width)?;
        with_lanes(&beat.data, self.width, |lanes| {
            self.bytes.extend_from_slice(lanes)
        });
        Ok(())
    }

    /// Adds the last beat of a transfer, and returns what `copy` makes of all the bytes.
    pub fn finish(
        &mut self,
        beat: &Beat,
        copy: impl FnOnce(&[u8]) -> Vec<u8>,
    ) -> Result<Vec<u8>, Error> {
        self.check_keep(beat, beat.bytes().len().clamp(1, self.width))?;
        self.bytes.extend_from_slice(beat.bytes());
        let whole = copy(&self.bytes);
        self.bytes.clear();
        Ok(whole)
    }

    #[inline]
    fn check_keep(&self, beat: &Beat, kept: usize) -> Result<(), Error> {
        match beat.keep == keep_mask(kept) {
            true => Ok(()),
            false => Err(Error::port(self.port, wrong_keep(beat))),
        }
    }
}

#[cold]
fn wrong_keep(Beat { keep, last, .. }: &Beat) -> String {
    format!("tkeep is {keep:#x} with tlast {last}")
}
