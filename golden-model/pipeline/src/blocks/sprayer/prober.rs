//! The prober visits one slot a tick. When that is due, it probes the QP's bad EVs or sends a
//! reverse-path probe. A visit also tells the requester if the QP has lost its last port, or has a
//! path again.

use mrc_protocol::Plane;
use mrc_registers::{QpState, SprayAction};

use super::Sprayer;
use super::state::{ProberTask, Qp, step_end_cycle};
use crate::blocks::Shared;
use crate::event_queue::REQUESTER;
use crate::messages::{Content, Slot, SprayOutcome};
use crate::queues::Queues;

impl Sprayer {
    #[inline]
    pub(super) fn can_probe(&self, shared: &Shared, queues: &Queues) -> bool {
        match self.prober.task {
            Some(ProberTask::Round(plane, _) | ProberTask::ReverseProbe(plane)) => {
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
            Some(ProberTask::ReverseProbe(plane)) => {
                if up.has(plane.0)
                    && let Some(id) = qp.scorer.reverse_probe(profile, plane, &mut self.random)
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
            Some(ProberTask::Round(plane, row)) => {
                match qp.scorer.next_probe(profile, plane, row) {
                    Some((id, next_row)) if up.has(plane.0) => {
                        if qp.waiting_for_path || !qp.scorer.is_held_down(profile, id.ev()) {
                            let probe = Content::Probe(id);
                            self.send(SprayAction::Probe, slot, id.ev(), probe, shared, queues);
                        }
                        Some(ProberTask::Round(plane, next_row))
                    }
                    _ => (plane.0 + 1 < self.layout.planes())
                        .then_some(ProberTask::Round(Plane(plane.0 + 1), 0)),
                }
            }
        };
        if self.prober.task.is_none() {
            self.advance_prober(1, shared);
        }
    }

    /// Moves on past `visits` slots, as that many visits with no effect would.
    pub fn advance_prober(&mut self, visits: u64, shared: &Shared) {
        // A task that waits for a credit holds the prober where it is.
        if shared.qp_limit > 0 && self.prober.task.is_none() {
            let (reached, slots) = (
                u64::from(self.prober.slot) + visits,
                u64::from(shared.qp_limit),
            );
            let plane = u64::from(self.prober.watched_plane) + reached / slots;
            self.prober.slot = (reached % slots) as Slot;
            self.prober.watched_plane = (plane % u64::from(self.layout.planes())) as u8;
        }
    }

    /// What a visit that watches `plane` would tell the requester of `qp`.
    pub(super) fn path_change(
        &self,
        qp: &Qp,
        plane: Plane,
        shared: &Shared,
    ) -> Option<SprayOutcome> {
        let up = self.ports.planes(shared).up;
        match qp.waiting_for_path {
            _ if qp.state != QpState::Rts => None,
            false => up.is_empty().then_some(SprayOutcome::NoPath),
            true => (up.has(plane.0) && qp.scorer.has_path(qp.profile(&self.profiles), plane))
                .then_some(SprayOutcome::PathFound),
        }
    }

    fn visit(&mut self, shared: &Shared, queues: &mut Queues) -> Option<ProberTask> {
        self.prober.woken = false;
        let (slot, now) = (usize::from(self.prober.slot), shared.clock.now);
        let change = self.path_change(&self.qps[slot], Plane(self.prober.watched_plane), shared);
        let qp = &mut self.qps[slot];
        if let Some(change) = change.filter(|_| queues.outcomes.has_room(shared.clock.cycle)) {
            qp.waiting_for_path = !qp.waiting_for_path;
            queues
                .outcomes
                .push(step_end_cycle(shared), (qp.id, change));
            queues.wakeups.wake(step_end_cycle(shared) + 1, REQUESTER);
        }
        let period = shared.settings.port_status_period;
        (qp.scorer).expire_ports(period, qp.state == QpState::Rts, now);
        if qp.state != QpState::Rts {
            None
        } else if qp.scorer.start_probing(now) {
            Some(ProberTask::Round(Plane(0), 0))
        } else {
            qp.scorer
                .reverse
                .start_probe(self.layout.planes(), now)
                .map(ProberTask::ReverseProbe)
        }
    }
}
