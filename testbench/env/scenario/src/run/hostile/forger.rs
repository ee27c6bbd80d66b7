//! Frames that a hostile peer aims at the flows' QPs, modelled on those that it overhears.
//!
//! A forgery would corrupt memory, complete a write or fail a QP, but has one flaw for which the
//! NIC must drop it. The flows' scoreboard and rule checker then see any that got in. The few with
//! no flaw are what another make of NIC might send, and must do no harm: port status updates with
//! any mask, and probes with any id, PSN, timestamp and marks.

use std::net::Ipv4Addr;

use fastrand::Rng;
use mrc_model::ports::RxParserTrace;
use mrc_registers::{Code, RxVerdict};
use mrc_wire::*;

use super::allowed::AllowedResources;
use super::frames::any_transport;
use super::rates::pick;

/// A probe's PSN means nothing, so this one tells the parser's verdict on ours from the rest.
const MARKED_PROBE_PSN: u32 = 0x7e_57ed;
/// In RC, a Send Only.
const UNSUPPORTED: Opcode = Opcode(0xC4);

#[derive(Clone, Copy)]
enum Flaw {
    OtherSource,
    OtherIpVersion,
    SegmentsLeft,
    OtherService,
    ResponseOpcode,
    HeaderVersion,
    UdpLength,
    Ipv4Checksum,
}

pub struct Forger {
    allowed: AllowedResources,
    /// The headers and payload length of the latest whole frame that came for a flow's QP.
    snooped: Option<(Headers, usize)>,
    /// The plane of that frame. A forgery keeps its MAC addresses, and so must come the same way.
    pub plane: u8,
    random: Rng,
}

impl Forger {
    pub fn new(allowed: &AllowedResources, random: Rng) -> Self {
        Self {
            allowed: allowed.clone(),
            snooped: None,
            plane: 0,
            random,
        }
    }

    /// Takes a frame that the network brings to the NIC. One with a bad FCS may have a wrong MAC
    /// address, to which the NIC would answer its forgeries.
    pub fn snoop(&mut self, arrival: &mrc_host::Frame) {
        if !arrival.bad
            && let Ok(frame) = Frame::parse(&arrival.bytes)
            && let Some(payload) = frame.payload()
            && self.allowed.is_flow_qp(frame.headers.bth.dqp.get())
            && frame.icrc() == Icrc::Good
        {
            self.snooped = Some((frame.headers, payload.len()));
            self.plane = arrival.plane;
        }
    }

    /// A forgery, once there has been a frame to model it on.
    pub fn forge(&mut self) -> Option<Vec<u8>> {
        let (mut headers, length) = self.snooped?;
        match self.random.u8(..16) {
            0 => self.make_port_status(&mut headers),
            1 => self.make_marked_probe(&mut headers),
            2 | 3 => self.make_foreign_probe(&mut headers),
            _ => return self.flawed(headers, length),
        }
        headers.builder().to_vec().ok()
    }

    /// Checks that a probe which is whole is taken, whatever its DSCP.
    pub fn judge(&self, trace: &RxParserTrace) -> Result<(), String> {
        use RxVerdict::{NotConnected, Overflow, Request};
        let is_marked_probe = (trace.opcode, trace.psn) == (Opcode::PROBE.0, MARKED_PROBE_PSN)
            && self.allowed.is_flow_qp(trace.qpn);
        match RxVerdict::from_code(trace.verdict) {
            Some(Request | NotConnected | Overflow) => Ok(()),
            _ if !is_marked_probe => Ok(()),
            _ => Err("it dropped a whole probe that had a trimmed DSCP".to_owned()),
        }
    }

    /// An update as it might come late, or from a peer that numbers its ports otherwise.
    fn make_port_status(&mut self, headers: &mut Headers) {
        let (any, one_port) = (self.random.u32(..), 1 << self.random.u8(..10));
        let mut erth = Erth {
            port_status_mask: pick(&mut self.random, &[0, one_port, any]),
            tx_timestamp: self.random.u16(..),
            ..Erth::default()
        };
        (erth.set_ftype(Tseth::FTYPE_TIMESTAMP)).set_tsr(self.random.bool());
        let id = Psn::new(self.random.u16(..).into());
        headers.bth = Bth::new(Opcode::ENDPOINT_REQUEST, Qpn::ENDPOINT, id);
        headers.transport = Transport::EndpointRequest(erth);
    }

    fn make_marked_probe(&mut self, headers: &mut Headers) {
        headers.bth = Bth::new(Opcode::PROBE, headers.bth.dqp, Psn::new(MARKED_PROBE_PSN));
        headers.transport = Transport::Probe(Peth::default());
        headers.ip.set_class(Dscp::TRIMMED, Ecn::Ect0);
    }

    /// A probe with what this NIC never sends: a PSN, a wide id, or a time in private units.
    fn make_foreign_probe(&mut self, headers: &mut Headers) {
        let random = &mut self.random;
        let mut peth = Peth {
            probe_id: random.u16(..) >> pick(random, &[0, 12]),
            tx_timestamp: random.u16(..),
            ..Peth::default()
        };
        (peth.set_ftype(Tseth::FTYPE_TIMESTAMP)).set_tsr(random.bool());
        let psn = Psn::new(random.u32(..MARKED_PROBE_PSN) + pick(random, &[0, 1 << 23]));
        headers.bth = Bth::new(Opcode::PROBE, headers.bth.dqp, psn);
        headers.transport = Transport::Probe(peth);
        (headers.ip).set_class(Dscp::TRIMMABLE, pick(random, &[Ecn::Ect0, Ecn::Ce]));
    }

    fn flawed(&mut self, mut headers: Headers, length: usize) -> Option<Vec<u8>> {
        use Flaw::*;
        let payload = self.make_harmful(&mut headers, length);
        let (random, allowed) = (&mut self.random, &self.allowed);
        let flaws = [
            OtherSource,
            OtherIpVersion,
            SegmentsLeft,
            OtherService,
            ResponseOpcode,
            HeaderVersion,
            UdpLength,
            Ipv4Checksum,
        ];
        let flaw = pick(random, &flaws);
        let is_stub = headers.ip.dscp() == Dscp::TRIMMED && headers.bth.opcode.is_write();
        let mut opcode = headers.bth.opcode;
        match (flaw, &mut headers.ip) {
            (OtherSource, Ip::V4(ip)) => ip.src = (ip.src.to_bits() ^ 1 << random.u8(..32)).into(),
            (OtherSource, Ip::V6(ip)) => ip.src = (ip.src.to_bits() ^ 1 << random.u8(..128)).into(),
            (OtherIpVersion, Ip::V4(ip)) => {
                let sources = [ip.src.to_ipv6_compatible(), ip.src.to_ipv6_mapped()];
                headers.ip = Ip::V6(Ipv6::new(pick(random, &sources), allowed.nic_ipv6));
            }
            (OtherIpVersion, Ip::V6(ip)) => {
                let source = Ipv4Addr::from_bits(ip.src.to_bits() as u32);
                headers.ip = Ip::V4(Ipv4::new(source, allowed.nic_ipv4));
            }
            (SegmentsLeft, _) => {
                let (elsewhere, left) = (random.u128(..).into(), pick(random, &[1, 1, 128, 255]));
                headers.srv6 = Some(Srv6 {
                    outer: Ipv6::new(elsewhere, elsewhere),
                    routing: Some(SegmentRouting::new(elsewhere, left)),
                });
            }
            (OtherService, _) => opcode.0 ^= random.u8(1..8) << 5,
            (ResponseOpcode, _) => opcode.0 = pick(random, &[0xCD, 0xCE, 0xCF, 0xD0, 0xD2]),
            (HeaderVersion, _) => _ = headers.bth.set_tver(random.u8(1..16)),
            // These two keep the length of another packet by right.
            (UdpLength, _) if is_stub || opcode == Opcode::NACK => return None,
            (Ipv4Checksum, Ip::V6(_)) => return None,
            (UdpLength | Ipv4Checksum, _) => {}
        }

        let mut bytes = Vec::new();
        let builder = headers.builder().payload(&payload);
        let layout = builder.write_vec(&mut bytes).ok()?;
        bytes[layout.bth()] = opcode.0;
        let spoiled = match flaw {
            UdpLength => Field::named("udp.length"),
            Ipv4Checksum => Field::named("ipv4.checksum"),
            _ => None,
        };
        if let Some(field) = spoiled.and_then(|field| field.range(&layout)) {
            bytes[random.usize(field)] ^= 1 << random.u8(..8);
        }
        layout.refresh_icrc(&mut bytes);
        Some(bytes)
    }

    /// Turns the headers into any kind of frame for the same QP, at a PSN that it may take next.
    /// Returns the payload.
    fn make_harmful(&mut self, headers: &mut Headers, length: usize) -> Vec<u8> {
        let random = &mut self.random;
        let (psn, own) = (headers.bth.psn + random.u32(..4), headers.bth.opcode);
        let others = [Opcode::ACK, Opcode::SACK, Opcode::NACK, Opcode::PROBE];
        let other = pick(random, &others);
        let opcode = pick(random, &[own, own, other, other, UNSUPPORTED]);
        headers.transport = match opcode {
            Opcode::ACK => Transport::Ack(Aeth::new(pick(random, Syndrome::ALL), 0)),
            Opcode::NACK => Transport::Nack(Neth::new(NackReason::UNEXP_EVENT, psn)),
            Opcode::SACK | Opcode::PROBE => any_transport(random, opcode),
            UNSUPPORTED => Transport::Unknown,
            _ => headers.transport,
        };
        if let Transport::Sack(seth, _) = &mut headers.transport {
            seth.cack_psn = psn;
        }
        (headers.bth.opcode, headers.bth.psn, headers.bth.pkey) = (opcode, psn, 0xffff);
        if random.u8(..8) == 0 {
            headers.ip.set_class(Dscp::TRIMMED, Ecn::Ect0);
        }
        let mut payload = vec![0; if opcode.is_write() { length } else { 0 }];
        random.fill(&mut payload);
        payload
    }
}
