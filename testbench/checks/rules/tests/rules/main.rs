//! Each rule is flagged in a trace that breaks it alone, and the network is never taken for a NIC.

mod captures;
mod fairness;
mod gaps;
mod host;
mod listing;
mod requester;
mod responder;
mod restarts;
mod stalls;
mod traffic;

use std::collections::BTreeSet;

use mrc_checker::{Report, Rule};
use traffic::{Broken, End, Traffic};

/// Where the traffic is captured, the rule that it breaks, the evidence that shows that, and a
/// function that builds it. The function runs twice: for legal traffic, and for broken.
type Case = (End, Rule, Evidence, fn(&mut Traffic, Broken));

#[derive(Clone, Copy, PartialEq)]
enum Evidence {
    FramesAlone,
    /// The fault shows only given a profile, the place of capture, a complete trace or host events.
    NeedsContext,
}

fn flagged(report: &Report) -> BTreeSet<Rule> {
    let findings = report.violations.iter().chain(&report.warnings);
    findings.map(|finding| finding.rule).collect()
}

fn cases() -> impl Iterator<Item = &'static Case> {
    [requester::CASES, responder::CASES, host::CASES]
        .into_iter()
        .flatten()
}

fn traffic_of(&(at, _, _, build): &Case, is_broken: bool) -> Traffic {
    let mut traffic = Traffic::new(at, is_broken);
    build(&mut traffic, Broken(is_broken));
    traffic
}

/// Fails with every case whose flagged rules are not as `expected` says.
fn assert_flags(
    is_broken: bool,
    check: fn(&Traffic) -> Report,
    expected: fn(&Case) -> Option<Rule>,
) {
    let mut wrong = String::new();
    for (number, case) in cases().enumerate() {
        let report = check(&traffic_of(case, is_broken));
        if flagged(&report) != expected(case).into_iter().collect() {
            wrong += &format!("case {number}, of {}, flags:\n", case.1);
            wrong.extend(
                report
                    .violations
                    .iter()
                    .chain(&report.warnings)
                    .map(|it| format!("  {it}\n")),
            );
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn each_broken_trace_is_flagged_for_just_its_rule() {
    assert_flags(true, Traffic::check, |case| Some(case.1));
}

#[test]
fn with_no_context_a_fault_is_flagged_only_if_its_frames_prove_it() {
    assert_flags(true, Traffic::check_frames_alone, |case| {
        (case.2 == Evidence::FramesAlone).then_some(case.1)
    });
}

#[test]
fn the_same_traces_unbroken_are_not_flagged() {
    assert_flags(false, Traffic::check, |_| None);
    assert_flags(false, Traffic::check_frames_alone, |_| None);
}

#[test]
fn every_rule_has_a_case() {
    let covered: BTreeSet<Rule> = cases().map(|case| case.1).collect();
    assert_eq!(covered, Rule::ALL.iter().copied().collect());
}

#[test]
fn each_finding_says_what_is_wrong() {
    let mut text = String::new();
    for case in cases() {
        let report = traffic_of(case, true).check();
        text.extend(
            report
                .violations
                .iter()
                .chain(&report.warnings)
                .map(|it| format!("{it}\n")),
        );
    }
    insta::assert_snapshot!(text);
}
