//! Watches one NIC, and hands each event to the checks of its QP.

use mrc_model::ports::{SprayerTrace, Trace};
use mrc_model::{Config, Inputs, Outputs};
use mrc_registers::*;
use mrc_wire::{Entropy, Frame, Psn};

use crate::Violation;
use crate::accesses::{self, Accesses};
use crate::arrivals::Arrivals;
use crate::commands::Commands;
use crate::departures::{Departures, Pick};
use crate::headers::Addressing;
use crate::parsing::Addressee;
use crate::paths::{PathContext, Paths};
use crate::profiles::Profiles;
use crate::registers::{Command, Registers, Stage, Write};
use crate::requester::{Requester, Step};
use crate::responder::Responder;
use crate::routes::{Port, Route};
use crate::violation::{Checked, broken, of_slot};
use crate::work::{self, Posts};

/// The cycles from the start of a requester's step to its trace.
const REQUESTER_STEP_CYCLES: u64 = 6;

#[derive(Default)]
struct Qp {
    /// How often the slot has been reset.
    generation: u64,
    route: Option<Route>,
    paths: Paths,
    requester: Option<Requester>,
    responder: Option<Responder>,
}

/// Checks the properties of one NIC, from its reset on.
pub struct Properties {
    config: Config,
    registers: Registers,
    accesses: Accesses,
    commands: Commands,
    posts: Posts,
    ports: Vec<Port>,
    profiles: Profiles,
    arrivals: Arrivals,
    departures: Departures,
    /// The slots that exist.
    qps: Vec<Qp>,
    /// The command in progress has made a requester or a responder, which a refusal must undo.
    is_connecting: bool,
    /// The ports that a driver has ever tried to deny.
    denied_ports: u8,
    may_lack_ports: bool,
    scores: u64,
    /// The latest cycle with a trace of the requester, or of a block that it can wait for.
    busy_in: u64,
}

impl Properties {
    /// Starts on a NIC that has just left reset.
    pub fn new(config: &Config) -> Self {
        Self {
            config: *config,
            registers: Registers::new(),
            accesses: Accesses::new(),
            commands: Commands::new(config),
            posts: Posts::default(),
            ports: vec![Port::default(); config.planes],
            profiles: Profiles::new(config),
            arrivals: Arrivals::default(),
            departures: Departures::default(),
            qps: Vec::new(),
            is_connecting: false,
            denied_ports: 0,
            may_lack_ports: false,
            scores: 0,
            busy_in: 0,
        }
    }

    /// Takes the next frame for the RX port, before its first beat.
    pub fn deliver(&mut self, bytes: &[u8], has_bad_fcs: bool) {
        self.arrivals.deliver(bytes, has_bad_fcs, &self.registers);
    }

    /// Checks a frame that has left the TX port.
    pub fn sent(&mut self, plane: u8, bytes: &[u8]) -> Result<(), Box<Violation>> {
        let Ok(Frame { headers: sent, .. }) = &Frame::parse(bytes) else {
            broken!(Frames, "sends a frame that is not MRC");
        };
        let Some(pick) = self.departures.left(sent, plane, self.config.planes)? else {
            return Ok(());
        };
        if let Some(addressing) = &pick.addressing {
            of_slot(pick.slot, addressing.check(sent, &self.registers))?;
        }
        let qp = self.qps.get_mut(usize::from(pick.slot));
        let Some(Qp {
            paths,
            requester: Some(requester),
            ..
        }) = qp.filter(|it| it.generation == pick.generation && pick.action == SprayAction::Data)
        else {
            return Ok(());
        };
        of_slot(
            pick.slot,
            paths
                .left(&pick, sent)
                .and_then(|()| requester.left(sent, pick.ev)),
        )
    }

    /// Checks one cycle. A quiet cycle may be left out.
    #[inline]
    pub fn step(
        &mut self,
        cycle: u64,
        inputs: &Inputs,
        outputs: &Outputs,
    ) -> Result<(), Box<Violation>> {
        self.may_lack_ports |= inputs.port_up & !self.denied_ports == 0;
        let trace = &outputs.trace;
        if *trace != Trace::default() {
            self.decide(cycle, trace)?;
        }
        if let Some(work) = inputs.work.filter(|_| outputs.work_ready) {
            self.posts.posted(work, &self.commands);
        }
        if let Some(result) = outputs.result.filter(|_| inputs.result_ready) {
            let slot = self.registers.slot_of(result.qpn);
            self.posts.answered(result, slot, &self.commands)?;
        }
        outputs.event.iter().try_for_each(work::check_event)?;
        if !self.registers.is_idle(inputs)
            && let Some(write) = self.registers.sample(inputs, outputs)
        {
            self.write(cycle, write)?;
        }
        if inputs.ar.is_some() || outputs.r.is_some() {
            (self.accesses).read(cycle, (inputs, outputs), &self.registers, &self.commands)?;
        }
        Ok(())
    }

    fn decide(&mut self, cycle: u64, trace: &Trace) -> Checked {
        self.accesses.count(trace);
        self.receive(trace)?;
        self.spray(cycle, trace)?;
        if trace.requester.is_some() || trace.nack.is_some() || trace.congestion.is_some() {
            self.request(cycle, trace)?;
        }
        Ok(())
    }

    fn receive(&mut self, trace: &Trace) -> Checked {
        if let Some(parsed) = &trace.rx_parser {
            let slot = self.registers.slot_of(parsed.qpn);
            let qp = self.qps.get(slot);
            let addressee = match qp.map(|it| &it.route) {
                _ if self.commands.edition().is_none() => Addressee::Unsure,
                None => Addressee::NoSlot,
                Some(None) => Addressee::NoPeer,
                Some(Some(route)) => Addressee::Peer(route.peer_ip),
            };
            let has_started = |qp: &&Qp| qp.requester.as_ref().is_some_and(|it| it.has_started);
            let generation = qp.filter(has_started).map(|it| it.generation);
            (self.arrivals).parsed(parsed, (slot as u16, addressee), generation)?;
        }
        if let Some(reply) = &trace.reorder_buffer
            && let Some(responder) = self.responder(reply.qp)
        {
            of_slot(reply.qp, responder.replied(reply))?;
        }
        if let Some(judged) = &trace.responder {
            let (slot, psn) = (judged.qp, Psn::new(judged.psn));
            let request = self.arrivals.take_request(slot, psn)?;
            if let Some((responder, verdict)) = self
                .responder(slot)
                .zip(RequestVerdict::from_code(judged.verdict))
            {
                let reason = trace.stub.and_then(|it| StubReason::from_code(it.reason));
                of_slot(slot, responder.judged(verdict, psn, request))?;
                of_slot(slot, responder.check_nack(verdict, request, reason))?;
            }
        }
        if trace
            .stub
            .is_some_and(|it| Some((it.qp, it.psn)) != trace.responder.map(|it| (it.qp, it.psn)))
        {
            broken!(Responder, "sends a NACK for no request");
        }
        Ok(())
    }

    fn responder(&mut self, slot: u16) -> Option<&mut Responder> {
        self.qps.get_mut(usize::from(slot))?.responder.as_mut()
    }

    fn spray(&mut self, cycle: u64, trace: &Trace) -> Checked {
        if let Some(pick) = trace.sprayer.and_then(|it| self.pick(&it)) {
            self.departures.picked(Some(pick));
        }
        if (trace.endpoint).is_some_and(|it| it.action == EndpointAction::AnsweredDirectly as u8) {
            self.departures.picked(None);
        }
        if let Some(outer) = &trace.srv6_insert {
            self.departures.encapsulated(outer)?;
        }
        let (scores, profiles) = (self.scores, &self.profiles);
        let at = PathContext {
            cycle,
            scores,
            profiles,
        };
        if let Some(score) = &trace.path_scorer
            && let Some(qp) = self.qps.get_mut(usize::from(score.qp))
        {
            (self.scores, self.busy_in) = (scores + 1, cycle);
            of_slot(score.qp, qp.paths.scored(score, at))?;
        }
        if let Some(spray) = &trace.sprayer
            && let Some(qp) = self.qps.get_mut(usize::from(spray.qp))
        {
            let may_be_resend = qp.requester.as_ref().is_none_or(|it| it.staged_resends > 0);
            of_slot(spray.qp, qp.paths.sprayed(spray, may_be_resend, at))?;
        }
        Ok(())
    }

    /// The frame that a step of the sprayer sends, if it sends one.
    fn pick(&self, spray: &SprayerTrace) -> Option<Pick> {
        use SprayAction::*;
        let action = SprayAction::from_code(spray.action)
            .filter(|it| matches!(it, Data | Control | Probe | Scout))?;
        let (qp, ev) = (self.qps.get(usize::from(spray.qp))?, usize::from(spray.ev));
        let planes = self.config.planes;
        let route = self.commands.edition().and(qp.route);
        Some(Pick {
            action,
            slot: spray.qp,
            generation: qp.generation,
            ev: spray.ev,
            entropy: Entropy::new(spray.entropy),
            edition: self.profiles.edition(),
            addressing: route.map(|route| Addressing {
                eth: self.ports[ev % planes].addresses(&route, &self.registers),
                ev: self.profiles.values(qp.paths.profile, ev),
                route,
                planes,
            }),
        })
    }

    fn request(&mut self, cycle: u64, trace: &Trace) -> Checked {
        use RequesterAction::{Ack, Ignored, Nak, Sack};
        if let Some(step) = &trace.requester {
            let action = RequesterAction::from_code(step.action);
            let is_feedback = matches!(action, Some(Sack | Ack | Nak | Ignored));
            let feedback = is_feedback
                .then(|| self.arrivals.take_feedback(step.qp))
                .transpose()?;
            let generation = self.qps.get(usize::from(step.qp)).map(|it| it.generation);
            self.with_requester(cycle, step.qp, |requester, context| {
                let binding = feedback.as_ref().filter(|it| it.generation == generation);
                if let (Some(Ignored), Some(feedback)) = (action, binding) {
                    requester.ignore(feedback);
                }
                requester.step(step, feedback.as_ref(), context)
            })?;
        }
        if let Some(nack) = &trace.nack
            && let Some(verdict) = NackVerdict::from_code(nack.verdict)
        {
            let feedback = self.arrivals.take_feedback(nack.qp)?;
            self.with_requester(cycle, nack.qp, |requester, context| {
                requester.take_nack(verdict, &feedback, context)
            })?;
        }
        if let Some(sample) = &trace.congestion {
            self.with_requester(cycle, sample.qp, |requester, context| {
                (requester.congestion.as_mut())
                    .map_or(Ok(()), |it| it.sampled(sample, cycle, context.clock))
            })?;
        }
        self.busy_in = cycle;
        Ok(())
    }

    fn with_requester(
        &mut self,
        cycle: u64,
        slot: u16,
        check: impl FnOnce(&mut Requester, &mut Step<'_>) -> Checked,
    ) -> Checked {
        let (clock, slots) = (self.registers.clock, self.qps.len() as u64);
        let Some(Qp {
            paths,
            requester: Some(requester),
            ..
        }) = self.qps.get_mut(usize::from(slot))
        else {
            return Ok(());
        };
        let (scores, profiles) = (self.scores, &self.profiles);
        let mut step = Step {
            now: clock.tick_of(cycle.saturating_sub(REQUESTER_STEP_CYCLES)),
            clock,
            idle_cycles: cycle - self.busy_in,
            slots,
            may_lack_ports: self.may_lack_ports,
            paths,
            at: PathContext {
                cycle,
                scores,
                profiles,
            },
        };
        of_slot(slot, check(requester, &mut step))
    }

    fn write(&mut self, cycle: u64, write: Write) -> Checked {
        let is_allowed = accesses::is_allowed(&write, &self.registers);
        if is_allowed && write.address == map::COMMAND.at {
            (self.commands).take(write.data, write.stage, &self.registers)?;
            write
                .command()
                .into_iter()
                .for_each(|it| self.command(cycle, it));
            return Ok(());
        }
        accesses::check_write(&write, is_allowed)?;
        if write.stage == Stage::Done {
            self.registers.store(cycle, write);
        }
        Ok(())
    }

    /// A block may act on a QP before the command that connects it is answered. So a QP is followed
    /// from when that is written, and until its reset is answered.
    fn command(&mut self, cycle: u64, command: Command) {
        use {Operation::*, Stage::*};
        let (registers, slot) = (&self.registers, usize::from(command.index));
        self.profiles.command(cycle, command, registers);
        match (command.operation, command.stage) {
            (PortDeny, Written) => self.denied_ports |= registers.get(map::DENIED_PORTS) as u8,
            (PortSet, Done) => self.ports[slot] = Port::new(registers),
            (QpReset, Done) if slot == self.qps.len() => self.qps.push(Qp::default()),
            _ => {}
        }
        let Some(qp) = self.qps.get_mut(slot) else {
            return;
        };
        let (window, now) = (self.config.window, registers.clock.tick_of(cycle));
        let was_connecting = std::mem::take(&mut self.is_connecting);
        match (command.operation, command.stage) {
            (QpReset, Done) => {
                let generation = qp.generation + 1;
                *qp = Qp {
                    generation,
                    ..Qp::default()
                };
            }
            (QpInit, Done) => qp.paths = Paths::new(registers),
            (QpRtr, Written) if qp.responder.is_none() => {
                qp.responder = Some(Responder::new(registers, window));
                self.is_connecting = true;
            }
            (QpRts, Written) if qp.requester.is_none() => {
                qp.requester = Some(Requester::new(registers, window, now));
                self.is_connecting = true;
            }
            (QpRtr, Done) => qp.route = Some(Route::new(command.index, registers)),
            (QpRtr, Refused) if was_connecting => qp.responder = None,
            (QpRts, Refused) if was_connecting => qp.requester = None,
            (QpRts, Done) => {
                let congestion = qp.requester.iter_mut().flat_map(|it| &mut it.congestion);
                congestion.for_each(|it| it.start(now));
            }
            (QpUpdate, stage) => qp
                .responder
                .iter_mut()
                .for_each(|it| it.update(stage, registers)),
            _ => {}
        }
    }
}
