//! Records what a vector and its device give each other.

use std::time::Duration;

use mrc_registers::{Code, CompletionStatus};
use mrc_vectors::{
    Connection, Device, Event, Fault, HostAction, Observation, Profile, QpSetup, Region, Vector,
    Verdict, Work,
};

use crate::Entry;
use crate::views::ladder::{Arrow, ArrowLog, Direction};

const MAX_ARROWS: usize = 8192;

/// Plays a vector that has failed once more, on a device fresh from reset, and adds a ladder
/// diagram to its entry: its last steps, and the events that bear on the broken check.
pub fn retrace_vector(
    mut entry: Entry,
    vector: &Vector,
    device: &mut dyn Device,
    seed: u64,
) -> Entry {
    let mut recording = RecordingDevice {
        device,
        origin: Duration::ZERO,
        log: ArrowLog::new(MAX_ARROWS),
    };
    let outcome = vector.run(&mut recording, seed);
    let what = match (outcome.verdict, outcome.findings.last()) {
        (Verdict::Fail, Some(last)) if outcome.reason.is_none() => {
            format!(
                "step {}, line {}: {} was broken",
                last.step, last.line, last.rule
            )
        }
        (Verdict::Fail, _) => "the vector was cut short".to_owned(),
        _ => "the end of the vector".to_owned(),
    };
    let events = outcome.findings.last().map_or(&[][..], |it| &it.events);
    let related = Vec::from_iter(events.iter().map(|event| event.number));
    let mut log = recording.log;
    log.relabel(|label| outcome.with_relative_psns(label, &["psn=", "ack="]));
    let origin = format!("+0 is PSN {}.", outcome.psn_origin);
    (entry.views).extend(log.up_to_stop(&related, &what, "device", &origin));
    entry
}

fn label_of(work: &Work) -> String {
    match work {
        Work::Write(it) if it.immediate.is_some() => format!("post WRITE_IMM len={}", it.length),
        Work::Write(it) => format!("post WRITE len={}", it.length),
        Work::Receive { .. } => "post RECEIVE".to_owned(),
    }
}

struct RecordingDevice<'a> {
    device: &'a mut dyn Device,
    /// The end of the set-up, from which a vector's messages count time.
    origin: Duration,
    log: ArrowLog,
}

impl RecordingDevice<'_> {
    fn ns(&self, time: Duration) -> u64 {
        u64::try_from(time.saturating_sub(self.origin).as_nanos()).unwrap_or(u64::MAX)
    }

    fn log_request(&mut self, label: String) {
        let now = self.ns(self.device.now());
        self.log
            .push(Arrow::host(now, Direction::HostToNic, label, false));
    }
}

impl Device for RecordingDevice<'_> {
    fn profile(&self) -> Profile {
        self.device.profile()
    }

    fn now(&self) -> Duration {
        self.device.now()
    }

    fn set_up(&mut self, qp: &QpSetup) -> Result<Connection, Fault> {
        (self.device.set_up(qp)).inspect(|_| self.origin = self.device.now())
    }

    fn register(&mut self, region: &Region) -> Result<Region, Fault> {
        (self.device.register(region)).inspect(|_| self.origin = self.device.now())
    }

    fn fill_memory(&mut self, address: u64, bytes: &[u8]) -> Result<(), Fault> {
        self.device.fill_memory(address, bytes)
    }

    fn read_memory(&mut self, address: u64, length: usize) -> Result<Vec<u8>, Fault> {
        self.device.read_memory(address, length)
    }

    fn post(&mut self, work: &Work) -> Result<(), Fault> {
        self.log_request(label_of(work));
        self.device.post(work)
    }

    fn post_to(&mut self, qp: u8, work: &Work) -> Result<(), Fault> {
        self.log_request(format!("{} to QP {qp}", label_of(work)));
        self.device.post_to(qp, work)
    }

    fn act(&mut self, action: HostAction) -> Result<(), Fault> {
        self.log_request(format!("{action:?}"));
        self.device.act(action)
    }

    fn inject(&mut self, plane: u8, frame: &[u8]) -> Result<(), Fault> {
        let now = self.ns(self.device.now());
        self.log
            .push(Arrow::bytes(now, Direction::In, frame, false));
        self.device.inject(plane, frame)
    }

    fn advance(&mut self, deadline: Duration) -> Result<Option<Observation>, Fault> {
        let observation = self.device.advance(deadline)?;
        if let Some(Observation { at, event }) = &observation {
            let ns = self.ns(*at);
            let to_host = |label, is_error| Arrow::host(ns, Direction::NicToHost, label, is_error);
            self.log.push(match event {
                Event::Frame { bytes, .. } => Arrow::bytes(ns, Direction::Out, bytes, false),
                Event::Completion(done) => {
                    let status = CompletionStatus::from_code(done.status.0);
                    let name = status.map_or("UNKNOWN", Code::name);
                    to_host(format!("{:?} done {name}", done.queue), done.status.0 != 0)
                }
                Event::Qp(event) => to_host(format!("QP error: {event:?}"), true),
                Event::MemoryWrite { address, length } => {
                    to_host(format!("{length} bytes to {address:#x}"), false)
                }
            });
        }
        Ok(observation)
    }
}
