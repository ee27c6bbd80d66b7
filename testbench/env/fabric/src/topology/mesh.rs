//! A stored graph of switches, with paths found by search.

use std::collections::VecDeque;

use super::Wiring;
use crate::error::{in_range, refuse};
use crate::{ConfigError, Node, Size, usid};

/// The table of distances has an entry for each leaf and switch.
pub(super) const MAX_LEAVES: usize = 1024;
pub(super) const MAX_LINKS: usize = 1 << 16;
const MAX_DETOUR: usize = 4;
/// A search for detours can wander for long in a dense graph that has few.
const MAX_SEARCH_STEPS: usize = 10_000;
/// A path also needs a uSID for the port.
const MAX_PATH_SWITCHES: usize = 2 * usid::PER_CONTAINER - 1;

/// A connected graph whose paths all fit in uSIDs. Switches are indexed leaves first.
#[derive(Debug)]
pub(super) struct Mesh {
    size: Size,
    detour: usize,
    /// For each switch, the indices of its neighbours, sorted.
    neighbours: Vec<Vec<usize>>,
    /// For each leaf, its distance in links from each switch.
    distances: Vec<Vec<u16>>,
    /// The most links between two leaves.
    diameter: usize,
}

impl Mesh {
    /// Builds the graph of `links`, whose ends must exist; a repeated link counts once. An error
    /// names `key` if the graph is disconnected or too large.
    pub fn new(
        size: Size,
        key: &str,
        links: impl IntoIterator<Item = [Node; 2]>,
        detour: usize,
    ) -> Result<Self, ConfigError> {
        Self::check_shape(size, detour)?;
        let mut mesh = Self {
            size,
            detour,
            neighbours: vec![Vec::new(); size.leaves + size.spines],
            distances: Vec::new(),
            diameter: 0,
        };
        for (count, ends) in links.into_iter().enumerate() {
            if count == MAX_LINKS {
                refuse(key, format_args!("makes more than {MAX_LINKS} links"))?;
            }
            let [a, b] = ends.map(|end| mesh.index(end));
            mesh.neighbours[a].push(b);
            mesh.neighbours[b].push(a);
        }
        for neighbours in &mut mesh.neighbours {
            neighbours.sort_unstable();
            neighbours.dedup();
        }
        for leaf in 0..size.leaves {
            mesh.measure_distances(leaf, key)?;
        }
        Ok(mesh)
    }

    /// Refuses a size or a detour that is out of range, whatever the links are.
    pub fn check_shape(size: Size, detour: usize) -> Result<(), ConfigError> {
        in_range("leaves", size.leaves, 1..=MAX_LEAVES)?;
        size.check()?;
        in_range("detour", detour, 0..=MAX_DETOUR)
    }

    /// Appends each switch's distance to `leaf`. Refuses an unreachable switch or too long a path.
    fn measure_distances(&mut self, leaf: usize, key: &str) -> Result<(), ConfigError> {
        let mut distances = vec![u16::MAX; self.neighbours.len()];
        distances[leaf] = 0;
        let mut frontier = VecDeque::from([leaf]);
        while let Some(at) = frontier.pop_front() {
            for &next in &self.neighbours[at] {
                if distances[next] == u16::MAX {
                    distances[next] = distances[at] + 1;
                    frontier.push_back(next);
                }
            }
        }
        if let Some(apart) = distances.iter().position(|&distance| distance == u16::MAX) {
            let apart = self.node(apart);
            let cause = format_args!("leaves {apart} disconnected from leaf{leaf}");
            refuse(key, cause)?;
        }
        for (other, &distance) in distances[..self.size.leaves].iter().enumerate() {
            let switches = usize::from(distance) + 1;
            if switches > MAX_PATH_SWITCHES {
                let cause = format_args!(
                    "puts {switches} switches on the way from leaf{leaf} to leaf{other}; \
                     the uSIDs of an address and an SRH name at most {MAX_PATH_SWITCHES}"
                );
                refuse(key, cause)?;
            }
            self.diameter = self.diameter.max(distance.into());
        }
        self.distances.push(distances);
        Ok(())
    }

    fn index(&self, switch: Node) -> usize {
        match switch {
            Node::Spine(spine) => self.size.leaves + spine,
            leaf => leaf.number(),
        }
    }

    fn node(&self, index: usize) -> Node {
        (index.checked_sub(self.size.leaves)).map_or(Node::Leaf(index), Node::Spine)
    }

    /// Up to `limit` loop-free paths of exactly `switches` switches, shared evenly among the first
    /// hops.
    fn paths_of(&self, switches: usize, from: usize, to: usize, limit: usize) -> Vec<Vec<usize>> {
        let by_first_hop = self.neighbours[from].iter().map(|&first| {
            let mut search = Search {
                mesh: self,
                to,
                switches,
                limit,
                steps: 0,
                path: vec![from],
                found: Vec::new(),
            };
            search.visit(first);
            search.found.into_iter().enumerate()
        });
        let mut ranked: Vec<_> = by_first_hop.flatten().collect();
        ranked.sort_by_key(|&(rank, _)| rank);
        ranked.truncate(limit);
        ranked.into_iter().map(|(_, path)| path).collect()
    }
}

/// A depth-first search for paths of one length.
struct Search<'a> {
    mesh: &'a Mesh,
    to: usize,
    switches: usize,
    limit: usize,
    steps: usize,
    path: Vec<usize>,
    found: Vec<Vec<usize>>,
}

impl Search<'_> {
    fn visit(&mut self, at: usize) {
        let shortest = self.path.len() + 1 + usize::from(self.mesh.distances[self.to][at]);
        let is_over = self.found.len() == self.limit || self.steps == MAX_SEARCH_STEPS;
        if is_over || shortest > self.switches || self.path.contains(&at) {
            return;
        }
        self.steps += 1;
        self.path.push(at);
        if at != self.to {
            // Starting just after the last switch keeps paths from all crowding the lowest numbers.
            let neighbours = &self.mesh.neighbours[at];
            let came_from = self.path[self.path.len() - 2];
            let (low, high) = neighbours.split_at(neighbours.partition_point(|&it| it < came_from));
            high.iter().chain(low).for_each(|&next| self.visit(next));
        } else if self.path.len() == self.switches {
            self.found.push(self.path.clone());
        }
        self.path.pop();
    }
}

impl Wiring for Mesh {
    fn size(&self) -> Size {
        self.size
    }

    fn trunks(&self) -> usize {
        self.neighbours.iter().map(Vec::len).sum::<usize>() / 2
    }

    fn joins(&self, from: Node, to: Node) -> bool {
        let exist = self.size.has(from) && self.size.has(to);
        exist && (self.neighbours[self.index(from)].binary_search(&self.index(to))).is_ok()
    }

    fn next_hop(&self, at: Node, leaf: usize, choice: usize) -> Node {
        let (at, distances) = (self.index(at), &self.distances[leaf]);
        let neighbours = self.neighbours[at].iter();
        let mut nearer = neighbours.filter(|&&next| distances[next] < distances[at]);
        let next = nearer.nth(choice % nearer.clone().count());
        self.node(*next.expect("a remainder is less than the count"))
    }

    fn paths(&self, from: usize, leaf: usize, limit: usize) -> Vec<Vec<Node>> {
        let from = self.size.leaf_of(from);
        let shortest = usize::from(self.distances[leaf][from]) + 1;
        let mut paths = Vec::new();
        for switches in shortest..=(shortest + self.detour).min(MAX_PATH_SWITCHES) {
            paths.extend(self.paths_of(switches, from, leaf, limit - paths.len()));
        }
        let nodes = |path: Vec<usize>| path.into_iter().map(|index| self.node(index)).collect();
        paths.into_iter().map(nodes).collect()
    }

    fn longest_path(&self) -> usize {
        (self.diameter + 1 + self.detour).min(MAX_PATH_SWITCHES)
    }

    fn fan_out(&self) -> usize {
        let leaves = &self.neighbours[..self.size.leaves];
        leaves.iter().map(Vec::len).max().unwrap_or(0)
    }
}
