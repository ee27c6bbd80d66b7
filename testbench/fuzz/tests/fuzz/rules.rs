//! The rule checker does not even warn of legal runs: at the NICs' ports, or in captures of them.

use std::path::{Path, PathBuf};

use mrc_bench::{Options, Preset, Run};
use mrc_capture::{Reader, Record};
use mrc_checker::{CapturedFrame, Checker, Direction, Profile, Report, Trace};
use mrc_fuzz::{Case, options};
use mrc_lockstep::EngineKind;

const RUNS: usize = 400;
const CAPTURED_RUNS: usize = 40;

/// Cases of both configurations in which every frame is honest.
fn legal_cases(seed: u64) -> impl Iterator<Item = (Case, Preset)> {
    let presets = (0..).zip(Preset::ALL.into_iter().cycle());
    let cases = presets.map(move |(number, preset)| (Case::draw(preset, seed, number), preset));
    cases.filter(|(case, _)| !case.text().contains("[[hostile]]"))
}

fn findings(report: &Report) -> String {
    let findings = report.violations.iter().chain(&report.warnings);
    findings.map(|finding| format!("{finding}\n")).collect()
}

/// Runs on the model, and panics if it fails or the checker flags anything.
fn run(case: &Case, preset: Preset, out: Option<&Path>) -> Run {
    let options = Options {
        out: out.map(Path::to_owned),
        capture: out.is_some(),
        coverage: false,
        ..options(EngineKind::Model)
    };
    let run = case.scenario(preset).unwrap().run(&options).unwrap();
    let failure = run.failure.iter().map(ToString::to_string);
    let wrong: String = failure.chain(run.rules.iter().map(findings)).collect();
    assert!(
        wrong.is_empty(),
        "{wrong}\non {preset}, in:\n\n{}",
        case.text()
    );
    // The checker cannot tell a network that damages most frames from a NIC with a wrong iCRC.
    let may_damage = case.text().contains("corrupt_silently");
    let is_judged = |report: &Report| {
        let is_excused = |doubt: &String| may_damage && doubt.contains("wrong iCRC");
        report.inconclusive.iter().all(is_excused)
    };
    assert!(
        run.rules.iter().any(is_judged),
        "on {preset}, in:\n\n{}",
        case.text()
    );
    run
}

/// Runs the rule checker on records, each cut to `snap` bytes.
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
        let captured = CapturedFrame {
            time: record.time.unwrap(),
            direction: has_directions.then_some(if is_out {
                Direction::Out
            } else {
                Direction::In
            }),
            uncaptured: rest.len(),
            bad_fcs: record.bad_fcs,
            ..CapturedFrame::new(record.number, bytes)
        };
        checker.frame(&captured).unwrap();
    }
    checker.report()
}

#[test]
fn nothing_is_flagged_at_the_ports() {
    legal_cases(2)
        .take(RUNS)
        .for_each(|(case, preset)| _ = run(&case, preset, None));
}

#[test]
fn nothing_is_flagged_in_good_or_poor_captures() {
    let mut random = fastrand::Rng::with_seed(1);
    for (case, preset) in legal_cases(3).take(CAPTURED_RUNS) {
        let (folder, text) = (tempfile::tempdir().unwrap(), case.text());
        let read = |path: &PathBuf| Reader::open(path).unwrap().map(Result::unwrap).collect();
        let captures = run(&case, preset, Some(folder.path())).captures;
        let ends: Vec<Vec<Record>> = captures.iter().map(read).collect();
        let mut both: Vec<&Record> = ends.iter().flatten().collect();
        both.sort_by_key(|record| record.time);

        let (any, whole) = (Trace::default, usize::MAX);
        let (start, period) = (random.usize(..40), random.u64(2..9));
        // Only its iCRC shows that a frame was damaged silently.
        let snap = if text.contains("corrupt_silently") {
            whole
        } else {
            random.usize(60..220)
        };
        let mut reports = Vec::new();
        for has_directions in [false, true] {
            reports.push((
                "both ends",
                check(both.iter().copied(), any(), has_directions, whole),
            ));
            for end in &ends {
                let complete = Trace {
                    complete: true,
                    ..any()
                };
                let lossy = end.iter().filter(|record| record.number % period != 0);
                let doubled = end.iter().flat_map(|record| [record, record]);
                reports.extend([
                    (
                        "complete",
                        check(end.iter(), complete, has_directions, whole),
                    ),
                    (
                        "mid-flow",
                        check(end.iter().skip(start), any(), has_directions, whole),
                    ),
                    ("lossy", check(lossy, any(), has_directions, whole)),
                    ("doubled", check(doubled, any(), has_directions, whole)),
                    ("snapped", check(end.iter(), any(), has_directions, snap)),
                ]);
            }
        }
        // A case's faults can stall a connection just as NICs that are set up differently do.
        let first = &reports[0].1;
        let is_stalled = first.stalls.iter().any(|it| it.prevents_pass);
        assert_eq!(
            first.inconclusive.len(),
            usize::from(is_stalled),
            "{first:#?}"
        );
        for (kind, report) in reports {
            let findings = findings(&report);
            assert!(
                findings.is_empty(),
                "{kind}: {findings}\non {preset}, in:\n\n{text}"
            );
        }
    }
}
