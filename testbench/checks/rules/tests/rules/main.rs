//! Each rule is flagged in a trace that breaks it alone, and the network is never taken for a NIC.

mod captures;
mod gaps;
mod host;
mod listing;
mod requester;
mod responder;
mod restarts;
mod story;

use std::collections::BTreeSet;

use mrc_checker::{Report, Rule};
use story::{Broken, End, Story};

/// Where a story is seen, the rule that it breaks, whether it shows that with no set-up, and the
/// story. It is told twice: as it should be, and broken.
type Case = (End, Rule, Shows, fn(&mut Story, Broken));

#[derive(Clone, Copy, PartialEq)]
enum Shows {
    Unaided,
    /// Only given a profile, the place of capture, a complete trace or host events.
    Aided,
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

fn told(&(at, _, _, tell): &Case, is_broken: bool) -> Story {
    let mut story = Story::new(at, is_broken);
    tell(&mut story, Broken(is_broken));
    story
}

/// Fails with every case whose flagged rules are not as `expected` says.
fn assert_flags(is_broken: bool, check: fn(&Story) -> Report, expected: fn(&Case) -> Option<Rule>) {
    let mut wrong = String::new();
    for (number, case) in cases().enumerate() {
        let report = check(&told(case, is_broken));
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
fn each_broken_story_is_flagged_for_just_its_rule() {
    assert_flags(true, Story::check, |case| Some(case.1));
}

#[test]
fn with_no_set_up_it_is_flagged_only_if_its_frames_prove_it() {
    assert_flags(true, Story::check_unaided, |case| {
        (case.2 == Shows::Unaided).then_some(case.1)
    });
}

#[test]
fn the_same_stories_unbroken_are_not_flagged() {
    assert_flags(false, Story::check, |_| None);
    assert_flags(false, Story::check_unaided, |_| None);
}

#[test]
fn every_rule_has_a_story() {
    let told: BTreeSet<Rule> = cases().map(|case| case.1).collect();
    assert_eq!(told, Rule::ALL.iter().copied().collect());
}

#[test]
fn each_finding_says_what_is_wrong() {
    let mut text = String::new();
    for case in cases() {
        let report = told(case, true).check();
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
