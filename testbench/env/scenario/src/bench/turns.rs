//! Runs many NICs one after another, each for as long as nothing from the others could reach it.

use mrc_host::Host;
use mrc_model::Engine;

use super::{Bench, Fault};

/// Longer turns gain nothing, and delay what one host tells another.
pub(super) const LONGEST_TURN: u64 = 1024;

impl<E: Engine> Bench<'_, E> {
    /// Gives every NIC a turn, which ends early if the scenario has something to do. Its length
    /// never depends on who is idle, so that every engine gives the same run.
    pub(super) fn take_turns(&mut self) -> Result<(), Fault> {
        self.catch_up();
        let start = self.now;
        let end = self.next_moment().clamp(start + 1, start + self.turn);
        for seat in 0..self.hosts.len() {
            (self.now, self.has_turn) = (start, Some(seat));
            self.take_turn(seat, end)?;
        }
        (self.now, self.has_turn) = (end, None);
        for connection in std::mem::take(&mut self.put_off) {
            self.post(self.senders_of(connection));
        }
        Ok(())
    }

    fn take_turn(&mut self, seat: usize, end: u64) -> Result<(), Fault> {
        let nic = self.nic(seat);
        // Most cycles bring nothing from the network, and need not ask it.
        let mut news = self.now;
        while self.now < end {
            if self.now >= news {
                self.fabric.advance_nic(nic, self.time());
                self.feed(seat);
                news = self.cycle_of(self.fabric.next_news(nic));
            }
            let quiet = self.hosts[seat]
                .quiet_cycles()
                .min(news.min(end).saturating_sub(self.now));
            match quiet {
                0 => self.on_host(seat, Host::step)?,
                _ => _ = self.hosts[seat].skip(quiet),
            }
            // A frame that it has sent earns a credit.
            if self.observe(seat)? {
                news = self.now;
            }
            self.now += quiet.max(1);
        }
        Ok(())
    }
}
