//! The requests and replies that pass between a requester and a responder, without their Ethernet,
//! IP and UDP headers.

use mrc_wire::{
    Aeth, Bth, CcState, Entropy, Meth, NackReason, Neth, Opcode, Psn, Reth, Seth, Tseth,
};

use crate::{Bytes, Ev, Plane, Time};

/// The unit of `mpr`, the advertised `max_psn_range`, in packets (MRC table 6-1).
pub(crate) const MPR_UNIT: u32 = 128;

/// The unit of a SACK's `rcvd_bytes`, in bytes (MRC 8.3.1).
pub(crate) const RCVD_BYTES_UNIT: u32 = 256;

/// Whether two ends are in one partition, and at least one is a full member of it. Partition 0 is
/// the invalid key, which matches nothing.
pub(crate) fn pkeys_match(ours: u16, theirs: u16) -> bool {
    const FULL_MEMBER: u16 = 0x8000;
    let partition = ours & !FULL_MEMBER;
    partition != 0 && partition == theirs & !FULL_MEMBER && (ours | theirs) & FULL_MEMBER != 0
}

/// One packet of a write, as the requester issues it: with no payload read and no path chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Data {
    /// Whether the packet is the first, a middle, the last or the only one of its message.
    pub opcode: Opcode,
    /// The packet's sequence number.
    pub psn: Psn,
    /// The MSN and RQMSN of the packet's message.
    pub meth: Meth,
    /// Where the payload goes in the peer's memory.
    pub reth: Reth,
    /// The immediate, in the last packet of a WriteIMM.
    pub immediate: Option<u32>,
    /// Where the payload is read.
    pub local_address: u64,
    /// The key of the region that must hold the payload.
    pub lkey: u32,
    /// The length of the payload.
    pub payload: Bytes,
    /// The packet asks for a solicited event.
    pub solicited: bool,
    /// The AR bit: asks for a SACK on arrival, and for an ACK once no earlier packet is missing.
    pub ack_request: bool,
    /// The packet is a retransmission.
    pub rtx: bool,
    /// The EV of the last transmission, which a retransmission avoids (MRC 7.4.4, NACK-7).
    pub avoid: Option<Ev>,
    /// The requester waits for an [`Outcome`](crate::requester::Outcome). Only an ACK retry is
    /// untracked.
    pub tracked: bool,
}

/// A packet that has reached a responder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Request {
    /// The base transport header.
    pub bth: Bth,
    /// What follows the BTH.
    pub body: Body,
    /// The UDP length, which trimming leaves as it was (MRC 7.5.5.2, TRIM-3).
    pub udp_length: u16,
    /// The entropy of the path that the packet took.
    pub entropy: Entropy,
    /// A switch marked the packet with ECN.
    pub marked: bool,
    /// When the packet was sent, if it has a timestamp.
    pub timestamp: Option<Tseth>,
    /// When the packet arrived.
    pub arrival: Time,
    /// The plane on which the packet arrived.
    pub plane: Plane,
    /// The RX buffer had no room for the payload.
    pub no_buffer: bool,
}

/// The kinds of request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Body {
    /// A whole packet of a write.
    Write(Write),
    /// The headers that a switch left of a write's packet (MRC 7.5.3, TRIM-1).
    Trimmed {
        /// The last switch trimmed it, so another path would have fared no better.
        last_hop: bool,
    },
    /// A reliability probe.
    Probe {
        /// The probe's id, which the SACK returns.
        id: u16,
    },
    /// An opcode that MRC does not have.
    Unsupported,
}

/// What the responder needs of a whole packet of a write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Write {
    /// Where the payload goes.
    pub reth: Reth,
    /// The immediate, in the last packet of a WriteIMM.
    pub immediate: Option<u32>,
    /// The length of the payload.
    pub payload: Bytes,
}

/// A timestamp that may be finished only as its frame leaves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Timestamp {
    /// The timestamp, without the time of leaving.
    pub value: u16,
    /// The time of leaving is still to be added.
    pub stamped: bool,
}

impl Timestamp {
    /// Reflects the timestamp that a request was `sent` with. With `service_time`, the time that
    /// the request spends in this NIC is added, unless the timestamp is in the sender's own units
    /// (MRC 7.5.5.8, CC-21).
    pub fn reflect(sent: Option<Tseth>, arrival: Time, service_time: bool) -> Self {
        let sent = sent.unwrap_or_default();
        let stamped = service_time && !sent.tsr();
        let arrival = if stamped { arrival.timestamp() } else { 0 };
        Self {
            value: sent.tx_timestamp.wrapping_sub(arrival),
            stamped,
        }
    }

    /// What a frame that leaves at `now` carries.
    pub fn at(self, now: Time) -> u16 {
        self.value
            .wrapping_add(if self.stamped { now.timestamp() } else { 0 })
    }
}

/// What a SACK or NACK reflects of its request, so that the requester knows which transmission it
/// concerns (MRC 7.5.2.3, 7.5.3).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Echo {
    /// The request's path.
    pub entropy: Entropy,
    /// The request was a retransmission.
    pub rtx: bool,
    /// The request's timestamp.
    pub timestamp: Timestamp,
}

impl Request {
    /// This request as it arrives if a switch before the last trims it (MRC 7.5.3, TRIM-1).
    pub fn trimmed(self) -> Self {
        let body = Body::Trimmed { last_hop: false };
        Self { body, ..self }
    }

    /// What a reply reflects of this request. See [`Timestamp::reflect`] for `service_time`.
    pub fn echo(&self, service_time: bool) -> Echo {
        Echo {
            entropy: self.entropy,
            rtx: self.bth.rtx(),
            timestamp: Timestamp::reflect(self.timestamp, self.arrival, service_time),
        }
    }
}

/// A responder's answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reply {
    /// A SACK: what has arrived. The framer adds the QP numbers and the echo to the headers.
    Sack(Seth, CcState, Echo),
    /// A NACK: one packet was not taken.
    Nack(Nack),
    /// A transport ACK or NAK: how the messages up to a PSN ended.
    Ack(Psn, Aeth),
}

/// The refusal of one packet (MRC 7.5.3).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Nack {
    /// Why the packet was refused.
    pub reason: NackReason,
    /// The packet's PSN.
    pub psn: Psn,
    /// Tells the requester which transmission was refused.
    pub echo: Echo,
    /// A trimmed packet's UDP length, which the NACK sends as its own (MRC 7.5.5.6, NACK-4).
    pub udp_length: Option<u16>,
}

impl Nack {
    /// The header of this NACK as it leaves at `now`, with no QP numbers yet.
    pub fn neth(&self, now: Time) -> Neth {
        Neth {
            entropy: self.echo.entropy,
            tx_timestamp: self.echo.timestamp.at(now),
            ..Neth::new(self.reason, self.psn)
        }
    }
}

/// Whether the `entropy` that a SACK or NACK returns can be that of a packet from `udp_port`. Peers
/// differ in the order of its halves (MRC 9.1, table 9-1, A-16), and a switch may rewrite a flow
/// label.
pub(crate) fn reflects_port(entropy: Entropy, udp_port: u16) -> bool {
    [entropy.get() >> 16, entropy.get() & 0xFFFF].contains(&udp_port.into())
}
