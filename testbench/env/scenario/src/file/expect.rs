//! The `[expect]` table and its `[expect.flow.NAME]` tables: what must hold when a run ends.

use std::collections::BTreeMap;

use mrc_text::Probability;
use schemars::JsonSchema;
use serde::Deserialize;

use super::limits::{Count, Deadline, FairnessIndex, Goodput, Limit, MessageRate, Span};
use super::values::OneOrMany;

pub(crate) type CounterLimits = BTreeMap<String, OneOrMany<Limit<Count>>>;

/// Limits such as `0`, `">= 1"` or `"== network.trimmed"`. A list of them must all hold.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Expect {
    /// For each NIC that receives a stream: a rate, a percentage of line rate, or "97% of VARIANT".
    pub goodput: OneOrMany<Limit<Goodput>>,
    /// For each NIC that sends a stream: writes completed while goodput is measured, as "100M/s".
    pub message_rate: OneOrMany<Limit<MessageRate>>,
    /// From a path's failure to the last write sent on it: a time, or "5 round trips".
    pub path_left: OneOrMany<Limit<Span>>,
    /// From a failed path's healing to the next write sent on it.
    pub path_back: OneOrMany<Limit<Span>>,
    /// From the post of a write to its completion, over all flows.
    pub latency: LatencyLimits,
    /// Limits on each flow, by its `name` or else its index.
    pub flow: BTreeMap<String, FlowLimits>,
    /// Counter registers, summed over all NICs.
    pub nic: CounterLimits,
    /// Counter registers of NIC 0.
    pub nic0: CounterLimits,
    /// Counter registers of NIC 1.
    pub nic1: CounterLimits,
    /// The network's counters.
    pub network: CounterLimits,
    /// What the hosts saw.
    pub host: CounterLimits,
    /// What was seen in the frames.
    pub wire: CounterLimits,
    /// What hostile peers and their drivers did.
    pub hostile: CounterLimits,
    /// What the central controller did.
    pub controller: CounterLimits,
    /// What the NICs wasted.
    pub waste: CounterLimits,
}

impl Expect {
    /// Each counter's full name as written, with its limits.
    pub fn counter_limits(&self) -> impl Iterator<Item = (String, &[Limit<Count>])> {
        let groups = [
            ("nic", &self.nic),
            ("nic0", &self.nic0),
            ("nic1", &self.nic1),
            ("network", &self.network),
            ("host", &self.host),
            ("wire", &self.wire),
            ("hostile", &self.hostile),
            ("controller", &self.controller),
            ("waste", &self.waste),
        ];
        groups.into_iter().flat_map(|(group, limits)| {
            let limits = limits.iter();
            limits.map(move |(name, limits)| (format!("{group}.{name}"), &limits.0[..]))
        })
    }

    /// Each key whose limit refers to a variant, with that variant.
    pub fn references(&self) -> Vec<(String, &str)> {
        let mut references = Vec::new();
        for limit in &self.goodput.0 {
            if let Goodput::ShareOf(share) = &limit.bound {
                references.push(("goodput".to_owned(), share.variant.as_str()));
            }
        }
        for (name, limits) in self.counter_limits() {
            for limit in limits {
                if let Count::ShareOf(share) = &limit.bound {
                    references.push((name.clone(), share.variant.as_str()));
                }
            }
        }
        for (name, limits) in &self.flow {
            let own = limits.references().into_iter();
            references.extend(own.map(|(key, variant)| (format!("flow.{name}.{key}"), variant)));
        }
        references
    }
}

/// Limits on message latency: each a time, or a number of unloaded round trips.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct LatencyLimits {
    /// The median, such as "<= 12us".
    pub p50: OneOrMany<Limit<Span>>,
    /// The 99th percentile, such as "<= 5 round trips".
    pub p99: OneOrMany<Limit<Span>>,
    /// The longest that any write took.
    pub greatest: OneOrMany<Limit<Span>>,
}

impl LatencyLimits {
    pub fn count(&self) -> usize {
        self.p50.0.len() + self.p99.0.len() + self.greatest.0.len()
    }
}

/// In a limit on a time, this stands where the name of a variant would.
pub(crate) const IDEAL: &str = "ideal";

/// Limits on one flow. A transfer is all that it sends from one NIC to another.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct FlowLimits {
    /// The rate of the slowest transfer: a rate, a percentage of line rate, or "95% of VARIANT".
    pub least_rate: OneOrMany<Limit<Goodput>>,
    /// The rate of the fastest transfer.
    pub greatest_rate: OneOrMany<Limit<Goodput>>,
    /// The rate of all the transfers together.
    pub total_rate: OneOrMany<Limit<Goodput>>,
    /// Jain's index of the transfers' rates, such as ">= 0.98".
    pub fairness: OneOrMany<Limit<FairnessIndex>>,
    /// When the slowest transfer had finished: a time, "115% of ideal", or "50% of VARIANT".
    pub slowest: OneOrMany<Limit<Deadline>>,
    /// When each share of the transfers had finished, as in `{ "99.5%" = "<= 200us" }`.
    pub finished: BTreeMap<String, OneOrMany<Limit<Deadline>>>,
    /// From the post of one of the flow's writes to its completion.
    pub latency: LatencyLimits,
}

impl FlowLimits {
    /// The limits on the least, the greatest and the total rate, each with its key.
    pub fn rates(&self) -> [(&'static str, &[Limit<Goodput>]); 3] {
        [
            ("least_rate", &self.least_rate.0),
            ("greatest_rate", &self.greatest_rate.0),
            ("total_rate", &self.total_rate.0),
        ]
    }

    /// Each limit on a completion time, with its key and the share of the transfers that it is for.
    pub fn deadlines(
        &self,
    ) -> impl Iterator<Item = (String, Result<Probability, String>, &Limit<Deadline>)> {
        let shares = (self.finished.iter())
            .map(|(share, limits)| (format!("finished.{share}"), share.parse(), limits));
        let all = shares.chain([("slowest".into(), Ok(Probability::ALWAYS), &self.slowest)]);
        all.flat_map(|(key, share, limits)| {
            limits
                .0
                .iter()
                .map(move |limit| (key.clone(), share.clone(), limit))
        })
    }

    /// Each key whose limit refers to a variant, with that variant.
    pub fn references(&self) -> Vec<(String, &str)> {
        let rates = self.rates().into_iter().flat_map(|(key, limits)| {
            limits.iter().filter_map(move |limit| match &limit.bound {
                Goodput::ShareOf(share) => Some((key.to_owned(), share.variant.as_str())),
                _ => None,
            })
        });
        let times = self
            .deadlines()
            .filter_map(|(key, _, limit)| match &limit.bound {
                Deadline::ShareOf(share) if share.variant != IDEAL => {
                    Some((key, share.variant.as_str()))
                }
                _ => None,
            });
        rates.chain(times).collect()
    }
}
