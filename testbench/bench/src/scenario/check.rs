//! Refuses a scenario that the NIC cannot run, or that would not do what it says.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::ops::RangeInclusive;

use mrc_fabric::NICS;
use mrc_text::{Bytes, Duration, Error, Node, Probability};

use super::Scenario;
use super::congestion::{LARGEST_CWND, LONGEST_NSCC_ROUND_TRIP};
use super::faults::FlowFault;
use super::file::{Envelope, Flow, Profile, QpTable, StallRule};
use crate::setup::{MOST_SHARERS, sharers};

const SECOND: Duration = Duration::from_us(1_000_000);
pub(super) const TIMES: RangeInclusive<Duration> = Duration(0)..=SECOND;
const HOST_TIMES: RangeInclusive<Duration> = Duration(0)..=Duration::from_us(100);
const MOST_MESSAGES: u64 = 100_000_000;
const MOST_BYTES_A_QP: Bytes = Bytes(1 << 40);
/// The scoreboard keeps a message's destination in memory until the message completes.
const MOST_BYTES_POSTED: Bytes = Bytes(4 << 30);

/// A table of the file, for errors that point into it.
pub(super) struct Keys<'a> {
    root: &'a Node,
    prefix: String,
}

impl Keys<'_> {
    pub fn under(&self, key: impl Display) -> Self {
        let (root, prefix) = (self.root, format!("{}{key}.", self.prefix));
        Self { root, prefix }
    }

    pub fn require(&self, holds: bool, key: &str, cause: impl Display) -> Result<(), Error> {
        if holds {
            return Ok(());
        }
        let place = self.root.locate(&format!("{}{key}", self.prefix));
        Err(place.error(format!("`{key}` {cause}")))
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

pub(super) fn check(scenario: &Scenario, root: &Node) -> Result<(), Error> {
    let (file, prefix) = (&scenario.file, String::new());
    let top = Keys { root, prefix };
    top.within("warm_up", file.warm_up, TIMES)?;
    top.within("measure", file.measure, TIMES)?;
    top.within("watchdog", file.watchdog, Duration::from_us(1)..=SECOND)?;

    let located = |error: mrc_fabric::ConfigError| {
        root.locate(&format!("network.{}", error.key)).error(error)
    };
    file.network.validate().map_err(located)?;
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
    for (index, rule) in file.host.stall.iter().enumerate() {
        check_stall(rule, &top.under("host.stall").under(index))?;
    }

    check_qp(scenario, &file.qp, &top.under("qp"))?;
    check_flows(scenario, &top)?;
    super::hostile::check(scenario, &top)?;
    super::actions::check(scenario, &top)?;

    file.expect.check_names(root)?;
    let measured = scenario.measured_cycles().is_some();
    let cause = "needs a stream: a flow with neither `count` nor `until`";
    top.require(measured || file.warm_up == Duration(0), "warm_up", cause)?;
    top.require(measured || file.measure == Duration(0), "measure", cause)?;
    let no_goodput = file.expect.goodput.0.is_empty();
    top.require(measured || no_goodput, "expect.goodput", cause)?;
    let no_rate = file.expect.message_rate.0.is_empty();
    top.require(measured || no_rate, "expect.message_rate", cause)?;

    let failures = || {
        file.network
            .path
            .iter()
            .filter(|it| it.failed == Some(true))
    };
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
    keys.within("nic", rule.nic, 0..=NICS - 1)?;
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

fn check_flows(scenario: &Scenario, top: &Keys<'_>) -> Result<(), Error> {
    let (config, preset) = (scenario.config(), scenario.preset);
    let cause = "is missing; add a [[flow]] table, as a run with no work checks nothing";
    let has_work = !scenario.file.flow.is_empty() || !scenario.file.hostile.is_empty();
    top.require(has_work, "flow", cause)?;

    let (mut qps_left, mut posted, mut profiles) = (config.qps, 0, BTreeSet::new());
    for (index, (flow, qps)) in scenario.flows().enumerate() {
        let keys = top.under("flow").under(index);
        let cause = format_args!(
            "asks for more than the {qps_left} that are left of {preset}'s {} QPs",
            config.qps
        );
        keys.require((1..=qps_left).contains(&qps), "qps", cause)?;
        let cause = format_args!("needs a region for each {MOST_SHARERS} QPs; raise REGIONS");
        keys.require(sharers(&config) <= MOST_SHARERS, "qps", cause)?;
        let has_own_end = sharers(&config) == 1 || flow.fault != Some(FlowFault::RemoteBounds);
        keys.require(has_own_end, "fault", "needs more REGIONS than QPS")?;
        qps_left -= qps;

        check_qp(scenario, &flow.qp, &keys.under("qp"))?;
        super::faults::check(flow, &keys)?;
        let is_plain = matches!(flow.qp.envelope, Envelope::Ipv4 | Envelope::Ipv6);
        let cause = "is automatic, which names no SRv6 path; use `envelope` ipv4 or ipv6";
        keys.require(
            is_plain || flow.qp.profile != Profile::Automatic,
            "qp.profile",
            cause,
        )?;
        profiles.insert(scenario.profile_key(&flow.qp));
        let cause = format_args!("takes more values than {preset} has EV profiles");
        keys.require(profiles.len() <= config.profiles, "qp.evs", cause)?;

        let lanes = qps as u64 * (1 + u64::from(flow.both_ways));
        posted += lanes * check_flow(scenario, flow, qps, &keys)?;
        let cause = format_args!("and `depth` allow more than {MOST_BYTES_POSTED} to be posted");
        keys.require(posted <= MOST_BYTES_POSTED.0, "size", cause)?;
    }
    Ok(())
}

/// Returns the most bytes that one QP can have posted.
fn check_flow(scenario: &Scenario, flow: &Flow, qps: usize, keys: &Keys<'_>) -> Result<u64, Error> {
    keys.within("from", flow.from, 0..=NICS - 1)?;
    keys.within("align", flow.align, Bytes(1)..=Bytes(4096))?;
    keys.within("count", flow.count, 1..=MOST_MESSAGES)?;
    keys.within("at", flow.at, TIMES)?;
    keys.within("until", flow.until, TIMES)?;
    let in_order = flow.until.is_none_or(|until| until > flow.at);
    keys.require(in_order, "until", "must be later than `at`")?;
    keys.within("depth", flow.depth, 1..=scenario.config().sends)?;
    let deepest = flow.depth.unwrap_or(scenario.config().sends);
    keys.within("signal_every", flow.signal_every, 1..=deepest)?;

    let longest = flow.size.0.iter().map(|size| u64::from(size.most)).max();
    let longest = longest.unwrap_or(0);
    let fits = flow.count.unwrap_or(0) * longest <= MOST_BYTES_A_QP.0;
    let cause = format_args!("and `size` give a QP more than {MOST_BYTES_A_QP}");
    keys.require(fits, "count", cause)?;
    let depth = scenario.depth(flow, qps) as u64;
    Ok(longest * depth.min(flow.count.unwrap_or(depth)))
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
