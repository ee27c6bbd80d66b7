//! Checks what the NICs do to their hosts against the work that was posted.
//!
//! The scoreboard knows nothing of frames or timing contracts, so it catches faults that the model
//! and the RTL share.

mod errors;
mod generations;
mod message;
pub(super) mod qp;

use std::sync::Arc;

use mrc_host::Memory;
use mrc_model::ports::{Completion, Event, PostResult, Work};
use mrc_registers::{Code, CompletionStatus, EventKind, PostStatus, WorkOpcode};

use super::histogram::Histogram;
use crate::counters::HostCounts;
use crate::file::flow::FlowFault;
use crate::plan::Plan;
use crate::plan::placement::{Placement, Side};
use crate::plan::qpns::slot_of;
use crate::plan::regions::slot_at;
use errors::ExpectedEvents;
use generations::{Generations, HostChannel};
use qp::{Backlog, QpScoreboard};

/// Port status updates use the ids below this.
const FIRST_PROBE_ID: u16 = 0x8000;

/// A work request for one QP.
#[derive(Clone, Copy)]
pub(crate) struct Post {
    pub side: Side,
    /// The work request as it would be with no fault.
    pub work: Work,
    pub fault: Option<FlowFault>,
}

pub(crate) struct Scoreboard {
    placement: Arc<Placement>,
    /// The scoreboard of each direction: by connection, then by the side that sends.
    qps: Vec<[Generations; 2]>,
    /// What each host's memory holds where its writes come from.
    sources: Vec<Memory>,
    /// The QP events that each connection may still report.
    expected_events: Vec<ExpectedEvents>,
    /// The places in a send queue.
    sends: usize,
    /// The EV probes that each NIC was asked for.
    probes: Vec<u64>,
    /// A connection whose QP has just reported a failure.
    failure: Option<usize>,
    pub counts: HostCounts,
    /// For each flow, the cycles from the post of each write to its successful completion.
    pub latencies: Vec<Histogram>,
}

fn name_of<C: Code>(code: u8) -> String {
    C::from_code(code).map_or_else(|| code.to_string(), |code| code.name().to_owned())
}

impl Scoreboard {
    pub fn new(plan: &Plan, sources: Vec<Memory>) -> Self {
        let placement = &plan.placement;
        let connections = placement.connections.iter();
        let expected_events: Vec<_> = connections
            .map(|it| ExpectedEvents::new(&plan.file.flow[it.flow], it.initiator))
            .collect();
        let mut scoreboard = Self {
            placement: placement.clone(),
            qps: expected_events.iter().map(|_| Default::default()).collect(),
            sources,
            expected_events,
            sends: plan.config().sends,
            probes: vec![0; placement.hosts.len()],
            failure: None,
            counts: HostCounts::default(),
            latencies: vec![Histogram::default(); plan.file.flow.len()],
        };
        (0..scoreboard.qps.len()).for_each(|connection| scoreboard.begin_generation(connection));
        scoreboard
    }

    pub fn backlog(&self, sender: Side) -> Backlog {
        self.qps[sender.connection][sender.side].current.backlog()
    }

    /// Describes the oldest unfinished work of the first QP that has any.
    pub fn waits_for(&self) -> Option<String> {
        (0..self.qps.len()).find_map(|connection| {
            let ends = self.placement.connections[connection].ends;
            let mut qps = self.current(connection).zip(ends);
            let owed = qps.find_map(|(qp, end)| Some((qp.waits_for()?, end.nic)));
            match owed {
                Some((owed, nic)) if self.placement.hosts.len() > 2 => {
                    Some(format!("at nic{nic}, {owed}"))
                }
                Some((owed, _)) => Some(owed),
                None => {
                    let is_owed = self.expected_events[connection].is_flushing
                        && !self.is_drained(connection);
                    is_owed.then(|| format!("a receive of connection {connection} is not flushed"))
                }
            }
        })
    }

    pub fn posted(&mut self, cycle: u64, Post { side, work, fault }: Post) {
        match work.opcode == WorkOpcode::Receive as u8 {
            true => self.generations(side.peer()).current.post_receive(work),
            false => self
                .generations(side)
                .current
                .post_write(work, fault, cycle),
        }
        if fault.is_some() {
            self.allow_failure(side.connection);
        }
    }

    /// The id for the next EV probe of a NIC.
    pub fn probe_id(&mut self, host_index: usize) -> u16 {
        self.probes[host_index] += 1;
        FIRST_PROBE_ID | (self.probes[host_index] - 1) as u16
    }

    fn generations(&mut self, sender: Side) -> &mut Generations {
        &mut self.qps[sender.connection][sender.side]
    }

    fn in_slot(&self, host_index: usize, slot: Option<usize>) -> Option<Side> {
        self.placement.hosts[host_index].slots.get(slot?).copied()
    }

    pub fn side_of(&self, host_index: usize, qpn: u32) -> Result<Side, String> {
        let side = self.in_slot(
            host_index,
            slot_of(self.placement.hosts[host_index].nic, qpn),
        );
        side.ok_or_else(|| format!("it names QP {qpn:#x}, which does not exist"))
    }

    /// Checks the result of a work request, and returns its QP.
    pub fn result(&mut self, host_index: usize, result: &PostResult) -> Result<Side, String> {
        let PostResult { status, qpn, wr_id } = *result;
        if status != PostStatus::Accepted as u8 {
            let status = name_of::<PostStatus>(status);
            return Err(format!("QP {qpn:#x} refused a work request: {status}"));
        }
        let side = self.side_of(host_index, qpn)?;
        match self.generations(side).current.accept_send(wr_id)
            || self.generations(side.peer()).current.accept_receive(wr_id)
        {
            true => Ok(side),
            false => Err(format!(
                "QP {qpn:#x} gave a result for {wr_id:#x}, which is not next"
            )),
        }
    }

    /// Whether a write to host memory holds the right bytes for a message of a QP's current
    /// generation. If so, [`Self::placed`] can check the rest.
    pub fn expects(&self, host_index: usize, address: u64, bytes: &[u8]) -> bool {
        let Some(sender) = self.in_slot(host_index, slot_at(address)).map(Side::peer) else {
            return false;
        };
        let qp = &self.qps[sender.connection][sender.side].current;
        let source = &self.sources[self.placement.end(sender).host_index];
        (qp.message_at(address)).is_some_and(|it| it.compare(address, bytes, source).is_ok())
    }

    /// Checks a write to host memory, and returns the QP that sent the bytes.
    pub fn written(
        &mut self,
        host_index: usize,
        cycle: u64,
        address: u64,
        bytes: &[u8],
    ) -> Result<Side, String> {
        let sender = self.placed(host_index, cycle, address, bytes.len() as u64)?;
        let source = &self.sources[self.placement.end(sender).host_index];
        let generations = &mut self.qps[sender.connection][sender.side];
        let message = generations.message_at(address).expect("it was just placed");
        let compared = message.compare(address, bytes, source);
        compared.map(|()| sender)
    }

    /// Checks where a write to host memory goes, and returns the QP that sent the bytes.
    pub fn placed(
        &mut self,
        host_index: usize,
        cycle: u64,
        address: u64,
        length: u64,
    ) -> Result<Side, String> {
        let Some((sender, message)) = self.message_at(host_index, address) else {
            return Err(format!(
                "a stray write of {length} bytes at {address:#x}, where no outstanding message goes"
            ));
        };
        message.place(cycle, address, length)?;
        self.counts.bytes += length;
        Ok(sender)
    }

    /// Takes a write that a NIC's memory refused.
    pub fn write_failed(&mut self, host_index: usize, address: u64) -> Result<(), String> {
        match self
            .message_at(host_index, address)
            .and_then(|(.., it)| it.fault)
        {
            Some(FlowFault::WriteError) => Ok(()),
            _ => Err(format!("a write at {address:#x} failed")),
        }
    }

    /// The message that goes to `address`, after the QP that sent it.
    fn message_at(
        &mut self,
        host_index: usize,
        address: u64,
    ) -> Option<(Side, &mut message::Message)> {
        let sender = self.in_slot(host_index, slot_at(address))?.peer();
        Some((sender, self.generations(sender).message_at(address)?))
    }

    /// Checks a completion that was first offered in `cycle`, and returns its QP.
    pub fn completion(
        &mut self,
        host_index: usize,
        cycle: u64,
        completion: &Completion,
    ) -> Result<Side, String> {
        let Completion {
            status,
            opcode,
            qpn,
            wr_id,
            ..
        } = *completion;
        let side = self.side_of(host_index, qpn)?;
        let (connection, peer_slot) = (side.connection, self.placement.end(side.peer()).slot);
        let is_receive = opcode == WorkOpcode::Receive as u8;
        let sender = if is_receive { side.peer() } else { side };
        let generations = &mut self.qps[connection][sender.side];
        let (qp, is_current) = match is_receive {
            true => generations.find(HostChannel::Receives, |qp| qp.has_receive(wr_id)),
            false => generations.find(HostChannel::Sends, |qp| qp.has_send(wr_id)),
        };
        let is_possible = |&status: &_| status == CompletionStatus::Success || qp.may_fail;
        let Some(status) = CompletionStatus::from_code(status).filter(is_possible) else {
            let status = name_of::<CompletionStatus>(status);
            return Err(format!(
                "QP {qpn:#x} completed a work request with {status}"
            ));
        };
        let wrong = |cause| {
            let opcode = name_of::<WorkOpcode>(opcode);
            match status {
                CompletionStatus::Success => format!("a wrong {opcode} completion: {cause}"),
                _ => format!(
                    "a wrong {opcode} completion with {}: {cause}",
                    status.name()
                ),
            }
        };
        let (counts, has_retry_limit) = (
            &mut self.counts,
            self.expected_events[connection].has_retry_limit(),
        );
        match (is_receive, status) {
            (true, CompletionStatus::Success) => {
                qp.complete_receive(cycle, completion).map_err(wrong)?;
                counts.immediates += 1;
            }
            (false, CompletionStatus::Success) => {
                let (messages, posted) = qp.complete_send(cycle, completion).map_err(wrong)?;
                counts.messages += messages;
                self.latencies[self.placement.connections[connection].flow].add(cycle - posted);
            }
            (true, _) => {
                qp.flush_receive(completion).map_err(wrong)?;
                counts.flushed_receives += 1;
            }
            (false, _) => {
                let passed = qp.fail_send(cycle, completion, status, peer_slot, has_retry_limit);
                counts.messages += passed.map_err(wrong)?;
                *counts.by_code.entry(status.name()).or_default() += 1;
            }
        }
        if is_current {
            qp.retire();
            if status != CompletionStatus::Success {
                self.failure = Some(connection);
            }
        }
        Ok(side)
    }

    /// Checks an event, and returns its QP.
    pub fn event(&mut self, host_index: usize, event: &Event) -> Result<Side, String> {
        let Side { connection, side } = self.side_of(host_index, event.qpn)?;
        let kind = EventKind::from_code(event.kind).filter(|&kind| match kind {
            EventKind::EvBad | EventKind::EvGood | EventKind::PeerPorts => true,
            EventKind::EndpointResponse => {
                let number = (event.data >> 16).checked_sub(FIRST_PROBE_ID.into());
                number.is_some_and(|number| u64::from(number) < self.probes[host_index])
            }
            _ => {
                // It may be late, and belong to a generation that is over.
                self.failure = self.qps[connection][side]
                    .current
                    .may_fail
                    .then_some(connection);
                self.expected_events[connection].take(side, kind)
            }
        });
        let Some(kind) = kind else {
            let kind = name_of::<EventKind>(event.kind);
            return Err(format!("QP {:#x} reported {kind}", event.qpn));
        };
        *self.counts.by_code.entry(kind.name()).or_default() += 1;
        Ok(Side { connection, side })
    }
}

/// Teardowns and resets.
impl Scoreboard {
    /// The connection whose QP has just reported a failure, once.
    pub fn take_failure(&mut self) -> Option<usize> {
        self.failure.take()
    }

    /// From now until they are reset, the QPs of a connection have cause to fail.
    pub fn allow_failure(&mut self, connection: usize) {
        if !self.qps[connection][0].current.may_fail {
            self.expected_events[connection].allow_event();
        }
        self.qps[connection]
            .iter_mut()
            .for_each(|generations| generations.current.may_fail = true);
    }

    /// Both QPs of a connection are moved to ERROR, so each must complete all that it holds.
    pub fn expect_flush(&mut self, connection: usize) {
        self.allow_failure(connection);
        self.expected_events[connection].is_flushing = true;
    }

    /// The QPs of a connection are reset. What they held may never complete.
    pub fn reset(&mut self, connection: usize) {
        self.qps[connection].iter_mut().for_each(Generations::reset);
        self.counts.resets += 1;
        self.begin_generation(connection);
    }

    /// Whether both send queues of a connection can take another request.
    pub fn has_room(&self, connection: usize) -> bool {
        self.current(connection)
            .all(|qp| qp.backlog().sends < self.sends)
    }

    /// Whether each work request of a connection has had its result.
    pub fn is_answered(&self, connection: usize) -> bool {
        self.current(connection).all(QpScoreboard::is_answered)
    }

    /// Whether each work request of a connection has had its result and its completion.
    pub fn is_drained(&self, connection: usize) -> bool {
        self.current(connection)
            .all(|qp| qp.waits_for().is_none() && qp.backlog().receives == 0)
    }

    fn begin_generation(&mut self, connection: usize) {
        self.expected_events[connection].is_flushing = false;
        if self.expected_events[connection].may_always_fail() {
            self.allow_failure(connection);
        }
    }

    fn current(&self, connection: usize) -> impl Iterator<Item = &QpScoreboard> {
        self.qps[connection]
            .iter()
            .map(|generations| &generations.current)
    }
}
