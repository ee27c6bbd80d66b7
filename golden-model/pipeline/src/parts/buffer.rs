//! TX staging and the RX buffer. Space is counted in words, as in the RTL; only payload is kept.

use std::collections::VecDeque;

use mrc_protocol::responder::Backlog;

#[derive(Clone, Debug)]
pub struct Buffer {
    word_bytes: usize,
    capacity: usize,
    free_words: usize,
    bytes: VecDeque<u8>,
}

impl Buffer {
    pub fn new(capacity: usize, word_bytes: usize) -> Self {
        let bytes = VecDeque::with_capacity(capacity);
        Self {
            word_bytes,
            capacity,
            free_words: capacity / word_bytes,
            bytes,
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

    /// How full it is, in words.
    pub fn backlog(&self) -> Backlog {
        let capacity = self.words(self.capacity);
        Backlog {
            kept: capacity - self.free_words,
            capacity,
        }
    }

    pub fn reserve(&mut self, words: usize) {
        self.free_words -= words;
    }

    pub fn free(&mut self, words: usize) {
        self.free_words += words;
    }

    /// Only a host that answers reads which were never made can overfill it; that data is dropped.
    pub fn write(&mut self, bytes: &[u8]) {
        if self.bytes.len() + bytes.len() <= self.capacity {
            self.bytes.extend(bytes);
        }
    }

    /// Copies the oldest bytes, as far as there are any.
    pub fn peek(&self, mut into: &mut [u8]) {
        for run in <[_; 2]>::from(self.bytes.as_slices()) {
            let (filled, rest) = into.split_at_mut(run.len().min(into.len()));
            filled.copy_from_slice(&run[..filled.len()]);
            into = rest;
        }
    }

    /// Forgets the oldest bytes.
    pub fn skip(&mut self, bytes: usize) {
        self.bytes.drain(..bytes.min(self.bytes.len()));
    }
}
