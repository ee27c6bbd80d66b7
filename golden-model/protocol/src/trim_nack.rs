//! From a trimmed packet to its one retransmission.
//!
//! A congested switch cuts a packet down to its headers and hurries that stub on (TRIM-1). The
//! responder [`answer`]s it with a NACK, so the requester learns of the loss within a round trip,
//! with no timer and no guess about reordering.

use mrc_registers::NackVerdict;
use mrc_wire::{NackReason, Neth};

use crate::packet::{Nack, Request};
use crate::requester::Record;

/// The responder's half: the NACK for a stub.
pub fn answer(stub: &Request, last_hop: bool, service_time: bool) -> Nack {
    Nack {
        reason: if last_hop {
            NackReason::TRIMMED_LASTHOP
        } else {
            NackReason::TRIMMED
        },
        psn: stub.bth.psn,
        echo: stub.echo(service_time),
        udp_length: Some(stub.udp_length),
    }
}

/// What the requester knows of the PSN that a NACK names.
pub(crate) struct Named<'a> {
    /// It has been issued, and no ACK covers it.
    pub unacknowledged: bool,
    /// Its record, if it is believed to be in the network.
    pub in_flight: Option<&'a Record>,
    /// It has no retry left.
    pub spent: bool,
}

/// The requester's half: what a NACK, whose BTH had `rtx`, calls for.
pub(crate) fn judge(neth: &Neth, rtx: bool, named: &Named) -> NackVerdict {
    // A NACK for an earlier try must not cost another retransmission (NACK-6, NACK-8).
    let is_for_latest_try = named
        .in_flight
        .is_some_and(|record| record.is_answered_by(rtx, neth.entropy));
    match neth.nack_reason {
        reason if reason.name().is_none() => NackVerdict::Reserved,
        NackReason::UNEXP_EVENT if named.unacknowledged => NackVerdict::Fatal,
        NackReason::UNEXP_EVENT => NackVerdict::Stale,
        _ if !is_for_latest_try => NackVerdict::Stale,
        _ if named.spent => NackVerdict::GaveUp, // NACK-5
        NackReason::TRIMMED => NackVerdict::Trimmed,
        NackReason::TRIMMED_LASTHOP => NackVerdict::TrimmedLasthop,
        _ => NackVerdict::Retry,
    }
}
