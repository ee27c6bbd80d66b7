//! Reliability probes, and the SACKs that answer them (MRC 7.4.6).

use std::collections::VecDeque;

use mrc_wire::{Entropy, Psn, Seth, Transport};

use super::{Flow, sacks};
use crate::Rule::*;
use crate::echo::{Attempt, Echo, Stamp};
use crate::judge::{Judge, require};
use crate::packet::{Body, Packet, Place};

const PROBES_KEPT: usize = 256;

#[derive(Clone)]
struct Probe {
    /// `None` if it was cut off.
    id: Option<u16>,
    psn: Psn,
    attempt: Attempt,
}

#[derive(Clone, Default)]
pub(super) struct State {
    recent: VecDeque<Probe>,
    has_forgotten: bool,
}

impl State {
    pub fn forget(&mut self, share: usize) {
        while self.recent.len() > share.min(PROBES_KEPT) {
            self.recent.pop_front();
            self.has_forgotten = true;
        }
    }

    /// Replies may now answer probes that are not here.
    pub fn lose_track(&mut self) {
        self.has_forgotten = true;
    }

    pub fn has_entropy(&self, entropy: Entropy) -> bool {
        self.recent
            .iter()
            .any(|probe| probe.attempt.has_entropy_in_any_order(entropy))
    }
}

impl Flow {
    pub(super) fn probe(&mut self, packet: &Packet) {
        let (id, stamp) = match packet.headers.transport {
            Transport::Probe(peth) => (
                Some(peth.probe_id),
                Stamp::new(peth.tx_timestamp, peth.tsr(), peth.ftype()),
            ),
            _ => (None, Stamp::Unknown),
        };
        let (psn, attempt) = (packet.headers.bth.psn, Attempt::new(packet, stamp));
        self.probes.recent.push_back(Probe { id, psn, attempt });
        if packet.place == Place::Receiver && packet.body == Body::Whole {
            self.owed.probes.asked(packet);
        }
    }

    pub(super) fn probe_reply(
        &mut self,
        judge: &mut Judge,
        packet: &Packet,
        seth: &Seth,
        id: u16,
        echo: &Echo,
    ) {
        self.owed.probes.answered();
        let State {
            recent,
            has_forgotten,
        } = &self.probes;
        let probes = recent.iter().filter(|probe| probe.id == Some(id));
        let Some(latest) = probes.clone().next_back() else {
            require!(judge, Rto12.if_complete() => *has_forgotten; "the SACK answers probe {id}, which has not been seen");
            return;
        };
        judge.held(Rto12.into());
        let psn = packet.headers.bth.psn;
        require!(judge, Rto13 => psn != latest.psn || psn.get() == 0 || psn == seth.cack_psn, [latest.attempt.frame];
            "the reply to probe {id} reflects its bth.psn, {psn}");
        // An id may be used again, so the trace may lack the probe that is meant.
        let attempts = probes.map(|probe| probe.attempt);
        if !has_forgotten && let Some(trigger) = echo.trace(judge, attempts, false) {
            sacks::mark(judge, seth.m(), &trigger, false);
        }
    }
}
