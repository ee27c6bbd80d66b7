//! Builds short traces of one connection, in which all is legal until a test edits a field.

use std::collections::BTreeSet;
use std::net::IpAddr;
use std::time::Duration;

use mrc_checker::{
    CapturedFrame, Checker, Direction, HostEvent, Profile, Qp, Report, Trace, Vantage,
};
use mrc_wire::*;

/// Two below the wrap, which every trace of three packets therefore crosses.
pub const FIRST: Psn = Psn::new(0xFF_FFFE);
pub const PMTU: u32 = 256;
pub const REQUESTER_QP: Qpn = Qpn::new(0x11_0005);
pub const RESPONDER_QP: Qpn = Qpn::new(0x22_0009);
pub const PROFILE: &str = "format = 1
response_time = '10us'
[dscp]
no_trim = 24
trimmable = 26
retransmission = 34
trimmed = 47
trimmed_last_hop = 51
control = 48
[qp]
pmtu = 256
mpr = 1
dynamic_mpr = false
max_wimm = 2
timeout = 2
linear_retries = 2
exponential_retries = 1
trim_nack = true
service_time = false
evs = 8
";

#[derive(Clone, Copy, PartialEq)]
pub enum End {
    Requester = 1,
    Responder = 2,
}

impl End {
    pub fn address(self) -> IpAddr {
        [0x2001, 0xdb8, 0, 0, 0, 0, 0, self as u16].into()
    }

    fn peer(self) -> Self {
        if self == Self::Requester {
            Self::Responder
        } else {
            Self::Requester
        }
    }
}

#[derive(Clone)]
pub enum Step {
    Frame(End, Vec<u8>),
    Host(HostEvent),
}

/// Whether a case is to build its broken trace, or its legal one.
#[derive(Clone, Copy)]
pub struct Broken(pub bool);

impl Broken {
    pub fn or<T>(self, legal: T, broken: T) -> T {
        if self.0 { broken } else { legal }
    }
}

pub struct Traffic {
    pub steps: Vec<(Duration, Step)>,
    pub profile: Profile,
    /// The end at which the traffic is captured.
    at: End,
    pub vantage: Vantage,
    is_broken: bool,
    now: Duration,
    /// Each packet's headers and payload length, by its distance from [`FIRST`].
    packets: Vec<(Headers, usize)>,
    arrived: BTreeSet<u32>,
    messages: u16,
    immediates: u16,
}

pub fn headers(from: End, opcode: Opcode, psn: Psn, transport: Transport) -> Headers {
    let (dqp, dscp) = match from {
        End::Requester => (RESPONDER_QP, Dscp::TRIMMABLE),
        End::Responder => (REQUESTER_QP, Dscp::CONTROL),
    };
    let mut ip = Ip::new(from.address(), from.peer().address()).unwrap();
    ip.set_class(dscp, Ecn::Ect0).set_flow_label(0x5000);
    let (eth, udp) = (Eth::default(), Udp::new(0xC000, ROCE_PORT));
    let mut bth = Bth::new(opcode, dqp, psn);
    bth.pkey = 0xFFFF;
    Headers {
        eth,
        srv6: None,
        ip,
        udp,
        bth,
        transport,
    }
}

impl Traffic {
    pub fn new(at: End, is_broken: bool) -> Self {
        Self {
            steps: Vec::new(),
            profile: Profile::parse("profile.toml", PROFILE.as_bytes()).unwrap(),
            at,
            vantage: Vantage::ByDirection,
            is_broken,
            now: Duration::ZERO,
            packets: Vec::new(),
            arrived: BTreeSet::new(),
            messages: 0,
            immediates: 0,
        }
    }

    /// Declares the QP, and leaves the other end's frames unjudged.
    pub fn on_a_bench(&mut self) -> &mut Self {
        self.vantage = Vantage::Device { ours: false };
        self
    }

    pub fn wait(&mut self, microseconds: u64) -> &mut Self {
        self.now += Duration::from_micros(microseconds);
        self
    }

    fn step(&mut self, step: Step) -> &mut Self {
        self.now += Duration::from_nanos(10);
        self.steps.push((self.now, step));
        self
    }

    pub fn host(&mut self, event: HostEvent) -> &mut Self {
        self.step(Step::Host(event))
    }

    pub fn frame(&mut self, from: End, headers: &Headers, payload: usize) -> &mut Self {
        let bytes = headers
            .builder()
            .payload(&vec![7; payload])
            .to_vec()
            .unwrap();
        self.step(Step::Frame(from, bytes))
    }

    pub fn bytes(&mut self) -> &mut Vec<u8> {
        match self.steps.last_mut() {
            Some((_, Step::Frame(_, bytes))) => bytes,
            _ => panic!("the latest step is no frame"),
        }
    }

    /// Changes a field of the latest frame, and recomputes its iCRC.
    pub fn set(&mut self, field: &str, value: i64) -> &mut Self {
        let bytes = self.bytes();
        let layout = Frame::parse(bytes).unwrap().layout();
        Field::named(field)
            .unwrap()
            .set(&layout, bytes, &Value::Signed(value))
            .unwrap();
        layout.refresh_icrc(bytes);
        self
    }

    /// Like [`set`](Self::set), but only in the broken trace.
    pub fn set_if_broken(&mut self, field: &str, value: i64) -> &mut Self {
        if self.is_broken {
            self.set(field, value)
        } else {
            self
        }
    }

    /// Cuts a message into packets, and sends none of them.
    pub fn message(&mut self, dmalen: u32, immediate: Option<u32>) -> &mut Self {
        let count = dmalen.div_ceil(PMTU).max(1);
        for k in 0..count {
            let (is_last, index) = (k + 1 == count, self.packets.len() as u32);
            let write = WriteHeaders {
                meth: Meth {
                    rqmsn: self.immediates,
                    msn: self.messages,
                },
                tseth: Some(Tseth::new(100 + index as u16, false)),
                reth: Reth {
                    va: 0x10000 + u64::from(k * PMTU),
                    rkey: 0x77,
                    dmalen,
                },
                immdt: immediate.filter(|_| is_last).map(|value| ImmDt { value }),
            };
            let opcode = Opcode::write(k == 0, is_last, immediate.is_some());
            let mut headers = headers(
                End::Requester,
                opcode,
                FIRST + index,
                Transport::Write(write),
            );
            headers.bth.set_ackreq(is_last);
            headers.udp.sport += index as u16 % 8;
            self.packets
                .push((headers, (dmalen - k * PMTU).min(PMTU) as usize));
        }
        self.messages += 1;
        self.immediates += u16::from(immediate.is_some());
        self
    }

    /// Sends packets that the network will lose.
    pub fn lose(&mut self, indices: impl IntoIterator<Item = u32>) -> &mut Self {
        for index in indices {
            let (headers, payload) = self.packets[index as usize];
            self.frame(End::Requester, &headers, payload);
        }
        self
    }

    /// Sends packets that arrive.
    pub fn send(&mut self, indices: impl IntoIterator<Item = u32> + Clone) -> &mut Self {
        self.arrived.extend(indices.clone());
        self.lose(indices)
    }

    /// Sends a packet again on another path, and does not say whether it arrives.
    pub fn resend(&mut self, index: u32) -> &mut Self {
        let headers = &mut self.packets[index as usize].0;
        headers.bth.set_rtx(true);
        headers.udp.sport += 0x10;
        self.lose([index])
    }

    pub fn arrive(&mut self, index: u32) -> &mut Self {
        self.arrived.insert(index);
        self
    }

    /// Sends what a switch leaves of a packet.
    pub fn stub(&mut self, index: u32) -> &mut Self {
        self.lose([index])
            .set("ipv6.dscp", 47)
            .set("ipv6.payload_len", 28);
        self.bytes().truncate(54 + 28);
        self
    }

    fn udp_length(&self, index: u32) -> u16 {
        let (headers, payload) = &self.packets[index as usize];
        (headers.builder().payload(&vec![0; *payload]).frame_len() - 54) as u16
    }

    /// The SACK that the latest transmission of a packet draws.
    pub fn sack(&mut self, index: u32) -> &mut Self {
        let next = (0..).find(|index| !self.arrived.contains(index)).unwrap();
        let trigger = self.packets[index as usize].0;
        let above = self.arrived.range(next..next + 63);
        let seth = Seth {
            ack_psn_offset: index as i16 + 1 - next as i16,
            entropy: trigger.entropy(EntropyOrder::PortHigh),
            spdcid: REQUESTER_QP.pdcid(),
            dpdcid: RESPONDER_QP.pdcid(),
            cack_psn: FIRST + next - 1,
            sack_bitmap: above.fold(1, |bits, index| bits | 2 << (index - next)),
            ..Seth::default()
        };
        let bytes: u32 = self
            .arrived
            .iter()
            .map(|&index| u32::from(self.udp_length(index)) + 40)
            .sum();
        let mut state = CcState {
            tx_timestamp: 100 + index as u16,
            ..CcState::default()
        };
        state
            .set_ooo_count(self.arrived.range(next..).count() as u16)
            .set_rcvd_bytes(bytes.div_ceil(256));
        let mut sack = headers(
            End::Responder,
            Opcode::SACK,
            seth.cack_psn,
            Transport::Sack(seth, state),
        );
        sack.bth.set_rtx(trigger.bth.rtx());
        self.frame(End::Responder, &sack, 0)
    }

    pub fn nack(&mut self, index: u32, reason: NackReason) -> &mut Self {
        let trigger = self.packets[index as usize].0;
        let neth = Neth {
            entropy: trigger.entropy(EntropyOrder::PortHigh),
            spdcid: REQUESTER_QP.pdcid(),
            dpdcid: RESPONDER_QP.pdcid(),
            tx_timestamp: 100 + index as u16,
            ..Neth::new(reason, FIRST + index)
        };
        let mut nack = headers(
            End::Responder,
            Opcode::NACK,
            FIRST + index,
            Transport::Nack(neth),
        );
        nack.bth.set_rtx(trigger.bth.rtx());
        self.frame(End::Responder, &nack, 0);
        let length = self.udp_length(index);
        match reason {
            NackReason::TRIMMED => self.set("udp.length", length.into()),
            _ => self,
        }
    }

    pub fn ack(&mut self, index: u32) -> &mut Self {
        let covered = self.packets[..=index as usize].iter();
        let messages = covered
            .filter(|(headers, _)| headers.bth.opcode.is_last())
            .count();
        let aeth = Transport::Ack(Aeth::new(Syndrome::ACK, messages as u32));
        self.frame(
            End::Responder,
            &headers(End::Responder, Opcode::ACK, FIRST + index, aeth),
            0,
        )
    }

    pub fn nak(&mut self, index: u32, syndrome: Syndrome) -> &mut Self {
        self.ack(index).set("aeth.syndrome", syndrome.0.into())
    }

    pub fn probe(&mut self, probe_id: u16) -> &mut Self {
        let (spdcid, dpdcid) = (REQUESTER_QP.pdcid(), RESPONDER_QP.pdcid());
        let peth = Peth {
            probe_id,
            spdcid,
            dpdcid,
            ..Peth::default()
        };
        self.frame(
            End::Requester,
            &headers(
                End::Requester,
                Opcode::PROBE,
                Psn::new(77),
                Transport::Probe(peth),
            ),
            0,
        )
    }

    pub fn probe_reply(&mut self, id: i64) -> &mut Self {
        self.sack(0)
            .set("seth.pr", 1)
            .set("seth.ack_psn_offset", id);
        self.set("cc_state.tx_timestamp", 0).set("bth.psn", 0)
    }

    /// A port status update, with id 9 and timestamp 500.
    pub fn port_status(&mut self) -> &mut Self {
        let erth = *Erth {
            tx_timestamp: 500,
            ..Erth::default()
        }
        .set_ftype(1);
        let request = headers(
            End::Requester,
            Opcode::ENDPOINT_REQUEST,
            Psn::new(9),
            Transport::EndpointRequest(erth),
        );
        self.frame(End::Requester, &request, 0)
            .set("bth.dqp", 2)
            .set("ipv6.dscp", 48)
    }

    pub fn port_status_response(&mut self) -> &mut Self {
        let eeth = Transport::EndpointResponse(Eeth {
            tx_timestamp: 500,
            ..Eeth::default()
        });
        let response = headers(End::Responder, Opcode::ENDPOINT_RESPONSE, Psn::new(9), eeth);
        self.frame(End::Responder, &response, 0).set("bth.dqp", 2)
    }

    /// The verdict given the profile, the place of capture and a complete trace.
    pub fn check(&self) -> Report {
        let vantage = self.vantage.clone();
        self.check_as(
            self.profile.clone(),
            Trace {
                vantage,
                complete: true,
                qps: Vec::new(),
            },
        )
    }

    /// The verdict from the frames alone. A trace on a bench has none, as its stimulus may be
    /// illegal.
    pub fn check_frames_alone(&self) -> Report {
        let vantage = match self.vantage {
            Vantage::ByDirection => Vantage::Network,
            _ => return Report::default(),
        };
        self.check_as(
            Profile::default(),
            Trace {
                vantage,
                ..Trace::default()
            },
        )
    }

    pub fn check_as(&self, profile: Profile, trace: Trace) -> Report {
        let (qpn, peer_qpn) = match self.at {
            End::Requester => (REQUESTER_QP, RESPONDER_QP),
            End::Responder => (RESPONDER_QP, REQUESTER_QP),
        };
        let (sending, receiving) = (profile.qp, profile.qp);
        let is_device = matches!(trace.vantage, Vantage::Device { .. });
        let mut checker = Checker::new(profile, trace);
        if is_device {
            checker
                .connect(&Qp {
                    qpn,
                    peer_qpn,
                    sq_psn: FIRST,
                    rq_psn: FIRST,
                    sending,
                    receiving,
                })
                .unwrap();
        }
        for (number, &(time, ref step)) in (1..).zip(&self.steps) {
            match step {
                Step::Host(event) => checker.host(qpn, *event),
                Step::Frame(from, bytes) => {
                    let direction = Some(if *from == self.at {
                        Direction::Out
                    } else {
                        Direction::In
                    });
                    checker
                        .frame(&CapturedFrame {
                            time,
                            direction,
                            ..CapturedFrame::new(number, bytes)
                        })
                        .unwrap();
                }
            }
        }
        checker.advance(self.now);
        checker.report()
    }
}
