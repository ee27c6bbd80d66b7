//! Plays a vector against a device.

mod evaluate;
mod expect;
mod forge;
mod host;
mod inject;
mod judge;
mod memory;
mod outline;
mod peer;
mod plan;
mod record;
mod sabotage;
mod score;
mod show;
mod tamper;
mod world;

use std::collections::VecDeque;
use std::rc::Rc;
use std::time::Duration;

use fastrand::Rng;

use crate::format::expr::Expr;
use crate::format::field::Subject;
use crate::format::host::HostStep;
use crate::format::message::Post;
use crate::format::step::{Action, Inject, Step};
use crate::{Device, Fault, Observation, Outcome, Vector, Work};
use record::Record;
pub use sabotage::Proof;
use score::Score;
use world::World;

/// The longest run, in response times.
const MAX_RESPONSE_TIMES: u32 = 100_000;
/// The most things that a device may do in one run.
const MAX_OBSERVATIONS: usize = 100_000;

/// Why a script ended early.
enum Stop {
    /// A check that binds the device was broken; the score has the finding.
    Broken,
    Fault(String),
    Inconclusive(String),
    Skipped(String),
}

impl From<Fault> for Stop {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault.0)
    }
}

impl Stop {
    fn at(self, place: &str) -> Self {
        match self {
            Self::Fault(cause) => Self::Fault(format!("{place}: {cause}")),
            Self::Inconclusive(cause) => Self::Inconclusive(format!("{place}: {cause}")),
            other => other,
        }
    }
}

impl Vector {
    /// Plays the vector against a device that is fresh from reset. The seed picks the PSN origin
    /// and the payloads; the same seed gives the same run.
    pub fn run(&self, device: &mut dyn Device, seed: u64) -> Outcome {
        let began = device.now();
        let mut score = Score::new(self, device.profile().ours);
        let stop = self.play(device, seed, &mut score).err();
        score.into_outcome(stop, seed, device.now().saturating_sub(began))
    }

    /// Mixing the name in gives each vector of one run its own origin.
    fn rng(&self, seed: u64) -> Rng {
        let mix = |state: u64, byte: u8| state.wrapping_mul(31).wrapping_add(byte.into());
        Rng::with_seed(self.name().bytes().fold(seed, mix))
    }

    fn play(&self, device: &mut dyn Device, seed: u64, score: &mut Score<'_>) -> Result<(), Stop> {
        let world = World::set_up(self, device, self.rng(seed));
        let mut session = Session {
            vector: self,
            world: world.map_err(|stop| stop.at(&format!("{}: set-up", self.file())))?,
            start: device.now(),
            device,
            last_stimulus: Duration::ZERO,
            unclaimed: VecDeque::new(),
            calls: 0,
            observations: 0,
            abandoned_step: None,
        };
        self.steps.iter().try_for_each(|step| {
            session.step(step, score).map_err(|stop| {
                let (file, line) = (self.file(), step.place.line());
                stop.at(&format!("{file}:{line}: step {}", step.number))
            })
        })
    }
}

/// A script in progress. Its times count from the end of set-up.
struct Session<'a> {
    vector: &'a Vector,
    device: &'a mut dyn Device,
    world: World,
    start: Duration,
    last_stimulus: Duration,
    /// What the device has done that no `expect` has taken, oldest first.
    unclaimed: VecDeque<Rc<Record>>,
    /// How often the device has been advanced.
    calls: usize,
    observations: usize,
    /// A step whose event did not come: its other repetitions are not waited for.
    abandoned_step: Option<usize>,
}

impl Session<'_> {
    fn step(&mut self, step: &Step, score: &mut Score<'_>) -> Result<(), Stop> {
        match &step.action {
            Action::Post(post) => self.post(post),
            Action::Host(host) => self.act(host),
            Action::Inject(inject) => self.inject(inject),
            Action::Wait(time) => self.pause(time).map(|()| self.unclaimed.clear()),
            Action::Expect(expect) => self.expect(step, expect, score),
            Action::ExpectNone(watch) => self.expect_none(step, watch, score),
            Action::Inspect(window, checks) => self.inspect(step, window, checks, score),
        }
    }

    fn now(&self) -> Duration {
        self.device.now().saturating_sub(self.start)
    }

    fn post(&mut self, post: &Post) -> Result<(), Stop> {
        let work: Work = self.world.work_for(post)?;
        self.device.post(&work)?;
        self.last_stimulus = self.now();
        Ok(())
    }

    fn act(&mut self, host: &HostStep) -> Result<(), Stop> {
        self.device.act(self.world.host_action(host)?)?;
        self.last_stimulus = self.now();
        Ok(())
    }

    fn inject(&mut self, inject: &Inject) -> Result<(), Stop> {
        // A reply reflects the latest transmission, so first learn what has been sent.
        self.run_until(self.now())?;
        self.deliver(inject)?;
        self.last_stimulus = self.now();
        inject.gap.as_ref().map_or(Ok(()), |gap| self.pause(gap))
    }

    fn deliver(&mut self, inject: &Inject) -> Result<(), Stop> {
        let request = match &inject.reply_to {
            Some(name) => Some(self.world.captures.get(name).cloned().ok_or_else(|| {
                Stop::Inconclusive(format!("`{name}` never came, so it cannot be answered"))
            })?),
            None => None,
        };
        self.deliver_reply(inject, request.as_deref())
    }

    fn deliver_reply(&mut self, inject: &Inject, request: Option<&Record>) -> Result<(), Stop> {
        let (packet, bytes) = self
            .world
            .compose(inject, request.and_then(Record::packet))?;
        self.device.inject(packet.plane, &bytes)?;
        self.world.injected(inject, packet, self.now());
        Ok(())
    }

    fn pause(&mut self, time: &Expr) -> Result<(), Stop> {
        self.run_until(self.now().saturating_add(self.world.duration(time)?))
    }

    fn run_until(&mut self, deadline: Duration) -> Result<(), Stop> {
        while self.observe(deadline)? {}
        Ok(())
    }

    /// Adds the device's next act to `unclaimed`. False if it did nothing more by `deadline`.
    fn observe(&mut self, deadline: Duration) -> Result<bool, Stop> {
        if deadline > self.world.profile.response_time * MAX_RESPONSE_TIMES {
            let cause = format!("a run can last {MAX_RESPONSE_TIMES} response times at most");
            return Err(Stop::Fault(cause));
        }
        self.calls += 1;
        let Some(Observation { at, event }) = self.device.advance(self.start + deadline)? else {
            return Ok(false);
        };
        self.observations += 1;
        if self.observations > MAX_OBSERVATIONS {
            let cause = format!("the device has done more than {MAX_OBSERVATIONS} things");
            return Err(Stop::Fault(cause));
        }
        let record = self
            .world
            .observed(at.saturating_sub(self.start), event, self.calls);
        self.unclaimed.push_back(record.clone());
        self.react(&record).map(|()| true)
    }

    fn react(&mut self, record: &Record) -> Result<(), Stop> {
        let header = &self.vector.header;
        let reason = record
            .packet()
            .and_then(|nack| nack.find("neth.nack_reason"));
        if (header.inconclusive_on.iter()).any(|&shortage| reason == Some(shortage as i128)) {
            let nack = self.world.show_record(record);
            return Err(Stop::Inconclusive(format!(
                "the device legally sent {nack}"
            )));
        }
        if header.peer.answer_probes && record.is(Subject::Probe) {
            self.deliver_reply(&Inject::plain(Subject::Sack), Some(record))?;
        }
        Ok(())
    }
}
