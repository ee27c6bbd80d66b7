//! Frames that a switch mirrored through a tunnel.

use std::time::Duration;

use mrc_capture::{Cause, NotEthernet};

use crate::files::Order::Little;
use crate::files::*;
use crate::links::{snapped, whole};
use crate::{read, read_until_fault};

const TYPE_I: &[u8] = &[0, 0, 0x88, 0xBE];
const TYPE_II: &[u8] = &[0x10, 0, 0x88, 0xBE, 0, 0, 0, 7, 0x10, 0, 0, 1, 0, 0, 0, 0];

/// GRE with a sequence number, then a type III header with these third and last two bytes.
fn type_iii(third: u8, last: [u8; 2]) -> Vec<u8> {
    [
        &[
            0x10, 0, 0x22, 0xEB, 0, 0, 0, 7, 0x20, 0, third, 1, 0, 0, 0, 0, 0, 0,
        ][..],
        &last,
    ]
    .concat()
}

const VXLAN: &[u8] = &[0x08, 0, 0, 0, 0, 0, 42, 0];
const GRE: u8 = 47;
const UDP: u8 = 17;

fn ipv4(protocol: u8, payload: &[u8]) -> Vec<u8> {
    let [high, low] = ((20 + payload.len()) as u16).to_be_bytes();
    let ip = [0x08, 0, 0x45, 0, high, low, 0, 0, 0x40, 0, 64, protocol];
    [&[0xEE; 12][..], &ip, &[1; 10], payload].concat()
}

fn ipv6(protocol: u8, payload: &[u8]) -> Vec<u8> {
    let [high, low] = (payload.len() as u16).to_be_bytes();
    let ip = [0x86, 0xDD, 0x60, 0, 0, 0, high, low, protocol, 64];
    [&[0xEE; 12][..], &ip, &[1; 32], payload].concat()
}

fn udp(source: u16, destination: u16, payload: &[u8]) -> Vec<u8> {
    let header = [source, destination, 8 + payload.len() as u16, 0];
    [header.map(u16::to_be_bytes).as_flattened(), payload].concat()
}

fn over_ipv4(tunnel: &[u8], inner: &[u8]) -> Vec<u8> {
    ipv4(GRE, &[tunnel, inner].concat())
}

fn over_ipv6(tunnel: &[u8], inner: &[u8]) -> Vec<u8> {
    ipv6(GRE, &[tunnel, inner].concat())
}

/// `inner` in each kind of tunnel, as an IP protocol and its payload.
fn tunnels(inner: &[u8]) -> Vec<(u8, Vec<u8>)> {
    let gre = |header: &[u8]| (GRE, [header, inner].concat());
    let port = |port, header: &[u8]| (UDP, udp(50_000, port, &[header, inner].concat()));
    let mut tunnels = vec![
        gre(TYPE_I),
        gre(TYPE_II),
        gre(&type_iii(0, [0, 0])),
        gre(&[type_iii(0, [0, 1]), vec![9; 8]].concat()),
        gre(&[&[0x10, 0, 0x22, 0xEB], &TYPE_II[4..]].concat()),
        port(4789, VXLAN),
        port(8472, VXLAN),
        port(4789, &[0x88, 0, 0, 9, 0, 0, 42, 0]),
        port(4790, &[0x0C, 0, 0, 3, 0, 0, 42, 0]),
        port(6081, &[0, 0, 0x65, 0x58, 0, 0, 42, 0]),
        port(6081, &[1, 0, 0x65, 0x58, 0, 0, 42, 0, 1, 8, 1, 0]),
        port(4754, &[0, 0, 0x65, 0x58]),
        port(37008, &[1, 0, 0, 1, 1]),
        port(37008, &[1, 0, 0, 1, 0, 40, 4, 1, 1, 1, 1, 1]),
        (143, inner.to_vec()),
    ];
    for flags in [0_u8, 0x10, 0x20, 0x30, 0x80, 0x90, 0xA0, 0xB0] {
        let options = vec![7; 4 * flags.count_ones() as usize];
        tunnels.push(gre(&[&[flags, 0, 0x65, 0x58], &options[..]].concat()));
        tunnels.push(gre(
            &[&[flags, 0, 0x89, 0x49], &options[..], &[9; 22]].concat()
        ));
    }
    tunnels
}

/// `inner` in each kind of tunnel, over each kind of network.
fn mirrored(inner: &[u8]) -> Vec<Vec<u8>> {
    let networks = |(protocol, payload): (u8, Vec<u8>)| {
        let (v4, v6) = (ipv4(protocol, &payload), ipv6(protocol, &payload));
        [
            [&v4[..12], &[0x81, 0, 0, 9], &v4[12..]].concat(),
            [&v6[..12], &[0x88, 0x47, 0, 1, 1, 64], &v6[14..]].concat(),
            ipv6(
                60,
                &[&[protocol, 0, 1, 4, 0, 0, 0, 0], &payload[..]].concat(),
            ),
            ipv6(4, &v4[14..]),
            v4,
            v6,
        ]
    };
    tunnels(inner).into_iter().flat_map(networks).collect()
}

#[test]
fn each_tunnel_gives_the_mirrored_frame_over_each_network() {
    let plain = frame(80);
    let tagged = [&plain[..12], &[0x81, 0, 0, 5], &plain[12..]].concat();
    let with_fcs = [&plain[..], &crc32fast::hash(&plain).to_le_bytes()].concat();
    let nested = ipv4(UDP, &udp(1, 4789, &[VXLAN, &plain].concat()));
    for inner in [&plain, &tagged, &nested, &with_fcs] {
        for packet in mirrored(inner) {
            let record = whole(ETHERNET, &packet);
            assert_eq!(record.ethernet.as_ref(), Ok(&plain), "{packet:02x?}");
            assert_eq!((record.uncaptured, record.bad_fcs), (0, false));
            assert_eq!(record.vlans, [5][..usize::from(inner == &tagged)]);
        }
    }
}

#[test]
fn aristas_headers_in_gre_give_the_frame_and_its_time() {
    let (ids, time) = ([1; 8], [0, 0, 0, 77, 0, 0, 0, 5]);
    let stamped = Duration::new(77, 5);
    let cases: [(&[&[u8]], _); 4] = [
        (&[&[0, 3, 0, 0x20], &time[2..], &[0x65, 0x58]], stamped),
        (&[&[0, 7, 0, 1], &ids], Duration::ZERO),
        (&[&[0, 8, 0, 1], &ids[..4]], Duration::ZERO),
        (&[&[0, 9, 1, 0x11], &ids, &time], stamped),
    ];
    for (header, time) in cases {
        let gre = [vec![0, 0, 0xD2, 0x8B], header.concat()].concat();
        let record = whole(ETHERNET, &over_ipv4(&gre, &frame(80)));
        assert_eq!((record.ethernet, record.time), (Ok(frame(80)), Some(time)));
    }
}

#[test]
fn a_tunnel_may_carry_bare_ip() {
    let ip = &frame(80)[14..];
    let port = |port, header: &[u8]| ipv4(UDP, &udp(1, port, &[header, ip].concat()));
    for packet in [
        over_ipv4(&[0, 0, 0x86, 0xDD], ip),
        port(6081, &[0, 0, 0x86, 0xDD, 0, 0, 42, 0]),
        port(4790, &[0x0C, 0, 0, 2, 0, 0, 42, 0]),
        port(6635, &[0, 1, 1, 64]),
    ] {
        let record = whole(ETHERNET, &packet);
        assert_eq!(record.ethernet.unwrap()[12..], frame(80)[12..]);
        assert!(!record.has_macs);
    }
}

#[test]
fn mrc_is_never_unwrapped_whatever_its_ports() {
    for port in [4754, 4789, 4790, 6081, 6343, 6635, 8472, 37008] {
        let like_vxlan = udp(port, 4791, &[VXLAN, &frame(80)].concat());
        let on_port = |opcode| udp(1, port, &[&[opcode, 0, 1, 3], &frame(80)[..]].concat());
        for datagram in (0xC0..=0xDF).map(on_port).chain([like_vxlan]) {
            let bare = ipv6(UDP, &datagram);
            let with_srh = [&[41, 2, 4, 0, 0, 0, 0, 0], &[1; 16][..], &bare[14..]].concat();
            for packet in [ipv6(41, &bare[14..]), ipv6(43, &with_srh), bare] {
                assert_eq!(whole(ETHERNET, &packet).ethernet, Ok(packet));
            }
        }
    }
}

#[test]
fn no_cut_or_damaged_tunnel_panics() {
    for packet in mirrored(&frame(20)) {
        let mut file = Little.pcap_header(MICROSECONDS, ETHERNET);
        for at in 0..packet.len() {
            file.extend(Little.pcap_record([0, 0], &packet, at));
            for byte in [0, 0xFF] {
                let damaged = [&packet[..at], &[byte], &packet[at + 1..]].concat();
                file.extend(Little.pcap_record([0, 0], &damaged, damaged.len()));
            }
        }
        assert_eq!(read(&file).len(), 3 * packet.len());
    }
}

#[test]
fn tunnels_nest_eight_deep() {
    let nest = |depth| (0..depth).fold(frame(80), |inner, _| over_ipv4(TYPE_I, &inner));
    assert_eq!(whole(ETHERNET, &nest(8)).ethernet, Ok(frame(80)));
    let too_deep = whole(ETHERNET, &nest(9)).ethernet;
    assert_eq!(too_deep, Err(NotEthernet::TooManyTunnels(8)));
}

#[test]
fn a_first_fragment_or_a_cut_by_tzsp_counts_as_uncaptured() {
    let mut inner = frame(80);
    inner[18..20].copy_from_slice(&1000_u16.to_be_bytes());
    let mut v4 = over_ipv4(TYPE_I, &inner);
    v4[20] = 0x20;
    let v6 = ipv6(44, &[&[GRE, 0, 0, 1, 0, 0, 0, 9], TYPE_I, &inner].concat());
    let tzsp = [&[1, 0, 0, 1, 41, 2, 4, 30, 1], &inner[..]].concat();
    for packet in [&v4, &v6, &ipv4(UDP, &udp(1, 37008, &tzsp))] {
        assert_eq!(whole(ETHERNET, packet).uncaptured, 1054 - 80);
    }
    v4[21] = 1;
    assert_eq!(whole(ETHERNET, &v4).ethernet, Ok(v4), "a later fragment");
}

#[test]
fn type_iii_gives_its_time_if_that_is_ieee_1588() {
    for (granularity, time) in [(2, Duration::new(77, 5)), (1, Duration::ZERO)] {
        let mut header = type_iii(0, [0, (granularity << 1) | 1]);
        header[15] = 5;
        header.extend([5 << 2, 0, 0, 0, 0, 0, 0, 77]);
        let record = whole(ETHERNET, &over_ipv4(&header, &frame(80)));
        assert_eq!(record.time, Some(time));
    }
}

#[test]
fn sflow_is_refused_unless_mrc_is_beside_it() {
    let file = |other: &[u8]| {
        let record = |port, data| {
            let packet = ipv4(UDP, &udp(1, port, data));
            Little.pcap_record([0, 0], &packet, packet.len())
        };
        let header = Little.pcap_header(MICROSECONDS, ETHERNET);
        [header, record(6343, &[0, 0, 0, 5]), record(4791, other)].concat()
    };
    let fault = read_until_fault(&file(b"other")).1.unwrap();
    assert!(matches!(fault.cause, Cause::Sflow));
    assert_eq!(read(&file(&[0xC6]))[0].ethernet, Err(NotEthernet::Sflow));
}

#[test]
fn what_the_switch_or_the_capture_cut_off_counts_as_uncaptured() {
    let mut inner = frame(80);
    inner[18..20].copy_from_slice(&1000_u16.to_be_bytes());
    let truncated = whole(ETHERNET, &over_ipv4(&type_iii(0x04, [0, 0]), &inner));
    assert_eq!(truncated.uncaptured, 1054 - 80);

    let packet = over_ipv4(TYPE_II, &frame(200));
    let record = snapped(ETHERNET, &packet, packet.len() - 104);
    assert_eq!((record.ethernet, record.uncaptured), (Ok(frame(96)), 104));
}

#[test]
fn type_iii_tells_of_bad_frames_and_bare_ip_packets() {
    assert!(whole(ETHERNET, &over_ipv4(&type_iii(0x18, [0, 0]), &frame(80))).bad_fcs);
    let record = whole(
        ETHERNET,
        &over_ipv4(&type_iii(0, [0x08, 0]), &frame(80)[14..]),
    );
    assert_eq!(record.ethernet.unwrap()[12..], frame(80)[12..]);
    assert!(!record.has_macs);
}

#[test]
fn other_gre_traffic_and_cut_tunnels_stay_as_they_are() {
    let other = over_ipv4(&[0, 0, 0x08, 0], &frame(80));
    assert_eq!(whole(ETHERNET, &other).ethernet, Ok(other));
    let packet = over_ipv6(&type_iii(0, [0, 1]), &[9; 7]);
    for length in 14..=packet.len() {
        assert_eq!(
            whole(ETHERNET, &packet[..length]).ethernet.unwrap(),
            packet[..length]
        );
    }
}
