//! The requester acts on each SACK, ACK and NACK that is for a packet in flight, and on no other.

use mrc_registers::{Code, NackVerdict, RequesterAction};
use mrc_wire::{CcState, Entropy, NackReason, Neth, PathMark, Psn, Seth, Syndrome, Transport};

use super::flight::Phase;
use super::{Requester, Step};
use crate::arrivals::{Feedback, pkeys_match};
use crate::congestion::{RoundTrip, Sack, Sample, Signal};
use crate::paths::News;
use crate::registers::PSNS_PER_MPR;
use crate::violation::{Checked, broken, require};

/// `rcvd_bytes` counts units of this many bytes, in 24 bits.
const RCVD_UNIT: u32 = 256;
const RCVD_MODULUS: u32 = 1 << 24;
/// A longer round trip, in ticks, cannot be told from a timestamp that lies ahead.
const MAX_ROUND_TRIP: u64 = 32767;

/// What a SACK or NACK returns of the packet that drew it.
#[derive(Clone, Copy)]
struct Echo {
    psn: Psn,
    rtx: bool,
    entropy: Entropy,
    timestamp: u16,
}

impl Requester {
    /// What a SACK or an ACK calls for in RTS. A NACK calls for nothing on this port.
    fn action_for(&self, Feedback { bth, transport, .. }: &Feedback) -> Option<RequesterAction> {
        let flight = &self.flight;
        let is_open = |psn| flight.is_above(psn, flight.acked);
        let syndrome = match transport {
            Transport::Sack(seth, _) => {
                let is_near = (flight.next_psn - 1).since(seth.cack_psn) <= 2 * flight.capacity;
                return Some(if is_near {
                    RequesterAction::Sack
                } else {
                    RequesterAction::Ignored
                });
            }
            Transport::Ack(aeth) => {
                Some(aeth.syndrome()).filter(|_| pkeys_match(self.settings.pkey, bth.pkey))
            }
            _ => return None,
        };
        // A NAK may name the peer's cumulative PSN, not the bad packet.
        let refused = bth.psn + u32::from(bth.psn == flight.acked);
        Some(match syndrome {
            Some(syndrome) if syndrome.is_ack() && is_open(bth.psn) => RequesterAction::Ack,
            Some(
                Syndrome::NAK_INVALID_REQUEST
                | Syndrome::NAK_REMOTE_ACCESS
                | Syndrome::NAK_REMOTE_OPERATION,
            ) if is_open(refused) => RequesterAction::Nak,
            _ => RequesterAction::Ignored,
        })
    }

    /// Notes feedback that was ignored, though it came once the QP was in RTS.
    pub fn ignore(&mut self, feedback: &Feedback) {
        if self.action_for(feedback) != Some(RequesterAction::Ignored) {
            self.ignored.get_or_insert(feedback.bth.psn);
        }
    }

    pub(super) fn take(
        &mut self,
        action: RequesterAction,
        feedback: &Feedback,
        inflight: u32,
        step: &mut Step<'_>,
    ) -> Checked {
        let (bth, flight) = (&feedback.bth, &self.flight);
        require!(
            Feedback,
            self.action_for(feedback) == Some(action),
            "takes a {} for PSN {} as {}, with ACKs up to {} and PSN {} to send next",
            bth.opcode,
            bth.psn,
            action.name(),
            flight.acked,
            flight.next_psn
        );
        self.active_at = step.now;
        match &feedback.transport {
            Transport::Sack(seth, state) => {
                return self.take_sack(seth, state, bth.rtx(), inflight, step);
            }
            _ if action == RequesterAction::Ack => {
                self.flight.advance(bth.psn);
                self.flight.acked = bth.psn;
            }
            _ => {}
        }
        Ok(())
    }

    fn take_sack(
        &mut self,
        seth: &Seth,
        state: &CcState,
        rtx: bool,
        inflight: u32,
        step: &mut Step<'_>,
    ) -> Checked {
        let rtt = match seth.ack_psn() {
            Some(psn) => {
                let (entropy, timestamp) = (seth.entropy, state.tx_timestamp);
                let echo = Echo {
                    psn,
                    rtx,
                    entropy,
                    timestamp,
                };
                self.take_trigger(echo, seth.m(), step);
                self.round_trip(echo, step.now)
            }
            None => {
                if matches!(seth.m(), PathMark::None | PathMark::SkipOnce) {
                    (step.paths).hear_probe_reply(seth.ack_psn_offset as u8, seth.entropy, step.at);
                }
                RoundTrip::None
            }
        };
        let flight = &mut self.flight;
        if self.settings.has_dynamic_mpr && seth.mpr != 0 && flight.is_outstanding(seth.cack_psn) {
            self.window = (PSNS_PER_MPR * u32::from(seth.mpr)).min(flight.capacity);
        }
        flight.advance(seth.cack_psn);
        let mut bits = seth.sack_bitmap;
        while bits != 0 {
            flight.report(seth.bitmap_base() + bits.trailing_zeros());
            bits &= bits - 1;
        }
        if let Some(trigger) = seth.ack_psn() {
            flight.report(trigger);
        }

        // A count that another has overtaken frees nothing (CC-3).
        let rise = state.rcvd_bytes().wrapping_sub(self.rcvd_bytes) % RCVD_MODULUS;
        let rise = if rise < RCVD_MODULUS / 2 { rise } else { 0 };
        self.rcvd_bytes = (self.rcvd_bytes + rise) % RCVD_MODULUS;
        flight.unreceived = flight.unreceived.wrapping_sub(RCVD_UNIT * rise);
        let signal = Signal::Sack(Sack {
            bytes: (RCVD_UNIT * rise.min(u16::MAX.into())).into(),
            inflight: inflight.cast_signed().clamp(0, (1 << 24) - 1) as u64,
            is_marked: seth.m() == PathMark::SkipOnce && !seth.pr(),
            penalty: state.rcv_cwnd_pen().into(),
            restores: state.restore_cwnd(),
        });
        self.sample(Sample { signal, rtt })
    }

    /// Notes what a SACK says of its trigger's path. The NIC may have given up the record of a
    /// packet that is no longer outstanding.
    fn take_trigger(&mut self, echo: Echo, mark: PathMark, step: &mut Step<'_>) {
        let Some(packet) = self.flight.get(echo.psn) else {
            return;
        };
        let is_answered = packet.is_answered_by(echo.rtx, echo.entropy);
        if is_answered == Some(false) {
            return;
        }
        let is_sure = is_answered.is_some() && self.flight.is_outstanding(echo.psn);
        if packet.sends <= 2 {
            self.delays.measure(step.now - packet.sent_at, is_sure);
        }
        let ev = packet.ev().filter(|_| is_sure);
        match mark {
            PathMark::SkipOnce => step.paths.hear(News::Congestion, ev, step.at),
            PathMark::AlwaysSkip => step.paths.hear(News::Loss, ev, step.at),
            _ => {}
        }
    }

    /// The round trip that NSCC may take from feedback (CC-6).
    fn round_trip(&self, echo: Echo, now: u64) -> RoundTrip {
        let (ticks, is_sure) = match self.flight.get(echo.psn) {
            _ if self.settings.has_timestamps => {
                ((now as u16).wrapping_sub(echo.timestamp).into(), true)
            }
            Some(packet) if packet.sends <= 2 => {
                let is_answered = packet.is_answered_by(echo.rtx, echo.entropy);
                if is_answered == Some(false) {
                    return RoundTrip::None;
                }
                let service =
                    u64::from(self.settings.has_peer_service_time) * u64::from(echo.timestamp);
                let is_sure = is_answered.is_some() && self.flight.is_outstanding(echo.psn);
                ((now - packet.sent_at).wrapping_sub(service), is_sure)
            }
            _ => return RoundTrip::None,
        };
        match ticks {
            1..=MAX_ROUND_TRIP if is_sure => RoundTrip::Sure(ticks),
            1..=MAX_ROUND_TRIP => RoundTrip::Perhaps(ticks),
            _ => RoundTrip::None,
        }
    }

    /// The verdict that a NACK calls for, and whether it may be stale instead.
    fn verdict_for(&self, neth: &Neth, rtx: bool) -> (NackVerdict, bool) {
        let (flight, psn) = (&self.flight, neth.nack_psn);
        let verdict = match neth.nack_reason {
            reason if reason.name().is_none() => return (NackVerdict::Reserved, false),
            NackReason::UNEXP_EVENT if flight.is_above(psn, flight.acked) => {
                return (NackVerdict::Fatal, false);
            }
            NackReason::UNEXP_EVENT => return (NackVerdict::Stale, false),
            NackReason::TRIMMED => NackVerdict::Trimmed,
            NackReason::TRIMMED_LASTHOP => NackVerdict::TrimmedLasthop,
            _ => NackVerdict::Retry,
        };
        let in_flight = flight.awaited(psn);
        let is_answered = in_flight.map_or(Some(false), |it| it.is_answered_by(rtx, neth.entropy));
        let Some(packet) = in_flight.filter(|_| is_answered != Some(false)) else {
            return (NackVerdict::Stale, false);
        };
        let may_be_stale = is_answered.is_none() || packet.phase != Phase::Sent;
        match self.settings.is_exhausted(packet.retries) {
            true => (NackVerdict::GaveUp, may_be_stale),
            false => (verdict, may_be_stale),
        }
    }

    pub fn take_nack(
        &mut self,
        verdict: NackVerdict,
        feedback: &Feedback,
        step: &mut Step<'_>,
    ) -> Checked {
        use NackVerdict::*;
        self.check_running()?;
        let (Transport::Nack(neth), rtx) = (&feedback.transport, feedback.bth.rtx()) else {
            broken!(Feedback, "takes a {} for a NACK", feedback.bth.opcode);
        };
        let (psn, reason) = (neth.nack_psn, neth.nack_reason);
        let (due, may_be_stale) = self.verdict_for(neth, rtx);
        require!(
            Feedback,
            verdict == due || (verdict == Stale && may_be_stale),
            "judges a {reason} NACK for PSN {psn} {}, not {}",
            verdict.name(),
            due.name()
        );
        self.has_failed |= matches!(verdict, Fatal | GaveUp);
        let (Trimmed | TrimmedLasthop | Retry, Some(packet)) = (verdict, self.flight.get_mut(psn))
        else {
            return Ok(());
        };
        (packet.retries, packet.timeouts) = (packet.retries + 1, 0);
        if verdict == Trimmed {
            step.paths.hear(News::Congestion, packet.ev(), step.at);
        }
        let signal = match verdict {
            Trimmed | TrimmedLasthop => Signal::Trim(packet.size.into()),
            _ if reason == NackReason::NO_PKT_BUFFER => Signal::Loss(packet.size.into()),
            _ => Signal::Nack,
        };
        self.flight.set_phase(psn, Phase::Queued);
        let (entropy, timestamp) = (neth.entropy, neth.tx_timestamp);
        let rtt = match timestamp {
            // The stub may have lost its TSETH.
            0 if self.settings.has_timestamps => RoundTrip::None,
            _ => self.round_trip(
                Echo {
                    psn,
                    rtx,
                    entropy,
                    timestamp,
                },
                step.now,
            ),
        };
        self.sample(Sample { signal, rtt })
    }
}
