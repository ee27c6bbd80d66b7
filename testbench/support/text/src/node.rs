//! A TOML tree in which each key and value knows where it was written.

use std::fmt;

use serde::Deserialize;

use crate::{Error, Place, names};

/// A value and its place.
#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    /// Where the value starts.
    pub place: Place,
    /// The value.
    pub value: Value,
}

/// A TOML value. Dates have no use here and are refused by the parser.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// A quoted string.
    String(String),
    /// An integer, wide enough for any 64-bit address or mask, signed or not.
    Integer(i128),
    /// A number with a point or an exponent.
    Float(f64),
    /// `true` or `false`.
    Boolean(bool),
    /// `[a, b]`, or repeated `[[name]]` tables.
    Array(Vec<Node>),
    /// `[name]`, `{ a = 1 }`, or dotted keys.
    Table(Table),
}

/// Keys and their values, in the order written. No two keys differ only in letter case.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    /// The keys and values.
    pub entries: Vec<Entry>,
}

/// One `key = value`.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    /// The key as written; compare it with [`Entry::is`].
    pub key: String,
    /// Where the key starts.
    pub place: Place,
    /// The value.
    pub node: Node,
}

impl Entry {
    /// Whether the key is `name`, in any letter case.
    pub fn is(&self, name: &str) -> bool {
        self.key.eq_ignore_ascii_case(name)
    }
}

impl Table {
    /// The value of `key`, in any letter case.
    pub fn get(&self, key: &str) -> Option<&Node> {
        self.iter()
            .find(|entry| entry.is(key))
            .map(|entry| &entry.node)
    }

    /// The entries, in the order written.
    pub fn iter(&self) -> std::slice::Iter<'_, Entry> {
        self.entries.iter()
    }

    /// Refuses the first key that is not among `known`, and suggests the nearest.
    pub fn check_keys(&self, known: &[&str]) -> Result<(), Error> {
        self.iter().try_for_each(|entry| {
            let name = names::resolve("key", &entry.key, known);
            name.map(drop).map_err(|error| error.or_at(&entry.place))
        })
    }
}

impl Node {
    /// Reads this value as any serde type.
    pub fn read<'a, T: Deserialize<'a>>(&'a self) -> Result<T, Error> {
        T::deserialize(self).map_err(|error| error.or_at(&self.place))
    }

    /// An error at this value.
    pub fn error(&self, cause: impl fmt::Display) -> Error {
        self.place.error(cause)
    }

    /// This value as a table.
    pub fn table(&self) -> Result<&Table, Error> {
        match &self.value {
            Value::Table(table) => Ok(table),
            _ => Err(self.mismatch("a table")),
        }
    }

    /// This value as a list.
    pub fn array(&self) -> Result<&[Node], Error> {
        match &self.value {
            Value::Array(items) => Ok(items),
            Value::Table(_) => Err(self
                .mismatch("a list")
                .with_fix("a list of tables takes double brackets, as in [[name]]")),
            _ => Err(self
                .mismatch("a list")
                .with_fix("put it in square brackets")),
        }
    }

    /// This value as a string.
    pub fn string(&self) -> Result<&str, Error> {
        match &self.value {
            Value::String(text) => Ok(text),
            _ => Err(self.mismatch("a string in quotes")),
        }
    }

    /// Which of `known` this string names, in any letter case.
    pub fn one_of<'a>(&self, known: &[&'a str]) -> Result<&'a str, Error> {
        names::resolve("name", self.string()?, known).map_err(|error| error.or_at(&self.place))
    }

    /// The value of a key that this table must have.
    pub fn require(&self, key: &str) -> Result<&Node, Error> {
        self.table()?
            .get(key)
            .ok_or_else(|| missing_key(key).or_at(&self.place))
    }

    /// The place of a path such as `network.override.2.plane`, or of as much of it as was
    /// written. It lets a check that runs after [`Node::read`] still point at a line.
    pub fn locate(&self, path: &str) -> &Place {
        let mut node = self;
        for step in path.split('.') {
            let child = match &node.value {
                Value::Table(table) => table.get(step),
                Value::Array(items) => step.parse().ok().and_then(|at: usize| items.get(at)),
                _ => None,
            };
            let Some(child) = child else { break };
            node = child;
        }
        &node.place
    }

    /// The error for a value of the wrong kind: "expected `wanted`, found ...".
    pub fn mismatch(&self, wanted: &str) -> Error {
        let found = match &self.value {
            Value::String(text) => format!("the string {text:?}"),
            Value::Integer(number) => format!("the integer {number}"),
            Value::Float(number) => format!("the number {number:?}"),
            Value::Boolean(truth) => format!("`{truth}`"),
            Value::Array(_) => "a list".to_owned(),
            Value::Table(_) => "a table".to_owned(),
        };
        self.error(format!("expected {wanted}, found {found}"))
    }
}

pub(crate) fn missing_key(key: &str) -> Error {
    Error::new(format!("the key `{key}` is missing")).with_fix(format!("add `{key} = ...`"))
}
