//! `mrc vectors`, run as a user runs it.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use serde_json::{Value as Json, json};

/// A vector that holds only if `psn` is `+0`.
fn vector(psn: &str) -> String {
    format!(
        r#"format = 1
name = "mine/first-psn"
summary = "A write starts at the first PSN."
role = "requester"

[[step]]
post = "write"
length = 8

[[step]]
expect = "write"
arrives = "must.REQ-1"
must.REQ-1.bth.psn = "{psn}"
"#
    )
}

fn mrc_vectors(folder: &Path, words: &[&str]) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mrc"));
    command.current_dir(folder).arg("vectors").args(words);
    command.env_remove("CLICOLOR_FORCE").output().unwrap()
}

fn run_on_model(folder: &Path, words: &[&str]) -> (Option<i32>, Json) {
    let output = mrc_vectors(
        folder,
        &[&["run", "--json", "--engine=model"], words].concat(),
    );
    (
        output.status.code(),
        serde_json::from_slice(&output.stdout).unwrap(),
    )
}

#[test]
fn area_runs_the_vectors_that_it_lists() {
    let here = Path::new(".");
    let listed: Json =
        serde_json::from_slice(&mrc_vectors(here, &["list", "--json", "trim"]).stdout).unwrap();
    let (status, summary) = run_on_model(here, &["TRIM"]);
    assert_eq!((status, &summary["passed"]), (Some(0), &json!(true)));
    let column = |rows: &Json, key: &str| {
        rows.as_array()
            .unwrap()
            .iter()
            .map(|row| row[key].clone())
            .collect::<Vec<_>>()
    };
    assert_eq!(
        column(&summary["runs"], "name"),
        column(&listed["vectors"], "name")
    );
    let cycles = column(&summary["runs"], "cycles");
    assert_eq!(
        summary["cycles"],
        cycles.iter().filter_map(Json::as_u64).sum::<u64>()
    );
    assert_eq!(summary.get("failures"), None);
}

#[test]
fn failure_gives_its_line_and_a_command_that_repeats_it() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("it's wrong.toml"), vector("+1")).unwrap();
    let (status, summary) = run_on_model(folder.path(), &[".", "--seed=9", "--config=FPGA100"]);
    assert_eq!((status, &summary["passed"]), (Some(1), &json!(false)));
    assert_eq!(summary["runs"][0]["counters"]["SPRAY_DATA"], 1);
    let failure = &summary["failures"][0];
    let message = failure["message"].as_str().unwrap();
    assert!(
        message.starts_with("./it's wrong.toml:13: step 2: must.REQ-1"),
        "{message}"
    );

    let words = shlex::split(failure["replay"].as_str().unwrap()).unwrap();
    assert_eq!(words[..2], ["mrc", "vectors"]);
    let words: Vec<&str> = words[2..]
        .iter()
        .map(String::as_str)
        .chain(["--json"])
        .collect();
    let again: Json = serde_json::from_slice(&mrc_vectors(folder.path(), &words).stdout).unwrap();
    assert_eq!(again, summary);
}

#[test]
fn broken_file_is_bad_input_and_the_others_still_run() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("good.toml"), vector("+0")).unwrap();
    fs::write(folder.path().join("broken.toml"), "format = ").unwrap();
    let (status, summary) = run_on_model(folder.path(), &["."]);
    assert_eq!((status, &summary["passed"]), (Some(2), &json!(false)));
    assert_eq!(summary["runs"][0]["passed"], true);
}

#[test]
fn slip_in_a_name_gets_advice() {
    let output = mrc_vectors(Path::new("."), &["list", "tirm"]);
    let error = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(error.contains("did you mean `trim`?"), "{error}");
}

#[test]
fn cosim_runs_the_same_vectors_at_any_thread_count() {
    let cosim = |jobs| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_mrc"));
        command.args(["cosim", "Vectors", "--json", "--engine=model", jobs]);
        serde_json::from_slice::<Json>(&command.output().unwrap().stdout).unwrap()
    };
    let (summary, (_, alone)) = (cosim("-j1"), run_on_model(Path::new("."), &[]));
    assert_eq!(summary, cosim("-j4"));
    for key in ["passed", "cycles", "runs"] {
        assert_eq!(summary[key], alone[key]);
    }
}
