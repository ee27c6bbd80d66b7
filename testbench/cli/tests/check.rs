//! `mrc check`, run as a user runs it.

#[path = "../../report/tests/report/frames.rs"]
mod frames;

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use mrc_capture::{Note, Writer};
use serde_json::{Value as Json, json};

fn write(qpn: u32, psn: u32, msn: u16) -> Vec<u8> {
    frames::write(1, qpn, psn, msn, 4)
}

/// Writes a capture. Each frame has its time in nanoseconds.
fn save(folder: &Path, name: &str, frames: impl IntoIterator<Item = (u64, Vec<u8>)>) {
    let mut writer = Writer::new(Vec::new()).unwrap();
    let port = writer.add_interface("port").unwrap();
    for (time, frame) in frames {
        writer
            .write(port, Duration::from_nanos(time), &frame, Note::default())
            .unwrap();
    }
    std::fs::write(folder.join(name), writer.into_inner()).unwrap();
}

/// Two planes, each legal alone. Together they show QP 7 skipping MSNs.
fn planes() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    save(
        folder.path(),
        "a.pcapng",
        [
            (1, write(7, 10, 1)),
            (3, write(7, 12, 3)),
            (4, write(8, 0, 0)),
        ],
    );
    save(folder.path(), "b.pcapng", [(2, write(7, 11, 9))]);
    folder
}

fn mrc(folder: &Path, arguments: &str) -> (Option<i32>, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mrc"));
    let output = command
        .args(arguments.split(' '))
        .current_dir(folder)
        .output()
        .unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (
        output.status.code(),
        text(output.stdout),
        text(output.stderr),
    )
}

fn report(folder: &Path, arguments: &str) -> (Option<i32>, Json) {
    let (status, json, _) = mrc(folder, &format!("check --json {arguments}"));
    (status, serde_json::from_str(&json).unwrap())
}

#[test]
fn planes_are_merged_and_a_violation_is_grouped_and_placed() {
    let folder = planes();
    assert_eq!(report(folder.path(), "a.pcapng").0, Some(0));
    let (status, json) = report(folder.path(), "a.pcapng b.pcapng");
    assert_eq!(
        (status, &json["passed"], &json["frames_checked"]),
        (Some(1), &json!(false), &json!(4))
    );
    let violation = &json["violations"][0];
    let facts = ["rule", "file", "frame", "count", "related"].map(|key| &violation[key]);
    assert_eq!(
        json!(facts),
        json!(["REQ-6", 2, 1, 2, [{ "file": 1, "frame": 1 }]])
    );
    insta::assert_snapshot!(mrc(folder.path(), "check a.pcapng b.pcapng").1);
}

#[test]
fn a_waiver_or_another_qp_lets_it_pass() {
    let folder = planes();
    let profile = "format = 1\n[[waiver]]\nrule = 'req-6'\nreason = \"erratum\\n4\"";
    std::fs::write(folder.path().join("nic.toml"), profile).unwrap();
    let (status, json) = report(folder.path(), "a.pcapng b.pcapng --profile nic.toml");
    assert_eq!(
        (status, &json["waived"][0]["rule"]),
        (Some(0), &json!("REQ-6"))
    );
    let (_, text, _) = mrc(folder.path(), "check a.pcapng b.pcapng --profile nic.toml");
    assert!(text.contains("waived because: erratum 4\n"), "{text}");
    let (status, json) = report(folder.path(), "a.pcapng b.pcapng --qp 0x8");
    assert_eq!((status, &json["frames_checked"]), (Some(0), &json!(1)));
}

#[test]
fn the_dscp_is_judged_at_the_sender_alone() {
    let folder = planes();
    let status = |at| {
        report(
            folder.path(),
            &format!("a.pcapng --dscp control=0 --at {at}"),
        )
        .0
    };
    assert_eq!(
        ["10.0.0.1", "10.0.0.2", "network"].map(status),
        [1, 0, 0].map(Some)
    );
}

#[test]
fn a_capture_with_nothing_to_check_does_not_pass() {
    let (status, json) = report(planes().path(), "a.pcapng --udp-port 9");
    assert_eq!(status, Some(1));
    assert!(
        json["hints"][0]
            .as_str()
            .unwrap()
            .ends_with("--udp-port 4791")
    );
}

#[test]
fn the_frames_before_a_cut_are_judged_and_the_cut_is_an_error() {
    let folder = planes();
    let path = folder.path().join("a.pcapng");
    let bytes = std::fs::read(&path).unwrap();
    std::fs::write(&path, &bytes[..bytes.len() - 9]).unwrap();
    let (status, json) = report(folder.path(), "a.pcapng");
    assert_eq!(
        (status, &json["passed"], &json["frames_checked"]),
        (Some(2), &json!(false), &json!(2))
    );
}

#[test]
fn the_connection_past_the_limit_leaves_earlier_findings() {
    let folder = tempfile::tempdir().unwrap();
    let many = (0..16_385).map(|qpn| (0, write(qpn, 1, 9)));
    save(
        folder.path(),
        "many.pcapng",
        [(0, write(0, 0, 0))].into_iter().chain(many),
    );
    let (status, json) = report(folder.path(), "many.pcapng");
    assert_eq!(
        (status, &json["violations"][0]["rule"]),
        (Some(2), &json!("REQ-6"))
    );
    let cause = "many.pcapng: frame 16386: there are more than 16384 connections";
    assert!(json["error"].as_str().unwrap().starts_with(cause));
}

#[test]
fn a_signal_on_a_silent_pipe_gives_the_verdict_so_far() {
    let folder = tempfile::tempdir().unwrap();
    // The checker is past the fault once the pipe has taken more than all buffers hold.
    let padding = (0..10_000).map(|_| (3, vec![0; 1500]));
    let fault = [(1, write(7, 0, 0)), (2, write(7, 1, 9))];
    save(
        folder.path(),
        "live.pcapng",
        fault.into_iter().chain(padding),
    );
    let capture = std::fs::read(folder.path().join("live.pcapng")).unwrap();
    for signal in ["INT", "TERM"] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_mrc"));
        command
            .args(["check", "--json", "-"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let mut pipe = child.stdin.take().unwrap();
        pipe.write_all(&capture).unwrap();
        let kill = format!("kill -{signal} {}", child.id());
        assert!(
            Command::new("sh")
                .args(["-c", &kill])
                .status()
                .unwrap()
                .success()
        );
        let output = child.wait_with_output().unwrap();
        let json: Json = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(output.status.code(), Some(1));
        assert_eq!(
            json!([json["stopped"], json["violations"][0]["rule"]]),
            json!([true, "REQ-6"])
        );
    }
}

#[test]
fn each_stored_capture_gets_its_verdict() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/captures");
    let cases = [
        ("check wild-psn.pcap", 1, "violation REQ-6"),
        ("check late-bad-resend.pcap", 1, "violation REQ-14"),
        ("check forgotten.pcap.gz --complete", 1, "violation REQ-14"),
        (
            "check bad-icrcs.pcap.gz",
            1,
            "999 of 1000 frames could not be judged",
        ),
        (
            "check passes-with-no-rule.pcap",
            1,
            "no rule could be decided",
        ),
        (
            "check snap96-no-reason.pcap",
            1,
            "to 96 bytes; capture at least 154 bytes",
        ),
        ("check roce-counted-as-mrc.pcap", 1, "3 frames plain RoCE"),
        (
            "decode roce-counted-as-mrc.pcap",
            0,
            "0 MRC, 3 skipped (3 plain RoCE)",
        ),
        (
            "check roce-reuses-qpn.pcap",
            0,
            "30 frames checked, 3 skipped",
        ),
        ("check two-tests-one-file.pcap", 0, "18 frames checked"),
        (
            "check two-tests-one-file.pcap --complete --at 10.0.0.1",
            0,
            "0 warnings",
        ),
        ("check cut-then-trailer.pcap", 0, "0 warnings"),
        (
            "check cut-then-trailer.pcap --complete --at fd00::2",
            0,
            "0 warnings",
        ),
        ("check negative-sack-offset.pcap", 0, "warning SACK-6"),
    ];
    for (arguments, wanted, words) in cases {
        let (status, output, error) = mrc(&folder, arguments);
        let text = output + &error;
        assert!(
            status == Some(wanted) && text.contains(words),
            "{arguments}:\n{text}"
        );
    }
}

#[test]
fn bad_input_and_input_past_a_limit_are_refused() {
    let folder = planes();
    let refusals = [
        (&*["a.pcapng"; 65].join(" "), "more than the limit of 64"),
        ("- -", "only once"),
        ("none.pcap", "none.pcap: cannot be read"),
        ("a.pcapng --profile none.toml", "none.toml"),
        ("a.pcapng --dscp trimmed=64", "from 0 to 63"),
        ("a.pcapng --dscp trim=1", "trimmed_lasthop"),
        ("a.pcapng --at here", "or `network`"),
    ];
    for (arguments, cause) in refusals {
        let (status, output, error) = mrc(folder.path(), &format!("check {arguments}"));
        assert!(
            status == Some(2) && output.is_empty() && error.contains(cause),
            "{error}"
        );
    }
}

#[test]
fn the_benchs_own_captures_pass() {
    let folder = tempfile::tempdir().unwrap();
    let (status, ..) = mrc(
        folder.path(),
        "cosim trimming corruption --engine model --capture",
    );
    assert_eq!(status, Some(0));
    for name in [
        "trimming.nic0",
        "trimming.nic1",
        "corruption.nic0",
        "corruption.nic1",
    ] {
        let (status, json) = report(folder.path(), &format!("mrc-out/{name}.pcapng"));
        assert_eq!(
            (status, &json["warnings"]),
            (Some(0), &json!([])),
            "{json:#}"
        );
    }
}
