//! Values that are written as a string or a bare integer: QP counts, sizes and lists of NICs.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;
use std::str::FromStr;

use mrc_text::Bytes;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{self, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

/// The longest message that MRC allows.
const MAX_MESSAGE_SIZE: Bytes = Bytes(1 << 30);

/// A value that a file writes as a string or a bare integer.
pub(crate) trait TextValue: FromStr<Err = String> {
    /// What to write, for error messages.
    const EXPECTED: &'static str;
    /// Whether a limit may ask for exactly this value.
    const MAY_BE_EXACT: bool = true;

    /// The error message for text that is not such a value.
    fn malformed(text: &str) -> String {
        format!("expected {}, found {text:?}", Self::EXPECTED)
    }
}

/// A key's one value, parsed from a string or a bare integer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Scalar<T>(pub T);

/// One value, or a list of at least one. The default, with none, stands for a key that is absent.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct OneOrMany<T>(pub Vec<T>);

impl<T> Default for OneOrMany<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

struct ScalarVisitor<T>(PhantomData<T>);

impl<T: TextValue> Visitor<'_> for ScalarVisitor<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(T::EXPECTED)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
        text.trim().parse().map_err(E::custom)
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<T, E> {
        self.visit_str(&number.to_string())
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<T, E> {
        self.visit_str(&number.to_string())
    }
}

impl<'de, T: TextValue> Deserialize<'de> for Scalar<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let visitor = ScalarVisitor(PhantomData);
        deserializer.deserialize_any(visitor).map(Self)
    }
}

struct OneOrManyVisitor<T>(ScalarVisitor<T>);

impl<'de, T: TextValue> Visitor<'de> for OneOrManyVisitor<T> {
    type Value = Vec<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, or a list of them", T::EXPECTED)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Vec<T>, E> {
        Ok(vec![self.0.visit_str(text)?])
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Vec<T>, E> {
        self.visit_str(&number.to_string())
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Vec<T>, E> {
        self.visit_str(&number.to_string())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Vec<T>, A::Error> {
        let mut values = Vec::new();
        while let Some(Scalar(value)) = list.next_element()? {
            values.push(value);
        }
        match values.is_empty() {
            true => Err(de::Error::custom("the list is empty")),
            false => Ok(values),
        }
    }
}

impl<'de, T: TextValue> Deserialize<'de> for OneOrMany<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let visitor = OneOrManyVisitor(ScalarVisitor(PhantomData));
        deserializer.deserialize_any(visitor).map(Self)
    }
}

impl<T> JsonSchema for Scalar<T> {
    fn schema_name() -> Cow<'static, str> {
        "Scalar".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": ["string", "integer"], "minimum": 0 })
    }
}

impl<T> JsonSchema for OneOrMany<T> {
    fn schema_name() -> Cow<'static, str> {
        "OneOrMany".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let word = generator.subschema_for::<Scalar<T>>();
        json_schema!({ "anyOf": [word, { "type": "array", "items": word, "minItems": 1 }] })
    }
}

/// How many QPs a flow takes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum QpCount {
    Exactly(usize),
    All,
}

impl TextValue for QpCount {
    const EXPECTED: &'static str = "a number of QPs from 1, or \"all\"";
}

impl FromStr for QpCount {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.parse() {
            Ok(count @ 1..) => Ok(Self::Exactly(count)),
            _ if text.eq_ignore_ascii_case("all") => Ok(Self::All),
            _ => Err(Self::malformed(text)),
        }
    }
}

/// Message sizes from `min` to `max` bytes, both included.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct SizeRange {
    pub min: u32,
    pub max: u32,
}

impl SizeRange {
    pub const fn exactly(size: u32) -> Self {
        Self {
            min: size,
            max: size,
        }
    }
}

impl TextValue for SizeRange {
    const EXPECTED: &'static str = "a size such as \"32KiB\" or a range such as \"1..9KiB\"";
}

impl FromStr for SizeRange {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let size = |text: &str| match text.trim().parse()? {
            size if size > MAX_MESSAGE_SIZE => Err(format!(
                "a message of {size} is over the limit of {MAX_MESSAGE_SIZE}"
            )),
            Bytes(size) => Ok(size as u32),
        };
        let (min, max) = text.split_once("..").unwrap_or((text, text));
        match (size(min)?, size(max)?) {
            (min, max) if min <= max => Ok(Self { min, max }),
            _ => Err(format!("the range {text:?} runs backwards")),
        }
    }
}

/// NICs from `first` to `last`, both included.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct NicRange {
    pub first: usize,
    /// `None` for the network's last.
    pub last: Option<usize>,
}

impl NicRange {
    pub const ALL: Self = Self {
        first: 0,
        last: None,
    };

    pub fn contains(self, nic: usize) -> bool {
        self.first <= nic && self.last.is_none_or(|last| nic <= last)
    }
}

impl TextValue for NicRange {
    const EXPECTED: &'static str = "a NIC's number, a range such as \"0..7\", or \"all\"";
}

impl FromStr for NicRange {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.eq_ignore_ascii_case("all") {
            return Ok(Self::ALL);
        }
        let malformed = |_| Self::malformed(text);
        let number = |text: &str| text.trim().parse::<usize>().map_err(malformed);
        let (first, last) = text.split_once("..").unwrap_or((text, text));
        match (number(first)?, number(last)?) {
            (first, last) if first <= last => Ok(Self {
                first,
                last: Some(last),
            }),
            _ => Err(format!("the range {text:?} runs backwards")),
        }
    }
}
