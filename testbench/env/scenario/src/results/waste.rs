//! Says how a run wasted the network, and why.

use mrc_model::Engine;

use crate::counters::{Counters, NIC_DROPS};
use crate::run::simulation::Simulation;

/// Needless resends go unremarked up to one in this many writes.
const TOLERATED_ONE_IN: u64 = 100;

impl<E: Engine> Simulation<'_, E> {
    /// A sentence for each kind of waste in the run.
    pub fn waste(&self, counters: &Counters) -> Vec<String> {
        let count = |name: &str| counters.get(name).unwrap_or(0);
        let (resends, demotions, mut waste) = (&self.resends, &self.demotions, Vec::new());
        let needless = count("waste.needless_resends");
        if needless * TOLERATED_ONE_IN > resends.writes {
            let share = 100.0 * needless as f64 / resends.writes as f64;
            let losses = match count("network.lost_feedback") {
                0 => String::new(),
                lost => format!(" (feedback frames lost: {lost})"),
            };
            let arrived = format!("after it had arrived but before the sender knew{losses}");
            let causes = causes([
                (resends.of_late_packets, "while the packet was on its way"),
                (resends.of_arrived_packets, &arrived),
            ]);
            waste.push(format!(
                "needless resends, {share:.1}% of the writes sent: {causes}"
            ));
        }
        if count("waste.healthy_evs_demoted") > 0 {
            let causes = causes([
                (
                    demotions.of_congested_evs,
                    "on a path that was only congested",
                ),
                (
                    demotions.of_clear_evs,
                    "on a path with no fault or congestion",
                ),
            ]);
            waste.push(format!("healthy EVs taken for bad: {causes}"));
        }
        if count("waste.dropped_in_nic") > 0 {
            let causes = causes(NIC_DROPS.map(|(name, cause)| (count(name), cause)));
            waste.push(format!("frames dropped inside a NIC: {causes}"));
        }
        waste
    }
}

/// Each count that is not 0, with its words.
fn causes<const N: usize>(counts: [(u64, &str); N]) -> String {
    let found = counts.into_iter().filter(|&(count, _)| count > 0);
    Vec::from_iter(found.map(|(count, cause)| format!("{count} {cause}"))).join(", ")
}
