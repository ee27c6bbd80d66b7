//! The proptest strategies that draw a scenario.
//!
//! A correct NIC passes every case that they draw: each fault ends, and only a flow that says so
//! may fail. Most round trips and timers are short, so that few cycles are idle.

mod corners;
mod environment;
mod fabrics;
mod hostile;
mod untuned;
mod values;
mod work;

use fastrand::Rng;
use mrc_bench::Preset;
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::{RngAlgorithm, TestRng, TestRunner};
use toml::{Table, Value};

use crate::parts::prune;
use values::*;

/// Far longer than recovery from the longest fault takes.
const WATCHDOG_CYCLES: u64 = 100_000;

pub fn keys(preset: Preset, random: &mut Rng) -> Table {
    let mut seed = [0; 32];
    random.fill(&mut seed);
    let rng = TestRng::from_seed(RngAlgorithm::ChaCha, &seed);
    let tree = scenario(preset).new_tree(&mut TestRunner::new_with_rng(Default::default(), rng));
    let Ok(Value::Table(mut keys)) = tree.map(|tree| tree.current()) else {
        unreachable!("the strategy gives a table, and has no filter");
    };
    prune(&mut keys);
    keys
}

fn scenario(preset: Preset) -> Draw {
    let config = &preset.config();
    let common = table([
        (100, "format", one_of([1])),
        (100, "seed", number(0..=u32::MAX as usize)),
    ]);
    let host = || table([(100, "host", environment::host(config))]);
    let watchdog = || {
        (
            100,
            "watchdog",
            cycles(config, WATCHDOG_CYCLES..=WATCHDOG_CYCLES),
        )
    };
    let short_timers = || table([watchdog(), (100, "qp", work::shared_qp(config))]);
    let real_timers = || table([(100, "qp", work::real_timers(config))]);
    let with_flows = table([
        (100, "network", environment::network(preset)),
        (100, "nic", environment::nic(config)),
        (100, "flow", work::flows(config)),
        (70, "action", list(work::action(config), 1..=6)),
        (40, "hostile", hostile::peers(config, 1)),
    ]);
    // With no flow to protect, the timers can run fast and commands can name any slot or profile.
    let timers = table([
        (100, "cycles_per_tick", one_of([1, 8, 16, 16, 32, 128])),
        (30, "plane_credits", one_of([255])),
        (60, "port_status_period", one_of(["640ns", "6400ns"])),
    ]);
    let network = [
        (100, "base_rtt", one_of(["100ns"])),
        (100, "mac_frames", one_of([255])),
    ];
    let hostile_only = table([
        watchdog(),
        (100, "network", table(network)),
        (100, "nic", joined(environment::nic(config), timers)),
        (100, "qp", table([(100, "timeout", one_of([1]))])),
        (100, "hostile", hostile::peers(config, 2)),
    ]);
    let any_timers = weighted([(7, short_timers()), (1, real_timers())]);
    let stalled = weighted([
        (60, joined(any_timers, with_flows)),
        (20, hostile_only),
        (9, joined(short_timers(), corners::any(config))),
        (4, joined(real_timers(), fabrics::small_clos(config))),
    ]);
    let kind = weighted([
        (93, joined(host(), stalled)),
        (4, untuned::lossless(config)),
        (2, untuned::congested(preset)),
        (1, untuned::healing(config)),
    ]);
    joined(common, kind)
}
