//! Values, conditions and events in words, spelled as a vector would spell them.

use mrc_wire::{Psn, Value};

use super::evaluate::FieldValue;
use super::record::{EventBody, TimedEvent};
use super::state::RunState;
use crate::format::condition::{Condition, Relation};
use crate::format::field::{Field, Subject, ValueType};
use crate::format::names;

/// Longer payloads are cut short in a message.
const BYTES_SHOWN: usize = 16;

pub(super) fn show_time(ns: i128) -> String {
    match u64::try_from(ns.saturating_mul(1000)) {
        Ok(ps @ 1..) => mrc_text::Duration(ps).to_string(),
        _ => format!("{ns}ns"),
    }
}

pub(super) fn show_bytes(bytes: &[u8]) -> String {
    let start = Value::Bytes(bytes.iter().copied().take(BYTES_SHOWN).collect());
    let more = if bytes.len() > BYTES_SHOWN { "..." } else { "" };
    format!("\"{start}{more}\" ({} bytes)", bytes.len())
}

/// Two payloads that differ, each from the first byte in which they do.
pub(super) fn show_difference(wanted: &[u8], seen: &[u8]) -> (String, String) {
    let at = wanted.iter().zip(seen).take_while(|(a, b)| a == b).count();
    let wanted = format!("{} from byte {at}", show_bytes(&wanted[at..]));
    (wanted, show_bytes(&seen[at..]))
}

impl RunState {
    pub fn show_psn(&self, psn: Psn) -> String {
        format!("{:+}", psn.offset_from(self.origin))
    }

    pub fn show(&self, field: Field, field_value: &FieldValue) -> String {
        let number = match field_value {
            FieldValue::Number(number) => *number,
            FieldValue::Other(Value::Bytes(bytes)) => return show_bytes(bytes),
            FieldValue::Other(value) => return value.to_string(),
            FieldValue::Absent => return "absent".into(),
            FieldValue::Unknown => return "unknown".into(),
        };
        let number = field
            .modulus()
            .map_or(number, |modulus| number.rem_euclid(modulus));
        let classes = (names::classes(field).iter()).map(|&class| (class.name(), self.dscp(class)));
        let mut codes = names::codes(field).into_iter().chain(classes);
        match codes.find(|&(_, code)| number == code.into()) {
            Some((name, _)) => name.into(),
            None if field.is_psn() => self.show_psn(Psn::new(number as u32)),
            None if field.value_type() == ValueType::Time => show_time(number),
            None if number > 0xFFFF || field.is_bitmap() => format!("{number:#x}"),
            None => number.to_string(),
        }
    }

    /// A condition in words, such as `bth.psn >= +1`.
    pub fn show_condition(&self, field: Field, condition: &Condition) -> String {
        format!("{} {}", field.name(), self.show_demand(field, condition))
    }

    fn show_demand(&self, field: Field, condition: &Condition) -> String {
        let value = |expr| self.show(field, &self.evaluate(expr));
        match condition {
            Condition::Compare(Relation(sign, ..), expr) => format!("{sign} {}", value(expr)),
            Condition::Between(low, high) => format!("from {} to {}", value(low), value(high)),
            Condition::AnyOf(choices) => {
                let choices = choices.iter().map(|choice| self.show_demand(field, choice));
                choices.collect::<Vec<_>>().join(" or ")
            }
            Condition::Present => "present".into(),
            Condition::Absent => "absent".into(),
            Condition::Truthful => "truthful".into(),
            Condition::Psns(_) => "with the listed PSNs".into(),
        }
    }

    /// An event in words, with its key fields and its time.
    pub fn show_record(&self, record: &TimedEvent) -> String {
        self.show_record_with(record, &[])
    }

    pub fn show_record_with(&self, record: &TimedEvent, wanted: &[Field]) -> String {
        let at = show_time(record.at.as_nanos() as i128);
        format!("{} at {at}", self.show_event(record, wanted))
    }

    /// An event in words, with its key fields and those that are `wanted`.
    pub fn show_event(&self, record: &TimedEvent, wanted: &[Field]) -> String {
        if let EventBody::NotMrc(why) = &record.body {
            return format!("a frame that is not MRC ({why})");
        }
        let subject = record.subject().unwrap_or(Subject::Frame);
        let key_fields: &[&str] = match subject {
            Subject::Write => &["bth.psn", "bth.rtx"],
            Subject::Ack => &["bth.psn"],
            Subject::Nak => &["bth.psn", "aeth.syndrome"],
            Subject::Sack => &["seth.cack_psn", "ack_psn"],
            Subject::Nack => &["neth.nack_reason", "neth.nack_psn"],
            Subject::Probe => &["peth.probe_id"],
            Subject::EndpointRequest => &["erth.op"],
            Subject::EndpointResponse => &["eeth.op"],
            Subject::Frame => &["bth.opcode"],
            _ => &["wr_id", "status", "event", "address", "length"],
        };
        let fields =
            Field::all().filter(|it| key_fields.contains(&it.name()) || wanted.contains(it));
        let values: Vec<String> = (fields.map(|field| (field, self.read(field, record))))
            .filter(|(_, value)| *value != FieldValue::Absent)
            .map(|(field, value)| format!("{} = {}", field.name(), self.show(field, &value)))
            .collect();
        format!("{} [{}]", subject.name(), values.join(", "))
    }
}
