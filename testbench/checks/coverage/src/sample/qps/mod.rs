//! Bins that need to know a QP's past: its state, its packets, its windows and its paths.

mod congestion;
mod cycle;
mod evs;
mod flight;
mod planes;
mod pool;
mod qp;
mod windows;

use std::collections::VecDeque;

use mrc_model::ports::{NackTrace, RequesterTrace, Trace};
use mrc_model::{Config, Inputs, Outputs};
use mrc_registers::{
    Code, EventKind, NackVerdict, Operation, QpState, RequesterAction, SprayAction, map,
};
use mrc_wire::{Psn, Transport};

use super::registers::Command;
use crate::bins::Bins;
use crate::plan::nic::Group;
use crate::protocol::PortFrame;
use flight::Flight;
use pool::Pool;
pub use qp::Now;
use qp::Qp;

/// The least time between two of the requester's steps for one QP.
const REQUESTER_STEP_CYCLES: u64 = 6;

pub struct Qps {
    /// What is known of each QP, by slot.
    qps: Vec<Qp>,
    /// Whether each EV of each profile is denied.
    denied: Vec<Vec<bool>>,
    pool: Pool,
    /// The slot and EV of each data packet between the sprayer and the TX port.
    leaving: VecDeque<(usize, u8)>,
    port_up: u8,
}

impl Qps {
    pub fn new(config: &Config) -> Self {
        Self {
            qps: (0..config.qps).map(|_| Qp::default()).collect(),
            denied: vec![vec![false; config.evs]; config.profiles],
            pool: Pool::new(config),
            leaving: VecDeque::new(),
            port_up: 0,
        }
    }

    /// Faulty RTL can name any slot.
    fn index(&self, slot: u16) -> usize {
        usize::from(slot) % self.qps.len()
    }

    fn at(&mut self, slot: u16) -> &mut Qp {
        let index = self.index(slot);
        &mut self.qps[index]
    }

    /// Tracks a command that has succeeded.
    pub fn apply_command(&mut self, command: Command, now: &Now<'_>, bins: &mut Bins<Group>) {
        let (index, config, registers) = (usize::from(command.index), now.config, now.registers);
        let state = match command.operation {
            Operation::QpReset => Some(QpState::Reset),
            Operation::QpInit => Some(QpState::Init),
            Operation::QpRtr => Some(QpState::Rtr),
            Operation::QpRts => Some(QpState::Rts),
            Operation::QpError => Some(QpState::Error),
            Operation::QpUpdate => None,
            Operation::EvDeny | Operation::EvAllow => return self.deny(command, now, bins),
            Operation::ProfileSet => {
                (self.denied.get_mut(index).into_iter()).for_each(|it| it.fill(false));
                let is_last = index + 1 == config.profiles;
                return bins.each(Group::Limit, [("last_profile", is_last)]);
            }
            Operation::RegionSet => {
                let next = registers.get(map::REGION_KEY) as usize + 1;
                let is_last = next.is_multiple_of(config.regions);
                return bins.each(Group::Limit, [("last_region", is_last)]);
            }
            _ => return,
        };
        if let Some(upset) = cycle::upset_of(command.operation) {
            self.at(command.index).upset(upset, now, bins);
        }
        if matches!(state, Some(QpState::Reset | QpState::Error)) {
            self.leave_rts(command.index, "reset", bins);
        }
        let qp = self.at(command.index);
        if let (Some(from), Some(to)) = (qp.state, state) {
            bins.hit(Group::QpTransition, (from as u8, to as u8));
        }
        match state {
            Some(QpState::Reset) => *qp = Qp::default(),
            Some(QpState::Init) => qp.profile = registers.get(map::QP_PROFILE) as usize,
            Some(QpState::Rts) => {
                let (first, age) = (registers.get(map::QP_SQ_PSN), map::QP_FAST_LOSS_AGE);
                let is_fixed = registers.get(age) & age.reset != age.reset;
                qp.flight = Some(Flight::new(Psn::new(first), config.window, is_fixed));
            }
            _ => {}
        }
        qp.windows.apply_command(command.operation, registers);
        qp.congestion.apply_command(command.operation, registers);
        qp.state = state.or(qp.state);
    }

    fn deny(&mut self, command: Command, now: &Now<'_>, bins: &mut Bins<Group>) {
        let (profile, ev) = (usize::from(command.index), now.registers.get(map::EV_INDEX));
        let is_denied = command.operation == Operation::EvDeny;
        let flag = (self.denied.get_mut(profile)).and_then(|it| it.get_mut(ev as usize));
        if flag.is_some_and(|flag| std::mem::replace(flag, is_denied) != is_denied) {
            let is_user = |qp: &&Qp| qp.state == Some(QpState::Rts) && qp.profile == profile;
            for qp in self.qps.iter().filter(is_user) {
                qp.evs.deny(ev as u8, is_denied, bins);
                if is_denied {
                    qp.upset("ev_denied", now, bins);
                }
            }
        }
    }

    /// Gives a QP's pages back. `event` names the bin.
    fn leave_rts(&mut self, slot: u16, event: &str, bins: &mut Bins<Group>) {
        if let Some(flight) = self.at(slot).flight.take() {
            self.pool.sample(event, flight.pages(), bins);
            self.pool.change(flight.pages(), 0);
        }
    }

    pub fn frame(&mut self, seen: PortFrame<'_>, now: &Now<'_>, bins: &mut Bins<Group>) {
        let bth = &seen.frame.headers.bth;
        match (&seen.frame.headers.transport, seen.is_received) {
            (Transport::Write(_), false) => {
                if let Some((index, ev)) = self.leaving.pop_front()
                    && let Some(flight) = &mut self.qps[index].flight
                {
                    flight.leave(bth.psn, bth.rtx(), ev, now.cycle);
                }
            }
            (Transport::Sack(seth, state), false) => {
                let slot = (seth.dpdcid).wrapping_sub(now.registers.get(map::QPN_BASE) as u16);
                self.at(slot).congestion.send_penalty(state.rcv_cwnd_pen());
            }
            (Transport::Sack(seth, state), true) => {
                let slot = now.registers.slot(bth.dqp.get());
                let Some(qp) = slot.and_then(|slot| self.qps.get_mut(usize::from(slot))) else {
                    return;
                };
                qp.congestion.is_penalised = state.rcv_cwnd_pen() > 0;
                if let (Some(flight), Some(psn), false) =
                    (&mut qp.flight, seth.ack_psn(), bth.rtx())
                {
                    flight.hear(psn, now.cycle, bins);
                }
            }
            _ => {}
        }
    }

    pub fn sample(
        &mut self,
        inputs: &Inputs,
        outputs: &Outputs,
        now: &Now<'_>,
        bins: &mut Bins<Group>,
    ) {
        if let Some(event) = outputs.event.filter(|it| it.kind < EventKind::EvBad as u8)
            && let Some(slot) = now.registers.slot(event.qpn)
        {
            self.leave_rts(slot, "failed", bins);
            self.at(slot).state = Some(QpState::Error);
        }
        let fallen = std::mem::replace(&mut self.port_up, now.port_up) & !now.port_up;
        if fallen != 0 {
            for qp in self.qps.iter().filter(|qp| qp.flight.is_some()) {
                qp.upset("port_down", now, bins);
                let planes = (0..now.config.planes).filter(|plane| fallen >> plane & 1 == 1);
                planes.for_each(|plane| qp.planes.lose_port(plane, bins));
            }
        }
        cycle::sample(inputs, outputs, now.registers, bins);
        self.follow(&outputs.trace, now, bins);
    }

    fn follow(&mut self, trace: &Trace, now: &Now<'_>, bins: &mut Bins<Group>) {
        if let Some(request) = &trace.responder {
            let qp = self.at(request.qp);
            qp.windows.request(request, bins);
            qp.congestion.request(request, bins);
            for channel in now.ports.stalled() {
                bins.hit(Group::RequestStall, (request.verdict, channel));
            }
        }
        if let Some(reply) = &trace.reorder_buffer {
            self.at(reply.qp).windows.reply(reply, bins);
        }
        if let Some(step) = &trace.requester {
            self.requester_step(step, now, bins);
        }
        if let Some(nack) = &trace.nack {
            self.nack(nack, now, bins);
        }
        if let Some(step) = &trace.congestion {
            self.at(step.qp).congestion.step(step, bins);
        }
        if let Some(pick) = &trace.sprayer {
            let index = self.index(pick.qp);
            self.qps[index].pick(pick, now, bins);
            if pick.action == SprayAction::Data as u8 {
                self.leaving.push_back((index, pick.ev));
            }
            bins.each(
                Group::Limit,
                [
                    ("last_slot", index + 1 == now.config.qps),
                    ("last_ev", usize::from(pick.ev) + 1 == now.config.evs),
                ],
            );
        }
        if let Some(score) = &trace.path_scorer {
            self.at(score.qp).score(score, now, bins);
        }
        let step = trace.requester.map(|it| (it.qp, kind_of_step(it.action)));
        if let Some((slot, kind)) = step.or(trace.nack.map(|it| (it.qp, "feedback")))
            && let Some((before, at)) = self.at(slot).step.replace((kind, now.cycle))
            && now.cycle - at == REQUESTER_STEP_CYCLES
        {
            bins.hit(Group::BackToBack, (before, kind));
        }
    }

    fn requester_step(&mut self, step: &RequesterTrace, now: &Now<'_>, bins: &mut Bins<Group>) {
        let qp = self.at(step.qp);
        qp.windows.step(step, now.config, bins);
        let Some(flight) = &mut qp.flight else { return };
        let before = flight.pages();
        flight.step(step, bins);
        let pages = flight.pages();
        self.pool.change(before, pages);
        match RequesterAction::from_code(step.action) {
            Some(RequesterAction::New) if pages > before => {
                self.pool.sample("page_taken", pages, bins)
            }
            Some(RequesterAction::Completed) => self.pool.sample("completed", pages, bins),
            Some(RequesterAction::FastLoss) => self.lose(step.qp, "fast_loss", step.psn, now, bins),
            Some(RequesterAction::Timeout) => self.lose(step.qp, "timeout", step.psn, now, bins),
            Some(RequesterAction::Nak) => self.fail(step.qp, "nak", now, bins),
            Some(RequesterAction::GaveUp) => self.fail(step.qp, "gave_up", now, bins),
            Some(RequesterAction::Failed) => self.fail(step.qp, "local_error", now, bins),
            _ => {}
        }
    }

    fn nack(&mut self, nack: &NackTrace, now: &Now<'_>, bins: &mut Bins<Group>) {
        let loss = match NackVerdict::from_code(nack.verdict) {
            Some(NackVerdict::Trimmed) => "trimmed",
            Some(NackVerdict::TrimmedLasthop) => "trimmed_lasthop",
            Some(NackVerdict::Retry) => "refused",
            Some(NackVerdict::Fatal) => return self.fail(nack.qp, "fatal_nack", now, bins),
            Some(NackVerdict::GaveUp) => return self.fail(nack.qp, "gave_up", now, bins),
            _ => return,
        };
        self.lose(nack.qp, loss, nack.psn, now, bins);
    }

    fn lose(
        &mut self,
        slot: u16,
        loss: &'static str,
        psn: u32,
        now: &Now<'_>,
        bins: &mut Bins<Group>,
    ) {
        let index = self.index(slot);
        let qp = &mut self.qps[index];
        let denied = self.denied.get(qp.profile).map_or(&[][..], Vec::as_slice);
        qp.lose(loss, Psn::new(psn), denied, now, bins);
        self.pool.sample(loss, qp.pages(), bins);
    }

    fn fail(&mut self, slot: u16, upset: &str, now: &Now<'_>, bins: &mut Bins<Group>) {
        self.at(slot).upset(upset, now, bins);
        self.leave_rts(slot, "failed", bins);
    }
}

fn kind_of_step(action: u8) -> &'static str {
    use RequesterAction::*;
    match RequesterAction::from_code(action) {
        Some(Posted | Refused) => "post",
        Some(New | Resend | Nudge | Failed) => "send",
        Some(Sent | PutBack) => "outcome",
        Some(Timeout | FastLoss | GaveUp) => "timer",
        Some(Completed) => "retire",
        _ => "feedback",
    }
}
