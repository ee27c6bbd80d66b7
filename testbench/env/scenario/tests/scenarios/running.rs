//! Whole runs on the model: seeds, overrides, limits and the watchdog.

use mrc_bench::{Failure, Preset, Run, Scenario};

use crate::{on_model, parse};

fn run(body: &str, preset: Preset, seed: u64) -> Run {
    parse(body, preset).unwrap().run(&on_model(seed)).unwrap()
}

#[test]
fn every_quick_scenario_passes_in_both_configurations() {
    for preset in Preset::ALL {
        let mut cycles = 0;
        for scenario in Scenario::find_all(Scenario::quick_names(), preset).unwrap() {
            let run = scenario.run(&on_model(2)).unwrap();
            assert_eq!(run.failure, None, "{} on {preset}", run.name);
            cycles += run.cycles;
        }
        assert!(
            preset != Preset::ASIC800 || cycles > 2_000_000,
            "{cycles} cycles"
        );
    }
}

#[test]
fn a_file_of_the_first_release_runs_in_any_case_and_line_ending() {
    let text = include_str!("format-1.toml");
    let shouted = text
        .to_uppercase()
        .replace("TRUE", "true")
        .replace("FALSE", "false");
    let shouted = format!(
        "\u{feff}{}",
        shouted.replace("0XFF", "0xFF").replace('\n', "\r\n")
    );
    for preset in Preset::ALL {
        let [plain, shouted] = [text, &shouted].map(|text| {
            let scenario = Scenario::parse("it", text.as_bytes(), preset).unwrap();
            scenario.run(&on_model(1)).unwrap()
        });
        assert_eq!(plain.failure, None);
        assert_eq!(plain, shouted);
    }
}

#[test]
fn the_seed_decides_the_run() {
    let body = "flow = [{ size = '1..20KiB', count = 20 }]\nnetwork.path = [{ trim = '10%' }]";
    let [first, again, other] = [1, 1, 2].map(|seed| run(body, Preset::ASIC800, seed));
    assert_eq!(first, again);
    assert_ne!(first.counters, other.counters);
}

#[test]
fn a_config_table_and_a_flows_qp_table_override_key_by_key() {
    let body = "qp = { pmtu = 1024, envelope = 'ipv6' }
        flow = [{ size = '4KiB', count = 1 }, { size = '4KiB', count = 1, qp.envelope = 'ipv4' }]
        config.fpga100.qp.pmtu = 256";
    for (preset, packets) in [(Preset::ASIC800, 4), (Preset::FPGA100, 16)] {
        let counters = run(body, preset, 1).counters;
        assert_eq!(counters.get("wire.ipv6"), Some(packets));
        assert_eq!(counters.get("wire.ipv4"), Some(packets));
    }
}

#[test]
fn goodput_is_what_framing_leaves_of_the_line() {
    // A 4096-byte payload takes 4262 bytes of line over SRv6, with a timestamp.
    let run = run("flow = [{}]\nnetwork.rate = '10Gbps'", Preset::FPGA100, 1);
    let goodput = run.goodput_gbps.unwrap();
    assert!((goodput - 40.0 * 4096.0 / 4262.0).abs() < 0.2, "{goodput}");
}

#[test]
fn each_limit_that_is_not_met_is_named() {
    let body = "flow = [{ both_ways = true, size = '4KiB', depth = 1 }]
        [expect]
        goodput = '>= 50%'
        nic.requester_resend = ['> 0', '< 1', '<= 0', '>= 0', 0, 1, '< 0']
        network.trimmed = '>= host.messages'";
    let Some(Failure::Check { message, .. }) = run(body, Preset::FPGA100, 1).failure else {
        panic!("the run should fail");
    };
    insta::assert_snapshot!(message);
}

#[test]
fn the_watchdog_ends_a_run_on_a_dead_network() {
    let body = "watchdog = '20us'\nflow = [{ count = 1 }]\nnetwork.path = [{ failed = true }]";
    let run = run(body, Preset::ASIC800, 1);
    assert!(!run.passed && run.cycles < 60_000);
    insta::assert_snapshot!(run.failure.unwrap().to_string().split_once(": ").unwrap().1);
}

#[test]
fn waiting_for_a_late_flow_is_no_stall() {
    let body = "watchdog = '20us'\nflow = [{ count = 1, at = '100us' }]";
    let run = run(body, Preset::FPGA100, 1);
    assert!(run.passed && run.cycles > 50_000);
}

#[test]
fn the_watchdog_allows_for_duplicates_that_wait_at_a_stalled_rx_port() {
    let body = "watchdog = '20us'
        flow = [{ size = '256KiB', count = 2, depth = 1 }]
        qp = { timeout = 0, nscc = false }
        network.base_rtt = '100ns'
        host.stall = [{ nic = 1, channels = ['rx'], chance = '90%' }]";
    let run = run(body, Preset::ASIC800, 1);
    assert_eq!(run.failure, None);
}

#[test]
fn the_watchdog_allows_for_a_long_round_trip() {
    let body = "flow = [{ count = 1, size = 1, qp.timeout = 12 }]\nnetwork.base_rtt = '2.2ms'";
    assert_eq!(run(body, Preset::FPGA100, 1).failure, None);
}

#[test]
fn more_qps_than_regions_share_them() {
    let flow = "[[flow]]\nqps = \"all\"\nsize = 100\ncount = 1\n";
    let preset = "fpga100,REGIONS=4".parse().unwrap();
    assert_eq!(run(flow, preset, 1).failure, None);

    let too_few = parse(flow, "fpga100,REGIONS=2".parse().unwrap()).unwrap_err();
    assert!(too_few.to_string().contains("raise REGIONS"));
}
