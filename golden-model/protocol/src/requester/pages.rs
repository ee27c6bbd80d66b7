//! A QP's share of the packet records that all the QPs of a NIC draw on.
//!
//! Records come in pages, of one for each of 32 aligned PSNs. A QP can always have one page. It may
//! take more only while the pool has more free than the QP holds, so greedy QPs level out.

use super::{Pool, Requester};
use crate::psn::PAGE;

/// The pages that steps under way may already have taken.
const MARGIN: u32 = 6;

impl Requester {
    /// Tells the QP how full the pool is, for the calls that follow.
    pub fn see_pool(&mut self, pool: Pool) {
        self.pool = pool;
    }

    /// The pages of records that the QP holds. They outlast a reset.
    pub fn pages(&self) -> u32 {
        self.flight.pages
    }

    /// Whether QPs should hold no more than they need.
    pub(super) fn pool_is_short(&self) -> bool {
        self.pool.free < self.pool.size / 2 || self.pool.free < self.flight.pages + MARGIN
    }

    /// Whether the QP may take a page. One whose peer has gone silent leaves what is scarce to others.
    pub(super) fn may_take_page(&self) -> bool {
        let (pages, is_silent) = (self.flight.pages, self.timed_out);
        pages == 0 || self.pool.free >= pages + MARGIN && !(is_silent && self.pool_is_short())
    }

    /// Whether the QP should give back its oldest page. While pages are plentiful it keeps a whole
    /// window's, since late SACKs still tell of their packets' paths.
    pub(super) fn has_page_to_release(&self) -> bool {
        let flight = &self.flight;
        if !self.is_ready() {
            return flight.pages > 0;
        }
        let is_unwanted = self.pool_is_short() || flight.pages > flight.capacity() / PAGE + 1;
        is_unwanted && !flight.is_resending() && flight.pages > flight.pages_in_use()
    }
}
