//! A pass is a claim: what was stopped, left over or run in another's place does not pass.
#![cfg(unix)]

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use serde_json::Value as Json;

const MRC: &str = env!("CARGO_BIN_EXE_mrc");

const UNMET: &str = "format = 1\nflow = [{ count = 2 }]\nexpect.host.messages = 3\n";

/// A vector that holds only if `psn` is `+0`.
fn vector(name: &str, psn: &str) -> String {
    format!(
        "format = 1\nname = '{name}'\nrole = 'requester'\nstep = [{{ post = 'write', length = 8 }}, \
         {{ expect = 'write', arrives = 'must.REQ-1', must.REQ-1.bth.psn = '{psn}' }}]\n"
    )
}

/// A working directory.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn write(&self, name: &str, text: &str) {
        mrc_text::write_whole(self.0.path().join(name), text).unwrap();
    }

    fn read(&self, name: &str) -> Option<String> {
        fs::read_to_string(self.0.path().join(name)).ok()
    }

    fn spawn(&self, line: &str) -> Child {
        let mut command = Command::new(MRC);
        command.current_dir(&self.0).args(line.split(' '));
        command.env("CLICOLOR_FORCE", "1").env_remove("NO_COLOR");
        let command = command.stdout(Stdio::piped()).stderr(Stdio::piped());
        command.spawn().unwrap()
    }

    /// Standard output and then standard error, colours included.
    #[track_caller]
    fn mrc(&self, line: &str, status: i32) -> String {
        finish(self.spawn(line), status)
    }

    /// Starts a campaign that would take hours, and returns once it has run a case.
    fn start_fuzzing(&self, options: &str) -> Child {
        let job = "fuzz --engine model --config fpga100 --cases 1M -j1 --corpus corpus";
        let mut child = self.spawn(&format!("{job} {options}"));
        let corpus = self.0.path().join("corpus/fpga100");
        while fs::read_dir(&corpus).map_or(0, Iterator::count) == 0 {
            assert_eq!(child.try_wait().unwrap(), None);
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
        child
    }
}

#[track_caller]
fn finish(child: Child, status: i32) -> String {
    let output = child.wait_with_output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(status), "{text}");
    text
}

#[test]
fn an_interrupted_campaign_keeps_its_results_and_has_not_passed() {
    for signal in ["TERM", "INT"] {
        let folder = Folder::new();
        let child = folder.start_fuzzing("--junit a.xml --report a.html");
        let kill = format!("kill -{signal} {}", child.id());
        Command::new("sh").args(["-c", &kill]).status().unwrap();
        let said = finish(child, 1);
        assert!(said.contains("fuzz interrupted") && !said.contains("passed"));
        let results: Json = folder.read("mrc-out/fuzz.json").unwrap().parse().unwrap();
        assert_eq!([&results["passed"], &results["complete"]], [false; 2]);
        assert!(results["cycles"].as_u64() > Some(0));
        assert!(folder.read("a.xml").unwrap().contains(r#"errors="1""#));
        assert!(folder.read("a.html").unwrap().contains("mrc fuzz: failed"));
        assert!(
            folder
                .mrc("merge mrc-out/fuzz.json", 2)
                .contains("was interrupted")
        );
    }
}

#[test]
fn a_killed_campaign_leaves_nothing_of_an_earlier_one() {
    let folder = Folder::new();
    let files = ["mrc-out/fuzz.2-of-2.json", "a.xml", "a.html"];
    files.iter().for_each(|name| folder.write(name, "passed"));
    let mut child = folder.start_fuzzing("--shard 2/2 --junit a.xml --report a.html");
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!(files.map(|name| folder.read(name)), [None, None, None]);
}

#[test]
fn a_killed_shard_of_vectors_fails_the_merge_that_passed_before() {
    let folder = Folder::new();
    folder.write("v/a.toml", &vector("a", "+0"));
    let shard = |index| format!("vectors run v --engine model -j1 --shard {index}/2");
    let merge = "merge mrc-out/vectors.1-of-2.json mrc-out/vectors.2-of-2.json --junit a.xml";
    folder.mrc(&shard(1), 0);
    folder.mrc(&shard(2), 1);
    folder.mrc(merge, 0);

    let mut child = folder.spawn("vectors run --engine model -j1 --shard 2/2");
    let mut printed = BufReader::new(child.stdout.take().unwrap());
    printed.read_line(&mut String::new()).unwrap();
    child.kill().and_then(|()| child.wait()).unwrap();
    assert!(folder.mrc(merge, 2).contains("2-of-2.json: cannot read it"));
    assert_eq!(
        [folder.read("a.xml"), folder.read("mrc-out/vectors.json")],
        [None, None]
    );
}

#[test]
fn merge_refuses_other_vectors_and_other_builds_and_opens_results_with_no_build() {
    let folder = Folder::new();
    folder.write("v/a.toml", &vector("a", "+0"));
    folder.write("v/b.toml", &vector("b", "+0"));
    let shard = |index| {
        folder.mrc(
            &format!("vectors run v --engine model --json --shard {index}/2"),
            0,
        )
    };
    let shards = [1, 2].map(shard);
    let merge = |[first, second]: [&str; 2], status| {
        folder.write("1", first);
        folder.write("2", second);
        folder.mrc("merge 1 2", status)
    };
    folder.write("v/a.toml", &vector("a", "+1"));
    assert!(merge([&shards[0], &shard(2)], 2).contains("its selection is"));

    let build = crc32fast::hash(&fs::read(MRC).unwrap());
    let build = format!(r#""build":"{build:08x}","#);
    let other = shards[1].replace(&build, r#""build":"0","#);
    assert!(merge([&shards[0], &other], 2).contains("its build is"));
    let stored = shards.each_ref().map(|shard| shard.replace(&build, ""));
    assert!(merge([&shards[0], &stored[1]], 2).contains("its build is"));
    merge([&stored[0], &stored[1]], 0);
}

#[test]
fn vectors_that_are_all_skipped_fail_in_junit_too() {
    let folder = Folder::new();
    folder.write("a.toml", &(vector("a", "+0") + "needs.min_planes = 99"));
    let said = folder.mrc(
        "vectors run a.toml --engine model --shard 1/1 --junit a.xml",
        1,
    );
    assert!(said.contains("nothing was checked"), "{said}");
    folder.mrc("merge mrc-out/vectors.json --junit b.xml", 1);
    for name in ["a.xml", "b.xml"] {
        assert!(folder.read(name).unwrap().contains(r#"errors="1""#));
    }
}

#[test]
fn the_users_vectors_win_over_a_built_in_name() {
    let folder = Folder::new();
    for name in ["trim/mine.toml", "wrap.toml", "vectors/mine.toml"] {
        folder.write(name, &vector("mine/wrong", "+1"));
    }
    for (line, status, path) in [
        ("vectors run trim --engine model", 1, "./trim"),
        ("vectors run wrap --engine model", 1, "./wrap.toml"),
        ("vectors list trim", 0, "./trim"),
        ("vectors export trim --json", 0, "./trim"),
        ("vectors generate trim --json", 0, "./trim"),
        ("cosim vectors --engine model", 1, "./vectors"),
    ] {
        let said = folder.mrc(line, status);
        assert!(
            said.contains("mine/wrong") && said.contains(&format!("is your {path};")),
            "{said}"
        );
    }
    assert!(
        !folder
            .mrc("vectors list built-in:trim", 0)
            .contains("mine/wrong")
    );
}

#[test]
fn the_users_scenario_wins_over_a_built_in_name_but_joins_no_group() {
    let folder = Folder::new();
    for (word, file) in [("clean", "clean"), ("loss", "loss.toml"), ("all", "all")] {
        folder.write(file, &format!("description = 'Mine'\n{UNMET}"));
        let said = folder.mrc(&format!("cosim {word} --engine model"), 1);
        assert!(said.contains(&format!("is your ./{file};")), "{said}");
    }
    assert!(!folder.mrc("cosim --list built-in:all", 0).contains("Mine"));
    folder.write("large/a.toml", UNMET);
    folder.mrc("cosim --list large", 2);
    folder.write("trimming/trimming.nic0.pcapng", "");
    folder.mrc("cosim --list trimming", 0);
    folder.mrc("cosim built-in:clean --engine model --capture", 0);
    assert!(folder.0.path().join("mrc-out/clean.nic0.pcapng").exists());
}

#[test]
fn an_output_that_cannot_be_written_is_refused_before_the_run() {
    let folder = Folder::new();
    folder.write("file", "");
    folder.write("taken/slow-links.blind.nic1.pcapng/inner", "");
    for line in [
        "cosim clean --capture --out file",
        "cosim clean slow-links --capture --out taken",
        "cosim clean --out file/below",
        "cosim --replay file --out file",
        "vectors run trim --out file",
    ] {
        let said = folder.mrc(&format!("{line} --engine model"), 2);
        assert!(
            said.contains("cannot write it") && said.lines().count() == 1,
            "{said}"
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_no_failure_of_the_nic() {
    let folder = Folder::new();
    std::os::unix::fs::symlink("/dev/full", folder.0.path().join("clean.nic0.pcapng")).unwrap();
    let said = folder.mrc("cosim clean --engine model --capture --out . --json", 2);
    let summary: Json = said.lines().next().unwrap().parse().unwrap();
    assert_eq!(
        [&summary["passed"], &summary["runs"][0]["passed"]],
        [false, true]
    );
    assert!(summary.get("failures").is_none() && said.contains("No space left"));
}

#[test]
fn a_sweep_never_replaces_its_original() {
    let folder = Folder::new();
    let held = vector("a", "+0") + "psn_origin = 5\nqp = { envelope = 'ipv4', pmtu = 256 } # mine";
    folder.write("a.toml", &held);
    folder.mrc("vectors generate a.toml --fault corrupt --out .", 2);
    assert_eq!(folder.read("a.toml"), Some(held));
}

#[test]
fn control_characters_in_files_and_their_names_are_spelled_out() {
    let folder = Folder::new();
    let text = r#""\u001b]0;x\u0007\u001b[8m\u009b\r""#;
    folder.write("a.toml", &format!("description = {text}\n{UNMET}"));
    folder.write(
        "b.toml",
        &format!("summary = {text}\n{}", vector("b", "+0")),
    );
    folder.write("\x1b[8m.toml", UNMET);
    for (line, status) in [
        ("cosim --list a.toml", 0),
        ("cosim --list a.toml --json", 0),
        ("vectors list b.toml", 0),
        ("cosim \x1b[8m.toml --engine model -v", 1),
        ("check \x1b[8m.pcap", 2),
        ("decode \x1b[8m.pcap", 2),
    ] {
        let said = folder.mrc(line, status);
        assert!(said.contains(r"\u001b[8m"), "{said:?}");
        assert!(!said.contains("\x1b[8m") && !said.contains(['\x07', '\u{9b}', '\r', '\0']));
    }
    assert!(!folder.mrc("check --\x1b[8m\r", 2).contains(['\x1b', '\r']));
    assert!(folder.mrc("cosim --list a.toml", 0).starts_with("\x1b[1ma"));
}

#[test]
fn a_refused_run_leaves_no_earlier_verdict() {
    let folder = Folder::new();
    folder.write("bad.toml", "format = 2");
    let too_many = format!("check --report a.html{}", " a.pcap".repeat(65));
    for (line, earlier) in [
        ("check a.pcap --profile bad.toml --report a.html", "a.html"),
        (&too_many, "a.html"),
        ("fuzz --report a.txt --junit a.xml", "a.xml"),
        ("fuzz --junit a.txt", "mrc-out/fuzz.json"),
        ("vectors run --report a.txt --junit a.xml", "a.xml"),
        (
            "vectors run --shard 1/1 --junit a.txt",
            "mrc-out/vectors.json",
        ),
        ("merge a.json --report a.txt --junit a.xml", "a.xml"),
    ] {
        folder.write(earlier, "passed");
        folder.mrc(line, 2);
        assert_eq!(folder.read(earlier), None, "{line}");
    }
}

#[test]
fn a_line_feed_in_a_name_or_a_text_starts_no_line() {
    let folder = Folder::new();
    let named = |text: &str| text.replace('@', "x\nFORGED");
    folder.write(&named("@.toml"), UNMET);
    folder.write(&named("v/@.toml"), &vector("a", "+1"));
    folder.write(&named("broken/@.toml"), "format = 2");
    folder.write(
        "key.toml",
        "format = 1\n\"x\\nFORGED\" = 1\n\"X\\nFORGED\" = 2",
    );
    folder.write(&named("@.json"), r#"{"format": 1, "shard": "x\nFORGED"}"#);
    for (line, status) in [
        ("cosim --list @.toml", 0),
        (
            "cosim @.toml --engine model --capture --out @ --report @.html -vv",
            1,
        ),
        ("cosim key.toml", 2),
        ("cosim @.gone", 2),
        ("cosim --replay @.gone", 2),
        ("check @/@.nic0.pcapng @/@.nic0.pcapng", 0),
        ("check @.gone", 2),
        ("check a.pcap --profile @.toml", 2),
        ("check a.pcap --report @.txt", 2),
        ("check --@", 2),
        ("decode @.toml", 2),
        ("vectors run v --engine model", 1),
        ("vectors list broken @.gone", 2),
        ("vectors generate --count 1 --out @", 0),
        ("vectors export placement --out @", 0),
        ("fuzz --engine model --corpus @.toml", 2),
        ("merge @.json", 2),
        ("init @/@.toml", 0),
        ("rtl @", 2),
    ] {
        let said = folder.mrc(&named(line), status);
        let is_forged = |line: &str| line.trim_start().starts_with("FORGED");
        assert!(said.contains("FORGED"), "{line}: {said}");
        assert!(!said.lines().any(is_forged), "{line}: {said}");
    }
}
