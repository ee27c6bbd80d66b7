//! Lets a frame that leaves a NIC use the memory of one that has entered it.

use std::collections::VecDeque;

const MAX_SPARE: usize = 8;
/// The most bytes of a buffer that may go unused. It allows for headers that switches remove.
const MAX_SLACK: usize = 128;

/// Buffers that have just been read, and so are in the cache, as a new one would not be.
#[derive(Default)]
pub(crate) struct SpareBuffers(VecDeque<Vec<u8>>);

impl SpareBuffers {
    pub fn keep(&mut self, buffer: Vec<u8>) {
        self.0.truncate(MAX_SPARE - 1);
        self.0.push_front(buffer);
    }

    /// `bytes`, in the latest spare buffer of about their length, or else in a new one.
    pub fn copy_of(&mut self, bytes: &[u8]) -> Vec<u8> {
        let fitting = bytes.len()..=bytes.len() + MAX_SLACK;
        let index = (self.0.iter()).position(|buffer| fitting.contains(&buffer.capacity()));
        let mut buffer = index.and_then(|it| self.0.remove(it)).unwrap_or_default();
        bytes.clone_into(&mut buffer);
        buffer
    }
}
