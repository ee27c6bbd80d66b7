//! The [`Checker`]: parses each frame, finds its connection, and passes it to the checks that
//! apply.

use std::collections::BTreeSet;
use std::net::IpAddr;
use std::time::Duration;

use mrc_verbs::{Queue, Work};
use mrc_wire::{Frame, Headers, NotMrc, Opcode, Qpn, Transport};

use crate::admission::Admission;
use crate::connections::{Connections, NicPair};
use crate::diagnosis::{Diagnosis, Peers};
use crate::endpoint::Endpoints;
use crate::frame_stats::SkipReason;
use crate::icrc::IcrcMonitor;
use crate::packet::{Body, CapturePoint, FrameOrigin, Packet, is_plain_roce, is_reply};
use crate::scoreboard::{Scoreboard, require};
use crate::tap::Tap;
use crate::{
    CapturedFrame, Connection, Direction, Finding, FrameId, HostEvent, Profile, Qp, Report, Rule,
    TooManyConnections, Trace, Vantage, single_frame,
};

/// The top three bits of the opcodes of RoCE's reliable connections.
const RC_OPCODES: u8 = 0b000;

/// Checks one trace of frames and host events against the rules.
pub struct Checker {
    scoreboard: Scoreboard,
    admission: Admission,
    connections: Connections,
    endpoints: Endpoints,
    icrc_monitor: IcrcMonitor,
    tap: Tap,
    peers: Peers,
    /// The number of findings that [`Checker::new_violations`] has already looked at.
    findings_reported: usize,
    /// The overdue frames that [`Checker::new_violations`] has reported, by rule and sender.
    overdue_reported: BTreeSet<(Rule, Option<IpAddr>)>,
    /// The latest frame, which findings about host events cite.
    latest: FrameId,
    now: Duration,
    has_directions: bool,
    saw_a_nic_end: bool,
}

impl Checker {
    /// Starts on a trace of NICs that `profile` describes.
    pub fn new(profile: Profile, trace: Trace) -> Self {
        Self {
            scoreboard: Scoreboard::new(profile, trace),
            admission: Admission::default(),
            connections: Connections::default(),
            endpoints: Endpoints::default(),
            icrc_monitor: IcrcMonitor::default(),
            tap: Tap::default(),
            peers: Peers::default(),
            findings_reported: 0,
            overdue_reported: BTreeSet::new(),
            latest: FrameId::default(),
            now: Duration::ZERO,
            has_directions: false,
            saw_a_nic_end: false,
        }
    }

    /// The settings, for a device that is set up in the course of the trace.
    pub fn profile_mut(&mut self) -> &mut Profile {
        &mut self.scoreboard.profile
    }

    /// How many violations, warnings and waived findings there are so far. Unlike a report, it
    /// costs nothing, and leaves out what only the end of a trace can show.
    pub fn findings(&self) -> usize {
        self.scoreboard.certain
    }

    /// The violations since the last call, at a cost that does not grow with the trace. They
    /// include the frames that are overdue on an idle connection; a report may have more.
    pub fn new_violations(&mut self) -> Vec<Finding> {
        let (scoreboard, now) = (&self.scoreboard, self.now);
        let mut found = Vec::from_iter(
            scoreboard
                .violations_from(&mut self.findings_reported)
                .cloned(),
        );
        while let Some(flows) = self
            .connections
            .next_idle(|then| scoreboard.has_had_time(then, now))
        {
            if flows.is_undecided() {
                continue;
            }
            let mut scratch = Scoreboard::new(scoreboard.profile.clone(), scoreboard.trace.clone());
            scratch.has_gaps = scoreboard.has_gaps;
            scratch.have_paths_changed = scoreboard.have_paths_changed;
            flows.current.finish(&mut scratch, now);
            let is_new = |it: &&Finding| self.overdue_reported.insert((it.rule, it.sender));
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
        self.scoreboard.origin = FrameOrigin {
            frame: self.latest,
            ..FrameOrigin::default()
        };
        let queue = match event {
            HostEvent::Posted(Work::Write(_)) => Queue::Send,
            HostEvent::Posted(Work::Receive { .. }) => Queue::Receive,
            HostEvent::Completed(done) => done.queue,
        };
        let index = match queue {
            Queue::Send => self.connections.of_requester(NicPair::DeviceRequests, qpn),
            Queue::Receive => self.connections.of_responder(NicPair::DeviceResponds, qpn),
        };
        if let Some(index) = index {
            self.connections.change(index, |flows| {
                flows.current.host(&mut self.scoreboard, event)
            });
        }
    }

    /// Says that the trace went on until `time`, so that frames which were due long before count as
    /// overdue.
    pub fn advance(&mut self, time: Duration) {
        self.now = self.now.max(time);
    }

    /// Says that back-pressure may have kept each of the device's next frames waiting this long, so
    /// that they can leave closer together than its timers made them.
    pub fn hold_back(&mut self, time: Duration) {
        self.scoreboard.held_back = time;
    }

    /// Says that EVs or ports of the device were taken out of use or changed. From now on it may
    /// have only one path for its data, and none for a reply.
    pub fn paths_changed(&mut self) {
        self.scoreboard.have_paths_changed = true;
    }

    /// Counts a record of the capture that holds no Ethernet frame.
    pub fn skip(&mut self, id: FrameId, why: impl ToString) {
        self.scoreboard
            .frame_stats
            .skip(id, SkipReason::NotMrc, false);
        self.scoreboard.frame_stats.explain(SkipReason::NotMrc, why);
    }

    /// Checks the next frame. A frame that is refused changes no connection, but the trace can no
    /// longer pass.
    pub fn frame(&mut self, captured: &CapturedFrame<'_>) -> Result<(), TooManyConnections> {
        // A file's clock may go back, as where the captures of two simulations were joined.
        (self.latest, self.now) = (captured.id, captured.time);
        let Some((pair, mut packet)) = self.read(captured) else {
            return Ok(());
        };
        let is_device = self.is_device();
        let scoreboard = &mut self.scoreboard;
        scoreboard.origin = packet.origin;
        if !is_device {
            self.tap.see(&mut packet);
            if !packet.is_plain_roce() {
                self.peers.see(&packet);
            }
        }
        let is_short = packet.body == Body::Short && !is_device;
        let is_request = packet.headers.bth.opcode.is_write() || !packet.has_psn();
        if packet.is_snapped_in_headers() || (is_short && !is_request) {
            scoreboard.frame_stats.note_cut(captured.bytes);
            scoreboard.has_gaps |= !is_device;
        }
        scoreboard.has_faulty_frames |= packet.body == Body::Short;
        if is_short && !is_request {
            // No switch trims it, and its last bytes may be a trailer.
            scoreboard.frame_stats.count(&packet, Err(SkipReason::Cut));
            return Ok(());
        }
        if !packet.is_plain_roce() || is_device {
            self.icrc_monitor.see(scoreboard, &packet);
        }
        match packet.body {
            Body::Damaged if packet.place != CapturePoint::Sender => {
                scoreboard
                    .frame_stats
                    .count(&packet, Err(SkipReason::BadIcrc));
                return Ok(());
            }
            // Its connection first decides whether it is the MRC QP's.
            _ if packet.is_plain_roce() => {}
            Body::Whole | Body::Damaged => single_frame::check(scoreboard, &packet),
            Body::Stub => {}
            Body::Short => self.check_short_packet(&packet),
        }
        if let Vantage::Device { ours } = self.scoreboard.trace.vantage
            && packet.place == CapturePoint::Receiver
            && !self.admission.admits(&packet, ours)
        {
            self.scoreboard.has_faulty_frames = true;
            self.scoreboard
                .frame_stats
                .count(&packet, Err(SkipReason::NotAdmitted));
            return Ok(());
        }
        self.dispatch(pair, &packet)
    }

    /// Parses a frame, and finds its two NICs. `None` if the frame is skipped.
    fn read(&mut self, captured: &CapturedFrame<'_>) -> Option<(NicPair, Packet)> {
        let is_device = self.is_device();
        let is_under_test = !is_device || captured.direction == Some(Direction::Out);
        let ports = &self.scoreboard.profile.udp_ports;
        let frame = match Frame::parse_if(captured.bytes, |port| ports.contains(&port)) {
            parsed if captured.bad_fcs => {
                let is_under_test = is_under_test && parsed.is_ok();
                self.scoreboard
                    .frame_stats
                    .skip(captured.id, SkipReason::BadFcs, is_under_test);
                return None;
            }
            Ok(frame) => frame,
            Err(error) => {
                self.not_mrc(captured, error, is_under_test);
                return None;
            }
        };
        let (headers, trace) = (&frame.headers, &self.scoreboard.trace);
        let (opcode, dqp) = (headers.bth.opcode, headers.bth.dqp);
        let (place, is_reply) = (self.place(captured, headers), is_reply(opcode));
        let (source, destination) = (headers.ip.src(), headers.ip.dst());
        let pair = match (is_device, is_reply) {
            (true, _) if is_reply == (place == CapturePoint::Sender) => NicPair::DeviceResponds,
            (true, _) => NicPair::DeviceRequests,
            (false, false) => NicPair::Addresses(source, destination),
            (false, true) => NicPair::Addresses(destination, source),
        };
        // Plain RoCE shares the UDP port, and may come to share a QP number.
        let may_be_mrc = !is_plain_roce(opcode)
            || (opcode.0 >> 5 == RC_OPCODES && self.connections.of_responder(pair, dqp).is_some());
        let is_asked_for = trace.qps.is_empty()
            || trace.qps.contains(&dqp)
            || (is_reply && self.answers_chosen_qp(pair, headers));
        self.has_directions |= captured.direction.is_some();
        self.saw_a_nic_end |= place != CapturePoint::Between;
        self.scoreboard.has_faulty_frames |= is_plain_roce(opcode);
        if !may_be_mrc || !is_asked_for {
            let reason = if may_be_mrc {
                SkipReason::OtherQp
            } else {
                SkipReason::PlainRoce
            };
            self.scoreboard
                .frame_stats
                .skip(captured.id, reason, is_under_test);
            return None;
        }
        let origin = FrameOrigin {
            frame: captured.id,
            sender: (!is_device).then_some(source),
            is_stimulus: !is_under_test,
        };
        let dscp = &self.scoreboard.profile.dscp;
        Some((pair, Packet::new(captured, &frame, origin, place, dscp)))
    }

    fn not_mrc(&mut self, captured: &CapturedFrame<'_>, error: NotMrc, is_under_test: bool) {
        self.scoreboard.has_faulty_frames |= matches!(error, NotMrc::Cut(_));
        let frame_stats = &mut self.scoreboard.frame_stats;
        let reason = match error {
            NotMrc::Cut(_) if is_cut_by_capture(captured) => {
                frame_stats.note_cut(captured.bytes);
                SkipReason::Cut
            }
            NotMrc::Port(port) => {
                self.peers.see_other_port(captured, port);
                SkipReason::OtherPort
            }
            _ => SkipReason::NotMrc,
        };
        frame_stats.skip(captured.id, reason, is_under_test);
        frame_stats.explain(reason, error);
    }

    fn answers_chosen_qp(&self, pair: NicPair, headers: &Headers) -> bool {
        let names = |pdcids: [u16; 2]| {
            self.scoreboard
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
        matches!(self.scoreboard.trace.vantage, Vantage::Device { .. })
    }

    fn place(&self, captured: &CapturedFrame<'_>, headers: &Headers) -> CapturePoint {
        match (&self.scoreboard.trace.vantage, captured.direction) {
            (Vantage::Nic(addresses), _) if addresses.contains(&headers.ip.src()) => {
                CapturePoint::Sender
            }
            (Vantage::Nic(addresses), _) if addresses.contains(&headers.ip.dst()) => {
                CapturePoint::Receiver
            }
            (Vantage::Nic(_) | Vantage::Network, _) | (_, None) => CapturePoint::Between,
            (_, Some(Direction::Out)) => CapturePoint::Sender,
            (_, Some(Direction::In)) => CapturePoint::Receiver,
        }
    }

    /// Handles a short packet whose DSCP is not known to mean that it was trimmed.
    fn check_short_packet(&mut self, packet: &Packet) {
        let (frame, dscp, length) = (
            packet.id(),
            packet.headers.dscp(),
            packet.headers.udp.length,
        );
        if self.is_device() {
            require!(self.scoreboard, Rule::Req18 => false;
                "udp.length is {length} in a packet of {} UDP bytes", packet.udp_bytes);
        } else if packet.headers.bth.opcode.is_write() {
            let cut = match packet.is_cut_by_tap {
                true => format!(
                    "a mirror or tap may cut frames to {} bytes; but ",
                    packet.frame_len
                ),
                false => String::new(),
            };
            self.scoreboard.hint(|| {
                format!(
                    "frame {frame} is shorter than its UDP length, and has DSCP {dscp}; \
                 {cut}if switches mark trimmed packets so, give --dscp trimmed={dscp} \
                 or --dscp trimmed_last_hop={dscp}"
                )
            });
        }
    }

    fn dispatch(&mut self, pair: NicPair, packet: &Packet) -> Result<(), TooManyConnections> {
        let (headers, is_device) = (&packet.headers, self.is_device());
        let (opcode, dqp, connections) =
            (headers.bth.opcode, headers.bth.dqp, &mut self.connections);
        let index = match opcode {
            Opcode::ENDPOINT_REQUEST | Opcode::ENDPOINT_RESPONSE => {
                self.scoreboard.latest_endpoint_frame = Some(packet.time);
                self.endpoints.see(&mut self.scoreboard, pair, packet);
                self.scoreboard.frame_stats.count(packet, Ok(()));
                return Ok(());
            }
            Opcode::ACK | Opcode::SACK | Opcode::NACK => match pdcids(headers) {
                Some(pdcids) if !is_device => connections.of_reply(pair, dqp, pdcids),
                _ => connections.of_requester(pair, dqp),
            },
            _ if is_device || opcode.name().is_none() => connections.of_responder(pair, dqp),
            _ => {
                let opened = connections.open(pair, dqp, self.scoreboard.profile.qp);
                let refuse = |_: &_| {
                    self.scoreboard
                        .frame_stats
                        .count(packet, Err(SkipReason::TooManyConnections))
                };
                Some(opened.inspect_err(refuse)?)
            }
        };
        match index {
            Some(index) => connections.see(index, &mut self.scoreboard, packet),
            None if is_device => self
                .scoreboard
                .frame_stats
                .count(packet, Err(SkipReason::Undeclared)),
            None => {
                self.scoreboard.frame_stats.counts.unmatched += 1;
                self.peers.see_unmatched(packet);
                self.scoreboard.frame_stats.count(packet, Ok(()));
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
        let mut scoreboard = self.scoreboard.clone();
        let mostly_damaged = self.icrc_monitor.finish(&mut scoreboard, &self.tap);
        let mut connections = Vec::new();
        let mut diagnosis = Diagnosis::new(&self.peers, self.now.max(time));
        for (connection, flows) in self.connections.iter() {
            let flows = flows.decided(&mut scoreboard);
            flows.current.finish(&mut scoreboard, self.now.max(time));
            diagnosis.add(&scoreboard, connection, &flows.current);
            connections.push(Connection {
                pmtu: flows.current.pmtu(),
                restarts: flows.restarts,
                ..connection.clone()
            });
        }
        if let Some((.., port)) = self.peers.unchecked {
            scoreboard.hint(|| {
                format!("UDP port {port} carries frames with a valid iCRC; give --udp-port {port}")
            });
        }
        if !scoreboard.trace.qps.is_empty() && self.connections.iter().next().is_none() {
            scoreboard.hint(|| {
                "no write went to a QP given with --qp, which names the responder's".into()
            });
        }
        let is_complete = scoreboard.is_complete();
        let mut report = scoreboard.into_report();
        if report.inconclusive.is_empty() {
            report.inconclusive.extend(mostly_damaged);
        }
        diagnosis.report(&mut report, is_complete);
        report.passed = report.inconclusive.is_empty() && report.violations.is_empty();
        report.connections = connections;
        report.assumptions = self.assumptions(&report);
        report
    }

    fn assumptions(&self, report: &Report) -> Vec<String> {
        let Scoreboard { profile, trace, .. } = &self.scoreboard;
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
            true if self.scoreboard.has_gaps => {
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
fn is_cut_by_capture(captured: &CapturedFrame<'_>) -> bool {
    let mut longer = captured.bytes.to_vec();
    longer.resize(longer.len() + crate::snap_length_needed(captured.bytes), 0);
    captured.uncaptured > 0 || !matches!(Frame::parse(&longer), Err(NotMrc::Cut(_)))
}

fn pdcids(headers: &Headers) -> Option<[u16; 2]> {
    match headers.transport {
        Transport::Sack(seth, _) => Some([seth.spdcid, seth.dpdcid]),
        Transport::Nack(neth) => Some([neth.spdcid, neth.dpdcid]),
        _ => None,
    }
}
