//! Refuses a scenario that the NIC cannot run, or that would not do what it says.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::sync::Arc;

use mrc_text::{Bytes, Duration, Error, Node, Probability};

use super::Scenario;
use super::congestion::{LARGEST_CWND, LONGEST_NSCC_ROUND_TRIP};
use super::faults::FlowFault;
use super::file::{Flow, Profile, QpTable, StallRule};
use super::layers::{child, foreign_keys};
use super::pattern::Pattern;
use super::roster::Roster;
use super::variant::{LONGEST_NAME, is_plain_name};
use crate::outages::failures;
use crate::regions::{MOST_SHARERS, sharers};

const SECOND: Duration = Duration::from_us(1_000_000);
pub(super) const TIMES: RangeInclusive<Duration> = Duration(0)..=SECOND;
const HOST_TIMES: RangeInclusive<Duration> = Duration(0)..=Duration::from_us(100);
pub(super) const MOST_MESSAGES: u64 = 100_000_000;
const MOST_BYTES_A_QP: Bytes = Bytes(1 << 40);
const MOST_SHARES: usize = 16;

/// A table of the file, for errors that point into it.
pub(crate) struct Keys<'a> {
    root: &'a Node,
    prefix: String,
}

impl Keys<'_> {
    pub fn under(&self, key: impl Display) -> Self {
        let (root, prefix) = (self.root, format!("{}{key}.", self.prefix));
        Self { root, prefix }
    }

    pub fn require(&self, holds: bool, key: &str, cause: impl Display) -> Result<(), Error> {
        match holds {
            true => Ok(()),
            false => Err(self.error(key, cause)),
        }
    }

    pub fn error(&self, key: &str, cause: impl Display) -> Error {
        let place = self.root.locate(&format!("{}{key}", self.prefix));
        place.error(format!("`{}` {cause}", key.escape_debug()))
    }

    /// Checks a NIC's number, if there is one.
    pub fn nic(&self, key: &str, nic: Option<usize>, scenario: &Scenario) -> Result<(), Error> {
        self.within(key, nic, 0..=scenario.plan.size().nics() - 1)?;
        let is_busy = nic.is_none_or(|nic| scenario.roster.seat_of(nic).is_some());
        self.require(is_busy, key, "names a NIC that has no work")
    }

    /// Checks a PSN window, if there is one.
    pub fn window(&self, key: &str, window: Option<usize>, widest: usize) -> Result<(), Error> {
        self.within(key, window, 128..=widest)?;
        let is_whole = window.is_none_or(|window| window.is_multiple_of(128));
        self.require(is_whole, key, "must be a multiple of 128")
    }

    /// Checks a value, if there is one.
    pub fn within<T: PartialOrd + Display>(
        &self,
        key: &str,
        value: impl Into<Option<T>>,
        range: RangeInclusive<T>,
    ) -> Result<(), Error> {
        let Some(value) = value.into() else {
            return Ok(());
        };
        let (least, most) = (range.start(), range.end());
        let cause = format_args!("is {value}; use {least} to {most}");
        self.require(range.contains(&value), key, cause)
    }
}

/// Also lays the flows out on the NICs, as that shows what does not fit.
pub(super) fn check(scenario: &mut Scenario, root: &Node) -> Result<(), Error> {
    let prefix = String::new();
    let top = Keys { root, prefix };
    check_settings(scenario, &top)?;
    lay_out_flows(scenario, &top)?;
    check_uses(scenario, &top)
}

fn check_settings(scenario: &Scenario, top: &Keys<'_>) -> Result<(), Error> {
    let file = &scenario.file;
    top.within("warm_up", file.warm_up, TIMES)?;
    top.within("measure", file.measure, TIMES)?;
    top.within("watchdog", file.watchdog, Duration::from_us(1)..=SECOND)?;

    // The network itself cannot tell a key that has its default value from one that is absent.
    for key in foreign_keys(file.network.is_pair()) {
        let given = child(top.root, "network").and_then(|network| child(network, key));
        let cause = "has no meaning for this `topology`";
        top.require(given.is_none(), &format!("network.{key}"), cause)?;
    }
    let planes = 1..=scenario.config().planes;
    top.within("network.planes", file.network.planes, planes)?;
    let (credits, mac_frames) = (file.nic.plane_credits, file.network.mac_frames);
    top.within("nic.plane_credits", credits, 1..=u8::MAX)?;
    let cause = format_args!("is {mac_frames}, fewer than the {credits} of `nic.plane_credits`");
    top.require(mac_frames >= credits.into(), "network.mac_frames", cause)?;

    let period = file.nic.port_status_period;
    top.within("nic.port_status_period", period, TIMES)?;
    let (key, tick) = ("nic.cycles_per_tick", file.nic.cycles_per_tick);
    top.within(key, tick, 1..=4095)?;
    let cause = "puts the NIC's timers out of step with the network, so there can be no flow";
    top.require(tick.is_none() || file.flow.is_empty(), key, cause)?;

    top.within("host.read_latency", file.host.read_latency, HOST_TIMES)?;
    top.within("host.write_latency", file.host.write_latency, HOST_TIMES)?;
    check_qp(scenario, &file.qp, &top.under("qp"))
}

/// Checks all that refers to flows or to their NICs.
fn check_uses(scenario: &Scenario, top: &Keys<'_>) -> Result<(), Error> {
    let file = &scenario.file;
    for (index, rule) in file.host.stall.iter().enumerate() {
        let keys = top.under("host.stall").under(index);
        keys.nic("nic", rule.nic, scenario)?;
        check_stall(rule, &keys)?;
    }
    for range in &file.lockstep.0 {
        range.check(scenario.plan.size().nics(), "lockstep", top)?;
        let is_busy = scenario.nics().any(|nic| range.contains(nic));
        top.require(is_busy, "lockstep", "names NICs of which none has work")?;
    }
    super::hostile::check(scenario, top)?;
    super::actions::check(scenario, top)?;
    super::controller::check(scenario, top)?;

    file.expect.check_names(top.root)?;
    file.expect.check_subjects(scenario, &top.under("expect"))?;
    let measured = scenario.measured_cycles().is_some();
    let cause = "needs a stream: a flow with neither `count` nor `until`";
    top.require(measured || file.warm_up == Duration(0), "warm_up", cause)?;
    top.require(measured || file.measure == Duration(0), "measure", cause)?;
    let no_goodput = file.expect.goodput.0.is_empty();
    top.require(measured || no_goodput, "expect.goodput", cause)?;
    let no_rate = file.expect.message_rate.0.is_empty();
    top.require(measured || no_rate, "expect.message_rate", cause)?;

    let failures = || failures(&file.network);
    let can_leave = file.expect.path_left.0.is_empty() || failures().next().is_some();
    let cause = "needs a `network.path` rule with `failed = true`";
    top.require(can_leave, "expect.path_left", cause)?;
    let can_return = file.expect.path_back.0.is_empty() || failures().any(|it| it.until.is_some());
    top.require(
        can_return,
        "expect.path_back",
        format_args!("{cause} and `until`"),
    )
}

fn check_stall(rule: &StallRule, keys: &Keys<'_>) -> Result<(), Error> {
    let some = rule.channels.as_ref().is_none_or(|list| !list.is_empty());
    keys.require(some, "channels", "is empty; leave it out to mean all")?;
    for (key, chance) in [("chance", rule.chance), ("pause_chance", rule.pause_chance)] {
        let cause = "is 100%, so nothing would ever move";
        keys.require(chance < Probability::ALWAYS, key, cause)?;
    }
    keys.within("longest_pause", rule.longest_pause, HOST_TIMES)?;
    let (begins, lasts) = (
        rule.pause_chance > Probability::NEVER,
        rule.longest_pause > Duration(0),
    );
    keys.require(lasts || !begins, "pause_chance", "needs `longest_pause`")?;
    keys.require(begins || !lasts, "longest_pause", "needs `pause_chance`")
}

fn lay_out_flows(scenario: &mut Scenario, top: &Keys<'_>) -> Result<(), Error> {
    let cause = "is missing; add a [[flow]] table, as a run with no work checks nothing";
    let has_work = !scenario.file.flow.is_empty() || !scenario.file.hostile.is_empty();
    top.require(has_work, "flow", cause)?;

    let (size, qps, mut couples) = (scenario.plan.size(), scenario.config().qps, Vec::new());
    let mut connections = 0;
    for index in 0..scenario.file.flow.len() {
        let (keys, flow) = (
            top.under("flow").under(index),
            &mut scenario.file.flow[index],
        );
        let joined = flow.couples(size, qps, &keys)?;
        connections += joined.len();
        super::roster::check_connections(connections, "pattern", &keys)?;
        if flow.pattern == Pattern::RingAllReduce {
            flow.cut_into_slices(&joined, &keys)?;
        }
        couples.push(joined);
        check_name(scenario, index, &keys)?;
        check_flow(scenario, &scenario.file.flow[index], &keys)?;
    }
    scenario.roster = Arc::new(Roster::new(scenario, &couples, top)?);
    Ok(())
}

fn check_name(scenario: &Scenario, index: usize, keys: &Keys<'_>) -> Result<(), Error> {
    let Some(name) = &scenario.file.flow[index].name else {
        return Ok(());
    };
    let is_plain = name.starts_with(|it: char| it.is_ascii_alphabetic()) && is_plain_name(name);
    let cause =
        format_args!("must be a letter, then letters, digits, `-` and `_`: {LONGEST_NAME} at most");
    keys.require(is_plain, "name", cause)?;
    let is_new = (0..index).all(|other| !scenario.flow_name(other).eq_ignore_ascii_case(name));
    keys.require(is_new, "name", "is that of an earlier flow")
}

fn check_flow(scenario: &Scenario, flow: &Flow, keys: &Keys<'_>) -> Result<(), Error> {
    let config = scenario.config();
    let cause = format_args!("needs a region for each {MOST_SHARERS} QPs; raise REGIONS");
    keys.require(sharers(&config) <= MOST_SHARERS, "qps", cause)?;
    let has_own_end = sharers(&config) == 1 || flow.fault != Some(FlowFault::RemoteBounds);
    keys.require(has_own_end, "fault", "needs more REGIONS than QPS")?;

    check_qp(scenario, &flow.qp, &keys.under("qp"))?;
    let is_plain = flow.qp.envelope.is_plain();
    let cause = "is automatic, which names no SRv6 path; use `envelope` ipv4 or ipv6";
    keys.require(
        is_plain || flow.qp.profile != Profile::Automatic,
        "qp.profile",
        cause,
    )?;
    let cause = format_args!("has more than {MOST_SHARES} entries");
    keys.require(flow.shares.len() <= MOST_SHARES, "shares", cause)?;
    let cause = "needs `count` or `until`, as a stream does not finish";
    keys.require(flow.shares.is_empty() || !flow.is_stream(), "shares", cause)?;

    keys.within("align", flow.align, Bytes(1)..=Bytes(4096))?;
    keys.within("count", flow.count, 1..=MOST_MESSAGES)?;
    super::faults::check(flow, keys)?;
    keys.within("at", flow.at, TIMES)?;
    keys.within("until", flow.until, TIMES)?;
    let in_order = flow.until.is_none_or(|until| until > flow.at);
    keys.require(in_order, "until", "must be later than `at`")?;
    keys.within("depth", flow.depth, 1..=scenario.config().sends)?;
    let deepest = flow.depth.unwrap_or(scenario.config().sends);
    keys.within("signal_every", flow.signal_every, 1..=deepest)?;

    let fits = flow.count.unwrap_or(0) * flow.longest_message() <= MOST_BYTES_A_QP.0;
    let cause = format_args!("and `size` give a QP more than {MOST_BYTES_A_QP}");
    keys.require(fits, "count", cause)
}

fn check_qp(scenario: &Scenario, qp: &QpTable, keys: &Keys<'_>) -> Result<(), Error> {
    let config = scenario.config();
    let is_pmtu = qp.pmtu.0.is_power_of_two() && (256..=4096).contains(&qp.pmtu.0);
    let cause = format_args!("is {}; use 256, 512, 1024, 2048 or 4096", qp.pmtu.0);
    keys.require(is_pmtu, "pmtu", cause)?;
    for (key, window) in [("receive_window", qp.receive_window), ("window", qp.window)] {
        keys.window(key, window, config.window)?;
    }
    keys.within("cwnd", qp.cwnd, Bytes(0)..=LARGEST_CWND)?;
    keys.within("base_rtt", qp.base_rtt, Duration::from_ns(128)..=SECOND)?;
    let round_trip = scenario.base_rtt(qp);
    let fits = qp.nscc != Some(true) || round_trip <= LONGEST_NSCC_ROUND_TRIP;
    let cause = format_args!("allows a round trip of {LONGEST_NSCC_ROUND_TRIP}, not {round_trip}");
    keys.require(fits, "nscc", cause)?;
    keys.within("max_wimm", qp.max_wimm, 1..=config.immediates)?;
    keys.within(
        "sack_threshold",
        qp.sack_threshold,
        Bytes(0)..=Bytes(0xff_ffff),
    )?;
    keys.within("first_psn", qp.first_psn, 0..=0xff_ffff)?;
    keys.within("timeout", qp.timeout, 0..=24)?;
    keys.within("linear_retries", qp.linear_retries, 0..=7)?;
    keys.within("exponential_retries", qp.exponential_retries, 0..=25)?;
    keys.within("fast_loss_age", qp.fast_loss_age, TIMES)?;
    keys.within("fast_loss_gap", qp.fast_loss_gap, 0..=4095)?;
    keys.within("evs", qp.evs, 1..=scenario.most_evs())?;
    keys.within("active_rows", qp.active_rows, 1..=32)?;
    keys.within(
        "scout_period",
        qp.scout_period,
        Duration(0)..=Duration::from_us(100_000),
    )?;
    keys.within("min_active", qp.min_active, 0..=256)?;
    keys.within("probe_period", qp.probe_period, TIMES)
}
