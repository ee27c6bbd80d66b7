//! The sending half of a QP (MRC 6.2, 7.4).
//!
//! Work is [posted](Requester::post), [sent](Requester::send) a packet at a time, and
//! [retired](Requester::retire) in order once an ACK covers it. In between, SACKs open the windows,
//! and NACKs and timers queue single packets to be sent again. After any call, [`Requester::poll`]
//! says what else has become due.

mod direct;
mod feedback;
mod flight;
mod loss;
mod message;
mod pages;
mod pool;
mod rack;
mod samples;
mod send;
mod send_queue;
mod settings;
mod state_trace;
mod timers;

use mrc_registers::{CompletionStatus, PostStatus, QpState};
use mrc_wire::{Meth, Psn};

pub use crate::psn::PAGE;
pub use feedback::Handled;
pub(crate) use flight::PacketRecord;
pub use loss::{Loss, PacketTimer};
pub use message::WorkRequest;
pub use pool::Pool;
pub use send::{Outcome, Sending};
pub use settings::{FastLoss, Retry, Settings};
pub use timers::Timers;

use crate::Time;
use crate::packet::MPR_UNIT;
use crate::psn::PsnOrder;
use crate::regions::{Domain, Regions};
use flight::Flight;
use message::Message;
use rack::Rack;
use send_queue::{MessageId, SendQueue};

/// The work that has become due for a requester's caller.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Due {
    /// Call [`Requester::retire`].
    pub retire: bool,
    /// Call [`Requester::loss_scan`].
    pub loss_scan: bool,
    /// Tell software that the QP has failed.
    pub report_failure: bool,
    /// Tell software that a SACK had no `mpr`, though Dynamic MPR is on (MRC 7.5.4, SACK-22).
    pub report_mpr_zero: bool,
}

/// A work request that has left the send queue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Retired {
    /// The request.
    pub work: WorkRequest,
    /// How the request ended.
    pub status: CompletionStatus,
}

impl Retired {
    /// Whether software gets a completion for the request.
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

/// The sending half of one QP. Its states are RESET, RTS and ERROR.
#[derive(Clone, Debug)]
pub struct Requester {
    state: QpState,
    domain: Domain,
    settings: Settings,
    queue: SendQueue,
    flight: Flight,
    /// When to look next for lost packets and lost ACKs.
    pub timers: Timers,
    rack: Rack,
    /// The NIC's pool of records, as last seen.
    pool: Pool,
    /// A packet has timed out since `cack_psn` last moved.
    timed_out: bool,
    /// The first PSN of the next message posted.
    post_psn: Psn,
    /// The MSN and RQMSN of the next message posted.
    post_meth: Meth,
    /// An ACK has covered this PSN and all before it.
    acked_psn: Psn,
    /// The peer's tracking window, in packets.
    max_psn_range: u32,
    /// WriteIMMs begun and not retired.
    wimm_inflight: u8,
    /// No EV is usable, so nothing is fetched until one is (MRC 9.3.1, EV-17).
    waiting_for_path: bool,
    mpr_zero_reported: bool,
    /// The last packet sent did not ask for a SACK.
    sent_without_ar: bool,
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
            rack: Rack::default(),
            pool: Pool::BOUNDLESS,
            timed_out: false,
            post_psn: Psn::default(),
            post_meth: Meth::default(),
            acked_psn: Psn::default(),
            max_psn_range: 0,
            wimm_inflight: 0,
            waiting_for_path: false,
            mpr_zero_reported: false,
            sent_without_ar: false,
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
        self.rack = Rack::default();
        self.timed_out = false;
        self.wimm_inflight = 0;
        self.waiting_for_path = false;
        self.mpr_zero_reported = false;
        self.sent_without_ar = false;
        self.failure = None;
    }

    /// Joins a protection domain. Call this before [`Requester::start`].
    pub fn init(&mut self, domain: Domain) {
        self.domain = domain;
    }

    /// The domain whose regions the QP's payloads must be in.
    pub fn domain(&self) -> Domain {
        self.domain
    }

    /// Goes from RESET to RTS.
    pub fn start(&mut self, settings: Settings) {
        self.state = QpState::Rts;
        self.settings = settings;
        self.post_psn = settings.first_psn;
        self.post_meth = settings.first_meth;
        self.acked_psn = settings.first_psn - 1;
        self.flight.restart(self.acked_psn);
        self.set_mpr(settings.mpr);
        self.rack = Rack::new(settings.retry.wait(0));
    }

    /// Enters ERROR, where all work is flushed.
    pub fn stop(&mut self) {
        self.due.retire |= self.state != QpState::Error;
        self.state = QpState::Error;
    }

    /// The peer has this PSN and all before it.
    pub fn cack_psn(&self) -> Psn {
        self.flight.cack_psn
    }

    /// The bytes believed to be in the network (MRC 8.3.1, CC-1 to CC-5).
    pub fn inflight(&self) -> i32 {
        self.flight.inflight
    }

    /// Takes the actions that have become due since the last poll.
    pub fn poll(&mut self) -> Due {
        std::mem::take(&mut self.due)
    }

    /// Queues a work request, and gives it its PSNs and message numbers (MRC 6.2.2.4, REQ-5 to REQ-7).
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

    /// Removes the oldest work request, if its end is known (MRC 6.2.1, REQ-10). A SACK is not
    /// enough: it proves arrival, not success (MRC 7.2.1, REQ-11).
    pub fn retire(&mut self) -> Option<Retired> {
        let id = self.queue.head_id();
        let succeeded = self
            .queue
            .issued_head()
            .is_some_and(|head| !head.last_psn.is_after(self.acked_psn));
        let has_failed = self.state == QpState::Error;
        if !succeeded && !has_failed {
            return None;
        }
        let Message { work, last_psn, .. } = self.queue.pop()?;
        let status = if succeeded {
            self.wimm_inflight -= u8::from(work.immediate.is_some());
            CompletionStatus::Success
        } else {
            let blamed = self
                .failure
                .take_if(|failure| failure.message.is_none_or(|it| it == id));
            blamed.map_or(CompletionStatus::WrFlushErr, |failure| failure.status)
        };
        self.due.retire |=
            !self.queue.is_empty() && (has_failed || self.acked_psn.is_after(last_psn));
        Some(Retired { work, status })
    }

    /// Whether the QP is in RTS.
    pub fn is_ready(&self) -> bool {
        self.state == QpState::Rts
    }

    fn set_mpr(&mut self, mpr: u8) {
        self.max_psn_range = (MPR_UNIT * u32::from(mpr)).min(self.flight.capacity());
    }

    /// Moves `cack_psn` up to `psn`. Only such progress touches the timer.
    fn advance(&mut self, psn: Psn, now: Time) {
        if psn.is_after(self.flight.cack_psn) {
            self.flight.cack_psn = psn;
            self.timed_out = false;
            if self.waiting_for_path {
                // The peer is alive, so the wait for its ACK must not inherit this back-off.
                self.timers.qp_retries = 0;
            }
            self.flight.max_sacked_psn = self.flight.max_sacked_psn.later(psn);
            self.timers.arm(now + self.settings.retry.wait(0));
        }
    }

    fn fail(&mut self, status: CompletionStatus, message: Option<MessageId>) {
        self.stop();
        self.failure = Some(Failure { status, message });
        self.due.report_failure = true;
    }
}
