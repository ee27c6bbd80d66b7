//! A wrapper that corrupts a device's output in one planned way, to show that a check can fail.

use std::time::Duration;

use crate::{
    Connection, Device, Event, Fault, HostAction, Observation, Profile, QpSetup, Region, Rule, Work,
};

/// One corruption of a correct device's output.
pub(super) struct Mutation {
    /// The mutation begins with this call of [`Device::advance`], counted from 1.
    pub call: usize,
    pub kind: MutationKind,
}

/// Mutations, each with the rule whose check it should break.
pub(super) type Mutations = Vec<(Rule, Mutation)>;

pub(super) enum MutationKind {
    /// Returns this observation in place of the real one.
    Replace(Observation),
    /// Returns these events before any real one.
    Add(Vec<Event>),
    /// Changes each event, or drops it if the function returns `None`.
    Filter(Box<dyn Fn(Event) -> Option<Event> + Send + Sync>),
    /// Inverts the byte that is read from this address.
    CorruptMemory(u64),
}

/// A device whose output is corrupted by one mutation.
pub(super) struct MutatedDevice<D> {
    pub device: D,
    pub mutation: Mutation,
    /// The number of calls of [`Device::advance`] so far.
    pub calls: usize,
}

impl<D: Device> Device for MutatedDevice<D> {
    fn advance(&mut self, deadline: Duration) -> Result<Option<Observation>, Fault> {
        self.calls += 1;
        match &mut self.mutation.kind {
            _ if self.calls < self.mutation.call => self.device.advance(deadline),
            MutationKind::Replace(other) if self.calls == self.mutation.call => {
                Ok(self.device.advance(deadline)?.map(|_| other.clone()))
            }
            MutationKind::Add(events) if !events.is_empty() => Ok(Some(Observation {
                at: self.device.now(),
                event: events.remove(0),
            })),
            MutationKind::Filter(filter) => {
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
        if let MutationKind::CorruptMemory(corrupted) = self.mutation.kind
            && self.calls >= self.mutation.call
            && let Some(byte) = bytes.get_mut(corrupted.wrapping_sub(address) as usize)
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

    fn post_to(&mut self, qp: u8, work: &Work) -> Result<(), Fault> {
        self.device.post_to(qp, work)
    }

    fn act(&mut self, action: HostAction) -> Result<(), Fault> {
        self.device.act(action)
    }

    fn inject(&mut self, plane: u8, frame: &[u8]) -> Result<(), Fault> {
        self.device.inject(plane, frame)
    }
}
