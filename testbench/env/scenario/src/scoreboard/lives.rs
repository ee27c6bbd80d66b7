//! One direction of a connection, across the resets of its QPs.

use super::lane::Lane;

/// The ways in which a NIC reaches its host. Each keeps its order, whatever the others do.
#[derive(Clone, Copy)]
pub(super) enum Route {
    Sends,
    Receives,
    Writes,
}

/// What a NIC had finished before a reset may reach the host after it. But it comes before
/// anything newer on its route, so an old frame that a new QP takes in is still caught.
#[derive(Default)]
pub(super) struct Lives {
    former: Vec<Lane>,
    pub present: Lane,
    /// For each route, the oldest life that it may still speak of.
    oldest: [usize; 3],
}

impl Lives {
    pub fn start_afresh(&mut self) {
        self.former.push(std::mem::take(&mut self.present));
    }

    /// The former life that `owns` what has come by `route`, or else the present one. True if it is
    /// the present one.
    pub fn find(&mut self, route: Route, owns: impl Fn(&Lane) -> bool) -> (&mut Lane, bool) {
        let (oldest, lives) = (&mut self.oldest[route as usize], self.former.len());
        *oldest = (*oldest..lives)
            .find(|&life| owns(&self.former[life]))
            .unwrap_or(lives);
        match self.former.get_mut(*oldest) {
            Some(lane) => (lane, false),
            None => (&mut self.present, true),
        }
    }
}
