//! What a host gives a NIC: work requests, and the memory regions that they name.

/// A work request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Work {
    /// An RDMA Write, with or without an immediate.
    Write(Write),
    /// A receive for a WriteIMM to consume. It has no buffer (RSP-16), and always completes.
    Receive {
        /// The host's id for the request, which comes back in the completion.
        wr_id: u64,
    },
}

/// An RDMA Write from a registered region.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Write {
    /// The host's id for the request, which comes back in the completion.
    pub wr_id: u64,
    /// Whether the write has a completion even if it succeeds. A vector's writes all do.
    pub signalled: bool,
    /// Where the payload is read from.
    pub local_address: u64,
    /// The key of the region that holds the payload.
    pub lkey: u32,
    /// Bytes in the message.
    pub length: u32,
    /// Where the peer is to place the payload.
    pub remote_address: u64,
    /// The peer's key for `remote_address`.
    pub rkey: u32,
    /// The immediate, which makes the message a WriteIMM.
    pub immediate: Option<u32>,
}

/// A memory region. The local NIC may always read it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    /// The address of the region's first byte, as work requests and RETHs name it.
    pub address: u64,
    /// The region's size in bytes.
    pub length: u32,
    /// The region's key, both local and remote.
    pub key: u32,
    /// Whether the peer may write to the region.
    pub remote_write: bool,
}
