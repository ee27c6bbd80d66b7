//! Each header that leaves has what the driver set, and 0 in every bit that nothing sets.

use mrc_registers::{Envelope, map};
use mrc_wire::*;

use crate::profiles::EvValues;
use crate::registers::Registers;
use crate::routes::{Route, own_address};
use crate::violation::{Checked, broken};

const ECN_CAPABLE: Ecn = Ecn::new(2);

/// All that the driver has decided of one frame.
#[derive(Clone, Copy)]
pub(crate) struct Addressing {
    pub route: Route,
    pub eth: Eth,
    pub ev: EvValues,
    pub planes: usize,
}

impl Addressing {
    pub fn check(&self, sent: &Headers, registers: &Registers) -> Checked {
        let due = self.headers(sent, registers);
        if due == *sent {
            return Ok(());
        }
        let [due_bytes, sent_bytes] = [&due, sent].map(|it| it.builder().to_vec().ok());
        let frames = [&due_bytes, &sent_bytes].map(|it| Frame::parse(it.as_ref()?).ok());
        let field = match frames {
            [Some(due), Some(sent)] => due.first_difference(&sent),
            _ => None,
        };
        broken!(
            Frames,
            "sends a {} whose {} is not as it was set",
            sent.bth.opcode,
            field.map_or("reserved field", |it| it.name())
        );
    }

    /// `sent`, with each field put right that follows from the registers. The rule checker judges
    /// the rest.
    fn headers(&self, sent: &Headers, registers: &Registers) -> Headers {
        let route = &self.route;
        let entropy = sent.entropy(EntropyOrder::PortHigh).get();
        let entropy = self.ev.entropy.fit(entropy.into()) as u32;
        let ip = self.ip(sent, entropy & 0xffff, registers);
        Headers {
            eth: Eth {
                r#type: sent.eth.r#type,
                ..self.eth
            },
            srv6: self.srv6(sent, ip),
            ip,
            udp: Udp {
                length: sent.udp.length,
                ..Udp::new((entropy >> 16) as u16, route.udp_port)
            },
            bth: self.bth(sent),
            transport: self.transport(sent.transport),
        }
    }

    fn ip(&self, sent: &Headers, flow_label: u32, registers: &Registers) -> Ip {
        let (peer, hops) = (self.route.peer_ip, registers.get(map::HOP_LIMIT) as u8);
        let mut ip = Ip::new(own_address(peer, registers), peer).expect("the versions agree");
        match (&mut ip, sent.ip) {
            (Ip::V4(ip), Ip::V4(sent)) => {
                (ip.ttl, ip.protocol) = (hops, sent.protocol);
                (ip.total_len, ip.checksum) = (sent.total_len, sent.checksum);
            }
            (Ip::V6(ip), Ip::V6(sent)) => {
                ip.hop_limit = hops;
                (ip.payload_len, ip.next_header) = (sent.payload_len, sent.next_header);
            }
            _ => {}
        }
        let (is_data, ecn) = match sent.transport {
            Transport::Write(_) | Transport::Probe(_) => (true, ECN_CAPABLE),
            Transport::EndpointRequest(erth) => (erth.op() == Erth::EV_PROBE, Ecn::new(0)),
            _ => (false, Ecn::new(0)),
        };
        let dscp = match (is_data, self.route.is_trimmable, sent.bth.rtx()) {
            (false, ..) => map::DSCP_CONTROL,
            (_, false, _) => map::DSCP_NO_TRIM,
            (.., false) => map::DSCP_TRIMMABLE,
            (.., true) => map::DSCP_RETX,
        };
        let dscp = Dscp::new(registers.get(dscp) as u8);
        *ip.set_class(dscp, ecn).set_flow_label(flow_label)
    }

    fn srv6(&self, sent: &Headers, inner: Ip) -> Option<Srv6> {
        let route = &self.route;
        let (Ip::V6(inner), false) = (inner, route.envelope == Some(Envelope::Ipv6)) else {
            return None;
        };
        let outer = sent.srv6.map_or(inner, |it| it.outer);
        let dst = (route.usid | self.ev.usid.fit(outer.dst.to_bits())).into();
        let routing = sent.srv6.and_then(|it| it.routing);
        let segment = routing.map_or(0, |it| it.segment.to_bits());
        let segment = (route.segment | self.ev.segment.fit(segment)).into();
        let mut routing = match route.envelope {
            Some(Envelope::Srv6Srh) => Some(SegmentRouting::new(segment, 1)),
            Some(Envelope::Srv6SrhCopy) => Some(SegmentRouting::new(dst, 0)),
            _ => None,
        };
        if let Some(SegmentRouting { srh, .. }) = &mut routing {
            (srh.next_header, srh.hdr_ext_len) = (Ipv6::PROTOCOL, Srh::SEGMENT_LEN as u8 / 8);
        }
        let outer = Ipv6 {
            dst,
            payload_len: outer.payload_len,
            next_header: outer.next_header,
            ..inner
        };
        Some(Srv6 { outer, routing })
    }

    fn bth(&self, Headers { bth, transport, .. }: &Headers) -> Bth {
        let route = &self.route;
        let mut due = Bth {
            pkey: route.control_pkey,
            ..Bth::new(bth.opcode, route.peer_qpn, bth.psn)
        };
        match transport {
            Transport::Write(_) => {
                due.pkey = route.pkey;
                due.set_se(bth.se()).set_pad(bth.pad());
                due.set_ackreq(bth.ackreq()).set_rtx(bth.rtx());
                due.set_ts(route.has_timestamps);
            }
            Transport::Ack(_) => due.pkey = route.pkey,
            Transport::Sack(seth, _) => {
                due.set_rtx(bth.rtx()).psn = if seth.pr() {
                    Psn::new(0)
                } else {
                    seth.cack_psn
                };
            }
            Transport::Nack(neth) => due.set_rtx(bth.rtx()).psn = neth.nack_psn,
            Transport::Probe(_) => due.psn = Psn::new(0),
            _ => (due.dqp, due.psn) = (Qpn::ENDPOINT, Psn::new(bth.psn.get() & 0xffff)),
        }
        due
    }

    fn transport(&self, sent: Transport) -> Transport {
        let (own, peer) = (self.route.qpn.pdcid(), self.route.peer_qpn.pdcid());
        let format = Tseth::new(0, false).format;
        match sent {
            Transport::Write(write) => Transport::Write(WriteHeaders {
                tseth: write.tseth.map(|it| Tseth { format, ..it }),
                ..write
            }),
            Transport::Sack(seth, state) => Transport::Sack(
                Seth {
                    flags: Seth::default().set_m(seth.m()).set_pr(seth.pr()).flags,
                    spdcid: peer,
                    dpdcid: own,
                    reserved: 0,
                    cc: 0,
                    ..seth
                },
                *CcState { order: 0, ..state }.set_ooo_count(state.ooo_count()),
            ),
            Transport::Nack(neth) => Transport::Nack(Neth {
                entropy: neth.entropy,
                spdcid: peer,
                dpdcid: own,
                tx_timestamp: neth.tx_timestamp,
                ..Neth::new(neth.nack_reason, neth.nack_psn)
            }),
            Transport::Probe(peth) => Transport::Probe(Peth {
                probe_id: peth.probe_id,
                spdcid: own,
                dpdcid: peer,
                tx_timestamp: peth.tx_timestamp,
                format,
                ..Peth::default()
            }),
            Transport::EndpointRequest(erth) => {
                let ports = match erth.op() {
                    Erth::PORT_STATUS => ((1 << self.planes) - 1) << self.route.first_port,
                    _ => 0,
                };
                Transport::EndpointRequest(Erth {
                    request: Erth::default().set_op(erth.op()).request,
                    port_status_mask: erth.port_status_mask & ports,
                    tx_timestamp: erth.tx_timestamp,
                    format,
                    ..Erth::default()
                })
            }
            Transport::EndpointResponse(eeth) => Transport::EndpointResponse(Eeth {
                response: Eeth::default().set_op(eeth.op()).response,
                tx_timestamp: eeth.tx_timestamp,
                ..Eeth::default()
            }),
            other => other,
        }
    }
}
