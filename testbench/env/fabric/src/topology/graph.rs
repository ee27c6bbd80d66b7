//! A graph whose links the user lists.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::mesh::{MAX_LINKS, Mesh};
use crate::error::refuse;
use crate::switch_set::check_switches;
use crate::{ConfigError, Node, Size, Switches};

/// Any graph, given by its links.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Graph {
    /// Leaves in each plane: 1 to 1024.
    pub leaves: usize,
    /// NICs on each leaf: 1 to 4096.
    pub nics_per_leaf: usize,
    /// Spines in each plane, up to 256.
    #[serde(default)]
    pub spines: usize,
    /// Each entry joins every switch on its left to every other on its right, both ways.
    pub links: Vec<[Switches; 2]>,
    /// SRv6 paths may cross this many more links than the shortest does: 0 to 4.
    #[serde(default)]
    pub detour: usize,
}

impl Graph {
    pub(super) fn build(&self) -> Result<Mesh, ConfigError> {
        let size = Size::new(self.leaves, self.spines, self.nics_per_leaf);
        Mesh::check_shape(size, self.detour)?;
        let (mut links, mut named) = (BTreeSet::new(), 0);
        for (index, ends) in self.links.iter().enumerate() {
            let key = format!("links.{index}");
            for (side, end) in ends.iter().enumerate() {
                check_switches(&format!("{key}.{side}"), end, size)?;
            }
            let before = links.len();
            for link in joined(ends, size) {
                // Repeats count too, or entries that overlap could take any time to read.
                named += 1;
                if named > MAX_LINKS {
                    refuse("links", format_args!("makes more than {MAX_LINKS} links"))?;
                }
                links.insert(link);
            }
            if links.len() == before {
                let cause = "adds no link: two switches have one at most, and none joins itself";
                refuse(&key, cause)?;
            }
        }
        Mesh::new(size, "links", links, self.detour)
    }
}

/// The links of one entry, each once and with its lesser end first.
fn joined([left, right]: &[Switches; 2], size: Size) -> impl Iterator<Item = [Node; 2]> {
    let both = move |a| right.among(size).map(move |b| (a, b));
    let is_mirror = |a, b| a >= b && right.contains(a) && left.contains(b);
    let links = left.among(size).flat_map(both);
    links
        .filter(move |&(a, b)| !is_mirror(a, b))
        .map(|(a, b)| [a.min(b), a.max(b)])
}
