//! Visits one slot a tick. When that is due, it probes the QP's bad EVs or scouts a reverse path.

use mrc_protocol::Plane;
use mrc_registers::{QpState, SprayAction};

use super::Sprayer;
use crate::blocks::Shared;
use crate::messages::{Content, Slot};
use crate::parts::Cycle;
use crate::queues::Queues;

/// What is left to do for the slot in hand.
#[derive(Clone, Copy, Debug)]
enum Task {
    /// A round of probes, which has reached this plane and row.
    Round(Plane, u8),
    Scout(Plane),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Prober {
    slot: Slot,
    woken: bool,
    task: Option<Task>,
}

impl Prober {
    pub fn is_awake(&self) -> bool {
        self.woken || self.task.is_some()
    }

    pub fn wake(&mut self) {
        self.woken = true;
    }
}

impl Sprayer {
    #[inline]
    pub(super) fn can_probe(&self, shared: &Shared, queues: &Queues) -> bool {
        match self.prober.task {
            Some(Task::Round(plane, _) | Task::Scout(plane)) => {
                self.can_send_on(plane, shared, queues)
            }
            None => self.prober.woken,
        }
    }

    pub(super) fn probe(&mut self, shared: &Shared, queues: &mut Queues) {
        let (slot, up) = (self.prober.slot, self.ports.planes(shared).up);
        let qp = &mut self.qps[usize::from(slot)];
        let profile = qp.profile(&self.profiles);
        self.prober.task = match self.prober.task {
            None => self.visit(shared),
            Some(_) if qp.state != QpState::Rts => None,
            Some(Task::Scout(plane)) => {
                if up.has(plane.0)
                    && let Some(id) = qp.scorer.scout(profile, plane, &mut self.random)
                {
                    self.send(
                        SprayAction::Scout,
                        slot,
                        id.ev(),
                        Content::Probe(id),
                        shared,
                        queues,
                    );
                }
                None
            }
            Some(Task::Round(plane, row)) => match qp.scorer.next_probe(profile, plane, row) {
                Some((id, next_row)) if up.has(plane.0) => {
                    self.send(
                        SprayAction::Probe,
                        slot,
                        id.ev(),
                        Content::Probe(id),
                        shared,
                        queues,
                    );
                    Some(Task::Round(plane, next_row))
                }
                _ => {
                    (plane.0 + 1 < self.grid.planes()).then_some(Task::Round(Plane(plane.0 + 1), 0))
                }
            },
        };
        if self.prober.task.is_none() {
            self.prober.slot = shared.slot_after(slot).unwrap_or(0);
        }
    }

    /// For a NIC at rest: no visit before the cycle returned, at most `end`, has any effect.
    pub(super) fn next_fruitful_visit(&self, shared: &Shared, mut end: Cycle) -> Cycle {
        let (clock, first) = (&shared.clock, self.prober.slot);
        for (slot, earlier) in (first..shared.qp_limit).chain(0..first).zip(0..) {
            let woken = clock.tick(earlier);
            if end <= woken {
                break;
            }
            let qp = &self.qps[usize::from(slot)];
            let probes = [qp.scorer.alarm(), qp.scorer.reverse.alarm()].into_iter();
            let probes = probes.filter(|_| qp.state == QpState::Rts);
            let expiry = qp.scorer.peer.alarm(shared.settings.port_status_period);
            for alarm in probes.chain([expiry]).flatten() {
                end = end.min(clock.cycle_after(alarm).max(woken));
            }
        }
        end
    }

    /// Stands for the visits of so many ticks, none of which has any effect.
    pub fn pass_visits(&mut self, ticks: u64, shared: &Shared) {
        // A task that waits for a credit holds the prober where it is.
        if shared.qp_limit > 0 && self.prober.task.is_none() {
            let slot = (u64::from(self.prober.slot) + ticks) % u64::from(shared.qp_limit);
            self.prober.slot = slot as Slot;
        }
    }

    fn visit(&mut self, shared: &Shared) -> Option<Task> {
        self.prober.woken = false;
        let (qp, now) = (
            &mut self.qps[usize::from(self.prober.slot)],
            shared.clock.now,
        );
        qp.scorer
            .peer
            .expire(shared.settings.port_status_period, now);
        if qp.state != QpState::Rts {
            None
        } else if qp.scorer.start_probing(now) {
            Some(Task::Round(Plane(0), 0))
        } else {
            qp.scorer
                .reverse
                .start_scouting(self.grid.planes(), now)
                .map(Task::Scout)
        }
    }
}
