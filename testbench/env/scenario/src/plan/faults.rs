//! How each of a flow's faults is provoked, and what QP-4 says must come of it.

use mrc_model::ports::Work;
use mrc_registers::{CompletionStatus, EventKind, WorkOpcode};

use super::regions::{FOREIGN, SOURCE, destination};
use crate::file::flow::FlowFault;

/// Flipped in a key, it leaves the region's index as it was.
const WRONG_KEY_BIT: u32 = 1 << 31;
const MIN_PMTU: u32 = 256;

impl FlowFault {
    /// The status of the message that fails.
    pub fn status(self) -> CompletionStatus {
        match self {
            Self::BadRkey | Self::RemoteBounds | Self::ReadOnly | Self::ForeignRkey => {
                CompletionStatus::RemAccessErr
            }
            Self::NoReceive | Self::WriteError => CompletionStatus::RemOpErr,
            Self::TooManyImmediates => CompletionStatus::RemInvReqErr,
            Self::BadLkey | Self::LocalBounds | Self::ForeignLkey | Self::ReadError => {
                CompletionStatus::LocProtErr
            }
            Self::TooLong => CompletionStatus::LocLenErr,
            Self::ImmediatesOff => CompletionStatus::LocQpOpErr,
            Self::Retries => CompletionStatus::RetryExcErr,
        }
    }

    /// What the responder reports, if it learns of the fault.
    pub fn responder_event(self) -> Option<EventKind> {
        match self.status() {
            CompletionStatus::RemAccessErr => Some(EventKind::QpAccessErr),
            CompletionStatus::RemInvReqErr => Some(EventKind::QpReqErr),
            CompletionStatus::RemOpErr => Some(EventKind::QpFatal),
            _ => None,
        }
    }

    /// Whether the responder answers the message with a NAK.
    pub fn triggers_nak(self) -> bool {
        self.responder_event().is_some() && self != Self::WriteError
    }

    /// Whether some bytes of the message may still reach the peer's memory.
    pub fn lets_bytes_through(self) -> bool {
        matches!(
            self,
            Self::NoReceive | Self::TooManyImmediates | Self::WriteError | Self::ReadError
        )
    }

    /// Whether the fault aims at a region of another protection domain.
    pub fn is_foreign(self) -> bool {
        matches!(self, Self::ForeignRkey | Self::ForeignLkey)
    }

    pub fn is_about_an_immediate(self) -> bool {
        matches!(
            self,
            Self::NoReceive | Self::TooManyImmediates | Self::ImmediatesOff
        )
    }

    /// The faulty work request that replaces a valid write to the peer's QP in `slot`.
    pub fn apply_to(self, mut work: Work, slot: usize) -> Work {
        // One packet, so that no earlier one lands within the region.
        let short = work.length.min(MIN_PMTU);
        let straddling = |base: u64| base + SOURCE.length + 1 - u64::from(short);
        match self {
            Self::BadRkey => work.rkey ^= WRONG_KEY_BIT,
            Self::BadLkey => work.lkey ^= WRONG_KEY_BIT,
            Self::ReadOnly => (work.rkey, work.remote_address) = (SOURCE.key, SOURCE.base),
            Self::ForeignRkey => (work.rkey, work.remote_address) = (FOREIGN.key, FOREIGN.base),
            Self::ForeignLkey => (work.lkey, work.local_address) = (FOREIGN.key, FOREIGN.base),
            Self::RemoteBounds => {
                (work.length, work.remote_address) = (short, straddling(destination(slot)));
            }
            Self::LocalBounds => {
                (work.length, work.local_address) = (short, straddling(SOURCE.base))
            }
            Self::TooLong => work.length = (1 << 30) + 1,
            _ if self.is_about_an_immediate() => work.opcode = WorkOpcode::WriteImm as u8,
            _ => {}
        }
        work
    }
}
