//! Finding vectors, and judging a run of several.

use std::fs;
use std::path::Path;

use mrc_vectors::{Outcome, Suite};

use crate::toy::{Flaw, Toy};

fn write_vector(path: &Path, name: &str) {
    let step = "{ expect_none = 'frame', rule = 'must.REQ-2' }";
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(
        path,
        format!("format = 1\nname = '{name}'\nrole = 'both'\nstep = [{step}]"),
    )
    .unwrap();
}

fn run(suite: &Suite, toy: fn() -> Toy) -> Vec<Outcome> {
    suite
        .vectors
        .iter()
        .map(|it| it.run(&mut toy(), 1))
        .collect()
}

fn names(suite: &Suite) -> Vec<&str> {
    suite.vectors.iter().map(|it| it.name()).collect()
}

#[test]
fn a_broken_file_is_reported_and_the_others_still_run() {
    let folder = tempfile::tempdir().unwrap();
    write_vector(&folder.path().join("a.toml"), "a");
    fs::write(folder.path().join("b.toml"), "format = 2").unwrap();
    write_vector(&folder.path().join("c/deep/c.TOML"), "c");
    write_vector(&folder.path().join("d.toml"), "a");
    fs::write(folder.path().join("notes.txt"), "not a vector").unwrap();

    let suite = Suite::load(&[folder.path()]);
    assert_eq!(names(&suite), ["a", "c"]);
    let errors: Vec<String> = suite.broken.iter().map(ToString::to_string).collect();
    assert_eq!(errors.len(), 2);
    assert!(errors[0].contains("b.toml:1:10: the file is in format 2"));
    assert!(errors[1].contains("d.toml:2:8") && errors[1].contains("a.toml already has"));
    let outcomes = run(&suite, Toy::new);
    assert!(outcomes.iter().all(Outcome::passed));
    assert!(!suite.passed(&outcomes));
}

#[test]
fn an_empty_folder_and_a_missing_file_are_reported() {
    let folder = tempfile::tempdir().unwrap();
    let suite = Suite::load(&[folder.path(), &folder.path().join("gone.toml")]);
    assert!(suite.broken[0].cause.ends_with("holds no .toml file"));
    assert!(suite.broken[1].cause.contains("gone.toml: cannot read it"));
}

#[cfg(unix)]
#[test]
fn a_loop_of_links_is_read_once() {
    let folder = tempfile::tempdir().unwrap();
    write_vector(&folder.path().join("a.toml"), "a");
    std::os::unix::fs::symlink(folder.path(), folder.path().join("again")).unwrap();
    let suite = Suite::load(&[folder.path()]);
    assert_eq!((names(&suite), suite.broken.len()), (vec!["a"], 0));
}

#[test]
fn words_select_areas_vectors_and_paths() {
    let folder = tempfile::tempdir().unwrap();
    write_vector(&folder.path().join("a.toml"), "mine");
    let path = folder.path().to_str().unwrap();
    let suite = Suite::select(&["WRAP", "wrap/sender-counters", path, "trimm"]);
    let built_in = Suite::built_in();
    let mut wanted = names(&built_in);
    wanted.retain(|name| name.starts_with("wrap/"));
    wanted.push("mine");
    assert_eq!(names(&suite), wanted);
    assert_eq!(suite.broken[0].fix.as_deref(), Some("did you mean `trim`?"));
}

#[test]
fn a_suite_passes_only_if_something_passed_and_nothing_failed() {
    let suite = Suite::select(&["completion"]);
    let without_envelopes = || {
        let mut toy = Toy::new();
        toy.profile.envelopes.clear();
        toy
    };
    assert!(suite.passed(&run(&suite, Toy::new)));
    assert!(!suite.passed(&run(&suite, || Toy::with(Flaw::CompletesOnSack))));
    assert!(!suite.passed(&run(&suite, without_envelopes)));
    assert!(!suite.passed(&[]));
}

#[test]
fn a_mistyped_rule_is_refused_and_the_users_own_is_noted() {
    let folder = tempfile::tempdir().unwrap();
    let load = |step: &str| {
        let text = format!("format = 1\nname = 'a'\nrole = 'both'\nstep = [{{ {step} }}]");
        fs::write(folder.path().join("a.toml"), text).unwrap();
        Suite::load(&[folder.path()])
    };
    let forbid = |rule| format!("expect_none = 'frame', rule = '{rule}'");
    for (step, nearest) in [
        (forbid("must.SAKC-18"), "SACK-18"),
        (forbid("ours.req-140"), "REQ-14"),
        ("expect = 'sack', arrives = 'should.SAK-1'".into(), "SACK-1"),
        (
            "expect = 'memory', must.RESP-3.placed = '+0'".into(),
            "RSP-3",
        ),
    ] {
        let fix = format!("did you mean `{nearest}`?");
        assert_eq!(load(&step).broken[0].fix, Some(fix));
    }
    assert!(load(&forbid("must.acme-7")).notes[0].ends_with("ACME-7"));
    let known = load(&forbid("ours.Q-10"));
    assert_eq!((known.vectors.len(), known.notes.len()), (1, 0));
}

#[test]
fn each_built_in_vector_is_selected_by_its_name() {
    let built_in = Suite::built_in();
    assert_eq!(names(&Suite::select(&names(&built_in))), names(&built_in));
}

#[test]
fn a_suite_takes_little_more_memory_than_its_files() {
    Suite::built_in(); // Fills the tables that all suites share.
    let mut suite = Suite::default();
    let held = allocation_counter::measure(|| suite = Suite::built_in()).bytes_current;
    let files: usize = suite.vectors.iter().map(|it| it.bytes().len()).sum();
    assert!(held < 3 * files as i64, "{held} bytes for {files}");
}
