//! Checks reliability probes, and the SACKs that answer them (MRC 7.4.6).

use mrc_wire::{Seth, Transport};

use super::state::{Probe, ProbeState};
use super::{Flow, sacks};
use crate::Rule::*;
use crate::echo::{Echo, Timestamp, Transmission};
use crate::packet::{Body, CapturePoint, Packet};
use crate::scoreboard::{Scoreboard, require};

impl Flow {
    pub(super) fn probe(&mut self, packet: &Packet) {
        let (id, stamp) = match packet.headers.transport {
            Transport::Probe(peth) => (
                Some(peth.probe_id),
                Timestamp::new(peth.tx_timestamp, peth.tsr(), peth.ftype()),
            ),
            _ => (None, Timestamp::Unknown),
        };
        let (psn, transmission) = (packet.headers.bth.psn, Transmission::new(packet, stamp));
        self.sending.probes += 1;
        self.probes.recent.push_back(Probe {
            id,
            psn,
            transmission,
        });
        if packet.place == CapturePoint::Receiver && packet.body == Body::Whole {
            self.pending.probes.asked(packet);
        }
    }

    pub(super) fn probe_reply(
        &mut self,
        scoreboard: &mut Scoreboard,
        packet: &Packet,
        seth: &Seth,
        id: u16,
        echo: &Echo,
    ) {
        self.pending.probes.answered();
        let ProbeState {
            recent,
            has_forgotten,
        } = &self.probes;
        let probes = recent.iter().filter(|probe| probe.id == Some(id));
        let Some(latest) = probes.clone().next_back() else {
            require!(scoreboard, Rto12.if_complete() => *has_forgotten; "the SACK answers probe {id}, which has not been seen");
            return;
        };
        scoreboard.held(Rto12.into());
        let psn = packet.headers.bth.psn;
        require!(scoreboard, Rto13 => psn != latest.psn || psn.get() == 0 || psn == seth.cack_psn, [latest.transmission.frame];
            "the reply to probe {id} reflects its bth.psn, {psn}");
        // An id may be used again, so the trace may lack the probe that is meant.
        let transmissions = probes.map(|probe| probe.transmission);
        if !has_forgotten
            && let Some(trigger) = echo.check_against(scoreboard, transmissions, false)
        {
            sacks::check_ecn_echo(scoreboard, seth.m(), &trigger, false);
        }
    }
}
