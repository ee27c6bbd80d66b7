//! Decides whether a field of an event meets a condition, and words the failure.

use mrc_wire::{EntropyOrder, Psn, Value};

use super::evaluate::FieldValue;
use super::record::{Packet, TimedEvent};
use super::scoreboard::CheckResult;
use super::show::show_difference;
use super::state::RunState;
use super::stop::Stop;
use crate::format::condition::{Condition, Relation};
use crate::format::field::Field;
use crate::format::step::Expectation;

pub(super) fn broken(expected: String, seen: String) -> CheckResult {
    CheckResult::Broken { expected, seen }
}

impl RunState {
    /// Whether `record` is the event that `watch` looks for.
    pub fn selects(&self, expectation: &Expectation, record: &TimedEvent) -> Result<bool, Stop> {
        let is_another_qps = |packet| self.owner(packet) != self.qp_index;
        if !record.is(expectation.subject) || record.packet().is_some_and(is_another_qps) {
            return Ok(false);
        }
        for (field, condition) in &expectation.matches {
            let holds = match condition {
                Condition::Truthful | Condition::Psns(_) => !matches!(
                    self.check_field(*field, condition, record)?,
                    CheckResult::Broken { .. }
                ),
                _ => self.meets(*field, condition, &self.read(*field, record)) == Some(true),
            };
            if !holds {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub fn check_field(
        &self,
        field: Field,
        condition: &Condition,
        record: &TimedEvent,
    ) -> Result<CheckResult, Stop> {
        Ok(
            match (condition, record.packet(), self.read(field, record)) {
                (Condition::Truthful, Some(sack), FieldValue::Number(bits)) => {
                    self.check_bitmap_is_truthful(sack, record, bits as u64)
                }
                (Condition::Psns(set), Some(sack), FieldValue::Number(bits)) => {
                    self.check_bitmap(&self.psns(set)?, sack.bitmap_base(), bits as u64)
                }
                (Condition::Truthful, Some(write), FieldValue::Other(Value::Bytes(seen))) => {
                    match self.posted_payload(write.psn()) {
                        Some(posted) => check_payload(posted, &seen),
                        None => broken("a packet of a posted write".into(), "another PSN".into()),
                    }
                }
                (_, _, seen) => self.check_value(field, condition, &seen),
            },
        )
    }

    pub fn check_value(
        &self,
        field: Field,
        condition: &Condition,
        seen: &FieldValue,
    ) -> CheckResult {
        if let (Condition::Compare(Relation::EQUAL, expr), FieldValue::Other(Value::Bytes(seen))) =
            (condition, seen)
            && let FieldValue::Other(Value::Bytes(wanted)) = self.evaluate(expr)
        {
            return check_payload(&wanted, seen);
        }
        match self.meets(field, condition, seen) {
            Some(true) => CheckResult::Held,
            Some(false) => broken(
                self.show_condition(field, condition),
                self.show(field, seen) + self.swap_hint(field, condition, seen),
            ),
            None => CheckResult::NotExercised,
        }
    }

    /// Words for an entropy that would be right with its halves swapped, as the specification
    /// also allows. Otherwise there are none.
    fn swap_hint(&self, field: Field, condition: &Condition, seen: &FieldValue) -> &'static str {
        let swapped = match seen {
            FieldValue::Number(word) if field.name().ends_with("entropy") => {
                FieldValue::Number((*word as u32).rotate_left(16).into())
            }
            _ => return "",
        };
        match (self.meets(field, condition, &swapped), self.entropy_order()) {
            (Some(true), EntropyOrder::PortHigh) => {
                " (right if the profile had `entropy = \"port-low\"`)"
            }
            (Some(true), _) => " (right if the profile had `entropy = \"port-high\"`)",
            _ => "",
        }
    }

    /// Checks a SACK's bitmap against the packets that have arrived (SACK-7). A bitmap in which no
    /// bit has to be set shows nothing about bit order, so the check is then not exercised.
    fn check_bitmap_is_truthful(
        &self,
        sack: &Packet,
        record: &TimedEvent,
        bits: u64,
    ) -> CheckResult {
        let (base, lag) = (sack.bitmap_base(), self.profile.vector_response_time());
        let mut result = CheckResult::NotExercised;
        for bit in 0..u64::BITS {
            let psn = base + bit;
            let Some(wanted) = self.inbound.must_report(psn, sack, record.at, lag) else {
                continue;
            };
            if wanted != (bits >> bit & 1 == 1) {
                let (state, has) = if wanted {
                    ("set", "has")
                } else {
                    ("clear", "has not")
                };
                let psn = self.show_psn(psn);
                let expected =
                    format!("bit {bit} of seth.sack_bitmap {state}, as {psn} {has} arrived");
                return broken(expected, format!("{bits:#x}"));
            }
            if wanted {
                result = CheckResult::Held;
            }
        }
        result
    }

    fn check_bitmap(&self, wanted: &[Psn], base: Psn, bits: u64) -> CheckResult {
        let set = (0..u64::BITS).filter(|bit| bits >> bit & 1 == 1);
        let seen: Vec<Psn> = set.map(|bit| base + bit).collect();
        if wanted.iter().all(|it| seen.contains(it)) && seen.iter().all(|it| wanted.contains(it)) {
            return CheckResult::Held;
        }
        let list = |psns: &[Psn]| {
            let offsets = psns.iter().map(|&psn| self.show_psn(psn));
            format!("[{}]", offsets.collect::<Vec<_>>().join(", "))
        };
        broken(format!("seth.sack_bitmap = {}", list(wanted)), list(&seen))
    }
}

fn check_payload(wanted: &[u8], seen: &[u8]) -> CheckResult {
    if wanted == seen {
        return CheckResult::Held;
    }
    let (wanted, seen) = show_difference(wanted, seen);
    broken(format!("payload.hex = {wanted}"), seen)
}
