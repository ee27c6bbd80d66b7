//! The steps that check: `expect`, `expect_none` and `expect = "memory"`.

use std::sync::Arc;
use std::time::Duration;

use super::evaluate::Datum;
use super::judge::broken;
use super::record::Record;
use super::score::{Judgement, Score};
use super::show::{show_difference, show_time};
use super::{Session, Stop};
use crate::format::condition::{Condition, PsnSet};
use crate::format::field::{Derived, Field, Subject};
use crate::format::step::{Check, Expect, Step, Watch, Window};

/// How many other events a message lists when the expected one is missing.
const EVENTS_SHOWN: usize = 3;

impl Session<'_> {
    pub(super) async fn expect(
        &mut self,
        step: &Step,
        expect: &Expect,
        score: &mut Score<'_>,
    ) -> Result<(), Stop> {
        let watch = &expect.watch;
        let deadline = self.deadline(&watch.window, step.repetition)?;
        let is_live = self.can_see(watch) && self.abandoned_step != Some(step.number);
        let Some(deadline) = deadline.filter(|_| is_live) else {
            return Ok(());
        };
        let Some(record) = self.claim(watch, deadline).await? else {
            let missing = broken(self.show_watch(watch, deadline), self.show_unclaimed(watch));
            score.record(step, &watch.rule, &watch.place, missing);
            self.abandoned_step = Some(step.number);
            self.world
                .captures
                .retain(|name, _| expect.capture.as_ref() != Some(name));
            return score.stop_if_failed();
        };
        score.record(step, &watch.rule, &watch.place, Judgement::Held);
        score.plan(&watch.rule, || self.plan_loss(&record));
        for check in &expect.checks {
            score.plan(&check.rule, || self.plan_change(check, &record));
            let mut judgement = self.world.judge(check.field, &check.condition, &record)?;
            if let Judgement::Broken { seen, .. } = &mut judgement {
                *seen += &format!(" in {}", self.world.show_record(&record));
            }
            score.record(step, &check.rule, &check.place, judgement);
        }
        if let Some(name) = &expect.capture {
            self.world.captures.insert(name.clone(), record);
        }
        score.stop_if_failed()
    }

    pub(super) async fn expect_none(
        &mut self,
        step: &Step,
        watch: &Watch,
        score: &mut Score<'_>,
    ) -> Result<(), Stop> {
        let Some(deadline) = self.deadline(&watch.window, 1)? else {
            return Ok(());
        };
        let deadline = deadline.max(self.now());
        // The time passes even if nothing can be seen, as later steps may count on it.
        if !self.can_see(watch) {
            return self.run_until(deadline).await;
        }
        score.plan(&watch.rule, || self.plan_addition(watch));
        let judgement = match self.claim(watch, deadline).await? {
            Some(record) => broken(
                format!("no {}", self.show_watch(watch, deadline)),
                self.world.show_record(&record),
            ),
            None => Judgement::Held,
        };
        score.record(step, &watch.rule, &watch.place, judgement);
        score.stop_if_failed()?;
        self.run_until(deadline).await
    }

    pub(super) async fn inspect(
        &mut self,
        step: &Step,
        window: &Window,
        checks: &[Check],
        score: &mut Score<'_>,
    ) -> Result<(), Stop> {
        let Some(deadline) = self.deadline(window, 1)? else {
            return Ok(());
        };
        self.run_until(deadline).await?;
        for check in checks {
            score.plan(&check.rule, || self.plan_scribble(check));
            let judgement = match &check.condition {
                Condition::Psns(set) => self.judge_placement(set).await?,
                condition => {
                    let changed = self.world.memory.changed_bytes(self.bench).await?;
                    (self.world).judge_value(
                        check.field,
                        condition,
                        &Datum::Number(changed as i128),
                    )
                }
            };
            score.record(step, &check.rule, &check.place, judgement);
        }
        score.stop_if_failed()
    }

    async fn judge_placement(&mut self, set: &PsnSet) -> Result<Judgement, Stop> {
        for psn in self.world.psns(set)? {
            let (message, bytes, payload) = self.world.peer_packet(psn)?;
            let buffer = self.world.memory.buffer(message.region);
            let address = buffer.region.address + bytes.start as u64;
            let found = self.bench.read_memory(address, bytes.len()).await?;
            if found != payload {
                let (wanted, seen) = show_difference(&payload, &found);
                let psn = self.world.show_psn(psn);
                let expected = format!("the payload of {psn} at {address:#x}: {wanted}");
                return Ok(match buffer.initial.get(bytes) == Some(&found) {
                    true => broken(expected, "that memory untouched".into()),
                    false => broken(expected, seen),
                });
            }
        }
        Ok(Judgement::Held)
    }

    /// The end of `count` windows in a row. `None` if they count from an event that never came.
    fn deadline(&self, window: &Window, count: u32) -> Result<Option<Duration>, Stop> {
        let start = match &window.from {
            Some(name) => self.world.captures.get(name).map(|record| record.at),
            None => Some(self.last_stimulus),
        };
        let length = self.world.duration(&window.length)?.saturating_mul(count);
        Ok(start.map(|start| start.saturating_add(length)))
    }

    /// Whether the runner could tell the event if it came.
    fn can_see(&self, watch: &Watch) -> bool {
        let world = &self.world;
        let is_decidable = |(field, condition): &(Field, Condition)| {
            (*field != Field::Derived(Derived::Ev) || !world.connection.paths.is_empty())
                && world.meets(*field, condition, &Datum::Absent).is_some()
        };
        (watch.subject != Subject::MemoryWrite || world.profile.memory_writes_visible)
            && watch.matches.iter().all(is_decidable)
    }

    /// Takes the oldest matching event, running the device until `deadline` if need be.
    async fn claim(
        &mut self,
        watch: &Watch,
        deadline: Duration,
    ) -> Result<Option<Arc<Record>>, Stop> {
        let mut index = 0;
        while index < self.unclaimed.len() || self.observe(deadline).await? {
            let record = &self.unclaimed[index];
            if record.at <= deadline && self.world.selects(watch, record)? {
                return Ok(self.unclaimed.remove(index));
            }
            index += 1;
        }
        Ok(None)
    }

    fn show_watch(&self, watch: &Watch, deadline: Duration) -> String {
        let matches: Vec<String> = (watch.matches.iter())
            .map(|(field, condition)| self.world.show_condition(*field, condition))
            .collect();
        let (subject, by) = (watch.subject.name(), show_time(deadline.as_nanos() as i128));
        match matches.is_empty() {
            true => format!("{subject} by {by}"),
            false => format!("{subject} [{}] by {by}", matches.join(", ")),
        }
    }

    /// What came in place of a missing event: the latest of its kind, or else of any kind.
    fn show_unclaimed(&self, watch: &Watch) -> String {
        let any_alike = self.unclaimed.iter().any(|record| record.is(watch.subject));
        let others = (self.unclaimed.iter()).filter(|it| !any_alike || it.is(watch.subject));
        let others: Vec<_> = others.collect();
        let hidden = others.len().saturating_sub(EVENTS_SHOWN);
        let fields: Vec<Field> = watch.matches.iter().map(|(field, _)| *field).collect();
        let shown = others[hidden..]
            .iter()
            .map(|it| self.world.show_record_with(it, &fields));
        let shown = shown.collect::<Vec<_>>().join(", ");
        match (others.len(), hidden) {
            (0, _) => "nothing".into(),
            (_, 0) => format!("only {shown}"),
            _ => format!("only {hidden} earlier events, {shown}"),
        }
    }
}
