//! The iCRC, against a second one that works a bit at a time.

use mrc_wire::*;
use proptest::prelude::*;

use crate::arbitrary::contents;
use crate::samples::{Envelope, edited, write};

/// Whether the iCRC reads this bit as a one. Bit 0 is the first of the inner IP header.
fn is_variant(bit: usize, envelope: Envelope) -> bool {
    let udp = (envelope.udp() - envelope.inner()) * 8;
    match bit.checked_sub(udp) {
        // Type of service, TTL and checksum.
        None if envelope.ipv4 => matches!(bit, 8..16 | 64..72 | 80..96),
        // Traffic class, flow label and hop limit.
        None => matches!(bit, 4..32 | 56..64),
        // The UDP checksum, and the fifth byte of the BTH.
        Some(bit) => matches!(bit, 48..64 | 96..104),
    }
}

/// The last four bytes that `frame` should have.
fn bitwise_icrc(frame: &[u8], envelope: Envelope) -> [u8; 4] {
    let covered = &frame[envelope.inner()..frame.len() - 4];
    let bits = covered.iter().enumerate().flat_map(|(at, byte)| {
        (0..8).map(move |shift| byte >> shift & 1 == 1 || is_variant(at * 8 + 7 - shift, envelope))
    });
    let register = [true; 64].into_iter().chain(bits).fold(!0u32, |crc, bit| {
        let feedback = (crc & 1 == 1) != bit;
        (crc >> 1) ^ if feedback { 0xEDB8_8320 } else { 0 }
    });
    (!register).to_le_bytes()
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn icrc_equals_a_bitwise_reference(contents in contents()) {
        for built in contents.in_every_form() {
            prop_assert!(built.bytes.ends_with(&bitwise_icrc(&built.bytes, built.envelope)));
        }
    }
}

#[test]
fn icrc_follows_the_pad_at_each_length_across_two_beats() {
    for envelope in Envelope::ALL {
        for len in 0..=260_usize {
            let bytes = write(envelope, len);
            let payload = envelope.udp() + 8 + 12 + 4 + 16;
            let icrc = payload + len.next_multiple_of(4);
            assert!(bytes[payload + len..icrc].iter().all(|&pad| pad == 0));
            assert_eq!(bytes[icrc..], bitwise_icrc(&bytes, envelope));
            let frame = Frame::parse(&bytes).unwrap();
            assert_eq!(frame.payload().map(<[u8]>::len), Some(len));
            assert_eq!(frame.icrc(), Icrc::Good);
        }
    }
}

#[test]
fn icrc_survives_what_switches_rewrite() {
    for envelope in Envelope::ALL {
        let mut changes = match envelope.ipv4 {
            true => vec![("ipv4.ttl", "1"), ("ipv4.ecn", "3"), ("ipv4.dscp", "63")],
            false => vec![
                ("ipv6.hop_limit", "1"),
                ("ipv6.ecn", "3"),
                ("ipv6.dscp", "63"),
                ("ipv6.flow_label", "0xfffff"),
            ],
        };
        if envelope.srv6 {
            changes.extend([("outer.dst", "fc00::"), ("outer.hop_limit", "1")]);
        }
        let sent = write(envelope, 5);
        for (name, value) in changes {
            let arrived = edited(&sent, name, value);
            assert_ne!(arrived, sent);
            assert_eq!(Frame::parse(&arrived).unwrap().icrc(), Icrc::Good, "{name}");
        }
    }
}

#[test]
fn icrc_catches_a_flip_of_any_invariant_bit_and_of_no_other() {
    for envelope in Envelope::ALL {
        let sent = write(envelope, 5);
        for bit in 0..(sent.len() - envelope.inner()) * 8 {
            let mut arrived = sent.clone();
            arrived[envelope.inner() + bit / 8] ^= 0x80 >> (bit % 8);
            let good = Frame::parse(&arrived).is_ok_and(|frame| frame.icrc() == Icrc::Good);
            assert_eq!(good, is_variant(bit, envelope), "bit {bit}, {envelope:?}");
        }
    }
}

#[test]
fn a_bad_icrc_gives_both_values() {
    let good = write(Envelope::IPV6, 8);
    let computed = u32::from_le_bytes(bitwise_icrc(&good, Envelope::IPV6));
    let bad = edited(&good, "icrc.value", "9");
    let verdict = Frame::parse(&bad).unwrap().icrc();
    assert_eq!(verdict, Icrc::Bad { sent: 9, computed });
}
