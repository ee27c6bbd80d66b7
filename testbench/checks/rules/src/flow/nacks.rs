//! Checks that a NACK fits the packet that it refuses (MRC 7.5.3, 7.5.5.6).

use mrc_wire::{NackReason, Neth};

use super::Flow;
use super::seq::SeenPsn;
use crate::Rule::*;
use crate::echo::{Echo, Transmission};
use crate::packet::{CapturePoint, Packet};
use crate::scoreboard::{Scoreboard, require};
use crate::single_frame::is_trim;

impl Flow {
    /// Checks a NACK, and notes the resend that it asks for.
    pub(super) fn nack(&mut self, scoreboard: &mut Scoreboard, packet: &Packet, neth: &Neth) {
        let (psn, reason, headers) = (neth.nack_psn, neth.nack_reason, &packet.headers);
        let seq = self.history.unwrap(psn);
        let nack = SeenPsn::new(seq, packet);
        self.pending.stubs.answered();
        self.note_answer_to_duplicates(scoreboard, packet);
        self.sending.blamed_paths += 1;
        self.sending.highest_arrival = self.sending.highest_arrival.max(Some(seq));
        self.acks.has_operation_error |=
            reason == NackReason::UNEXP_EVENT || reason.name().is_none();
        if reason == NackReason::UNEXP_EVENT {
            self.note_fatal_reply(packet, nack, Nack5);
        }
        let is_outstanding = self.cumulative() < Some(seq);
        let would_be_known = self.history.would_hold(seq);
        // A probe has no PSN, and the specification does not say whether it may draw a NACK.
        let may_be_for_a_probe = self.probes.has_entropy(neth.entropy);
        let is_leaving = packet.place == CapturePoint::Sender;
        if reason == NackReason::PSN_OOR_WINDOW && is_leaving && !may_be_for_a_probe {
            self.check_out_of_window(scoreboard, nack);
        }
        let Some(entry) = self.history.get_mut(seq) else {
            require!(scoreboard, Nack3.if_complete() => !would_be_known || may_be_for_a_probe;
                "the NACK names PSN {psn}, which has not been seen");
            return;
        };
        let mut refused = None;
        if !entry.has_overflowed {
            let echo = Echo {
                rule: Nack3,
                entropy: neth.entropy,
                rtx: headers.bth.rtx(),
                timestamp: neth.tx_timestamp,
                service_time: self.settings.service_time,
                order: self.settings.entropy,
            };
            let is_certain = !echo.rtx && entry.has_original();
            refused =
                echo.check_against(scoreboard, entry.transmissions.iter().copied(), is_certain);
        }
        if let Some(refused) = refused.filter(|_| is_trim(reason)) {
            if let Some(length) = entry.udp_length {
                require!(scoreboard, Nack4 => headers.udp.length == length, [refused.frame];
                    "the NACK for PSN {psn} has udp.length {}, and the packet had {length}", headers.udp.length);
            }
            check_trim_reason(scoreboard, neth, &refused);
        }
        let resends = entry.resends.get_or_insert_default();
        resends.unused_nacks = resends.unused_nacks.saturating_add(1);
        resends.is_lost = refused.is_some() && matches!(entry.transmissions[..], [it] if !it.rtx);
        if packet.place == CapturePoint::Receiver {
            let is_for_latest = |refused: &Transmission| {
                entry
                    .transmissions
                    .last()
                    .is_some_and(|it| it.frame == refused.frame)
            };
            let awaits_resend = refused
                .filter(is_for_latest)
                .filter(|_| is_outstanding && reason.name().is_some());
            if let Some(refused) = awaits_resend {
                (resends.nack, resends.nack_was_trim) = (Some((nack, refused)), is_trim(reason));
            }
        }
    }
}

fn check_trim_reason(scoreboard: &mut Scoreboard, neth: &Neth, refused: &Transmission) {
    if !refused.at_responder {
        return;
    }
    let (psn, reason, dscp) = (neth.nack_psn, neth.nack_reason, scoreboard.profile.dscp);
    if dscp.trimmed.is_some() && dscp.trimmed_lasthop.is_some() {
        require!(scoreboard, Trim5.if_complete() => refused.may_be_stub, [refused.frame];
            "PSN {psn} drew a {reason} NACK, and it arrived whole");
    }
    if dscp.trimmed == Some(refused.dscp) && dscp.trimmed_lasthop != dscp.trimmed {
        require!(scoreboard, Trim5.if_complete() => reason == NackReason::TRIMMED, [refused.frame];
            "PSN {psn} drew a {reason} NACK, and its DSCP was that of an ordinary trim");
    }
}
