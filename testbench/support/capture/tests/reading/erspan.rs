//! Frames that a switch mirrored through a tunnel.

use crate::files::*;
use crate::links::{snapped, whole};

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

fn over_ipv4(tunnel: &[u8], inner: &[u8]) -> Vec<u8> {
    let [high, low] = ((20 + tunnel.len() + inner.len()) as u16).to_be_bytes();
    let ip = [0x08, 0, 0x45, 0, high, low, 0, 0, 0x40, 0, 64, 47];
    [&[0xEE; 12][..], &ip, &[1; 10], tunnel, inner].concat()
}

fn over_ipv6(tunnel: &[u8], inner: &[u8]) -> Vec<u8> {
    let [high, low] = ((tunnel.len() + inner.len()) as u16).to_be_bytes();
    let ip = [0x86, 0xDD, 0x60, 0, 0, 0, high, low, 47, 64];
    [&[0xEE; 12][..], &ip, &[1; 32], tunnel, inner].concat()
}

#[test]
fn each_type_gives_the_mirrored_frame_over_either_ip() {
    let with_platform_header = [type_iii(0, [0, 1]), vec![9; 8]].concat();
    let plain = frame(80);
    let tagged = [&plain[..12], &[0x81, 0, 0, 5], &plain[12..]].concat();
    let with_fcs = [&plain[..], &crc32fast::hash(&plain).to_le_bytes()].concat();
    for tunnel in [TYPE_I, TYPE_II, &type_iii(0, [0, 0]), &with_platform_header] {
        for wrap in [over_ipv4, over_ipv6] {
            for inner in [&plain, &tagged, &with_fcs] {
                let record = whole(ETHERNET, &wrap(tunnel, inner));
                assert_eq!(record.ethernet.as_ref(), Ok(&plain));
                assert_eq!((record.uncaptured, record.bad_fcs), (0, false));
            }
        }
    }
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
