//! A size in a vector's header that may be left to the device, as in `qp.mpr = "max"`.

use std::fmt;
use std::marker::PhantomData;

use schemars::{Schema, SchemaGenerator, json_schema};
use serde::de::{self, Unexpected, Visitor};
use serde::{Deserialize, Deserializer};

/// A number, or the greatest that the device's profile allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Limit<T> {
    Exactly(T),
    Max,
}

impl<T> Limit<T> {
    /// The number, if the vector gives one.
    pub fn exact(self) -> Option<T> {
        match self {
            Self::Exactly(number) => Some(number),
            Self::Max => None,
        }
    }
}

pub(super) fn schema(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "anyOf": [{ "type": "integer", "minimum": 1 }, { "const": "max" }] })
}

impl<'de, T: TryFrom<i64>> Deserialize<'de> for Limit<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(LimitVisitor(PhantomData))
    }
}

struct LimitVisitor<T>(PhantomData<T>);

impl<T: TryFrom<i64>> Visitor<'_> for LimitVisitor<T> {
    type Value = Limit<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let greatest = (1_u64 << (8 * size_of::<T>())) - 1;
        write!(f, "a number from 1 to {greatest}, or \"max\"")
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Limit<T>, E> {
        let refusal = |_| E::invalid_value(Unexpected::Signed(number), &self);
        T::try_from(number).map(Limit::Exactly).map_err(refusal)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Limit<T>, E> {
        let max = text.eq_ignore_ascii_case("max").then_some(Limit::Max);
        max.ok_or_else(|| E::invalid_value(Unexpected::Str(text), &self))
    }
}
