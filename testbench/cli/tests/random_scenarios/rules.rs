//! The rule checker flags nothing on legal runs: at the NICs' ports, and in captures of them.

use std::path::Path;

use mrc_bench::{Options, Preset, Run, Scenario};
use mrc_capture::{Reader, Record};
use mrc_checker::{Checker, Direction, Profile, Report, Sighting, Trace};
use mrc_lockstep::EngineKind;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::{SPRAYS, scenario};

const RUNS: u32 = 1000;
const CAPTURED_RUNS: u32 = 100;

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(2),
        failure_persistence: None,
        max_shrink_iters: 100,
        ..ProptestConfig::default()
    }
}

fn findings(report: &Report) -> String {
    let findings = report.violations.iter().chain(&report.warnings);
    findings.map(|finding| format!("{finding}\n")).collect()
}

/// Runs on the model, and panics if it fails or the checker flags anything.
fn run(text: &str, preset: Preset, seed: u64, out: Option<&Path>) -> Run {
    let scenario = Scenario::parse("random.toml", text.as_bytes(), preset).unwrap();
    let (out, capture) = (out.map(Path::to_owned), out.is_some());
    let run = scenario
        .run(&Options {
            engine: EngineKind::Model,
            seed,
            out,
            capture,
        })
        .unwrap();
    let failure = run.failure.iter().map(ToString::to_string);
    let wrong: String = failure.chain(run.rules.iter().map(findings)).collect();
    assert!(wrong.is_empty(), "{wrong}\nwhere random.toml is:\n\n{text}");
    assert!(run.rules.iter().any(|report| report.passed));
    run
}

/// Gives each of these keys another value.
fn with(text: &str, choices: &[(&str, String)]) -> String {
    let line = |line: &str| {
        let choice = choices
            .iter()
            .find(|(key, _)| line.split(" = ").next() == Some(key));
        choice.map_or(format!("{line}\n"), |(key, value)| {
            format!("{key} = {value}\n")
        })
    };
    text.lines().map(line).collect()
}

/// `snap` is the snap length.
fn check<'a>(
    records: impl Iterator<Item = &'a Record>,
    trace: Trace,
    has_directions: bool,
    snap: usize,
) -> Report {
    let mut checker = Checker::new(Profile::default(), trace);
    for record in records {
        let bytes = record.ethernet.as_ref().unwrap();
        let (bytes, rest) = bytes.split_at(snap.min(bytes.len()));
        let is_out = record.direction == Some(mrc_capture::Direction::Out);
        let sighting = Sighting {
            time: record.time.unwrap(),
            direction: has_directions.then_some(if is_out {
                Direction::Out
            } else {
                Direction::In
            }),
            uncaptured: rest.len(),
            bad_fcs: record.bad_fcs,
            ..Sighting::new(record.number, bytes)
        };
        checker.frame(&sighting).unwrap();
    }
    checker.report()
}

proptest! {
    #![proptest_config(config(RUNS))]

    #[test]
    fn nothing_is_flagged_with_either_set_of_legal_choices(
        text in scenario(), preset in select(&Preset::ALL[..]), seed: u64,
        spray in select(SPRAYS), threshold in 0..100_000_u32, latency in 0..3000,
    ) {
        run(&text, preset, seed, None);
        let choices = [
            ("spray", format!("'{spray}'")),
            ("sack_threshold", threshold.to_string()),
            ("read_latency", format!("'{latency}ns'")),
        ];
        // With more EVs than paths, they come in another order.
        let other = with(&text, &choices).replacen("[qp]\n", "[qp]\nevs = 32\n", 1);
        run(&other, preset, seed, None);
    }
}

proptest! {
    #![proptest_config(config(CAPTURED_RUNS))]

    #[test]
    fn nothing_is_flagged_in_good_or_poor_captures(
        text in scenario(), preset in select(&Preset::ALL[..]), seed: u64,
        start in 0..40_usize, period in 2..9_u64, snap in 60..220_usize,
    ) {
        let folder = tempfile::tempdir().unwrap();
        let read = |path: &std::path::PathBuf| Reader::open(path).unwrap().map(Result::unwrap).collect();
        let ends: Vec<Vec<Record>> = run(&text, preset, seed, Some(folder.path())).captures.iter().map(read).collect();
        let mut both: Vec<&Record> = ends.iter().flatten().collect();
        both.sort_by_key(|record| record.time);

        let (any, whole) = (Trace::default, usize::MAX);
        // Only its iCRC shows that a frame was damaged silently.
        let snap = if text.contains("corrupt_silently") { whole } else { snap };
        let mut reports = Vec::new();
        for has_directions in [false, true] {
            reports.push(("both ends", check(both.iter().copied(), any(), has_directions, whole)));
            for end in &ends {
                let complete = Trace { complete: true, ..any() };
                let lossy = end.iter().filter(|record| record.number % period != 0);
                let doubled = end.iter().flat_map(|record| [record, record]);
                reports.extend([
                    ("complete", check(end.iter(), complete, has_directions, whole)),
                    ("mid-flow", check(end.iter().skip(start), any(), has_directions, whole)),
                    ("lossy", check(lossy, any(), has_directions, whole)),
                    ("doubled", check(doubled, any(), has_directions, whole)),
                    ("snapped", check(end.iter(), any(), has_directions, snap)),
                ]);
            }
        }
        prop_assert!(reports[0].1.passed);
        for (kind, report) in reports {
            prop_assert!(findings(&report).is_empty(), "{kind}: {}\n{text}", findings(&report));
        }
    }
}
