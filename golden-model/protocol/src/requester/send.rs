//! Which packet goes next, and what became of it on its way to the wire.

use mrc_registers::{CompletionStatus, RequesterAction};
use mrc_wire::Psn;

use super::Requester;
use super::message::nominal_size;
use crate::packet::Data;
use crate::psn::PsnOrder;
use crate::{Ev, Ticks, Time};

/// The result of a turn to send.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sending {
    /// A packet to fetch, and why: it is new, a resend or a nudge.
    Packet(RequesterAction, Data),
    /// No packet this turn.
    Nothing,
    /// There is a packet, which must wait for some other event.
    Blocked,
    /// The message with this first PSN cannot be sent, and the QP has failed.
    Failed(Psn),
}

/// What became of a packet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// It left on this path, from this UDP port.
    Sent(Ev, u16),
    /// It had no usable path.
    PutBack,
    /// Its payload could not be read.
    ReadError,
    /// The same, for the untracked packet that asks for a lost ACK.
    NudgeReadError,
}

impl Requester {
    /// Whether [`Requester::send`] has anything to look at.
    pub fn wants_to_send(&self) -> bool {
        let has_work =
            self.timers.nudge || self.flight.is_resending() || self.queue.unsent().is_some();
        self.is_ready() && !self.waiting_for_path && has_work
    }

    /// Issues at most one packet. Repairs go before new data.
    pub fn send(&mut self) -> Sending {
        let sending = if !self.wants_to_send() {
            None
        } else if std::mem::take(&mut self.timers.nudge) {
            self.nudge()
        } else if self.flight.is_resending() {
            self.resend()
        } else {
            self.send_new()
        };
        sending.unwrap_or(Sending::Nothing)
    }

    /// Learns that the QP has lost its last usable EV, or has one again.
    pub fn set_has_path(&mut self, has_path: bool) {
        self.waiting_for_path = self.is_ready() && !has_path;
    }

    /// Learns what became of the packet with `psn`. Its timer runs from when it really left.
    pub fn handle_outcome(
        &mut self,
        psn: Psn,
        outcome: Outcome,
        now: Time,
    ) -> Option<RequesterAction> {
        if self.is_ready() && outcome == Outcome::NudgeReadError {
            // The peer has the whole message, but nothing else would draw the ACK that proves it.
            return psn.is_after(self.acked).then(|| {
                self.fail(CompletionStatus::LocProtErr, None);
                RequesterAction::Failed
            });
        } else if !self.is_ready() || !self.flight.is_recorded(psn) {
            return None;
        }
        let record = self.flight.record_mut(psn);
        record.staged = false;
        match outcome {
            Outcome::Sent(ev, udp_port) => {
                record.ambiguous = record.resent;
                (record.resent, record.sent) = (record.sent, true);
                (record.ev, record.udp_port, record.time) = (ev, udp_port, now);
                let mut wait = self.settings.retry.wait(record.timeouts);
                if self.settings.fast_loss_age > Ticks(0) && !record.resent {
                    wait = wait.min(self.settings.fast_loss_age);
                }
                self.timers.arm(now + wait);
                Some(RequesterAction::Sent)
            }
            Outcome::PutBack => {
                self.timers.inherit(record.retries);
                if self.flight.is_outstanding(psn) {
                    self.flight.queue(psn);
                }
                self.waiting_for_path = true;
                Some(RequesterAction::PutBack)
            }
            Outcome::ReadError | Outcome::NudgeReadError => {
                let message = record.message;
                (!self.flight.is_delivered(psn)).then(|| {
                    self.fail(CompletionStatus::LocProtErr, Some(message));
                    RequesterAction::Failed
                })
            }
        }
    }

    /// Repeats the last packet of the oldest message, as a duplicate draws a new ACK (RTO-8).
    fn nudge(&self) -> Option<Sending> {
        let head = self
            .queue
            .issued_head()
            .filter(|head| head.last_psn.is_after(self.acked))?;
        let packet = Data {
            rtx: true,
            tracked: false,
            ..head.packet(head.last_psn, self.settings.mtu)
        };
        Some(Sending::Packet(RequesterAction::Nudge, packet))
    }

    fn resend(&mut self) -> Option<Sending> {
        let psn = self.flight.seek_queued()?;
        if self.flight.is_delivered(psn) {
            self.flight.dequeue(psn);
            return None;
        } else if !self.may_go(psn) {
            return Some(Sending::Blocked);
        }
        self.flight.dequeue(psn);
        self.unasked = false;
        let record = self.flight.record_mut(psn);
        record.staged = true;
        let packet = Data {
            rtx: record.sent,
            avoid: record.sent.then_some(record.ev),
            ..self
                .queue
                .get(record.message)?
                .packet(psn, self.settings.mtu)
        };
        Some(Sending::Packet(RequesterAction::Resend, packet))
    }

    fn send_new(&mut self) -> Option<Sending> {
        let psn = self.flight.next;
        let (id, message) = self.queue.unsent()?;
        if let Some(fault) = message.fault {
            if id != self.queue.head_id() {
                return Some(Sending::Blocked);
            }
            self.fail(fault, None);
            return Some(Sending::Failed(psn));
        }
        let begins_immediate = message.work.immediate.is_some() && psn == message.first_psn;
        if !self.may_go(psn) || begins_immediate && self.immediates >= self.settings.max_immediates
        {
            return Some(Sending::Blocked);
        }

        let mut packet = message.packet(psn, self.settings.mtu);
        let size = nominal_size(
            packet.payload,
            self.settings.timestamps,
            packet.immediate.is_some(),
        );
        self.flight.issue(id, size);
        self.immediates += u8::from(begins_immediate);
        if packet.opcode.is_last() {
            self.queue.finish_unsent();
        }
        // Whatever may be the last packet before a pause must draw a reply (REQ-9, CC-19).
        let fills_window = psn == self.flight.cack + self.window;
        let is_below_threshold = self.settings.cwnd < self.settings.peer_sack_threshold;
        packet.ack_request =
            packet.opcode.is_last() || fills_window || !self.cwnd_has_room() || is_below_threshold;
        self.unasked = !packet.ack_request;
        Some(Sending::Packet(RequesterAction::New, packet))
    }

    /// The peer's window always binds (REQ-8). The congestion window spares the oldest packet, so
    /// that a wrong count of bytes cannot stall the QP for good. If it shrinks below packets that
    /// asked for no SACK it spares one more, which does, as nothing else would reopen it.
    fn may_go(&self, psn: Psn) -> bool {
        let ahead = psn.offset_from(self.flight.cack);
        ahead <= self.window.cast_signed() && (ahead == 1 || self.unasked || self.cwnd_has_room())
    }

    fn cwnd_has_room(&self) -> bool {
        let full = self.settings.full_packet();
        self.flight.inflight.wrapping_add_unsigned(full.0) <= self.settings.cwnd.0.cast_signed()
    }
}
