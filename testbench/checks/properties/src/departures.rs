//! Matches each frame that leaves the TX port with the sprayer's choice of its EV.

use std::collections::VecDeque;

use mrc_model::ports::Srv6InsertTrace;
use mrc_registers::SprayAction;
use mrc_wire::{Entropy, EntropyOrder, Headers, Opcode};

use crate::headers::Addressing;
use crate::violation::{Checked, broken, require};

/// The sprayer's choice for one frame.
#[derive(Clone, Copy)]
pub(crate) struct Pick {
    pub action: SprayAction,
    pub slot: u16,
    pub generation: u64,
    pub ev: u8,
    pub entropy: Entropy,
    /// The [edition](crate::profiles::Profiles::edition) of the profiles that it was made from.
    pub edition: Option<u64>,
    /// `None` if a command may have been changing it.
    pub addressing: Option<Addressing>,
}

#[derive(Default)]
pub(crate) struct Departures {
    /// `None` stands for the answer to an endpoint request that matched no QP.
    picks: VecDeque<Option<Pick>>,
    outer_headers: VecDeque<Srv6InsertTrace>,
}

impl Departures {
    pub fn picked(&mut self, pick: Option<Pick>) {
        self.picks.push_back(pick);
    }

    pub fn encapsulated(&mut self, trace: &Srv6InsertTrace) -> Checked {
        self.outer_headers.push_back(*trace);
        require!(
            Frames,
            self.outer_headers.len() <= self.picks.len(),
            "traces an outer header for no frame"
        );
        Ok(())
    }

    /// The choice for a frame that has left on `plane`, of `planes`.
    pub fn left(&mut self, sent: &Headers, plane: u8, planes: usize) -> Checked<Option<Pick>> {
        let (opcode, psn) = (sent.bth.opcode, sent.bth.psn);
        let is_for_it = |pick: &Option<Pick>| match pick.as_ref().map(|it| it.action) {
            None => opcode == Opcode::ENDPOINT_RESPONSE,
            Some(SprayAction::Data) => opcode.is_write(),
            Some(SprayAction::Control) => !opcode.is_write() && opcode != Opcode::PROBE,
            Some(_) => opcode == Opcode::PROBE,
        };
        let Some(pick) = self.picks.pop_front().filter(is_for_it) else {
            broken!(
                Frames,
                "sends a {opcode} with PSN {psn}, for which it chose no EV"
            );
        };
        let Some(pick) = pick else { return Ok(None) };
        let (ev, orders) = (pick.ev, [EntropyOrder::PortHigh, EntropyOrder::PortLow]);
        let has_entropy = match &pick.addressing {
            Some(it) => sent.entropy(it.route.order) == pick.entropy,
            None => orders.iter().any(|&it| sent.entropy(it) == pick.entropy),
        };
        require!(
            Frames,
            has_entropy && usize::from(ev) % planes == plane.into(),
            "sends a {opcode} with PSN {psn} without the plane and the entropy of EV {ev}, which it chose"
        );
        if let Some(srv6) = &sent.srv6 {
            let due = Srv6InsertTrace {
                qp: pick.slot,
                destination: srv6.outer.dst.to_bits(),
                segment: srv6.routing.map_or(0, |it| it.segment.to_bits()),
            };
            require!(
                Frames,
                self.outer_headers.pop_front() == Some(due),
                "sends a {opcode} with another outer header than it traced"
            );
        }
        Ok(Some(pick))
    }
}
