//! What a QP with default settings makes of planes and paths that fail in part.

use mrc_bench::Preset;

use crate::{on_model, parse};

/// Runs a scenario on four planes of 25 Gb/s, of which three carry 72 Gb/s and all four 96.
fn meets_its_limits(body: &str) {
    let scenario = parse(body, Preset::FPGA100).unwrap();
    for seed in 1..=2 {
        let failure = scenario.run(&on_model(seed)).unwrap().failure;
        assert_eq!(failure, None, "seed {seed} of {body}");
    }
}

#[test]
fn a_plane_that_flaps_or_drops_is_left_and_is_used_again_once_it_has_healed() {
    for fault in [
        "failed = true, at = '30us', until = '80us', every = '100us', times = 10",
        "loss = '20%', until = '1ms'",
    ] {
        meets_its_limits(&format!(
            "network.path = [{{ planes = [2], {fault} }}]
            flow = [{{ until = '3ms' }}]
            [[during]]
            at = '600us'
            until = '1ms'
            expect.host = {{ ev_bad = 0, bytes = '>= 3500000' }}
            [[during]]
            at = '2.8ms'
            until = '3ms'
            expect.host.bytes = '>= 2350000'"
        ));
    }
}

#[test]
fn a_dead_plane_is_left_by_a_qp_that_has_no_ev_to_spare() {
    meets_its_limits(
        "network.topology.clos = { leaves = 2, nics_per_leaf = 1, spines = 2 }
        network.path = [{ planes = [1], failed = true, at = '30us' }]
        flow = [{}]
        warm_up = '200us'
        expect = { goodput = '>= 70Gbps', host.ev_bad = 0 }",
    );
}

#[test]
fn the_probe_period_follows_the_round_trip_and_the_number_of_qps() {
    // The dead path loses only probes. The round trips are 12 and 104 us; 16 QPs need 131 us.
    for (base_rtt, qps, probes) in [(8, 1, 40..=42), (100, 1, 4..=5), (8, 16, 7 * 16..=8 * 16)] {
        let (least, most) = probes.into_inner();
        meets_its_limits(&format!(
            "network.base_rtt = '{base_rtt}us'
            network.path = [{{ from = 0, planes = [0], paths = [0], failed = true }}]
            flow = [{{ qps = {qps}, size = '256KiB', depth = 1, until = '2.5ms' }}]
            [[during]]
            at = '1.5ms'
            until = '2.5ms'
            expect.network.lost_to_failure = ['>= {least}', '<= {most}']"
        ));
    }
}
