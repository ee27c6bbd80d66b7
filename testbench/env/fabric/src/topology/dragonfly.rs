//! Dragonfly+: small Clos networks, whose spines are joined by a few global links.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Wiring;
use super::mesh::{MAX_LEAVES, Mesh};
use crate::error::{in_range, refuse};
use crate::{ConfigError, Node, Size, usid};

/// Groups, each a Clos, with links between the spines of every two. Switches are numbered group by
/// group.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct DragonflyPlus {
    /// Groups in each plane: 2 to 256.
    pub groups: usize,
    /// Leaves in each group, up to 1024 in all.
    pub leaves_per_group: usize,
    /// Spines in each group, up to 256 in all.
    pub spines_per_group: usize,
    /// NICs on each leaf: 1 to 4096.
    pub nics_per_leaf: usize,
    /// Links between each two groups: 1 to `spines_per_group`.
    pub global_links: usize,
    /// No path goes by way of a third group.
    #[serde(default)]
    pub minimal: bool,
}

impl DragonflyPlus {
    pub(super) fn build(self) -> Result<DragonflyWiring, ConfigError> {
        let (groups, leaves, spines) = (self.groups, self.leaves_per_group, self.spines_per_group);
        in_range("groups", groups, 2..=usid::MAX_SPINES)?;
        in_range("leaves_per_group", leaves, 1..=MAX_LEAVES / groups)?;
        in_range("spines_per_group", spines, 1..=usid::MAX_SPINES / groups)?;
        if self.global_links == 0 {
            refuse("global_links", "is 0, which leaves the groups disconnected")?;
        }
        in_range("global_links", self.global_links, 1..=spines)?;

        let local = (0..groups * leaves).flat_map(|leaf| {
            let uplink = move |spine| [Node::Leaf(leaf), self.spine(leaf / leaves, spine)];
            (0..spines).map(uplink)
        });
        let pairs = (0..groups).flat_map(|a| (0..a).map(move |b| (a, b)));
        let global = pairs
            .flat_map(|(a, b)| (0..self.global_links).map(move |link| self.global(a, b, link)));
        let size = Size::new(groups * leaves, groups * spines, self.nics_per_leaf);
        let mesh = Mesh::new(size, "leaves_per_group", local.chain(global), 0)?;
        Ok(DragonflyWiring { shape: self, mesh })
    }

    fn spine(self, group: usize, turn: usize) -> Node {
        Node::Spine(group * self.spines_per_group + turn % self.spines_per_group)
    }

    /// The ends of one of the links between two groups. A group deals its global links out to its
    /// spines, beginning with those to the next group.
    fn global(self, from: usize, to: usize, link: usize) -> [Node; 2] {
        [(from, to), (to, from)].map(|(own, other)| {
            let between = (other + self.groups - own - 1) % self.groups;
            self.spine(own, between * self.global_links + link)
        })
    }
}

#[derive(Debug)]
pub(super) struct DragonflyWiring {
    shape: DragonflyPlus,
    mesh: Mesh,
}

impl DragonflyWiring {
    /// The switches between two leaves, by way of a third group. There the path goes down to a
    /// leaf and up again, unless one spine has both global links.
    fn detour(&self, from_leaf: usize, via: usize, to: usize, link: usize) -> Vec<Node> {
        let (shape, leaves) = (self.shape, self.shape.leaves_per_group);
        let [out, landing] = shape.global(from_leaf / leaves, via, link);
        let [onward, last] = shape.global(via, to, link);
        let turn = Node::Leaf(via * leaves + (from_leaf + to + link) % leaves);
        match landing == onward {
            true => vec![out, landing, last],
            false => vec![out, landing, turn, onward, last],
        }
    }
}

impl Wiring for DragonflyWiring {
    fn size(&self) -> Size {
        self.mesh.size()
    }

    fn trunks(&self) -> usize {
        self.mesh.trunks()
    }

    fn joins(&self, from: Node, to: Node) -> bool {
        self.mesh.joins(from, to)
    }

    fn next_hop(&self, at: Node, leaf: usize, choice: usize) -> Node {
        self.mesh.next_hop(at, leaf, choice)
    }

    /// One path over each global link that leaves the group. They are the same for all the leaves
    /// of another group, so that one EV profile serves those.
    fn paths(&self, from: usize, leaf: usize, limit: usize) -> Vec<Vec<Node>> {
        let (shape, from_leaf) = (self.shape, self.size().leaf_of(from));
        let [near, far] = [from_leaf, leaf].map(|leaf| leaf / shape.leaves_per_group);
        if near == far {
            return self.mesh.paths(from, leaf, limit);
        }
        let links = 0..shape.global_links;
        let direct = (links.clone()).map(|link| shape.global(near, far, link).to_vec());
        // NICs that cannot use every third group start at different ones.
        let vias = (from..from + shape.groups).map(|group| group % shape.groups);
        let vias = vias.filter(|&via| !shape.minimal && via != near && via != far);
        let detours = links
            .flat_map(|link| (vias.clone()).map(move |via| self.detour(from_leaf, via, far, link)));
        let whole = |middle| [vec![Node::Leaf(from_leaf)], middle, vec![Node::Leaf(leaf)]].concat();
        let mut paths: Vec<_> = direct.chain(detours).take(limit).map(whole).collect();
        paths.sort_by_key(Vec::len);
        paths
    }

    fn longest_path(&self) -> usize {
        match self.shape {
            shape if shape.minimal || shape.groups == 2 => 4,
            shape if shape.global_links == shape.spines_per_group => 5,
            _ => 7,
        }
    }

    fn fan_out(&self) -> usize {
        self.mesh.fan_out()
    }
}
