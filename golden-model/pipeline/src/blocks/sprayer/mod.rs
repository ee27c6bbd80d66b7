//! Chooses the next frame and its EV. The path scorer, the prober and the endpoint block share this
//! engine, one step at a time.

mod endpoint;
mod frames;
mod ports;
mod prober;
mod skipping;
pub(super) mod state;
mod state_trace;

use mrc_protocol::profile::{EvLayout, MAX_PLANES, Profile};
use mrc_protocol::random::Random;
use mrc_protocol::sprayer::Search;
use mrc_protocol::{Ev, Plane};
use mrc_registers::{QpState, SprayAction};
use mrc_wire::Mac;

use super::Shared;
use super::path_scorer::{ActiveEvCount, EvEvents};
use crate::event_queue::*;
use crate::messages::{Command, Content, Departure, Frame, PortMacs, QpId, Slot, SpraySettings};
use crate::parts::{Cycle, RoundRobin};
use crate::ports::SprayerTrace;
use crate::queues::{Queues, Recipient};
use crate::{Config, Inputs};
use ports::Ports;
use state::{Endpoint, FrameQueue, Prober, Qp, STEP, step_end_cycle};

#[derive(Clone, Copy, Debug)]
enum Source {
    Command,
    Score,
    Prober,
    Frame(FrameQueue),
    Endpoint,
}

impl Source {
    /// The blocks to wake after this source's step, as it may push or pop their queues.
    fn blocks_to_wake(self) -> Blocks {
        match self {
            Self::Score | Self::Endpoint => HOST_PORT,
            Self::Frame(FrameQueue::Data) => REQUESTER | PAYLOAD_FETCH,
            Self::Frame(FrameQueue::Reply) => RESPONDER,
            Self::Frame(FrameQueue::Ack) => RETIRER,
            Self::Frame(FrameQueue::Endpoint) | Self::Command | Self::Prober => NO_BLOCKS,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Sprayer {
    idle_from: Cycle,
    arbiter: RoundRobin,
    layout: EvLayout,
    ports: Ports,
    port_macs: [PortMacs; MAX_PLANES],
    profiles: Vec<Profile>,
    qps: Vec<Qp>,
    data_search: Search,
    reply_search: Search,
    /// The random numbers for replies, reverse-path probes and generated profiles.
    random: Random,
    /// The next EV that the pending `Generate` command writes.
    next_generated_ev: Ev,
    /// The queue of the reply whose search for an EV is under way.
    current_reply: Option<FrameQueue>,
    active_ev_count: Option<ActiveEvCount>,
    prober: Prober,
    endpoint: Endpoint,
    events: EvEvents,
}

impl Sprayer {
    pub fn new(config: &Config) -> Self {
        let layout = EvLayout::new(config.planes, config.evs);
        Self {
            idle_from: 0,
            arbiter: RoundRobin::default(),
            layout,
            ports: Ports::default(),
            port_macs: Default::default(),
            profiles: vec![Profile::new(layout); config.profiles],
            qps: Vec::new(),
            data_search: Search::default(),
            reply_search: Search::default(),
            random: Random::new(1),
            next_generated_ev: Ev(0),
            current_reply: None,
            active_ev_count: None,
            prober: Prober::default(),
            endpoint: Endpoint::new(layout.planes()),
            events: EvEvents::default(),
        }
    }

    /// Follows the MACs' link state and credits. Runs in every cycle, after any step.
    #[inline]
    pub fn watch_ports(&mut self, shared: &Shared, queues: &mut Queues, inputs: &Inputs) {
        if self.ports.has_change(shared.clock.cycle, inputs) {
            self.ports.end_cycle(shared, inputs);
            queues.wakeups.wake(shared.clock.cycle + 1, SPRAYER);
        }
    }

    #[inline(never)]
    pub fn step(&mut self, shared: &Shared, queues: &mut Queues) {
        let cycle = shared.clock.cycle;
        if self.idle_from <= cycle
            && self.has_work(cycle, queues)
            && let Some(source) = self.arbitrate(shared, queues)
        {
            self.idle_from = cycle + STEP;
            queues
                .wakeups
                .wake(self.idle_from, SPRAYER | source.blocks_to_wake());
            let traced_step = self.traced_step(source, cycle, queues);
            match source {
                Source::Command => self.command(shared, queues),
                Source::Score => self.score(shared, queues),
                Source::Frame(FrameQueue::Data) => self.data(shared, queues),
                Source::Frame(reply) => self.reply(reply, shared, queues),
                Source::Prober => self.probe(shared, queues),
                Source::Endpoint => self.serve_endpoint(shared, queues),
            }
            if let Some(step) = traced_step {
                self.trace_state(step, shared, queues);
            }
        }
        if shared.clock.is_tick() {
            self.endpoint.tick(self.ports.planes(shared).up, shared);
            if shared.qp_limit > 0 {
                self.prober.woken = true;
            }
            queues.wakeups.wake(cycle + 1, SPRAYER);
        }
    }

    /// Whether any source has work: a quick test, which spares an idle cycle the arbitration.
    #[inline]
    fn has_work(&self, cycle: Cycle, queues: &Queues) -> bool {
        self.current_frame(cycle, queues).is_some()
            || self.has_score(cycle, queues)
            || self.prober.is_awake()
            || self.endpoint.has_work(cycle, queues)
            || queues.command.waiting(cycle, Recipient::Sprayer).is_some()
    }

    fn has_score(&self, cycle: Cycle, queues: &Queues) -> bool {
        queues.scores.has_entry(cycle) || self.active_ev_count.is_some()
    }

    fn arbitrate(&mut self, shared: &Shared, queues: &Queues) -> Option<Source> {
        let cycle = shared.clock.cycle;
        let frame = self
            .current_frame(cycle, queues)
            .filter(|&frame| self.can_proceed(frame, shared, queues));
        let command_waits = queues.command.waiting(cycle, Recipient::Sprayer).is_some();
        let probe_waits =
            command_waits && matches!(queues.command.peek(), (_, Command::EvProbe { .. }));
        let command = command_waits && (!probe_waits || queues.endpoint_frames.has_room(cycle));
        self.arbiter.grant([
            (Some(Source::Command), command),
            (Some(Source::Score), self.has_score(cycle, queues)),
            (Some(Source::Prober), self.can_probe(shared, queues)),
            (frame.map(Source::Frame), frame.is_some()),
            (
                Some(Source::Endpoint),
                !probe_waits && self.can_serve_endpoint(shared, queues),
            ),
        ])?
    }

    fn command(&mut self, shared: &Shared, queues: &mut Queues) {
        if let (profile, Command::Generate(generator)) = queues.command.peek() {
            let ev = self.next_generated_ev;
            generator.write(
                &mut self.profiles[usize::from(profile)],
                ev,
                &mut self.random,
            );
            self.next_generated_ev = Ev(((usize::from(ev.0) + 1) % shared.config.evs) as u8);
            // The command stays pending until its last EV is written.
            if self.next_generated_ev != Ev(0) {
                return;
            }
        }
        let (slot, command) = queues.command.take(shared.clock.cycle, Recipient::Sprayer);
        let index = usize::from(slot);
        match command {
            Command::Reset { generation } => {
                let cleared = Qp::new(
                    QpId { slot, generation },
                    QpState::Reset,
                    SpraySettings::default(),
                );
                match self.qps.get_mut(index) {
                    Some(qp) => *qp = cleared,
                    None => self.qps.push(cleared),
                }
            }
            Command::Init(spraying, _) => {
                self.qps[index] = Qp::new(self.qps[index].id, QpState::Init, spraying)
            }
            Command::Rtr(_, route) => {
                self.qps[index].state = QpState::Rtr;
                self.qps[index].route = route;
            }
            Command::Rts { .. } => {
                self.qps[index].state = QpState::Rts;
                self.qps[index].scorer.reverse.start(shared.clock.now);
            }
            Command::Error => self.qps[index].state = QpState::Error,
            Command::ProfileSet { ev_count } => self.profiles[index].resize(ev_count),
            Command::EvSet(ev, path) => self.profiles[index].set_path(ev, path),
            Command::EvDeny(ev, denied) => self.profiles[index].set_denied(ev, denied),
            Command::EvQuery(ev) => {
                let qp = &self.qps[index];
                let state = qp.scorer.queried_state(qp.profile(&self.profiles), ev);
                queues
                    .ev_status
                    .push(step_end_cycle(shared), (state, qp.scorer.score(ev)));
            }
            Command::PortDeny(planes) => self.ports.deny(step_end_cycle(shared), planes),
            Command::PortSet(macs) => self.port_macs[index] = macs,
            Command::EvProbe { ev, id } => self.send_ev_probe(slot, ev, id, shared, queues),
            Command::Generate(_) | Command::Update { .. } => {}
        }
    }

    fn score(&mut self, shared: &Shared, queues: &mut Queues) {
        let (profiles, events) = (&self.profiles, &mut self.events);
        let up = self.ports.planes(shared).up;
        if let Some(active_ev_count) = self.active_ev_count {
            self.active_ev_count =
                active_ev_count.step(&mut self.qps, up, profiles, events, shared, queues);
            return;
        }
        queues.wakeups.wake(shared.clock.cycle + 1, REQUESTER);
        if let Some((id, score)) = queues.scores.pop(shared.clock.cycle)
            && let qp = &mut self.qps[usize::from(id.slot)]
            && qp.id == id
        {
            self.active_ev_count =
                super::path_scorer::score(qp, score, up, profiles, events, shared, queues);
        }
    }

    /// Whether a step for a frame that only `plane` can take may begin.
    fn can_send_on(&self, plane: Plane, shared: &Shared, queues: &Queues) -> bool {
        queues.frames.has_room(shared.clock.cycle)
            && !self.ports.planes(shared).must_wait_for(plane)
    }

    /// Pushes a frame of a QP, and returns its UDP source port.
    fn send(
        &mut self,
        action: SprayAction,
        slot: Slot,
        ev: Ev,
        content: Content,
        shared: &Shared,
        queues: &mut Queues,
    ) -> u16 {
        let qp = &self.qps[usize::from(slot)];
        let (path, plane) = (qp.profile(&self.profiles).path(ev), self.layout.plane(ev));
        let next_hop = self.port_macs[usize::from(plane.0)].next_hop;
        let frame = Frame {
            slot,
            source_mac: self.source_mac(plane, shared),
            next_hop: next_hop.unwrap_or(qp.route.peer_mac),
            route: qp.route,
            path,
            plane,
            content,
        };
        self.depart(frame, shared, queues);
        self.trace(action, slot, Some(ev), shared, queues);
        path.udp_port
    }

    fn source_mac(&self, plane: Plane, shared: &Shared) -> Mac {
        let own = self.port_macs[usize::from(plane.0)].source;
        own.unwrap_or(shared.settings.mac)
    }

    fn depart(&mut self, frame: Frame, shared: &Shared, queues: &mut Queues) {
        self.ports.push(step_end_cycle(shared), frame.plane);
        queues
            .frames
            .push(step_end_cycle(shared), Departure::Frame(frame));
    }

    fn trace(
        &self,
        action: SprayAction,
        slot: Slot,
        ev: Option<Ev>,
        shared: &Shared,
        queues: &mut Queues,
    ) {
        let qp = &self.qps[usize::from(slot)];
        let path = ev.map(|ev| qp.profile(&self.profiles).path(ev));
        let entropy = path.unwrap_or_default().entropy(qp.entropy_format());
        queues.trace.at(step_end_cycle(shared)).sprayer = Some(SprayerTrace {
            action: action as u8,
            qp: slot,
            ev: ev.unwrap_or_default().0,
            entropy: entropy.get(),
        });
    }
}
