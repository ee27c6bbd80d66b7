//! The outer header and the SRH.

use std::net::Ipv6Addr;

use mrc_wire::*;

use crate::samples::{Envelope, edited, headers, write};

const SRH: usize = 14 + 40;

#[test]
fn a_built_srh_has_one_segment_and_no_stale_bytes() {
    let mut headers = headers(Opcode::ACK, Envelope::SRH);
    let routing = headers.srv6.as_mut().unwrap().routing.as_mut().unwrap();
    (routing.srh.last_entry, routing.srh.hdr_ext_len) = (3, 8);
    let segment = routing.segment.octets();
    let mut buffer = [0xEE; 200];
    headers.builder().write(&mut buffer).unwrap();
    assert_eq!(buffer[SRH..SRH + 8], [41, 2, 4, 1, 0, 0, 0, 0]);
    assert_eq!(buffer[SRH + 8..SRH + 24], segment);
}

#[test]
fn only_routing_type_4_is_an_srh() {
    let bytes = write(Envelope::SRH, 8);
    for kind in 0..=255 {
        let bytes = edited(&bytes, "srh.routing_type", &kind.to_string());
        let expected = (kind != 4).then_some(NotMrc::RoutingType(kind));
        assert_eq!(Frame::parse(&bytes).err(), expected);
    }
}

#[test]
fn a_longer_list_is_read_and_its_tlvs_are_skipped() {
    let mut bytes = write(Envelope::SRH, 8);
    let padding_tlv = [4, 6, 0, 0, 0, 0, 0, 0];
    let more = Ipv6Addr::LOCALHOST.octets().into_iter().chain(padding_tlv);
    bytes.splice(SRH + 24..SRH + 24, more);
    let (outer_len, hdr_ext_len, last_entry) = (14 + 5, SRH + 1, SRH + 4);
    bytes[outer_len] += 24;
    (bytes[hdr_ext_len], bytes[last_entry]) = (5, 1);

    let frame = Frame::parse(&bytes).unwrap();
    let segments = frame.get("srh.segments").unwrap();
    assert_eq!(segments.to_string(), "fc00:0:200:201::,::1");
    assert_eq!(frame.icrc(), Icrc::Good);
}

#[test]
fn a_list_longer_than_its_header_is_refused() {
    let bytes = edited(&write(Envelope::SRH, 8), "srh.last_entry", "1");
    let overrun = NotMrc::SegmentList {
        last_entry: 1,
        hdr_ext_len: 2,
    };
    assert_eq!(Frame::parse(&bytes), Err(overrun));
}

#[test]
fn decapsulation_leaves_the_plain_frame() {
    for envelope in [Envelope::USID, Envelope::SRH] {
        let mut bytes = write(envelope, 7);
        bytes.drain(14..envelope.inner());
        assert_eq!(bytes, write(Envelope::IPV6, 7));
    }
}

#[test]
fn the_outer_dscp_counts_and_either_ecn_mark() {
    let sent = write(Envelope::USID, 8);
    let with = |name, value| Frame::parse(&edited(&sent, name, value)).unwrap().headers;
    assert_eq!(with("outer.dscp", "47").dscp(), Dscp::TRIMMED);
    assert_eq!(with("ipv6.dscp", "47").dscp(), Dscp::new(0));
    assert!(with("outer.ecn", "3").congestion_experienced());
    assert!(with("ipv6.ecn", "3").congestion_experienced());
    assert!(!with("outer.ecn", "2").congestion_experienced());
}
