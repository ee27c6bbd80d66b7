//! Gathers each frame, gives its verdict, and hands it to the requester or the responder.

use std::net::IpAddr;

use mrc_protocol::packet::{Body, Request, Write};
use mrc_protocol::{Bytes, Plane};
use mrc_registers::RxVerdict;
use mrc_wire::{
    ALTERNATE_PORT, Dscp, Erth, Frame, Headers, Icrc, Opcode, Qpn, ROCE_PORT, Transport, Tseth,
};

use super::{Settings, Shared};
use crate::Inputs;
use crate::event_queue::{NO_BLOCKS, REQUESTER, RESPONDER, SPRAYER};
use crate::messages::{
    Buffered, EndpointRequest, EndpointResponse, Feedback, Peer, QpId, RxEndpointFrame, Slot,
};
use crate::parts::{Cycle, FrameRing, MAX_FRAME_BYTES, Queue, copy_lanes};
use crate::ports::{RxBeat, RxParserTrace};
use crate::queues::Queues;

/// Cycles from a beat's entering to its leaving.
const LATENCY: Cycle = 8;
/// Cycles from the lookup of a frame's peer to its verdict.
const PEER_LATENCY: Cycle = 4;

/// What is known of a frame before its bytes are looked at.
#[derive(Clone, Copy, Debug, Default)]
struct Reception {
    enabled: bool,
    has_buffer: bool,
    beats: usize,
    /// Where the frame's bytes lie in the frame ring.
    start: usize,
    length: usize,
    oversize: bool,
    bad: bool,
    plane: Plane,
}

/// The parser. It gathers beats as they enter its pipeline; only a frame's first and last beat have
/// any effect as they leave.
#[derive(Clone, Debug)]
pub struct RxParser {
    ring: FrameRing,
    /// The frame whose beats are entering.
    entering: Reception,
    first_beats: Queue<()>,
    last_beats: Queue<Reception>,
    /// The RX buffer had room for the longest frame when the latest first beat left.
    has_buffer: bool,
    /// Each slot's peer, once the QP has reached RTR.
    peers: Vec<Option<Peer>>,
}

/// Tells the parser of a command that the responder takes in this cycle.
pub(super) fn set_peer(slot: Slot, peer: Option<Peer>, shared: &Shared, queues: &mut Queues) {
    let pushed = shared.clock.cycle + PEER_LATENCY;
    queues.peers.push(pushed, (slot, peer));
    queues.wakeups.wake(pushed + 1, NO_BLOCKS);
}

impl RxParser {
    pub fn new() -> Self {
        Self {
            ring: FrameRing::new(),
            entering: Reception::default(),
            first_beats: Queue::new(1),
            last_beats: Queue::new(1),
            has_buffer: false,
            peers: Vec::new(),
        }
    }

    #[inline]
    pub fn step(&mut self, shared: &Shared, queues: &mut Queues) {
        let cycle = shared.clock.cycle;
        if self.first_beats.pop(cycle).is_some() {
            let buffer = &queues.rx_buffer;
            self.has_buffer = buffer.has_free(buffer.words(MAX_FRAME_BYTES));
        }
        if let Some((slot, peer)) = queues.peers.pop(cycle) {
            match self.peers.get_mut(usize::from(slot)) {
                Some(known) => *known = peer,
                None => self.peers.push(peer),
            }
        }
        if self.last_beats.has_entry(cycle) {
            self.leave(shared, queues);
        }
    }

    #[inline]
    pub fn take_beat(&mut self, shared: &Shared, queues: &mut Queues, inputs: &Inputs) {
        let Some(RxBeat { beat, plane, bad }) = &inputs.rx else {
            return;
        };
        let (pushed, width) = (shared.clock.cycle + LATENCY - 1, shared.config.beat_bytes);
        let frame = &mut self.entering;
        if frame.beats == 0 {
            if self.last_beats.is_empty() {
                self.ring.restart();
            }
            (frame.enabled, frame.start) = (shared.settings.enabled, self.ring.start());
            self.first_beats.push(pushed, ());
            queues.wakeups.wake(pushed + 1, NO_BLOCKS);
        }
        frame.beats = frame.beats.saturating_add(1);
        let kept = if beat.last {
            beat.bytes().len().min(width)
        } else {
            width
        };
        frame.oversize |= frame.length + kept > MAX_FRAME_BYTES;
        if !frame.oversize {
            copy_lanes(
                &mut self.ring[frame.start + frame.length..],
                &beat.data,
                width,
            );
            frame.length += kept;
        }
        if beat.last {
            frame.bad = *bad;
            frame.plane = Plane(plane & (shared.config.planes - 1) as u8);
            self.ring.commit(frame.length);
            self.last_beats.push(pushed, std::mem::take(frame));
            queues.wakeups.wake(pushed + 2, NO_BLOCKS);
        }
    }

    #[inline(never)]
    fn leave(&mut self, shared: &Shared, queues: &mut Queues) {
        let cycle = shared.clock.cycle;
        if let Some(mut reception) = self.last_beats.pop(cycle) {
            reception.has_buffer = self.has_buffer;
            let bytes = &self.ring[reception.start..][..reception.length];
            let trace = judge(bytes, &reception, &self.peers, shared, queues);
            queues.trace.at(cycle).rx_parser = Some(trace);
        }
    }
}

fn judge(
    bytes: &[u8],
    reception: &Reception,
    peers: &[Option<Peer>],
    shared: &Shared,
    queues: &mut Queues,
) -> RxParserTrace {
    let unread = |verdict| RxParserTrace {
        verdict: verdict as u8,
        ..RxParserTrace::default()
    };
    if !reception.enabled {
        return unread(RxVerdict::Disabled);
    } else if reception.bad {
        return unread(RxVerdict::BadFrame);
    } else if reception.oversize {
        return unread(RxVerdict::Oversize);
    }
    let Ok(frame) = Frame::parse(bytes) else {
        return unread(RxVerdict::NotMrc);
    };

    let (bth, layout) = (frame.headers.bth, frame.layout());
    let icrc_ok = (layout.end() - layout.ip()).is_multiple_of(4) && frame.icrc() == Icrc::Good;
    let trim = trim(&frame.headers, &shared.settings);
    let verdict = if !is_ours(&frame.headers, &shared.settings) {
        RxVerdict::NotOurs
    } else if trim.is_none() && !icrc_ok {
        RxVerdict::BadIcrc
    } else if !frame.ipv4_checksum_ok() {
        RxVerdict::BadChecksum
    } else if !bth.opcode.is_for_mrc() {
        RxVerdict::WrongOpcode
    } else if bth.tver() != 0 || trim.is_none() && !fits_its_lengths(&frame) {
        RxVerdict::Malformed
    } else if let Some(endpoint) = endpoint(&frame.headers, reception.plane, shared) {
        dispatch_endpoint(endpoint, bth.dqp, shared.clock.cycle, queues)
    } else if let Some(slot) = shared.slot(bth.dqp) {
        match peers[usize::from(slot)] {
            None => RxVerdict::NotConnected,
            Some(peer) if peer.address != frame.headers.ip.src() => RxVerdict::WrongSource,
            Some(peer) => dispatch(slot, peer, &frame, trim, reception, shared, queues),
        }
    } else {
        RxVerdict::UnknownQp
    };
    RxParserTrace {
        verdict: verdict as u8,
        opcode: bth.opcode.0,
        qpn: bth.dqp.get(),
        psn: bth.psn.get(),
        icrc_ok,
        trimmed: trim.is_some(),
    }
}

fn is_ours(headers: &Headers, settings: &Settings) -> bool {
    [ROCE_PORT, ALTERNATE_PORT, settings.udp_port].contains(&headers.udp.dport)
        && !headers.has_segments_left()
        && match headers.ip.dst() {
            IpAddr::V4(dst) => dst == settings.ipv4,
            IpAddr::V6(dst) => dst == settings.ipv6,
        }
}

/// A NACK may carry the UDP length of the packet that it answers (NACK-4).
fn fits_its_lengths(frame: &Frame) -> bool {
    let Headers { udp, bth, .. } = frame.headers;
    frame.payload().is_some()
        && (bth.opcode == Opcode::NACK || usize::from(udp.length) == frame.udp_bytes())
}

/// Whether an answer to `request` would go to one node.
fn can_be_answered(request: &EndpointRequest) -> bool {
    let source = request.source;
    let is_broadcast = matches!(source, IpAddr::V4(source) if source.is_broadcast());
    !(source.is_unspecified() || source.is_multicast() || is_broadcast || request.mac.is_group())
}

/// The body of a write whose DSCP says that it was trimmed (TRIM-2). Of any other frame, the iCRC
/// tells whether it is whole.
fn trim(headers: &Headers, settings: &Settings) -> Option<Body> {
    if !headers.bth.opcode.is_write() {
        return None;
    }
    let says_trimmed =
        |dscp: &Dscp| [settings.dscp_trimmed, settings.dscp_trimmed_lasthop].contains(dscp);
    let outermost = [headers.dscp(), headers.ip.dscp()]
        .into_iter()
        .find(says_trimmed)?;
    Some(Body::Trimmed {
        last_hop: outermost != settings.dscp_trimmed,
    })
}

fn dispatch(
    slot: Slot,
    peer: Peer,
    frame: &Frame,
    trim: Option<Body>,
    reception: &Reception,
    shared: &Shared,
    queues: &mut Queues,
) -> RxVerdict {
    let (cycle, headers) = (shared.clock.cycle, &frame.headers);
    let qp = QpId {
        slot,
        generation: peer.generation,
    };
    if let Some(feedback) = feedback(headers) {
        if !queues.feedback.has_room(cycle) {
            return RxVerdict::Overflow;
        }
        queues.feedback.push(cycle, (qp, feedback));
        queues.wakeups.wake(cycle + 1, REQUESTER);
        return RxVerdict::Feedback;
    }

    let payload = frame.payload().unwrap_or_default();
    let length = Bytes(payload.len() as u32);
    let body = trim.unwrap_or(match headers.transport {
        Transport::Write(write) => Body::Write(Write {
            reth: write.reth,
            immediate: write.immdt.map(|immdt| immdt.value),
            payload: length,
        }),
        Transport::Probe(peth) => Body::Probe { id: peth.probe_id },
        _ => Body::Unsupported,
    });
    let needs_buffer = matches!(body, Body::Write(_)) && !payload.is_empty();
    let has_room = queues.requests.has_room(cycle);
    let no_buffer =
        matches!(body, Body::Write(_)) && !has_room || needs_buffer && !reception.has_buffer;
    let request = Request {
        bth: headers.bth,
        body,
        udp_length: headers.udp.length,
        entropy: headers.entropy(peer.entropy_order),
        marked: headers.congestion_experienced(),
        timestamp: timestamp(&headers.transport),
        arrival: shared.clock.now,
        plane: reception.plane,
        no_buffer,
    };
    if trim.is_some() || no_buffer {
        if !queues.stubs.has_room(cycle) {
            return RxVerdict::Overflow;
        }
        queues.stubs.push(cycle, (qp, request));
    } else if has_room {
        let buffered = needs_buffer.then(|| {
            queues.rx_buffer.reserve(reception.beats);
            queues.rx_buffer.write(payload);
            Buffered {
                words: reception.beats,
                payload: length,
            }
        });
        queues.requests.push(cycle, (qp, request, buffered));
    } else {
        return RxVerdict::Overflow;
    }
    queues.wakeups.wake(cycle + 1, RESPONDER);
    RxVerdict::Request
}

fn dispatch_endpoint(
    frame: RxEndpointFrame,
    dqp: Qpn,
    cycle: Cycle,
    queues: &mut Queues,
) -> RxVerdict {
    let (RxEndpointFrame::Request(EndpointRequest { op, .. })
    | RxEndpointFrame::Response(EndpointResponse { op, .. })) = frame;
    if dqp != Qpn::ENDPOINT || op > Erth::EV_PROBE {
        RxVerdict::Malformed
    } else if matches!(&frame, RxEndpointFrame::Request(request) if !can_be_answered(request)) {
        RxVerdict::WrongSource
    } else if queues.endpoint.has_room(cycle) {
        queues.endpoint.push(cycle, frame);
        queues.wakeups.wake(cycle + 1, SPRAYER);
        RxVerdict::Endpoint
    } else {
        RxVerdict::Overflow
    }
}

fn endpoint(headers: &Headers, plane: Plane, shared: &Shared) -> Option<RxEndpointFrame> {
    let (id, arrival) = (headers.bth.psn.get() as u16, shared.clock.now);
    match headers.transport {
        Transport::EndpointRequest(erth) => Some(RxEndpointFrame::Request(EndpointRequest {
            op: erth.op(),
            id,
            mask: erth.port_status_mask,
            timestamp: timestamp(&headers.transport),
            arrival,
            plane,
            mac: headers.eth.src,
            source: headers.ip.src(),
            udp_port: headers.udp.sport,
            destination_port: headers.udp.dport,
            flow_label: headers.ip.flow_label() as u16,
            pkey: headers.bth.pkey,
        })),
        Transport::EndpointResponse(eeth) => Some(RxEndpointFrame::Response(EndpointResponse {
            op: eeth.op(),
            id,
            round_trip: arrival.timestamp().wrapping_sub(eeth.tx_timestamp),
            plane,
        })),
        _ => None,
    }
}

fn feedback(headers: &Headers) -> Option<Feedback> {
    match headers.transport {
        Transport::Sack(seth, cc_state) => Some(Feedback::Sack {
            seth,
            cc_state,
            rtx: headers.bth.rtx(),
        }),
        Transport::Nack(neth) => Some(Feedback::Nack {
            neth,
            rtx: headers.bth.rtx(),
        }),
        Transport::Ack(aeth) => Some(Feedback::Ack(headers.bth, aeth)),
        _ => None,
    }
}

fn timestamp(transport: &Transport) -> Option<Tseth> {
    let tseth = match *transport {
        Transport::Probe(peth) => Tseth {
            tx_timestamp: peth.tx_timestamp,
            format: peth.format,
        },
        Transport::EndpointRequest(erth) => Tseth {
            tx_timestamp: erth.tx_timestamp,
            format: erth.format,
        },
        _ => transport.tseth()?,
    };
    (tseth.ftype() == Tseth::FTYPE_TIMESTAMP).then_some(tseth)
}
