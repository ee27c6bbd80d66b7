//! A connection has started afresh only if later frames confirm it.

use std::collections::BTreeSet;

use mrc_checker::{Report, Rule};

use crate::flagged;
use crate::traffic::{End, FIRST, Traffic};

/// One test of a simulation: its messages, each of which arrives and is acknowledged.
fn run(at: End, after_us: u64, lengths: &[u32]) -> Traffic {
    let mut traffic = Traffic::new(at, false);
    traffic.wait(after_us);
    let mut next = 0;
    for &length in lengths {
        let end = next + length.div_ceil(256);
        traffic.message(length, None).send(next..end).sack(end - 1);
        next = end;
    }
    traffic.ack(next - 1);
    traffic
}

fn joined(traces: impl IntoIterator<Item = Traffic>) -> Traffic {
    let join = |mut all: Traffic, mut next: Traffic| {
        all.steps.append(&mut next.steps);
        all
    };
    traces.into_iter().reduce(join).unwrap()
}

fn verdict(report: &Report) -> (BTreeSet<Rule>, u64) {
    (flagged(report), report.connections[0].restarts)
}

#[test]
fn tests_in_one_file_are_told_apart_whatever_the_clock_does() {
    let tests: [&[u32]; 5] = [&[600, 40], &[40, 900], &[40, 900, 8], &[8], &[9000, 8]];
    for at in [End::Requester, End::Responder] {
        for gap_us in [0, 20, 5000] {
            let traffic = joined((0..).zip(tests).map(|(n, it)| run(at, n * gap_us, it)));
            for report in [traffic.check(), traffic.check_frames_alone()] {
                assert!(
                    report.passed && flagged(&report).is_empty(),
                    "{gap_us}: {report:#?}"
                );
                assert!(report.connections[0].restarts >= 3);
                assert_eq!(report.frames_checked, traffic.steps.len() as u64);
            }
        }
    }
}

#[test]
fn a_fault_in_the_second_test_is_still_found() {
    let mut second = Traffic::new(End::Requester, false);
    second
        .wait(20)
        .message(8, None)
        .message(8, None)
        .message(8, None);
    second.send([0]).sack(0).send([1, 2]).set("meth.msn", 7);
    let traffic = joined([run(End::Requester, 0, &[600, 40]), second]);
    assert_eq!(
        verdict(&traffic.check_frames_alone()),
        ([Rule::Req6].into(), 1)
    );
}

#[test]
fn wild_psns_hide_nothing_and_are_not_counted_as_checked() {
    for offset in [-0x40_0000, -40_000, 5000, 20_000, 40_000, 0x7F_0000] {
        for wild in 1..=3 {
            let mut traffic = Traffic::new(End::Requester, false);
            (0..20).for_each(|_| _ = traffic.message(8, None));
            traffic.send(0..4);
            for index in 0..wild {
                let psn = FIRST.offset(offset + index);
                traffic
                    .lose([4 + index as u32])
                    .set("bth.psn", psn.get().into());
            }
            traffic.send(4..20).resend(1).set("reth.va", 4);
            let report = traffic.check_frames_alone();
            assert_eq!(verdict(&report), ([Rule::Req14].into(), 0), "{offset}");
            assert_eq!(
                (report.frames_checked, report.frames.skipped),
                (21, wild as u64)
            );
        }
    }
}

#[test]
fn resends_with_other_contents_are_no_new_connection_however_late() {
    for (pause_us, indices) in [(2000, 3..4), (5_000_000, 0..1), (2000, 0..4)] {
        let mut traffic = run(End::Responder, 0, &[8; 4]);
        traffic.wait(pause_us);
        for index in indices {
            traffic
                .resend(index)
                .set("reth.rkey", 1)
                .sack(index)
                .ack(index);
        }
        assert_eq!(
            verdict(&traffic.check_frames_alone()),
            ([Rule::Req14].into(), 0)
        );
    }
}

#[test]
fn two_first_transmissions_that_differ_are_not_one_frame_doubled() {
    for (field, value) in [("udp.sport", 9), ("bth.ackreq", 0), ("bth.se", 1)] {
        for pause_us in [0, 5000] {
            for index in [0, 3] {
                let mut traffic = run(End::Responder, 0, &[8; 4]);
                traffic.wait(pause_us).lose([index]).set(field, value);
                assert_eq!(
                    verdict(&traffic.check_frames_alone()),
                    ([Rule::Req14].into(), 0)
                );
            }
        }
        let mut traffic = Traffic::new(End::Responder, false);
        traffic.message(8, None).stub(0).send([0]).set(field, value);
        assert_eq!(flagged(&traffic.check_frames_alone()), [Rule::Req14].into());
    }
}

#[test]
fn an_msn_that_starts_again_while_the_psns_go_on_is_a_fault() {
    let mut traffic = run(End::Requester, 0, &[8; 4]);
    traffic.wait(5000);
    for index in 4..8 {
        traffic
            .message(8, None)
            .send([index])
            .set("meth.msn", i64::from(index) - 3)
            .sack(index);
    }
    assert_eq!(
        verdict(&traffic.check_frames_alone()),
        ([Rule::Req6].into(), 0)
    );
}

#[test]
fn an_rc_opcode_is_a_fault_only_while_mrc_has_the_qp() {
    let with_rc = |pause_us, psn: i32, goes_on| {
        let mut traffic = run(End::Requester, 0, &[8; 4]);
        traffic.wait(pause_us).message(8, None).message(8, None);
        traffic
            .lose([4])
            .set("bth.psn", FIRST.offset(psn).get().into())
            .set("bth.opcode", 0x0A);
        if goes_on {
            traffic.send([5]);
        }
        flagged(&traffic.check_frames_alone()).contains(&Rule::Req1)
    };
    assert!(with_rc(0, 4, false) && with_rc(5000, 4, true));
    assert!(!with_rc(5000, 4, false) && !with_rc(20, 0, false) && !with_rc(20, 900_000, false));
}
