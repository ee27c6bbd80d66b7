//! Proves that checks can fail, by running a vector again on a device whose output is spoiled.

use std::collections::BTreeSet;
use std::time::Duration;

use super::score::Score;
use crate::{
    Connection, Device, Event, Fault, HostAction, Observation, Outcome, Profile, QpSetup, Region,
    Rule, Vector, Work,
};

/// A change to what a sound device is seen to do.
pub(super) struct Sabotage {
    /// It begins with this call of [`Device::advance`], counted from 1.
    pub call: usize,
    pub harm: Harm,
}

/// Ways to break checks, each with its rule.
pub(super) type Plans = Vec<(Rule, Sabotage)>;

pub(super) enum Harm {
    /// This takes the place of what that call returns.
    Replace(Observation),
    /// These come first.
    Add(Vec<Event>),
    /// Each event is changed by this, or lost.
    Filter(Box<dyn Fn(Event) -> Option<Event> + Send + Sync>),
    /// The byte at this address reads wrong.
    Scribble(u64),
}

/// What a vector shows of a device, and which of its checks are known to be able to fail.
#[derive(Clone, Debug)]
pub struct Proof {
    /// The run in which nothing was spoiled.
    pub outcome: Outcome,
    /// The rules whose checks held in that run, and broke when the output was spoiled.
    pub proven: BTreeSet<Rule>,
}

impl Vector {
    /// Runs the vector. If it passes, runs it again for each of its rules, with an event that a
    /// check of that rule relied on changed, moved in time or lost, or with a forbidden one added.
    /// The devices must all behave alike.
    pub fn prove<D: Device>(&self, mut new_device: impl FnMut() -> D, seed: u64) -> Proof {
        let (vector, mut device) = (self.parsed(), new_device());
        let score = Score::new(&vector, device.profile().ours).with_sabotage();
        let (outcome, plans) = vector.run_scored(&mut device, seed, score);
        let mut proven = BTreeSet::new();
        for (rule, sabotage) in plans {
            let is_broken = |run: &Outcome| run.findings.iter().any(|it| it.rule == rule);
            if !outcome.passed() || is_broken(&outcome) || proven.contains(&rule) {
                continue;
            }
            let mut saboteur = Saboteur {
                device: new_device(),
                sabotage,
                calls: 0,
            };
            if is_broken(&vector.run(&mut saboteur, seed)) {
                proven.insert(rule);
            }
        }
        Proof { outcome, proven }
    }
}

struct Saboteur<D> {
    device: D,
    sabotage: Sabotage,
    calls: usize,
}

impl<D: Device> Device for Saboteur<D> {
    fn advance(&mut self, deadline: Duration) -> Result<Option<Observation>, Fault> {
        self.calls += 1;
        match &mut self.sabotage.harm {
            _ if self.calls < self.sabotage.call => self.device.advance(deadline),
            Harm::Replace(other) if self.calls == self.sabotage.call => {
                Ok(self.device.advance(deadline)?.map(|_| other.clone()))
            }
            Harm::Add(events) if !events.is_empty() => Ok(Some(Observation {
                at: self.device.now(),
                event: events.remove(0),
            })),
            Harm::Filter(filter) => {
                while let Some(Observation { at, event }) = self.device.advance(deadline)? {
                    if let Some(event) = filter(event) {
                        return Ok(Some(Observation { at, event }));
                    }
                }
                Ok(None)
            }
            _ => self.device.advance(deadline),
        }
    }

    fn read_memory(&mut self, address: u64, length: usize) -> Result<Vec<u8>, Fault> {
        let mut bytes = self.device.read_memory(address, length)?;
        if let Harm::Scribble(spoiled) = self.sabotage.harm
            && self.calls >= self.sabotage.call
            && let Some(byte) = bytes.get_mut(spoiled.wrapping_sub(address) as usize)
        {
            *byte = !*byte;
        }
        Ok(bytes)
    }

    fn profile(&self) -> Profile {
        self.device.profile()
    }

    fn now(&self) -> Duration {
        self.device.now()
    }

    fn set_up(&mut self, qp: &QpSetup) -> Result<Connection, Fault> {
        self.device.set_up(qp)
    }

    fn register(&mut self, region: &Region) -> Result<Region, Fault> {
        self.device.register(region)
    }

    fn fill_memory(&mut self, address: u64, bytes: &[u8]) -> Result<(), Fault> {
        self.device.fill_memory(address, bytes)
    }

    fn post(&mut self, work: &Work) -> Result<(), Fault> {
        self.device.post(work)
    }

    fn act(&mut self, action: HostAction) -> Result<(), Fault> {
        self.device.act(action)
    }

    fn inject(&mut self, plane: u8, frame: &[u8]) -> Result<(), Fault> {
        self.device.inject(plane, frame)
    }
}
