//! The `[network]` table of a scenario.

use mrc_text::{Bytes, Duration, Probability, Rate};
use mrc_wire::Dscp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{AddressPlan, wire_bytes};

/// A frame crosses the MAC, a path and the last hop.
const LINKS_CROSSED: u64 = 3;

/// The network between the NICs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Network {
    /// How many planes there are, and so ports on each NIC: 1 to 16.
    pub planes: usize,
    /// The line rate of each port.
    pub rate: Rate,
    /// How many paths each plane has: 1 to 64.
    pub paths: usize,
    /// The propagation delay there and back. Sending and queueing add to it.
    pub base_rtt: Duration,
    /// How much longer a plane's last path takes than its first, one way.
    pub skew: Duration,
    /// How switches choose the path of a frame that has no SRv6 header.
    pub forwarding: Forwarding,
    /// Whether the last switch removes the SRv6 headers.
    pub decapsulate: bool,
    /// How much a trimmed packet keeps, from the start of its UDP header.
    pub stub: Bytes,
    /// How many frames a MAC holds, counting the one that it is sending.
    pub mac_frames: usize,
    /// The code points that switches act on.
    pub dscp: CodePoints,
    /// Settings and faults of paths. Where rules overlap, the later one wins.
    pub path: Vec<LinkRule>,
    /// Settings and faults of the links from the last switch to a NIC.
    pub last_hop: Vec<LinkRule>,
    /// Times at which a NIC's port is down.
    pub port_down: Vec<PortOutage>,
}

impl Default for Network {
    fn default() -> Self {
        Self {
            planes: 8,
            rate: Rate::from_gbps(100),
            paths: 16,
            base_rtt: Duration::from_us(8),
            skew: Duration(0),
            forwarding: Forwarding::default(),
            decapsulate: false,
            stub: Bytes(28),
            mac_frames: 64,
            dscp: CodePoints::default(),
            path: Vec::new(),
            last_hop: Vec::new(),
            port_down: Vec::new(),
        }
    }
}

impl Network {
    /// The addresses and entropies that lead through this network.
    pub fn plan(&self) -> AddressPlan {
        AddressPlan::new(self.planes, self.paths, self.forwarding)
    }

    /// The round trip of a request and its reply, of these lengths, with no skew, rule or queue.
    pub fn round_trip(&self, request_len: usize, reply_len: usize) -> Duration {
        let bytes = LINKS_CROSSED * (wire_bytes(request_len) + wire_bytes(reply_len));
        let sending = self.rate.time_for(bytes);
        Duration(self.base_rtt.ps().saturating_add(sending.ps()))
    }
}

/// How switches choose the path of a frame that has no SRv6 header.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Forwarding {
    /// By the top 8 bits of the entropy, modulo the number of paths.
    #[default]
    Structured,
    /// By a hash of the entropy.
    Ecmp,
}

/// The DSCPs that switches act on. Any other is data that they never trim.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct CodePoints {
    /// Data that may be trimmed.
    pub trimmable: u8,
    /// Retransmitted data, which may be trimmed too.
    pub retransmission: u8,
    /// Written by a path that trims. High priority.
    pub trimmed: u8,
    /// Written by a last hop that trims. High priority.
    pub trimmed_last_hop: u8,
    /// SACKs, NACKs and ACKs. High priority.
    pub control: u8,
}

impl Default for CodePoints {
    fn default() -> Self {
        Self {
            trimmable: Dscp::TRIMMABLE.get(),
            retransmission: Dscp::TRIMMABLE_RETX.get(),
            trimmed: Dscp::TRIMMED.get(),
            trimmed_last_hop: Dscp::TRIMMED_LASTHOP.get(),
            control: Dscp::CONTROL.get(),
        }
    }
}

impl CodePoints {
    pub(crate) fn is_trimmable(&self, dscp: Dscp) -> bool {
        [self.trimmable, self.retransmission].contains(&dscp.get())
    }

    pub(crate) fn is_urgent(&self, dscp: Dscp) -> bool {
        [self.control, self.trimmed, self.trimmed_last_hop].contains(&dscp.get())
    }
}

/// Changes some links for some time. What it leaves out stays as it was.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct LinkRule {
    /// The direction: only links that carry frames from this NIC. Both if absent.
    pub from: Option<usize>,
    /// Only links of these planes. All if absent.
    pub planes: Option<Vec<usize>>,
    /// Only these paths of each plane. All if absent.
    pub paths: Option<Vec<usize>>,
    /// When the rule starts to hold.
    pub at: Duration,
    /// When it stops. Never if absent.
    pub until: Option<Duration>,

    /// The link's rate.
    pub rate: Option<Rate>,
    /// A path's delay, one way, in place of half of `base_rtt` and its share of `skew`.
    pub delay: Option<Duration>,
    /// The most that a path adds to a frame's delay, at random. It can reorder frames.
    pub jitter: Option<Duration>,
    /// How much data may wait.
    pub queue: Option<Bytes>,
    /// How much high-priority traffic may wait.
    pub control_queue: Option<Bytes>,
    /// Whether the link marks congestion.
    pub ecn: Option<bool>,
    /// Marking starts above this much waiting data. A fifth of `queue` if absent.
    pub ecn_min: Option<Bytes>,
    /// Every frame is marked from this much waiting data. Four fifths of `queue` if absent.
    pub ecn_max: Option<Bytes>,
    /// Whether a trimmable frame that finds the queue full is trimmed, rather than dropped.
    pub trimming: Option<bool>,

    /// Whether the link silently loses everything.
    pub failed: Option<bool>,
    /// The chance of losing any frame: sets both `data_loss` and `feedback_loss`.
    pub loss: Option<Probability>,
    /// The chance of losing a write, a probe or an endpoint request.
    pub data_loss: Option<Probability>,
    /// The chance of losing a SACK, a NACK, an ACK or an endpoint response.
    pub feedback_loss: Option<Probability>,
    /// The chance of trimming a trimmable frame, whatever the queue holds.
    pub trim: Option<Probability>,
    /// The chance of sending a frame twice.
    pub duplicate: Option<Probability>,
    /// The chance of flipping a bit, so that the frame arrives with a bad FCS.
    pub corrupt: Option<Probability>,
    /// The chance of flipping a bit that only the iCRC reveals.
    pub corrupt_silently: Option<Probability>,
}

/// A time for which a NIC's port is down, in both directions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PortOutage {
    /// The NIC.
    pub nic: usize,
    /// The plane of its port.
    pub plane: usize,
    /// When the port goes down.
    #[serde(default)]
    pub at: Duration,
    /// When it comes back. Never if absent.
    pub until: Option<Duration>,
}

/// Whether `now` is in the span that starts at `at` and ends just before `until`.
pub(crate) fn within(at: Duration, until: Option<Duration>, now: Duration) -> bool {
    at <= now && until.is_none_or(|until| now < until)
}
