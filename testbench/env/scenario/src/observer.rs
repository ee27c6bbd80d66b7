//! Lets another crate watch a run, without changing it.

use mrc_fabric::{Fabric, LinkState};
use mrc_host::{Activity, Frame};
use mrc_model::ports::{Trace, Work};

use crate::Run;

/// What [`Scenario::run_observed`](crate::Scenario::run_observed) tells of each run.
///
/// Cycles count from reset. Each NIC's come nearly in order, but NICs may take turns.
pub trait Observer {
    /// The NICs are set up, or have failed to be.
    fn begin(&mut self, stage: Stage);

    /// A NIC did something, or was given something.
    fn see(&mut self, nic: usize, cycle: u64, sight: Sight<'_>);

    /// The network has caught up with the NICs. This comes once a turn, or once a busy cycle.
    fn survey(&mut self, cycle: u64, survey: &Survey<'_>);

    /// The run is over. `stop` says where a check or a mismatch cut it short.
    fn end(&mut self, run: &Run, stop: Option<Stop>);
}

/// What is known of a run before its work starts.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Stage {
    /// What the scenario says of itself.
    pub description: String,
    /// The cycle at which work starts, which is the scenario's time 0.
    pub start: u64,
    /// The length of a cycle.
    pub cycle_ps: u64,
    /// The planes of a NIC. EV `n` is in plane `n % planes`.
    pub planes: usize,
    /// The NICs that run, in order.
    pub nics: Vec<usize>,
    /// The name of each flow.
    pub flows: Vec<String>,
    /// For each transfer: its flow's index, its sender and its receiver.
    pub transfers: Vec<[usize; 3]>,
}

/// One thing seen at a NIC.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Sight<'a> {
    /// The network gave it a frame, or a hostile peer did.
    Arrival(&'a Frame),
    /// Its host queued a work request.
    Post(&'a Work),
    /// It acted on the network or on its host.
    Activity(&'a Activity),
    /// Payload of the transfer with this index was placed in its memory.
    Placement {
        /// An index into [`Stage::transfers`].
        transfer: usize,
        /// How much.
        bytes: u64,
    },
    /// A cycle began.
    Cycle {
        /// Its trace ports, which may change in any release.
        trace: &'a Trace,
        /// How many findings its rule checker has so far.
        findings: usize,
    },
}

/// The state of the network and the hosts at one time.
pub struct Survey<'a> {
    pub(crate) fabric: &'a Fabric,
    pub(crate) denied_evs: &'a dyn Fn(usize, u16) -> Option<Vec<u16>>,
}

impl Survey<'_> {
    /// Every link that a frame has reached.
    pub fn links(&self) -> impl Iterator<Item = LinkState> {
        self.fabric.links()
    }

    /// The EVs that a NIC's driver has denied to the QP in this slot.
    pub fn denied_evs(&self, nic: usize, slot: u16) -> Vec<u16> {
        (self.denied_evs)(nic, slot).unwrap_or_default()
    }
}

/// Where a run was cut short.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stop {
    /// The NIC at fault, if one can be named.
    pub nic: Option<usize>,
    /// The cycle.
    pub cycle: u64,
}
