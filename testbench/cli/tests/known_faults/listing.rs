//! The manual's table names only tests that exist.

use std::fs;
use std::path::Path;

const MANUAL: &str = include_str!("../../../../docs/design/known-faults.md");

fn rust_below(folder: &Path) -> String {
    let paths = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let text = |path: std::path::PathBuf| match path.extension() {
        _ if path.is_dir() => rust_below(&path),
        Some(extension) if extension == "rs" => fs::read_to_string(path).unwrap(),
        _ => String::new(),
    };
    paths.map(text).collect()
}

#[test]
fn each_test_in_the_manual_exists() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let rust = ["golden-model", "sim", "testbench"].map(|top| rust_below(&root.join(top)));
    let exists = |name: &str| {
        let is_in = |folder: &str| root.join(folder).join(format!("{name}.toml")).exists();
        let function = format!("fn {name}()");
        is_in("vectors")
            || is_in("testbench/scenarios/built-in")
            || rust.iter().any(|text| text.contains(&function))
    };
    let rows = MANUAL.lines().filter(|line| line.starts_with('|'));
    let quoted = rows.flat_map(|row| row.split('`').skip(1).step_by(2));
    let names: Vec<_> = quoted.filter(|name| !name.starts_with("make ")).collect();
    assert!(names.len() > 40);
    for name in names {
        assert!(exists(name), "docs/design/known-faults.md names {name}");
    }
}
