//! Keeps what the script and the device have done, and picks out what bears on a broken check.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use mrc_wire::Psn;

use super::evaluate::FieldValue;
use super::record::{EventBody, Happening, TimedEvent};
use super::show::show_time;
use super::state::RunState;
use crate::format::condition::Condition;
use crate::format::expr::Expr;
use crate::format::field::{Field, Subject};
use crate::format::step::Expectation;
use crate::{RelatedEvent, Status, Work};

const EVENTS_KEPT: usize = 8192;
/// The most events that a finding lists.
const EVENTS_LISTED: usize = 8;
/// The most events that are shown in place of one that is missing.
const NEAR_MISSES_SHOWN: usize = 2;

struct Entry {
    number: usize,
    at: Duration,
    qp: u8,
    happening: Happening,
}

impl Entry {
    fn record(&self) -> Option<&Arc<TimedEvent>> {
        match &self.happening {
            Happening::Injected { frame, .. } => Some(frame),
            Happening::Observed(record) => Some(record),
            _ => None,
        }
    }

    fn is_stimulus(&self) -> bool {
        !matches!(self.happening, Happening::Observed(_))
    }

    /// Whether the event carries one of these PSNs, or answers it.
    fn names(&self, psns: &[Psn]) -> bool {
        match (&self.happening, self.record()) {
            (&Happening::Post(_, Some((first, last))), _) => {
                (psns.iter()).any(|psn| psn.since(first) <= last.since(first))
            }
            (_, Some(record)) => psn_of(record).is_some_and(|psn| psns.contains(&psn)),
            _ => false,
        }
    }
}

/// The PSN of a write, or of the write that a reply is about.
fn psn_of(record: &TimedEvent) -> Option<Psn> {
    let packet = record.packet()?;
    match packet.subject() {
        Subject::Write | Subject::Ack | Subject::Nak => Some(packet.psn()),
        Subject::Sack => packet.ack_psn(),
        Subject::Nack => Some(Psn::new(packet.word("neth.nack_psn"))),
        _ => None,
    }
}

/// Whether an event may explain why the device did nothing more.
fn is_error(record: &TimedEvent) -> bool {
    match &record.body {
        EventBody::Packet(packet) => packet.subject() == Subject::Nak,
        EventBody::Completion(done) => done.status != Status::SUCCESS,
        EventBody::NotMrc(_) | EventBody::Qp(_) => true,
        EventBody::MemoryWrite { .. } => false,
    }
}

/// What a broken check was about.
#[derive(Default)]
pub(super) struct Focus {
    /// The events that the check looked at, or refers to by name.
    pub records: Vec<Arc<TimedEvent>>,
    pub psns: Vec<Psn>,
}

impl Focus {
    /// Adds an event that the device produced, and with it all that has its PSN.
    pub fn with_record(mut self, record: &Arc<TimedEvent>) -> Self {
        self.psns.extend(psn_of(record));
        self.records.push(record.clone());
        self
    }

    pub fn with_expectation(mut self, state: &RunState, expectation: &Expectation) -> Self {
        let opener = expectation.window.from.as_ref();
        (self.records).extend(opener.and_then(|name| state.captures.get(name).cloned()));
        (expectation.matches.iter()).fold(self, |focus, (field, condition)| {
            focus.with_condition(state, *field, condition)
        })
    }

    /// Adds the PSNs and the captured events that a condition names.
    pub fn with_condition(mut self, state: &RunState, field: Field, condition: &Condition) -> Self {
        for expr in operands(condition) {
            self.add_captures(state, expr);
            self.psns.extend(state.psn_in(field, expr));
        }
        self
    }

    fn add_captures(&mut self, state: &RunState, expr: &Expr) {
        match expr {
            Expr::Captured(name, _) => self.records.extend(state.captures.get(name).cloned()),
            Expr::Binary(left, _, right) => {
                self.add_captures(state, left);
                self.add_captures(state, right);
            }
            _ => {}
        }
    }
}

fn operands(condition: &Condition) -> Vec<&Expr> {
    match condition {
        Condition::Compare(_, expr) => vec![expr],
        Condition::Between(low, high) => vec![low, high],
        Condition::AnyOf(choices) => choices.iter().flat_map(operands).collect(),
        _ => Vec::new(),
    }
}

/// The latest stimuli and outputs, oldest first.
#[derive(Default)]
pub(super) struct History {
    entries: VecDeque<Entry>,
}

impl History {
    pub fn push(&mut self, at: Duration, qp: u8, happening: Happening) {
        let number = self.entries.back().map_or(0, |last| last.number + 1);
        if self.entries.len() == EVENTS_KEPT {
            self.entries.pop_front();
        }
        self.entries.push_back(Entry {
            number,
            at,
            qp,
            happening,
        });
    }

    /// The events that bear on a check, in order. If there are too many, those that it looked at
    /// come first, then the last stimulus, then errors, and then the latest that have its PSNs.
    pub fn related(&self, state: &RunState, focus: &Focus) -> Vec<RelatedEvent> {
        let last_stimulus = (self.entries.iter().rfind(|it| it.is_stimulus())).map(|it| it.number);
        let rank = |entry: &Entry| {
            let is_cited = |record| focus.records.iter().any(|it| Arc::ptr_eq(it, record));
            let reasons = [
                entry.record().is_some_and(is_cited),
                Some(entry.number) == last_stimulus,
                entry.record().is_some_and(|record| is_error(record)),
                entry.qp == state.qp_index && entry.names(&focus.psns),
            ];
            reasons.iter().position(|&holds| holds)
        };
        let ranked = (self.entries.iter()).filter_map(|entry| Some((rank(entry)?, entry)));
        let mut ranked = Vec::from_iter(ranked);
        ranked.sort_by_key(|&(rank, entry)| (rank, Reverse(entry.number)));
        ranked.truncate(EVENTS_LISTED);
        ranked.sort_by_key(|(_, entry)| entry.number);
        let event = |(_, entry): (usize, &Entry)| RelatedEvent {
            number: entry.number,
            text: state.show_entry(entry),
        };
        ranked.into_iter().map(event).collect()
    }
}

impl RunState {
    /// The PSN that `expr` stands for, if `field` holds a PSN.
    fn psn_in(&self, field: Field, expr: &Expr) -> Option<Psn> {
        match self.evaluate(expr) {
            FieldValue::Number(number) if field.is_psn() => Some(Psn::new(number as u32)),
            _ => None,
        }
    }

    /// The few of `unmatched` that come nearest to an event that is missing, oldest first. Those of
    /// its kind are judged by the conditions that they fail, and then by their PSNs. If there are
    /// none, errors say most, and writes to memory least.
    pub fn near_misses<'a>(
        &self,
        expectation: &Expectation,
        unmatched: &'a VecDeque<Arc<TimedEvent>>,
    ) -> Vec<&'a Arc<TimedEvent>> {
        let wanted = Focus::default().with_expectation(self, expectation).psns;
        let any_alike = unmatched.iter().any(|it| it.is(expectation.subject));
        let distance = |record: &TimedEvent| {
            let fails = |(field, condition): &&(Field, Condition)| {
                self.meets(*field, condition, &self.read(*field, record)) != Some(true)
            };
            let failed = match record.subject() {
                _ if any_alike => expectation.matches.iter().filter(fails).count(),
                _ if is_error(record) => 0,
                Some(Subject::MemoryWrite) => 2,
                _ => 1,
            };
            let gap = |psn: &Psn| Some(psn_of(record)?.offset_from(*psn).unsigned_abs());
            let gap = wanted.iter().filter_map(gap).min();
            (failed, gap.unwrap_or(u32::MAX))
        };
        let candidates = (unmatched.iter().enumerate())
            .filter(|(_, it)| !any_alike || it.is(expectation.subject));
        let mut nearest = Vec::from_iter(candidates);
        nearest.sort_by_cached_key(|&(index, record)| (distance(record), Reverse(index)));
        nearest.truncate(NEAR_MISSES_SHOWN);
        nearest.sort_by_key(|&(index, _)| index);
        nearest.into_iter().map(|(_, record)| record).collect()
    }

    /// An event as one line: its time, who caused it, and what it was.
    fn show_entry(&self, entry: &Entry) -> String {
        let (who, mut text) = match &entry.happening {
            Happening::Post(Work::Write(write), Some((first, last))) => {
                let (first, last) = (self.show_psn(*first), self.show_psn(*last));
                let text = format!("write of {} bytes, {first} to {last}", write.length);
                ("host", format!("posts a {text}"))
            }
            Happening::Post(..) => ("host", "posts a receive".to_owned()),
            Happening::Host(action) => ("host", format!("{action:?}")),
            Happening::Injected { frame, is_trimmed } => {
                let is_damaged = frame.packet().is_some_and(|packet| !packet.icrc_ok());
                let state = match (is_trimmed, is_damaged) {
                    (true, _) => ", trimmed",
                    (_, true) => ", bad iCRC",
                    _ => "",
                };
                ("peer", self.show_event(frame, &[]) + state)
            }
            Happening::Observed(record) => ("device", self.show_event(record, &[])),
        };
        let has_qp = entry.record().is_none_or(|it| it.packet().is_some());
        if has_qp && !self.other_qps.is_empty() {
            text += &format!(" on QP {}", entry.qp);
        }
        let at = show_time(entry.at.as_nanos() as i128);
        format!("{at:>10}  {who:<6}  {text}")
    }
}
