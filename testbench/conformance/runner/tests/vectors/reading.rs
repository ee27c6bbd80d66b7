//! Parsing vectors: what is accepted, and the message for each thing that is not.

use std::fmt::Write;

use mrc_vectors::Vector;

use crate::parse;
use crate::toy::Toy;

const CHECK: &str = "{ expect = 'write', as = 'first', arrives = 'must.REQ-5' }";

fn refusals(cases: &[&str], to_body: impl Fn(&str) -> String) -> String {
    let mut text = String::new();
    for case in cases {
        let error = parse(&to_body(case)).expect_err(case);
        let (line, fix) = (error.place.unwrap().line(), error.fix.unwrap_or_default());
        let case: String = case.chars().take(100).collect();
        let message = format!("line {line}: {} | {fix}", error.cause);
        writeln!(text, "{case}\n    {}", message.trim_end_matches([' ', '|'])).unwrap();
    }
    text
}

#[test]
fn a_bad_step_is_refused_with_place_cause_and_fix() {
    let long = format!("wait = '{}1us'", "1us+".repeat(100));
    let cases = [
        "exepct = 'write'",
        "post = 'write', wait = '1us'",
        "post = 'write'",
        "post = 'write', lenght = 5",
        "post = 'receive', length = 5",
        "post = 'write', each.length = [1, 2], repeat = 3",
        "post = 'write', each.length = [1, 2], length = 3",
        "post = 'write', each.length = '1..99999999999'",
        "post = 'write', each.length = '5..1'",
        "post = 'write', length = 1, repeat = 0",
        "wait = 5",
        "wait = '1us * 1us'",
        "wait = '1us / 0'",
        "wait = '1us +'",
        "wait = '1ps'",
        "wait = 'respons_time'",
        &long,
        "inject = 'write'",
        "inject = 'write', bth.psn = +680",
        "inject = 'write', 'bth.psn' = '+0'",
        "inject = 'write', bth.pns = '+0'",
        "inject = 'write', bth.psn = '+0', trim = 5",
        "inject = 'write', bth.psn = '+0', bth.pad = 4",
        "inject = 'write', bth.psn = '+0', reth.dmalen = '+4'",
        "inject = 'write', bth.psn = '+0', reth.dmalen = true",
        "inject = 'write', bth.psn = '+0', ipv6.dst = '1::2::3'",
        "inject = 'write', bth.psn = '+0', in_flight.plane = 1",
        "inject = 'write', bth.psn = '+0', as = 'first'",
        "inject = 'probe', reply_to = 'first'",
        "inject = 'sack', reply_to = 'frist'",
        "inject = 'sack', seth.m = 'SKIP'",
        "inject = 'sack', seth.entropy = 'first.seth.entropy'",
        "inject = 'sack', seth.entropy = 'first.time'",
        "inject = 'nack', reply_to = 'first'",
        "expect = 'sack'",
        "expect = 'sack', arrives = 'REQ-5'",
        "expect = 'sack', arrives = 'must.X-1', must.seth.m = 0",
        "expect = 'sack', arrives = 'must.X-1', must.X-1.seth.m = []",
        "expect = 'sack', arrives = 'must.X-1', must.X-1.seth.m = 'truthful'",
        "expect = 'sack', arrives = 'must.X-1', must.X-1.ipv6.dst = '> qp.ipv6'",
        "expect = 'memory'",
        "expect = 'memory', must.X-1.placed = []",
        "expect_none = 'write', rule = 'must.X-1', match.seth.pr = 1",
        "expect_none = 'write', rule = 'must.X-1', within = '1us'",
    ];
    insta::assert_snapshot!(refusals(&cases, |case| format!(
        "step = [{CHECK},\n{{ {case} }}]"
    )));
}

#[test]
fn a_bad_header_is_refused_with_place_cause_and_fix() {
    let cases = [
        "psn_origin = 0x100_0000",
        "inconclusive_on = ['TRIMMED']",
        "needs.min_ev = 2",
        "qp.pmtu = 300",
        "qp.timeout = 25",
        "qp.rq_psn = '405'",
        "qp.mpr = 0",
        "qp.evs = 0",
        "qp.linear_retries = 8",
        "qp.denied_evs = [1]",
        "peer.write = [{ length = 1, region = 'source' }]",
    ];
    insta::assert_snapshot!(refusals(&cases, |case| format!("{case}\nstep = [{CHECK}]")));
}

#[test]
fn a_vector_without_checks_or_too_large_or_badly_named_is_refused() {
    let cause = |body: &str| parse(body).unwrap_err().cause;
    assert_eq!(
        cause("step = [{ wait = '1us' }]"),
        "the vector checks nothing"
    );
    let many = "{ wait = '1us', repeat = 4096 },".repeat(50);
    assert!(cause(&format!("step = [{many}]")).contains("over 200000 keys"));
    for name in ["", "../up", "a b", "-x", "a//b"] {
        let text = format!("format = 1\nname = '{name}'\nrole = 'both'\nstep = [{CHECK}]");
        let error = Vector::parse("test.toml", text.as_bytes()).unwrap_err();
        assert!(error.cause.starts_with("`name` must be"), "{error}");
    }
}

/// This file is never edited: whatever it holds, users may have stored.
const FROZEN: &str = include_str!("format-1.toml");

#[test]
fn a_stored_vector_of_format_1_still_opens_and_passes_in_any_spelling() {
    let upper_case = FROZEN.to_uppercase().replace("0X", "0x");
    let upper_case = upper_case.replace("TRUE", "true").replace("FALSE", "false");
    let from_windows = format!("\u{FEFF}{}", FROZEN.replace('\r', "").replace('\n', "\r\n"));
    for text in [FROZEN, &upper_case, &from_windows] {
        let vector = Vector::parse("format-1.toml", text.as_bytes());
        let outcome = vector
            .unwrap_or_else(|error| panic!("{error}"))
            .run(&mut Toy::new(), 1);
        assert!(outcome.passed() && outcome.findings.is_empty(), "{outcome}");
        assert!(outcome.rules.iter().all(|it| it.not_exercised == 0));
    }
}

#[test]
fn damaged_vectors_never_panic() {
    let mut rng = fastrand::Rng::with_seed(1);
    let fragments = [
        "",
        "+",
        "-",
        "*",
        "/",
        "..",
        "??",
        "0",
        "9999999999",
        "é",
        ".",
        "!=",
        " ",
    ];
    let mut opened = 0;
    for _ in 0..1500 {
        let at = rng.usize(..FROZEN.len() - 1);
        let fragment = fragments[rng.usize(..fragments.len())];
        let text = [&FROZEN[..at], fragment, &FROZEN[at + rng.usize(..2)..]].concat();
        if let Ok(vector) = Vector::parse("damaged.toml", text.as_bytes()) {
            opened += 1;
            assert_ne!(vector.run(&mut Toy::new(), 1).to_string(), "");
        }
    }
    assert!(opened > 50);
}

#[test]
fn the_manuals_example_passes() {
    let manual = include_str!("../../../../../docs/reference/vectors.md");
    let example = manual
        .split("```toml")
        .nth(1)
        .unwrap()
        .split("```")
        .next()
        .unwrap();
    let vector = Vector::parse("manual", example.as_bytes()).unwrap();
    assert!(vector.run(&mut Toy::new(), 1).passed());
}
