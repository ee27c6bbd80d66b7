//! Counts the free pages of packet records. Which page a QP holds shows on no pin.

use std::collections::VecDeque;

use mrc_protocol::requester::{PAGE, Pool};

use crate::parts::Cycle;

const STEPS_UNDER_WAY: usize = 6;

#[derive(Clone, Debug)]
pub(super) struct RecordPool {
    level: Pool,
    /// The changes to `level.free` that steps under way will make, each with its first cycle.
    changes: VecDeque<(Cycle, i32)>,
}

impl RecordPool {
    pub fn new(records: usize) -> Self {
        let size = records as u32 / PAGE;
        Self {
            level: Pool { size, free: size },
            changes: VecDeque::with_capacity(STEPS_UNDER_WAY),
        }
    }

    /// The pool as a step that begins in `cycle` sees it.
    #[inline]
    pub fn level(&mut self, cycle: Cycle) -> Pool {
        while let Some(&(_, change)) = self.changes.front().filter(|(from, _)| *from <= cycle) {
            self.changes.pop_front();
            self.level.free = self.level.free.wrapping_add_signed(change);
        }
        self.level
    }

    /// Notes that a step which ends in `last` has taken its QP from `before` pages to `after`.
    #[inline]
    pub fn note_step(&mut self, last: Cycle, before: u32, after: u32) {
        // A QP's first page is its own.
        let change = before.max(1).wrapping_sub(after.max(1)).cast_signed();
        if change != 0 {
            self.changes.push_back((last + 1, change));
        }
    }

    /// The free pages, once no step under way will change that.
    pub fn settled_free(&self) -> Option<u32> {
        self.changes.is_empty().then_some(self.level.free)
    }
}
