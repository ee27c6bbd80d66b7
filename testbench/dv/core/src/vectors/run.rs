//! Runs one vector: turns the runner's requests into steps, and the bench's records into replies.

use std::collections::VecDeque;
use std::time::Duration;

use mrc_checker::{Direction, Finding, HostEvent};
use mrc_vectors::{
    Connection, Event, Fault, Observation, Outcome, Path, Profile, Progress, Region, Reply,
    Request, Vector,
};
use mrc_wire::Qpn;

use super::rules;
use super::steps::{self, Observed};
use crate::checker::RuleMonitor;
use crate::error::refuse;
use crate::fields::Fields;
use crate::{Error, Record};

/// What a vector gives when it is resumed: a step for the bench, or its outcome.
pub(super) enum Next {
    Step(Record, Box<VectorRun>),
    /// The vector's own outcome, and what the rule checker found meanwhile.
    End(Outcome, Vec<Finding>),
}

/// Where a vector stands with its bench.
enum Stage {
    NotStarted,
    /// The bench is resetting the design, which may still be busy with the vector before.
    Resetting,
    /// The bench has yet to be given the request.
    BetweenSteps,
    /// The bench is carrying the request out.
    InStep,
    Answered(Reply),
}

pub(super) struct VectorRun {
    progress: Progress,
    bench: BenchState,
}

/// What is known of the bench and its design.
struct BenchState {
    name: String,
    profile: Profile,
    stage: Stage,
    /// The numbers of the QPs, in the order of their set-up.
    qpns: Vec<Qpn>,
    /// The EVs of the QP that is being set up.
    paths: Vec<Path>,
    observations: VecDeque<Observation>,
    fault: Option<Fault>,
    monitor: RuleMonitor,
}

impl VectorRun {
    pub fn new(vector: &Vector, profile: &Profile, seed: u64, now: Duration) -> Self {
        let bench = BenchState {
            name: vector.name().to_owned(),
            profile: profile.clone(),
            stage: Stage::NotStarted,
            qpns: Vec::new(),
            paths: Vec::new(),
            observations: VecDeque::new(),
            fault: None,
            monitor: rules::monitor(profile),
        };
        let progress = vector.start(profile.clone(), seed, now);
        Self { progress, bench }
    }

    pub fn is_in_step(&self) -> bool {
        matches!(self.bench.stage, Stage::Resetting | Stage::InStep)
    }

    /// Runs the script until it needs the bench, or ends.
    pub fn resume(self: Box<Self>, now: Duration) -> Next {
        let Self {
            mut progress,
            mut bench,
        } = *self;
        loop {
            let (request, paused) = match progress {
                Progress::Paused(request, paused) => (request, paused),
                Progress::Finished(outcome) => {
                    bench.monitor.checker.advance(now);
                    return Next::End(outcome, bench.monitor.checker.report().violations);
                }
            };
            let Some(reply) = bench.known_reply(&request, now) else {
                let step = bench.begin_step(&request, now);
                let progress = Progress::Paused(request, paused);
                return Next::Step(step, Self { progress, bench }.into());
            };
            progress = paused.resume(now, reply);
        }
    }

    pub fn observe(&mut self, at: Duration, observed: Observed) -> Result<(), Error> {
        let bench = &mut self.bench;
        let (event, qpn) = match observed {
            _ if matches!(bench.stage, Stage::Resetting) => return Ok(()),
            Observed::Event(event, qpn) if qpn.is_none_or(|qpn| bench.qpns.contains(&qpn)) => {
                (event, qpn)
            }
            Observed::Event(event, _) => {
                let fault = Fault(format!("{event:?} is for a QP that was not set up"));
                bench.fault.get_or_insert(fault);
                return Ok(());
            }
            Observed::Fault(fault) => {
                bench.fault.get_or_insert(fault);
                return Ok(());
            }
        };
        match &event {
            Event::Frame { bytes, .. } => bench.monitor.frame(at, Direction::Out, bytes, false)?,
            Event::Completion(done) => {
                if qpn.is_none() && bench.qpns.len() > 1 {
                    refuse!("a `completion` needs its `qpn` once a second QP is set up");
                }
                let qpn = qpn.or(bench.qpns.first().copied()).unwrap_or_default();
                (bench.monitor.checker).host(qpn, HostEvent::Completed(*done));
            }
            _ => {}
        }
        bench.observations.push_back(Observation { at, event });
        Ok(())
    }

    pub fn add_path(&mut self, record: &Record) -> Result<(), Error> {
        let (Some(Request::SetUp(qp)), Stage::InStep) = (self.request(), &self.bench.stage) else {
            refuse!("`path` belongs to a `set_up` step");
        };
        if self.bench.paths.len() == usize::from(qp.ev_count) {
            refuse!("the QP has {} EVs, and each has its `path`", qp.ev_count);
        }
        let path = record.read(|fields| steps::path(fields, qp.envelope, &self.bench.profile))?;
        self.bench.paths.push(path);
        Ok(())
    }

    /// Takes the `done` of the step in progress, and moves `now` to its time.
    pub fn finish_step(&mut self, done: &Record, now: &mut Duration) -> Result<(), Error> {
        let (Progress::Paused(request, _), bench) = (&self.progress, &mut self.bench) else {
            return Ok(());
        };
        let (time, stage) = done.read(|it| Ok((it.time(*now)?, bench.read_done(request, it)?)))?;
        if let (Request::SetUp(qp), Stage::Answered(Reply::Connected(made))) = (request, &stage) {
            let qpn = Qpn::new(made.qpn);
            bench.qpns.push(qpn);
            bench.paths.clear();
            (bench.monitor).connect(&rules::qp(qpn, qp, &bench.profile))?;
            let peer = match qp.envelope {
                mrc_vectors::Envelope::Ipv4 => qp.peer.ipv4.into(),
                _ => qp.peer.ipv6.into(),
            };
            bench.monitor.set_peer(qpn, peer);
        }
        (*now, bench.stage) = (time, stage);
        Ok(())
    }

    fn request(&self) -> Option<&Request> {
        match &self.progress {
            Progress::Paused(request, _) => Some(request),
            Progress::Finished(_) => None,
        }
    }
}

impl BenchState {
    /// The reply to `request`, if it takes no further step.
    fn known_reply(&mut self, request: &Request, now: Duration) -> Option<Result<Reply, Fault>> {
        if let Some(fault) = self.fault.take() {
            return Some(Err(fault));
        }
        match (
            std::mem::replace(&mut self.stage, Stage::BetweenSteps),
            request,
        ) {
            (Stage::Answered(reply), _) => Some(Ok(reply)),
            (_, Request::Advance { deadline }) => {
                let oldest = self.observations.pop_front();
                (oldest.is_some() || now >= *deadline).then_some(Ok(Reply::Observed(oldest)))
            }
            (stage, _) => {
                self.stage = stage;
                None
            }
        }
    }

    /// The rule checker hears of a stimulus as it begins, since the design may answer before the
    /// bench says that it is done.
    fn begin_step(&mut self, request: &Request, now: Duration) -> Record {
        if matches!(self.stage, Stage::NotStarted) {
            self.stage = Stage::Resetting;
            return Record::new("reset").with("name", self.name.as_str());
        }
        match request {
            Request::Post(work) => self
                .monitor
                .checker
                .host(self.qpns[0], HostEvent::Posted(*work)),
            Request::PostTo(qp, work) => {
                (self.monitor.checker).host(self.qpns[usize::from(*qp)], HostEvent::Posted(*work));
            }
            Request::Inject { frame, .. } => {
                let seen = self.monitor.frame(now, Direction::In, frame, false);
                self.fault = seen.err().map(|error| Fault(error.to_string()));
            }
            _ => {}
        }
        self.stage = Stage::InStep;
        steps::step(request, &self.qpns)
    }

    fn read_done(&self, request: &Request, fields: &mut Fields<'_>) -> Result<Stage, Error> {
        Ok(Stage::Answered(match request {
            _ if matches!(self.stage, Stage::Resetting) => return Ok(Stage::BetweenSteps),
            // A wait that ends early, with nothing seen, is simply given again.
            Request::Advance { .. } => return Ok(Stage::BetweenSteps),
            Request::SetUp(qp) => {
                let (given, count) = (self.paths.len(), usize::from(qp.ev_count));
                if given != 0 && given != count {
                    refuse!("the QP has {count} EVs, and {given} have a `path`; give all or none");
                }
                Reply::Connected(Connection {
                    qpn: fields.or("qpn", Qpn::new(qp.local.qpn))?.get(),
                    paths: self.paths.clone(),
                })
            }
            Request::Register(region) => {
                let last = u64::MAX - u64::from(region.length);
                Reply::Registered(Region {
                    address: fields
                        .within("address", 0..=last)?
                        .unwrap_or(region.address),
                    key: fields.or("key", region.key)?,
                    ..*region
                })
            }
            Request::ReadMemory { length, .. } => match fields.require::<&[u8]>("data")? {
                data if data.len() == *length => Reply::Memory(data.to_vec()),
                _ => return Err(fields.mismatch("data", &format!("{length} bytes"))),
            },
            _ => Reply::Done,
        }))
    }
}
