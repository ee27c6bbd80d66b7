//! The sprayer's part in fast-forwarding: how long its work on each tick will find nothing to do.

use mrc_protocol::{Plane, Ticks};
use mrc_registers::QpState;

use super::Sprayer;
use crate::blocks::Shared;
use crate::parts::Cycle;

impl Sprayer {
    /// For a quiescent NIC, the first cycle in which a tick might lead to something, or else `end`.
    pub fn next_active_cycle(&self, shared: &Shared, end: Cycle) -> Cycle {
        if end <= shared.clock.tick(0) {
            return end;
        }
        self.next_active_visit(shared, end.min(self.next_announcement(shared)))
    }

    /// The first cycle in which a tick may call for a port status update.
    fn next_announcement(&self, shared: &Shared) -> Cycle {
        let (clock, announcer) = (&shared.clock, &self.endpoint.announcer);
        let due = if shared.settings.port_status_period == Ticks(0) {
            Cycle::MAX
        } else if self.ports.planes(shared).up != announcer.announced() {
            clock.cycle
        } else {
            (announcer.next_repeat()).map_or(Cycle::MAX, |due| clock.cycle_after(due))
        };
        due.max(clock.tick(0))
    }

    /// The first cycle in which a visit of the prober may have an effect, or else `end`.
    fn next_active_visit(&self, shared: &Shared, mut end: Cycle) -> Cycle {
        let (clock, first) = (&shared.clock, self.prober.slot);
        for (slot, earlier) in (first..shared.qp_limit).chain(0..first).zip(0..) {
            let woken = clock.tick(earlier);
            if end <= woken {
                break;
            }
            let qp = &self.qps[usize::from(slot)];
            let mut planes = (0..self.layout.planes()).map(Plane);
            if planes.any(|plane| self.path_change(qp, plane, shared).is_some()) {
                return woken;
            }
            let probes = [
                qp.scorer.next_probe_time(),
                qp.scorer.reverse.next_probe_time(),
            ]
            .into_iter();
            let probes = probes.filter(|_| qp.state == QpState::Rts);
            let period = shared.settings.port_status_period;
            let expiry = qp.scorer.ports_expiry(period, qp.state == QpState::Rts);
            for deadline in probes.chain([expiry]).flatten() {
                end = end.min(clock.cycle_after(deadline).max(woken));
            }
        }
        end
    }
}
