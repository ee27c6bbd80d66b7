//! Tells when a NIC has come to rest.

use super::Cycle;

/// Whatever acts says when the last of its effects will show. If that cycle passes and nothing has
/// acted, every block is waiting for another, and only an input or a tick can move any of them.
#[derive(Clone, Debug, Default)]
pub struct Motion {
    last: Cycle,
}

impl Motion {
    /// Something has acted, and `cycle` is the first that sees all its effects.
    #[inline]
    pub fn until(&mut self, cycle: Cycle) {
        self.last = self.last.max(cycle);
    }

    #[inline]
    pub fn is_still(&self, cycle: Cycle) -> bool {
        self.last < cycle
    }
}
