//! Checks that the limits of `[expect]` and `[[during]]` name things that the run will have.

use mrc_text::{Error, Node};

use crate::counters::NICS_WITH_OWN_COUNTERS;
use crate::file::expect::{Expect, FlowLimits};
use crate::file::limits::{Count, Limit, counter_name};
use crate::plan::Plan;
use crate::plan::keys::KeyChecker;

impl Expect {
    /// Refuses what cannot be judged in mid-run. `keys` is the `[[during]]` table.
    pub fn check_for_span(&self, keys: &KeyChecker<'_>) -> Result<(), Error> {
        let only = "takes only `host`, `network` and `wire` counters in a span";
        let rates = self.goodput.0.len() + self.message_rate.0.len() + self.flow.len();
        let times = self.path_left.0.len() + self.path_back.0.len() + self.latency.count();
        keys.require(rates + times == 0, "expect", only)?;
        keys.require(
            self.counter_limits().next().is_some(),
            "expect",
            "has no limit",
        )?;
        for (name, limits) in self.counter_limits() {
            let known = counter_name(&name);
            let cause = format_args!("has an {}", known.clone().err().unwrap_or_default());
            keys.require(known.is_ok(), &format!("expect.{name}"), cause)?;
            let is_known_at_end = |name: &str| name.starts_with("nic") || name.starts_with("waste");
            let is_local = |limit: &Limit<Count>| match &limit.bound {
                Count::Number(_) => true,
                Count::Counter(other) => !is_known_at_end(other),
                Count::ShareOf(_) => false,
            };
            keys.require(
                !is_known_at_end(&name) && limits.iter().all(is_local),
                "expect",
                only,
            )?;
        }
        Ok(())
    }

    /// Refuses a counter that does not exist. `root` is the file.
    pub fn check_names(&self, root: &Node) -> Result<(), Error> {
        for (name, _) in self.counter_limits() {
            counter_name(&name)
                .map_err(|cause| root.locate(&format!("expect.{name}")).error(cause))?;
        }
        Ok(())
    }

    /// Refuses a limit on a flow or a NIC that the scenario lacks. `keys` is this table.
    pub fn check_subjects(&self, plan: &Plan, keys: &KeyChecker<'_>) -> Result<(), Error> {
        for (key, nic, limits) in [("nic0", 0, &self.nic0), ("nic1", 1, &self.nic1)] {
            keys.nic(key, (!limits.is_empty()).then_some(nic), plan)?;
        }
        for (name, limits) in self.counter_limits() {
            for limit in limits {
                if let Count::Counter(other) = &limit.bound {
                    let is_on = |nic: &usize| other.starts_with(&format!("nic{nic}."));
                    keys.nic(&name, (0..NICS_WITH_OWN_COUNTERS).find(is_on), plan)?;
                }
            }
        }
        (self.flow.iter())
            .try_for_each(|(name, limits)| limits.check(plan, name, &keys.under("flow")))
    }
}

impl FlowLimits {
    /// Refuses limits on a flow that is missing, or on when a stream ends. `keys` is
    /// `[expect.flow]`.
    fn check(&self, plan: &Plan, name: &str, keys: &KeyChecker<'_>) -> Result<(), Error> {
        let Some(flow) = plan.flow_named(name) else {
            let names = Vec::from_iter((0..plan.file.flow.len()).map(|it| plan.flow_name(it)));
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
}
