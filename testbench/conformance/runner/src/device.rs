//! The [`Device`] trait, through which the runner drives a NIC: in transactions and times, never
//! pins or cycles.

use std::time::Duration;

use mrc_profile::Profile;
use mrc_verbs::{Completion, QpEvent, Region, Work};

use crate::setup::{Connection, QpSetup};

/// A device under test, fresh from reset, with all of its ports up.
///
/// Each vector gets a device of its own. The runner calls [`set_up`](Self::set_up) once for
/// each QP, then registers and fills memory, then plays the script. Any call may take simulated
/// time; what the device does meanwhile is kept for [`advance`](Self::advance) to return.
pub trait Device {
    /// What the device can do, and how it is configured.
    fn profile(&self) -> Profile;

    /// The simulated time, from any fixed origin.
    fn now(&self) -> Duration;

    /// Brings one more QP to RTS, with EVs of its own and the use of every region. There are
    /// [`Profile::max_qps`] at most.
    fn set_up(&mut self, qp: &QpSetup) -> Result<Connection, Fault>;

    /// Registers a region and returns it as granted: the device may change its address and key.
    fn register(&mut self, region: &Region) -> Result<Region, Fault>;

    /// Stores bytes in a registered region, as the host would. This is not an observation.
    fn fill_memory(&mut self, address: u64, bytes: &[u8]) -> Result<(), Fault>;

    /// Reads bytes from a registered region, as the host would.
    fn read_memory(&mut self, address: u64, length: usize) -> Result<Vec<u8>, Fault>;

    /// Posts a work request to the first QP, and returns once the device has taken it.
    fn post(&mut self, work: &Work) -> Result<(), Fault>;

    /// Like [`post`](Self::post), for a later QP. QPs count from 0, in the order of their set-up.
    fn post_to(&mut self, qp: u8, work: &Work) -> Result<(), Fault> {
        Err(Fault(format!("the device cannot post {work:?} to QP {qp}")))
    }

    /// Performs a host action, and returns once it is in force. Only an action that a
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

/// What the controller, the driver or the cabling does while the first QP runs. EVs are indices
/// into [`Connection::paths`], and ports count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HostAction {
    /// Denies an EV, so that no packet uses it.
    DenyEv(u16),
    /// Allows a denied EV again.
    AllowEv(u16),
    /// Sends the peer one EV probe on this EV, with an id that has not been used.
    ProbeEv(u16),
    /// Denies a port, so that no packet leaves by it.
    DenyPort(u8),
    /// Allows a denied port again.
    AllowPort(u8),
    /// Takes this port's link down.
    PortDown(u8),
    /// Brings a port's link back up.
    PortUp(u8),
    /// Advertises this window, in units of 128 packets.
    SetMpr(u8),
    /// Puts this penalty in each SACK.
    SetPenalty(u8),
    /// Turns new packets away with this NACK reason: `NO_BITMAP` or `NO_RESOURCE`.
    Refuse(u8),
    /// Ends a [`Refuse`](Self::Refuse), so that new packets are accepted again.
    Accept,
}

/// An output of the device, with its time.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Observation {
    /// The time of the event, on the clock of [`Device::now`].
    pub at: Duration,
    /// What the device did.
    pub event: Event,
}

/// The outputs of a device that a vector can check.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    /// The device sent a frame.
    Frame {
        /// The port that the frame left by, from 0.
        plane: u8,
        /// The Ethernet frame, without FCS.
        bytes: Vec<u8>,
    },
    /// The device completed a work request.
    Completion(Completion),
    /// The device reported that the QP went to ERROR.
    Qp(QpEvent),
    /// The device wrote payload to host memory, and the host can now read it.
    MemoryWrite {
        /// The first byte written, in the addresses of [`Region`].
        address: u64,
        /// Bytes written.
        length: u32,
    },
}
