//! What the sprayer's engine keeps between steps: for each QP, for the prober and for the endpoint.

use mrc_protocol::endpoint::Announcer;
use mrc_protocol::path_scorer::PathScorer;
use mrc_protocol::profile::{EntropyFormat, Profile};
use mrc_protocol::{Plane, Set, sprayer as protocol};
use mrc_registers::{Envelope, QpState};

use crate::blocks::Shared;
use crate::messages::{QpId, Route, Slot, SpraySettings};
use crate::parts::Cycle;
use crate::queues::Queues;

/// Cycles in a step of the sprayer's engine.
pub const STEP: Cycle = 4;

/// The cycle in which a step that begins now makes its pushes.
pub fn step_end_cycle(shared: &Shared) -> Cycle {
    shared.clock.cycle + STEP - 1
}

#[derive(Clone, Debug)]
pub struct Qp {
    pub id: QpId,
    pub state: QpState,
    pub spraying: SpraySettings,
    pub scorer: PathScorer,
    pub rotation: protocol::Sprayer,
    /// The requester has been told that no EV is usable.
    pub waiting_for_path: bool,
    pub route: Route,
}

impl Qp {
    pub fn new(id: QpId, state: QpState, spraying: SpraySettings) -> Self {
        Self {
            id,
            state,
            spraying,
            scorer: PathScorer::new(spraying.scoring),
            rotation: protocol::Sprayer::new(spraying.seed),
            waiting_for_path: false,
            route: Route::default(),
        }
    }

    pub fn is_connected(&self) -> bool {
        matches!(self.state, QpState::Rtr | QpState::Rts)
    }

    pub fn profile<'a>(&self, profiles: &'a [Profile]) -> &'a Profile {
        &profiles[usize::from(self.spraying.profile)]
    }

    pub fn entropy_format(&self) -> EntropyFormat {
        EntropyFormat {
            has_flow_label: self.route.envelope != Envelope::Ipv4,
            order: self.route.entropy_order,
        }
    }
}

/// The queue whose head is the current frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrameQueue {
    Reply,
    Ack,
    Endpoint,
    Data,
}

/// What the prober has left to do for its current slot.
#[derive(Clone, Copy, Debug)]
pub enum ProberTask {
    /// A round of probes, which has reached this plane and row.
    Round(Plane, u8),
    /// One reverse-path probe, on this plane.
    ReverseProbe(Plane),
}

#[derive(Clone, Debug, Default)]
pub struct Prober {
    pub slot: Slot,
    /// The one plane in which this pass over the slots looks for paths.
    pub watched_plane: u8,
    /// A tick has called for a visit.
    pub woken: bool,
    pub task: Option<ProberTask>,
}

impl Prober {
    pub fn is_awake(&self) -> bool {
        self.woken || self.task.is_some()
    }
}

/// The next step of the endpoint block's job.
#[derive(Clone, Copy, Debug)]
pub enum EndpointJob {
    /// Sends a port status update to this slot's peer.
    Announce(Slot),
    /// Sees whether this slot's peer sent the request at the head of the queue.
    Scan { slot: Slot, answered: bool },
    /// Answers a request that matched no QP, on the plane by which it came.
    AnswerDirectly(Plane),
}

#[derive(Clone, Debug)]
pub struct Endpoint {
    pub announcer: Announcer,
    pub announcement_is_wanted: bool,
    pub job: Option<EndpointJob>,
}

impl Endpoint {
    pub fn new(planes: u8) -> Self {
        Self {
            announcer: Announcer::new(planes),
            announcement_is_wanted: false,
            job: None,
        }
    }

    #[inline]
    pub fn has_work(&self, cycle: Cycle, queues: &Queues) -> bool {
        self.job.is_some() || self.announcement_is_wanted || queues.endpoint.has_entry(cycle)
    }

    pub fn tick(&mut self, up: Set, shared: &Shared) {
        let period = shared.settings.port_status_period;
        self.announcement_is_wanted |= self.announcer.poll(up, period, shared.clock.now);
    }
}
