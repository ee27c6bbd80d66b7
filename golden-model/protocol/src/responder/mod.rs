//! The receiving half of a QP.
//!
//! A request goes through [`Responder::accept`]; then, if it fills a hole, through
//! [`Responder::advance`] and [`Responder::deliver`] for as long as `cack` moves; and last through
//! [`Responder::reply`]. Each says what comes [`Next`].

mod checks;
mod pressure;
mod reply;

use std::collections::VecDeque;

use mrc_registers::{PostStatus, QpState, RequestVerdict};
use mrc_wire::{NackReason, Psn, Syndrome};

pub use pressure::{Backlog, Pressure};
pub use reply::Answer;

use crate::packet::{Body, MPR_UNIT, Nack, Request, Write, pkeys_match};
use crate::psn::PsnOrder;
use crate::regions::{Domain, Regions};
use crate::reorder_buffer::{Arrival, Immediate, ReorderBuffer, Stop};
use crate::{Bytes, Mtu, trim_nack};

/// What a QP is told when it starts to receive.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Settings {
    /// The first PSN expected.
    pub first_psn: Psn,
    /// The number of the first message.
    pub first_msn: u32,
    /// The partition.
    pub pkey: u16,
    /// The payload of a full packet.
    pub mtu: Mtu,
    /// The window, in units of 128 packets.
    pub mpr: u8,
    /// SACKs advertise the window.
    pub dynamic_mpr: bool,
    /// Immediates that may wait in the stash: at most 32.
    pub max_immediates: u8,
    /// A SACK follows once more than this has arrived.
    pub sack_threshold: Bytes,
    /// Trimmed packets get a NACK.
    pub trim_nack: bool,
    /// Packets beyond the window get a NACK, not silence.
    pub nack_beyond_window: bool,
    /// Replies report the time that their request spent in the NIC (CC-21).
    pub service_time: bool,
    /// What it does to slow its sender.
    pub pressure: Pressure,
    /// The penalty also rises with the [`Backlog`].
    pub auto_penalty: bool,
}

/// The step that a request needs next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Next {
    /// [`Responder::advance`].
    Advance,
    /// [`Responder::deliver`].
    Deliver,
    /// [`Responder::reply`].
    Reply,
}

/// The replies that a request has earned so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Owed {
    received: bool,
    sack: bool,
    ack: bool,
}

impl Owed {
    /// An AR is answered again once everything up to it is in (SACK-3, RSP-18).
    fn pass(&mut self, ack_requested: bool) {
        self.sack |= ack_requested;
        self.ack |= ack_requested;
    }
}

/// What became of a request on arrival.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Accepted {
    /// The judgement.
    pub verdict: RequestVerdict,
    /// The write, if it was received: its payload is to be placed.
    pub write: Option<Write>,
    /// A NACK to send.
    pub nack: Option<Nack>,
    /// The step to follow, if any.
    pub next: Option<Next>,
    /// To be handed to the steps that follow.
    pub owed: Owed,
}

impl Accepted {
    /// A request that changes nothing and draws no reply.
    pub fn only(verdict: RequestVerdict) -> Self {
        Self {
            verdict,
            write: None,
            nack: None,
            next: None,
            owed: Owed::default(),
        }
    }

    fn with_nack(verdict: RequestVerdict, nack: Option<Nack>) -> Self {
        Self {
            nack,
            ..Self::only(verdict)
        }
    }

    fn with_reply(verdict: RequestVerdict, sack: bool, ack: bool) -> Self {
        let owed = Owed {
            received: false,
            sack,
            ack,
        };
        Self {
            next: Some(Next::Reply),
            owed,
            ..Self::only(verdict)
        }
    }
}

/// The lowest packet that failed a check. Its NAK would vouch for every PSN before it, so it waits
/// until those are in (RSP-20).
#[derive(Clone, Copy, Debug)]
struct Failure {
    psn: Psn,
    syndrome: Syndrome,
}

/// The receiving half of one QP. It knows no RTS: it receives in RTR.
#[derive(Clone, Debug)]
pub struct Responder {
    state: QpState,
    domain: Domain,
    settings: Settings,
    buffer: ReorderBuffer,
    /// Wraps.
    received_bytes: Bytes,
    unsacked_bytes: Bytes,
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
            received_bytes: Bytes(0),
            unsacked_bytes: Bytes(0),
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

    /// Enters INIT, where receives can be posted. Its peer will reach only `domain`'s regions.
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
        self.received_bytes = Bytes(0);
        self.unsacked_bytes = Bytes(0);
        self.failure = None;
    }

    /// Advertises another window, and applies another pressure.
    pub fn update(&mut self, mpr: u8, pressure: Pressure) {
        self.settings.pressure = pressure;
        self.settings.mpr = mpr;
        self.buffer.widen(MPR_UNIT * u32::from(mpr));
    }

    /// Enters ERROR.
    pub fn stop(&mut self) {
        self.state = QpState::Error;
    }

    /// What has arrived.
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

    /// Judges a request, and receives it if it is new and sound.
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
        let (arrival, busy) = (self.buffer.classify(psn), self.settings.pressure.busy);
        match (arrival, request.body) {
            (Arrival::BeyondWindow, Body::Trimmed { .. }) => Accepted::only(BeyondWindow),
            (Arrival::BeyondWindow, _) => {
                let nack = self.nack(request, NackReason::PSN_OOR_WINDOW);
                Accepted::with_nack(
                    BeyondWindow,
                    self.settings.nack_beyond_window.then_some(nack),
                )
            }
            // A stub changes nothing here (TRIM-4).
            (_, Body::Trimmed { last_hop }) => {
                let nack = trim_nack::answer(request, last_hop, self.settings.service_time);
                Accepted::with_nack(Trimmed, self.settings.trim_nack.then_some(nack))
            }
            // The requester has missed a reply, and there is no telling which.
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

    /// Moves `cack` as far as one group allows.
    pub fn advance(&mut self, owed: &mut Owed) -> Next {
        let (stop, ack_requested) = self.buffer.advance();
        owed.pass(ack_requested);
        match stop {
            Stop::Hole => Next::Reply,
            Stop::Immediate => Next::Deliver,
            Stop::GroupEnd => Next::Advance,
        }
    }

    /// Completes the oldest receive, whose id it returns, with the immediate that `cack` has
    /// reached. MRC has no RNR NAK, so without a receive the QP fails (RSP-11).
    pub fn deliver(&mut self, owed: &mut Owed) -> (Option<(u64, Immediate)>, Next) {
        if let Some(&wr_id) = self.receives.front()
            && let Some((immediate, ack_requested)) = self.buffer.release()
        {
            self.receives.pop_front();
            owed.pass(ack_requested);
            return (Some((wr_id, immediate)), Next::Advance);
        }
        let psn = self.buffer.cack() + 1;
        self.failure = Some(Failure {
            psn,
            syndrome: Syndrome::NAK_REMOTE_OPERATION,
        });
        (None, Next::Reply)
    }

    fn receive(&mut self, request: &Request, write: Write, arrival: Arrival) -> Accepted {
        /// Small packets count as this much, so that they too draw SACKs.
        const LEAST_COUNTED: u32 = 1024;
        const MOST_UNSACKED: u32 = 0xFF_FFFF;

        let bth = &request.bth;
        let length = Bytes(write.reth.dmalen);
        let immediate = write.immediate.map(|value| Immediate {
            value,
            length,
            solicited: bth.se(),
        });
        self.buffer.receive(bth, immediate);

        let size = Bytes::nominal(request.udp_length.into());
        self.received_bytes = Bytes(self.received_bytes.0.wrapping_add(size.0));
        let unsacked = self.unsacked_bytes.0 + write.payload.0.max(LEAST_COUNTED);
        self.unsacked_bytes = Bytes(unsacked.min(MOST_UNSACKED));

        // SACK-1.
        let over_threshold = self.unsacked_bytes > self.settings.sack_threshold;
        let sack = over_threshold || bth.ackreq() || bth.rtx() || request.marked;
        let (verdict, next) = match arrival {
            Arrival::InOrder => (RequestVerdict::InOrder, Next::Advance),
            _ => (RequestVerdict::OutOfOrder, Next::Reply),
        };
        let owed = Owed {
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

    /// A NACK of `request`, with all that it must reflect (NACK-3).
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
