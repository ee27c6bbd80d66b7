//! What a run tells its [`Monitor`](crate::Monitor). Without one, each call is a single branch.

use mrc_model::Engine;

use super::Simulation;
use crate::run::monitor::{NicEvent, RunSetup, Snapshot};

impl<E: Engine> Simulation<'_, E> {
    pub(super) fn report_setup(&mut self) {
        let Some(monitor) = &mut self.monitor else {
            return;
        };
        let start = self.hosts.first().map_or(0, |host| host.cycle());
        monitor.begin(RunSetup::of(self.plan, start));
    }

    #[inline]
    pub(super) fn report(&mut self, host_index: usize, cycle: u64, event: NicEvent<'_>) {
        if let Some(monitor) = &mut self.monitor {
            monitor.nic_event(self.placement.hosts[host_index].nic, cycle, event);
        }
    }

    #[inline]
    pub(super) fn report_snapshot(&mut self) {
        let Some(monitor) = &mut self.monitor else {
            return;
        };
        let (placement, hosts) = (self.placement, &self.hosts);
        let denied_evs = |nic, slot: u16| {
            let host_index = placement.host_index_of(nic)?;
            let side = placement.hosts[host_index].slots.get(usize::from(slot))?;
            let profile = placement.end(*side).profile;
            Some(hosts[host_index].denied_evs(profile).collect())
        };
        let snapshot = Snapshot {
            fabric: &self.fabric,
            denied_evs: &denied_evs,
        };
        monitor.snapshot(hosts.first().map_or(0, |host| host.cycle()), &snapshot);
    }
}
