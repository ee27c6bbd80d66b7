//! A host's memory latencies, and the random stalls on its channels.

/// A host's timing, in the NIC's cycles. The default answers at once and never stalls.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct HostConfig {
    /// Cycles added between a read request and its first beat.
    pub read_latency: u64,
    /// Cycles added between a write's last beat and its response. The bytes land with the response.
    pub write_latency: u64,
    /// When each channel holds back.
    pub stalls: Stalls,
}

/// When one channel holds back: a sink lowers ready, and a source offers nothing new.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stall {
    /// The chance of stalling in any one cycle.
    pub chance: f64,
    /// The chance that a long stall begins in any one cycle.
    pub pause_chance: f64,
    /// A long stall lasts from 1 to this many cycles.
    pub longest_pause: u64,
    /// A sink raises ready only in a cycle after it has seen valid.
    pub after_valid: bool,
}

/// A [`Stall`] for each channel.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Stalls {
    /// Frames from the NIC.
    pub tx: Stall,
    /// Frames to the NIC: gaps within and between them.
    pub rx: Stall,
    /// Work requests.
    pub work: Stall,
    /// Results of posting work requests.
    pub result: Stall,
    /// Completions.
    pub completion: Stall,
    /// Events.
    pub event: Stall,
    /// Memory read requests.
    pub read_request: Stall,
    /// Memory read data.
    pub read_data: Stall,
    /// Memory write requests.
    pub write_request: Stall,
    /// Memory write data.
    pub write_data: Stall,
    /// Memory write responses.
    pub write_response: Stall,
    /// Each of the five AXI4-Lite channels.
    pub registers: Stall,
}

impl Stalls {
    /// The same stall on every channel, each with its own random stream.
    pub fn all(stall: Stall) -> Self {
        Self {
            tx: stall,
            rx: stall,
            work: stall,
            result: stall,
            completion: stall,
            event: stall,
            read_request: stall,
            read_data: stall,
            write_request: stall,
            write_data: stall,
            write_response: stall,
            registers: stall,
        }
    }
}
