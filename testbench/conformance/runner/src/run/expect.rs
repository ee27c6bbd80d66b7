//! The steps that check: `expect`, `expect_none` and `expect = "memory"`.

use std::sync::Arc;
use std::time::Duration;

use mrc_wire::Psn;

use super::check::broken;
use super::evaluate::FieldValue;
use super::history::Focus;
use super::record::TimedEvent;
use super::scoreboard::{CheckResult, Scoreboard};
use super::session::Session;
use super::show::{show_difference, show_time};
use super::stop::Stop;
use crate::format::condition::{Condition, PsnSet};
use crate::format::field::{Derived, Field, Subject};
use crate::format::step::{Check, Expect, Expectation, Step, Window};
use crate::{Level, RelatedEvent};

/// The rule that a packet's first transmission is expected under.
const POSTED_DATA_IS_SENT: &str = "REQ-5";

impl Session<'_> {
    pub(super) async fn expect(
        &mut self,
        step: &Step,
        expect: &Expect,
        scoreboard: &mut Scoreboard<'_>,
    ) -> Result<(), Stop> {
        let expectation = &expect.expectation;
        let deadline = self.deadline(&expectation.window, step.repetition + self.state.index)?;
        let is_live = self.can_see(expectation) && self.abandoned_step != Some(step.number);
        let Some(deadline) = deadline.filter(|_| is_live) else {
            return Ok(());
        };
        let found = match expect.last {
            true => self.last_match(expectation, deadline).await?,
            false => self.take_match(expectation, deadline).await?,
        };
        let Some(record) = found else {
            if self.may_await_an_ack(expectation) {
                let reason = "the device legally waits for an ACK before it starts the next write";
                return Err(Stop::Inconclusive(reason.into()));
            }
            let nearest = self.state.near_misses(expectation, &self.unmatched);
            let missing = broken(
                self.show_expectation(expectation, deadline),
                self.show_near_misses(expectation, &nearest),
            );
            scoreboard.record(step, &expectation.rule, &expectation.place, missing, || {
                let mut focus = self.focus_on(expectation);
                focus.records.extend(nearest.into_iter().cloned());
                self.related(&focus)
            });
            self.abandoned_step = Some(step.number);
            self.state
                .captures
                .retain(|name, _| expect.capture.as_ref() != Some(name));
            return scoreboard.stop_if_failed();
        };
        scoreboard.record(
            step,
            &expectation.rule,
            &expectation.place,
            CheckResult::Held,
            Vec::new,
        );
        // With `last`, an earlier match would stand in for a lost one.
        let earlier = (self.unmatched.iter()).find(|it| expect.last && it.is(expectation.subject));
        scoreboard.plan(&expectation.rule, || {
            self.plan_loss(earlier.unwrap_or(&record))
        });
        for check in &expect.checks {
            scoreboard.plan(&check.rule, || self.plan_change(check, &record));
            let mut result = self
                .state
                .check_field(check.field, &check.condition, &record)?;
            if let CheckResult::Broken { seen, .. } = &mut result {
                *seen += &format!(" in {}", self.state.show_record(&record));
            }
            scoreboard.record(step, &check.rule, &check.place, result, || {
                let focus = self.focus_on(expectation).with_record(&record);
                self.related(&focus.with_condition(&self.state, check.field, &check.condition))
            });
        }
        if let Some(name) = &expect.capture {
            self.state.captures.insert(name.clone(), record.clone());
        }
        scoreboard.stop_if_failed()?;
        match &expect.acknowledge {
            Some(how) => self.acknowledge(how, &record).await,
            None => Ok(()),
        }
    }

    pub(super) async fn expect_none(
        &mut self,
        step: &Step,
        expectation: &Expectation,
        scoreboard: &mut Scoreboard<'_>,
    ) -> Result<(), Stop> {
        let Some(deadline) = self.deadline(&expectation.window, 1)? else {
            return Ok(());
        };
        let deadline = deadline.max(self.now());
        // The time passes even if nothing can be seen, as later steps may count on it.
        if !self.can_see(expectation) {
            return self.run_until(deadline).await;
        }
        scoreboard.plan(&expectation.rule, || self.plan_addition(expectation));
        let found = self.take_match(expectation, deadline).await?;
        let result = match &found {
            Some(record) => broken(
                format!("no {}", self.show_expectation(expectation, deadline)),
                self.state.show_record(record),
            ),
            None => CheckResult::Held,
        };
        scoreboard.record(step, &expectation.rule, &expectation.place, result, || {
            self.related(
                &found
                    .iter()
                    .fold(self.focus_on(expectation), Focus::with_record),
            )
        });
        scoreboard.stop_if_failed()?;
        self.run_until(deadline).await
    }

    pub(super) async fn inspect(
        &mut self,
        step: &Step,
        window: &Window,
        checks: &[Check],
        scoreboard: &mut Scoreboard<'_>,
    ) -> Result<(), Stop> {
        let Some(deadline) = self.deadline(window, 1)? else {
            return Ok(());
        };
        self.run_until(deadline).await?;
        for check in checks {
            scoreboard.plan(&check.rule, || self.plan_memory_corruption(check));
            let mut focus = Focus::default();
            let result = match &check.condition {
                Condition::Psns(set) => match self.first_misplaced(set).await? {
                    Some((psn, result)) => {
                        focus.psns.push(psn);
                        result
                    }
                    None => CheckResult::Held,
                },
                condition => {
                    let changed = self.state.memory.changed_bytes(self.device).await?;
                    (self.state).check_value(
                        check.field,
                        condition,
                        &FieldValue::Number(changed as i128),
                    )
                }
            };
            scoreboard.record(step, &check.rule, &check.place, result, || {
                self.related(&focus)
            });
        }
        scoreboard.stop_if_failed()
    }

    fn focus_on(&self, expectation: &Expectation) -> Focus {
        Focus::default().with_expectation(&self.state, expectation)
    }

    fn related(&self, focus: &Focus) -> Vec<RelatedEvent> {
        self.history.related(&self.state, focus)
    }

    /// The first PSN of `set` whose payload is not in memory, with the check that it breaks.
    async fn first_misplaced(&mut self, set: &PsnSet) -> Result<Option<(Psn, CheckResult)>, Stop> {
        for psn in self.state.psns(set)? {
            let (message, bytes, payload) = self.state.peer_packet(psn)?;
            let buffer = self.state.memory.buffer(message.region);
            let address = buffer.region.address + bytes.start as u64;
            let found = self.device.read_memory(address, bytes.len()).await?;
            if found != payload {
                let (wanted, seen) = show_difference(&payload, &found);
                let shown = self.state.show_psn(psn);
                let expected = format!("the payload of {shown} at {address:#x}: {wanted}");
                let seen = match buffer.initial.get(bytes) == Some(&found) {
                    true => "that memory untouched".into(),
                    false => seen,
                };
                return Ok(Some((psn, broken(expected, seen))));
            }
        }
        Ok(None)
    }

    /// The end of `count` windows in a row. `None` if they count from an event that never came.
    fn deadline(&self, window: &Window, count: u32) -> Result<Option<Duration>, Stop> {
        let start = match &window.from {
            Some(name) => self.state.captures.get(name).map(|record| record.at),
            None => Some(self.last_stimulus),
        };
        let length = self.state.duration(&window.length)?.saturating_mul(count);
        Ok(start.map(|start| start.saturating_add(length)))
    }

    /// Whether a missing write is excused: no MUST says that a message starts while an earlier one
    /// has no ACK. The rest of the script would answer packets that were never sent.
    fn may_await_an_ack(&self, expectation: &Expectation) -> bool {
        let rule = &expectation.rule;
        !self.state.profile.ours
            && (rule.level, rule.id.as_str()) == (Level::Must, POSTED_DATA_IS_SENT)
            && self.state.outbound.is_paused_between_messages()
    }

    /// Whether the runner would recognise the event if it came.
    fn can_see(&self, expectation: &Expectation) -> bool {
        let state = &self.state;
        let is_decidable = |(field, condition): &(Field, Condition)| {
            (*field != Field::Derived(Derived::Ev) || !state.connection.paths.is_empty())
                && state
                    .meets(*field, condition, &FieldValue::Absent)
                    .is_some()
        };
        (expectation.subject != Subject::MemoryWrite || state.profile.memory_writes_visible)
            && expectation.matches.iter().all(is_decidable)
    }

    /// Takes the oldest matching event, running the device until `deadline` if need be.
    async fn take_match(
        &mut self,
        expectation: &Expectation,
        deadline: Duration,
    ) -> Result<Option<Arc<TimedEvent>>, Stop> {
        let mut index = 0;
        while index < self.unmatched.len() || self.observe(deadline).await? {
            let record = &self.unmatched[index];
            if record.at <= deadline && self.state.selects(expectation, record)? {
                return Ok(self.unmatched.remove(index));
            }
            index += 1;
        }
        Ok(None)
    }

    /// Runs the device until `deadline`, and finds the latest matching event.
    async fn last_match(
        &mut self,
        expectation: &Expectation,
        deadline: Duration,
    ) -> Result<Option<Arc<TimedEvent>>, Stop> {
        self.run_until(deadline).await?;
        for record in self.unmatched.iter().rev() {
            if record.at <= deadline && self.state.selects(expectation, record)? {
                return Ok(Some(record.clone()));
            }
        }
        Ok(None)
    }

    fn show_expectation(&self, expectation: &Expectation, deadline: Duration) -> String {
        let matches: Vec<String> = (expectation.matches.iter())
            .map(|(field, condition)| self.state.show_condition(*field, condition))
            .collect();
        let (subject, by) = (
            expectation.subject.name(),
            show_time(deadline.as_nanos() as i128),
        );
        match matches.is_empty() {
            true => format!("{subject} by {by}"),
            false => format!("{subject} [{}] by {by}", matches.join(", ")),
        }
    }

    /// What came in place of a missing event.
    fn show_near_misses(&self, expectation: &Expectation, nearest: &[&Arc<TimedEvent>]) -> String {
        let fields = Vec::from_iter(expectation.matches.iter().map(|(field, _)| *field));
        let shown = (nearest.iter()).map(|it| self.state.show_record_with(it, &fields));
        let shown = Vec::from_iter(shown).join(", ");
        match self.unmatched.len() - nearest.len() {
            _ if nearest.is_empty() => "nothing".into(),
            0 => format!("only {shown}"),
            others => format!("only {shown}, and {others} less like it"),
        }
    }
}
