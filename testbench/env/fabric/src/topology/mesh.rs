//! A stored graph of switches, with paths found by search.

use std::collections::VecDeque;

use super::{Size, Wiring};
use crate::validate::{in_range, refuse};
use crate::{ConfigError, Node, usid};

/// The table of distances has an entry for each leaf and switch.
pub(super) const MOST_LEAVES: usize = 1024;
pub(super) const MOST_LINKS: usize = 1 << 16;
const MOST_DETOUR: usize = 4;
/// A search for detours can wander for long in a dense graph that has few.
const SEARCH_STEPS: usize = 10_000;
/// A path also needs a uSID for the port.
const MOST_SWITCHES_ON_A_PATH: usize = 2 * usid::IN_A_CONTAINER - 1;

/// A graph that has been found to work. Switches are indexed leaves first.
#[derive(Debug)]
pub(super) struct Mesh {
    size: Size,
    detour: usize,
    /// For each switch, in order.
    neighbours: Vec<Vec<usize>>,
    /// For each leaf, the links from each switch to it.
    distances: Vec<Vec<u16>>,
    /// The most links between two leaves.
    diameter: usize,
}

impl Mesh {
    /// `links` joins switches that exist. One that is given twice counts once. `key` is blamed if
    /// they do not make a graph that works.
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
            if count == MOST_LINKS {
                refuse(key, format_args!("makes more than {MOST_LINKS} links"))?;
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
            mesh.survey(leaf, key)?;
        }
        Ok(mesh)
    }

    /// Refuses what no links could make good.
    pub fn check_shape(size: Size, detour: usize) -> Result<(), ConfigError> {
        in_range("leaves", size.leaves, 1..=MOST_LEAVES)?;
        size.check()?;
        in_range("detour", detour, 0..=MOST_DETOUR)
    }

    /// Finds the distances to the next leaf, and refuses any that no frame could cover.
    fn survey(&mut self, leaf: usize, key: &str) -> Result<(), ConfigError> {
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
            if switches > MOST_SWITCHES_ON_A_PATH {
                let cause = format_args!(
                    "puts {switches} switches on the way from leaf{leaf} to leaf{other}; \
                     the uSIDs of an address and an SRH name at most {MOST_SWITCHES_ON_A_PATH}"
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

    /// Up to `most` loop-free paths of just so many switches, shared evenly among the first hops.
    fn paths_of(&self, switches: usize, from: usize, to: usize, most: usize) -> Vec<Vec<usize>> {
        let by_first_hop = self.neighbours[from].iter().map(|&first| {
            let mut search = Search {
                mesh: self,
                to,
                switches,
                most,
                steps: 0,
                path: vec![from],
                found: Vec::new(),
            };
            search.visit(first);
            search.found.into_iter().enumerate()
        });
        let mut ranked: Vec<_> = by_first_hop.flatten().collect();
        ranked.sort_by_key(|&(rank, _)| rank);
        ranked.truncate(most);
        ranked.into_iter().map(|(_, path)| path).collect()
    }
}

/// A depth-first search for paths of one length.
struct Search<'a> {
    mesh: &'a Mesh,
    to: usize,
    switches: usize,
    most: usize,
    steps: usize,
    path: Vec<usize>,
    found: Vec<Vec<usize>>,
}

impl Search<'_> {
    fn visit(&mut self, at: usize) {
        let shortest = self.path.len() + 1 + usize::from(self.mesh.distances[self.to][at]);
        let is_over = self.found.len() == self.most || self.steps == SEARCH_STEPS;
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

    fn paths(&self, from: usize, leaf: usize, most: usize) -> Vec<Vec<Node>> {
        let from = self.size.leaf_of(from);
        let shortest = usize::from(self.distances[leaf][from]) + 1;
        let mut paths = Vec::new();
        for switches in shortest..=(shortest + self.detour).min(MOST_SWITCHES_ON_A_PATH) {
            paths.extend(self.paths_of(switches, from, leaf, most - paths.len()));
        }
        let nodes = |path: Vec<usize>| path.into_iter().map(|index| self.node(index)).collect();
        paths.into_iter().map(nodes).collect()
    }

    fn longest_path(&self) -> usize {
        (self.diameter + 1 + self.detour).min(MOST_SWITCHES_ON_A_PATH)
    }

    fn fan_out(&self) -> usize {
        let leaves = &self.neighbours[..self.size.leaves];
        leaves.iter().map(Vec::len).max().unwrap_or(0)
    }
}
