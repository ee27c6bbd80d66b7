//! One device, and the frames that pass between it and a peer.

use std::net::IpAddr;

use mrc_coverage::{Connection, PortFrame, ProtocolSampler};
use mrc_wire::*;

pub const OWN: Qpn = Qpn::new(7);
pub const PEER: Qpn = Qpn::new(300);

pub struct Rig {
    pub sampler: ProtocolSampler,
    /// The last byte of the peer's address, and the device's QP that talks to it.
    pub peer: u8,
    pub own: Qpn,
    /// The EV of the next write, which also picks one of two planes.
    pub ev: u16,
    /// The PSN that the tests call 0, both ways.
    first: Psn,
}

impl Rig {
    /// A device that is told nothing of its QPs.
    pub fn new(first: u32) -> Self {
        Self {
            sampler: ProtocolSampler::default(),
            peer: 2,
            own: OWN,
            ev: 0,
            first: Psn::new(first),
        }
    }

    /// A device with one QP, whose windows are of 128 packets.
    pub fn connected(first: u32) -> Self {
        let mut rig = Self::new(first);
        rig.connect();
        rig
    }

    pub fn connect(&mut self) {
        self.sampler.connect(&Connection {
            qpn: self.own,
            peer_qpn: PEER,
            sq_psn: self.first,
            rq_psn: self.first,
            mpr: Some(1),
            mpr_dest: Some(1),
        });
    }

    /// The bins of `group` that were hit, without its name, and each with any count above 1.
    pub fn hits(&self, group: &str) -> Vec<String> {
        let (coverage, prefix) = (self.sampler.coverage(), format!("{group}."));
        let shown = |(bin, count): (&str, u64)| match (bin.strip_prefix(&prefix)?, count) {
            (_, 0) => None,
            (bin, 1) => Some(bin.to_owned()),
            (bin, _) => Some(format!("{bin} x{count}")),
        };
        coverage.bins().filter_map(shown).collect()
    }

    pub fn send(&mut self, psn: i32, rtx: bool) {
        self.write(false, psn, rtx, Opcode::WRITE_MIDDLE, false);
    }

    pub fn receive(&mut self, psn: i32, rtx: bool, opcode: Opcode) {
        self.write(true, psn, rtx, opcode, false);
    }

    pub fn receive_stub(&mut self, psn: i32) {
        self.write(true, psn, false, Opcode::WRITE_MIDDLE, true);
    }

    fn write(&mut self, is_received: bool, psn: i32, rtx: bool, opcode: Opcode, is_stub: bool) {
        let write = WriteHeaders {
            immdt: opcode.has_immediate().then(ImmDt::default),
            ..WriteHeaders::default()
        };
        let headers = self.headers(is_received, opcode, psn, rtx, Transport::Write(write));
        let builder = headers.builder().payload(&[0; 256]);
        let builder = if is_stub {
            builder.udp_length(2000)
        } else {
            builder
        };
        self.pass(is_received, &builder.to_vec().unwrap());
    }

    /// A SACK that `trigger` drew.
    pub fn sack(&mut self, is_received: bool, cack: i32, trigger: i32, rtx: bool) {
        let (spdcid, dpdcid) = self.pdcids(is_received);
        let seth = Seth {
            cack_psn: self.first.offset(cack),
            ack_psn_offset: (trigger - cack) as i16,
            spdcid,
            dpdcid,
            ..Seth::default()
        };
        let sack = Transport::Sack(seth, CcState::default());
        self.control(is_received, Opcode::SACK, cack, rtx, sack);
    }

    pub fn nack(&mut self, is_received: bool, reason: NackReason, psn: i32, rtx: bool) {
        let (spdcid, dpdcid) = self.pdcids(is_received);
        let neth = Neth {
            spdcid,
            dpdcid,
            ..Neth::new(reason, self.first.offset(psn))
        };
        self.control(is_received, Opcode::NACK, psn, rtx, Transport::Nack(neth));
    }

    pub fn ack(&mut self, is_received: bool, syndrome: Syndrome, psn: i32) {
        let ack = Transport::Ack(Aeth::new(syndrome, 0));
        self.control(is_received, Opcode::ACK, psn, false, ack);
    }

    fn pdcids(&self, is_received: bool) -> (u16, u16) {
        match is_received {
            true => (self.own.pdcid(), PEER.pdcid()),
            false => (PEER.pdcid(), self.own.pdcid()),
        }
    }

    fn control(&mut self, is_received: bool, opcode: Opcode, psn: i32, rtx: bool, body: Transport) {
        let headers = self.headers(is_received, opcode, psn, rtx, body);
        self.pass(is_received, &headers.builder().to_vec().unwrap());
    }

    fn headers(
        &self,
        is_in: bool,
        opcode: Opcode,
        psn: i32,
        rtx: bool,
        body: Transport,
    ) -> Headers {
        let [own, peer] = [1, self.peer].map(|host| IpAddr::from([10, 0, 0, host]));
        let (from, to, qpn) = if is_in {
            (peer, own, self.own)
        } else {
            (own, peer, PEER)
        };
        Headers {
            eth: Eth::default(),
            srv6: None,
            ip: Ip::new(from, to).unwrap(),
            udp: Udp::new(0xC000 + self.ev, ROCE_PORT),
            bth: *Bth::new(opcode, qpn, self.first.offset(psn)).set_rtx(rtx),
            transport: body,
        }
    }

    fn pass(&mut self, is_received: bool, bytes: &[u8]) {
        assert!(self.sampler.frame(PortFrame {
            frame: &Frame::parse(bytes).unwrap(),
            is_received,
            plane: (self.ev % 2) as u8,
            uncaptured: 0,
        }));
    }
}
