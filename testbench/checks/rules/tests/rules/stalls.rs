//! Work that was never answered is reported with its cause, and a capture that only ends is not.

use mrc_checker::{Cause, Profile, Report, Trace, Vantage};
use mrc_wire::{Frame, NackReason, Opcode, Psn, Qpn, Syndrome, Transport};

use crate::captures::with_loss_and_trim;
use crate::requester::over_srv6;
use crate::traffic::{End, FIRST, REQUESTER_QP, RESPONDER_QP, Step, Traffic, headers};

/// The offsets of the last bytes of a frame's IPv6 addresses.
const SOURCE_END: usize = 37;
const DESTINATION_END: usize = 53;
const SACK_ENTROPY: std::ops::Range<usize> = 78..82;

/// Changes the bytes of the latest frame, and recomputes its iCRC.
fn edit_bytes(traffic: &mut Traffic, edit: fn(&mut [u8])) {
    let bytes = traffic.bytes();
    edit(bytes);
    let layout = Frame::parse(bytes).unwrap().layout();
    layout.refresh_icrc(bytes);
}

/// Sends packet 0 again after each of several timeouts, and does `then` after each.
fn retry(traffic: &mut Traffic, times: u32, then: fn(&mut Traffic)) {
    for _ in 0..times {
        then(traffic.wait(60).resend(0));
    }
}

/// A write of the responder's own, which shows how it is set up.
fn peer_writes(traffic: &mut Traffic, opcode: Opcode, payload: usize) -> &mut Traffic {
    let write = Transport::Write(mrc_wire::WriteHeaders::default());
    let write = headers(End::Responder, opcode, Psn::new(500), write);
    let dmalen = payload as i64 * if opcode.is_last() { 1 } else { 2 };
    (traffic.frame(End::Responder, &write, payload)).set("reth.dmalen", dmalen)
}

fn peer_is_alive(traffic: &mut Traffic) -> &mut Traffic {
    peer_writes(traffic, Opcode::WRITE_ONLY, 0)
}

/// A hole that the requester only probes around. `edit` changes each reply.
fn probe_for_ever(traffic: &mut Traffic, edit: fn(&mut Traffic)) {
    edit(
        traffic
            .message(700, None)
            .send([0])
            .lose([1])
            .send([2])
            .sack(2),
    );
    for id in 0..10 {
        edit(traffic.wait(30).probe(id).probe_reply(id.into()));
    }
}

/// The likeliest cause, whether the trace still passes, and a function that builds it.
type Story = (Cause, bool, fn(&mut Traffic));

#[rustfmt::skip]
const STORIES: &[Story] = &[
    (Cause::UdpPort, false, |s| {
        peer_is_alive(s).set("udp.dport", 4971).message(8, None).lose([0]);
        retry(s, 2, |_| ());
    }),
    (Cause::UdpPort, false, |s| {
        s.message(8, None).send([0]).sack(0).set("udp.dport", 4971).ack(0).set("udp.dport", 4971);
        retry(s, 4, |s| _ = s.ack(0).set("udp.dport", 4971));
    }),
    (Cause::Icrc, false, |s| {
        s.message(8, None).send([0]);
        retry(s, 2, |s| *s.sack(0).bytes().last_mut().unwrap() ^= 1);
    }),
    (Cause::Address, false, |s| {
        s.message(8, None).send([0]);
        retry(s, 2, |s| edit_bytes(s.sack(0), |it| it[SOURCE_END] = 9));
    }),
    (Cause::Address, false, |s| {
        s.message(8, None).send([0]);
        retry(s, 2, |s| edit_bytes(s.sack(0), |it| it[DESTINATION_END] = 9));
    }),
    (Cause::QpNumber, false, |s| {
        let peth = mrc_wire::Peth { spdcid: RESPONDER_QP.pdcid() + 1, dpdcid: REQUESTER_QP.pdcid(), ..Default::default() };
        s.frame(End::Responder, &headers(End::Responder, Opcode::PROBE, FIRST, Transport::Probe(peth)), 0);
        retry(s.message(8, None).lose([0]), 2, |_| ());
    }),
    (Cause::QpNumber, false, |s| probe_for_ever(s, |s| {
        s.set("bth.dqp", 77).set("seth.spdcid", Qpn::new(77).pdcid().into());
    })),
    (Cause::Pkey, false, |s| {
        peer_is_alive(s).set("bth.pkey", 0x8002).message(8, None).lose([0]);
        retry(s, 2, |_| ());
    }),
    (Cause::ControlPkey, false, |s| probe_for_ever(s, |s| _ = s.set("bth.pkey", 0))),
    (Cause::EntropyOrder, false, |s| probe_for_ever(s, |s| edit_bytes(s, |it| it[SACK_ENTROPY].rotate_left(2)))),
    (Cause::FirstPsn, false, |s| {
        s.message(8, None).lose([0]).sack(0).set("seth.cack_psn", 50).set("bth.psn", 50);
        s.set("seth.ack_psn_offset", -52);
    }),
    (Cause::FirstPsn, false, |s| {
        s.message(8, None).lose([0]);
        retry(s, 2, |s| _ = s.ack(0).set("bth.psn", 0x40_0000));
    }),
    (Cause::FirstMsn, false, |s| {
        s.message(8, None).lose([0]).nak(0, Syndrome::NAK_INVALID_REQUEST);
    }),
    (Cause::FirstRqmsn, false, |s| {
        s.message(8, None).message(8, Some(1)).send([0]).sack(0).lose([1]);
        s.nak(1, Syndrome::NAK_INVALID_REQUEST);
    }),
    (Cause::FirstRqmsn, false, |s| {
        s.message(8, None).message(8, Some(1)).send([0]).sack(0).lose([1]);
        s.nak(0, Syndrome::NAK_INVALID_REQUEST);
    }),
    (Cause::Pmtu, false, |s| {
        peer_writes(s, Opcode::WRITE_FIRST, 1024).message(600, None).lose(0..3);
        s.nak(0, Syndrome::NAK_INVALID_REQUEST);
    }),
    (Cause::TrimmedDscp, false, |s| {
        s.message(8, None).lose([0]).nack(0, NackReason::TRIMMED);
        retry(s, 7, |s| _ = s.nack(0, NackReason::TRIMMED));
    }),
    (Cause::TrimmedDscp, false, |s| {
        s.message(8, None).message(8, None).stub(0).send([1]).sack(1);
        for _ in 0..4 {
            s.wait(60).resend(0).steps.pop();
            s.stub(0).sack(1);
        }
    }),
    (Cause::SegmentsLeft, false, |s| {
        over_srv6(peer_is_alive(s), "fc00:0:1::", 1);
        for _ in 0..2 {
            over_srv6(s.wait(60), "fc00:0:1::", 1);
            s.set("bth.rtx", 1);
        }
    }),
    (Cause::NoAck, false, |s| {
        retry(s.message(8, None).send([0]).sack(0), 4, |s| _ = s.sack(0));
    }),
    (Cause::WriteImmLimit, true, |s| {
        s.message(8, Some(1)).message(8, Some(2)).send([0]).sack(0).lose([1]);
        s.nak(1, Syndrome::NAK_INVALID_REQUEST);
    }),
    (Cause::RemoteKey, true, |s| {
        s.message(8, None).lose([0]).nak(0, Syndrome::NAK_REMOTE_ACCESS);
    }),
    (Cause::Resources, false, |s| {
        s.message(8, None).lose([0]).nack(0, NackReason::NO_BITMAP);
        retry(s, 7, |s| _ = s.nack(0, NackReason::NO_BITMAP));
    }),
    // The peer is there, and never answers.
    (Cause::Unknown, false, |s| retry(peer_is_alive(s).message(8, None).lose([0]), 2, |_| ())),
    // The capture may hold one direction.
    (Cause::Unknown, true, |s| retry(s.message(8, None).lose([0]), 2, |_| ())),
    // A path failed under a connection that worked.
    (Cause::Unknown, true, |s| {
        s.message(600, None).send([0]).sack(0).lose(1..3);
        (0..4).for_each(|_| _ = s.wait(60).resend(1));
    }),
];

fn traffic_of(build: fn(&mut Traffic)) -> Traffic {
    let mut traffic = Traffic::new(End::Requester, false);
    build(&mut traffic);
    traffic
}

fn check_complete(traffic: &Traffic) -> Report {
    let trace = Trace {
        vantage: Vantage::Network,
        complete: true,
        ..Trace::default()
    };
    traffic.check_as(Profile::default(), trace)
}

#[test]
fn each_stall_names_its_cause_and_accuses_no_nic() {
    let (mut text, mut wrong) = (String::new(), String::new());
    for (number, &(cause, passes, build)) in STORIES.iter().enumerate() {
        let traffic = traffic_of(build);
        let report = traffic.check_frames_alone();
        let causes = Vec::from_iter(report.stalls.iter().map(|it| it.causes[0].cause));
        let violations = check_complete(&traffic).violations;
        if causes != [cause] || report.passed != passes || !violations.is_empty() {
            wrong += &format!("story {number}: {:?}\n{violations:?}\n", report.stalls);
        }
        text.extend(report.stalls.iter().map(|it| format!("{it}\n")));
    }
    assert!(wrong.is_empty(), "{wrong}");
    insta::assert_snapshot!(text);
}

#[test]
fn a_silent_peer_prevents_a_pass_only_in_a_complete_capture() {
    let traffic = traffic_of(|s| retry(s.message(8, None).lose([0]), 2, |_| ()));
    assert!(traffic.check_frames_alone().passed && !check_complete(&traffic).passed);
}

#[test]
fn a_capture_that_ends_early_or_holds_one_direction_has_no_stall() {
    for end in 1..=with_loss_and_trim().steps.len() {
        for kept in [None, Some(End::Requester), Some(End::Responder)] {
            let mut traffic = with_loss_and_trim();
            traffic.steps.truncate(end);
            let is_kept = |from: &End| kept.is_none_or(|end| end == *from);
            (traffic.steps)
                .retain(|(_, step)| matches!(step, Step::Frame(from, _) if is_kept(from)));
            assert_eq!(traffic.check_frames_alone().stalls, [], "{end}");
        }
    }
}

#[test]
fn settings_that_differ_are_not_blamed_while_work_is_answered() {
    let mut traffic = traffic_of(|s| retry(s.message(8, None).lose([0]), 3, |_| ()));
    traffic.arrive(0).sack(0).set("bth.pkey", 0);
    traffic.ack(0).set("udp.dport", 4971).wait(5000);
    let report = traffic.check_frames_alone();
    assert!(report.passed && report.stalls.is_empty(), "{report:#?}");
}

#[test]
fn a_control_pkey_that_both_ends_use_is_not_blamed() {
    let mut traffic = traffic_of(|s| probe_for_ever(s, |s| _ = s.set("bth.pkey", 0)));
    traffic.probe(99).set("bth.pkey", 0);
    let causes = &traffic.check_frames_alone().stalls[0].causes;
    assert_eq!(causes[0].cause, Cause::Unknown);
}

#[test]
fn a_peer_on_a_port_that_is_not_checked_prevents_a_pass() {
    let mut traffic = Traffic::new(End::Requester, false);
    peer_is_alive(&mut traffic).message(8, None).lose([0]);
    let report = traffic.set("udp.dport", 5000).check_frames_alone();
    assert!(!report.passed && report.inconclusive[0].contains("UDP port 5000"));
}

#[test]
fn a_nack_that_the_requester_may_not_read_obliges_it_to_nothing() {
    for (port, passes) in [(4791, false), (4971, true)] {
        let mut traffic = Traffic::new(End::Requester, false);
        traffic
            .message(600, None)
            .lose([0])
            .nack(0, NackReason::TRIMMED);
        traffic.set("udp.dport", port).wait(20).send([1]);
        assert_eq!(traffic.check().passed, passes);
    }
}
