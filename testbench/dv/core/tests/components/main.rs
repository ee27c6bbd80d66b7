//! Each component, driven by records as a bench would.

/// A record: `record!("packet", psn = 7_u32)`.
macro_rules! record {
    ($kind:expr $(, $name:ident = $value:expr)* $(,)?) => {
        mrc_dv_core::Record::new($kind)$(.with(stringify!($name), $value))*
    };
}

mod bench;
mod blocks;
mod coverage;
mod device_bench;
mod drops;
mod frames;
mod json_lines;
mod link;
mod mistakes;
mod network;
mod regions;
// The vectors' own tests use the rest of it.
#[allow(dead_code)]
#[path = "../../../../conformance/runner/tests/vectors/toy/mod.rs"]
mod toy;
mod vectors;

use mrc_dv_core::{Component, Error, Record};

fn open(settings: Record) -> Component {
    Component::open(&settings).unwrap()
}

fn pull_all(component: &mut Component) -> Vec<Record> {
    std::iter::from_fn(|| component.pull().unwrap()).collect()
}

fn passed(component: &Component) -> bool {
    component.report().unwrap().number("passed").unwrap() == 1
}

fn report_text(component: &Component) -> String {
    let report = component.report().unwrap();
    report.text("text").unwrap().to_owned()
}

fn broken_rule(result: Result<(), Error>) -> Option<&'static str> {
    match result {
        Ok(()) => None,
        Err(Error::Violation { rule, .. }) => Some(rule),
        Err(Error::Usage(message)) => panic!("{message}"),
    }
}

/// A copy of `record` with another kind.
fn renamed(record: &Record, kind: &str) -> Record {
    let add =
        |copy: Record, (name, value): (&str, &mrc_dv_core::Value)| copy.with(name, value.clone());
    record.fields().fold(Record::new(kind), add)
}
