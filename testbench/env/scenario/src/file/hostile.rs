//! The `[[hostile]]` table: a peer and a driver that keep only the rules of a NIC's ports.

use mrc_text::{Duration, Probability};
use schemars::JsonSchema;
use serde::Deserialize;

/// A hostile peer, with QPs of its own on one NIC, and the careless driver that runs them.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct HostileTable {
    /// The NIC that the peer talks to.
    pub nic: usize,
    /// How many QPs the peer has on that NIC. Their slots follow those of the flows.
    pub qps: usize,
    /// How the peer and the driver behave, one phase after another from the start of work.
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
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Phase {
    /// How long the phase lasts.
    pub lasts: Duration,
    /// The chance, in each cycle, that the peer sends a write.
    pub writes: Probability,
    /// The chance, in each cycle, that the peer sends a frame of any opcode, with random fields.
    pub strays: Probability,
    /// The chance, in each cycle, that the peer sends one of its earlier frames again.
    pub stale: Probability,
    /// The chance, in each cycle, that the peer forges a frame for a flow's QP, which must do no
    /// harm.
    pub forgeries: Probability,
    /// The chance, in each cycle, that the driver posts a work request.
    pub posts: Probability,
    /// The chance, in each cycle, that the driver makes a random register access or command.
    pub commands: Probability,
    /// The chance, in each cycle, that the driver changes an EV profile, then queries and probes EVs.
    pub profiles: Probability,
    /// The chance, in each cycle, that the NIC's ports go up or down.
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
