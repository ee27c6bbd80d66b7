//! What the timing rules are made of: queues, arbiters, the clock and the trace ports.

mod arbiter;
mod buffer;
mod clock;
mod motion;
mod queue;
mod tracer;

pub use arbiter::RoundRobin;
pub use buffer::Buffer;
pub use clock::Clock;
pub use motion::Motion;
pub use queue::Queue;
pub use tracer::Tracer;

/// The number of a cycle, from 0 at reset.
pub type Cycle = u64;
