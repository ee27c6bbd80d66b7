//! The parts from which the blocks are built: queues, arbiters, buffers, the clock and the trace
//! ports.

mod arbiter;
mod buffer;
mod clock;
mod frame_ring;
mod queue;
mod stream;
mod tracer;

pub use arbiter::RoundRobin;
pub use buffer::Buffer;
pub use clock::Clock;
pub use frame_ring::FrameRing;
pub use queue::Queue;
pub use stream::Stream;
pub use tracer::Tracer;

use crate::ports::MAX_BEAT_BYTES;

/// The number of a cycle, from 0 at reset.
pub type Cycle = u64;

/// The longest frame that is taken, and longer than any that is sent.
pub const MAX_FRAME_BYTES: usize = 4608;

/// Copies the `width` lanes of a beat, in runs whose length the compiler knows.
#[inline(always)]
pub fn copy_lanes(to: &mut [u8], from: &[u8], width: usize) {
    const HALF: usize = MAX_BEAT_BYTES / 2;
    if width == HALF {
        to[..HALF].copy_from_slice(&from[..HALF]);
    } else {
        to[..MAX_BEAT_BYTES].copy_from_slice(&from[..MAX_BEAT_BYTES]);
    }
}
