//! Checks what the NICs do to their hosts against the work that was posted.
//!
//! It knows nothing of frames or timing contracts, so it catches faults that the model and the RTL
//! share.

mod errors;
mod lane;
mod lives;
mod message;

use mrc_fabric::NICS;
use mrc_host::{Host, Memory};
use mrc_model::Engine;
use mrc_model::ports::{Completion, Event, PostResult};
use mrc_registers::{Code, CompletionStatus, EventKind, PostStatus, WorkOpcode};

use crate::Scenario;
use crate::counters::HostCounts;
use crate::scenario::faults::FlowFault;
use crate::setup::{destination, peer, slot_at, slot_of};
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
    /// By slot, then by the NIC that sends.
    lanes: Vec<[Lives; NICS]>,
    /// By slot.
    alarms: Vec<Alarms>,
    /// The places in a send queue.
    sends: usize,
    /// The EV probes that each NIC was asked for.
    probes: [u64; NICS],
    /// A slot whose QP has just reported a failure.
    failure: Option<usize>,
    pub counts: HostCounts,
}

fn name_of<C: Code>(code: u8) -> String {
    C::from_code(code).map_or_else(|| code.to_string(), |code| code.name().to_owned())
}

impl Scoreboard {
    pub fn new(scenario: &Scenario) -> Self {
        let flows = scenario
            .flows()
            .flat_map(|(flow, qps)| std::iter::repeat_n(flow, qps));
        let alarms: Vec<Alarms> = flows.map(Alarms::new).collect();
        let mut scoreboard = Self {
            lanes: alarms.iter().map(|_| Default::default()).collect(),
            alarms,
            sends: scenario.config().sends,
            probes: [0; NICS],
            failure: None,
            counts: HostCounts::default(),
        };
        (0..scoreboard.lanes.len()).for_each(|slot| scoreboard.begin_life(slot));
        scoreboard
    }

    pub fn backlog(&self, sender: usize, slot: usize) -> Backlog {
        self.lanes[slot][sender].present.backlog()
    }

    /// The oldest thing that some QP still owes, if there is one.
    pub fn waits_for(&self) -> Option<String> {
        let owed = |slot| self.present(slot).find_map(Lane::waits_for);
        let flushing = |slot: usize| {
            let is_owed = self.alarms[slot].is_flushing && !self.is_drained(slot);
            is_owed.then(|| format!("a receive of the QPs in slot {slot} is not flushed"))
        };
        (0..self.lanes.len()).find_map(|slot| owed(slot).or_else(|| flushing(slot)))
    }

    pub fn posted(&mut self, slot: usize, cycle: u64, Post { nic, work, fault }: Post) {
        match work.opcode == WorkOpcode::Receive as u8 {
            true => self.lanes[slot][peer(nic)].present.post_receive(work),
            false => self.lanes[slot][nic].present.post_write(work, fault, cycle),
        }
        if fault.is_some() {
            self.allow_failure(slot);
        }
    }

    /// The id for the next EV probe of a NIC.
    pub fn probe_id(&mut self, nic: usize) -> u16 {
        self.probes[nic] += 1;
        FIRST_PROBE_ID | (self.probes[nic] - 1) as u16
    }

    fn slot(&self, nic: usize, qpn: u32) -> Result<usize, String> {
        let slot = slot_of(nic, qpn).filter(|&slot| slot < self.lanes.len());
        slot.ok_or_else(|| format!("it names QP {qpn:#x}, which does not exist"))
    }

    /// Returns the QP's slot.
    pub fn result(&mut self, nic: usize, result: &PostResult) -> Result<usize, String> {
        let PostResult { status, qpn, wr_id } = *result;
        if status != PostStatus::Accepted as u8 {
            let status = name_of::<PostStatus>(status);
            return Err(format!("QP {qpn:#x} refused a work request: {status}"));
        }
        let slot = self.slot(nic, qpn)?;
        let lanes = &mut self.lanes[slot];
        match lanes[nic].present.accept_send(wr_id)
            || lanes[peer(nic)].present.accept_receive(wr_id)
        {
            true => Ok(slot),
            false => Err(format!(
                "QP {qpn:#x} gave a result for {wr_id:#x}, which is not next"
            )),
        }
    }

    /// `source` is the memory of the other NIC's host.
    pub fn written(
        &mut self,
        nic: usize,
        cycle: u64,
        address: u64,
        bytes: &[u8],
        source: &Memory,
    ) -> Result<(), String> {
        let Some(message) = self.message_at(nic, address) else {
            let length = bytes.len();
            return Err(format!(
                "a stray write of {length} bytes at {address:#x}, where no outstanding message goes"
            ));
        };
        message.place(cycle, address, bytes, source)?;
        self.counts.bytes += bytes.len() as u64;
        Ok(())
    }

    /// Takes a write that a NIC's memory refused.
    pub fn write_failed(&mut self, nic: usize, address: u64) -> Result<(), String> {
        match self.message_at(nic, address).and_then(|it| it.fault) {
            Some(FlowFault::WriteError) => Ok(()),
            _ => Err(format!("a write at {address:#x} failed")),
        }
    }

    fn message_at(&mut self, nic: usize, address: u64) -> Option<&mut message::Message> {
        let lives = &mut self.lanes.get_mut(slot_at(address)?)?[peer(nic)];
        let (lane, _) = lives.find(Route::Writes, |lane| lane.has_destination(address));
        lane.message_at(address)
    }

    /// `cycle` is the first in which the completion was offered. Returns the QP's slot.
    pub fn completion<E: Engine>(
        &mut self,
        nic: usize,
        cycle: u64,
        completion: &Completion,
        hosts: &mut [Host<E>; NICS],
    ) -> Result<usize, String> {
        let Completion {
            status,
            opcode,
            qpn,
            wr_id,
            ..
        } = *completion;
        let slot = self.slot(nic, qpn)?;
        let is_receive = opcode == WorkOpcode::Receive as u8;
        let sender = if is_receive { peer(nic) } else { nic };
        let lives = &mut self.lanes[slot][sender];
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
        let (counts, gives_up) = (&mut self.counts, self.alarms[slot].gives_up());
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
                let passed = lane.fail_send(cycle, completion, status, slot, gives_up);
                counts.messages += passed.map_err(wrong)?;
                *counts.by_code.entry(status.name()).or_default() += 1;
            }
        }
        if !is_present {
            return Ok(slot);
        }
        if status != CompletionStatus::Success {
            self.failure = Some(slot);
        }
        let receiver = peer(sender);
        while let Some(free) = lane.retire(hosts[sender].memory(), hosts[receiver].memory())? {
            // Destinations are never used twice, so a long run needs no more memory than a short one.
            hosts[receiver]
                .memory_mut()
                .forget(destination(slot)..free.end);
        }
        Ok(slot)
    }

    pub fn event(&mut self, nic: usize, event: &Event) -> Result<(), String> {
        let slot = self.slot(nic, event.qpn)?;
        let kind = EventKind::from_code(event.kind).filter(|&kind| match kind {
            EventKind::EvBad | EventKind::EvGood | EventKind::PeerPorts => true,
            EventKind::EndpointResponse => {
                let number = (event.data >> 16).checked_sub(FIRST_PROBE_ID.into());
                number.is_some_and(|number| u64::from(number) < self.probes[nic])
            }
            _ => {
                // It may be late, and speak of a life that is over.
                self.failure = self.lanes[slot][nic].present.may_fail.then_some(slot);
                self.alarms[slot].take(nic, kind)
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
    /// The slot whose QP has just reported a failure, once.
    pub fn take_failure(&mut self) -> Option<usize> {
        self.failure.take()
    }

    /// From now until they are reset, the QPs of a slot have cause to fail.
    pub fn allow_failure(&mut self, slot: usize) {
        if !self.lanes[slot][0].present.may_fail {
            self.alarms[slot].arm();
        }
        self.lanes[slot]
            .iter_mut()
            .for_each(|lives| lives.present.may_fail = true);
    }

    /// Both QPs of a slot are moved to ERROR, so each owes a completion for all that it holds.
    pub fn expect_flush(&mut self, slot: usize) {
        self.allow_failure(slot);
        self.alarms[slot].is_flushing = true;
    }

    /// The QPs of a slot are reset. What they held may never complete.
    pub fn start_afresh(&mut self, slot: usize) {
        self.lanes[slot].iter_mut().for_each(Lives::start_afresh);
        self.counts.resets += 1;
        self.begin_life(slot);
    }

    /// Whether both send queues of a slot can take another request.
    pub fn has_room(&self, slot: usize) -> bool {
        self.present(slot)
            .all(|lane| lane.backlog().sends < self.sends)
    }

    /// Whether each work request of a slot has had its result.
    pub fn is_answered(&self, slot: usize) -> bool {
        self.present(slot).all(Lane::is_answered)
    }

    /// Whether each has had its completion too.
    pub fn is_drained(&self, slot: usize) -> bool {
        self.present(slot)
            .all(|lane| lane.waits_for().is_none() && lane.backlog().receives == 0)
    }

    fn begin_life(&mut self, slot: usize) {
        self.alarms[slot].is_flushing = false;
        if self.alarms[slot].is_always_armed() {
            self.allow_failure(slot);
        }
    }

    fn present(&self, slot: usize) -> impl Iterator<Item = &Lane> {
        self.lanes[slot].iter().map(|lives| &lives.present)
    }
}
