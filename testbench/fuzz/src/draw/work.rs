//! Strategies for flows, their QPs' settings, and what the drivers do to them.

use mrc_model::Config;
use mrc_registers::{Kind, map};
use proptest::prelude::*;
use toml::{Table, Value};

use super::values::*;

const FAULTS: [&str; 10] = [
    "bad-rkey",
    "remote-bounds",
    "read-only",
    "write-error",
    "foreign-rkey",
    "foreign-lkey",
    "bad-lkey",
    "local-bounds",
    "too-long",
    "read-error",
];
const IMMEDIATE_FAULTS: [&str; 3] = ["no-receive", "too-many-immediates", "immediates-off"];
const PMTUS: [i64; 5] = [256, 512, 1024, 2048, 4096];
const MAX_PSN: usize = 0xff_ffff;

/// The `[qp]` table: timers, and what decides the EV profile.
pub fn shared_qp(config: &Config) -> Draw {
    let (planes, max) = (config.planes, config.evs);
    table([
        (100, "min_active", number(0..=planes)),
        (100, "probe_period", cycles(config, 0..=2000)),
        (100, "timeout", number(0..=2)),
        (40, "fast_loss_age", cycles(config, 0..=2000)),
        (100, "fast_loss_gap", number(0..=8)),
        (75, "dynamic_mpr", one_of([true])),
        (
            25,
            "evs",
            weighted([(6, number(1..=4 * planes)), (1, number(max..=max))]),
        ),
        (30, "linear_retries", number(0..=7)),
    ])
}

/// The `[qp]` table of a real network: the timers that a driver derives, or long ones.
pub fn real_timers(config: &Config) -> Draw {
    table([
        (70, "min_active", number(0..=config.planes)),
        (50, "timeout", number(3..=5)),
        (25, "fast_loss_age", cycles(config, 0..=4000)),
        (75, "dynamic_mpr", one_of([true])),
        (30, "linear_retries", number(0..=7)),
    ])
}

pub fn own_qp(config: &Config) -> Draw {
    let envelope = |names: &[&'static str]| (100, "envelope", one_of(names));
    // Filling a generated profile takes thousands of cycles in which nothing else happens.
    let route = weighted([
        (
            20,
            table([envelope(&[
                "ipv4",
                "ipv6",
                "srv6",
                "srv6-srh",
                "srv6-srh-copy",
            ])]),
        ),
        (
            2,
            table([
                envelope(&["ipv4", "ipv6"]),
                (100, "profile", one_of(["automatic"])),
            ]),
        ),
        (
            1,
            table([
                envelope(&["ipv6", "srv6"]),
                (100, "profile", one_of(["generated"])),
            ]),
        ),
    ]);
    let windows = Vec::from_iter((128..=config.window as i64).step_by(128));
    let settings = table([
        (85, "pmtu", one_of(PMTUS)),
        (40, "spray", one_of(["skip-once", "blind"])),
        (40, "timestamps", one_of([false])),
        (40, "service_time", one_of([true])),
        (20, "trim_nack", one_of([false])),
        (50, "window", one_of(windows)),
        (8, "receive_window", one_of([128])),
        (25, "nscc", one_of([false])),
        (20, "quick_adapt", one_of([false])),
        (
            50,
            "cwnd",
            weighted([(1, number(0..=9000)), (3, number(9000..=400_000))]),
        ),
        (40, "max_wimm", number(1..=config.immediates)),
        (
            70,
            "sack_threshold",
            weighted([(1, one_of([0])), (3, number(0..=40_000))]),
        ),
        (50, "first_psn", number(MAX_PSN - 150..=MAX_PSN)),
        (25, "first_msn", number(0xfff0..=0xffff)),
        (25, "first_rqmsn", number(0xfff0..=0xffff)),
        (30, "active_rows", number(1..=3)),
        (30, "scout_period", cycles(config, 100..=2000)),
        (30, "auto_penalty", one_of([false])),
        (30, "restore_cwnd", one_of([true])),
        (40, "sender", end()),
        (40, "receiver", end()),
    ]);
    joined(route, settings)
}

/// The choices in which makes of NIC differ.
fn end() -> Draw {
    table([
        (50, "udp_port", one_of([4791, 4971])),
        (50, "control_pkey", number(1..=0xffff)),
        (50, "entropy_swap", one_of([false, true])),
        (50, "ports_from_zero", one_of([false, true])),
    ])
}

/// The list of flows. The first has no fault, so that any action can name it.
pub fn flows(config: &Config) -> Draw {
    let faultless = || weighted([(8, busy_flow(config)), (1, long_flow())]);
    let others = weighted([
        (8, faultless()),
        (6, failing_flow(config)),
        (1, wide_flow(config)),
    ]);
    let flows = (faultless(), prop::collection::vec(others, 0..=3));
    (flows.prop_map(|(first, others)| [vec![first], others].concat().into())).boxed()
}

fn any_flow(config: &Config) -> Draw {
    let edges = PMTUS.map(|pmtu| vec![0, 1, pmtu - 1, pmtu, pmtu + 1, 2 * pmtu]);
    let range = |max: usize| (0..=max).prop_map(|max| Value::from(format!("0..{max}")));
    let size = [
        (2, range(300).boxed()),
        (5, range(12_000).boxed()),
        (1, one_of(edges)),
    ];
    table([
        (50, "from", one_of([1])),
        (65, "both_ways", one_of([true])),
        (100, "size", weighted(size)),
        (80, "align", one_of([1])),
        (40, "signal_every", number(2..=4)),
        (70, "reconnect", one_of([true])),
        (100, "qp", own_qp(config)),
    ])
}

/// A flow that posts for as long as the faults last.
fn busy_flow(config: &Config) -> Draw {
    let keys = table([
        (50, "qps", number(2..=3)),
        (60, "write_imm", percent(&[10.0, 50.0, 100.0])),
        (
            100,
            "depth",
            one_of([4, 8, 16, 16, config.sends.min(64) as i64]),
        ),
        (15, "at", cycles(config, 0..=ACTIVE_CYCLES / 4)),
        (
            100,
            "until",
            cycles(config, ACTIVE_CYCLES / 2..=ACTIVE_CYCLES),
        ),
    ]);
    joined(any_flow(config), keys)
}

/// A flow with enough small packets to fill a narrow PSN window.
fn long_flow() -> Draw {
    let qp = table([
        (100, "pmtu", one_of([256])),
        (100, "cwnd", one_of(["4MiB"])),
        (100, "window", one_of([128])),
        (70, "nscc", one_of([false])),
        (50, "sack_threshold", one_of([0, 64 << 10, 8 << 20])),
        (30, "first_psn", number(MAX_PSN - 300..=MAX_PSN)),
    ]);
    table([
        (50, "from", one_of([1])),
        (50, "both_ways", one_of([true])),
        (100, "size", number(30_000..=80_000)),
        (100, "count", one_of([1])),
        (100, "qp", qp),
    ])
}

/// A flow with enough QPs to reach the last slots.
fn wide_flow(config: &Config) -> Draw {
    let half = config.qps.min(64) / 2;
    let qps = match config.qps <= 64 {
        true => weighted([(1, number(half / 2..=half)), (1, one_of(["all"]))]),
        false => number(half..=2 * half),
    };
    joined(
        any_flow(config),
        table([(100, "qps", qps), (100, "count", number(1..=4))]),
    )
}

fn failing_flow(config: &Config) -> Draw {
    let at = || (100, "fault_at", number(0..=5));
    let few_retries = table([
        (100, "linear_retries", number(0..=1)),
        (100, "exponential_retries", number(0..=1)),
    ]);
    let fault = weighted([
        (
            8,
            table([
                (100, "fault", one_of(FAULTS)),
                at(),
                (70, "write_imm", percent(&[50.0])),
            ]),
        ),
        (3, table([(100, "fault", one_of(IMMEDIATE_FAULTS)), at()])),
        (
            3,
            table([
                (100, "fault", one_of(["retries"])),
                (50, "write_imm", percent(&[50.0])),
                (100, "qp", few_retries),
            ]),
        ),
    ]);
    let amount = table([
        (100, "depth", one_of([4, 8])),
        (100, "count", number(6..=12)),
    ]);
    joined(joined(any_flow(config), amount), fault)
}

pub fn action(config: &Config) -> Draw {
    let at = || table([(100, "at", cycles(config, 0..=ACTIVE_CYCLES))]);
    let lasting = || span(config, 0..=ACTIVE_CYCLES * 3 / 4, 1..=ACTIVE_CYCLES / 2);
    let action_kind = |key, value| (100, "do", table([(100, key, value)]));
    let nic = || (70, "nic", number(0..=1));
    let on_a_flow =
        |key, value| table([nic(), (100, "flow", one_of([0])), action_kind(key, value)]);
    let any_flow = || (80, "flow", weighted([(3, one_of([0])), (1, one_of([1]))]));
    let evs = || some_of(config.planes, 4);
    let windows = Vec::from_iter((128..=config.window as i64).step_by(128));
    let names = Vec::from_iter(map::ALL.iter().map(|register| register.name));
    weighted([
        (2, joined(lasting(), on_a_flow("deny_evs", evs()))),
        (
            2,
            joined(
                lasting(),
                table([nic(), action_kind("deny_ports", some_of(config.planes, 8))]),
            ),
        ),
        (
            2,
            joined(
                lasting(),
                on_a_flow("busy", one_of(["no-bitmap", "no-resource"])),
            ),
        ),
        (2, joined(lasting(), on_a_flow("penalty", number(1..=127)))),
        (2, joined(at(), on_a_flow("probe_evs", evs()))),
        (2, joined(at(), on_a_flow("window", one_of(windows)))),
        (
            2,
            joined(
                at(),
                table([nic(), any_flow(), (100, "do", one_of(["error"]))]),
            ),
        ),
        (
            3,
            joined(at(), table([any_flow(), (100, "do", one_of(["reset"]))])),
        ),
        (
            2,
            joined(at(), table([nic(), action_kind("write", register_words())])),
        ),
        (
            1,
            joined(
                at(),
                table([nic(), action_kind("read", list(one_of(names), 1..=8))]),
            ),
        ),
    ])
}

fn register_words() -> Draw {
    let registers = map::ALL.iter().filter(|it| it.kind != Kind::Command);
    let name = prop::sample::select(Vec::from_iter(registers.map(|it| it.name.to_owned())));
    let word = (any::<u32>(), 0..32).prop_map(|(word, shift)| Value::from(word >> shift));
    let words = prop::collection::vec((name, word), 1..=6);
    words
        .prop_map(|words| Table::from_iter(words).into())
        .boxed()
}
