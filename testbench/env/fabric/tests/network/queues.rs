//! Marking, trimming and priority.

use mrc_text::Bytes;
use mrc_wire::*;

use crate::rig::*;

/// A link so slow that a stream has all been queued before its first frame has left.
fn slow(list: &str, settings: &str) -> String {
    format!("{list} = [{{ rate = '100Mbps', {settings} }}]")
}

fn dscps(all: &[Received]) -> Vec<u8> {
    all.iter()
        .map(|got| got.frame().headers.dscp().get())
        .collect()
}

fn marks(all: &[Received]) -> Vec<bool> {
    all.iter()
        .map(|got| got.frame().headers.congestion_experienced())
        .collect()
}

#[test]
fn full_queue_trims_and_stubs_overtake_data() {
    for (list, stub) in [("path", 47), ("last_hop", 51)] {
        let mut rig = Rig::new(&slow(list, &format!("queue = {}", 2 * WRITE_LEN)));
        rig.stream(WRITE, 5);
        let all = rig.finish();
        assert_eq!(
            all.iter().map(Received::psn).collect::<Vec<_>>(),
            [0, 3, 4, 1, 2]
        );
        assert_eq!(dscps(&all), [26, stub, stub, 26, 26]);
        let (path, last) = (rig.path(0, 0, 0).unwrap().counters, rig.last_hop().counters);
        let expected = if list == "path" { (2, 0) } else { (0, 2) };
        assert_eq!((path.trimmed, last.trimmed_last_hop), expected);
        assert_eq!(rig.counters().peak_queue_bytes, 2 * WRITE_LEN);
    }
}

#[test]
fn stub_keeps_udp_length_and_gets_a_true_outermost_length() {
    for (envelope, decapsulate) in ENVELOPES
        .into_iter()
        .flat_map(|each| [(each, false), (each, true)])
    {
        let mut rig = Rig::new(&format!(
            "decapsulate = {decapsulate}\npath = [{{ trim = 1 }}]"
        ));
        let sent = rig.send(TestFrame { envelope, ..WRITE }, ns(0));
        let sent = Frame::parse(&sent).unwrap();
        let got = rig.finish().pop().unwrap();
        let stub = got.frame();
        assert_eq!(stub.headers.dscp(), Dscp::TRIMMED);
        assert_eq!(
            got.bytes[stub.layout().udp()..],
            sent.bytes()[sent.layout().udp()..][..28]
        );
        assert!(stub.ipv4_checksum_ok());
        let stated = match (stub.headers.srv6, stub.headers.ip) {
            (Some(Srv6 { outer, .. }), inner) => {
                assert_eq!(inner, sent.headers.ip);
                outer.payload_len + 54
            }
            (None, Ip::V6(ip)) => ip.payload_len + 54,
            (None, Ip::V4(ip)) => ip.total_len + 14,
        };
        assert_eq!(usize::from(stated), got.bytes.len());
    }
}

#[test]
fn short_stub_is_padded_to_60_bytes() {
    let mut rig = Rig::new("stub = 20\npath = [{ trim = 1 }]");
    rig.send(
        TestFrame {
            envelope: Envelope::Ipv4,
            ..WRITE
        },
        ns(0),
    );
    let got = rig.finish().pop().unwrap();
    assert_eq!(got.frame().layout().end(), 54);
    assert_eq!(got.bytes[54..], [0; 6]);
}

#[test]
fn only_trimmable_code_points_are_trimmed() {
    let mut rig = Rig::new("dscp = { trimmable = 1, trimmed = 2 }\npath = [{ trim = 1 }]");
    for (at, dscp) in (0..).zip([1, 34, 26, 24, 48]) {
        rig.send(
            TestFrame {
                dscp: Dscp::new(dscp),
                ..WRITE
            },
            ns(1000 * at),
        );
    }
    assert_eq!(dscps(&rig.finish()), [2, 2, 26, 24, 48]);
}

#[test]
fn full_queue_drops_what_it_may_not_trim() {
    for (settings, spec) in [
        ("queue = 0, trimming = false", WRITE),
        (
            "queue = 0",
            TestFrame {
                dscp: Dscp::NO_TRIM,
                ..WRITE
            },
        ),
        ("queue = 0, control_queue = 0", WRITE),
        ("control_queue = 0", ACK),
    ] {
        let mut rig = Rig::new(&slow("path", settings));
        rig.stream(spec, 3);
        assert_eq!(rig.psns(), [0], "{settings}");
        assert_eq!(rig.counters().queue_overflow, 2);
    }
}

#[test]
fn control_passes_waiting_data_but_not_the_frame_on_the_wire() {
    let mut rig = Rig::new(&slow("path", "ecn = false"));
    rig.stream(WRITE, 3);
    rig.send(ACK, ns(300));
    rig.fabric.advance(ns(1000));
    assert_eq!(rig.path(0, 0, 0).unwrap().queue, Bytes(2 * WRITE_LEN));
    assert_eq!(rig.psns(), [0, 3, 1, 2]);
}

#[test]
fn mark_depends_on_what_waits_behind() {
    let step = format!("ecn_min = {0}, ecn_max = {0}", 5 * WRITE_LEN / 2);
    for (envelope, decapsulate) in ENVELOPES
        .into_iter()
        .flat_map(|each| [(each, false), (each, true)])
    {
        let mut rig = Rig::new(&format!(
            "decapsulate = {decapsulate}\n{}",
            slow("path", &step)
        ));
        rig.stream(TestFrame { envelope, ..WRITE }, 6);
        let all = rig.finish();
        assert_eq!(marks(&all), [false, true, true, false, false, false]);
        assert_eq!(rig.counters().marked, 2);
        assert_eq!(all[1].frame().icrc(), Icrc::Good);
        assert!(all[1].frame().ipv4_checksum_ok());
    }
}

#[test]
fn default_ramp_rises_from_one_fifth_to_four_fifths_of_the_queue() {
    const ROUNDS: u64 = 400;
    let mut rig = Rig::new(&slow("path", &format!("queue = {}", 10 * WRITE_LEN)));
    let mut marked = [0; 11];
    for _ in 0..ROUNDS {
        rig.stream(WRITE, 11);
        for (count, mark) in marked.iter_mut().zip(marks(&rig.finish())) {
            *count += u64::from(mark);
        }
    }
    for (behind, &count) in (0..10).rev().zip(&marked[1..]) {
        assert_about(count, ROUNDS, (f64::from(behind - 2) / 6.0).clamp(0.0, 1.0));
    }
}

#[test]
fn marking_needs_a_capable_frame_and_a_link_that_marks() {
    for (list, settings, ecn, expected) in [
        ("path", "queue = 8000", Ecn::Ect1, true),
        ("path", "queue = 8000", Ecn::NotEct, false),
        ("path", "queue = 8000, ecn = false", Ecn::Ect0, false),
        ("last_hop", "queue = 8000", Ecn::Ect0, false),
        ("last_hop", "queue = 8000, ecn = true", Ecn::Ect0, true),
    ] {
        let mut rig = Rig::new(&slow(list, &format!("{settings}, trimming = false")));
        for _ in 0..10 {
            rig.stream(TestFrame { ecn, ..WRITE }, 7);
            rig.finish();
        }
        assert_eq!(rig.counters().marked > 0, expected, "{list}: {settings}");
    }
}
