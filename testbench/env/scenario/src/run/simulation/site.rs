//! What surrounds one host, and belongs to it alone during a turn.

use mrc_fabric::{NicPorts, Reservation};
use mrc_host::{Activity, Frame};
use mrc_model::ports::{Trace, Work};

use crate::counters::WireCounts;
use crate::run::abort::Abort;
use crate::run::application::Application;
use crate::run::hostile::HostileAgent;
use crate::run::resends::PacketEvent;
use crate::run::scoreboard::Post;

pub(super) struct Site {
    pub host_index: usize,
    pub nic: usize,
    pub ports: NicPorts,
    pub application: Application,
    pub hostile: Option<HostileAgent>,
    pub wire: WireCounts,
    /// What has happened in this turn and is yet to be judged, oldest first.
    pub log: Vec<Logged>,
    /// The cycles of the latest turn that were stepped, not skipped.
    pub stepped_cycles: u64,
    /// The rule checker's count of findings when a monitor last heard of it.
    pub findings: usize,
}

/// One entry of a site's log.
pub(super) struct Logged {
    /// The cycle since the start of work.
    pub now: u64,
    /// The host's cycle since reset, as the event is dated.
    pub cycle: u64,
    pub event: SiteEvent,
}

pub(super) enum SiteEvent {
    /// The NIC gave a frame to its MAC.
    Sent(Frame, Reservation),
    /// The NIC sent or received something that bears on resends.
    Packet(PacketEvent),
    /// The host queued a work request: as it was planned, and as the NIC got it.
    Posted(Box<(Post, Work)>),
    /// The NIC wrote the right bytes for some message. They are not kept, since no one needs them.
    Placed { address: u64, length: u64 },
    /// Anything else that the NIC did for a flow.
    Activity(Activity),
    /// Only a monitor hears of this.
    Monitored(Box<Monitored>),
    /// The run is over.
    Aborted(Box<Abort>),
}

/// A [`NicEvent`](crate::NicEvent) that owns its data.
pub(super) enum Monitored {
    Arrival(Frame),
    /// What the NIC did for a hostile peer.
    Activity(Activity),
    Cycle {
        trace: Trace,
        findings: usize,
    },
}
