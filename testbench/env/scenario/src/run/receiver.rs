//! The receives that one QP keeps posted for its peer's WriteIMMs.

use std::collections::VecDeque;

use fastrand::Rng;
use mrc_model::ports::{Completion, Work};
use mrc_registers::{CompletionStatus, WorkOpcode};

use super::scoreboard::Post;
use crate::plan::placement::Side;

pub(crate) struct Receiver {
    /// The end that receives.
    side: Side,
    qpn: u32,
    /// The cycle, from the start of work, in which posting starts.
    starts: u64,
    depth: usize,
    /// The `wr_id` of each receive that has not completed, oldest first.
    outstanding: VecDeque<u64>,
    has_failed: bool,
    random: Rng,
}

impl Receiver {
    pub fn new(side: Side, qpn: u32, starts: u64, depth: usize, random: Rng) -> Self {
        Self {
            side,
            qpn,
            starts,
            depth,
            outstanding: VecDeque::new(),
            has_failed: false,
            random,
        }
    }

    /// The next receive, if one is due.
    pub fn next(&mut self, now: u64) -> Option<Post> {
        if now < self.starts || self.has_failed || self.outstanding.len() >= self.depth {
            return None;
        }
        let work = Work {
            opcode: WorkOpcode::Receive as u8,
            qpn: self.qpn,
            wr_id: self.random.u64(..),
            ..Work::default()
        };
        self.outstanding.push_back(work.wr_id);
        Some(Post {
            side: self.side,
            work,
            fault: None,
        })
    }

    /// Takes in a completion. One from before a reset matches nothing.
    pub fn completed(&mut self, done: &Completion) {
        if self.outstanding.front() == Some(&done.wr_id) {
            self.outstanding.pop_front();
            self.has_failed |= done.status != CompletionStatus::Success as u8;
        }
    }

    /// Starts afresh on a QP that has been reset.
    pub fn restart(&mut self) {
        self.outstanding.clear();
        self.has_failed = false;
    }
}
