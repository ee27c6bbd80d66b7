//! Takes each frame to the checks that concern it.

use std::time::Duration;

use mrc_wire::{Frame, Headers, NotMrc, Opcode, Qpn, Transport};

use crate::connections::{Connections, Pair};
use crate::endpoint::Endpoints;
use crate::flow::Flow;
use crate::integrity::Integrity;
use crate::judge::{Judge, Subject, require};
use crate::packet::{Body, Packet, Place};
use crate::{
    Connection, Direction, FrameCounts, FrameId, HostEvent, Profile, Qp, Report, Rule, Sighting,
    TooManyConnections, Trace, Vantage, form,
};

/// The top three bits of every MRC opcode.
const MRC_OPCODES: u8 = 0b110;

/// Judges one trace.
pub struct Checker {
    judge: Judge,
    connections: Connections,
    endpoints: Endpoints,
    integrity: Integrity,
    checked: u64,
    counts: FrameCounts,
    latest: FrameId,
    now: Duration,
    has_directions: bool,
    saw_a_nic_end: bool,
    other_port: Option<u16>,
}

impl Checker {
    /// Starts on a trace of NICs that `profile` describes.
    pub fn new(profile: Profile, trace: Trace) -> Self {
        Self {
            judge: Judge::new(profile, trace),
            connections: Connections::default(),
            endpoints: Endpoints::default(),
            integrity: Integrity::default(),
            checked: 0,
            counts: FrameCounts::default(),
            latest: FrameId::default(),
            now: Duration::ZERO,
            has_directions: false,
            saw_a_nic_end: false,
            other_port: None,
        }
    }

    /// The settings, for a device that is set up while it is watched.
    pub fn profile_mut(&mut self) -> &mut Profile {
        &mut self.judge.profile
    }

    /// How many violations, warnings and waived findings there are so far. Unlike a report, it
    /// costs nothing, and leaves out what only the end of a trace can show.
    pub fn findings(&self) -> usize {
        self.judge.certain
    }

    /// Declares a QP of the device at [`Vantage::Device`], in place of any with its numbers.
    pub fn connect(&mut self, qp: &Qp) -> Result<(), TooManyConnections> {
        self.connections.declare(qp)
    }

    /// Takes an event of a declared QP. Those of other QPs are left out.
    pub fn host(&mut self, qpn: Qpn, event: HostEvent) {
        self.judge.subject = Subject {
            frame: self.latest,
            ..Subject::default()
        };
        let index = match event {
            HostEvent::WritePosted(_) | HostEvent::WriteCompleted { .. } => {
                self.connections.of_requester(Pair::DeviceRequests, qpn)
            }
            _ => self.connections.of_responder(Pair::DeviceResponds, qpn),
        };
        if let Some(index) = index {
            self.connections.get(index).1.host(&mut self.judge, event);
        }
    }

    /// Says that the trace went on until `time`, so that what was owed long before is overdue.
    pub fn advance(&mut self, time: Duration) {
        self.now = self.now.max(time);
    }

    /// Says that back-pressure may have kept each of the device's next frames waiting this long, so
    /// that they can leave closer together than its timers made them.
    pub fn hold_back(&mut self, time: Duration) {
        self.judge.held_back = time;
    }

    /// Takes the next frame.
    pub fn frame(&mut self, sighting: &Sighting<'_>) -> Result<(), TooManyConnections> {
        self.latest = sighting.id;
        self.advance(sighting.time);
        if sighting.bad_fcs {
            self.counts.damaged += 1;
            return Ok(());
        }
        let Some((pair, packet)) = self.read(sighting) else {
            self.counts.skipped += 1;
            return Ok(());
        };
        let judge = &mut self.judge;
        judge.subject = packet.subject;
        self.integrity.see(judge, &packet);
        match packet.body {
            Body::Damaged if packet.place != Place::Sender => {
                self.counts.damaged += 1;
                return Ok(());
            }
            Body::Whole | Body::Damaged => {
                self.counts.not_captured_whole +=
                    u64::from(packet.body == Body::Whole && !packet.is_verified);
                form::check(judge, &packet);
            }
            Body::Stub => self.counts.trimmed += 1,
            Body::Short => self.short(&packet),
        }
        self.checked += 1;
        self.dispatch(pair, &packet)
    }

    fn read(&mut self, sighting: &Sighting<'_>) -> Option<(Pair, Packet)> {
        let ports = &self.judge.profile.udp_ports;
        let frame = match Frame::parse_if(sighting.bytes, |port| ports.contains(&port)) {
            Ok(frame) => frame,
            Err(NotMrc::Port(port)) if self.checked == 0 => {
                let parsed = Frame::parse(sighting.bytes);
                if parsed.is_ok_and(|frame| frame.icrc() == mrc_wire::Icrc::Good) {
                    self.other_port = Some(port);
                }
                return None;
            }
            Err(_) => return None,
        };
        let (headers, trace) = (&frame.headers, &self.judge.trace);
        let (place, is_device) = (self.place(sighting, headers), self.is_device());
        let is_reply = matches!(
            headers.bth.opcode,
            Opcode::ACK | Opcode::SACK | Opcode::NACK | Opcode::ENDPOINT_RESPONSE
        );
        let (source, destination) = (headers.ip.src(), headers.ip.dst());
        let pair = match (is_device, is_reply) {
            (true, _) if is_reply == (place == Place::Sender) => Pair::DeviceResponds,
            (true, _) => Pair::DeviceRequests,
            (false, false) => Pair::Addresses(source, destination),
            (false, true) => Pair::Addresses(destination, source),
        };
        let dqp = headers.bth.dqp;
        // Plain RoCE shares the UDP port. It has other QPs, apart from its congestion notices.
        let is_mrc = headers.bth.opcode.0 >> 5 == MRC_OPCODES
            || (headers.bth.opcode.0 >> 5 == 0
                && self.connections.of_responder(pair, dqp).is_some());
        let is_asked_for = trace.qps.is_empty()
            || trace.qps.contains(&dqp)
            || (is_reply && self.answers_chosen_qp(pair, headers));
        let subject = Subject {
            frame: sighting.id,
            sender: (!is_device).then_some(source),
            exempt: is_device && place != Place::Sender,
        };
        self.has_directions |= sighting.direction.is_some();
        self.saw_a_nic_end |= place != Place::Between;
        let dscp = &self.judge.profile.dscp;
        (is_mrc && is_asked_for)
            .then(|| (pair, Packet::new(sighting, &frame, subject, place, dscp)))
    }

    fn answers_chosen_qp(&self, pair: Pair, headers: &Headers) -> bool {
        let names = |pdcids: [u16; 2]| {
            self.judge
                .trace
                .qps
                .iter()
                .any(|qpn| pdcids.contains(&qpn.pdcid()))
        };
        pdcids(headers).is_some_and(names)
            || self
                .connections
                .of_requester(pair, headers.bth.dqp)
                .is_some()
    }

    fn is_device(&self) -> bool {
        matches!(self.judge.trace.vantage, Vantage::Device { .. })
    }

    fn place(&self, sighting: &Sighting<'_>, headers: &Headers) -> Place {
        match (&self.judge.trace.vantage, sighting.direction) {
            (Vantage::Nic(addresses), _) if addresses.contains(&headers.ip.src()) => Place::Sender,
            (Vantage::Nic(addresses), _) if addresses.contains(&headers.ip.dst()) => {
                Place::Receiver
            }
            (Vantage::Nic(_) | Vantage::Network, _) | (_, None) => Place::Between,
            (_, Some(Direction::Out)) => Place::Sender,
            (_, Some(Direction::In)) => Place::Receiver,
        }
    }

    /// A packet that is cut short, and whose DSCP is not known to mean that.
    fn short(&mut self, packet: &Packet) {
        let (frame, dscp, length) = (
            packet.id(),
            packet.headers.dscp(),
            packet.headers.udp.length,
        );
        if self.is_device() {
            require!(self.judge, Rule::Req18 => false;
                "udp.length is {length} in a packet of {} UDP bytes", packet.udp_bytes);
        } else if packet.headers.bth.opcode.is_write() {
            self.counts.trimmed += 1;
            self.judge.hint(|| {
                format!(
                    "frame {frame} is shorter than its UDP length, and has DSCP {dscp}; \
                 if switches mark trimmed packets so, give --dscp trimmed={dscp} \
                 or --dscp trimmed_last_hop={dscp}"
                )
            });
        } else {
            self.counts.not_captured_whole += 1;
        }
    }

    fn dispatch(&mut self, pair: Pair, packet: &Packet) -> Result<(), TooManyConnections> {
        let (headers, is_device) = (&packet.headers, self.is_device());
        let (opcode, dqp, connections) =
            (headers.bth.opcode, headers.bth.dqp, &mut self.connections);
        let index = match opcode {
            Opcode::ENDPOINT_REQUEST | Opcode::ENDPOINT_RESPONSE => {
                self.endpoints.see(&mut self.judge, pair, packet);
                return Ok(());
            }
            Opcode::ACK | Opcode::SACK | Opcode::NACK => match pdcids(headers) {
                Some(pdcids) if !is_device => connections.of_reply(pair, dqp, pdcids),
                _ => connections.of_requester(pair, dqp),
            },
            _ if is_device || opcode.name().is_none() => connections.of_responder(pair, dqp),
            _ => Some(connections.open(pair, dqp, self.judge.profile.qp)?),
        };
        let Some(index) = index else {
            self.counts.unmatched += 1;
            return Ok(());
        };
        let share = connections.share();
        let (connection, flow) = connections.get(index);
        connection.frames += 1;
        if flow.is_left_over(packet) {
            return Ok(());
        }
        if flow.has_restarted(packet) {
            flow.finish(&mut self.judge, packet.time);
            self.judge.subject = packet.subject;
            connection.restarts += 1;
            flow.give_way(Flow::new(self.judge.profile.qp));
        }
        let doubled = flow.doubled;
        flow.see(&mut self.judge, packet);
        flow.forget(share);
        self.counts.doubled += flow.doubled - doubled;
        Ok(())
    }

    /// The verdict, if the trace ends here.
    pub fn report(&self) -> Report {
        self.report_at(self.now)
    }

    /// The verdict, if the trace goes on until `time` with nothing more in it.
    pub fn report_at(&self, time: Duration) -> Report {
        let mut judge = self.judge.clone();
        self.integrity.finish(&mut judge);
        for (_, flow) in self.connections.iter() {
            flow.finish(&mut judge, self.now.max(time));
        }
        if let Some(port) = self.other_port.filter(|_| self.checked == 0) {
            judge.hint(|| {
                format!("UDP port {port} carries frames with a valid iCRC; give --udp-port {port}")
            });
        }
        if !judge.trace.qps.is_empty() && self.connections.iter().next().is_none() {
            judge.hint(|| {
                "no write went to a QP given with --qp, which names the responder's".into()
            });
        }
        let describe = |(connection, flow): &(Connection, Flow)| Connection {
            pmtu: flow.pmtu(),
            ..connection.clone()
        };
        let report = judge.into_report();
        Report {
            passed: self.checked > 0 && report.violations.is_empty(),
            frames_checked: self.checked,
            frames: self.counts,
            assumptions: self.assumptions(),
            connections: self.connections.iter().map(describe).collect(),
            ..report
        }
    }

    fn assumptions(&self) -> Vec<String> {
        let Judge { profile, trace, .. } = &self.judge;
        let place = match &trace.vantage {
            Vantage::ByDirection if self.has_directions => {
                "frames marked as inbound or outbound were seen at a NIC's own port; \
                 if it was a switch's, give --at network"
            }
            Vantage::Nic(_) if !self.saw_a_nic_end => {
                "no frame has an address given with --at, so all were seen somewhere on their way"
            }
            Vantage::ByDirection => {
                "frames were seen at either end or between them; \
                 --at ADDRESS names the NIC, and decides more"
            }
            Vantage::Network => "frames were seen between the NICs",
            Vantage::Nic(_) | Vantage::Device { .. } => "frames were seen at the NIC's own ports",
        };
        let extent = match trace.complete {
            true => "the trace holds each frame once, from each connection's start",
            false => {
                "the capture may start in mid-flow, and may miss or double frames; --complete says that it does not"
            }
        };
        let mut assumptions = vec![place, extent];
        if profile.dscp.trimmed.is_none() {
            assumptions.push("a write that is shorter than its UDP length may have been trimmed");
        }
        if self.counts.not_captured_whole > 0 {
            assumptions.push("a frame whose iCRC was not captured is intact");
        }
        if profile.qp.pmtu.is_none() {
            assumptions
                .push("a connection's PMTU is the payload of its earliest First or Middle packet");
        }
        if self
            .connections
            .iter()
            .any(|(connection, _)| connection.restarts > 0)
        {
            assumptions.push("where PSNs start afresh, the QP was reset and connected again");
        }
        assumptions.into_iter().map(str::to_owned).collect()
    }
}

fn pdcids(headers: &Headers) -> Option<[u16; 2]> {
    match headers.transport {
        Transport::Sack(seth, _) => Some([seth.spdcid, seth.dpdcid]),
        Transport::Nack(neth) => Some([neth.spdcid, neth.dpdcid]),
        _ => None,
    }
}
