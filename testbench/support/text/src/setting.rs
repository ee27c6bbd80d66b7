//! `KEY=VALUE,VALUE` on a command line: a dotted key, and the values that it takes in turn.
//!
//! A value is TOML, except that a word needs no quotes.

use std::collections::HashSet;
use std::ops::Range;

use toml::de::DeValue;

use crate::document::convert;
use crate::{Entry, Error, Node, Place, Table, Value};

/// The most steps in a key, and the most brackets around a value.
const MAX_DEPTH: usize = 16;

/// One value for one key of a file.
#[derive(Clone, Debug, PartialEq)]
pub struct Setting {
    /// The key as it was typed.
    pub key: String,
    /// The value as it was typed.
    pub text: String,
    /// The parts of the key, each with its place.
    pub steps: Vec<(String, Place)>,
    /// The value.
    pub node: Node,
}

impl Setting {
    /// Reads `KEY=VALUE,VALUE` as a setting for each value. `name` is what errors call the argument.
    pub fn parse_each(name: &str, argument: &str) -> Result<Vec<Self>, Error> {
        let start = Place::start_of(name, argument);
        let reader = Reader { start, argument };
        let (key, values) = reader.assignment(0..argument.len())?;
        let (steps, mut seen) = (reader.steps(key.clone())?, HashSet::new());
        let setting = |span: Range<usize>| {
            let (text, node) = (&argument[span.clone()], reader.value(span, 0)?);
            if !seen.insert(text) {
                return Err(node.error("this value is given twice"));
            }
            Ok(Self {
                key: argument[key.clone()].to_owned(),
                text: text.to_owned(),
                steps: steps.clone(),
                node,
            })
        };
        let spans = reader.split(values, ',')?;
        spans.into_iter().map(setting).collect()
    }
}

/// Reads parts of an argument, each given as a range of its bytes.
struct Reader<'a> {
    start: Place,
    argument: &'a str,
}

impl Reader<'_> {
    fn place(&self, span: &Range<usize>) -> Place {
        self.start.moved_to(span.start)
    }

    fn trimmed(&self, span: Range<usize>) -> Range<usize> {
        let rest = self.argument[span.clone()].trim_start();
        let start = span.end - rest.len();
        start..start + rest.trim_end().len()
    }

    /// The parts of `span` between each `separator` that is outside quotes and brackets.
    fn split(&self, span: Range<usize>, separator: char) -> Result<Vec<Range<usize>>, Error> {
        let (mut parts, mut from) = (Vec::new(), span.start);
        // The closing character and the offset of each quote and bracket that is open.
        let mut open: Vec<(char, usize)> = Vec::new();
        let mut letters = self.argument[span.clone()].char_indices();
        while let Some((offset, letter)) = letters.next() {
            let at = span.start + offset;
            match (open.last().map(|it| it.0), letter) {
                (Some('"'), '\\') => _ = letters.next(),
                (Some(closing), _) if closing == letter => _ = open.pop(),
                (Some('"' | '\''), _) => {}
                (_, '"' | '\'') => open.push((letter, at)),
                (_, '[') => open.push((']', at)),
                (_, '{') => open.push(('}', at)),
                (_, ']' | '}') => {
                    return Err(self.start.moved_to(at).error("this closes no bracket"));
                }
                (None, _) if letter == separator => {
                    parts.push(self.trimmed(from..at));
                    from = at + 1;
                }
                _ => {}
            }
        }
        if let Some((closing, at)) = open.pop() {
            let cause = format!("this is never closed by `{closing}`");
            return Err(self.start.moved_to(at).error(cause));
        }
        parts.push(self.trimmed(from..span.end));
        Ok(parts)
    }

    /// What is before the first `=`, and all that is after it.
    fn assignment(&self, span: Range<usize>) -> Result<(Range<usize>, Range<usize>), Error> {
        match &self.split(span.clone(), '=')?[..] {
            [key, value, ..] => Ok((key.clone(), self.trimmed(value.start..span.end))),
            _ => Err((self.place(&span).error("expected KEY=VALUE"))
                .with_fix("join them with `=` and no spaces, as in qp.spray=blind")),
        }
    }

    fn steps(&self, key: Range<usize>) -> Result<Vec<(String, Place)>, Error> {
        let spans = self.split(key.clone(), '.')?;
        if spans.len() > MAX_DEPTH {
            let cause = format!("a key has at most {MAX_DEPTH} parts");
            return Err(self.place(&key).error(cause));
        }
        let step = |span: Range<usize>| {
            let (place, word) = (self.place(&span), &self.argument[span]);
            if word.is_empty() {
                return Err(place.error("a key is missing here"));
            }
            if word.contains('[') {
                return Err((place.error("a key takes no brackets"))
                    .with_fix("give an item's number after a dot, as in flow.0.size"));
            }
            Ok((word.trim_matches(['"', '\'']).to_owned(), place))
        };
        spans.into_iter().map(step).collect()
    }

    /// The value in `span`, which is inside `depth` brackets.
    fn value(&self, span: Range<usize>, depth: usize) -> Result<Node, Error> {
        let (place, text) = (self.place(&span), &self.argument[span.clone()]);
        if depth > MAX_DEPTH {
            return Err(place.error("the brackets are nested too deeply"));
        }
        let value = match text.as_bytes() {
            [] => return Err(place.error("a value is missing here")),
            [b'[', .., b']'] => {
                let items = self.items(span)?.into_iter();
                let items = items.map(|item| self.value(item, depth + 1));
                Value::Array(items.collect::<Result<_, _>>()?)
            }
            [b'{', .., b'}'] => {
                let mut table = Table::default();
                for item in self.items(span)? {
                    let (key, value) = self.assignment(item)?;
                    insert(&mut table, &self.steps(key)?, self.value(value, depth + 1)?)?;
                }
                Value::Table(table)
            }
            [b'[' | b'{', ..] => return Err(place.error("text follows the closing bracket")),
            // As in 1,000, which would otherwise be the two values 1 and 0.
            [b'0', b'0'..=b'9', ..] => {
                return Err((place.error("a number cannot start with 0"))
                    .with_fix("a comma parts two values, so write thousands without one"));
            }
            [first, ..] => match DeValue::parse(text) {
                Ok(parsed) => convert(&place, &parsed)?.value,
                Err(fault) if b"\"'".contains(first) => {
                    return Err(place.error(format!("bad string: {}", fault.message())));
                }
                Err(_) => Value::String(text.to_owned()),
            },
        };
        Ok(Node { place, value })
    }

    /// The items between the brackets at the ends of `span`. A comma may follow the last.
    fn items(&self, span: Range<usize>) -> Result<Vec<Range<usize>>, Error> {
        let mut items = self.split(span.start + 1..span.end - 1, ',')?;
        items.pop_if(|last| last.start == last.end);
        Ok(items)
    }
}

/// Adds a dotted key to an inline table.
fn insert(table: &mut Table, steps: &[(String, Place)], node: Node) -> Result<(), Error> {
    let [(key, place), rest @ ..] = steps else {
        return Ok(());
    };
    let known = table.entries.iter_mut().find(|entry| entry.is(key));
    let node = match (known.map(|entry| &mut entry.node.value), rest.is_empty()) {
        (Some(Value::Table(inner)), false) => return insert(inner, rest, node),
        (Some(_), _) => return Err(place.error(format!("`{key}` is set twice"))),
        (None, true) => node,
        (None, false) => {
            let mut inner = Table::default();
            insert(&mut inner, rest, node)?;
            let (place, value) = (place.clone(), Value::Table(inner));
            Node { place, value }
        }
    };
    let (key, place) = (key.clone(), place.clone());
    table.entries.push(Entry { key, place, node });
    Ok(())
}
