//! Which failed completions and QP events a connection may give (QP-4, QP-5).

use mrc_registers::{CompletionStatus, EventKind};

use crate::file::flow::{Flow, FlowFault};

/// The QP events that one connection may still report.
pub(super) struct ExpectedEvents {
    fault: Option<FlowFault>,
    /// The side whose messages have the fault.
    sender: usize,
    has_retry_limit: bool,
    /// How many events each side may still report: one for each cause to fail.
    left: [u64; 2],
    /// Both ends have been moved to ERROR.
    pub is_flushing: bool,
}

impl ExpectedEvents {
    pub fn new(flow: &Flow, sender: usize) -> Self {
        Self {
            fault: flow.fault,
            sender,
            has_retry_limit: flow.qp.has_retry_limit(),
            left: [0; 2],
            is_flushing: false,
        }
    }

    /// Whether the connection's retries can run out.
    pub fn has_retry_limit(&self) -> bool {
        self.has_retry_limit
    }

    /// Whether the connection may fail at any time, as its fault is to run out of retries.
    pub fn may_always_fail(&self) -> bool {
        self.fault == Some(FlowFault::Retries)
    }

    /// Allows each end one more event.
    pub fn allow_event(&mut self) {
        self.left = self.left.map(|left| left + 1);
    }

    /// Takes an event. False if it should not have come.
    pub fn take(&mut self, side: usize, kind: EventKind) -> bool {
        let expected = match side == self.sender {
            true => self.fault.map(|_| EventKind::QpFatal),
            false => self.fault.and_then(FlowFault::responder_event),
        };
        let has_cause =
            expected == Some(kind) || (self.has_retry_limit && kind == EventKind::QpFatal);
        let is_due = has_cause && self.left[side] > 0;
        self.left[side] -= u64::from(is_due);
        is_due
    }
}

/// A send queue's failed completions since its QP failed.
#[derive(Clone, Copy, Default)]
pub(super) struct Failures {
    /// Completions that failed.
    pub count: usize,
    /// One failed completion has given the cause, so the rest must be flushes.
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
        has_retry_limit: bool,
    ) -> bool {
        let is_first = self.count == 0;
        self.count += 1;
        if status == CompletionStatus::WrFlushErr {
            return true;
        }
        let fits = match (own, later) {
            _ if status == CompletionStatus::RetryExcErr => has_retry_limit && is_first,
            // Payload is read ahead, so older messages may be flushed before this one.
            (Some(fault @ FlowFault::ReadError), _) => status == fault.status(),
            // A NAK may overtake the SACKs of older messages, which are then flushed.
            (Some(fault), _) if fault.triggers_nak() && status == fault.status() => true,
            // A NACK acknowledges nothing, so the oldest message takes the blame.
            (Some(fault), _) | (_, Some(fault @ FlowFault::WriteError)) => {
                status == fault.status() && is_first
            }
            _ => false,
        };
        fits && !std::mem::replace(&mut self.has_cause, true)
    }
}
