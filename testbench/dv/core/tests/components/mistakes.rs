//! A bench's mistakes get a message that names the cause, and lose nothing.

use mrc_dv_core::{Component, Error, Record, frame};

use crate::vectors::try_vectors;
use crate::{open, passed};

fn message<T>(result: Result<T, Error>) -> String {
    match result {
        Err(Error::Usage(message)) => message,
        _ => panic!("it was not refused"),
    }
}

#[test]
fn each_mistake_is_explained() {
    let opening = |settings: Record| message(Component::open(&settings));
    let pushing = |kind: &str, record: Record| message(open(record!(kind)).push(&record));
    let profile = |text: &str| message(try_vectors("trim", &format!("format = 1\n{text}")));
    let messages = [
        opening(record!("reorder-buffer")),
        opening(record!("vectors", seeds = 1_u8)),
        opening(record!("vectors", select = "trimm")),
        opening(record!("vectors", profile = 1_u8)),
        opening(record!("partner", config = "fpga")),
        opening(record!("partner", ipv4 = "2001:db8::1")),
        opening(record!("sprayer", role = "predictor", planes = 3_u8)),
        opening(record!("reorder_buffer", mpr = 0_u8)),
        pushing("reorder_buffer", record!("paket")),
        pushing("reorder_buffer", record!("packet", pns = 1_u8)),
        pushing("reorder_buffer", record!("packet", psn = 1_u32 << 24)),
        pushing("sprayer", record!("port_up", plane = 1_u8)),
        pushing("srv6_insert", record!("packet", data = vec![0; 9])),
        pushing("vectors", record!("done", time_ns = 0_u8)),
        pushing("checker", record!("connect")),
        pushing("partner", record!("connect", qpn = 3_u8)),
        pushing(
            "partner",
            record!("connect", qpn = 256_u16, pmtu = 1500_u16),
        ),
        message(open(record!("sprayer")).pull()),
        opening(record!("network", scenario = "incats")),
        opening(record!("network", scenario = "incast", nic = 2_u8)),
        opening(record!("network", nic = 2_u8)),
        opening(record!("network", config = "fpga")),
        opening(record!("network", set = "network.rate=1Gbps,2Gbps")),
        opening(record!("network", set = "network.rates=1Gbps")),
        message(frame::build(&record!("ACKK"))),
        message(frame::build(&record!("ACK").with("bth.pns", 1_u8))),
        message(frame::build(&record!("ACK").with("reth.va", 1_u8))),
        message(frame::build(&record!("ACK").with("bth.rtx", 2_u8))),
        profile("planes = 0"),
        profile("response_time = '2s'"),
        profile("capabilities = ['timestamp']"),
        profile("[[waiver]]\nrule = 'SACK-99'\nreason = ''"),
    ];
    insta::assert_snapshot!(messages.join("\n"));
}

#[test]
fn steps_keep_their_order_and_time_its_direction() {
    let mut vectors = open(record!("vectors", select = "trim"));
    vectors.pull().unwrap();
    assert!(message(vectors.pull()).contains("push `done`"));
    assert!(message(vectors.push(&record!("path"))).contains("`set_up`"));
    vectors.push(&record!("done", time_ns = 9_u8)).unwrap();
    assert_eq!(vectors.pull().unwrap().unwrap().kind(), "set_up");
    assert!(message(vectors.push(&record!("done", time_ns = 8_u8))).contains("was at 9 ns"));
    (vectors.push(&record!("path", plane = 0_u8, udp_sport = 1_u8))).unwrap();
    assert!(message(vectors.push(&record!("done", time_ns = 9_u8))).contains("all or none"));

    let mut partner = open(record!("partner"));
    partner.push(&record!("advance", time_ns = 0_u8)).unwrap();
    assert!(message(partner.push(&record!("advance", time_ns = u64::MAX))).contains("leaps"));
}

#[test]
fn a_refused_record_changes_nothing() {
    let mut buffer = open(record!("reorder_buffer"));
    message(buffer.push(&record!("packet", psn = 0_u8, lats = true)));
    buffer.push(&record!("packet", psn = 0_u8)).unwrap();
    message(buffer.push(&record!("arrival", verdict = "duplicate", cack = 0_u8)));
    (buffer.push(&record!("arrival", verdict = "accepted"))).unwrap();
    assert!(passed(&buffer));
}
