//! The header, and a C program that is linked against each form of the library.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

fn in_crate(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn succeeds(command: &mut Command) {
    let output = command.output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{command:?}\n{said}");
}

/// Compiles `source` against this file of the library, which cargo leaves beside the test.
fn build_and_run(source: &Path, library: &str) {
    let (folder, test) = (tempfile::tempdir().unwrap(), env::current_exe().unwrap());
    let program = folder.path().join("program");
    succeeds(
        Command::new(env::var_os("CC").unwrap_or("cc".into()))
            .args([
                "-std=c99",
                "-Wall",
                "-Wextra",
                "-Wpedantic",
                "-Werror",
                "-I",
            ])
            .args([&in_crate("include"), source, &test.with_file_name(library)])
            .args(["-lm", "-ldl", "-lpthread", "-o"])
            .arg(&program),
    );
    succeeds(&mut Command::new(program));
}

#[test]
fn a_c_program_works_with_the_shared_and_the_static_library() {
    let shared = format!("libmrc_dv{}", env::consts::DLL_SUFFIX);
    for library in [&shared, "libmrc_dv.a"] {
        build_and_run(&in_crate("tests/program.c"), library);
    }
}

#[test]
fn the_manuals_example_runs() {
    let manual = std::fs::read_to_string(in_crate("../../../docs/reference/library.md")).unwrap();
    let example = manual.split("```c\n").nth(1).unwrap().split("```").next();
    let folder = tempfile::tempdir().unwrap();
    let source = folder.path().join("example.c");
    std::fs::write(&source, example.unwrap()).unwrap();
    build_and_run(&source, "libmrc_dv.a");
}

#[test]
fn the_committed_header_is_current() {
    let config = cbindgen::Config::from_file(in_crate("cbindgen.toml")).unwrap();
    let builder = cbindgen::Builder::new().with_config(config);
    let (mut header, path) = (Vec::new(), in_crate("include/mrc_dv.h"));
    let bindings = builder.with_src(in_crate("src/lib.rs")).generate();
    bindings.unwrap().write(&mut header);
    if env::var_os("UPDATE_SCHEMA").is_some() {
        mrc_text::write_whole(&path, &header).unwrap();
    }
    let is_current = std::fs::read(path).unwrap() == header;
    assert!(is_current, "run this test with UPDATE_SCHEMA=1");
}
