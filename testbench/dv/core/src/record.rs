//! Records: the one type that passes between a bench and a component, in every language.

use std::fmt;

use crate::Error;

/// Longer runs of bytes print as their length.
const MAX_BYTES_SHOWN: usize = 16;

/// What a field holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    /// A number, a flag, an address or a field's raw bits.
    Number(u128),
    /// A name or a message.
    Text(String),
    /// A frame, a payload or a stretch of memory.
    Bytes(Vec<u8>),
}

impl Value {
    /// The number that `text` spells in decimal, or in hex after `0x`.
    pub fn parse_number(text: &str) -> Option<Self> {
        let hex = text.strip_prefix("0x").or(text.strip_prefix("0X"));
        let (digits, radix) = hex.map_or((text, 10), |digits| (digits, 16));
        u128::from_str_radix(digits, radix).ok().map(Self::Number)
    }
}

/// A kind, such as `inject`, and fields in the order in which they were first set.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    kind: String,
    fields: Vec<(String, Value)>,
}

impl Record {
    /// A record with no fields. Whoever is given it judges its kind and fields.
    pub fn new(kind: impl Into<String>) -> Self {
        Self {
            kind: kind.into(),
            fields: Vec::new(),
        }
    }

    /// The record's kind, such as `inject`.
    pub fn kind(&self) -> &str {
        &self.kind
    }

    /// The record's fields, with their names.
    pub fn fields(&self) -> impl ExactSizeIterator<Item = (&str, &Value)> {
        (self.fields.iter()).map(|(name, value)| (name.as_str(), value))
    }

    /// A field's value. The error lists the fields that there are.
    pub fn get(&self, name: &str) -> Result<&Value, Error> {
        self.find(name).ok_or_else(|| self.missing_field(name))
    }

    /// A field that holds a number.
    pub fn number(&self, name: &str) -> Result<u128, Error> {
        match self.get(name)? {
            Value::Number(number) => Ok(*number),
            _ => Err(self.mismatch(name, "a number")),
        }
    }

    /// A field that holds text.
    pub fn text(&self, name: &str) -> Result<&str, Error> {
        match self.get(name)? {
            Value::Text(text) => Ok(text),
            _ => Err(self.mismatch(name, "text")),
        }
    }

    /// A field that holds bytes.
    pub fn bytes(&self, name: &str) -> Result<&[u8], Error> {
        match self.get(name)? {
            Value::Bytes(bytes) => Ok(bytes),
            _ => Err(self.mismatch(name, "bytes")),
        }
    }

    /// A field's value, if there is such a field.
    pub fn find(&self, name: &str) -> Option<&Value> {
        self.position(name).map(|index| &self.fields[index].1)
    }

    /// A field's value to change in place, if there is such a field.
    pub fn find_mut(&mut self, name: &str) -> Option<&mut Value> {
        self.position(name).map(|index| &mut self.fields[index].1)
    }

    /// Adds a field, or replaces its value.
    pub fn set(&mut self, name: &str, value: impl Into<Value>) {
        match self.find_mut(name) {
            Some(old) => *old = value.into(),
            None => self.fields.push((name.to_owned(), value.into())),
        }
    }

    /// [`set`](Self::set), for chaining.
    #[must_use]
    pub fn with(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.set(name, value);
        self
    }

    pub(crate) fn with_some(self, name: &str, value: Option<impl Into<Value>>) -> Self {
        match value {
            Some(value) => self.with(name, value),
            None => self,
        }
    }

    pub(crate) fn missing_field(&self, name: &str) -> Error {
        let names: Vec<&str> = self.fields().map(|(name, _)| name).collect();
        let has = match names.is_empty() {
            true => "no fields".to_owned(),
            false => names.join(", "),
        };
        Error::Usage(format!("`{}` lacks `{name}`; it has {has}", self.kind))
    }

    /// The error for a field that is there, and is not what was `wanted`.
    pub(crate) fn mismatch(&self, name: &str, wanted: &str) -> Error {
        let found = self.find(name).map_or(String::new(), Value::to_string);
        let kind = &self.kind;
        Error::Usage(format!("`{name}` of `{kind}` is {found}, not {wanted}"))
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.fields.iter().position(|(other, _)| other == name)
    }
}

/// For example `inject plane=2 data=<86 bytes>`.
impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.kind)?;
        self.fields()
            .try_for_each(|(name, value)| write!(f, " {name}={value}"))
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) if number >> 24 == 0 => write!(f, "{number}"),
            Self::Number(number) => write!(f, "{number:#x}"),
            Self::Text(text) => write!(f, "{text:?}"),
            Self::Bytes(bytes) if bytes.len() > MAX_BYTES_SHOWN => {
                write!(f, "<{} bytes>", bytes.len())
            }
            Self::Bytes(bytes) => write!(f, "{bytes:02x?}"),
        }
    }
}

macro_rules! values {
    ($($variant:ident: $($type:ty),+;)*) => {$($(
        impl From<$type> for Value {
            fn from(value: $type) -> Self {
                Self::$variant(value.into())
            }
        }
    )+)*};
}

values! {
    Number: bool, u8, u16, u32, u64, u128;
    Text: &str, String;
    Bytes: &[u8], Vec<u8>;
}
