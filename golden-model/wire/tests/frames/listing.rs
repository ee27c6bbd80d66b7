//! Snapshots of decoded frames.

use std::fmt::Write;

use mrc_wire::*;

use crate::samples::{Envelope, edited, headers, write};

/// The summary, then the bytes and fields of each part that is `shown`.
fn listing(bytes: &[u8], shown: impl Fn(Part) -> bool) -> String {
    let frame = Frame::parse(bytes).unwrap();
    let fields: Vec<_> = frame.fields().filter(|(it, _)| shown(it.part())).collect();
    let mut text = format!("{frame}\n");
    for part in fields.chunk_by(|(a, _), (b, _)| a.part() == b.part()) {
        let range = frame.layout().range(part[0].0.part()).unwrap();
        let start = range.start;
        writeln!(text, "  at {start}: {}", hex::encode(&bytes[range])).unwrap();
        for (field, value) in part {
            writeln!(text, "    {field} = {value}").unwrap();
        }
    }
    text
}

fn frame_of(opcode: Opcode) -> Vec<u8> {
    let payload: &[u8] = if opcode.is_write() { b"hello" } else { b"" };
    let headers = headers(opcode, Envelope::IPV4);
    headers.builder().payload(payload).to_vec().unwrap()
}

#[test]
fn each_opcode() {
    let show = |&opcode| listing(&frame_of(opcode), |part| part > Part::Bth);
    insta::assert_snapshot!(Opcode::ALL.iter().map(show).collect::<String>());
}

#[test]
fn envelopes() {
    let show = |envelope| listing(&write(envelope, 0), |part| part <= Part::Bth);
    insta::assert_snapshot!([Envelope::IPV4, Envelope::SRH].map(show).concat());
}

#[test]
fn summaries_show_flags_and_what_is_left_of_odd_frames() {
    let write = frame_of(Opcode::WRITE_ONLY);
    let sack = edited(&frame_of(Opcode::SACK), "seth.cack_psn", "0xffffff");
    let sack = edited(&sack, "seth.ack_psn_offset", "3");
    let frames = [
        edited(&edited(&write, "bth.ackreq", "1"), "bth.rtx", "1"),
        write[..58].to_vec(),
        edited(&write, "bth.opcode", "0x0a"),
        edited(&edited(&sack, "seth.pr", "0"), "seth.m", "1"),
        edited(&edited(&sack, "seth.pr", "1"), "seth.m", "2"),
        edited(&frame_of(Opcode::NACK), "neth.nack_reason", "1"),
        edited(&frame_of(Opcode::ACK), "aeth.syndrome", "0x62"),
        edited(&frame_of(Opcode::ENDPOINT_REQUEST), "erth.op", "1"),
    ];
    insta::assert_snapshot!(frames.map(|it| listing(&it, |_| false)).concat(), @"
    WRITE_ONLY qp=7 psn=41 msn=3856 len=5 ackreq rtx
    WRITE_ONLY qp=7 psn=41
    0x0a qp=7 psn=41
    SACK qp=7 cack=16777215 ack=2 skip-once
    SACK qp=7 cack=16777215 probe=3 always-skip
    NACK qp=7 psn=1710876 reason=TRIMMED
    ACK qp=7 psn=41 msn=921360 syndrome=NAK_REMOTE_ACCESS
    ENDPOINT_REQUEST qp=7 id=41 ev-probe
    ");
}
