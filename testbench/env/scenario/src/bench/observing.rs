//! What the bench tells an [`Observer`](crate::Observer). Without one, each call is a single test.

use mrc_model::Engine;

use super::Bench;
use crate::observer::{Sight, Stage, Survey};

impl<E: Engine> Bench<'_, E> {
    pub(super) fn show_stage(&mut self) {
        let Some(observer) = &mut self.observer else {
            return;
        };
        let (scenario, transfers) = (self.scenario, self.roster.transfers.iter());
        let flows = 0..scenario.file.flow.len();
        observer.begin(Stage {
            description: scenario.description().to_owned(),
            start: self.hosts.first().map_or(0, |host| host.cycle()),
            cycle_ps: self.cycle_ps,
            planes: scenario.config().planes,
            nics: scenario.nics().collect(),
            flows: flows.map(|flow| scenario.flow_name(flow)).collect(),
            transfers: transfers.map(|it| [it.flow, it.from, it.to]).collect(),
        });
    }

    /// Tells of something in a NIC's present cycle.
    #[inline]
    pub(super) fn show(&mut self, seat: usize, sight: Sight<'_>) {
        if self.observer.is_some() {
            self.show_at(seat, self.hosts[seat].cycle(), sight);
        }
    }

    #[inline]
    pub(super) fn show_at(&mut self, seat: usize, cycle: u64, sight: Sight<'_>) {
        if let Some(observer) = &mut self.observer {
            observer.see(self.roster.seats[seat].nic, cycle, sight);
        }
    }

    #[inline]
    pub(super) fn show_cycle(&mut self, seat: usize) {
        if let Some(observer) = &mut self.observer {
            let (nic, host) = (self.roster.seats[seat].nic, &self.hosts[seat]);
            let (trace, findings) = (&host.engine().outputs().trace, host.findings());
            observer.see(nic, host.cycle(), Sight::Cycle { trace, findings });
        }
    }

    #[inline]
    pub(super) fn show_network(&mut self) {
        let Some(observer) = &mut self.observer else {
            return;
        };
        let (roster, hosts) = (self.roster, &self.hosts);
        let denied_evs = |nic, slot: u16| {
            let seat = roster.seats.binary_search_by_key(&nic, |it| it.nic).ok()?;
            let side = roster.seats[seat].slots.get(usize::from(slot))?;
            Some(hosts[seat].denied_evs(roster.end(*side).profile).collect())
        };
        let survey = Survey {
            fabric: &self.fabric,
            denied_evs: &denied_evs,
        };
        observer.survey(hosts.first().map_or(0, |host| host.cycle()), &survey);
    }
}
