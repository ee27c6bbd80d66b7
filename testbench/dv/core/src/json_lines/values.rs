//! Between a field's value and JSON, in forms that no language's parser can damage.

use std::fmt::Write;

use serde_json::{Value as Json, json};

use crate::error::refuse;
use crate::{Error, Record, Value};

/// A parser that keeps numbers as doubles may round a greater one, in reading or in writing.
const MAX_PLAIN_NUMBER: u64 = (1 << 53) - 1;

const WIDE_EXAMPLE: &str = r#"{"number": "0x20000000000000"}"#;

pub(super) fn fields(record: &Record) -> Json {
    (record.fields().map(|(name, value)| (name, to_json(value)))).collect()
}

pub(super) fn to_json(value: &Value) -> Json {
    match value {
        Value::Number(number) => match u64::try_from(*number) {
            Ok(plain @ ..=MAX_PLAIN_NUMBER) => plain.into(),
            _ => json!({ "number": format!("{number:#x}") }),
        },
        Value::Text(text) => text.as_str().into(),
        Value::Bytes(bytes) => json!({ "hex": hex::encode(bytes) }),
    }
}

/// The value of the field `name`; `None` for null, which leaves it out.
pub(super) fn from_json(name: &str, json: Json) -> Result<Option<Value>, Error> {
    let name = name.escape_debug();
    Ok(Some(match json {
        Json::Null => return Ok(None),
        Json::Bool(flag) => flag.into(),
        Json::String(text) => text.into(),
        Json::Number(number) => match number.as_u64() {
            Some(plain @ ..=MAX_PLAIN_NUMBER) => plain.into(),
            _ if number.as_f64() > Some(MAX_PLAIN_NUMBER as f64) => refuse!(
                "`{name}` is over 53 bits, so it may have been rounded; write it like {WIDE_EXAMPLE}"
            ),
            _ => refuse!("`{name}` is {number}; write an integer with no sign, point or exponent"),
        },
        _ => match only_member(&json) {
            Some(("hex", digits)) => match hex::decode(digits) {
                Ok(bytes) => bytes.into(),
                Err(cause) => refuse!("`{name}` needs two hex digits a byte, and no more: {cause}"),
            },
            Some(("number", digits)) => match Value::parse_number(digits) {
                Some(number) => number,
                None => refuse!("`{name}` is {digits:?}, not a number of up to 128 bits"),
            },
            _ => refuse!(r#"`{name}` is {json}, not like {{"hex": "00ff"}} or {WIDE_EXAMPLE}"#),
        },
    }))
}

fn only_member(json: &Json) -> Option<(&str, &str)> {
    let members = json.as_object().filter(|members| members.len() == 1)?;
    let (key, value) = members.iter().next()?;
    Some((key, value.as_str()?))
}

/// JSON text with all but printable ASCII escaped, so that the reader's locale does not matter.
pub(super) fn ascii(json: &Json) -> String {
    let text = json.to_string();
    let mut escaped = String::with_capacity(text.len());
    for unit in text.encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte @ ..=b'~') => escaped.push(byte.into()),
            _ => _ = write!(escaped, "\\u{unit:04x}"),
        }
    }
    escaped
}
