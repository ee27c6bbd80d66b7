//! The DSCP of each traffic class. Field comments become the profiles' JSON Schema descriptions.

use mrc_wire::Dscp;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de};

// The aliases are the spellings in stored profiles. `T` is `Option<u8>` in a profile's `[dscp]`
// table, where any key may be absent.
/// The six code points of MRC table 7-7, each from 0 to 63.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, bound = "T: From<u8>, Dscps<T>: Default")]
#[schemars(bound = "T: JsonSchema + Serialize, Dscps<T>: Default")]
pub struct Dscps<T = u8> {
    /// Data that a switch may not trim.
    #[serde(deserialize_with = "six_bits")]
    pub no_trim: T,
    /// Data that a switch may trim.
    #[serde(deserialize_with = "six_bits")]
    pub trimmable: T,
    /// Retransmitted data.
    #[serde(deserialize_with = "six_bits", alias = "retransmission")]
    pub trimmable_retx: T,
    /// Trimmed by a switch.
    #[serde(deserialize_with = "six_bits")]
    pub trimmed: T,
    /// Trimmed by the last switch.
    #[serde(deserialize_with = "six_bits", alias = "trimmed_last_hop")]
    pub trimmed_lasthop: T,
    /// SACKs, NACKs and ACKs.
    #[serde(deserialize_with = "six_bits")]
    pub control: T,
}

impl<T> Dscps<T> {
    /// Applies `change` to each code point.
    pub fn map<U>(self, change: impl Fn(T) -> U) -> Dscps<U> {
        Dscps {
            no_trim: change(self.no_trim),
            trimmable: change(self.trimmable),
            trimmable_retx: change(self.trimmable_retx),
            trimmed: change(self.trimmed),
            trimmed_lasthop: change(self.trimmed_lasthop),
            control: change(self.control),
        }
    }

    /// Each code point, with its key in a profile.
    pub fn entries(&mut self) -> [(&'static str, &mut T); 6] {
        [
            ("no_trim", &mut self.no_trim),
            ("trimmable", &mut self.trimmable),
            ("trimmable_retx", &mut self.trimmable_retx),
            ("trimmed", &mut self.trimmed),
            ("trimmed_lasthop", &mut self.trimmed_lasthop),
            ("control", &mut self.control),
        ]
    }
}

impl Dscps<Option<u8>> {
    /// Whether `dscp` is known to mark a trimmed packet.
    pub fn is_trim(&self, dscp: Dscp) -> bool {
        [self.trimmed, self.trimmed_lasthop].contains(&Some(dscp.get()))
    }

    /// Fills in the absent code points from `defaults`.
    pub fn unwrap_or(mut self, mut defaults: Dscps) -> Dscps {
        for ((_, given), (_, value)) in self.entries().into_iter().zip(defaults.entries()) {
            *value = given.unwrap_or(*value);
        }
        defaults
    }
}

impl Default for Dscps {
    /// This project's numbers. The specification gives none.
    fn default() -> Self {
        Self {
            no_trim: Dscp::NO_TRIM.get(),
            trimmable: Dscp::TRIMMABLE.get(),
            trimmable_retx: Dscp::TRIMMABLE_RETX.get(),
            trimmed: Dscp::TRIMMED.get(),
            trimmed_lasthop: Dscp::TRIMMED_LASTHOP.get(),
            control: Dscp::CONTROL.get(),
        }
    }
}

impl Default for Dscps<Option<u8>> {
    /// No code point is known.
    fn default() -> Self {
        Dscps::<u8>::default().map(|_| None)
    }
}

fn six_bits<'de, D: Deserializer<'de>, T: From<u8>>(deserializer: D) -> Result<T, D::Error> {
    let not_a_number = |_| de::Error::custom("expected a number from 0 to 63");
    match i64::deserialize(deserializer).map_err(not_a_number)? {
        number @ 0..=63 => Ok(T::from(number as u8)),
        number => Err(de::Error::custom(format!("{number} is not from 0 to 63"))),
    }
}
