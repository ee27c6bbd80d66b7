//! The names of the plan's bins, which are made once and shared by every run.

use std::sync::{Arc, OnceLock};

use crate::coverage::{Bin, Coverage};
use crate::plan::{Definition, Part, definitions, matches, nic, protocol};

const MAX_PLANES: usize = 8;

/// Some of the plan's bins, in order of name, and the cell that counts each.
pub struct Layout {
    bins: Arc<[Bin]>,
    cells: Vec<usize>,
}

impl Layout {
    /// The protocol's bins, with none waived.
    pub fn of_protocol() -> &'static Self {
        static LAYOUT: OnceLock<Layout> = OnceLock::new();
        LAYOUT.get_or_init(|| Self::new(protocol::Group::ALL.iter(), |_| true, &[]))
    }

    /// The whole plan, for this project's NIC with so many planes.
    pub fn of_nic(planes: usize) -> &'static Self {
        static LAYOUTS: [OnceLock<Layout>; MAX_PLANES] = [const { OnceLock::new() }; MAX_PLANES];
        let exists = |bin: &str| !(planes..MAX_PLANES).any(|n| matches(&format!("plane.{n}"), bin));
        LAYOUTS[planes - 1].get_or_init(|| Self::new(definitions(), exists, nic::WAIVERS))
    }

    fn new(
        groups: impl Iterator<Item = &'static Definition>,
        exists: impl Fn(&str) -> bool,
        waivers: &[(&str, &str)],
    ) -> Self {
        let names = groups.flat_map(|group| (0..group.cells()).map(|cell| group.bin(cell)));
        let named = names.enumerate().filter_map(|(cell, it)| Some((it?, cell)));
        let mut named = Vec::from_iter(named.filter(|(name, _)| exists(name)));
        named.sort();
        let cells = named.iter().map(|&(_, cell)| cell).collect();
        let bin = |(name, _): (String, usize)| {
            let waiver = waivers.iter().find(|(bins, _)| matches(bins, &name));
            let waiver = waiver.map(|&(_, reason)| reason.to_owned());
            Bin { name, waiver }
        };
        Self {
            bins: named.into_iter().map(bin).collect(),
            cells,
        }
    }

    /// Names the counts of the cells.
    pub fn coverage(&self, counts: &[u64]) -> Coverage {
        Coverage {
            bins: self.bins.clone(),
            counts: self.cells.iter().map(|&cell| counts[cell]).collect(),
        }
    }
}
