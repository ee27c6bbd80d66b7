//! Parses JSON, and refuses a repeated key, of which serde_json would silently keep the last.

use std::collections::HashSet;
use std::fmt;

use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value as Json;

use crate::Error;

/// No record has nearly so many fields, and setting each takes a search of the others.
const MAX_KEYS: usize = 1000;

pub(super) fn parse(text: &str) -> Result<Json, Error> {
    let checked = serde_json::from_str::<Checked>(text);
    (checked.and_then(|_| serde_json::from_str(text))).map_err(|error| {
        let column = error.column();
        let message = error.to_string();
        let cause = message.trim_end_matches(&format!(" at line 1 column {column}"));
        Error::Usage(match error.is_data() {
            true => format!("column {column}: {cause}"),
            false => format!("column {column}: {cause}; send one JSON object, then a line feed"),
        })
    })
}

/// A JSON value with no list, in whose objects each key comes once.
struct Checked;

impl<'de> Deserialize<'de> for Checked {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self)
    }
}

macro_rules! accept {
    ($($visit:ident($($type:ty)?);)*) => {$(
        fn $visit<E>(self $(, _: $type)?) -> Result<Self, E> {
            Ok(self)
        }
    )*};
}

impl<'de> Visitor<'de> for Checked {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    accept! {
        visit_unit();
        visit_bool(bool);
        visit_u64(u64);
        visit_i64(i64);
        visit_f64(f64);
        visit_str(&str);
    }

    fn visit_seq<A: SeqAccess<'de>>(self, _: A) -> Result<Self, A::Error> {
        Err(de::Error::custom(
            r#"a request has no lists; it is an object, and bytes are {"hex": "00ff"}"#,
        ))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Self, A::Error> {
        let mut keys = HashSet::new();
        while let Some(key) = members.next_key::<String>()? {
            if let Some(key) = keys.replace(key) {
                let key = key.escape_debug();
                return Err(de::Error::custom(format!("`{key}` is given twice")));
            }
            if keys.len() > MAX_KEYS {
                let message = format!("an object has at most {MAX_KEYS} keys");
                return Err(de::Error::custom(message));
            }
            members.next_value::<Self>()?;
        }
        Ok(self)
    }
}
