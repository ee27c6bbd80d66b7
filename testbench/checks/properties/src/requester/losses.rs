//! The requester takes a packet for lost only when its timer or later SACKs say so.

use mrc_wire::Psn;

use super::flight::{Packet, Phase};
use super::settings::FastLoss;
use super::{Requester, Step};
use crate::congestion::{RoundTrip, Sample, Signal};
use crate::paths::News;
use crate::violation::{Checked, broken, require};

/// A timer scan starts every 4 ticks, and one may be missed.
const SCAN_TICKS: u64 = 8;
/// Far more than the requester can wait for scores that leave no trace.
const MAX_SCORE_WAIT_CYCLES: u64 = 512;

impl Requester {
    /// Takes a timeout, or a loss inferred from SACKs.
    pub(super) fn lose(&mut self, psn: Psn, is_timeout: bool, step: &mut Step<'_>) -> Checked {
        let Some(packet) = self.flight.awaited(psn) else {
            broken!(
                Resends,
                "takes PSN {psn} for lost, which has arrived or is not in flight"
            );
        };
        if is_timeout {
            require!(
                Resends,
                !self.settings.is_exhausted(packet.retries),
                "retries PSN {psn} with all its {} retries used",
                packet.retries
            );
            self.check_expired(psn, &packet, step)?;
        } else {
            self.check_overtaken(psn, &packet, step.now)?;
        }
        self.check_prompt(psn, &packet, step)?;
        if let Some(packet) = self.flight.get_mut(psn).filter(|_| is_timeout) {
            (packet.retries, packet.timeouts) = (packet.retries + 1, packet.timeouts + 1);
        }
        self.flight.set_phase(psn, Phase::Queued);
        step.paths.hear(News::Loss, packet.ev(), step.at);
        let signal = Signal::Loss(packet.size.into());
        self.sample(Sample {
            signal,
            rtt: RoundTrip::None,
        })
    }

    /// The QP's own timer ends it too, while it waits for an ACK or for a path.
    pub(super) fn give_up(&self, psn: Psn, step: &Step<'_>) -> Checked {
        let Some(retries) = self.settings.retries else {
            broken!(
                Resends,
                "gives up on PSN {psn}, and is set to retry for ever"
            );
        };
        let is_ack_owed =
            self.flight.is_above(psn, self.flight.acked) && !self.flight.is_outstanding(psn);
        if is_ack_owed || step.may_lack_ports || step.paths.has_had_none {
            return Ok(());
        }
        match self.flight.awaited(psn).filter(|it| it.retries >= retries) {
            Some(packet) => self.check_expired(psn, &packet, step),
            None => broken!(
                Resends,
                "gives up on PSN {psn} before its {retries} retries are used"
            ),
        }
    }

    fn check_expired(&self, psn: Psn, packet: &Packet, step: &Step<'_>) -> Checked {
        let (age, wait) = (
            step.now - packet.sent_at,
            self.settings.wait(packet.timeouts),
        );
        require!(
            Timers,
            age > wait,
            "times PSN {psn} out after {age} ticks, and should wait {wait}"
        );
        Ok(())
    }

    /// SACKs may cause one resend of a packet, and none of a packet that is only late (RTO-9).
    fn check_overtaken(&self, psn: Psn, packet: &Packet, now: u64) -> Checked {
        require!(
            Resends,
            packet.sends == 1 && !packet.is_sacked,
            "infers the loss of PSN {psn}, which it has resent or has had a SACK for"
        );
        let (min_age, min_gap) = match self.settings.fast_loss {
            FastLoss::Off => broken!(Resends, "infers the loss of PSN {psn}, and is set not to"),
            FastLoss::Learnt => (self.delays.slowest(), 1),
            FastLoss::Fixed { age, gap } => (age, gap),
        };
        let (age, gap) = (
            now - packet.sent_at,
            self.flight.max_sacked.offset_from(psn),
        );
        require!(
            Resends,
            age > min_age && gap >= min_gap,
            "takes PSN {psn} for lost when it is {age} ticks old and overtaken by {gap}, and may be only late"
        );
        Ok(())
    }

    /// A busy requester may come to a timer late, so only the time for which it was idle counts.
    fn check_prompt(&self, psn: Psn, packet: &Packet, step: &Step<'_>) -> Checked {
        let (settings, flight) = (&self.settings, &self.flight);
        let expiry = packet.sent_at + settings.wait(packet.timeouts);
        let mut due = expiry.max(self.active_at + settings.wait(0));
        if let FastLoss::Fixed { age, gap } = settings.fast_loss
            && packet.sends == 1
            && !packet.is_sacked
            && flight.max_sacked.offset_from(psn) >= gap
        {
            due = due.min(self.active_at + age + age / 4);
        }
        let cycles_per_tick = step.clock.cycles_per_tick;
        let late =
            (step.now.saturating_sub(due + SCAN_TICKS) * cycles_per_tick).min(step.idle_cycles);
        // A scan of every packet may have just begun, in turn with those of the other QPs.
        let scan_steps = 2 * u64::from(flight.next_psn.since(flight.cack) + 8);
        let scans = scan_steps * (12 + 3 * step.slots);
        require!(
            Timers,
            late <= MAX_SCORE_WAIT_CYCLES + scans,
            "finds PSN {psn} lost {} ticks after that was due, and was idle",
            step.now - due
        );
        Ok(())
    }
}
