//! The queue of beats before an AXI4-Stream output.

use std::ops::Range;

use super::{Cycle, FrameRing, MAX_FRAME_BYTES, copy_lanes};
use crate::ports::{Beat, MAX_BEAT_BYTES, TxBeat};

/// The depth of the deepest stream's queue, in beats.
const MAX_DEPTH: usize = 32;

/// Where a beat lies in the frame ring.
#[derive(Clone, Copy, Debug)]
struct BeatRef {
    /// The first cycle in which the queue holds the beat.
    from: Cycle,
    start: u16,
    length: u8,
    last: bool,
    destination: u8,
}

const EMPTY: BeatRef = BeatRef {
    from: Cycle::MAX,
    start: 0,
    length: 0,
    last: false,
    destination: 0,
};

/// Takes a frame whole, and pushes it a beat at a time. Bytes move only to be shown at the port.
#[derive(Clone, Debug)]
pub struct Stream {
    width: usize,
    /// Cycles from feeding a beat to its push.
    latency: usize,
    ring: FrameRing,
    unfed: Range<usize>,
    destination: u8,
    /// The most beats that may be held when another is fed.
    max_held: usize,
    /// A ring, which obeys the rules of a [`Queue`](super::Queue) at less cost for each beat.
    beats: [BeatRef; MAX_DEPTH],
    pushed: usize,
    popped: usize,
}

impl Stream {
    pub fn new(width: usize, latency: usize, depth: usize) -> Self {
        Self {
            width,
            latency,
            ring: FrameRing::new(),
            unfed: 0..0,
            destination: 0,
            max_held: depth - latency - 1,
            beats: [EMPTY; MAX_DEPTH],
            pushed: 0,
            popped: 0,
        }
    }

    /// Whether the frame last loaded has beats left to feed.
    #[inline]
    pub fn is_feeding(&self) -> bool {
        !self.unfed.is_empty()
    }

    /// Whether every beat has left.
    pub fn is_empty(&self) -> bool {
        !self.is_feeding() && self.pushed == self.popped
    }

    /// Whether there is room for a beat fed now, and for all that may be ahead of it.
    #[inline]
    pub fn has_slot(&self, cycle: Cycle) -> bool {
        cycle < self.beats[(self.popped + self.max_held) % MAX_DEPTH].from
    }

    /// Takes the next frame from `write`, which returns its length.
    pub fn load(&mut self, destination: u8, write: impl FnOnce(&mut [u8]) -> usize) {
        if self.is_empty() {
            self.ring.restart();
        }
        let start = self.ring.start();
        let room = &mut self.ring[start..][..MAX_FRAME_BYTES];
        let length = write(room);
        room[length..length.next_multiple_of(MAX_BEAT_BYTES)].fill(0);
        self.ring.commit(length);
        (self.unfed, self.destination) = (start..start + length, destination);
    }

    /// Feeds one beat.
    #[inline]
    pub fn feed(&mut self, cycle: Cycle) {
        let (start, length) = (self.unfed.start, self.unfed.len().min(self.width));
        self.unfed.start += length;
        self.beats[self.pushed % MAX_DEPTH] = BeatRef {
            from: cycle + self.latency as Cycle + 1,
            start: start as u16,
            length: length as u8,
            last: self.unfed.is_empty(),
            destination: self.destination,
        };
        self.pushed += 1;
    }

    /// Ends `cycle`, and leaves in `port` what the next one shows.
    #[inline]
    pub fn drive<T: Port>(&mut self, cycle: Cycle, ready: bool, port: &mut Option<T>) {
        if port.is_some() {
            if !ready {
                return;
            }
            self.beats[self.popped % MAX_DEPTH].from = EMPTY.from;
            self.popped += 1;
        }
        let beat_ref = self.beats[self.popped % MAX_DEPTH];
        if beat_ref.from > cycle + 1 {
            *port = None;
            return;
        }
        let beat = port
            .get_or_insert_with(|| T::BLANK)
            .beat_for(beat_ref.destination);
        copy_lanes(
            &mut beat.data,
            &self.ring[beat_ref.start.into()..],
            self.width,
        );
        beat.keep = u128::MAX >> (MAX_BEAT_BYTES as u8 - beat_ref.length);
        beat.last = beat_ref.last;
    }
}

/// What a stream's port carries.
pub trait Port {
    const BLANK: Self;

    /// Sets `tdest`, if there is one, and gives the beat to fill.
    fn beat_for(&mut self, destination: u8) -> &mut Beat;
}

impl Port for Beat {
    const BLANK: Self = Self {
        data: [0; MAX_BEAT_BYTES],
        keep: 0,
        last: false,
    };

    fn beat_for(&mut self, _: u8) -> &mut Beat {
        self
    }
}

impl Port for TxBeat {
    const BLANK: Self = Self {
        beat: Beat::BLANK,
        plane: 0,
    };

    fn beat_for(&mut self, plane: u8) -> &mut Beat {
        self.plane = plane;
        &mut self.beat
    }
}
