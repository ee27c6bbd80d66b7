//! Checks what the NICs do to their hosts against the work that was posted.
//!
//! It knows nothing of frames or timing contracts, so it catches faults that the model and the RTL
//! share.

mod lane;
mod message;

use mrc_fabric::NICS;
use mrc_host::{Host, Memory};
use mrc_model::Engine;
use mrc_model::ports::{Completion, Event, PostResult, Work};
use mrc_registers::{Code, CompletionStatus, EventKind, PostStatus, WorkOpcode};

use crate::counters::HostCounts;
use crate::setup::{destination, peer, slot_at, slot_of};
use lane::Lane;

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
    lanes: Vec<[Lane; NICS]>,
    pub counts: HostCounts,
}

fn name_of<C: Code>(code: u8) -> String {
    C::from_code(code).map_or_else(|| code.to_string(), |code| code.name().to_owned())
}

impl Scoreboard {
    pub fn new(slots: usize) -> Self {
        Self {
            lanes: (0..slots).map(|_| Default::default()).collect(),
            counts: HostCounts::default(),
        }
    }

    pub fn backlog(&self, sender: usize, slot: usize) -> Backlog {
        self.lanes[slot][sender].backlog()
    }

    /// The oldest thing that some QP still owes, if there is one.
    pub fn waits_for(&self) -> Option<String> {
        self.lanes.iter().flatten().find_map(Lane::waits_for)
    }

    pub fn posted(&mut self, nic: usize, slot: usize, cycle: u64, work: Work) {
        match work.opcode == WorkOpcode::Receive as u8 {
            true => self.lanes[slot][peer(nic)].post_receive(work),
            false => self.lanes[slot][nic].post_write(work, cycle),
        }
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
        match lanes[nic].accept_send(wr_id) || lanes[peer(nic)].accept_receive(wr_id) {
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
        let lanes = slot_at(address).and_then(|slot| self.lanes.get_mut(slot));
        let Some(message) = lanes.and_then(|lanes| lanes[peer(nic)].message_at(address)) else {
            let length = bytes.len();
            return Err(format!(
                "a stray write of {length} bytes at {address:#x}, where no outstanding message goes"
            ));
        };
        message.place(cycle, address, bytes, source)?;
        self.counts.bytes += bytes.len() as u64;
        Ok(())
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
            ..
        } = *completion;
        if status != CompletionStatus::Success as u8 {
            let status = name_of::<CompletionStatus>(status);
            return Err(format!(
                "QP {qpn:#x} completed a work request with {status}"
            ));
        }
        let slot = self.slot(nic, qpn)?;
        let is_receive = opcode == WorkOpcode::Receive as u8;
        let sender = if is_receive { peer(nic) } else { nic };
        let lane = &mut self.lanes[slot][sender];
        let wrong = |cause| {
            format!(
                "a wrong {} completion: {cause}",
                name_of::<WorkOpcode>(opcode)
            )
        };
        if is_receive {
            lane.complete_receive(cycle, completion).map_err(wrong)?;
            self.counts.immediates += 1;
        } else {
            self.counts.messages += lane.complete_send(cycle, completion).map_err(wrong)?;
        }
        let receiver = peer(sender);
        while let Some(free) = lane.retire(hosts[sender].memory(), hosts[receiver].memory())? {
            // Destinations are never used twice, so a long run needs no more memory than a short one.
            hosts[receiver]
                .memory_mut()
                .forget(destination(slot).base..free.end);
        }
        Ok(slot)
    }

    pub fn event(&mut self, nic: usize, event: &Event) -> Result<(), String> {
        self.slot(nic, event.qpn)?;
        match EventKind::from_code(event.kind) {
            Some(EventKind::EvBad) => self.counts.ev_bad += 1,
            Some(EventKind::EvGood) => self.counts.ev_good += 1,
            _ => {
                let kind = name_of::<EventKind>(event.kind);
                return Err(format!("QP {:#x} reported {kind}", event.qpn));
            }
        }
        Ok(())
    }
}
