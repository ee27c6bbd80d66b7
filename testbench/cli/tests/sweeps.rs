//! `mrc cosim` over several seeds and settings, in shards, and into CSV, JUnit and HTML files.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::process::Command;

use serde_json::{Value as Json, json};
use tempfile::TempDir;

const LOSSY: &str = r#"
    format = 1
    network.path = [{ loss = "2%" }]
    flow = [{ name = "bulk", count = 10, size = "1..32KiB" }]
"#;

const SWEEP: &str = "cosim it.toml --engine model --seed 1..3 --set qp.spray=score,blind \
                     --set network.base_rtt=8us,40us";

/// A folder with one scenario in it, `it.toml`.
struct Folder(TempDir);

struct Ended {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Folder {
    fn new(scenario: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("it.toml"), scenario).unwrap();
        Self(folder)
    }

    /// Runs `mrc` with the words of `line`, split as a shell would.
    fn mrc(&self, line: &str) -> Ended {
        let mut command = Command::new(env!("CARGO_BIN_EXE_mrc"));
        command.args(shlex::split(line).unwrap());
        let output = command.current_dir(&self.0).output().unwrap();
        Ended {
            status: output.status.code().unwrap(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    fn json(&self, line: &str) -> Json {
        let ended = self.mrc(&format!("{line} --json"));
        serde_json::from_str(&ended.stdout).expect(&ended.stderr)
    }

    fn runs(&self, line: &str) -> Vec<Json> {
        self.json(line)["runs"].as_array().unwrap().clone()
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }
}

#[test]
fn each_combination_runs_as_its_own_file_would_at_any_thread_count() {
    let folder = Folder::new(LOSSY);
    let runs = folder.runs(&format!("{SWEEP} -j1"));
    assert_eq!(runs, folder.runs(&format!("{SWEEP} -j8")));
    let labels = BTreeSet::from_iter(runs.iter().map(|run| run["label"].to_string()));
    assert_eq!(labels.len(), 12);

    let last = "it qp.spray=blind network.base_rtt=40us seed=3";
    assert_eq!(runs[11]["label"], last);
    let written = format!("{LOSSY}\nqp.spray = 'blind'\nnetwork.base_rtt = '40us'");
    let alone = &Folder::new(&written).runs("cosim it.toml --engine model --seed 3")[0];
    for key in ["cycles", "counters", "latency", "flows"] {
        assert_eq!(runs[11][key], alone[key], "{key}");
        assert_ne!(runs[10][key], alone[key], "{key}");
    }
}

#[test]
fn the_table_has_the_least_mean_and_greatest_of_the_rows_of_the_csv() {
    let folder = Folder::new(LOSSY);
    let table = folder.mrc(&format!("{SWEEP} --csv runs.csv")).stdout;
    let csv = folder.read("runs.csv");
    let mut lines = csv.lines().map(|line| line.split(','));
    let headings = lines.next().unwrap();
    // Only the column of waste can hold a comma, and these come before it.
    let rows = Vec::from_iter(lines.map(|cells| BTreeMap::from_iter(headings.clone().zip(cells))));
    assert_eq!(rows.len(), 12);
    let spread = |column: &str| {
        let figures = rows[3..6]
            .iter()
            .map(|row| row[column].parse::<f64>().unwrap());
        let mut figures = Vec::from_iter(figures);
        let mean = figures.iter().sum::<f64>() / 3.0;
        figures.sort_by(f64::total_cmp);
        format!("{:.1} {mean:.1} {:.1}", figures[0], figures[2])
    };
    let squeezed = |line: &str| Vec::from_iter(line.split_whitespace()).join(" ");
    let mut lines = table.lines().map(squeezed);
    let line = lines.find(|it| it.starts_with("it score 40us")).unwrap();
    assert!(
        line.contains(&format!("40us {}*", spread("mean_gbps"))),
        "{table}"
    );
    assert!(line.contains(&spread("latency.p99_us")), "{table}");
    assert!(headings.clone().any(|it| it == "flow.bulk.fairness"));
    assert!(headings.clone().any(|it| it == "waste.needless_resends"));
}

#[test]
fn a_setting_reaches_flows_lists_and_variants() {
    let folder = Folder::new(
        "format = 1
        flow = [{ name = 'a', count = 1, size = 100, qp.envelope = 'ipv6' }, { count = 1, size = 100 }]
        variant.other.qp.spray = 'blind'
        config.asic800.qp.envelope = 'srv6-srh'",
    );
    let cases = [
        ("flow.count=3", 0, "host.messages", 6),
        ("FLOW.1.Count=3", 0, "host.messages", 4),
        ("flow.a.count=5 --set flow.count=2", 0, "host.messages", 7),
        ("flow.2.count=4", 0, "host.messages", 6),
        ("'flow=[{count=2, size=[1KiB, 1]}]'", 0, "host.bytes", 1025),
        ("flow.count=2 --set flow.0.size.1=7", 0, "host.bytes", 307),
        ("qp.envelope=ipv4", 0, "wire.ipv4", 2),
        (
            "network.path.duplicate=100% --set network.path.from=0",
            0,
            "network.duplicated",
            2,
        ),
        ("variant.other.flow.a.count=3", 1, "host.messages", 4),
        ("flow.count=3", 1, "host.messages", 6),
    ];
    for (setting, run, counter, expected) in cases {
        let runs = folder.runs(&format!("cosim it.toml --engine model --set {setting}"));
        assert_eq!(runs[run]["counters"][counter], expected, "{setting}");
    }
}

#[test]
fn a_bad_sweep_is_refused_with_its_cause_before_anything_runs() {
    let folder = Folder::new(LOSSY);
    let wide = [
        "flow.count",
        "flow.depth",
        "flow.size",
        "flow.qps",
        "qp.evs",
    ];
    let wide = wide.map(|key| format!("--set {key}=1,2,3,4,5,6,7,8,9 "));
    let mut errors = String::new();
    for words in [
        "--set qp.spray",
        "--set qp.spry=blind",
        "--set qp.spray=score,blnd",
        "--set qp.spray=score,",
        "--set qp.spray=blind,blind",
        "--set qp.spray=blind --set QP.spray=score",
        "--set qp.spray.deep=1",
        "--set flow.5.size=1",
        "--set flow[0].size=1",
        "--set flow.blk.size=1",
        "--set flow.size=[1,2",
        "--set flow.size=1,000",
        "--set network.base_rtt=8",
        "--set network.planes=2,99",
        "--set seed=1,2",
        "--set config.asic800.qp.spray=blind",
        "--seed 5..1",
        "--seed 1-5",
        "--seed 1..3,2",
        "--seed 0..18446744073709551615",
        "--csv it.toml",
        wide.concat().trim_end(),
    ] {
        let ended = folder.mrc(&format!("cosim it.toml --engine model {words}"));
        assert_eq!((ended.status, &*ended.stdout), (2, ""), "{words}");
        let error = ended.stderr.split("\n\nFor more").next().unwrap();
        errors += &format!("$ {words}\n{}\n\n", error.trim_end());
    }
    insta::assert_snapshot!(errors);
}

#[test]
fn each_failed_run_has_its_own_files_and_replay_command() {
    let folder = Folder::new(LOSSY);
    let results = folder.json(
        "cosim it.toml --engine model --seed 4,9 --set 'flow.size=[1,2],[12]' \
         --set 'expect.latency.p99=<= 0.5 round trips'",
    );
    let (mut files, failures) = (BTreeSet::new(), results["failures"].as_array().unwrap());
    for (failure, run) in failures.iter().zip(results["runs"].as_array().unwrap()) {
        let capture = failure["captures"][0].as_str().unwrap();
        assert!(folder.0.path().join(capture).is_file() && files.insert(capture));
        let again = folder.json(&failure["replay"].as_str().unwrap()["mrc ".len()..]);
        assert_eq!(again["runs"][0]["counters"], run["counters"]);
        assert_eq!(again["failures"][0]["message"], failure["message"]);
    }
    assert_eq!(files.len(), 4);
}

#[test]
fn merged_shards_give_the_files_of_the_whole_job() {
    let folder = Folder::new(&format!("{LOSSY}\nvariant.slow.network.rate = '10Gbps'"));
    let failing = format!("{SWEEP} --set 'expect.latency.p50=<= 35us'");
    for (job, status) in [(&*failing, 1), ("cosim it.toml vectors --engine model", 0)] {
        let whole = folder.mrc(&format!("{job} --json --csv a.csv --junit a.xml"));
        (1..=3).for_each(|index| drop(folder.mrc(&format!("{job} --shard {index}/3"))));
        let shards = [3, 1, 2].map(|index| format!("mrc-out/cosim.{index}-of-3.json"));
        let merge = format!("merge {} --csv b.csv --junit b.xml", shards.join(" "));
        let merged = folder.mrc(&format!("{merge} --json"));
        assert_eq!((whole.status, merged.status), (status, status));
        assert!(whole.stdout == merged.stdout);
        assert_eq!(folder.read("a.csv"), folder.read("b.csv"));
        assert_eq!(folder.read("a.xml"), folder.read("b.xml"));
        assert_eq!(folder.read("b.xml").contains("<failure"), status == 1);
        assert!(folder.mrc(&merge).stdout.contains("\nit.slow "));
    }
}

#[test]
fn shards_of_different_sweeps_are_not_merged() {
    let folder = Folder::new(LOSSY);
    let shard = |words| folder.mrc(&format!("cosim it.toml --engine model --shard {words}"));
    shard("1/2 --seed 1..2 --set flow.count=1");
    for other in [
        "2/2 --seed 1..3 --set flow.count=1",
        "2/2 --seed 1 --set flow.count=1",
        "2/2 --seed 1..2 --set flow.count=2",
    ] {
        shard(other);
        let ended = folder.mrc("merge mrc-out/cosim.1-of-2.json mrc-out/cosim.2-of-2.json");
        assert!(ended.stderr.contains("is of another job"), "{other}");
    }
}

#[test]
fn a_users_text_stays_text_in_the_csv_and_on_the_page() {
    let folder = Folder::new(LOSSY);
    let set = r#"--set 'description==1+1,"a, b",<i>'"#;
    let line = format!("cosim it.toml --engine model {set} --csv a.csv --report a.html");
    assert_eq!(folder.mrc(&line).status, 0);
    let (csv, page) = (folder.read("a.csv"), folder.read("a.html"));
    assert!(csv.contains("\nit,\"'=1+1\",1,true,"), "{csv}");
    assert!(csv.contains("\nit,\"\"\"a, b\"\"\",1,true,"), "{csv}");
    assert!(page.contains("&lt;i&gt;") && !page.contains("<i>"));
    assert_eq!(page.matches("<figure class=\"sweep\"").count(), 3);
    assert_eq!(page.matches("type=\"checkbox\"").count(), 3);
}

#[test]
fn a_wasteful_run_passes_and_says_why() {
    let folder = Folder::new("format = 1\nflow = [{ count = 4 }]\nnetwork.base_rtt = '100us'");
    let line = "cosim it.toml --engine model --set qp.timeout=6,12";
    let (ended, runs) = (folder.mrc(line), folder.runs(line));
    assert_eq!((ended.status, &runs[1]["waste"]), (0, &json!(null)));
    assert_eq!(ended.stdout.matches("pass, wasteful").count(), 1);
    let remark = "it qp.timeout=6 wasted the network\n  needless resends";
    assert!(ended.stdout.contains(remark), "{}", ended.stdout);
}
