//! The `[qp]` table, and a flow's own `qp` table: settings for both ends of a connection.

use mrc_text::{Bytes, Duration};
use schemars::JsonSchema;
use serde::Deserialize;

/// Settings for both ends of a connection.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct QpTable {
    /// The headers before the BTH.
    pub envelope: Envelope,
    /// The payload of a full packet: 256, 512, 1024, 2048 or 4096 bytes.
    pub pmtu: Bytes,
    /// Data packets carry a timestamp.
    pub timestamps: bool,
    /// Replies report the responder's service time.
    pub service_time: bool,
    /// Data may be trimmed, and a trimmed packet draws a NACK.
    pub trim_nack: bool,
    /// The PSN window in packets, a multiple of 128. The NIC's widest if absent.
    pub window: Option<usize>,
    /// SACKs advertise the window.
    pub dynamic_mpr: bool,
    /// NSCC moves the window. On if absent, unless the round trip is too long for it.
    pub nscc: Option<bool>,
    /// The unloaded round trip that the window and NSCC's operands are derived from. That of the
    /// network's longest path if absent, leaving out link rules.
    pub base_rtt: Option<Duration>,
    /// NSCC may shrink the window at once to what got through.
    pub quick_adapt: bool,
    /// The congestion window, or under NSCC its first and greatest value. If absent, at least one
    /// and a half round trips at line rate, and the QPs of an incast start lower.
    pub cwnd: Option<Bytes>,
    /// WriteIMMs that may be in flight. As many as the NIC can stash if absent.
    pub max_wimm: Option<usize>,
    /// A SACK follows once more than this has arrived.
    pub sack_threshold: Bytes,
    /// The first PSN, in both directions. Random if absent.
    pub first_psn: Option<u32>,
    /// The first MSN.
    pub first_msn: u16,
    /// The first RQMSN.
    pub first_rqmsn: u16,
    /// A NIC's QPs with the same number share a protection domain. Those with none share one only
    /// if they have the same peer NIC.
    pub domain: Option<u16>,
    /// The ACK timeout is 1.024us times 2 to this power: 0 to 24. If absent, it follows from the
    /// network and the flows.
    pub timeout: Option<u8>,
    /// Retries that each wait for `timeout`: 0 to 7.
    pub linear_retries: u8,
    /// Further retries, each waiting twice as long; 25 means for ever.
    pub exponential_retries: u8,
    /// The age at which an overtaken packet is taken for lost; 0 turns that off. If absent, the
    /// NIC tells lost from late by what was sent later and has arrived.
    pub fast_loss_age: Option<Duration>,
    /// The PSNs by which a packet must be overtaken to be taken for lost, at a `fast_loss_age`.
    pub fast_loss_gap: u16,
    /// EVs, spread evenly over planes and paths. One for each path if absent, as far as they fit.
    pub evs: Option<usize>,
    /// How feedback steers the EVs.
    pub spray: Spray,
    /// No EV is taken for bad if that leaves fewer than this in use.
    pub min_active: u16,
    /// The time between rounds of probes on bad EVs and planes. Two round trips if absent, or more
    /// on a NIC with many QPs.
    pub probe_period: Option<Duration>,
    /// Who picks the values of the EVs.
    pub profile: Profile,
    /// EVs in use in each plane, the rest being spares. All if absent.
    pub active_rows: Option<u8>,
    /// The time between probes for reverse paths while only receiving; 0 sends none.
    pub scout_period: Duration,
    /// The window that the receiver really has. `window` if absent.
    pub receive_window: Option<usize>,
    /// The receiver raises a penalty as it falls behind.
    pub auto_penalty: bool,
    /// The sender gets its congestion window back when a penalty ends.
    pub restore_cwnd: bool,
    /// What the QP at the flow's sending end puts on the wire.
    pub sender: EndTable,
    /// What the QP at the other end puts on the wire.
    pub receiver: EndTable,
}

impl Default for QpTable {
    fn default() -> Self {
        Self {
            envelope: Envelope::Srv6,
            pmtu: Bytes(4096),
            timestamps: true,
            service_time: false,
            trim_nack: true,
            window: None,
            dynamic_mpr: false,
            nscc: None,
            base_rtt: None,
            quick_adapt: true,
            cwnd: None,
            max_wimm: None,
            sack_threshold: Bytes::from_kib(16),
            first_psn: None,
            first_msn: 1,
            first_rqmsn: 0,
            domain: None,
            timeout: None,
            linear_retries: 7,
            exponential_retries: 25,
            fast_loss_age: None,
            fast_loss_gap: 16,
            evs: None,
            spray: Spray::Score,
            min_active: 16,
            probe_period: None,
            profile: Profile::Explicit,
            active_rows: None,
            scout_period: Duration(0),
            receive_window: None,
            auto_penalty: true,
            restore_cwnd: false,
            sender: EndTable::default(),
            receiver: EndTable::default(),
        }
    }
}

impl QpTable {
    /// Whether the QP's retries can run out.
    pub fn has_retry_limit(&self) -> bool {
        self.exponential_retries < 25
    }
}

/// The choices in which makes of NIC differ, for one end of a connection.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct EndTable {
    /// The UDP destination port: 4791 or 4971. 4791 if absent.
    pub udp_port: Option<u16>,
    /// The P_Key of SACKs, NACKs, probes and endpoint frames, from 1. The QP's own if absent.
    pub control_pkey: Option<u16>,
    /// The UDP port is the lower half of an entropy word. As in `[nic]` if absent.
    pub entropy_swap: Option<bool>,
    /// Plane 0 is bit 0 of a port mask, not bit 1. As in `[nic]` if absent.
    pub ports_from_zero: Option<bool>,
}

/// Who picks the values of a profile's EVs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Profile {
    /// The driver lists the EVs.
    Explicit,
    /// The NIC generates the EVs from the driver's fields.
    Generated,
    /// The NIC picks the EVs alone.
    Automatic,
}

/// The headers before the BTH.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Envelope {
    /// IPv4 and UDP.
    Ipv4,
    /// IPv6 and UDP.
    Ipv6,
    /// An outer IPv6 header first.
    Srv6,
    /// SRv6 with an SRH that extends the path.
    Srv6Srh,
    /// SRv6 with an SRH that keeps a copy of the path.
    Srv6SrhCopy,
}

impl Envelope {
    /// Whether the envelope has no SRv6 header, so that the switches choose the path.
    pub fn is_plain(self) -> bool {
        matches!(self, Self::Ipv4 | Self::Ipv6)
    }
}

/// How feedback steers the EVs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Spray {
    /// An EV sits out in proportion to its score.
    Score,
    /// A mark or trim costs one turn.
    SkipOnce,
    /// Feedback is ignored.
    Blind,
}
