//! The vectors' part of a JUnit report. It is made from the JSON, so that `mrc merge` gives the same.

use super::record::{Record, account, text};
use crate::junit::{Case, Ending};

/// A case for each vector, and one for each unreadable file.
pub fn cases(record: &Record) -> Vec<Case> {
    let ran = record.runs.iter().map(|run| {
        let account = account(record, run);
        let ending = match text(run, "verdict") {
            "pass" | "warn" => Ending::Passed(account),
            verdict @ ("skipped" | "inconclusive") => {
                Ending::Skipped(format!("{verdict}: {account}"))
            }
            _ => Ending::Failed(account),
        };
        case(text(run, "name"), ending)
    });
    let unread = (1..).zip(&record.unreadable).map(|(number, error)| {
        let name = format!("unreadable/file {number}");
        case(&name, Ending::Error(error.clone()))
    });
    ran.chain(unread).collect()
}

/// A vector's area is its class.
fn case(name: &str, ending: Ending) -> Case {
    let (class, name) = name.split_once('/').unwrap_or(("vectors", name));
    Case {
        class: class.to_owned(),
        name: name.to_owned(),
        ending,
    }
}
