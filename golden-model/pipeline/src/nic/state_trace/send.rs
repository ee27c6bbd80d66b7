//! The messages of the send path, as the state trace shows them.

use mrc_protocol::Bytes;
use mrc_protocol::endpoint::Message;
use mrc_protocol::nscc::{Sample, Signal};
use mrc_protocol::packet::Data;
use mrc_protocol::path_scorer::Score;
use mrc_protocol::regions::Domain;
use mrc_protocol::requester::Outcome;
use mrc_registers::Envelope;
use mrc_wire::{Erth, Opcode};

use super::receive::reply_fields;
use crate::messages::*;
use crate::ports::state_trace::*;

pub fn fetch((qp, domain, data): &(QpId, Domain, Data)) -> PacketEntry {
    PacketEntry {
        local_address: data.local_address,
        lkey: data.lkey,
        domain: domain.0,
        ..packet(*qp, data)
    }
}

pub fn staged(staged: &Staged) -> PacketEntry {
    PacketEntry {
        refused: staged.refused,
        ..packet(staged.qp, &staged.packet)
    }
}

fn packet(qp: QpId, data: &Data) -> PacketEntry {
    PacketEntry {
        qp: qp.slot,
        generation: qp.generation,
        tracked: data.tracked,
        avoids: data.avoid.is_some(),
        avoided_ev: data.avoid.unwrap_or_default().0,
        opcode: data.opcode.0,
        psn: data.psn.get(),
        ack_request: data.ack_request,
        rtx: data.rtx,
        solicited: data.solicited,
        msn: data.meth.msn,
        rqmsn: data.meth.rqmsn,
        remote_address: data.reth.va,
        rkey: data.reth.rkey,
        dmalen: data.reth.dmalen,
        immediate: data.immediate.unwrap_or(0),
        length: data.payload.0 as u16,
        ..PacketEntry::default()
    }
}

pub fn arrival(&failed: &bool) -> ArrivalEntry {
    ArrivalEntry { failed }
}

pub fn frame(departure: &Departure) -> FrameEntry {
    let frame = match departure {
        Departure::Frame(frame) => frame,
        Departure::Discard(payload) => {
            return FrameEntry {
                kind: 2,
                length: payload.0 as u16,
                ..FrameEntry::default()
            };
        }
    };
    let (route, path) = (&frame.route, &frame.path);
    let mut entry = FrameEntry {
        kind: 1,
        plane: frame.plane.0,
        source_mac: frame.source_mac.get(),
        destination_mac: frame.next_hop.get(),
        envelope: route.envelope as u8,
        destination: route.peer_ip.to_bits(),
        flow_label: path.flow_label,
        udp_port: path.udp_port,
        destination_port: route.destination_port,
        control_pkey: route.control_pkey,
        ..FrameEntry::default()
    };
    if !matches!(route.envelope, Envelope::Ipv4 | Envelope::Ipv6) {
        entry.outer_destination = route.usid_template | path.usid;
    }
    if route.envelope == Envelope::Srv6Srh {
        entry.segment = route.segment_template | path.segment;
    }
    match frame.content {
        Content::Endpoint(Message::Response { .. }) => return entry,
        Content::Data(data) => (entry.kind, entry.length) = (0, data.payload.0 as u16),
        _ => {}
    }
    FrameEntry {
        qp: frame.slot,
        peer_qpn: route.peer_qpn.get(),
        pkey: route.pkey,
        timestamps: route.timestamps,
        peer_trim_nack: route.peer_trim_nack,
        ..entry
    }
}

/// The transport fields of `departure`, if it is a control frame.
pub fn control_frame(departure: &Departure) -> Option<ControlEntry> {
    let Departure::Frame(frame) = departure else {
        return None;
    };
    let stamped = |opcode: Opcode, id: u16, code| ControlEntry {
        stamped: true,
        opcode: opcode.0,
        psn: id.into(),
        code,
        ..ControlEntry::default()
    };
    Some(match frame.content {
        Content::Data(_) => return None,
        Content::Reply(reply) => reply_fields(&reply),
        Content::Probe(id) => ControlEntry {
            ack_psn_offset: id.0,
            ..stamped(Opcode::PROBE, 0, 0)
        },
        Content::Endpoint(Message::EvProbe { id }) => {
            stamped(Opcode::ENDPOINT_REQUEST, id, Erth::EV_PROBE)
        }
        Content::Endpoint(Message::PortStatus { id, mask }) => ControlEntry {
            entropy: mask,
            ..stamped(Opcode::ENDPOINT_REQUEST, id, Erth::PORT_STATUS)
        },
        Content::Endpoint(Message::Response { id, op, timestamp }) => ControlEntry {
            stamped: timestamp.stamped,
            timestamp: timestamp.value,
            ..stamped(Opcode::ENDPOINT_RESPONSE, id, op)
        },
    })
}

pub fn outcome(&(qp, outcome): &(QpId, SprayOutcome)) -> OutcomeEntry {
    let mut entry = OutcomeEntry {
        qp: qp.slot,
        generation: qp.generation,
        ..OutcomeEntry::default()
    };
    entry.kind = match outcome {
        SprayOutcome::Packet(psn, outcome) => {
            (entry.tracked, entry.psn) = (outcome != Outcome::AckRetryReadError, psn.get());
            match outcome {
                Outcome::Sent(ev, udp_port) => {
                    (entry.ev, entry.udp_port) = (ev.0, udp_port);
                    0
                }
                Outcome::PutBack => 1,
                Outcome::ReadError | Outcome::AckRetryReadError => 2,
            }
        }
        SprayOutcome::NoPath => 3,
        SprayOutcome::PathFound => 4,
    };
    entry
}

pub fn score(&(qp, score): &(QpId, Score)) -> ScoreEntry {
    let (kind, entropy, m) = match score {
        Score::Clean(_) => (0, 0, 0),
        Score::Marked(_) => (1, 0, 0),
        Score::Trimmed(_) => (2, 0, 0),
        Score::Lost(_) => (3, 0, 0),
        Score::ProbeReply(_, entropy, mark) => (4, entropy.get(), mark.get()),
    };
    ScoreEntry {
        kind,
        qp: qp.slot,
        generation: qp.generation,
        ev: score.ev().0,
        entropy,
        m,
    }
}

pub fn sample(&(qp, sample): &(QpId, Sample)) -> SampleEntry {
    let mut entry = SampleEntry {
        qp: qp.slot,
        generation: qp.generation,
        rtt: sample.rtt.unwrap_or_default().0 as u16,
        inflight: sample.inflight.0,
        ..SampleEntry::default()
    };
    (entry.kind, entry.amount) = match sample.signal {
        Signal::Sack(sack) => {
            (entry.marked, entry.penalty) = (sack.marked, sack.rcv_cwnd_pen);
            entry.restore = sack.restore_cwnd;
            (0, sack.units)
        }
        Signal::Trim(size) => (1, size.0 as u16),
        Signal::Nack => (2, 0),
        Signal::Loss(size) => (3, size.0 as u16),
    };
    entry
}

pub fn window(&(qp, cwnd): &(QpId, Bytes)) -> WindowEntry {
    WindowEntry {
        qp: qp.slot,
        generation: qp.generation,
        cwnd: cwnd.0,
    }
}
