//! The receiving half of a QP (MRC 6.3, 7.5).
//!
//! A request goes through [`Responder::accept`]; then, if it fills a hole, through
//! [`Responder::advance`] and [`Responder::deliver`] for as long as `cack_psn` moves; and last
//! through [`Responder::reply`]. Each names the [`NextStep`], and [`Responder::handle_request`]
//! runs them all.

mod checks;
mod direct;
mod flow_control;
mod reply;
mod state_trace;

use std::collections::VecDeque;

use mrc_registers::{PostStatus, QpState, RequestVerdict};
use mrc_wire::{NackReason, Psn, Syndrome};

pub use direct::Response;
pub use flow_control::{Backlog, FlowControl};
pub use reply::Replies;

use crate::packet::{Body, MPR_UNIT, Nack, Request, Write, pkeys_match};
use crate::psn::PsnOrder;
use crate::regions::{Domain, Regions};
use crate::reorder_buffer::{Arrival, Immediate, ReorderBuffer, Stop};
use crate::{Bytes, Mtu, trim_nack};

/// A QP's settings as a responder.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Settings {
    /// The first PSN expected.
    pub first_psn: Psn,
    /// The number of the first message.
    pub first_msn: u32,
    /// The partition key.
    pub pkey: u16,
    /// The payload of a full packet.
    pub mtu: Mtu,
    /// `max_psn_range`, the tracking window, in units of 128 packets.
    pub mpr: u8,
    /// SACKs advertise `mpr` (MRC 7.5.4).
    pub dynamic_mpr: bool,
    /// The immediates that may wait in the stash: at most 32 (MRC 6.3.3, RSP-13).
    pub max_wimm_inflight: u8,
    /// A SACK is sent once `sack_trigger_cnt` exceeds this (MRC 7.5.2, SACK-1).
    pub sack_gen_threshold: Bytes,
    /// Trimmed packets get a NACK.
    pub trim_nack: bool,
    /// Packets beyond the window get a NACK, not silence (MRC 6.3.1, table 7-3, A-2).
    pub nack_beyond_window: bool,
    /// Replies report the time that their request spent in the NIC (MRC 7.5.5.8, CC-21).
    pub service_time: bool,
    /// What the responder does to slow its requester.
    pub flow_control: FlowControl,
    /// `rcv_cwnd_pen` also rises with the [`Backlog`].
    pub auto_penalty: bool,
}

/// The step that a request needs next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NextStep {
    /// [`Responder::advance`].
    Advance,
    /// [`Responder::deliver`].
    Deliver,
    /// [`Responder::reply`].
    Reply,
}

/// The replies that a request has earned so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RepliesOwed {
    received: bool,
    sack: bool,
    ack: bool,
}

impl RepliesOwed {
    /// An AR is answered again once everything up to it is in (MRC 7.5.2, 6.3.1, SACK-3, RSP-18).
    fn note_ar(&mut self, ack_requested: bool) {
        self.sack |= ack_requested;
        self.ack |= ack_requested;
    }
}

/// What became of a request on arrival.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Accepted {
    /// What the responder made of the request.
    pub verdict: RequestVerdict,
    /// The write, if it was received: its payload is to be placed.
    pub write: Option<Write>,
    /// A NACK to send.
    pub nack: Option<Nack>,
    /// The step to follow, if any.
    pub next: Option<NextStep>,
    /// The replies earned so far, to be handed to the steps that follow.
    pub owed: RepliesOwed,
}

impl Accepted {
    /// A request that changes nothing and triggers no reply.
    pub fn only(verdict: RequestVerdict) -> Self {
        Self {
            verdict,
            write: None,
            nack: None,
            next: None,
            owed: RepliesOwed::default(),
        }
    }

    fn with_nack(verdict: RequestVerdict, nack: Option<Nack>) -> Self {
        Self {
            nack,
            ..Self::only(verdict)
        }
    }

    fn with_reply(verdict: RequestVerdict, sack: bool, ack: bool) -> Self {
        let owed = RepliesOwed {
            received: false,
            sack,
            ack,
        };
        Self {
            next: Some(NextStep::Reply),
            owed,
            ..Self::only(verdict)
        }
    }
}

/// The lowest packet that failed a check. A NAK vouches for every PSN before its own, so it waits
/// until those are in (MRC 6.3.5, RSP-20).
#[derive(Clone, Copy, Debug)]
struct Failure {
    psn: Psn,
    syndrome: Syndrome,
}

/// The receiving half of one QP. It has no RTS state, and stays in RTR.
#[derive(Clone, Debug)]
pub struct Responder {
    state: QpState,
    domain: Domain,
    settings: Settings,
    buffer: ReorderBuffer,
    /// The sum of `nominal_pktsize` over all packets received. It wraps (MRC 8.3.1).
    rx_rcvd_bytes: Bytes,
    /// The bytes received since the last SACK (MRC 7.5.2).
    sack_trigger_cnt: Bytes,
    failure: Option<Failure>,
    receives: VecDeque<u64>,
    max_receives: usize,
}

impl Responder {
    /// A QP in RESET, with room for a window of `window` packets and for `receives` receives.
    pub fn new(window: usize, receives: usize) -> Self {
        Self {
            state: QpState::Reset,
            domain: Domain::default(),
            settings: Settings::default(),
            buffer: ReorderBuffer::new(window),
            rx_rcvd_bytes: Bytes(0),
            sack_trigger_cnt: Bytes(0),
            failure: None,
            receives: VecDeque::with_capacity(receives),
            max_receives: receives,
        }
    }

    /// Enters RESET. Posted receives get no completion.
    pub fn reset(&mut self) {
        self.state = QpState::Reset;
        self.receives.clear();
    }

    /// Enters INIT, where receives can be posted. The peer will reach only `domain`'s regions.
    pub fn init(&mut self, domain: Domain) {
        self.domain = domain;
        self.state = QpState::Init;
    }

    /// Starts to receive.
    pub fn start(&mut self, settings: Settings) {
        self.state = QpState::Rtr;
        self.settings = settings;
        self.buffer.start(
            settings.first_psn,
            settings.first_msn,
            MPR_UNIT * u32::from(settings.mpr),
        );
        self.rx_rcvd_bytes = Bytes(0);
        self.sack_trigger_cnt = Bytes(0);
        self.failure = None;
    }

    /// Changes the advertised `mpr` and the flow control.
    pub fn update(&mut self, mpr: u8, flow_control: FlowControl) {
        self.settings.flow_control = flow_control;
        self.settings.mpr = mpr;
        self.buffer.widen(MPR_UNIT * u32::from(mpr));
    }

    /// Enters ERROR.
    pub fn stop(&mut self) {
        self.state = QpState::Error;
    }

    /// The record of what has arrived.
    pub fn buffer(&self) -> &ReorderBuffer {
        &self.buffer
    }

    /// Takes a receive, for a WriteIMM to use up.
    pub fn post(&mut self, wr_id: u64) -> PostStatus {
        if self.state == QpState::Reset {
            PostStatus::BadState
        } else if self.receives.len() == self.max_receives {
            PostStatus::Full
        } else {
            self.receives.push_back(wr_id);
            PostStatus::Accepted
        }
    }

    /// Whether [`Responder::flush`] has work.
    pub fn must_flush(&self) -> bool {
        self.state == QpState::Error && !self.receives.is_empty()
    }

    /// In ERROR, gives up the oldest receive.
    pub fn flush(&mut self) -> Option<u64> {
        self.must_flush().then(|| self.receives.pop_front())?
    }

    /// Judges a request, and receives it if it is new and passes every check (MRC 6.3.1).
    pub fn accept(&mut self, request: &Request, regions: &Regions) -> Accepted {
        use RequestVerdict::*;
        let psn = request.bth.psn;
        if self.state != QpState::Rtr {
            return Accepted::only(NotReady);
        } else if let Body::Probe { .. } = request.body {
            return Accepted::with_reply(Probe, true, false);
        } else if !pkeys_match(self.settings.pkey, request.bth.pkey) {
            return Accepted::only(BadPkey);
        }
        let (arrival, busy) = (self.buffer.classify(psn), self.settings.flow_control.busy);
        match (arrival, request.body) {
            (Arrival::BeyondWindow, Body::Trimmed { .. }) => Accepted::only(BeyondWindow),
            (Arrival::BeyondWindow, _) => {
                let nack = self.nack(request, NackReason::PSN_OOR_WINDOW);
                Accepted::with_nack(
                    BeyondWindow,
                    self.settings.nack_beyond_window.then_some(nack),
                )
            }
            // A trimmed packet changes no state (MRC 7.5, 7.5.3, TRIM-4).
            (_, Body::Trimmed { last_hop }) => {
                let nack = trim_nack::answer(request, last_hop, self.settings.service_time);
                Accepted::with_nack(Trimmed, self.settings.trim_nack.then_some(nack))
            }
            // The requester has missed a reply, and there is no telling which (MRC 6.3.1, A-8).
            (Arrival::Duplicate, _) => Accepted::with_reply(Duplicate, true, true),
            _ if self.failure.is_some_and(|failure| failure.psn == psn) => Accepted::only(Refused),
            _ if busy.is_some() => {
                Accepted::with_nack(Busy, busy.map(|reason| self.nack(request, reason)))
            }
            _ if request.no_buffer => Accepted::with_nack(
                NoBuffer,
                Some(self.nack(request, NackReason::NO_PKT_BUFFER)),
            ),
            _ => match self.check(request, regions) {
                Ok(write) => self.receive(request, write, arrival),
                Err(syndrome) => {
                    if !self
                        .failure
                        .is_some_and(|failure| failure.psn.is_before(psn))
                    {
                        self.failure = Some(Failure { psn, syndrome });
                    }
                    Accepted::with_reply(Refused, false, false)
                }
            },
        }
    }

    /// Moves `cack_psn` as far as one group allows.
    pub fn advance(&mut self, owed: &mut RepliesOwed) -> NextStep {
        let (stop, ack_requested) = self.buffer.advance();
        owed.note_ar(ack_requested);
        match stop {
            Stop::Hole => NextStep::Reply,
            Stop::Immediate => NextStep::Deliver,
            Stop::GroupEnd => NextStep::Advance,
        }
    }

    /// Completes the oldest receive, whose id it returns, with the immediate that `cack_psn` has
    /// reached. MRC has no RNR NAK, so without a receive the QP fails (MRC tables 6-11 and 6-14,
    /// RSP-11).
    pub fn deliver(&mut self, owed: &mut RepliesOwed) -> (Option<(u64, Immediate)>, NextStep) {
        if let Some(&wr_id) = self.receives.front()
            && let Some((immediate, ack_requested)) = self.buffer.release()
        {
            self.receives.pop_front();
            owed.note_ar(ack_requested);
            return (Some((wr_id, immediate)), NextStep::Advance);
        }
        let psn = self.buffer.cack_psn() + 1;
        self.failure = Some(Failure {
            psn,
            syndrome: Syndrome::NAK_REMOTE_OPERATION,
        });
        (None, NextStep::Reply)
    }

    fn receive(&mut self, request: &Request, write: Write, arrival: Arrival) -> Accepted {
        /// Small packets count as this many bytes, so that they too trigger SACKs.
        const MIN_COUNTED: u32 = 1024;
        const MAX_TRIGGER_CNT: u32 = 0xFF_FFFF;

        let bth = &request.bth;
        let length = Bytes(write.reth.dmalen);
        let immediate = write.immediate.map(|value| Immediate {
            value,
            length,
            solicited: bth.se(),
        });
        self.buffer.receive(bth, immediate);

        let size = Bytes::nominal_pktsize(request.udp_length.into());
        self.rx_rcvd_bytes = Bytes(self.rx_rcvd_bytes.0.wrapping_add(size.0));
        let count = self.sack_trigger_cnt.0 + write.payload.0.max(MIN_COUNTED);
        self.sack_trigger_cnt = Bytes(count.min(MAX_TRIGGER_CNT));

        // The triggers of a SACK (MRC 7.5.2, SACK-1).
        let over_threshold = self.sack_trigger_cnt > self.settings.sack_gen_threshold;
        let sack = over_threshold || bth.ackreq() || bth.rtx() || request.marked;
        let (verdict, next) = match arrival {
            Arrival::InOrder => (RequestVerdict::InOrder, NextStep::Advance),
            _ => (RequestVerdict::OutOfOrder, NextStep::Reply),
        };
        let owed = RepliesOwed {
            received: true,
            sack,
            ack: false,
        };
        Accepted {
            verdict,
            write: Some(write),
            nack: None,
            next: Some(next),
            owed,
        }
    }

    /// A NACK of `request`, with all that it must reflect (MRC 7.5.3, tables 7-6 and 7-17, NACK-3).
    pub fn nack(&self, request: &Request, reason: NackReason) -> Nack {
        let echo = request.echo(self.settings.service_time);
        Nack {
            reason,
            psn: request.bth.psn,
            echo,
            udp_length: None,
        }
    }
}
