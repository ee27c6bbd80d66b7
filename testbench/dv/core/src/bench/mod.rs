//! The user's bench, as the components that give it steps know it: requests go out as steps, and
//! its records come back as replies and observations. The rule checker sees both.

mod rules;
mod steps;

use std::collections::VecDeque;
use std::time::Duration;

use mrc_checker::{Direction, HostEvent};
use mrc_vectors::{Connection, Event, Fault, Observation, Path, Profile, Region, Reply, Request};
use mrc_wire::Qpn;

use crate::checker::RuleMonitor;
use crate::error::refuse;
use crate::fields::Fields;
use crate::{Error, Record};
use steps::Observed;

const OBSERVATIONS: [&str; 5] = ["sent", "completion", "qp_event", "memory_write", "fault"];
const REPLIES: [&str; 2] = ["path", "done"];

/// The kinds of record that a bench pushes.
pub(crate) fn record_kinds() -> Vec<&'static str> {
    [OBSERVATIONS.as_slice(), &REPLIES].concat()
}

/// Takes a record, and moves `now` to its time. With no `bench`, an observation is dropped.
pub(crate) fn push(
    bench: Option<&mut Bench>,
    record: &Record,
    now: &mut Duration,
) -> Result<(), Error> {
    let kind = record.kind();
    if OBSERVATIONS.contains(&kind) {
        let (time, observed) =
            record.read(|it| Ok((it.time(*now)?, steps::observed(kind, it)?)))?;
        *now = time;
        return bench.map_or(Ok(()), |bench| bench.observe(time, observed));
    }
    let Some(bench) = bench.filter(|bench| bench.is_in_step()) else {
        refuse!("`{kind}` belongs to a step, and none is in progress; pull one first");
    };
    match kind {
        "path" => bench.add_path(record),
        _ => bench.finish_step(record, now),
    }
}

enum Stage {
    NotStarted,
    /// The bench is resetting the design, which may still be busy with what came before.
    Resetting,
    BetweenSteps,
    /// The bench is carrying this request out.
    InStep(Request),
    Answered(Reply),
}

/// What is known of a bench and its design, from one reset to the next.
pub(crate) struct Bench {
    profile: Profile,
    stage: Stage,
    /// The numbers of the QPs, in the order of their set-up.
    qpns: Vec<Qpn>,
    /// The EVs of the QP that is being set up.
    paths: Vec<Path>,
    /// What the design did, oldest first, each with the index of its QP, or else 0.
    pub observations: VecDeque<(Observation, usize)>,
    pub fault: Option<Fault>,
    pub monitor: RuleMonitor,
}

impl Bench {
    pub fn new(profile: &Profile) -> Self {
        Self {
            profile: profile.clone(),
            stage: Stage::NotStarted,
            qpns: Vec::new(),
            paths: Vec::new(),
            observations: VecDeque::new(),
            fault: None,
            monitor: rules::monitor(profile),
        }
    }

    /// Refuses a pull that comes before the last step's `done`.
    pub fn check_between_steps(&self) -> Result<(), Error> {
        if self.is_in_step() {
            refuse!("the last step has not ended; push `done` before pulling another");
        }
        Ok(())
    }

    /// The `reset` step, which comes before any other, unless it has been given.
    pub fn begin_reset(&mut self, name: &str) -> Option<Record> {
        matches!(self.stage, Stage::NotStarted).then(|| {
            self.stage = Stage::Resetting;
            Record::new("reset").with("name", name)
        })
    }

    /// The rule checker hears of a stimulus as it begins, since the design may answer before the
    /// bench says that it is done.
    pub fn begin_step(&mut self, request: Request, now: Duration) -> Record {
        let mut post = |qp: u8, work| {
            (self.monitor.checker).host(self.qpns[usize::from(qp)], HostEvent::Posted(work));
        };
        match &request {
            Request::Post(work) => post(0, *work),
            Request::PostTo(qp, work) => post(*qp, *work),
            Request::Inject { frame, .. } => {
                let seen = self.monitor.frame(now, Direction::In, frame, false);
                self.fault = seen.err().map(|error| Fault(error.to_string()));
            }
            _ => {}
        }
        let step = steps::step(&request, &self.qpns);
        self.stage = Stage::InStep(request);
        step
    }

    /// The reply to the last step, once. A `reset` and a `wait` have none.
    pub fn take_reply(&mut self) -> Option<Reply> {
        match std::mem::replace(&mut self.stage, Stage::BetweenSteps) {
            Stage::Answered(reply) => Some(reply),
            stage => {
                self.stage = stage;
                None
            }
        }
    }

    fn is_in_step(&self) -> bool {
        matches!(self.stage, Stage::Resetting | Stage::InStep(_))
    }

    fn observe(&mut self, at: Duration, observed: Observed) -> Result<(), Error> {
        let (event, qpn) = match observed {
            _ if matches!(self.stage, Stage::NotStarted | Stage::Resetting) => return Ok(()),
            Observed::Event(event, qpn) => (event, qpn),
            Observed::Fault(fault) => {
                self.fault.get_or_insert(fault);
                return Ok(());
            }
        };
        let index = qpn.map_or(Some(0), |qpn| self.qpns.iter().position(|&it| it == qpn));
        let Some(index) = index else {
            let fault = Fault(format!("{event:?} is for a QP that was not set up"));
            self.fault.get_or_insert(fault);
            return Ok(());
        };
        match &event {
            Event::Frame { bytes, .. } => self.monitor.frame(at, Direction::Out, bytes, false)?,
            Event::Completion(done) => {
                if qpn.is_none() && self.qpns.len() > 1 {
                    refuse!("a `completion` needs its `qpn` once a second QP is set up");
                }
                let qpn = self.qpns.get(index).copied().unwrap_or_default();
                (self.monitor.checker).host(qpn, HostEvent::Completed(*done));
            }
            _ => {}
        }
        self.observations
            .push_back((Observation { at, event }, index));
        Ok(())
    }

    fn add_path(&mut self, record: &Record) -> Result<(), Error> {
        let Stage::InStep(Request::SetUp(qp)) = &self.stage else {
            refuse!("`path` belongs to a `set_up` step");
        };
        if self.paths.len() == usize::from(qp.ev_count) {
            refuse!("the QP has {} EVs, and each has its `path`", qp.ev_count);
        }
        let path = record.read(|fields| steps::path(fields, qp.envelope, &self.profile))?;
        self.paths.push(path);
        Ok(())
    }

    /// Takes the `done` of the step in progress, and moves `now` to its time.
    fn finish_step(&mut self, done: &Record, now: &mut Duration) -> Result<(), Error> {
        let (time, reply) = done.read(|it| Ok((it.time(*now)?, self.read_done(it)?)))?;
        if let (Stage::InStep(Request::SetUp(qp)), Some(Reply::Connected(made))) =
            (&self.stage, &reply)
        {
            let qpn = Qpn::new(made.qpn);
            self.qpns.push(qpn);
            self.paths.clear();
            (self.monitor).connect(&rules::qp(qpn, qp, &self.profile))?;
            let peer = match qp.envelope {
                mrc_vectors::Envelope::Ipv4 => qp.peer.ipv4.into(),
                _ => qp.peer.ipv6.into(),
            };
            self.monitor.set_peer(qpn, peer);
        }
        (*now, self.stage) = (time, reply.map_or(Stage::BetweenSteps, Stage::Answered));
        Ok(())
    }

    fn read_done(&self, fields: &mut Fields<'_>) -> Result<Option<Reply>, Error> {
        let Stage::InStep(request) = &self.stage else {
            return Ok(None);
        };
        Ok(Some(match request {
            // A wait that ends early, with nothing seen, is simply given again.
            Request::Advance { .. } => return Ok(None),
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
