//! The `[expect]` table: limits on goodput and on counters.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use mrc_text::{Duration, Error, Node, Probability, Rate};
use schemars::JsonSchema;
use serde::Deserialize;

use super::figures::{MessageRate, ShareOf, Span};
use super::flow_limits::FlowLimits;
use super::words::{Spelled, Words};
use crate::counters::{Counters, NICS_COUNTED_ALONE};
use crate::outages::Outages;
use crate::{FlowReport, Run, Scenario};

/// The runs of a scenario's variants, with their keys.
pub(crate) type Variants<'a> = [(&'a str, Run)];

type CounterLimits = BTreeMap<String, Words<Limit<Count>>>;

/// Limits such as `0`, `">= 1"` or `"== network.trimmed"`. A list of them must all hold.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Expect {
    /// For each NIC that receives a stream: a rate, a percentage of line rate, or "97% of VARIANT".
    pub goodput: Words<Limit<Goodput>>,
    /// For each NIC that sends a stream: writes completed while goodput is measured, as "100M/s".
    pub message_rate: Words<Limit<MessageRate>>,
    /// From a path's failure to the last write sent on it: a time, or "5 round trips".
    pub path_left: Words<Limit<Span>>,
    /// From that path's healing to the next write sent on it.
    pub path_back: Words<Limit<Span>>,
    /// Limits on each flow, by its `name` or else its index.
    flow: BTreeMap<String, FlowLimits>,
    /// Counter registers, summed over all NICs.
    nic: CounterLimits,
    /// Counter registers of NIC 0.
    nic0: CounterLimits,
    /// Counter registers of NIC 1.
    nic1: CounterLimits,
    /// The network's counters.
    network: CounterLimits,
    /// What the hosts saw.
    host: CounterLimits,
    /// What was seen in the frames.
    wire: CounterLimits,
    /// What hostile peers and their drivers did.
    hostile: CounterLimits,
    /// What the central controller did.
    controller: CounterLimits,
}

impl Expect {
    /// Each counter's full name as written, with its limits.
    fn counter_limits(&self) -> impl Iterator<Item = (String, &[Limit<Count>])> {
        let groups = [
            ("nic", &self.nic),
            ("nic0", &self.nic0),
            ("nic1", &self.nic1),
            ("network", &self.network),
            ("host", &self.host),
            ("wire", &self.wire),
            ("hostile", &self.hostile),
            ("controller", &self.controller),
        ];
        groups.into_iter().flat_map(|(group, limits)| {
            let limits = limits.iter();
            limits.map(move |(name, limits)| (format!("{group}.{name}"), &limits.0[..]))
        })
    }

    /// Refuses what cannot be judged in mid-run. `keys` is the `[[during]]` table.
    pub(super) fn check_for_span(&self, keys: &super::check::Keys<'_>) -> Result<(), Error> {
        let only = "takes only `host`, `network` and `wire` counters in a span";
        let rates = self.goodput.0.len() + self.message_rate.0.len() + self.flow.len();
        let times = self.path_left.0.len() + self.path_back.0.len();
        keys.require(rates + times == 0, "expect", only)?;
        keys.require(
            self.counter_limits().next().is_some(),
            "expect",
            "has no limit",
        )?;
        for (name, limits) in self.counter_limits() {
            let known = known_counter(&name);
            let cause = format_args!("has an {}", known.clone().err().unwrap_or_default());
            keys.require(known.is_ok(), &format!("expect.{name}"), cause)?;
            let is_local = |limit: &Limit<Count>| match &limit.bound {
                Count::Number(_) => true,
                Count::Counter(other) => !other.starts_with("nic"),
                Count::ShareOf(_) => false,
            };
            keys.require(
                !name.starts_with("nic") && limits.iter().all(is_local),
                "expect",
                only,
            )?;
        }
        Ok(())
    }

    /// Refuses a counter that does not exist. `root` is the file.
    pub fn check_names(&self, root: &Node) -> Result<(), Error> {
        for (name, _) in self.counter_limits() {
            known_counter(&name)
                .map_err(|cause| root.locate(&format!("expect.{name}")).error(cause))?;
        }
        Ok(())
    }

    /// Refuses a limit on a flow or a NIC that the scenario lacks. `keys` is this table.
    pub(super) fn check_subjects(
        &self,
        scenario: &Scenario,
        keys: &super::check::Keys<'_>,
    ) -> Result<(), Error> {
        for (key, nic, limits) in [("nic0", 0, &self.nic0), ("nic1", 1, &self.nic1)] {
            keys.nic(key, (!limits.is_empty()).then_some(nic), scenario)?;
        }
        for (name, limits) in self.counter_limits() {
            for limit in limits {
                if let Count::Counter(other) = &limit.bound {
                    let is_on = |nic: &usize| other.starts_with(&format!("nic{nic}."));
                    keys.nic(&name, (0..NICS_COUNTED_ALONE).find(is_on), scenario)?;
                }
            }
        }
        (self.flow.iter())
            .try_for_each(|(name, limits)| limits.check(scenario, name, &keys.under("flow")))
    }

    /// A sentence for each limit on a flow that does not hold.
    pub fn unmet_flows(
        &self,
        scenario: &Scenario,
        flows: &[FlowReport],
        variants: &Variants<'_>,
    ) -> Vec<String> {
        let mut unmet = Vec::new();
        for (name, limits) in &self.flow {
            for flow in flows
                .iter()
                .filter(|flow| flow.name.eq_ignore_ascii_case(name))
            {
                unmet.extend(limits.unmet(scenario, flow, variants));
            }
        }
        unmet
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

    /// A sentence for each limit on a counter that does not hold.
    pub fn unmet_counts(&self, counters: &Counters, variants: &Variants<'_>) -> Vec<String> {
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
    pub fn unmet_goodput(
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
    pub fn unmet_message_rate(&self, nic: usize, rate: f64) -> Vec<String> {
        let unmet = |Limit { relation, bound }: &Limit<MessageRate>| {
            let wanted = bound.0;
            (!relation.holds(rate, wanted)).then(|| {
                format!("nic{nic} sent {rate:.0} messages a second; expected {relation} {wanted}")
            })
        };
        self.message_rate.0.iter().filter_map(unmet).collect()
    }

    /// A sentence for each limit on failed paths that does not hold.
    pub fn unmet_outages(&self, outages: &Outages<'_>, round_trip: Duration) -> Vec<String> {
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

/// The bound that a share of a variant's figure comes to, and words for it. With no such figure the
/// bound is not a number, so no relation holds.
pub(super) fn resolve(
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

fn known_counter(written: &str) -> Result<String, String> {
    let name = written.to_ascii_lowercase();
    let known = Counters::blank();
    if known.get(&name).is_some() {
        return Ok(name);
    }
    let advice = mrc_text::suggest(&name, known.iter().map(|(name, _)| name));
    Err(format!(
        "unknown counter `{}`; {advice}",
        written.escape_debug()
    ))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Relation {
    Equal,
    AtLeast,
    AtMost,
    Above,
    Below,
}

impl Relation {
    /// A sign comes before any that it starts with.
    const ALL: [Self; 5] = [
        Self::Equal,
        Self::AtLeast,
        Self::AtMost,
        Self::Above,
        Self::Below,
    ];

    fn sign(self) -> &'static str {
        match self {
            Self::Equal => "==",
            Self::AtLeast => ">=",
            Self::AtMost => "<=",
            Self::Above => ">",
            Self::Below => "<",
        }
    }

    pub fn holds<T: PartialOrd>(self, found: T, bound: T) -> bool {
        match self {
            Self::Equal => found == bound,
            Self::AtLeast => found >= bound,
            Self::AtMost => found <= bound,
            Self::Above => found > bound,
            Self::Below => found < bound,
        }
    }
}

impl fmt::Display for Relation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.sign())
    }
}

/// A comparison with a bound. With no sign it means equality.
#[derive(Clone, Debug)]
pub(crate) struct Limit<T> {
    pub(super) relation: Relation,
    pub(super) bound: T,
}

impl<T: Spelled> Spelled for Limit<T> {
    const WANTED: &'static str = T::WANTED;
}

impl<T: Spelled> FromStr for Limit<T> {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let signed = |relation: Relation| Some((relation, text.strip_prefix(relation.sign())?));
        let signed = Relation::ALL.into_iter().find_map(signed);
        let (relation, bound) = signed.unwrap_or((Relation::Equal, text));
        if relation == Relation::Equal && !T::MAY_BE_EXACT {
            return Err(format!("expected {}, found {text:?}", T::WANTED));
        }
        let bound = bound.trim().parse()?;
        Ok(Self { relation, bound })
    }
}

#[derive(Clone, Debug)]
enum Count {
    Number(u64),
    Counter(String),
    ShareOf(ShareOf),
}

impl Spelled for Count {
    const WANTED: &'static str = "a limit such as 0, \">= 1\" or \"<= network.trimmed\"";
}

impl FromStr for Count {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if let Some(share) = ShareOf::parse(text) {
            return share.map(Self::ShareOf);
        }
        if text.starts_with(char::is_alphabetic) {
            return known_counter(text).map(Self::Counter);
        }
        let number = text.parse().map(Self::Number);
        number.map_err(|_| format!("expected {}, found {text:?}", Self::WANTED))
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Goodput {
    Rate(Rate),
    Share(Probability),
    ShareOf(ShareOf),
}

impl Goodput {
    /// The bound, and words for it.
    pub fn gbps<'a>(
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

impl Spelled for Goodput {
    const WANTED: &'static str = "a limit such as \">= 760Gbps\" or \">= 95%\"";
    const MAY_BE_EXACT: bool = false;
}

impl FromStr for Goodput {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if let Some(share) = ShareOf::parse(text) {
            return share.map(Self::ShareOf);
        }
        match text.ends_with('%') {
            true => text.parse().map(Self::Share),
            false => text.parse().map(Self::Rate),
        }
    }
}
