//! Checks work requests and completions against the frames that carry them (MRC 6.2.1, 6.3.2).

use mrc_verbs::{Completion, Queue, Status, Work, Write};
use mrc_wire::Syndrome;

use super::Flow;
use super::history::PsnEntry;
use super::seq::{Seq, psn};
use super::state::Posted;
use super::write_fields::WriteFields;
use crate::HostEvent;
use crate::Rule::*;
use crate::scoreboard::{Scoreboard, require};

/// The statuses of verbs that only a NAK can cause.
const NAK_STATUSES: [(Status, Syndrome); 2] = [
    (Status::REM_INV_REQ_ERR, Syndrome::NAK_INVALID_REQUEST),
    (Status::REM_ACCESS_ERR, Syndrome::NAK_REMOTE_ACCESS),
];

impl Flow {
    pub fn host(&mut self, scoreboard: &mut Scoreboard, event: HostEvent) {
        match event {
            HostEvent::Completed(done) if self.host.is_left_over(done.wr_id) => {}
            HostEvent::Posted(Work::Write(write)) => {
                if let (Some(start), Some(pmtu)) = (self.start, self.settings.pmtu) {
                    let first = start + self.host.psns;
                    self.host.psns += Seq::from(write.length.div_ceil(pmtu).max(1));
                    let last = start + self.host.psns - 1;
                    self.host.writes.push_back(Posted { write, first, last });
                }
            }
            HostEvent::Posted(Work::Receive { wr_id }) => self.host.receives.push_back(wr_id),
            HostEvent::Completed(done) if done.queue == Queue::Send => {
                self.write_completed(scoreboard, done.wr_id, done.status)
            }
            // No frame accounts for a flushed receive.
            HostEvent::Completed(Completion {
                immediate: None, ..
            }) => {}
            HostEvent::Completed(Completion {
                wr_id,
                byte_len,
                immediate: Some(immediate),
                ..
            }) => {
                let oldest = self.host.receives.pop_front();
                require!(scoreboard, Rsp16 => oldest == Some(wr_id);
                    "receive {wr_id} completes, and is not the oldest that is posted");
                self.immediate_completed(scoreboard, byte_len, immediate);
            }
        }
    }

    /// Compares a packet with the write that its PSN falls in.
    pub(super) fn check_against_posted(
        &self,
        scoreboard: &mut Scoreboard,
        seq: Seq,
        request: &WriteFields,
    ) {
        let (writes, psn) = (&self.host.writes, psn(seq));
        let posted = writes.get(writes.partition_point(|posted| posted.last < seq));
        let Some((posted, pmtu)) = posted.filter(|it| it.first <= seq).zip(self.settings.pmtu)
        else {
            return;
        };
        let Write {
            wr_id,
            length,
            rkey,
            remote_address,
            immediate,
            ..
        } = posted.write;
        let va = remote_address.wrapping_add((seq - posted.first) as u64 * u64::from(pmtu));
        require!(scoreboard, Req3 => (request.va, request.rkey, request.dmalen) == (va, rkey, length);
            "PSN {psn} has va {:#x}, rkey {:#x} and dmalen {}; write {wr_id} calls for {va:#x}, {rkey:#x} and {length}",
            request.va, request.rkey, request.dmalen);
        let due = immediate.filter(|_| seq == posted.last);
        require!(scoreboard, Req4 => request.immediate == due;
            "PSN {psn} has immediate {:x?}; write {wr_id} calls for {due:x?}", request.immediate);
    }

    fn write_completed(&mut self, scoreboard: &mut Scoreboard, wr_id: u64, status: Status) {
        if self.settings.pmtu.is_none() {
            return;
        }
        let host = &mut self.host;
        while host
            .writes
            .front()
            .is_some_and(|it| !it.write.signalled && it.write.wr_id != wr_id)
        {
            host.writes.pop_front();
        }
        let index = host
            .writes
            .iter()
            .position(|posted| posted.write.wr_id == wr_id);
        require!(scoreboard, Req10 => index == Some(0); "write {wr_id} completes, and is not the oldest that is posted");
        let posted = index.and_then(|index| host.writes.remove(index));
        if status != Status::SUCCESS {
            host.has_failed = true;
            if let Some((_, syndrome)) = NAK_STATUSES.into_iter().find(|it| it.0 == status) {
                require!(scoreboard, Qp4.if_complete() => self.acks.has_seen(syndrome);
                    "write {wr_id} fails with status {}, and no {syndrome} has arrived", status.0);
            }
            if status == Status::REM_OP_ERR {
                require!(scoreboard, Qp4.if_complete() => self.acks.has_operation_error;
                    "write {wr_id} fails with Remote Operation Error, and no NAK or NACK has said so");
            }
            if status == Status::RETRY_EXC_ERR {
                self.check_giving_up(scoreboard, wr_id);
            }
            return;
        }
        require!(scoreboard, Qp5 => !host.has_failed; "write {wr_id} succeeds after an earlier one failed");
        if let Some(posted) = posted {
            self.check_success(scoreboard, &posted);
        }
    }

    /// Checks that an ACK, or a NAK of a later packet, has shown that all of a write was placed.
    fn check_success(&self, scoreboard: &mut Scoreboard, posted: &Posted) {
        let (wr_id, last) = (posted.write.wr_id, posted.last);
        let sacked = self.sacked.map(|seen| seen.seq);
        let is_acked = self.acks.highest >= Some(last);
        if is_acked || self.acked.is_none_or(|ack| ack.seq < last) {
            // A NAK that carries the cumulative PSN may be meant for the packet after it.
            let is_at_nak =
                self.acks.nak.is_some_and(|nak| nak.seq == last) && sacked >= Some(last);
            require!(scoreboard, Req11.must_if(!is_at_nak).if_complete_or(false) => is_acked;
                "write {wr_id} succeeds, and no ACK has covered its last PSN, {}", psn(last));
            return;
        }
        let cumulative = sacked.max(self.acks.highest);
        let first = cumulative.map_or(posted.first, |seq| posted.first.max(seq + 1));
        let mut holes = (first.max(self.history.floor())..=last).filter(|&seq| {
            (self.history.get(seq)).is_none_or(|it| it.reported.is_none() && !it.has_drawn_sack)
        });
        // A hole that a SACK showed before the NAK may have been filled in between.
        let is_never_filled = |&seq: &Seq| {
            let is_lost = |it: &PsnEntry| it.resends.as_ref().is_some_and(|it| it.is_lost);
            self.history.get(seq).is_none_or(is_lost)
                || self.sacks.after_nak.is_some_and(|it| it.seq + 1 == seq)
        };
        let proven = holes.clone().find(is_never_filled);
        let hole = proven.or_else(|| holes.next());
        let nak = self
            .acks
            .nak
            .map_or(scoreboard.origin.frame, |nak| nak.frame());
        require!(scoreboard, Req11.must_if(proven.is_some()).if_complete_or(false) => hole.is_none(), [nak];
            "write {wr_id} succeeds on a NAK above a hole: no reply has said that PSN {} arrived", psn(hole.unwrap_or(0)));
    }

    fn immediate_completed(&mut self, scoreboard: &mut Scoreboard, length: u32, immediate: u32) {
        let from = self
            .host
            .completed
            .map_or(self.start.unwrap_or(Seq::MIN), |seq| seq + 1);
        let mut due = self
            .history
            .range(from..=Seq::MAX)
            .filter_map(|(seq, entry)| {
                let request = entry
                    .request
                    .filter(|it| it.immediate.is_some() || entry.copies_differ)?;
                Some((seq, request, entry.copies_differ))
            });
        let next = due.next();
        // Once a packet is forgotten, or its copies differ, completions cannot be matched to PSNs.
        if from < self.history.floor() || next.is_some_and(|(.., copies_differ)| copies_differ) {
            return;
        }
        let Some((seq, request, _)) = next else {
            require!(scoreboard, Rsp12.if_complete() => false; "a receive completes, and no WriteIMM has arrived for it");
            return;
        };
        let (last, missing) = (psn(seq), self.history.first_missing(from..=seq));
        require!(scoreboard, Rsp12.if_complete() => missing.is_none(), [request.frame];
            "the WriteIMM that ends at PSN {last} completes before PSN {} has arrived", psn(missing.unwrap_or(0)));
        require!(scoreboard, Rsp12.if_complete() => request.immediate == Some(immediate), [request.frame];
            "a receive completes with immediate {immediate:#x}, which is not that of the next WriteIMM, at PSN {last}");
        require!(scoreboard, Rsp16.if_complete() => request.dmalen == length || request.immediate != Some(immediate), [request.frame];
            "a receive completes with length {length}, and its WriteIMM had {}", request.dmalen);
        drop(due);
        self.host.completed = Some(seq);
    }
}
