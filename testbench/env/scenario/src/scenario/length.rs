//! A guess at how long a scenario runs, so that the longest of a set can start first.

use super::Scenario;
use crate::file::flow::Flow;

impl Scenario {
    /// Roughly the cycles of work in the scenario and its variants, if nothing holds the flows
    /// back. More than two NICs count in proportion.
    pub fn expected_cycles(&self) -> u64 {
        let flows = self.plan.file.flow.iter().zip(&self.plan.placement.qps);
        let flows = flows.map(|(flow, &qps)| self.flow_ends(flow, qps));
        let streams = self.plan.measured_cycles().map(|measured| measured.end);
        let cycles = flows.chain(streams).max().unwrap_or(0);
        let own = cycles.saturating_mul(self.nics().len() as u64) / 2;
        let variants = self.variants.iter().map(|(_, it)| it.expected_cycles());
        variants.fold(own, u64::saturating_add)
    }

    fn flow_ends(&self, flow: &Flow, qps: usize) -> u64 {
        let bytes =
            (flow.count).map(|count| count as f64 * qps as f64 * flow.longest_message() as f64);
        let bytes_a_cycle =
            self.plan.line_rate().gbps() * f64::from(self.plan.config().cycle_ps) / 8e3;
        let sent =
            bytes.map(|bytes| (self.plan.cycles(flow.at) as f64 + bytes / bytes_a_cycle) as u64);
        let stopped = flow.until.map(|until| self.plan.cycles(until));
        sent.into_iter().chain(stopped).min().unwrap_or(0)
    }
}
