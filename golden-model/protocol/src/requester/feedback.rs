//! How a requester handles SACKs, ACKs and NACKs (MRC 7.4.4). Replies are sprayed, so any may
//! come late, twice or never.

use bitvec::prelude::*;
use mrc_registers::{CompletionStatus, NackVerdict, RequesterAction};
use mrc_wire::{Aeth, Bth, CcState, NackReason, Neth, PathMark, Psn, Seth, Syndrome};

use super::Requester;
use super::timers::count_up;
use crate::Time;
use crate::nscc::{Sample, Signal};
use crate::packet::pkeys_match;
use crate::path_scorer::{ProbeId, Score};
use crate::psn::PsnOrder;
use crate::trim_nack::{self, NackedPacket};

/// What a SACK or NACK did, and what it says of the network.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Handled<Verdict> {
    /// What the requester made of the SACK or NACK.
    pub verdict: Verdict,
    /// News of a path, for the path scorer.
    pub score: Option<Score>,
    /// News of congestion, for NSCC.
    pub sample: Option<Sample>,
}

impl Requester {
    /// Learns from a SACK what has arrived (MRC 7.4.4). Nothing that an earlier SACK said is ever
    /// taken back.
    pub fn handle_sack(
        &mut self,
        seth: &Seth,
        cc_state: &CcState,
        rtx: bool,
        now: Time,
    ) -> Handled<RequesterAction> {
        let lag = (self.flight.next_psn - 1).since(seth.cack_psn);
        if !self.is_ready() || lag > 2 * self.flight.capacity() {
            return Handled {
                verdict: RequesterAction::Ignored,
                score: None,
                sample: None,
            };
        }
        match seth.mpr {
            _ if !self.settings.dynamic_mpr => {}
            0 => self.due.report_mpr_zero |= !std::mem::replace(&mut self.mpr_zero_reported, true),
            // Only a SACK that moves `cack_psn` is surely newer than the last to set the MPR.
            mpr if seth.cack_psn.is_after(self.flight.cack_psn) => self.set_mpr(mpr),
            _ => {}
        }
        self.advance(seth.cack_psn, now);
        let base = seth.bitmap_base();
        let in_bitmap = seth
            .sack_bitmap
            .view_bits::<Lsb0>()
            .iter_ones()
            .map(|bit| base + bit as u32);
        for psn in in_bitmap.chain(seth.ack_psn()) {
            self.flight.mark_sacked(psn);
        }
        self.learn_from_sack(seth, rtx, now);
        let rcvd_units = self.flight.count_received(cc_state.rcvd_bytes());
        Handled {
            verdict: RequesterAction::Sack,
            score: self.score(seth, rtx),
            sample: self.sack_sample((seth, cc_state), rtx, rcvd_units, now),
        }
    }

    /// Learns from an ACK that the messages up to `bth.psn` succeeded, or from a NAK that one
    /// failed.
    pub fn handle_ack(&mut self, bth: &Bth, aeth: Aeth, now: Time) -> RequesterAction {
        if !self.is_ready() || !pkeys_match(self.settings.pkey, bth.pkey) {
            return RequesterAction::Ignored;
        }
        let status = match aeth.syndrome() {
            syndrome
                if syndrome.is_ack()
                    && bth.psn.is_between(self.acked_psn, self.flight.next_psn) =>
            {
                self.acked_psn = bth.psn;
                self.advance(self.acked_psn, now);
                self.timers.acknowledge();
                self.due.retire = true;
                return RequesterAction::Ack;
            }
            Syndrome::NAK_INVALID_REQUEST => CompletionStatus::RemInvReqErr,
            Syndrome::NAK_REMOTE_ACCESS => CompletionStatus::RemAccessErr,
            Syndrome::NAK_REMOTE_OPERATION => CompletionStatus::RemOpErr,
            _ => return RequesterAction::Ignored,
        };
        self.handle_nak(bth.psn, status)
    }

    /// Fails the QP on a NAK. Unlike in RC, packets arrive out of order, so the NAK acknowledges
    /// earlier packets only if all are known to have arrived (MRC 6.3.5, A-10).
    fn handle_nak(&mut self, psn: Psn, status: CompletionStatus) -> RequesterAction {
        // A NAK may carry the peer's cumulative PSN, not the bad packet's (MRC table 7-6).
        let bad = if psn == self.acked_psn { psn + 1 } else { psn };
        if !bad.is_between(self.acked_psn, self.flight.next_psn) {
            return RequesterAction::Ignored;
        }
        if (bad - 1).is_after(self.flight.cack_psn) {
            self.fail(status, Some(self.flight.record(bad).message));
        } else {
            self.acked_psn = bad - 1;
            self.fail(status, None);
        }
        RequesterAction::Nak
    }

    /// Queues for a resend the one packet that a NACK names (MRC 7.4.4, NACK-5). Returns `None`
    /// outside RTS.
    pub fn handle_nack(
        &mut self,
        neth: &Neth,
        rtx: bool,
        now: Time,
    ) -> Option<Handled<NackVerdict>> {
        if !self.is_ready() {
            return None;
        }
        let psn = neth.nack_psn;
        let record = *self.flight.record(psn);
        let is_in_flight =
            self.flight.is_outstanding(psn) && self.flight.is_awaited(psn) && !record.staged;
        let nacked = NackedPacket {
            unacknowledged: psn.is_between(self.acked_psn, self.flight.next_psn),
            in_flight: is_in_flight.then_some(&record),
            retries_exhausted: self.settings.retry.is_exhausted(record.retries),
        };
        let verdict = trim_nack::judge(neth, rtx, &nacked);
        match verdict {
            NackVerdict::Fatal => self.fail(CompletionStatus::RemOpErr, None),
            NackVerdict::GaveUp => self.fail(CompletionStatus::RetryExcErr, None),
            NackVerdict::Trimmed | NackVerdict::TrimmedLasthop | NackVerdict::Retry => {
                let record = self.flight.record_mut(psn);
                count_up(&mut record.retries);
                record.timeouts = 0;
                self.flight.queue_resend(psn);
            }
            _ => {}
        }
        // Every path ends at the last hop, so a trim there is no fault of this path.
        let score = (verdict == NackVerdict::Trimmed).then_some(Score::Trimmed(record.ev));
        let signal = match verdict {
            NackVerdict::Trimmed | NackVerdict::TrimmedLasthop => {
                Some(Signal::Trim(record.nominal_pktsize))
            }
            // The responder dropped the packet because too many came.
            NackVerdict::Retry if neth.nack_reason == NackReason::NO_PKT_BUFFER => {
                Some(Signal::Loss(record.nominal_pktsize))
            }
            NackVerdict::Retry => Some(Signal::Nack),
            _ => None,
        };
        let sample = signal.and_then(|signal| self.nack_sample(signal, neth, rtx, now));
        Some(Handled {
            verdict,
            score,
            sample,
        })
    }

    /// What a SACK says of a path. A late SACK may answer an earlier transmission on another path,
    /// and then gives `None`.
    fn score(&self, seth: &Seth, rtx: bool) -> Option<Score> {
        if let Some(id) = seth.probe_id() {
            return Some(Score::ProbeReply(ProbeId(id), seth.entropy, seth.m()));
        }
        let record = self
            .flight
            .record(seth.ack_psn().filter(|&psn| self.flight.is_recorded(psn))?);
        match seth.m() {
            _ if !record.is_answered_by(rtx, seth.entropy) => None,
            PathMark::None => Some(Score::Clean(record.ev)),
            PathMark::SkipOnce => Some(Score::Marked(record.ev)),
            PathMark::AlwaysSkip => Some(Score::Lost(record.ev)),
            PathMark::Reserved => None,
        }
    }
}
