//! Building and decoding.

use mrc_dv_core::frame::{build, decode};
use mrc_wire::{Frame, Icrc, Opcode, Value};

#[test]
fn each_opcode_in_each_envelope_is_built_again_from_its_fields() {
    for opcode in Opcode::ALL {
        for envelope in ["ipv4.ttl", "ipv6.hop_limit", "outer.hop_limit", "srh.tag"] {
            let bytes = build(&record!(opcode.name().unwrap()).with(envelope, 9_u8)).unwrap();
            let frame = Frame::parse(&bytes).unwrap();
            assert!(frame.icrc() == Icrc::Good && frame.ipv4_checksum_ok());
            assert_eq!(frame.get(envelope), Some(Value::Unsigned(9)));
            assert_eq!(build(&decode(&bytes).unwrap()).unwrap(), bytes);
        }
    }
}

#[test]
fn a_field_is_given_as_bits_or_as_text_and_comes_back_as_bits() {
    let fields = |offset: mrc_dv_core::Value, address: mrc_dv_core::Value| {
        let sack = record!("sack").with("seth.ack_psn_offset", offset);
        build(&sack.with("ipv6.dst", address)).unwrap()
    };
    let bytes = fields("-2".into(), "::5".into());
    assert_eq!(bytes, fields(0xFFFE_u16.into(), 5_u8.into()));
    assert_eq!(
        decode(&bytes).unwrap().number("seth.ack_psn_offset"),
        Ok(0xFFFE)
    );
}

#[test]
fn a_stub_keeps_its_udp_length_and_has_its_ip_length_mended() {
    let write = record!("WRITE_ONLY", trim_to = 28_u8).with("payload.len", 256_u16);
    let stub = decode(&build(&write).unwrap()).unwrap();
    assert_eq!(stub.number("udp.length"), Ok(300));
    assert_eq!(stub.number("ipv6.payload_len"), Ok(28));
    assert_eq!(stub.number("icrc_ok"), Ok(0));
}

#[test]
fn no_bytes_and_no_field_can_cause_a_panic() {
    let mut rng = fastrand::Rng::with_seed(1);
    let fields = mrc_wire::Field::all();
    let mut built = 0;
    for _ in 0..5000 {
        let mut record = record!(rng.choice(Opcode::ALL).unwrap().name().unwrap());
        let name = rng.choice(fields).unwrap().name();
        record.set(name, rng.u128(..) >> rng.u32(..128));
        if rng.bool() {
            record.set("trim_to", rng.u8(..80));
        }
        if let Ok(bytes) = build(&record) {
            built += 1;
            _ = decode(&bytes).map(|fields| build(&fields));
        }
    }
    assert!(built > 200);
}
