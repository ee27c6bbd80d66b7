//! From a trimmed packet to its one retransmission.
//!
//! A congested switch cuts a packet down to its headers and forwards those at high priority
//! (MRC 7.5.3, TRIM-1). The responder [`answer`]s with a NACK, so the requester learns of the loss
//! within a round trip, with no timer and no guess about reordering.

use mrc_registers::NackVerdict;
use mrc_wire::{NackReason, Neth};

use crate::packet::{Nack, Request};
use crate::requester::PacketRecord;

/// The responder's half: the NACK for a trimmed packet (MRC 7.5.3, TRIM-5).
pub fn answer(trimmed: &Request, last_hop: bool, service_time: bool) -> Nack {
    Nack {
        reason: if last_hop {
            NackReason::TRIMMED_LASTHOP
        } else {
            NackReason::TRIMMED
        },
        psn: trimmed.bth.psn,
        echo: trimmed.echo(service_time),
        udp_length: Some(trimmed.udp_length),
    }
}

/// What the requester knows of the PSN that a NACK names.
pub(crate) struct NackedPacket<'a> {
    /// The packet has been issued, and no ACK covers it.
    pub unacknowledged: bool,
    /// The packet's record, if it is believed to be in the network.
    pub in_flight: Option<&'a PacketRecord>,
    /// The packet has no retry left.
    pub retries_exhausted: bool,
}

/// The requester's half: what a NACK, whose BTH had `rtx`, calls for (MRC 7.4.4, table 7-3,
/// NACK-1).
pub(crate) fn judge(neth: &Neth, rtx: bool, nacked: &NackedPacket) -> NackVerdict {
    // A NACK for an earlier try must not cost another retransmission (MRC 7.4.4, NACK-6, NACK-8).
    let is_for_latest_try = nacked
        .in_flight
        .is_some_and(|record| record.is_answered_by(rtx, neth.entropy));
    match neth.nack_reason {
        reason if reason.name().is_none() => NackVerdict::Reserved,
        NackReason::UNEXP_EVENT if nacked.unacknowledged => NackVerdict::Fatal,
        NackReason::UNEXP_EVENT => NackVerdict::Stale,
        _ if !is_for_latest_try => NackVerdict::Stale,
        _ if nacked.retries_exhausted => NackVerdict::GaveUp, // MRC 7.4.4, NACK-5
        NackReason::TRIMMED => NackVerdict::Trimmed,
        NackReason::TRIMMED_LASTHOP => NackVerdict::TrimmedLasthop,
        _ => NackVerdict::Retry,
    }
}
