//! A random regular graph of leaves.

use std::collections::HashSet;

use fastrand::Rng;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::mesh::{MAX_LEAVES, Mesh};
use crate::error::{in_range, refuse};
use crate::{ConfigError, Node, Size};

/// With the most leaves, this makes the most links that a graph may have.
const MAX_DEGREE: usize = 128;
/// Enough that nothing is left of the graph from which the swapping starts.
const SWAPS_PER_LINK: usize = 20;
/// A graph that cannot work is drawn again. From a degree of 3 on, few fall apart.
const MAX_DRAWS: usize = 8;

/// Leaves that are joined at random, each to the same number of others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct RandomGraph {
    /// Leaves in each plane: 2 to 1024.
    pub leaves: usize,
    /// NICs on each leaf: 1 to 4096.
    pub nics_per_leaf: usize,
    /// Links from each leaf to others, up to 128.
    pub degree: usize,
    /// Decides the graph, whatever the run's seed.
    #[serde(default)]
    pub seed: u64,
    /// SRv6 paths may cross this many more links than the shortest does: 0 to 4.
    #[serde(default)]
    pub detour: usize,
}

impl RandomGraph {
    pub(super) fn build(self) -> Result<Mesh, ConfigError> {
        let Self { leaves, degree, .. } = self;
        in_range("leaves", leaves, 2..=MAX_LEAVES)?;
        in_range("degree", degree, 1..=MAX_DEGREE.min(leaves - 1))?;
        if leaves * degree % 2 == 1 {
            let cause = "and `leaves` are both odd, which leaves a link with one end";
            refuse("degree", cause)?;
        }
        let size = Size::new(leaves, 0, self.nics_per_leaf);
        Mesh::check_shape(size, self.detour)?;

        let (mut links, mut random) = (circulant(leaves, degree), Rng::with_seed(self.seed));
        let mut draw = || {
            swap_ends(&mut links, &mut random);
            let links = links.iter().map(|ends| ends.map(Node::Leaf));
            Mesh::new(size, "degree", links, self.detour)
        };
        (1..MAX_DRAWS).fold(draw(), |drawn, _| drawn.or_else(|_| draw()))
    }
}

fn link(a: usize, b: usize) -> [usize; 2] {
    [a.min(b), a.max(b)]
}

/// Joins each leaf to its nearest on a circle, and for an odd degree also to the one opposite.
fn circulant(leaves: usize, degree: usize) -> Vec<[usize; 2]> {
    let near = (0..leaves).flat_map(|a| (1..=degree / 2).map(move |gap| (a, a + gap)));
    let opposite = (0..degree % 2 * leaves / 2).map(|a| (a, a + leaves / 2));
    let all = near.chain(opposite);
    all.map(|(a, b)| link(a, b % leaves)).collect()
}

/// Turns a–b and c–d into a–c and b–d, again and again. That keeps every degree and, unlike pairing
/// ports at random, never has to start afresh.
fn swap_ends(links: &mut [[usize; 2]], random: &mut Rng) {
    let mut present: HashSet<_> = links.iter().copied().collect();
    for _ in 0..SWAPS_PER_LINK * links.len() {
        let chosen = [(); 2].map(|()| random.u32(..links.len() as u32) as usize);
        let [[a, b], [c, d]] = chosen.map(|index| links[index]);
        let (c, d) = if random.bool() { (c, d) } else { (d, c) };
        let swapped = [link(a, c), link(b, d)];
        if a == c || b == d || swapped.iter().any(|new| present.contains(new)) {
            continue;
        }
        for (index, new) in chosen.into_iter().zip(swapped) {
            present.remove(&std::mem::replace(&mut links[index], new));
            present.insert(new);
        }
    }
}
