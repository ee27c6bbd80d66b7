//! What is built parses back.

use mrc_wire::*;
use proptest::prelude::*;

use crate::arbitrary::{Built, built, contents};
use crate::samples::{self, Envelope};

/// The headers that went in, with what the builder must fill worked out from the frame's length.
fn completed(built: &Built) -> Headers {
    let (mut headers, envelope) = (built.headers, built.envelope);
    let len_from = |offset: usize| (built.bytes.len() - offset) as u16;
    let inner_protocol = if envelope.ipv4 { 4 } else { 41 };
    let bare_ipv4 = envelope.ipv4 && !envelope.srv6;
    headers.eth.r#type = if bare_ipv4 { 0x0800 } else { 0x86DD };
    if let Some(Srv6 { outer, routing }) = &mut headers.srv6 {
        outer.payload_len = len_from(14 + 40);
        outer.next_header = if envelope.srh { 43 } else { inner_protocol };
        if let Some(SegmentRouting { srh, .. }) = routing {
            (srh.next_header, srh.hdr_ext_len, srh.last_entry) = (inner_protocol, 2, 0);
        }
    }
    match &mut headers.ip {
        Ip::V4(ip) => {
            (ip.total_len, ip.protocol) = (len_from(envelope.inner()), 17);
            ip.checksum = ipv4_checksum(&built.bytes[envelope.inner()..envelope.udp()]);
        }
        Ip::V6(ip) => (ip.payload_len, ip.next_header) = (len_from(envelope.udp()), 17),
    }
    headers.udp.length = len_from(envelope.udp());
    if headers.bth.opcode.is_write() {
        headers.bth.set_pad([0, 3, 2, 1][built.payload.len() % 4]);
    }
    headers
}

fn ipv4_checksum(header: &[u8]) -> u16 {
    let words = (0..20).step_by(2).filter(|&at| at != 10);
    !words.fold(0u16, |sum, at| {
        let (sum, carry) = sum.overflowing_add(u16::from_be_bytes([header[at], header[at + 1]]));
        sum + u16::from(carry)
    })
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn every_opcode_in_every_envelope_parses_back(contents in contents()) {
        prop_assert_eq!(contents.in_every_form().count(), 12 * 6);
        for built in contents.in_every_form() {
            let frame = Frame::parse(&built.bytes)?;
            prop_assert_eq!(frame.headers, completed(&built));
            prop_assert_eq!(frame.payload(), Some(&built.payload[..]));
            prop_assert_eq!(frame.icrc(), Icrc::Good);
            prop_assert!(frame.ipv4_checksum_ok());
        }
    }

    #[test]
    fn a_used_buffer_gets_the_same_bytes_and_the_parsers_layout(built in built()) {
        let builder = built.headers.builder().payload(&built.payload);
        let mut buffer = [0xEE; 600];
        let layout = builder.write(&mut buffer)?;
        prop_assert_eq!(&buffer[..builder.frame_len()], &built.bytes[..]);
        prop_assert_eq!(layout, Frame::parse(&built.bytes)?.layout());
    }

    #[test]
    fn bytes_after_the_ip_packet_are_ignored(built in built(), trailer in any::<[u8; 9]>()) {
        let padded = [&built.bytes[..], &trailer].concat();
        let (plain, padded) = (Frame::parse(&built.bytes)?, Frame::parse(&padded)?);
        prop_assert_eq!(plain.first_difference(&padded), None);
        prop_assert_eq!(padded.icrc(), Icrc::Good);
    }
}

#[test]
fn a_frame_that_does_not_fit_is_refused() {
    for (envelope, longest) in [(Envelope::IPV4, 65_468), (Envelope::SRH, 65_424)] {
        let headers = samples::headers(Opcode::WRITE_ONLY, envelope);
        let build = |len| headers.builder().payload(&vec![0; len]).to_vec();
        let frame = build(longest).unwrap();
        assert_eq!(Frame::parse(&frame).unwrap().icrc(), Icrc::Good);
        let too_long = BuildError::TooLong(frame.len() + 4);
        assert_eq!(build(longest + 1), Err(too_long));
    }
    let ack = samples::headers(Opcode::ACK, Envelope::IPV4);
    let (needed, available) = (62, 61);
    let no_room = BuildError::NoRoom { needed, available };
    assert_eq!(ack.builder().write(&mut [0; 61]), Err(no_room));
}

#[test]
fn a_trim_nack_may_borrow_a_udp_length() {
    let nack = samples::headers(Opcode::NACK, Envelope::IPV6);
    let bytes = nack.builder().udp_length(4140).to_vec().unwrap();
    let frame = Frame::parse(&bytes).unwrap();
    assert_eq!((frame.headers.udp.length, frame.udp_bytes()), (4140, 44));
    assert_eq!(frame.icrc(), Icrc::Good);
}
