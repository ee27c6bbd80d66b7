//! What each kind of requester step does: a call of the protocol, and the pushes that follow.

use mrc_protocol::nscc::Sample;
use mrc_protocol::path_scorer::Score;
use mrc_protocol::requester::{Handled, Sending};
use mrc_registers::{PostStatus, RequesterAction, WorkOpcode};
use mrc_wire::Psn;

use super::qp::{List, Qp};
use crate::blocks::Shared;
use crate::messages::{Command, Feedback, SprayOutcome};
use crate::parts::Cycle;
use crate::ports::{Completion, NackTrace, PostResult, RequesterTrace};
use crate::queues::{Queues, Recipient};

/// One step of one QP.
pub(super) struct Step<'a> {
    pub qp: &'a mut Qp,
    pub shared: &'a Shared,
    pub queues: &'a mut Queues,
    /// The step's last cycle, in which it makes its pushes.
    pub last: Cycle,
    /// The step was a turn to send, and a window held the packet back.
    pub blocked: bool,
}

impl Step<'_> {
    pub fn command(&mut self) {
        match self
            .queues
            .command
            .take(self.shared.clock.cycle, Recipient::Requester)
            .1
        {
            Command::Reset { generation } => {
                self.qp.id.generation = generation;
                self.qp.protocol.reset();
            }
            Command::Init(_, domain) => self.qp.protocol.init(domain),
            Command::Rts { sending, .. } => self.qp.protocol.start(sending),
            Command::Error => self.qp.protocol.stop(),
            _ => {}
        }
    }

    pub fn feedback(&mut self) {
        let (protocol, now) = (&mut self.qp.protocol, self.shared.clock.now);
        let Some((id, feedback)) = self.queues.feedback.pop(self.shared.clock.cycle) else {
            return;
        };
        if id != self.qp.id {
            return self.trace(RequesterAction::Ignored, feedback.psn());
        }
        match feedback {
            Feedback::Sack {
                seth,
                cc_state,
                rtx,
            } => {
                let Handled {
                    verdict,
                    score,
                    sample,
                } = protocol.handle_sack(&seth, &cc_state, rtx, now);
                self.pass_on(score, sample);
                self.trace(verdict, seth.cack_psn);
            }
            Feedback::Ack(bth, aeth) => {
                let action = protocol.handle_ack(&bth, aeth, now);
                self.trace(action, bth.psn);
            }
            Feedback::Nack { neth, rtx } => match protocol.handle_nack(&neth, rtx, now) {
                None => self.trace(RequesterAction::Ignored, neth.nack_psn),
                Some(Handled {
                    verdict,
                    score,
                    sample,
                }) => {
                    self.pass_on(score, sample);
                    self.queues.trace.at(self.last).nack = Some(NackTrace {
                        verdict: verdict as u8,
                        qp: id.slot,
                        psn: neth.nack_psn.get(),
                    });
                }
            },
        }
    }

    pub fn outcome(&mut self) {
        let clock = &self.shared.clock;
        let popped = self.queues.outcomes.pop(clock.cycle);
        let protocol = &mut self.qp.protocol;
        match popped.filter(|&(id, _)| id == self.qp.id) {
            Some((_, SprayOutcome::Packet(psn, outcome))) => {
                if let Some(action) = protocol.handle_outcome(psn, outcome, clock.now) {
                    self.trace(action, psn);
                }
            }
            Some((_, SprayOutcome::NoPath)) => protocol.set_has_path(false),
            Some((_, SprayOutcome::PathFound)) => protocol.set_has_path(true),
            None => {}
        }
    }

    pub fn post(&mut self) {
        let Some((slot, work)) = self.queues.posts.pop(self.shared.clock.cycle) else {
            return;
        };
        let status = self.qp.protocol.post(work, &self.shared.regions);
        let result = PostResult {
            status: status as u8,
            qpn: self.shared.qpn(slot).get(),
            wr_id: work.wr_id,
        };
        self.queues.requester_results.push(self.last, result);
        let action = match status {
            PostStatus::Accepted => RequesterAction::Posted,
            _ => RequesterAction::Refused,
        };
        self.trace(action, Psn::default());
    }

    pub fn send(&mut self) {
        match self.qp.protocol.send() {
            Sending::Packet(action, packet) => {
                let fetch = (self.qp.id, self.qp.protocol.domain(), packet);
                self.queues.fetches.push(self.last, fetch);
                self.trace(action, packet.psn);
            }
            Sending::Nothing => {}
            Sending::Blocked => self.blocked = true,
            Sending::Failed(psn) => self.trace(RequesterAction::Failed, psn),
        }
    }

    pub fn retire(&mut self) {
        let Some(retired) = self.qp.protocol.retire() else {
            return;
        };
        if retired.is_reported() {
            let opcode = retired
                .work
                .immediate
                .map_or(WorkOpcode::Write, |_| WorkOpcode::WriteImm);
            let completion = Completion {
                status: retired.status as u8,
                opcode: opcode as u8,
                qpn: self.shared.qpn(self.qp.id.slot).get(),
                wr_id: retired.work.wr_id,
                length: retired.work.length.0,
                ..Completion::default()
            };
            self.queues
                .requester_completions
                .push(self.last, completion);
        }
        self.trace(RequesterAction::Completed, Psn::default());
    }

    pub fn loss_scan(&mut self) {
        if let Some(loss) = self.qp.protocol.loss_scan(self.shared.clock.now) {
            self.pass_on(loss.score, loss.sample);
            self.trace(loss.action, loss.psn);
        }
    }

    pub fn timer_scan(&mut self) {
        let loss_scan_is_due = self.qp.listed[List::LossScan as usize];
        if let Some(psn) = self
            .qp
            .protocol
            .timer_scan(self.shared.clock.now, loss_scan_is_due)
        {
            self.trace(RequesterAction::GaveUp, psn);
        }
    }

    pub fn window(&mut self) {
        if let Some((id, cwnd)) = self.queues.windows.pop(self.shared.clock.cycle)
            && id == self.qp.id
        {
            self.qp.protocol.set_cwnd(cwnd);
        }
    }

    fn pass_on(&mut self, score: Option<Score>, sample: Option<Sample>) {
        if let Some(sample) = sample {
            self.queues.samples.push(self.last, (self.qp.id, sample));
        }
        if let Some(score) = score {
            self.queues.scores.push(self.last, (self.qp.id, score));
        }
    }

    fn trace(&mut self, action: RequesterAction, psn: Psn) {
        self.queues.trace.at(self.last).requester = Some(RequesterTrace {
            action: action as u8,
            qp: self.qp.id.slot,
            psn: psn.get(),
            cack: self.qp.protocol.cack_psn().get(),
            inflight: self.qp.protocol.inflight().cast_unsigned(),
        });
    }
}
