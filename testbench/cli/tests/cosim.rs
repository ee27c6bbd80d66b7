//! `mrc cosim`, run as a user runs it.

use std::path::Path;
use std::process::Command;

use serde_json::{Value as Json, json};

const MRC: &str = env!("CARGO_BIN_EXE_mrc");

const UNMET: &str = "format = 1\nflow = [{ count = 2 }]\nexpect.host.messages = 3\n";

struct Ended {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Ended {
    fn json(&self) -> Json {
        serde_json::from_str(&self.stdout).unwrap()
    }
}

fn finish(command: &mut Command, folder: &Path) -> Ended {
    let output = command.current_dir(folder).output().unwrap();
    Ended {
        status: output.status.code().unwrap(),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

fn cosim(folder: &Path, args: &[&str]) -> Ended {
    finish(
        Command::new(MRC)
            .args(["cosim", "--engine", "model"])
            .args(args),
        folder,
    )
}

fn list(args: &[&str]) -> Ended {
    let mut command = Command::new(MRC);
    finish(command.args(["cosim", "--list"]).args(args), Path::new("."))
}

/// Hides the figures in a table's rows, which move whenever a latency does.
fn masked(text: &str) -> String {
    let mask = |line: &str| match line.contains(',') && !line.contains("seed") {
        true => line.replace(|letter: char| letter.is_ascii_digit(), "#"),
        false => line.replace('\\', "/"),
    };
    text.lines().map(mask).collect::<Vec<_>>().join("\n")
}

#[test]
fn the_table_has_a_row_for_each_scenario_and_then_the_speed() {
    let folder = tempfile::tempdir().unwrap();
    let ended = cosim(folder.path(), &["clean", "line-rate", "trimming"]);
    assert_eq!((ended.status, ended.stderr.as_str()), (0, ""));
    let (table, timing) = ended.stdout.rsplit_once(" in ").unwrap();
    assert!(timing.ends_with(" cycles a second\n"), "{timing}");
    insta::assert_snapshot!(masked(table));
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn json_is_the_same_at_any_thread_count() {
    let folder = tempfile::tempdir().unwrap();
    let words = [
        "line-rate",
        "corruption",
        "clean",
        "--json",
        "--config=FPGA100",
        "--seed=7",
    ];
    let [one, many] =
        ["-j1", "-j8"].map(|jobs| cosim(folder.path(), &[&words[..], &[jobs]].concat()));
    assert_eq!((one.status, &one.stdout), (0, &many.stdout));

    let summary = one.json();
    let runs = summary["runs"].as_array().unwrap();
    let cycles: u64 = runs.iter().map(|run| run["cycles"].as_u64().unwrap()).sum();
    assert_eq!(
        (&summary["passed"], &summary["cycles"]),
        (&json!(true), &json!(cycles))
    );
    assert_eq!(
        (&runs[0]["name"], &runs[0]["passed"]),
        (&json!("line-rate"), &json!(true))
    );
    assert!((95.0..100.0).contains(&runs[0]["goodput_gbps"].as_f64().unwrap()));
    assert_eq!(runs[2]["counters"]["host.messages"], 64);
    assert!(runs[2].get("goodput_gbps").is_none() && summary.get("failures").is_none());
}

#[test]
fn many_nics_get_a_row_for_each_flow() {
    let folder = tempfile::tempdir().unwrap();
    let table = cosim(folder.path(), &["all-to-all"]).stdout;
    let row = table.lines().find(|row| row.starts_with("all-to-all 0"));
    let run = &cosim(folder.path(), &["all-to-all", "--json"]).json()["runs"][0];
    let flow = &run["flows"][0];
    assert_eq!(flow["transfers"].as_array().unwrap().len(), 8 * 7);
    for (words, time) in [
        ("50%", &flow["finished_us"]["50%"]),
        ("all", &flow["slowest_us"]),
    ] {
        let expected = format!("{words} in {:.1} µs", time.as_f64().unwrap());
        assert!(row.unwrap().contains(&expected), "{table}");
    }
}

#[test]
fn list_names_the_built_in_scenarios() {
    insta::assert_snapshot!(list(&[]).stdout);
    let listed = list(&["--json"]).json();
    assert_eq!(listed["scenarios"][0]["name"], "clean");
}

#[test]
fn all_and_large_between_them_select_each_thing_built_in_once() {
    let names = |words: &[&str]| {
        let listed = list(words).stdout;
        let names = listed.lines().filter_map(|line| line.split(' ').next());
        let mut names: Vec<_> = names.map(String::from).collect();
        names.sort();
        names
    };
    let (all, large) = (names(&["ALL"]), names(&["large"]));
    assert!(all.contains(&"slow-links".into()), "{all:?}");
    assert!(large.contains(&"scale-1024".into()), "{large:?}");
    let mut both = [all, large].concat();
    both.sort();
    assert_eq!(both, names(&[]));
}

#[test]
fn a_variant_is_a_run_of_its_own() {
    let folder = tempfile::tempdir().unwrap();
    let text = "format = 1\nflow = [{ count = 1 }]\nvariant.two.flow = [{ count = 2 }]\n";
    std::fs::write(folder.path().join("it.toml"), text).unwrap();
    let summary = cosim(folder.path(), &["it.toml", "--json"]).json();
    let runs = summary["runs"].as_array().unwrap();
    let row = |run: &Json| json!([run["name"], run["counters"]["host.messages"]]);
    let rows: Json = runs.iter().map(row).collect();
    assert_eq!(rows, json!([["it", 1], ["it.two", 2]]));
}

#[cfg(unix)]
#[test]
fn the_replay_command_repeats_a_failure_whatever_the_file_is_called() {
    for name in ["it's $(touch oops) *.toml", "-x.toml"] {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join(name), UNMET).unwrap();
        let first = cosim(
            folder.path(),
            &["--json", "--seed=5", "--config=fpga100", "--", name],
        );
        let failure = &first.json()["failures"][0];
        assert_eq!((first.status, &first.json()["passed"]), (1, &json!(false)));
        assert_eq!(failure["message"], "host.messages is 2; expected == 3");

        let script = format!(
            "mrc() {{ \"$MRC\" \"$@\" --json; }}; {}",
            failure["replay"].as_str().unwrap()
        );
        let again = finish(
            Command::new("sh").args(["-c", &script]).env("MRC", MRC),
            folder.path(),
        );
        assert_eq!((again.status, again.stdout), (1, first.stdout));
        assert!(!folder.path().join("oops").exists());
    }
}

#[test]
fn a_failure_leaves_captures_and_the_rest_still_run() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("unmet.toml"), UNMET).unwrap();
    let ended = cosim(folder.path(), &["unmet.toml", "clean", "--out", "here"]);
    assert_eq!(ended.status, 1);
    insta::assert_snapshot!(masked(ended.stdout.rsplit_once(" in ").unwrap().0));

    let decoded = finish(
        Command::new(MRC).args(["decode", "-b", "here/unmet.nic1.pcapng"]),
        folder.path(),
    );
    assert_eq!(
        decoded.stdout.matches("WRITE_").count(),
        16,
        "{}",
        decoded.stdout
    );
}

#[test]
fn capture_writes_every_frame_of_a_run_that_passes() {
    let folder = tempfile::tempdir().unwrap();
    let run = &cosim(folder.path(), &["clean", "--capture", "--json"]).json()["runs"][0];
    let capture = folder.path().join(run["captures"][0].as_str().unwrap());
    let frames = mrc_capture::Reader::open(&capture).unwrap().count();
    assert_eq!(run["counters"]["network.sent"], frames);
}

#[test]
fn bad_input_is_refused_before_anything_runs() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(
        folder.path().join("bad.toml"),
        "format = 1\n[[flow]]\nsise = 1\n",
    )
    .unwrap();
    let cases = [
        ("trimmng", "did you mean `trimming`?"),
        ("absent.toml", "absent.toml: cannot read it"),
        (".", "cannot read it"),
        ("bad.toml", "bad.toml:3:1: unknown key `sise`"),
        ("--config=fpga", "did you mean `fpga100`?"),
        ("--jobs=0", "--jobs"),
    ];
    for (word, expected) in cases {
        let ended = cosim(folder.path(), &["clean", word]);
        assert_eq!((ended.status, ended.stdout.as_str()), (2, ""), "{word}");
        assert!(ended.stderr.contains(expected), "{}", ended.stderr);
    }
}

#[cfg(not(feature = "rtl"))]
#[test]
fn a_build_without_rtl_runs_the_model_and_says_so() {
    let ended = finish(Command::new(MRC).args(["cosim", "clean"]), Path::new("."));
    assert_eq!(ended.status, 0);
    assert!(
        ended.stderr.contains("the model ran alone"),
        "{}",
        ended.stderr
    );

    let ended = finish(
        Command::new(MRC).args(["cosim", "--engine", "lockstep"]),
        Path::new("."),
    );
    assert_eq!((ended.status, ended.stdout.as_str()), (2, ""));
    assert!(ended.stderr.contains("--engine model"), "{}", ended.stderr);
}
