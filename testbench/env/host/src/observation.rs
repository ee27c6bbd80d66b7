//! What a host sees its NIC do.

use mrc_model::ports::{Completion, Event, PostResult};

use crate::Frame;

/// One thing that the NIC did.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Observation {
    /// The cycle. For a result, completion or event, the first in which the NIC offered it.
    pub cycle: u64,
    /// What the NIC did.
    pub activity: Activity,
}

/// The things that a NIC is seen to do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Activity {
    /// The last beat of a frame left. Its TX credit has yet to be returned: see
    /// [`Host::return_credits`](crate::Host::return_credits).
    Sent(Frame),
    /// The NIC took or refused a work request.
    Result(PostResult),
    /// The NIC completed a work request.
    Completion(Completion),
    /// The NIC reported an event.
    Event(Event),
    /// A write by the NIC landed in memory.
    Written {
        /// The address of the first byte.
        address: u64,
        /// The bytes stored.
        bytes: Vec<u8>,
    },
    /// A write by the NIC touched a range of [`Memory::fail_writes`](crate::Memory::fail_writes).
    WriteFailed {
        /// The address of the first byte.
        address: u64,
        /// Bytes that were not stored.
        length: usize,
    },
}
