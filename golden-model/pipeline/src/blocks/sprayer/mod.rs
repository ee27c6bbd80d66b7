//! Chooses the next frame and its EV. The path scorer and the prober take turns in this engine.

mod frames;
mod ports;
mod prober;

use mrc_protocol::Ev;
use mrc_protocol::path_scorer::PathScorer;
use mrc_protocol::profile::{EntropyFormat, Grid, Profile};
use mrc_protocol::sprayer::{self as protocol, ReplySprayer, Search};
use mrc_registers::{Envelope, QpState, SprayAction};
use mrc_wire::Entropy;

use super::Shared;
use super::path_scorer::EvEvents;
use crate::messages::{Command, Content, Departure, Frame, QpId, Route, Slot, Spraying};
use crate::parts::{Cycle, RoundRobin};
use crate::ports::SprayerTrace;
use crate::queues::{Queues, Taker};
use crate::{Config, Inputs};
use frames::AtHand;
use ports::Ports;
use prober::Prober;

const STEP: Cycle = 4;

/// The cycle in which a step that begins now makes its pushes.
pub(super) fn last_cycle(shared: &Shared) -> Cycle {
    shared.clock.cycle + STEP - 1
}

#[derive(Clone, Copy, Debug)]
enum Source {
    Command,
    Score,
    Frame(AtHand),
    Prober,
}

#[derive(Clone, Debug)]
pub(super) struct Qp {
    pub id: QpId,
    pub state: QpState,
    pub spraying: Spraying,
    pub scorer: PathScorer,
    rotation: protocol::Sprayer,
    route: Route,
}

impl Qp {
    fn new(id: QpId, state: QpState, spraying: Spraying) -> Self {
        Self {
            id,
            state,
            spraying,
            scorer: PathScorer::new(spraying.scoring),
            rotation: protocol::Sprayer::new(spraying.seed),
            route: Route::default(),
        }
    }

    pub fn profile<'a>(&self, profiles: &'a [Profile]) -> &'a Profile {
        &profiles[usize::from(self.spraying.profile)]
    }

    pub fn entropy_format(&self, shared: &Shared) -> EntropyFormat {
        EntropyFormat {
            has_flow_label: self.route.envelope != Envelope::Ipv4,
            order: shared.settings.entropy_order,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Sprayer {
    idle_from: Cycle,
    arbiter: RoundRobin,
    grid: Grid,
    ports: Ports,
    profiles: Vec<Profile>,
    qps: Vec<Qp>,
    data_search: Search,
    reply_search: Search,
    reply_sprayer: ReplySprayer,
    /// The reply on which a step has begun.
    begun: Option<AtHand>,
    prober: Prober,
    events: EvEvents,
}

impl Sprayer {
    pub fn new(config: &Config) -> Self {
        let grid = Grid::new(config.planes, config.evs);
        Self {
            idle_from: 0,
            arbiter: RoundRobin::default(),
            grid,
            ports: Ports::default(),
            profiles: vec![Profile::new(grid); config.profiles],
            qps: Vec::new(),
            data_search: Search::default(),
            reply_search: Search::default(),
            reply_sprayer: ReplySprayer::default(),
            begun: None,
            prober: Prober::default(),
            events: EvEvents::default(),
        }
    }

    #[inline]
    pub fn step(&mut self, shared: &Shared, queues: &mut Queues, inputs: &Inputs) {
        let cycle = shared.clock.cycle;
        if self.idle_from <= cycle
            && self.has_work(cycle, queues)
            && let Some(source) = self.arbitrate(shared, queues)
        {
            self.idle_from = cycle + STEP;
            match source {
                Source::Command => self.command(shared, queues),
                Source::Score => self.score(shared, queues),
                Source::Frame(AtHand::Data) => self.data(shared, queues),
                Source::Frame(reply) => self.reply(reply, shared, queues),
                Source::Prober => self.probe(shared, queues),
            }
        }
        if shared.clock.is_tick() && shared.qp_limit > 0 {
            self.prober.wake();
        }
        self.ports.end_cycle(shared, inputs);
    }

    /// A quick look, which spares an idle cycle the arbitration.
    #[inline]
    fn has_work(&self, cycle: Cycle, queues: &Queues) -> bool {
        self.at_hand(cycle, queues).is_some()
            || queues.scores.has_entry(cycle)
            || self.prober.is_awake()
            || queues.command.waiting(cycle, Taker::Sprayer).is_some()
    }

    fn arbitrate(&mut self, shared: &Shared, queues: &Queues) -> Option<Source> {
        let cycle = shared.clock.cycle;
        let frame = self
            .at_hand(cycle, queues)
            .filter(|&frame| self.can_proceed(frame, shared, queues));
        self.arbiter.grant([
            (
                Some(Source::Command),
                queues.command.waiting(cycle, Taker::Sprayer).is_some(),
            ),
            (Some(Source::Score), queues.scores.has_entry(cycle)),
            (frame.map(Source::Frame), frame.is_some()),
            (Some(Source::Prober), self.can_probe(shared, queues)),
        ])?
    }

    fn command(&mut self, shared: &Shared, queues: &mut Queues) {
        let (slot, command) = queues.command.take(shared.clock.cycle, Taker::Sprayer);
        let index = usize::from(slot);
        match command {
            Command::Reset { generation } => {
                let cleared = Qp::new(
                    QpId { slot, generation },
                    QpState::Reset,
                    Spraying::default(),
                );
                match self.qps.get_mut(index) {
                    Some(qp) => *qp = cleared,
                    None => self.qps.push(cleared),
                }
            }
            Command::Init(spraying) => {
                self.qps[index] = Qp::new(self.qps[index].id, QpState::Init, spraying)
            }
            Command::Rtr(_, route) => {
                self.qps[index].state = QpState::Rtr;
                self.qps[index].route = route;
            }
            Command::Rts(_) => self.qps[index].state = QpState::Rts,
            Command::Error => self.qps[index].state = QpState::Error,
            Command::ProfileSet { ev_count } => self.profiles[index].resize(ev_count),
            Command::EvSet(ev, path) => self.profiles[index].set_path(ev, path),
            Command::EvDeny(ev, denied) => self.profiles[index].set_denied(ev, denied),
            Command::EvQuery(ev) => {
                let qp = &self.qps[index];
                let state = qp.scorer.state(qp.profile(&self.profiles), ev);
                queues
                    .ev_status
                    .push(last_cycle(shared), (state, qp.scorer.score(ev)));
            }
            Command::SetMpr(_) => {}
        }
    }

    fn score(&mut self, shared: &Shared, queues: &mut Queues) {
        if let Some((id, score)) = queues.scores.pop(shared.clock.cycle)
            && let qp = &mut self.qps[usize::from(id.slot)]
            && qp.id == id
        {
            super::path_scorer::score(qp, score, &self.profiles, &mut self.events, shared, queues);
        }
    }

    /// Pushes a frame, and returns the entropy that it will have.
    fn send(
        &mut self,
        slot: Slot,
        ev: Ev,
        content: Content,
        shared: &Shared,
        queues: &mut Queues,
    ) -> Entropy {
        let qp = &self.qps[usize::from(slot)];
        let (path, plane) = (qp.profile(&self.profiles).path(ev), self.grid.plane(ev));
        let frame = Frame {
            slot,
            route: qp.route,
            path,
            plane,
            content,
        };
        queues
            .frames
            .push(last_cycle(shared), Departure::Frame(frame));
        self.ports.push(last_cycle(shared), plane);
        let action = match content {
            Content::Data(_) => SprayAction::Data,
            Content::Reply(_) => SprayAction::Control,
            Content::Probe(_) => SprayAction::Probe,
        };
        self.trace(action, slot, Some(ev), shared, queues)
    }

    /// Returns the entropy that it traces.
    fn trace(
        &self,
        action: SprayAction,
        slot: Slot,
        ev: Option<Ev>,
        shared: &Shared,
        queues: &mut Queues,
    ) -> Entropy {
        let qp = &self.qps[usize::from(slot)];
        let path = ev.map(|ev| qp.profile(&self.profiles).path(ev));
        let entropy = path.unwrap_or_default().entropy(qp.entropy_format(shared));
        queues.trace.at(last_cycle(shared)).sprayer = Some(SprayerTrace {
            action: action as u8,
            qp: slot,
            ev: ev.unwrap_or_default().0,
            entropy: entropy.get(),
        });
        entropy
    }
}
