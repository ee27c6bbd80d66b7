//! Checks what holds even for a QP whose peer lies and whose driver gives random commands.
//!
//! Each work request has one result. One that is accepted completes at most once and in order, and
//! does so in the end unless a reset takes it. No payload is sent from another domain's region.

use std::collections::BTreeMap;

use mrc_model::ports::{Completion, PostResult, Work};
use mrc_registers::{PostStatus, WorkOpcode};
use mrc_wire::{Headers, Transport};

/// The `rkey` that marks a work request whose `lkey` is of another protection domain.
pub const FORBIDDEN_RKEY: u32 = u32::MAX;

/// A `wr_id` has its request's number in these low bits.
const NUMBER_BITS: u32 = 32;

struct Entry {
    work: Work,
    /// The request may end with no completion.
    may_vanish: bool,
    is_accepted: Option<bool>,
    is_completed: bool,
}

#[derive(Default)]
pub struct WorkTracker {
    /// The work requests by number, until nothing more can come of them.
    entries: BTreeMap<u32, Entry>,
    /// The number of the latest completion, by QP and by whether the queue is the receive queue.
    latest: BTreeMap<(u32, bool), u32>,
    pub posted: u64,
    pub writes: u64,
}

impl WorkTracker {
    /// Numbers a work request. `may_meet_a_reset` says that one may be on its way to the NIC.
    pub fn post(&mut self, mut work: Work, may_meet_a_reset: bool) -> Work {
        let number = self.posted as u32;
        work.wr_id = (work.wr_id << NUMBER_BITS) | u64::from(number);
        let is_silent = work.opcode != WorkOpcode::Receive as u8 && !work.signalled;
        let entry = Entry {
            work,
            may_vanish: may_meet_a_reset || is_silent,
            is_accepted: None,
            is_completed: false,
        };
        self.entries.insert(number, entry);
        self.posted += 1;
        work
    }

    pub fn reset(&mut self, qpn: u32) {
        let held = self.entries.values_mut().filter(|it| it.work.qpn == qpn);
        held.for_each(|entry| entry.may_vanish = true);
    }

    pub fn result(&mut self, result: &PostResult) -> Result<(), String> {
        let PostResult { status, qpn, wr_id } = *result;
        let entry = self.entry(qpn, wr_id).filter(|it| it.is_accepted.is_none());
        let entry = entry.ok_or_else(|| not_due("result", qpn, wr_id))?;
        entry.is_accepted = Some(status == PostStatus::Accepted as u8);
        self.close(qpn, wr_id)
    }

    /// Returns the completed request. A completion may overtake its request's result.
    pub fn completion(&mut self, done: &Completion) -> Result<Work, String> {
        let Completion {
            opcode, qpn, wr_id, ..
        } = *done;
        let is_due = |entry: &&mut Entry| !entry.is_completed && entry.work.opcode == opcode;
        let entry = self.entry(qpn, wr_id).filter(is_due);
        let entry = entry.ok_or_else(|| not_due("completion", qpn, wr_id))?;
        entry.is_completed = true;
        let work = entry.work;
        let queue = (qpn, opcode == WorkOpcode::Receive as u8);
        if self.latest.insert(queue, wr_id as u32) > Some(wr_id as u32) {
            return Err(format!("QP {qpn:#x} completed {wr_id:#x} out of order"));
        }
        self.close(qpn, wr_id).map(|()| work)
    }

    pub fn sent(&self, frame: &Headers) -> Result<(), String> {
        match frame.transport {
            Transport::Write(write)
                if write.reth.rkey == FORBIDDEN_RKEY && write.reth.dmalen > 0 =>
            {
                Err("it sent payload from a region of another protection domain".to_owned())
            }
            _ => Ok(()),
        }
    }

    /// Describes the oldest work request that still lacks a result or completion, if any.
    pub fn owed(&self) -> Option<String> {
        let is_owed = |entry: &&Entry| entry.is_accepted.is_none() || !entry.may_vanish;
        let entry = self.entries.values().find(is_owed)?;
        let (Work { qpn, wr_id, .. }, is_answered) = (entry.work, entry.is_accepted.is_some());
        let lack = if is_answered { "completion" } else { "result" };
        Some(format!("{wr_id:#x} of QP {qpn:#x} has no {lack}"))
    }

    fn entry(&mut self, qpn: u32, wr_id: u64) -> Option<&mut Entry> {
        let entry = self.entries.get_mut(&(wr_id as u32));
        entry.filter(|entry| (entry.work.qpn, entry.work.wr_id) == (qpn, wr_id))
    }

    fn close(&mut self, qpn: u32, wr_id: u64) -> Result<(), String> {
        let entry = &self.entries[&(wr_id as u32)];
        match (entry.is_accepted, entry.is_completed) {
            (Some(false), true) => {
                return Err(format!("QP {qpn:#x} refused {wr_id:#x}, and completed it"));
            }
            (Some(false), _) | (Some(true), true) => _ = self.entries.remove(&(wr_id as u32)),
            _ => {}
        }
        Ok(())
    }
}

fn not_due(what: &str, qpn: u32, wr_id: u64) -> String {
    format!("QP {qpn:#x} gave a {what} for {wr_id:#x}, where none is due")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tracker_of_two() -> (WorkTracker, [PostResult; 2], [Completion; 2]) {
        let mut tracker = WorkTracker::default();
        let work = Work {
            signalled: true,
            ..Work::default()
        };
        let ids = [(); 2].map(|()| tracker.post(work, false).wr_id);
        let result = |wr_id| PostResult {
            wr_id,
            ..PostResult::default()
        };
        let completion = |wr_id| Completion {
            wr_id,
            ..Completion::default()
        };
        (tracker, ids.map(result), ids.map(completion))
    }

    #[test]
    fn work_is_owed_until_it_completes_or_is_reset() {
        let (mut tracker, results, completions) = tracker_of_two();
        tracker.completion(&completions[0]).unwrap();
        assert_eq!(tracker.owed().unwrap(), "0x0 of QP 0x0 has no result");
        results.iter().for_each(|it| tracker.result(it).unwrap());
        assert_eq!(tracker.owed().unwrap(), "0x1 of QP 0x0 has no completion");
        tracker.reset(0);
        assert_eq!(tracker.owed(), None);
    }

    #[test]
    fn completions_come_once_in_order_and_only_if_accepted() {
        let (mut tracker, results, completions) = tracker_of_two();
        tracker.completion(&completions[1]).unwrap();
        let refusal = PostResult {
            status: PostStatus::Full as u8,
            ..results[1]
        };
        let faults = [
            tracker.completion(&completions[1]).map(drop),
            tracker.completion(&completions[0]).map(drop),
            tracker.result(&refusal),
        ];
        let endings = ["none is due", "out of order", "and completed it"];
        for (fault, ending) in faults.into_iter().zip(endings) {
            assert!(fault.unwrap_err().ends_with(ending));
        }
    }
}
