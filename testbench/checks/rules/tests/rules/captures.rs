//! What a capture or the network does to a trace, and what the checker says of its own limits.

use std::time::Duration;

use mrc_checker::*;
use mrc_wire::{NackReason, Opcode, Psn, Qpn, Transport, WriteHeaders};

use crate::flagged;
use crate::traffic::{End, FIRST, RESPONDER_QP, Step, Traffic, headers};

/// Reordering, a loss, a trim and a probe.
pub fn with_loss_and_trim() -> Traffic {
    let mut traffic = Traffic::new(End::Responder, false);
    traffic
        .message(600, Some(1))
        .message(5, None)
        .message(520, Some(2));
    traffic
        .send([1, 0])
        .sack(0)
        .stub(2)
        .nack(2, NackReason::TRIMMED)
        .send([3])
        .sack(3);
    traffic
        .resend(2)
        .arrive(2)
        .sack(2)
        .ack(3)
        .send([4, 6])
        .sack(6)
        .resend(5)
        .arrive(5)
        .sack(5)
        .ack(6);
    traffic
}

#[test]
fn no_two_frames_missing_or_doubled_or_swapped_bring_a_finding() {
    let whole = with_loss_and_trim();
    assert!(whole.check().passed && whole.check().warnings.is_empty());
    type Edit = fn(&mut Vec<(Duration, Step)>, usize, usize);
    let edits: [Edit; 4] = [
        |steps, a, b| _ = (steps.remove(b), steps.remove(a)),
        |steps, a, b| _ = steps.drain(a..b),
        |steps, a, b| steps.insert(b, steps[a].clone()),
        |steps, a, b| steps.swap(a, b),
    ];
    for (a, b) in (0..whole.steps.len()).flat_map(|b| (0..b).map(move |a| (a, b))) {
        for edit in edits {
            let mut traffic = with_loss_and_trim();
            edit(&mut traffic.steps, a, b);
            let with_profile = traffic.check_as(traffic.profile.clone(), Trace::default());
            for report in [traffic.check_frames_alone(), with_profile] {
                assert!(flagged(&report).is_empty(), "{a}, {b}: {report:#?}");
            }
        }
    }
}

#[test]
fn what_a_missed_frame_would_explain_is_a_doubt() {
    let mut traffic = with_loss_and_trim();
    traffic
        .steps
        .retain(|(time, _)| *time != Duration::from_nanos(10));
    let report = traffic.check_frames_alone();
    assert!(report.passed);
    assert_eq!(report.doubts[0].rule, Rule::Rsp5);
    assert_eq!(traffic.check().violations[0].rule, Rule::Rsp5);
}

#[test]
fn a_reply_before_its_packet_left_is_no_doubt() {
    let mut traffic = Traffic::new(End::Requester, false);
    traffic
        .message(600, None)
        .send([0])
        .sack(0)
        .ack(1)
        .send([1]);
    let report = traffic.check_as(Profile::default(), Trace::default());
    assert_eq!(flagged(&report), [Rule::Rsp17].into());
    assert_eq!(report.violations[0].sender, Some(End::Responder.address()));
    assert!(traffic.check_frames_alone().passed);
}

#[test]
fn a_long_timeout_is_not_taken_for_a_new_connection() {
    let mut traffic = Traffic::new(End::Requester, false);
    traffic
        .message(8, None)
        .lose([0])
        .wait(5000)
        .resend(0)
        .set("bth.rtx", 0);
    assert_eq!(flagged(&traffic.check_frames_alone()), [Rule::Req14].into());
}

#[test]
fn one_bad_icrc_away_from_its_sender_is_set_aside() {
    let mut traffic = with_loss_and_trim();
    traffic.resend(6).bytes()[70] ^= 1;
    let report = traffic.check();
    assert!(flagged(&report).is_empty() && report.frames.damaged == 1);
    assert!(report.hints[0].contains("--at"));
}

#[test]
fn stubs_and_swapped_halves_bring_hints() {
    let mut traffic = Traffic::new(End::Responder, false);
    traffic
        .message(8, None)
        .stub(0)
        .nack(0, NackReason::TRIMMED)
        .set("neth.entropy", 0x5000_C000);
    let report = traffic.check_frames_alone();
    assert!(flagged(&report).is_empty());
    let hints = report.hints.concat();
    assert!(
        hints.contains("--dscp trimmed=47") && hints.contains("entropy = \"port-low\""),
        "{hints}"
    );

    traffic.profile.entropy = Some(EntropyHalves::PortLow);
    assert_eq!(traffic.check().hints, [""; 0]);
}

#[test]
fn our_reading_fails_our_nic_alone() {
    let mut traffic = Traffic::new(End::Responder, true);
    traffic
        .message(8, None)
        .send([0])
        .sack(0)
        .set_if_broken("seth.mpr", 4);
    for ours in [false, true] {
        traffic.vantage = Vantage::Device { ours };
        let report = traffic.check();
        assert_eq!(
            (report.passed, flagged(&report)),
            (!ours, [Rule::Sack12].into())
        );
    }
}

#[test]
fn a_qp_that_is_connected_again_starts_afresh() {
    let (mut traffic, mut again) = (with_loss_and_trim(), Traffic::new(End::Responder, false));
    again
        .wait(5000)
        .message(8, None)
        .message(300, None)
        .send(0..3)
        .sack(2)
        .ack(2);
    traffic.steps.append(&mut again.steps);
    let report = traffic.check();
    assert!(flagged(&report).is_empty(), "{report:#?}");
    assert_eq!(report.connections[0].restarts, 1);
}

#[test]
fn frames_that_trail_into_a_new_connection_are_left_out() {
    let (mut traffic, mut again) = (with_loss_and_trim(), Traffic::new(End::Responder, false));
    let stale = traffic.steps[0].clone();
    again
        .message(600, None)
        .send([0])
        .set("bth.psn", 0x40_0000)
        .send([1])
        .set("bth.psn", 0x40_0001);
    again.steps.insert(1, stale);
    traffic.steps.append(&mut again.steps);
    assert_eq!(traffic.check().connections[0].restarts, 1);
}

#[test]
fn connections_and_their_pmtu_are_found_and_can_be_picked() {
    let traffic = with_loss_and_trim();
    let found = &traffic.check_frames_alone().connections[0];
    assert_eq!(
        (found.requester_qp, found.responder_qp, found.pmtu),
        (Some(0x11_0005), 0x22_0009, Some(256))
    );
    let checked = |qpn| {
        traffic.check_as(
            Profile::default(),
            Trace {
                qps: vec![qpn],
                ..Trace::default()
            },
        )
    };
    assert_eq!(
        checked(RESPONDER_QP).frames_checked,
        traffic.steps.len() as u64
    );
    assert!(!checked(Qpn::new(3)).passed);
}

#[test]
fn plain_roce_on_the_same_port_is_skipped() {
    let mut traffic = Traffic::new(End::Requester, false);
    for opcode in [0x0A, 0x11, 0x81] {
        traffic.frame(
            End::Requester,
            &headers(End::Requester, Opcode(opcode), FIRST, Transport::Unknown),
            16,
        );
    }
    assert_eq!(traffic.check().frames.skipped, 3);
}

#[test]
fn one_connection_too_many_is_refused() {
    let mut checker = Checker::new(Profile::default(), Trace::default());
    let transport = Transport::Write(WriteHeaders::default());
    let mut write = headers(End::Requester, Opcode::WRITE_ONLY, Psn::new(0), transport);
    let refused = (0..).find(|&qpn| {
        write.bth.dqp = Qpn::new(qpn);
        checker
            .frame(&CapturedFrame::new(1, &write.builder().to_vec().unwrap()))
            .is_err()
    });
    assert_eq!(refused, Some(MAX_CONNECTIONS as u32));
}

#[test]
fn no_value_of_any_byte_and_no_cut_makes_it_panic() {
    let whole = with_loss_and_trim();
    for (index, (_, step)) in whole.steps.iter().enumerate() {
        let Step::Frame(from, bytes) = step else {
            continue;
        };
        let layout = mrc_wire::Frame::parse(bytes).unwrap().layout();
        for at in 14..bytes.len().min(114) {
            let changed = [0, 0x7F, 0x80, 0xFF].map(|value| {
                let mut bytes = bytes.clone();
                bytes[at] = value;
                layout.refresh_icrc(&mut bytes);
                bytes
            });
            for bytes in changed.into_iter().chain([bytes[..at].to_vec()]) {
                let mut traffic = with_loss_and_trim();
                traffic.steps[index].1 = Step::Frame(*from, bytes);
                assert!(traffic.check().frames_checked > 0);
                assert!(traffic.on_a_bench().check().frames_checked > 0);
            }
        }
    }
}
