//! The protection domains of records that name none.

use std::collections::BTreeMap;

/// Keeps each peer address out of the regions that were registered for another.
#[derive(Default)]
pub(super) struct Domains {
    by_peer: BTreeMap<u128, u16>,
    /// The domain of the QP last connected, which a new region joins.
    pub latest: u16,
}

impl Domains {
    /// The first peer has domain 0. Others count down from the top, away from a user's numbers.
    pub fn of_peer(&mut self, address: u128) -> u16 {
        let next = (self.by_peer.len() as u16).wrapping_neg();
        *self.by_peer.entry(address).or_insert(next)
    }
}
