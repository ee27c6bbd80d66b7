//! `--report` and `--junit`, run as a user runs it. `make report-test` checks the pages themselves.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

fn mrc(folder: &Path, line: &str) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mrc"));
    command
        .current_dir(folder)
        .args(line.split(' '))
        .output()
        .unwrap()
}

/// Asserts that a command is refused. It must print nothing else, as it would if it had begun its
/// work.
#[track_caller]
fn refuses(folder: &Path, line: &str, cause: &str) {
    let ended = mrc(folder, line);
    let stderr = String::from_utf8(ended.stderr).unwrap();
    assert_eq!(
        (ended.status.code(), ended.stdout.len()),
        (Some(2), 0),
        "{line}"
    );
    assert!(stderr.contains(cause), "{line}: {stderr}");
}

#[test]
fn the_results_are_the_same_with_a_report_and_the_page_at_any_thread_count() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    mrc(folder, "cosim trimming --engine model --capture");
    let lines = [
        (
            "cosim clean trimming path-failure --engine model",
            ["-j1", "-j3"],
        ),
        ("vectors run trim --engine model", ["-j1", "-j3"]),
        ("fuzz --cases 4 --engine model", ["-j1", "-j3"]),
        ("merge mrc-out/fuzz.json", ["-v"; 2]),
        ("check mrc-out/trimming.nic0.pcapng", ["-v"; 2]),
    ];
    for (line, options) in lines {
        let plain = mrc(folder, &format!("{line} --json"));
        assert!(plain.status.success(), "{line}");
        let pages = options.map(|option| {
            let ended = mrc(
                folder,
                &format!("{line} {option} --json --report new/page.html"),
            );
            assert!(
                ended.status.success() && ended.stdout == plain.stdout,
                "{line}"
            );
            fs::read(folder.join("new/page.html")).unwrap()
        });
        assert!(pages[0] == pages[1], "{line}");
    }
}

#[test]
fn a_bad_path_is_refused_before_anything_runs() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    fs::write(folder.join("file"), "precious").unwrap();
    fs::create_dir(folder.join("folder.html")).unwrap();
    let too_long = format!("{}.html", "n".repeat(300));
    let paths = [
        ("file/page.html", "cannot write it"),
        ("folder.html", "cannot write it"),
        (&too_long, "cannot write it"),
        ("file", "--report needs a name that ends in .html"),
    ];
    for line in [
        "cosim clean",
        "vectors run trim",
        "fuzz --cases 1",
        "check file",
        "merge file",
    ] {
        for (path, cause) in paths {
            refuses(
                folder,
                &format!("{line} --report {path}"),
                &format!("{path}: {cause}"),
            );
        }
    }
    assert_eq!(fs::read(folder.join("file")).unwrap(), b"precious");
    assert_eq!(folder.read_dir().unwrap().count(), 2);
}

#[test]
fn a_bad_junit_path_is_refused_before_anything_runs() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    fs::write(folder.join("mine.toml"), "precious").unwrap();
    for line in ["vectors run trim", "fuzz --cases 1", "merge file"] {
        refuses(folder, &format!("{line} --junit mine.toml"), "ends in .xml");
        refuses(
            folder,
            &format!("{line} --junit mine.toml/a.xml"),
            "cannot write it",
        );
    }
    refuses(
        folder,
        "vectors run trim --shard 1/2 --out mine.toml",
        "cannot write it",
    );
    assert_eq!(fs::read(folder.join("mine.toml")).unwrap(), b"precious");
}

#[cfg(unix)]
#[test]
fn no_report_replaces_an_input() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    fs::write(folder.join("mine"), "format = 1\nflow = [{ count = 1 }]").unwrap();
    fs::write(folder.join("nic.html"), "format = 1").unwrap();
    for link in ["link.html", "link.xml"] {
        std::os::unix::fs::symlink("mine", folder.join(link)).unwrap();
    }
    for line in [
        "cosim ./mine --report link.html",
        "check mine --report link.html",
        "check mine --profile nic.html --report ./nic.html",
        "vectors run trim mine --report link.html",
        "vectors run trim mine --junit link.xml",
        "merge mine --report link.html",
        "merge mine --junit link.xml",
    ] {
        refuses(folder, line, "it is also an input");
    }
}

#[test]
fn a_listing_refuses_the_options_of_a_run() {
    for line in [
        "cosim --report a.html",
        "cosim --capture",
        "cosim --seed 2",
        "check --report a.html",
        "check --profile nic.toml",
        "check --complete",
    ] {
        refuses(
            Path::new("."),
            &format!("{line} --list"),
            "cannot be used with",
        );
    }
}

#[test]
fn bad_input_leaves_no_earlier_page_to_pass_for_its_own() {
    let folder = tempfile::tempdir().unwrap();
    let page = folder.path().join("page.html");
    fs::write(&page, "earlier").unwrap();
    let ended = mrc(folder.path(), "check absent.pcap --report page.html");
    assert_eq!(ended.status.code(), Some(2));
    assert!(!page.exists());
}

#[test]
fn a_capture_that_is_cut_short_gives_a_failed_page_that_says_why() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    mrc(folder, "cosim clean --engine model --capture");
    let whole = fs::read(folder.join("mrc-out/clean.nic0.pcapng")).unwrap();
    fs::write(folder.join("cut"), &whole[..whole.len() - 9]).unwrap();
    let ended = mrc(folder, "check cut --report page.html");
    assert_eq!(ended.status.code(), Some(2));
    let page = fs::read_to_string(folder.join("page.html")).unwrap();
    assert!(page.contains("mrc check: failed") && page.contains("<pre>cut: "));
}
