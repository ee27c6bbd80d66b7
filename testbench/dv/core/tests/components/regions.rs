//! Which of a partner's regions its QPs can reach.

use mrc_dv_core::{Component, Record};

use crate::{open, pull_all};

fn connect(qpn: u32, peer_ip: &str) -> Record {
    record!("connect", qpn = qpn, peer_qpn = 9_u8, peer_ip = peer_ip)
}

fn register(key: u32) -> Record {
    record!("register", address = key, length = 100_u8, key = key)
}

/// Whether a partner that has taken `records` sends from the region of `key` on QP `qpn`.
fn sends(records: &[Record], qpn: u32, key: u32) -> bool {
    let mut partner: Component = open(record!("partner", config = "fpga100"));
    let write = record!(
        "post_write",
        time_ns = 0_u8,
        qpn = qpn,
        wr_id = 1_u8,
        length = 100_u8,
        local_address = key,
        lkey = key,
        remote_address = 0_u8,
        rkey = 1_u8
    );
    for record in records
        .iter()
        .chain([&write, &record!("advance", time_ns = 2000_u32)])
    {
        partner.push(record).unwrap();
    }
    pull_all(&mut partner)
        .iter()
        .any(|it| it.kind() == "inject")
}

#[test]
fn keys_with_the_same_low_bits_each_keep_their_region() {
    let mut records = vec![
        connect(256, "2001:db8::1"),
        register(0x1000),
        register(0x2000),
    ];
    assert!(sends(&records, 256, 0x1000) && sends(&records, 256, 0x2000));
    records.push(record!("deregister", key = 0x2000_u32));
    assert!(sends(&records, 256, 0x1000) && !sends(&records, 256, 0x2000));
}

#[test]
fn each_peer_has_its_own_domain_unless_one_is_named() {
    let records = [
        register(1),
        connect(256, "2001:db8::1"),
        connect(257, "2001:db8::2"),
        register(2),
        connect(258, "2001:db8::1"),
        connect(259, "2001:db8::3").with("domain", 0_u8),
        connect(260, "2001:db8::1").with("domain", 5_u8),
        register(3).with("domain", 5_u8),
    ];
    let reached = |qpn| Vec::from_iter((1..=3).filter(|&key| sends(&records, qpn, key)));
    assert_eq!(
        [256, 257, 258, 259, 260].map(reached),
        [[1], [2], [1], [1], [3]]
    );
}
