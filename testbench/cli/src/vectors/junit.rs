//! The vectors' part of a JUnit report. It is made from the JSON, so that `mrc merge` gives the same.

use serde::Serialize;

use super::record::{accounts, text};
use super::run::NOTHING_CHECKED;
use crate::junit::{Case, Ending};
use crate::results::Results;

/// A case for each vector, one for each unreadable file, and an error if nothing was decided.
pub fn cases(record: &Results<impl Serialize, impl Serialize>) -> Vec<Case> {
    let ran = accounts(record).map(|(run, account)| {
        let ending = match text(&run, "verdict") {
            "pass" | "warn" => Ending::Passed(account),
            verdict @ ("skipped" | "inconclusive") => {
                Ending::Skipped(format!("{verdict}: {account}"))
            }
            _ => Ending::Failed(account),
        };
        case(text(&run, "name"), ending)
    });
    let unread = (1..).zip(&record.unreadable).map(|(number, error)| {
        let name = format!("unreadable/file {number}");
        case(&name, Ending::Error(error.clone()))
    });
    let mut cases = Vec::from_iter(ran.chain(unread));
    if (cases.iter()).all(|case| matches!(case.ending, Ending::Skipped(_))) {
        cases.push(case("run", Ending::Error(NOTHING_CHECKED.to_owned())));
    }
    cases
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
