//! The design as one NIC of a scenario, driven by the same steps as in a vector.

mod conclusion;
mod files;
mod set_up;
mod settings;
mod verdict;

use std::time::Duration;

use mrc_bench::internal::{ForeignRun, Observed, Step};
use mrc_bench::{Check, internal::Stopped};
use mrc_capture::Direction;
use mrc_report::Recorder;
use mrc_vectors::{Event, Fault, HostAction, Observation, Reply, Request};

use crate::behaviour::{Behaviour, heading, report};
use crate::bench::{self, Bench};
use crate::{Error, Record};
use files::Files;
use set_up::SetUp;
use settings::Settings;
use verdict::{Ending, Verdict};

pub(crate) struct Network {
    /// The latest time that the bench has given.
    now: Duration,
    /// The run, until its `outcome` is pulled.
    running: Option<Box<Running>>,
    verdict: Option<Verdict>,
}

struct Running {
    bench: Bench,
    run: ForeignRun<Recorder>,
    set_up: SetUp,
    /// The bench's time at the start of work; `None` during set-up.
    origin: Option<Duration>,
    /// What the run must hear of when the step in progress is done.
    awaited: Awaited,
    files: Option<Files>,
    /// The settings that repeat the run.
    replay: String,
}

#[derive(Clone, Copy)]
enum Awaited {
    Nothing,
    Post,
    /// The bytes at this address.
    Read(u64),
}

impl Behaviour for Network {
    fn open(record: &Record) -> Result<Self, Error> {
        let Settings {
            profile,
            options,
            out,
        } = Settings::read(record)?;
        let run = ForeignRun::open(&options, &profile, out.is_some().then(Recorder::default))?;
        let mut bench = Bench::new(&profile);
        // Frames may queue inside the design after their timers have started.
        (bench.monitor.checker).hold_back(profile.vector_response_time());
        let files = out.map(|out| Files::new(&out, bench.monitor.checker.profile_mut()));
        let running = Running {
            files: files.transpose()?,
            bench,
            set_up: SetUp::new(&run, &profile),
            run,
            origin: None,
            awaited: Awaited::Nothing,
            replay: record.to_string(),
        };
        Ok(Self {
            now: Duration::ZERO,
            running: Some(running.into()),
            verdict: None,
        })
    }

    fn accepted_kinds(&self) -> Vec<&'static str> {
        bench::record_kinds()
    }

    fn push(&mut self, record: &Record) -> Result<(), Error> {
        let bench = self.running.as_mut().map(|running| &mut running.bench);
        bench::push(bench, record, &mut self.now)
    }

    fn pull(&mut self) -> Result<Option<Record>, Error> {
        let Some(running) = &mut self.running else {
            return Ok(None);
        };
        running.bench.check_between_steps()?;
        let ending = match running.next_step(self.now) {
            Ok(step) => return Ok(Some(step)),
            Err(ending) => ending,
        };
        self.verdict = (self.running.take()).map(|running| running.conclude(ending, self.now));
        Ok(self.verdict.as_ref().map(Verdict::outcome))
    }

    fn report(&self) -> Result<Record, Error> {
        if let Some(verdict) = &self.verdict {
            return verdict.report();
        }
        let files = self.running.as_ref().and_then(|it| it.files.as_ref());
        files.map_or(Ok(()), |files| files.capture.save())?;
        let text = format!("{}: the run has not reached its `outcome`", heading(false));
        let json = serde_json::json!({ "passed": false });
        Ok(report(false, 0, None, text).with("json", json.to_string()))
    }
}

impl Running {
    fn next_step(&mut self, now: Duration) -> Result<Record, Ending> {
        if let Some(reset) = self.bench.begin_reset(self.run.name()) {
            return Ok(reset);
        }
        self.take_observations()?;
        self.bench.monitor.checker.advance(now);
        if !self.bench.monitor.checker.new_violations().is_empty() {
            return Err(Ending::Violation);
        }
        if let Some(Fault(message)) = self.bench.fault.take() {
            return Err(Ending::Fault(message));
        }
        let mut reply = self.bench.take_reply();
        if self.origin.is_none() {
            if let Some(request) = self.set_up.next(reply.take(), &self.run) {
                return Ok(self.bench.begin_step(request, now));
            }
            self.set_up.start(&mut self.run)?;
        }
        let origin = *self.origin.get_or_insert(now);
        match (
            std::mem::replace(&mut self.awaited, Awaited::Nothing),
            reply,
        ) {
            (Awaited::Post, _) => self.run.posted()?,
            (Awaited::Read(address), Some(Reply::Memory(bytes))) => {
                self.run.read(address, &bytes)?
            }
            _ => {}
        }
        let step = self.run.step(now - origin)?.ok_or(Ending::Finished)?;
        let request = self.request(step, origin, now);
        Ok(self.bench.begin_step(request, now))
    }

    fn take_observations(&mut self) -> Result<(), Ending> {
        while let Some((Observation { at, event }, qp)) = self.bench.observations.pop_front() {
            if let Event::Frame { plane, bytes } = &event {
                self.record(at, Direction::Out, *plane, bytes);
            }
            let observed = match event {
                Event::Frame { plane, bytes } => Observed::Frame(plane, bytes),
                Event::Completion(done) => Observed::Completion(qp, done),
                Event::Qp(event) => Observed::Event(qp, event),
                Event::MemoryWrite { address, length } => Observed::Write(address, length),
            };
            match (self.origin, observed) {
                (Some(origin), observed) => self.run.observe(at - origin, observed)?,
                // A probe may go out as soon as a QP is in RTS. No peer hears it yet.
                (None, Observed::Frame(..)) => {}
                (None, observed) => {
                    let message = format!("it did this before it had any work: {observed:x?}");
                    return Err(Stopped::new(Check::Scoreboard, message).into());
                }
            }
        }
        Ok(())
    }

    fn request(&mut self, step: Step, origin: Duration, now: Duration) -> Request {
        match step {
            Step::Post(qp, work) => {
                self.awaited = Awaited::Post;
                Request::PostTo(qp as u8, work)
            }
            Step::Read(address, length) => {
                self.awaited = Awaited::Read(address);
                Request::ReadMemory { address, length }
            }
            Step::Inject(plane, frame) => {
                self.record(now, Direction::In, plane, &frame);
                Request::Inject { plane, frame }
            }
            Step::Link(plane, is_up) => {
                self.bench.monitor.checker.paths_changed();
                Request::Act(match is_up {
                    true => HostAction::PortUp(plane),
                    false => HostAction::PortDown(plane),
                })
            }
            Step::Wait(until) => Request::Advance {
                deadline: origin + until,
            },
        }
    }

    fn record(&mut self, time: Duration, direction: Direction, plane: u8, bytes: &[u8]) {
        if let Some(files) = &mut self.files {
            files.record(time, direction, plane, bytes, &self.bench.monitor.checker);
        }
    }
}
