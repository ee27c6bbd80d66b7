//! The `[expect.flow.NAME]` tables: limits on a flow's rates, fairness and completion times.

use std::collections::BTreeMap;
use std::str::FromStr;

use mrc_text::{Error, Probability};
use schemars::JsonSchema;
use serde::Deserialize;

use super::check::Keys;
use super::expect::{Goodput, Limit, resolve};
use super::figures::{ShareOf, Span, plain_number};
use super::words::{Spelled, Words};
use super::{Scenario, Variants};
use crate::{FlowReport, Run};

/// In a limit on a time, this stands where the name of a variant would.
pub(super) const IDEAL: &str = "ideal";

/// Limits on one flow. A transfer is all that it sends from one NIC to another.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct FlowLimits {
    /// Of its slowest transfer: a rate, a percentage of line rate, or "95% of VARIANT".
    least_rate: Words<Limit<Goodput>>,
    /// Of its fastest transfer.
    greatest_rate: Words<Limit<Goodput>>,
    /// Of all its transfers together.
    total_rate: Words<Limit<Goodput>>,
    /// Jain's index of the transfers' rates, such as ">= 0.98".
    fairness: Words<Limit<Index>>,
    /// When its slowest transfer had finished: a time, "115% of ideal", or "50% of VARIANT".
    slowest: Words<Limit<Deadline>>,
    /// The same for shares of its transfers, as in `{ "99.5%" = "<= 200us" }`.
    finished: BTreeMap<String, Words<Limit<Deadline>>>,
}

type Rate = fn(&FlowReport) -> f64;

impl FlowLimits {
    fn rates(&self) -> [(&'static str, &[Limit<Goodput>], Rate); 3] {
        [
            ("least_rate", &self.least_rate.0, |flow| flow.least_gbps),
            ("greatest_rate", &self.greatest_rate.0, |flow| {
                flow.greatest_gbps
            }),
            ("total_rate", &self.total_rate.0, |flow| flow.total_gbps),
        ]
    }

    /// Each with its key, and the share of the transfers that it is for.
    fn deadlines(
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
        let rates = self.rates().into_iter().flat_map(|(key, limits, _)| {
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

    /// `keys` is `[expect.flow]`, and `name` this table's key there.
    pub(super) fn check(
        &self,
        scenario: &Scenario,
        name: &str,
        keys: &Keys<'_>,
    ) -> Result<(), Error> {
        let Some(flow) = scenario.flow_named(name) else {
            let names =
                Vec::from_iter((0..scenario.file.flow.len()).map(|it| scenario.flow_name(it)));
            let advice = mrc_text::suggest(name, names.iter().map(String::as_str));
            return Err(keys.error(name, format_args!("is no flow's name; {advice}")));
        };
        for (key, share, _) in self.deadlines() {
            let keys = keys.under(name);
            share.map_err(|cause| {
                keys.error("finished", format_args!("takes shares as keys: {cause}"))
            })?;
            keys.require(
                !flow.is_stream(),
                &key,
                "needs a flow with `count` or `until`",
            )?;
        }
        Ok(())
    }

    /// A sentence for each limit that does not hold.
    pub fn unmet(
        &self,
        scenario: &Scenario,
        flow: &FlowReport,
        variants: &Variants<'_>,
    ) -> Vec<String> {
        let mut unmet = Vec::new();
        let mut judge =
            |key: &str, found: f64, unit: &str, relation, (wanted, shown): (f64, String)| {
                if !super::expect::Relation::holds(relation, found, wanted) {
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
        for (key, limits, rate) in self.rates() {
            for Limit { relation, bound } in limits {
                let wanted = bound.gbps(scenario.line_rate(), |share| {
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
                    let time = span.time(scenario.round_trip());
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

#[derive(Clone, Copy, Debug)]
struct Index(f64);

impl Spelled for Index {
    const WANTED: &'static str = "a limit from 0 to 1, such as \">= 0.98\"";
    const MAY_BE_EXACT: bool = false;
}

impl FromStr for Index {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let index = plain_number(text).filter(|&index| index <= 1.0).map(Self);
        index.ok_or_else(|| format!("expected {}, found {text:?}", Self::WANTED))
    }
}

#[derive(Clone, Debug)]
enum Deadline {
    Span(Span),
    ShareOf(ShareOf),
}

impl Spelled for Deadline {
    const WANTED: &'static str = "a limit such as \"<= 200us\" or \"<= 115% of ideal\"";
    const MAY_BE_EXACT: bool = false;
}

impl FromStr for Deadline {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if let Some(share) = ShareOf::parse(text) {
            return share.map(Self::ShareOf);
        }
        let malformed = |_| format!("expected {}, found {text:?}", Self::WANTED);
        text.parse().map(Self::Span).map_err(malformed)
    }
}
