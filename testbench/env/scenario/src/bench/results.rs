//! What the bench has counted and measured.

use std::collections::BTreeSet;

use mrc_host::Host;
use mrc_model::Engine;

use super::Bench;
use crate::counters::Counters;
use crate::flows::{self, FlowReport};
use crate::scenario::roster::Side;
use crate::workload::Sender;

impl<E: Engine> Bench<'_, E> {
    /// The NICs' counters are among them only if the run reached its end.
    pub fn counters(&self) -> Counters {
        let (mut counters, mut host) = (self.registers.clone(), self.scoreboard.counts.clone());
        host.stalls = self.hosts.iter().map(Host::stalls).sum();
        counters.add_surroundings(&self.fabric.counters(), &host, &self.wire);
        counters.add_hostile(self.hostile_counts());
        counters.add_controller(self.timeline.controller_counts());
        counters
    }

    pub fn flows(&self) -> Vec<FlowReport> {
        flows::reports(self.scenario, &self.transfers, &self.senders)
    }

    /// Each NIC that received a stream throughout the measured cycles, with the Gb/s placed.
    pub fn goodputs(&self) -> impl Iterator<Item = (usize, f64)> {
        let cycles = self.measured.end - self.measured.start;
        let goodput = move |seat: usize| {
            (
                self.nic(seat),
                self.gbps(self.placed[seat].measured_bytes, cycles),
            )
        };
        self.streaming(Side::peer).into_iter().map(goodput)
    }

    /// Each NIC that sent a stream throughout, with the writes that it completed each second.
    pub fn message_rates(&self) -> impl Iterator<Item = (usize, f64)> {
        let picoseconds = ((self.measured.end - self.measured.start) * self.cycle_ps) as f64;
        let rate = move |seat: usize| {
            (
                self.nic(seat),
                self.measured_messages[seat] as f64 * 1e12 / picoseconds,
            )
        };
        self.streaming(|sender| sender).into_iter().map(rate)
    }

    /// The most Gb/s placed in one NIC's memory from the start of work to its last placement.
    pub fn best_mean_rate(&self) -> f64 {
        let rates = self
            .placed
            .iter()
            .map(|placed| self.gbps(placed.bytes, placed.latest + 1));
        rates.fold(0.0, f64::max)
    }

    /// The seats at one end of the streams, once those have been measured.
    fn streaming(&self, end: fn(Side) -> Side) -> BTreeSet<usize> {
        let is_measured =
            |sender: &&Sender<'_>| sender.is_stream() && self.now >= self.measured.end;
        let streams = self.senders.iter().filter(is_measured);
        streams
            .map(|sender| self.roster.end(end(sender.side)).seat)
            .collect()
    }

    fn gbps(&self, bytes: u64, cycles: u64) -> f64 {
        bytes as f64 * 8e3 / (cycles * self.cycle_ps) as f64
    }
}
