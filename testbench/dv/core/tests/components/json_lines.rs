//! Records as JSON Lines.

use std::io::{self, BufRead, BufReader, Read};

use mrc_dv_core::json_lines::{Ending, MAX_LINE_BYTES, Session};
use mrc_dv_core::{Record, frame};
use serde_json::{Value as Json, json};

use crate::open;

const PACKET: &str = r#"{"op": "push", "kind": "packet", "fields": {"psn": 0}}"#;
const RIGHT: &str = r#"{"op": "push", "kind": "arrival", "fields": {"cack_psn": 0}}"#;
const WRONG: &str = r#"{"op": "push", "kind": "arrival", "fields": {"cack_psn": 1}}"#;

fn serve(settings: Record, mut input: impl BufRead) -> (Vec<Json>, Ending) {
    let (mut session, mut replies) = (Session::new(open(settings)), Vec::new());
    while let Some(text) = session.answer(&mut input).unwrap() {
        assert!(text.bytes().all(|it| (b' '..=b'~').contains(&it)), "{text}");
        let reply: Json = serde_json::from_str(&text).unwrap();
        assert_eq!(reply["line"], replies.len() + 1);
        replies.push(reply);
    }
    (replies, session.finish())
}

fn judge(input: impl AsRef<[u8]>) -> (Vec<Json>, Ending) {
    serve(record!("reorder_buffer"), input.as_ref())
}

fn statuses(replies: &[Json]) -> Vec<&str> {
    Vec::from_iter(replies.iter().map(|it| it["status"].as_str().unwrap()))
}

fn reply_to(request: Json) -> Json {
    judge(request.to_string()).0.remove(0)
}

#[test]
fn a_session_passes_only_if_its_report_does() {
    assert_eq!(judge(format!("{PACKET}\n{RIGHT}\n")).1, Ending::Passed);
    for unfinished in ["", PACKET] {
        assert!(matches!(judge(unfinished).1, Ending::Failed(_)));
    }
    let (replies, ending) = judge(format!("{PACKET}\n{WRONG}\n{{\"op\": \"report\"}}"));
    assert_eq!(statuses(&replies), ["ok", "violation", "ok"]);
    assert_eq!(replies[1]["rule"], "RSP-5");
    assert_eq!(replies[2]["fields"]["passed"], 0);
    assert!(matches!(ending, Ending::Failed(text) if text.contains("RSP-5")));
}

#[test]
fn a_predictor_is_pulled_until_it_has_nothing() {
    let input = format!("{PACKET}\n{}", "{\"op\": \"pull\"}\n".repeat(2));
    let predictor = record!("reorder_buffer", role = "predictor");
    let (replies, ending) = serve(predictor, input.as_bytes());
    assert_eq!(statuses(&replies), ["ok", "ok", "none"]);
    assert_eq!(replies[1]["kind"], "arrival");
    assert_eq!(replies[1]["fields"]["verdict"], "accepted");
    assert_eq!(ending, Ending::Passed);
}

#[test]
fn lines_are_read_however_they_were_saved() {
    let (replies, ending) = judge(format!("\u{FEFF}{PACKET}\r\n \r\n\n\t{RIGHT}"));
    assert_eq!(statuses(&replies), ["ok", "blank", "blank", "ok"]);
    assert_eq!(ending, Ending::Passed);
}

#[test]
fn a_malformed_line_is_explained_and_changes_nothing() {
    let with_psn = |psn| PACKET.replace('0', psn).into_bytes();
    let values = [
        "1.0",
        "1e0",
        "-1",
        "01",
        "9007199254740992",
        "340282366920938463463374607431768211455",
        "16777216",
        r#""1""#,
        "[1]",
        "{}",
        r#"{"hex": "01"}"#,
        r#"{"hex": "1"}"#,
        r#"{"hex": "0x01"}"#,
        r#"{"number": 1}"#,
        r#"{"number": "1", "hex": "01"}"#,
        r#"{"number": "1", "number": "2"}"#,
        r#"{"number": "0x100000000000000000000000000000000"}"#,
        r#"1, "psn": 2"#,
        r#"1, "lats": 1"#,
        r#""\ud800""#,
    ];
    let requests: [&[u8]; 16] = [
        b"pull",
        b"\"pull\"",
        b"[\"pull\"]",
        b"{}",
        b"{\"op\": \"pull\"",
        b"{\"op\": \"pull\"}\r{\"op\": \"pull\"}",
        b"{\"op\": \"p\xE4ll\"}",
        b"\xFF\xFE{\0}\0",
        br#"{"op": 1}"#,
        br#"{"op": "psuh"}"#,
        br#"{"op": "pull", "op": "report"}"#,
        br#"{"op": "push"}"#,
        br#"{"op": "push", "kind": "pakcet"}"#,
        br#"{"op": "push", "kind": "packet", "psn": 1}"#,
        br#"{"op": "push", "kind": "packet", "fields": 1}"#,
        br#"{"op": "decode", "data": "00"}"#,
    ];
    let mut explained = String::new();
    for line in (values.map(with_psn).into_iter()).chain(requests.map(Vec::from)) {
        let (replies, ending) = judge([PACKET.as_bytes(), &line, RIGHT.as_bytes()].join(&b'\n'));
        let (line, message) = (line.escape_ascii(), &replies[1]["message"]);
        assert_eq!(statuses(&replies), ["ok", "error", "ok"], "{line}");
        let message = message.as_str().unwrap();
        assert_eq!(ending, Ending::Refused(format!("line 2: {message}")));
        explained += &format!(
            "{}\n    {message}\n",
            line.to_string().replace("\\\"", "\"")
        );
    }
    insta::assert_snapshot!(explained);
}

#[test]
fn a_line_over_the_limit_is_refused_before_it_ends_and_the_next_is_read() {
    let spaces = |count: usize| io::repeat(b' ').take(count as u64);
    let mut endless = BufReader::new(io::repeat(b' '));
    let reply = Session::new(open(record!("reorder_buffer"))).answer(&mut endless);
    assert!(reply.unwrap().unwrap().contains("limit of 160 MiB"));

    let rest = format!("{WRONG}\n{PACKET}\n{RIGHT}");
    let input = BufReader::new(spaces(MAX_LINE_BYTES).chain(rest.as_bytes()));
    let (replies, _) = serve(record!("reorder_buffer"), input);
    assert_eq!(statuses(&replies), ["error", "ok", "ok"]);
}

#[test]
fn a_huge_request_gets_a_short_refusal() {
    let many = Json::from_iter((0..5000).map(|index| (format!("f{index}"), 1)));
    let deep = r#"{"a":"#.repeat(100_000);
    for line in [
        json!({ "op": "push", "kind": "é".repeat(100_000) }).to_string(),
        json!({ "op": "push", "kind": "packet", "fields": many }).to_string(),
        deep,
    ] {
        let (replies, _) = judge(line);
        assert!(replies[0]["message"].as_str().unwrap().len() < 5000);
    }
}

#[test]
fn wide_numbers_and_bytes_come_back_as_they_went_in() {
    let fields = json!({
        "ipv6.src": { "number": format!("{:#x}", u128::MAX) },
        "ipv6.dst": { "number": "0x20000000000000" },
        "reth.va": (1_u64 << 53) - 1,
        "payload.hex": { "hex": "00ff0a0d" },
    });
    let built = reply_to(json!({ "op": "build", "kind": "WRITE_ONLY", "fields": fields }));
    let bytes = hex::decode(built["data"]["hex"].as_str().unwrap()).unwrap();
    let record = frame::decode(&bytes).unwrap();
    assert_eq!(record.number("ipv6.src"), Ok(u128::MAX));
    assert_eq!(record.bytes("payload.hex"), Ok(&b"\0\xFF\n\r"[..]));

    let decoded = reply_to(json!({ "op": "decode", "data": built["data"] }));
    for (name, value) in fields.as_object().unwrap() {
        assert_eq!(decoded["fields"][name], *value);
    }
}

#[test]
fn other_spellings_of_a_value_mean_the_same() {
    let build = |fields| reply_to(json!({ "op": "build", "kind": "ACK", "fields": fields }));
    let plain = build(json!({ "bth.psn": 255, "bth.rtx": 1 }));
    assert_eq!(plain["status"], "ok");
    for psn in ["255", "0xff", "0X00FF"] {
        let fields = json!({ "bth.psn": { "number": psn }, "bth.rtx": true, "trim_to": null });
        assert_eq!(build(fields), plain);
    }
}

#[test]
fn text_survives_a_reply_in_ascii() {
    let text = "µ \u{2028} \u{7F} 🦀";
    let reply = reply_to(json!({ "op": "push", "kind": "packet", "fields": { text: 1 } }));
    assert!(reply["message"].as_str().unwrap().contains(text), "{reply}");
}
