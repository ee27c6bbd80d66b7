//! A frame's headers, and how far they can be trusted.

use std::net::IpAddr;
use std::time::Duration;

use mrc_wire::{Frame, Headers, ICRC_LEN, Icrc, Ip, Opcode, Part, Qpn, Transport};

use crate::{CapturedFrame, Dscps, FrameId};

/// A frame's number, and the sender that a finding about it would blame.
#[derive(Clone, Copy, Default)]
pub(crate) struct FrameOrigin {
    pub frame: FrameId,
    pub sender: Option<IpAddr>,
    /// A bench made the frame, so it is evidence and is not judged.
    pub is_stimulus: bool,
}

/// Where on its way a frame was seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CapturePoint {
    Sender,
    Between,
    Receiver,
}

/// How much of a packet was on the wire.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Body {
    Whole,
    /// The DSCP says that the packet is trimmed.
    Stub,
    /// The packet is shorter than its UDP length: trimmed under an unknown DSCP, or cut by a mirror
    /// port.
    Short,
    /// The iCRC is wrong.
    Damaged,
}

/// A parsed MRC frame, without its payload.
#[derive(Clone, Copy)]
pub(crate) struct Packet {
    pub origin: FrameOrigin,
    pub time: Duration,
    pub place: CapturePoint,
    pub headers: Headers,
    pub body: Body,
    /// Whether the iCRC was captured, and found right.
    pub is_verified: bool,
    /// False only if the packet has an IPv4 header whose checksum is wrong.
    pub ipv4_checksum_ok: bool,
    /// Bytes on the wire from the UDP header on.
    pub udp_bytes: usize,
    /// Bytes between the headers and the iCRC, pad included. Negative if the headers do not fit.
    pub padded_payload: i32,
    /// The BTH's byte of se, m, pad and tver, and its byte of AR, rtx, ts and reserved bits.
    pub bth_flags: [u8; 2],
    /// The bytes that the capture holds, and how many of them follow the packet.
    pub frame_len: usize,
    pub trailer: usize,
    /// The frame ends before its packet, and the capture does not say so. Its last bytes may be a
    /// trailer.
    pub is_cut_by_tap: bool,
}

impl Packet {
    pub fn new(
        captured: &CapturedFrame<'_>,
        frame: &Frame<'_>,
        origin: FrameOrigin,
        place: CapturePoint,
        dscp: &Dscps,
    ) -> Self {
        const FLAGS_AT: [usize; 2] = [1, 8];
        let (headers, layout) = (frame.headers, frame.layout());
        let (frame_len, packet_end) = (captured.bytes.len(), packet_end(frame));
        let wire_len = frame_len.saturating_add(captured.uncaptured);
        let udp_bytes = packet_end.min(wire_len).saturating_sub(layout.udp());
        let icrc = frame.icrc();
        let is_request = headers.bth.opcode.is_write() || headers.bth.opcode == Opcode::PROBE;
        let is_marked = dscp.is_trim(headers.dscp()) || dscp.is_trim(headers.ip.dscp());
        let is_short = udp_bytes < usize::from(headers.udp.length) && icrc != Icrc::Good;
        // A probe is too short to cut, and may have been only re-marked.
        let may_be_stub = is_request && (headers.bth.opcode.is_write() || icrc != Icrc::Good);
        let body = match icrc {
            _ if may_be_stub && is_marked && place != CapturePoint::Sender => Body::Stub,
            _ if is_request && is_short => Body::Short,
            Icrc::Absent if captured.uncaptured == 0 || packet_end > wire_len => Body::Short,
            Icrc::Bad { .. } => Body::Damaged,
            _ => Body::Whole,
        };
        let last_header = [Part::ImmDt, Part::Reth]
            .into_iter()
            .find_map(|part| layout.range(part));
        let header_bytes = last_header.map_or(0, |range| range.end - layout.udp());
        Self {
            origin,
            time: captured.time,
            place,
            headers,
            body,
            is_verified: icrc == Icrc::Good,
            ipv4_checksum_ok: frame.ipv4_checksum_ok(),
            udp_bytes,
            padded_payload: udp_bytes as i32 - (header_bytes + ICRC_LEN) as i32,
            bth_flags: FLAGS_AT.map(|at| captured.bytes[layout.bth() + at]),
            frame_len,
            trailer: frame_len.saturating_sub(packet_end),
            is_cut_by_tap: packet_end > wire_len,
        }
    }

    pub fn id(&self) -> FrameId {
        self.origin.frame
    }

    /// The payload length of a write.
    pub fn payload(&self) -> i64 {
        i64::from(self.padded_payload) - i64::from(self.headers.bth.pad())
    }

    /// Whether some of the packet's headers are missing.
    pub fn is_cut(&self) -> bool {
        matches!(self.headers.transport, Transport::Cut { .. })
    }

    /// Whether the snap length left out some of the packet's headers.
    pub fn is_snapped_in_headers(&self) -> bool {
        self.body == Body::Whole && self.is_cut() && !self.is_verified
    }

    pub fn is_reply(&self) -> bool {
        is_reply(self.headers.bth.opcode)
    }

    /// Whether the packet's PSN belongs to its connection. A probe's is not.
    pub fn has_psn(&self) -> bool {
        self.headers.bth.opcode != Opcode::PROBE
    }

    pub fn is_plain_roce(&self) -> bool {
        crate::is_plain_roce(self.headers.bth.opcode)
    }
}

/// The fields by which a NIC decides whether a frame is for it.
#[derive(Clone, Copy)]
pub(crate) struct Addressing {
    pub frame: FrameId,
    pub place: CapturePoint,
    /// The UDP destination port.
    pub port: u16,
    pub qpn: Qpn,
    pub pkey: u16,
    pub dscp: u8,
    pub has_segments_left: bool,
}

impl Addressing {
    const FULL_MEMBER: u16 = 0x8000;

    pub fn of(packet: &Packet) -> Self {
        let headers = &packet.headers;
        Self {
            frame: packet.id(),
            place: packet.place,
            port: headers.udp.dport,
            qpn: headers.bth.dqp,
            pkey: headers.bth.pkey,
            dscp: headers.dscp().get(),
            has_segments_left: headers.has_segments_left(),
        }
    }

    pub fn has_valid_pkey(&self) -> bool {
        self.pkey & !Self::FULL_MEMBER != 0
    }

    /// Whether two P_Keys are of one partition, and one of them is a full member.
    pub fn pkey_matches(&self, other: u16) -> bool {
        self.has_valid_pkey()
            && (self.pkey ^ other) & !Self::FULL_MEMBER == 0
            && (self.pkey | other) & Self::FULL_MEMBER != 0
    }
}

pub(crate) fn is_reply(opcode: Opcode) -> bool {
    matches!(
        opcode,
        Opcode::ACK | Opcode::SACK | Opcode::NACK | Opcode::ENDPOINT_RESPONSE
    )
}

/// Whether an opcode is of another transport service than MRC, whose top three bits are 110.
pub fn is_plain_roce(opcode: Opcode) -> bool {
    !opcode.has_mrc_prefix()
}

/// The offset at which the packet ends, by the smallest of its IP lengths.
fn packet_end(frame: &Frame<'_>) -> usize {
    let (headers, layout) = (&frame.headers, frame.layout());
    let inner = match headers.ip {
        Ip::V4(ip) => layout.ip() + usize::from(ip.total_len),
        Ip::V6(ip) => layout.udp() + usize::from(ip.payload_len),
    };
    let outer = layout.range(Part::Outer).zip(headers.srv6);
    let outer = outer.map_or(inner, |(at, srv6)| {
        at.end + usize::from(srv6.outer.payload_len)
    });
    inner.min(outer)
}
