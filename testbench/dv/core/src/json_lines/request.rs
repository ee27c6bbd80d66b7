//! Reads one line of a session.

use serde_json::{Map, Value as Json};

use super::{strict, values};
use crate::error::refuse;
use crate::{Error, Record, Value};

const EXAMPLE: &str = r#"{"op": "push", "kind": "advance", "fields": {"time_ns": 10}}"#;

/// Each `op`, and the other keys that it takes.
const OPS: [(&str, &[&str]); 5] = [
    ("push", &["kind", "fields"]),
    ("pull", &[]),
    ("report", &[]),
    ("build", &["kind", "fields"]),
    ("decode", &["data"]),
];

pub(super) enum Request {
    Blank,
    Push(Record),
    Pull,
    Report,
    Build(Record),
    Decode(Vec<u8>),
}

impl Request {
    pub fn parse(line: &[u8]) -> Result<Self, Error> {
        let text = match str::from_utf8(line) {
            _ if line.contains(&0) => refuse!("the line holds a NUL, as UTF-16 does; send UTF-8"),
            Ok(text) => text.trim_start_matches('\u{FEFF}'),
            Err(error) => refuse!("column {}: this is not UTF-8", error.valid_up_to() + 1),
        };
        if text.trim().is_empty() {
            return Ok(Self::Blank);
        }
        let Json::Object(mut members) = strict::parse(text)? else {
            refuse!("a request is a JSON object, such as {EXAMPLE}");
        };
        let op = take_text(&mut members, "op")?;
        let Some((_, keys)) = OPS.iter().find(|(name, _)| *name == op) else {
            return Err(Error::unknown("an `op`", &op, OPS.map(|(name, _)| name)));
        };
        // A struct with a member for every key often writes the unused ones as null.
        members.retain(|_, value| !value.is_null());
        if let Some(key) = members.keys().find(|key| !keys.contains(&key.as_str())) {
            let what = format!("a key of `{op}`");
            return Err(Error::unknown(&what, key, keys.iter().copied()));
        }
        Ok(match op.as_str() {
            "push" => Self::Push(record(members)?),
            "pull" => Self::Pull,
            "report" => Self::Report,
            "build" => Self::Build(record(members)?),
            _ => match values::from_json("data", members.remove("data").unwrap_or_default())? {
                Some(Value::Bytes(bytes)) => Self::Decode(bytes),
                _ => refuse!(r#"`decode` needs the frame, as "data": {{"hex": "..."}}"#),
            },
        })
    }
}

fn record(mut members: Map<String, Json>) -> Result<Record, Error> {
    let mut record = Record::new(take_text(&mut members, "kind")?);
    let fields = match members.remove("fields") {
        None => Map::new(),
        Some(Json::Object(fields)) => fields,
        Some(other) => refuse!("`fields` is {other}, not an object"),
    };
    for (name, json) in fields {
        let value = values::from_json(&name, json)?;
        record = record.with_some(&name, value);
    }
    Ok(record)
}

fn take_text(members: &mut Map<String, Json>, key: &str) -> Result<String, Error> {
    match members.shift_remove(key) {
        Some(Json::String(text)) => Ok(text),
        Some(other) => refuse!("`{key}` is {other}, not text"),
        None => refuse!("the request lacks `{key}`; write one like {EXAMPLE}"),
    }
}
