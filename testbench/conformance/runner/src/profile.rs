//! What a device can do, and the choices that it makes where the specification leaves one.

use std::fmt;
use std::time::Duration;

use mrc_verbs::{Dscps, Envelope};
use schemars::JsonSchema;
use serde::Deserialize;

/// A device's capabilities and settings. They pick the vectors that apply, and shape the frames
/// that the runner builds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Profile {
    /// True for this project's NIC only: `ours` checks then count as `must`.
    pub ours: bool,
    /// The longest that the device takes to react to one frame or work request, memory included.
    /// The specification bounds no latency, so each window in a vector is built from this.
    pub response_time: Duration,
    /// The envelopes that the device can send and receive.
    pub envelopes: Vec<Envelope>,
    /// The number of ports, one for each plane.
    pub planes: u8,
    /// The most EVs that a QP can have.
    pub max_evs: u16,
    /// The device's widest PSN window, in units of 128 packets.
    pub max_mpr: u8,
    /// The most WriteIMMs that a QP can have in flight, in either direction.
    pub max_wimm: u16,
    /// The most writes that can be posted to a QP at once.
    pub send_queue: u32,
    /// The device answers trimmed packets with NACKs (TRIM-6).
    pub trim_nack: bool,
    /// The device can report its service time (CC-21).
    pub service_time: bool,
    /// The device supports Dynamic MPR (SACK-12, SACK-17).
    pub dynamic_mpr: bool,
    /// The optional features of the device and its bench.
    pub capabilities: Vec<Capability>,
    /// The bench reports the device's writes to memory. If not, checks on those are not exercised.
    pub memory_writes_visible: bool,
    /// The device's DSCP values.
    pub dscp: Dscps,
    /// The UDP destination port that the device sends to and listens on.
    pub udp_port: u16,
    /// The P_Key of SACKs, NACKs and probes.
    pub control_pkey: u16,
    /// The UDP source port is the upper half of an entropy word, and the flow label the lower.
    pub port_in_upper_half: bool,
    /// The MSN at which every QP starts, in both directions; `None` if it can be set.
    pub fixed_first_msn: Option<u16>,
    /// The RQMSN at which every QP starts, in both directions; `None` if it can be set.
    pub fixed_first_rqmsn: Option<u16>,
    /// The first port is bit 0 of a port status mask, and not bit 1.
    pub ports_from_zero: bool,
}

impl Profile {
    /// Whether the device has `capability`, by that name or as part of another.
    pub fn has(&self, capability: Capability) -> bool {
        use Capability::{EndpointOperations, EndpointRequests, EndpointResponses};
        let lists = |it| self.capabilities.contains(&it);
        lists(capability)
            || matches!(capability, EndpointRequests | EndpointResponses)
                && lists(EndpointOperations)
    }

    /// The port status mask that names the device's first `planes` planes.
    pub fn port_mask(&self, planes: u8) -> u32 {
        !u32::MAX.unbounded_shl(planes.into()) << u32::from(!self.ports_from_zero)
    }
}

impl Default for Profile {
    /// Another maker's device, with this project's default settings and modest limits.
    fn default() -> Self {
        Self {
            ours: false,
            response_time: Duration::from_micros(1),
            envelopes: Envelope::NAMES.map(|(_, it)| it).into(),
            planes: 1,
            max_evs: 64,
            max_mpr: 4,
            max_wimm: 32,
            send_queue: 64,
            trim_nack: true,
            service_time: false,
            dynamic_mpr: false,
            capabilities: Vec::new(),
            memory_writes_visible: true,
            dscp: Dscps::default(),
            udp_port: mrc_wire::ROCE_PORT,
            control_pkey: 0,
            port_in_upper_half: true,
            fixed_first_msn: None,
            fixed_first_rqmsn: None,
            ports_from_zero: false,
        }
    }
}

/// An optional feature of a device, or of the bench around it. A vector that uses one is skipped
/// on a device without it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Capability {
    /// Both `endpoint-requests` and `endpoint-responses`.
    EndpointOperations,
    /// The device sends EV probes and port status updates (EP-1, EP-5).
    EndpointRequests,
    /// The device answers EV probes and port status updates (EP-2 to EP-5).
    EndpointResponses,
    /// The device's writes can carry a TSETH (REQ-16).
    Timestamps,
    /// The congestion window can be held at a given size (CC-7).
    FixedWindow,
    /// An EV can be denied and allowed while the QP runs (EV-10).
    EvDenial,
    /// A port can be denied and allowed while the QP runs.
    PortDenial,
    /// A link can be taken down and brought back (EP-7).
    LinkControl,
    /// The advertised PSN window can be changed (SACK-12).
    MprControl,
    /// The receiver penalty can be set (SACK-13).
    Penalty,
    /// The device can be made to run short of resources (NACK-2).
    Refusal,
}

impl fmt::Display for Capability {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::EndpointOperations => "endpoint operations",
            Self::EndpointRequests => "a way to send endpoint requests",
            Self::EndpointResponses => "answers to endpoint requests",
            Self::Timestamps => "timestamps on writes",
            Self::FixedWindow => "a fixed congestion window",
            Self::EvDenial => "a way to deny an EV",
            Self::PortDenial => "a way to deny a port",
            Self::LinkControl => "a way to take a link down",
            Self::MprControl => "a way to change the advertised window",
            Self::Penalty => "a way to set the receiver penalty",
            Self::Refusal => "a way to run short of resources",
        })
    }
}
