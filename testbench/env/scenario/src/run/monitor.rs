//! Lets another crate watch a run, without changing it.

use mrc_fabric::{Fabric, LinkState};
use mrc_host::{Activity, Frame};
use mrc_model::ports::{Trace, Work};

use crate::plan::Plan;

/// Hears of all that happens during a run.
///
/// Cycles count from reset. Events come nearly in order of time, after the turn that they were in.
pub trait Monitor {
    /// The NICs are set up, or have failed to be.
    fn begin(&mut self, setup: RunSetup);

    /// A NIC did something, or was given something.
    fn nic_event(&mut self, nic: usize, cycle: u64, event: NicEvent<'_>);

    /// The network has caught up with the NICs. This comes at least once a turn.
    fn snapshot(&mut self, cycle: u64, snapshot: &Snapshot<'_>);
}

/// What is known of a run before its work starts.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RunSetup {
    /// The scenario's `description`.
    pub description: String,
    /// The cycle at which work starts, which is the scenario's time 0.
    pub start: u64,
    /// The length of a cycle, in picoseconds.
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

impl RunSetup {
    pub(crate) fn of(plan: &Plan, start: u64) -> Self {
        let (flows, transfers) = (0..plan.file.flow.len(), plan.placement.transfers.iter());
        Self {
            description: plan.file.description.clone(),
            start,
            cycle_ps: plan.config().cycle_ps.into(),
            planes: plan.config().planes,
            nics: plan.nics().collect(),
            flows: flows.map(|flow| plan.flow_name(flow)).collect(),
            transfers: transfers.map(|it| [it.flow, it.from, it.to]).collect(),
        }
    }
}

/// One thing seen at a NIC.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum NicEvent<'a> {
    /// The network or a hostile peer gave the NIC a frame.
    Arrival(&'a Frame),
    /// The host queued a work request.
    Post(&'a Work),
    /// The NIC acted on the network or on its host.
    Activity(&'a Activity),
    /// The NIC placed payload of a transfer in its host's memory.
    Placed {
        /// An index into [`RunSetup::transfers`].
        transfer: usize,
        /// The payload's length.
        bytes: u64,
    },
    /// A cycle began in which a trace port is valid, or the findings have risen.
    Cycle {
        /// The NIC's trace ports, which may change in any release.
        trace: &'a Trace,
        /// How many findings the NIC's rule checker has so far.
        findings: usize,
    },
}

/// The state of the network and the hosts at one time.
pub struct Snapshot<'a> {
    pub(crate) fabric: &'a Fabric,
    pub(crate) denied_evs: &'a dyn Fn(usize, u16) -> Option<Vec<u16>>,
}

impl Snapshot<'_> {
    /// Every link that a frame has reached.
    pub fn links(&self) -> impl Iterator<Item = LinkState> {
        self.fabric.links()
    }

    /// The EVs that a NIC's driver has denied to the QP in this slot.
    pub fn denied_evs(&self, nic: usize, slot: u16) -> Vec<u16> {
        (self.denied_evs)(nic, slot).unwrap_or_default()
    }
}
