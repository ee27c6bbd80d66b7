//! A toy NIC with one QP. It decides everything at once, and shows it a little later.

mod choice;
mod endpoint;
mod evs;
mod flaw;
mod frames;
mod requester;
mod responder;
mod timers;
mod trace;

use std::collections::VecDeque;
use std::net::Ipv6Addr;
use std::time::Duration;

pub use choice::Choice;
use evs::Evs;
pub use flaw::Flaw;
use mrc_checker::{Direction, HostEvent};
use mrc_vectors::*;
use mrc_wire::{EntropyOrder, Frame, Icrc, Ip, Qpn, Transport};
use requester::Requester;
use responder::Responder;
use trace::Traced;

const FLUSHED: u8 = 5;
const SPACING: Duration = Duration::from_nanos(10);

pub struct Toy {
    pub profile: Profile,
    pub latency: Duration,
    pub knows_its_paths: bool,
    /// What the runner has injected.
    pub received: Vec<Vec<u8>>,
    pub choices: &'static [Choice],
    flaw: Option<Flaw>,
    trace: Vec<(Duration, Traced)>,
    now: Duration,
    outputs: VecDeque<Observation>,
    qp: Option<QpSetup>,
    paths: Vec<Path>,
    regions: Vec<(Region, Vec<u8>)>,
    has_failed: bool,
    /// The mask of the peer's last port status update.
    peer_ports: u32,
    /// How far replies have moved through the EVs.
    replies: usize,
    evs: Evs,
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
            choices: &[],
            flaw: None,
            trace: Vec::new(),
            now: Duration::from_secs(1),
            outputs: VecDeque::new(),
            qp: None,
            paths: Vec::new(),
            regions: Vec::new(),
            has_failed: false,
            peer_ports: u32::MAX,
            replies: 0,
            evs: Evs::default(),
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

    fn chooses(&self, choice: Choice) -> bool {
        self.choices.contains(&choice)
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
        self.trace.extend(match &event {
            Event::Frame { bytes, .. } => Some((at, Traced::Frame(Direction::Out, bytes.clone()))),
            Event::Completion(done) => Some((at, Traced::Host(HostEvent::Completed(*done)))),
            _ => None,
        });
        self.outputs.push_back(Observation { at, event });
        at
    }

    fn flush(&mut self) {
        if self.has_failed {
            self.flush_sends();
            self.flush_receives();
        }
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
        self.evs = Evs::new(qp);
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
        let posted = Traced::Host(HostEvent::Posted(*work));
        self.trace.push((self.now, posted));
        match work {
            Work::Write(write) if write.length == 100_001 => {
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
        let arrived = Traced::Frame(Direction::In, bytes.to_vec());
        self.trace.push((self.now, arrived));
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
        if let Transport::EndpointRequest(erth) = &frame.headers.transport
            && bth.dqp == Qpn::ENDPOINT
            && frame.icrc() == Icrc::Good
        {
            self.on_endpoint_request(&frame.headers, erth);
        }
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
