//! The parser takes every sound frame from a QP's peer, and gives the right cause for any other.

use std::net::IpAddr;

use mrc_registers::{Code, RxVerdict, map};
use mrc_wire::{Erth, Frame, Headers, Icrc, Opcode, Qpn, Transport};

use crate::registers::Registers;
use crate::routes::own_address;
use crate::violation::{Checked, require};

pub(crate) const MAX_FRAME_BYTES: usize = 4608;
const FIXED_PORTS: [u16; 2] = [4791, 4971];

/// What a frame's QP number leads to.
#[derive(Clone, Copy)]
pub(crate) enum Addressee {
    /// A command may be changing that.
    Unsure,
    NoSlot,
    NoPeer,
    Peer(IpAddr),
}

/// The verdict on a frame, if its QP is ready for it and its queue has room.
pub(crate) fn verdict_on(frame: &Frame<'_>, is_trimmed: bool, registers: &Registers) -> RxVerdict {
    let headers = &frame.headers;
    let (opcode, port, destination) = (headers.bth.opcode, headers.udp.dport, headers.ip.dst());
    let is_ours = (FIXED_PORTS.contains(&port) || u32::from(port) == registers.get(map::UDP_PORT))
        && destination == own_address(destination, registers)
        && !headers.has_segments_left();
    let is_intact = || frame.udp_bytes().is_multiple_of(4) && frame.icrc() == Icrc::Good;
    match opcode {
        _ if !is_ours => RxVerdict::NotOurs,
        _ if !is_trimmed && !is_intact() => RxVerdict::BadIcrc,
        _ if !frame.ipv4_checksum_ok() => RxVerdict::BadChecksum,
        _ if !opcode.is_for_mrc() => RxVerdict::WrongOpcode,
        _ if is_malformed(frame, is_trimmed) => RxVerdict::Malformed,
        Opcode::ENDPOINT_REQUEST if !can_be_answered(headers) => RxVerdict::WrongSource,
        Opcode::ENDPOINT_REQUEST | Opcode::ENDPOINT_RESPONSE => RxVerdict::Endpoint,
        Opcode::SACK | Opcode::NACK | Opcode::ACK => RxVerdict::Feedback,
        _ => RxVerdict::Request,
    }
}

fn is_malformed(frame: &Frame<'_>, is_trimmed: bool) -> bool {
    let Headers { udp, bth, .. } = &frame.headers;
    let has_true_length = usize::from(udp.length) == frame.udp_bytes();
    let is_whole = frame.payload().is_some() && (has_true_length || bth.opcode == Opcode::NACK);
    let endpoint_op = match frame.headers.transport {
        Transport::EndpointRequest(erth) => Some(erth.op()),
        Transport::EndpointResponse(eeth) => Some(eeth.op()),
        _ => None,
    };
    bth.tver() != 0
        || !(is_trimmed || is_whole)
        || endpoint_op.is_some_and(|op| op > Erth::EV_PROBE || bth.dqp != Qpn::ENDPOINT)
}

fn can_be_answered(headers: &Headers) -> bool {
    let source = headers.ip.src();
    let is_broadcast = matches!(source, IpAddr::V4(it) if it.is_broadcast());
    !(source.is_unspecified()
        || source.is_multicast()
        || is_broadcast
        || headers.eth.src.is_group())
}

/// Checks the verdict on a frame from `source`, whose bytes call for `due`.
pub(crate) fn check(
    verdict: Option<RxVerdict>,
    due: RxVerdict,
    source: Option<IpAddr>,
    addressee: Addressee,
) -> Checked {
    use RxVerdict::*;
    let allowed: &[RxVerdict] = match (due, addressee) {
        // With these the trace names no QP.
        _ if matches!(verdict, Some(Disabled | BadFrame | Oversize | NotMrc)) => &[due],
        (Request | Feedback, Addressee::Unsure) => {
            &[due, Overflow, UnknownQp, NotConnected, WrongSource]
        }
        (Request | Feedback, Addressee::NoSlot) => &[UnknownQp],
        (Request | Feedback, Addressee::NoPeer) => &[NotConnected],
        (Request | Feedback, Addressee::Peer(peer)) if Some(peer) != source => &[WrongSource],
        (Request | Feedback | Endpoint, _) => &[due, Overflow],
        _ => &[due],
    };
    require!(
        Frames,
        verdict.is_some_and(|it| allowed.contains(&it)),
        "gives a frame the verdict {}, not {}",
        verdict.map_or("of no name", Code::name),
        allowed[0].name()
    );
    Ok(())
}
