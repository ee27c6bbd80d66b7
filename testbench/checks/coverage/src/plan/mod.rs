//! The coverage plan. [`protocol`] has the bins that need no pins, and [`nic`] the rest.

mod axis;
mod group;
pub mod nic;
pub mod protocol;

pub use axis::{Axis, Point};
pub use group::{Definition, Feature, Part, matches};

/// Every group of both parts.
pub fn definitions() -> impl Iterator<Item = &'static Definition> {
    protocol::Group::ALL.iter().chain(nic::Group::ALL)
}
