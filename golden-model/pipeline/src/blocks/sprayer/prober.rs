//! Visits one slot a tick, and probes its bad EVs when that is due.

use mrc_protocol::Plane;
use mrc_registers::QpState;

use super::Sprayer;
use crate::blocks::Shared;
use crate::messages::{Content, Slot};
use crate::queues::Queues;

#[derive(Clone, Debug, Default)]
pub(super) struct Prober {
    slot: Slot,
    woken: bool,
    /// The plane and row that the round under way has reached.
    round: Option<(Plane, u8)>,
}

impl Prober {
    pub fn is_awake(&self) -> bool {
        self.woken || self.round.is_some()
    }

    pub fn wake(&mut self) {
        self.woken = true;
    }
}

impl Sprayer {
    #[inline]
    pub(super) fn can_probe(&self, shared: &Shared, queues: &Queues) -> bool {
        self.prober.round.map_or(self.prober.woken, |(plane, _)| {
            let planes = self.ports.planes(shared);
            queues.frames.has_room(shared.clock.cycle) && !(planes.up - planes.open).has(plane.0)
        })
    }

    pub(super) fn probe(&mut self, shared: &Shared, queues: &mut Queues) {
        let slot = self.prober.slot;
        let qp = &mut self.qps[usize::from(slot)];
        let is_ready = qp.state == QpState::Rts;
        self.prober.round = match self.prober.round {
            None => {
                self.prober.woken = false;
                (is_ready && qp.scorer.start_probing(shared.clock.now)).then_some((Plane(0), 0))
            }
            Some(_) if !is_ready => None,
            Some((plane, row)) => {
                let probe = qp.scorer.next_probe(qp.profile(&self.profiles), plane, row);
                match probe.filter(|_| self.ports.planes(shared).up.has(plane.0)) {
                    Some((id, next_row)) => {
                        self.send(slot, id.ev(), Content::Probe(id), shared, queues);
                        Some((plane, next_row))
                    }
                    None => (plane.0 + 1 < self.grid.planes()).then_some((Plane(plane.0 + 1), 0)),
                }
            }
        };
        if self.prober.round.is_none() {
            self.prober.slot = shared.slot_after(slot).unwrap_or(0);
        }
    }
}
