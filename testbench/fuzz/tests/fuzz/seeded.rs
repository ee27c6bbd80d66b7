//! The fuzzer is given a NIC with a fault, and must find it, name it and shrink its case.

use std::time::Duration;

use mrc_bench::{Preset, Run, Scenario};
use mrc_fuzz::{Campaign, options};
use mrc_lockstep::{BuildError, EngineKind};
use mrc_model::{Config, Outputs};
use mrc_registers::{CompletionStatus, ScoreAction, StubReason};

use crate::faulty::{self, Fault};
use crate::{campaign, on_model, run};

/// A runner that gives both NICs the fault.
fn runner_with(
    fault: Fault,
    has_model: bool,
) -> impl Fn(&Scenario) -> Result<Run, BuildError> + Sync {
    move |scenario| {
        let engines = [(); 2].map(|()| faulty::engine(&Config::FPGA100, fault, 0, has_model));
        Ok(scenario.run_on(engines, &options(EngineKind::Lockstep)))
    }
}

fn wrong_psn_for_a_last_hop_trim(outputs: &mut Outputs) {
    let is_meant = |reason| reason == StubReason::TrimmedLasthop as u8;
    (outputs
        .trace
        .stub
        .iter_mut()
        .filter(|it| is_meant(it.reason)))
    .for_each(|it| it.psn ^= 1);
}

#[test]
fn a_divergence_is_shrunk_to_a_few_lines_that_replay() {
    let runner = runner_with(wrong_psn_for_a_last_hop_trim, true);
    let shrink_time = Duration::MAX;
    let (findings, cases) = run(
        &Campaign {
            shrink_time,
            ..campaign(200)
        },
        &runner,
    );
    let [group] = &findings.groups[..] else {
        panic!("{:?}", findings.groups);
    };
    assert_eq!(
        group.signature.to_string(),
        "lockstep, block trim_nack: stub.psn"
    );

    let lines = |text: String| text.lines().filter(|line| !line.is_empty()).count();
    let (before, after) = (
        lines(cases.last().unwrap().0.text()),
        lines(group.case.text()),
    );
    assert!(
        group.is_minimal && after <= 20 && before > 60,
        "{}",
        group.case.text()
    );
    let scenario = group.case.scenario(Preset::FPGA100).unwrap();
    let replayed = runner(&scenario).unwrap().failure.unwrap().to_string();
    assert!(
        replayed.contains(group.message.split_once(": ").unwrap().1),
        "{replayed}"
    );
    assert!(on_model(&scenario).unwrap().passed);
}

fn keep_going(cases: u64) -> Campaign {
    Campaign {
        keep_going: true,
        shrink_time: Duration::ZERO,
        ..campaign(cases)
    }
}

#[test]
fn failures_are_grouped_by_their_cause() {
    let two_faults = |outputs: &mut Outputs| {
        wrong_psn_for_a_last_hop_trim(outputs);
        let score = outputs.trace.path_scorer.iter_mut();
        (score.filter(|it| it.action == ScoreAction::Demoted as u8)).for_each(|it| it.ev ^= 1);
    };
    let (findings, _) = run(&keep_going(30), &runner_with(two_faults, true));
    let mut fields = Vec::from_iter(findings.groups.iter().map(|it| it.signature.field.as_str()));
    fields.sort_unstable();
    assert_eq!(
        (findings.cases, fields),
        (30, vec!["path_scorer.ev", "stub.psn"])
    );
    assert!(
        findings
            .groups
            .iter()
            .all(|group| group.count > 1 && !group.is_minimal)
    );
}

#[test]
fn with_no_model_the_scoreboard_finds_a_fault() {
    let flush_succeeds = |outputs: &mut Outputs| {
        let flush = CompletionStatus::WrFlushErr as u8;
        (outputs
            .completion
            .iter_mut()
            .filter(|it| it.status == flush))
        .for_each(|it| it.status = 0);
    };
    let (findings, _) = run(&keep_going(10), &runner_with(flush_succeeds, false));
    assert!(
        findings
            .groups
            .iter()
            .any(|group| group.signature.check == "scoreboard")
    );
}

#[test]
fn a_panic_is_a_failure_like_any_other() {
    let (findings, _) = run(&keep_going(3), &|_| panic!("index 7 is out of bounds"));
    let groups = Vec::from_iter(
        findings
            .groups
            .iter()
            .map(|it| (it.signature.to_string(), it.count)),
    );
    assert_eq!(groups, [("panic: index N is out of bounds".to_owned(), 3)]);
}
