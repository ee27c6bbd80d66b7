//! What the state trace ports show of a requester.

use mrc_registers::CompletionStatus;

use super::Requester;
use crate::Time;
use crate::state_trace::{PacketStateTrace, RequesterStateTrace};

impl Requester {
    /// The QP's state.
    pub fn state_trace(&self) -> RequesterStateTrace {
        let status = self.failure.map(|failure| failure.status);
        let in_any_state = RequesterStateTrace {
            state: self.state as u8,
            posted: self.queue.count() as u16,
            unsent: self.queue.unsent_count() as u16,
            pages: self.flight.pages as u8,
            error_status: status.unwrap_or(CompletionStatus::Success) as u8,
            ..RequesterStateTrace::default()
        };
        if !self.is_ready() {
            return in_any_state;
        }
        let (flight, timers) = (&self.flight, &self.timers);
        let (resend_from, resend_to) = flight.resend_range.unwrap_or_default();
        let deadlines = [timers.deadline, timers.recheck].into_iter().flatten();
        let deadline = deadlines.reduce(Time::sooner);
        RequesterStateTrace {
            post_psn: self.post_psn.get(),
            msn: self.post_meth.msn,
            rqmsn: self.post_meth.rqmsn,
            next_psn: flight.next_psn.get(),
            cack: flight.cack_psn.get(),
            acked_psn: self.acked_psn.get(),
            max_sacked_psn: flight.max_sacked_psn.get(),
            window: self.max_psn_range as u16,
            cwnd: self.settings.cwnd.0,
            inflight: flight.inflight.cast_unsigned(),
            prev_rcvd_bytes: flight.prev_rcvd_bytes,
            wimm_inflight: self.wimm_inflight,
            sent_without_ar: self.sent_without_ar,
            waiting_for_path: self.waiting_for_path,
            mpr_zero_reported: self.mpr_zero_reported,
            resending: flight.is_resending(),
            resend_from: resend_from.get(),
            resend_to: resend_to.get(),
            armed: deadline.is_some(),
            deadline: deadline.unwrap_or_default().0,
            min_rtt: self.rack.min_rtt as u16,
            spread: self.rack.spread,
            heard_at: self.rack.heard_at.0,
            last_sent_at: self.rack.last_sent_at.0,
            loss_scan_psn: timers.loss_scan_psn.get(),
            loss_scan_end: timers.loss_scan_end.get(),
            qp_timer_running: timers.qp_timer_start.is_some(),
            qp_timer_start: timers.qp_timer_start.unwrap_or_default().0,
            qp_retries: timers.qp_retries,
            timed_out: self.timed_out,
            ack_retry: timers.ack_retry,
            ..in_any_state
        }
    }

    /// The record of the packet that was last written, if any was since the last call.
    pub fn take_packet_trace(&mut self) -> Option<PacketStateTrace> {
        let psn = self.flight.last_written.take()?;
        let record = self.flight.record(psn);
        Some(PacketStateTrace {
            qp: 0,
            psn: psn.get(),
            size: record.nominal_pktsize.0 as u16,
            sacked: self.flight.is_sacked(psn),
            queued: self.flight.is_queued(psn),
            staged: record.staged,
            sent: record.sent,
            resent: record.resent,
            ambiguous: record.ambiguous,
            retries: record.retries,
            timeouts: record.timeouts,
            ev: record.ev.0,
            udp_port: record.udp_port,
            sent_at: record.time.0,
        })
    }
}
