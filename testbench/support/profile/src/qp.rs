//! The `[qp]` table. Comments become the JSON Schema's descriptions.

use mrc_text::Bytes;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, de};

use crate::entropy::EntropyHalves;

/// The sizes that a PMTU can have, in bytes.
pub const PMTUS: [u32; 5] = [256, 512, 1024, 2048, 4096];

/// The settings that bear on one direction of a connection.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct QpSettings {
    /// Payload bytes in a full packet. Found from the traffic if absent.
    #[serde(deserialize_with = "pmtu")]
    #[schemars(with = "Option<Bytes>")]
    pub pmtu: Option<u32>,
    /// The PSN window at the start, in units of 128 packets: 1 to 255.
    #[serde(deserialize_with = "within::<_, 1, 255>")]
    pub mpr: Option<u8>,
    /// Dynamic MPR is on.
    pub dynamic_mpr: Option<bool>,
    /// The most WriteIMMs in flight.
    pub max_wimm: Option<u16>,
    /// The ACK timeout is 1.024 us times 2 to this power: 0 to 24.
    #[serde(deserialize_with = "within::<_, 0, 24>")]
    pub timeout: Option<u8>,
    /// Retries that each wait one ACK timeout: 0 to 7.
    #[serde(deserialize_with = "within::<_, 0, 7>")]
    pub linear_retries: Option<u8>,
    /// Retries after the linear ones: 0 to 25, which means for ever.
    #[serde(deserialize_with = "within::<_, 0, 25>")]
    pub exponential_retries: Option<u8>,
    /// The responder answers trimmed packets with NACKs.
    pub trim_nack: Option<bool>,
    /// The responder reports its service time.
    pub service_time: Option<bool>,
    /// The fewest EVs that a QP has active.
    pub evs: Option<u16>,
    /// The order in which a declared QP returns entropies, if it is not the profile's.
    #[serde(skip)]
    pub entropy: Option<EntropyHalves>,
}

fn within<'de, D: Deserializer<'de>, const MIN: u8, const MAX: u8>(
    deserializer: D,
) -> Result<Option<u8>, D::Error> {
    let not_a_number = |_| de::Error::custom(format!("expected a number from {MIN} to {MAX}"));
    let number = i64::deserialize(deserializer).map_err(not_a_number)?;
    let fits = u8::try_from(number)
        .ok()
        .filter(|n| (MIN..=MAX).contains(n));
    let refusal = || de::Error::custom(format!("{number} is not from {MIN} to {MAX}"));
    fits.map(Some).ok_or_else(refusal)
}

fn pmtu<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u32>, D::Error> {
    let Bytes(bytes) = Bytes::deserialize(deserializer)?;
    let known = PMTUS.into_iter().find(|&pmtu| u64::from(pmtu) == bytes);
    let refusal = || de::Error::custom(format!("a PMTU is one of {PMTUS:?} bytes, not {bytes}"));
    known.map(Some).ok_or_else(refusal)
}
