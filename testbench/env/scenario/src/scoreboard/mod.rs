//! Checks what the NICs do to their hosts against the work that was posted.
//!
//! It knows nothing of frames or timing contracts, so it catches faults that the model and the RTL
//! share.

mod errors;
mod lane;
mod lives;
mod message;

use std::sync::Arc;

use mrc_host::Host;
use mrc_model::Engine;
use mrc_model::ports::{Completion, Event, PostResult};
use mrc_registers::{Code, CompletionStatus, EventKind, PostStatus, WorkOpcode};

use crate::Scenario;
use crate::counters::HostCounts;
use crate::regions::slot_at;
use crate::scenario::faults::FlowFault;
use crate::scenario::roster::{Roster, Side};
use crate::setup::slot_of;
use crate::workload::Post;
use errors::Alarms;
use lane::Lane;
use lives::{Lives, Route};

/// Port status updates use the ids below this.
const FIRST_PROBE_ID: u16 = 0x8000;

/// What one direction of a connection has posted and not seen completed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Backlog {
    pub sends: usize,
    pub receives: usize,
    /// Receives that the NIC has accepted, and that no posted WriteIMM will use up.
    pub spare_receives: usize,
}

pub(crate) struct Scoreboard {
    roster: Arc<Roster>,
    /// By connection, then by the side that sends.
    lanes: Vec<[Lives; 2]>,
    /// By connection.
    alarms: Vec<Alarms>,
    /// The places in a send queue.
    sends: usize,
    /// The EV probes that each NIC was asked for.
    probes: Vec<u64>,
    /// A connection whose QP has just reported a failure.
    failure: Option<usize>,
    pub counts: HostCounts,
}

fn name_of<C: Code>(code: u8) -> String {
    C::from_code(code).map_or_else(|| code.to_string(), |code| code.name().to_owned())
}

impl Scoreboard {
    pub fn new(scenario: &Scenario) -> Self {
        let roster = &scenario.roster;
        let connections = roster.connections.iter();
        let alarms: Vec<_> = connections
            .map(|it| Alarms::new(&scenario.file.flow[it.flow], it.lead))
            .collect();
        let mut scoreboard = Self {
            roster: roster.clone(),
            lanes: alarms.iter().map(|_| Default::default()).collect(),
            alarms,
            sends: scenario.config().sends,
            probes: vec![0; roster.seats.len()],
            failure: None,
            counts: HostCounts::default(),
        };
        (0..scoreboard.lanes.len()).for_each(|connection| scoreboard.begin_life(connection));
        scoreboard
    }

    pub fn backlog(&self, sender: Side) -> Backlog {
        self.lanes[sender.connection][sender.side].present.backlog()
    }

    /// The oldest thing that some QP still owes, if there is one.
    pub fn waits_for(&self) -> Option<String> {
        (0..self.lanes.len()).find_map(|connection| {
            let ends = self.roster.connections[connection].ends;
            let mut lanes = self.present(connection).zip(ends);
            let owed = lanes.find_map(|(lane, end)| Some((lane.waits_for()?, end.nic)));
            match owed {
                Some((owed, nic)) if self.roster.seats.len() > 2 => {
                    Some(format!("at nic{nic}, {owed}"))
                }
                Some((owed, _)) => Some(owed),
                None => {
                    let is_owed =
                        self.alarms[connection].is_flushing && !self.is_drained(connection);
                    is_owed.then(|| format!("a receive of connection {connection} is not flushed"))
                }
            }
        })
    }

    pub fn posted(&mut self, cycle: u64, Post { side, work, fault }: Post) {
        match work.opcode == WorkOpcode::Receive as u8 {
            true => self.lives(side.peer()).present.post_receive(work),
            false => self.lives(side).present.post_write(work, fault, cycle),
        }
        if fault.is_some() {
            self.allow_failure(side.connection);
        }
    }

    /// The id for the next EV probe of a NIC.
    pub fn probe_id(&mut self, seat: usize) -> u16 {
        self.probes[seat] += 1;
        FIRST_PROBE_ID | (self.probes[seat] - 1) as u16
    }

    fn lives(&mut self, sender: Side) -> &mut Lives {
        &mut self.lanes[sender.connection][sender.side]
    }

    fn in_slot(&self, seat: usize, slot: Option<usize>) -> Option<Side> {
        self.roster.seats[seat].slots.get(slot?).copied()
    }

    fn qp(&self, seat: usize, qpn: u32) -> Result<Side, String> {
        let side = self.in_slot(seat, slot_of(self.roster.seats[seat].nic, qpn));
        side.ok_or_else(|| format!("it names QP {qpn:#x}, which does not exist"))
    }

    /// Returns the QP.
    pub fn result(&mut self, seat: usize, result: &PostResult) -> Result<Side, String> {
        let PostResult { status, qpn, wr_id } = *result;
        if status != PostStatus::Accepted as u8 {
            let status = name_of::<PostStatus>(status);
            return Err(format!("QP {qpn:#x} refused a work request: {status}"));
        }
        let side = self.qp(seat, qpn)?;
        match self.lives(side).present.accept_send(wr_id)
            || self.lives(side.peer()).present.accept_receive(wr_id)
        {
            true => Ok(side),
            false => Err(format!(
                "QP {qpn:#x} gave a result for {wr_id:#x}, which is not next"
            )),
        }
    }

    /// Returns the QP that sent the bytes.
    pub fn written<E: Engine>(
        &mut self,
        seat: usize,
        cycle: u64,
        address: u64,
        bytes: &[u8],
        hosts: &[Host<E>],
    ) -> Result<Side, String> {
        let Some((sender, source, message)) = self.message_at(seat, address) else {
            let length = bytes.len();
            return Err(format!(
                "a stray write of {length} bytes at {address:#x}, where no outstanding message goes"
            ));
        };
        message.place(cycle, address, bytes, hosts[source].memory())?;
        self.counts.bytes += bytes.len() as u64;
        Ok(sender)
    }

    /// Takes a write that a NIC's memory refused.
    pub fn write_failed(&mut self, seat: usize, address: u64) -> Result<(), String> {
        match self.message_at(seat, address).and_then(|(.., it)| it.fault) {
            Some(FlowFault::WriteError) => Ok(()),
            _ => Err(format!("a write at {address:#x} failed")),
        }
    }

    /// With the QP that sent it, and that QP's seat.
    fn message_at(
        &mut self,
        seat: usize,
        address: u64,
    ) -> Option<(Side, usize, &mut message::Message)> {
        let sender = self.in_slot(seat, slot_at(address))?.peer();
        let source = self.roster.end(sender).seat;
        let (lane, _) = self
            .lives(sender)
            .find(Route::Writes, |lane| lane.has_destination(address));
        Some((sender, source, lane.message_at(address)?))
    }

    /// `cycle` is the first in which the completion was offered. Returns the QP.
    pub fn completion(
        &mut self,
        seat: usize,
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
        let side = self.qp(seat, qpn)?;
        let (connection, peer_slot) = (side.connection, self.roster.end(side.peer()).slot);
        let is_receive = opcode == WorkOpcode::Receive as u8;
        let sender = if is_receive { side.peer() } else { side };
        let lives = &mut self.lanes[connection][sender.side];
        let (lane, is_present) = match is_receive {
            true => lives.find(Route::Receives, |lane| lane.has_receive(wr_id)),
            false => lives.find(Route::Sends, |lane| lane.has_send(wr_id)),
        };
        let is_possible = |&status: &_| status == CompletionStatus::Success || lane.may_fail;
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
        let (counts, gives_up) = (&mut self.counts, self.alarms[connection].gives_up());
        match (is_receive, status) {
            (true, CompletionStatus::Success) => {
                lane.complete_receive(cycle, completion).map_err(wrong)?;
                counts.immediates += 1;
            }
            (false, CompletionStatus::Success) => {
                counts.messages += lane.complete_send(cycle, completion).map_err(wrong)?;
            }
            (true, _) => {
                lane.flush_receive(completion).map_err(wrong)?;
                counts.flushed_receives += 1;
            }
            (false, _) => {
                let passed = lane.fail_send(cycle, completion, status, peer_slot, gives_up);
                counts.messages += passed.map_err(wrong)?;
                *counts.by_code.entry(status.name()).or_default() += 1;
            }
        }
        if is_present {
            lane.retire();
            if status != CompletionStatus::Success {
                self.failure = Some(connection);
            }
        }
        Ok(side)
    }

    pub fn event(&mut self, seat: usize, event: &Event) -> Result<(), String> {
        let Side { connection, side } = self.qp(seat, event.qpn)?;
        let kind = EventKind::from_code(event.kind).filter(|&kind| match kind {
            EventKind::EvBad | EventKind::EvGood | EventKind::PeerPorts => true,
            EventKind::EndpointResponse => {
                let number = (event.data >> 16).checked_sub(FIRST_PROBE_ID.into());
                number.is_some_and(|number| u64::from(number) < self.probes[seat])
            }
            _ => {
                // It may be late, and speak of a life that is over.
                self.failure = self.lanes[connection][side]
                    .present
                    .may_fail
                    .then_some(connection);
                self.alarms[connection].take(side, kind)
            }
        });
        let Some(kind) = kind else {
            let kind = name_of::<EventKind>(event.kind);
            return Err(format!("QP {:#x} reported {kind}", event.qpn));
        };
        *self.counts.by_code.entry(kind.name()).or_default() += 1;
        Ok(())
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
        if !self.lanes[connection][0].present.may_fail {
            self.alarms[connection].arm();
        }
        self.lanes[connection]
            .iter_mut()
            .for_each(|lives| lives.present.may_fail = true);
    }

    /// Both QPs of a connection are moved to ERROR, so each owes a completion for all that it holds.
    pub fn expect_flush(&mut self, connection: usize) {
        self.allow_failure(connection);
        self.alarms[connection].is_flushing = true;
    }

    /// The QPs of a connection are reset. What they held may never complete.
    pub fn start_afresh(&mut self, connection: usize) {
        self.lanes[connection]
            .iter_mut()
            .for_each(Lives::start_afresh);
        self.counts.resets += 1;
        self.begin_life(connection);
    }

    /// Whether both send queues of a connection can take another request.
    pub fn has_room(&self, connection: usize) -> bool {
        self.present(connection)
            .all(|lane| lane.backlog().sends < self.sends)
    }

    /// Whether each work request of a connection has had its result.
    pub fn is_answered(&self, connection: usize) -> bool {
        self.present(connection).all(Lane::is_answered)
    }

    /// Whether each has had its completion too.
    pub fn is_drained(&self, connection: usize) -> bool {
        self.present(connection)
            .all(|lane| lane.waits_for().is_none() && lane.backlog().receives == 0)
    }

    fn begin_life(&mut self, connection: usize) {
        self.alarms[connection].is_flushing = false;
        if self.alarms[connection].is_always_armed() {
            self.allow_failure(connection);
        }
    }

    fn present(&self, connection: usize) -> impl Iterator<Item = &Lane> {
        self.lanes[connection].iter().map(|lives| &lives.present)
    }
}
