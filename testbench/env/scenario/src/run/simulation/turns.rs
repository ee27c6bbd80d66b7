//! Runs many NICs one after another, each for as long as nothing from the others could reach it.

use mrc_host::Host;
use mrc_model::Engine;

use super::Simulation;
use crate::run::abort::Abort;

impl<E: Engine> Simulation<'_, E> {
    /// Gives every NIC a turn, which ends early if the scenario has something to do. Its length
    /// never depends on who is idle, so that every engine gives the same run.
    pub(super) fn take_turns(&mut self) -> Result<(), Abort> {
        self.catch_up();
        let start = self.now;
        let end = self.next_event_cycle().clamp(start + 1, start + self.turn);
        for host_index in 0..self.hosts.len() {
            (self.now, self.has_turn) = (start, Some(host_index));
            self.take_turn(host_index, end)?;
        }
        (self.now, self.has_turn) = (end, None);
        for connection in std::mem::take(&mut self.deferred) {
            self.post(self.senders_of(connection));
        }
        Ok(())
    }

    fn take_turn(&mut self, host_index: usize, end: u64) -> Result<(), Abort> {
        let nic = self.nic(host_index);
        // Most cycles bring nothing from the network, and need not ask it.
        let mut next_input = self.now;
        while self.now < end {
            if self.now >= next_input {
                self.fabric.advance_nic(nic, self.time());
                self.feed(host_index);
                next_input = self.cycle_of(self.fabric.next_news(nic));
            }
            let quiet = self.hosts[host_index]
                .quiet_cycles()
                .min(next_input.min(end).saturating_sub(self.now));
            match quiet {
                0 => self.on_host(host_index, Host::step)?,
                _ => _ = self.hosts[host_index].skip(quiet),
            }
            // A frame that it has sent earns a credit.
            if self.observe(host_index)? {
                next_input = self.now;
            }
            self.now += quiet.max(1);
        }
        Ok(())
    }
}
