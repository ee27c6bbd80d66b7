//! NICs that take turns on detached ports see what they would see cycle by cycle.

use mrc_fabric::{Arrival, Counters};

use crate::rig::*;

const END_NS: u64 = 20_000;

/// What a NIC saw: its number, the time, its credits, its ports that were up, and any arrival.
type Observation = (usize, u64, u32, u32, Option<Arrival>);

/// Each NIC sends whenever it has a credit, over two paths.
fn next_frame(rig: &mut Rig, nic: usize, now: u64, credits: u32) -> Option<Vec<u8>> {
    let spec = TestFrame {
        from: nic,
        to: Some(1 - nic),
        path: now as usize % 2,
        ..WRITE
    };
    let payload = vec![0; 500 + now as usize % 600];
    let frame = |headers: mrc_wire::Headers| headers.builder().payload(&payload).to_vec().unwrap();
    (credits != 0 || now == 7).then(|| frame(rig.headers(spec)))
}

fn in_step(mut rig: Rig) -> (Vec<Observation>, Counters) {
    let mut seen = Vec::new();
    for (now, nic) in (0..END_NS).flat_map(|now| [(now, 0), (now, 1)]) {
        rig.fabric.advance(ns(now));
        let credits = rig.fabric.take_credits(nic);
        if let Some(bytes) = next_frame(&mut rig, nic, now, credits) {
            rig.fabric.send(nic, 0, bytes, ns(now));
        }
        let arrival = rig.fabric.receive(nic).map(|(_, arrival)| arrival);
        seen.push((nic, now, credits, rig.fabric.ports_up(nic), arrival));
    }
    rig.fabric.advance(ns(END_NS));
    (seen, rig.fabric.counters())
}

fn in_turns(mut rig: Rig, turn: u64) -> (Vec<Observation>, Counters) {
    let (mut seen, mut nics) = (Vec::new(), [0, 1].map(|nic| rig.fabric.detach(nic)));
    for start in (0..END_NS).step_by(turn as usize) {
        let (end, mut sent) = (start + turn, Vec::new());
        rig.fabric.advance(ns(start));
        rig.fabric.begin_turn(ns(end - 1));
        (0..2).for_each(|nic| rig.fabric.collect(nic, &mut nics[nic]));
        rig.fabric.run_ahead(ns(start), ns(end));
        for (nic, now) in (0..2).flat_map(|nic| (start..end).map(move |now| (nic, now))) {
            let ports = &mut nics[nic];
            let credits = ports.take_credits(ns(now));
            if let Some(bytes) = next_frame(&mut rig, nic, now, credits) {
                sent.push((nic, ports.reserve(0, &bytes, ns(now)), bytes));
            }
            let arrival = ports.receive(ns(now)).map(|(_, arrival)| arrival);
            seen.push((nic, now, credits, ports.up(ns(now)), arrival));
        }
        for (nic, reservation, bytes) in sent {
            rig.fabric.launch(nic, reservation, bytes);
        }
    }
    rig.fabric.advance(ns(END_NS));
    seen.sort_by_key(|&(nic, now, ..)| (now, nic));
    (seen, rig.fabric.counters())
}

#[test]
fn the_longest_turn_changes_nothing_and_a_longer_one_would() {
    let faults = "port_down = [{ nic = 1, plane = 0, at = '7us', until = '9us' }]
        last_hop = [{ rate = '50Gbps', queue = '8KiB', loss = '5%' }]";
    for (network, longest) in [
        ("base_rtt = '2us'", 1000),
        ("path = [{ paths = [1], delay = '500ns', at = '3us' }]", 500),
        (
            "topology.clos = { leaves = 2, nics_per_leaf = 1, spines = 2 }",
            1000,
        ),
    ] {
        let rig = || Rig::new(&format!("{network}\n{faults}"));
        assert_eq!(rig().fabric.max_turn(), ns(longest));
        let expected = in_step(rig());
        assert!(expected.1.delivered > 200, "{network}");
        assert!(in_turns(rig(), longest) == expected, "{network}");
        assert!(in_turns(rig(), 4 * longest) != expected, "{network}");
    }
}
