//! What the checker keeps of a write packet, to compare it with its copies and its neighbours.

use mrc_wire::{Opcode, Transport};

use crate::FrameId;
use crate::packet::{Body, Packet};

/// The fields that every transmission of a write packet has in common.
#[derive(Clone, Copy)]
pub(super) struct WriteFields {
    pub frame: FrameId,
    pub opcode: Opcode,
    pub msn: u16,
    pub rqmsn: u16,
    pub va: u64,
    pub rkey: u32,
    pub dmalen: u32,
    pub immediate: Option<u32>,
    pub payload: i64,
}

impl WriteFields {
    /// `None` unless the packet is a whole write.
    pub fn of(packet: &Packet) -> Option<Self> {
        let (Transport::Write(write), Body::Whole) = (&packet.headers.transport, packet.body)
        else {
            return None;
        };
        Some(Self {
            frame: packet.id(),
            opcode: packet.headers.bth.opcode,
            msn: write.meth.msn,
            rqmsn: write.meth.rqmsn,
            va: write.reth.va,
            rkey: write.reth.rkey,
            dmalen: write.reth.dmalen,
            immediate: write.immdt.map(|immdt| immdt.value),
            payload: packet.payload(),
        })
    }

    /// The first field in which the two differ.
    pub fn difference(&self, other: &Self) -> Option<&'static str> {
        let fields = [
            ("bth.opcode", self.opcode == other.opcode),
            ("meth.msn", self.msn == other.msn),
            (
                "meth.rqmsn",
                self.rqmsn == other.rqmsn || self.immediate.is_none(),
            ),
            ("reth.va", self.va == other.va),
            ("reth.rkey", self.rkey == other.rkey),
            ("reth.dmalen", self.dmalen == other.dmalen),
            ("immdt.value", self.immediate == other.immediate),
            ("payload.len", self.payload == other.payload),
        ];
        fields
            .into_iter()
            .find(|(_, is_same)| !is_same)
            .map(|(name, _)| name)
    }
}

/// What a packet inherits from the unbroken run of PSNs before it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct MessageContext {
    /// The packet's place in its message, from 0.
    pub index: Option<u32>,
    /// An earlier packet of its message that has another RQMSN.
    pub other_rqmsn: Option<FrameId>,
    /// The latest WriteIMM, this packet's included.
    pub last_immediate: Option<(u16, FrameId)>,
}
