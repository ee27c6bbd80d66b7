//! The rates that a run measured at each NIC.

use std::collections::BTreeSet;

use mrc_model::Engine;

use super::flows::{FlowReport, flow_reports};
use super::latency::Latency;
use crate::plan::placement::Side;
use crate::run::simulation::Simulation;
use crate::run::workload::Sender;

impl<E: Engine> Simulation<'_, E> {
    pub fn flows(&self) -> Vec<FlowReport> {
        let mut flows = flow_reports(self.plan, &self.transfers, self.senders());
        for (flow, cycles) in flows.iter_mut().zip(self.latencies()) {
            flow.latency = Latency::new(cycles, self.cycle_ps);
        }
        flows
    }

    /// Each NIC that received a stream throughout the measured cycles, with the Gb/s placed.
    pub fn goodputs(&self) -> impl Iterator<Item = (usize, f64)> {
        let cycles = self.measured.end - self.measured.start;
        let goodput = move |host_index: usize| {
            (
                self.nic(host_index),
                self.gbps(self.placed[host_index].measured_bytes, cycles),
            )
        };
        self.streaming(Side::peer).into_iter().map(goodput)
    }

    /// Each NIC that sent a stream throughout, with the writes that it completed each second.
    pub fn message_rates(&self) -> impl Iterator<Item = (usize, f64)> {
        let picoseconds = ((self.measured.end - self.measured.start) * self.cycle_ps) as f64;
        let rate = move |host_index: usize| {
            (
                self.nic(host_index),
                self.measured_messages[host_index] as f64 * 1e12 / picoseconds,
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

    /// The indices of the hosts at one end of the streams; empty until those have been measured.
    fn streaming(&self, end: fn(Side) -> Side) -> BTreeSet<usize> {
        let is_measured = |sender: &&Sender| sender.is_stream() && self.now >= self.measured.end;
        let streams = self.senders().filter(is_measured);
        streams
            .map(|sender| self.placement.end(end(sender.side)).host_index)
            .collect()
    }

    fn gbps(&self, bytes: u64, cycles: u64) -> f64 {
        bytes as f64 * 8e3 / (cycles * self.cycle_ps) as f64
    }
}
