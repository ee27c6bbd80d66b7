//! Values that are written as a string or a bare integer.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;
use std::str::FromStr;

use mrc_text::Bytes;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{self, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

/// The longest message that MRC allows.
const LONGEST_MESSAGE: Bytes = Bytes(1 << 30);

/// What a [`Word`] holds.
pub(crate) trait Spelled: FromStr<Err = String> {
    /// What to write, for error messages.
    const WANTED: &'static str;
    /// Whether a limit may ask for exactly this value.
    const MAY_BE_EXACT: bool = true;
}

/// One value.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Word<T>(pub T);

/// One value, or a list of at least one. The default, with none, stands for a key that is absent.
#[derive(Clone, Debug)]
pub(crate) struct Words<T>(pub Vec<T>);

impl<T> Default for Words<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

struct WordVisitor<T>(PhantomData<T>);

impl<T: Spelled> Visitor<'_> for WordVisitor<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(T::WANTED)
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

impl<'de, T: Spelled> Deserialize<'de> for Word<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let visitor = WordVisitor(PhantomData);
        deserializer.deserialize_any(visitor).map(Self)
    }
}

struct WordsVisitor<T>(WordVisitor<T>);

impl<'de, T: Spelled> Visitor<'de> for WordsVisitor<T> {
    type Value = Vec<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, or a list of them", T::WANTED)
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
        while let Some(Word(value)) = list.next_element()? {
            values.push(value);
        }
        match values.is_empty() {
            true => Err(de::Error::custom("the list is empty")),
            false => Ok(values),
        }
    }
}

impl<'de, T: Spelled> Deserialize<'de> for Words<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let visitor = WordsVisitor(WordVisitor(PhantomData));
        deserializer.deserialize_any(visitor).map(Self)
    }
}

impl<T> JsonSchema for Word<T> {
    fn schema_name() -> Cow<'static, str> {
        "Word".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": ["string", "integer"], "minimum": 0 })
    }
}

impl<T> JsonSchema for Words<T> {
    fn schema_name() -> Cow<'static, str> {
        "Words".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let word = generator.subschema_for::<Word<T>>();
        json_schema!({ "anyOf": [word, { "type": "array", "items": word, "minItems": 1 }] })
    }
}

/// How many QPs a flow takes.
#[derive(Clone, Copy, Debug)]
pub(crate) enum QpCount {
    Exactly(usize),
    All,
}

impl Spelled for QpCount {
    const WANTED: &'static str = "a number of QPs from 1, or \"all\"";
}

impl FromStr for QpCount {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.parse() {
            Ok(count @ 1..) => Ok(Self::Exactly(count)),
            _ if text.eq_ignore_ascii_case("all") => Ok(Self::All),
            _ => Err(format!("expected {}, found {text:?}", Self::WANTED)),
        }
    }
}

/// Message sizes from `least` to `most`, both included.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SizeRange {
    pub least: u32,
    pub most: u32,
}

impl SizeRange {
    pub const fn exactly(size: u32) -> Self {
        Self {
            least: size,
            most: size,
        }
    }
}

impl Spelled for SizeRange {
    const WANTED: &'static str = "a size such as \"32KiB\" or a range such as \"1..9KiB\"";
}

impl FromStr for SizeRange {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let size = |text: &str| match text.trim().parse()? {
            size if size > LONGEST_MESSAGE => Err(format!(
                "a message of {size} is over the limit of {LONGEST_MESSAGE}"
            )),
            Bytes(size) => Ok(size as u32),
        };
        let (least, most) = text.split_once("..").unwrap_or((text, text));
        match (size(least)?, size(most)?) {
            (least, most) if least <= most => Ok(Self { least, most }),
            _ => Err(format!("the range {text:?} runs backwards")),
        }
    }
}
