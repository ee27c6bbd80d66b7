//! `mrc fuzz`, `--shard` and `mrc merge`, run as a user runs them.

use std::fs;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use serde_json::{Value as Json, json};

/// A scenario whose limit is never met, so it fails on a correct NIC. The second flow has no part
/// in that.
const FAILING: &str = "format = 1
    network.base_rtt = '100ns'
    flow = [{ count = 8, size = 100 }, { count = 2, size = 7, write_imm = '100%' }]
    expect.network.trimmed = 1";

/// A vector that passes with a warning, since no SACK has that PSN.
const WARNING_VECTOR: &str = "format = 1
    name = 'mine/a'
    role = 'responder'
    peer.write = [{ length = 8 }]
    [[step]]
    inject = 'write'
    each.bth = { psn = ['+0'], ackreq = [1] }
    [[step]]
    expect = 'sack'
    arrives = 'must.SACK-3'
    should.SACK-3.seth.cack_psn = '+9'";

fn command(folder: &Path, line: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mrc"));
    command.current_dir(folder).args(line.split(' '));
    command
}

#[track_caller]
fn mrc(folder: &Path, line: &str, status: i32) -> String {
    let Output {
        stdout,
        stderr,
        status: found,
    } = command(folder, line).output().unwrap();
    let text = String::from_utf8([stdout, stderr].concat()).unwrap();
    assert_eq!(found.code(), Some(status), "{text}");
    text
}

#[track_caller]
fn fuzz(folder: &Path, options: &str, status: i32) -> String {
    mrc(
        folder,
        &format!("fuzz --engine model --config fpga100 {options}"),
        status,
    )
}

fn parsed(text: &str) -> Json {
    serde_json::from_str(text).unwrap()
}

fn folder_with_corpus(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let corpus = folder.path().join("corpus/fpga100");
    fs::create_dir_all(&corpus).unwrap();
    files
        .iter()
        .for_each(|(name, text)| fs::write(corpus.join(name), text).unwrap());
    folder
}

#[test]
fn results_are_printed_and_saved_and_kept_cases_run_again() {
    let folder = folder_with_corpus(&[]);
    let text = fuzz(folder.path(), "--cases 3 --corpus corpus --json", 0);
    assert_eq!(
        text,
        fs::read_to_string(folder.path().join("mrc-out/fuzz.json")).unwrap()
    );
    let results = parsed(&text);
    let runs = results["runs"].as_array().unwrap();
    assert_eq!((&results["passed"], runs.len()), (&json!(true), 3));
    assert_eq!(
        results["cycles"],
        runs.iter()
            .map(|it| it["cycles"].as_u64().unwrap())
            .sum::<u64>()
    );
    assert!(results["coverage"]["counts"]["request.in_order"].as_u64() > Some(0));

    let kept = runs.iter().filter(|run| run["kept"] == true).count();
    let again = parsed(&fuzz(
        folder.path(),
        "--cases 1 --seed 2 --corpus corpus --json",
        0,
    ));
    assert!(kept > 0);
    assert_eq!(again["runs"].as_array().unwrap().len(), kept + 1);
}

#[test]
fn shards_merge_into_one_group_whose_shrunk_case_replays() {
    let folder = folder_with_corpus(&[("a-0.toml", FAILING), ("a-1.toml", FAILING)]);
    let folder = folder.path();
    for shard in ["1/2", "2/2"] {
        fuzz(
            folder,
            &format!("--cases 2 --keep-going --corpus corpus --out far --shard {shard}"),
            1,
        );
    }
    let merged = mrc(
        folder,
        "merge far/fuzz.2-of-2.json far/fuzz.1-of-2.json --json --junit x.xml",
        1,
    );
    let (merged, report) = (
        parsed(&merged),
        fs::read_to_string(folder.join("x.xml")).unwrap(),
    );
    let [failure] = &merged["failures"].as_array().unwrap()[..] else {
        panic!("{merged}");
    };
    assert_eq!(
        (&failure["count"], merged["runs"].as_array().unwrap().len()),
        (&json!(2), 4)
    );
    assert!(!failure["scenario"].as_str().unwrap().contains("write_imm"));
    assert!(
        report.contains(r#"tests="2" failures="1""#) && report.contains("&quot;"),
        "{report}"
    );

    fs::remove_dir_all(folder.join("far")).unwrap();
    let replay = failure["replay"]
        .as_str()
        .unwrap()
        .strip_prefix("mrc ")
        .unwrap();
    assert!(mrc(folder, replay, 1).contains(failure["message"].as_str().unwrap()));
}

#[test]
fn merge_refuses_all_but_each_shard_of_one_job() {
    let folder = folder_with_corpus(&[]);
    let folder = folder.path();
    let first = fuzz(folder, "--cases 3 --shard 1/3 --json", 0);
    let files = [
        ("1", first.clone()),
        ("2", first.replace("1/3", "2/3")),
        ("seed", first.replace(r#""seed":1"#, r#""seed":2"#)),
        ("of-4", first.replace("1/3", "3/4")),
        (
            "stopped",
            first.replace(r#""complete":true"#, r#""complete":false"#),
        ),
        ("newer", first.replace(r#""format":1"#, r#""format":2"#)),
        ("cut", first[..40].to_owned()),
    ];
    files
        .iter()
        .for_each(|(name, text)| fs::write(folder.join(name), text).unwrap());
    let lines = [
        "1", "1 2", "1 2 1", "1 seed", "1 of-4", "stopped", "newer", "cut",
    ];
    let errors = lines.map(|files| mrc(folder, &format!("merge {files}"), 2));
    insta::assert_snapshot!(errors.concat());
}

#[test]
fn shards_of_the_vectors_add_up_to_the_whole() {
    let folder = folder_with_corpus(&[]);
    let run = |more: &str| {
        let line = format!("vectors run wrap --engine model --coverage --json{more}");
        parsed(&mrc(folder.path(), &line, 0))
    };
    let (whole, _, _) = (run(""), run(" --shard 1/2"), run(" --shard 2/2"));
    let line = "merge mrc-out/vectors.1-of-2.json mrc-out/vectors.2-of-2.json --json";
    assert!(whole["coverage"]["hit"].as_u64() > Some(0));
    assert!(parsed(&mrc(folder.path(), line, 0)) == whole);
}

#[test]
fn shards_that_outnumber_the_work_merge_into_a_pass() {
    let folder = folder_with_corpus(&[]);
    let folder = folder.path();
    fs::write(folder.join("one.toml"), WARNING_VECTOR).unwrap();
    for (job, stem) in [
        ("fuzz --cases 1", "fuzz"),
        ("vectors run one.toml", "vectors"),
    ] {
        mrc(folder, &format!("{job} --engine model --shard 1/2"), 0);
        let said = mrc(folder, &format!("{job} --engine model --shard 2/2"), 1);
        assert!(said.contains("shard 2/2 had nothing to run"), "{said}");
        let line = format!("merge mrc-out/{stem}.1-of-2.json mrc-out/{stem}.2-of-2.json");
        mrc(folder, &line, 0);
    }
}

#[test]
fn merged_vectors_keep_their_warnings_failures_and_unreadable_files() {
    let folder = folder_with_corpus(&[]);
    let folder = folder.path();
    let failing = (WARNING_VECTOR.replace("should.", "must.")).replace("mine/a", "mine/b");
    for (name, text) in [("a", WARNING_VECTOR), ("b", &failing), ("c", "format = 2")] {
        fs::write(folder.join(format!("{name}.toml")), text).unwrap();
    }
    let job = "vectors run a.toml b.toml c.toml --engine model";
    for more in ["--junit whole.xml", "--shard 1/2", "--shard 2/2"] {
        mrc(folder, &format!("{job} {more}"), 2);
    }
    let line = "merge mrc-out/vectors.1-of-2.json mrc-out/vectors.2-of-2.json";
    let said = mrc(
        folder,
        &format!("{line} --junit merged.xml --report merged.html"),
        2,
    );
    assert!(said.contains("FAIL  mine/b"), "{said}");
    assert_eq!(said.matches("c.toml:1:10").count(), 1, "{said}");
    let [whole, merged, page] = ["whole.xml", "merged.xml", "merged.html"]
        .map(|name| fs::read_to_string(folder.join(name)).unwrap());
    assert_eq!(merged, whole);
    for place in ["a.toml:", "b.toml:", "c.toml:"] {
        assert!(merged.contains(place) && page.contains(place), "{place}");
    }
}

#[cfg(unix)]
#[test]
fn merge_reads_a_pipe() {
    let folder = folder_with_corpus(&[]);
    let mut shard = command(folder.path(), "fuzz --cases 1 --engine model --json");
    let mut shard = shard.stdout(Stdio::piped()).spawn().unwrap();
    let mut merge = command(folder.path(), "merge /dev/stdin --out merged");
    let merged = merge.stdin(shard.stdout.take().unwrap()).output().unwrap();
    assert!(shard.wait().unwrap().success() && merged.status.success());
}

#[test]
fn a_shrunk_case_replaces_only_an_earlier_one_of_its_group() {
    let folder = folder_with_corpus(&[("mine.toml", FAILING)]);
    let folder = folder.path();
    fs::write(folder.join("mine.toml"), FAILING).unwrap();
    for _ in 0..2 {
        let said = fuzz(folder, "--cases 1 --corpus corpus --out .", 1);
        assert!(said.contains("mrc cosim ./mine.2.toml"), "{said}");
    }
    assert_eq!(
        fs::read_to_string(folder.join("mine.toml")).unwrap(),
        FAILING
    );
}

#[test]
fn bad_input_is_refused_before_any_case_runs() {
    let folder = folder_with_corpus(&[("bad.toml", "format = 1\nflwo = []")]);
    fs::create_dir_all(folder.path().join("taken/fuzz.json")).unwrap();
    let faults = [
        ("--shard 0/4", "counted from 1"),
        ("--shard 2", "written I/N"),
        ("--time 60", "a number and a unit"),
        ("--cases 0", "a whole number from 1"),
        ("--corpus corpus", "bad.toml:2:1"),
        (
            "--corpus corpus/fpga100",
            "move it to corpus/fpga100/fpga100",
        ),
        ("--out corpus/fpga100/bad.toml", "cannot write it"),
        ("--out taken", "fuzz.json: cannot write it"),
    ];
    for (options, cause) in faults {
        let said = fuzz(folder.path(), options, 2);
        assert!(said.starts_with("error") && said.contains(cause), "{said}");
    }
}

#[test]
fn the_coverage_of_a_capture_a_run_and_an_older_plan_adds_up() {
    let folder = folder_with_corpus(&[]);
    let folder = folder.path();
    let line = "cosim trimming --engine model --config fpga100 --coverage --capture --json";
    let run = parsed(&mrc(folder, line, 0));
    fs::write(folder.join("cosim.json"), run.to_string()).unwrap();
    let check = mrc(
        folder,
        "check mrc-out/trimming.nic0.pcapng --coverage --json",
        0,
    );
    fs::write(folder.join("check.json"), &check).unwrap();
    let older = json!({ "format": 1, "coverage": {
        "counts": { "rx_last_beat.037": 4, "syndrome.other.tx": 0 },
        "waived": { "syndrome.other.tx": "the NIC sends only codes that MRC defines" },
    }});
    fs::write(folder.join("older.json"), older.to_string()).unwrap();

    let refusal = mrc(folder, "merge check.json older.json", 2);
    assert!(refusal.contains("give --coverage"), "{refusal}");
    let line = "merge --coverage check.json older.json cosim.json --json";
    let merged = parsed(&mrc(folder, line, 0));
    let count = |results: &Json, bin: &str| results["coverage"]["counts"][bin].as_u64().unwrap();
    // Only NIC 0 writes, so its capture shows every resend.
    let bin = "retries.trimmed.1";
    assert!(count(&run, bin) > 0);
    assert_eq!(count(&parsed(&check), bin), count(&run, bin));
    assert_eq!(count(&merged, bin), 2 * count(&run, bin));
    assert_eq!(count(&merged, "rx_last_beat.037"), 4);
    assert!(merged["coverage"]["waived"]["syndrome.other.tx"].is_string());

    let refusal = mrc(folder, "merge --coverage older.json absent.json", 2);
    assert!(refusal.contains("absent.json: cannot read it"), "{refusal}");
    assert!(!folder.join("mrc-out/coverage.json").exists());
}
