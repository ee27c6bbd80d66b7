//! Decides SACK-1 and SACK-3 from the order of replies, which needs no waiting.
//!
//! This project's NIC sends a SACK for each packet that calls for one, before that packet's ACK.
//! It leaves the SACK out only if a NAK is about to end the QP.

use super::Flow;
use super::seq::{SeenPsn, Seq, psn};
use super::state::MissingSack;
use crate::Rule::*;
use crate::scoreboard::{Scoreboard, require};

impl Flow {
    /// Notes a SACK that has left the responder.
    pub(super) fn note_sack_sent(&mut self, scoreboard: &mut Scoreboard, cack: Seq) {
        self.report_missing_sack(scoreboard);
        if self.pending.trigger.take().is_some() {
            scoreboard.held(Sack1.if_complete());
        }
        if self.pending.ack_request.is_some_and(|it| it.seq <= cack) {
            scoreboard.held(Sack3.if_complete());
        }
    }

    /// Looks for a missing SACK among the PSNs that an ACK newly covers, which start at `from`.
    pub(super) fn check_sacks_before_ack(
        &mut self,
        scoreboard: &mut Scoreboard,
        from: Seq,
        ack: SeenPsn,
    ) {
        self.report_missing_sack(scoreboard);
        if !scoreboard.is_ours() || scoreboard.have_paths_changed {
            return;
        }
        let sacked = self.sacked.map(|seen| seen.seq);
        let mut covered = self.history.range(from..=ack.seq);
        self.pending.missing_sack = covered.find_map(|(seq, entry)| {
            // Of several copies, the NIC may have had no room for the one that called for a SACK.
            let [only] = entry.transmissions[..] else {
                return None;
            };
            let is_trigger = only.has_ack_request() || only.rtx || only.is_marked;
            let is_uncovered = only.has_ack_request() && sacked < Some(seq);
            (is_uncovered || (is_trigger && !entry.has_drawn_sack)).then_some(MissingSack {
                seq,
                packet: only.frame,
                ack,
                is_uncovered,
            })
        });
    }

    /// Reports a missing SACK, now that another reply shows that the QP lives on.
    fn report_missing_sack(&mut self, scoreboard: &mut Scoreboard) {
        if let Some(missing) = (self.pending.missing_sack.take()).filter(|_| !self.has_failed) {
            missing.report(scoreboard);
        }
    }
}

impl MissingSack {
    pub(super) fn report(&self, scoreboard: &mut Scoreboard) {
        let current = std::mem::replace(&mut scoreboard.origin, self.ack.origin);
        if self.is_uncovered {
            require!(scoreboard, Sack3.if_complete() => false, [self.packet];
                "an ACK covers PSN {}, which has an ack request, before any SACK does", psn(self.seq));
        } else {
            require!(scoreboard, Sack1.ours().if_complete_or(false) => false, [self.packet];
                "PSN {} has an ack request, an ECN mark or bth.rtx, and drew no SACK", psn(self.seq));
        }
        scoreboard.origin = current;
    }
}
