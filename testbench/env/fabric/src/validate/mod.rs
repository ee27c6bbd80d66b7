//! Refuses a network that cannot be built, or that would not do what it says.

mod rules;

use std::collections::HashSet;
use std::fmt::Display;
use std::ops::RangeInclusive;

use mrc_text::{Bytes, Duration, Rate};

use crate::span::Span;
use crate::{AddressPlan, Network, Size, Switches};

const PLANES: RangeInclusive<usize> = 1..=16;
const PATHS: RangeInclusive<usize> = 1..=64;
pub(crate) const RATES: RangeInclusive<Rate> = Rate(1_000_000)..=Rate::from_gbps(10_000);
const DELAYS: RangeInclusive<Duration> = Duration(0)..=Duration::from_us(1_000_000);
const QUEUES: RangeInclusive<Bytes> = Bytes(0)..=Bytes(1 << 30);
/// A NACK needs at least the UDP header and the BTH.
const STUBS: RangeInclusive<Bytes> = Bytes(20)..=Bytes(256);
const MAC_FRAMES: RangeInclusive<usize> = 1..=65_536;
const MAX_RULES: usize = 256;
pub(crate) const PERIODS: RangeInclusive<Duration> = Duration::from_ns(100)..=*DELAYS.end();

/// What is wrong with a [`Network`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`network.{key}` {cause}")]
pub struct ConfigError {
    /// The faulty key within the table, such as `path.2.rate`.
    pub key: String,
    /// What is wrong with it.
    pub cause: String,
}

impl ConfigError {
    /// The same error, pointing into the file from whose `[network]` table it came.
    pub fn located(&self, table: &mrc_text::Node) -> mrc_text::Error {
        table.locate(&self.key).error(self)
    }

    pub(crate) fn under(mut self, table: impl Display) -> Self {
        self.key = format!("{table}.{}", self.key);
        self
    }
}

pub(crate) type Verdict = Result<(), ConfigError>;

pub(crate) fn refuse(key: &str, cause: impl Display) -> Verdict {
    let (key, cause) = (key.to_owned(), cause.to_string());
    Err(ConfigError { key, cause })
}

/// Checks a value, if there is one.
pub(crate) fn in_range<T: PartialOrd + Display>(
    key: &str,
    value: impl Into<Option<T>>,
    range: RangeInclusive<T>,
) -> Verdict {
    match value.into() {
        Some(value) if !range.contains(&value) => {
            let (least, most) = range.into_inner();
            refuse(key, format!("is {value}; use {least} to {most}"))
        }
        _ => Ok(()),
    }
}

fn check_selection(key: &str, list: Option<&[usize]>, count: usize) -> Verdict {
    let Some(list) = list else { return Ok(()) };
    if list.is_empty() {
        return refuse(key, "is empty; leave it out to mean all");
    }
    let mut seen = HashSet::new();
    for (index, &item) in list.iter().enumerate() {
        let key = format!("{key}.{index}");
        in_range(&key, item, 0..=count - 1)?;
        if !seen.insert(item) {
            return refuse(&key, format!("repeats {item}"));
        }
    }
    Ok(())
}

pub(crate) fn check_switches(key: &str, switches: &Switches, size: Size) -> Verdict {
    match switches.last().filter(|&last| !size.has(last)) {
        Some(last) => {
            let count = size.count_of_kind(last);
            refuse(
                key,
                format!("names {last}, but a plane has {count} of those, numbered from 0"),
            )
        }
        None if switches.among(size).next().is_none() => {
            refuse(key, "names spines, and there is none")
        }
        None => Ok(()),
    }
}

fn check_span(
    Span {
        at,
        until,
        every,
        times,
    }: Span,
) -> Verdict {
    in_range("every", every, PERIODS)?;
    in_range("times", times, 1..=u32::MAX.into())?;
    match (until, every) {
        (Some(until), _) if until <= at => {
            refuse("until", format!("is {until}, not after `at` ({at})"))
        }
        (None, Some(_)) => refuse("every", "needs `until`"),
        (Some(until), Some(every)) if every.ps() <= until.ps() - at.ps() => refuse(
            "every",
            format!("is {every}, no longer than from `at` to `until`"),
        ),
        (_, None) if times.is_some() => refuse("times", "needs `every`"),
        _ => Ok(()),
    }
}

/// Refuses the first key that is given.
fn forbid<const N: usize>(keys: [(&str, bool); N], cause: &str) -> Verdict {
    let given = keys.into_iter().find(|&(_, is_given)| is_given);
    given.map_or(Ok(()), |(key, _)| refuse(key, cause))
}

fn check_each<T>(key: &str, list: &[T], check: impl Fn(&T) -> Verdict) -> Verdict {
    if list.len() > MAX_RULES {
        let count = list.len();
        return refuse(
            key,
            format!("has {count} entries; the limit is {MAX_RULES}"),
        );
    }
    (list.iter().enumerate()).try_for_each(|(index, item)| {
        check(item).map_err(|error| error.under(format_args!("{key}.{index}")))
    })
}

impl Network {
    /// Checks every value, and that the values fit together. Then works out the graph and the
    /// addresses that lead through it.
    pub fn plan(&self) -> Result<AddressPlan, ConfigError> {
        self.check_values()?;
        let plan = AddressPlan::new(self, self.topology.build(self)?);
        let has_no_subject = !self.path.is_empty() && plan.inventory().links == 0;
        let cause = "is for links between switches, and there is none; use `last_hop`";
        forbid([("path", has_no_subject)], cause)?;
        check_each("path", &self.path, |rule| plan.check_trunk_rule(rule))?;
        check_each("last_hop", &self.last_hop, |rule| {
            plan.check_last_hop_rule(rule)
        })?;
        check_each("switch", &self.switch, |rule| plan.check_switch_rule(rule))?;
        check_each("port_down", &self.port_down, |down| {
            in_range("nic", down.nic, 0..=plan.size().nics() - 1)?;
            in_range("plane", down.plane, 0..=self.planes - 1)?;
            check_span(down.span())
        })?;
        plan.check_ramps()?;
        Ok(plan)
    }

    fn check_values(&self) -> Verdict {
        in_range("planes", self.planes, PLANES)?;
        in_range("paths", self.paths, PATHS)?;
        in_range("rate", self.rate, RATES)?;
        in_range("base_rtt", self.base_rtt, DELAYS)?;
        in_range("skew", self.skew, DELAYS)?;
        in_range("link_delay", self.link_delay, DELAYS)?;
        in_range("stub", self.stub, STUBS)?;
        in_range("mac_frames", self.mac_frames, MAC_FRAMES)?;
        if self.paths == 1 && self.skew != Duration(0) {
            return refuse("skew", "needs at least 2 paths a plane");
        }
        let usual = Self::default();
        if self.is_pair() {
            let cause = "needs a `topology`; a pair has `base_rtt`";
            forbid([("link_delay", self.link_delay != usual.link_delay)], cause)?;
        } else {
            let delays = [
                ("base_rtt", self.base_rtt != usual.base_rtt),
                ("skew", self.skew != usual.skew),
            ];
            forbid(
                delays,
                "is only for a pair; use `link_delay`, or a rule's `delay`",
            )?;
            let cause = "is only for a pair; here the `topology` gives the paths";
            forbid([("paths", self.paths != usual.paths)], cause)?;
        }
        self.check_code_points()
    }

    fn check_code_points(&self) -> Verdict {
        let points = [
            ("dscp.trimmable", self.dscp.trimmable),
            ("dscp.retransmission", self.dscp.retransmission),
            ("dscp.trimmed", self.dscp.trimmed),
            ("dscp.trimmed_last_hop", self.dscp.trimmed_last_hop),
            ("dscp.control", self.dscp.control),
        ];
        // Two data classes may share a code point, and so may two kinds of stub.
        for (index, (key, value)) in points.into_iter().enumerate() {
            in_range(key, value, 0..=63)?;
            let mut other_roles = points[..index - index % 2].iter();
            if let Some((other, _)) = other_roles.find(|(_, taken)| *taken == value) {
                return refuse(key, format!("is {value}, and so is `{other}`"));
            }
        }
        Ok(())
    }
}
