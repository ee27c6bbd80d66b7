//! What is remembered of a flow's progress.

use std::time::Duration;

use mrc_wire::{EntropyOrder, NackReason, Syndrome};

use super::seq::SeenPsn;
use crate::packet::Addressing;

/// The latest frame of each kind in a flow, and what its replies have shown.
#[derive(Clone, Copy, Default)]
pub(crate) struct Evidence {
    pub write: Option<Addressing>,
    pub stub: Option<Addressing>,
    pub probe: Option<Addressing>,
    /// The `spdcid` and `dpdcid` of the latest probe.
    pub probe_pdcids: Option<[u16; 2]>,
    /// The latest SACK or NACK.
    pub feedback: Option<Addressing>,
    pub ack: Option<Addressing>,
    pub has_probe_reply: bool,
    pub nack_reason: Option<NackReason>,
    /// The order in which the responder returns the halves of an entropy word.
    pub entropy_order: Option<EntropyOrder>,
}

/// The resends of one packet in one period without progress.
#[derive(Clone, Copy, Default)]
pub(super) struct Tries {
    pub period: u64,
    pub unprompted: u32,
    pub after_nack: u32,
    /// The time from the start of the period to the latest resend.
    pub waited: Duration,
}

impl Tries {
    pub fn total(self) -> u32 {
        self.unprompted + self.after_nack
    }
}

/// A flow makes progress when a cumulative PSN rises, or when it gets work after being idle.
#[derive(Clone, Default)]
pub(super) struct Progress {
    /// The number of the current period without progress, and when it began.
    pub period: u64,
    pub since: Duration,
    /// The probes and the replies in this period.
    pub probes: u64,
    pub replies: u64,
    /// The packet that was resent most often in this period, unless a new one has left since.
    pub most_tried: Option<(SeenPsn, Tries)>,
    /// The longest that the requester has waited before a period's first resend.
    pub longest_wait: Duration,
    pub has_resent_lowest: bool,
    /// A new packet left after the lowest was resent.
    pub has_moved_on: bool,
    pub has_sacked_a_write: bool,
    /// The latest cumulative PSN, and whether any has lain among the PSNs sent.
    pub cumulative: Option<SeenPsn>,
    pub has_agreed_on_psns: bool,
    /// The first reply that ended the QP, with its syndrome if it is a NAK.
    pub refusal: Option<(SeenPsn, Option<Syndrome>)>,
    pub evidence: Evidence,
}

impl Progress {
    pub fn restart(&mut self, now: Duration) {
        self.period += 1;
        (self.since, self.probes, self.replies, self.most_tried) = (now, 0, 0, None);
    }

    pub fn note_cumulative(&mut self, seen: SeenPsn, fits: bool) {
        self.cumulative = Some(seen);
        self.has_agreed_on_psns |= fits;
    }
}
