//! The parts of a case that mutation and shrinking work on: its keys, and the tables of its lists.

use toml::{Table, Value};

/// Keys that are not safe to remove or copy alone. Without them, or with another case's, a correct NIC
/// could fail: a fault would never end, a QP would run out of retries unexpectedly, or its timers
/// would not suit its round trip.
const KEPT_TOGETHER: [&str; 12] = [
    "format",
    "link_delay",
    "seed",
    "watchdog",
    "timeout",
    "base_rtt",
    "min_active",
    "probe_period",
    "until",
    "count",
    "fault",
    "exponential_retries",
];

/// The tables and lists whose parts are true of their own case alone.
const CLAIMS: [&str; 2] = ["expect", "during"];

#[derive(Clone, Debug, PartialEq)]
enum Segment {
    Key(String),
    Index(usize),
}

/// Where a value or a table of a list is.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    path: Vec<Segment>,
    last: Segment,
}

/// Each part, with a table of a list before what it holds.
pub fn parts(keys: &Table) -> Vec<Part> {
    let mut found = Vec::new();
    collect(keys, &[], &mut found);
    found
}

fn collect(keys: &Table, path: &[Segment], found: &mut Vec<Part>) {
    let under =
        |path: &[Segment], segment: &Segment| [path, std::slice::from_ref(segment)].concat();
    for (key, value) in keys {
        let last = Segment::Key(key.clone());
        match value {
            Value::Table(table) => collect(table, &under(path, &last), found),
            Value::Array(list) if list.iter().any(Value::is_table) => {
                let path = under(path, &last);
                for (index, table) in list.iter().filter_map(Value::as_table).enumerate() {
                    let (path, last) = (path.clone(), Segment::Index(index));
                    let inner = under(&path, &last);
                    found.push(Part { path, last });
                    collect(table, &inner, found);
                }
            }
            _ => found.push(Part {
                path: path.to_vec(),
                last,
            }),
        }
    }
}

impl Part {
    /// The part's key, unless it is a table of a list.
    pub fn key(&self) -> Option<&str> {
        match &self.last {
            Segment::Key(key) => Some(key),
            Segment::Index(_) => None,
        }
    }

    /// The key of the table or list that holds the part; `None` at the top of the file.
    pub fn holder(&self) -> Option<&str> {
        self.path.iter().rev().find_map(|segment| match segment {
            Segment::Key(key) => Some(key.as_str()),
            Segment::Index(_) => None,
        })
    }

    /// Whether one table or list holds both parts.
    pub fn is_beside(&self, other: &Self) -> bool {
        self.path == other.path
    }

    /// Whether the part may be removed, or copied to another case, on its own.
    pub fn is_independent(&self) -> bool {
        let is_claim =
            matches!(self.path.first(), Some(Segment::Key(key)) if CLAIMS.contains(&&**key));
        !is_claim && self.key().is_none_or(|key| !KEPT_TOGETHER.contains(&key))
    }

    pub fn get(&self, keys: &Table) -> Option<Value> {
        let mut root = Value::Table(keys.clone());
        let parent = self.parent(&mut root)?;
        segment(parent, &self.last).cloned()
    }

    /// `keys` with this value here. A table joins its list, and the list is made if need be.
    pub fn with(&self, keys: &Table, value: Value) -> Option<Table> {
        self.edit(keys, |parent| match (parent, &self.last) {
            (Value::Table(table), Segment::Key(key)) => _ = table.insert(key.clone(), value),
            (Value::Array(list), Segment::Index(_)) => list.push(value),
            _ => {}
        })
    }

    /// `keys` with this value in place of the part's own.
    pub fn replaced(&self, keys: &Table, value: Value) -> Option<Table> {
        self.edit(keys, |parent| {
            if let Some(own) = segment(parent, &self.last) {
                *own = value;
            }
        })
    }

    /// `keys` without this part.
    pub fn without(&self, keys: &Table) -> Option<Table> {
        self.edit(keys, |parent| match (parent, &self.last) {
            (Value::Table(table), Segment::Key(key)) => table.retain(|other, _| other != key),
            (Value::Array(list), &Segment::Index(index)) if index < list.len() => {
                _ = list.remove(index)
            }
            _ => {}
        })
    }

    /// `keys` after `change` to the table or list that holds this part; `None` if nothing changed.
    fn edit(&self, keys: &Table, change: impl FnOnce(&mut Value)) -> Option<Table> {
        let mut root = Value::Table(keys.clone());
        change(self.parent(&mut root)?);
        let Value::Table(mut changed) = root else {
            return None;
        };
        prune(&mut changed);
        (changed != *keys).then_some(changed)
    }

    fn parent<'a>(&self, root: &'a mut Value) -> Option<&'a mut Value> {
        let nexts = self.path.iter().skip(1).chain([&self.last]);
        (self.path.iter().zip(nexts)).try_fold(root, |value, (this, next)| {
            if let (Value::Table(table), Segment::Key(key)) = (&mut *value, this) {
                table.entry(key).or_insert_with(|| match next {
                    Segment::Key(_) => Value::Table(Table::new()),
                    Segment::Index(_) => Value::Array(Vec::new()),
                });
            }
            segment(value, this)
        })
    }
}

fn segment<'a>(value: &'a mut Value, segment: &Segment) -> Option<&'a mut Value> {
    match segment {
        Segment::Key(key) => value.get_mut(key),
        Segment::Index(index) => value.get_mut(index),
    }
}

/// Removes tables and lists that hold nothing.
pub fn prune(keys: &mut Table) {
    keys.retain(|_, value| match value {
        Value::Table(table) => {
            prune(table);
            !table.is_empty()
        }
        Value::Array(list) => {
            list.iter_mut()
                .filter_map(Value::as_table_mut)
                .for_each(prune);
            !list.is_empty()
        }
        _ => true,
    });
}
