//! The profile's keys and defaults. Comments become the JSON Schema's descriptions.
//!
//! The defaults are part of the format: changing one changes what stored profiles mean.

use std::time::Duration;

use mrc_text::Format;
use mrc_verbs::{Dscps, Envelope};
use mrc_wire::{ALTERNATE_PORT, EntropyOrder, ROCE_PORT};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};

use crate::capability::Capability;
use crate::entropy::EntropyHalves;
use crate::qp::QpSettings;

/// What a device can do, and its choices where the specification leaves one.
///
/// Where a key is absent, the rule checker makes no check that needs it. Vectors must build frames,
/// so they take a default.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(title = "mrc device profile")]
pub struct Profile {
    /// The version of this format.
    pub format: Format,
    /// True for this project's NIC only: `ours` checks then count as `must`. No file can set it.
    #[serde(skip)]
    pub ours: bool,
    /// The longest that the device takes to react to one frame or work request, memory included.
    /// If absent, vectors allow 1us, and the rule checker 1ms.
    #[serde(deserialize_with = "whole_nanoseconds")]
    #[schemars(with = "Option<mrc_text::Duration>")]
    pub response_time: Option<Duration>,
    /// The UDP destination ports that carry MRC. Vectors use the first.
    pub udp_ports: Vec<u16>,
    /// Which half of an entropy word holds the UDP source port. If absent, vectors take the upper,
    /// and the rule checker passes either.
    pub entropy: Option<EntropyHalves>,
    /// The P_Key of SACKs, NACKs and probes.
    pub control_pkey: u16,
    /// The MSN at which every QP starts, in both directions, if it cannot be set.
    pub fixed_first_msn: Option<u16>,
    /// The RQMSN at which every QP starts, in both directions, if it cannot be set.
    pub fixed_first_rqmsn: Option<u16>,
    /// The first port is bit 0 of a port status mask, and not bit 1.
    pub ports_from_zero: bool,
    /// The most PSNs by which a packet can be overtaken without being taken for lost before its
    /// timeout (RTO-9).
    pub reorder_tolerance: u16,
    /// The envelopes that the device can send and receive.
    pub envelopes: Vec<Envelope>,
    /// The number of ports, one for each plane.
    pub planes: u8,
    /// The most QPs that the bench can set up for one vector.
    pub max_qps: u16,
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
    /// The code points, to which the specification gives no numbers.
    pub dscp: Dscps<Option<u8>>,
    /// The settings of every QP in a capture. Vectors set their own.
    pub qp: QpSettings,
    /// Rules that the device is known to break.
    pub waiver: Vec<Waiver>,
}

impl Default for Profile {
    /// Another maker's device, with modest limits.
    fn default() -> Self {
        Self {
            format: Format,
            ours: false,
            response_time: None,
            udp_ports: vec![ROCE_PORT, ALTERNATE_PORT],
            entropy: None,
            control_pkey: 0,
            fixed_first_msn: None,
            fixed_first_rqmsn: None,
            ports_from_zero: false,
            reorder_tolerance: 0,
            envelopes: Envelope::NAMES.map(|(_, it)| it).into(),
            planes: 1,
            max_qps: 1,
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
            qp: QpSettings::default(),
            waiver: Vec::new(),
        }
    }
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

    /// The response time from which each window in a vector is built.
    pub fn vector_response_time(&self) -> Duration {
        self.response_time.unwrap_or(Duration::from_micros(1))
    }

    /// The response time that the rule checker allows.
    pub fn checker_response_time(&self) -> Duration {
        self.response_time.unwrap_or(Duration::from_millis(1))
    }

    /// The UDP destination port of the frames in a vector.
    pub fn udp_port(&self) -> u16 {
        self.udp_ports.first().copied().unwrap_or(ROCE_PORT)
    }

    /// The order of the entropy words in a vector.
    pub fn entropy_order(&self) -> EntropyOrder {
        self.entropy.map_or(EntropyOrder::PortHigh, Into::into)
    }

    /// The code points of the frames in a vector: this project's, where the profile gives none.
    pub fn code_points(&self) -> Dscps {
        self.dscp.unwrap_or(Dscps::default())
    }

    /// The waiver of the rule with this id, if there is one.
    pub fn waiver_of(&self, rule: &str) -> Option<&Waiver> {
        (self.waiver.iter()).find(|waiver| waiver.rule.eq_ignore_ascii_case(rule))
    }
}

/// A rule that a device is known to break.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Waiver {
    /// The rule's id, such as `SACK-11`.
    pub rule: String,
    /// Why breaking the rule is accepted.
    pub reason: String,
}

fn whole_nanoseconds<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Duration>, D::Error> {
    let time = mrc_text::Duration::deserialize(input)?;
    Ok(Some(Duration::from_nanos(time.ps().div_ceil(1000))))
}
