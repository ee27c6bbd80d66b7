//! `mrc serve`, as another program runs it.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Output, Stdio};

const MRC: &str = env!("CARGO_BIN_EXE_mrc");
const PACKET: &str = "{\"op\": \"push\", \"kind\": \"packet\", \"fields\": {\"psn\": 16}}\n";
const ARRIVAL: &str = "{\"op\": \"push\", \"kind\": \"arrival\", \"fields\": {\"cack_psn\": 16}}\n";

fn spawn(line: &str) -> Child {
    let mut command = Command::new(MRC);
    command.arg("serve").args(line.split(' '));
    command.stdin(Stdio::piped()).stdout(Stdio::piped());
    command.stderr(Stdio::piped()).spawn().unwrap()
}

/// The exit status, standard output and standard error.
fn texts(output: Output) -> (i32, String, String) {
    let [out, err] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    (output.status.code().unwrap(), out, err)
}

fn finish(mut child: Child, input: &str) -> (i32, String, String) {
    (child.stdin.take().unwrap().write_all(input.as_bytes())).unwrap();
    texts(child.wait_with_output().unwrap())
}

fn run_script(arguments: &str) -> (i32, String, String) {
    let mut script = Command::new("../dv/examples/serve/run_vectors.py");
    script.env("MRC", MRC).args(arguments.split(' '));
    texts(script.output().unwrap())
}

#[test]
fn the_exit_status_is_the_verdict_unless_a_line_was_refused() {
    let (good, broken) = (
        [PACKET, ARRIVAL].concat(),
        [PACKET, "{\n", ARRIVAL].concat(),
    );
    for (first_psn, input, status, said) in [
        ("0x10", &*good, 0, ""),
        ("15", &good, 1, "RSP-5"),
        ("16", "", 1, "FAILED"),
        ("16", &broken, 2, "error: line 2: "),
    ] {
        let child = spawn(&format!("reorder_buffer first_psn={first_psn}"));
        let (ended, out, err) = finish(child, input);
        assert_eq!(ended, status, "{err}");
        assert_eq!(out.lines().count(), input.lines().count());
        assert!(err.contains(said) && err.is_empty() == said.is_empty());
    }
}

#[test]
fn a_bad_component_or_setting_is_refused_at_once() {
    for (line, cause) in [
        ("vector", "did you mean `vectors`"),
        ("vectors sead=1", "did you mean `seed`"),
        ("vectors seed=1.5", "not a number"),
        ("vectors seed=1 seed=2", "`seed` is given twice"),
        ("vectors trim", "NAME=VALUE"),
    ] {
        let (status, out, err) = finish(spawn(line), "");
        assert_eq!((status, &*out), (2, ""));
        assert!(err.contains(cause), "{err}");
    }
}

#[test]
fn a_reply_comes_at_once_and_a_closed_pipe_ends_the_session_quietly() {
    let mut child = spawn("reorder_buffer first_psn=16");
    let (mut requests, mut reply) = (child.stdin.take().unwrap(), String::new());
    requests.write_all(PACKET.as_bytes()).unwrap();
    let mut replies = BufReader::new(child.stdout.take().unwrap());
    replies.read_line(&mut reply).unwrap();
    assert_eq!(reply, "{\"line\":1,\"status\":\"ok\"}\n");

    drop(replies);
    // Until its `exec`, another test's child may hold a copy of the pipe.
    while requests.write_all(b"\n").is_ok() {}
    let (status, _, err) = texts(child.wait_with_output().unwrap());
    assert_eq!((status, &*err), (1, ""));
}

#[test]
fn a_script_with_no_binding_runs_vectors_and_finds_a_bug() {
    let (status, out, err) = run_script("trim qps placement/in-order");
    assert!(status == 0 && out.contains("PASSED"), "{out}{err}");
    let (status, out, err) = run_script("trim --bug");
    assert!(status == 1 && err.contains("REQ-14"), "{out}{err}");
}
