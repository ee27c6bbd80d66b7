//! The ways in which a flow can be made to fail, and what QP-4 says must come of each.

use mrc_host::Host;
use mrc_model::Engine;
use mrc_model::ports::Work;
use mrc_registers::{CompletionStatus, EventKind, WorkOpcode};
use mrc_text::{Error, Probability};
use schemars::JsonSchema;
use serde::Deserialize;

use super::check::Keys;
use super::file::Flow;
use crate::regions::{FOREIGN, SOURCE, destination};

/// Flipped in a key, it leaves the region's index as it was.
const WRONG_KEY_BIT: u32 = 1 << 31;
const SMALLEST_PMTU: u32 = 256;

/// What is wrong with one message of each QP.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum FlowFault {
    /// The peer has no such key.
    BadRkey,
    /// Its last byte lies past the peer's region.
    RemoteBounds,
    /// The peer's region allows no remote write.
    ReadOnly,
    /// The peer's region is in another protection domain than the peer's QP.
    ForeignRkey,
    /// It is a WriteIMM, and the peer has posted no receive.
    NoReceive,
    /// It is a WriteIMM, and the peer can stash no immediate.
    TooManyImmediates,
    /// The peer's memory fails to store its last byte.
    WriteError,
    /// The sender has no such key.
    BadLkey,
    /// Its last byte lies past the sender's region.
    LocalBounds,
    /// The sender's region is in another protection domain than its QP.
    ForeignLkey,
    /// It is a byte longer than 1GiB.
    TooLong,
    /// It is a WriteIMM on a QP that allows none.
    ImmediatesOff,
    /// The sender's memory fails to read its last byte.
    ReadError,
    /// Nothing, but the QP may use up its retries at any time.
    Retries,
}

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
    pub fn draws_a_nak(self) -> bool {
        self.responder_event().is_some() && self != Self::WriteError
    }

    /// Whether some bytes of the message may still reach the peer's memory.
    pub fn lets_bytes_through(self) -> bool {
        matches!(
            self,
            Self::NoReceive | Self::TooManyImmediates | Self::WriteError | Self::ReadError
        )
    }

    /// Whether it aims at a region of another protection domain.
    pub fn is_foreign(self) -> bool {
        matches!(self, Self::ForeignRkey | Self::ForeignLkey)
    }

    fn is_about_an_immediate(self) -> bool {
        matches!(
            self,
            Self::NoReceive | Self::TooManyImmediates | Self::ImmediatesOff
        )
    }

    /// What is posted in place of a sound write to the peer's QP in `slot`.
    pub fn spoil(self, mut work: Work, slot: usize) -> Work {
        // One packet, so that no earlier one lands within the region.
        let short = work.length.min(SMALLEST_PMTU);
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

    /// Breaks the memory that a write from one seat to another needs, if that is the fault.
    pub fn break_memory<E: Engine>(
        self,
        work: &Work,
        [from, to]: [usize; 2],
        hosts: &mut [Host<E>],
    ) {
        let last_byte = |start: u64| {
            let end = start + u64::from(work.length);
            end - 1..end
        };
        match self {
            Self::ReadError => hosts[from]
                .memory_mut()
                .fail_reads(last_byte(work.local_address)),
            Self::WriteError => {
                let memory = hosts[to].memory_mut();
                memory.fail_writes(last_byte(work.remote_address));
            }
            _ => {}
        }
    }
}

pub(super) fn check(flow: &Flow, keys: &Keys<'_>) -> Result<(), Error> {
    let spoils = flow.fault.is_some_and(|fault| fault != FlowFault::Retries);
    let cause = "needs a `fault` that spoils a message";
    keys.require(spoils || flow.fault_at == 0, "fault_at", cause)?;
    keys.within(
        "fault_at",
        flow.fault_at,
        0..=flow.count.map_or(u64::MAX, |n| n.saturating_sub(1)),
    )?;
    let Some(fault) = flow.fault else {
        return Ok(());
    };
    let is_alone = !fault.is_about_an_immediate() || flow.write_imm == Probability::NEVER;
    keys.require(
        is_alone,
        "fault",
        "must have the only WriteIMM; leave out `write_imm`",
    )?;
    let cause = "needs `qp.exponential_retries` below 25, which means for ever";
    keys.require(spoils || flow.qp.gives_up(), "fault", cause)
}
