//! Runs the cycles, skipping those in which nothing can happen, and decides when a run is over.

use mrc_host::Host;
use mrc_model::Engine;
use mrc_text::Duration;

use super::Simulation;
use crate::run::abort::{Abort, Check};

/// The cycles between polls, which ask whether the work is over or stuck.
const POLL_CYCLES: u64 = 256;
/// Probes may keep the network busy for ever, so it is given only this long to empty.
const DRAIN_ROUND_TRIPS: u64 = 8;

impl<E: Engine> Simulation<'_, E> {
    /// Runs until all work is done, or the watchdog fires.
    pub(super) fn work(&mut self) -> Result<(), Abort> {
        let timeout = self.plan.watchdog();
        // Until something happens, each poll before this cycle would repeat the last.
        let mut settled_until = 0;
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
            if self.now > settled_until {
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

    /// The last cycle since reset in which any work made progress.
    pub fn last_progress_cycle(&self) -> u64 {
        let since = self.now.saturating_sub(self.last_progress);
        self.hosts[0].cycle().saturating_sub(since)
    }

    /// Lets the network empty. Late copies arrive after the last completion, and must do no harm.
    pub(super) fn drain(&mut self) -> Result<(), Abort> {
        let round_trip = self.plan.cycles(self.plan.round_trip());
        let deadline = self.now + DRAIN_ROUND_TRIPS * round_trip;
        let mut was_idle = false;
        while self.now < deadline {
            self.run_until_poll(0)?;
            let is_idle = self.fabric.is_idle() && self.hosts.iter().all(Host::is_idle);
            if was_idle && is_idle {
                break;
            }
            was_idle = is_idle;
        }
        Ok(())
    }

    /// Whether nothing would be left to post or to do at `cycle`, as things stand.
    fn is_over_by(&self, cycle: u64) -> bool {
        let is_finished = self.senders.iter().all(|sender| sender.is_finished(cycle));
        is_finished && self.timeline.is_over() && self.are_hostile_peers_done()
    }

    /// Runs to the next poll. Polls before `settled_until` are skipped while nothing happens.
    fn run_until_poll(&mut self, settled_until: u64) -> Result<(), Abort> {
        if self.turn > 1 {
            return self.take_turns();
        }
        let mut poll = self.now + POLL_CYCLES;
        let mut may_defer = settled_until > poll;
        while self.now < poll {
            let is_uneventful = self.begin_cycle()?;
            let quiet = self.quiet_cycles();
            if std::mem::take(&mut may_defer) && is_uneventful {
                let settled = quiet.min(settled_until - self.now);
                poll = poll.max(self.now + settled - settled % POLL_CYCLES);
            }
            self.end_cycles(quiet.min(poll - self.now))?;
        }
        Ok(())
    }

    /// Gives the hosts what is due in this cycle. Returns whether the scenario had nothing for it.
    fn begin_cycle(&mut self) -> Result<bool, Abort> {
        let is_uneventful = self.next_event_cycle() > self.now;
        self.catch_up();
        (0..self.hosts.len()).for_each(|host_index| self.feed(host_index));
        self.step_hostile_peers()?;
        Ok(is_uneventful)
    }

    /// Brings the scenario and the network up to this cycle.
    pub(super) fn catch_up(&mut self) {
        if self.starts.pop_if(|start| *start == self.now).is_some() {
            self.post(0..self.senders.len());
        }
        self.follow_timeline();
        self.fabric.advance(self.time());
        self.report_snapshot();
    }

    /// Skips `quiet` cycles, or steps one if there are none.
    fn end_cycles(&mut self, quiet: u64) -> Result<(), Abort> {
        for host_index in 0..self.hosts.len() {
            match quiet {
                0 => self.on_host(host_index, Host::step)?,
                _ => _ = self.hosts[host_index].skip(quiet),
            }
        }
        (0..self.hosts.len()).try_for_each(|host_index| self.observe(host_index).map(drop))?;
        self.now += quiet.max(1);
        Ok(())
    }

    /// The cycles, from the one just begun, in which nothing can happen anywhere.
    fn quiet_cycles(&self) -> u64 {
        let mut quiet = u64::MAX;
        for host in &self.hosts {
            quiet = quiet.min(host.quiet_cycles());
            if quiet == 0 {
                return 0;
            }
        }
        let next_input = self
            .plan
            .nics()
            .filter_map(|nic| self.fabric.next_news(nic));
        let network = self.cycle_of(next_input.chain(self.fabric.next_event()).min());
        let next = network.min(self.next_event_cycle());
        quiet.min(next.saturating_sub(self.now))
    }

    /// The first cycle by which a time has come.
    pub(super) fn cycle_of(&self, time: Option<Duration>) -> u64 {
        time.map_or(u64::MAX, |time| time.ps().div_ceil(self.cycle_ps))
    }

    /// The next cycle in which a flow starts or the timeline or a hostile peer has something to do.
    pub(super) fn next_event_cycle(&self) -> u64 {
        if !self.are_hostile_peers_done() {
            return self.now;
        }
        let start = self.starts.last().copied().unwrap_or(u64::MAX);
        start.min(self.timeline.next_event_cycle(self.now))
    }
}
