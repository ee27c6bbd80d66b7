//! Counts, sizes, durations, rates and probabilities, as users write them.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{self, Unexpected, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::units::Units;

/// A number of things: `500`, `1_000` or `2.5M`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Count(pub u64);

/// A size in bytes: `"32KiB"`, `"1.5MB"`, or a bare integer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Bytes(pub u64);

/// A time in picoseconds: `"2us"`, `"1.5ms"`. It reaches 213 days.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Duration(pub u64);

/// A rate in bits a second: `"100Gbps"`, `"2.5Gb/s"`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Rate(pub u64);

/// A probability from 0 to 1: `"1%"` or `0.01`.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub struct Probability(f64);

const KILO: u64 = 1_000;
const MEGA: u64 = KILO * KILO;
const GIGA: u64 = KILO * MEGA;
const TERA: u64 = KILO * GIGA;

const COUNTS: Units = Units {
    wanted: "a whole number such as 500, 20k or 100M",
    printed: &[("", 1), ("k", KILO), ("M", MEGA), ("G", GIGA)],
    also_read: &[],
};

const SIZES: Units = Units {
    wanted: "a size such as \"32KiB\"",
    printed: &[
        ("B", 1),
        ("KiB", 1 << 10),
        ("MiB", 1 << 20),
        ("GiB", 1 << 30),
        ("TiB", 1 << 40),
    ],
    also_read: &[("kB", KILO), ("MB", MEGA), ("GB", GIGA), ("TB", TERA)],
};

const TIMES: Units = Units {
    wanted: "a duration such as \"2us\"",
    printed: &[
        ("ps", 1),
        ("ns", KILO),
        ("us", MEGA),
        ("ms", GIGA),
        ("s", TERA),
    ],
    also_read: &[
        ("\u{B5}s", MEGA),
        ("\u{3BC}s", MEGA),
        ("m", 60 * TERA),
        ("min", 60 * TERA),
        ("h", 3600 * TERA),
        ("d", 86_400 * TERA),
    ],
};

const RATES: Units = Units {
    wanted: "a rate such as \"100Gbps\"",
    printed: &[
        ("bps", 1),
        ("kbps", KILO),
        ("Mbps", MEGA),
        ("Gbps", GIGA),
        ("Tbps", TERA),
    ],
    also_read: &[
        ("b/s", 1),
        ("kb/s", KILO),
        ("Mb/s", MEGA),
        ("Gb/s", GIGA),
        ("Tb/s", TERA),
    ],
};

const PROBABILITY_WANTED: &str = "a probability from 0 to 1, such as \"1%\" or 0.01";

impl Bytes {
    /// A size of `kib` times 1024 bytes.
    pub const fn from_kib(kib: u64) -> Self {
        Self(kib << 10)
    }
}

impl Duration {
    /// A time in nanoseconds.
    pub const fn from_ns(ns: u64) -> Self {
        Self(ns * KILO)
    }

    /// A time in microseconds.
    pub const fn from_us(us: u64) -> Self {
        Self(us * MEGA)
    }

    /// The time in picoseconds.
    pub const fn ps(self) -> u64 {
        self.0
    }
}

impl Rate {
    /// A rate in gigabits a second.
    pub const fn from_gbps(gbps: u64) -> Self {
        Self(gbps * GIGA)
    }

    /// The rate in gigabits a second.
    pub fn gbps(self) -> f64 {
        self.0 as f64 / GIGA as f64
    }

    /// The time to send `bytes`, rounded up; at a rate of zero, the longest time there is.
    pub fn time_for(self, bytes: u64) -> Duration {
        if self.0 == 0 {
            return Duration(u64::MAX);
        }
        let ps = (u128::from(bytes) * 8 * u128::from(TERA)).div_ceil(self.0.into());
        Duration(ps.try_into().unwrap_or(u64::MAX))
    }
}

impl Probability {
    /// The probability 0.
    pub const NEVER: Self = Self(0.0);
    /// The probability 1.
    pub const ALWAYS: Self = Self(1.0);

    /// `None` unless `fraction` is from 0 to 1.
    pub fn new(fraction: f64) -> Option<Self> {
        (0.0..=1.0)
            .contains(&fraction)
            .then_some(Self(fraction.abs()))
    }

    /// The probability as a number from 0 to 1.
    pub const fn fraction(self) -> f64 {
        self.0
    }
}

impl FromStr for Probability {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        // Moving the exponent, unlike dividing, makes "0.7%" the very same number as 0.007.
        let number = match text.trim().strip_suffix('%') {
            Some(percent) => format!("{}e-2", percent.trim_end()).parse(),
            None => text.trim().parse(),
        };
        let probability = number.ok().and_then(Self::new);
        probability.ok_or_else(|| format!("expected {PROBABILITY_WANTED}, found {text:?}"))
    }
}

impl fmt::Display for Probability {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let percent: f64 = format!("{}e2", self.0).parse().map_err(|_| fmt::Error)?;
        let text = format!("{percent}%");
        // With 16 digits or more the percentage may round; the plain number never does.
        f.pad(&if text.parse() == Ok(*self) {
            text
        } else {
            self.0.to_string()
        })
    }
}

/// What a quantity makes of a value that is not a string.
trait Quantity: FromStr<Err = String> {
    const WANTED: &'static str;

    fn from_integer(number: u64) -> Option<Self>;

    fn from_float(_number: f64) -> Option<Self> {
        None
    }
}

impl Quantity for Probability {
    const WANTED: &'static str = PROBABILITY_WANTED;

    fn from_integer(number: u64) -> Option<Self> {
        Self::new(number as f64)
    }

    fn from_float(number: f64) -> Option<Self> {
        Self::new(number)
    }
}

struct QuantityVisitor<Q>(std::marker::PhantomData<Q>);

impl<Q: Quantity> Visitor<'_> for QuantityVisitor<Q> {
    type Value = Q;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(Q::WANTED)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Q, E> {
        text.parse().map_err(E::custom)
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Q, E> {
        Q::from_integer(number).ok_or_else(|| E::invalid_value(Unexpected::Unsigned(number), &self))
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Q, E> {
        let unsigned = u64::try_from(number);
        let unsigned = unsigned.map_err(|_| E::invalid_value(Unexpected::Signed(number), &self))?;
        self.visit_u64(unsigned)
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<Q, E> {
        Q::from_float(number).ok_or_else(|| E::invalid_value(Unexpected::Float(number), &self))
    }
}

/// Parsing and printing for a count of units, which may go without a unit up to `$bare`.
macro_rules! counted {
    ($type:ident, $units:ident, $bare:expr) => {
        impl Quantity for $type {
            const WANTED: &'static str = $units.wanted;

            fn from_integer(number: u64) -> Option<Self> {
                (0..=$bare).contains(&number).then_some(Self(number))
            }
        }

        impl FromStr for $type {
            type Err = String;

            fn from_str(text: &str) -> Result<Self, String> {
                let bare = text.trim().replace('_', "").parse().ok();
                let bare = bare.and_then(Self::from_integer);
                bare.map_or_else(|| $units.parse(text).map(Self), Ok)
            }
        }

        impl fmt::Display for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                $units.write(self.0, f)
            }
        }
    };
}

counted!(Count, COUNTS, u64::MAX);
counted!(Bytes, SIZES, u64::MAX);
counted!(Duration, TIMES, 0);
counted!(Rate, RATES, 0);

/// serde and the JSON Schema, for a quantity whose bare numbers match `$bare`.
macro_rules! serialized {
    ($type:ident, $bare:tt) => {
        impl Serialize for $type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                deserializer.deserialize_any(QuantityVisitor(std::marker::PhantomData))
            }
        }

        impl JsonSchema for $type {
            fn schema_name() -> Cow<'static, str> {
                stringify!($type).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!({
                    "description": format!("Takes {}.", Self::WANTED),
                    "anyOf": [{ "type": "string", "pattern": r"^\s*[0-9]" }, $bare],
                })
            }
        }
    };
}

serialized!(Bytes, { "type": "integer", "minimum": 0 });
serialized!(Duration, { "const": 0 });
serialized!(Rate, { "const": 0 });
serialized!(Probability, { "type": "number", "minimum": 0, "maximum": 1 });
