//! A vector's file as tables of dotted keys, to search, edit and write out again.

use std::fmt;

use mrc_text::{Node, Value};
use mrc_vectors::Vector;

/// Keys in lower case, each with its value as TOML.
#[derive(Clone, Debug, Default)]
pub(crate) struct Table(Vec<(String, String)>);

#[derive(Clone, Debug, Default)]
pub(crate) struct Document {
    pub header: Table,
    pub peer_writes: Vec<Table>,
    pub steps: Vec<Table>,
}

impl Table {
    fn of(node: &Node) -> Self {
        let mut table = Self::default();
        table.add("", node);
        table
    }

    fn add(&mut self, prefix: &str, node: &Node) {
        for entry in node.table().into_iter().flat_map(|table| table.iter()) {
            let key = format!("{prefix}{}", entry.key.to_ascii_lowercase());
            match entry.node.value {
                Value::Table(_) => self.add(&format!("{key}."), &entry.node),
                _ => self.0.push((key, toml(&entry.node))),
            }
        }
    }

    /// The table's keys and values, with no `each.` before a key.
    pub fn entries(&self) -> impl Iterator<Item = (&str, &str)> {
        (self.0.iter()).map(|(key, value)| (key.strip_prefix("each.").unwrap_or(key), &**value))
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.entries().find(|entry| entry.0 == key).map(|it| it.1)
    }

    /// Whether `key` has this word for its value, in any letter case.
    pub fn says(&self, key: &str, word: &str) -> bool {
        (self.get(key)).is_some_and(|value| value.eq_ignore_ascii_case(&quoted(word)))
    }

    /// Gives `key` a value that is already TOML.
    pub fn set(&mut self, key: &str, value: impl ToString) -> &mut Self {
        match self.0.iter_mut().find(|entry| entry.0 == key) {
            Some(entry) => entry.1 = value.to_string(),
            None => self.0.push((key.to_owned(), value.to_string())),
        }
        self
    }

    pub fn set_text(&mut self, key: &str, text: impl AsRef<str>) -> &mut Self {
        self.set(key, quoted(text.as_ref()))
    }

    pub fn remove(&mut self, key: &str) -> &mut Self {
        (self.0).retain(|(other, _)| other.strip_prefix("each.").unwrap_or(other) != key);
        self
    }
}

impl Document {
    pub fn of(vector: &Vector) -> Self {
        let root = &vector.document();
        let tables = |path: &[&str]| {
            let list = (path.iter()).try_fold(root, |node, key| node.table().ok()?.get(key));
            let list = list.and_then(|list| list.array().ok()).unwrap_or_default();
            list.iter().map(Table::of).collect()
        };
        let mut header = Table::of(root);
        header.remove("peer.write").remove("step");
        Self {
            header,
            peer_writes: tables(&["peer", "write"]),
            steps: tables(&["step"]),
        }
    }

    /// Appends a step, such as `expect = "ack"`.
    pub fn step(&mut self, verb: &str, what: &str) -> &mut Table {
        let at = self.steps.len();
        self.steps.push(Table::default());
        self.steps[at].set_text(verb, what)
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (self.0.iter()).try_for_each(|(key, value)| writeln!(f, "{key} = {value}"))
    }
}

impl fmt::Display for Document {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.header.fmt(f)?;
        for write in &self.peer_writes {
            write!(f, "\n[[peer.write]]\n{write}")?;
        }
        (self.steps.iter()).try_for_each(|step| write!(f, "\n[[step]]\n{step}"))
    }
}

fn quoted(text: &str) -> String {
    let escape = |character: char| match character {
        '"' | '\\' => format!("\\{character}"),
        _ if character.is_control() => format!("\\u{:04X}", u32::from(character)),
        _ => character.to_string(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

fn toml(node: &Node) -> String {
    let list = |items: Vec<String>| items.join(", ");
    match &node.value {
        Value::String(text) => quoted(text),
        // Numbers this large are keys, addresses and masks.
        Value::Integer(number @ 0x1_0000..) => format!("0x{number:X}"),
        Value::Integer(number) => number.to_string(),
        Value::Float(number) => format!("{number:?}"),
        Value::Boolean(truth) => truth.to_string(),
        Value::Array(items) => format!("[{}]", list(items.iter().map(toml).collect())),
        Value::Table(table) => {
            let entries = table.iter();
            let entries = entries.map(|it| format!("{} = {}", quoted(&it.key), toml(&it.node)));
            format!("{{ {} }}", list(entries.collect()))
        }
    }
}
