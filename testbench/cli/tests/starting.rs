//! The commands that a newcomer runs first: `init`, `doctor`, `rtl`, `schema` and `completions`.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value as Json, json};

const MRC: &str = env!("CARGO_BIN_EXE_mrc");

struct Ended {
    status: i32,
    stdout: String,
    stderr: String,
}

/// Runs in `folder`, whose `bin` is all of `PATH`.
fn mrc_with(folder: &Path, args: &[&str], variables: &[(&str, &str)]) -> Ended {
    let mut command = Command::new(MRC);
    command.args(args).current_dir(folder).env_clear();
    command.env("PATH", folder.join("bin"));
    let output = command.envs(variables.iter().copied()).output().unwrap();
    Ended {
        status: output.status.code().unwrap(),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

fn passes(folder: &Path, args: &[&str]) -> String {
    let ended = mrc_with(folder, args, &[]);
    assert_eq!(
        ended.status, 0,
        "{args:?}: {}{}",
        ended.stdout, ended.stderr
    );
    ended.stdout
}

fn refuses(folder: &Path, args: &[&str], cause: &str) {
    let ended = mrc_with(folder, args, &[]);
    assert_eq!((ended.status, ended.stdout.as_str()), (2, ""), "{args:?}");
    assert!(ended.stderr.contains(cause), "{}", ended.stderr);
}

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(path).unwrap()
}

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../..")
        .join(path)
}

#[test]
fn the_first_scenario_passes_with_the_options_and_the_edit_that_it_suggests() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let said = passes(folder, &["init", "new folder/it's.toml"]);
    let (_, command) = said.split_once("Run it with: mrc ").unwrap();
    let words = shlex::split(command).unwrap();
    passes(
        folder,
        &words.iter().map(String::as_str).collect::<Vec<_>>(),
    );

    let text = read(folder.join("new folder/it's.toml"));
    let (before, rest) = text.split_once("fail for a while.\n").unwrap();
    let (marked, after) = rest.split_once("\n\n").unwrap();
    let edited = format!("{before}\n{}\n{after}", marked.replace("# ", ""));
    fs::write(folder.join("edited.toml"), edited).unwrap();
    for config in ["asic800", "fpga100"] {
        let options = ["--engine", "model", "--config", config, "--seed", "7"];
        passes(
            folder,
            &[&["cosim", &words[1], "edited.toml"], &options[..]].concat(),
        );
    }
}

#[test]
fn the_first_scenario_names_a_schema_that_is_beside_it() {
    let folder = tempfile::tempdir().unwrap();
    passes(folder.path(), &["init"]);
    let text = read(folder.path().join("my-scenario.toml"));
    let named = text.lines().next().unwrap().strip_prefix("#:schema ");
    let schema = read(folder.path().join(named.unwrap()));
    assert_eq!(schema, mrc_bench::schema());
}

#[test]
fn init_overwrites_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let mine = ["my-scenario.toml", "scenario.schema.json"];
    for name in mine {
        fs::write(folder.join(name), "mine").unwrap();
    }
    symlink("nowhere", folder.join("link.toml")).unwrap();
    refuses(folder, &["init"], "my-scenario.toml: it exists already");
    refuses(folder, &["init", "link.toml"], "it exists already");
    refuses(folder, &["init", "clean"], "ends in .toml");
    refuses(folder, &["init", "my-scenario.toml/a.toml"], "cannot write");

    let ended = mrc_with(folder, &["init", "other.toml"], &[]);
    assert_eq!(ended.status, 0);
    assert!(ended.stderr.contains("left as it is"), "{}", ended.stderr);
    assert_eq!(mine.map(|name| read(folder.join(name))), ["mine"; 2]);
    assert_eq!(folder.read_dir().unwrap().count(), 4);
}

#[test]
fn schemas_are_the_committed_ones() {
    for (kind, path) in [
        ("scenario", "testbench/scenarios/scenario.schema.json"),
        ("vector", "vectors/vector.schema.json"),
        ("profile", "testbench/support/profile/profile.schema.json"),
    ] {
        let printed = passes(Path::new("."), &["schema", kind]);
        assert!(printed == read(in_repository(path)), "{kind}");
    }
}

#[test]
fn bash_completes_a_subcommand_and_an_option() {
    let script = passes(Path::new("."), &["completions", "bash"]);
    for (line, completed) in [("mrc doc", "doctor"), ("mrc cosim --eng", "--engine")] {
        let ask = format!(
            "{script}
            COMP_WORDS=({line}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            _mrc mrc \"${{COMP_WORDS[COMP_CWORD]}}\" \"${{COMP_WORDS[COMP_CWORD - 1]}}\"
            echo \"${{COMPREPLY[@]}}\""
        );
        let output = Command::new("bash").args(["-c", &ask]).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stdout).trim(), completed);
    }
    refuses(Path::new("."), &["completions", "csh"], "bash");
}

#[test]
fn doctor_tells_found_old_broken_and_missing_tools_apart() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    fs::create_dir(folder.join("bin")).unwrap();
    for (name, body) in [
        ("bin/make", "echo GNU Make 4.3"),
        ("bin/python3", "echo Python 3.9.2"),
        ("bin/tshark", "exit 1"),
        ("bin/c++", "echo c++ 12.2.0"),
        ("chosen", "echo Verilator 5.020 2024-01-01"),
    ] {
        fs::write(folder.join(name), format!("#!/bin/sh\n{body}\n")).unwrap();
        fs::set_permissions(folder.join(name), fs::Permissions::from_mode(0o755)).unwrap();
    }
    let variables = [("VERILATOR", "./chosen"), ("CXX", "no-such-compiler")];
    let ended = mrc_with(folder, &["doctor", "--json"], &variables);
    let report: Json = serde_json::from_str(&ended.stdout).unwrap();
    assert_eq!(ended.status, 0);
    assert_eq!(report["rtl"].is_object(), cfg!(feature = "rtl"));

    let text = mrc_with(folder, &["doctor"], &variables).stdout;
    for (name, status, version) in [
        ("make", "found", json!("4.3")),
        ("verilator", "found", json!("5.020")),
        ("python3", "old", json!("3.9.2")),
        ("tshark", "broken", Json::Null),
        ("c++", "missing", Json::Null),
        ("fusesoc", "missing", Json::Null),
    ] {
        let mut tools = report["tools"].as_array().unwrap().iter();
        let tool = tools.find(|tool| tool["name"] == name).unwrap();
        assert_eq!(
            (&tool["status"], &tool["version"]),
            (&json!(status), &version),
            "{name}"
        );
        let advice = tool["install"].as_str().unwrap();
        assert_eq!(text.contains(advice), status != "found", "{name}: {text}");
    }

    let wrapped = mrc_with(folder, &["doctor"], &[("CXX", "ccache c++ -m64")]).stdout;
    assert!(wrapped.contains("12.2.0, at "), "{wrapped}");
}

/// The files that a list in `folder` names, in order, relative to `folder`.
fn listed(folder: &Path, list: &Path) -> Vec<String> {
    let text = read(folder.join(list));
    let lines = text
        .lines()
        .filter(|it| !it.is_empty() && !it.starts_with("//"));
    let files = lines.flat_map(|line| match line.strip_prefix("-F ") {
        Some(inner) => listed(folder, &list.with_file_name(inner)),
        None => {
            let path = folder
                .join(list.with_file_name(line))
                .canonicalize()
                .unwrap();
            vec![path.strip_prefix(folder).unwrap().display().to_string()]
        }
    });
    files.collect()
}

#[test]
fn the_core_file_lists_what_the_file_lists_do() {
    let rtl = in_repository("rtl").canonicalize().unwrap();
    let core = read(rtl.join("mrc_nic.core"));
    for (fileset, list) in [("design", "mrc_nic.f"), ("checks", "checks.f")] {
        let (_, rest) = core.split_once(&format!("\n  {fileset}:\n")).unwrap();
        let lines = rest.lines().take_while(|line| line.starts_with("    "));
        let files: Vec<_> = lines
            .filter_map(|it| it.trim().strip_prefix("- "))
            .collect();
        assert_eq!(
            files,
            listed(&rtl, list.as_ref()),
            "rtl/mrc_nic.core must name the files of {list}, in order"
        );
    }
    assert!(core.contains(concat!(
        "\nname: ::mrc_nic:",
        env!("CARGO_PKG_VERSION"),
        "\n"
    )));
}

#[test]
fn rtl_writes_the_whole_design_and_never_over_other_files() {
    let folder = tempfile::tempdir().unwrap();
    let written = folder.path().canonicalize().unwrap().join("a/new copy");
    passes(folder.path(), &["rtl", "a/new copy"]);
    let mut names = ["mrc_nic.f", "checks.f"]
        .map(|it| listed(&written, it.as_ref()))
        .concat();
    names.push("mrc_nic.core".into());
    names.extend(["h", "rdl"].map(|kind| format!("registers/mrc_registers.{kind}")));
    for name in names {
        let same = read(written.join(&name)) == read(in_repository("rtl").join(&name));
        assert!(same, "{name}");
    }
    assert_eq!(
        read(written.join("LICENSE")),
        read(in_repository("LICENSE"))
    );

    fs::write(written.join("mrc_nic.f"), "mine").unwrap();
    refuses(folder.path(), &["rtl", "a/new copy"], "it is not empty");
    refuses(&written, &["rtl", "new/.."], "it is not empty");
    refuses(&written, &["rtl", "mrc_nic.f"], "cannot write it");
    assert_eq!(read(written.join("mrc_nic.f")), "mine");
}
