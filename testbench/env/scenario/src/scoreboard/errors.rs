//! Which failed completions and QP events a connection may give (QP-4, QP-5).

use mrc_registers::{CompletionStatus, EventKind};

use crate::scenario::faults::FlowFault;
use crate::scenario::file::Flow;

/// The QP events that one connection may still report.
pub(super) struct Alarms {
    fault: Option<FlowFault>,
    /// The side whose messages have the fault.
    sender: usize,
    gives_up: bool,
    /// An end reports once at most, each time that the connection is given cause to fail.
    left: [u64; 2],
    /// Both ends have been moved to ERROR.
    pub is_flushing: bool,
}

impl Alarms {
    pub fn new(flow: &Flow, sender: usize) -> Self {
        Self {
            fault: flow.fault,
            sender,
            gives_up: flow.qp.gives_up(),
            left: [0; 2],
            is_flushing: false,
        }
    }

    /// Whether its retries can run out.
    pub fn gives_up(&self) -> bool {
        self.gives_up
    }

    /// Whether it may fail with no message spoiled and no action taken.
    pub fn is_always_armed(&self) -> bool {
        self.fault == Some(FlowFault::Retries)
    }

    pub fn arm(&mut self) {
        self.left = self.left.map(|left| left + 1);
    }

    /// Takes an event. False if it should not have come.
    pub fn take(&mut self, side: usize, kind: EventKind) -> bool {
        let expected = match side == self.sender {
            true => self.fault.map(|_| EventKind::QpFatal),
            false => self.fault.and_then(FlowFault::responder_event),
        };
        let has_cause = expected == Some(kind) || (self.gives_up && kind == EventKind::QpFatal);
        let is_due = has_cause && self.left[side] > 0;
        self.left[side] -= u64::from(is_due);
        is_due
    }
}

/// What a send queue has said since its QP failed.
#[derive(Clone, Copy, Default)]
pub(super) struct Failures {
    /// Completions that failed.
    pub count: usize,
    /// One of them gave the cause.
    has_cause: bool,
}

impl Failures {
    /// Takes a failed completion. `own` is its message's fault, and `later` that of a message after
    /// it. False if the status does not belong there.
    pub fn take(
        &mut self,
        status: CompletionStatus,
        own: Option<FlowFault>,
        later: Option<FlowFault>,
        gives_up: bool,
    ) -> bool {
        let is_first = self.count == 0;
        self.count += 1;
        if status == CompletionStatus::WrFlushErr {
            return true;
        }
        let fits = match (own, later) {
            _ if status == CompletionStatus::RetryExcErr => gives_up && is_first,
            // Payload is read ahead, so older messages may be flushed before this one.
            (Some(fault @ FlowFault::ReadError), _) => status == fault.status(),
            // A NAK may overtake the SACKs of older messages, which are then flushed.
            (Some(fault), _) if fault.draws_a_nak() && status == fault.status() => true,
            // A NACK acknowledges nothing, so the oldest message takes the blame.
            (Some(fault), _) | (_, Some(fault @ FlowFault::WriteError)) => {
                status == fault.status() && is_first
            }
            _ => false,
        };
        fits && !std::mem::replace(&mut self.has_cause, true)
    }
}
