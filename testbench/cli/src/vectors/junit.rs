//! The vectors' part of a JUnit report, made from JSON results, which `mrc merge` also has.

use serde::Serialize;

use super::play::NOTHING_CHECKED;
use super::record::{runs_with_messages, text};
use crate::junit::{Case, CaseResult};
use crate::results::Results;

/// A case for each vector, one for each unreadable file, and an error if all were skipped.
pub fn cases(record: &Results<impl Serialize, impl Serialize>) -> Vec<Case> {
    let ran = runs_with_messages(record).map(|(run, details)| {
        let result = match text(&run, "verdict") {
            "pass" | "warn" => CaseResult::Passed(details),
            verdict @ ("skipped" | "inconclusive") => {
                CaseResult::Skipped(format!("{verdict}: {details}"))
            }
            _ => CaseResult::Failed(details),
        };
        case(text(&run, "name"), result)
    });
    let unread = (1..).zip(&record.unreadable).map(|(number, error)| {
        let name = format!("unreadable/file {number}");
        case(&name, CaseResult::Error(error.clone()))
    });
    let mut cases = Vec::from_iter(ran.chain(unread));
    if (cases.iter()).all(|case| matches!(case.result, CaseResult::Skipped(_))) {
        cases.push(case("run", CaseResult::Error(NOTHING_CHECKED.to_owned())));
    }
    cases
}

/// A test case for the vector `AREA/NAME`, with `AREA` as its JUnit class.
fn case(name: &str, result: CaseResult) -> Case {
    let (class, name) = name.split_once('/').unwrap_or(("vectors", name));
    Case {
        class: class.to_owned(),
        name: name.to_owned(),
        result,
    }
}
