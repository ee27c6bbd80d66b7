//! How full the pool of packet records is.

/// The pages that a NIC's QPs share, beyond the first of each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pool {
    /// How many pages there are.
    pub size: u32,
    /// How many pages no QP holds.
    pub free: u32,
}

impl Pool {
    /// A pool that never runs short.
    pub const BOUNDLESS: Self = Self {
        size: 0,
        free: u32::MAX,
    };
}
