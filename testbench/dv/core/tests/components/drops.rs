//! A partner says why it dropped each frame.

use mrc_dv_core::{Component, Record, Value, frame};

use crate::{open, pull_all, report_text};

fn partner(settings: Record) -> Component {
    let mut nic = open(
        settings
            .with("ipv6", "2001:db8::2")
            .with("mac", "02:00:00:00:00:02"),
    );
    let connect = record!("connect", qpn = 256_u32, peer_qpn = 17_u8, pmtu = 1024_u32);
    (nic.push(
        &connect
            .with("peer_ip", "2001:db8::1")
            .with("mpr_dest", 1_u8),
    ))
    .unwrap();
    let region = record!("register", address = 4096_u32, length = 64_u8, key = 5_u8);
    nic.push(&region.with("remote_write", true)).unwrap();
    nic
}

/// A frame that the partner would take, but for one field.
fn frame_with(kind: &str, name: &str, value: Value) -> Vec<u8> {
    let mut fields = Record::new(kind)
        .with("eth.dst", "02:00:00:00:00:02")
        .with("ipv6.src", "2001:db8::1")
        .with("ipv6.dst", "2001:db8::2")
        .with("udp.dport", 4791_u16)
        .with("bth.pkey", 0xFFFF_u16)
        .with("bth.dqp", 256_u32);
    if kind == "WRITE_ONLY" {
        fields = fields.with("reth.va", 4096_u32).with("reth.rkey", 5_u8);
        fields = fields.with("reth.dmalen", 8_u8).with("payload.len", 8_u8);
    }
    frame::build(&fields.with(name, value)).unwrap()
}

fn send(nic: &mut Component, data: Vec<u8>, time_ns: u32) -> Vec<Record> {
    (nic.push(&record!("sent", time_ns = time_ns, data = data))).unwrap();
    (nic.push(&record!("advance", time_ns = time_ns + 1000))).unwrap();
    pull_all(nic)
}

#[test]
fn each_drop_names_its_field_with_what_was_seen_and_what_was_wanted() {
    let write = |name, value: Value| frame_with("WRITE_ONLY", name, value);
    let frames = [
        write("udp.dport", 4792_u16.into()),
        write("ipv6.dst", "2001:db8::3".into()),
        write("ipv6.src", "2001:db8::4".into()),
        write("bth.dqp", 257_u16.into()),
        write("bth.dqp", 17_u16.into()),
        write("bth.pkey", 0x8001_u16.into()),
        write("bth.psn", 500_u16.into()),
        write("bth.tver", 1_u8.into()),
        write("udp.length", 99_u8.into()),
        write("icrc_ok", false.into()),
        write("eth.type", 0x0806_u16.into()),
        write("reth.rkey", 6_u8.into()),
        write("reth.va", 4156_u16.into()),
        write("reth.dmalen", 12_u8.into()),
        frame_with("ACK", "bth.psn", 900_u16.into()),
        frame_with("ACK", "bth.pkey", 0x8001_u16.into()),
        frame_with("SACK", "seth.cack_psn", 0x40_0000_u32.into()),
    ];
    let explain = |data| {
        let pulled = send(&mut partner(record!("partner", drops = true)), data, 0);
        let dropped = Vec::from_iter(pulled.iter().filter(|it| it.kind() == "dropped"));
        assert_eq!(dropped.len(), 1, "{pulled:?}");
        let text = |name| dropped[0].text(name).unwrap();
        format!("{}: {}", text("reason"), text("text"))
    };
    insta::assert_snapshot!(frames.map(explain).join("\n"));
}

#[test]
fn drops_are_pulled_only_if_asked_for_and_always_reported() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("partner.pcapng");
    let mut nic = partner(record!("partner", capture = path.to_str().unwrap()));
    let stray = frame_with("WRITE_ONLY", "udp.dport", 4792_u16.into());
    assert_eq!(send(&mut nic, stray.clone(), 100), []);
    assert_eq!(nic.report().unwrap().number("dropped"), Ok(1));
    // Its verdict comes while a register is being written, and must not be lost.
    (nic.push(&record!("sent", time_ns = 2000_u32, data = stray))).unwrap();
    (nic.push(&record!(
        "register",
        address = 0_u8,
        length = 8_u8,
        key = 9_u8
    )))
    .unwrap();
    let replies = send(
        &mut nic,
        frame_with("WRITE_ONLY", "eth.dst", 3_u8.into()),
        3000,
    );
    assert!(replies.iter().any(|it| it.kind() == "memory_write"));

    let report = nic.report().unwrap();
    let numbers = ["passed", "dropped", "rx_not_ours", "request_in_order"];
    assert_eq!(numbers.map(|it| report.number(it).unwrap()), [0, 2, 2, 1]);
    insta::assert_snapshot!(report_text(&nic));
    let injected = replies.iter().filter(|it| it.kind() == "inject").count();
    let captured = mrc_capture::Reader::open(&path).unwrap();
    assert_eq!(captured.count(), 3 + injected);
}
