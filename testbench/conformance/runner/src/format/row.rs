//! Flattens TOML tables into rows of dotted keys, one row for each repetition that `each` or
//! `repeat` asks for.

use mrc_text::{Error, Node, Place, Value};

/// The most repetitions of one table.
const MAX_REPETITIONS: usize = 4096;
/// The most keys in a list of tables, once they are spelled out.
const MAX_KEYS: usize = 200_000;

/// A key, in lower case with its dots, and its value.
#[derive(Clone, Debug)]
pub(super) struct Item {
    pub key: String,
    pub place: Place,
    pub node: Node,
}

/// One repetition of a table. Readers take the keys that they know, and refuse the rest.
pub(super) struct Row {
    /// The table's position in its list, from 1.
    pub number: usize,
    /// Which repetition this is, from 1.
    pub repetition: u32,
    pub place: Place,
    pub items: Vec<Item>,
}

impl Row {
    pub fn take(&mut self, key: &str) -> Option<Node> {
        let at = self.items.iter().position(|item| item.key == key)?;
        Some(self.items.remove(at).node)
    }

    pub fn read<T>(
        &mut self,
        key: &str,
        read: impl FnOnce(&Node) -> Result<T, Error>,
    ) -> Result<Option<T>, Error> {
        self.take(key).as_ref().map(read).transpose()
    }

    pub fn missing(&self, key: &str, example: &str) -> Error {
        let error = self.place.error(format!("the key `{key}` is missing"));
        error.with_fix(format!("add one such as `{key} = {example}`"))
    }

    /// Refuses any key that is left and is not among `known`.
    pub fn allow(&self, known: &[Key]) -> Result<(), Error> {
        let names = || known.iter().map(|key| key.0);
        let is_stray = |item: &&Item| names().all(|name| name != item.key);
        let stray = self.items.iter().find(is_stray);
        stray.map_or(Ok(()), |item| Err(item.unknown(names())))
    }
}

/// A key's name, and what the schema says of it.
pub(super) type Key = (&'static str, &'static str);

pub(super) const QP: Key = ("qp", "The QP that it is about, counted from 0.");
pub(super) const COUNT: Key = (
    "count",
    "Repeats it as often as this expression says, with `index` counting from 0.",
);

impl Item {
    pub fn unknown<'a>(&self, known: impl Iterator<Item = &'a str>) -> Error {
        let cause = format!("unknown key `{}`", self.key.escape_debug());
        let fix = mrc_text::suggest(&self.key, known.chain(["each", "repeat"]));
        self.place.error(cause).with_fix(fix)
    }
}

/// The rows of a list of tables.
pub(super) fn expand(list: &Node) -> Result<Vec<Row>, Error> {
    let (mut rows, mut keys) = (Vec::new(), 0);
    for (index, table) in list.array()?.iter().enumerate() {
        let mut fixed = Vec::new();
        flatten("", table, &mut fixed)?;
        let (count, varying) = take_repetition(&mut fixed)?;
        keys += count * (fixed.len() + varying.len()).max(1);
        if keys > MAX_KEYS {
            let cause = format!("with repetitions, the vector has over {MAX_KEYS} keys");
            return Err(table.error(cause).with_fix("split it"));
        }
        rows.extend((0..count).map(|at| {
            let chosen = varying.iter().map(|(item, values)| Item {
                key: item.key.clone(),
                place: item.place.clone(),
                node: values[at].clone(),
            });
            Row {
                number: index + 1,
                repetition: at as u32 + 1,
                place: table.place.clone(),
                items: chosen.chain(fixed.iter().cloned()).collect(),
            }
        }));
    }
    Ok(rows)
}

fn flatten(prefix: &str, table: &Node, items: &mut Vec<Item>) -> Result<(), Error> {
    for entry in table.table()?.iter() {
        let key = format!("{prefix}{}", entry.key.to_ascii_lowercase());
        match &entry.node.value {
            _ if entry.key.contains('.') => {
                return Err(entry.place.error("a key with dots takes no quotes"));
            }
            Value::Table(inner) if !inner.entries.is_empty() => {
                flatten(&format!("{key}."), &entry.node, items)?;
            }
            _ => items.push(Item {
                key,
                place: entry.place.clone(),
                node: entry.node.clone(),
            }),
        }
    }
    Ok(())
}

/// A key under `each`, and its values.
type Series = (Item, Vec<Node>);

/// Takes `repeat` and the `each` keys out of `items`, and counts the repetitions.
fn take_repetition(items: &mut Vec<Item>) -> Result<(usize, Vec<Series>), Error> {
    let is_repetition = |item: &Item| item.key == "repeat" || item.key.starts_with("each.");
    let taken: Vec<Item> = items.extract_if(.., |item| is_repetition(item)).collect();
    let (mut agreed, mut varying) = (None, Vec::new());
    for mut item in taken {
        let place = item.node.place.clone();
        let count = match item.key.strip_prefix("each.") {
            None => item.node.read::<u32>()? as usize,
            Some(key) if items.iter().any(|other| other.key == key) => {
                let cause = format!("`{key}` is given both with and without `each`");
                return Err(item.place.error(cause));
            }
            Some(key) => {
                item.key = key.to_owned();
                let values = series(&item.node)?;
                let count = values.len();
                varying.push((item, values));
                count
            }
        };
        if !(1..=MAX_REPETITIONS).contains(&count) || count * varying.len() > MAX_KEYS {
            return Err(bad_count(&place));
        }
        let first = *agreed.get_or_insert(count);
        if first != count {
            let cause = format!("this gives {count} repetitions, and an earlier key {first}");
            return Err(place.error(cause));
        }
    }
    Ok((agreed.unwrap_or(1), varying))
}

fn bad_count(place: &Place) -> Error {
    place.error(format!(
        "a table can be repeated 1 to {MAX_REPETITIONS} times"
    ))
}

/// The values of a list, or of a range such as `"1..4"` or `"+0..+3"`.
fn series(node: &Node) -> Result<Vec<Node>, Error> {
    let wrong = || node.mismatch("a list, or a range such as \"1..4\" or \"+0..+3\"");
    let text = match &node.value {
        Value::Array(values) => return Ok(values.clone()),
        Value::String(text) => text,
        _ => return Err(wrong()),
    };
    let end = |text: &str| {
        let text = text.trim();
        Some((text.parse::<i64>().ok()?, text.starts_with(['+', '-'])))
    };
    let ends = text.split_once("..").and_then(|(a, b)| end(a).zip(end(b)));
    let ((first, signed), (last, _)) = ends.filter(|(a, b)| a.1 == b.1).ok_or_else(wrong)?;
    if first > last {
        return Err(node.error("a range must run upward"));
    }
    if first.abs_diff(last) >= MAX_REPETITIONS as u64 {
        return Err(bad_count(&node.place));
    }
    let value = |number: i64| Node {
        place: node.place.clone(),
        value: match signed {
            true => Value::String(format!("{number:+}")),
            false => Value::Integer(number.into()),
        },
    };
    Ok((first..=last).map(value).collect())
}
