//! What a requester and a responder say to each other, without the envelope.

use mrc_wire::{Aeth, Bth, CcState, Entropy, Meth, NackReason, Opcode, Psn, Reth, Seth, Tseth};

use crate::{Bytes, Ev, Plane, Time};

/// The unit of an advertised window, the MPR, in packets.
pub(crate) const MPR_UNIT: u32 = 128;

/// The unit of a SACK's count of received bytes.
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
    /// Its place in its message.
    pub opcode: Opcode,
    /// Its place among all the QP's packets.
    pub psn: Psn,
    /// Its message's numbers.
    pub meth: Meth,
    /// Where its payload goes.
    pub reth: Reth,
    /// The immediate, in the last packet of a WriteIMM.
    pub immediate: Option<u32>,
    /// Where its payload is read.
    pub local_address: u64,
    /// The key of the region that must hold its payload.
    pub lkey: u32,
    /// The length of its payload.
    pub payload: Bytes,
    /// It asks for a solicited event.
    pub solicited: bool,
    /// AR: it asks for a SACK on arrival, and for an ACK once nothing before it is missing.
    pub ack_request: bool,
    /// It has been on the wire before.
    pub rtx: bool,
    /// The path that failed it last time (NACK-7).
    pub avoid: Option<Ev>,
    /// The requester waits to hear what became of it.
    pub tracked: bool,
}

/// A packet that has reached a responder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Request {
    /// Its BTH.
    pub bth: Bth,
    /// What follows that.
    pub body: Body,
    /// Its UDP length, which trimming leaves as it was (TRIM-3).
    pub udp_length: u16,
    /// The path that it took.
    pub entropy: Entropy,
    /// A switch marked it with ECN.
    pub marked: bool,
    /// When it was sent, if it says so.
    pub timestamp: Option<Tseth>,
    /// When it arrived.
    pub arrival: Time,
    /// Where it arrived.
    pub plane: Plane,
    /// There was no room for its payload.
    pub no_buffer: bool,
}

/// The kinds of request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Body {
    /// A whole packet of a write.
    Write(Write),
    /// What a switch left of one.
    Trimmed {
        /// It was the last switch, which every path shares.
        last_hop: bool,
    },
    /// A reliability probe.
    Probe {
        /// Comes back in the SACK.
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
    /// What is known so far.
    pub value: u16,
    /// The time of leaving is still to be added.
    pub stamped: bool,
}

impl Timestamp {
    /// Gives back what a request was `sent` with. With `service_time`, the time that it spends in
    /// this NIC is added, unless the timestamp is in the sender's own units (CC-21).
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

/// What a SACK or NACK gives back of its request, so the requester knows which try it concerns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Echo {
    /// The request's path.
    pub entropy: Entropy,
    /// It was a retransmission.
    pub rtx: bool,
    /// Its timestamp.
    pub timestamp: Timestamp,
}

impl Request {
    /// What a reply gives back of it. See [`Timestamp::reflect`] for `service_time`.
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
    /// What has arrived. The framer adds the QP numbers and the echo to the headers.
    Sack(Seth, CcState, Echo),
    /// One packet was not taken.
    Nack(Nack),
    /// A transport ACK or NAK: how the messages up to a PSN ended.
    Ack(Psn, Aeth),
}

/// The refusal of one packet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Nack {
    /// Why.
    pub reason: NackReason,
    /// Which packet.
    pub psn: Psn,
    /// Which try.
    pub echo: Echo,
    /// A trimmed packet's UDP length, which the NACK sends as its own (NACK-4).
    pub udp_length: Option<u16>,
}

/// Whether the `entropy` that a SACK or NACK returns can be that of a packet from `udp_port`. Peers
/// differ in the order of its halves, and a switch may rewrite a flow label.
pub(crate) fn reflects_port(entropy: Entropy, udp_port: u16) -> bool {
    [entropy.get() >> 16, entropy.get() & 0xFFFF].contains(&udp_port.into())
}
