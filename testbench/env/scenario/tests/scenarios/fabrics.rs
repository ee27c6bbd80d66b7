//! Other fabrics: local shares, rails and the central controller.

use std::collections::BTreeSet;

use mrc_bench::{Preset, Run, Scenario};
use mrc_lockstep::{AnyEngine, Lockstep};
use mrc_model::Nic;

use crate::{on_model, parse};

const MANUAL: &str = include_str!("../../../../../docs/reference/fabrics.md");
const CLOS: &str = "network.topology.clos = { leaves = 3, nics_per_leaf = 4, spines = 2 }\n";
const RAILS: &str =
    "network.topology.rail_optimised = { rails = 2, pods = 2, servers_per_pod = 2, spines = 1 }\n";
/// One spine in four is slow.
const HOT_SPOT: &str = "network.topology.clos = { leaves = 2, nics_per_leaf = 1, spines = 4 }
    network.switch = [{ name = 'spine0', rate = '2Gbps' }]
    qp = { spray = 'blind', nscc = false, fast_loss_age = '0us', timeout = 10 }
    flow = [{ to = 1, size = '2MiB', count = 1 }]\n";

fn run(body: &str) -> Run {
    let scenario = parse(body, Preset::FPGA100).unwrap_or_else(|error| panic!("{error}"));
    let run = scenario.run(&on_model(1)).unwrap();
    assert_eq!(run.failure, None);
    run
}

fn pairs(run: &Run) -> Vec<(usize, usize)> {
    Vec::from_iter(run.flows[0].transfers.iter().map(|it| (it.from, it.to)))
}

fn count(run: &Run, name: &str) -> u64 {
    run.counters.get(name).unwrap()
}

#[test]
fn local_share_of_each_leaf_writes_within_it() {
    for (share, local) in [(0, 0), (25, 1), (45, 2), (75, 3), (100, 4)] {
        let draw = |shuffle| {
            let keys = format!("local = '{share}%', shuffle = {shuffle}, size = 1, count = 1");
            let run = run(&format!(
                "{CLOS}flow = [{{ pattern = 'permutation', {keys} }}]"
            ));
            assert_eq!(count(&run, "wire.switches_1"), 3 * local as u64);
            assert_eq!(count(&run, "wire.switches_3"), 12 - 3 * local as u64);
            pairs(&run)
        };
        let pairs = draw(1);
        assert_ne!(pairs, draw(2));
        assert_eq!(BTreeSet::from_iter(pairs.iter().map(|it| it.1)).len(), 12);
        for senders in pairs.chunks(4) {
            let within = senders.iter().filter(|(from, to)| from / 4 == to / 4);
            assert_eq!(within.count(), local, "{pairs:?}");
        }
    }
}

#[test]
fn each_rail_has_the_pattern_to_itself() {
    let on_rails = |pattern| {
        let keys = format!("pattern = '{pattern}', rails = 2, qps = 2, size = 400, count = 1");
        let run = run(&format!("{RAILS}flow = [{{ {keys} }}]"));
        assert!(pairs(&run).iter().all(|(from, to)| from % 2 == to % 2));
        run
    };
    assert_eq!(pairs(&on_rails("permutation")).len(), 8);
    assert_eq!(pairs(&on_rails("all-to-all")).len(), 2 * 4 * 3);
    let rings = on_rails("ring-all-reduce");
    assert_eq!(pairs(&rings)[4..], [(1, 3), (3, 5), (5, 7), (7, 1)]);
    // Two QPs, and six steps of a quarter of the buffer.
    assert!(
        rings.flows[0]
            .transfers
            .iter()
            .all(|it| it.bytes == 2 * 6 * 100)
    );
}

#[test]
fn controller_keeps_a_blind_nic_off_a_slow_spine() {
    let with = |keys: &str| run(&format!("{HOT_SPOT}controller = {{ {keys} }}"));
    let slowest = |run: &Run| run.flows[0].slowest_us.unwrap();
    let (alone, guided) = (with("every = '0us'"), with("deny_above = '1KiB'"));
    assert_eq!(count(&alone, "controller.readings"), 0);
    assert!(
        slowest(&guided) < 0.7 * slowest(&alone),
        "{} {}",
        slowest(&guided),
        slowest(&alone)
    );
    let (readings, periods) = (
        count(&guided, "controller.readings"),
        slowest(&guided) / 10.0,
    );
    assert!(
        (0.0..10.0).contains(&(readings as f64 - periods.floor())),
        "{readings}"
    );
    assert!(count(&guided, "controller.denied") >= 4 && count(&guided, "controller.allowed") >= 4);

    for keys in [
        "deny_above = '1MiB'",
        "deny_above = '1KiB', most_denied = '6%'",
    ] {
        assert_eq!(count(&with(keys), "controller.denied"), 0, "{keys}");
    }
}

#[test]
fn skipping_misses_no_reading_and_no_moving_circuit() {
    let optical = "network.topology.optical_circuits = { leaves = 4, nics_per_leaf = 1, \
            circuit_switches = 2, every = '30us', dark = '3us' }
        qp = { timeout = 4, probe_period = '8us', scout_period = '4us', min_active = 0 }
        flow = [{ to = 1, size = '256KiB', count = 1 }]\n";
    let controller = "controller = { every = '7us', delay = '3us', deny_above = '1KiB' }";
    for (body, effect) in [
        (format!("{HOT_SPOT}{controller}"), "controller.denied"),
        (
            format!("{HOT_SPOT}{controller}\nnetwork.link_delay = '0ns'"),
            "controller.denied",
        ),
        (optical.to_owned(), "network.lost_to_failure"),
    ] {
        let scenario = parse(&body, Preset::FPGA100).unwrap();
        let nic = || Nic::new(&Preset::FPGA100.config()).unwrap();
        let engines = [(); 2].map(|()| AnyEngine::from(Lockstep::alone(nic())));
        let stepped = scenario.run_on(engines, &on_model(1));
        assert!(count(&stepped, effect) > 0);
        assert_eq!(stepped, run(&body));
    }
}

#[test]
fn variant_may_have_a_topology_of_the_same_kind_or_another() {
    let run = run(&format!(
        "{CLOS}flow = [{{ to = 4, size = 1, count = 1 }}]
        network.link_delay = '10ns'
        variant.fewer.network.topology.clos = {{ leaves = 3, nics_per_leaf = 4, spines = 1 }}
        variant.other.network.topology.random_graph = {{ leaves = 6, nics_per_leaf = 1, degree = 3 }}
        variant.two = {{ network.topology = 'pair', flow = [{{ count = 1 }}] }}"
    ));
    let links = [&run]
        .into_iter()
        .chain(&run.variants)
        .map(|run| run.plane.links);
    assert_eq!(Vec::from_iter(links), [6, 3, 9, 32]);
}

#[test]
fn the_built_in_fabrics_hold_their_limits_with_another_seed() {
    let commands = MANUAL
        .lines()
        .filter_map(|it| it.strip_prefix("mrc cosim "));
    let names = Vec::from_iter(commands.flat_map(str::split_whitespace));
    assert_eq!(names.len(), 7);
    for preset in Preset::ALL {
        for scenario in Scenario::find_all(names.clone(), preset).unwrap() {
            let run = scenario.run(&on_model(2)).unwrap();
            assert_eq!(run.failure, None, "{} on {preset}", run.name);
        }
    }
}

#[test]
fn errors_give_the_place_and_the_cause() {
    let on_clos = [
        "flow = [{ to = 1, local = '50%' }]",
        "flow = [{ pattern = 'permutation', nics = '0..4', local = '50%' }]",
        "flow = [{ pattern = 'permutation', nics = '0..5', local = '0%' }]",
        "flow = [{ to = 1, rails = 2 }]",
        "flow = [{ pattern = 'all-to-all', rails = 0 }]",
        "flow = [{ pattern = 'all-to-all', rails = 5 }]",
        "flow = [{ pattern = 'ring-all-reduce', rails = 12 }]",
        "flow = [{ to = 4 }]\ncontroller.every = '10ns'",
        "flow = [{ to = 4 }]\ncontroller.delay = '10us'",
        "flow = [{ to = 4 }]\ncontroller.most_denied = '100%'",
        "flow = [{ to = 4, qp.envelope = 'ipv6' }]\ncontroller = {}",
        "flow = [{ to = 4 }]\ncontroller = {}\naction = [{ do.deny_evs = [0] }]",
    ];
    let dragonfly = "flow = [{ to = 2 }]\nqp.envelope = 'srv6'
        [network.topology.dragonfly_plus]
        groups = 3
        leaves_per_group = 2
        spines_per_group = 2
        nics_per_leaf = 1
        global_links = 1";
    let bodies = on_clos.map(|body| format!("{CLOS}{body}")).into_iter();
    let errors = (bodies.chain([dragonfly.into()]))
        .map(|body| parse(&body, Preset::FPGA100).expect_err(&body).to_string());
    insta::assert_snapshot!(Vec::from_iter(errors).join("\n\n"));
}
