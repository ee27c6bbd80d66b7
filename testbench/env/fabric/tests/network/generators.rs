//! The generated topologies, each against its definition.

use std::collections::{BTreeMap, BTreeSet};

use mrc_fabric::{AddressPlan, Node, SrhUse};

use crate::rig::*;
use crate::topologies::{follow, pairs, spec};

/// The neighbours of each switch.
type Graph = BTreeMap<Node, BTreeSet<Node>>;

fn topology(kind: &str, keys: &str) -> String {
    format!("planes = 2\ntopology.{kind} = {{ {keys} }}\n")
}

fn rails(rails: usize, pods: usize, servers: usize, spines: usize) -> String {
    let keys = format!("rails = {rails}, pods = {pods}, servers_per_pod = {servers}");
    topology("rail_optimised", &format!("{keys}, spines = {spines}"))
}

/// Groups, leaves and spines in each, and global links.
fn dragonfly([groups, leaves, spines, global]: [usize; 4], more: &str) -> String {
    let group = format!("leaves_per_group = {leaves}, spines_per_group = {spines}");
    let keys = format!("groups = {groups}, {group}, global_links = {global}");
    topology(
        "dragonfly_plus",
        &format!("nics_per_leaf = 1, {keys}{more}"),
    )
}

fn random(leaves: usize, degree: usize, more: &str) -> String {
    let keys = format!("leaves = {leaves}, nics_per_leaf = 1, degree = {degree}{more}");
    topology("random_graph", &keys)
}

/// A switch moves every 10 us, and takes 2 us to do so.
fn optical(leaves: usize, switches: usize, more: &str) -> String {
    let keys = format!("leaves = {leaves}, nics_per_leaf = 1, circuit_switches = {switches}");
    let times = "every = '10us', dark = '2us'";
    topology("optical_circuits", &format!("{keys}, {times}{more}")) + "link_delay = '10ns'\n"
}

fn graph(plan: &AddressPlan) -> Graph {
    let mut graph = Graph::new();
    for link in plan.links(0).filter(|link| !link.is_last_hop()) {
        graph.entry(link.from).or_default().insert(link.to);
    }
    for (switch, neighbours) in &graph {
        assert!(!neighbours.contains(switch));
        assert!(neighbours.iter().all(|other| graph[other].contains(switch)));
    }
    graph
}

/// The most links between two leaves.
fn diameter(graph: &Graph) -> usize {
    let leaves = || graph.keys().filter(|it| matches!(it, Node::Leaf(_)));
    let reach = |&leaf: &Node| {
        let (mut near, mut links) = (BTreeSet::from([leaf]), 0);
        while !leaves().all(|other| near.contains(other)) {
            near.extend(Vec::from_iter(near.iter().flat_map(|it| graph[it].clone())));
            links += 1;
            assert!(links < graph.len(), "it is disconnected");
        }
        links
    };
    leaves().map(reach).max().unwrap()
}

/// The fewest links between two halves of the leaves, wherever the spines go. It tries every cut.
fn bisection(graph: &Graph) -> usize {
    let switches = Vec::from_iter(graph.keys());
    let leaves = switches.partition_point(|it| matches!(it, Node::Leaf(_)));
    let bit = |switch| 1u32 << switches.binary_search(&switch).unwrap();
    let links = graph
        .iter()
        .flat_map(|(a, all)| all.iter().map(move |b| (bit(a), bit(b))));
    let links = Vec::from_iter(links);
    let is_even = |half: &u32| (half % (1 << leaves)).count_ones() as usize == leaves / 2;
    let cut = |half: u32| {
        links
            .iter()
            .filter(|(a, b)| half & a != 0 && half & b == 0)
            .count()
    };
    (0..1 << switches.len())
        .filter(is_even)
        .map(cut)
        .min()
        .unwrap()
}

/// NICs, switches and links.
fn counts(plan: &AddressPlan) -> [usize; 3] {
    let inventory = plan.inventory();
    [inventory.nics, inventory.switches, inventory.links]
}

/// Sends a frame on each path between each two NICs, and a plain one. Returns how many switches the
/// paths have.
fn follow_all(body: &str) -> Vec<usize> {
    let (mut rig, mut lengths) = (Rig::new(body), BTreeSet::new());
    for (from, to) in pairs(rig.plan.size().nics()) {
        let paths = rig.plan.route(from, to, 32).paths().to_vec();
        assert_eq!(BTreeSet::from_iter(&paths).len(), paths.len());
        for (row, path) in paths.iter().enumerate() {
            let spec = TestFrame {
                envelope: Envelope::Srv6(SrhUse::Continuation),
                plane: row % 2,
                ..spec(from, to, row)
            };
            assert_eq!(&follow(&mut rig, spec), path, "{spec:?}");
            assert_eq!(BTreeSet::from_iter(path).len(), path.len(), "a loop");
            lengths.insert(path.len() - 1);
        }
        let plain = TestFrame {
            envelope: Envelope::Ipv6,
            ..spec(from, to, 0)
        };
        assert_eq!(follow(&mut rig, plain).len(), paths[0].len());
    }
    Vec::from_iter(lengths)
}

#[test]
fn oversubscribed_clos_has_that_share_of_the_full_bisection() {
    for (spines, ratio) in [(8, 1), (2, 4), (1, 8)] {
        let keys = format!("leaves = 4, nics_per_leaf = 8, spines = {spines}");
        let body = topology("clos", &keys);
        let plan = Rig::new(&body).plan;
        assert_eq!(counts(&plan), [32, 4 + spines, 4 * spines]);
        assert_eq!(bisection(&graph(&plan)) * ratio, 32 / 2);
        assert_eq!(follow_all(&body), [1, 3]);
    }
}

#[test]
fn full_clos_has_512_ports_on_each_switch_and_joins_its_farthest_nics() {
    let mut rig = Rig::new("topology.clos = { leaves = 512, nics_per_leaf = 256, spines = 256 }");
    let [nics, switches, links] = counts(&rig.plan);
    assert_eq!((nics, switches, rig.plan.planes()), (131_072, 768, 8));
    assert_eq!(nics + 2 * links, 512 * switches);
    // Eight NICs of a leaf cover the spines between them.
    let mut spines = BTreeSet::new();
    for (from, row) in (69_888..69_896).flat_map(|nic| (0..32).map(move |row| (nic, row))) {
        let spec = TestFrame {
            plane: row % 8,
            ..spec(from, 131_071, row)
        };
        spines.insert(follow(&mut rig, spec)[1]);
    }
    assert_eq!(spines.len(), 256);
}

#[test]
fn each_nic_of_a_server_is_on_the_leaf_of_its_rail() {
    let body = rails(8, 2, 3, 3);
    let plan = Rig::new(&body).plan;
    assert_eq!(counts(&plan), [48, 16 + 3, 16 * 3]);
    assert_eq!(diameter(&graph(&plan)), 2);
    for (from, to) in pairs(48) {
        let (same_rail, same_pod) = (from % 8 == to % 8, from / 24 == to / 24);
        let paths = plan.route(from, to, 32).paths().len();
        assert_eq!(paths, if same_rail && same_pod { 1 } else { 3 });
    }
    assert_eq!(follow_all(&body), [1, 3]);
}

#[test]
fn ports_of_a_rail_are_told_apart_where_their_usids_wrap() {
    let mut rig = Rig::new(&rails(8, 3, 500, 2));
    for to in [3999, 4000, 4095, 4096, 4097, 7999, 8192, 11_999] {
        let leaf = Node::Leaf(to / 4000 * 8 + to % 8);
        assert_eq!(
            follow(&mut rig, spec(1, to, 0)).iter().nth_back(1),
            Some(&leaf)
        );
    }
}

#[test]
fn dragonfly_joins_each_two_groups_and_spreads_those_links_over_the_spines() {
    for shape in [
        [2, 2, 2, 1],
        [3, 2, 2, 1],
        [5, 3, 4, 2],
        [4, 2, 3, 3],
        [6, 1, 4, 3],
    ] {
        let [groups, leaves, spines, global] = shape;
        let plan = Rig::new(&dragonfly(shape, "")).plan;
        let links = groups * leaves * spines + groups * (groups - 1) / 2 * global;
        assert_eq!(
            counts(&plan),
            [groups * leaves, groups * (leaves + spines), links]
        );
        let (graph, mut between) = (graph(&plan), BTreeMap::new());
        assert_eq!(diameter(&graph), 3);
        for (switch, neighbours) in &graph {
            let Node::Spine(spine) = *switch else {
                let first = switch.number() / leaves * spines;
                assert!(
                    (first..first + spines)
                        .map(Node::Spine)
                        .eq(neighbours.clone())
                );
                continue;
            };
            let share = (groups - 1) * global;
            let even = share / spines..=share.div_ceil(spines);
            assert!(even.contains(&(neighbours.len() - leaves)), "{shape:?}");
            for other in neighbours.iter().filter(|it| matches!(it, Node::Spine(_))) {
                *between
                    .entry((spine / spines, other.number() / spines))
                    .or_insert(0) += 1;
            }
        }
        assert!(
            between
                .into_iter()
                .eq(pairs(groups).map(|pair| (pair, global)))
        );
    }
    // Two groups on each side, and a link for each two that face each other.
    let plan = Rig::new(&dragonfly([4, 2, 2, 1], "")).plan;
    assert_eq!(bisection(&graph(&plan)), 2 * 2);
}

#[test]
fn dragonfly_has_a_path_over_each_global_link_of_a_group() {
    assert_eq!(follow_all(&dragonfly([5, 3, 4, 2], "")), [3, 4, 5, 7]);
    assert_eq!(follow_all(&dragonfly([4, 2, 3, 3], "")), [3, 4, 5]);
    assert_eq!(
        follow_all(&dragonfly([5, 3, 4, 2], ", minimal = true")),
        [3, 4]
    );

    let plan = Rig::new(&dragonfly([5, 3, 4, 2], "")).plan;
    let route = plan.route(0, 14, 32);
    let exits = BTreeSet::from_iter(route.paths().iter().map(|path| &path[1..3]));
    assert_eq!((route.paths().len(), exits.len()), (4 * 2, 4 * 2));
    let refusal = route.encode(SrhUse::None).unwrap_err().to_string();
    assert!(refusal.contains("takes 8 uSIDs"), "{refusal}");
}

#[test]
fn random_graph_is_regular_and_has_about_the_least_diameter() {
    // Each range starts at Moore's bound.
    for (leaves, degree, diameters) in [
        (2, 1, 1..=1),
        (9, 8, 1..=1),
        (12, 3, 3..=5),
        (33, 4, 3..=5),
        (128, 7, 3..=4),
    ] {
        let plan = Rig::new(&random(leaves, degree, "")).plan;
        assert_eq!(counts(&plan), [leaves, leaves, leaves * degree / 2]);
        let graph = graph(&plan);
        assert!(graph.values().all(|neighbours| neighbours.len() == degree));
        assert!(diameters.contains(&diameter(&graph)), "{leaves}");
    }
    assert_eq!(follow_all(&random(9, 8, ", detour = 1")), [2, 3]);
    assert!(follow_all(&random(20, 3, ", detour = 2")).contains(&7));
}

#[test]
fn seed_decides_a_random_graph_which_keeps_nothing_of_a_lattice() {
    let draw =
        |leaves, seed| graph(&Rig::new(&random(leaves, 4, &format!(", seed = {seed}"))).plan);
    assert_eq!(draw(16, 1), draw(16, 1));
    assert_ne!(draw(16, 1), draw(16, 2));
    // A large uniform graph of degree d has about (d - 1)³ / 6 triangles. The lattice has 100.
    let corners = |graph: Graph| {
        let shared =
            |own: &BTreeSet<Node>| own.iter().map(|it| (own & &graph[it]).len()).sum::<usize>();
        graph.values().map(shared).sum::<usize>()
    };
    let triangles = (0..40)
        .map(|seed| corners(draw(100, seed)) / 6)
        .sum::<usize>();
    assert_about(triangles as u64, 40 * 1000, 4.5 / 1000.0);
}

#[test]
fn random_graph_that_falls_apart_is_drawn_again() {
    // With this seed, the first random graph is not connected.
    let plan = Rig::new(&random(12, 3, ", seed = 1")).plan;
    assert!(diameter(&graph(&plan)) <= 5);
}

#[test]
fn entropies_steer_plain_frames_onto_each_first_link_of_the_shortest_paths() {
    for body in [
        random(16, 5, ""),
        dragonfly([3, 2, 5, 3], ", minimal = true"),
    ] {
        let mut rig = Rig::new(&body);
        for (from, to) in pairs(rig.plan.size().nics()) {
            let paths = rig.plan.route(from, to, 32).paths().to_vec();
            for (row, path) in paths.iter().enumerate() {
                let plain = TestFrame {
                    envelope: Envelope::Ipv6,
                    ..spec(from, to, row)
                };
                assert_eq!(follow(&mut rig, plain)[1], path[1], "{plain:?}");
            }
        }
    }
}

#[test]
fn one_path_can_have_every_port_of_its_plane() {
    for forwarding in ["structured", "ecmp"] {
        let body = dragonfly([2, 1, 64, 1], "") + &format!("forwarding = '{forwarding}'");
        let plan = Rig::new(&body).plan;
        let route = plan.route(0, 1, 32);
        let ports = BTreeSet::from_iter(route.entropies(1).map(|it| it.get() >> 16));
        assert_eq!((route.paths().len(), ports.len()), (1, 16_384 / 2));
    }
}

/// The links on which a frame that is sent at this time gets through, in one direction.
fn lit(body: &str, time: u64) -> BTreeSet<(usize, usize)> {
    let mut rig = Rig::new(body);
    for (from, to) in pairs(rig.plan.size().nics()) {
        if rig.plan.route(from, to, 1).paths()[0].len() == 3 {
            rig.send(
                TestFrame {
                    payload: None,
                    ..spec(from, to, 0)
                },
                ns(time),
            );
        }
    }
    let arrived = rig.finish().into_iter();
    let both_ways = BTreeSet::from_iter(arrived.map(|got| (got.arrival.from, got.nic)));
    assert!(both_ways.iter().all(|&(a, b)| both_ways.contains(&(b, a))));
    both_ways.into_iter().filter(|(a, b)| a < b).collect()
}

#[test]
fn round_robin_gives_each_leaf_a_circuit_on_each_switch_and_each_two_leaves_their_turn() {
    let body = optical(6, 3, "");
    assert_eq!(counts(&Rig::new(&body).plan), [6, 6, 6 * 3 / 2]);
    let mut turns = BTreeMap::new();
    for step in 1..=5 {
        let [moving, settled] = [1000, 5000].map(|time| lit(&body, 10_000 * step + time));
        for (links, degree) in [(&moving, 2), (&settled, 3)] {
            let ends = |leaf| {
                links
                    .iter()
                    .filter(|&&(a, b)| a == leaf || b == leaf)
                    .count()
            };
            assert!((0..6).all(|leaf| ends(leaf) == degree), "{links:?}");
        }
        assert_eq!(moving, &settled & &lit(&body, 10_000 * step - 1000));
        settled
            .into_iter()
            .for_each(|link| *turns.entry(link).or_insert(0) += 1);
    }
    assert!(turns.len() == 6 * 5 / 2 && turns.values().all(|&steps| steps == 3));
    // Of an odd number, one sits out on each switch.
    assert_eq!(counts(&Rig::new(&optical(7, 2, "")).plan), [7, 7, 2 * 3]);
}

#[test]
fn circuits_follow_a_schedule_and_no_rule_lights_a_dark_one() {
    let schedule = ", schedule = [[[0, 1]], [[1, 2]], [[2, 0]]]";
    let body = optical(3, 1, schedule) + "path = [{ failed = false }]";
    for (time, links) in [
        (0, &[(0, 1)][..]),
        (9500, &[(0, 1)]),
        (10_000, &[]),
        (11_500, &[]),
        (12_000, &[(1, 2)]),
        (25_000, &[(0, 2)]),
        (35_000, &[(0, 1)]),
    ] {
        assert_eq!(Vec::from_iter(lit(&body, time)), links, "{time}");
    }
}

#[test]
fn every_optical_path_gets_through_at_some_step() {
    let body = optical(6, 2, "");
    for (from, to) in pairs(6) {
        let mut rig = Rig::new(&body);
        let paths = rig.plan.route(from, to, 32).paths().len();
        for (step, row) in (0..5).flat_map(|step| (0..paths).map(move |row| (step, row))) {
            rig.send(spec(from, to, row), ns(10_000 * step + 5000));
        }
        let arrived = rig.finish();
        assert!(arrived.iter().all(|got| got.nic == to));
        let rows = BTreeSet::from_iter(arrived.iter().map(|got| got.psn() as usize % paths));
        assert_eq!((rows.len(), rig.counters().misrouted), (paths, 0));
    }
}

#[test]
fn what_cannot_work_is_refused_with_the_key_and_the_cause() {
    const HUGE: usize = 1 << 62;
    let patched = |schedule: &str| optical(4, 1, &format!(", schedule = {schedule}"));
    for (body, expected) in [
        (
            rails(8, 1, 2, 0),
            "spines` is 0, which leaves the leaves disconnected",
        ),
        (rails(0, 1, 2, 1), "rails` is 0; use 1 to 64"),
        (
            rails(8, HUGE, 2, 1),
            "pods` is 4611686018427387904; use 1 to 512",
        ),
        (rails(8, 1, 513, 1), "servers_per_pod` is 513; use 1 to 512"),
        (
            rails(8, 512, 512, 1),
            "servers_per_pod` and the leaves make 2097152 NICs",
        ),
        (
            dragonfly([3, 2, 2, 0], ""),
            "global_links` is 0, which leaves the groups disconnected",
        ),
        (
            dragonfly([3, 2, 2, 3], ""),
            "global_links` is 3; use 1 to 2",
        ),
        (dragonfly([HUGE; 4], ""), "use 2 to 256"),
        (
            dragonfly([4, HUGE, 2, 1], ""),
            "leaves_per_group` is 4611686018427387904; use 1 to 256",
        ),
        (
            dragonfly([2, 512, 128, 1], ""),
            "makes more than 65536 links",
        ),
        (random(4, 1, ""), "disconnected from leaf0"),
        (random(1000, 3, ""), "degree` puts 1"),
        (random(5, 3, ""), "degree` and `leaves` are both odd"),
        (random(4, 4, ""), "degree` is 4; use 1 to 3"),
        (random(HUGE, HUGE, ""), "use 2 to 1024"),
        (
            random(1024, 128, ", detour = 5"),
            "detour` is 5; use 0 to 4",
        ),
        (optical(HUGE, 1, ""), "use 3 to 128"),
        (optical(4, 3, ""), "circuit_switches` is 3; use 1 to 2"),
        (
            optical(4, 1, "").replace("2us", "10us"),
            "dark` is 10us, no shorter than `every`",
        ),
        (optical(4, 1, "").replace("10us", "0us"), "every` is 0"),
        (
            patched("[[[0, 1]]]"),
            "schedule` needs 2 to 128 patchings, not 1",
        ),
        (
            patched("[[[0, 1]], [[2, 4]]]"),
            "schedule.1.0.1` is 4; use 0 to 3",
        ),
        (
            patched("[[[0, 1], [1, 2]], []]"),
            "schedule.0.1.0` repeats leaf 1",
        ),
        (
            patched("[[[0, 1]], [[2, 3]]]"),
            "schedule` leaves leaf2 disconnected from leaf0",
        ),
        (
            patched("[[[0, 1], [2, 3]], [[1, 2]]]"),
            "schedule` never lights a path of one or two links from leaf0 to leaf2",
        ),
    ] {
        let message = load(&body).expect_err(&body).to_string();
        assert!(message.starts_with("scenario.toml:4:"), "{message}");
        assert!(message.contains(expected), "{body}: {message}");
    }
}
