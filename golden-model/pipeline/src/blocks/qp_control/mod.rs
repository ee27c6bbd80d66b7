//! Owns each slot's state and generation, and turns commands and reports into work for the engines.

mod operands;

use mrc_protocol::generator::Generator;
use mrc_protocol::regions::{Domain, KeyCollision};
use mrc_registers::{Code, CommandStatus, EventKind, Operation, QpState, map};

use super::registers::RegisterFile;
use super::{Registers, Shared};
use crate::event_queue::ALL_BLOCKS;
use crate::messages::{Command, Report, Slot};
use crate::parts::{Cycle, RoundRobin};
use crate::ports::Event;
use crate::queues::{Accesses, Queues, Recipient, Reports};
use operands::Operands;

/// Cycles from the last engine's taking a command to the end of its job.
const SETTLING: Cycle = 6;
/// The fewest cycles from the revoking of a region to the end of its job.
const MIN_DRAINING: Cycle = 4;

#[derive(Clone, Copy, Debug)]
enum Job {
    Report(Report),
    /// The word written to `COMMAND`.
    Command(u32),
}

#[derive(Clone, Copy, Debug)]
enum Phase {
    Idle,
    Deciding(Job),
    AwaitingEngines(Job),
    /// A region has been revoked, and the host has yet to answer all that was `granted` before.
    Draining {
        job: Job,
        granted: Accesses,
        earliest_end: Cycle,
    },
    /// The host has answered all that was granted, and the job ends in this cycle.
    Drained(Job, Cycle),
}

/// What is left of a job once it is decided.
enum Remainder {
    Nothing,
    /// A command for the engines, with its slot or profile.
    Offer(u16, Command),
    Drain,
}

#[derive(Clone, Copy, Debug)]
struct Qp {
    state: QpState,
    generation: u8,
}

#[derive(Clone, Debug)]
pub struct QpControl {
    phase: Phase,
    arbiter: RoundRobin,
    qps: Vec<Qp>,
}

impl QpControl {
    pub fn new() -> Self {
        Self {
            phase: Phase::Idle,
            arbiter: RoundRobin::default(),
            qps: Vec::new(),
        }
    }

    #[inline(never)]
    pub fn step(&mut self, shared: &mut Shared, queues: &mut Queues, registers: &mut Registers) {
        let cycle = shared.clock.cycle;
        if !matches!(self.phase, Phase::Idle) {
            queues.wakeups.wake(cycle + 1, ALL_BLOCKS);
        }
        match self.phase {
            Phase::Idle => {
                let report = self.next_report(cycle, queues).map(Job::Report);
                if let Some(job) = report.or_else(|| registers.command(cycle).map(Job::Command)) {
                    self.phase = Phase::Deciding(job);
                    queues.wakeups.wake(cycle + 1, ALL_BLOCKS);
                }
            }
            Phase::Deciding(job) => self.decide(job, shared, queues, registers),
            Phase::AwaitingEngines(job) => {
                if queues
                    .command
                    .taken_in()
                    .is_some_and(|taken| taken + SETTLING == cycle)
                {
                    shared.qp_limit = self.qps.len() as Slot;
                    self.end(job, CommandStatus::Ok, cycle, registers);
                }
            }
            Phase::Draining {
                job,
                granted,
                earliest_end,
            } => {
                let answered = queues.answered;
                if answered.reads >= granted.reads && answered.writes >= granted.writes {
                    self.phase = Phase::Drained(job, earliest_end.max(cycle + 1));
                }
            }
            Phase::Drained(job, end) if end == cycle => {
                self.end(job, CommandStatus::Ok, cycle, registers);
            }
            Phase::Drained(..) => {}
        }
    }

    #[inline]
    fn next_report(&mut self, cycle: Cycle, queues: &mut Queues) -> Option<Report> {
        let Reports {
            requester,
            responder,
            retirer,
        } = &mut queues.reports;
        let sources = [requester, responder, retirer];
        if !sources.iter().any(|source| source.has_entry(cycle))
            || !queues.qp_events.has_room(cycle)
        {
            return None;
        }
        let eligible = |index: usize| (index, sources[index].has_entry(cycle));
        let granted = self.arbiter.grant::<_, 3>(std::array::from_fn(eligible))?;
        sources[granted].pop(cycle)
    }

    fn decide(
        &mut self,
        job: Job,
        shared: &mut Shared,
        queues: &mut Queues,
        registers: &mut Registers,
    ) {
        let cycle = shared.clock.cycle;
        let decision = match job {
            Job::Report(report) => Ok(self.report(report, shared, queues)),
            Job::Command(word) => self.command(word, shared, registers.file_mut()),
        };
        match decision {
            Ok(Remainder::Offer(index, command)) => {
                queues
                    .command
                    .make(cycle + 1, index, command, recipients(&command));
                self.phase = Phase::AwaitingEngines(job);
            }
            Ok(Remainder::Drain) => {
                self.phase = Phase::Draining {
                    job,
                    granted: queues.granted,
                    earliest_end: cycle + MIN_DRAINING,
                };
            }
            Ok(Remainder::Nothing) => self.end(job, CommandStatus::Ok, cycle, registers),
            Err(status) => self.end(job, status, cycle, registers),
        }
    }

    fn end(&mut self, job: Job, status: CommandStatus, cycle: Cycle, registers: &mut Registers) {
        if let Job::Command(_) = job {
            registers.end_command(cycle, status);
        }
        self.phase = Phase::Idle;
    }

    fn report(&mut self, (id, kind): Report, shared: &Shared, queues: &mut Queues) -> Remainder {
        let qp = &mut self.qps[usize::from(id.slot)];
        if qp.generation != id.generation || matches!(qp.state, QpState::Reset | QpState::Error) {
            return Remainder::Nothing;
        }
        let event = Event {
            kind: kind as u8,
            qpn: shared.qpn(id.slot).get(),
            ..Event::default()
        };
        queues.qp_events.push(shared.clock.cycle, event);
        if kind == EventKind::PeerMprZero {
            return Remainder::Nothing;
        }
        qp.state = QpState::Error;
        Remainder::Offer(id.slot, Command::Error)
    }

    /// Carries out this block's part of a command.
    fn command(
        &mut self,
        word: u32,
        shared: &mut Shared,
        file: &mut RegisterFile,
    ) -> Result<Remainder, CommandStatus> {
        use Operation::*;
        let (operation, index) = self.admit(word, shared)?;
        let slot = usize::from(index);
        let operands = Operands {
            file,
            config: &shared.config,
        };
        let command = match operation {
            QpReset => {
                let generation = self
                    .qps
                    .get(slot)
                    .map_or(0, |qp| qp.generation.wrapping_add(1));
                Some(Command::Reset { generation })
            }
            QpInit => operands
                .spraying()
                .map(|spraying| Command::Init(spraying, Domain(file.get(map::QP_DOMAIN)))),
            QpRtr => operands
                .responder()
                .zip(operands.route())
                .map(|(settings, route)| Command::Rtr(settings, route)),
            QpRts => operands.requester().map(|sending| Command::Rts {
                generation: self.qps[slot].generation,
                sending,
                tuning: operands.tuning(),
            }),
            QpError => Some(Command::Error),
            QpUpdate => operands
                .mpr(map::QP_MPR_DEST)
                .zip(operands.flow_control())
                .map(|(mpr, flow_control)| Command::Update { mpr, flow_control }),
            EvQuery => operands.ev().map(Command::EvQuery),
            ProfileSet => operands
                .ev_count()
                .map(|ev_count| Command::ProfileSet { ev_count }),
            EvSet => operands.ev().map(|ev| Command::EvSet(ev, operands.path())),
            EvDeny | EvAllow => operands
                .ev()
                .map(|ev| Command::EvDeny(ev, operation == EvDeny)),
            ProfileFill => Some(Command::Generate(Generator::Fill(operands.path()))),
            ProfileAuto => Some(Command::Generate(Generator::Auto(operands.path()))),
            ProfileField => operands
                .field()
                .map(Generator::Field)
                .map(Command::Generate),
            PortDeny => operands.denied_ports().map(Command::PortDeny),
            PortSet => Some(Command::PortSet(operands.port_macs())),
            EvProbe => operands.ev().map(|ev| Command::EvProbe {
                ev,
                id: file.get(map::ENDPOINT_ID),
            }),
            QpQuery => {
                file.set(map::QP_STATE, self.qps[slot].state as u32);
                return Ok(Remainder::Nothing);
            }
            RegionSet => {
                let region = operands.region().ok_or(CommandStatus::BadOperand)?;
                return match shared.regions.set(region) {
                    Ok(None) => Ok(Remainder::Nothing),
                    Ok(Some(_)) => Ok(Remainder::Drain),
                    Err(KeyCollision) => Err(CommandStatus::KeyCollision),
                };
            }
            RegionClear => {
                let revoked = shared.regions.clear(file.get(map::REGION_KEY));
                return Ok(revoked.map_or(Remainder::Nothing, |_| Remainder::Drain));
            }
            _ => return Err(CommandStatus::BadCommand),
        };
        let command = command.ok_or(CommandStatus::BadOperand)?;
        self.change_state(slot, &command);
        Ok(Remainder::Offer(index, command))
    }

    /// Decodes a command word, and makes every check but those of the operands.
    fn admit(&self, word: u32, shared: &Shared) -> Result<(Operation, u16), CommandStatus> {
        use Operation::*;
        let ([code, reserved, ..], index) = (word.to_le_bytes(), (word >> 16) as u16);
        if !shared.settings.enabled {
            return Err(CommandStatus::Disabled);
        }
        let operation = Operation::from_code(code)
            .filter(|_| reserved == 0)
            .ok_or(CommandStatus::BadCommand)?;
        let limit = match operation {
            QpReset => (self.qps.len() + 1).min(shared.config.qps),
            ProfileSet | EvSet | EvDeny | EvAllow | ProfileFill | ProfileAuto | ProfileField => {
                shared.config.profiles
            }
            PortSet => shared.config.planes,
            PortDeny | RegionSet | RegionClear => 1,
            _ => self.qps.len(),
        };
        if usize::from(index) >= limit {
            return Err(CommandStatus::BadIndex);
        }
        let from: &[QpState] = match operation {
            QpInit => &[QpState::Reset],
            QpRtr => &[QpState::Init],
            QpRts => &[QpState::Rtr],
            QpError => &[QpState::Init, QpState::Rtr, QpState::Rts, QpState::Error],
            QpUpdate | EvProbe => &[QpState::Rtr, QpState::Rts],
            _ => return Ok((operation, index)),
        };
        let is_allowed = from.contains(&self.qps[usize::from(index)].state);
        is_allowed
            .then_some((operation, index))
            .ok_or(CommandStatus::BadState)
    }

    fn change_state(&mut self, slot: usize, command: &Command) {
        match *command {
            Command::Reset { generation } => {
                let cleared = Qp {
                    state: QpState::Reset,
                    generation,
                };
                self.qps.resize(self.qps.len().max(slot + 1), cleared);
                self.qps[slot] = cleared;
            }
            Command::Init(..) => self.qps[slot].state = QpState::Init,
            Command::Rtr(..) => self.qps[slot].state = QpState::Rtr,
            Command::Rts { .. } => self.qps[slot].state = QpState::Rts,
            Command::Error => self.qps[slot].state = QpState::Error,
            _ => {}
        }
    }
}

fn recipients(command: &Command) -> &'static [Recipient] {
    match command {
        Command::Reset { .. } | Command::Init(..) | Command::Error => &[
            Recipient::Requester,
            Recipient::Responder,
            Recipient::Sprayer,
        ],
        Command::Rtr(..) => &[Recipient::Responder, Recipient::Sprayer],
        Command::Rts { .. } => &[
            Recipient::Requester,
            Recipient::Sprayer,
            Recipient::Congestion,
        ],
        Command::Update { .. } => &[Recipient::Responder],
        Command::EvQuery(_)
        | Command::ProfileSet { .. }
        | Command::EvSet(..)
        | Command::EvDeny(..)
        | Command::Generate(_)
        | Command::PortDeny(_)
        | Command::PortSet(_)
        | Command::EvProbe { .. } => &[Recipient::Sprayer],
    }
}
