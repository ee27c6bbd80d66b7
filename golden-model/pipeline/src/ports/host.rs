//! What the host and the NIC send each other.

use mrc_protocol::bundle;
use mrc_registers::{CompletionStatus, EventKind, PostStatus, WorkOpcode};

bundle! {
    /// A work request. A receive uses only the first three fields.
    Work {
        /// What to do.
        opcode: u8 = 2 of WorkOpcode,
        /// The QP to post to.
        qpn: u32 = 24,
        /// Software's id for the request, which the result and the completion return.
        wr_id: u64 = 64,
        /// The request has a completion even if it succeeds.
        signalled: bool = 1,
        /// A WriteIMM asks for a solicited event.
        solicited: bool = 1,
        /// Where the payload is read.
        local_address: u64 = 64,
        /// The key of the region that holds the payload.
        lkey: u32 = 32,
        /// Bytes in the message.
        length: u32 = 32,
        /// Where the peer is to place the payload.
        remote_address: u64 = 64,
        /// The peer's key for `remote_address`.
        rkey: u32 = 32,
        /// The immediate of a WriteIMM.
        immediate: u32 = 32,
    }
}

bundle! {
    /// Whether a work request was taken.
    PostResult {
        /// Whether the request was queued, or why not.
        status: u8 = 3 of PostStatus,
        /// The request's QP.
        qpn: u32 = 24,
        /// The request's identifier.
        wr_id: u64 = 64,
    }
}

bundle! {
    /// The end of a work request.
    Completion {
        /// How the work request ended.
        status: u8 = 5 of CompletionStatus,
        /// The kind of work request.
        opcode: u8 = 2 of WorkOpcode,
        /// The work request's QP.
        qpn: u32 = 24,
        /// The work request's identifier.
        wr_id: u64 = 64,
        /// Bytes in the message.
        length: u32 = 32,
        /// For a receive, the immediate.
        immediate: u32 = 32,
        /// For a receive, the sender asked for an event.
        solicited: bool = 1,
    }
}

bundle! {
    /// A QP failed, one of its EVs changed state, or an endpoint frame arrived.
    Event {
        /// What happened.
        kind: u8 = 6 of EventKind,
        /// The QP concerned.
        qpn: u32 = 24,
        /// The EV concerned, by its index in the QP's profile.
        ev: u8 = 8,
        /// EV or endpoint events were dropped before this one.
        lost: bool = 1,
        /// A value whose meaning depends on `kind`.
        data: u32 = 32,
    }
}

bundle! {
    /// A read or write of host memory.
    MemoryRequest {
        /// The address of the first byte, at any alignment.
        address: u64 = 64,
        /// From 1 to 4096 bytes.
        length: u16 = 13,
    }
}

bundle! {
    /// The end of a write to host memory.
    WriteResponse {
        /// The write failed.
        error: bool = 1,
    }
}

bundle! {
    /// AXI4-Lite AW or AR.
    RegisterAddress {
        /// A byte address.
        address: u16 = 12,
    }
}

bundle! {
    /// AXI4-Lite W.
    RegisterWrite {
        /// The word.
        data: u32 = 32,
        /// The byte strobes, WSTRB.
        strobes: u8 = 4,
    }
}

bundle! {
    /// AXI4-Lite B.
    RegisterResponse {
        /// [`OKAY`] or [`SLVERR`].
        response: u8 = 2,
    }
}

bundle! {
    /// AXI4-Lite R.
    RegisterRead {
        /// The word.
        data: u32 = 32,
        /// [`OKAY`] or [`SLVERR`].
        response: u8 = 2,
    }
}

/// The AXI response to an access that was carried out.
pub const OKAY: u8 = 0;

/// The AXI response to an access that was refused.
pub const SLVERR: u8 = 2;
