//! Counters for the bins of the plan.

use mrc_model::Config;

use crate::Coverage;
use crate::plan::{Axis, Group, is_bin};

/// The most values that a group's second axis may have.
const COLUMNS: usize = 8;

/// A value that selects a bin along an axis: a name, a code or a number.
pub trait AxisValue: Copy {
    fn index_on(self, axis: Axis) -> usize;
}

impl AxisValue for &str {
    fn index_on(self, axis: Axis) -> usize {
        let names = match axis {
            Axis::Names(names) => names,
            _ => &[],
        };
        let index = names.iter().position(|&name| name == self);
        index.expect("a sampler names only bins of the plan")
    }
}

impl AxisValue for u8 {
    fn index_on(self, _: Axis) -> usize {
        self.into()
    }
}

/// The hit counts: for each group, one at `row * COLUMNS + column`.
pub struct Bins(Vec<Vec<u64>>);

impl Default for Bins {
    fn default() -> Self {
        Self(vec![Vec::new(); Group::ALL.len()])
    }
}

impl Bins {
    pub fn hit(&mut self, group: Group, value: impl AxisValue) {
        self.increment(group, value.index_on(group.axes()[0]), 0);
    }

    pub fn cross(&mut self, group: Group, row: impl AxisValue, column: impl AxisValue) {
        let axes = group.axes();
        self.increment(group, row.index_on(axes[0]), column.index_on(axes[1]));
    }

    /// Hits each of these bins whose condition holds.
    pub fn each<const N: usize>(&mut self, group: Group, bins: [(&str, bool); N]) {
        for (name, _) in bins.into_iter().filter(|&(_, holds)| holds) {
            self.hit(group, name);
        }
    }

    fn increment(&mut self, group: Group, row: usize, column: usize) {
        let (counts, index) = (&mut self.0[group as usize], row * COLUMNS + column);
        if counts.len() <= index {
            counts.resize(index + 1, 0);
        }
        counts[index] += 1;
    }

    pub fn coverage(&self, config: &Config) -> Coverage {
        let mut bins = Vec::new();
        for (group, counts) in Group::ALL.iter().zip(&self.0) {
            let columns = match group.axes().get(1) {
                Some(axis) => axis.values(config),
                None => vec![(0, String::new())],
            };
            for (row, row_name) in group.axes()[0].values(config) {
                for (column, column_name) in columns.iter().filter(|it| is_bin(*group, row, it.0)) {
                    let dot = if column_name.is_empty() { "" } else { "." };
                    let name = [group.name(), ".", &row_name, dot, column_name].concat();
                    let count = counts.get(row * COLUMNS + column);
                    bins.push((name, count.copied().unwrap_or(0)));
                }
            }
        }
        Coverage {
            counts: bins.into_iter().collect(),
        }
    }
}
