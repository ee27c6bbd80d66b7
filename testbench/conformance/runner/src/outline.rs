//! A script with its values worked out and no device run, for tools that translate vectors.

use std::cmp::Ordering;
use std::ops::RangeInclusive;
use std::time::Duration;

use mrc_wire::Value;

use crate::{Connection, QpSetup, Rule, Work};

/// What [`Vector::outline`](crate::Vector::outline) gives.
#[derive(Clone, Debug)]
pub struct Outline {
    /// The QP that the device was asked for.
    pub qp: QpSetup,
    /// What the device chose.
    pub connection: Connection,
    /// The NACK reasons that leave a run undecided.
    pub inconclusive_on: Vec<u8>,
    /// The script counts on probes being answered.
    pub answers_probes: bool,
    /// With repetitions spelled out, each with the line that it starts on.
    pub steps: Vec<(usize, Step)>,
}

/// Why a vector has no outline.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// Its stimulus depends on what the device sends.
    Interactive(String),
    /// It needs something that the device's profile lacks.
    Lack(String),
    /// It has a construct that an outline cannot state.
    Unsupported(String),
    /// It cannot be played on any device.
    Fault(String),
}

/// A step, as `docs/reference/vectors.md` describes it.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "the names are those of the format")]
pub enum Step {
    /// For a write, with its first PSN.
    Post(Work, Option<u32>),
    Inject {
        plane: u8,
        bytes: Vec<u8>,
        capture: Option<String>,
        /// The PSN that a SACK may report from now on, and whether the device must take it.
        arrival: Option<(u32, bool)>,
        gap: Option<Duration>,
    },
    Wait(Duration),
    Expect {
        watch: Watch,
        /// From 1. The window is already so many times as long.
        repetition: u32,
        capture: Option<String>,
        checks: Vec<Check>,
    },
    ExpectNone(Watch),
    Inspect(Window, Vec<Check>),
}

/// An event to look out for.
#[derive(Clone, Debug)]
pub struct Watch {
    /// Its kind, such as `sack`.
    pub subject: &'static str,
    /// What picks it out.
    pub matches: Vec<Test>,
    /// How long it has.
    pub window: Window,
    /// The rule that says whether it should come.
    pub rule: Rule,
}

/// A stretch of time.
#[derive(Clone, Debug)]
pub struct Window {
    /// The capture that it counts from, in place of the last stimulus.
    pub from: Option<String>,
    /// Its length.
    pub length: Duration,
}

/// A test that counts for a rule.
#[derive(Clone, Debug)]
pub struct Check {
    /// The rule.
    pub rule: Rule,
    /// Its line in the file.
    pub line: usize,
    /// What must hold.
    pub test: Test,
}

/// What one field is asked to be.
#[derive(Clone, Debug)]
pub struct Test {
    /// Its name.
    pub field: &'static str,
    /// The numbers that it can hold.
    pub range: RangeInclusive<i128>,
    /// It is a counter that is compared the short way round.
    pub wraps: bool,
    /// One of these must hold.
    pub any_of: Vec<Condition>,
}

/// One way for a field to pass.
#[derive(Clone, Debug)]
pub enum Condition {
    /// It stands to the operand in one of these orders.
    Compare(&'static [Ordering], Operand),
    /// It lies between the two, ends included.
    Between(Operand, Operand),
    /// It is there.
    Present,
    /// It is not.
    Absent,
    /// It agrees with what was posted, or with what arrived.
    Truthful,
    /// A bitmap has just these PSNs.
    Psns(Vec<u32>),
    /// Memory holds these bytes, from this address on.
    Holds(u64, Vec<u8>),
}

/// The other side of a comparison.
#[derive(Clone, Debug)]
pub enum Operand {
    /// A number, or a time in nanoseconds.
    Number(i128),
    /// An address or a run of bytes.
    Other(Value),
    /// A capture's name, its field, and a number to add: known only once the device has run.
    Captured(String, &'static str, i128),
}
