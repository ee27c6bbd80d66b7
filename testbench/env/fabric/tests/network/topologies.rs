//! Networks of many NICs.

use std::collections::{BTreeSet, HashSet};

use mrc_fabric::{LinkId, Node, SrhUse};
use mrc_text::Duration;
use mrc_wire::*;

use crate::rig::*;

const CLOS: &str = "topology.clos = { leaves = 3, nics_per_leaf = 2, spines = 4 }\nplanes = 2\n";

/// A ring of leaves, each with one NIC.
fn ring(leaves: usize, detour: usize) -> String {
    let link = |leaf| format!("['leaf{leaf}', 'leaf{}'],", (leaf + 1) % leaves);
    let links: String = (0..leaves).map(link).collect();
    let size = format!("leaves = {leaves}, nics_per_leaf = 1");
    format!("planes = 2\ntopology.graph = {{ {size}, detour = {detour}, links = [{links}] }}\n")
}

pub fn spec(from: usize, to: usize, path: usize) -> TestFrame {
    let to = Some(to);
    TestFrame {
        from,
        to,
        path,
        ..WRITE
    }
}

/// Sends a frame, sees it arrive whole, and returns the nodes that it went through.
pub fn follow(rig: &mut Rig, spec: TestFrame) -> Vec<Node> {
    let sent = rig.send(spec, ns(0));
    let got = rig
        .finish()
        .pop()
        .unwrap_or_else(|| panic!("{spec:?} is lost"));
    assert_eq!((Some(got.nic), got.arrival.from), (spec.to, spec.from));
    assert_eq!(got.frame().icrc(), Icrc::Good);
    assert!(got.frame().ipv4_checksum_ok());
    let links = rig.plan.links_taken(spec.from, spec.plane, &sent).unwrap();
    assert!(links.iter().all(|&link| rig.fabric.link(link).is_some()));
    let later = links.iter().map(|link| link.to);
    [links[0].from].into_iter().chain(later).collect()
}

pub fn pairs(nics: usize) -> impl Iterator<Item = (usize, usize)> {
    let all = (0..nics * nics).map(move |index| (index / nics, index % nics));
    all.filter(|(from, to)| from != to)
}

#[test]
fn clos_has_the_links_and_paths_of_its_definition() {
    let plan = Rig::new(CLOS).plan;
    let (last_hops, trunks): (Vec<_>, Vec<_>) = plan.links(0).partition(|link| link.is_last_hop());
    assert_eq!(
        (plan.size().nics(), last_hops.len(), trunks.len()),
        (6, 6, 2 * 3 * 4)
    );
    assert_eq!(
        plan.route(0, 1, 32).paths(),
        [[Node::Leaf(0), Node::Nic(1)]]
    );
    let over = |spine| {
        [
            Node::Leaf(0),
            Node::Spine(spine),
            Node::Leaf(2),
            Node::Nic(5),
        ]
    };
    assert_eq!(plan.route(1, 5, 32).paths(), [0, 1, 2, 3].map(over));
    assert_eq!(plan.route(1, 5, 3).paths(), [3, 0, 1].map(over));
}

#[test]
fn every_path_of_a_clos_is_taken_in_every_envelope() {
    let mut rig = Rig::new(CLOS);
    for ((from, to), envelope) in pairs(6).flat_map(|pair| ENVELOPES.map(|each| (pair, each))) {
        let paths = rig.plan.route(from, to, 32).paths().to_vec();
        for (row, path) in paths.iter().enumerate() {
            let spec = TestFrame {
                envelope,
                plane: row % 2,
                ..spec(from, to, row)
            };
            assert_eq!(&follow(&mut rig, spec), path, "{spec:?}");
        }
    }
}

#[test]
fn peers_on_other_leaves_share_their_ev_bits() {
    let plan = Rig::new(CLOS).plan;
    let encoding = |to| plan.route(0, to, 32).encode(SrhUse::None).unwrap();
    assert_eq!(encoding(2).ev_bits(1, 3), encoding(5).ev_bits(1, 3));
    assert_eq!(
        encoding(5).headers(1, 3).0.to_string(),
        "fcbb:bb00:1000:2103:1002:3005::"
    );
    assert_eq!(
        encoding(1).headers(1, 3).0.to_string(),
        "fcbb:bb00:1000:3001::"
    );
}

#[test]
fn graph_gives_shortest_paths_and_then_detours() {
    let lengths = |detour, to| {
        let plan = Rig::new(&ring(6, detour)).plan;
        Vec::from_iter(plan.route(0, to, 32).paths().iter().map(Vec::len))
    };
    assert_eq!(lengths(0, 3), [5, 5]);
    assert_eq!(lengths(1, 2), [4]);
    assert_eq!(lengths(2, 2), [4, 6]);
    assert_eq!(lengths(4, 1), [3, 7]);
}

#[test]
fn graph_that_spells_out_a_clos_has_its_paths() {
    let size = "leaves = 3, nics_per_leaf = 2, spines = 4";
    let graph = Rig::new(&format!(
        "topology.graph = {{ {size}, links = [['leaf', 'spine']] }}"
    ))
    .plan;
    let clos = Rig::new(CLOS).plan;
    assert!(graph.links(0).eq(clos.links(0)));
    for (from, to) in pairs(6) {
        assert_eq!(
            graph.route(from, to, 32).paths(),
            clos.route(from, to, 32).paths()
        );
    }
}

#[test]
fn graph_counts_each_link_once() {
    for (leaves, links, count) in [
        (300, "['leaf', 'leaf']", 300 * 299 / 2),
        (4, "['leaf0', 'leaf'], ['leaf1', 'leaf']", 3 + 2),
        (4, "['leaf1..3', 'leaf0..2']", 6),
    ] {
        let keys = format!("leaves = {leaves}, nics_per_leaf = 1, links = [{links}]");
        let plan = Rig::new(&format!("topology.graph = {{ {keys} }}")).plan;
        assert_eq!(plan.inventory().links, count, "{links}");
    }
}

#[test]
fn spine_may_slow_to_a_rate_above_that_of_a_port() {
    let size = "leaves = 2, nics_per_leaf = 1, spines = 1, uplink_rate = '400Gbps'";
    let slowed = "switch = [{ name = 'spine0', rate = '200Gbps' }]";
    let mut rig = Rig::new(&format!("topology.clos = {{ {size} }}\n{slowed}"));
    rig.send(spec(0, 1, 0), ns(0));
    assert_eq!(rig.times(), [ns(4000 + 100 + 25 + 50 + 100)]);
}

#[test]
fn long_paths_go_on_in_the_srh() {
    let mut rig = Rig::new(&ring(18, 4));
    let envelope = Envelope::Srv6(SrhUse::Continuation);
    let mut lengths = BTreeSet::new();
    for (from, to) in pairs(18) {
        let paths = rig.plan.route(from, to, 32).paths().to_vec();
        for (row, path) in paths.iter().enumerate() {
            assert_eq!(
                &follow(
                    &mut rig,
                    TestFrame {
                        envelope,
                        ..spec(from, to, row)
                    }
                ),
                path
            );
            lengths.insert(path.len());
        }
        let plain = TestFrame {
            envelope: Envelope::Ipv4,
            ..spec(from, to, 0)
        };
        assert_eq!(follow(&mut rig, plain).len(), paths[0].len());
    }
    assert!(lengths.into_iter().eq(3..=12));
    let refusal = rig.plan.route(0, 5, 1).encode(SrhUse::None).unwrap_err();
    let expected = "a path from leaf0 to nic5 takes 7 uSIDs, and an address holds 6";
    assert_eq!(refusal.to_string(), expected);
}

#[test]
fn only_the_links_that_frames_use_are_made() {
    let mut rig = Rig::new("topology.clos = { leaves = 512, nics_per_leaf = 256, spines = 256 }");
    let path = follow(
        &mut rig,
        TestFrame {
            plane: 7,
            ..spec(7, 131_071, 31)
        },
    );
    assert_eq!(path[1..3], [Node::Spine(255), Node::Leaf(511)]);
    assert_eq!(rig.fabric.links().count(), 3);
}

#[test]
fn ecmp_takes_in_the_addresses() {
    let size = "leaves = 2, nics_per_leaf = 32, spines = 4";
    let mut rig = Rig::new(&format!(
        "forwarding = 'ecmp'\ntopology.clos = {{ {size} }}"
    ));
    let mut counts = [0; 4];
    for (from, to) in pairs(32) {
        let spec = TestFrame {
            envelope: Envelope::Ipv6,
            ..spec(from, 32 + to, 0)
        };
        counts[follow(&mut rig, spec)[1].number()] += 1;
    }
    for count in counts {
        assert_about(count, 32 * 31, 0.25);
    }
}

#[test]
fn each_link_adds_its_sending_and_its_delay() {
    let mut rig = Rig::new(&format!("{CLOS}link_delay = '500ns'"));
    rig.send(spec(0, 1, 0), ns(0));
    let request = rig.send(spec(2, 4, 0), ns(0));
    assert_eq!(rig.times(), [2 * 600, 4 * 600].map(ns));
    let reply = rig.send(
        TestFrame {
            from: 4,
            to: Some(2),
            ..ACK
        },
        ns(2400),
    );
    assert_eq!(
        rig.times(),
        [rig.plan.round_trip(request.len(), reply.len())]
    );
}

#[test]
fn flows_that_meet_are_trimmed_under_the_code_point_of_that_hop() {
    let small = "path = [{ queue = '4KiB' }]\nlast_hop = [{ to = [4], queue = '4KiB' }]";
    for (second, dscp) in [
        (spec(1, 5, 0), Dscp::TRIMMED),
        (spec(2, 4, 1), Dscp::TRIMMED_LASTHOP),
    ] {
        let mut rig = Rig::new(&format!("{CLOS}{small}"));
        for index in 0..20 {
            rig.send(spec(0, 4, 0), ns(100 * index));
            rig.send(second, ns(100 * index));
        }
        let all = rig.finish();
        let dscps: HashSet<_> = all.iter().map(|got| got.frame().headers.dscp()).collect();
        assert_eq!((all.len(), dscps), (40, [Dscp::TRIMMABLE, dscp].into()));
    }
}

#[test]
fn rules_select_links_by_their_ends() {
    let there_and_back = [
        spec(0, 2, 1),
        spec(2, 0, 1),
        spec(0, 2, 2),
        spec(2, 4, 1),
        spec(0, 1, 0),
    ];
    for (rule, survivors) in [
        (
            "path = [{ between = ['leaf0', 'spine1'], failed = true }]",
            &[2, 3, 4][..],
        ),
        (
            "path = [{ between = ['leaf0', 'spine1..2'], one_way = true, failed = true }]",
            &[1, 3, 4],
        ),
        ("switch = [{ name = 'spine1', failed = true }]", &[2, 4]),
        ("switch = [{ name = 'LEAF0', failed = true }]", &[3]),
        (
            "switch = [{ name = 'leaf', planes = [1], failed = true }]",
            &[0, 1, 2, 3, 4],
        ),
        ("last_hop = [{ to = [1, 2], failed = true }]", &[1, 3]),
    ] {
        let mut rig = Rig::new(&format!("{CLOS}{rule}"));
        for spec in there_and_back {
            rig.send(spec, ns(0));
        }
        let mut psns = rig.psns();
        psns.sort_unstable();
        assert_eq!(psns, survivors, "{rule}");
    }
}

#[test]
fn links_and_ports_flap() {
    let span = "at = '10us', until = '20us', every = '30us', times = 2";
    for rule in [
        format!("switch = [{{ name = 'spine0', failed = true, {span} }}]"),
        format!("port_down = [{{ nic = 2, plane = 0, {span} }}]"),
    ] {
        let mut rig = Rig::new(&format!("{CLOS}{rule}"));
        for index in 0..9 {
            rig.send(spec(0, 2, 0), ns(10_000 * index));
        }
        assert_eq!(rig.psns(), [0, 2, 3, 5, 6, 7, 8], "{rule}");
    }
}

#[test]
fn slow_uplinks_and_a_slowed_switch_take_longer() {
    let size = "leaves = 2, nics_per_leaf = 1, spines = 2, uplink_rate = '50Gbps'";
    let slowed = "switch = [{ name = 'spine1', rate = '10Gbps' }]";
    let mut rig = Rig::new(&format!("topology.clos = {{ {size} }}\n{slowed}"));
    rig.send(spec(0, 1, 0), ns(0));
    rig.send(
        TestFrame {
            plane: 1,
            ..spec(0, 1, 1)
        },
        ns(0),
    );
    assert_eq!(rig.times(), [4600, 5400].map(ns));
    let (from, to) = (Node::Spine(1), Node::Leaf(1));
    let link = rig.fabric.link(LinkId { plane: 1, from, to }).unwrap();
    assert_eq!(link.sent.0, mrc_fabric::wire_bytes(WRITE_LEN as usize));
}

/// What a NIC saw: its number, the time, its credits and ports, and an arrival's sender and time.
type Observation = (usize, u64, u32, Option<(usize, Duration)>);

/// Each NIC sends whenever it has a credit, and takes this many nanoseconds in a row.
fn run_in_turns(turn: u64) -> Vec<Observation> {
    let mut rig = Rig::new(&format!(
        "{CLOS}port_down = [{{ nic = 3, plane = 0, at = '7us', until = '9us' }}]"
    ));
    let mut seen = Vec::new();
    for start in (0..20_000).step_by(turn as usize) {
        for (nic, now) in (0..6).flat_map(|nic| (start..start + turn).map(move |now| (nic, now))) {
            rig.fabric.advance_nic(nic, ns(now));
            let credits = rig.fabric.take_credits(nic);
            if credits != 0 || now == 7 * nic as u64 {
                rig.send(spec(nic, 3 + 2 * usize::from(nic == 3), 0), ns(now));
            }
            let arrival = rig.fabric.receive(nic).map(|(_, it)| (it.from, it.sent_at));
            seen.push((nic, now, credits | (rig.fabric.ports_up(nic) << 8), arrival));
        }
    }
    seen.sort_unstable();
    seen
}

#[test]
fn nics_that_run_ahead_in_turn_see_what_they_would_in_step() {
    assert_eq!(Rig::new(CLOS).fabric.lookahead(), ns(1000));
    let in_step = run_in_turns(1);
    assert!(in_step.iter().filter(|seen| seen.3.is_some()).count() > 200);
    assert!(in_step == run_in_turns(1000));
}

#[test]
fn what_cannot_work_is_refused_with_the_cause() {
    let clos = |keys: &str| format!("topology.clos = {{ {keys} }}");
    let graph = |keys: &str| format!("topology.graph = {{ nics_per_leaf = 1, {keys} }}");
    let with_clos = |rule: &str| format!("{CLOS}{rule}");
    for (body, expected) in [
        (
            clos("leaves = 2, nics_per_leaf = 1, spines = 0"),
            "`network.topology.clos.spines` is 0, which leaves the leaves disconnected",
        ),
        (
            clos("leaves = 2, nics_per_leaf = 1, spines = 257"),
            "is 257; use 0 to 256",
        ),
        (
            clos("leaves = 4096, nics_per_leaf = 65, spines = 1"),
            "make 266240 NICs; use 2 to 262144",
        ),
        (
            clos("leaves = 1, nics_per_leaf = 1, spines = 1"),
            "make 1 NICs",
        ),
        (clos("leaves = 2, spines = 1"), "nics_per_leaf"),
        (
            graph("leaves = 3, links = [['leaf0', 'leaf1']]"),
            "leaves leaf2 disconnected from leaf0",
        ),
        (
            graph("leaves = 3, links = [['leaf0', 'leaf1..3']]"),
            "links.0.1` names leaf3, but a plane has 3",
        ),
        (
            graph("leaves = 3, links = [['leaf', 'spine']]"),
            "names spines, and there is none",
        ),
        (
            graph("leaves = 3, links = [['leaf0', 'tor1']]"),
            "expected switches such as",
        ),
        (
            graph("leaves = 3, links = [['leaf0', 'leaf2..1']]"),
            "runs backwards",
        ),
        (
            graph("leaves = 1024, links = [['leaf', 'leaf']]"),
            "makes more than 65536 links",
        ),
        (
            graph("leaves = 2, links = [['leaf0', 'leaf1'], ['leaf1', 'leaf0']]"),
            "links.1` adds no link",
        ),
        (
            graph("leaves = 2, links = [['leaf0', 'leaf0'], ['leaf0', 'leaf1']]"),
            "links.0` adds no link",
        ),
        (
            clos("leaves = 1, nics_per_leaf = 2, spines = 0") + "\npath = [{ loss = '1%' }]",
            "`network.path` is for links between switches, and there is none",
        ),
        (
            with_clos("switch = [{ name = 'leaf0', rate = '200Gbps' }]"),
            "use 1Mbps to 100Gbps",
        ),
        (graph("leaves = 1025, links = []"), "is 1025; use 1 to 1024"),
        (
            ring(22, 0),
            "puts 12 switches on the way from leaf0 to leaf11",
        ),
        (ring(4, 5), "detour` is 5; use 0 to 4"),
        (
            with_clos("base_rtt = '2us'"),
            "is only for a pair; use `link_delay`",
        ),
        (with_clos("paths = 4"), "is only for a pair"),
        (
            with_clos("path = [{ from = 0 }]"),
            "is only for a pair; use `between`",
        ),
        (
            with_clos("path = [{ between = ['leaf0', 'leaf1'] }]"),
            "which no link joins",
        ),
        (
            with_clos("path = [{ between = ['leaf0', 'spine4'] }]"),
            "names spine4",
        ),
        (with_clos("path = [{ one_way = true }]"), "needs `between`"),
        (
            with_clos("path = [{ to = [0] }]"),
            "is only for `[[network.last_hop]]`",
        ),
        (with_clos("last_hop = [{ to = [6] }]"), "is 6; use 0 to 5"),
        (
            with_clos("switch = [{ failed = true }]"),
            "`network.switch.0.name` is missing",
        ),
        (
            with_clos("switch = [{ name = 'spine0', ecn_max = 1 }]"),
            "`network.switch.0.ecn_max` makes",
        ),
        (with_clos("path = [{ every = '1us' }]"), "needs `until`"),
        (
            with_clos("path = [{ until = '1us', every = '1us' }]"),
            "no longer than",
        ),
        (
            with_clos("path = [{ until = '1us', times = 2 }]"),
            "needs `every`",
        ),
        ("link_delay = '2us'".into(), "needs a `topology`"),
        (
            "switch = [{ name = 'spine0' }]".into(),
            "needs a `topology`",
        ),
    ] {
        let message = load(&body).expect_err(&body).to_string();
        assert!(message.contains(expected), "{body}: {message}");
    }
}
