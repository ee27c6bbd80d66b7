//! `mrc vectors generate`, `mrc vectors export` and `mrc wireshark`, run as a user runs them.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::{Value as Json, json};
use tempfile::tempdir;

fn mrc(folder: &Path, line: &str) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mrc"));
    command.current_dir(folder).args(line.split(' '));
    command.env_remove("CLICOLOR_FORCE").output().unwrap()
}

/// The report of a command that must pass.
fn report(folder: &Path, line: &str) -> Json {
    let output = mrc(folder, &format!("{line} --json"));
    let text = String::from_utf8_lossy(&output.stdout);
    let said = String::from_utf8_lossy(&output.stderr);
    let report: Json = serde_json::from_str(&text).unwrap_or_default();
    let failures = &report["failures"];
    assert_eq!(output.status.code(), Some(0), "{line}: {said}{failures:#}");
    report
}

fn count(list: &Json) -> usize {
    list.as_array().unwrap().len()
}

/// The files under `root`, by their paths within it.
fn files(root: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let (mut found, mut waiting) = (BTreeMap::new(), vec![root.to_owned()]);
    while let Some(path) = waiting.pop() {
        match fs::read_dir(&path) {
            Ok(entries) => waiting.extend(entries.map(|entry| entry.unwrap().path())),
            Err(_) => {
                let bytes = fs::read(&path).unwrap();
                found.insert(path.strip_prefix(root).unwrap().to_owned(), bytes);
            }
        }
    }
    found
}

fn assert_verdicts_on_the_model(folder: &Path, vectors: usize, allowed: &[&str]) {
    let runs = &report(folder, "vectors run --engine model mrc-out/generated")["runs"];
    let verdicts = runs.as_array().unwrap().iter();
    let is_other = |run: &&Json| !allowed.iter().any(|verdict| run["verdict"] == *verdict);
    let others: Vec<_> = verdicts.filter(is_other).collect();
    assert_eq!((count(runs), others), (vectors, Vec::new()));
}

#[test]
fn drawn_vectors_span_each_axis_and_pass() {
    let folder = tempdir().unwrap();
    report(folder.path(), "vectors generate --count 240");
    assert_verdicts_on_the_model(folder.path(), 240, &["pass"]);

    let texts = files(&folder.path().join("mrc-out/generated")).into_values();
    let text = String::from_utf8(texts.flatten().collect()).unwrap();
    let values = |key: &str| {
        let values = text.lines().filter_map(|line| line.split_once(key));
        values.map(|it| it.1).collect::<BTreeSet<_>>().len()
    };
    let spans = ["role =", "qp.envelope =", "qp.pmtu =", "fault:"].map(values);
    assert_eq!(spans, [2, 4, 5, 6]);
    assert!(text.contains("psn_origin = 0xFFFFFF"));
}

#[test]
fn each_built_in_vector_still_passes_when_swept() {
    let folder = tempdir().unwrap();
    let vectors = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../vectors");
    std::os::unix::fs::symlink(vectors, folder.path().join("all")).unwrap();
    let axes = "--envelope ipv4,srv6-srh --pmtu 4KiB --psn 0xFFFFFF --fault corrupt";
    let summary = report(folder.path(), &format!("vectors generate all {axes}"));
    assert_verdicts_on_the_model(
        folder.path(),
        count(&summary["generated"]),
        &["pass", "skipped"],
    );
}

#[test]
fn a_sweep_takes_each_combination_and_says_where_it_cannot() {
    let folder = tempdir().unwrap();
    let sweep = |words: &str| report(folder.path(), &format!("vectors generate {words}"));
    let free = sweep("placement/duplicate-is-acknowledged-again");
    assert_eq!(
        (count(&free["generated"]), &free["held"]),
        (4 * 5 * 3 * 2, &json!([]))
    );
    assert_verdicts_on_the_model(folder.path(), 120, &["pass"]);

    let bound = sweep("placement/reverse-order --envelope ipv4,IPv4 --psn 7 --fault none,loss");
    let name = "placement/reverse-order.ipv4.psn-000007.fault-none";
    assert_eq!(bound["generated"], json!([name]));
    let axes = bound["held"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| &it["axis"]);
    assert_eq!(axes.collect::<Vec<_>>(), ["pmtu", "fault"]);
}

#[test]
fn the_same_seed_gives_the_same_bytes() {
    let folder = tempdir().unwrap();
    for command in ["vectors generate --count 12", "vectors export placement"] {
        let contents = |seed: u8| {
            let out = tempfile::tempdir_in(folder.path()).unwrap();
            let name = out.path().file_name().unwrap().display();
            report(
                folder.path(),
                &format!("{command} --seed {seed} --out {name}"),
            );
            files(out.path())
        };
        let first = contents(5);
        assert!(first == contents(5), "{command}");
        assert!(
            first.into_values().ne(contents(6).into_values()),
            "{command}"
        );
    }
}

#[test]
fn the_manifest_and_the_manual_account_for_each_vector() {
    let folder = tempdir().unwrap();
    let printed = report(folder.path(), "vectors export");
    let root = folder.path().join("mrc-out/export");
    let manifest: Json =
        serde_json::from_slice(&fs::read(root.join("manifest.json")).unwrap()).unwrap();
    assert_eq!(printed, manifest);

    let left_out = manifest["left_out"].as_array().unwrap();
    let built_in = mrc_vectors::Suite::built_in().vectors;
    assert_eq!(
        count(&manifest["exported"]) + left_out.len(),
        built_in.len()
    );
    for vector in built_in {
        let is_listed = left_out.iter().any(|it| it["name"] == vector.name());
        assert_ne!(
            root.join(vector.name()).exists(),
            is_listed,
            "{}",
            vector.name()
        );
    }
    let nacked = left_out
        .iter()
        .find(|it| it["name"] == "trim/nack-is-resent-on-another-ev");
    assert_eq!(nacked.unwrap()["cause"], "interactive");
    assert_that_the_manual_counts(left_out);
}

fn assert_that_the_manual_counts(left_out: &[Json]) {
    let built_in = mrc_vectors::Suite::built_in().vectors;
    let mut areas = BTreeMap::<_, (usize, usize)>::new();
    for name in built_in.iter().map(|vector| vector.name()) {
        let (left, all) = areas.entry(name.split('/').next().unwrap()).or_default();
        *left += usize::from(left_out.iter().any(|it| it["name"] == name));
        *all += 1;
    }
    areas.retain(|_, (left, _)| *left > 0);
    let areas = (areas.iter()).map(|(area, (left, all))| format!("`{area}` {left}/{all}"));
    let with_cause = |cause| left_out.iter().filter(|it| it["cause"] == cause).count();
    let expected = format!(
        "By default {} of the {} built-in vectors are left out: {} `interactive`, and {} \
         `unsupported`. By area, they are {}.",
        left_out.len(),
        built_in.len(),
        with_cause("interactive"),
        with_cause("unsupported"),
        Vec::from_iter(areas).join(", "),
    );
    let page = fs::read_to_string("../../docs/reference/export.md").unwrap();
    let page = Vec::from_iter(page.split_whitespace()).join(" ");
    assert!(page.contains(&expected), "export.md must say: {expected}");
}

#[test]
fn an_export_of_nothing_does_not_pass() {
    let folder = tempdir().unwrap();
    let output = mrc(
        folder.path(),
        "vectors export trim/nack-is-resent-on-another-ev",
    );
    assert_eq!(output.status.code(), Some(1));
}

#[test]
fn bad_options_are_refused_before_anything_is_written() {
    let folder = tempdir().unwrap();
    for (line, hint) in [
        ("generate --envelope srv7", "srv6"),
        ("generate --fault trimm", "trim"),
        ("generate --pmtu 1500", "4096"),
        ("generate --psn 0x1000000", "0xFFFFFF"),
        ("generate --count 100001", "100000"),
        ("generate trim --count 3", "cannot be used"),
        ("generate trimm", "did you mean `trim`"),
        ("export --bus-width 100", "multiple of 8"),
        ("export --response-time 0ns", "1ns to 1s"),
        ("export --planes 0", "1..=255"),
        ("export trimm", "did you mean `trim`"),
    ] {
        let output = mrc(folder.path(), &format!("vectors {line}"));
        let said = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(2), "{line}");
        assert!(said.contains(hint), "{line}: {said}");
    }
    assert!(files(folder.path()).is_empty());
}

#[test]
fn the_dissector_declares_each_field_of_decode() {
    let lua = &report(Path::new("."), "wireshark")["lua"];
    let lua = lua.as_str().unwrap();
    assert_eq!(mrc(Path::new("."), "wireshark").stdout, lua.as_bytes());
    for field in mrc_wire::Field::all() {
        let spellings = [format!("{{ \"{field}\","), format!("(\"mrc.{field}\",")];
        assert!(spellings.iter().any(|it| lua.contains(it)), "{field}");
    }
}
