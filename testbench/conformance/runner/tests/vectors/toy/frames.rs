//! Builds and sends the toy's frames.

use std::time::Duration;

use mrc_vectors::{Envelope, Event};
use mrc_wire::*;

use super::{Choice, Flaw, Toy};

impl Toy {
    pub fn bth(&self, opcode: Opcode, psn: Psn) -> Bth {
        let mut bth = Bth::new(opcode, Qpn::new(self.qp().peer.qpn), psn);
        if opcode.is_write() || opcode == Opcode::ACK {
            bth.pkey = self.qp().pkey;
        }
        bth
    }

    pub fn headers(&self, ev: usize, bth: Bth, transport: Transport) -> Headers {
        let (qp, path) = (self.qp(), self.paths[ev]);
        let is_data = matches!(transport, Transport::Write(_) | Transport::Probe(_));
        let dscp = match (is_data, qp.peer_trim_nack) {
            (false, _) => self.profile.code_points().control,
            _ if bth.rtx() && self.chooses(Choice::ResendsInAnotherClass) => {
                self.profile.code_points().trimmable_retx
            }
            (true, true) => self.profile.code_points().trimmable,
            (true, false) => self.profile.code_points().no_trim,
        };
        let ipv6 = |dst| *Ipv6::new(qp.local.ipv6, dst).set_dscp(Dscp::new(dscp));
        let mut ip = match qp.envelope {
            Envelope::Ipv4 => Ip::V4(Ipv4::new(qp.local.ipv4, qp.peer.ipv4)),
            _ => Ip::V6(ipv6(qp.peer.ipv6)),
        };
        ip.set_class(Dscp::new(dscp), Ecn::Ect0)
            .set_flow_label(path.flow_label.into());
        let routing = path.segment.map(|segment| SegmentRouting::new(segment, 1));
        Headers {
            eth: Eth::new(mac(self.qp().local.mac), mac(self.qp().peer.mac)),
            srv6: (path.outer_dst.map(ipv6)).map(|outer| Srv6 { outer, routing }),
            ip,
            udp: Udp::new(path.udp_sport, self.profile.udp_port()),
            bth,
            transport,
        }
    }

    pub fn send(&mut self, ev: usize, frame: mrc_wire::Builder<'_>) -> Duration {
        let mut bytes = Vec::new();
        let layout = frame.write_vec(&mut bytes).unwrap();
        if let Some(Flaw::Sends(name, value)) = self.flaw {
            let field = mrc_wire::Field::named(name).unwrap();
            if field
                .set(&layout, &mut bytes, &Value::Unsigned(value))
                .is_ok()
                && name != "icrc.value"
            {
                layout.refresh_icrc(&mut bytes);
            }
        }
        if self.paths[ev].segment.is_some() && self.chooses(Choice::SendsUnreducedSrh) {
            list_outer_destination(&mut bytes);
        }
        let plane = self.paths[ev].plane;
        self.emit(Event::Frame { plane, bytes })
    }

    /// Sends a SACK, NACK or ACK. `udp_length` replaces the true one.
    pub fn reply(&mut self, bth: Bth, transport: Transport, udp_length: Option<u16>) {
        self.replies += usize::from(self.chooses(Choice::SpraysReplies));
        let allowed = (0..self.paths.len()).filter(|&ev| self.evs.may_work(ev));
        let ev = allowed.cycle().nth(self.replies).unwrap_or(0);
        let headers = self.headers(ev, bth, transport);
        let frame = headers.builder();
        self.send(ev, udp_length.map_or(frame, |it| frame.udp_length(it)));
    }
}

/// Appends the outer destination to an SRH of one segment. The iCRC covers neither header.
fn list_outer_destination(frame: &mut Vec<u8>) {
    const OUTER: usize = Eth::LEN;
    const SRH: usize = OUTER + Ipv6::LEN;
    const END: usize = SRH + Srh::LEN + Srh::SEGMENT_LEN;
    let destination = frame[SRH - Srh::SEGMENT_LEN..SRH].to_vec();
    frame.splice(END..END, destination);
    let payload_len = (frame.len() - SRH) as u16;
    frame[OUTER + 4..OUTER + 6].copy_from_slice(&payload_len.to_be_bytes());
    let (hdr_ext_len, last_entry) = (SRH + 1, SRH + 4);
    (frame[hdr_ext_len], frame[last_entry]) = (4, 1);
}

fn mac(octets: [u8; 6]) -> Mac {
    Mac::new(octets.iter().fold(0, |bits, &it| bits << 8 | u64::from(it)))
}
