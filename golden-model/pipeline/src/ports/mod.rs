//! The pins of `mrc_nic`. A channel is `Some` in a cycle in which its valid is high.

mod beat;
mod host;
pub mod state_trace;
mod trace;

pub use beat::{Beat, MAX_BEAT_BYTES, ReadBeat, RxBeat, TxBeat};
pub use host::*;
pub use mrc_protocol::signal::{Bundle, Signal, bit_field};
pub use state_trace::StateTrace;
pub use trace::*;

/// What the NIC is given in one cycle. The default offers nothing and takes nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Inputs {
    /// The MACs take a TX beat.
    pub tx_ready: bool,
    /// Bit n: plane n is up.
    pub port_up: u8,
    /// Bit n: the MAC of plane n has drained one frame.
    pub tx_credit: u8,
    /// A beat from the network, which the NIC always takes.
    pub rx: Option<RxBeat>,
    /// A work request.
    pub work: Option<Work>,
    /// The host takes a result.
    pub result_ready: bool,
    /// The host takes a completion.
    pub completion_ready: bool,
    /// The host takes an event.
    pub event_ready: bool,
    /// Memory takes a read request.
    pub read_request_ready: bool,
    /// Data for the oldest read, which the NIC always takes.
    pub read_data: Option<ReadBeat>,
    /// Memory takes a write request.
    pub write_request_ready: bool,
    /// Memory takes a beat of write data.
    pub write_data_ready: bool,
    /// The end of the oldest write, which the NIC always takes.
    pub write_response: Option<WriteResponse>,
    /// AXI4-Lite AW.
    pub aw: Option<RegisterAddress>,
    /// AXI4-Lite W.
    pub w: Option<RegisterWrite>,
    /// AXI4-Lite BREADY.
    pub b_ready: bool,
    /// AXI4-Lite AR.
    pub ar: Option<RegisterAddress>,
    /// AXI4-Lite RREADY.
    pub r_ready: bool,
}

/// The values of the NIC's output ports in one cycle.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outputs {
    /// A beat for the network.
    pub tx: Option<TxBeat>,
    /// The NIC takes a work request.
    pub work_ready: bool,
    /// The answer to a work request.
    pub result: Option<PostResult>,
    /// A completion.
    pub completion: Option<Completion>,
    /// An event.
    pub event: Option<Event>,
    /// A read of host memory.
    pub read_request: Option<MemoryRequest>,
    /// A write to host memory.
    pub write_request: Option<MemoryRequest>,
    /// Data for the oldest write, which may come before that write's request is taken.
    pub write_data: Option<Beat>,
    /// AXI4-Lite AWREADY.
    pub aw_ready: bool,
    /// AXI4-Lite WREADY.
    pub w_ready: bool,
    /// AXI4-Lite B.
    pub b: Option<RegisterResponse>,
    /// AXI4-Lite ARREADY.
    pub ar_ready: bool,
    /// AXI4-Lite R.
    pub r: Option<RegisterRead>,
    /// The trace ports.
    pub trace: Trace,
    /// The state trace ports, which show nothing until [`Engine::trace_state`] turns them on.
    ///
    /// [`Engine::trace_state`]: crate::Engine::trace_state
    pub state: StateTrace,
}
