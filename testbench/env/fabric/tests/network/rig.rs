//! Frames to send, and a network to send them through.

use mrc_fabric::{
    AddressPlan, Arrival, Counters, Fabric, LinkId, LinkState, Network, Node, SrhUse,
};
use mrc_text::Duration;
use mrc_wire::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Envelope {
    Ipv4,
    Ipv6,
    Srv6(SrhUse),
    Ipv4InSrv6,
}

pub const USID: Envelope = Envelope::Srv6(SrhUse::None);
pub const ENVELOPES: [Envelope; 6] = [
    Envelope::Ipv4,
    Envelope::Ipv6,
    USID,
    Envelope::Srv6(SrhUse::Continuation),
    Envelope::Srv6(SrhUse::DebugCopy),
    Envelope::Ipv4InSrv6,
];

/// A frame to send. With no payload it is an ACK, and otherwise a write.
#[derive(Clone, Copy, Debug)]
pub struct TestFrame {
    pub from: usize,
    /// In a pair, `None` means the other NIC.
    pub to: Option<usize>,
    pub plane: usize,
    pub path: usize,
    pub envelope: Envelope,
    pub dscp: Dscp,
    pub ecn: Ecn,
    pub payload: Option<usize>,
}

/// 1,226 bytes, which with framing take exactly 100 ns at 100 Gb/s.
pub const WRITE: TestFrame = TestFrame {
    from: 0,
    to: None,
    plane: 0,
    path: 0,
    envelope: USID,
    dscp: Dscp::TRIMMABLE,
    ecn: Ecn::Ect0,
    payload: Some(1088),
};
pub const WRITE_LEN: u64 = 1226;

pub const ACK: TestFrame = TestFrame {
    dscp: Dscp::CONTROL,
    ecn: Ecn::NotEct,
    payload: None,
    ..WRITE
};

pub struct Received {
    pub nic: usize,
    pub bytes: Vec<u8>,
    pub arrival: Arrival,
}

impl Received {
    pub fn frame(&self) -> Frame<'_> {
        Frame::parse(&self.bytes).unwrap()
    }

    pub fn psn(&self) -> u32 {
        self.frame().headers.bth.psn.get()
    }
}

/// Reads the body of a `[network]` table as a scenario's loader does.
pub fn load(body: &str) -> Result<Network, mrc_text::Error> {
    let text = format!("format = 1\n[network]\n{body}");
    let file = mrc_text::parse("scenario.toml", text.as_bytes())?;
    let table = file.require("network")?;
    let network: Network = table.read()?;
    network.plan().map_err(|error| error.located(table))?;
    Ok(network)
}

pub fn ns(ns: u64) -> Duration {
    Duration::from_ns(ns)
}

pub struct Rig {
    pub network: Network,
    pub plan: AddressPlan,
    pub fabric: Fabric,
    /// Each frame takes the next PSN, from 0.
    next_psn: u32,
}

impl Rig {
    pub fn new(body: &str) -> Self {
        Self::seeded(load(body).unwrap_or_else(|error| panic!("{error}")), 1)
    }

    pub fn seeded(network: Network, seed: u64) -> Self {
        let plan = network.plan().unwrap();
        Self {
            fabric: Fabric::new(&plan, seed),
            plan,
            network,
            next_psn: 0,
        }
    }

    pub fn headers(&mut self, spec: TestFrame) -> Headers {
        let (plan, from) = (&self.plan, spec.from);
        let to = spec.to.unwrap_or_else(|| 1 - from);
        let route = plan.route(from, to, 32);
        let entropy = route.entropies(spec.plane).nth(spec.path).unwrap();
        let mut ip = match spec.envelope {
            Envelope::Ipv4 | Envelope::Ipv4InSrv6 => {
                Ip::V4(Ipv4::new(plan.ipv4(from), plan.ipv4(to)))
            }
            _ => Ip::V6(Ipv6::new(plan.ipv6(from), plan.ipv6(to))),
        };
        ip.set_class(spec.dscp, spec.ecn)
            .set_flow_label(entropy.flow_label(EntropyOrder::PortHigh));
        let srh = match spec.envelope {
            Envelope::Srv6(srh) => Some(srh),
            Envelope::Ipv4InSrv6 => Some(SrhUse::None),
            _ => None,
        };
        let srv6 = srh.map(|srh| {
            let (destination, routing) = route.encode(srh).unwrap().headers(spec.plane, spec.path);
            let mut outer = Ipv6::new(plan.ipv6(from), destination);
            outer.set_dscp(spec.dscp).set_ecn(spec.ecn);
            Srv6 { outer, routing }
        });
        let (opcode, transport) = match spec.payload {
            Some(_) => (Opcode::WRITE_ONLY, Transport::Write(Default::default())),
            None => (Opcode::ACK, Transport::Ack(Aeth::new(Syndrome::ACK, 1))),
        };
        self.next_psn += 1;
        Headers {
            eth: Eth::new(plan.mac(from), plan.mac(to)),
            srv6,
            ip,
            udp: Udp::new(entropy.port(EntropyOrder::PortHigh), ROCE_PORT),
            bth: Bth::new(opcode, Qpn::new(7), Psn::new(self.next_psn - 1)),
            transport,
        }
    }

    /// Sends a frame, and returns its bytes.
    pub fn send(&mut self, spec: TestFrame, at: Duration) -> Vec<u8> {
        let payload = vec![0xA5; spec.payload.unwrap_or(0)];
        let headers = self.headers(spec);
        let bytes = headers.builder().payload(&payload).to_vec().unwrap();
        self.fabric.send(spec.from, spec.plane, bytes.clone(), at);
        bytes
    }

    /// Sends a frame every 100 ns from time 0: line rate, for a [`WRITE`].
    pub fn stream(&mut self, spec: TestFrame, count: u64) {
        for index in 0..count {
            self.send(spec, ns(100 * index));
        }
    }

    /// Runs until nothing more happens, and checks that every frame is accounted for.
    pub fn finish(&mut self) -> Vec<Received> {
        let mut now = ns(0);
        while let Some(time) = self.fabric.next_event() {
            self.fabric.advance(time);
            now = time;
        }
        self.fabric
            .advance(Duration(now.ps() + self.fabric.lookahead().ps()));
        let mut all = Vec::new();
        for nic in 0..self.plan.size().nics() {
            while self.fabric.take_credits(nic) != 0 {}
            while let Some((bytes, arrival)) = self.fabric.receive(nic) {
                all.push(Received {
                    nic,
                    bytes,
                    arrival,
                });
            }
        }
        assert!(self.fabric.is_idle(), "{:?}", self.counters());
        all
    }

    pub fn psns(&mut self) -> Vec<u32> {
        self.finish().iter().map(Received::psn).collect()
    }

    pub fn times(&mut self) -> Vec<Duration> {
        self.finish().iter().map(|got| got.arrival.time).collect()
    }

    /// A path of a pair.
    pub fn path(&self, from: usize, plane: usize, path: usize) -> Option<LinkState> {
        let (from, to) = (Node::Leaf(from), Node::Spine(path));
        self.fabric.link(LinkId { plane, from, to })
    }

    /// The last hop of a pair to NIC 1, in plane 0.
    pub fn last_hop(&self) -> LinkState {
        let (from, to) = (Node::Leaf(1), Node::Nic(1));
        self.fabric.link(LinkId { plane: 0, from, to }).unwrap()
    }

    pub fn counters(&self) -> Counters {
        self.fabric.counters()
    }
}

/// Asserts that `count` is within four standard deviations of `trials` × `chance`.
#[track_caller]
pub fn assert_about(count: u64, trials: u64, chance: f64) {
    let mean = trials as f64 * chance;
    let margin = 4.0 * (mean * (1.0 - chance)).sqrt();
    assert!(
        (count as f64 - mean).abs() <= margin,
        "{count} is far from {mean}"
    );
}
