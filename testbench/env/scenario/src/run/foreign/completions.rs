//! Holds completions back until the bytes that they vouch for have been read, and then judges them.

use mrc_host::Activity;
use mrc_model::ports::Completion;
use mrc_registers::WorkOpcode;
use mrc_verbs::Queue;

use super::ForeignRun;
use super::held::{Held, Vouches};
use crate::plan::qpns::qpn;
use crate::run::abort::{Abort, Check};
use crate::run::monitor::{Monitor, NicEvent};

impl<M: Monitor> ForeignRun<M> {
    pub(super) fn hold_completion(&mut self, index: usize, found: mrc_verbs::Completion) {
        let mut done = Completion {
            qpn: qpn(self.nic(), index),
            wr_id: found.wr_id,
            status: found.status.0,
            ..Completion::default()
        };
        let qp = &mut self.design.qps[index];
        let vouches = match found.queue {
            Queue::Send => {
                // Verbs leave a send's length undefined.
                let oldest = qp.sends.pop_front().unwrap_or_default();
                (done.opcode, done.length) = (oldest.opcode, oldest.length);
                Vouches::Nothing
            }
            Queue::Receive => {
                (done.opcode, done.length) = (WorkOpcode::Receive as u8, found.byte_len);
                done.immediate = found.immediate.unwrap_or(0);
                qp.receives_completed += 1;
                let (sender, immediate) = (qp.side.peer(), qp.receives_completed - 1);
                Vouches::UpTo { sender, immediate }
            }
        };
        let (host_index, shown) = (
            self.design.index,
            Completion {
                qpn: qp.qpn,
                ..done
            },
        );
        self.report(host_index, NicEvent::Activity(&Activity::Completion(shown)));
        self.held.push_back(Held {
            host_index,
            cycle: self.now,
            done,
            vouches,
        });
    }

    /// Judges each held completion whose bytes have been read back, or are overdue.
    pub(super) fn release_completions(&mut self) -> Result<(), Abort> {
        // Those of the design and those of the models each keep their order.
        for of_design in [true, false] {
            let index = self.design.index;
            let is_in_turn = |held: &Held| (held.host_index == index) == of_design;
            while self.design.memory.next_read().is_none()
                && let Some(place) = self.held.iter().position(is_in_turn)
                && let Some(cycle) = self.judgement_cycle(place)
                && let Some(Held {
                    host_index, done, ..
                }) = self.held.remove(place)
            {
                let judged = self.judge_completion(host_index, cycle, done);
                judged.map_err(|cause| self.abort(Check::Scoreboard, host_index, cause))?;
            }
        }
        Ok(())
    }

    /// The cycle as of which a held completion is judged, unless it must wait.
    fn judgement_cycle(&mut self, place: usize) -> Option<u64> {
        let (Held { cycle, vouches, .. }, design) = (self.held[place], &mut self.design);
        let (deadline, judged_as_of) = match vouches {
            Vouches::Message { .. } => (cycle + design.response_cycles, self.now),
            _ => (cycle, cycle),
        };
        if design.memory.lacks_bytes(|it| vouches.covers(it)) {
            // A bench may report a write after a completion of the same instant.
            if self.now <= deadline {
                return None;
            }
            if !design.profile.memory_writes_visible {
                (design.memory).presume_written(cycle, |it| vouches.covers(it));
                return None;
            }
        }
        Some(judged_as_of)
    }
}
