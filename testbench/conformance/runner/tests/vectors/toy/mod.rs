//! A toy NIC with one QP. It decides everything at once, and shows it a little later.

mod requester;
mod responder;

use std::collections::VecDeque;
use std::net::Ipv6Addr;
use std::time::Duration;

use mrc_vectors::*;
use mrc_wire::{
    Bth, Dscp, Ecn, EntropyOrder, Eth, Frame, Headers, Icrc, Ip, Ipv4, Ipv6, Mac, Opcode, Psn, Qpn,
    SegmentRouting, Srv6, Transport, Udp, Value,
};
use requester::Requester;
use responder::Responder;

const FLUSHED: u8 = 5;
const SPACING: Duration = Duration::from_nanos(10);

/// A way to break the specification, or to depart from this project's choices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    /// Sets a field in each frame that has it, and mends the iCRC.
    Sends(&'static str, u64),
    CompletesOnSack,
    CompletesWriteImmEarly,
    IgnoresDenial,
    IgnoresIcrc,
    IgnoresWindow,
    KeepsTheNackedEv,
    LacksBuffers,
    LacksFastLoss,
    NeverAnswersProbes,
    PlacesOneByteLate,
    PlacesStubs,
    ReadsOneByteLate,
    ReversesBitmap,
    SacksEveryPacket,
    ScribblesPastTheEnd,
    SkipsBoundsCheck,
    TimesOutEarly,
    UsesOneEv,
}

pub struct Toy {
    pub profile: Profile,
    pub latency: Duration,
    pub knows_its_paths: bool,
    /// What the runner has injected.
    pub received: Vec<Vec<u8>>,
    flaw: Option<Flaw>,
    now: Duration,
    outputs: VecDeque<Observation>,
    qp: Option<QpSetup>,
    paths: Vec<Path>,
    regions: Vec<(Region, Vec<u8>)>,
    has_failed: bool,
    tx: Requester,
    rx: Responder,
}

impl Toy {
    /// A flawless toy that makes this project's choices, and is held to them.
    pub fn new() -> Self {
        Self {
            profile: Profile {
                ours: true,
                response_time: Some(Duration::from_micros(2)),
                reorder_tolerance: 15,
                planes: 4,
                send_queue: 256,
                dynamic_mpr: true,
                ..Profile::default()
            },
            latency: Duration::from_nanos(1200),
            knows_its_paths: true,
            received: Vec::new(),
            flaw: None,
            now: Duration::from_secs(1),
            outputs: VecDeque::new(),
            qp: None,
            paths: Vec::new(),
            regions: Vec::new(),
            has_failed: false,
            tx: Requester::default(),
            rx: Responder::default(),
        }
    }

    pub fn with(flaw: Flaw) -> Self {
        let flaw = Some(flaw);
        Self {
            flaw,
            ..Self::new()
        }
    }

    pub fn of_another_maker(mut self) -> Self {
        self.profile.ours = false;
        self
    }

    fn has(&self, flaw: Flaw) -> bool {
        self.flaw == Some(flaw)
    }

    fn qp(&self) -> &QpSetup {
        self.qp.as_ref().unwrap()
    }

    fn order(&self) -> EntropyOrder {
        self.profile.entropy_order()
    }

    fn emit(&mut self, event: Event) -> Duration {
        let free = self
            .outputs
            .back()
            .map_or(self.now, |last| last.at + SPACING);
        let at = free.max(self.now + self.latency);
        self.outputs.push_back(Observation { at, event });
        at
    }

    fn flush(&mut self) {
        if self.has_failed {
            self.flush_sends();
            self.flush_receives();
        }
    }

    fn bth(&self, opcode: Opcode, psn: Psn) -> Bth {
        let mut bth = Bth::new(opcode, Qpn::new(self.qp().peer.qpn), psn);
        if opcode.is_write() || opcode == Opcode::ACK {
            bth.pkey = self.qp().pkey;
        }
        bth
    }

    fn headers(&self, ev: usize, bth: Bth, transport: Transport) -> Headers {
        let (qp, path) = (self.qp(), self.paths[ev]);
        let is_data = matches!(transport, Transport::Write(_) | Transport::Probe(_));
        let dscp = match (is_data, qp.peer_trim_nack) {
            (false, _) => self.profile.code_points().control,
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
            eth: Eth::new(Mac::new(1), Mac::new(2)),
            srv6: (path.outer_dst.map(ipv6)).map(|outer| Srv6 { outer, routing }),
            ip,
            udp: Udp::new(path.udp_sport, self.profile.udp_port()),
            bth,
            transport,
        }
    }

    fn send(&mut self, ev: usize, frame: mrc_wire::Builder<'_>) -> Duration {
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
        let plane = self.paths[ev].plane;
        self.emit(Event::Frame { plane, bytes })
    }

    /// The memory from `address` to the end of its region.
    fn memory(&mut self, address: u64) -> &mut [u8] {
        let mut regions = self.regions.iter_mut();
        let (region, bytes) = regions.rfind(|(it, _)| it.address <= address).unwrap();
        &mut bytes[(address - region.address) as usize..]
    }
}

impl Device for Toy {
    fn profile(&self) -> Profile {
        self.profile.clone()
    }

    fn now(&self) -> Duration {
        self.now
    }

    fn set_up(&mut self, qp: &QpSetup) -> Result<Connection, Fault> {
        let usids = |ev| Ipv6Addr::new(0xFC00, 0, 0x100 + ev, 0x200, 0, 0, 0, 0);
        let is_srv6 = matches!(qp.envelope, Envelope::Srv6 | Envelope::Srv6Srh);
        let path = |ev: u16| Path {
            plane: ev as u8 % self.profile.planes,
            udp_sport: 0xE000 + ev,
            flow_label: 0x700 + ev,
            outer_dst: is_srv6.then(|| usids(ev)),
            segment: (qp.envelope == Envelope::Srv6Srh).then(|| usids(ev + 0x80)),
        };
        self.paths = (0..qp.ev_count).map(path).collect();
        (self.tx, self.rx) = (Requester::new(qp), Responder::new());
        self.qp = Some(qp.clone());
        let paths = self.knows_its_paths.then(|| self.paths.clone());
        Ok(Connection {
            qpn: qp.local.qpn,
            paths: paths.unwrap_or_default(),
        })
    }

    fn register(&mut self, region: &Region) -> Result<Region, Fault> {
        let granted = Region {
            address: region.address + 0x1000,
            key: region.key + 7,
            ..*region
        };
        self.regions
            .push((granted, vec![0; region.length as usize]));
        Ok(granted)
    }

    fn fill_memory(&mut self, address: u64, bytes: &[u8]) -> Result<(), Fault> {
        self.memory(address)[..bytes.len()].copy_from_slice(bytes);
        Ok(())
    }

    fn read_memory(&mut self, address: u64, length: usize) -> Result<Vec<u8>, Fault> {
        Ok(self.memory(address)[..length].to_vec())
    }

    fn post(&mut self, work: &Work) -> Result<(), Fault> {
        self.now += SPACING;
        match work {
            Work::Write(write) if write.length > 100_000 => {
                return Err(Fault("the toy broke".into()));
            }
            Work::Write(write) => self.queue(write),
            Work::Receive { wr_id } => self.rx.receives.push_back(*wr_id),
        }
        self.flush();
        Ok(())
    }

    fn inject(&mut self, _plane: u8, bytes: &[u8]) -> Result<(), Fault> {
        self.now += SPACING;
        self.received.push(bytes.to_vec());
        let Ok(frame) = Frame::parse(bytes) else {
            return Ok(());
        };
        let (bth, dscp) = (frame.headers.bth, frame.headers.dscp().get());
        let has_pkey = !bth.opcode.is_write() || bth.pkey | 0x8000 == self.qp().pkey;
        let is_from_peer = match frame.headers.ip {
            Ip::V4(ip) => self.qp().envelope == Envelope::Ipv4 && ip.src == self.qp().peer.ipv4,
            Ip::V6(ip) => self.qp().envelope != Envelope::Ipv4 && ip.src == self.qp().peer.ipv6,
        };
        let is_well_formed = bth.tver() == 0 && bth.opcode.is_for_mrc() && frame.ipv4_checksum_ok();
        let has_its_length = usize::from(frame.headers.udp.length) == frame.udp_bytes()
            || matches!(frame.headers.transport, Transport::Nack(_));
        let is_for_us = frame.headers.udp.dport == self.profile.udp_port()
            && !frame.headers.has_segments_left()
            && bth.dqp.get() == self.qp().local.qpn
            && !matches!(frame.headers.ip, Ip::V6(ip) if ip.dst != self.qp().local.ipv6);
        if self.has_failed || !is_for_us || !is_from_peer || !is_well_formed || !has_pkey {
            return Ok(());
        }
        let trims = [
            self.profile.code_points().trimmed,
            self.profile.code_points().trimmed_lasthop,
        ];
        if bth.opcode.is_write() && trims.contains(&dscp) {
            self.on_stub(&frame);
        } else if has_its_length && (frame.icrc() == Icrc::Good || self.has(Flaw::IgnoresIcrc)) {
            match frame.headers.transport {
                Transport::Ack(aeth) => self.on_ack(bth.psn, aeth.syndrome()),
                Transport::Sack(seth, _) => self.on_sack(&seth),
                Transport::Nack(neth) => self.on_nack(&neth),
                _ => self.on_request(&frame),
            }
            self.transmit();
            self.flush();
        }
        Ok(())
    }

    fn advance(&mut self, deadline: Duration) -> Result<Option<Observation>, Fault> {
        while self.outputs.front().is_none_or(|next| next.at > self.now) {
            if self.now >= deadline {
                return Ok(None);
            }
            let next_output = self.outputs.front().map_or(deadline, |next| next.at);
            self.now = deadline.min(next_output).min(self.now + 10 * SPACING);
            self.run_timers();
        }
        Ok(self.outputs.pop_front())
    }
}
