//! `-v` and `MRC_LOG` choose what is logged, and change no result.

use std::process::{Command, Output};

fn run(setting: &str, arguments: &str) -> Output {
    let folder = tempfile::tempdir().unwrap();
    let scenario = "format = 1\nflow = [{ size = 64, count = 1 }]\n";
    std::fs::write(folder.path().join("one.toml"), scenario).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_mrc"));
    command.current_dir(&folder).env("MRC_LOG", setting);
    command.args(arguments.split(' ')).output().unwrap()
}

fn log(setting: &str, verbosity: &str) -> String {
    let output = run(
        setting,
        &format!("cosim one.toml --engine model{verbosity}"),
    );
    assert!(output.status.success());
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn each_v_adds_targets() {
    let kinds = [
        "driver: QP_RTS 0",
        "work: completion status=SUCCESS",
        "frame: tx plane=",
        "block::responder: verdict=IN_ORDER",
    ];
    let logged = |verbosity| {
        let log = log("", verbosity);
        kinds.map(|kind| log.contains(kind))
    };
    assert_eq!(log("", ""), "");
    assert_eq!(logged(" -v"), [false; 4]);
    assert_eq!(logged(" -vv"), [true, true, false, false]);
    assert_eq!(logged(" -vvv"), [true; 4]);
}

#[test]
fn a_line_names_its_scenario_nic_and_cycle() {
    let log = log("block::responder", "");
    let lines = Vec::from_iter(log.lines());
    assert_eq!(lines.len(), 1, "{log}");
    assert!(
        lines[0].starts_with("scenario{name=one}:nic{n=1}:cycle{n="),
        "{log}"
    );
}

#[test]
fn a_vector_is_logged_under_its_name_with_the_same_result() {
    let arguments = "vectors run placement/in-order --engine model --json";
    let (quiet, logged) = (run("", arguments), run("trace", arguments));
    assert_eq!(quiet.stdout, logged.stdout);
    assert!(
        logged
            .stderr
            .starts_with(b"vector{name=placement/in-order}:cycle{n=")
    );
}

#[test]
fn a_mistyped_target_or_level_is_refused() {
    for setting in ["farme", "frame=loud"] {
        let output = run(setting, "cosim one.toml --engine model");
        let message = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(2));
        assert!(
            message.contains(&format!("MRC_LOG is `{setting}`")),
            "{message}"
        );
    }
}
