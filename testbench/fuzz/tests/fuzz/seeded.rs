//! The fuzzer is given a NIC with a fault, and must find it, name it and shrink its case.

use std::num::NonZeroUsize;
use std::time::Duration;

use mrc_bench::{Preset, Run, Scenario};
use mrc_fuzz::{Campaign, Case, Runner, options};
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
        let engine = |_| faulty::engine(&Config::FPGA100, fault, 0, has_model);
        let engines = Vec::from_iter(scenario.nics().map(engine));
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

    let lines = |text: String| text.lines().count();
    let (before, after) = (
        lines(cases.last().unwrap().0.text()),
        lines(group.case.text()),
    );
    assert!(
        group.is_minimal && after <= 12 && before > 60,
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

/// What a campaign of one given case shrinks it to.
fn shrunk(text: &str, campaign: Campaign, runner: &Runner<'_>) -> String {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("given.toml");
    std::fs::write(&path, text).unwrap();
    let corpus = vec![Case::load(&path, Preset::FPGA100).unwrap()];
    let (findings, _) = run(&Campaign { corpus, ..campaign }, runner);
    findings.groups[0].case.text()
}

const TRIMMED_AT_THE_LAST_HOP: &str = r#"
    format = 1
    seed = 0
    network = { base_rtt = "400ns", last_hop = [{ trim = "100%", at = "0ns", until = "9us" }] }
    qp = { pmtu = 1024, timestamps = true }
    flow = [{ qps = 1, size = "32KiB", until = "12us", qp.pmtu = 4096 }]
"#;

#[test]
fn a_case_shrinks_alike_on_any_number_of_threads_and_stays_fair() {
    let runner = runner_with(wrong_psn_for_a_last_hop_trim, true);
    let on = |threads| {
        let campaign = Campaign {
            jobs: NonZeroUsize::new(threads).unwrap(),
            shrink_time: Duration::MAX,
            ..campaign(0)
        };
        shrunk(TRIMMED_AT_THE_LAST_HOP, campaign, &runner)
    };
    let text = on(1);
    assert_eq!(text, on(5));
    // Trims with no end would show the fault too, but no NIC could then finish its work.
    assert!(
        text.contains("until") && text.contains("count = 1"),
        "{text}"
    );
}

#[test]
fn defaults_are_left_out_even_with_no_time_to_shrink() {
    let runner = runner_with(wrong_psn_for_a_last_hop_trim, true);
    let text = shrunk(TRIMMED_AT_THE_LAST_HOP, keep_going(0), &runner);
    // The flow's PMTU is the default, but it overrides that of `[qp]`.
    let expected = r#"
        format = 1
        network = { base_rtt = "400ns", last_hop = [{ trim = "100%", until = "9us" }] }
        qp.pmtu = 1024
        flow = [{ until = "12us", qp.pmtu = 4096 }]
    "#;
    assert_eq!(text, expected.parse::<toml::Table>().unwrap().to_string());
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
    let (findings, _) = run(&keep_going(60), &runner_with(two_faults, true));
    let mut fields = Vec::from_iter(findings.groups.iter().map(|it| it.signature.field.as_str()));
    fields.sort_unstable();
    assert_eq!(
        (findings.cases, fields),
        (60, vec!["path_scorer.ev", "stub.psn"])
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
