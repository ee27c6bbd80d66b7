//! Runs the NICs in turns: each alone, for as long as nothing from the others could reach it.
//!
//! Within a turn a NIC changes only what is its own, and logs what it did. The logs are judged
//! afterwards in order of time, so a run is the same on any number of threads.

use mrc_model::Engine;

use super::nic_turn::{NicTurn, TurnContext};
use super::{Simulation, may_share};
use crate::run::abort::Abort;

/// With fewer cycles to step, over all NICs, waking another thread costs more than it saves.
const MIN_SHARED_CYCLES: u64 = 512;

impl<E: Engine + Send> Simulation<'_, E> {
    /// Gives every NIC a turn up to cycle `end`, once the scenario has [caught up](Self::catch_up).
    pub(super) fn take_turns(&mut self, end: u64) -> Result<(), Abort> {
        let (start, cycle_ps) = (self.now, self.cycle_ps);
        let [start_time, last_time, end_time] =
            [start, end.saturating_sub(1), end].map(|cycle| mrc_text::Duration(cycle * cycle_ps));
        self.fabric.begin_turn(last_time);
        self.collect_arrivals();
        let context = TurnContext {
            plan: self.plan,
            cycle_ps,
            scoreboard: &self.scoreboard,
            connections: &self.connections,
            is_monitored: self.monitor.is_some(),
        };
        let nics = (self.hosts.iter_mut().zip(&mut self.sites)).zip(&mut self.recorders);
        let mut turns = nics.map(|((host, site), recorder)| NicTurn {
            context: &context,
            host,
            site,
            recorder,
            now: start,
        });
        let fabric = &mut self.fabric;
        let mut run_network = || fabric.run_ahead(start_time, end_time);
        if self.stepped_cycles.min(turns.len() as u64 * (end - start)) >= MIN_SHARED_CYCLES
            && may_share()
        {
            let mut turns = Vec::from_iter(turns);
            let run_nics = || mrc_pool::for_each(&mut turns, &|turn| turn.run(end));
            mrc_pool::join(run_nics, run_network);
        } else {
            turns.by_ref().for_each(|mut turn| turn.run(end));
            run_network();
        }
        self.stepped_cycles = self.sites.iter().map(|site| site.stepped_cycles).sum();

        let judged = self.judge_logs();
        self.now = end;
        judged?;
        while let Some(connection) = self.deferred.pop_first() {
            self.post(Some(connection));
        }
        Ok(())
    }

    pub(super) fn collect_arrivals(&mut self) {
        for site in &mut self.sites {
            self.fabric.collect(site.nic, &mut site.ports);
        }
    }
}
