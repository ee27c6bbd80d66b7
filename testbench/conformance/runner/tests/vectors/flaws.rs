//! Each kind of check is seen to fail, on a device that breaks its rule.

use std::fmt::Write;

use mrc_vectors::{Level, Verdict};

use crate::run_built_in;
use crate::toy::Flaw::{self, *};
use crate::toy::Toy;

/// A flaw, a vector that finds it, and the rule that it is blamed on.
#[rustfmt::skip]
const CASES: &[(Flaw, &str, &str)] = &[
    (Sends("bth.rtx", 0), "trim/nack-is-resent-on-another-ev", "REQ-14"),
    (Sends("bth.opcode", 0xC7), "segmentation/whole-number-of-pmtus", "REQ-2"),
    (Sends("bth.psn", 77), "segmentation/unaligned-buffers", "REQ-5"),
    (Sends("meth.msn", 0xFFFF), "wrap/sender-counters", "REQ-6"),
    (Sends("icrc.value", 0), "envelopes/ipv4-is-sent", "REQ-18"),
    (Sends("ipv6.dscp", 48), "envelopes/ipv6-is-sent", "REQ-17"),
    (Sends("ipv6.flow_label", 1), "envelopes/srv6-is-sent", "EV-2"),
    (Sends("srh.segments_left", 2), "envelopes/srv6-srh-is-sent", "SR-4"),
    (Sends("seth.entropy", 0), "sack/reflects-the-request", "SACK-9"),
    (Sends("seth.mpr", 0), "sack/dynamic-mpr-is-advertised", "SACK-12"),
    (Sends("seth.sack_bitmap", 0), "sack/holes-fill-one-by-one", "SACK-7"),
    (Sends("udp.length", 44), "trim/stub-draws-a-nack", "NACK-4"),
    (Sends("aeth.syndrome", 0x61), "errors/unknown-key", "RSP-7"),
    (CompletesOnSack, "completion/only-an-ack-completes", "REQ-11"),
    (CompletesWriteImmEarly, "write-imm/completions-follow-send-order", "RSP-12"),
    (IgnoresDenial, "entropy/denied-evs-are-not-used", "EV-10"),
    (IgnoresIcrc, "errors/bad-headers-are-dropped", "RSP-2"),
    (IgnoresWindow, "window/sender-stops-at-the-edge", "REQ-8"),
    (IgnoresWindow, "window/upper-edge", "RSP-3"),
    (LacksFastLoss, "loss/holes-are-found-before-the-timeout", "RTO-9"),
    (NeverAnswersProbes, "sack/example-7.5.2.2", "RTO-12"),
    (PlacesOneByteLate, "placement/in-order", "RSP-3"),
    (PlacesStubs, "trim/stub-draws-a-nack", "TRIM-4"),
    (ReadsOneByteLate, "segmentation/unaligned-buffers", "REQ-3"),
    (ReversesBitmap, "sack/example-7.5.2.2", "SACK-7"),
    (ScribblesPastTheEnd, "placement/in-order", "RSP-3"),
    (SkipsBoundsCheck, "errors/one-byte-past-the-region", "RSP-7"),
    (TimesOutEarly, "timers/lost-packet-is-resent", "RTO-2"),
    (TimesOutLate, "timers/each-linear-wait-is-one-timeout", "RTO-2"),
    (UsesOneEv, "entropy/packets-are-sprayed", "EV-1"),
];

#[test]
fn each_flaw_fails_any_makers_device_on_the_rule_that_it_breaks() {
    let mut messages = String::new();
    for &(flaw, vector, rule) in CASES {
        let outcome = run_built_in(vector, Toy::with(flaw).of_another_maker());
        let mut musts = outcome
            .findings
            .iter()
            .filter(|it| it.rule.level == Level::Must);
        let first = musts.next().map(|it| (it.rule.id.as_str(), it));
        assert_eq!(outcome.verdict, Verdict::Fail, "{flaw:?}: {outcome}");
        assert_eq!(first.map(|it| it.0), Some(rule), "{flaw:?}: {outcome}");
        let (_, finding) = first.unwrap();
        let (expected, seen) = (&finding.expected, &finding.seen);
        writeln!(messages, "{flaw:?}\n  expected {expected}\n  saw {seen}").unwrap();
        for event in &finding.events {
            writeln!(messages, "  {}", event.text).unwrap();
        }
    }
    insta::assert_snapshot!(messages);
}

#[test]
fn a_broken_should_warns() {
    #[rustfmt::skip]
    let cases = [
        (IgnoresSkipOnce, "entropy/marked-paths-are-skipped", "should.EV-5"),
        (KeepsTheNackedEv, "trim/nack-is-resent-on-another-ev", "should.NACK-7"),
        (NeverProbes, "probes/bad-path-is-probed-again-and-again", "should.EV-9"),
        (TakesEvsInTableOrder, "entropy/order-is-not-the-tables", "should.EV-12"),
    ];
    for (flaw, vector, rule) in cases {
        let outcome = run_built_in(vector, Toy::with(flaw));
        assert_eq!(outcome.verdict, Verdict::Warn, "{flaw:?}: {outcome}");
        assert!(outcome.passed());
        assert_eq!(outcome.findings[0].rule.to_string(), rule);
    }
}

#[test]
fn a_broken_ours_fails_only_our_device() {
    let vector = "loss/hole-is-resent-once";
    let ours = run_built_in(vector, Toy::with(LacksFastLoss));
    let theirs = run_built_in(vector, Toy::with(LacksFastLoss).of_another_maker());
    assert_eq!(
        (ours.verdict, theirs.verdict),
        (Verdict::Fail, Verdict::Pass)
    );
    assert_eq!(ours.findings, theirs.findings);
    let on_the_resend = theirs
        .rules
        .iter()
        .find(|it| it.rule.id == "REQ-14")
        .unwrap();
    assert_eq!((on_the_resend.held, on_the_resend.not_exercised), (0, 1));
}

#[test]
fn a_legal_nack_for_want_of_buffers_is_inconclusive() {
    let outcome = run_built_in("placement/in-order", Toy::with(LacksBuffers));
    assert_eq!(outcome.verdict, Verdict::Inconclusive);
    assert!(!outcome.passed());
    assert!(outcome.reason.unwrap().contains("NO_PKT_BUFFER"));
}
