//! The tags and headers that taps and capture cards add, and the times in them.

use std::time::Duration;

use mrc_capture::{NotEthernet, Record};

use crate::files::Order::Little;
use crate::files::*;
use crate::links::{snapped, whole};
use crate::read;

const ERF: u32 = 197;

fn tagged(tag: &[u8]) -> Vec<u8> {
    [&frame(80)[..12], tag, &frame(80)[12..]].concat()
}

fn arista(version: u16, seconds: u32, nanos: u32) -> Vec<u8> {
    let seconds = &seconds.to_be_bytes()[if version & 0x20 == 0 { 0 } else { 2 }..];
    let start = [0xD28B, 1, version].map(u16::to_be_bytes);
    [start.as_flattened(), seconds, &nanos.to_be_bytes()].concat()
}

/// The records of frames with these tags, which a collector saw at these seconds and nanoseconds.
fn collected(frames: &[([u32; 2], Vec<u8>)]) -> Vec<Record> {
    let mut file = Little.pcap_header(NANOSECONDS, ETHERNET);
    for (time, tag) in frames {
        file.extend(Little.pcap_record(*time, &tagged(tag), usize::MAX));
    }
    read(&file)
}

fn times(frames: &[([u32; 2], Vec<u8>)]) -> Vec<(u64, u32)> {
    let times = collected(frames).into_iter().map(|it| it.time.unwrap());
    times.map(|it| (it.as_secs(), it.subsec_nanos())).collect()
}

/// An ERF record, stamped at 9.25 s and padded to 8 bytes.
fn erf(kind: u8, flags: u8, wire_len: u16, rest: &[u8]) -> Vec<u8> {
    let len = (16 + rest.len()).next_multiple_of(8);
    let lengths = [len as u16, 0, wire_len].map(u16::to_be_bytes);
    let time = Little.words(&[1 << 30, 9]);
    let mut record = [&time[..], &[kind, flags], lengths.as_flattened(), rest].concat();
    record.resize(len, 0);
    record
}

#[test]
fn each_tag_is_removed_and_no_cut_in_one_panics() {
    let tags: [&[u8]; 4] = [
        &[0x92, 0, 0, 5],
        &[0x89, 0x26, 1, 2, 3, 4],
        &[0x89, 0x3F, 1, 2, 3, 4, 5, 6],
        &[0x89, 0x09, 1, 1, 0, 1, 0, 9],
    ];
    for bytes in tags.map(tagged) {
        assert_eq!(whole(ETHERNET, &bytes).ethernet, Ok(frame(80)));
        for len in 0..bytes.len() {
            assert_eq!(snapped(ETHERNET, &bytes, len).uncaptured, bytes.len() - len);
        }
    }
}

#[test]
fn mpls_and_provider_bridges_give_the_packet_or_the_frame_they_carry() {
    let labels: &[u8] = &[0x88, 0x47, 0, 1, 0, 64, 0, 2, 1, 64];
    let ip = [&frame(12), labels, &frame(80)[14..]].concat();
    assert_eq!(whole(ETHERNET, &ip).ethernet, Ok(frame(80)));
    let with_control_word = [labels, &[0; 4]].concat();
    for header in [labels, &with_control_word, &[0x88, 0xE7, 0, 0, 0, 9]] {
        for first_byte in [0x02, 0x44, 0x60] {
            let inner = [&[first_byte], &frame(80)[1..]].concat();
            let record = whole(ETHERNET, &[&[0xEE; 12], header, &inner].concat());
            assert_eq!(record.ethernet, Ok(inner));
        }
    }
}

#[test]
fn each_form_of_arista_timestamp_gives_the_time() {
    // The collector's clock has passed a multiple of 2^16 s, and the switch's has not.
    let seconds = 0x6953_0000;
    let vlan = vec![0x81, 0, 0, 5];
    for version in [0x10, 0x11, 0x20, 0x21, 0x110, 0x111, 0x120, 0x121] {
        let tag = arista(version, seconds - 1, 5);
        for tags in [[&tag[..], &vlan], [&vlan[..], &tag]] {
            let record = collected(&[([seconds, 0], tags.concat())]).remove(0);
            assert_eq!(record.time, Some(Duration::new((seconds - 1).into(), 5)));
            assert_eq!((record.ethernet, record.vlans), (Ok(frame(80)), vec![5]));
        }
    }
}

#[test]
fn frames_with_no_usable_timestamp_keep_to_the_mirrors_clock() {
    let frames = [
        ([100, 500], arista(0x10, 137, 10)),
        ([100, 600], vec![]),
        ([100, 700], arista(0x10, 0, 0)),
        ([100, 800], arista(0x10, 137, u32::MAX)),
        ([100, 900], arista(0x10, 137, 350)),
    ];
    assert_eq!(times(&frames), [10, 110, 210, 310, 350].map(|it| (137, it)));
}

#[test]
fn a_mirrors_clock_that_stands_still_leaves_the_collectors_intervals() {
    let frames = [500, 600, 900].map(|nanos| ([100, nanos], arista(0x10, 7, 5)));
    assert_eq!(times(&frames), [(7, 5), (7, 105), (7, 405)]);
}

#[test]
fn erf_gives_the_frame_without_extension_headers_padding_or_fcs() {
    let plain = frame(81);
    let with_fcs = [&plain[..], &crc32fast::hash(&plain).to_le_bytes()].concat();
    let extensions = [[0x80 | 16; 8], [17; 8]].concat();
    for kind in [2, 11, 16, 20] {
        for (more, extensions) in [(0, &[][..]), (0x80, &extensions)] {
            for inner in [&plain, &with_fcs] {
                let rest = [extensions, &[0, 0], inner].concat();
                let record = whole(ERF, &erf(kind | more, 4, inner.len() as u16, &rest));
                assert_eq!(record.ethernet.as_ref(), Ok(&plain));
                assert_eq!(record.time, Some(Duration::from_millis(9250)));
                assert_eq!((record.uncaptured, record.bad_fcs), (0, false));
            }
        }
    }
}

#[test]
fn erf_tells_of_cuts_errors_and_other_types() {
    let rest = [&[0, 0], &frame(78)[..]].concat();
    assert_eq!(whole(ERF, &erf(2, 0, 1000, &rest)).uncaptured, 922);
    assert_eq!(snapped(ERF, &erf(2, 0, 78, &rest), 60).uncaptured, 36);
    assert!(whole(ERF, &erf(2, 0x10, 78, &rest)).bad_fcs);
    let ip = whole(ERF, &erf(23, 0, 66, &frame(80)[14..]));
    assert_eq!(ip.ethernet.unwrap()[12..], frame(80)[12..]);

    let reason = |record: &[u8]| whole(ERF, record).ethernet.unwrap_err();
    assert_eq!(reason(&erf(27, 0, 8, &[0; 8])), NotEthernet::ErfType(27));
    assert_eq!(reason(&erf(0x82, 0, 8, &[0xFF; 64])), NotEthernet::Cut);
}
