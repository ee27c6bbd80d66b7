//! The scoreboard of one direction of a connection: a send queue, and the peer's receive queue.

use std::collections::VecDeque;

use mrc_model::ports::{Completion, Work};
use mrc_registers::{CompletionStatus, WorkOpcode};

use super::errors::Failures;
use super::message::Message;
use crate::file::flow::FlowFault;

/// What one direction of a connection has posted and not seen completed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Backlog {
    pub sends: usize,
    pub receives: usize,
    /// Receives that the NIC has accepted, and that no posted WriteIMM will use up.
    pub spare_receives: usize,
}

#[derive(Default)]
pub(super) struct QpScoreboard {
    /// Messages that still await a completion at either end, oldest first.
    messages: VecDeque<Message>,
    posted: u64,
    /// How many of `messages` the sender has completed with success.
    sent: usize,
    /// The messages that failed. They follow the `sent` ones, and stay, as their frames may yet
    /// arrive.
    failures: Failures,
    has_flushed_a_receive: bool,
    /// Something has happened that may make the connection's QPs fail.
    pub may_fail: bool,
    /// How many of `messages` are at or before the last WriteIMM that the receiver has completed.
    received: usize,
    /// Receives that are not completed, as the completion of each should name it.
    receives: VecDeque<Work>,
    spare_receives: usize,
    /// The `wr_id`s that await their result, in each queue.
    pub unanswered_sends: VecDeque<u64>,
    pub unanswered_receives: VecDeque<u64>,
}

impl QpScoreboard {
    pub fn backlog(&self) -> Backlog {
        Backlog {
            sends: self.messages.len() - self.sent - self.failures.count,
            receives: self.receives.len(),
            spare_receives: self.spare_receives,
        }
    }

    /// Describes the oldest unfinished message, or else a missing post result, if any.
    pub fn waits_for(&self) -> Option<String> {
        let oldest = if self.sent > 0 {
            0
        } else {
            self.failures.count
        };
        let oldest = self.messages.get(oldest).map(Message::progress);
        oldest.or_else(|| (!self.is_answered()).then(|| "a work request has no result".to_owned()))
    }

    pub fn is_answered(&self) -> bool {
        self.unanswered_sends.is_empty() && self.unanswered_receives.is_empty()
    }

    pub fn has_send(&self, wr_id: u64) -> bool {
        self.messages.iter().any(|it| it.work.wr_id == wr_id)
    }

    pub fn has_receive(&self, wr_id: u64) -> bool {
        self.receives.iter().any(|it| it.wr_id == wr_id)
    }

    pub fn post_write(&mut self, work: Work, fault: Option<FlowFault>, cycle: u64) {
        let message = Message::new(work, fault, self.posted, cycle);
        self.spare_receives -= usize::from(message.has_immediate());
        self.unanswered_sends.push_back(work.wr_id);
        self.messages.push_back(message);
        self.posted += 1;
    }

    pub fn post_receive(&mut self, work: Work) {
        self.unanswered_receives.push_back(work.wr_id);
        self.receives.push_back(work);
    }

    /// Takes the result that accepts `wr_id`. False if no such result is due.
    pub fn accept_send(&mut self, wr_id: u64) -> bool {
        let due = self.unanswered_sends.front() == Some(&wr_id);
        due && self.unanswered_sends.pop_front().is_some()
    }

    /// Takes the result that accepts the receive `wr_id`. False if no such result is due.
    pub fn accept_receive(&mut self, wr_id: u64) -> bool {
        let due = self.unanswered_receives.front() == Some(&wr_id);
        self.spare_receives += usize::from(due);
        due && self.unanswered_receives.pop_front().is_some()
    }

    /// The outstanding message whose destination holds this address.
    pub fn message_at(&self, address: u64) -> Option<&Message> {
        Some(&self.messages[self.index_at(address)?])
    }

    pub fn message_at_mut(&mut self, address: u64) -> Option<&mut Message> {
        self.index_at(address).map(|it| &mut self.messages[it])
    }

    fn index_at(&self, address: u64) -> Option<usize> {
        let index = (self.messages).partition_point(|it| it.destination().end <= address);
        let destination = self.messages.get(index)?.destination();
        destination.contains(&address).then_some(index)
    }

    /// Takes a send completion, and returns how many messages it stands for, and the cycle in which
    /// its own was posted.
    pub fn complete_send(&mut self, cycle: u64, found: &Completion) -> Result<(u64, u64), String> {
        if self.failures.count > 0 {
            return Err("it succeeds after one that failed".to_owned());
        }
        let last = self.first_from(self.sent, cycle, |message| message.work.signalled)?;
        let Work {
            opcode,
            qpn,
            wr_id,
            length,
            ..
        } = self.messages[last].work;
        let expected = Completion {
            opcode,
            qpn,
            wr_id,
            length,
            ..Completion::default()
        };
        self.check_fields(last, found, &expected)?;
        let before = std::mem::replace(&mut self.sent, last + 1);
        Ok(((self.sent - before) as u64, self.messages[last].posted))
    }

    /// Takes a send completion that failed, on a QP whose peer is in `slot`. Returns how many
    /// unsignalled messages it shows to have succeeded.
    pub fn fail_send(
        &mut self,
        cycle: u64,
        found: &Completion,
        status: CompletionStatus,
        slot: usize,
        has_retry_limit: bool,
    ) -> Result<u64, String> {
        let next = self.sent + self.failures.count;
        let is_match = |&index: &usize| self.messages[index].work.wr_id == found.wr_id;
        let index = (next..self.messages.len())
            .find(is_match)
            .ok_or("none is due")?;
        for passed in self.messages.range(next..index) {
            if passed.work.signalled || self.failures.count > 0 {
                return Err(format!("{passed} is passed over"));
            }
            passed.check_succeeded_before(cycle)?;
        }
        self.sent += index - next;

        let message = &self.messages[index];
        let later = self.messages.range(index + 1..).find_map(|it| it.fault);
        if !self
            .failures
            .take(status, message.fault, later, has_retry_limit)
        {
            return Err(format!("{message} has no cause to end so"));
        }
        let work = message
            .fault
            .map_or(message.work, |fault| fault.apply_to(message.work, slot));
        let expected = Completion {
            status: found.status,
            opcode: work.opcode,
            qpn: work.qpn,
            wr_id: work.wr_id,
            length: work.length,
            ..Completion::default()
        };
        self.check_fields(index, found, &expected)?;
        Ok((index - next) as u64)
    }

    /// Takes a receive completion that failed.
    pub fn flush_receive(&mut self, found: &Completion) -> Result<(), String> {
        let Work {
            opcode, qpn, wr_id, ..
        } = self.receives.pop_front().ok_or("no receive is posted")?;
        let expected = Completion {
            status: CompletionStatus::WrFlushErr as u8,
            opcode,
            qpn,
            wr_id,
            ..Completion::default()
        };
        self.has_flushed_a_receive = true;
        match *found == expected {
            true => Ok(()),
            false => Err(format!("it is {found:x?}, not {expected:x?}")),
        }
    }

    pub fn complete_receive(&mut self, cycle: u64, found: &Completion) -> Result<(), String> {
        if self.has_flushed_a_receive {
            return Err("it succeeds after one that was flushed".to_owned());
        }
        let receive = self.receives.pop_front().ok_or("no receive is posted")?;
        let last = self.first_from(self.received, cycle, Message::has_immediate)?;
        let Work {
            length,
            immediate,
            solicited,
            ..
        } = self.messages[last].work;
        let expected = Completion {
            opcode: WorkOpcode::Receive as u8,
            qpn: receive.qpn,
            wr_id: receive.wr_id,
            length,
            immediate,
            solicited,
            ..Completion::default()
        };
        self.received = last + 1;
        self.check_fields(last, found, &expected)
    }

    /// The message that a completion must be for. It vouches for all before it too, so each must
    /// be in memory by then.
    fn first_from(
        &self,
        start: usize,
        cycle: u64,
        is_match: impl Fn(&Message) -> bool,
    ) -> Result<usize, String> {
        let index = (start..self.messages.len()).find(|&index| is_match(&self.messages[index]));
        let index = index.ok_or("none is due")?;
        for message in self.messages.range(start..=index) {
            message.check_succeeded_before(cycle)?;
        }
        Ok(index)
    }

    fn check_fields(
        &self,
        index: usize,
        found: &Completion,
        expected: &Completion,
    ) -> Result<(), String> {
        use mrc_model::ports::Bundle;

        let mut fields = Completion::SIGNALS
            .iter()
            .zip(found.values().zip(expected.values()));
        match fields.find(|(_, (found, expected))| found != expected) {
            None => Ok(()),
            Some((signal, (found, expected))) => Err(format!(
                "its {} is {found:#x}; {} has {expected:#x}",
                signal.name, self.messages[index]
            )),
        }
    }

    /// Lets go of the oldest messages, as far as both ends are done with them.
    pub fn retire(&mut self) {
        while self.sent > 0 && (self.received > 0 || !self.messages[0].has_immediate()) {
            self.messages.pop_front();
            self.sent -= 1;
            self.received = self.received.saturating_sub(1);
        }
    }
}
