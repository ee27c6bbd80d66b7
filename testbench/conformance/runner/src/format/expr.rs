//! Values in a vector: numbers, names, captured fields, and arithmetic on them.
//!
//! ```text
//! value   = sum [ "??" sum ]
//! sum     = product { ("+" | "-") product }
//! product = word { ("*" | "/") word }
//! ```

use std::collections::HashMap;

use mrc_text::{Bytes, Duration, Error, Node, Place, Value};

use super::field::{Field, Subject, ValueType};
use super::names::{self, DscpClass, Setting};

/// The most characters in an expression, which bounds the depth of its tree.
const MAX_CHARACTERS: usize = 200;
/// The last plane that has a bit in a port status mask, however ports are numbered.
const MAX_MASK_PLANE: u8 = 30;

#[derive(Clone, Debug)]
pub(crate) enum Expr {
    Number(i128),
    /// An address or a run of bytes.
    Literal(mrc_wire::Value),
    /// The PSN that `"+0"` stands for.
    Origin,
    Setting(Setting),
    DscpClass(DscpClass),
    Captured(String, Field),
    Binary(Box<Expr>, Operator, Box<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    /// The right side, if the left is absent.
    Otherwise,
}

/// The names that an expression may use: the captures of earlier steps.
pub(super) struct Scope {
    /// The vector sets `psn_origin`, so absolute PSNs are allowed.
    origin_is_fixed: bool,
    /// The number of QPs in the vector.
    qps: u8,
    /// What each name captures, and the number of the step that does so.
    captures: HashMap<String, (Subject, usize)>,
}

impl Scope {
    pub fn new(origin_is_fixed: bool, qps: u8) -> Self {
        Self {
            origin_is_fixed,
            qps,
            captures: HashMap::new(),
        }
    }

    /// Reads the name in `as = "first"`.
    pub fn define(&mut self, node: &Node, subject: Subject, step: usize) -> Result<String, Error> {
        let name = node.string()?.to_ascii_lowercase();
        if !name.starts_with(|c: char| c.is_ascii_alphabetic())
            || !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        {
            return Err(node.mismatch("a letter, then letters, digits and `_`"));
        }
        let is_reserved = ["qp", "peer", "target"].contains(&name.as_str());
        let earlier = self.captures.insert(name.clone(), (subject, step));
        if is_reserved || earlier.is_some_and(|(_, other)| other != step) {
            return Err(node.error(format!("the name `{name}` is taken")));
        }
        Ok(name)
    }

    /// Reads a name that an earlier step gave with `as`.
    pub fn capture(&self, name: &str, place: &Place) -> Result<(String, Subject), Error> {
        let name = name.to_ascii_lowercase();
        if let Some(&(subject, _)) = self.captures.get(&name) {
            return Ok((name, subject));
        }
        let mut known: Vec<&str> = self.captures.keys().map(String::as_str).collect();
        known.sort_unstable();
        known.extend(Setting::ALL.iter().map(|setting| setting.name()));
        let error = place.error(format!("no earlier step has `as = {name:?}`"));
        Err(match mrc_text::nearest(&name, known) {
            Some(other) => error.with_fix(format!("did you mean `{other}`?")),
            None => error,
        })
    }

    /// Reads the index in `qp = 1`.
    pub fn qp(&self, node: &Node) -> Result<u8, Error> {
        let index: u8 = node.read()?;
        if index >= self.qps {
            let error = node.error(format!("the vector has no QP {index}"));
            return Err(error.with_fix("QPs count from 0, and `qps` says how many there are"));
        }
        Ok(index)
    }

    /// Reads a length of time.
    pub fn time(&self, node: &Node) -> Result<Expr, Error> {
        self.reader(ValueType::Time, None, node).node(node)
    }

    /// Reads a number that belongs to no field.
    pub fn number(&self, node: &Node) -> Result<Expr, Error> {
        self.reader(ValueType::Number, None, node).node(node)
    }

    /// Reads a value for `field`.
    pub fn value(&self, field: Field, node: &Node) -> Result<Expr, Error> {
        self.reader(field.value_type(), Some(field), node)
            .node(node)
    }

    /// Reads a value for `field` from part of the string in `node`.
    pub fn value_in(&self, field: Field, text: &str, node: &Node) -> Result<Expr, Error> {
        self.reader(field.value_type(), Some(field), node)
            .text(text.trim())
    }

    fn reader<'a>(
        &'a self,
        value_type: ValueType,
        field: Option<Field>,
        node: &'a Node,
    ) -> Reader<'a> {
        Reader {
            scope: self,
            value_type,
            field,
            place: &node.place,
        }
    }
}

/// Parses one expression, and checks that it has the type that its key needs.
struct Reader<'a> {
    scope: &'a Scope,
    value_type: ValueType,
    field: Option<Field>,
    place: &'a Place,
}

type Typed = (Expr, ValueType);

impl Reader<'_> {
    fn node(&self, node: &Node) -> Result<Expr, Error> {
        let is_flag = self.field.is_some_and(|field| field.range() == (0..=1));
        match &node.value {
            Value::Integer(number) => self.checked((Expr::Number(*number), ValueType::Number)),
            Value::Boolean(truth) if is_flag => Ok(Expr::Number((*truth).into())),
            Value::String(text) => self.text(text.trim()),
            _ => Err(node.mismatch(describe(self.value_type))),
        }
    }

    fn text(&self, text: &str) -> Result<Expr, Error> {
        if let (Some(Field::Wire(field)), ValueType::Other(_)) = (self.field, self.value_type) {
            match field.parse(text) {
                Ok(value) => return Ok(Expr::Literal(value)),
                Err(unfit) if text.contains(':') || !text.starts_with(char::is_alphabetic) => {
                    return Err(self.place.error(unfit));
                }
                Err(_) => {}
            }
        }
        if text.len() > MAX_CHARACTERS {
            let cause = format!("an expression can have {MAX_CHARACTERS} characters at most");
            return Err(self.place.error(cause));
        }
        self.checked(match text.split_once("??") {
            Some((left, right)) => {
                self.join(self.sum(left)?, Operator::Otherwise, self.sum(right)?)?
            }
            None => self.sum(text)?,
        })
    }

    fn checked(&self, (expr, value_type): Typed) -> Result<Expr, Error> {
        if value_type != self.value_type {
            let cause = format!(
                "expected {}, found {}",
                describe(self.value_type),
                describe(value_type)
            );
            return Err(self.place.error(cause));
        }
        let (Some(field), Expr::Number(number)) = (self.field, &expr) else {
            return Ok(expr);
        };
        // TOML reads a bare +680 as 680, which under a random origin means nothing.
        if field.is_psn() && !self.scope.origin_is_fixed {
            let error = self.place.error("an absolute PSN needs `psn_origin`");
            return Err(error.with_fix(format!("a relative one takes quotes: \"{number:+}\"")));
        }
        let (range, name) = (field.range(), field.name());
        if !range.contains(number) {
            let cause = format!("`{name}` takes {} to {}", range.start(), range.end());
            return Err(self.place.error(cause));
        }
        Ok(expr)
    }

    fn sum(&self, text: &str) -> Result<Typed, Error> {
        let text = text.trim();
        let Some(at) = text.rfind(['+', '-']) else {
            return self.product(text);
        };
        let (left, right) = (&text[..at], self.product(&text[at + 1..])?);
        let operator = match &text[at..=at] {
            "+" => Operator::Add,
            _ => Operator::Subtract,
        };
        match (left, right) {
            ("", right) if self.field.is_some_and(Field::is_psn) => {
                self.join((Expr::Origin, ValueType::Number), operator, right)
            }
            ("", (Expr::Number(number), ValueType::Number)) if operator == Operator::Subtract => {
                Ok((Expr::Number(-number), ValueType::Number))
            }
            ("", _) => Err(self.place.error("only a PSN can be relative")),
            (left, right) => self.join(self.sum(left)?, operator, right),
        }
    }

    fn product(&self, text: &str) -> Result<Typed, Error> {
        let Some(at) = text.rfind(['*', '/']) else {
            return self.word(text.trim());
        };
        let (left, right) = (
            self.product(&text[..at])?,
            self.word(text[at + 1..].trim())?,
        );
        match (&text[at..=at], &right) {
            ("*", _) => self.join(left, Operator::Multiply, right),
            (_, (Expr::Number(1..), ValueType::Number)) => self.join(left, Operator::Divide, right),
            _ => Err(self.place.error("a divisor must be a plain number above 0")),
        }
    }

    fn join(&self, left: Typed, operator: Operator, right: Typed) -> Result<Typed, Error> {
        use Operator::*;
        let value_type = match (left.1, operator, right.1) {
            (a, Otherwise, b) if a == b => a,
            (ValueType::Number, _, ValueType::Number) => ValueType::Number,
            (ValueType::Time, Add | Subtract, ValueType::Time)
            | (ValueType::Time, Multiply | Divide, ValueType::Number)
            | (ValueType::Number, Multiply, ValueType::Time) => ValueType::Time,
            (a, _, b) => {
                let cause = format!("cannot combine {} with {}", describe(a), describe(b));
                return Err(self.place.error(cause));
            }
        };
        Ok((
            Expr::Binary(left.0.into(), operator, right.0.into()),
            value_type,
        ))
    }

    fn word(&self, word: &str) -> Result<Typed, Error> {
        if word.is_empty() {
            return Err(self.place.error("a value is missing"));
        }
        if word.starts_with(|c: char| c.is_ascii_digit()) {
            return self.quantity(word).map_err(|cause| self.place.error(cause));
        }
        let names = self.names();
        if let Some((_, value)) = names
            .iter()
            .find(|(name, _)| name.eq_ignore_ascii_case(word))
        {
            return Ok(value.clone());
        }
        let plane = (word.to_ascii_lowercase().strip_prefix("plane_")).map(str::parse::<u8>);
        if let Some(Ok(plane @ ..=MAX_MASK_PLANE)) = plane {
            let first = (Expr::Setting(Setting::FirstPlane), ValueType::Number);
            let shift = (Expr::Number(1 << plane), ValueType::Number);
            return self.join(first, Operator::Multiply, shift);
        }
        match word.split_once('.') {
            Some((name, field)) if !["qp", "peer", "target"].contains(&name) => {
                let (name, subject) = self.scope.capture(name, self.place)?;
                let field = Field::of(subject, field, self.place)?;
                Ok((Expr::Captured(name, field), field.value_type()))
            }
            _ => Err((self
                .place
                .error(format!("unknown name `{}`", word.escape_debug())))
            .with_fix(mrc_text::suggest(word, names.iter().map(|(name, _)| *name)))),
        }
    }

    fn names(&self) -> Vec<(&'static str, Typed)> {
        let codes = self.field.map(names::codes).unwrap_or_default().into_iter();
        let classes = self.field.map(names::classes).unwrap_or_default().iter();
        (codes.map(|(name, code)| (name, (Expr::Number(code.into()), ValueType::Number))))
            .chain(
                classes.map(|&class| (class.name(), (Expr::DscpClass(class), ValueType::Number))),
            )
            .chain(
                (Setting::ALL.iter()).map(|&it| (it.name(), (Expr::Setting(it), it.value_type()))),
            )
            .collect()
    }

    /// A number, a size or a time.
    fn quantity(&self, word: &str) -> Result<Typed, String> {
        let digits = word.replace('_', "").to_ascii_lowercase();
        let number = match digits.strip_prefix("0x") {
            Some(hex) => u64::from_str_radix(hex, 16)
                .map_err(|_| format!("{word:?} is not a hex number of up to 64 bits"))?,
            None if digits.bytes().all(|byte| byte.is_ascii_digit()) => {
                (digits.parse()).map_err(|_| format!("{word} does not fit in 64 bits"))?
            }
            None if self.value_type == ValueType::Time => {
                let ps = word.parse::<Duration>()?.ps();
                return match ps % 1000 {
                    0 => Ok((Expr::Number((ps / 1000).into()), ValueType::Time)),
                    _ => Err(format!("{word:?} is not a whole number of nanoseconds")),
                };
            }
            None => word.parse::<Bytes>()?.0,
        };
        Ok((Expr::Number(number.into()), ValueType::Number))
    }
}

fn describe(value_type: ValueType) -> &'static str {
    use mrc_wire::Kind;
    match value_type {
        ValueType::Number => "a number",
        ValueType::Time => "a time such as \"2us\"",
        ValueType::Other(Kind::Mac) => "an Ethernet address",
        ValueType::Other(Kind::Ipv4) => "an IPv4 address",
        ValueType::Other(Kind::Ipv6) => "an IPv6 address",
        ValueType::Other(Kind::Segments) => "a segment list",
        ValueType::Other(_) => "bytes in hex",
    }
}
