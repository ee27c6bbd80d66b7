//! The cycle-exact model as the NIC at the other end of a design's links.

mod domains;
mod drops;
mod explain;
mod report;
mod set_up;
mod settings;
mod tap;

use std::collections::{BTreeSet, VecDeque};
use std::path::Path;
use std::time::Duration;

use mrc_capture::Direction;
use mrc_host::{Activity, Ev, Frame, Host, HostConfig, Observation, encode_work};
use mrc_model::{Config, Engine, Nic, ports};
use mrc_registers::{Code, PostStatus, WorkOpcode};
use mrc_wire::Qpn;

use crate::behaviour::Behaviour;
use crate::capture::PortCapture;
use crate::error::refuse;
use crate::fields::Fields;
use crate::shared_records::{read_frame, read_work};
use crate::{Error, Record};
use domains::Domains;
use drops::Drops;
use tap::Tap;

/// A longer step of time in one push is surely a mistake of units, and would take minutes.
const MAX_TIME_STEP: Duration = Duration::from_millis(100);

const SET_UP_RECORDS: [&str; 6] = [
    "port_macs",
    "path",
    "connect",
    "register",
    "deregister",
    "fill_memory",
];
const TIMED_RECORDS: [&str; 6] = [
    "advance",
    "sent",
    "post_write",
    "post_receive",
    "port_down",
    "port_up",
];

/// What a timed record gives the NIC.
enum Stimulus {
    Nothing,
    Frame(Frame),
    Work(ports::Work),
    PortsUp(u8),
}

pub(crate) struct Partner {
    host: Host<Tap>,
    planes: u8,
    ports_up: u8,
    /// The EVs for the next `connect`, and whether each is denied.
    paths: Vec<(Ev, bool)>,
    filled_profiles: BTreeSet<u8>,
    domains: Domains,
    qpn_base: u32,
    slots: u16,
    /// The bench's latest time, and the part of it that has not been run yet. It starts at the
    /// first time given. Register accesses take cycles, but none of the bench's time.
    clock: Option<(Duration, Duration)>,
    /// The records to be pulled, each with the TX credit that pulling it returns.
    outputs: VecDeque<(Record, u8)>,
    drops: Drops,
    /// Each dropped frame is pulled too. Off by default, as a bench may take any record for a frame.
    pulls_drops: bool,
    capture: Option<PortCapture>,
}

impl Behaviour for Partner {
    fn open(settings: &Record) -> Result<Self, Error> {
        let presets = [("asic800", Config::ASIC800), ("fpga100", Config::FPGA100)];
        let (config, planes, seed, pulls_drops, capture, values) = settings.read(|fields| {
            let config = fields
                .choice("config", &presets)?
                .unwrap_or(Config::ASIC800);
            let max = config.planes as u8;
            let planes = fields.within("planes", 1..=max)?.unwrap_or(max);
            Ok((
                config,
                planes,
                fields.or("seed", 1)?,
                fields.or("drops", false)?,
                fields.get::<&str>("capture")?,
                settings::read_nic_settings(fields)?,
            ))
        })?;
        let nic = Nic::with_unbounded_regions(&config)
            .map_err(|error| Error::Usage(error.to_string()))?;
        let mut partner = Self {
            host: Host::new(Tap::new(nic), &HostConfig::default(), seed),
            planes,
            ports_up: u8::MAX >> (8 - planes),
            paths: Vec::new(),
            filled_profiles: BTreeSet::new(),
            domains: Domains::default(),
            qpn_base: 0,
            slots: 0,
            clock: None,
            outputs: VecDeque::new(),
            drops: Drops::new(&values),
            pulls_drops,
            capture: (capture.map(|it| PortCapture::new(Path::new(it), config.planes as u8)))
                .transpose()?,
        };
        partner.host.set_ports_up(partner.ports_up);
        partner.enable(&values)?;
        Ok(partner)
    }

    fn verdict(&self) -> Result<Option<Record>, Error> {
        self.report().map(|_| None)
    }

    fn accepted_kinds(&self) -> Vec<&'static str> {
        [SET_UP_RECORDS.as_slice(), &TIMED_RECORDS].concat()
    }

    fn push(&mut self, record: &Record) -> Result<(), Error> {
        match record.kind() {
            "port_macs" => self.set_port_macs(record),
            "path" => self.add_path(record),
            "connect" => self.connect(record),
            "register" => self.register(record),
            "deregister" => self.deregister(record),
            "fill_memory" => {
                let (address, data) =
                    record.read(|it| Ok((it.require("address")?, it.require("data")?)))?;
                self.host.memory_mut().write(address, data);
                Ok(())
            }
            _ => self.stimulate(record),
        }
    }

    /// A frame holds its place in the MAC until it is pulled, so a slow bench slows the NIC.
    fn pull(&mut self) -> Result<Option<Record>, Error> {
        Ok(self.outputs.pop_front().map(|(record, credit)| {
            self.host.return_credits(credit);
            record
        }))
    }

    fn report(&self) -> Result<Record, Error> {
        self.capture.as_ref().map_or(Ok(()), PortCapture::save)?;
        let note = self.capture.as_ref().and_then(PortCapture::note);
        Ok(report::report(
            &self.host.engine().counters(),
            &self.drops,
            note,
        ))
    }
}

impl Partner {
    fn stimulate(&mut self, record: &Record) -> Result<(), Error> {
        let before = self.clock.map(|(now, _)| now);
        let (time, stimulus) = record.read(|fields| {
            let time = fields.time(before.unwrap_or_default())?;
            Ok((time, self.read_stimulus(record.kind(), fields)?))
        })?;
        let interval = time - before.unwrap_or(time);
        if interval > MAX_TIME_STEP {
            refuse!(
                "`time_ns` leaps by {interval:?}, and a partner takes {MAX_TIME_STEP:?} at most"
            );
        }
        let cycle = Duration::from_nanos(u64::from(self.host.engine().config().cycle_ps) / 1000);
        let mut backlog = interval + self.clock.map_or(Duration::ZERO, |(_, backlog)| backlog);
        while backlog >= cycle {
            self.host.step().map_err(host_error)?;
            self.collect(time - backlog);
            backlog -= cycle;
        }
        self.clock = Some((time, backlog));
        match stimulus {
            Stimulus::Nothing => {}
            Stimulus::Frame(frame) => self.deliver(frame, time),
            Stimulus::Work(work) => self.host.post(work),
            Stimulus::PortsUp(planes) => {
                self.ports_up = planes;
                self.host.set_ports_up(planes);
            }
        }
        Ok(())
    }

    fn read_stimulus(&self, kind: &str, fields: &mut Fields<'_>) -> Result<Stimulus, Error> {
        let planes = usize::from(self.planes);
        Ok(match kind {
            "advance" => Stimulus::Nothing,
            "port_up" => Stimulus::PortsUp(self.ports_up | 1 << fields.index("plane", planes)?),
            "port_down" => {
                Stimulus::PortsUp(self.ports_up & !(1 << fields.index("plane", planes)?))
            }
            "sent" => {
                fields.within("plane", 0..=self.planes - 1)?;
                let (plane, data, bad) = read_frame(fields)?;
                let bytes = data.to_vec();
                Stimulus::Frame(Frame { plane, bad, bytes })
            }
            _ => {
                let qpn: Qpn = fields.require("qpn")?;
                Stimulus::Work(encode_work(qpn.get(), read_work(kind, fields)?))
            }
        })
    }

    fn deliver(&mut self, mut frame: Frame, time: Duration) {
        // An empty frame has no beat, and so no verdict.
        if frame.bytes.is_empty() {
            return;
        }
        self.record(time, Direction::In, &frame);
        // A bench seldom has switches, and the NIC drops what is still bound for one.
        if let Ok(layout) = mrc_wire::Frame::parse(&frame.bytes).map(|it| it.layout()) {
            layout.exhaust_segments(&mut frame.bytes);
        }
        self.drops.delivered(time, &frame);
        self.host.deliver(frame);
    }

    fn record(&mut self, time: Duration, direction: Direction, frame: &Frame) {
        self.drops.frames += 1;
        if let Some(capture) = &mut self.capture {
            capture.record(time, direction, frame.plane, frame.bad, &frame.bytes);
        }
    }

    /// Queues what the NIC has done, as of `time`.
    fn collect(&mut self, time: Duration) {
        while let Some(verdict) = self.host.engine_mut().verdicts.pop_front() {
            let dropped = self.drops.judge(verdict).filter(|_| self.pulls_drops);
            let record = dropped.map(|it| it.record().with("time_ns", time.as_nanos()));
            self.outputs.extend(record.map(|record| (record, 0)));
        }
        while let Some(Observation { activity, .. }) = self.host.poll() {
            let credit = match &activity {
                Activity::Sent(frame) => {
                    self.record(time, Direction::Out, frame);
                    1 << frame.plane
                }
                _ => 0,
            };
            if let Some(record) = output(activity) {
                let record = record.with("time_ns", time.as_nanos());
                self.outputs.push_back((record, credit));
            }
        }
    }
}

fn output(activity: Activity) -> Option<Record> {
    Some(match activity {
        Activity::Sent(frame) => Record::new("inject")
            .with("plane", frame.plane)
            .with("data", frame.bytes),
        Activity::Result(result) if result.status != PostStatus::Accepted as u8 => {
            let reason = PostStatus::from_code(result.status).map(Code::name);
            Record::new("refused")
                .with("qpn", result.qpn)
                .with("wr_id", result.wr_id)
                .with_some("reason", reason)
        }
        Activity::Completion(done) => Record::new("completion")
            .with("qpn", done.qpn)
            .with("receive", done.opcode == WorkOpcode::Receive as u8)
            .with("wr_id", done.wr_id)
            .with("status", done.status)
            .with("length", done.length)
            .with("immediate", done.immediate),
        Activity::Event(event) => Record::new("qp_event")
            .with("qpn", event.qpn)
            .with("event", event.kind)
            .with("ev", event.ev)
            .with("detail", event.data),
        Activity::Written { address, bytes } => Record::new("memory_write")
            .with("address", address)
            .with("length", bytes.len() as u64)
            .with("data", bytes),
        _ => return None,
    })
}

fn host_error(error: mrc_host::Error) -> Error {
    Error::Usage(format!("the partner cannot go on: {error}"))
}
