//! A script with its values worked out and no device run, for tools that translate vectors.

use std::cmp::Ordering;
use std::ops::RangeInclusive;
use std::time::Duration;

use mrc_wire::Value;

use crate::{Connection, QpSetup, Rule, Work};

/// A vector's set-up and steps in plain values, from [`Vector::outline`](crate::Vector::outline).
#[derive(Clone, Debug)]
pub struct Outline {
    /// The QP that the device was asked for.
    pub qp: QpSetup,
    /// The QP number and EVs that the device chose.
    pub connection: Connection,
    /// The NACK reasons that make a run inconclusive.
    pub inconclusive_on: Vec<u8>,
    /// The script counts on probes being answered.
    pub answers_probes: bool,
    /// The steps, with repetitions spelled out, each with the line that it starts on.
    pub steps: Vec<(usize, Step)>,
}

/// Why a vector has no outline.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// The vector's stimulus depends on what the device sends.
    Interactive(String),
    /// The vector needs something that the device's profile lacks.
    Skipped(String),
    /// The vector has a construct that an outline cannot state.
    Unsupported(String),
    /// The vector cannot be played on any device.
    Fault(String),
}

/// A step, as `docs/reference/vectors.md` describes it.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "the names are those of the format")]
pub enum Step {
    /// A work request and, for a write, its first PSN.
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
        expectation: Expectation,
        /// The step's repetition, from 1. The window's length is already multiplied by this.
        repetition: u32,
        capture: Option<String>,
        checks: Vec<Check>,
    },
    ExpectNone(Expectation),
    Inspect(Window, Vec<Check>),
}

/// An event that a step expects or forbids.
#[derive(Clone, Debug)]
pub struct Expectation {
    /// The event's kind, such as `sack`.
    pub subject: &'static str,
    /// The tests that an event must pass to be the one that is meant.
    pub matches: Vec<Test>,
    /// The time in which the event must, or must not, occur.
    pub window: Window,
    /// The rule that says whether the event should come.
    pub rule: Rule,
}

/// A stretch of time.
#[derive(Clone, Debug)]
pub struct Window {
    /// The capture that the window counts from, in place of the last stimulus.
    pub from: Option<String>,
    /// The window's length.
    pub length: Duration,
}

/// A test that counts for a rule.
#[derive(Clone, Debug)]
pub struct Check {
    /// The rule that a failure breaks.
    pub rule: Rule,
    /// The check's line in the file.
    pub line: usize,
    /// What must hold.
    pub test: Test,
}

/// What one field is asked to be.
#[derive(Clone, Debug)]
pub struct Test {
    /// The field's name.
    pub field: &'static str,
    /// The numbers that the field can hold.
    pub range: RangeInclusive<i128>,
    /// The field is a counter that wraps, and is compared in serial number arithmetic.
    pub wraps: bool,
    /// The conditions, of which at least one must hold.
    pub any_of: Vec<Condition>,
}

/// One way for a field to pass.
#[derive(Clone, Debug)]
pub enum Condition {
    /// The field compares with the operand in one of these ways.
    Compare(&'static [Ordering], Operand),
    /// The field lies between the two operands, ends included.
    Between(Operand, Operand),
    /// The field is in the event.
    Present,
    /// The field is not in the event.
    Absent,
    /// The field agrees with what was posted, or with what arrived.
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
