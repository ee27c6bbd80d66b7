//! Whether a NACK fits the packet that it refuses (MRC 7.5.3, 7.5.5.6).

use mrc_wire::{NackReason, Neth};

use super::{Flow, Mark};
use crate::Rule::*;
use crate::echo::{Attempt, Echo};
use crate::form::is_trim;
use crate::judge::{Judge, require};
use crate::packet::{Packet, Place};

impl Flow {
    pub(super) fn nack(&mut self, judge: &mut Judge, packet: &Packet, neth: &Neth) {
        let (psn, reason, headers) = (neth.nack_psn, neth.nack_reason, &packet.headers);
        let seq = self.ledger.unwrap(psn);
        let nack = Mark::new(seq, packet);
        self.owed.stubs.answered();
        if reason == NackReason::UNEXP_EVENT {
            self.stop(packet, nack, Nack5);
        }
        let is_outstanding = self.told() < Some(seq);
        let would_be_known = self.ledger.would_hold(seq);
        // A probe has no PSN, and the specification does not say whether it may draw a NACK.
        let may_be_for_a_probe = self.probes.has_entropy(neth.entropy);
        let Some(slot) = self.ledger.get_mut(seq) else {
            require!(judge, Nack3.if_complete() => !would_be_known || may_be_for_a_probe;
                "the NACK names PSN {psn}, which has not been seen");
            return;
        };
        let mut refused = None;
        if !slot.has_overflowed {
            let echo = Echo {
                rule: Nack3,
                entropy: neth.entropy,
                rtx: headers.bth.rtx(),
                timestamp: neth.tx_timestamp,
                service_time: self.settings.service_time,
            };
            let is_certain = !echo.rtx && slot.has_original();
            refused = echo.trace(judge, slot.attempts.iter().copied(), is_certain);
        }
        if let Some(refused) = refused.filter(|_| is_trim(reason)) {
            if let Some(length) = slot.udp_length {
                require!(judge, Nack4 => headers.udp.length == length, [refused.frame];
                    "the NACK for PSN {psn} has udp.length {}, and the packet had {length}", headers.udp.length);
            }
            trim_reason(judge, neth, &refused);
        }
        if packet.place == Place::Receiver {
            let is_for_latest = |refused: &Attempt| {
                slot.attempts
                    .last()
                    .is_some_and(|it| it.frame == refused.frame)
            };
            let awaits_resend = refused
                .filter(is_for_latest)
                .filter(|_| is_outstanding && reason.name().is_some());
            let resends = slot.resends.get_or_insert_default();
            resends.prompts = resends.prompts.saturating_add(1);
            if let Some(refused) = awaits_resend {
                (resends.nack, resends.nack_was_trim) = (Some((nack, refused)), is_trim(reason));
            }
        }
    }
}

fn trim_reason(judge: &mut Judge, neth: &Neth, refused: &Attempt) {
    if !refused.at_responder {
        return;
    }
    let (psn, reason, dscp) = (neth.nack_psn, neth.nack_reason, judge.profile.dscp);
    if dscp.trimmed.is_some() && dscp.trimmed_lasthop.is_some() {
        require!(judge, Trim5.if_complete() => refused.may_be_stub, [refused.frame];
            "PSN {psn} drew a {reason} NACK, and it arrived whole");
    }
    if dscp.trimmed == Some(refused.dscp) && dscp.trimmed_lasthop != dscp.trimmed {
        require!(judge, Trim5.if_complete() => reason == NackReason::TRIMMED, [refused.frame];
            "PSN {psn} drew a {reason} NACK, and its DSCP was that of an ordinary trim");
    }
}
