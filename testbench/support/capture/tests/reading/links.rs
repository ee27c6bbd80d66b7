//! Link types, tags, the FCS and snap lengths.

use mrc_capture::{NotEthernet, Record};

use crate::files::Order::Little;
use crate::files::*;
use crate::read;

pub fn snapped(link: u32, bytes: &[u8], snap: usize) -> Record {
    let record = Little.pcap_record([0, 0], bytes, snap);
    read(&[Little.pcap_header(MICROSECONDS, link), record].concat()).remove(0)
}

pub fn whole(link: u32, bytes: &[u8]) -> Record {
    snapped(link, bytes, bytes.len())
}

#[test]
fn vlan_and_qinq_tags_are_removed_and_listed() {
    let plain = frame(80);
    let cases: [(&[u8], &[u16]); 3] = [
        (&[0x81, 0, 0xE0, 5], &[5]),
        (&[0x88, 0xA8, 1, 0, 0x81, 0, 0, 5], &[256, 5]),
        (&[0x91, 0, 0, 9, 0x81, 0, 0, 5], &[9, 5]),
    ];
    for (tags, ids) in cases {
        let record = whole(ETHERNET, &[&plain[..12], tags, &plain[12..]].concat());
        assert_eq!(record.ethernet.as_ref(), Ok(&plain));
        assert_eq!(record.vlans, ids);
    }
}

#[test]
fn an_undeclared_fcs_is_removed_if_it_is_right() {
    let fcs = crc32fast::hash(&frame(80)).to_le_bytes();
    let record = whole(ETHERNET, &[&frame(80)[..], &fcs].concat());
    assert_eq!(record.ethernet, Ok(frame(80)));
    assert_eq!(whole(ETHERNET, &frame(84)).ethernet, Ok(frame(84)));
}

#[test]
fn a_declared_fcs_is_removed_whatever_it_holds() {
    let link = ETHERNET | (1 << 26) | (2 << 28);
    assert_eq!(whole(link, &frame(84)).ethernet, Ok(frame(80)));
    let half_an_fcs = snapped(link, &frame(84), 82);
    assert_eq!(half_an_fcs.ethernet, Ok(frame(80)));
    assert_eq!(half_an_fcs.uncaptured, 0);

    let file = [
        Little.section(),
        Little.interface(ETHERNET, 0, &[(13, &[4])]),
        Little.interface(ETHERNET, 0, &[(13, &[32])]),
        Little.interface(ETHERNET, 0, &[]),
        Little.packet(0, 0, &frame(84), &[]),
        Little.packet(1, 0, &frame(84), &[]),
        Little.packet(2, 0, &frame(84), &[(2, &Little.words(&[4 << 5]))]),
    ];
    let frames = read(&file.concat()).into_iter().map(|it| it.ethernet);
    assert_eq!(frames.collect::<Vec<_>>(), vec![Ok(frame(80)); 3]);
}

#[test]
fn a_wrong_declared_fcs_or_a_flag_marks_a_frame_as_damaged() {
    let link = ETHERNET | (1 << 26) | (2 << 28);
    let fcs = crc32fast::hash(&frame(80)).to_le_bytes();
    assert!(!whole(link, &[&frame(80)[..], &fcs].concat()).bad_fcs);
    assert!(!snapped(link, &frame(84), 82).bad_fcs);
    assert!(whole(link, &frame(84)).bad_fcs);

    let mut writer = mrc_capture::Writer::new(Vec::new()).unwrap();
    let (port, time, note) = (
        writer.add_interface("port").unwrap(),
        Default::default(),
        Default::default(),
    );
    writer.write(port, time, &frame(80), note).unwrap();
    writer.write_damaged(port, time, &frame(80), note).unwrap();
    let flags: Vec<_> = read(&writer.into_inner())
        .iter()
        .map(|it| it.bad_fcs)
        .collect();
    assert_eq!(flags, [false, true]);
}

#[test]
fn cooked_and_raw_packets_become_ethernet_with_no_addresses() {
    let sll = [&[0xEE; 14][..], &[0x86, 0xDD]].concat();
    let sll2 = [&[0x86, 0xDD][..], &[0xEE; 18]].concat();
    let mut expected = frame(80);
    expected[..12].fill(0);
    let raw = [(101, vec![]), (229, vec![]), (0, vec![30, 0, 0, 0])];
    for (link, header) in [(113, sll), (276, sll2)].into_iter().chain(raw) {
        let record = whole(link, &[&header, &expected[14..]].concat());
        assert_eq!(record.ethernet.as_ref(), Ok(&expected), "link type {link}");
        assert!(!record.has_macs);
    }
    for link in [101, 228] {
        let ethernet = whole(link, &[0x45, 7]).ethernet.unwrap();
        assert_eq!(ethernet[12..], [0x08, 0x00, 0x45, 7]);
    }
}

#[test]
fn a_frame_with_no_ethernet_form_says_why() {
    let reason = |link, bytes: &[u8]| whole(link, bytes).ethernet.unwrap_err();
    assert_eq!(reason(105, &frame(80)), NotEthernet::LinkType(105));
    assert_eq!(reason(ETHERNET, &frame(13)), NotEthernet::Cut);
    assert_eq!(reason(101, &[0x50]), NotEthernet::IpVersion(5));
}

#[test]
fn a_short_snap_length_is_counted() {
    let record = snapped(ETHERNET, &frame(200), 96);
    assert_eq!((record.ethernet, record.uncaptured), (Ok(frame(96)), 104));
}
