//! SACKs, ACKs and NAKs. A SACK says what has arrived; only an ACK or NAK says how it ended.

use mrc_registers::EventKind;
use mrc_wire::{Aeth, CcState, PathMark, Psn, Seth, Syndrome};

use super::{Backlog, RepliesOwed, Responder};
use crate::Bytes;
use crate::packet::{Body, RCVD_BYTES_UNIT, Reply, Request};

/// The replies that a request triggers once it has had its effect.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Replies {
    /// A SACK, which may leave at once.
    pub sack: Option<Reply>,
    /// An ACK or NAK, which must wait for the memory writes that it vouches for.
    pub ack: Option<Reply>,
    /// With a NAK, why the QP has entered ERROR.
    pub event: Option<EventKind>,
}

impl Responder {
    /// If the reply is to be a NAK, takes the ACK that is owed, which goes first. A NAK does not
    /// prove that the requests before it arrived (MRC 6.3.5, A-10).
    pub fn ack_before_nak(&self, owed: &mut RepliesOwed) -> Option<Reply> {
        let cack_psn = self.buffer.cack_psn();
        self.failure.filter(|failure| failure.psn == cack_psn + 1)?;
        std::mem::take(&mut owed.ack).then(|| self.ack(cack_psn, Syndrome::ACK))
    }

    /// Builds the replies due for `request`, or fails the QP if `cack_psn` has reached a bad
    /// packet.
    pub fn reply(&mut self, request: &Request, owed: RepliesOwed, backlog: Backlog) -> Replies {
        let cack_psn = self.buffer.cack_psn();
        if let Some(failure) = self.failure.filter(|failure| failure.psn == cack_psn + 1) {
            self.stop();
            let event = match failure.syndrome {
                Syndrome::NAK_INVALID_REQUEST => EventKind::QpReqErr,
                Syndrome::NAK_REMOTE_ACCESS => EventKind::QpAccessErr,
                _ => EventKind::QpFatal,
            };
            let ack = Some(self.ack(failure.psn, failure.syndrome));
            return Replies {
                sack: None,
                ack,
                event: Some(event),
            };
        }
        if owed.received && !owed.sack {
            self.buffer.defer_sack(request.bth.psn);
        }
        Replies {
            sack: if owed.sack {
                self.sack(request, backlog)
            } else {
                None
            },
            ack: owed.ack.then(|| self.ack(cack_psn, Syndrome::ACK)),
            event: None,
        }
    }

    fn ack(&self, psn: Psn, syndrome: Syndrome) -> Reply {
        Reply::Ack(psn, Aeth::new(syndrome, self.buffer.msn()))
    }

    /// The SACK that answers `trigger` (MRC 7.5.2). There is none for a duplicate so old that
    /// `ack_psn_offset` cannot name it.
    fn sack(&mut self, trigger: &Request, backlog: Backlog) -> Option<Reply> {
        let cack_psn = self.buffer.cack_psn();
        let (is_probe, ack_psn_offset) = match trigger.body {
            Body::Probe { id } => (true, id.cast_signed()),
            _ => (
                false,
                trigger.bth.psn.offset_from(cack_psn).try_into().ok()?,
            ),
        };
        let window = self.buffer.sack();
        self.sack_trigger_cnt = Bytes(0);

        let mut seth = Seth {
            cack_psn,
            ack_psn_offset,
            mpr: if self.settings.dynamic_mpr {
                self.settings.mpr
            } else {
                0
            },
            sack_offset: window.sack_base.offset_from(cack_psn) as i16,
            sack_bitmap: window.bitmap,
            ..Seth::default()
        };
        seth.set_pr(is_probe).set_m(if trigger.marked {
            PathMark::SkipOnce
        } else {
            PathMark::None
        });
        let mut rcv_cwnd_pen = self.settings.flow_control.rcv_cwnd_pen;
        if self.settings.auto_penalty {
            rcv_cwnd_pen = rcv_cwnd_pen.max(backlog.rcv_cwnd_pen());
        }
        let mut cc_state = CcState::default();
        cc_state
            .set_rcv_cwnd_pen(rcv_cwnd_pen)
            .set_restore_cwnd(self.settings.flow_control.restore_cwnd)
            .set_ooo_count(self.buffer.rx_ooo_count())
            .set_rcvd_bytes(self.rx_rcvd_bytes.0.div_ceil(RCVD_BYTES_UNIT));
        Some(Reply::Sack(
            seth,
            cc_state,
            trigger.echo(self.settings.service_time),
        ))
    }
}
