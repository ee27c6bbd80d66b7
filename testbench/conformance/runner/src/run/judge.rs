//! Judges one field of one event.

use mrc_wire::{Psn, Value};

use super::Stop;
use super::evaluate::Datum;
use super::record::{Packet, Record};
use super::score::Judgement;
use super::show::show_difference;
use super::world::World;
use crate::format::condition::{Condition, Relation};
use crate::format::field::Field;
use crate::format::step::Watch;

pub(super) fn broken(expected: String, seen: String) -> Judgement {
    Judgement::Broken { expected, seen }
}

impl World {
    /// Whether `record` is the event that `watch` looks for.
    pub fn selects(&self, watch: &Watch, record: &Record) -> Result<bool, Stop> {
        if !record.is(watch.subject) {
            return Ok(false);
        }
        for (field, condition) in &watch.matches {
            let holds = match condition {
                Condition::Truthful | Condition::Psns(_) => !matches!(
                    self.judge(*field, condition, record)?,
                    Judgement::Broken { .. }
                ),
                _ => self.meets(*field, condition, &self.read(*field, record)) == Some(true),
            };
            if !holds {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub fn judge(
        &self,
        field: Field,
        condition: &Condition,
        record: &Record,
    ) -> Result<Judgement, Stop> {
        Ok(
            match (condition, record.packet(), self.read(field, record)) {
                (Condition::Truthful, Some(sack), Datum::Number(bits)) => {
                    self.judge_truth(sack, record, bits as u64)
                }
                (Condition::Psns(set), Some(sack), Datum::Number(bits)) => {
                    self.judge_bitmap(&self.psns(set)?, sack.bitmap_base(), bits as u64)
                }
                (Condition::Truthful, Some(write), Datum::Other(Value::Bytes(seen))) => {
                    match self.posted_payload(write.psn()) {
                        Some(posted) => judge_payload(posted, &seen),
                        None => broken("a packet of a posted write".into(), "another PSN".into()),
                    }
                }
                (_, _, seen) => self.judge_value(field, condition, &seen),
            },
        )
    }

    pub fn judge_value(&self, field: Field, condition: &Condition, seen: &Datum) -> Judgement {
        if let (Condition::Compare(Relation::EQUAL, expr), Datum::Other(Value::Bytes(seen))) =
            (condition, seen)
            && let Datum::Other(Value::Bytes(wanted)) = self.evaluate(expr)
        {
            return judge_payload(&wanted, seen);
        }
        match self.meets(field, condition, seen) {
            Some(true) => Judgement::Held,
            Some(false) => broken(
                self.show_condition(field, condition),
                self.show(field, seen),
            ),
            None => Judgement::NotExercised,
        }
    }

    /// SACK-7. A bitmap that need show no packet says nothing about the order of its bits.
    fn judge_truth(&self, sack: &Packet, record: &Record, bits: u64) -> Judgement {
        let (base, lag) = (sack.bitmap_base(), self.profile.response_time);
        let mut judgement = Judgement::NotExercised;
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
                judgement = Judgement::Held;
            }
        }
        judgement
    }

    fn judge_bitmap(&self, wanted: &[Psn], base: Psn, bits: u64) -> Judgement {
        let set = (0..u64::BITS).filter(|bit| bits >> bit & 1 == 1);
        let seen: Vec<Psn> = set.map(|bit| base + bit).collect();
        if wanted.iter().all(|it| seen.contains(it)) && seen.iter().all(|it| wanted.contains(it)) {
            return Judgement::Held;
        }
        let list = |psns: &[Psn]| {
            let offsets = psns
                .iter()
                .map(|psn| format!("{:+}", psn.offset_from(self.origin)));
            format!("[{}]", offsets.collect::<Vec<_>>().join(", "))
        };
        broken(format!("seth.sack_bitmap = {}", list(wanted)), list(&seen))
    }
}

fn judge_payload(wanted: &[u8], seen: &[u8]) -> Judgement {
    if wanted == seen {
        return Judgement::Held;
    }
    let (wanted, seen) = show_difference(wanted, seen);
    broken(format!("payload.hex = {wanted}"), seen)
}
