//! Frames that cannot be checked cause no finding, and too many of them prevent a pass.

use std::time::Duration;

use mrc_checker::*;
use mrc_wire::{Opcode, Qpn, Transport, WriteHeaders};

use crate::captures::with_loss_and_trim;
use crate::flagged;
use crate::traffic::{End, FIRST, Step, Traffic, headers};

fn complete() -> Trace {
    Trace {
        complete: true,
        ..Trace::default()
    }
}

fn frames(traffic: &mut Traffic) -> impl Iterator<Item = &mut Vec<u8>> {
    traffic.steps.iter_mut().filter_map(|(_, step)| match step {
        Step::Frame(_, bytes) => Some(bytes),
        Step::Host(_) => None,
    })
}

#[test]
fn no_cut_with_any_trailer_after_it_brings_a_finding() {
    for (cut, trailer) in (74..200).flat_map(|cut| [0, 4, 8, 16, 20, 32].map(|it| (cut, it))) {
        let mut traffic = with_loss_and_trim();
        for bytes in frames(&mut traffic) {
            bytes.truncate(cut);
            bytes.extend((0..trailer).map(|at: u8| at.wrapping_mul(37) ^ 0xA5));
        }
        for report in [traffic.check(), traffic.check_frames_alone()] {
            assert!(flagged(&report).is_empty(), "{cut}, {trailer}: {report:#?}");
            assert!(report.passed || cut < 114, "{cut}, {trailer}: {report:#?}");
        }
    }
}

#[test]
fn one_whole_frame_among_very_many_cut_ones_is_no_pass() {
    for (packets, passes) in [(50, true), (500, false)] {
        let mut traffic = Traffic::new(End::Responder, false);
        traffic.message(256 * packets, None).send(0..packets);
        frames(&mut traffic)
            .skip(1)
            .for_each(|bytes| bytes.truncate(128));
        assert_eq!(traffic.check_frames_alone().passed, passes);
    }
}

#[test]
fn a_snap_length_that_cuts_most_headers_is_named_with_the_one_needed() {
    for snap in [40, 64, 80] {
        let mut checker = Checker::new(Profile::default(), Trace::default());
        for bytes in frames(&mut with_loss_and_trim()) {
            let (kept, rest) = bytes.split_at(snap.min(bytes.len()));
            let captured = CapturedFrame {
                uncaptured: rest.len(),
                ..CapturedFrame::new(1, kept)
            };
            checker.frame(&captured).unwrap();
        }
        let report = checker.report();
        let advice = format!("to {snap} bytes; capture at least 114 bytes");
        assert!(
            !report.passed && report.hints.concat().contains(&advice),
            "{report:#?}"
        );
    }
}

#[test]
fn a_sender_whose_frames_are_mostly_damaged_does_not_pass() {
    for (period, passes) in [(1, true), (10, false)] {
        let mut traffic = Traffic::new(End::Responder, false);
        for index in 0..40 {
            traffic.message(8, None).send([index]);
            traffic.bytes()[90] ^= u8::from(index % period > 0 || index == 5);
            traffic.sack(index).ack(index);
        }
        let report = traffic.check_frames_alone();
        assert_eq!((report.passed, report.violations.len()), (passes, 0));
    }
}

#[test]
fn an_old_psn_is_remembered_or_else_a_complete_trace_does_not_pass() {
    for (packets, rules) in [(2000, vec![Rule::Req14]), (9000, vec![])] {
        let mut traffic = Traffic::new(End::Responder, false);
        traffic
            .message(256 * packets, None)
            .send(0..packets)
            .sack(packets - 1);
        traffic.resend(0).set("reth.va", 4);
        let report = traffic.check_as(Profile::default(), complete());
        assert_eq!(
            (report.passed, Vec::from_iter(flagged(&report))),
            (false, rules)
        );
    }
}

#[test]
fn retries_may_start_again_once_a_reply_has_covered_the_packet() {
    for (resends, passes) in [(7, true), (8, false)] {
        let mut traffic = Traffic::new(End::Requester, false);
        traffic.message(8, None).send([0]).sack(0);
        (0..resends).for_each(|_| _ = traffic.wait(5).resend(0));
        assert_eq!(traffic.check().passed, passes);
    }
}

#[test]
fn an_overdue_frame_is_reported_just_once() {
    let mut checker = Checker::new(Profile::default(), complete());
    let transport = Transport::Write(WriteHeaders::default());
    let mut write = headers(End::Requester, Opcode::WRITE_ONLY, FIRST, transport);
    for qpn in 0..100 {
        write.bth.dqp = Qpn::new(qpn);
        write.bth.set_ackreq(qpn != 57);
        let bytes = write.builder().to_vec().unwrap();
        let captured = CapturedFrame {
            direction: Some(Direction::Out),
            ..CapturedFrame::new(qpn.into(), &bytes)
        };
        checker.frame(&captured).unwrap();
        assert_eq!(checker.new_violations(), []);
    }
    checker.advance(Duration::from_millis(2));
    assert_eq!(checker.new_violations(), checker.report().violations);
    assert_eq!(checker.report().violations[0].rule, Rule::Req9);
    assert_eq!(checker.new_violations(), []);
}
