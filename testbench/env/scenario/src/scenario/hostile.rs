//! The `[[hostile]]` table: a peer and a driver that keep the rules of a NIC's ports, and no others.

use mrc_text::{Duration, Error, Probability};
use schemars::JsonSchema;
use serde::Deserialize;

use super::Scenario;
use super::check::{Keys, TIMES};

/// A hostile peer, with QPs of its own on one NIC, and the careless driver that runs them.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct HostileTable {
    /// The NIC.
    pub nic: usize,
    /// How many QPs it has there. They follow those of the flows.
    pub qps: usize,
    /// How the two behave, one phase after another from the start of work.
    pub phase: Vec<Phase>,
}

impl Default for HostileTable {
    fn default() -> Self {
        Self {
            nic: 0,
            qps: 1,
            phase: Vec::new(),
        }
    }
}

/// Chances that hold for a while. With none, the peer only answers, promptly and truthfully.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Phase {
    /// How long.
    pub lasts: Duration,
    /// The chance, in each cycle, that the peer sends a write.
    pub writes: Probability,
    /// That it sends a frame of any opcode, with random fields.
    pub strays: Probability,
    /// That it sends one of its earlier frames again.
    pub stale: Probability,
    /// That it forges a frame for a flow's QP, which must do no harm.
    pub forgeries: Probability,
    /// That the driver posts a work request.
    pub posts: Probability,
    /// That it makes a random register access or command.
    pub commands: Probability,
    /// That the NIC's ports go up or down.
    pub flaps: Probability,
    /// The share of the peer's frames that are cut, stretched or have fields changed.
    pub malformed: Probability,
    /// The share that lie: a PSN at a window's edge, an address at a region's, a key of another
    /// protection domain, a NAK for no cause.
    pub lies: Probability,
    /// The share of work requests with a bad opcode, QP, key, length or address.
    pub bad_posts: Probability,
    /// The share of the NIC's frames that the peer ignores. It also leaves holes in its own PSNs.
    pub loss: Probability,
    /// The share of writes that draw a NACK. Half as many of the peer's own are trimmed.
    pub nacks: Probability,
    /// The share of the peer's frames that report congestion.
    pub marks: Probability,
    /// How long the peer takes to answer.
    pub delay: Duration,
    /// The MACs keep the credits of frames for the peer until the phase ends.
    pub holds_credits: bool,
}

pub(super) fn check(scenario: &Scenario, top: &Keys<'_>) -> Result<(), Error> {
    let (config, tables) = (scenario.config(), &scenario.file.hostile);
    let fits = tables.is_empty() || scenario.file.network.is_pair();
    top.require(
        fits,
        "hostile",
        "needs a pair; leave out `network.topology`",
    )?;
    let left = config.qps - scenario.flow_qps();
    for (index, table) in tables.iter().enumerate() {
        let keys = top.under("hostile").under(index);
        keys.nic("nic", Some(table.nic), scenario)?;
        let is_first = tables[..index].iter().all(|other| other.nic != table.nic);
        keys.require(is_first, "nic", "has a hostile peer already")?;
        let cause = format_args!("must be from 1 to the {left} QPs that the flows leave");
        keys.require((1..=left).contains(&table.qps), "qps", cause)?;
        let has_room =
            scenario.flow_profiles() < config.profiles && scenario.flow_regions() < config.regions;
        let cause = "need an EV profile and a region, and the flows leave none";
        keys.require(has_room, "qps", cause)?;

        let cause = "is missing; add a [[hostile.phase]] table";
        keys.require(!table.phase.is_empty(), "phase", cause)?;
        for (index, phase) in table.phase.iter().enumerate() {
            let keys = keys.under("phase").under(index);
            keys.within("lasts", phase.lasts, Duration::from_ns(1)..=*TIMES.end())?;
            keys.within("delay", phase.delay, TIMES)?;
        }
    }
    Ok(())
}
