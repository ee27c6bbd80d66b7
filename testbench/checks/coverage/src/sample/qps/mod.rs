//! Bins that need to know a QP's past: its state, its windows and its EVs.

mod evs;
mod windows;

use mrc_model::ports::Trace;
use mrc_model::{Config, Inputs, Outputs};
use mrc_registers::{Code, EventKind, Operation, QpState, RequesterAction, map};

use super::registers::{Command, Registers};
use crate::bins::Bins;
use crate::plan::{ACTORS, Group};
use evs::Evs;
use windows::Windows;

/// The least time between two of the requester's steps for one QP.
const REQUESTER_STEP_CYCLES: u64 = 6;

#[derive(Default)]
struct Qp {
    /// The QP's state; `None` until its first reset.
    state: Option<QpState>,
    profile: u32,
    windows: Windows,
    evs: Evs,
    /// The requester's latest step, and its cycle.
    step: Option<(&'static str, u64)>,
}

pub struct Qps {
    config: Config,
    /// What is known of each QP, by slot.
    qps: Vec<Qp>,
    /// Whether each EV of each profile is denied.
    denied: Vec<Vec<bool>>,
}

impl Qps {
    pub fn new(config: &Config) -> Self {
        Self {
            config: *config,
            qps: (0..config.qps).map(|_| Qp::default()).collect(),
            denied: vec![vec![false; config.evs]; config.profiles],
        }
    }

    /// Tracks a command that has succeeded.
    pub fn apply_command(&mut self, command: Command, registers: &Registers, bins: &mut Bins) {
        let (index, config) = (usize::from(command.index), &self.config);
        let state = match command.operation {
            Operation::QpReset => Some(QpState::Reset),
            Operation::QpInit => Some(QpState::Init),
            Operation::QpRtr => Some(QpState::Rtr),
            Operation::QpRts => Some(QpState::Rts),
            Operation::QpError => Some(QpState::Error),
            Operation::QpUpdate => None,
            Operation::EvDeny | Operation::EvAllow => return self.deny(command, registers, bins),
            Operation::ProfileSet => {
                self.denied
                    .get_mut(index)
                    .into_iter()
                    .for_each(|it| it.fill(false));
                return bins.each(
                    Group::Limit,
                    [("last_profile", index + 1 == config.profiles)],
                );
            }
            Operation::RegionSet => {
                let next = registers.get(map::REGION_KEY) as usize + 1;
                return bins.each(
                    Group::Limit,
                    [("last_region", next.is_multiple_of(config.regions))],
                );
            }
            _ => return,
        };
        let Some(qp) = self.qps.get_mut(index) else {
            return;
        };
        if let (Some(from), Some(to)) = (qp.state, state) {
            bins.cross(Group::QpTransition, from as u8, to as u8);
        }
        match state {
            Some(QpState::Reset) => *qp = Qp::default(),
            Some(QpState::Init) => qp.profile = registers.get(map::QP_PROFILE),
            _ => qp.windows.apply_command(command.operation, registers),
        }
        qp.state = state.or(qp.state);
    }

    fn deny(&mut self, command: Command, registers: &Registers, bins: &mut Bins) {
        let (ev, is_denied) = (
            registers.get(map::EV_INDEX),
            command.operation == Operation::EvDeny,
        );
        let profile = self.denied.get_mut(usize::from(command.index));
        let flag = profile.and_then(|profile| profile.get_mut(ev as usize));
        if flag.is_some_and(|flag| std::mem::replace(flag, is_denied) != is_denied) {
            let is_user =
                |qp: &&Qp| qp.state == Some(QpState::Rts) && qp.profile == command.index.into();
            for qp in self.qps.iter().filter(is_user) {
                qp.evs.deny(ev as u8, is_denied, bins);
            }
        }
    }

    pub fn sample(
        &mut self,
        cycle: u64,
        inputs: &Inputs,
        outputs: &Outputs,
        registers: &Registers,
        bins: &mut Bins,
    ) {
        let slot = |qpn: u32| u16::try_from(qpn.checked_sub(registers.get(map::QPN_BASE))?).ok();
        if let Some(event) = outputs.event.filter(|it| it.kind < EventKind::EvBad as u8)
            && let Some(qp) = slot(event.qpn).and_then(|slot| self.qps.get_mut(usize::from(slot)))
        {
            qp.state = Some(QpState::Error);
        }
        let trace = &outputs.trace;
        let responder = (trace.responder.map(|it| it.qp)).or(trace.reorder_buffer.map(|it| it.qp));
        let requester = (trace.requester.map(|it| it.qp)).or(trace.nack.map(|it| it.qp));
        let sprayer = (trace.sprayer.map(|it| it.qp)).or(trace.path_scorer.map(|it| it.qp));
        // In the order of `ACTORS`.
        let slots: [Option<u16>; ACTORS.len()] = [
            inputs
                .work
                .filter(|_| outputs.work_ready)
                .and_then(|it| slot(it.qpn)),
            trace.rx_parser.and_then(|it| slot(it.qpn)),
            responder,
            requester,
            trace.congestion.map(|it| it.qp),
            sprayer,
            outputs
                .completion
                .filter(|_| inputs.completion_ready)
                .and_then(|it| slot(it.qpn)),
        ];
        for (first, slot) in slots.iter().enumerate().filter(|(_, slot)| slot.is_some()) {
            for second in (first + 1..slots.len()).filter(|&second| slots[second] == *slot) {
                bins.cross(Group::Collision, first as u8, second as u8);
            }
        }
        if let Some(command) = registers.in_progress() {
            let engines = [
                ("responder", responder),
                ("requester", requester),
                ("sprayer", sprayer),
            ];
            sample_command(command, engines, bins);
        }
        sample_codes(trace, bins);
        self.follow(cycle, trace, bins);
    }

    fn follow(&mut self, cycle: u64, trace: &Trace, bins: &mut Bins) {
        let (config, qps) = (&self.config, &mut self.qps);
        // Faulty RTL can name any slot.
        let at = |slot: u16| usize::from(slot) % config.qps;
        if let Some(request) = &trace.responder {
            qps[at(request.qp)].windows.request(request, bins);
        }
        if let Some(reply) = &trace.reorder_buffer {
            qps[at(reply.qp)].windows.reply(reply, bins);
        }
        if let Some(step) = &trace.requester {
            qps[at(step.qp)].windows.step(step, config, bins);
        }
        if let Some(pick) = &trace.sprayer {
            qps[at(pick.qp)].evs.pick(pick, bins);
            bins.each(
                Group::Limit,
                [
                    ("last_slot", at(pick.qp) + 1 == config.qps),
                    ("last_ev", usize::from(pick.ev) + 1 == config.evs),
                ],
            );
        }
        if let Some(score) = &trace.path_scorer {
            qps[at(score.qp)].evs.score(score, bins);
        }
        let step = trace.requester.map(|it| (it.qp, kind_of_step(it.action)));
        if let Some((slot, kind)) = step.or(trace.nack.map(|it| (it.qp, "feedback")))
            && let Some((before, at)) = qps[at(slot)].step.replace((kind, cycle))
            && cycle - at == REQUESTER_STEP_CYCLES
        {
            bins.cross(Group::BackToBack, before, kind);
        }
    }
}

fn sample_command(command: Command, engines: [(&str, Option<u16>); 3], bins: &mut Bins) {
    let name = match command.operation {
        Operation::QpReset => "reset",
        Operation::QpError => "error",
        Operation::QpUpdate => "update",
        _ => return,
    };
    for (engine, _) in engines.into_iter().filter(|it| it.1 == Some(command.index)) {
        bins.cross(Group::CommandMeets, name, engine);
    }
}

fn sample_codes(trace: &Trace, bins: &mut Bins) {
    let codes = [
        (Group::RxVerdict, trace.rx_parser.map(|it| it.verdict)),
        (Group::Request, trace.responder.map(|it| it.verdict)),
        (Group::Reply, trace.reorder_buffer.map(|it| it.action)),
        (Group::NackSent, trace.stub.map(|it| it.reason)),
        (Group::NackTaken, trace.nack.map(|it| it.verdict)),
        (Group::Requester, trace.requester.map(|it| it.action)),
        (Group::Spray, trace.sprayer.map(|it| it.action)),
        (Group::Score, trace.path_scorer.map(|it| it.action)),
        (Group::Congestion, trace.congestion.map(|it| it.action)),
        (Group::Endpoint, trace.endpoint.map(|it| it.action)),
    ];
    for (group, code) in codes {
        if let Some(code) = code {
            bins.hit(group, code);
        }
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
