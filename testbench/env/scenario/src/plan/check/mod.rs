//! Refuses a scenario that the NIC cannot run, or that would not do what it says.

mod actions;
mod controller;
mod expect;
mod hostile;

use std::ops::RangeInclusive;

use mrc_text::{Bytes, Duration, Error, Probability};
use mrc_wire::{ALTERNATE_PORT, ROCE_PORT};

use super::bounds::{MAX_MESSAGES, MAX_NAME_LENGTH, SECOND, TIMES, is_plain_name};
use super::congestion::{MAX_CWND, MAX_NSCC_ROUND_TRIP};
use super::keys::KeyChecker;
use super::regions::{MAX_QPS_PER_REGION, qps_per_region};
use super::{Plan, timed_failures};
use crate::file::flow::{Flow, FlowFault};
use crate::file::layers::{child, inapplicable_keys};
use crate::file::qp::{Profile, QpTable};
use crate::file::root::StallRule;

const HOST_TIMES: RangeInclusive<Duration> = Duration(0)..=Duration::from_us(100);
const MAX_BYTES_PER_QP: Bytes = Bytes(1 << 40);
const MAX_SHARES: usize = 16;

pub(super) fn check_settings(plan: &Plan, top: &KeyChecker<'_>) -> Result<(), Error> {
    let file = &plan.file;
    top.within("warm_up", file.warm_up, TIMES)?;
    top.within("measure", file.measure, TIMES)?;
    top.within("watchdog", file.watchdog, Duration::from_us(1)..=SECOND)?;

    // The network itself cannot tell a key that has its default value from one that is absent.
    for key in inapplicable_keys(file.network.is_pair()) {
        let given = child(top.root, "network").and_then(|network| child(network, key));
        let cause = "has no meaning for this `topology`";
        top.require(given.is_none(), &format!("network.{key}"), cause)?;
    }
    let planes = 1..=plan.config().planes;
    top.within("network.planes", file.network.planes, planes)?;
    let (credits, mac_frames) = (file.nic.plane_credits, file.network.mac_frames);
    top.within("nic.packet_interval", file.nic.packet_interval, 0..=63)?;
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
    check_qp(plan, &file.qp, &top.under("qp"))
}

/// Checks all that refers to flows or to their NICs.
pub(super) fn check_uses(plan: &Plan, top: &KeyChecker<'_>) -> Result<(), Error> {
    let file = &plan.file;
    for (index, rule) in file.host.stall.iter().enumerate() {
        let keys = top.under("host.stall").under(index);
        keys.nic("nic", rule.nic, plan)?;
        check_stall(rule, &keys)?;
    }
    for range in &file.lockstep.0 {
        range.check(plan.addresses.size().nics(), "lockstep", top)?;
        let is_busy = plan.nics().any(|nic| range.contains(nic));
        top.require(is_busy, "lockstep", "names NICs of which none has work")?;
    }
    hostile::check(plan, top)?;
    actions::check(plan, top)?;
    controller::check(plan, top)?;

    file.expect.check_names(top.root)?;
    file.expect.check_subjects(plan, &top.under("expect"))?;
    let measured = plan.measured_cycles().is_some();
    let cause = "needs a stream: a flow with neither `count` nor `until`";
    top.require(measured || file.warm_up == Duration(0), "warm_up", cause)?;
    top.require(measured || file.measure == Duration(0), "measure", cause)?;
    let no_goodput = file.expect.goodput.0.is_empty();
    top.require(measured || no_goodput, "expect.goodput", cause)?;
    let no_rate = file.expect.message_rate.0.is_empty();
    top.require(measured || no_rate, "expect.message_rate", cause)?;

    let failures = || timed_failures(&file.network);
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

fn check_stall(rule: &StallRule, keys: &KeyChecker<'_>) -> Result<(), Error> {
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

pub(super) fn check_name(plan: &Plan, index: usize, keys: &KeyChecker<'_>) -> Result<(), Error> {
    let Some(name) = &plan.file.flow[index].name else {
        return Ok(());
    };
    let is_plain = name.starts_with(|it: char| it.is_ascii_alphabetic()) && is_plain_name(name);
    let cause = format_args!(
        "must be a letter, then letters, digits, `-` and `_`: {MAX_NAME_LENGTH} at most"
    );
    keys.require(is_plain, "name", cause)?;
    let is_new = (0..index).all(|other| !plan.flow_name(other).eq_ignore_ascii_case(name));
    keys.require(is_new, "name", "is that of an earlier flow")
}

pub(super) fn check_flow(plan: &Plan, flow: &Flow, keys: &KeyChecker<'_>) -> Result<(), Error> {
    let config = plan.config();
    let cause = format_args!("needs a region for each {MAX_QPS_PER_REGION} QPs; raise REGIONS");
    keys.require(qps_per_region(&config) <= MAX_QPS_PER_REGION, "qps", cause)?;
    let has_own_end = qps_per_region(&config) == 1 || flow.fault != Some(FlowFault::RemoteBounds);
    keys.require(has_own_end, "fault", "needs more REGIONS than QPS")?;

    check_qp(plan, &flow.qp, &keys.under("qp"))?;
    let is_plain = flow.qp.envelope.is_plain();
    let cause = "is automatic, which names no SRv6 path; use `envelope` ipv4 or ipv6";
    keys.require(
        is_plain || flow.qp.profile != Profile::Automatic,
        "qp.profile",
        cause,
    )?;
    let cause = format_args!("has more than {MAX_SHARES} entries");
    keys.require(flow.shares.len() <= MAX_SHARES, "shares", cause)?;
    let cause = "needs `count` or `until`, as a stream does not finish";
    keys.require(flow.shares.is_empty() || !flow.is_stream(), "shares", cause)?;

    keys.within("align", flow.align, Bytes(1)..=Bytes(4096))?;
    keys.within("count", flow.count, 1..=MAX_MESSAGES)?;
    check_fault(flow, keys)?;
    keys.within("at", flow.at, TIMES)?;
    keys.within("until", flow.until, TIMES)?;
    let in_order = flow.until.is_none_or(|until| until > flow.at);
    keys.require(in_order, "until", "must be later than `at`")?;
    keys.within("depth", flow.depth, 1..=plan.config().sends)?;
    let deepest = flow.depth.unwrap_or(plan.config().sends);
    keys.within("signal_every", flow.signal_every, 1..=deepest)?;

    let fits = flow.count.unwrap_or(0) * flow.longest_message() <= MAX_BYTES_PER_QP.0;
    let cause = format_args!("and `size` give a QP more than {MAX_BYTES_PER_QP}");
    keys.require(fits, "count", cause)
}

fn check_qp(plan: &Plan, qp: &QpTable, keys: &KeyChecker<'_>) -> Result<(), Error> {
    let config = plan.config();
    let is_pmtu = qp.pmtu.0.is_power_of_two() && (256..=4096).contains(&qp.pmtu.0);
    let cause = format_args!("is {}; use 256, 512, 1024, 2048 or 4096", qp.pmtu.0);
    keys.require(is_pmtu, "pmtu", cause)?;
    for (key, window) in [("receive_window", qp.receive_window), ("window", qp.window)] {
        keys.window(key, window, config.window)?;
    }
    keys.within("cwnd", qp.cwnd, Bytes(0)..=MAX_CWND)?;
    keys.within("base_rtt", qp.base_rtt, Duration::from_ns(128)..=SECOND)?;
    let round_trip = plan.base_rtt(qp);
    let fits = qp.nscc != Some(true) || round_trip <= MAX_NSCC_ROUND_TRIP;
    let cause = format_args!("allows a round trip of {MAX_NSCC_ROUND_TRIP}, not {round_trip}");
    keys.require(fits, "nscc", cause)?;
    keys.within("max_wimm", qp.max_wimm, 1..=config.immediates)?;
    keys.within(
        "sack_threshold",
        qp.sack_threshold,
        Bytes(0)..=Bytes(0xff_ffff),
    )?;
    for (name, end) in [("sender", qp.sender), ("receiver", qp.receiver)] {
        let is_heard =
            (end.udp_port).is_none_or(|port| [ROCE_PORT, ALTERNATE_PORT].contains(&port));
        let cause = format_args!("must be {ROCE_PORT} or {ALTERNATE_PORT}, on which NICs receive");
        keys.require(is_heard, &format!("{name}.udp_port"), cause)?;
        keys.within(
            &format!("{name}.control_pkey"),
            end.control_pkey,
            1..=u16::MAX,
        )?;
    }
    keys.within("first_psn", qp.first_psn, 0..=0xff_ffff)?;
    keys.within("timeout", qp.timeout, 0..=24)?;
    keys.within("linear_retries", qp.linear_retries, 0..=7)?;
    keys.within("exponential_retries", qp.exponential_retries, 0..=25)?;
    keys.within("fast_loss_age", qp.fast_loss_age, TIMES)?;
    keys.within("fast_loss_gap", qp.fast_loss_gap, 0..=4095)?;
    keys.within("evs", qp.evs, 1..=plan.max_evs())?;
    keys.within("active_rows", qp.active_rows, 1..=32)?;
    keys.within(
        "scout_period",
        qp.scout_period,
        Duration(0)..=Duration::from_us(100_000),
    )?;
    keys.within("min_active", qp.min_active, 0..=256)?;
    keys.within("probe_period", qp.probe_period, TIMES)
}

fn check_fault(flow: &Flow, keys: &KeyChecker<'_>) -> Result<(), Error> {
    let spoils = flow.fault.is_some_and(|fault| fault != FlowFault::Retries);
    let cause = "needs a `fault` that spoils a message";
    keys.require(spoils || flow.fault_at == 0, "fault_at", cause)?;
    keys.within(
        "fault_at",
        flow.fault_at,
        0..=flow.count.map_or(u64::MAX, |n| n.saturating_sub(1)),
    )?;
    let Some(fault) = flow.fault else {
        return Ok(());
    };
    let is_alone = !fault.is_about_an_immediate() || flow.write_imm == Probability::NEVER;
    keys.require(
        is_alone,
        "fault",
        "must have the only WriteIMM; leave out `write_imm`",
    )?;
    let cause = "needs `qp.exponential_retries` below 25, which means for ever";
    keys.require(spoils || flow.qp.has_retry_limit(), "fault", cause)
}

impl KeyChecker<'_> {
    /// Checks a NIC's number, if there is one.
    fn nic(&self, key: &str, nic: Option<usize>, plan: &Plan) -> Result<(), Error> {
        self.within(key, nic, 0..=plan.addresses.size().nics() - 1)?;
        let is_busy = nic.is_none_or(|nic| plan.placement.host_index_of(nic).is_some());
        self.require(is_busy, key, "names a NIC that has no work")
    }
}
