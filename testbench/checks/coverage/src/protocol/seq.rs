//! PSNs that do not wrap.

use mrc_wire::Psn;

/// A PSN that does not wrap. Its low 24 bits are the PSN.
pub type Seq = i64;

pub const PSNS_PER_MPR: Seq = 128;

/// The widest window that MRC allows. A PSN that is further off is of another connection.
pub const MAX_WINDOW: Seq = 255 * PSNS_PER_MPR;

/// The sequence number of `psn` that is nearest to `known`.
pub fn near(known: Seq, psn: Psn) -> Seq {
    known + Seq::from(psn.offset_from(Psn::new(known as u32)))
}

/// Whether the PSN wraps between the two.
pub fn wraps(one: Seq, other: Seq) -> bool {
    one >> 24 != other >> 24
}
