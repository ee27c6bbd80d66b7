//! Which blocks to run in which cycle.
//!
//! Most blocks have nothing to do in most cycles, so they sleep. A block that acts wakes itself,
//! and the blocks whose queues it has pushed or popped, for the cycle in which that first shows. A
//! block whose port is valid stays awake. A needless wake-up costs only time. The blocks that move
//! beats, and the register port, never sleep.

use crate::parts::Cycle;

/// A set of blocks.
pub type Blocks = u8;

pub const NO_BLOCKS: Blocks = 0;
pub const HOST_PORT: Blocks = 1 << 0;
pub const REQUESTER: Blocks = 1 << 1;
pub const CONGESTION: Blocks = 1 << 2;
pub const PAYLOAD_FETCH: Blocks = 1 << 3;
pub const SPRAYER: Blocks = 1 << 4;
pub const RESPONDER: Blocks = 1 << 5;
pub const RETIRER: Blocks = 1 << 6;
pub const QP_CONTROL: Blocks = 1 << 7;
pub const ALL_BLOCKS: Blocks = Blocks::MAX;

/// More cycles than the longest step has.
const AHEAD: usize = 128;

/// The wake-ups of the next [`AHEAD`] cycles, as a timing wheel.
#[derive(Clone, Debug)]
pub struct EventQueue {
    due: [Blocks; AHEAD],
    /// The last cycle in which anything but an idle step has an effect still to show.
    last: Cycle,
}

impl EventQueue {
    pub fn new() -> Self {
        Self {
            due: [NO_BLOCKS; AHEAD],
            last: 0,
        }
    }

    /// Runs `blocks` in `cycle`, which lies ahead and is the first in which they can see some
    /// change.
    #[inline]
    pub fn wake(&mut self, cycle: Cycle, blocks: Blocks) {
        self.wake_for_idle_step(cycle, blocks);
        self.last = self.last.max(cycle);
    }

    /// Runs `blocks` in `cycle` for an idle step, which leaves the NIC quiescent.
    #[inline]
    pub fn wake_for_idle_step(&mut self, cycle: Cycle, blocks: Blocks) {
        self.due[cycle as usize % AHEAD] |= blocks;
    }

    /// The blocks to run in `cycle`, the present one.
    #[inline]
    pub fn take(&mut self, cycle: Cycle) -> Blocks {
        std::mem::take(&mut self.due[cycle as usize % AHEAD])
    }

    /// Whether every block waits for another, so that only an input or a tick can move any.
    #[inline]
    pub fn is_quiescent(&self, cycle: Cycle) -> bool {
        self.last < cycle
    }

    /// Moves every wake-up `cycles` later, when the clock is fast-forwarded.
    pub fn postpone(&mut self, cycles: Cycle) {
        self.due.rotate_right(cycles as usize % AHEAD);
    }
}
