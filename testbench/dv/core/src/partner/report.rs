//! The partner's account of itself: what it dropped, and its counters.

use serde_json::json;

use super::drops::{Dropped, Drops};
use crate::Record;
use crate::behaviour;

/// A partner judges nothing, so its report has no checks, and has not passed.
pub(super) fn report(counters: &[(String, u64)], drops: &Drops, note: Option<String>) -> Record {
    let mut causes = Vec::from_iter(drops.by_cause.values());
    causes.sort_by_key(|(first, _)| first.frame);
    let dropped: u64 = causes.iter().map(|(_, count)| count).sum();
    let describe = |(first, count): &(Dropped, u64)| {
        let (frame, time) = (first.frame, first.sent_at.as_nanos());
        format!(
            "{count}, first frame {frame} at {time} ns: {}\n",
            first.cause.text
        )
    };
    let mut text = String::from_iter(note.map(|note| format!("note: {note}\n")));
    text.extend(
        causes
            .iter()
            .map(|it| format!("dropped as {}: {}", it.0.reason, describe(it))),
    );
    let misaddressed = drops.misaddressed.iter();
    text.extend(
        misaddressed.map(|it| format!("taken, though a MAC would drop them: {}", describe(it))),
    );
    let risen = counters.iter().filter(|(_, count)| *count > 0);
    text.extend(risen.map(|(name, count)| format!("{name} {count}\n")));
    text += &format!(
        "the partner was sent {} frames, and dropped {dropped}",
        drops.delivered
    );

    let entry = |(first, count): &&(Dropped, u64)| {
        json!({
            "reason": first.reason,
            "field": first.cause.field,
            "count": count,
            "first_frame": first.frame,
            "text": first.cause.text,
        })
    };
    let json = json!({
        "drops": Vec::from_iter(causes.iter().map(entry)),
        "counters": serde_json::Map::from_iter(counters.iter().map(|(name, count)| (name.clone(), json!(count)))),
    });
    let record = behaviour::report(false, 0, None, text).with("dropped", dropped);
    let with_counter = |record: Record, (name, count): &(String, u64)| record.with(name, *count);
    counters
        .iter()
        .fold(record, with_counter)
        .with("json", json.to_string())
}
