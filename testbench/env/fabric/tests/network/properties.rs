//! What holds for any traffic under any faults.

use std::collections::HashSet;

use mrc_fabric::{Arrival, wire_bytes};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::rig::*;

const ALL_FAULTS: &str = "
    planes = 2
    paths = 3
    skew = '1us'
    mac_frames = 8
    port_down = [{ nic = 1, plane = 1, at = '5us', until = '7us' }]
    [[network.path]]
    rate = '10Gbps'
    queue = '6KiB'
    control_queue = 500
    jitter = '2us'
    loss = '5%'
    trim = '5%'
    duplicate = '10%'
    corrupt = '5%'
    corrupt_silently = '5%'
    [[network.path]]
    paths = [1]
    failed = true
    at = '2us'
    until = '4us'
    [[network.last_hop]]
    queue = '3KiB'
    ecn = true
    duplicate = '10%'
    trim = '5%'
";

fn faulty(seed: u64, decapsulate: bool) -> Rig {
    let body = format!("decapsulate = {decapsulate}\n{ALL_FAULTS}");
    Rig::seeded(load(&body).unwrap(), seed)
}

fn specs() -> impl Strategy<Value = TestFrame> {
    let payload = proptest::option::weighted(0.7, 0..=4096_usize);
    (
        0..2_usize,
        0..2_usize,
        0..3_usize,
        select(&ENVELOPES[..]),
        payload,
    )
        .prop_map(|(from, plane, path, envelope, payload)| {
            let kind = payload.map_or(ACK, |_| WRITE);
            TestFrame {
                from,
                plane,
                path,
                envelope,
                payload,
                ..kind
            }
        })
}

/// Sends each frame after its wait in nanoseconds, advancing by `step` nanoseconds at most.
fn run(rig: &mut Rig, traffic: &[(TestFrame, u64)], step: usize) -> Vec<(usize, Arrival, Vec<u8>)> {
    let mut now = 0;
    for &(spec, wait) in traffic {
        for time in (now..now + wait).step_by(step) {
            rig.fabric.advance(ns(time));
        }
        now += wait;
        rig.send(spec, ns(now));
    }
    let all = rig.finish().into_iter();
    all.map(|got| (got.nic, got.arrival, got.bytes)).collect()
}

#[test]
fn each_seed_gives_another_run() {
    let traffic = [(WRITE, 300); 50];
    let bytes_of = |seed| {
        run(&mut faulty(seed, false), &traffic, 1000)
            .into_iter()
            .map(|got| got.2)
    };
    let runs: HashSet<Vec<_>> = (0..8).map(|seed| bytes_of(seed).collect()).collect();
    assert_eq!(runs.len(), 8);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 128,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn run_repeats_however_time_is_stepped(
        seed: u64,
        decapsulate: bool,
        traffic in vec((specs(), 0..150_u64), 1..200),
    ) {
        let (mut fine, mut coarse) = (faulty(seed, decapsulate), faulty(seed, decapsulate));
        prop_assert_eq!(run(&mut fine, &traffic, 1), run(&mut coarse, &traffic, 1000));
        prop_assert_eq!(fine.counters(), coarse.counters());
    }

    #[test]
    fn no_port_receives_faster_than_its_line(
        seed: u64,
        decapsulate: bool,
        traffic in vec((specs(), 0..150_u64), 1..200),
    ) {
        let mut rig = faulty(seed, decapsulate);
        let mut free_at = [[0; 2]; 2];
        for (nic, arrival, bytes) in run(&mut rig, &traffic, 1000) {
            let previous = std::mem::replace(&mut free_at[nic][arrival.plane], arrival.time.ps());
            prop_assert!(arrival.time.ps() >= previous + 80 * wire_bytes(bytes.len()));
        }
        prop_assert_eq!(rig.counters().misrouted, 0);
    }

    #[test]
    fn mangled_frames_are_all_accounted_for(
        seed: u64,
        decapsulate: bool,
        frames in vec((specs(), vec((0..140_usize, any::<u8>()), 0..3), any::<Option<Index>>()), 200),
    ) {
        let mut rig = faulty(seed, decapsulate);
        for (index, (spec, edits, cut)) in (0..).zip(frames) {
            let mut bytes = rig.headers(spec).builder().payload(&[7; 40]).to_vec().unwrap();
            for (at, value) in edits {
                let at = at % bytes.len();
                bytes[at] = value;
            }
            bytes.truncate(cut.map_or(usize::MAX, |cut| cut.index(bytes.len())));
            rig.fabric.send(spec.from, spec.plane, bytes, ns(20 * index));
        }
        let delivered = rig.finish().len() as u64;
        let all = rig.counters();
        prop_assert_eq!(200 + all.duplicated, delivered + all.dropped());
    }
}
