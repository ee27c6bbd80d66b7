//! Plays a vector against a device.

mod bench;
mod evaluate;
mod expect;
mod forge;
mod host;
mod inject;
mod judge;
mod memory;
mod outline;
mod paused;
mod peer;
mod plan;
mod record;
mod sabotage;
mod score;
mod show;
mod tamper;
mod world;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;

use crate::format::ParsedVector;
use crate::format::expr::Expr;
use crate::format::field::Subject;
use crate::format::host::HostStep;
use crate::format::message::Post;
use crate::format::step::{Action, Inject, Step};
use crate::{Device, Fault, Observation, Outcome, Profile, Request, Vector};
use bench::{Bench, Script};
pub use paused::{PausedRun, Progress};
use record::Record;
use sabotage::Plans;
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
        self.parsed().run(device, seed)
    }
}

impl ParsedVector {
    fn run(&self, device: &mut dyn Device, seed: u64) -> Outcome {
        let score = Score::new(self, device.profile().ours);
        self.run_scored(device, seed, score).0
    }

    fn run_scored(&self, device: &mut dyn Device, seed: u64, score: Score<'_>) -> (Outcome, Plans) {
        let profile = device.profile();
        Script::new(device.now(), |bench| {
            self.judge(bench, profile, seed, score)
        })
        .play_on(device)
    }

    async fn judge(
        &self,
        bench: Bench,
        profile: Profile,
        seed: u64,
        mut score: Score<'_>,
    ) -> (Outcome, Plans) {
        let began = bench.now();
        let stop = self.play(&bench, profile, seed, &mut score).await.err();
        let (plans, took) = (score.take_sabotage(), bench.now().saturating_sub(began));
        (score.into_outcome(stop, seed, took), plans)
    }

    /// Mixing the name in gives each vector of one run its own origin.
    fn rng(&self, seed: u64) -> Rng {
        let mix = |state: u64, byte: u8| state.wrapping_mul(31).wrapping_add(byte.into());
        Rng::with_seed(self.name().bytes().fold(seed, mix))
    }

    async fn play(
        &self,
        bench: &Bench,
        profile: Profile,
        seed: u64,
        score: &mut Score<'_>,
    ) -> Result<(), Stop> {
        let world = World::set_up(self, bench, profile, self.rng(seed)).await;
        let mut session = Session {
            vector: self,
            world: world.map_err(|stop| stop.at(&format!("{}: set-up", self.file())))?,
            start: bench.now(),
            bench,
            last_stimulus: Duration::ZERO,
            unclaimed: VecDeque::new(),
            calls: 0,
            observations: 0,
            abandoned_step: None,
        };
        for step in &self.steps {
            session.step(step, score).await.map_err(|stop| {
                let (file, line) = (self.file(), step.place.line());
                stop.at(&format!("{file}:{line}: step {}", step.number))
            })?;
        }
        Ok(())
    }
}

/// A script in progress. Its times count from the end of set-up.
struct Session<'a> {
    vector: &'a ParsedVector,
    bench: &'a Bench,
    world: World,
    start: Duration,
    last_stimulus: Duration,
    /// What the device has done that no `expect` has taken, oldest first.
    unclaimed: VecDeque<Arc<Record>>,
    /// How often the device has been advanced.
    calls: usize,
    observations: usize,
    /// A step whose event did not come: its other repetitions are not waited for.
    abandoned_step: Option<usize>,
}

impl Session<'_> {
    async fn step(&mut self, step: &Step, score: &mut Score<'_>) -> Result<(), Stop> {
        match &step.action {
            Action::Post(post) => self.post(post).await,
            Action::Host(host) => self.act(host).await,
            Action::Inject(inject) => self.inject(inject).await,
            Action::Wait(time) => self.pause(time).await.map(|()| self.unclaimed.clear()),
            Action::Expect(expect) => self.expect(step, expect, score).await,
            Action::ExpectNone(watch) => self.expect_none(step, watch, score).await,
            Action::Inspect(window, checks) => self.inspect(step, window, checks, score).await,
        }
    }

    fn now(&self) -> Duration {
        self.bench.now().saturating_sub(self.start)
    }

    async fn post(&mut self, post: &Post) -> Result<(), Stop> {
        let work = self.world.work_for(post)?;
        self.bench.perform(Request::Post(work)).await?;
        self.last_stimulus = self.now();
        Ok(())
    }

    async fn act(&mut self, host: &HostStep) -> Result<(), Stop> {
        let action = self.world.host_action(host)?;
        self.bench.perform(Request::Act(action)).await?;
        self.last_stimulus = self.now();
        Ok(())
    }

    async fn inject(&mut self, inject: &Inject) -> Result<(), Stop> {
        // A reply reflects the latest transmission, so first learn what has been sent.
        self.run_until(self.now()).await?;
        self.deliver(inject).await?;
        self.last_stimulus = self.now();
        match &inject.gap {
            Some(gap) => self.pause(gap).await,
            None => Ok(()),
        }
    }

    async fn deliver(&mut self, inject: &Inject) -> Result<(), Stop> {
        let request = match &inject.reply_to {
            Some(name) => Some(self.world.captures.get(name).cloned().ok_or_else(|| {
                Stop::Inconclusive(format!("`{name}` never came, so it cannot be answered"))
            })?),
            None => None,
        };
        self.deliver_reply(inject, request.as_deref()).await
    }

    async fn deliver_reply(
        &mut self,
        inject: &Inject,
        request: Option<&Record>,
    ) -> Result<(), Stop> {
        let (packet, frame) = self
            .world
            .compose(inject, request.and_then(Record::packet))?;
        let plane = packet.plane;
        self.bench.perform(Request::Inject { plane, frame }).await?;
        self.world.injected(inject, packet, self.now());
        Ok(())
    }

    async fn pause(&mut self, time: &Expr) -> Result<(), Stop> {
        let deadline = self.now().saturating_add(self.world.duration(time)?);
        self.run_until(deadline).await
    }

    async fn run_until(&mut self, deadline: Duration) -> Result<(), Stop> {
        while self.observe(deadline).await? {}
        Ok(())
    }

    /// Adds the device's next act to `unclaimed`. False if it did nothing more by `deadline`.
    async fn observe(&mut self, deadline: Duration) -> Result<bool, Stop> {
        if deadline > self.world.profile.response_time * MAX_RESPONSE_TIMES {
            let cause = format!("a run can last {MAX_RESPONSE_TIMES} response times at most");
            return Err(Stop::Fault(cause));
        }
        self.calls += 1;
        let Some(Observation { at, event }) = self.bench.advance(self.start + deadline).await?
        else {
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
        self.react(&record).await.map(|()| true)
    }

    async fn react(&mut self, record: &Record) -> Result<(), Stop> {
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
            self.deliver_reply(&Inject::plain(Subject::Sack), Some(record))
                .await?;
        }
        Ok(())
    }
}
