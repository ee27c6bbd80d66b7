//! Reads a record that a bench made: each field must fit, and none may be left over.

use std::fmt::Display;
use std::net::IpAddr;
use std::ops::RangeInclusive;
use std::time::Duration;

use mrc_wire::{Mac, Psn, Qpn};

use crate::error::refuse;
use crate::{Error, Record, Value};

/// A record that is being read.
pub(crate) struct Fields<'a> {
    record: &'a Record,
    known_names: Vec<String>,
}

impl Record {
    /// Runs `read`, and refuses any field that it did not ask for. So `read` must change nothing.
    pub(crate) fn read<'a, T>(
        &'a self,
        read: impl FnOnce(&mut Fields<'a>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let mut fields = Fields {
            record: self,
            known_names: Vec::new(),
        };
        let result = read(&mut fields)?;
        let known_names = || fields.known_names.iter().map(String::as_str);
        match (self.fields()).find(|(name, _)| !known_names().any(|known| known == *name)) {
            Some((name, _)) => {
                let what = format!("a field of `{}`", self.kind());
                Err(Error::unknown(&what, name, known_names()))
            }
            None => Ok(result),
        }
    }
}

impl<'a> Fields<'a> {
    pub fn get<T: FromValue<'a>>(&mut self, name: &str) -> Result<Option<T>, Error> {
        self.known_names.push(name.to_owned());
        let convert = |value| T::convert(value).ok_or_else(|| self.mismatch(name, T::EXPECTED));
        self.record.find(name).map(convert).transpose()
    }

    pub fn require<T: FromValue<'a>>(&mut self, name: &str) -> Result<T, Error> {
        self.get(name)?
            .ok_or_else(|| self.record.missing_field(name))
    }

    pub fn or<T: FromValue<'a>>(&mut self, name: &str, default: T) -> Result<T, Error> {
        Ok(self.get(name)?.unwrap_or(default))
    }

    pub fn within<T>(&mut self, name: &str, range: RangeInclusive<T>) -> Result<Option<T>, Error>
    where
        T: FromValue<'a> + PartialOrd + Display,
    {
        match self.get(name) {
            Ok(number) if number.as_ref().is_none_or(|it| range.contains(it)) => Ok(number),
            _ => Err(self.mismatch(name, &format!("from {} to {}", range.start(), range.end()))),
        }
    }

    /// A number below `count`, which must be there.
    pub fn index(&mut self, name: &str, count: usize) -> Result<usize, Error> {
        let index = self.within(name, 0..=count as u64 - 1)?;
        Ok(index.ok_or_else(|| self.record.missing_field(name))? as usize)
    }

    /// The value that `known` gives for the text of field `name`, ignoring case.
    pub fn choice<T: Copy>(&mut self, name: &str, known: &[(&str, T)]) -> Result<Option<T>, Error> {
        let Some(text) = self.get::<&str>(name)? else {
            return Ok(None);
        };
        match known.iter().find(|(it, _)| it.eq_ignore_ascii_case(text)) {
            Some(&(_, choice)) => Ok(Some(choice)),
            None => {
                let what = format!("a value for `{name}` of `{}`", self.record.kind());
                Err(Error::unknown(&what, text, known.iter().map(|it| it.0)))
            }
        }
    }

    pub fn require_choice<T: Copy>(&mut self, name: &str, known: &[(&str, T)]) -> Result<T, Error> {
        self.choice(name, known)?
            .ok_or_else(|| self.record.missing_field(name))
    }

    /// The record's `time_ns`, which may not be before `now`.
    pub fn time(&mut self, now: Duration) -> Result<Duration, Error> {
        let time = Duration::from_nanos(self.require("time_ns")?);
        if time < now {
            let (kind, time, now) = (self.record.kind(), time.as_nanos(), now.as_nanos());
            refuse!("`{kind}` is at {time} ns, and an earlier record was at {now} ns");
        }
        Ok(time)
    }

    pub fn mismatch(&self, name: &str, wanted: &str) -> Error {
        self.record.mismatch(name, wanted)
    }
}

/// The name of `choice`, which is among the `known`.
pub(crate) fn name_of<T: PartialEq>(known: &[(&'static str, T)], choice: T) -> &'static str {
    let found = known.iter().find(|(_, other)| *other == choice);
    found.map_or("", |(name, _)| name)
}

/// What a field can be read as.
pub(crate) trait FromValue<'a>: Sized {
    /// Ends the sentence "the field is X, not".
    const EXPECTED: &'static str;

    fn convert(value: &'a Value) -> Option<Self>;
}

macro_rules! conversions {
    ($($type:ty, $wanted:literal, $pattern:pat => $converted:expr;)*) => {$(
        impl<'a> FromValue<'a> for $type {
            const EXPECTED: &'static str = $wanted;

            fn convert(value: &'a Value) -> Option<Self> {
                match value {
                    $pattern => $converted,
                    _ => None,
                }
            }
        }
    )*};
}

conversions! {
    bool, "0 or 1", Value::Number(flag @ 0..=1) => Some(*flag == 1);
    u8, "a number of 8 bits", Value::Number(number) => (*number).try_into().ok();
    u16, "a number of 16 bits", Value::Number(number) => (*number).try_into().ok();
    u32, "a number of 32 bits", Value::Number(number) => (*number).try_into().ok();
    u64, "a number of 64 bits", Value::Number(number) => (*number).try_into().ok();
    Psn, "a number of 24 bits", Value::Number(psn @ ..0x100_0000) => Some(Psn::new(*psn as u32));
    Qpn, "a number of 24 bits", Value::Number(qpn @ ..0x100_0000) => Some(Qpn::new(*qpn as u32));
    &'a str, "text", Value::Text(text) => Some(text);
    &'a [u8], "bytes", Value::Bytes(bytes) => Some(bytes);
}

/// An address may be given as its bits, or as it is written.
impl FromValue<'_> for u128 {
    const EXPECTED: &'static str = "a number or an address";

    fn convert(value: &Value) -> Option<Self> {
        match value {
            Value::Number(number) => Some(*number),
            Value::Text(text) => match text.parse() {
                Ok(IpAddr::V4(address)) => Some(address.to_bits().into()),
                Ok(IpAddr::V6(address)) => Some(address.to_bits()),
                Err(_) => Mac::parse(text).map(|address| address.get().into()),
            },
            Value::Bytes(_) => None,
        }
    }
}
