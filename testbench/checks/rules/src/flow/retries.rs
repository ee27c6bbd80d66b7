//! Checks how long a requester waits before a resend, and how often it tries (MRC 7.4.2, 7.4.5).
//!
//! The timer and the retry counter may each be the packet's or the QP's, and any reply may
//! hint at a loss. So these checks rest on what holds under every such choice.

use std::time::Duration;

use super::Flow;
use super::history::SilentResends;
use super::seq::{SeenPsn, Seq, psn};
use crate::Rule::*;
use crate::packet::Packet;
use crate::scoreboard::{Scoreboard, require};

const RETRY_FOR_EVER: u8 = 25;
/// The longest that a frame waits behind others in this project's NIC once its timer runs.
const OUR_MAX_QUEUEING: Duration = Duration::from_micros(10);
/// An RC timer may take up to this many timeouts to expire.
const MAX_TIMER_SLOWNESS: u32 = 4;

impl Flow {
    /// The retries that a QP has; `None` if they are unknown or never run out.
    pub(super) fn retry_limit(&self) -> Option<u32> {
        let exponential = (self.settings.exponential_retries).filter(|&it| it < RETRY_FOR_EVER)?;
        Some(u32::from(self.settings.linear_retries?) + u32::from(exponential))
    }

    /// Checks a resend that no NACK of its own packet accounts for.
    pub(super) fn check_timer(&mut self, scoreboard: &mut Scoreboard, packet: &Packet, seq: Seq) {
        if let Some(timeout) = self.timeout() {
            self.check_timer_is_not_short(scoreboard, packet, seq, timeout);
            self.check_timer_is_not_long(scoreboard, packet, timeout);
            self.check_reorder_tolerance(scoreboard, packet, seq, timeout);
        }
    }

    /// While no reply comes, one resend may follow from earlier replies, and one from a QP's timer
    /// that was already running. Each of the others takes a whole timeout.
    fn check_timer_is_not_short(
        &mut self,
        scoreboard: &mut Scoreboard,
        packet: &Packet,
        seq: Seq,
        timeout: Duration,
    ) {
        let Some(entry) = self.history.get_mut(seq) else {
            return;
        };
        // A reply that fits no connection may have been for this one.
        let feedback = self.sending.feedback + scoreboard.frame_stats.counts.unmatched;
        let queueing = match scoreboard.is_ours() {
            true => OUR_MAX_QUEUEING,
            false => scoreboard.profile.checker_response_time(),
        };
        let silent = &mut entry.resends.get_or_insert_default().in_silence;
        let Some(run) = silent.as_mut().filter(|run| run.feedback == feedback) else {
            *silent = Some(SilentResends {
                first: SeenPsn::new(seq, packet),
                first_delay: scoreboard.held_back + queueing,
                count: 1,
                feedback,
            });
            return;
        };
        run.count = run.count.saturating_add(1);
        // A timer that counts coarse ticks may be a little short.
        let least = (timeout * 7 / 8).saturating_mul(run.count - 2);
        let (span, count) = (packet.time.saturating_sub(run.first.time), run.count);
        if least > run.first_delay {
            require!(scoreboard, Rto2.if_complete() => span >= least - run.first_delay, [run.first.frame()];
                "PSN {} is resent {count} times in {span:?} with no reply, and the timeout is {timeout:?}", psn(seq));
        }
    }

    /// Checks the first timeout of a declared QP. Later, a QP may wait for a path that it has taken
    /// for bad. A bench may not say when a NIC waits for a port, so this is only a warning, and this
    /// project's NIC, which a warning would fail, is left to the vectors.
    fn check_timer_is_not_long(
        &self,
        scoreboard: &mut Scoreboard,
        packet: &Packet,
        timeout: Duration,
    ) {
        let Some(quiet_since) = self.sending.latest_frame else {
            return;
        };
        // This resend is the only one so far, and there has been no NACK, mark or probe.
        let has_all_paths = self.sending.blamed_paths == 1
            && self.sending.probes == 0
            && !scoreboard.have_paths_changed
            && scoreboard.latest_endpoint_frame.is_none();
        if self.start.is_some() && has_all_paths && !scoreboard.is_ours() {
            let due = quiet_since + timeout * MAX_TIMER_SLOWNESS + scoreboard.held_back;
            require!(scoreboard, Rto2.ours().if_complete_or(false) => !scoreboard.has_had_time(due, packet.time);
                "the QP does nothing for {:?} before it resends PSN {}, and the timeout is {timeout:?}",
                packet.time.saturating_sub(quiet_since), packet.headers.bth.psn);
        }
    }

    /// Holds the first resend of a packet to the profile's `reorder_tolerance`.
    fn check_reorder_tolerance(
        &self,
        scoreboard: &mut Scoreboard,
        packet: &Packet,
        seq: Seq,
        timeout: Duration,
    ) {
        let (tolerance, state) = (scoreboard.profile.reorder_tolerance, &self.sending);
        let Some(entry) = self.history.get(seq).filter(|_| tolerance > 0) else {
            return;
        };
        // A QP's timer runs for its oldest packet.
        let oldest = self.acked.map_or(self.history.lowest(), |ack| ack.seq + 1);
        let armed = self.history.get(oldest.min(seq)).and_then(|it| it.sent_at);
        let waited = |armed| packet.time.saturating_sub(armed) + scoreboard.held_back;
        let is_before_timeout = armed.is_some_and(|armed| {
            waited(armed) + scoreboard.profile.checker_response_time() < timeout * 7 / 8
        });
        // A probe, or a path that is known to be bad, can show a loss that no order of PSNs does.
        let has_other_evidence = state.latest_path_news >= entry.sent_at
            || scoreboard.latest_endpoint_frame >= entry.sent_at
            || scoreboard.have_paths_changed;
        let overtaken_by = state.highest_arrival.map_or(0, |highest| highest - seq);
        let is_first_resend = entry.transmissions.len() == 2 && self.cumulative() < Some(seq);
        if is_first_resend && is_before_timeout && overtaken_by > 0 && !has_other_evidence {
            // A capture does not show a port going down, which is good cause for a resend.
            let check = Rto9.must_if(self.start.is_some()).if_complete_or(false);
            require!(scoreboard, check => overtaken_by > tolerance.into(), [entry.transmissions[0].frame];
                "PSN {} is resent before its timeout when it is overtaken by {overtaken_by}, \
                 and `reorder_tolerance` is {tolerance}", psn(seq));
        }
    }

    /// Checks a resend that a NACK asked for. Any SACK or ACK may clear the count of retries.
    pub(super) fn check_retry_after_nack(&mut self, scoreboard: &mut Scoreboard, nack: SeenPsn) {
        let (limit, replies) = (self.retry_limit(), self.sending.replies);
        let Some((entry, retries)) = self.history.get_mut(nack.seq).zip(limit) else {
            return;
        };
        let after_nacks = &mut entry.resends.get_or_insert_default().after_nacks;
        let earlier = if after_nacks.1 == replies {
            after_nacks.0
        } else {
            0
        };
        let count = earlier.saturating_add(1);
        *after_nacks = (count, replies);
        require!(scoreboard, Rto6.if_complete() => count <= retries + 1, [nack.frame()];
            "PSN {} is resent after each of {count} NACKs in a row, and {retries} retries and one fast resend are allowed",
            psn(nack.seq));
    }

    /// Checks that a write fails with Retry Counter Exceeded only once the retries can be used up.
    pub(super) fn check_giving_up(&self, scoreboard: &mut Scoreboard, wr_id: u64) {
        if let Some(exponential) = self.settings.exponential_retries {
            require!(scoreboard, Rto4 => exponential != RETRY_FOR_EVER;
                "write {wr_id} runs out of retries, and the QP is set to retry for ever");
        }
        let (Some(retries), Some(start), Some(evs)) =
            (self.retry_limit(), self.start, self.settings.evs)
        else {
            return;
        };
        // Every packet's timer may have expired at once, and each may count for the QP.
        let acked = self.acked.map_or(start - 1, |ack| ack.seq);
        let unacked = (start + self.host.psns - 1 - acked).max(0).cast_unsigned();
        let failures = self.sending.blamed_paths + self.sending.probes + unacked;
        // A timer also runs, with nothing to show for it, for a lost ACK or a QP with no path.
        let may_fail_unseen = self.sacked.is_some_and(|sack| sack.seq > acked)
            || self.pending.sent.is_none()
            || failures >= evs.into()
            || scoreboard.have_paths_changed
            || scoreboard.latest_endpoint_frame.is_some();
        if !may_fail_unseen {
            require!(scoreboard, Rto4.if_complete() => failures >= retries.into();
                "write {wr_id} runs out of retries after {failures} timeouts and NACKs at most, and the QP has {retries} retries");
        }
    }
}
