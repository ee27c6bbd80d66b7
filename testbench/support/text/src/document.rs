//! Reads a TOML file into a tree of nodes, and checks its size and its `format` key.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::Read;
use std::path::Path;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::{Bytes, Entry, Error, Node, Place, Table, Value, encoding, syntax};

/// The largest file that is read.
pub const MAX_FILE_BYTES: usize = 4 << 20;

const FORMAT: u8 = 1;

/// The type of the `format` key, which each file's top-level struct declares.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "u8", try_from = "u8")]
pub struct Format;

impl From<Format> for u8 {
    fn from(_: Format) -> Self {
        FORMAT
    }
}

impl TryFrom<u8> for Format {
    type Error = String;

    fn try_from(version: u8) -> Result<Self, String> {
        (version == FORMAT)
            .then_some(Self)
            .ok_or_else(|| format!("unknown format {version}"))
    }
}

impl JsonSchema for Format {
    fn schema_name() -> Cow<'static, str> {
        "Format".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "description": "The version of the file format.", "const": FORMAT })
    }
}

/// Reads a file for [`parse`] or [`load`], stopping as soon as it proves too large.
pub fn read_file(path: &Path) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|cause| Error::new(format!("{}: cannot read it: {cause}", path.display())))?;
    check_size(&path.display().to_string(), &bytes)?;
    Ok(bytes)
}

/// Reads a whole file as a serde type. `name` is what errors call the file.
pub fn load<T: DeserializeOwned>(name: &str, bytes: &[u8]) -> Result<T, Error> {
    parse(name, bytes)?.read()
}

/// Parses a file and checks its `format` key. The result is its top-level table.
pub fn parse(name: &str, bytes: &[u8]) -> Result<Node, Error> {
    check_size(name, bytes)?;
    let text = encoding::decode(name, bytes)?;
    let start = Place::start_of(name, &text);
    let value = Value::Table(convert_table(&start, &syntax::parse(&start, &text)?)?);
    let root = Node {
        place: start,
        value,
    };
    check_format(&root)?;
    Ok(root)
}

fn check_size(name: &str, bytes: &[u8]) -> Result<(), Error> {
    if bytes.len() <= MAX_FILE_BYTES {
        return Ok(());
    }
    let limit = Bytes(MAX_FILE_BYTES as u64);
    Err(Error::new(format!(
        "{name}: the file is larger than the limit of {limit}"
    ))
    .with_fix("check that this is the TOML file that you meant, or split it"))
}

fn check_format(root: &Node) -> Result<(), Error> {
    let Some(node) = root.table()?.get("format") else {
        return Err(root
            .error("the key `format` is missing")
            .with_fix(format!("start the file with `format = {FORMAT}`")));
    };
    match node.value {
        Value::Integer(version) if version == i128::from(FORMAT) => Ok(()),
        Value::Integer(version) if version > i128::from(FORMAT) => Err(node
            .error(format!(
                "the file is in format {version}, and this program reads {FORMAT}"
            ))
            .with_fix("use a newer version of the program")),
        _ => Err(node
            .mismatch("a format number")
            .with_fix(format!("write `format = {FORMAT}`"))),
    }
}

fn convert_table(start: &Place, table: &DeTable<'_>) -> Result<Table, Error> {
    let mut written: Vec<_> = table.iter().collect();
    written.sort_by_key(|(key, _)| key.span().start);
    let mut seen = HashMap::new();
    let mut entries = Vec::new();
    for (key, value) in written {
        let place = start.moved_to(key.span().start);
        let key: &str = key.get_ref();
        if let Some(earlier) = seen.insert(key.to_ascii_lowercase(), key) {
            return Err(place
                .error(format!(
                    "`{key}` repeats `{earlier}`: letter case does not matter"
                ))
                .with_fix("spell it one way throughout, and set it once"));
        }
        entries.push(Entry {
            key: key.to_owned(),
            place,
            node: convert(start, value)?,
        });
    }
    Ok(Table { entries })
}

pub(crate) fn convert(start: &Place, parsed: &Spanned<DeValue<'_>>) -> Result<Node, Error> {
    let place = start.moved_to(parsed.span().start);
    let too_large = || place.error("this number is too large");
    let value = match parsed.get_ref() {
        DeValue::String(text) => Value::String(text.to_string()),
        DeValue::Integer(number) => Value::Integer(
            i128::from_str_radix(number.as_str(), number.radix()).map_err(|_| too_large())?,
        ),
        DeValue::Float(number) => {
            let number = number
                .as_str()
                .parse()
                .ok()
                .filter(|number: &f64| number.is_finite());
            Value::Float(number.ok_or_else(|| place.error("this is not a finite number"))?)
        }
        DeValue::Boolean(truth) => Value::Boolean(*truth),
        DeValue::Datetime(_) => {
            return Err(place
                .error("no key takes a date or a time of day")
                .with_fix("put it in quotes"));
        }
        DeValue::Array(items) => Value::Array(
            items
                .iter()
                .map(|item| convert(start, item))
                .collect::<Result<_, _>>()?,
        ),
        DeValue::Table(table) => Value::Table(convert_table(start, table)?),
    };
    Ok(Node { place, value })
}
