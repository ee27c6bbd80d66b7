//! PSNs that do not wrap, and the frames that showed them.

use std::time::Duration;

use mrc_wire::Psn;

use crate::FrameId;
use crate::packet::{FrameOrigin, Packet};

/// A PSN that does not wrap. Its low 24 bits are the PSN.
pub(super) type Seq = i64;

pub(super) fn psn(seq: Seq) -> Psn {
    Psn::new(seq as u32)
}

pub(super) const PSNS_PER_MPR: Seq = 128;

pub(super) const MAX_WINDOW: Seq = 255 * PSNS_PER_MPR;

/// A PSN, and the frame that showed it.
#[derive(Clone, Copy)]
pub(super) struct SeenPsn {
    pub seq: Seq,
    pub origin: FrameOrigin,
    pub time: Duration,
}

impl SeenPsn {
    pub fn new(seq: Seq, packet: &Packet) -> Self {
        Self {
            seq,
            origin: packet.origin,
            time: packet.time,
        }
    }

    pub fn frame(self) -> FrameId {
        self.origin.frame
    }

    /// Stores `self` in `highest` if its PSN is higher.
    pub fn keep_highest(self, highest: &mut Option<Self>) {
        if highest.is_none_or(|seen| seen.seq < self.seq) {
            *highest = Some(self);
        }
    }
}
