//! The `[network]` table of a scenario.

use mrc_text::{Bytes, Duration, Rate};
use mrc_wire::Dscp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::topology::Cable;
use crate::{LinkId, LinkRule, PortOutage, Topology};

/// The network between the NICs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Network {
    /// How the switches of each plane are joined.
    pub topology: Topology,
    /// How many planes there are, and so ports on each NIC: 1 to 16.
    pub planes: usize,
    /// The line rate of each port.
    pub rate: Rate,
    /// In a pair, how many paths each plane has: 1 to 64.
    pub paths: usize,
    /// In a pair, the propagation delay there and back. Sending and queueing add to it.
    pub base_rtt: Duration,
    /// In a pair, how much longer a plane's last path takes than its first, one way.
    pub skew: Duration,
    /// In any other topology, the propagation delay of each link, one way.
    pub link_delay: Duration,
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
    /// Settings and faults of the links between switches. Where rules overlap, the later one wins.
    pub path: Vec<LinkRule>,
    /// Settings and faults of the links from the last switch to a NIC.
    pub last_hop: Vec<LinkRule>,
    /// Settings and faults of all the links that leave a switch. These win over the others.
    pub switch: Vec<LinkRule>,
    /// Times at which a NIC's port is down.
    pub port_down: Vec<PortOutage>,
}

impl Default for Network {
    fn default() -> Self {
        Self {
            topology: Topology::Pair,
            planes: 8,
            rate: Rate::from_gbps(100),
            paths: 16,
            base_rtt: Duration::from_us(8),
            skew: Duration(0),
            link_delay: Duration::from_us(1),
            forwarding: Forwarding::default(),
            decapsulate: false,
            stub: Bytes(28),
            mac_frames: 64,
            dscp: CodePoints::default(),
            path: Vec::new(),
            last_hop: Vec::new(),
            switch: Vec::new(),
            port_down: Vec::new(),
        }
    }
}

impl Network {
    /// Whether this is the default topology of just two NICs.
    pub fn is_pair(&self) -> bool {
        self.topology == Topology::Pair
    }

    /// The rules that select a link, weakest first, each with its list's key and its index there.
    pub fn rules_for(
        &self,
        link: LinkId,
    ) -> impl Iterator<Item = ((&'static str, usize), &LinkRule)> {
        let own = match link.is_last_hop() {
            true => ("last_hop", &self.last_hop),
            false => ("path", &self.path),
        };
        let lists = [own, ("switch", &self.switch)].into_iter();
        let rules = lists.flat_map(|(key, list)| (0..).map(move |index| (key, index)).zip(list));
        rules.filter(move |(_, rule)| rule.selects(link))
    }

    /// A link at the ports' rate, `link_delay` long.
    pub(crate) fn default_cable(&self) -> Cable {
        let (rate, delay) = (self.rate, self.link_delay);
        Cable { rate, delay }
    }
}

/// How switches choose the path of a frame that has no SRv6 header.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Forwarding {
    /// By a byte of the UDP source port: the high one at a leaf, and the low one at a spine.
    #[default]
    Structured,
    /// By a hash of the entropy and the addresses.
    Ecmp,
}

/// The DSCPs that switches act on. Any other is data that they never trim.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct CodePoints {
    /// Data that may be trimmed.
    pub trimmable: u8,
    /// Retransmitted data, which may be trimmed too.
    #[serde(rename = "trimmable_retx", alias = "retransmission")]
    pub retransmission: u8,
    /// The DSCP that a link between switches gives a packet that it trims. High priority.
    pub trimmed: u8,
    /// The DSCP that a last hop gives a packet that it trims. High priority.
    #[serde(rename = "trimmed_lasthop", alias = "trimmed_last_hop")]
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

    pub(crate) fn is_high_priority(&self, dscp: Dscp) -> bool {
        [self.control, self.trimmed, self.trimmed_last_hop].contains(&dscp.get())
    }
}
