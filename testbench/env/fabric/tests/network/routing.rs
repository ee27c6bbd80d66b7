//! The path comes from the frame's bytes.

use std::collections::HashSet;
use std::net::Ipv6Addr;

use mrc_fabric::SrhUse;
use mrc_wire::*;

use crate::rig::*;

fn address(text: &str) -> Ipv6Addr {
    text.parse().unwrap()
}

#[test]
fn plan_reaches_every_path_in_every_envelope() {
    for forwarding in ["structured", "ecmp"] {
        let mut rig = Rig::new(&format!(
            "planes = 3\npaths = 5\nforwarding = '{forwarding}'"
        ));
        for (envelope, from) in ENVELOPES
            .into_iter()
            .flat_map(|each| [(each, 0), (each, 1)])
        {
            for (plane, path) in (0..15).map(|index| (index / 5, index % 5)) {
                let before = rig
                    .path(from, plane, path)
                    .map_or(0, |it| it.counters.routed);
                rig.send(
                    TestFrame {
                        from,
                        plane,
                        path,
                        envelope,
                        ..WRITE
                    },
                    ns(0),
                );
                let got = rig.finish().pop().unwrap();
                assert_eq!(
                    (got.nic, got.arrival.plane, got.arrival.path),
                    (1 - from, plane, path)
                );
                assert_eq!(got.frame().icrc(), Icrc::Good);
                assert!(got.frame().ipv4_checksum_ok());
                assert_eq!(
                    rig.path(from, plane, path).unwrap().counters.routed,
                    before + 1
                );
            }
        }
    }
}

#[test]
fn entropies_differ_in_the_port_alone() {
    for (planes, paths, each) in [(8, 16, 32), (1, 1, 256), (3, 7, 32), (16, 64, 2)] {
        for forwarding in ["structured", "ecmp"] {
            let body = format!("planes = {planes}\npaths = {paths}\nforwarding = '{forwarding}'");
            let mut rig = Rig::new(&body);
            let plan = rig.plan.clone();
            let (route, mut ports) = (plan.route(0, 1, paths), HashSet::new());
            for (plane, row) in
                (0..planes * paths * each).map(|index| (index % planes, index / planes))
            {
                let entropy = route.entropies(plane).nth(row).expect(&body);
                assert_eq!(path_of(&mut rig, entropy.get()), row % paths);
                assert!(ports.insert(entropy.port(EntropyOrder::PortHigh)));
            }
            assert_eq!(route.entropies(planes).next(), None);
            assert_eq!(route.entropies(0).nth(16_384), None);
        }
    }
}

/// The path that a pair gives a plain frame.
fn path_of(rig: &mut Rig, entropy: u32) -> usize {
    let mut headers = rig.headers(TestFrame {
        envelope: Envelope::Ipv6,
        ..ACK
    });
    headers.udp.sport = (entropy >> 16) as u16;
    headers.ip.set_flow_label(entropy & 0xFFFF);
    let links = rig
        .plan
        .links_taken(0, 0, &headers.builder().to_vec().unwrap());
    links.unwrap()[0].to.number()
}

#[test]
fn structured_path_is_the_top_byte() {
    let mut rig = Rig::new("");
    assert_eq!(path_of(&mut rig, 0x05FF_FFFF), 5);
    assert_eq!(path_of(&mut rig, 0xCB00_0000), 11);
}

#[test]
fn ecmp_spreads_both_ports_and_flow_labels() {
    let mut rig = Rig::new("forwarding = 'ecmp'");
    for shift in [0, 16] {
        let mut counts = [0; 16];
        for value in 0..4096 {
            counts[path_of(&mut rig, 0xC000_0000 | (value << shift))] += 1;
        }
        for count in counts {
            assert_about(count, 4096, 1.0 / 16.0);
        }
    }
}

#[test]
fn switches_consume_the_container() {
    let whole = address("fcbb:bb00:1000:2205:1001:3001::");
    let cases = [
        (SrhUse::None, whole, None),
        (SrhUse::DebugCopy, whole, Some(whole)),
        (
            SrhUse::Continuation,
            address("fcbb:bb00:1000:2205::"),
            Some(address("fcbb:bb00:1001:3001::")),
        ),
    ];
    for (srh, first, segment) in cases {
        let mut rig = Rig::new("");
        let envelope = Envelope::Srv6(srh);
        let sent = rig.send(
            TestFrame {
                plane: 2,
                path: 5,
                envelope,
                ..WRITE
            },
            ns(0),
        );
        let mut expected = Frame::parse(&sent).unwrap().headers;
        let srv6 = expected.srv6.as_mut().unwrap();
        assert_eq!(srv6.outer.dst, first);
        assert_eq!(srv6.routing.map(|routing| routing.segment), segment);

        srv6.outer.dst = address("fcbb:bb00:3001::");
        srv6.outer.hop_limit = 61;
        if let Some(routing) = &mut srv6.routing {
            routing.srh.segments_left = 0;
        }
        assert_eq!(rig.finish()[0].frame().headers, expected);
    }
}

#[test]
fn srv6_path_ignores_the_entropy() {
    let mut rig = Rig::new("");
    let mut headers = rig.headers(TestFrame { path: 9, ..ACK });
    headers.udp.sport = 0xC300;
    rig.fabric
        .send(0, 0, headers.builder().to_vec().unwrap(), ns(0));
    assert_eq!(rig.finish()[0].arrival.path, 9);
}

#[test]
fn decapsulation_leaves_the_inner_packet_as_sent() {
    for envelope in &ENVELOPES[2..] {
        let mut rig = Rig::new("decapsulate = true");
        let sent = rig.send(
            TestFrame {
                envelope: *envelope,
                ..WRITE
            },
            ns(0),
        );
        let inner = &sent[Frame::parse(&sent).unwrap().layout().ip()..];
        let got = rig.finish().pop().unwrap();
        assert_eq!(got.frame().headers.srv6, None);
        assert_eq!((&got.bytes[..12], &got.bytes[14..]), (&sent[..12], inner));
    }
}

#[track_caller]
fn assert_misrouted(envelope: Envelope, spoil: impl FnOnce(&mut Headers)) {
    let mut rig = Rig::new("");
    let mut headers = rig.headers(TestFrame { envelope, ..ACK });
    spoil(&mut headers);
    rig.fabric
        .send(0, 0, headers.builder().to_vec().unwrap(), ns(0));
    assert!(rig.finish().is_empty(), "{headers:?}");
    assert_eq!(rig.fabric.port_counters(0, 0).misrouted, 1);
}

#[test]
fn container_with_any_wrong_step_is_misrouted() {
    for wrong in [
        "fcbb:bb01:1000:2000:1001:3001::",
        "fcbb:bb00:1001:2000:1001:3001::",
        "fcbb:bb00:1000:2100:1001:3001::",
        "fcbb:bb00:1000:2010:1001:3001::",
        "fcbb:bb00:1000:2000:1000:3001::",
        "fcbb:bb00:1000:2000:1002:3002::",
        "fcbb:bb00:1000:2000:1000:3000::",
        "fcbb:bb00:1000:2000:1001::",
        "fcbb:bb00:1000:0:1001:3001::",
        "fcbb:bb00:1000:2000:1001:3001:0:1",
    ] {
        assert_misrouted(USID, |headers| {
            headers.srv6.as_mut().unwrap().outer.dst = address(wrong)
        });
    }
}

#[test]
fn wrong_count_of_segments_left_is_misrouted() {
    for (srh, left) in [
        (SrhUse::Continuation, 0),
        (SrhUse::Continuation, 2),
        (SrhUse::DebugCopy, 1),
    ] {
        assert_misrouted(Envelope::Srv6(srh), |headers| {
            let routing = headers.srv6.as_mut().unwrap().routing.as_mut().unwrap();
            routing.srh.segments_left = left;
        });
    }
}

#[test]
fn unknown_address_or_spent_hop_limit_is_misrouted() {
    let to = |last| Ipv4::new([10, 0, 0, 1].into(), [10, 0, 0, last].into());
    assert_misrouted(Envelope::Ipv4, |headers| headers.ip = Ip::V4(to(3)));
    assert_misrouted(Envelope::Ipv4, |headers| {
        headers.ip = Ip::V4(Ipv4 { ttl: 3, ..to(2) })
    });
    assert_misrouted(USID, |headers| {
        headers.srv6.as_mut().unwrap().outer.hop_limit = 3
    });
}

#[test]
fn garbage_a_bad_checksum_and_a_missing_plane_are_misrouted() {
    let mut rig = Rig::new("");
    let headers = rig.headers(TestFrame {
        envelope: Envelope::Ipv4,
        ..ACK
    });
    let mut frame = headers.builder().to_vec().unwrap();
    rig.fabric.send(0, 8, frame.clone(), ns(0));
    frame[24] ^= 1;
    for bytes in [&frame[..], &[], &[0xFF; 200]] {
        rig.fabric.send(0, 0, bytes.to_vec(), ns(0));
    }
    assert!(rig.finish().is_empty());
    assert_eq!(rig.counters().misrouted, 4);
}

#[test]
fn routed_frame_arrives_from_the_last_leaf_for_the_port() {
    let mut rig = Rig::new("");
    let mut headers = rig.headers(TestFrame { plane: 2, ..ACK });
    headers.eth = Eth::new(rig.plan.port_mac(0, 2), rig.plan.next_hop(0, 2));
    rig.fabric
        .send(0, 2, headers.builder().to_vec().unwrap(), ns(0));
    let eth = rig.finish()[0].frame().headers.eth;
    assert_eq!(eth.src.to_string(), "02:02:02:00:00:02");
    assert_eq!(eth.dst.to_string(), "02:01:02:00:00:02");
}

#[test]
fn frame_with_a_wrong_mac_is_dropped_and_counted() {
    let plan = Rig::new("").plan;
    for (src, dst) in [
        (plan.port_mac(0, 1), plan.next_hop(0, 0)),
        (plan.port_mac(0, 0), plan.next_hop(0, 1)),
        (plan.port_mac(0, 0), plan.next_hop(1, 0)),
        (plan.mac(0), plan.next_hop(0, 0)),
        (plan.mac(1), plan.mac(1)),
        (plan.mac(0), plan.mac(2)),
    ] {
        let mut rig = Rig::new("");
        let mut headers = rig.headers(ACK);
        headers.eth = Eth::new(src, dst);
        rig.fabric
            .send(0, 0, headers.builder().to_vec().unwrap(), ns(0));
        assert!(rig.finish().is_empty(), "{src} to {dst}");
        assert_eq!(rig.fabric.port_counters(0, 0).wrong_mac, 1);
    }
}
