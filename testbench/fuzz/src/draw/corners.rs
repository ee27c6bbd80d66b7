//! Corner cases that need one fault and one flow made for each other, which chance would seldom
//! pair.

use mrc_model::Config;
use proptest::strategy::Strategy;

use super::values::*;

/// The `network`, `flow` and `action` keys.
pub fn any(config: &Config) -> Draw {
    weighted([
        (2, top_score(config)),
        (2, widest_window(config)),
        (1, no_port(config)),
        (2, shrinking_window(config)),
        (2, full_stash(config)),
    ])
}

/// Drives EV scores to their limit: few EVs take trim after trim, and are denied while they sit
/// out.
fn top_score(config: &Config) -> Draw {
    let trims = joined(
        span(config, 0..=100, 3000..=5000),
        table([(100, "trim", percent(&[100.0]))]),
    );
    let qp = table([(100, "evs", number(2..=3))]);
    let denial = table([(100, "do", table([(100, "deny_evs", some_of(2, 1))]))]);
    let denial = joined(span(config, 1000..=3000, 1..=500), denial);
    let keys = one_long_message(config, trims, number(20_000..=40_000), qp);
    joined(keys, table([(100, "action", list(denial, 0..=2))]))
}

/// The window fills behind a hole that no timer mends in a hurry.
fn widest_window(config: &Config) -> Draw {
    let hole = joined(
        span(config, 0..=0, 100..=500),
        table([(100, "data_loss", percent(&[100.0]))]),
    );
    let qp = table([
        (
            100,
            "timeout",
            one_of([if config.cycle_ps > 1000 { 5 } else { 4 }]),
        ),
        (100, "fast_loss_age", one_of(["0ns"])),
        (100, "cwnd", one_of(["4MiB"])),
        (
            50,
            "first_psn",
            number(0xff_ffff - config.window..=0xff_ffff),
        ),
    ]);
    let bytes = 256 * config.window;
    one_long_message(config, hole, number(bytes + 1..=bytes * 9 / 8), qp)
}

/// The receiver takes back most of a wide window, while packets in it are still to be resent.
fn shrinking_window(config: &Config) -> Draw {
    let losses = joined(
        span(config, 0..=0, 2000..=4000),
        table([(100, "data_loss", percent(&[5.0, 20.0]))]),
    );
    let qp = table([
        (100, "dynamic_mpr", one_of([true])),
        (100, "cwnd", one_of(["4MiB"])),
    ]);
    let shrink = table([
        (100, "at", cycles(config, 1500..=3000)),
        (100, "flow", one_of([0])),
        (100, "do", table([(100, "window", one_of([128]))])),
    ]);
    let keys = one_long_message(config, losses, number(80_000..=120_000), qp);
    joined(keys, table([(100, "action", list(shrink, 1..=1))]))
}

/// As many immediates as a QP may have in flight wait behind a hole, on several QPs at once.
fn full_stash(config: &Config) -> Draw {
    let losses = joined(
        span(config, 0..=0, 1000..=3000),
        table([(100, "data_loss", percent(&[5.0, 10.0]))]),
    );
    let network = table([
        (100, "base_rtt", cycles(config, 20..=200)),
        (100, "path", list(losses, 1..=1)),
    ]);
    let qp = table([
        (50, "max_wimm", number(1..=config.immediates)),
        (50, "first_rqmsn", number(0xffe0..=0xffff)),
    ]);
    let flow = table([
        (50, "qps", number(2..=3)),
        (100, "size", one_of(["0..300"])),
        (100, "write_imm", percent(&[70.0, 100.0])),
        (100, "depth", one_of([config.sends.min(64) as i64])),
        (100, "count", number(40..=80)),
        (100, "qp", qp),
    ]);
    table([(100, "network", network), (100, "flow", list(flow, 1..=1))])
}

/// Every port of the sender is down for so long that its timers run, and its retries may run out.
fn no_port(config: &Config) -> Draw {
    let outage = |plane: i64| {
        let port = [(100, "nic", one_of([0])), (100, "plane", one_of([plane]))];
        joined(table(port), span(config, 1000..=2000, 8000..=12_000))
    };
    let outages = (outage(0), outage(1)).prop_map(|(first, second)| vec![first, second].into());
    let network = table([
        (100, "planes", one_of([2])),
        (100, "base_rtt", cycles(config, 20..=200)),
        (100, "port_down", outages.boxed()),
    ]);
    let retries = table([
        (100, "linear_retries", number(0..=2)),
        (100, "exponential_retries", number(0..=1)),
    ]);
    let flow = table([
        (100, "fault", one_of(["retries"])),
        (100, "count", number(4..=12)),
        (100, "qp", retries),
    ]);
    table([(100, "network", network), (100, "flow", list(flow, 1..=1))])
}

/// One long message in small packets, over a short network with one rule.
fn one_long_message(config: &Config, rule: Draw, size: Draw, qp: Draw) -> Draw {
    let network = table([
        (100, "base_rtt", cycles(config, 20..=200)),
        (100, "paths", one_of([2])),
        (100, "path", list(rule, 1..=1)),
    ]);
    let small = table([(100, "pmtu", one_of([256])), (100, "nscc", one_of([false]))]);
    let flow = table([
        (50, "both_ways", one_of([true])),
        (100, "size", size),
        (100, "count", one_of([1])),
        (100, "qp", joined(small, qp)),
    ]);
    table([(100, "network", network), (100, "flow", list(flow, 1..=1))])
}
