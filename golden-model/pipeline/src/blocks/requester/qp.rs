//! What the requester's scheduler keeps for each QP, and the kinds of step that it schedules.

use mrc_protocol::requester as protocol;

use crate::Config;
use crate::event_queue::*;
use crate::messages::{QpId, Slot};
use crate::parts::Cycle;

/// An input of the arbiter: a reason to run a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Source {
    Command,
    Feedback,
    Outcome,
    Post,
    List(List),
    TimerScan,
    Window,
}

impl Source {
    /// The blocks that sleep on the queue which this source's step pops, and on those which it may
    /// push.
    pub fn neighbours(self) -> (Blocks, Blocks) {
        match self {
            Self::Feedback | Self::List(List::LossScan) => (NO_BLOCKS, SPRAYER | CONGESTION),
            Self::Outcome => (SPRAYER, NO_BLOCKS),
            Self::Post => (HOST_PORT, HOST_PORT),
            Self::List(List::Send) => (NO_BLOCKS, PAYLOAD_FETCH),
            Self::List(List::Retire) => (NO_BLOCKS, HOST_PORT),
            Self::Window => (CONGESTION, NO_BLOCKS),
            Self::Command | Self::TimerScan => (NO_BLOCKS, NO_BLOCKS),
        }
    }
}

/// The sources, in the arbiter's order.
pub(super) const SOURCES: [Source; 9] = [
    Source::Command,
    Source::Feedback,
    Source::Outcome,
    Source::Post,
    Source::List(List::Send),
    Source::List(List::Retire),
    Source::List(List::LossScan),
    Source::TimerScan,
    Source::Window,
];

/// A queue of the slots that wait for one kind of step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum List {
    Send,
    Retire,
    LossScan,
}

#[derive(Clone, Debug)]
pub(super) struct Qp {
    pub protocol: protocol::Requester,
    pub id: QpId,
    /// The first cycle in which the QP's next step can begin.
    pub idle_from: Cycle,
    /// Whether the QP is on each [`List`].
    pub listed: [bool; 3],
    /// The cycle before which the QP's timer scans and loss scans find nothing.
    pub scans_idle_until: Cycle,
    /// The QP has had feedback since its last timer scan.
    pub has_new_feedback: bool,
    /// The QP's last turn to send was blocked, and so will the next be while the pool has this many
    /// free pages.
    pub blocked_at: Option<u32>,
}

impl Qp {
    pub fn new(slot: Slot, config: &Config) -> Self {
        Self {
            protocol: protocol::Requester::new(config.window, config.sends),
            id: QpId {
                slot,
                generation: 0,
            },
            idle_from: 0,
            listed: [false; 3],
            scans_idle_until: 0,
            has_new_feedback: false,
            blocked_at: None,
        }
    }
}
