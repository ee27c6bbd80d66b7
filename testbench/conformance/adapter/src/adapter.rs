//! Implements the vector runner's [`Device`] for this project's NIC, on any engine.

use std::collections::VecDeque;
use std::time::Duration;

use mrc_capture::Direction;
use mrc_host::{Activity, Frame, Host, HostConfig, Qp, QpRts, decode_completion, encode_work};
use mrc_model::{Engine, ports};
use mrc_registers::{Code, EventKind, PostStatus};
use mrc_vectors::{
    Capability, Connection, Device, Event, Fault, HostAction, Observation, Profile, QpEvent,
    QpSetup, Region, Work,
};

use crate::controller::Controller;
use crate::{Capture, Choices, foreign, setup};

/// Enough cycles to fetch and send a full packet at the narrowest width, with room to spare.
const RESPONSE_CYCLES: u64 = 500;
/// Timers are scanned every 512 ns whatever the clock, so no response time is shorter than this.
const MIN_RESPONSE_TIME: Duration = Duration::from_micros(1);
/// The time that the rule checker allows for a response. It times a frame from when it is queued,
/// and a vector may queue a window of them.
const CHECKER_RESPONSE_TIME: Duration = Duration::from_micros(20);

/// An engine as a [`Device`], with a host that never stalls and MACs that drain each frame at once.
pub struct Adapter<E> {
    pub(crate) host: Host<E>,
    choices: Choices,
    /// The profile of another maker's NIC, which the engine stands in for.
    foreign: Option<Profile>,
    /// The QPs, in the order of their set-up. Each has the EV profile of its own index.
    qps: Vec<Qp>,
    controller: Controller,
    unanswered_posts: usize,
    observations: VecDeque<Observation>,
    /// The frames so far, if they are wanted.
    pub(crate) capture: Option<Capture>,
}

impl<E: Engine> Adapter<E> {
    /// Wraps an engine that has just left reset. The seed decides the garbage in dead lanes.
    pub fn new(engine: E, seed: u64) -> Self {
        let mut host = Host::new(engine, &HostConfig::default(), seed);
        host.watch_rules(CHECKER_RESPONSE_TIME);
        Self {
            host,
            choices: Choices::Ours,
            foreign: None,
            qps: Vec::new(),
            controller: Controller::default(),
            unanswered_posts: 0,
            observations: VecDeque::new(),
            capture: None,
        }
    }

    /// Sets the NIC up with other choices than this project's own.
    pub fn with_choices(self, choices: Choices) -> Self {
        Self { choices, ..self }
    }

    /// Sets the NIC up as `profile` says, if there is one, and has it judged as another maker's.
    pub fn with_profile(self, profile: Option<&Profile>) -> Self {
        let foreign = profile.cloned();
        Self { foreign, ..self }
    }

    /// Returns the host, whose counters and engine can then be read.
    pub fn into_host(self) -> Host<E> {
        self.host
    }

    fn qp(&self, index: u8) -> Result<Qp, Fault> {
        let qp = self.qps.get(usize::from(index)).copied();
        qp.ok_or_else(|| Fault(format!("QP {index} was not set up")))
    }

    fn time_of(&self, cycles: u64) -> Duration {
        Duration::from_nanos(cycles * u64::from(self.host.engine().config().cycle_ps) / 1000)
    }

    fn step(&mut self) -> Result<(), Fault> {
        self.host.step().map_err(fault)?;
        while let Some(observation) = self.host.poll() {
            if let Some(event) = self.interpret(observation.activity)? {
                let at = self.time_of(observation.cycle);
                if let (Some(capture), Event::Frame { plane, bytes }) = (&mut self.capture, &event)
                {
                    capture.record(at, Direction::Out, *plane, bytes);
                }
                self.observations.push_back(Observation { at, event });
            }
        }
        Ok(())
    }

    fn interpret(&mut self, activity: Activity) -> Result<Option<Event>, Fault> {
        let is_set_up = |qpn| self.qps.iter().any(|qp| qp.qpn == qpn);
        let accepted = PostStatus::Accepted as u8;
        Ok(Some(match activity {
            Activity::Sent(Frame { plane, bytes, .. }) => {
                self.host.return_credits(1 << plane);
                Event::Frame { plane, bytes }
            }
            Activity::Result(result) if is_set_up(result.qpn) && self.unanswered_posts > 0 => {
                self.unanswered_posts -= 1;
                if result.status == accepted {
                    return Ok(None);
                }
                let status = PostStatus::from_code(result.status).map_or("no status", Code::name);
                return Err(Fault(format!("the NIC refused a work request: {status}")));
            }
            Activity::Completion(done) if is_set_up(done.qpn) => {
                Event::Completion(decode_completion(&done))
            }
            Activity::Event(event) if is_vendor_event(&event) => return Ok(None),
            Activity::Event(event) if is_set_up(event.qpn) => Event::Qp(qp_event(&event)?),
            Activity::Written { address, bytes } => Event::MemoryWrite {
                address,
                length: bytes.len() as u32,
            },
            other => return Err(Fault(format!("nothing explains {other:?}"))),
        }))
    }
}

impl<E: Engine> Device for Adapter<E> {
    fn profile(&self) -> Profile {
        let config = self.host.engine().config();
        let ours = self.choices.profile(Profile {
            ours: true,
            response_time: Some(self.time_of(RESPONSE_CYCLES).max(MIN_RESPONSE_TIME)),
            reorder_tolerance: QpRts::default().fast_loss_gap - 1,
            planes: config.planes as u8,
            max_qps: config.qps.min(config.profiles) as u16,
            max_evs: config.evs as u16,
            max_mpr: (config.window / 128) as u8,
            max_wimm: config.immediates as u16,
            send_queue: config.sends as u32,
            service_time: true,
            dynamic_mpr: true,
            capabilities: vec![
                Capability::EndpointOperations,
                Capability::Timestamps,
                Capability::FixedWindow,
                Capability::EvDenial,
                Capability::LinkControl,
                Capability::MprControl,
                Capability::PortDenial,
                Capability::Penalty,
                Capability::Refusal,
                Capability::Nscc,
                Capability::LargeRegions,
            ],
            ..Profile::default()
        });
        match &self.foreign {
            Some(given) => foreign::fit(given, &ours),
            None => ours,
        }
    }

    fn now(&self) -> Duration {
        self.time_of(self.host.cycle())
    }

    fn set_up(&mut self, qp: &QpSetup) -> Result<Connection, Fault> {
        let profile = self.profile();
        let (mut settings, mut attributes) = (
            setup::settings(qp, &profile),
            setup::attributes(qp, &profile)?,
        );
        self.choices.apply(&mut settings, &mut attributes);
        let evs: Vec<_> = (0..qp.ev_count).map(setup::ev).collect();
        if self.qps.is_empty() {
            self.host.check_sizes().map_err(fault)?;
            self.host.enable(&settings);
            self.controller.rtr = attributes.rtr;
        }
        attributes.init.profile += self.qps.len() as u8;
        self.host.set_profile(attributes.init.profile, &evs);
        for &ev in &qp.denied_evs {
            self.host.deny_ev(attributes.init.profile, ev);
        }
        let created = self.host.create_qp();
        self.host.connect(created, &attributes);
        self.host.settle().map_err(fault)?;
        self.qps.push(created);
        let path = |index| setup::path(index, qp.envelope, profile.planes);
        Ok(Connection {
            qpn: created.qpn,
            paths: (0..qp.ev_count).map(path).collect(),
        })
    }

    fn register(&mut self, region: &Region) -> Result<Region, Fault> {
        self.host.register_region(&mrc_host::Region {
            key: region.key,
            base: region.address,
            length: region.length.into(),
            remote_write: region.remote_write,
            ..mrc_host::Region::default()
        });
        self.host.settle().map_err(fault)?;
        Ok(*region)
    }

    fn fill_memory(&mut self, address: u64, bytes: &[u8]) -> Result<(), Fault> {
        self.host.memory_mut().write(address, bytes);
        Ok(())
    }

    fn read_memory(&mut self, address: u64, length: usize) -> Result<Vec<u8>, Fault> {
        let mut bytes = vec![0; length];
        self.host.memory().read(address, &mut bytes);
        Ok(bytes)
    }

    fn post(&mut self, work: &Work) -> Result<(), Fault> {
        self.post_to(0, work)
    }

    fn post_to(&mut self, qp: u8, work: &Work) -> Result<(), Fault> {
        self.host.post(encode_work(self.qp(qp)?.qpn, *work));
        self.unanswered_posts += 1;
        let deadline = self.now() + self.profile().vector_response_time();
        while self.unanswered_posts > 0 {
            if self.now() > deadline {
                return Err(Fault("the NIC gave a work request no result".into()));
            }
            self.step()?;
        }
        Ok(())
    }

    fn act(&mut self, action: HostAction) -> Result<(), Fault> {
        let qp = self.qp(0)?;
        self.controller.act(&mut self.host, qp, action)?;
        self.host.settle().map_err(fault)
    }

    fn inject(&mut self, plane: u8, frame: &[u8]) -> Result<(), Fault> {
        let now = self.now();
        if let Some(capture) = &mut self.capture {
            capture.record(now, Direction::In, plane, frame);
        }
        self.host.deliver(Frame {
            plane,
            bad: false,
            bytes: frame.to_vec(),
        });
        while self.host.frames_waiting() > 0 {
            self.step()?;
        }
        Ok(())
    }

    fn advance(&mut self, deadline: Duration) -> Result<Option<Observation>, Fault> {
        let cycle_ps = self.host.engine().config().cycle_ps;
        let end = (deadline.as_nanos() * 1000).div_ceil(cycle_ps.into());
        let end = u64::try_from(end).unwrap_or(u64::MAX);
        while self.observations.is_empty() && self.host.cycle() < end {
            self.step()?;
            if self.observations.is_empty() {
                self.host.skip((end - self.host.cycle()).saturating_sub(1));
            }
        }
        Ok(self.observations.pop_front())
    }
}

fn fault(error: mrc_host::Error) -> Fault {
    Fault(error.to_string())
}

/// Events that the specification leaves to the implementation are outside the vectors.
fn is_vendor_event(event: &ports::Event) -> bool {
    let kind = EventKind::from_code(event.kind);
    matches!(
        kind,
        Some(EventKind::PeerPorts | EventKind::EndpointResponse | EventKind::PeerMprZero)
    )
}

/// Translates an event of the NIC. EV events are turned off, so one is as wrong as an unknown code.
fn qp_event(event: &ports::Event) -> Result<QpEvent, Fault> {
    match EventKind::from_code(event.kind) {
        Some(EventKind::QpFatal) => Ok(QpEvent::Fatal),
        Some(EventKind::QpReqErr) => Ok(QpEvent::InvalidRequest),
        Some(EventKind::QpAccessErr) => Ok(QpEvent::AccessError),
        _ => Err(Fault(format!("nothing explains {event:?}"))),
    }
}
