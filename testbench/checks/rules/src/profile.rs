//! A device's settings, capabilities and waivers. Comments become the JSON Schema's descriptions.

use std::borrow::Cow;

use mrc_text::{Bytes, Duration, Error, Format};
use mrc_wire::{ALTERNATE_PORT, EntropyOrder, ROCE_PORT};
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, de};

use crate::Rule;

pub(crate) const PMTUS: [u32; 5] = [256, 512, 1024, 2048, 4096];

/// What `mrc check` is told of the NICs in a capture. Checks that need an absent key are not made.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(title = "mrc check profile")]
pub struct Profile {
    /// The version of this format.
    pub format: Format,
    /// The UDP destination ports that carry MRC.
    pub udp_ports: Vec<u16>,
    /// The order of the halves of an entropy word. Either passes if this is absent.
    pub entropy: Option<EntropyHalves>,
    /// The longest that a NIC takes to act on a frame.
    pub response_time: Duration,
    /// The code points, to which the specification gives no numbers.
    pub dscp: Dscps,
    /// The settings of every QP.
    pub qp: QpSettings,
    /// Rules whose findings are listed apart, and fail nothing.
    pub waiver: Vec<Waiver>,
}

impl Default for Profile {
    fn default() -> Self {
        Self {
            format: Format,
            udp_ports: vec![ROCE_PORT, ALTERNATE_PORT],
            entropy: None,
            response_time: Duration::from_ns(1_000_000),
            dscp: Dscps::default(),
            qp: QpSettings::default(),
            waiver: Vec::new(),
        }
    }
}

impl Profile {
    /// Reads the bytes of a profile. `name` is what errors call it.
    pub fn parse(name: &str, bytes: &[u8]) -> Result<Self, Error> {
        mrc_text::load(name, bytes)
    }

    /// The JSON Schema of a profile.
    pub fn schema() -> String {
        let generator = SchemaSettings::draft07().into_generator();
        format!(
            "{:#}\n",
            generator.into_root_schema_for::<Self>().as_value()
        )
    }
}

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

/// The code points that a profile gives. Checks that need an absent one are not made.
pub type Dscps = mrc_verbs::Dscps<Option<u8>>;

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
}

/// A rule that a device is known to break.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Waiver {
    /// The rule's id, such as `SACK-11`.
    pub rule: Rule,
    /// Why breaking the rule is accepted.
    pub reason: String,
}

fn within<'de, D: Deserializer<'de>, const MIN: u8, const MAX: u8>(
    deserializer: D,
) -> Result<Option<u8>, D::Error> {
    let number = i64::deserialize(deserializer)?;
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

impl<'de> Deserialize<'de> for Rule {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let id = String::deserialize(deserializer)?;
        Self::named(&id).ok_or_else(|| {
            let advice = mrc_text::suggest(&id, Self::ALL.iter().map(|rule| rule.id()));
            let id = id.escape_debug();
            de::Error::custom(format!(
                "`{id}` is not among the rules of `mrc check --list`; {advice}"
            ))
        })
    }
}

impl JsonSchema for Rule {
    fn schema_name() -> Cow<'static, str> {
        "Rule".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "string", "enum": Self::ALL })
    }
}
