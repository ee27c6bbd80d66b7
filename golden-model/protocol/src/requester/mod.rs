//! The sending half of a QP.
//!
//! Work is [posted](Requester::post), [sent](Requester::send) a packet at a time, and
//! [retired](Requester::retire) in order once an ACK covers it. In between, SACKs open the windows,
//! and NACKs and timers queue single packets to be sent again. After any call,
//! [`Requester::poll`] says what else has become due.

mod feedback;
mod flight;
mod message;
mod samples;
mod send;
mod send_queue;
mod timers;

use mrc_registers::{CompletionStatus, PostStatus, QpState};
use mrc_wire::{Meth, Psn};

pub use feedback::Handled;
pub(crate) use flight::Record;
pub use message::WorkRequest;
pub use send::{Outcome, Sending};
pub use timers::{Gait, Loss, Retry};

use crate::packet::MPR_UNIT;
use crate::psn::PsnOrder;
use crate::regions::{Domain, Regions};
use crate::{Bytes, Mtu, Ticks, Time};
use flight::Flight;
use message::{Message, nominal_size};
use send_queue::{MessageId, SendQueue};
use timers::Timers;

/// What a QP is told when it starts to send.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Settings {
    /// The first PSN (REQ-5).
    pub first_psn: Psn,
    /// The first MSN and RQMSN.
    pub first_meth: Meth,
    /// The partition.
    pub pkey: u16,
    /// The payload of a full packet.
    pub mtu: Mtu,
    /// Data packets carry a timestamp.
    pub timestamps: bool,
    /// The peer's window, in units of 128 packets.
    pub mpr: u8,
    /// SACKs may change that window.
    pub dynamic_mpr: bool,
    /// WriteIMMs that may be in flight: what the peer can stash.
    pub max_immediates: u8,
    /// How long to wait for a packet, and how often.
    pub retry: Retry,
    /// The age at which an overtaken packet is taken for lost. 0 turns that off.
    pub fast_loss_age: Ticks,
    /// The PSNs by which it must be overtaken.
    pub fast_loss_gap: u16,
    /// The congestion window.
    pub cwnd: Bytes,
    /// Feedback and losses yield samples for NSCC.
    pub nscc: bool,
    /// The peer's SACK threshold.
    pub peer_sack_threshold: Bytes,
    /// The peer reports how long it kept each request.
    pub peer_service_time: bool,
}

impl Settings {
    /// The nominal size of a full packet (CC-1).
    pub fn full_packet(&self) -> Bytes {
        nominal_size(self.mtu.bytes(), self.timestamps, false)
    }
}

/// What has become due.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Due {
    /// A call of [`Requester::retire`].
    pub retire: bool,
    /// A call of [`Requester::walk`].
    pub walk: bool,
    /// Telling software that the QP has failed.
    pub report: bool,
    /// Telling software that a SACK had no `mpr`, though Dynamic MPR is on (SACK-22).
    pub report_mpr_zero: bool,
}

/// A work request that has left the send queue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Retired {
    /// The request.
    pub work: WorkRequest,
    /// How it ended.
    pub status: CompletionStatus,
}

impl Retired {
    /// Whether software gets a completion for it.
    pub fn is_reported(&self) -> bool {
        self.work.signalled || self.status != CompletionStatus::Success
    }
}

/// Why a QP failed.
#[derive(Clone, Copy, Debug)]
struct Failure {
    status: CompletionStatus,
    /// The message to blame, if it is not simply the first that has not succeeded.
    message: Option<MessageId>,
}

/// The sending half of one QP. It knows RESET, RTS and ERROR.
#[derive(Clone, Debug)]
pub struct Requester {
    state: QpState,
    domain: Domain,
    settings: Settings,
    queue: SendQueue,
    flight: Flight,
    timers: Timers,
    /// For the next message posted.
    post_psn: Psn,
    post_meth: Meth,
    /// An ACK has covered this PSN and all before it.
    acked: Psn,
    /// The peer's window, in packets.
    window: u32,
    /// WriteIMMs begun and not retired.
    immediates: u8,
    /// No EV is usable, so nothing is fetched until one is (EV-17).
    waiting_for_path: bool,
    mpr_zero_reported: bool,
    /// The last packet sent did not ask for a SACK.
    unasked: bool,
    failure: Option<Failure>,
    due: Due,
}

impl Requester {
    /// A QP in RESET, with room for a window of `window` packets, a power of two from 128, and for
    /// `sends` work requests.
    pub fn new(window: usize, sends: usize) -> Self {
        Self {
            state: QpState::Reset,
            domain: Domain::default(),
            settings: Settings::default(),
            queue: SendQueue::new(sends),
            flight: Flight::new(window),
            timers: Timers::default(),
            post_psn: Psn::default(),
            post_meth: Meth::default(),
            acked: Psn::default(),
            window: 0,
            immediates: 0,
            waiting_for_path: false,
            mpr_zero_reported: false,
            unasked: false,
            failure: None,
            due: Due::default(),
        }
    }

    /// Enters RESET. Queued work gets no completion.
    pub fn reset(&mut self) {
        self.state = QpState::Reset;
        self.queue.clear();
        self.flight.restart(Psn::default());
        self.timers = Timers::default();
        self.immediates = 0;
        self.waiting_for_path = false;
        self.mpr_zero_reported = false;
        self.unasked = false;
        self.failure = None;
    }

    /// Joins a protection domain, before it starts.
    pub fn init(&mut self, domain: Domain) {
        self.domain = domain;
    }

    /// The domain whose regions its payloads must be in.
    pub fn domain(&self) -> Domain {
        self.domain
    }

    /// Goes from RESET to RTS.
    pub fn start(&mut self, settings: Settings) {
        self.state = QpState::Rts;
        self.settings = settings;
        self.post_psn = settings.first_psn;
        self.post_meth = settings.first_meth;
        self.acked = settings.first_psn - 1;
        self.flight.restart(self.acked);
        self.set_window(settings.mpr);
    }

    /// Enters ERROR, where all work is flushed.
    pub fn stop(&mut self) {
        self.due.retire |= self.state != QpState::Error;
        self.state = QpState::Error;
    }

    /// The peer has this PSN and all before it.
    pub fn cack(&self) -> Psn {
        self.flight.cack
    }

    /// The bytes believed to be in the network (CC-1 to CC-5).
    pub fn inflight(&self) -> i32 {
        self.flight.inflight
    }

    /// What has become due since the last poll.
    pub fn poll(&mut self) -> Due {
        std::mem::take(&mut self.due)
    }

    /// Queues a work request, and gives it its PSNs and message numbers (REQ-5 to REQ-7).
    pub fn post(&mut self, work: WorkRequest, regions: &Regions) -> PostStatus {
        if self.state == QpState::Reset {
            return PostStatus::BadState;
        } else if self.queue.is_full() {
            return PostStatus::Full;
        }
        let message = Message::new(
            work,
            self.post_psn,
            self.post_meth,
            &self.settings,
            self.domain,
            regions,
        );
        self.queue.push(message);
        self.post_psn = message.last_psn + 1;
        self.post_meth = Meth {
            msn: message.meth.msn.wrapping_add(1),
            rqmsn: message
                .meth
                .rqmsn
                .wrapping_add(work.immediate.is_some().into()),
        };
        self.due.retire |= self.state == QpState::Error;
        PostStatus::Accepted
    }

    /// Removes the oldest work request, if its end is known (REQ-10). A SACK is not enough: it
    /// proves arrival, not success (REQ-11).
    pub fn retire(&mut self) -> Option<Retired> {
        let id = self.queue.head_id();
        let succeeded = self
            .queue
            .issued_head()
            .is_some_and(|head| !head.last_psn.is_after(self.acked));
        let has_failed = self.state == QpState::Error;
        if !succeeded && !has_failed {
            return None;
        }
        let Message { work, last_psn, .. } = self.queue.pop()?;
        let status = if succeeded {
            self.immediates -= u8::from(work.immediate.is_some());
            CompletionStatus::Success
        } else {
            let blamed = self
                .failure
                .take_if(|failure| failure.message.is_none_or(|it| it == id));
            blamed.map_or(CompletionStatus::WrFlushErr, |failure| failure.status)
        };
        self.due.retire |= !self.queue.is_empty() && (has_failed || self.acked.is_after(last_psn));
        Some(Retired { work, status })
    }

    fn is_ready(&self) -> bool {
        self.state == QpState::Rts
    }

    fn set_window(&mut self, mpr: u8) {
        self.window = (MPR_UNIT * u32::from(mpr)).min(self.flight.capacity());
    }

    /// Moves `cack` up to `psn`. Only such progress touches the timer.
    fn advance(&mut self, psn: Psn, now: Time) {
        if psn.is_after(self.flight.cack) {
            self.flight.cack = psn;
            self.flight.highest = self.flight.highest.later(psn);
            self.timers.arm(now + self.settings.retry.wait(0));
        }
    }

    fn fail(&mut self, status: CompletionStatus, message: Option<MessageId>) {
        self.stop();
        self.failure = Some(Failure { status, message });
        self.due.report = true;
    }
}
