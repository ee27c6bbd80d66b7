//! Loss, damage and outages.

use mrc_wire::*;

use crate::rig::*;

#[test]
fn loss_goes_by_class() {
    for (rule, data, feedback) in [
        ("data_loss = '10%'", 0.1, 0.0),
        ("feedback_loss = '30%'", 0.0, 0.3),
        ("loss = '20%'", 0.2, 0.2),
        ("loss = 1, feedback_loss = 0", 1.0, 0.0),
    ] {
        let mut rig = Rig::new(&format!("path = [{{ {rule} }}]"));
        for index in 0..2000 {
            rig.send(WRITE, ns(200 * index));
            rig.send(ACK, ns(200 * index));
        }
        let psns = rig.psns();
        let acks = psns.iter().filter(|psn| *psn % 2 == 1).count() as u64;
        let lost = (2000 - (psns.len() as u64 - acks), 2000 - acks);
        assert_about(lost.0, 2000, data);
        assert_about(lost.1, 2000, feedback);
        let path = rig.path(0, 0, 0).unwrap().counters;
        assert_eq!((path.lost_data, path.lost_feedback), lost);
        assert_eq!((path.routed, path.routed_data), (4000, 2000));
    }
}

#[test]
fn random_faults_come_at_their_rates() {
    for (key, counter) in [
        ("trim", "trimmed"),
        ("duplicate", "duplicated"),
        ("corrupt", "corrupted"),
        ("corrupt_silently", "corrupted_silently"),
    ] {
        let mut rig = Rig::new(&format!("path = [{{ {key} = '15%', rate = '400Gbps' }}]"));
        rig.stream(WRITE, 2000);
        rig.finish();
        let (_, count) = rig
            .counters()
            .named()
            .find(|(name, _)| *name == counter)
            .unwrap();
        assert_about(count, 2000, 0.15);
    }
}

#[test]
fn duplicate_is_the_same_frame_one_sending_later() {
    let mut rig = Rig::new("path = [{ duplicate = 1 }]");
    rig.send(WRITE, ns(0));
    let [first, second] = &rig.finish()[..] else {
        panic!("expected two frames");
    };
    assert_eq!(first.bytes, second.bytes);
    assert_eq!(
        (first.arrival.time, second.arrival.time),
        (ns(4300), ns(4400))
    );
}

#[test]
fn corruption_flips_one_bit_that_the_fcs_or_the_icrc_reveals() {
    for (key, flagged) in [("corrupt", true), ("corrupt_silently", false)] {
        for envelope in ENVELOPES {
            let (mut clean, mut rig) =
                (Rig::new(""), Rig::new(&format!("path = [{{ {key} = 1 }}]")));
            clean.stream(TestFrame { envelope, ..ACK }, 200);
            rig.stream(TestFrame { envelope, ..ACK }, 200);
            let all = rig.finish();
            assert_eq!(all.len(), 200);
            for (got, whole) in all.iter().zip(clean.finish()) {
                let pairs = got.bytes.iter().zip(&whole.bytes);
                assert_eq!(pairs.map(|(a, b)| (a ^ b).count_ones()).sum::<u32>(), 1);
                assert_eq!(
                    (got.arrival.bad_fcs, whole.arrival.bad_fcs),
                    (flagged, false)
                );
                assert!(flagged || matches!(got.frame().icrc(), Icrc::Bad { .. }));
            }
        }
    }
}

#[test]
fn stub_is_never_damaged_silently() {
    let mut clean = Rig::new("last_hop = [{ trim = 1 }]");
    let mut rig = Rig::new("path = [{ corrupt_silently = 1 }]\nlast_hop = [{ trim = 1 }]");
    assert_eq!(rig.send(WRITE, ns(0)), clean.send(WRITE, ns(0)));
    assert_eq!(rig.finish()[0].bytes, clean.finish()[0].bytes);
}

#[test]
fn failed_path_loses_frames_until_it_heals() {
    let mut rig = Rig::new("path = [{ failed = true, at = '350ns', until = '600ns' }]");
    // Frame n is on the path's wire from 100 (n + 1) ns to 100 (n + 2) ns.
    rig.stream(WRITE, 8);
    assert_eq!(rig.psns(), [0, 1, 5, 6, 7]);
    assert_eq!(rig.path(0, 0, 0).unwrap().counters.lost_to_failure, 3);
    assert_eq!(rig.fabric.ports_up(0), 0xFF);
}

#[test]
fn rule_touches_only_what_it_selects_and_a_later_one_wins() {
    let mut rig = Rig::new(
        "planes = 2
         paths = 2
         path = [{ from = 1, planes = [0], failed = true }, { paths = [1], failed = false }]
         last_hop = [{ from = 0, planes = [1], failed = true }]",
    );
    for index in 0..8 {
        let (from, plane, path) = (index / 4, index / 2 % 2, index % 2);
        rig.send(
            TestFrame {
                from,
                plane,
                path,
                ..WRITE
            },
            ns(0),
        );
    }
    let mut psns = rig.psns();
    psns.sort_unstable();
    assert_eq!(psns, [0, 1, 5, 6, 7]);
}

#[test]
fn down_port_neither_sends_nor_receives_but_keeps_its_credits() {
    let mut rig = Rig::new("port_down = [{ nic = 0, plane = 2, at = '10us', until = '20us' }]");
    for (at, up) in [(0, true), (10_000, false), (20_000, true)] {
        for from in 0..2 {
            rig.send(
                TestFrame {
                    from,
                    plane: 2,
                    ..WRITE
                },
                ns(at),
            );
        }
        assert_eq!(rig.fabric.ports_up(0), if up { 0xFF } else { 0xFB });
        assert_eq!(rig.fabric.ports_up(1), 0xFF);
        rig.fabric.advance(ns(at + 100));
        assert_eq!(rig.fabric.take_credits(0), 0b100);
    }
    assert_eq!(rig.psns(), [1, 5, 0, 4]);
    assert_eq!(rig.fabric.port_counters(0, 2).lost_to_port_down, 2);
}

#[test]
fn port_stays_down_while_any_outage_lasts() {
    let mut rig = Rig::new(
        "port_down = [{ nic = 1, plane = 0, until = '2us' },
                      { nic = 1, plane = 0, at = '1us', until = '3us' }]",
    );
    let up = [0, 2500, 3000].map(|now| {
        rig.fabric.advance(ns(now));
        rig.fabric.ports_up(1) & 1 == 1
    });
    assert_eq!(up, [false, false, true]);
}

#[test]
fn traffic_elsewhere_does_not_change_the_random_faults_of_a_path() {
    let survivors = |other_plane| {
        let mut rig = Rig::new("path = [{ loss = '50%' }]");
        for index in 0..100 {
            rig.send(WRITE, ns(100 * index));
            let spec = TestFrame { plane: 1, ..WRITE };
            if other_plane {
                rig.send(spec, ns(100 * index));
            } else {
                rig.headers(spec);
            }
        }
        let psns = rig.psns().into_iter();
        psns.filter(|psn| psn % 2 == 0).collect::<Vec<_>>()
    };
    assert_eq!(survivors(true), survivors(false));
}
