//! The optional features of a device. Comments become the JSON Schema's descriptions.

use std::fmt;

use schemars::JsonSchema;
use serde::Deserialize;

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
    /// NSCC can be turned on, with a given first window, base round trip and target delay (CC-23).
    Nscc,
    /// The bench can register regions of more than 256 KiB, up to 64 MiB.
    LargeRegions,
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
            Self::Nscc => "NSCC",
            Self::LargeRegions => "regions of more than 256 KiB",
        })
    }
}
