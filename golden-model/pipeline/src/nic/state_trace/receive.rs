//! The messages of the receive path, as the state trace shows them.

use std::net::IpAddr;

use mrc_protocol::packet::{Body, Echo, Reply, Request};
use mrc_registers::CompletionStatus;
use mrc_wire::{Aeth, CcState, Erth, Opcode, Psn, Seth};

use crate::messages::*;
use crate::ports::state_trace::*;

pub fn feedback(&(qp, feedback): &(QpId, Feedback)) -> ControlEntry {
    let entry = match feedback {
        Feedback::Sack {
            seth,
            cc_state,
            rtx,
        } => ControlEntry {
            rtx,
            ..sack(&seth, &cc_state)
        },
        Feedback::Nack { neth, rtx } => ControlEntry {
            opcode: Opcode::NACK.0,
            psn: neth.nack_psn.get(),
            rtx,
            code: neth.nack_reason.0,
            entropy: neth.entropy.get(),
            timestamp: neth.tx_timestamp,
            ..ControlEntry::default()
        },
        Feedback::Ack(bth, aeth) => ControlEntry {
            pkey: bth.pkey,
            rtx: bth.rtx(),
            ..ack(bth.psn, aeth)
        },
    };
    ControlEntry {
        qp: qp.slot,
        generation: qp.generation,
        ..entry
    }
}

pub fn reply(outgoing: &OutgoingReply) -> ControlEntry {
    ControlEntry {
        qp: outgoing.qp.slot,
        generation: outgoing.qp.generation,
        plane: outgoing.plane.0,
        ..reply_fields(&outgoing.reply)
    }
}

/// The transport fields of `reply`.
pub fn reply_fields(reply: &Reply) -> ControlEntry {
    let with_echo = |entry, echo: Echo| ControlEntry {
        stamped: echo.timestamp.stamped,
        rtx: echo.rtx,
        entropy: echo.entropy.get(),
        timestamp: echo.timestamp.value,
        ..entry
    };
    match *reply {
        Reply::Sack(seth, cc_state, echo) => with_echo(sack(&seth, &cc_state), echo),
        Reply::Nack(nack) => {
            let entry = ControlEntry {
                trimmed_udp_length: nack.udp_length.unwrap_or(0),
                opcode: Opcode::NACK.0,
                psn: nack.psn.get(),
                code: nack.reason.0,
                ..ControlEntry::default()
            };
            with_echo(entry, nack.echo)
        }
        Reply::Ack(psn, aeth) => ack(psn, aeth),
    }
}

fn sack(seth: &Seth, cc_state: &CcState) -> ControlEntry {
    ControlEntry {
        opcode: Opcode::SACK.0,
        psn: seth.cack_psn.get(),
        code: seth.mpr,
        entropy: seth.entropy.get(),
        timestamp: cc_state.tx_timestamp,
        m: seth.m().get(),
        pr: seth.pr(),
        ack_psn_offset: seth.ack_psn_offset.cast_unsigned(),
        sack_offset: seth.sack_offset.cast_unsigned(),
        bitmap: seth.sack_bitmap,
        ooo_count: cc_state.ooo_count(),
        penalty: cc_state.rcv_cwnd_pen(),
        restore: cc_state.restore_cwnd(),
        count: cc_state.rcvd_bytes(),
        ..ControlEntry::default()
    }
}

fn ack(psn: Psn, aeth: Aeth) -> ControlEntry {
    ControlEntry {
        opcode: Opcode::ACK.0,
        psn: psn.get(),
        code: aeth.syndrome().0,
        count: aeth.msn(),
        ..ControlEntry::default()
    }
}

pub fn request((qp, request, buffered): &(QpId, Request, Option<Buffered>)) -> RequestEntry {
    let (bth, time_word) = (request.bth, request.timestamp.unwrap_or_default());
    let mut entry = RequestEntry {
        qp: qp.slot,
        generation: qp.generation,
        plane: request.plane.0,
        opcode: bth.opcode.0,
        psn: bth.psn.get(),
        pkey: bth.pkey,
        ack_request: bth.ackreq(),
        rtx: bth.rtx(),
        solicited: bth.se(),
        marked: request.marked,
        entropy: request.entropy.get(),
        udp_length: request.udp_length,
        timestamp: time_word.tx_timestamp,
        tsr: time_word.tsr(),
        arrival_time: request.arrival.timestamp(),
        no_buffer: request.no_buffer,
        words: buffered.map_or(0, |buffered| buffered.words as u8),
        ..RequestEntry::default()
    };
    match request.body {
        Body::Write(write) => {
            (entry.remote_address, entry.rkey) = (write.reth.va, write.reth.rkey);
            (entry.dmalen, entry.length) = (write.reth.dmalen, write.payload.0 as u16);
            entry.immediate = write.immediate.unwrap_or(0);
        }
        Body::Trimmed { last_hop } => (entry.trimmed, entry.last_hop) = (true, last_hop),
        Body::Probe { id } => entry.probe_id = id,
        Body::Unsupported => {}
    }
    entry
}

pub fn endpoint(frame: &RxEndpointFrame) -> EndpointEntry {
    match *frame {
        RxEndpointFrame::Response(response) => EndpointEntry {
            is_response: true,
            is_ev_probe: response.op == Erth::EV_PROBE,
            id: response.id,
            timestamp: response.round_trip,
            plane: response.plane.0,
            ..EndpointEntry::default()
        },
        RxEndpointFrame::Request(request) => EndpointEntry {
            is_response: false,
            is_ev_probe: request.op == Erth::EV_PROBE,
            id: request.id,
            timestamp: request.timestamp.unwrap_or_default().tx_timestamp,
            plane: request.plane.0,
            port_mask: request.mask,
            tsr: request.timestamp.unwrap_or_default().tsr(),
            arrival_time: request.arrival.timestamp(),
            source_mac: request.mac.get(),
            is_ipv4: request.source.is_ipv4(),
            source: match request.source {
                IpAddr::V4(source) => source.to_bits().into(),
                IpAddr::V6(source) => source.to_bits(),
            },
            udp_port: request.udp_port,
            destination_port: request.destination_port,
            flow_label: request.flow_label,
            pkey: request.pkey,
        },
    }
}

pub fn placement(placement: &Placement) -> PlacementEntry {
    PlacementEntry {
        discard: placement.address.is_none(),
        words: placement.buffered.words as u8,
        address: placement.address.unwrap_or(0),
        length: placement.buffered.payload.0 as u16,
    }
}

pub fn pending(pending: &Pending) -> PendingEntry {
    let of_reply = |kind, reply: ControlEntry| PendingEntry {
        kind,
        qp: reply.qp,
        generation: reply.generation,
        plane: reply.plane,
        psn: reply.psn,
        rtx: reply.rtx,
        entropy: reply.entropy,
        timestamp: reply.timestamp,
        stamped: reply.stamped,
        syndrome: reply.code * u8::from(reply.opcode == Opcode::ACK.0),
        msn: reply.count,
        ..PendingEntry::default()
    };
    match *pending {
        Pending::Reset(qp) => PendingEntry {
            qp,
            ..PendingEntry::default()
        },
        Pending::Write(nack) => of_reply(1, reply(&nack)),
        Pending::Ack(ack) => of_reply(2, reply(&ack)),
        Pending::Completion(qp, completion) => PendingEntry {
            kind: 3,
            qp,
            flushed: completion.status != CompletionStatus::Success as u8,
            wr_id: completion.wr_id,
            length: completion.length,
            immediate: completion.immediate,
            solicited: completion.solicited,
            ..PendingEntry::default()
        },
    }
}
