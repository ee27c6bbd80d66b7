//! Takes each frame to the checks that concern it.

use std::collections::BTreeSet;
use std::net::IpAddr;
use std::time::Duration;

use mrc_verbs::{Queue, Work};
use mrc_wire::{Frame, Headers, Icrc, NotMrc, Opcode, Qpn, Transport};

use crate::admission::Admission;
use crate::connections::{Connections, Pair};
use crate::endpoint::Endpoints;
use crate::integrity::Integrity;
use crate::judge::{Judge, Subject, require};
use crate::packet::{Body, Packet, Place, is_plain_roce, is_reply};
use crate::tally::Reason;
use crate::tap::Tap;
use crate::{
    Connection, Direction, Finding, FrameId, HostEvent, Profile, Qp, Report, Rule, Sighting,
    TooManyConnections, Trace, Vantage, form,
};

/// The top three bits of the opcodes of RoCE's reliable connections.
const RC_OPCODES: u8 = 0b000;

/// Judges one trace.
pub struct Checker {
    judge: Judge,
    admission: Admission,
    connections: Connections,
    endpoints: Endpoints,
    integrity: Integrity,
    tap: Tap,
    /// The findings that [`Checker::new_violations`] has been through.
    findings_told: usize,
    /// The overdue frames that it has told of, by rule and sender.
    overdue_told: BTreeSet<(Rule, Option<IpAddr>)>,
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
            admission: Admission::default(),
            connections: Connections::default(),
            endpoints: Endpoints::default(),
            integrity: Integrity::default(),
            tap: Tap::default(),
            findings_told: 0,
            overdue_told: BTreeSet::new(),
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

    /// The violations since the last call, at a cost that does not grow with the trace. They include
    /// what a connection that has fallen quiet still owes; a report may have more.
    pub fn new_violations(&mut self) -> Vec<Finding> {
        let (judge, now) = (&self.judge, self.now);
        let mut found = Vec::from_iter(judge.violations_from(&mut self.findings_told).cloned());
        while let Some(flows) = self
            .connections
            .next_quiet(|then| judge.has_had_time(then, now))
        {
            if flows.is_undecided() {
                continue;
            }
            let mut scratch = Judge::new(judge.profile.clone(), judge.trace.clone());
            scratch.has_gaps = judge.has_gaps;
            flows.current.finish(&mut scratch, now);
            let is_new = |it: &&Finding| self.overdue_told.insert((it.rule, it.sender));
            found.extend(scratch.violations_from(&mut 0).filter(is_new).cloned());
        }
        found
    }

    /// Declares a QP of the device at [`Vantage::Device`], in place of any with its numbers.
    pub fn connect(&mut self, qp: &Qp) -> Result<(), TooManyConnections> {
        self.connections.declare(qp)
    }

    /// Says where the peer of a declared QP is. What comes from elsewhere must then have no effect.
    pub fn set_peer(&mut self, qpn: Qpn, address: IpAddr) {
        self.admission.peers.insert(qpn, address);
    }

    /// Takes an event of a declared QP. Those of other QPs are left out.
    pub fn host(&mut self, qpn: Qpn, event: HostEvent) {
        self.judge.subject = Subject {
            frame: self.latest,
            ..Subject::default()
        };
        let queue = match event {
            HostEvent::Posted(Work::Write(_)) => Queue::Send,
            HostEvent::Posted(Work::Receive { .. }) => Queue::Receive,
            HostEvent::Completed(done) => done.queue,
        };
        let index = match queue {
            Queue::Send => self.connections.of_requester(Pair::DeviceRequests, qpn),
            Queue::Receive => self.connections.of_responder(Pair::DeviceResponds, qpn),
        };
        if let Some(index) = index {
            self.connections
                .change(index, |flows| flows.current.host(&mut self.judge, event));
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

    /// Counts a record of the capture that holds no Ethernet frame.
    pub fn skip(&mut self, id: FrameId, why: impl ToString) {
        self.judge.tally.pass_over(id, Reason::NotMrc, false);
        self.judge.tally.explain(Reason::NotMrc, why);
    }

    /// Takes the next frame. One that is refused leaves all else as it was, but bars a pass.
    pub fn frame(&mut self, sighting: &Sighting<'_>) -> Result<(), TooManyConnections> {
        // A file's clock may go back, as where the captures of two simulations were joined.
        (self.latest, self.now) = (sighting.id, sighting.time);
        let Some((pair, mut packet)) = self.read(sighting) else {
            return Ok(());
        };
        let is_device = self.is_device();
        let judge = &mut self.judge;
        judge.subject = packet.subject;
        if !is_device {
            self.tap.see(&mut packet);
        }
        let is_short = packet.body == Body::Short && !is_device;
        let is_request = packet.headers.bth.opcode.is_write() || !packet.has_psn();
        if packet.is_snapped_in_headers() || (is_short && !is_request) {
            judge.tally.note_cut(sighting.bytes);
            judge.has_gaps |= !is_device;
        }
        if is_short && !is_request {
            // No switch trims it, and its last bytes may be a trailer.
            judge.tally.count(&packet, Err(Reason::Cut));
            return Ok(());
        }
        if !packet.is_plain_roce() || is_device {
            self.integrity.see(judge, &packet);
        }
        match packet.body {
            Body::Damaged if packet.place != Place::Sender => {
                judge.tally.count(&packet, Err(Reason::BadIcrc));
                return Ok(());
            }
            // Its connection first decides whether it is the MRC QP's.
            _ if packet.is_plain_roce() => {}
            Body::Whole | Body::Damaged => form::check(judge, &packet),
            Body::Stub => {}
            Body::Short => self.short(&packet),
        }
        if let Vantage::Device { ours } = self.judge.trace.vantage
            && packet.place == Place::Receiver
            && !self.admission.admits(&packet, ours)
        {
            self.judge.tally.count(&packet, Err(Reason::NotAdmitted));
            return Ok(());
        }
        self.dispatch(pair, &packet)
    }

    /// The packet in a frame, unless it is passed over.
    fn read(&mut self, sighting: &Sighting<'_>) -> Option<(Pair, Packet)> {
        let is_device = self.is_device();
        let is_ours = !is_device || sighting.direction == Some(Direction::Out);
        let ports = &self.judge.profile.udp_ports;
        let frame = match Frame::parse_if(sighting.bytes, |port| ports.contains(&port)) {
            parsed if sighting.bad_fcs => {
                let is_ours = is_ours && parsed.is_ok();
                self.judge
                    .tally
                    .pass_over(sighting.id, Reason::BadFcs, is_ours);
                return None;
            }
            Ok(frame) => frame,
            Err(error) => {
                self.not_mrc(sighting, error, is_ours);
                return None;
            }
        };
        let (headers, trace) = (&frame.headers, &self.judge.trace);
        let (opcode, dqp) = (headers.bth.opcode, headers.bth.dqp);
        let (place, is_reply) = (self.place(sighting, headers), is_reply(opcode));
        let (source, destination) = (headers.ip.src(), headers.ip.dst());
        let pair = match (is_device, is_reply) {
            (true, _) if is_reply == (place == Place::Sender) => Pair::DeviceResponds,
            (true, _) => Pair::DeviceRequests,
            (false, false) => Pair::Addresses(source, destination),
            (false, true) => Pair::Addresses(destination, source),
        };
        // Plain RoCE shares the UDP port, and may come to share a QP number.
        let may_be_mrc = !is_plain_roce(opcode)
            || (opcode.0 >> 5 == RC_OPCODES && self.connections.of_responder(pair, dqp).is_some());
        let is_asked_for = trace.qps.is_empty()
            || trace.qps.contains(&dqp)
            || (is_reply && self.answers_chosen_qp(pair, headers));
        self.has_directions |= sighting.direction.is_some();
        self.saw_a_nic_end |= place != Place::Between;
        if !may_be_mrc || !is_asked_for {
            let reason = if may_be_mrc {
                Reason::OtherQp
            } else {
                Reason::PlainRoce
            };
            self.judge.tally.pass_over(sighting.id, reason, is_ours);
            return None;
        }
        let subject = Subject {
            frame: sighting.id,
            sender: (!is_device).then_some(source),
            exempt: !is_ours,
        };
        let dscp = &self.judge.profile.dscp;
        Some((pair, Packet::new(sighting, &frame, subject, place, dscp)))
    }

    fn not_mrc(&mut self, sighting: &Sighting<'_>, error: NotMrc, is_ours: bool) {
        let tally = &mut self.judge.tally;
        let reason = match error {
            NotMrc::Cut(_) if is_cut_by_capture(sighting) => {
                tally.note_cut(sighting.bytes);
                Reason::Cut
            }
            NotMrc::Port(port) => {
                let is_mrc = |frame: Frame<'_>| {
                    !is_plain_roce(frame.headers.bth.opcode) && frame.icrc() == Icrc::Good
                };
                if self.other_port.is_none() && Frame::parse(sighting.bytes).is_ok_and(is_mrc) {
                    self.other_port = Some(port);
                }
                Reason::OtherPort
            }
            _ => Reason::NotMrc,
        };
        tally.pass_over(sighting.id, reason, is_ours);
        tally.explain(reason, error);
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
            let cut = match packet.is_cut_by_tap {
                true => format!(
                    "a mirror or tap may cut frames to {} bytes; but ",
                    packet.frame_len
                ),
                false => String::new(),
            };
            self.judge.hint(|| {
                format!(
                    "frame {frame} is shorter than its UDP length, and has DSCP {dscp}; \
                 {cut}if switches mark trimmed packets so, give --dscp trimmed={dscp} \
                 or --dscp trimmed_last_hop={dscp}"
                )
            });
        }
    }

    fn dispatch(&mut self, pair: Pair, packet: &Packet) -> Result<(), TooManyConnections> {
        let (headers, is_device) = (&packet.headers, self.is_device());
        let (opcode, dqp, connections) =
            (headers.bth.opcode, headers.bth.dqp, &mut self.connections);
        let index = match opcode {
            Opcode::ENDPOINT_REQUEST | Opcode::ENDPOINT_RESPONSE => {
                self.endpoints.see(&mut self.judge, pair, packet);
                self.judge.tally.count(packet, Ok(()));
                return Ok(());
            }
            Opcode::ACK | Opcode::SACK | Opcode::NACK => match pdcids(headers) {
                Some(pdcids) if !is_device => connections.of_reply(pair, dqp, pdcids),
                _ => connections.of_requester(pair, dqp),
            },
            _ if is_device || opcode.name().is_none() => connections.of_responder(pair, dqp),
            _ => {
                let opened = connections.open(pair, dqp, self.judge.profile.qp);
                let refuse = |_: &_| {
                    self.judge
                        .tally
                        .count(packet, Err(Reason::TooManyConnections))
                };
                Some(opened.inspect_err(refuse)?)
            }
        };
        match index {
            Some(index) => connections.see(index, &mut self.judge, packet),
            None if is_device => self.judge.tally.count(packet, Err(Reason::Undeclared)),
            None => {
                self.judge.tally.counts.unmatched += 1;
                self.judge.tally.count(packet, Ok(()));
            }
        }
        Ok(())
    }

    /// The verdict, if the trace ends here.
    pub fn report(&self) -> Report {
        self.report_at(self.now)
    }

    /// The verdict, if the trace goes on until `time` with nothing more in it.
    pub fn report_at(&self, time: Duration) -> Report {
        let mut judge = self.judge.clone();
        let mostly_damaged = self.integrity.finish(&mut judge, &self.tap);
        let mut connections = Vec::new();
        for (connection, flows) in self.connections.iter() {
            let flows = flows.decided(&mut judge);
            flows.current.finish(&mut judge, self.now.max(time));
            connections.push(Connection {
                pmtu: flows.current.pmtu(),
                restarts: flows.restarts,
                ..connection.clone()
            });
        }
        if let Some(port) = self.other_port {
            judge.hint(|| {
                format!("UDP port {port} carries frames with a valid iCRC; give --udp-port {port}")
            });
        }
        if !judge.trace.qps.is_empty() && self.connections.iter().next().is_none() {
            judge.hint(|| {
                "no write went to a QP given with --qp, which names the responder's".into()
            });
        }
        let mut report = judge.into_report();
        if report.inconclusive.is_empty() {
            report.inconclusive.extend(mostly_damaged);
        }
        report.passed = report.inconclusive.is_empty() && report.violations.is_empty();
        report.connections = connections;
        report.assumptions = self.assumptions(&report);
        report
    }

    fn assumptions(&self, report: &Report) -> Vec<String> {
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
            true if self.judge.has_gaps => {
                "the trace is not complete, since the capture cut off headers"
            }
            true => "the trace holds each frame once, from each connection's start",
            false => {
                "the capture may start in mid-flow, and may miss or double frames; --complete says that it does not"
            }
        };
        let mut assumptions = vec![place, extent];
        if profile.dscp.trimmed.is_none() {
            assumptions.push("a write that is shorter than its UDP length may have been trimmed");
        }
        if report.frames.not_captured_whole > 0 {
            assumptions.push("a frame whose iCRC was not captured is intact");
        }
        if profile.qp.pmtu.is_none() {
            assumptions
                .push("a connection's PMTU is the payload of its earliest First or Middle packet");
        }
        if report.connections.iter().any(|it| it.restarts > 0) {
            assumptions.push("where PSNs start afresh, the QP was reset and connected again");
        }
        assumptions.into_iter().map(str::to_owned).collect()
    }
}

/// Whether a frame that ends in its headers was longer on the wire, and is no short packet.
fn is_cut_by_capture(sighting: &Sighting<'_>) -> bool {
    let mut longer = sighting.bytes.to_vec();
    longer.resize(longer.len() + crate::snap_length_needed(sighting.bytes), 0);
    sighting.uncaptured > 0 || !matches!(Frame::parse(&longer), Err(NotMrc::Cut(_)))
}

fn pdcids(headers: &Headers) -> Option<[u16; 2]> {
    match headers.transport {
        Transport::Sack(seth, _) => Some([seth.spdcid, seth.dpdcid]),
        Transport::Nack(neth) => Some([neth.spdcid, neth.dpdcid]),
        _ => None,
    }
}
