//! Refuses a network that cannot be built, or that would not do what it says.

mod rules;

use std::ops::RangeInclusive;

use mrc_text::{Bytes, Duration};

use crate::error::{DELAYS, RATES, Validation, forbid, in_range, refuse};
use crate::{AddressPlan, ConfigError, Network};

const PLANES: RangeInclusive<usize> = 1..=16;
const PATHS: RangeInclusive<usize> = 1..=64;
/// A NACK needs at least the UDP header and the BTH.
const STUBS: RangeInclusive<Bytes> = Bytes(20)..=Bytes(256);
const MAC_FRAMES: RangeInclusive<usize> = 1..=65_536;
const MAX_RULES: usize = 256;

fn check_each<T>(key: &str, list: &[T], check: impl Fn(&T) -> Validation) -> Validation {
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
        let plan = AddressPlan::new(self, self.wiring()?);
        let has_no_trunk = !self.path.is_empty() && plan.inventory().links == 0;
        let cause = "is for links between switches, and there is none; use `last_hop`";
        forbid([("path", has_no_trunk)], cause)?;
        check_each("path", &self.path, |rule| plan.check_trunk_rule(rule))?;
        check_each("last_hop", &self.last_hop, |rule| {
            plan.check_last_hop_rule(rule)
        })?;
        check_each("switch", &self.switch, |rule| plan.check_switch_rule(rule))?;
        check_each("port_down", &self.port_down, |down| {
            in_range("nic", down.nic, 0..=plan.size().nics() - 1)?;
            in_range("plane", down.plane, 0..=self.planes - 1)?;
            down.window().check()
        })?;
        plan.check_ramps()?;
        Ok(plan)
    }

    fn check_values(&self) -> Validation {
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
        let default = Self::default();
        if self.is_pair() {
            let cause = "needs a `topology`; a pair has `base_rtt`";
            forbid(
                [("link_delay", self.link_delay != default.link_delay)],
                cause,
            )?;
        } else {
            let delays = [
                ("base_rtt", self.base_rtt != default.base_rtt),
                ("skew", self.skew != default.skew),
            ];
            forbid(
                delays,
                "is only for a pair; use `link_delay`, or a rule's `delay`",
            )?;
            let cause = "is only for a pair; here the `topology` gives the paths";
            forbid([("paths", self.paths != default.paths)], cause)?;
        }
        self.check_code_points()
    }

    fn check_code_points(&self) -> Validation {
        let points = [
            ("dscp.trimmable", self.dscp.trimmable),
            ("dscp.trimmable_retx", self.dscp.retransmission),
            ("dscp.trimmed", self.dscp.trimmed),
            ("dscp.trimmed_lasthop", self.dscp.trimmed_last_hop),
            ("dscp.control", self.dscp.control),
        ];
        // Two data classes may share a code point, and so may the two trimmed classes.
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
