//! Matches each write that leaves the TX port with the sprayer's choice of its EV.

use std::collections::VecDeque;

use mrc_wire::{Entropy, EntropyOrder, Headers};

use crate::violation::{Checked, broken, require};

/// The sprayer's choice for one write.
#[derive(Clone, Copy)]
pub(crate) struct Pick {
    pub slot: u16,
    pub generation: u64,
    pub ev: u8,
    pub entropy: Entropy,
    /// The [edition](crate::profiles::Profiles::edition) of the profiles that it was made from.
    pub edition: Option<u64>,
}

#[derive(Default)]
pub(crate) struct Departures {
    picks: VecDeque<Pick>,
}

impl Departures {
    pub fn picked(&mut self, pick: Pick) {
        self.picks.push_back(pick);
    }

    /// The choice for a write that has left on `plane`, of `planes`.
    pub fn left(&mut self, write: &Headers, plane: u8, planes: usize) -> Checked<Pick> {
        let psn = write.bth.psn;
        let Some(pick) = self.picks.pop_front() else {
            broken!(Frames, "sends PSN {psn}, for which it chose no EV");
        };
        let (ev, orders) = (pick.ev, [EntropyOrder::PortHigh, EntropyOrder::PortLow]);
        let has_entropy = orders.iter().any(|&it| write.entropy(it) == pick.entropy);
        require!(
            Frames,
            has_entropy && usize::from(ev) % planes == plane.into(),
            "sends PSN {psn} without the plane and the entropy of EV {ev}, which it chose"
        );
        Ok(pick)
    }
}
