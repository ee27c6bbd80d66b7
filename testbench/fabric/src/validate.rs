//! Refuses a network that cannot be built, or that would not do what it says.

use std::fmt::Display;
use std::ops::RangeInclusive;

use mrc_text::{Bytes, Duration, Rate};

use crate::settings::{LinkId, Settings, change_times};
use crate::{LinkRule, NICS, Network};

const PLANES: RangeInclusive<usize> = 1..=16;
const PATHS: RangeInclusive<usize> = 1..=64;
const RATES: RangeInclusive<Rate> = Rate(1_000_000)..=Rate::from_gbps(10_000);
const DELAYS: RangeInclusive<Duration> = Duration(0)..=Duration::from_us(1_000_000);
const QUEUES: RangeInclusive<Bytes> = Bytes(0)..=Bytes(1 << 30);
/// A NACK needs at least the UDP header and the BTH.
const STUBS: RangeInclusive<Bytes> = Bytes(20)..=Bytes(256);
const MAC_FRAMES: RangeInclusive<usize> = 1..=65_536;
const MAX_RULES: usize = 256;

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

    fn under(mut self, list: &str, index: usize) -> Self {
        self.key = format!("{list}.{index}.{}", self.key);
        self
    }
}

type Verdict = Result<(), ConfigError>;

fn refuse(key: &str, cause: impl Display) -> Verdict {
    let (key, cause) = (key.to_owned(), cause.to_string());
    Err(ConfigError { key, cause })
}

/// Checks a value, if there is one.
fn in_range<T: PartialOrd + Display>(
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
    for (index, &item) in list.iter().enumerate() {
        let key = format!("{key}.{index}");
        in_range(&key, item, 0..=count - 1)?;
        if list[..index].contains(&item) {
            return refuse(&key, format!("repeats {item}"));
        }
    }
    Ok(())
}

fn check_span(at: Duration, until: Option<Duration>) -> Verdict {
    match until {
        Some(until) if until <= at => refuse("until", format!("is {until}, not after `at` ({at})")),
        _ => Ok(()),
    }
}

fn check_each<T>(key: &str, list: &[T], check: impl Fn(&T) -> Verdict) -> Verdict {
    if list.len() > MAX_RULES {
        let count = list.len();
        return refuse(
            key,
            format!("has {count} entries; the limit is {MAX_RULES}"),
        );
    }
    (list.iter().enumerate())
        .try_for_each(|(index, item)| check(item).map_err(|error| error.under(key, index)))
}

impl Network {
    /// Checks every value, and that the values fit together.
    pub fn validate(&self) -> Result<(), ConfigError> {
        in_range("planes", self.planes, PLANES)?;
        in_range("paths", self.paths, PATHS)?;
        in_range("rate", self.rate, RATES)?;
        in_range("base_rtt", self.base_rtt, DELAYS)?;
        in_range("skew", self.skew, DELAYS)?;
        in_range("stub", self.stub, STUBS)?;
        in_range("mac_frames", self.mac_frames, MAC_FRAMES)?;
        if self.paths == 1 && self.skew != Duration(0) {
            return refuse("skew", "needs at least 2 paths a plane");
        }
        self.check_code_points()?;
        check_each("path", &self.path, |rule| self.check_rule(rule))?;
        check_each("last_hop", &self.last_hop, |rule| self.check_last_hop(rule))?;
        check_each("port_down", &self.port_down, |down| {
            in_range("nic", down.nic, 0..=NICS - 1)?;
            in_range("plane", down.plane, 0..=self.planes - 1)?;
            check_span(down.at, down.until)
        })?;
        change_times(self)
            .into_iter()
            .try_for_each(|now| LinkId::all(self).try_for_each(|link| self.check_ramp(link, now)))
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

    fn check_rule(&self, rule: &LinkRule) -> Verdict {
        in_range("from", rule.from, 0..=NICS - 1)?;
        check_selection("planes", rule.planes.as_deref(), self.planes)?;
        check_selection("paths", rule.paths.as_deref(), self.paths)?;
        check_span(rule.at, rule.until)?;
        in_range("rate", rule.rate, RATES)?;
        in_range("delay", rule.delay, DELAYS)?;
        in_range("jitter", rule.jitter, DELAYS)?;
        in_range("queue", rule.queue, QUEUES)?;
        in_range("control_queue", rule.control_queue, QUEUES)?;
        in_range("ecn_min", rule.ecn_min, QUEUES)?;
        in_range("ecn_max", rule.ecn_max, QUEUES)
    }

    fn check_last_hop(&self, rule: &LinkRule) -> Verdict {
        let path_only = [
            ("paths", rule.paths.is_some()),
            ("delay", rule.delay.is_some()),
            ("jitter", rule.jitter.is_some()),
        ];
        if let Some((key, _)) = path_only.into_iter().find(|(_, given)| *given) {
            return refuse(key, "is only for `[[network.path]]`");
        }
        in_range("rate", rule.rate, *RATES.start()..=self.rate)?;
        self.check_rule(rule)
    }

    /// The two ends of a ramp may come from different rules, or from `queue`.
    fn check_ramp(&self, link: LinkId, now: Duration) -> Verdict {
        let settings = Settings::of(link, self, now);
        let (min, max) = settings.ecn_ramp();
        let given = link.rules(self, now).filter_map(|(index, rule)| {
            let key = rule.ecn_min.map(|_| "ecn_min");
            Some((index, key.or(rule.ecn_max.map(|_| "ecn_max"))?))
        });
        let Some((index, key)) = given.last() else {
            return Ok(());
        };
        let (list, verdict) = match link.path {
            None if !self.last_hop.iter().any(|rule| rule.ecn == Some(true)) => {
                let cause = "has no effect: a last hop marks only with `ecn = true`";
                ("last_hop", refuse(key, cause))
            }
            _ if min <= max => return Ok(()),
            path => {
                let cause = format!("makes marking start at {min}, above its end at {max}");
                let list = path.map_or("last_hop", |_| "path");
                (
                    list,
                    refuse(key, cause + "; set both `ecn_min` and `ecn_max`"),
                )
            }
        };
        verdict.map_err(|error| error.under(list, index))
    }
}
