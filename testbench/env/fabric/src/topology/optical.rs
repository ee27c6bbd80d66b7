//! Leaves joined through circuit switches, which are patched anew on a schedule.
//!
//! The graph has every link that is ever patched. One that is not lit loses what it is given.

use std::collections::HashSet;

use mrc_text::Duration;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Wiring;
use super::mesh::Mesh;
use crate::error::{PERIODS, Validation, in_range, refuse};
use crate::time_window::later;
use crate::{ConfigError, LinkId, Node, Size};

/// A bit for each step of the schedule.
type Steps = u128;
const MAX_PATCHINGS: usize = Steps::BITS as usize;

/// The leaves that one circuit switch joins, two by two.
type Patching = Vec<[usize; 2]>;

/// Each leaf has a port on each of some circuit switches, which take turns to move to the next
/// patching of a schedule.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct OpticalCircuits {
    /// Leaves in each plane: 3 to 128.
    pub leaves: usize,
    /// NICs on each leaf: 1 to 4096.
    pub nics_per_leaf: usize,
    /// Circuit switches in each plane, fewer than there are patchings. They start with the first.
    pub circuit_switches: usize,
    /// The time between moves. The circuit switch that has waited longest moves next.
    pub every: Duration,
    /// How long a circuit switch's links are dark when it moves.
    pub dark: Duration,
    /// 2 to 128 patchings, each a list of pairs of leaves, such as `[[0, 1], [2, 3]]`. If absent,
    /// a round robin in which each two leaves meet once.
    pub schedule: Option<Vec<Patching>>,
}

impl OpticalCircuits {
    pub(super) fn build(&self) -> Result<OpticalWiring, ConfigError> {
        let (leaves, switches) = (self.leaves, self.circuit_switches);
        in_range("leaves", leaves, 3..=MAX_PATCHINGS)?;
        let schedule = self.schedule.clone().unwrap_or_else(|| round_robin(leaves));
        check_schedule(&schedule, leaves)?;
        in_range("circuit_switches", switches, 1..=schedule.len() - 1)?;
        in_range("every", self.every, PERIODS)?;
        if self.dark >= self.every {
            let (dark, every) = (self.dark, self.every);
            let cause = format_args!("is {dark}, no shorter than `every` ({every})");
            refuse("dark", cause)?;
        }
        let links = schedule.iter().flatten().map(|ends| ends.map(Node::Leaf));
        let size = Size::new(leaves, 0, self.nics_per_leaf);
        let circuits = OpticalWiring {
            mesh: Mesh::new(size, "schedule", links, 0)?,
            every: self.every,
            dark: self.dark,
            steps: schedule.len(),
            times: times(&schedule, leaves, switches),
        };
        circuits.check_reach()?;
        Ok(circuits)
    }
}

/// Leaves meet in the round of their sum. That leaves one out of each round, and it meets the last
/// leaf if their number is even.
fn round_robin(leaves: usize) -> Vec<Patching> {
    let rounds = (leaves - 1) | 1;
    let mut schedule = vec![Vec::new(); rounds];
    for (a, b) in (0..leaves).flat_map(|b| (0..b).map(move |a| (a, b))) {
        let sum = if b == rounds { a + a } else { a + b };
        schedule[sum % rounds].push([a, b]);
    }
    schedule
}

fn check_schedule(schedule: &[Patching], leaves: usize) -> Validation {
    if !(2..=MAX_PATCHINGS).contains(&schedule.len()) {
        let count = schedule.len();
        let cause = format_args!("needs 2 to {MAX_PATCHINGS} patchings, not {count}");
        return refuse("schedule", cause);
    }
    for (step, patching) in schedule.iter().enumerate() {
        let mut patched = HashSet::new();
        for (index, &leaf) in patching.as_flattened().iter().enumerate() {
            let key = format!("schedule.{step}.{}.{}", index / 2, index % 2);
            in_range(&key, leaf, 0..=leaves - 1)?;
            if !patched.insert(leaf) {
                let cause = format_args!("repeats leaf {leaf}, which has one port on the switch");
                return refuse(&key, cause);
            }
        }
    }
    Ok(())
}

/// When the link between two leaves is lit.
#[derive(Clone, Copy, Debug, Default)]
struct LitSteps {
    /// The steps in which the link is lit once the move is over.
    after_move: Steps,
    /// The steps in which the link is lit during the move too, by a switch that stays.
    throughout: Steps,
}

/// In step s, the switches have the patchings from s on, and have just moved to the last of them.
fn times(schedule: &[Patching], leaves: usize, switches: usize) -> Vec<Vec<LitSteps>> {
    let mut times = vec![vec![LitSteps::default(); leaves]; leaves];
    for (step, place) in (0..schedule.len()).flat_map(|s| (0..switches).map(move |p| (s, p))) {
        for &[a, b] in &schedule[(step + place) % schedule.len()] {
            times[a][b].after_move |= 1 << step;
            times[a][b].throughout |= Steps::from(place + 1 < switches) << step;
            times[b][a] = times[a][b];
        }
    }
    times
}

#[derive(Debug)]
pub(super) struct OpticalWiring {
    mesh: Mesh,
    every: Duration,
    dark: Duration,
    steps: usize,
    /// When each link is lit, indexed by the leaves at both ends.
    times: Vec<Vec<LitSteps>>,
}

impl OpticalWiring {
    /// The direct link, and each way over a third leaf whose links are at some time both lit: a
    /// leaf does not keep frames for a later circuit. Third leaves are tried from `first` on.
    fn ways(&self, from: usize, to: usize, first: usize) -> impl Iterator<Item = Vec<usize>> {
        let (leaves, lit) = (self.times.len(), |a: usize, b: usize| {
            self.times[a][b].after_move
        });
        let vias = (first..first + leaves).map(move |via| via % leaves);
        let vias = vias.filter(move |&via| lit(from, via) & lit(via, to) != 0);
        let direct = (lit(from, to) != 0).then(|| vec![from, to]);
        (direct.into_iter()).chain(vias.map(move |via| vec![from, via, to]))
    }

    fn check_reach(&self) -> Validation {
        let mut pairs = (0..self.times.len()).flat_map(|b| (0..b).map(move |a| (a, b)));
        match pairs.find(|&(a, b)| self.ways(a, b, 0).next().is_none()) {
            Some((a, b)) => refuse(
                "schedule",
                format_args!("never lights a path of one or two links from leaf{a} to leaf{b}"),
            ),
            None => Ok(()),
        }
    }
}

impl Wiring for OpticalWiring {
    fn size(&self) -> Size {
        self.mesh.size()
    }

    /// The most links that are lit at once.
    fn trunks(&self) -> usize {
        let ends = |step: usize| {
            let all = self.times.iter().flatten();
            all.filter(|lit| (lit.after_move >> step) & 1 == 1).count()
        };
        (0..self.steps).map(ends).max().unwrap_or(0) / 2
    }

    fn joins(&self, from: Node, to: Node) -> bool {
        self.mesh.joins(from, to)
    }

    fn next_hop(&self, at: Node, leaf: usize, choice: usize) -> Node {
        self.mesh.next_hop(at, leaf, choice)
    }

    fn paths(&self, from: usize, leaf: usize, limit: usize) -> Vec<Vec<Node>> {
        let ways = self.ways(self.size().leaf_of(from), leaf, from).take(limit);
        ways.map(|way| way.into_iter().map(Node::Leaf).collect())
            .collect()
    }

    fn longest_path(&self) -> usize {
        3
    }

    fn fan_out(&self) -> usize {
        self.mesh.fan_out()
    }

    fn dark_state(&self, link: LinkId, now: Duration) -> Option<(bool, Duration)> {
        let (Node::Leaf(from), Node::Leaf(to)) = (link.from, link.to) else {
            return None;
        };
        let (moves, lit) = (now.ps() / self.every.ps(), self.times[from][to]);
        let began = Duration(moves * self.every.ps());
        let (steps, lasts) = match moves > 0 && now < later(began, self.dark) {
            true => (lit.throughout, self.dark),
            false => (lit.after_move, self.every),
        };
        let is_dark = (steps >> (moves % self.steps as u64)) & 1 == 0;
        Some((is_dark, later(began, lasts)))
    }
}
