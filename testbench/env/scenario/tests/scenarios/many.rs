//! Scenarios of many NICs.

use std::collections::BTreeSet;

use mrc_bench::{Failure, Preset, Run, Scenario};
use mrc_lockstep::{AnyEngine, Lockstep};
use mrc_model::Nic;

use crate::{on_model, parse};

const CLOS: &str = "network.topology.clos = { leaves = 3, nics_per_leaf = 2, spines = 2 }\n";

fn on_clos(body: &str) -> Run {
    let scenario = parse(&format!("{CLOS}{body}"), Preset::FPGA100).unwrap();
    scenario.run(&on_model(1)).unwrap()
}

/// The sender and receiver of each transfer of a flow with these keys.
fn transfers(keys: &str) -> Vec<(usize, usize)> {
    let run = on_clos(&format!(
        "flow = [{{ size = 600, count = 1, qps = 2, {keys} }}]"
    ));
    assert_eq!(run.failure, None);
    let transfers = &run.flows[0].transfers;
    assert!(
        transfers
            .iter()
            .all(|it| it.bytes == transfers[0].bytes && it.bytes >= 1200)
    );
    transfers.iter().map(|it| (it.from, it.to)).collect()
}

#[test]
fn each_pattern_joins_the_nics_that_it_should() {
    assert_eq!(transfers("from = [4, 0], to = '1..2'"), [(4, 1), (0, 2)]);
    assert_eq!(
        transfers("from = 4, to = 1, both_ways = true"),
        [(1, 4), (4, 1)]
    );
    assert_eq!(
        transfers("pattern = 'incast', from = '3..5', to = 0"),
        [(3, 0), (4, 0), (5, 0)]
    );
    assert_eq!(
        transfers("pattern = 'ring-all-reduce', nics = [5, 0, 3]"),
        [(5, 0), (0, 3), (3, 5)]
    );
    let all = BTreeSet::from_iter(transfers("pattern = 'all-to-all'"));
    assert!(all.len() == 30 && all.iter().all(|(from, to)| from != to));

    let [first, second] =
        [1, 2].map(|n| transfers(&format!("pattern = 'permutation', shuffle = {n}")));
    assert_ne!(first, second);
    assert!(first.iter().map(|&(from, _)| from).eq(0..6));
    assert!(
        BTreeSet::from_iter(first.iter().map(|&(_, to)| to))
            .into_iter()
            .eq(0..6)
    );
    assert!(first.iter().all(|(from, to)| from != to));
}

#[test]
fn each_step_of_a_ring_waits_for_the_one_before() {
    let time = |keys: &str| {
        let ring = "pattern = 'ring-all-reduce', nics = [0, 2, 4]";
        let run = on_clos(&format!(
            "network.link_delay = '10us'\nflow = [{{ {ring}, size = 1200, {keys} }}]"
        ));
        assert_eq!(run.failure, None);
        run.flows[0].slowest_us.unwrap()
    };
    // Four steps and the last ACK, each over four links; the hosts and the sending add a little.
    for (keys, crossings) in [
        ("", 5.0),
        ("slices = 4", 5.0),
        ("count = 2, slices = 2", 9.0),
    ] {
        let extra = time(keys) - 40.0 * crossings;
        assert!((0.0..30.0).contains(&extra), "{keys}: {extra}");
    }
}

#[test]
fn figures_of_a_flow_follow_from_its_transfers() {
    let run = on_clos(
        "network.last_hop = [{ to = [5], rate = '5Gbps' }]
         flow = [{ from = [0, 1], to = [2, 5], size = '1MiB', count = 1, at = '50us', shares = ['50%'] }]",
    );
    let flow = &run.flows[0];
    let [fast, slow] = [0, 1].map(|index| flow.transfers[index]);
    assert_eq!(
        (flow.least_gbps, flow.greatest_gbps),
        (slow.gbps, fast.gbps)
    );
    assert_eq!(
        (flow.finished(0.51), flow.slowest_us),
        (slow.finished_us, slow.finished_us)
    );
    assert_eq!(Some(flow.finished_us["50%"]), fast.finished_us);
    // 256 packets of 4262 bytes at 100 Gb/s, and a round trip of 13.7 us.
    let ideal = flow.ideal_us.unwrap();
    assert!((ideal - 87.3 - 13.7).abs() < 0.1, "{ideal}");
    assert!((1.0..1.05).contains(&(fast.finished_us.unwrap() / ideal)));
    assert!(slow.gbps < 4.0 * 5.0, "{slow:?}");
    let jain = (fast.gbps + slow.gbps).powi(2) / (2.0 * (fast.gbps.powi(2) + slow.gbps.powi(2)));
    assert!((flow.fairness - jain).abs() < 1e-9);
}

#[test]
fn lone_flow_on_a_slow_line_takes_its_ideal_time_whatever_its_messages_and_path() {
    let slow = "network.rate = '1Gbps'\nqp = { nscc = false, timeout = 12, fast_loss_age = '0us' }";
    let clos = |keys| format!("{CLOS}{slow}\nflow = [{{ to = 2, count = 2000, {keys} }}]");
    let far = |topology| {
        let flow = "flow = [{ to = 1, size = '4KiB', count = 1, qp = { evs = 1, timeout = 12 } }]";
        format!("network.link_delay = '50us'\n{flow}\n{topology}")
    };
    for body in [
        clos("size = 301"),
        clos("size = 400, write_imm = '100%'"),
        clos("size = '257..600', qp.pmtu = 256"),
        far(CLOS),
        far(RING),
    ] {
        let run = parse(&body, Preset::FPGA100).unwrap().run(&on_model(1));
        let flow = &run.unwrap().flows[0];
        let ratio = flow.slowest_us.unwrap() / flow.ideal_us.unwrap();
        assert!((0.98..1.03).contains(&ratio), "{body}: {ratio}");
    }
}

#[test]
fn limit_finds_its_flow_in_a_variant_in_any_letter_case() {
    let run = on_clos(
        "flow = [{ name = 'A', to = 2, count = 1 }]
         variant.more.flow = [{ name = 'a', to = 2, count = 9 }]
         expect.flow.a.slowest = '< 100% of more'",
    );
    assert_eq!(run.failure, None);
}

#[test]
fn each_limit_on_a_flow_that_is_not_met_is_named() {
    let run = on_clos(
        "flow = [{ name = 'in', pattern = 'incast', from = [1, 2], to = 0, count = 2 }]
         variant.same = {}
         [expect.flow.IN]
         least_rate = ['>= 90%', '>= 1%', '> 100% of same']
         greatest_rate = '<= 1Gbps'
         total_rate = '>= 99Gbps'
         fairness = '>= 1'
         slowest = ['<= 50% of ideal', '<= 1ms', '<= 100% of same']
         finished = { '50%' = '<= 0.5 round trips' }",
    );
    let Some(Failure::Check { message, .. }) = run.failure else {
        panic!("the run should fail");
    };
    insta::assert_snapshot!(message);
}

#[test]
fn skipping_gives_the_run_that_stepping_gives() {
    let body = "network.path = [{ loss = '5%' }]
        network.port_down = [{ nic = 3, plane = 1, at = '9us', until = '20us', every = '30us' }]
        qp.timeout = 4
        action = [{ at = '12us', flow = 1, do = 'reset' }]
        flow = [
            { pattern = 'ring-all-reduce', size = '48KiB', slices = 2 },
            { pattern = 'permutation', count = 9, size = '1..9KiB', write_imm = '50%', depth = 2 },
            { from = 5, to = 2, count = 3, at = '7us', fault = 'bad-rkey', reconnect = true },
        ]";
    for delay in ["0ns", "300ns"] {
        let text = format!("{CLOS}network.link_delay = '{delay}'\n{body}");
        let scenario = parse(&text, Preset::FPGA100).unwrap();
        let watched = |_| {
            AnyEngine::from(Lockstep::alone(
                Nic::new(&Preset::FPGA100.config()).unwrap(),
            ))
        };
        let stepped = scenario.run_on(Vec::from_iter(scenario.nics().map(watched)), &on_model(1));
        assert_eq!(stepped.failure, None);
        assert_eq!(stepped.counters.get("host.rem_access_err"), Some(1));
        assert_eq!(stepped, scenario.run(&on_model(1)).unwrap());
    }
}

#[test]
fn every_envelope_and_profile_crosses_a_clos_and_a_leaf() {
    for qp in [
        "envelope = 'ipv4'",
        "envelope = 'ipv6', profile = 'automatic'",
        "envelope = 'srv6-srh'",
        "envelope = 'srv6-srh-copy'",
        "profile = 'generated'",
    ] {
        let run = on_clos(&format!(
            "flow = [{{ from = [1, 2], to = [0, 5], count = 4, qp = {{ {qp} }} }}]"
        ));
        assert_eq!(run.failure, None, "{qp}");
        // One path a plane under the leaf, and two across. An automatic profile may miss some.
        let least = if qp.contains("automatic") { 9 } else { 12 };
        let paths = run.counters.get("wire.paths").unwrap();
        assert!((least..=12).contains(&paths), "{qp}: {paths}");
    }
}

/// Eight leaves in a ring.
const RING: &str = "[network.topology.graph]
    leaves = 8
    nics_per_leaf = 1
    detour = 4
    links = [['leaf0', 'leaf1'], ['leaf1', 'leaf2'], ['leaf2', 'leaf3'], ['leaf3', 'leaf4'],
             ['leaf4', 'leaf5'], ['leaf5', 'leaf6'], ['leaf6', 'leaf7'], ['leaf7', 'leaf0']]";

#[test]
fn long_paths_take_the_srh() {
    let body = format!("flow = [{{ to = 2, count = 4, qp.envelope = 'srv6-srh' }}]\n{RING}");
    let run = parse(&body, Preset::FPGA100)
        .unwrap()
        .run(&on_model(1))
        .unwrap();
    assert_eq!(
        (run.failure, run.counters.get("wire.paths")),
        (None, Some(4 * 2))
    );
}

#[test]
fn a_few_nics_run_anywhere_in_a_huge_network() {
    let body = "network.topology.clos = { leaves = 512, nics_per_leaf = 256, spines = 256 }
        flow = [{ pattern = 'all-to-all', nics = [9, 70000, 131071], count = 1 }]";
    let run = parse(body, Preset::ASIC800)
        .unwrap()
        .run(&on_model(1))
        .unwrap();
    assert_eq!((run.failure, run.nics), (None, 3));
}

#[test]
fn only_the_nics_that_lockstep_names_are_captured() {
    for (key, expected) in [("", &[1][..]), ("lockstep = '3..5'", &[3, 4])] {
        let folder = tempfile::tempdir().unwrap();
        let out = Some(folder.path().to_owned());
        let options = mrc_bench::Options {
            out,
            capture: true,
            ..on_model(1)
        };
        let body = format!("{CLOS}{key}\nflow = [{{ from = [1, 2], to = [3, 4], count = 1 }}]");
        let run = parse(&body, Preset::FPGA100)
            .unwrap()
            .run(&options)
            .unwrap();
        let path = |nic| folder.path().join(format!("it.nic{nic}.pcapng"));
        assert_eq!(run.captures, Vec::from_iter(expected.iter().map(path)));
    }
}

#[test]
fn the_large_scenarios_load() {
    for preset in Preset::ALL {
        let large = Scenario::find_all(Scenario::large_names(), preset).unwrap();
        assert_eq!(large.iter().map(|it| it.nics().len()).max(), Some(1024));
    }
}

#[test]
fn errors_give_the_place_and_the_cause() {
    let on_clos = [
        "flow = [{}]",
        "flow = [{ to = 0 }]",
        "flow = [{ to = 6 }]",
        "flow = [{ to = '3..1' }]",
        "flow = [{ from = [1, 1], to = [2, 3] }]",
        "flow = [{ from = '0..2', to = 3 }]",
        "flow = [{ pattern = 'incast', from = 1, to = [2, 3] }]",
        "flow = [{ pattern = 'permutation', to = 2 }]",
        "flow = [{ pattern = 'permutation', nics = 2 }]",
        "flow = [{ pattern = 'all-to-all', qps = 4 }]",
        "flow = [{ pattern = 'ring-all-reduce', size = '1..2' }]",
        "flow = [{ pattern = 'ring-all-reduce', until = '1us' }]",
        "flow = [{ pattern = 'ring-all-reduce' }]\naction = [{ do = 'reset' }]",
        "flow = [{ to = 1, name = '1st' }]",
        "flow = [{ to = 1, name = 'a' }, { to = 1, name = 'A' }]",
        "flow = [{ to = 1, shares = ['50%'] }]",
        "flow = [{ to = 1 }]\nlockstep = 4",
        "flow = [{ to = 1 }]\nhost.stall = [{ nic = 4 }]",
        "flow = [{ to = 2 }]\nexpect.nic1.requester_resend = 0",
        "flow = [{ to = 1, name = 'bulk' }]\nexpect.flow.bluk.fairness = '>= 0.9'",
        "flow = [{ to = 1 }]\nexpect.flow.0.fairness = '>= 98'",
        "flow = [{ to = 1 }]\nexpect.flow.0.slowest = '<= 1ms'",
        "flow = [{ to = 1, count = 1 }]\nexpect.flow.0.finished = { half = '<= 1ms' }",
        "flow = [{ to = 1, count = 1 }]\nexpect.flow.0.slowest = '<= 90% of idael'",
        "flow = [{ to = 1 }]\nvariant.v.flow = [{ name = 'a', to = 1 }]\nexpect.flow.0.least_rate = '> 9% of v'",
        "flow = [{ from = 1, to = 2, qp = { profile = 'generated', evs = 4 } }]",
        "flow = [{ pattern = 'ring-all-reduce', signal_every = 2 }]",
        "flow = [{ pattern = 'ring-all-reduce', count = 10000, slices = 1024 }]",
        "flow = [{ to = 1 }]\nlockstep = '0..99'",
        "flow = [{ to = 1 }]\nnetwork.base_rtt = '8us'",
        "flow = [{ to = 1 }]\nvariant.two.network = { topology = 'pair', link_delay = '1us' }",
        "flow = [{ to = 1 }]\nvariant.ideal = {}",
        "flow = [{ to = 1, count = 1 }]\nvariant.v.flow = [{ to = 1 }]\nexpect.flow.0.slowest = '< 9% of v'",
        "flow = [{ to = 2 }]\nexpect.host.bytes = '> nic1.requester_resend'",
        "flow = [{ to = 1 }, { to = 2 }]\naction = [{ nic = 2, flow = 0, do = 'error' }]",
        "flow = [{ to = 1 }]\nnetwork.topology.random_graph = {}",
        "flow = [{ to = 1 }]\nvariant.v.network.topology = 'clos'",
        "flow = [{ to = 1 }]\nvariant.v.network.topology.pair = {}",
        "flow = [{ to = 1 }]\naction = [{ do = 'deny_evs' }]",
    ];
    let huge = "network.topology.clos = { leaves = 512, nics_per_leaf = 256, spines = 256 }";
    let others = [
        format!("flow = [{{ to = 2 }}]\n{RING}"),
        format!("flow = [{{ pattern = 'all-to-all', qp.envelope = 'srv6-srh' }}]\n{RING}"),
        format!("{huge}\nflow = [{{ pattern = 'permutation' }}]"),
        format!("{huge}\nflow = [{{ pattern = 'all-to-all', nics = '0..17' }}]"),
    ];
    let bodies = on_clos
        .map(|body| format!("{CLOS}{body}"))
        .into_iter()
        .chain(others);
    let errors = bodies.map(|body| parse(&body, Preset::FPGA100).expect_err(&body).to_string());
    insta::assert_snapshot!(Vec::from_iter(errors).join("\n\n"));
}
