//! Which blocks to run in which cycle.
//!
//! Most blocks have nothing to do in most cycles, so they sleep. One that acts wakes those whose
//! queues it has pushed or popped, and itself, for the cycle in which that first shows. One whose port
//! is valid stays awake. To wake a block for nothing costs only time. The blocks that move beats,
//! and the register port, never sleep.

use crate::parts::Cycle;

/// A set of blocks.
pub type Blocks = u8;

pub const NOBODY: Blocks = 0;
pub const HOST_PORT: Blocks = 1 << 0;
pub const REQUESTER: Blocks = 1 << 1;
pub const CONGESTION: Blocks = 1 << 2;
pub const PAYLOAD_FETCH: Blocks = 1 << 3;
pub const SPRAYER: Blocks = 1 << 4;
pub const RESPONDER: Blocks = 1 << 5;
pub const RETIRER: Blocks = 1 << 6;
pub const QP_CONTROL: Blocks = 1 << 7;
pub const EVERYBODY: Blocks = Blocks::MAX;

/// More cycles than the longest step has.
const AHEAD: usize = 128;

#[derive(Clone, Debug)]
pub struct Agenda {
    due: [Blocks; AHEAD],
    /// The last cycle in which anything but a chore has an effect still to show.
    last: Cycle,
}

impl Agenda {
    pub fn new() -> Self {
        Self {
            due: [NOBODY; AHEAD],
            last: 0,
        }
    }

    /// Something has happened that `blocks` can first see in `cycle`, which lies ahead.
    #[inline]
    pub fn wake(&mut self, cycle: Cycle, blocks: Blocks) {
        self.wake_for_chore(cycle, blocks);
        self.last = self.last.max(cycle);
    }

    /// The same, but the NIC still counts as being at rest.
    #[inline]
    pub fn wake_for_chore(&mut self, cycle: Cycle, blocks: Blocks) {
        self.due[cycle as usize % AHEAD] |= blocks;
    }

    /// The blocks to run in `cycle`, the present one.
    #[inline]
    pub fn take(&mut self, cycle: Cycle) -> Blocks {
        std::mem::take(&mut self.due[cycle as usize % AHEAD])
    }

    /// Whether every block waits for another, so that only an input or a tick can move any.
    #[inline]
    pub fn is_at_rest(&self, cycle: Cycle) -> bool {
        self.last < cycle
    }

    /// Puts off the chores while the clock leaps.
    pub fn postpone(&mut self, cycles: Cycle) {
        self.due.rotate_right(cycles as usize % AHEAD);
    }
}
