//! One QP's requester. This file has its packets and windows; the others add groups of checks.

mod delays;
mod feedback;
mod flight;
mod losses;
mod settings;

use mrc_model::ports::RequesterTrace;
use mrc_registers::{Code, RequesterAction, map};
use mrc_wire::{Headers, Psn};

use crate::arrivals::Feedback;
use crate::congestion::{Congestion, Sample};
use crate::paths::{PathContext, Paths};
use crate::registers::{Clock, PSNS_PER_MPR, Registers};
use crate::violation::{Checked, broken, require};
use delays::Delays;
use flight::{Flight, Packet, Phase};
use settings::Settings;

/// What a packet's nominal size adds to its UDP length (CC-1).
const NOMINAL_IP_BYTES: u32 = 40;

/// A step of the requester, and what it needs to know of the rest of the NIC.
pub(crate) struct Step<'a> {
    /// The tick in which the step began.
    pub now: u64,
    pub clock: Clock,
    /// The cycles since the requester, or a block that it can wait for, last traced a step.
    pub idle_cycles: u64,
    /// The slots that exist.
    pub slots: u64,
    /// At some time the NIC may have had no port.
    pub may_lack_ports: bool,
    pub paths: &'a mut Paths,
    pub at: PathContext<'a>,
}

pub(crate) struct Requester {
    settings: Settings,
    flight: Flight,
    /// The peer's PSN window.
    window: u32,
    /// The congestion window, if NSCC is off.
    fixed_cwnd: u32,
    /// `None` if NSCC is off.
    pub congestion: Option<Congestion>,
    /// The peer's latest `rcvd_bytes`.
    rcvd_bytes: u32,
    delays: Delays,
    /// The tick of the latest transmission or feedback.
    active_at: u64,
    /// The latest packet surely had an ack request.
    has_asked: bool,
    /// The resends that have yet to reach the sprayer.
    pub staged_resends: u32,
    /// It has taken a step that it takes only in RTS.
    pub has_started: bool,
    has_failed: bool,
    /// The PSN of sound feedback that it ignored, which is right only if it has left RTS.
    ignored: Option<Psn>,
}

impl Requester {
    pub fn new(registers: &Registers, max_window: usize, now: u64) -> Self {
        let settings = Settings::new(registers);
        let has_nscc = registers.is_set(map::QP_NSCC);
        Self {
            flight: Flight::new(Psn::new(registers.get(map::QP_SQ_PSN)), max_window as u32),
            window: PSNS_PER_MPR * registers.get(map::QP_MPR),
            fixed_cwnd: registers.get(map::QP_CWND),
            congestion: has_nscc.then(|| Congestion::new(registers, settings.mtu, now)),
            rcvd_bytes: 0,
            delays: Delays::new(settings.wait(0)),
            active_at: now,
            has_asked: true,
            staged_resends: 0,
            has_started: false,
            has_failed: false,
            ignored: None,
            settings,
        }
    }

    /// Takes a traced step, with the feedback that it is for.
    pub fn step(
        &mut self,
        trace: &RequesterTrace,
        feedback: Option<&Feedback>,
        step: &mut Step<'_>,
    ) -> Checked {
        use RequesterAction::*;
        let psn = Psn::new(trace.psn);
        let action = match RequesterAction::from_code(trace.action) {
            None | Some(Posted | Refused | Completed | Ignored) => return Ok(()),
            Some(action) => action,
        };
        self.check_running()?;
        match (action, feedback) {
            (_, Some(feedback)) => self.take(action, feedback, trace.inflight, step)?,
            (New, _) => self.issue(psn, trace.inflight, step.at.cycle)?,
            (Resend, _) => self.resend(psn, trace.inflight, step.at.cycle)?,
            (Nudge, _) => require!(
                Resends,
                self.flight.is_above(psn, self.flight.acked),
                "resends PSN {psn} for an ACK that it is not owed"
            ),
            (Sent | PutBack, _) => self.settle(psn, action == Sent, step.now)?,
            (Timeout | FastLoss, _) => self.lose(psn, action == Timeout, step)?,
            (GaveUp, _) => self.give_up(psn, step)?,
            _ => {}
        }
        self.has_failed |= matches!(action, Nak | GaveUp | Failed);
        self.check_counts(trace)
    }

    fn check_running(&mut self) -> Checked {
        self.has_started = true;
        require!(Feedback, !self.has_failed, "goes on after it has failed");
        match self.ignored {
            Some(psn) => broken!(
                Feedback,
                "ignored sound feedback for PSN {psn}, and goes on"
            ),
            None => Ok(()),
        }
    }

    fn check_counts(&self, trace: &RequesterTrace) -> Checked {
        let Flight {
            cack,
            unreceived,
            queued,
            maybe_queued,
            ..
        } = self.flight;
        let (own, inflight) = (Psn::new(trace.cack), trace.inflight);
        require!(
            Feedback,
            own == cack,
            "has cumulative PSN {own}, and its feedback gives {cack}"
        );
        let most = unreceived.wrapping_sub(queued);
        require!(
            Windows,
            most.wrapping_sub(inflight) <= maybe_queued,
            "counts {} bytes in flight, and its packets and feedback give {}",
            inflight.cast_signed(),
            most.cast_signed()
        );
        Ok(())
    }

    /// The size of a new packet is taken on trust, until its frame leaves.
    fn issue(&mut self, psn: Psn, inflight: u32, cycle: u64) -> Checked {
        let Flight {
            next_psn,
            unreceived,
            queued,
            ..
        } = self.flight;
        require!(
            Windows,
            psn == next_psn,
            "issues PSN {psn} in place of {next_psn}"
        );
        require!(
            Resends,
            queued == 0,
            "issues PSN {psn} while a lost packet waits"
        );
        let size = inflight.wrapping_sub(unreceived);
        require!(
            Windows,
            size <= 2 * self.settings.mtu,
            "counts {} bytes in flight with PSN {psn}, and {} before it",
            inflight.cast_signed(),
            unreceived.cast_signed()
        );
        self.check_windows(psn, unreceived, cycle)?;
        let is_last_psn = psn.since(self.flight.cack) == self.window;
        self.has_asked = is_last_psn || !self.has_room(inflight, cycle);
        self.flight.issue(Packet {
            size,
            needs_ack_request: self.has_asked,
            ..Packet::default()
        });
        Ok(())
    }

    fn resend(&mut self, psn: Psn, inflight: u32, cycle: u64) -> Checked {
        let Some(packet) = self.flight.undelivered(psn) else {
            broken!(Resends, "resends PSN {psn}, which it knows to have arrived");
        };
        require!(
            Resends,
            matches!(packet.phase, Phase::Queued | Phase::MaybeQueued),
            "resends PSN {psn} with no NACK, timeout or sign of a loss"
        );
        self.check_windows(psn, inflight.wrapping_sub(packet.size), cycle)?;
        self.flight.set_phase(psn, Phase::Staged);
        self.has_asked = true;
        self.staged_resends += u32::from(packet.sends > 0);
        Ok(())
    }

    /// The greatest congestion window that the requester may hold.
    fn cwnd(&self, cycle: u64) -> u32 {
        (self.congestion.as_ref()).map_or(self.fixed_cwnd, |it| it.max_in_force(cycle))
    }

    fn has_room(&self, inflight: u32, cycle: u64) -> bool {
        inflight.wrapping_add(self.settings.mtu).cast_signed() <= self.cwnd(cycle).cast_signed()
    }

    /// The congestion window exempts the oldest packet, and one that must ask for a SACK.
    fn check_windows(&self, psn: Psn, inflight: u32, cycle: u64) -> Checked {
        let (ahead, window) = (psn.since(self.flight.cack), self.window);
        require!(
            Windows,
            ahead <= window,
            "sends PSN {psn}, {ahead} above the cumulative one, in a window of {window}"
        );
        require!(
            Windows,
            ahead == 1 || !self.has_asked || self.has_room(inflight, cycle),
            "sends PSN {psn} with {inflight} bytes in flight, in a congestion window of {}",
            self.cwnd(cycle)
        );
        Ok(())
    }

    /// Takes the sprayer's outcome for a packet.
    fn settle(&mut self, psn: Psn, is_sent: bool, now: u64) -> Checked {
        let is_outstanding = self.flight.is_outstanding(psn);
        let Some(packet) = self
            .flight
            .get_mut(psn)
            .filter(|it| it.phase == Phase::Staged)
        else {
            broken!(
                Resends,
                "has an outcome for PSN {psn}, which it had not staged"
            );
        };
        self.staged_resends -= u32::from(packet.sends > 0);
        if is_sent {
            (packet.sends, packet.sent_at, self.active_at) = (packet.sends + 1, now, now);
        }
        let phase = if is_sent || !is_outstanding {
            Phase::Sent
        } else {
            Phase::Queued
        };
        self.flight.set_phase(psn, phase);
        Ok(())
    }

    /// Takes a write that has left the TX port on an EV.
    pub fn left(&mut self, write: &Headers, ev: u8) -> Checked {
        let (bth, psn) = (&write.bth, write.bth.psn);
        let is_outstanding = self.flight.is_outstanding(psn);
        let Some(packet) = self.flight.get_mut(psn) else {
            return Ok(());
        };
        let (size, counted) = (u32::from(write.udp.length) + NOMINAL_IP_BYTES, packet.size);
        // A careless driver can give `QP_RTR` and `QP_RTS` different timestamp settings.
        require!(
            Windows,
            size == counted || bth.ts() != self.settings.has_timestamps,
            "counted {counted} bytes for PSN {psn}, whose nominal size is {size}"
        );
        require!(
            Resends,
            !is_outstanding || bth.rtx() == (packet.frames > 0),
            "has the wrong bth.rtx in transmission {} of PSN {psn}",
            packet.frames + 1
        );
        let may_be_last = packet.needs_ack_request || bth.rtx() || bth.opcode.is_last();
        require!(
            Windows,
            bth.ackreq() || !may_be_last,
            "sends PSN {psn}, which may be the last before a pause, with no ack request"
        );
        (packet.frames, packet.path) = (packet.frames + 1, (ev, write.udp.sport));
        Ok(())
    }

    fn sample(&mut self, sample: Sample) -> Checked {
        (self.congestion.as_mut()).map_or(Ok(()), |it| it.push(sample))
    }
}
