//! The headers of each kind of frame.

use std::net::IpAddr;

use mrc_protocol::endpoint::Message;
use mrc_protocol::packet::{Data, Reply};
use mrc_protocol::path_scorer::ProbeId;
use mrc_wire::*;

use crate::blocks::{Shared, srv6_insert};
use crate::messages::{Content, Frame};

/// The headers of `frame`, whose first beat is fed in this cycle.
pub fn headers(frame: &Frame, shared: &Shared) -> Headers {
    let (settings, route) = (&shared.settings, &frame.route);
    let (bth, transport) = match frame.content {
        Content::Data(packet) => data(&packet, frame, shared),
        Content::Reply(content) => reply(content, frame, shared),
        Content::Probe(id) => probe(id, frame, shared),
        Content::Endpoint(message) => endpoint(message, frame, shared),
    };
    let data_dscp = match (route.peer_trim_nack, bth.rtx()) {
        (false, _) => settings.dscp_no_trim,
        (true, true) => settings.dscp_retx,
        (true, false) => settings.dscp_trimmable,
    };
    let (dscp, ecn) = match frame.content {
        Content::Data(_) | Content::Probe(_) => (data_dscp, Ecn::Ect0),
        Content::Endpoint(Message::EvProbe { .. }) => (data_dscp, Ecn::NotEct),
        Content::Reply(_) | Content::Endpoint(_) => (settings.dscp_control, Ecn::NotEct),
    };
    let (srv6, ip) = if let IpAddr::V4(peer) = route.peer() {
        let mut ip = Ipv4 {
            ttl: settings.hop_limit,
            ..Ipv4::new(settings.ipv4, peer)
        };
        ip.set_dscp(dscp).set_ecn(ecn);
        (None, Ip::V4(ip))
    } else {
        let mut ip = Ipv6 {
            hop_limit: settings.hop_limit,
            ..Ipv6::new(settings.ipv6, route.peer_ip)
        };
        ip.set_dscp(dscp)
            .set_ecn(ecn)
            .set_flow_label(frame.path.flow_label.into());
        (srv6_insert::encapsulate(frame, ip), Ip::V6(ip))
    };
    let udp = Udp::new(frame.path.udp_port, route.destination_port);
    Headers {
        eth: Eth::new(frame.source_mac, frame.next_hop),
        srv6,
        ip,
        udp,
        bth,
        transport,
    }
}

fn bth(opcode: Opcode, psn: Psn, frame: &Frame) -> Bth {
    let is_transport = opcode.is_write() || opcode == Opcode::ACK;
    let pkey = if is_transport {
        frame.route.pkey
    } else {
        frame.route.control_pkey
    };
    Bth {
        pkey,
        ..Bth::new(opcode, frame.route.peer_qpn, psn)
    }
}

fn data(packet: &Data, frame: &Frame, shared: &Shared) -> (Bth, Transport) {
    let mut bth = bth(packet.opcode, packet.psn, frame);
    bth.set_se(packet.solicited)
        .set_ackreq(packet.ack_request)
        .set_rtx(packet.rtx);
    let write = WriteHeaders {
        meth: packet.meth,
        tseth: frame
            .route
            .timestamps
            .then(|| Tseth::new(shared.clock.now.timestamp(), false)),
        reth: packet.reth,
        immdt: packet.immediate.map(|value| ImmDt { value }),
    };
    (bth, Transport::Write(write))
}

fn reply(reply: Reply, frame: &Frame, shared: &Shared) -> (Bth, Transport) {
    let (spdcid, dpdcid) = (frame.route.peer_qpn.pdcid(), shared.qpn(frame.slot).pdcid());
    let now = shared.clock.now;
    match reply {
        Reply::Ack(psn, aeth) => (bth(Opcode::ACK, psn, frame), Transport::Ack(aeth)),
        Reply::Sack(seth, cc_state, echo) => {
            let psn = if seth.pr() {
                Psn::default()
            } else {
                seth.cack_psn
            };
            let seth = Seth {
                entropy: echo.entropy,
                spdcid,
                dpdcid,
                ..seth
            };
            let cc_state = CcState {
                tx_timestamp: echo.timestamp.at(now),
                ..cc_state
            };
            (
                *bth(Opcode::SACK, psn, frame).set_rtx(echo.rtx),
                Transport::Sack(seth, cc_state),
            )
        }
        Reply::Nack(nack) => {
            let neth = Neth {
                spdcid,
                dpdcid,
                ..nack.neth(now)
            };
            (
                *bth(Opcode::NACK, nack.psn, frame).set_rtx(nack.echo.rtx),
                Transport::Nack(neth),
            )
        }
    }
}

fn probe(id: ProbeId, frame: &Frame, shared: &Shared) -> (Bth, Transport) {
    let mut peth = Peth {
        probe_id: id.0,
        spdcid: shared.qpn(frame.slot).pdcid(),
        dpdcid: frame.route.peer_qpn.pdcid(),
        tx_timestamp: shared.clock.now.timestamp(),
        ..Peth::default()
    };
    peth.set_ftype(Tseth::FTYPE_TIMESTAMP);
    (
        bth(Opcode::PROBE, Psn::default(), frame),
        Transport::Probe(peth),
    )
}

fn endpoint(message: Message, frame: &Frame, shared: &Shared) -> (Bth, Transport) {
    let now = shared.clock.now;
    let request = |id, op, port_status_mask| {
        let mut erth = Erth {
            port_status_mask,
            tx_timestamp: now.timestamp(),
            ..Erth::default()
        };
        erth.set_op(op).set_ftype(Tseth::FTYPE_TIMESTAMP);
        (
            Opcode::ENDPOINT_REQUEST,
            id,
            Transport::EndpointRequest(erth),
        )
    };
    let (opcode, id, transport) = match message {
        Message::EvProbe { id } => request(id, Erth::EV_PROBE, 0),
        Message::PortStatus { id, mask } => request(id, Erth::PORT_STATUS, mask),
        Message::Response { id, op, timestamp } => {
            let mut eeth = Eeth {
                tx_timestamp: timestamp.at(now),
                ..Eeth::default()
            };
            (
                Opcode::ENDPOINT_RESPONSE,
                id,
                Transport::EndpointResponse(*eeth.set_op(op)),
            )
        }
    };
    let bth = Bth {
        pkey: frame.route.control_pkey,
        ..Bth::new(opcode, Qpn::ENDPOINT, Psn::new(id.into()))
    };
    (bth, transport)
}
