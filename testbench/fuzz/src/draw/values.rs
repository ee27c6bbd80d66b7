//! Strategies for the values and tables of a scenario file.

use std::fmt::Debug;
use std::ops::RangeInclusive;

use mrc_model::Config;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::Union;
use toml::{Table, Value};

/// Work, faults and actions begin within this many cycles.
pub const ACTIVE_CYCLES: u64 = 4000;

/// A strategy for one TOML value.
pub type Draw = BoxedStrategy<Value>;

/// How often a key is there, in percent; its name; and its value.
pub type Key = (u32, &'static str, Draw);

pub fn table(keys: impl IntoIterator<Item = Key>) -> Draw {
    let entry = |(percent, key, value): Key| {
        (0..100_u32, value)
            .prop_map(move |(roll, value)| (roll < percent).then_some((key.to_owned(), value)))
    };
    let entries = Vec::from_iter(keys.into_iter().map(entry));
    (entries.prop_map(|entries| Table::from_iter(entries.into_iter().flatten()).into())).boxed()
}

/// The keys of two tables in one.
pub fn joined(first: Draw, second: Draw) -> Draw {
    let join = |(mut first, second): (Value, Value)| {
        if let (Value::Table(first), Value::Table(second)) = (&mut first, second) {
            first.extend(second);
        }
        first
    };
    (first, second).prop_map(join).boxed()
}

pub fn list(item: Draw, length: RangeInclusive<usize>) -> Draw {
    prop::collection::vec(item, length)
        .prop_map(Value::from)
        .boxed()
}

/// One of these, by weight.
pub fn weighted(choices: impl Into<Vec<(u32, Draw)>>) -> Draw {
    let possible = choices.into().into_iter().filter(|&(weight, _)| weight > 0);
    Union::new_weighted(possible.collect()).boxed()
}

pub fn one_of<T: Into<Value> + Clone + Debug + 'static>(values: impl Into<Vec<T>>) -> Draw {
    select(values.into()).prop_map(Into::into).boxed()
}

pub fn number(range: RangeInclusive<usize>) -> Draw {
    range
        .prop_map(|number| Value::Integer(number as i64))
        .boxed()
}

/// From 1 to `max` distinct numbers below `bound`.
pub fn some_of(bound: usize, max: usize) -> Draw {
    let numbers = Vec::from_iter(0..bound as i64);
    (prop::sample::subsequence(numbers, 1..=max.min(bound)).prop_map(Value::from)).boxed()
}

pub fn percent(values: &[f64]) -> Draw {
    one_of(Vec::from_iter(values.iter().map(|it| format!("{it}%"))))
}

/// A time, drawn in cycles so that cases are as dense at any clock.
pub fn cycles(config: &Config, range: RangeInclusive<u64>) -> Draw {
    let config = *config;
    range.prop_map(move |cycles| time(&config, cycles)).boxed()
}

/// A table of `at` and `until`.
pub fn span(config: &Config, at: RangeInclusive<u64>, length: RangeInclusive<u64>) -> Draw {
    let config = *config;
    let table = move |(at, length)| {
        let ends = [("at", at), ("until", at + length)];
        Table::from_iter(ends.map(|(key, cycles)| (key.to_owned(), time(&config, cycles)))).into()
    };
    (at, length).prop_map(table).boxed()
}

fn time(config: &Config, cycles: u64) -> Value {
    format!("{}ns", cycles * u64::from(config.cycle_ps) / 1000).into()
}
