//! Strategies for the `[network]`, `[host]` and `[nic]` tables.

use mrc_bench::Preset;
use mrc_model::Config;

use super::values::*;

const CHANNELS: [&str; 12] = [
    "tx",
    "rx",
    "work",
    "result",
    "completion",
    "event",
    "read_request",
    "read_data",
    "write_request",
    "write_data",
    "write_response",
    "registers",
];

pub fn network(preset: Preset) -> Draw {
    let (config, gbps) = (&preset.config(), preset.port_rate().gbps());
    // Ports that outrun the datapath keep the NIC's own queues full.
    let rates = [2.0, 4.0].map(|factor| format!("{}Gbps", factor * gbps));
    let outage = table([
        (100, "nic", number(0..=1)),
        (100, "plane", number(0..=config.planes - 1)),
    ]);
    table([
        (100, "base_rtt", cycles(config, 20..=600)),
        (100, "paths", number(2..=3)),
        (60, "rate", one_of(rates)),
        (8, "planes", number(1..=config.planes)),
        (50, "skew", cycles(config, 1..=800)),
        (20, "forwarding", one_of(["ecmp"])),
        (30, "decapsulate", one_of([true])),
        (20, "stub", number(20..=140)),
        (85, "path", list(link_rule(config, true), 1..=5)),
        (25, "last_hop", list(link_rule(config, false), 1..=2)),
        (
            25,
            "port_down",
            list(joined(outage, lasting(config)), 1..=3),
        ),
    ])
}

fn lasting(config: &Config) -> Draw {
    span(config, 0..=ACTIVE_CYCLES * 3 / 4, 10..=ACTIVE_CYCLES / 2)
}

fn link_rule(config: &Config, is_path: bool) -> Draw {
    let place = table([
        (30, "from", number(0..=1)),
        (35, "planes", some_of(config.planes, 3)),
        (if is_path { 25 } else { 0 }, "paths", some_of(2, 1)),
    ]);
    joined(place, link_fault(config, is_path))
}

/// What befalls some links for a while. `is_path` says that they are between switches.
pub fn link_fault(config: &Config, is_path: bool) -> Draw {
    let chance = |key| table([(100, key, percent(&[2.0, 10.0, 10.0, 50.0, 100.0]))]);
    let bottleneck = table([
        (100, "rate", one_of(["10Gbps", "25Gbps"])),
        (100, "queue", number(1000..=20_000)),
        (20, "trimming", one_of([false])),
    ]);
    let marking = table([
        (100, "ecn_min", one_of([0])),
        (100, "ecn_max", number(1..=3000)),
    ]);
    let fault = weighted([
        (3, chance("loss")),
        (2, chance("data_loss")),
        (2, chance("feedback_loss")),
        (4, chance("trim")),
        (2, chance("duplicate")),
        (1, chance("corrupt")),
        (1, chance("corrupt_silently")),
        (2, table([(100, "failed", one_of([true]))])),
        (2, bottleneck),
        (2 * u32::from(is_path), marking),
        (
            2 * u32::from(is_path),
            table([(100, "jitter", cycles(config, 10..=1500))]),
        ),
    ]);
    joined(lasting(config), fault)
}

pub fn host(config: &Config) -> Draw {
    let channel = |name| vec![name];
    let stall = table([
        (30, "nic", number(0..=1)),
        (92, "channels", one_of(CHANNELS.map(channel))),
        (70, "chance", percent(&[5.0, 30.0, 60.0])),
        (30, "after_valid", one_of([true])),
    ]);
    let pause = table([
        (100, "pause_chance", percent(&[0.05, 0.1])),
        (100, "longest_pause", cycles(config, 50..=1200)),
    ]);
    let stall = weighted([(1, stall.clone()), (1, joined(stall, pause))]);
    let latency = || weighted([(4, cycles(config, 0..=60)), (1, cycles(config, 60..=1000))]);
    table([
        (100, "read_latency", latency()),
        (100, "write_latency", latency()),
        (70, "stall", list(stall, 1..=4)),
    ])
}

pub fn nic(config: &Config) -> Draw {
    table([
        (40, "plane_credits", one_of([1, 2, 16, 64])),
        (40, "packet_interval", one_of([0, 4, 32, 63])),
        (50, "nack_beyond_window", one_of([true])),
        (50, "port_status_period", cycles(config, 200..=3000)),
        (30, "ports_from_zero", one_of([true])),
        (30, "endpoint_service_time", one_of([true])),
        (30, "entropy_swap", one_of([true])),
        (30, "port_macs", one_of([false])),
    ])
}
