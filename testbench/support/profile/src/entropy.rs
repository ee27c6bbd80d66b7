//! The order of an entropy word's halves, as a profile spells it.

use mrc_wire::EntropyOrder;
use schemars::JsonSchema;
use serde::Deserialize;

/// Which half of an entropy word holds the UDP source port.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum EntropyHalves {
    /// The port is the upper half, as MRC table 9-1 draws it.
    PortHigh,
    /// The port is the lower half.
    PortLow,
}

impl From<EntropyHalves> for EntropyOrder {
    fn from(halves: EntropyHalves) -> Self {
        match halves {
            EntropyHalves::PortHigh => Self::PortHigh,
            EntropyHalves::PortLow => Self::PortLow,
        }
    }
}
