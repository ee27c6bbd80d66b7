//! Reads a `[[step]]` table into the action that it stands for.

use mrc_text::{Error, Node, Place};
use mrc_wire::Part;

use super::condition::{Condition, PsnSet, psn_set};
use super::expr::{Expr, Scope};
use super::field::{Field, Subject};
use super::host::HostStep;
use super::message::Post;
use super::names::Setting;
use super::row::{Item, Key, Row};
use crate::{Envelope, Level, Rule};

/// One repetition of a `[[step]]`.
#[derive(Clone, Debug)]
pub(crate) struct Step {
    /// The step's position in the file, from 1.
    pub number: usize,
    /// Which repetition this is, from 1.
    pub repetition: u32,
    pub place: Place,
    /// The index of the QP that the step is about.
    pub qp: u8,
    /// How often the step is played, if the run decides that.
    pub count: Option<Expr>,
    pub action: Action,
}

#[derive(Clone, Debug)]
pub(crate) enum Action {
    Post(Post),
    Host(HostStep),
    Inject(Inject),
    Wait(Expr),
    Expect(Expect),
    ExpectNone(Expectation),
    /// `expect = "memory"`.
    Inspect(Window, Vec<Check>),
}

#[derive(Clone, Debug)]
pub(crate) struct Inject {
    pub subject: Subject,
    pub capture: Option<String>,
    pub reply_to: Option<String>,
    pub envelope: Option<Envelope>,
    pub fields: Vec<(Field, Expr)>,
    /// `seth.sack_bitmap`, when it is written as PSNs.
    pub sacked: Option<PsnSet>,
    /// Fields that are overwritten after the iCRC has been worked out.
    pub in_flight: Vec<(Field, Expr)>,
    pub trim_to: Option<Expr>,
    pub gap: Option<Expr>,
}

impl Inject {
    /// A frame with every field left to the runner.
    pub fn plain(subject: Subject) -> Self {
        Self {
            subject,
            capture: None,
            reply_to: None,
            envelope: None,
            fields: Vec::new(),
            sacked: None,
            in_flight: Vec::new(),
            trim_to: None,
            gap: None,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Expect {
    pub expectation: Expectation,
    pub capture: Option<String>,
    pub checks: Vec<Check>,
    /// The step checks the latest match in its whole window, and claims nothing.
    pub last: bool,
    pub acknowledge: Option<Acknowledge>,
}

/// How the peer answers the write that a step has claimed.
#[derive(Clone, Debug)]
pub(crate) struct Acknowledge {
    /// The time from the write to its SACK.
    pub delay: Expr,
    /// The fields that the step sets in the SACK.
    pub fields: Vec<(Field, Expr)>,
}

/// An event to look out for, and the rule that says whether it should come.
#[derive(Clone, Debug)]
pub(crate) struct Expectation {
    pub subject: Subject,
    pub matches: Vec<(Field, Condition)>,
    pub window: Window,
    pub rule: Rule,
    pub place: Place,
}

/// The time in which an event must, or must not, occur.
#[derive(Clone, Debug)]
pub(crate) struct Window {
    /// The capture that the window is counted from, in place of the last stimulus.
    pub from: Option<String>,
    pub length: Expr,
}

/// A condition on one field of an event, and the rule that it tests.
#[derive(Clone, Debug)]
pub(crate) struct Check {
    pub rule: Rule,
    pub field: Field,
    pub condition: Condition,
    pub place: Place,
}

const VERBS: [&str; 6] = ["post", "host", "inject", "wait", "expect", "expect_none"];

const AS: Key = ("as", "A name by which later steps can read its fields.");
const FROM: Key = (
    "from",
    "Counts the window from this capture, not from the last stimulus.",
);
const WITHIN: Key = ("within", "The window; \"response_time\" by default.");

pub(super) const INJECT_KEYS: &[Key] = &[
    AS,
    (
        "reply_to",
        "The captured frame whose entropy, timestamp and PSN are reflected.",
    ),
    ("envelope", "Its envelope, if not the QP's."),
    (
        "trim_to",
        "Cuts it to this many bytes, from the UDP header on.",
    ),
    ("gap", "The time to let pass after it."),
];
pub(super) const EXPECT_KEYS: &[Key] = &[
    AS,
    FROM,
    WITHIN,
    (
        "arrives",
        "The level and rule that its absence breaks, such as \"must.REQ-5\".",
    ),
    (
        "last",
        "Checks the latest match in the whole window, and claims nothing.",
    ),
    (
        "acknowledge",
        "The peer acknowledges the write, this long after it was sent.",
    ),
];
pub(super) const EXPECT_NONE_KEYS: &[Key] = &[
    FROM,
    ("during", "The window; \"response_time\" by default."),
    (
        "rule",
        "The level and rule that its presence breaks, such as \"must.REQ-11\".",
    ),
];

impl Step {
    pub(super) fn read(mut row: Row, scope: &mut Scope) -> Result<Self, Error> {
        let (verb, what) = take_verb(&mut row)?;
        let qp = row.read("qp", |node| match (verb, scope.qp(node)?) {
            ("host", 1..) => Err(node.error("a `host` step acts on QP 0")),
            (_, index) => Ok(index),
        })?;
        let count = row.read("count", |node| scope.number(node))?;
        let action = match verb {
            "post" => Action::Post(Post::read(&what, &mut row, scope)?),
            "host" => Action::Host(HostStep::read(&what, &mut row, scope)?),
            "inject" => Action::Inject(read_inject(&what, &mut row, scope)?),
            "wait" => row.allow(&[]).and(scope.time(&what)).map(Action::Wait)?,
            "expect" => read_expect(&what, &mut row, scope)?,
            _ => {
                let subject = Subject::read(&what, Subject::events())?;
                let matches = take_matches(subject, &mut row, scope)?;
                row.allow(EXPECT_NONE_KEYS)?;
                let keys = ["during", "rule"];
                Action::ExpectNone(take_expectation(subject, matches, keys, &mut row, scope)?)
            }
        };
        Ok(Self {
            number: row.number,
            repetition: row.repetition,
            place: row.place,
            qp: qp.unwrap_or(0),
            count,
            action,
        })
    }

    /// The rule of each of the step's checks.
    pub fn rules(&self) -> impl Iterator<Item = &Rule> {
        let (expectation, checks): (_, &[Check]) = match &self.action {
            Action::Expect(expect) => (Some(&expect.expectation), &expect.checks),
            Action::ExpectNone(expectation) => (Some(expectation), &[]),
            Action::Inspect(_, checks) => (None, checks),
            Action::Post(_) | Action::Host(_) | Action::Inject(_) | Action::Wait(_) => (None, &[]),
        };
        let presence = expectation.map(|expectation| &expectation.rule);
        (presence.into_iter()).chain(checks.iter().map(|check| &check.rule))
    }
}

fn take_verb(row: &mut Row) -> Result<(&'static str, Node), Error> {
    let verbs = VERBS.map(|verb| Some((verb, row.take(verb)?)));
    let mut verbs = verbs.into_iter().flatten();
    match (verbs.next(), verbs.next()) {
        (Some(only), None) => Ok(only),
        (Some((first, _)), Some((second, node))) => Err(node
            .error(format!("a step cannot both `{first}` and `{second}`"))
            .with_fix("start another with [[step]]")),
        (None, _) => {
            let first = row.items.first().map_or("", |item| &item.key);
            let error = row.place.error("the step does not say what to do");
            Err(error.with_fix(match mrc_text::nearest(first, VERBS) {
                Some(verb) => format!("did you mean `{verb}`?"),
                None => format!("give it one of: {}", VERBS.join(", ")),
            }))
        }
    }
}

/// Takes the keys that start with `prefix`, and strips it from them.
fn take_under(prefix: &str, row: &mut Row) -> Vec<Item> {
    let under = row
        .items
        .extract_if(.., |item| item.key.starts_with(prefix));
    let strip = |mut item: Item| {
        item.key.drain(..prefix.len());
        item
    };
    under.map(strip).collect()
}

fn read_inject(what: &Node, row: &mut Row, scope: &mut Scope) -> Result<Inject, Error> {
    let subject = Subject::read(what, Subject::INJECTABLE)?;
    let request = |node: &Node| match (subject, scope.capture(node.string()?, &node.place)?) {
        (Subject::Sack, (name, Subject::Probe))
        | (Subject::EndpointResponse, (name, Subject::EndpointRequest))
        | (Subject::Sack | Subject::Nack | Subject::Ack, (name, Subject::Write)) => Ok(name),
        (_, (_, other)) => {
            let (reply, request) = (subject.name(), other.name());
            Err(node.error(format!("`{reply}` is no reply to `{request}`")))
        }
    };
    let mut inject = Inject {
        reply_to: row.read("reply_to", request)?,
        envelope: row.read("envelope", |node| node.read())?,
        trim_to: row.read("trim_to", |node| scope.number(node))?,
        gap: row.read("gap", |node| scope.time(node))?,
        ..Inject::plain(subject)
    };
    let name = row.take("as");
    for item in take_under("in_flight.", row) {
        let field = Field::of(subject, &item.key, &item.place)?;
        if !matches!(field, Field::Wire(wire) if wire.part() != Part::Payload) {
            return Err(item
                .place
                .error("`in_flight` takes only the fields of headers"));
        }
        inject
            .in_flight
            .push((field, scope.value(field, &item.node)?));
    }
    for item in row.items.drain(..) {
        let field = match Field::of(subject, &item.key, &item.place) {
            Ok(field) if field.is_settable() => field,
            Err(error) if item.key.contains('.') => return Err(error),
            _ => {
                let fields = Field::all().filter(|field| field.is_settable());
                let keys = INJECT_KEYS.iter().map(|key| key.0);
                return Err(item.unknown(keys.chain(fields.map(Field::name))));
            }
        };
        match psn_set(field, &item.node, scope)? {
            Some(set) => inject.sacked = Some(set),
            None => inject.fields.push((field, scope.value(field, &item.node)?)),
        }
    }
    let has = |name| inject.fields.iter().any(|(field, _)| field.name() == name);
    let is_reply = inject.reply_to.is_some();
    let needed: &[&str] = match subject {
        Subject::Write => &["bth.psn"],
        Subject::Ack if !is_reply => &["bth.psn"],
        Subject::Nack if !is_reply => &["neth.nack_psn"],
        _ => &[],
    };
    if let Some(key) = needed.iter().find(|key| !has(**key)) {
        return Err(row.missing(key, "\"+0\""));
    }
    if subject == Subject::Nack && !has("neth.nack_reason") {
        return Err(row.missing("neth.nack_reason", "\"TRIMMED\""));
    }
    inject.capture = (name.map(|name| scope.define(&name, subject, row.number))).transpose()?;
    Ok(inject)
}

fn read_expect(what: &Node, row: &mut Row, scope: &mut Scope) -> Result<Action, Error> {
    let subject = Subject::read(what, Subject::ALL)?;
    let checks = take_checks(subject, row, scope)?;
    if subject == Subject::Memory {
        row.allow(&[FROM, WITHIN])?;
        if checks.is_empty() {
            return Err(row.missing("must.RSP-3.placed", "\"+0\""));
        }
        return Ok(Action::Inspect(take_window("within", row, scope)?, checks));
    }
    let matches = take_matches(subject, row, scope)?;
    let acknowledge = take_acknowledge(subject, row, scope)?;
    row.allow(EXPECT_KEYS)?;
    let number = row.number;
    Ok(Action::Expect(Expect {
        expectation: take_expectation(subject, matches, ["within", "arrives"], row, scope)?,
        capture: row.read("as", |name| scope.define(name, subject, number))?,
        checks,
        last: row.read("last", |node| node.read())?.unwrap_or(false),
        acknowledge,
    }))
}

fn take_acknowledge(
    subject: Subject,
    row: &mut Row,
    scope: &Scope,
) -> Result<Option<Acknowledge>, Error> {
    let Some(delay) = row.take("acknowledge") else {
        return Ok(None);
    };
    if subject != Subject::Write {
        return Err(delay.error("only a `write` can be acknowledged"));
    }
    let read = |item: Item| match Field::of(Subject::Sack, &item.key, &item.place)? {
        field if field.is_settable() => Ok((field, scope.value(field, &item.node)?)),
        field => Err(item
            .place
            .error(format!("`{}` cannot be set", field.name()))),
    };
    let fields = take_under("sack.", row).into_iter().map(read);
    Ok(Some(Acknowledge {
        delay: scope.time(&delay)?,
        fields: fields.collect::<Result<_, _>>()?,
    }))
}

fn take_checks(subject: Subject, row: &mut Row, scope: &Scope) -> Result<Vec<Check>, Error> {
    let mut checks = Vec::new();
    for level in Level::ALL {
        for Item { key, place, node } in take_under(&format!("{}.", level.name()), row) {
            let (rule, name) = key.split_once('.').unwrap_or((&key, ""));
            let rule = Rule::new(level, rule, &place)?;
            let field = Field::of(subject, name, &place)?;
            checks.push(Check {
                rule,
                field,
                condition: Condition::read(field, &node, scope)?,
                place,
            });
        }
    }
    Ok(checks)
}

type Matches = Vec<(Field, Condition)>;

fn take_matches(subject: Subject, row: &mut Row, scope: &Scope) -> Result<Matches, Error> {
    let read = |item: Item| {
        let field = Field::of(subject, &item.key, &item.place)?;
        Ok((field, Condition::read(field, &item.node, scope)?))
    };
    take_under("match.", row).into_iter().map(read).collect()
}

fn take_expectation(
    subject: Subject,
    matches: Matches,
    [window_key, rule_key]: [&str; 2],
    row: &mut Row,
    scope: &Scope,
) -> Result<Expectation, Error> {
    let rule = (row.take(rule_key)).ok_or_else(|| row.missing(rule_key, "\"must.REQ-5\""))?;
    Ok(Expectation {
        subject,
        matches,
        window: take_window(window_key, row, scope)?,
        rule: Rule::read(&rule)?,
        place: rule.place,
    })
}

fn take_window(key: &str, row: &mut Row, scope: &Scope) -> Result<Window, Error> {
    let from = row.read("from", |node| scope.capture(node.string()?, &node.place))?;
    let length = row.read(key, |node| scope.time(node))?;
    Ok(Window {
        from: from.map(|(name, _)| name),
        length: length.unwrap_or(Expr::Setting(Setting::ResponseTime)),
    })
}
