//! Counters for the bins of the plan.

use mrc_model::Config;

use crate::Coverage;
use crate::plan::{Group, is_bin};

/// No second axis has more values than this.
const COLUMNS: usize = 8;

/// The values that a group tells apart.
#[derive(Clone, Copy)]
pub enum Axis {
    Names(&'static [&'static str]),
    Codes(&'static [(u8, &'static str)]),
    /// Byte counts of a last beat: the first, and the step.
    Widths(usize, usize),
    Planes,
}

impl Axis {
    fn values(self, config: &Config) -> Vec<(usize, String)> {
        match self {
            Self::Names(names) => names.iter().map(|&it| it.into()).enumerate().collect(),
            Self::Codes(codes) => (codes.iter())
                .map(|&(code, name)| (code.into(), name.to_ascii_lowercase()))
                .collect(),
            Self::Widths(first, step) => (first..=config.beat_bytes)
                .step_by(step)
                .map(|width| (width, format!("{width:03}")))
                .collect(),
            Self::Planes => (0..config.planes).map(|n| (n, n.to_string())).collect(),
        }
    }
}

/// A place on an axis: a name, or a code or number.
pub trait Value: Copy {
    fn place(self, axis: Axis) -> usize;
}

impl Value for &str {
    fn place(self, axis: Axis) -> usize {
        let names = match axis {
            Axis::Names(names) => names,
            _ => &[],
        };
        let place = names.iter().position(|&name| name == self);
        place.expect("a sampler names only bins of the plan")
    }
}

impl Value for u8 {
    fn place(self, _: Axis) -> usize {
        self.into()
    }
}

/// By group, then by place.
pub struct Bins(Vec<Vec<u64>>);

impl Default for Bins {
    fn default() -> Self {
        Self(vec![Vec::new(); Group::ALL.len()])
    }
}

impl Bins {
    pub fn hit(&mut self, group: Group, value: impl Value) {
        self.raise(group, value.place(group.axes()[0]), 0);
    }

    pub fn cross(&mut self, group: Group, row: impl Value, column: impl Value) {
        let axes = group.axes();
        self.raise(group, row.place(axes[0]), column.place(axes[1]));
    }

    /// Hits each of these bins whose condition holds.
    pub fn each<const N: usize>(&mut self, group: Group, bins: [(&str, bool); N]) {
        for (name, _) in bins.into_iter().filter(|&(_, holds)| holds) {
            self.hit(group, name);
        }
    }

    fn raise(&mut self, group: Group, row: usize, column: usize) {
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
