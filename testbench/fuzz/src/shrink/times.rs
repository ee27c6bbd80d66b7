//! Edits that take out what a case has planned for after its failure.

use mrc_text::Duration;
use toml::{Table, Value};

use super::edits::Edit;
use crate::parts::prune;

/// A case is cut at a multiple of this, so that its times are round.
const GRAIN: Duration = Duration::from_ns(100);

/// Drops the flows, faults, actions and hostile phases that begin after `failure`.
pub fn drop_after(failure: Duration) -> Edit {
    cut(failure, false)
}

/// Does what [`drop_after`] does, and ends all the rest just after `failure`.
pub fn end_just_after(failure: Duration) -> Edit {
    cut(failure, true)
}

fn cut(failure: Duration, ends_the_rest: bool) -> Edit {
    let cut = Cut {
        end: (failure.ps() / GRAIN.ps() + 1) * GRAIN.ps(),
        ends_the_rest,
    };
    Box::new(move |keys| {
        let mut keys = keys.clone();
        cut.apply(&mut keys);
        prune(&mut keys);
        Some(keys)
    })
}

struct Cut {
    /// In picoseconds from the start of work.
    end: u64,
    ends_the_rest: bool,
}

impl Cut {
    fn apply(&self, table: &mut Table) {
        for (_, value) in table.iter_mut() {
            match value {
                Value::Table(inner) => self.apply(inner),
                Value::Array(list) => self.apply_to_list(list),
                _ => {}
            }
        }
    }

    /// Each table of a list has an `at` of its own, or is a phase that follows the one before.
    fn apply_to_list(&self, list: &mut Vec<Value>) {
        let mut phases_end = 0_u64;
        list.retain_mut(|item| {
            let Value::Table(table) = item else {
                return true;
            };
            let start = time(table, "at").unwrap_or(phases_end);
            phases_end = phases_end.saturating_add(time(table, "lasts").unwrap_or(0));
            if start >= self.end {
                return false;
            }
            for (key, max) in [("until", self.end), ("lasts", self.end - start)] {
                if self.ends_the_rest && time(table, key).is_some_and(|ps| ps > max) {
                    table[key] = format!("{}ns", max.div_ceil(1000)).into();
                }
            }
            self.apply(table);
            true
        });
    }
}

/// The time under `key`, in picoseconds.
fn time(table: &Table, key: &str) -> Option<u64> {
    let time: Duration = table.get(key)?.as_str()?.parse().ok()?;
    Some(time.ps())
}

#[test]
fn a_case_ends_just_after_its_failure() {
    let keys = |text: &str| text.parse::<Table>().unwrap();
    let before = keys(
        r#"flow = [{ until = "9us" }]
           network.path = [{ at = "1us", until = "2us" }, { at = "3us", until = "4us" }]
           hostile = [{ phase = [{ lasts = "2us" }, { lasts = "2us" }, { lasts = "2us" }] }]"#,
    );
    let after = keys(
        r#"flow = [{ until = "2500ns" }]
           network.path = [{ at = "1us", until = "2us" }]
           hostile = [{ phase = [{ lasts = "2us" }, { lasts = "500ns" }] }]"#,
    );
    let edit = end_just_after(Duration::from_ns(2468));
    assert_eq!(edit(&before), Some(after));
}
