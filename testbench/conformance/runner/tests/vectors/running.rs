//! What the steps mean, and what the runner sends.

use std::time::Duration;

use mrc_vectors::{Envelope, Outcome, Profile, Verdict};
use mrc_wire::{Frame, Icrc};

use crate::toy::{Flaw, Toy};
use crate::{parse, run_built_in};

const POST: &str = "{ post = 'write', length = 600 }";
const EXPECT: &str = "expect = 'write', arrives = 'must.REQ-5'";

fn run_on(toy: &mut Toy, steps: &[&str]) -> Outcome {
    let text = format!(
        "psn_origin = 1000\npeer.write = [{{ length = 600 }}]\nstep = [\n{}]",
        steps.join(",\n")
    );
    parse(&text)
        .unwrap_or_else(|error| panic!("{error}"))
        .run(toy, 1)
}

fn run(steps: &[&str]) -> Outcome {
    run_on(&mut Toy::new(), steps)
}

fn expect(keys: &str) -> String {
    format!("{{ {EXPECT}, {keys} }}")
}

/// These fields of the last frame that the runner injected.
fn last_injected<const N: usize>(toy: &Toy, names: [&str; N]) -> [i128; N] {
    let frame = Frame::parse(toy.received.last().unwrap()).unwrap();
    names.map(|name| frame.get(name).unwrap().as_integer().unwrap())
}

#[test]
fn each_condition_holds_and_fails() {
    #[rustfmt::skip]
    let cases = [
        ("reth.dmalen", "600", "601"),
        ("reth.dmalen", "'2*qp.pmtu + 0x60 - 16/2'", "'1KiB'"),
        ("reth.dmalen", "'!= 1'", "'!= 600'"),
        ("reth.dmalen", "'<= 600'", "'< 600'"),
        ("reth.dmalen", "'>= 600'", "'> 600'"),
        ("reth.dmalen", "'600..600'", "'1..599'"),
        ("reth.dmalen", "'0..600'", "'601..700'"),
        ("reth.dmalen", "[1, 600]", "[1, '> 600']"),
        ("reth.dmalen", "'present'", "'absent'"),
        ("immdt.value", "'absent'", "'!= 0'"),
        ("immdt.value", "'first.immdt.value'", "'first.immdt.value ?? 0'"),
        ("bth.psn", "'+1'", "'-1'"),
        ("bth.psn", "'> 0xFF_FFFF'", "'> +1'"),
        ("bth.opcode", "'write_middle'", "'WRITE_LAST'"),
        ("ipv6.dst", "'2001:db8::2'", "'qp.ipv6'"),
        ("payload.hex", "'!= first.payload.hex'", "'first.payload.hex'"),
        ("time", "'< first.time + 1us'", "'first.time'"),
        ("transmission", "1", "2"),
    ];
    for (field, holds, fails) in cases {
        for (value, verdict) in [(holds, Verdict::Pass), (fails, Verdict::Fail)] {
            let second = expect(&format!("must.REQ-3.{field} = {value}"));
            let outcome = run(&[POST, &expect("as = 'first'"), &second]);
            assert_eq!(outcome.verdict, verdict, "{field} = {value}: {outcome}");
        }
    }
}

#[test]
fn a_failure_names_file_step_rule_and_both_values() {
    let outcome = run(&[POST, &expect("must.REQ-5.bth.psn = '+1'")]);
    assert_eq!(
        outcome.findings[0].to_string().lines().next().unwrap(),
        "test.toml:9: step 2: must.REQ-5: expected bth.psn = +1; \
         saw +0 in write [bth.rtx = 0, bth.psn = +0] at 1.21us"
    );
    insta::assert_snapshot!(serde_json::to_string_pretty(&outcome).unwrap());
}

#[test]
fn a_missing_event_is_shown_by_the_nearest_and_not_the_latest() {
    let post = "{ post = 'write', length = '16KiB' }";
    let outcome = run(&[post, &expect("match.bth.psn = '+1', match.bth.ackreq = 1")]);
    let finding = &outcome.findings[0];
    let lists = |text| finding.events.iter().any(|it| it.text.contains(text));
    assert!(finding.seen.contains("bth.psn = +1]"), "{outcome}");
    assert!(lists("posts a write of 16384 bytes, +0 to"), "{outcome}");
    assert!(
        lists("bth.psn = +1]") && !lists("bth.psn = +5]"),
        "{outcome}"
    );
    assert!(outcome.to_string().ends_with("+0 is PSN 1000"), "{outcome}");
}

#[test]
fn the_rule_checkers_psns_count_from_the_origin_too() {
    let mut outcome = run(&[POST, &expect("as = 'first'")]);
    let message = "frame 1003: PSN 1003 is 4 above the cumulative PSN 999".to_owned();
    outcome.apply_checker_and_waivers(&[("REQ-8", message)], &Default::default());
    assert_eq!(
        outcome.messages(),
        [
            "rule checker: frame 1003: PSN +3 is 4 above the cumulative PSN -1",
            "+0 is PSN 1000"
        ]
    );
}

#[test]
fn expects_match_in_any_order_and_each_event_once() {
    assert!(run(&[POST, &expect("each.match.bth.psn = ['+2', '+0', '+1']")]).passed());
    assert!(!run(&[POST, &expect("each.match.bth.psn = ['+2', '+2']")]).passed());
}

#[test]
fn a_window_ends_on_time_even_if_the_event_is_already_known() {
    let late = "{ expect_none = 'completion', during = '5us', rule = 'must.REQ-11' }";
    assert!(run(&[POST, late, &expect("within = '1200ns'")]).passed());
    assert!(!run(&[POST, late, &expect("within = '1199ns'")]).passed());
}

#[test]
fn wait_forgets_what_is_unclaimed_and_gap_does_not() {
    let none = "{ expect_none = 'write', rule = 'must.REQ-2' }";
    assert!(run(&[POST, "{ wait = '2us' }", none]).passed());
    assert!(!run(&[POST, "{ inject = 'probe', gap = '2us' }", none]).passed());
}

#[test]
fn a_run_that_checked_nothing_does_not_pass() {
    let mut toy = Toy::new();
    toy.profile.memory_writes_visible = false;
    let blind = run_on(
        &mut toy,
        &["{ expect_none = 'memory_write', rule = 'must.TRIM-4' }"],
    );
    let not_binding = ["{ expect_none = 'write', rule = 'ours.REQ-2' }"];
    for outcome in [
        blind,
        run_on(&mut Toy::new().of_another_maker(), &not_binding),
    ] {
        assert_eq!(outcome.verdict, Verdict::Inconclusive, "{outcome}");
    }
}

#[test]
fn checks_that_cannot_be_decided_are_not_exercised() {
    let mut pathless = Toy::new();
    pathless.knows_its_paths = false;
    let excused = "{ expect = 'nack', as = 'nack', arrives = 'should.TRIM-5' }";
    let empty_bitmap = [
        "{ inject = 'probe' }",
        "{ expect = 'sack', arrives = 'must.RTO-12', must.X-1.seth.sack_bitmap = 'truthful' }",
    ];
    for outcome in [
        run_on(&mut pathless, &[POST, &expect("must.X-1.ev = 9")]),
        run(&[POST, excused, &expect("must.X-1.entropy = 'nack.entropy'")]),
        run(&empty_bitmap),
    ] {
        let tally = outcome.rules.iter().find(|it| it.rule.id == "X-1").unwrap();
        assert_eq!((tally.held, tally.broken, tally.not_exercised), (0, 0, 1));
        assert!(outcome.passed(), "{outcome}");
    }
}

#[test]
fn a_device_that_lacks_something_skips_the_vector() {
    let lacking = |vector: &str, change: fn(&mut Profile)| {
        let mut toy = Toy::new();
        change(&mut toy.profile);
        let outcome = run_built_in(vector, toy);
        assert_eq!(outcome.verdict, Verdict::Skipped, "{outcome}");
    };
    lacking("trim/stub-draws-a-nack", |it| it.trim_nack = false);
    lacking("sack/example-7.5.2.2", |it| it.max_mpr = 3);
    lacking("entropy/denied-evs-are-not-used", |it| it.max_evs = 15);
    lacking("wrap/sender-counters", |it| it.max_wimm = 1);
    lacking("envelopes/srv6-arrives-in-three-forms", |it| {
        it.envelopes = vec![Envelope::Srv6]
    });
}

#[test]
fn a_script_that_cannot_go_on_fails_with_its_place_and_cause() {
    let none = "{ expect_none = 'nak', rule = 'must.RSP-11' }";
    let steps = [
        "{ post = 'write', length = 100_001 }",
        "{ post = 'write', length = '1MiB' }",
        "{ post = 'write', length = -1 }",
        "{ wait = '1h' }",
        "{ wait = '1us - 2us' }",
        "{ inject = 'write', bth.psn = '+3' }",
        "{ inject = 'write', bth.psn = '+0', plane = 4 }",
        "{ inject = 'write', bth.psn = '+0', ipv4.ttl = 4 }",
        "{ inject = 'write', bth.psn = '+0', bth.pad = '2*2' }",
        "{ inject = 'write', bth.psn = '+0', trim_to = 301 }",
        "{ inject = 'write', bth.psn = '+0', payload.len = 65535 }",
        "{ inject = 'sack', seth.sack_bitmap = ['+63'] }",
        "{ inject = 'sack', seth.sack_bitmap = '+3..+1' }",
    ];
    let reasons = steps.map(|step| {
        let outcome = run(&[step, none]);
        assert_eq!(outcome.verdict, Verdict::Fail, "{step}");
        outcome.reason.unwrap()
    });
    insta::assert_snapshot!(reasons.join("\n"));
}

#[test]
fn feedback_is_filled_in_from_what_the_device_sent() {
    let after_sending = |step: &str| {
        let mut toy = Toy::with(Flaw::TakesEvsInTableOrder);
        assert!(run_on(&mut toy, &[POST, &expect("repeat = 3"), step]).passed());
        toy
    };
    let toy = after_sending("{ inject = 'sack', seth.cack_psn = '+0', ack_psn = '+2' }");
    let names = [
        "bth.psn",
        "seth.ack_psn_offset",
        "seth.sack_bitmap",
        "seth.entropy",
    ];
    assert_eq!(last_injected(&toy, names), [1000, 2, 0b101, 0xE002_0702]);
    // 344 and 176 nominal bytes have arrived.
    let names = [
        "cc_state.ooo_count",
        "cc_state.rcvd_bytes",
        "cc_state.tx_timestamp",
    ];
    assert_eq!(last_injected(&toy, names), [1, 3, 102]);

    let toy = after_sending("{ inject = 'nack', neth.nack_psn = '+1', neth.nack_reason = 1 }");
    let names = ["bth.psn", "udp.length", "neth.entropy", "ipv6.dscp"];
    assert_eq!(last_injected(&toy, names), [1001, 304, 0xE001_0701, 48]);

    let toy = after_sending("{ inject = 'ack', bth.psn = '+2' }");
    assert_eq!(
        last_injected(&toy, ["aeth.syndrome", "aeth.msn"]),
        [0x1F, 1]
    );
}

#[test]
fn the_peer_answers_probes_unless_told_not_to() {
    for (answers, replies) in [(true, 2), (false, 1)] {
        let text = format!(
            "qp.timeout = 'short'\npeer.answer_probes = {answers}\nstep = [{POST}, {},
            {{ inject = 'sack', seth.cack_psn = '+0', seth.m = 'ALWAYS_SKIP' }},
            {{ expect = 'probe', within = '2*timeout', arrives = 'must.EV-9' }}]",
            expect("repeat = 3")
        );
        let mut toy = Toy::with(Flaw::TakesEvsInTableOrder);
        assert!(parse(&text).unwrap().run(&mut toy, 1).passed());
        assert_eq!(toy.received.len(), replies);
        if answers {
            let names = ["seth.pr", "seth.ack_psn_offset", "seth.entropy"];
            assert_eq!(last_injected(&toy, names), [1, -0x7FFF, 0xE000_0700]);
        }
    }
}

#[test]
fn a_stub_is_cut_as_a_switch_cuts_it() {
    let mut toy = Toy::new();
    let stub =
        "{ inject = 'write', bth.psn = '+0', envelope = 'srv6', dscp = 'TRIMMED', trim_to = 28 }";
    assert!(
        run_on(
            &mut toy,
            &[stub, "{ expect = 'nack', arrives = 'must.TRIM-5' }"]
        )
        .passed()
    );
    let names = [
        "outer.payload_len",
        "outer.dscp",
        "ipv6.payload_len",
        "ipv6.dscp",
        "udp.length",
    ];
    assert_eq!(last_injected(&toy, names), [68, 47, 300, 26, 300]);
    assert_eq!(toy.received[0].len(), 14 + 40 + 68);
}

#[test]
fn in_flight_changes_come_after_the_icrc() {
    for (key, is_good) in [("reth.rkey", true), ("in_flight.reth.rkey", false)] {
        let mut toy = Toy::new();
        let write = format!("{{ inject = 'write', bth.psn = '+0', envelope = 'ipv4', {key} = 9 }}");
        run_on(
            &mut toy,
            &[&write, "{ expect_none = 'ack', rule = 'must.RSP-2' }"],
        );
        let frame = Frame::parse(&toy.received[0]).unwrap();
        assert_eq!(frame.icrc() == Icrc::Good, is_good);
        assert!(frame.ipv4_checksum_ok());
    }
}

#[test]
fn the_seed_decides_the_run() {
    let vector = &mrc_vectors::Suite::select(&["placement/in-order"]).vectors[0];
    let frames = [7, 7, 8].map(|seed| {
        let mut toy = Toy::new();
        vector.run(&mut toy, seed);
        toy.received
    });
    assert_eq!(frames[0], frames[1]);
    assert_ne!(frames[0], frames[2]);
}

#[test]
fn a_slow_device_and_one_that_sends_no_mrc_fail() {
    let mut slow = Toy::new();
    slow.latency = Duration::from_nanos(2001);
    let outcome = run_on(&mut slow, &[POST, &expect("as = 'late'")]);
    assert_eq!(outcome.findings[0].seen, "nothing");
    let outcome = run_on(
        &mut Toy::with(Flaw::Sends("eth.type", 6)),
        &[POST, &expect("as = 'x'")],
    );
    assert!(outcome.findings[0].seen.contains("not MRC"), "{outcome}");
}
