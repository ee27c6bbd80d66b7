//! Rates, delays and credits.

use mrc_fabric::wire_bytes;
use mrc_text::Duration;

use crate::rig::*;

#[test]
fn frame_takes_three_sendings_and_half_the_round_trip() {
    let mut rig = Rig::new("");
    assert_eq!(rig.send(WRITE, ns(50)).len() as u64, WRITE_LEN);
    rig.fabric.advance(Duration(4_349_999));
    assert_eq!(rig.fabric.receive(1), None);
    assert!(!rig.fabric.is_idle());
    rig.fabric.advance(ns(4350));
    assert_eq!(rig.fabric.receive(0), None);
    let (_, arrival) = rig.fabric.receive(1).unwrap();
    assert_eq!((arrival.sent_at, arrival.time), (ns(50), ns(4350)));
}

#[test]
fn round_trip_is_what_a_request_and_its_reply_take() {
    let mut rig = Rig::new("planes = 4\nrate = '25Gbps'\nbase_rtt = '3us'");
    let request = rig.send(WRITE, ns(0));
    let there = rig.times()[0];
    let reply = rig.send(TestFrame { from: 1, ..ACK }, there);
    assert_eq!(
        rig.times(),
        [rig.plan.round_trip(request.len(), reply.len())]
    );
}

#[test]
fn credit_comes_when_a_frame_has_left_the_mac() {
    let mut rig = Rig::new("");
    for plane in [3, 3, 5] {
        rig.send(TestFrame { plane, ..WRITE }, ns(0));
    }
    let mut credits = Vec::new();
    for now in 0..1000 {
        rig.fabric.advance(ns(now));
        credits.extend(Some((now, rig.fabric.take_credits(0))).filter(|(_, mask)| *mask != 0));
        assert_eq!(rig.fabric.take_credits(1), 0);
    }
    assert_eq!(credits, [(100, 0b10_1000), (200, 0b1000)]);
}

#[test]
fn credits_not_taken_come_one_a_call() {
    let mut rig = Rig::new("");
    rig.stream(WRITE, 2);
    rig.fabric.advance(ns(1000));
    assert_eq!([0; 3].map(|nic| rig.fabric.take_credits(nic)), [1, 1, 0]);
}

#[test]
fn runt_takes_the_line_for_84_bytes() {
    let mut rig = Rig::new("");
    rig.fabric.send(0, 0, vec![0; 5], ns(0));
    assert_eq!(rig.fabric.next_event(), Some(Duration(84 * 80)));
}

#[test]
fn full_mac_drops_and_still_gives_credit() {
    let mut rig = Rig::new("mac_frames = 2");
    for _ in 0..3 {
        rig.send(WRITE, ns(0));
    }
    assert_eq!(rig.fabric.take_credits(0), 1);
    assert_eq!(rig.psns(), [0, 1]);
    assert_eq!(rig.fabric.port_counters(0, 0).mac_overflow, 1);
}

#[test]
fn time_never_runs_backwards() {
    let mut rig = Rig::new("");
    rig.fabric.advance(ns(1000));
    rig.send(WRITE, ns(10));
    assert_eq!(rig.times(), [ns(5300)]);
}

#[test]
fn skew_is_spread_evenly_over_the_paths() {
    let mut rig = Rig::new("paths = 3\nskew = '4us'");
    for path in 0..3 {
        rig.send(
            TestFrame {
                plane: path,
                path,
                ..WRITE
            },
            ns(0),
        );
    }
    assert_eq!(rig.times(), [4300, 6300, 8300].map(ns));
}

#[test]
fn last_hop_spaces_frames_that_meet_there() {
    let mut rig = Rig::new("path = [{ paths = [1], delay = '3900ns' }]");
    rig.send(WRITE, ns(0));
    rig.send(TestFrame { path: 1, ..WRITE }, ns(0));
    assert_eq!(rig.times(), [4300, 4400].map(ns));
}

#[test]
fn rate_changes_for_the_time_of_its_rule() {
    let mut rig = Rig::new("path = [{ at = '10us', until = '20us', rate = '25Gbps' }]");
    for at in [0, 10_000, 20_000] {
        rig.send(WRITE, ns(at));
    }
    assert_eq!(rig.times(), [4300, 14_600, 24_300].map(ns));
}

#[test]
fn jitter_reorders_within_its_bound() {
    let mut rig = Rig::new("path = [{ jitter = '1us' }]");
    for index in 0..500 {
        rig.send(ACK, ns(100 * index));
    }
    let all = rig.finish();
    let delays = || {
        all.iter()
            .map(|got| (got.arrival.time.ps() - got.arrival.sent_at.ps()) / 1000)
    };
    assert!((4000..4100).contains(&delays().min().unwrap()));
    assert!((4950..5100).contains(&delays().max().unwrap()));
    assert!(!all.iter().map(Received::psn).is_sorted());
}

/// Sprays both ways as a NIC does: on any plane that has credit, with an ACK among the writes.
#[test]
fn even_spray_reaches_line_rate_unmarked() {
    const WARM: u64 = 20_000;
    const END: u64 = 120_000;
    for body in ["", "planes = 4\nrate = '25Gbps'", "skew = '4us'"] {
        let mut rig = Rig::new(body);
        let planes = rig.network.planes;
        let mut credits = vec![vec![2; planes]; 2];
        let mut rng = fastrand::Rng::with_seed(3);
        let mut bytes = 0;
        for (now, from) in (0..END).step_by(5).flat_map(|now| [(now, 0), (now, 1)]) {
            rig.fabric.advance(ns(now));
            let drained = rig.fabric.take_credits(from);
            for (plane, credit) in credits[from].iter_mut().enumerate() {
                *credit += (drained >> plane) & 1;
                if *credit > 0 {
                    *credit -= 1;
                    let write = TestFrame {
                        payload: Some(4096),
                        ..WRITE
                    };
                    let (kind, path) =
                        (if rng.u8(..4) == 0 { ACK } else { write }, rng.usize(..16));
                    rig.send(
                        TestFrame {
                            from,
                            plane,
                            path,
                            ..kind
                        },
                        ns(now),
                    );
                }
            }
            while let Some((frame, _)) = rig.fabric.receive(from) {
                bytes += if now >= WARM {
                    wire_bytes(frame.len())
                } else {
                    0
                };
            }
        }
        let line = 2.0 * planes as f64 * rig.network.rate.gbps() * (END - WARM) as f64 / 8.0;
        let used = bytes as f64 / line;
        assert!((0.98..1.01).contains(&used), "{body}: {used}");
        let all = rig.counters();
        assert_eq!(
            (
                all.marked,
                all.trimmed + all.trimmed_last_hop,
                all.dropped()
            ),
            (0, 0, 0)
        );
    }
}
