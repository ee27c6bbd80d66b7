//! Cases with the timers and windows that a driver derives, and hosts that never stall.

use mrc_bench::Preset;
use mrc_model::Config;

use super::values::*;

/// Longer than the probes of [`healing`] can take to bring every path back.
const HEALING_CYCLES: u64 = 140_000;

/// A network that loses nothing, so no timer may expire and no NIC may drop a frame. A QP may still
/// take a late packet for lost, which the properties judge.
pub fn lossless(config: &Config) -> Draw {
    let network = table([
        (100, "base_rtt", cycles(config, 20..=2000)),
        (60, "paths", number(1..=4)),
        (20, "planes", number(1..=config.planes)),
    ]);
    let qp = table([
        (50, "pmtu", one_of([1024, 2048])),
        (50, "envelope", one_of(["ipv4", "ipv6", "srv6-srh"])),
        (30, "timestamps", one_of([false])),
        (50, "first_psn", number(0xff_ffe0..=0xff_ffff)),
    ]);
    let flow = table([
        (50, "both_ways", one_of([true])),
        (50, "qps", number(2..=3)),
        (100, "size", one_of(["0..300", "0..12000", "0..40000"])),
        (40, "write_imm", percent(&[30.0])),
        (100, "count", number(4..=16)),
        (100, "qp", qp),
    ]);
    let none = |counter| (100, counter, one_of([0]));
    let expect = table([
        (
            100,
            "nic",
            table(["requester_timeout", "requester_nudge"].map(none)),
        ),
        (100, "waste", table([none("dropped_in_nic")])),
    ]);
    table([
        (100, "network", network),
        (100, "flow", list(flow, 1..=2)),
        (40, "qp", table([(100, "timeout", number(8..=14))])),
        (100, "expect", expect),
    ])
}

/// A message of several windows, through queues that mark and trim for a few round trips.
pub fn congested(preset: Preset) -> Draw {
    let (config, gbps) = (&preset.config(), preset.port_rate().gbps());
    let rates = [0.2, 0.4].map(|share| format!("{}Gbps", share * gbps));
    let bottleneck = table([
        (100, "rate", one_of(rates)),
        (100, "queue", number(5000..=60_000)),
        (20, "trimming", one_of([false])),
    ]);
    let bottleneck = joined(span(config, 0..=2000, 4000..=10_000), bottleneck);
    let network = table([
        (100, "base_rtt", cycles(config, 300..=3000)),
        (100, "paths", number(1..=2)),
        (100, "path", list(bottleneck, 1..=1)),
    ]);
    let qp = table([
        (30, "timestamps", one_of([false])),
        (30, "quick_adapt", one_of([false])),
    ]);
    let flow = table([
        (100, "size", number(400_000..=1_200_000)),
        (100, "count", one_of([1])),
        (100, "qp", qp),
    ]);
    table([(100, "network", network), (100, "flow", list(flow, 1..=1))])
}

/// Some paths fail for a while, and the run lasts until all must be back.
pub fn healing(config: &Config) -> Draw {
    let failure = table([
        (100, "planes", some_of(config.planes, 3)),
        (50, "paths", some_of(2, 1)),
        (100, "failed", one_of([true])),
    ]);
    let failure = joined(span(config, 0..=1000, 1000..=4000), failure);
    let network = table([
        (100, "base_rtt", cycles(config, 20..=200)),
        (100, "paths", one_of([2])),
        (100, "path", list(failure, 1..=3)),
    ]);
    let qp = table([
        (100, "min_active", number(0..=config.planes)),
        (100, "probe_period", cycles(config, 0..=128)),
    ]);
    let flow = table([
        (100, "size", one_of(["0..12000"])),
        (100, "until", cycles(config, ACTIVE_CYCLES..=ACTIVE_CYCLES)),
    ]);
    let is_back = table([(100, "ev_bad", one_of(["== host.ev_good"]))]);
    let wait = table([
        (
            100,
            "until",
            cycles(config, HEALING_CYCLES..=HEALING_CYCLES),
        ),
        (100, "expect", table([(100, "host", is_back)])),
    ]);
    table([
        (100, "network", network),
        (100, "qp", qp),
        (100, "flow", list(flow, 1..=1)),
        (100, "during", list(wait, 1..=1)),
    ])
}
