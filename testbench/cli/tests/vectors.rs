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

#[test]
fn junit_report_has_a_case_for_each_file_and_escapes_their_text() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
    write("a.toml", &vector("+0").replace("first-psn", "good"));
    write("b<&\u{1}.toml", &vector("+1"));
    let needy = vector("+0").replace("first-psn\"", "needy\"\nneeds.min_planes = 99");
    write("c.toml", &needy);
    write("d.toml", "format = 2");
    let (status, summary) = run_on_model(folder.path(), &[".", "--junit", "out/report.xml"]);
    assert_eq!(status, Some(2));
    let report = fs::read_to_string(folder.path().join("out/report.xml")).unwrap();
    // What was seen has the NIC's latency in it.
    let finding = &summary["runs"][1]["findings"][0];
    let events = finding["events"].as_array().unwrap().iter();
    let seen = [&finding["seen"]].into_iter().chain(events);
    let report = seen.fold(report, |report, it| {
        report.replace(it.as_str().unwrap(), "...")
    });
    insta::assert_snapshot!(report);
}

#[test]
fn a_ladder_counts_psns_from_the_origin_and_keeps_early_events_that_bear_on_the_step() {
    let folder = tempfile::tempdir().unwrap();
    let late = "length = '32KiB'\n[[step]]\nexpect = 'write'\narrives = 'must.REQ-5'\nmatch.bth.psn = '+40'";
    let text = vector("+1").replace("length = 8", late);
    fs::write(folder.path().join("a.toml"), text).unwrap();
    let (status, _) = run_on_model(folder.path(), &["a.toml", "--report", "page.html"]);
    assert_eq!(status, Some(1));
    let page = fs::read_to_string(folder.path().join("page.html")).unwrap();
    let (_, ladder) = page.split_once("<figure class=\"ladder").unwrap();
    let rows = Vec::from_iter(ladder.split("<g transform"));
    let row = |label| rows.iter().find(|row| row.contains(label));
    let is_related = |label| row(label).map(|row| row.contains("class=\"related\""));
    assert_eq!(
        ["post WRITE", "psn=+0 ", "psn=+1 ", "psn=+2 ", "psn=+40 "].map(is_related),
        [Some(true), Some(true), Some(true), None, Some(false)]
    );
}

#[test]
fn coverage_looks_rules_up() {
    let output = mrc_vectors(Path::new("."), &["coverage", "req-1", "TRIM-9", "Q10"]);
    assert_eq!(output.status.code(), Some(0));
    insta::assert_snapshot!(String::from_utf8(output.stdout).unwrap());

    let output = mrc_vectors(Path::new("."), &["coverage", "REQ-1", "TRIM-9", "--json"]);
    let report: Json = serde_json::from_slice(&output.stdout).unwrap();
    let [tested, excepted] = [0, 1].map(|at| &report["requirements"][at]);
    assert_eq!(
        [&tested["id"], &tested["level"], &tested["section"]],
        ["REQ-1", "must", "5.1, 6.2.2"]
    );
    assert_eq!(
        tested["vectors"],
        json!(["segmentation/only-writes-are-sent"])
    );
    assert!(tested.get("exception").is_none() && excepted["exception"].is_string());
}

#[test]
fn coverage_of_an_unknown_rule_is_bad_usage() {
    let output = mrc_vectors(Path::new("."), &["coverage", "REQ-999"]);
    assert_eq!(output.status.code(), Some(2));
    let error = String::from_utf8(output.stderr).unwrap();
    assert!(error.contains("REQ-999: no such rule"), "{error}");
}
