//! Counters for the cells of one part of the plan.

use std::marker::PhantomData;

use crate::plan::{Part, Point};

/// A hit count for each cell of each group of `G`.
pub struct Bins<G> {
    counts: Vec<u64>,
    /// Where each group's cells begin in `counts`.
    starts: Vec<usize>,
    part: PhantomData<G>,
}

impl<G: Part> Default for Bins<G> {
    fn default() -> Self {
        let (mut starts, mut cells) = (Vec::new(), 0);
        for group in G::ALL {
            starts.push(cells);
            cells += group.cells();
        }
        Self {
            counts: vec![0; cells],
            starts,
            part: PhantomData,
        }
    }
}

impl<G: Part> Bins<G> {
    #[inline]
    pub fn hit(&mut self, group: G, point: impl Point) {
        if let Some(cell) = point.cell(G::ALL[group.index()].axes) {
            self.counts[self.starts[group.index()] + cell] += 1;
        }
    }

    /// Hits each of these points whose condition holds.
    #[inline]
    pub fn each<P: Point, const N: usize>(&mut self, group: G, points: [(P, bool); N]) {
        for (point, holds) in points {
            if holds {
                self.hit(group, point);
            }
        }
    }

    /// The counts, group after group.
    pub fn counts(&self) -> &[u64] {
        &self.counts
    }
}
