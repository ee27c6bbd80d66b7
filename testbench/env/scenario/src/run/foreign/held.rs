//! Completions that cannot be judged until the design's memory has been read back.

use mrc_model::ports::Completion;

use super::memory::Buffer;
use crate::plan::placement::Side;

/// A completion that vouches for bytes in the design's memory, or follows one that does.
#[derive(Clone, Copy)]
pub(super) struct Held {
    pub host_index: usize,
    pub cycle: u64,
    pub done: Completion,
    pub vouches: Vouches,
}

#[derive(Clone, Copy)]
pub(super) enum Vouches {
    /// The design's own write has completed.
    Nothing,
    /// A model's write has. The design may take its response time to land what it has acknowledged.
    Message { sender: Side, wr_id: u64 },
    /// The design's receive has: for a sender's WriteIMM of this number, and all writes before it.
    UpTo { sender: Side, immediate: u64 },
}

impl Held {
    pub fn of_model(host_index: usize, sender: Side, cycle: u64, done: Completion) -> Self {
        let wr_id = done.wr_id;
        Self {
            host_index,
            cycle,
            done,
            vouches: Vouches::Message { sender, wr_id },
        }
    }
}

impl Vouches {
    pub fn covers(self, buffer: &Buffer) -> bool {
        match self {
            Self::Nothing => false,
            Self::Message { sender, wr_id } => {
                (buffer.sender, buffer.work.wr_id) == (sender, wr_id)
            }
            Self::UpTo { sender, immediate } => {
                buffer.sender == sender && buffer.immediates_before <= immediate
            }
        }
    }
}
