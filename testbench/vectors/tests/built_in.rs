//! The vectors and the schema that the project ships.

use std::path::Path;

use mrc_vectors::Suite;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../vectors");

#[test]
fn every_built_in_vector_opens_and_is_named_after_its_file() {
    let suite = Suite::built_in();
    let errors: Vec<String> = suite.broken.iter().map(ToString::to_string).collect();
    assert!(errors.is_empty(), "{}", errors.join("\n"));
    assert_eq!(suite.vectors.len(), Suite::load(&[FOLDER]).vectors.len());
    assert!(suite.vectors.len() >= 50);
    for vector in &suite.vectors {
        assert_eq!(vector.file(), format!("vectors/{}.toml", vector.name()));
        assert!(vector.summary().ends_with('.'), "{}", vector.name());
    }
}

#[test]
fn the_committed_schema_is_current() {
    let path = Path::new(FOLDER).join("vector.schema.json");
    if std::env::var_os("UPDATE_SCHEMA").is_some() {
        mrc_text::write_whole(&path, mrc_vectors::schema()).unwrap();
    }
    let committed = std::fs::read_to_string(path).unwrap().replace('\r', "");
    assert!(
        committed == mrc_vectors::schema(),
        "run this test with UPDATE_SCHEMA=1"
    );
}
