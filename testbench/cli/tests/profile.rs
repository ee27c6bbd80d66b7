//! One device profile in each command that takes it, and the coverage of a user's own vectors.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value as Json, json};
use tempfile::TempDir;

const PROFILE: &str = "format = 1
udp_ports = [4971]
fixed_first_rqmsn = 1
trim_nack = false
capabilities = ['endpoint-responses']
dscp.trimmable = 10
dscp.no_trim = 11
dscp.trimmable_retx = 12
qp.timeout = 6
";

/// A vector that posts one write, and makes these checks of it.
fn vector(checks: &str) -> String {
    format!(
        "format = 1\nname = 'mine/write'\nrole = 'requester'\n\
         [[step]]\npost = 'write'\nlength = 8\nimmediate = 1\n\
         [[step]]\nexpect = 'write'\narrives = 'must.REQ-5'\n{checks}\n"
    )
}

fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

/// The exit status, the JSON if there is any, and the standard error.
fn mrc(folder: &Path, line: &str) -> (i32, Json, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mrc"));
    command.current_dir(folder).args(line.split(' '));
    let output = command.arg("--json").output().unwrap();
    (
        output.status.code().unwrap(),
        serde_json::from_slice(&output.stdout).unwrap_or_default(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

/// The verdict on a vector with these checks, and the run's JSON.
fn verdict(checks: &str, profile: Option<&str>) -> (String, Json) {
    let folder = folder(&[
        ("mine.toml", &vector(checks)),
        ("nic.toml", profile.unwrap_or_default()),
    ]);
    let option = profile.map_or("", |_| " --profile nic.toml");
    let line = format!("vectors run mine.toml --engine model{option}");
    let (_, json, errors) = mrc(folder.path(), &line);
    let verdict = json["runs"][0]["verdict"].as_str().expect(&errors);
    (verdict.to_owned(), json)
}

#[test]
fn the_engine_takes_the_profiles_choices() {
    for check in ["udp.dport = 4971", "meth.rqmsn = 1", "dscp = [10, 11]"] {
        let check = format!("must.REQ-18.{check}");
        assert_eq!(verdict(&check, Some(PROFILE)).0, "pass", "{check}");
        assert_eq!(verdict(&check, None).0, "fail", "{check}");
    }
}

#[test]
fn under_a_profile_ours_checks_are_only_reported() {
    let check = "ours.REQ-5.bth.psn = '+1'";
    assert_eq!(verdict(check, None).0, "fail");
    let (verdict, json) = verdict(check, Some(PROFILE));
    assert_eq!(verdict, "pass");
    assert_eq!(json["runs"][0]["findings"][0]["level"], "ours");
}

#[test]
fn a_failure_replays_with_its_profile_and_a_waiver_excuses_it() {
    let check = "must.REQ-5.bth.psn = '+1'";
    let (_, json) = verdict(check, Some(PROFILE));
    let replay = json["failures"][0]["replay"].as_str().unwrap();
    assert!(replay.contains(" --profile nic.toml "), "{replay}");
    let waiving = format!("{PROFILE}[[waiver]]\nrule = 'req-5'\nreason = 'Erratum 1'");
    assert_eq!(verdict(check, Some(&waiving)).0, "inconclusive");
}

#[test]
fn the_profiles_capabilities_pick_the_vectors() {
    let folder = folder(&[("nic.toml", PROFILE)]);
    let names = "endpoint/ev-probe-is-answered endpoint/ev-probe-is-sent trim/stub-draws-a-nack";
    let line = format!("vectors run {names} --engine model --profile nic.toml");
    let (status, json, _) = mrc(folder.path(), &line);
    let verdicts = [0, 1, 2].map(|index| json["runs"][index]["verdict"].clone());
    assert_eq!(json!(verdicts), json!(["pass", "skipped", "skipped"]));
    assert_eq!(status, 0);
}

#[test]
fn export_and_check_read_the_same_file() {
    let folder = folder(&[("nic.toml", PROFILE), ("mine.toml", &vector(""))]);
    let here = folder.path();
    let export = "vectors export mine.toml --profile nic.toml --out out";
    assert_eq!(mrc(here, export).0, 0);
    let script = fs::read_to_string(here.join("out/mine/write/script.jsonl")).unwrap();
    for setting in [r#""udp_port":4971"#, r#""first_rqmsn":1,"#] {
        assert!(script.contains(setting), "{setting}");
    }

    assert_eq!(mrc(here, "cosim clean --engine model --capture").0, 0);
    let check = "check mrc-out/clean.nic0.pcapng --udp-port 4791";
    assert_eq!(mrc(here, check).0, 0);
    // The capture's writes have none of the profile's code points for data.
    let (status, json, _) = mrc(here, &format!("{check} --profile nic.toml"));
    assert_eq!(
        (status, &json["violations"][0]["rule"]),
        (1, &json!("REQ-17"))
    );
}

#[test]
fn each_command_refuses_a_waiver_of_no_rule() {
    let folder = folder(&[(
        "nic.toml",
        "format = 1\n[[waiver]]\nrule = 'SACK-99'\nreason = ''",
    )]);
    for command in ["check a.pcap", "vectors run trim", "vectors export trim"] {
        let (status, json, errors) = mrc(folder.path(), &format!("{command} --profile nic.toml"));
        let said = format!("{json}{errors}");
        assert!(said.contains("nic.toml:3:8: `SACK-99` is not"), "{said}");
        assert_eq!(status, 2);
    }
}

fn rules(ids: &[&str]) -> String {
    let entry =
        |id: &&str| format!("[[requirement]]\nid = '{id}'\nlevel = 'must'\ntext = 'A rule.'\n");
    format!("format = 1\n{}", String::from_iter(ids.iter().map(entry)))
}

#[test]
fn coverage_counts_the_users_vectors_against_the_users_rules() {
    let folder = folder(&[
        ("mine.toml", &vector("must.ACME-1.reth.dmalen = 8")),
        ("rules.toml", &rules(&["acme-1", "TRIM-7"])),
    ]);
    let line = "vectors coverage --vectors mine.toml --requirements rules.toml";
    let (status, json, _) = mrc(folder.path(), line);
    let vectors = [0, 1].map(|index| json["requirements"][index]["vectors"].clone());
    assert_eq!((status, json!(vectors)), (1, json!([["mine/write"], []])));
    for more in ["ACME", "--with-built-in"] {
        assert_eq!(mrc(folder.path(), &format!("{line} {more}")).0, 0, "{more}");
    }
}

#[test]
fn coverage_refuses_bad_rules_and_unreadable_vectors() {
    for (ids, cause) in [
        (["ACME-1", "acme-1"], "`ACME-1` is listed twice"),
        (["ACME-1", "my rule"], "`my rule` is not a rule"),
        (["ACME-1", "ACME-2"], "none.toml"),
    ] {
        let folder = folder(&[("rules.toml", &rules(&ids))]);
        let line = "vectors coverage --vectors none.toml --requirements rules.toml";
        let (status, json, errors) = mrc(folder.path(), line);
        assert!(format!("{json}{errors}").contains(cause), "{errors}");
        assert_eq!(status, 2);
    }
}
