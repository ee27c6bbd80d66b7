//! What a packet must satisfy before a byte of it reaches memory (MRC table 6-14).

use mrc_wire::{Opcode, Syndrome};

use super::Responder;
use crate::packet::{Body, Request, Write};
use crate::regions::Regions;
use crate::{Bytes, Mtu};

const MAX_MESSAGE: u32 = 1 << 31;

impl Responder {
    /// The write in `request`, or the NAK that it earns.
    pub(super) fn check(&self, request: &Request, regions: &Regions) -> Result<Write, Syndrome> {
        let Body::Write(write) = request.body else {
            return Err(Syndrome::NAK_INVALID_REQUEST); // MRC table 6-14, RSP-10
        };
        let stash_is_full = self.buffer.stashed() >= self.settings.max_wimm_inflight.into();
        if !fits_its_message(request.bth.opcode, &write, self.settings.mtu)
            || write.immediate.is_some() && stash_is_full
        {
            return Err(Syndrome::NAK_INVALID_REQUEST);
        }
        // An empty write touches no memory, so its key and address mean nothing (MRC table 6-14,
        // RSP-9).
        let region = regions.holding(self.domain, write.reth.rkey, write.reth.va, write.payload);
        if write.payload > Bytes(0) && !region.is_some_and(|region| region.remote_write) {
            return Err(Syndrome::NAK_REMOTE_ACCESS);
        }
        Ok(write)
    }
}

/// Whether a message of `dmalen` bytes has a packet with this opcode and payload (MRC 6.2.2.2,
/// table 6-14, REQ-2, RSP-8).
fn fits_its_message(opcode: Opcode, write: &Write, mtu: Mtu) -> bool {
    let (payload, message, full) = (write.payload.0, write.reth.dmalen, mtu.bytes().0);
    message <= MAX_MESSAGE
        && match (opcode.is_first(), opcode.is_last()) {
            (true, true) => message <= full && payload == message,
            (true, false) => message > full && payload == full,
            (false, false) => message > 2 * full && payload == full,
            (false, true) => message > full && payload == (message - 1) % full + 1,
        }
}
