//! `mrc decode`, run as a user runs it.

use std::io::{BufRead, BufReader, Seek, Write};
use std::process::{Command, Stdio};
use std::time::Duration;

use mrc_capture::{Direction, Note, Writer};
use mrc_wire::*;
use serde_json::{Value as Json, json};

/// A write of 41 bytes over SRv6.
fn write(port: u16, dscp: Dscp) -> Vec<u8> {
    let address = |text: &str| text.parse().unwrap();
    let (src, dst) = (address("2001:db8::1"), address("2001:db8::2"));
    let outer = *Ipv6::new(src, address("fc00:0:100:101::")).set_dscp(dscp);
    let routing = Some(SegmentRouting::new(address("fc00:0:200::"), 1));
    let reth = Reth {
        va: 0xFFFF_0000_0000_1000,
        rkey: 0x1234,
        dmalen: 41,
    };
    let headers = Headers {
        eth: Eth::new(Mac::new(0x0200_0000_0001), Mac::new(0x0200_0000_0002)),
        srv6: Some(Srv6 { outer, routing }),
        ip: Ip::V6(Ipv6::new(src, dst)),
        udp: Udp::new(0xC000, port),
        bth: Bth::new(Opcode::WRITE_ONLY, Qpn::new(7), Psn::new(100)),
        transport: Transport::Write(WriteHeaders {
            reth,
            ..WriteHeaders::default()
        }),
    };
    headers.builder().payload(&[0xAB; 41]).to_vec().unwrap()
}

fn good() -> Vec<u8> {
    write(ROCE_PORT, Dscp::TRIMMABLE)
}

/// A good frame, a corrupt one, a trimmed one, one too short, and two that are not MRC.
fn mixed() -> Vec<Vec<u8>> {
    let mut corrupt = good();
    corrupt[170] ^= 1;
    let trimmed = write(ALTERNATE_PORT, Dscp::TRIMMED)[..158].to_vec();
    let (short, dns) = (good()[..158].to_vec(), write(53, Dscp::NO_TRIM));
    let arp = [&[0xFF; 12][..], &[0x08, 0x06], &[0; 46]].concat();
    vec![good(), corrupt, trimmed, short, dns, arp]
}

fn pcapng(interface: &str, frames: &[Vec<u8>]) -> Vec<u8> {
    let mut writer = Writer::new(Vec::new()).unwrap();
    let interface = writer.add_interface(interface).unwrap();
    let note = Note {
        direction: Some(Direction::Out),
        comment: None,
    };
    for (frame, index) in frames.iter().zip(1..) {
        let time = Duration::from_nanos(index * 40);
        writer.write(interface, time, frame, note).unwrap();
    }
    writer.into_inner()
}

/// A pcap file of one frame, of which `kept` bytes were captured.
fn pcap(link: u32, frame: &[u8], kept: usize) -> Vec<u8> {
    let header = [0xA1B2_C3D4, 0x0002_0004, 0, 0, kept as u32, link];
    let record = [1, 2, kept as u32, frame.len() as u32];
    let words = header.into_iter().chain(record).flat_map(u32::to_be_bytes);
    words.chain(frame[..kept].iter().copied()).collect()
}

struct Run {
    status: i32,
    out: String,
    err: String,
}

impl Run {
    fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        Self {
            status: output.status.code().unwrap(),
            out: String::from_utf8(output.stdout).unwrap(),
            err: String::from_utf8(output.stderr).unwrap(),
        }
    }

    fn frames(&self) -> Vec<Json> {
        let parse = |line| serde_json::from_str(line).unwrap();
        self.out.lines().map(parse).collect()
    }

    /// One key of each frame.
    fn column(&self, key: &str) -> Json {
        self.frames().iter().map(|it| it[key].clone()).collect()
    }
}

fn mrc_decode() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mrc"));
    command.arg("decode");
    command.env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR");
    command
}

/// `mrc decode -`, with `capture` on standard input.
fn reading(capture: &[u8]) -> Command {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(capture).unwrap();
    file.rewind().unwrap();
    let mut command = mrc_decode();
    command.arg("-").stdin(file);
    command
}

fn decode(capture: &[u8], options: &[&str]) -> Run {
    Run::of(reading(capture).args(options))
}

#[test]
fn text_gives_each_header() {
    insta::assert_snapshot!(decode(&pcapng("nic0", &[good()]), &[]).out);
}

#[test]
fn brief_gives_a_line_for_each_frame_and_the_counts() {
    let run = decode(&pcapng("nic0", &mixed()), &["--brief"]);
    assert_eq!(run.status, 0);
    insta::assert_snapshot!(run.out + &run.err);
}

#[test]
fn json_gives_fields_and_verdicts() {
    let run = decode(&pcapng("nic0", &mixed()), &["--json"]);
    let column = |key| run.column(key);
    assert_eq!(column("frame"), json!([1, 2, 3, 4, 5, 6]));
    assert_eq!(
        column("icrc_ok"),
        json!([true, false, false, false, null, null])
    );
    assert_eq!(
        column("icrc"),
        json!(["good", "bad", "absent", "absent", null, null])
    );
    assert_eq!(
        column("trimmed"),
        json!([false, false, true, false, null, null])
    );
    assert_eq!(
        column("malformed"),
        json!([false, false, false, true, null, null])
    );
    assert_eq!(column("skipped")[4], "UDP port 53 is not an MRC port");
    assert_eq!(column("time")[1], "0.000000080");

    let fields = &column("fields")[0];
    assert_eq!(fields["bth.psn"], 100);
    assert_eq!(fields["reth.va"], "0xffff000000001000");
    assert_eq!(fields["srh.segments"], json!(["fc00:0:200::"]));
    assert_eq!(fields["payload.hex"], "ab".repeat(41));
}

#[test]
fn a_file_reads_as_standard_input_does() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("it's a $capture");
    let capture = pcapng("nic0", &mixed());
    std::fs::write(&path, &capture).unwrap();
    let run = Run::of(mrc_decode().arg(path));
    assert_eq!((run.status, run.out), (0, decode(&capture, &[]).out));
}

#[test]
fn tags_and_link_types_leave_the_fields_alone() {
    let first = |link, frame: &[u8]| {
        let run = decode(&pcap(link, frame, frame.len()), &["--json"]);
        run.frames().remove(0)
    };
    let mut fields = first(1, &good())["fields"].take();
    let tagged = first(
        1,
        &[&good()[..12], &[0x81, 0, 0, 5], &good()[12..]].concat(),
    );
    assert_eq!(
        (&tagged["fields"], &tagged["vlans"]),
        (&fields, &json!([5]))
    );

    let map = fields.as_object_mut().unwrap();
    map.retain(|name, _| !name.starts_with("eth."));
    assert_eq!(first(101, &good()[14..])["fields"], fields);
}

#[test]
fn what_was_not_captured_is_not_a_bad_icrc() {
    for kept in [138, 170, good().len() - 1] {
        let run = decode(&pcap(1, &good(), kept), &["--json"]);
        assert_eq!(run.column("icrc"), json!(["not_captured"]));
        assert_eq!(run.column("icrc_ok"), json!([null]));
        assert_eq!(
            run.err,
            "1 frame: 1 MRC (1 not captured whole), 0 skipped\n"
        );
    }
    let headless = decode(&pcap(1, &good(), 137), &[]).out;
    assert!(headless.contains("snap length cut it off in its bth header"));
}

#[test]
fn a_cut_file_keeps_its_frames_and_fails() {
    let capture = pcapng("nic0", &[good(), good(), good()]);
    let run = decode(&capture[..capture.len() - 30], &["--json"]);
    assert_eq!((run.status, run.column("frame")), (2, json!([1, 2])));
    let cause = "error: standard input: after frame 2: the capture is cut off";
    assert!(run.err.contains(cause), "{}", run.err);
}

#[test]
fn ports_and_trim_dscps_can_be_chosen() {
    let capture = pcapng("nic0", &[write(9000, Dscp::new(9))]);
    assert!(decode(&capture, &[]).err.contains("--udp-port 9000"));
    let options = ["--json", "--udp-port", "1,9000", "--trim-dscp", "9"];
    assert_eq!(decode(&capture, &options).column("trimmed"), json!([true]));
}

#[test]
fn bad_input_and_bad_usage_are_status_2_with_nothing_on_standard_output() {
    let missing = Run::of(mrc_decode().args(["--json", "missing.pcap"]));
    let runs = [
        (missing, "missing.pcap: cannot be read"),
        (decode(b"", &["--json"]), "is empty"),
        (decode(b"format = 1", &[]), "is not a pcap"),
        (decode(b"", &["--trim-dscp", "64"]), "64 is not in"),
    ];
    for (run, cause) in runs {
        assert_eq!((run.status, run.out.as_str()), (2, ""));
        assert!(run.err.contains(cause), "{}", run.err);
    }
}

#[test]
fn colour_obeys_the_environment_and_never_comes_from_the_capture() {
    let capture = pcapng("\x1B[2J", &[good()]);
    let forced = |name| {
        let variables = [("CLICOLOR_FORCE", "1"), (name, "1")];
        Run::of(reading(&capture).envs(variables)).out
    };
    assert!(forced("CLICOLOR").contains('\x1B'));
    assert!(!forced("CLICOLOR").contains("\x1B[2J"));
    assert!(!forced("NO_COLOR").contains('\x1B'));
}

#[test]
fn a_closed_pipe_is_no_error() {
    let mut command = reading(&pcapng("nic0", &vec![good(); 2000]));
    let command = command.stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let first = BufReader::new(child.stdout.take().unwrap()).lines().next();
    assert!(first.unwrap().unwrap().contains("WRITE_ONLY"));
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]));
}
