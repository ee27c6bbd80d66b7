//! `mrc cosim --replay`, run as a user runs it.

use std::io::{Seek, Write};
use std::process::{Command, Output};
use std::time::Duration;

use mrc_capture::{Note, Writer};
use mrc_wire::*;
use serde_json::{Value as Json, json};

fn ack(host: u8, psn: u32) -> Vec<u8> {
    let headers = Headers {
        eth: Eth::default(),
        srv6: None,
        ip: Ip::new([192, 0, 2, 1].into(), [192, 0, 2, host].into()).unwrap(),
        udp: Udp::new(0xC000, ALTERNATE_PORT),
        bth: Bth::new(Opcode::ACK, Qpn::new(7), Psn::new(psn)),
        transport: Transport::Ack(Aeth::new(Syndrome::ACK, 1)),
    };
    headers.builder().to_vec().unwrap()
}

fn pcapng(frames: &[Vec<u8>]) -> Vec<u8> {
    let mut writer = Writer::new(Vec::new()).unwrap();
    let port = writer.add_interface("tap").unwrap();
    for frame in frames {
        writer
            .write(port, Duration::ZERO, frame, Note::default())
            .unwrap();
    }
    writer.into_inner()
}

/// A good frame, a corrupt one, one for another host, an empty one, a runt and a giant.
fn mixed() -> Vec<u8> {
    let mut corrupt = ack(2, 41);
    corrupt[55] ^= 1;
    pcapng(&[
        ack(2, 40),
        corrupt,
        ack(3, 42),
        vec![],
        vec![1; 14],
        vec![0; 9000],
    ])
}

fn replay(capture: &[u8], options: &[&str]) -> Output {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(capture).unwrap();
    file.rewind().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_mrc"));
    command
        .args(["cosim", "--engine=model", "--replay", "-"])
        .args(options);
    command
        .env_remove("CLICOLOR_FORCE")
        .stdin(file)
        .output()
        .unwrap()
}

fn summary(capture: &[u8]) -> (Option<i32>, Json) {
    let output = replay(capture, &["--json"]);
    (
        output.status.code(),
        serde_json::from_slice(&output.stdout).unwrap(),
    )
}

#[test]
fn text_gives_a_line_for_each_frame() {
    insta::assert_snapshot!(String::from_utf8(replay(&mixed(), &[]).stdout).unwrap());
}

#[test]
fn json_gives_the_trace_of_each_frame() {
    let (status, summary) = summary(&mixed());
    assert_eq!((status, &summary["passed"]), (Some(0), &json!(true)));
    let corrupt = json!({
        "frame": 2, "verdict": "BAD_ICRC", "opcode": Opcode::ACK.0, "qpn": 7, "psn": 41,
        "icrc_ok": false, "trimmed": false,
    });
    assert_eq!(summary["frames"][1], corrupt);
    assert_eq!(
        summary["frames"][4],
        json!({"frame": 5, "verdict": "NOT_MRC"})
    );
}

#[test]
fn long_capture_keeps_each_frame_with_its_number() {
    let frames: Vec<_> = (1..=1500).map(|psn| ack(2, psn)).collect();
    let (_, summary) = summary(&pcapng(&frames));
    let rows = summary["frames"].as_array().unwrap();
    assert_eq!(rows.len(), frames.len());
    assert!(rows.iter().all(|row| row["frame"] == row["psn"]));
}

#[test]
fn endpoint_request_is_no_failure_though_the_nic_answers_it() {
    let mut headers = Frame::parse(&ack(2, 1)).unwrap().headers;
    headers.bth = Bth::new(Opcode::ENDPOINT_REQUEST, Qpn::ENDPOINT, Psn::new(1));
    headers.transport = Transport::EndpointRequest(Erth::default());
    let (status, summary) = summary(&pcapng(&[headers.builder().to_vec().unwrap()]));
    let verdict = &summary["frames"][0]["verdict"];
    assert_eq!((status, verdict), (Some(0), &json!("ENDPOINT")));
}

#[test]
fn capture_with_no_frame_does_not_pass() {
    let (status, summary) = summary(&pcapng(&[]));
    assert_eq!((status, &summary["passed"]), (Some(1), &json!(false)));
}

#[test]
fn damaged_capture_is_bad_input_after_the_frames_before_the_damage() {
    let capture = pcapng(&[ack(2, 40), ack(2, 41)]);
    let (status, summary) = summary(&capture[..capture.len() - 10]);
    assert_eq!((status, &summary["passed"]), (Some(2), &json!(false)));
    assert_eq!(summary["frames"].as_array().unwrap().len(), 1);
}
