//! Visits one slot a tick. When that is due, it probes the QP's bad EVs or scouts a reverse path.
//! A visit also tells the requester if the QP has lost its last port, or has a path again.

use mrc_protocol::Plane;
use mrc_registers::{QpState, SprayAction};

use super::{Qp, Sprayer, last_cycle};
use crate::agenda::REQUESTER;
use crate::blocks::Shared;
use crate::messages::{Content, Slot, SprayOutcome};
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
    /// The one plane in which this lap of the slots looks for paths.
    watched_plane: u8,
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
            None => self.visit(shared, queues),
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
            self.pass_visits(1, shared);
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
            let mut planes = (0..self.grid.planes()).map(Plane);
            if planes.any(|plane| self.path_news(qp, plane, shared).is_some()) {
                return woken;
            }
            let probes = [qp.scorer.alarm(), qp.scorer.reverse.alarm()].into_iter();
            let probes = probes.filter(|_| qp.state == QpState::Rts);
            let period = shared.settings.port_status_period;
            let expiry = qp.scorer.ports_expiry(period, qp.state == QpState::Rts);
            for alarm in probes.chain([expiry]).flatten() {
                end = end.min(clock.cycle_after(alarm).max(woken));
            }
        }
        end
    }

    /// Moves on past `visits` slots, as that many visits with no effect would.
    pub fn pass_visits(&mut self, visits: u64, shared: &Shared) {
        // A task that waits for a credit holds the prober where it is.
        if shared.qp_limit > 0 && self.prober.task.is_none() {
            let (reached, slots) = (
                u64::from(self.prober.slot) + visits,
                u64::from(shared.qp_limit),
            );
            let plane = u64::from(self.prober.watched_plane) + reached / slots;
            self.prober.slot = (reached % slots) as Slot;
            self.prober.watched_plane = (plane % u64::from(self.grid.planes())) as u8;
        }
    }

    /// What a visit that watches `plane` would tell the requester of `qp`.
    fn path_news(&self, qp: &Qp, plane: Plane, shared: &Shared) -> Option<SprayOutcome> {
        let up = self.ports.planes(shared).up;
        match qp.waiting_for_path {
            _ if qp.state != QpState::Rts => None,
            false => up.is_empty().then_some(SprayOutcome::NoPath),
            true => (up.has(plane.0) && qp.scorer.has_path(qp.profile(&self.profiles), plane))
                .then_some(SprayOutcome::PathFound),
        }
    }

    fn visit(&mut self, shared: &Shared, queues: &mut Queues) -> Option<Task> {
        self.prober.woken = false;
        let (slot, now) = (usize::from(self.prober.slot), shared.clock.now);
        let news = self.path_news(&self.qps[slot], Plane(self.prober.watched_plane), shared);
        let qp = &mut self.qps[slot];
        if let Some(news) = news.filter(|_| queues.outcomes.has_room(shared.clock.cycle)) {
            qp.waiting_for_path = !qp.waiting_for_path;
            queues.outcomes.push(last_cycle(shared), (qp.id, news));
            queues.agenda.wake(last_cycle(shared) + 1, REQUESTER);
        }
        let period = shared.settings.port_status_period;
        (qp.scorer).expire_ports(period, qp.state == QpState::Rts, now);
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
