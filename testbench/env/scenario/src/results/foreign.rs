//! The figures of a run around a design.

use super::flows::flow_reports;
use super::latency::Latency;
use super::outcome::{Failure, Observer, Run, StopPoint};
use crate::run::abort::Stopped;
use crate::run::foreign::ForeignRun;
use crate::run::histogram::Histogram;

impl<M: Observer> ForeignRun<M> {
    /// Ends the run, which has passed unless something `stopped` it, and tells its observer.
    /// `replay` says how to repeat it.
    pub fn finish(mut self, stopped: Option<&Stopped>, replay: &str) -> (Run, Option<M>) {
        let (counters, plan) = (self.counters(), &self.plan);
        let (cycle_ps, latencies) = (
            u64::from(plan.config().cycle_ps),
            &self.scoreboard.latencies,
        );
        let mut flows = flow_reports(plan, &self.transfers, self.senders());
        for (flow, cycles) in flows.iter_mut().zip(latencies) {
            flow.latency = Latency::new(cycles, cycle_ps);
        }
        let placed_at = |nic| {
            let transfers = plan.placement.transfers.iter().zip(&self.transfers);
            let arriving = transfers.filter(|(transfer, _)| transfer.to == nic);
            arriving.map(|(_, progress)| progress.bytes).sum::<u64>()
        };
        let most_placed = plan.nics().map(placed_at).max().unwrap_or(0);
        let time = mrc_text::Duration(self.now * cycle_ps);
        let run = Run {
            name: self.name.clone(),
            passed: stopped.is_none(),
            cycles: self.now * plan.nics().len() as u64,
            nics: plan.nics().len(),
            plane: plan.addresses.inventory(),
            goodput_gbps: None,
            messages_per_s: None,
            path_left_us: None,
            path_back_us: None,
            mean_gbps: most_placed as f64 * 8e3 / time.ps().max(1) as f64,
            retransmissions: self.retransmissions,
            latency: Latency::new(
                &latencies.iter().fold(Histogram::default(), Histogram::join),
                cycle_ps,
            ),
            waste: Vec::new(),
            flows: if stopped.is_none() { flows } else { Vec::new() },
            counters,
            captures: Vec::new(),
            waveforms: Vec::new(),
            file_problems: Default::default(),
            rules: Vec::new(),
            coverage: None,
            failure: stopped.map(|stopped| Failure::Check {
                check: stopped.check,
                message: stopped.message.clone(),
                replay: replay.to_owned(),
                captures: Vec::new(),
                waveforms: Vec::new(),
            }),
            stopped_at: stopped.map(|_| time),
            variants: Vec::new(),
        };
        let (nic, cycle) = (Some(self.nic()), self.now);
        if let Some(observer) = &mut self.monitor {
            observer.end(&run, stopped.map(|_| StopPoint { nic, cycle }));
        }
        (run, self.monitor)
    }
}
