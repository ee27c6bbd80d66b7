//! The results of `mrc vectors run` as its JSON holds them.

use std::collections::HashMap;

use serde::Serialize;
use serde_json::{Value, json};

use crate::results::Results;

pub type Record = Results<Value, Value>;

pub fn text<'a>(entry: &'a Value, key: &str) -> &'a str {
    entry[key].as_str().unwrap_or_default()
}

/// Each run as JSON, with its messages, and the command that repeats it if it failed.
pub fn runs_with_messages(
    results: &Results<impl Serialize, impl Serialize>,
) -> impl Iterator<Item = (Value, String)> {
    let failures = results.failures.iter().map(|failure| json!(failure));
    let replay = |it: Value| (text(&it, "name").to_owned(), text(&it, "replay").to_owned());
    let replays: HashMap<_, _> = failures.map(replay).collect();
    results.runs.iter().map(move |run| {
        let run = json!(run);
        let messages = run["messages"].as_array().into_iter().flatten();
        let mut lines = Vec::from_iter(messages.filter_map(Value::as_str).map(str::to_owned));
        lines.extend((replays.get(text(&run, "name"))).map(|it| format!("replay: {it}")));
        (run, lines.join("\n"))
    })
}
