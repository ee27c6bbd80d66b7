//! The values of named fields, and their text and JSON forms.

use std::fmt;
use std::net::{Ipv4Addr, Ipv6Addr};

use serde::{Serialize, Serializer};

use crate::Mac;

/// Which sort of [`Value`] a field has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// [`Value::Unsigned`].
    Unsigned,
    /// [`Value::Signed`].
    Signed,
    /// [`Value::Wide`].
    Wide,
    /// [`Value::Mac`].
    Mac,
    /// [`Value::Ipv4`].
    Ipv4,
    /// [`Value::Ipv6`].
    Ipv6,
    /// [`Value::Segments`].
    Segments,
    /// [`Value::Bytes`].
    Bytes,
}

/// The value of a field.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    /// A number of up to 32 bits.
    Unsigned(u64),
    /// A two's-complement number.
    Signed(i64),
    /// A 64-bit number. In JSON it is a `"0x…"` string, as many readers keep only 53 bits.
    Wide(u64),
    /// An Ethernet address.
    Mac(Mac),
    /// An IPv4 address.
    Ipv4(Ipv4Addr),
    /// An IPv6 address.
    Ipv6(Ipv6Addr),
    /// An SRH's segments, in wire order.
    Segments(Vec<Ipv6Addr>),
    /// A payload; in text, its hex digits.
    Bytes(Vec<u8>),
}

impl Value {
    /// The number, if the value is one.
    pub fn as_integer(&self) -> Option<i128> {
        match *self {
            Self::Unsigned(number) | Self::Wide(number) => Some(number.into()),
            Self::Signed(number) => Some(number.into()),
            _ => None,
        }
    }
}

impl Kind {
    /// Reads the text form of a value. Numbers are decimal, or hex after `0x`.
    pub(crate) fn parse(self, text: &str) -> Option<Value> {
        Some(match self {
            Self::Unsigned => Value::Unsigned(integer(text)?.try_into().ok()?),
            Self::Signed => Value::Signed(integer(text)?.try_into().ok()?),
            Self::Wide => Value::Wide(integer(text)?.try_into().ok()?),
            Self::Mac => Value::Mac(Mac::parse(text)?),
            Self::Ipv4 => Value::Ipv4(text.parse().ok()?),
            Self::Ipv6 => Value::Ipv6(text.parse().ok()?),
            Self::Segments => {
                let segments = text.split(',').map(|segment| segment.trim().parse().ok());
                Value::Segments(segments.collect::<Option<_>>()?)
            }
            Self::Bytes => Value::Bytes(hex::decode(text).ok()?),
        })
    }
}

fn integer(text: &str) -> Option<i128> {
    let digits = text.replace('_', "").to_ascii_lowercase();
    match digits.strip_prefix("0x") {
        Some(hex) => u64::from_str_radix(hex, 16).ok().map(i128::from),
        None => digits.parse().ok(),
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unsigned(number) => number.fmt(f),
            Self::Signed(number) => number.fmt(f),
            Self::Wide(number) => write!(f, "{number:#018x}"),
            Self::Mac(address) => address.fmt(f),
            Self::Ipv4(address) => address.fmt(f),
            Self::Ipv6(address) => address.fmt(f),
            Self::Segments(segments) => {
                let segments: Vec<_> = segments.iter().map(Ipv6Addr::to_string).collect();
                f.write_str(&segments.join(","))
            }
            Self::Bytes(bytes) => f.write_str(&hex::encode(bytes)),
        }
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Unsigned(number) => serializer.serialize_u64(*number),
            Self::Signed(number) => serializer.serialize_i64(*number),
            Self::Segments(segments) => serializer.collect_seq(segments),
            text => serializer.collect_str(text),
        }
    }
}
