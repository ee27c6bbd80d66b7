//! What the runner asks of a device: transactions and times, never pins or cycles.

use std::time::Duration;

use crate::profile::Profile;
use crate::setup::{Connection, QpSetup, Region};

/// A device under test, fresh from reset, with all of its ports up.
///
/// Each vector gets a device of its own. The runner calls [`set_up`](Self::set_up) once, then
/// registers and fills memory, then plays the script. Any call may take simulated time; what the
/// device does meanwhile is kept for [`advance`](Self::advance) to return.
pub trait Device {
    /// What the device can do, and how it is configured.
    fn profile(&self) -> Profile;

    /// The simulated time, from any fixed origin.
    fn now(&self) -> Duration;

    /// Brings one QP to RTS.
    fn set_up(&mut self, qp: &QpSetup) -> Result<Connection, Fault>;

    /// Registers a region and returns it as granted: the device may change its address and key.
    fn register(&mut self, region: &Region) -> Result<Region, Fault>;

    /// Stores bytes in a registered region, as the host would. This is not an observation.
    fn fill_memory(&mut self, address: u64, bytes: &[u8]) -> Result<(), Fault>;

    /// Reads bytes from a registered region, as the host would.
    fn read_memory(&mut self, address: u64, length: usize) -> Result<Vec<u8>, Fault>;

    /// Posts a work request to the QP, and returns once the device has taken it.
    fn post(&mut self, work: &Work) -> Result<(), Fault>;

    /// Does this, and returns once it is in force. Only an action that a
    /// [`Capability`](crate::Capability) in the profile allows is ever asked for.
    fn act(&mut self, action: HostAction) -> Result<(), Fault> {
        Err(Fault(format!("the device cannot do {action:?}")))
    }

    /// Delivers an Ethernet frame, without FCS, and returns once its last byte is in the device.
    fn inject(&mut self, plane: u8, frame: &[u8]) -> Result<(), Fault>;

    /// Returns the oldest observation not yet returned, running until there is one.
    /// Returns `None` when there is none and [`now`](Self::now) has reached `deadline`.
    fn advance(&mut self, deadline: Duration) -> Result<Option<Observation>, Fault>;
}

/// Something outside the protocol went wrong, such as a lockstep mismatch. It fails the vector.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Fault(pub String);

/// What the controller, the driver or the cabling does while the QP runs. EVs are indices into
/// [`Connection::paths`], and ports count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HostAction {
    /// Denies this EV.
    DenyEv(u16),
    /// Allows it again.
    AllowEv(u16),
    /// Sends the peer one EV probe on this EV, with an id that has not been used.
    ProbeEv(u16),
    /// Denies this port.
    DenyPort(u8),
    /// Allows it again.
    AllowPort(u8),
    /// Takes this port's link down.
    PortDown(u8),
    /// Brings it back.
    PortUp(u8),
    /// Advertises this window, in units of 128 packets.
    SetMpr(u8),
    /// Puts this penalty in each SACK.
    SetPenalty(u8),
    /// Turns new packets away with this NACK reason: `NO_BITMAP` or `NO_RESOURCE`.
    Refuse(u8),
    /// Takes them again.
    Accept,
}

/// A work request. Each one asks for a completion.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Work {
    /// An RDMA Write, with or without an immediate.
    Write(Write),
    /// A receive for a WriteIMM to use up. It has no buffer (RSP-16).
    Receive {
        /// Comes back in the completion.
        wr_id: u64,
    },
}

/// An RDMA Write from a registered region.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Write {
    /// Comes back in the completion.
    pub wr_id: u64,
    /// Where the payload is read from.
    pub local_address: u64,
    /// The key of the region that holds the payload.
    pub lkey: u32,
    /// Bytes in the message.
    pub length: u32,
    /// Where the peer is to place the payload.
    pub remote_address: u64,
    /// The peer's key for that address.
    pub rkey: u32,
    /// Makes the message a WriteIMM.
    pub immediate: Option<u32>,
}

/// One thing that the device did.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Observation {
    /// When, on the clock of [`Device::now`].
    pub at: Duration,
    /// What.
    pub event: Event,
}

/// The things that a device is seen to do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    /// It sent a frame.
    Frame {
        /// The port that it left by, from 0.
        plane: u8,
        /// The Ethernet frame, without FCS.
        bytes: Vec<u8>,
    },
    /// It completed a work request.
    Completion(Completion),
    /// It reported that the QP went to ERROR.
    Qp(QpEvent),
    /// It wrote payload to host memory, and the host can now read it.
    MemoryWrite {
        /// The first byte written, in the addresses of [`Region`].
        address: u64,
        /// Bytes written.
        length: u32,
    },
}

/// The outcome of a work request.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Completion {
    /// The queue that the request was posted to.
    pub queue: Queue,
    /// The request's identifier.
    pub wr_id: u64,
    /// How it ended.
    pub status: Status,
    /// For a receive that succeeded, the length of the WriteIMM.
    pub byte_len: u32,
    /// For a receive that succeeded, the immediate.
    pub immediate: Option<u32>,
}

/// The two work queues of a QP.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Queue {
    /// Writes.
    Send,
    /// Receives.
    Receive,
}

/// A completion status: the value of verbs' `enum ibv_wc_status`, such as 0 for `SUCCESS`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Status(pub u8);

/// Why a QP went to ERROR, numbered as verbs' `enum ibv_event_type` (QP-4).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum QpEvent {
    /// `QP_FATAL`: any cause but the two below.
    Fatal = 1,
    /// `QP_REQ_ERR`: the peer sent an invalid request.
    InvalidRequest = 2,
    /// `QP_ACCESS_ERR`: the peer broke a key, a permission or a bound.
    AccessError = 3,
}
