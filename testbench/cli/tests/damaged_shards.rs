//! `mrc merge` on results with one value replaced by a boundary value. Its reader is part of the
//! program, where no cargo-fuzz target can reach it.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use serde_json::{Value as Json, json};

const FAILING: &str = "format = 1\nflow = [{ count = 2 }]\nexpect.latency.p50 = '<= 1ns'";

fn mrc(folder: &Path, line: &str) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mrc"));
    command.current_dir(folder).args(line.split(' '));
    command.env_remove("CLICOLOR_FORCE").output().unwrap()
}

/// Adds the pointer of the first value of each shape. Items of one list have the same shape, and
/// so do the members of a table of counts.
fn collect(value: &Json, pointer: &str, shape: &str, found: &mut BTreeMap<String, String>) {
    found.entry(shape.into()).or_insert(pointer.into());
    for (index, item) in value.as_array().into_iter().flatten().enumerate() {
        collect(
            item,
            &format!("{pointer}/{index}"),
            &format!("{shape}/"),
            found,
        );
    }
    let members = || value.as_object().into_iter().flatten();
    let is_counts = members().count() > 10 && members().all(|(_, member)| member.is_u64());
    for (key, member) in members() {
        let step = key.replace('~', "~0").replace('/', "~1");
        let shape = format!("{shape}/{}", if is_counts { "" } else { key });
        collect(member, &format!("{pointer}/{step}"), &shape, found);
    }
}

/// Values of the same type, which the reader cannot refuse for their type.
fn boundary_values(value: &Json) -> Vec<Json> {
    match value {
        Json::Null => vec![json!(0)],
        Json::Bool(flag) => vec![json!(!flag)],
        Json::Number(number) if number.is_f64() => vec![json!(-1e308), json!(1e308)],
        Json::Number(_) => vec![json!(0), json!(u64::MAX)],
        Json::String(_) => vec![json!(""), json!("../../é\u{1b}")],
        Json::Array(_) => vec![json!([])],
        Json::Object(_) => vec![json!({})],
    }
}

/// Runs `job`, and merges each damaged copy of its results with `options`.
fn merge_damaged(job: &str, options: &str) {
    let root = tempfile::tempdir().unwrap();
    let folder = &root.path().join("work");
    fs::create_dir_all(folder.join("corpus/asic800")).unwrap();
    fs::write(folder.join("corpus/asic800/a-0.toml"), FAILING).unwrap();
    let ran = mrc(folder, &format!("{job} --engine model --json"));
    let results: Json = serde_json::from_slice(&ran.stdout).unwrap_or_else(|_| panic!("{ran:?}"));
    let mut pointers = BTreeMap::new();
    collect(&results, "", "", &mut pointers);
    let (mut merged, mut refused) = (0, 0);
    for pointer in pointers.values() {
        for value in boundary_values(results.pointer(pointer).unwrap()) {
            let mut damaged = results.clone();
            *damaged.pointer_mut(pointer).unwrap() = value.clone();
            fs::write(folder.join("shard.json"), damaged.to_string()).unwrap();
            let ended = mrc(folder, &format!("merge shard.json {options}"));
            match ended.status.code() {
                Some(0 | 1) => merged += 1,
                Some(2) => refused += 1,
                _ => panic!("{pointer} = {value}: {ended:?}"),
            }
            let shows_escape = [ended.stdout, ended.stderr].concat().contains(&0x1B);
            assert!(!shows_escape, "{pointer} = {value}");
        }
    }
    assert!(merged > 0 && refused > 0);
    let entries = fs::read_dir(root.path()).unwrap();
    assert_eq!(entries.count(), 1, "a name led out of the output folder");
}

#[test]
fn damaged_results_of_a_sweep_are_merged_or_refused() {
    let job = "cosim corpus/asic800/a-0.toml --seed 1,2 --set qp.evs=4,8";
    merge_damaged(job, "--csv a.csv --junit a.xml --report a.html");
}

#[test]
fn damaged_results_of_a_campaign_are_merged_or_refused() {
    let job = "fuzz --cases 1 --keep-going --corpus corpus";
    merge_damaged(job, "--junit a.xml --report a.html");
}

#[test]
fn damaged_results_of_vectors_are_merged_or_refused() {
    let job = "vectors run placement/in-order";
    merge_damaged(job, "--junit a.xml --report a.html");
}
