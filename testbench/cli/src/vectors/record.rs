//! The results of `mrc vectors run` as its JSON holds them.

use serde_json::Value;

use crate::results::Results;

pub type Record = Results<Value, Value>;

pub fn text<'a>(entry: &'a Value, key: &str) -> &'a str {
    entry[key].as_str().unwrap_or_default()
}

/// What there is to say of a run, and how to repeat it if it failed.
pub fn account(record: &Record, run: &Value) -> String {
    let messages = run["messages"].as_array().into_iter().flatten();
    let mut lines = Vec::from_iter(messages.filter_map(Value::as_str).map(str::to_owned));
    let failure = record.failures.iter().find(|it| it["name"] == run["name"]);
    lines.extend(failure.map(|it| format!("replay: {}", text(it, "replay"))));
    lines.join("\n")
}
