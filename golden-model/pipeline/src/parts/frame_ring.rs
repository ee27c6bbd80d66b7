//! A ring buffer for the frames that are on their way through a port.

use std::ops::{Deref, DerefMut};

use super::MAX_FRAME_BYTES;
use crate::ports::MAX_BEAT_BYTES;

/// Two of the longest frames, the beats that a port can hold back, and some to spare.
const BYTES: usize = 16 << 10;

/// Holds the latest frames, each in one piece, so that queues need only say where a beat lies.
#[derive(Clone, Debug)]
pub struct FrameRing {
    bytes: Box<[u8; BYTES]>,
    next: usize,
}

impl FrameRing {
    pub fn new() -> Self {
        Self {
            bytes: Box::new([0; BYTES]),
            next: 0,
        }
    }

    /// The offset at which the next frame starts. The longest frame fits there, even with a last
    /// beat that is empty.
    #[inline]
    pub fn start(&self) -> usize {
        self.next
    }

    /// Forgets every frame. Restarting an empty ring keeps most of it out of the cache.
    pub fn restart(&mut self) {
        self.next = 0;
    }

    /// Ends the frame at [`FrameRing::start`], which has `length` bytes.
    pub fn commit(&mut self, length: usize) {
        let end = self.next + length.next_multiple_of(MAX_BEAT_BYTES);
        self.next = if end + MAX_FRAME_BYTES + MAX_BEAT_BYTES <= BYTES {
            end
        } else {
            0
        };
    }
}

impl Deref for FrameRing {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &*self.bytes
    }
}

impl DerefMut for FrameRing {
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut *self.bytes
    }
}
