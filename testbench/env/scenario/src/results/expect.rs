//! Judges a finished run by the limits of `[expect]` and `[[during]]`.

use mrc_coverage::Sampled;
use mrc_lockstep::AnyEngine;
use mrc_text::{Duration, Rate};

use super::flows::FlowReport;
use super::outcome::Run;
use crate::counters::Counters;
use crate::file::action::During;
use crate::file::expect::{Expect, FlowLimits, IDEAL};
use crate::file::limits::{Count, Deadline, Goodput, Limit, MessageRate, Relation, ShareOf};
use crate::plan::Plan;
use crate::run::outages::Outages;
use crate::run::simulation::Simulation;

/// Counters that only a faulty NIC can raise.
const NEVER: [(&str, &str); 3] = [
    ("network.mac_overflow", "were sent without a credit"),
    ("network.misrouted", "had no route"),
    ("network.wrong_mac", "had a wrong MAC address"),
];

/// The runs of a scenario's variants, with their keys.
pub(crate) type Variants<'a> = [(&'a str, Run)];

/// A sentence for each thing that should hold at the end, and does not.
pub(crate) fn unmet_limits(
    plan: &Plan,
    simulation: &Simulation<'_, Sampled<AnyEngine>>,
    counters: &Counters,
    flows: &[FlowReport],
    variants: &Variants<'_>,
) -> Vec<String> {
    let (expect, mut unmet) = (&plan.file.expect, Vec::new());
    for (key, _) in variants.iter().filter(|(_, run)| !run.passed) {
        unmet.push(format!("its variant `{key}` failed"));
    }
    for (During { at, until, expect }, risen) in simulation.span_counts() {
        let limits = expect.unmet_counts(risen, &[]).into_iter();
        unmet.extend(limits.map(|limit| format!("from {at} to {until}, {limit}")));
    }
    for (name, meaning) in NEVER {
        if let Some(count @ 1..) = counters.get(name) {
            unmet.push(format!("{count} frames {meaning}"));
        }
    }
    for (nic, gbps) in simulation.goodputs() {
        unmet.extend(expect.unmet_goodput(nic, gbps, plan.line_rate(), variants));
    }
    for (nic, rate) in simulation.message_rates() {
        unmet.extend(expect.unmet_message_rate(nic, rate));
    }
    unmet.extend((expect.latency).unmet(simulation.latency(), "", plan.round_trip()));
    unmet.extend(expect.unmet_flows(plan, flows, variants));
    unmet.extend(expect.unmet_outages(&simulation.outages, plan.round_trip()));
    unmet.extend(expect.unmet_counts(counters, variants));
    unmet
}

impl Expect {
    /// A sentence for each limit on a flow that does not hold.
    fn unmet_flows(
        &self,
        plan: &Plan,
        flows: &[FlowReport],
        variants: &Variants<'_>,
    ) -> Vec<String> {
        let mut unmet = Vec::new();
        for (name, limits) in &self.flow {
            for flow in flows
                .iter()
                .filter(|flow| flow.name.eq_ignore_ascii_case(name))
            {
                unmet.extend(limits.unmet(plan, flow, variants));
            }
        }
        unmet
    }

    /// A sentence for each limit on a counter that does not hold.
    fn unmet_counts(&self, counters: &Counters, variants: &Variants<'_>) -> Vec<String> {
        let mut unmet = Vec::new();
        for (name, limits) in self.counter_limits() {
            let name = name.to_ascii_lowercase();
            let found = counters.get(&name).unwrap_or(0);
            for Limit { relation, bound } in limits {
                let (wanted, shown) = match bound {
                    Count::Number(number) => (*number as f64, number.to_string()),
                    Count::Counter(other) => {
                        let number = counters.get(other).unwrap_or(0);
                        (number as f64, format!("{other}, which is {number}"))
                    }
                    Count::ShareOf(share) => {
                        let count = |run: &Run| Some(run.counters.get(&name)? as f64);
                        resolve(share, variants, count)
                    }
                };
                if !relation.holds(found as f64, wanted) {
                    unmet.push(format!("{name} is {found}; expected {relation} {shown}"));
                }
            }
        }
        unmet
    }

    /// A sentence for each limit that the goodput into `nic` does not meet.
    fn unmet_goodput(
        &self,
        nic: usize,
        gbps: f64,
        line_rate: Rate,
        variants: &Variants<'_>,
    ) -> Vec<String> {
        let unmet = |Limit { relation, bound }: &Limit<Goodput>| {
            let in_variant = |share| resolve(share, variants, |run| run.goodput_gbps);
            let (wanted, shown) = bound.gbps(line_rate, in_variant);
            (!relation.holds(gbps, wanted)).then(|| {
                format!("goodput into nic{nic} is {gbps:.2} Gb/s; expected {relation} {shown}")
            })
        };
        self.goodput.0.iter().filter_map(unmet).collect()
    }

    /// A sentence for each limit that the messages a second from `nic` do not meet.
    fn unmet_message_rate(&self, nic: usize, rate: f64) -> Vec<String> {
        let unmet = |Limit { relation, bound }: &Limit<MessageRate>| {
            let wanted = bound.0;
            (!relation.holds(rate, wanted)).then(|| {
                format!("nic{nic} sent {rate:.0} messages a second; expected {relation} {wanted}")
            })
        };
        self.message_rate.0.iter().filter_map(unmet).collect()
    }

    /// A sentence for each limit on failed paths that does not hold.
    fn unmet_outages(&self, outages: &Outages<'_>, round_trip: Duration) -> Vec<String> {
        let never_left = "unknown, as no write was sent on a failed path";
        let never_back = "unknown, as a failed path took no write, or none after it healed";
        let figures = [
            ("path_left", &self.path_left, outages.left(), never_left),
            ("path_back", &self.path_back, outages.back(), never_back),
        ];
        let mut unmet = Vec::new();
        for (name, limits, found, never) in figures {
            for Limit { relation, bound } in &limits.0 {
                let wanted = bound.time(round_trip);
                if !found.is_some_and(|found| relation.holds(found, wanted)) {
                    let found = found.map_or(never.to_owned(), |found| found.to_string());
                    unmet.push(format!("{name} is {found}; expected {relation} {wanted}"));
                }
            }
        }
        unmet
    }
}

impl FlowLimits {
    /// A sentence for each limit that does not hold.
    fn unmet(&self, plan: &Plan, flow: &FlowReport, variants: &Variants<'_>) -> Vec<String> {
        let whose = format!(" of flow {}", flow.name);
        let mut unmet = (self.latency).unmet(flow.latency, &whose, plan.round_trip());
        let mut judge =
            |key: &str, found: f64, unit: &str, relation, (wanted, shown): (f64, String)| {
                if !Relation::holds(relation, found, wanted) {
                    let name = &flow.name;
                    unmet.push(format!(
                        "{key} of flow {name} is {found:.3}{unit}; expected {relation} {shown}"
                    ));
                }
            };
        let in_variant = |share, figure: &dyn Fn(&FlowReport) -> Option<f64>| {
            resolve(share, variants, |run: &Run| {
                figure(
                    run.flows
                        .iter()
                        .find(|it| it.name.eq_ignore_ascii_case(&flow.name))?,
                )
            })
        };
        let figures: [fn(&FlowReport) -> f64; 3] = [
            |it| it.least_gbps,
            |it| it.greatest_gbps,
            |it| it.total_gbps,
        ];
        for ((key, limits), rate) in self.rates().into_iter().zip(figures) {
            for Limit { relation, bound } in limits {
                let wanted = bound.gbps(plan.line_rate(), |share| {
                    in_variant(share, &|it| Some(rate(it)))
                });
                judge(key, rate(flow), " Gb/s", *relation, wanted);
            }
        }
        for Limit { relation, bound } in &self.fairness.0 {
            judge(
                "fairness",
                flow.fairness,
                "",
                *relation,
                (bound.0, bound.0.to_string()),
            );
        }
        for (key, share, Limit { relation, bound }) in self.deadlines() {
            let time = |flow: &FlowReport| flow.finished(share.as_ref().ok()?.fraction());
            let wanted = match bound {
                Deadline::Span(span) => {
                    let time = span.time(plan.round_trip());
                    (time.ps() as f64 / 1e6, time.to_string())
                }
                Deadline::ShareOf(share) if share.variant == IDEAL => {
                    let time = share.of(flow.ideal_us.unwrap_or(f64::NAN));
                    (time, format!("{share}, which is {time:.2}"))
                }
                Deadline::ShareOf(share) => in_variant(share, &time),
            };
            judge(
                &key,
                time(flow).unwrap_or(f64::NAN),
                "us",
                *relation,
                wanted,
            );
        }
        unmet
    }
}

impl Goodput {
    /// The bound, and words for it.
    fn gbps<'a>(
        &'a self,
        line_rate: Rate,
        in_variant: impl Fn(&'a ShareOf) -> (f64, String),
    ) -> (f64, String) {
        let plain = |gbps: f64| (gbps, format!("{gbps:.2}"));
        match self {
            Self::Rate(rate) => plain(rate.gbps()),
            Self::Share(share) => plain(share.fraction() * line_rate.gbps()),
            Self::ShareOf(share) => in_variant(share),
        }
    }
}

/// The bound that a share of a variant's figure comes to, and words for it. With no such figure the
/// bound is not a number, so no relation holds.
fn resolve(
    share: &ShareOf,
    variants: &Variants<'_>,
    figure: impl Fn(&Run) -> Option<f64>,
) -> (f64, String) {
    let run = variants.iter().find(|(key, _)| *key == share.variant);
    match run.and_then(|(_, run)| figure(run)).map(|it| share.of(it)) {
        Some(bound) => (bound, format!("{share}, which is {bound:.2}")),
        None => (f64::NAN, format!("{share}, which did not run to its end")),
    }
}
