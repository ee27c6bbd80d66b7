//! The `[expect]` table: limits on goodput and on counters.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use mrc_text::{Error, Node, Probability, Rate};
use schemars::JsonSchema;
use serde::Deserialize;

use super::words::{Spelled, Words};
use crate::counters::Counters;

type CounterLimits = BTreeMap<String, Words<Limit<Count>>>;

/// Limits such as `0`, `">= 1"` or `"== network.trimmed"`. A list of them must all hold.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Expect {
    /// For each NIC that receives a stream: a rate, or a percentage of line rate.
    pub goodput: Words<Limit<Goodput>>,
    /// Counter registers, summed over both NICs.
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
        ];
        groups.into_iter().flat_map(|(group, limits)| {
            let limits = limits.iter();
            limits.map(move |(name, limits)| (format!("{group}.{name}"), &limits.0[..]))
        })
    }

    /// Refuses what cannot be judged in mid-run. `keys` is the `[[during]]` table.
    pub(super) fn check_for_span(&self, keys: &super::check::Keys<'_>) -> Result<(), Error> {
        let only = "takes only `host`, `network` and `wire` counters in a span";
        keys.require(self.goodput.0.is_empty(), "expect", only)?;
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

    /// A sentence for each limit on a counter that does not hold.
    pub fn unmet_counts(&self, counters: &Counters) -> Vec<String> {
        let mut unmet = Vec::new();
        for (name, limits) in self.counter_limits() {
            let name = name.to_ascii_lowercase();
            let found = counters.get(&name).unwrap_or(0);
            for Limit { relation, bound } in limits {
                let (wanted, shown) = match bound {
                    Count::Number(number) => (*number, number.to_string()),
                    Count::Counter(other) => {
                        let number = counters.get(other).unwrap_or(0);
                        (number, format!("{other}, which is {number}"))
                    }
                };
                if !relation.holds(found, wanted) {
                    unmet.push(format!("{name} is {found}; expected {relation} {shown}"));
                }
            }
        }
        unmet
    }

    /// A sentence for each limit that the goodput into `nic` does not meet.
    pub fn unmet_goodput(&self, nic: usize, gbps: f64, line_rate: Rate) -> Vec<String> {
        let unmet = |Limit { relation, bound }: &Limit<Goodput>| {
            let wanted = match bound {
                Goodput::Rate(rate) => rate.gbps(),
                Goodput::Share(share) => share.fraction() * line_rate.gbps(),
            };
            (!relation.holds(gbps, wanted)).then(|| {
                format!("goodput into nic{nic} is {gbps:.2} Gb/s; expected {relation} {wanted:.2}")
            })
        };
        self.goodput.0.iter().filter_map(unmet).collect()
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
enum Relation {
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

    fn holds<T: PartialOrd>(self, found: T, bound: T) -> bool {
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
    relation: Relation,
    bound: T,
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
}

impl Spelled for Count {
    const WANTED: &'static str = "a limit such as 0, \">= 1\" or \"<= network.trimmed\"";
}

impl FromStr for Count {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.starts_with(char::is_alphabetic) {
            return known_counter(text).map(Self::Counter);
        }
        let number = text.parse().map(Self::Number);
        number.map_err(|_| format!("expected {}, found {text:?}", Self::WANTED))
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Goodput {
    Rate(Rate),
    Share(Probability),
}

impl Spelled for Goodput {
    const WANTED: &'static str = "a limit such as \">= 760Gbps\" or \">= 95%\"";
    const MAY_BE_EXACT: bool = false;
}

impl FromStr for Goodput {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.ends_with('%') {
            true => text.parse().map(Self::Share),
            false => text.parse().map(Self::Rate),
        }
    }
}
