//! Runs the cycles, skipping those in which nothing can happen, and decides when a run is over.

use mrc_host::Host;
use mrc_model::Engine;
use mrc_text::Duration;

use super::Simulation;
use crate::run::abort::{Abort, Check};
use crate::run::hostile::HostileAgent;

/// The fewest cycles between polls, which ask whether the work is over or stuck.
const POLL_CYCLES: u64 = 256;
/// Probes may keep the network busy for ever, so it is given only this long to empty.
const DRAIN_ROUND_TRIPS: u64 = 8;
/// Progress may take two round trips, and a frame may wait at a stalled RX port on each leg.
const EXCUSED_RX_WAITS: u64 = 4;

impl<E: Engine + Send> Simulation<'_, E> {
    /// Runs until all work is done, or the watchdog fires.
    pub(super) fn work(&mut self) -> Result<(), Abort> {
        let timeout = self.plan.watchdog();
        // Until something happens, each poll before this cycle would repeat the last.
        let mut settled_until = 0;
        // A deadline that has passed, and the later one that replaced it. None is put off twice.
        let (mut missed, mut extended) = (0, 0);
        loop {
            self.check_cycle_limit()?;
            self.run_until_poll(settled_until)?;
            let Some(awaited) = self.scoreboard.waits_for() else {
                if self.is_over_by(self.now) {
                    return Ok(());
                }
                self.last_progress = self.now;
                settled_until = if self.is_over_by(u64::MAX) {
                    0
                } else {
                    u64::MAX
                };
                continue;
            };
            settled_until = self.last_progress + self.plan.cycles(timeout);
            if self.now > settled_until && missed != settled_until {
                missed = settled_until;
                extended = missed + EXCUSED_RX_WAITS * self.longest_rx_wait();
            }
            if self.now > settled_until.max(extended) {
                let cause = format!("watchdog: no progress in {timeout}; {awaited}");
                let cycle = self.hosts[0].cycle();
                return Err(Abort {
                    check: Check::Watchdog,
                    nic: None,
                    cycle,
                    cause,
                });
            }
        }
    }

    /// The cycles for which the bench has kept a NIC from a frame that has reached it.
    fn longest_rx_wait(&self) -> u64 {
        let arrivals = self.sites.iter().filter_map(|it| it.ports.oldest_arrival());
        (arrivals.min()).map_or(0, |time| self.now.saturating_sub(self.plan.cycles(time)))
    }

    fn check_cycle_limit(&self) -> Result<(), Abort> {
        let (cycle, limit) = (self.hosts[0].cycle(), self.plan.cycle_limit);
        match cycle > limit / self.hosts.len() as u64 {
            true => Err(Abort {
                check: Check::Watchdog,
                nic: None,
                cycle,
                cause: format!("watchdog: work is left after {limit} cycles"),
            }),
            false => Ok(()),
        }
    }

    /// Lets the network empty. Late copies arrive after the last completion, and must do no harm.
    pub(super) fn drain(&mut self) -> Result<(), Abort> {
        let round_trip = self.plan.cycles(self.plan.round_trip());
        let deadline = self.now + DRAIN_ROUND_TRIPS * round_trip;
        let mut was_idle = false;
        // Short turns notice sooner that all is over.
        self.turn = self.turn.min(POLL_CYCLES);
        while self.now < deadline {
            self.run_until_poll(0)?;
            let is_idle = self.fabric.is_idle()
                && self.sites.iter().all(|site| site.ports.is_drained())
                && self.hosts.iter().all(Host::is_idle);
            if was_idle && is_idle {
                break;
            }
            was_idle = is_idle;
        }
        Ok(())
    }

    /// Whether nothing would be left to post or to do at `cycle`, as things stand.
    fn is_over_by(&self, cycle: u64) -> bool {
        self.senders().all(|sender| sender.is_finished(cycle))
            && self.timeline.is_over()
            && self.hostiles().all(HostileAgent::is_over)
    }

    /// Runs to the next poll. Polls before `settled_until` are skipped while nothing happens.
    ///
    /// Where a turn ends never depends on who is idle, so that every engine gives the same run.
    fn run_until_poll(&mut self, settled_until: u64) -> Result<(), Abort> {
        let period = POLL_CYCLES.next_multiple_of(self.turn);
        let poll = self.now + period;
        if settled_until > poll && self.next_event_cycle() > poll {
            self.catch_up();
            let quiet = self.quiet_cycles().min(settled_until - self.now);
            if quiet >= period {
                return self.take_turns(self.now + quiet - quiet % period);
            }
        }
        while self.now < poll {
            self.catch_up();
            let end = (self.now + self.turn).min(self.next_event_cycle());
            self.take_turns(end.max(self.now + 1))?;
        }
        Ok(())
    }

    /// Brings the scenario and the network up to this cycle.
    fn catch_up(&mut self) {
        if self.starts.pop_if(|start| *start == self.now).is_some() {
            self.post(None);
        }
        self.follow_timeline();
        self.fabric.advance(self.time());
        self.report_snapshot();
    }

    /// The cycles, from this one, in which nothing can happen anywhere.
    fn quiet_cycles(&mut self) -> u64 {
        self.collect_arrivals();
        // A port may have changed since the NICs last looked, which was in the last cycle.
        let (now, last_cycle) = (
            self.now,
            Duration(self.now.saturating_sub(1) * self.cycle_ps),
        );
        let until = |time: Option<Duration>| {
            let cycle = time.map_or(u64::MAX, |time| time.ps().div_ceil(self.cycle_ps));
            cycle.saturating_sub(now)
        };
        let mut quiet = until(self.fabric.next_event()).min(self.next_event_cycle() - now);
        for (host, site) in self.hosts.iter().zip(&self.sites) {
            let has_hostile_peer = site.hostile.as_ref().is_some_and(|it| !it.is_over());
            if quiet == 0 || has_hostile_peer {
                return 0;
            }
            quiet = quiet.min(until(site.ports.next_news(last_cycle)));
            quiet = quiet.min(host.quiet_cycles());
        }
        quiet
    }

    /// The next cycle in which a flow starts or the timeline has something to do.
    fn next_event_cycle(&self) -> u64 {
        let start = self.starts.last().copied().unwrap_or(u64::MAX);
        start.min(self.timeline.next_event_cycle(self.now))
    }
}
