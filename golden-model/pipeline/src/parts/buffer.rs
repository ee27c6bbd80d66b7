//! TX staging and the RX buffer. Space is counted in words, as in the RTL; only payload is kept.

use mrc_protocol::responder::Backlog;

use super::{MAX_FRAME_BYTES, copy_lanes};
use crate::ports::MAX_BEAT_BYTES;

#[derive(Clone, Debug)]
pub struct Buffer {
    word_bytes: usize,
    capacity: usize,
    free_words: usize,
    /// A ring of `capacity` bytes, and room after it to join up a payload that wraps.
    bytes: Box<[u8]>,
    oldest: usize,
    held: usize,
}

impl Buffer {
    pub fn new(capacity: usize, word_bytes: usize) -> Self {
        Self {
            word_bytes,
            capacity,
            free_words: capacity / word_bytes,
            bytes: vec![0; capacity + MAX_FRAME_BYTES].into(),
            oldest: 0,
            held: 0,
        }
    }

    pub fn word_bytes(&self) -> usize {
        self.word_bytes
    }

    /// The words that `bytes` take, packed from lane 0.
    pub fn words(&self, bytes: usize) -> usize {
        (bytes + self.word_bytes - 1) >> self.word_bytes.trailing_zeros()
    }

    pub fn has_free(&self, words: usize) -> bool {
        words <= self.free_words
    }

    /// How full the buffer is, in words.
    pub fn backlog(&self) -> Backlog {
        let capacity = self.words(self.capacity);
        Backlog {
            used: capacity - self.free_words,
            capacity,
        }
    }

    pub fn reserve(&mut self, words: usize) {
        self.free_words -= words;
    }

    pub fn free(&mut self, words: usize) {
        self.free_words += words;
    }

    /// Adds one word to a buffer that holds only whole words. Only a host that answers reads which
    /// were never made can overfill it; that data is dropped.
    #[inline]
    pub fn write_word(&mut self, lanes: &[u8; MAX_BEAT_BYTES]) {
        if self.held < self.capacity {
            let start = self.wrap(self.oldest + self.held);
            copy_lanes(&mut self.bytes[start..], lanes, self.word_bytes);
            self.held += self.word_bytes;
        }
    }

    /// Adds a payload for which words have been reserved.
    pub fn write(&mut self, bytes: &[u8]) {
        let start = self.wrap(self.oldest + self.held);
        let end = start + bytes.len();
        self.held += bytes.len();
        self.bytes[start..end].copy_from_slice(bytes);
        if end > self.capacity {
            self.bytes.copy_within(self.capacity..end, 0);
        }
    }

    /// The oldest `length` bytes, which are no more than a frame has.
    pub fn peek(&mut self, length: usize) -> &[u8] {
        let end = self.oldest + length;
        if end > self.capacity {
            self.bytes.copy_within(..end - self.capacity, self.capacity);
        }
        &self.bytes[self.oldest..end]
    }

    /// Forgets the oldest bytes.
    pub fn skip(&mut self, bytes: usize) {
        self.held = self.held.saturating_sub(bytes);
        // Restarting an empty ring keeps most of it out of the cache, and even out of memory.
        self.oldest = match self.held {
            0 => 0,
            _ => self.wrap(self.oldest + bytes),
        };
    }

    fn wrap(&self, offset: usize) -> usize {
        offset & (self.capacity - 1)
    }
}
