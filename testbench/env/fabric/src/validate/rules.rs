//! Refuses a link rule that selects nothing, or would not do what it says.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use mrc_text::{Bytes, Duration};

use crate::error::{DELAYS, RATES, Validation, forbid, in_range, refuse};
use crate::settings::LinkSettings;
use crate::switch_set::check_switches;
use crate::{AddressPlan, LinkId, LinkRule};

const QUEUES: RangeInclusive<Bytes> = Bytes(0)..=Bytes(1 << 30);
const ONLY_LAST_HOP: &str = "is only for `[[network.last_hop]]`";
const ONLY_SWITCH: &str = "is only for `[[network.switch]]`";

impl AddressPlan {
    pub(super) fn check_trunk_rule(&self, rule: &LinkRule) -> Validation {
        forbid([("to", rule.to.is_some())], ONLY_LAST_HOP)?;
        forbid([("name", rule.name.is_some())], ONLY_SWITCH)?;
        let Some([left, right]) = &rule.between else {
            forbid([("one_way", rule.one_way)], "needs `between`")?;
            return self.check_rule(rule);
        };
        let size = self.size();
        let cause = "needs a `topology`; a pair has `paths`";
        forbid([("between", self.network.is_pair())], cause)?;
        check_switches("between.0", left, size)?;
        check_switches("between.1", right, size)?;
        let is_joined = |a| right.among(size).any(|b| self.wiring.joins(a, b));
        if !left.among(size).any(is_joined) {
            return refuse(
                "between",
                format!("names {left} and {right}, which no link joins"),
            );
        }
        self.check_rule(rule)
    }

    pub(super) fn check_last_hop_rule(&self, rule: &LinkRule) -> Validation {
        forbid([("name", rule.name.is_some())], ONLY_SWITCH)?;
        check_selection("to", rule.to.as_deref(), self.size().nics())?;
        self.check_edge_rule(rule)
    }

    pub(super) fn check_switch_rule(&self, rule: &LinkRule) -> Validation {
        forbid([("to", rule.to.is_some())], ONLY_LAST_HOP)?;
        let Some(name) = &rule.name else {
            return refuse("name", "is missing; name switches such as \"spine0\"");
        };
        let cause = "needs a `topology`; a pair has `[[network.path]]`";
        forbid([("name", self.network.is_pair())], cause)?;
        check_switches("name", name, self.size())?;
        self.check_edge_rule(rule)
    }

    /// Checks a rule that may select last hops.
    fn check_edge_rule(&self, rule: &LinkRule) -> Validation {
        let trunk_only = [
            ("paths", rule.paths.is_some()),
            ("between", rule.between.is_some()),
            ("one_way", rule.one_way),
            ("delay", rule.delay.is_some()),
            ("jitter", rule.jitter.is_some()),
        ];
        forbid(trunk_only, "is only for `[[network.path]]`")?;
        // No link from a spine ends at a port, so it may be faster than one.
        if rule.name.as_ref().is_none_or(|name| name.are_leaves) {
            in_range("rate", rule.rate, *RATES.start()..=self.network.rate)?;
        }
        self.check_rule(rule)
    }

    fn check_rule(&self, rule: &LinkRule) -> Validation {
        if !self.network.is_pair() {
            let keys = [
                ("from", rule.from.is_some()),
                ("paths", rule.paths.is_some()),
            ];
            forbid(keys, "is only for a pair; use `between` or `to`")?;
        }
        in_range("from", rule.from, 0..=1)?;
        check_selection("planes", rule.planes.as_deref(), self.planes())?;
        check_selection("paths", rule.paths.as_deref(), self.network.paths)?;
        rule.window().check()?;
        in_range("rate", rule.rate, RATES)?;
        in_range("delay", rule.delay, DELAYS)?;
        in_range("jitter", rule.jitter, DELAYS)?;
        in_range("queue", rule.queue, QUEUES)?;
        in_range("control_queue", rule.control_queue, QUEUES)?;
        in_range("ecn_min", rule.ecn_min, QUEUES)?;
        in_range("ecn_max", rule.ecn_max, QUEUES)
    }

    /// The two ends of a ramp may come from different rules, or from `queue`.
    pub(super) fn check_ramps(&self) -> Validation {
        let network = &self.network;
        let lists = [&network.path, &network.last_hop, &network.switch];
        if lists
            .into_iter()
            .flatten()
            .all(|rule| ramp_key(rule).is_none())
        {
            return Ok(());
        }
        let mut seen = HashSet::new();
        for link in (0..self.planes()).flat_map(|plane| self.links(plane)) {
            let Some(bare) = LinkSettings::without_rules(link, self) else {
                continue;
            };
            let places: Vec<_> = network.rules_for(link).map(|(place, _)| place).collect();
            if seen.insert((link.is_last_hop(), places)) {
                let edges = (network.rules_for(link)).flat_map(|(_, it)| [Some(it.at), it.until]);
                (edges.flatten()).try_for_each(|now| self.check_ramp(link, bare, now))?;
            }
        }
        Ok(())
    }

    fn check_ramp(&self, link: LinkId, mut settings: LinkSettings, now: Duration) -> Validation {
        let (network, mut given) = (&self.network, None);
        let rules = network.rules_for(link);
        for (place, rule) in rules.filter(|(_, rule)| rule.window().is_active(now)) {
            settings.apply(rule);
            given = ramp_key(rule).map(|key| (place, key)).or(given);
        }
        let Some(((list, index), key)) = given else {
            return Ok(());
        };
        let (key, (min, max)) = (format!("{list}.{index}.{key}"), settings.ecn_ramp());
        let marks = |rule: &LinkRule| rule.ecn == Some(true);
        if list == "last_hop" && !network.last_hop.iter().chain(&network.switch).any(marks) {
            return refuse(
                &key,
                "has no effect: a last hop marks only with `ecn = true`",
            );
        }
        if min > max {
            let cause = format!("makes marking start at {min}, above its end at {max}");
            return refuse(&key, cause + "; set both `ecn_min` and `ecn_max`");
        }
        Ok(())
    }
}

/// The end of the marking ramp that a rule gives, if any.
fn ramp_key(rule: &LinkRule) -> Option<&'static str> {
    (rule.ecn_min.map(|_| "ecn_min")).or(rule.ecn_max.map(|_| "ecn_max"))
}

fn check_selection(key: &str, list: Option<&[usize]>, count: usize) -> Validation {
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
