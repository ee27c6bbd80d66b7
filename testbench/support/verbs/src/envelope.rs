//! The encapsulations that an MRC packet can travel in.

use schemars::JsonSchema;
use serde::Deserialize;

// Exports store the discriminants.
/// The headers that come before the BTH (MRC 7.5.5).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Envelope {
    /// IPv4 and UDP.
    Ipv4 = 0,
    /// IPv6 and UDP.
    Ipv6 = 1,
    /// An outer IPv6 header that holds a uSID container, then IPv6 and UDP.
    Srv6 = 2,
    /// An outer IPv6 header and an SRH of one segment, then IPv6 and UDP.
    Srv6Srh = 3,
}

impl Envelope {
    /// Every envelope, with its name in files and on the command line.
    pub const NAMES: [(&str, Self); 4] = [
        ("ipv4", Self::Ipv4),
        ("ipv6", Self::Ipv6),
        ("srv6", Self::Srv6),
        ("srv6-srh", Self::Srv6Srh),
    ];

    /// The envelope's name in files and on the command line.
    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].0
    }

    /// Whether the envelope has an outer IPv6 header.
    pub fn is_srv6(self) -> bool {
        matches!(self, Self::Srv6 | Self::Srv6Srh)
    }
}
