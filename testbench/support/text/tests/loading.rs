//! Files as users write them, and the errors that they get.

use std::collections::BTreeMap;

use mrc_text::{Bytes, Format, MAX_FILE_BYTES, Value, load, parse, read_file};
use serde::Deserialize;

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
struct Job {
    format: Format,
    name: String,
    size: Bytes,
    envelope: Option<Envelope>,
    weights: BTreeMap<Envelope, u8>,
    pair: [u8; 2],
    flow: Vec<Flow>,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Envelope {
    Ipv4,
    Srv6,
}

#[derive(Debug, PartialEq, Deserialize)]
struct Flow {
    address: u64,
}

const JOB: &str = "format = 1\nname = '''é\n𝄞'''\nsize = '32KiB'\nenvelope = 'srv6'\n\
                   weights.ipv4 = 3\n[[flow]]\naddress = 0xFFFF_FFFF_FFFF_FFFF\n";

fn job() -> Job {
    Job {
        name: "é\n𝄞".into(),
        size: Bytes(32_768),
        envelope: Some(Envelope::Srv6),
        weights: [(Envelope::Ipv4, 3)].into(),
        flow: vec![Flow { address: u64::MAX }],
        ..Job::default()
    }
}

fn refusal(bytes: impl AsRef<[u8]>) -> String {
    load::<Job>("job.toml", bytes.as_ref())
        .unwrap_err()
        .to_string()
}

#[test]
fn each_encoding_and_line_ending_reads_alike() {
    let crlf = JOB.replace('\n', "\r\n");
    let (cr, tabs) = (JOB.replace('\n', "\r"), JOB.replace(' ', "\t"));
    for text in [JOB.to_owned(), format!("\u{FEFF}{crlf}"), crlf, cr, tabs] {
        let marked = format!("\u{FEFF}{text}");
        let little = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big = marked.encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in [text.into_bytes(), little, big] {
            assert_eq!(load("job.toml", &bytes), Ok(job()));
        }
    }
}

#[test]
fn letter_case_is_free_in_keys_names_and_units() {
    let shouted = JOB.to_ascii_uppercase().replace("0X", "0x");
    assert_eq!(load("job.toml", shouted.as_bytes()), Ok(job()));
}

#[test]
fn errors_give_place_cause_and_fix() {
    let bodies = [
        "sise = 1",
        "colour = 1",
        "envelope = 'srv'",
        "envelope = 4",
        "size = '32KiBs'",
        "size = 32KiB",
        "size = 1\nSize = 2",
        "weights.ipv4 = 256",
        "pair = [1, 2, 3]",
        "name = 2026-01-01",
        "name = 'unfinished",
        "[flow]\naddress = 1",
        "[[flow]]\naddress = 1\n[[flow]]",
        "flow = [{ address = 1 }, { adress = 2 }]",
    ];
    let reports = bodies.map(|body| refusal(format!("format = 1\n{body}\n")));
    insta::assert_snapshot!(reports.join("\n\n"));
}

#[test]
fn what_editors_and_other_languages_leave_behind_is_named() {
    let bodies = [
        "name = “a”\nsize = “1 KiB”",
        "name = ‘a’",
        "name = \"a” # or \"b\"",
        "size\u{A0}= 1",
        "name = 'é’' \u{200B}",
        "\u{FEFF}[[flow]]",
        "\u{1A}",
        "weights.ipv4 = –1",
        "größe = 1",
        "```",
        "{\\rtf1\\ansi",
        "// size = 1",
        "size: 1",
        "size = 1; # one",
        "size = 1,024",
        "size = '1,5KiB'",
        "size = '1…5'",
    ];
    let reports = bodies.map(|body| refusal(format!("format = 1\n{body}\n")));
    insta::assert_snapshot!(reports.join("\n\n"));
}

#[test]
fn harmless_characters_are_not_blamed_for_another_fault() {
    for body in [
        "name = \"“a” \\\" é\" size",
        "size = = 1 # “one”; 1,024",
        "name = \"\"\"\né: \\q\"\"\"",
    ] {
        let report = refusal(format!("format = 1\n{body}\n"));
        assert!(report.contains("bad TOML"), "{report}");
        assert!(!report.contains("fix:"), "{report}");
    }
}

#[test]
fn the_format_key_is_checked_before_any_other() {
    assert!(refusal("").contains("start the file with `format = 1`"));
    assert!(refusal("novelty = 1\nformat = 2").contains("2:10: the file is in format 2"));
    assert!(refusal("format = '1'").contains("write `format = 1`"));
}

#[test]
fn bytes_that_are_not_text_are_placed() {
    assert!(refusal(b"format = 1\r\nname = '\xE9'").starts_with("job.toml:2:9: this is not UTF-8"));
    assert!(refusal(b"\xFF\xFE\0\0f\0\0\0").starts_with("job.toml:1:1: the file holds a NUL"));
    assert!(refusal(b"\xFF\xFEf\0o\0r").starts_with("job.toml:1:3: this is not UTF-8"));
    for unmarked in [b"f\0o\0", b"\0f\0o"] {
        assert!(refusal(unmarked).contains("UTF-16 with no byte-order mark"));
    }
}

#[test]
fn a_file_past_the_limit_is_refused() {
    let mut bytes = b"format = 1\n".to_vec();
    bytes.resize(MAX_FILE_BYTES, b' ');
    assert!(parse("job.toml", &bytes).is_ok());
    bytes.push(b' ');
    assert!(refusal(&bytes).contains("larger than the limit of 4MiB"));

    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, &bytes).unwrap();
    assert!(
        read_file(file.path())
            .unwrap_err()
            .cause
            .contains("larger than")
    );
}

#[test]
fn deep_nesting_is_an_error_not_a_crash() {
    for nested in [
        format!("a = {}", "[".repeat(50_000)),
        format!("{}a = 1", "a.".repeat(50_000)),
    ] {
        let report = refusal(format!("format = 1\n{nested}"));
        assert!(
            report.contains("bad TOML") && report.len() < 500,
            "{report}"
        );
    }
}

#[test]
fn the_tree_keeps_order_spelling_and_places() {
    let text = b"format = 1\n[[step]]\nmust.REQ-2.psn = '+0'\nAs = 7";
    let root = parse("v.toml", text).unwrap();
    let step = root.require("STEP").unwrap().array().unwrap()[0]
        .table()
        .unwrap();
    assert_eq!(
        step.iter().map(|entry| &entry.key).collect::<Vec<_>>(),
        ["must", "As"]
    );
    assert_eq!(step.get("as").unwrap().value, Value::Integer(7));
    assert_eq!(
        step.check_keys(&["must", "at"])
            .unwrap_err()
            .place
            .unwrap()
            .line(),
        4
    );
    assert_eq!(
        root.locate("step.0.must.req-2.psn").to_string(),
        "v.toml:3:18"
    );
    assert_eq!(root.locate("step.0.absent").line(), 2);
}
