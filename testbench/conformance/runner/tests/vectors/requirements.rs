//! The list of rules, and what it takes for a vector to count for one.

use std::collections::HashSet;

use mrc_vectors::{Level, Proof, Requirement, Strength, Suite};

use crate::parse;
use crate::toy::{Flaw, Toy};

const MAX_EXCEPTIONS: usize = 10;

fn requirement(id: &str) -> &'static Requirement {
    Requirement::select(id).unwrap()[0]
}

/// A write of 8 bytes is posted, and `checks` follow.
fn prove(checks: &str, new_toy: impl FnMut() -> Toy) -> Proof {
    let script = format!("[[step]]\npost = 'write'\nlength = 8\n\n[[step]]\n{checks}");
    parse(&script).unwrap().prove(new_toy, 1)
}

fn proven(checks: &str) -> Vec<String> {
    let proof = prove(checks, Toy::new);
    assert!(proof.outcome.passed(), "{}", proof.outcome);
    proof.proven.iter().map(ToString::to_string).collect()
}

#[test]
fn ids_are_distinct_and_only_a_few_musts_are_excepted() {
    let all = Requirement::all();
    let ids: HashSet<&str> = all.iter().map(|it| it.id.as_str()).collect();
    assert_eq!(ids.len(), all.len());
    let mut excepted: Vec<_> = all.iter().filter(|it| it.exception.is_some()).collect();
    excepted.retain(|it| it.level != Strength::Should);
    assert!(excepted.iter().all(|it| it.level == Strength::Must));
    let clauses = all.iter().flat_map(|it| it.clauses.values());
    assert!(excepted.len() + clauses.filter(|it| it.exception.is_some()).count() <= MAX_EXCEPTIONS);
}

#[test]
fn each_should_has_a_check_that_warns_or_else_an_exception() {
    let vectors = Suite::built_in().vectors;
    let checks = vectors.iter().flat_map(|vector| vector.rules());
    let warning = checks.filter(|it| it.level == Level::Should);
    let checked: HashSet<_> = warning.map(|it| it.id.clone()).collect();
    for it in Requirement::all() {
        let is_either = checked.contains(&it.id) != it.exception.is_some();
        assert!(it.level != Strength::Should || is_either, "{}", it.id);
    }
}

#[test]
fn no_check_binds_more_strongly_than_its_rule() {
    for vector in Suite::built_in().vectors {
        for rule in vector.rules() {
            let strongest = requirement(&rule.id).level.strongest_check();
            assert!(rule.level >= strongest, "{}: {rule}", vector.name());
        }
    }
}

#[test]
fn rules_are_found_by_id_or_area_in_any_case() {
    assert_eq!(requirement("q10").section, "table 7-21");
    assert_eq!(Requirement::select("q").unwrap().len(), 12);
    let error = Requirement::select("SAKC-7").unwrap_err().to_string();
    assert!(error.contains("did you mean `SACK-7`?"), "{error}");
}

#[test]
fn each_kind_of_check_is_proven() {
    let checks = "expect = 'write'\narrives = 'must.REQ-5'\n\
        must.REQ-2.payload.len = 8\nmust.REQ-3.payload.hex = 'truthful'\n\
        must.REQ-18.icrc_ok = true\nmust.RTO-2.time = '> 1ns'\n\n\
        [[step]]\nexpect_none = 'write'\nmatch.transmission = '>= 3'\nrule = 'must.RTO-9'\n\n\
        [[step]]\nexpect = 'memory'\nmust.RSP-3.changed_bytes = 0";
    let rules = [
        "REQ-18", "REQ-2", "REQ-3", "REQ-5", "RSP-3", "RTO-2", "RTO-9",
    ];
    assert_eq!(proven(checks), rules.map(|id| format!("must.{id}")));
}

#[test]
fn a_check_that_cannot_fail_is_not_proven() {
    let idle = [
        "must.REQ-9.bth.ackreq = [0, 1]",
        "match.bth.rtx = 0\nmust.REQ-14.bth.rtx = 0",
        "[[step]]\nexpect_none = 'write'\nmatch.bth.rtx = '> 1'\nrule = 'must.REQ-14'",
    ];
    for check in idle {
        let checks = format!("expect = 'write'\narrives = 'must.REQ-5'\n{check}");
        assert_eq!(proven(&checks), ["must.REQ-5"], "{check}");
    }
}

#[test]
fn a_must_is_covered_only_by_a_must_in_a_vector_that_passes() {
    let is_gap = |level: &str, new_toy: fn() -> Toy| {
        let checks =
            format!("expect = 'write'\narrives = '{level}.REQ-5'\nmust.REQ-14.bth.rtx = 0");
        let proofs = [prove(&checks, new_toy)];
        requirement("REQ-5").coverage(&proofs).is_gap()
    };
    assert!(!is_gap("must", Toy::new));
    assert!(is_gap("ours", Toy::new));
    assert!(is_gap("must", || Toy::with(Flaw::Sends("bth.rtx", 1))));
}

#[test]
fn a_check_covers_only_the_clause_that_it_cites() {
    let gaps = |checks: &str| {
        let checks = format!("expect = 'write'\narrives = 'must.REQ-5'\n{checks}");
        let proofs = [prove(&checks, Toy::new)];
        let coverage = requirement("REQ-4").coverage(&proofs);
        let gaps = coverage.clauses.iter().filter(|it| it.is_gap());
        (
            coverage.is_gap(),
            Vec::from_iter(gaps.map(|it| it.id.as_str())).join(" "),
        )
    };
    assert_eq!(
        gaps("must.REQ-4.bth.opcode = 0xCA"),
        (true, "REQ-4a REQ-4b".into())
    );
    assert_eq!(
        gaps("must.req-4A.bth.opcode = 0xCA"),
        (true, "REQ-4b".into())
    );
    let both = "must.REQ-4a.bth.opcode = 0xCA\nmust.REQ-4b.payload.len = 8";
    assert_eq!(gaps(both), (false, String::new()));
}

#[test]
fn an_unknown_clause_is_refused() {
    let error = parse("[[step]]\nexpect = 'write'\narrives = 'must.REQ-4z'").unwrap_err();
    assert!(
        error.to_string().contains("REQ-4 has no clause `z`"),
        "{error}"
    );
}
