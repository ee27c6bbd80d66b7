//! Plays a script's steps: applies its stimuli, and collects the device's events.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use super::history::History;
use super::proxy::DeviceProxy;
use super::record::{EventBody, Happening, TimedEvent};
use super::scoreboard::Scoreboard;
use super::state::RunState;
use super::stop::Stop;
use crate::format::ParsedVector;
use crate::format::expr::Expr;
use crate::format::field::Subject;
use crate::format::host::HostStep;
use crate::format::message::Post;
use crate::format::step::{Action, Inject, Step};
use crate::{Observation, Request};

/// The longest run, in response times.
const MAX_RESPONSE_TIMES: u32 = 100_000;
/// The most events that a device may produce in one run.
const MAX_OBSERVATIONS: usize = 100_000;

/// A script in progress. Its times count from the end of set-up.
pub(super) struct Session<'a> {
    vector: &'a ParsedVector,
    pub device: &'a DeviceProxy,
    pub state: RunState,
    pub start: Duration,
    pub last_stimulus: Duration,
    /// The device's events that no `expect` has matched yet, oldest first.
    pub unmatched: VecDeque<Arc<TimedEvent>>,
    pub history: History,
    /// The number of calls of `Device::advance` so far.
    pub calls: usize,
    observations: usize,
    /// A step whose event did not come: its other repetitions are not waited for.
    pub abandoned_step: Option<usize>,
}

impl<'a> Session<'a> {
    pub fn new(vector: &'a ParsedVector, device: &'a DeviceProxy, state: RunState) -> Self {
        Self {
            vector,
            device,
            state,
            start: device.now(),
            last_stimulus: Duration::ZERO,
            unmatched: VecDeque::new(),
            history: History::default(),
            calls: 0,
            observations: 0,
            abandoned_step: None,
        }
    }

    pub async fn step(&mut self, step: &Step, scoreboard: &mut Scoreboard<'_>) -> Result<(), Stop> {
        self.state.select(step.qp);
        let count = self.state.count(step.count.as_ref())?;
        scoreboard.add_plays(step, count - 1);
        for index in 0..count {
            (self.state.index, scoreboard.is_replay) = (index, index > 0);
            self.play(step, scoreboard).await?;
        }
        self.state.index = 0;
        Ok(())
    }

    async fn play(&mut self, step: &Step, scoreboard: &mut Scoreboard<'_>) -> Result<(), Stop> {
        match &step.action {
            Action::Post(post) => self.post(post).await,
            Action::Host(host) => self.act(host).await,
            Action::Inject(inject) => self.inject(inject).await,
            Action::Wait(time) => self.pause(time).await.map(|()| self.unmatched.clear()),
            Action::Expect(expect) => self.expect(step, expect, scoreboard).await,
            Action::ExpectNone(expectation) => {
                self.expect_none(step, expectation, scoreboard).await
            }
            Action::Inspect(window, checks) => self.inspect(step, window, checks, scoreboard).await,
        }
    }

    pub fn now(&self) -> Duration {
        self.device.now().saturating_sub(self.start)
    }

    fn note(&mut self, stimulus: Happening) {
        self.history.push(self.now(), self.state.qp_index, stimulus);
    }

    async fn post(&mut self, post: &Post) -> Result<(), Stop> {
        let work = self.state.work_for(post)?;
        let request = match self.state.qp_index {
            0 => Request::Post(work),
            qp => Request::PostTo(qp, work),
        };
        self.device.perform(request).await?;
        let span = post.write.as_ref().and(self.state.outbound.posted.last());
        let psns = span.map(|span| (span.first_psn, span.next_psn().offset(-1)));
        self.note(Happening::Post(work, psns));
        self.last_stimulus = self.now();
        Ok(())
    }

    async fn act(&mut self, host: &HostStep) -> Result<(), Stop> {
        let action = self.state.host_action(host)?;
        self.device.perform(Request::Act(action)).await?;
        self.note(Happening::Host(action));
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
            Some(name) => Some(self.state.captures.get(name).cloned().ok_or_else(|| {
                Stop::Inconclusive(format!("`{name}` never came, so it cannot be answered"))
            })?),
            None => None,
        };
        self.deliver_reply(inject, request.as_deref()).await
    }

    pub async fn deliver_reply(
        &mut self,
        inject: &Inject,
        request: Option<&TimedEvent>,
    ) -> Result<(), Stop> {
        let (packet, frame) = self
            .state
            .compose(inject, request.and_then(TimedEvent::packet))?;
        let plane = packet.plane;
        self.device
            .perform(Request::Inject { plane, frame })
            .await?;
        let injected = self.state.injected(inject, packet, self.now());
        self.note(injected);
        Ok(())
    }

    async fn pause(&mut self, time: &Expr) -> Result<(), Stop> {
        let deadline = self.now().saturating_add(self.state.duration(time)?);
        self.run_until(deadline).await
    }

    pub async fn run_until(&mut self, deadline: Duration) -> Result<(), Stop> {
        while self.observe(deadline).await? {}
        Ok(())
    }

    /// Adds the device's next event to `unclaimed`. False if it did nothing more by `deadline`.
    pub async fn observe(&mut self, deadline: Duration) -> Result<bool, Stop> {
        if deadline > self.state.profile.vector_response_time() * MAX_RESPONSE_TIMES {
            let cause = format!("a run can last {MAX_RESPONSE_TIMES} response times at most");
            return Err(Stop::Fault(cause));
        }
        self.calls += 1;
        let Some(Observation { at, event }) = self.device.advance(self.start + deadline).await?
        else {
            return Ok(false);
        };
        self.observations += 1;
        if self.observations > MAX_OBSERVATIONS {
            let cause = format!("the device has done more than {MAX_OBSERVATIONS} things");
            return Err(Stop::Fault(cause));
        }
        let (body, selected) = (EventBody::of(event), self.state.qp_index);
        if let EventBody::Packet(packet) = &body {
            self.state.select(self.state.owner(packet));
        }
        let record = self
            .state
            .observed(at.saturating_sub(self.start), body, self.calls);
        self.unmatched.push_back(record.clone());
        let observed = Happening::Observed(record.clone());
        self.history.push(record.at, self.state.qp_index, observed);
        self.react(&record).await?;
        self.state.select(selected);
        Ok(true)
    }

    async fn react(&mut self, record: &TimedEvent) -> Result<(), Stop> {
        let header = &self.vector.header;
        let reason = record
            .packet()
            .and_then(|nack| nack.find("neth.nack_reason"));
        if (header.inconclusive_on.iter()).any(|&shortage| reason == Some(shortage as i128)) {
            let nack = self.state.show_record(record);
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
