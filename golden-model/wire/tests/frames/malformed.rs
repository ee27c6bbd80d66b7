//! Frames that are cut, damaged or not MRC.

use mrc_wire::*;
use proptest::collection::vec;
use proptest::prelude::*;

use crate::arbitrary::built;
use crate::samples::{Envelope, edited, write};

/// Calls all that reads a frame, and checks that nothing lies beyond its end.
fn read_everything(bytes: &[u8]) {
    let Ok(whole) = Frame::parse(bytes) else {
        return;
    };
    for frame in [whole, whole.into_trimmed()] {
        let layout = frame.layout();
        let mut parts = Part::ALL.iter().filter_map(|&part| layout.range(part));
        assert!(parts.all(|part| part.start <= part.end && part.end <= layout.end()));
        assert!(layout.end() <= bytes.len());
        assert!(frame.fields().any(|(field, _)| field.name() == "bth.psn"));
        assert!(frame.to_string().contains("qp="));
        assert!(frame.payload().is_none() || frame.icrc() != Icrc::Absent);

        let mut mended = bytes.to_vec();
        layout.refresh_ipv4_checksum(&mut mended);
        layout.refresh_icrc(&mut mended);
        assert!(Frame::parse(&mended).unwrap().ipv4_checksum_ok());
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 10_000, ..crate::seeded() })]

    #[test]
    fn no_bytes_cause_a_panic(bytes in vec(any::<u8>(), 0..200)) {
        read_everything(&bytes);
    }

    /// Random bytes seldom pass the EtherType, so this starts from frames that do.
    #[test]
    fn no_damage_causes_a_panic(
        built in built(),
        damage in vec((0..180_usize, any::<u8>()), 0..8),
        len in 0..500_usize,
    ) {
        let mut bytes = built.bytes;
        for (at, byte) in damage {
            let at = at % bytes.len();
            bytes[at] = byte;
        }
        bytes.truncate(len);
        read_everything(&bytes);
    }
}

#[test]
fn a_frame_cut_at_any_byte_parses_once_its_bth_is_whole() {
    for envelope in Envelope::ALL {
        let bytes = write(envelope, 9);
        let (bth_end, reth_end) = (envelope.udp() + 20, envelope.udp() + 40);
        for len in 0..bytes.len() {
            let parsed = Frame::parse(&bytes[..len]);
            if len < bth_end {
                assert!(matches!(parsed, Err(NotMrc::Cut(_))), "{len}: {parsed:?}");
                continue;
            }
            let frame = parsed.unwrap();
            assert_eq!((frame.icrc(), frame.payload()), (Icrc::Absent, None));
            let is_cut = matches!(frame.headers.transport, Transport::Cut { .. });
            assert_eq!(is_cut, len < reth_end);
        }
    }
}

#[test]
fn no_inner_ip_length_causes_a_panic() {
    for envelope in Envelope::ALL {
        let bytes = write(envelope, 9);
        let name = ["ipv6.payload_len", "ipv4.total_len"][usize::from(envelope.ipv4)];
        for len in (0..200).chain([65_535]) {
            read_everything(&edited(&bytes, name, &len.to_string()));
        }
    }
}

#[test]
fn the_end_of_a_trimmed_packet_is_not_an_icrc() {
    let whole = write(Envelope::IPV6, 256);
    let stub = edited(&whole[..14 + 40 + 64], "ipv6.payload_len", "64");
    let frame = Frame::parse(&stub).unwrap().into_trimmed();
    assert_eq!((frame.icrc(), frame.payload()), (Icrc::Absent, None));
    let uncut = Frame::parse(&whole).unwrap().into_trimmed();
    assert_eq!((uncut.icrc(), uncut.payload()), (Icrc::Good, None));
}

#[test]
fn other_traffic_is_refused_with_the_reason() {
    let (v4, v6) = (write(Envelope::IPV4, 8), write(Envelope::SRH, 8));
    let cases = [
        (&v4, "eth.type", "0x0806", NotMrc::EtherType(0x0806)),
        (&v4, "ipv4.version", "6", NotMrc::IpVersion(Part::Ipv4, 6)),
        (&v4, "ipv4.ihl", "6", NotMrc::Ipv4HeaderLength(6)),
        (&v4, "ipv4.flags", "1", NotMrc::Fragment),
        (&v4, "ipv4.frag_offset", "1", NotMrc::Fragment),
        (&v4, "ipv4.protocol", "6", NotMrc::Protocol(Part::Ipv4, 6)),
        (&v4, "udp.dport", "53", NotMrc::Port(53)),
        (&v6, "outer.version", "4", NotMrc::IpVersion(Part::Outer, 4)),
        (&v6, "srh.next_header", "6", NotMrc::Protocol(Part::Srh, 6)),
        (
            &v6,
            "ipv6.next_header",
            "6",
            NotMrc::Protocol(Part::Ipv6, 6),
        ),
    ];
    for (bytes, name, value, reason) in cases {
        let bytes = edited(bytes, name, value);
        let parsed = Frame::parse_if(&bytes, |port| port == ROCE_PORT);
        assert_eq!(parsed, Err(reason));
    }
}
