//! How one plane's switches are joined. Every plane is a copy of the same graph.
//!
//! A new topology is a variant of [`Topology`] whose `build` lists its links for
//! [`Mesh::new`](mesh::Mesh::new), as [`RandomGraph`]'s does. One that picks its own paths or is
//! too large to list implements [`Wiring`], as [`DragonflyPlus`] and [`Clos`] do.

mod build;
mod clos;
mod dragonfly;
mod graph;
mod mesh;
mod optical;
mod pair;
mod rails;
mod random;
mod wiring;

pub use clos::Clos;
pub use dragonfly::DragonflyPlus;
pub use graph::Graph;
pub use optical::OpticalCircuits;
pub use rails::RailOptimised;
pub use random::RandomGraph;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use wiring::Inventory;
pub(crate) use wiring::{Cable, Wiring};

/// How the switches of each plane are joined.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Topology {
    /// Two NICs, joined in each plane by `paths` paths.
    #[default]
    Pair,
    /// Two tiers: every leaf is joined to every spine.
    Clos(Clos),
    /// Any graph, given by its links.
    Graph(Graph),
    /// A Clos in which each NIC of a server is on the leaf of its rail.
    RailOptimised(RailOptimised),
    /// Groups, each a Clos, joined by a few global links.
    DragonflyPlus(DragonflyPlus),
    /// Leaves joined at random, each to the same number of others.
    RandomGraph(RandomGraph),
    /// Leaves joined by circuits that move on a schedule.
    OpticalCircuits(OpticalCircuits),
}
