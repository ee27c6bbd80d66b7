//! The vectors and the schema that the project ships.

use std::path::Path;
use std::time::Duration;

use mrc_vectors::{Dscps, Outcome, Suite, Verdict};

use crate::toy::Toy;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../vectors");

#[test]
fn every_built_in_vector_opens_and_is_named_after_its_file() {
    let suite = Suite::built_in();
    let errors: Vec<String> = suite.broken.iter().map(ToString::to_string).collect();
    assert!(errors.is_empty(), "{}", errors.join("\n"));
    assert_eq!(suite.vectors.len(), Suite::load(&[FOLDER]).vectors.len());
    assert!(suite.vectors.len() >= 200);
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

fn run_all(new_toy: impl Fn() -> Toy, seed: u64) -> Vec<Outcome> {
    let vectors = Suite::built_in().vectors;
    let outcomes: Vec<Outcome> = vectors
        .iter()
        .map(|it| it.run(&mut new_toy(), seed))
        // The toy has few optional features.
        .filter(|it| it.verdict != Verdict::Skipped)
        .collect();
    assert!(outcomes.len() >= 200);
    let others = outcomes.iter().filter(|it| it.verdict != Verdict::Pass);
    let others: Vec<String> = others.map(ToString::to_string).collect();
    assert!(others.is_empty(), "{}", others.join("\n"));
    outcomes
}

#[test]
fn a_sound_device_passes_every_check_within_the_time_budget() {
    let outcomes = run_all(Toy::new, 1);
    for outcome in &outcomes {
        let idle: Vec<_> = outcome.rules.iter().filter(|it| it.held == 0).collect();
        assert!(idle.is_empty(), "{}: {idle:?}", outcome.name);
    }
    let total: u64 = outcomes.iter().map(|it| it.simulated_ns).sum();
    println!("{} vectors, {total} ns", outcomes.len());
    assert!(total < 10_000 * outcomes.len() as u64, "{total} ns");
}

#[test]
fn any_latency_within_the_response_time_passes() {
    for (seed, latency) in [(2, 0), (3, 500), (4, 1900)] {
        let toy = || {
            let mut toy = Toy::new();
            toy.latency = Duration::from_nanos(latency);
            toy
        };
        run_all(toy, seed);
    }
}

#[test]
fn other_code_points_ports_and_entropy_order_pass() {
    let toy = || {
        let mut toy = Toy::new().of_another_maker();
        toy.profile.entropy = Some(mrc_vectors::EntropyHalves::PortLow);
        toy.profile.udp_ports = vec![4971];
        toy.profile.response_time = Some(Duration::from_micros(5));
        toy.profile.dscp = Dscps {
            no_trim: 0,
            trimmable: 47,
            trimmable_retx: 2,
            trimmed: 26,
            trimmed_lasthop: 4,
            control: 5,
        }
        .map(Some);
        toy
    };
    run_all(toy, 5);
}
