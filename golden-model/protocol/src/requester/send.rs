//! Which packet goes next, and what became of it on its way to the wire.

use mrc_registers::{CompletionStatus, RequesterAction};
use mrc_wire::Psn;

use super::{FastLoss, Requester};
use crate::packet::Data;
use crate::psn::{PsnOrder, next_page};
use crate::{Ev, Time};

/// The result of a turn to send.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sending {
    /// A packet to fetch, and why: it is new, a resend or an ACK retry.
    Packet(RequesterAction, Data),
    /// No packet this turn.
    Nothing,
    /// There is a packet, which must wait for some other event.
    Blocked,
    /// The message with this first PSN cannot be sent, and the QP has failed.
    Failed(Psn),
}

/// What became of a packet on its way from the requester to the wire.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// The packet left on this EV, from this UDP port.
    Sent(Ev, u16),
    /// The packet had no usable path.
    PutBack,
    /// The packet's payload could not be read.
    ReadError,
    /// The payload of an ACK retry, which has no record, could not be read.
    AckRetryReadError,
}

impl Requester {
    /// Whether [`Requester::send`] has anything to look at.
    pub fn wants_to_send(&self) -> bool {
        let has_work =
            self.timers.ack_retry || self.flight.is_resending() || self.queue.unsent().is_some();
        self.is_ready() && !self.waiting_for_path && has_work
    }

    /// Issues at most one packet. ACK retries and resends go before new data.
    pub fn send(&mut self) -> Sending {
        let releases_page = self.is_ready() && self.has_page_to_release();
        let sending = if !self.wants_to_send() {
            None
        } else if std::mem::take(&mut self.timers.ack_retry) {
            self.ack_retry()
        } else if self.flight.is_resending() {
            self.resend()
        } else {
            self.send_new()
        };
        self.flight.pages -= u32::from(releases_page);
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
        if self.is_ready() && outcome == Outcome::AckRetryReadError {
            // The peer has the whole message, but nothing else triggers the ACK that proves it.
            return psn.is_after(self.acked_psn).then(|| {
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
                let wait = self.settings.retry.wait(record.timeouts);
                if !record.ambiguous {
                    // Else a packet that is NACKed again and again would put off every timeout.
                    self.rack.last_sent_at = now;
                }
                self.timers.arm(match self.settings.fast_loss {
                    FastLoss::Fixed { age, .. } if !record.resent => now + wait.min(age),
                    _ => now + wait,
                });
                Some(RequesterAction::Sent)
            }
            Outcome::PutBack => {
                self.timers.inherit(record.retries);
                if self.flight.is_outstanding(psn) {
                    self.flight.queue_resend(psn);
                }
                self.waiting_for_path = true;
                Some(RequesterAction::PutBack)
            }
            Outcome::ReadError | Outcome::AckRetryReadError => {
                let message = record.message;
                (!self.flight.is_delivered(psn)).then(|| {
                    self.fail(CompletionStatus::LocProtErr, Some(message));
                    RequesterAction::Failed
                })
            }
        }
    }

    /// Repeats the last packet of the oldest message, as a duplicate triggers a new ACK
    /// (MRC 7.2.1, 7.4.1, RTO-8).
    fn ack_retry(&self) -> Option<Sending> {
        let head = self
            .queue
            .issued_head()
            .filter(|head| head.last_psn.is_after(self.acked_psn))?;
        let packet = Data {
            rtx: true,
            tracked: false,
            ..head.packet(head.last_psn, self.settings.mtu)
        };
        Some(Sending::Packet(RequesterAction::Nudge, packet))
    }

    fn resend(&mut self) -> Option<Sending> {
        let psn = self.flight.next_resend()?;
        if self.flight.is_delivered(psn) {
            self.flight.dequeue_resend(psn);
            return None;
        } else if !self.may_send(psn) {
            return Some(Sending::Blocked);
        }
        self.flight.dequeue_resend(psn);
        self.sent_without_ar = false;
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
        let psn = self.flight.next_psn;
        let (id, message) = self.queue.unsent()?;
        if let Some(fault) = message.fault {
            if id != self.queue.head_id() {
                return Some(Sending::Blocked);
            }
            self.fail(fault, None);
            return Some(Sending::Failed(psn));
        }
        let begins_immediate = message.work.immediate.is_some() && psn == message.first_psn;
        if !self.may_send(psn)
            || self.flight.needs_page() && !self.may_take_page()
            || begins_immediate && self.wimm_inflight >= self.settings.max_wimm_inflight
        {
            return Some(Sending::Blocked);
        }

        let mut packet = message.packet(psn, self.settings.mtu);
        let nominal_pktsize =
            (self.settings).nominal_pktsize(packet.payload, packet.immediate.is_some());
        let may_lack_page = self.pool_is_short() && next_page(psn) == psn + 1;
        self.flight.issue(id, nominal_pktsize);
        self.wimm_inflight += u8::from(begins_immediate);
        if packet.opcode.is_last() {
            self.queue.finish_unsent();
        }
        // Whatever may be the last packet before a pause must trigger a reply (MRC 7.5.2, 8.2,
        // REQ-9, CC-19).
        let fills_window = psn == self.flight.cack_psn + self.max_psn_range;
        let is_below_threshold = self.settings.cwnd < self.settings.peer_sack_threshold;
        packet.ack_request = packet.opcode.is_last()
            || fills_window
            || may_lack_page
            || !self.cwnd_has_room()
            || is_below_threshold;
        self.sent_without_ar = !packet.ack_request;
        Some(Sending::Packet(RequesterAction::New, packet))
    }

    /// Whether both windows let `psn` go. The peer's `max_psn_range` always binds (MRC 7.4.4,
    /// 7.5.4, REQ-8). `cwnd` exempts the oldest packet, so that a wrong count of bytes cannot stall
    /// the QP for good. If `cwnd` shrinks below packets sent without AR, it exempts one more, with
    /// AR, as nothing else would reopen it.
    fn may_send(&self, psn: Psn) -> bool {
        let ahead = psn.offset_from(self.flight.cack_psn);
        ahead <= self.max_psn_range.cast_signed()
            && (ahead == 1 || self.sent_without_ar || self.cwnd_has_room())
    }

    fn cwnd_has_room(&self) -> bool {
        let full = self.settings.full_packet();
        self.flight.inflight.wrapping_add_unsigned(full.0) <= self.settings.cwnd.0.cast_signed()
    }
}
