//! What the specification leaves open draws no violation, and our own NIC is held to more.

use mrc_checker::{Level, Rule, Vantage};
use mrc_wire::{NackReason, Syndrome};

use crate::flagged;
use crate::host::{done, post};
use crate::traffic::End::{self, *};
use crate::traffic::Traffic;

/// Where legal traffic is captured, the warning that it may draw, and a function that builds it.
type Story = (End, Option<Rule>, Build);
type Build = fn(&mut Traffic);

#[rustfmt::skip]
const LEGAL: &[Story] = &[
    // A fast resend, and at once the QP's timer, which was running for an older packet.
    (Requester, None, |s| {
        (s.profile.qp.timeout, s.profile.qp.linear_retries) = (Some(6), Some(7));
        s.message(600, None).lose([0]).send(1..3).sack(2).resend(0).resend(0);
        for _ in 0..5 { s.wait(60).resend(0); }
    }),
    // A probe shows a loss that lies within the tolerance of reordering.
    (Requester, None, |s| {
        (s.profile.qp.timeout, s.profile.reorder_tolerance) = (Some(6), 3);
        s.on_a_bench().message(600, None).send([0]).lose([1]).send([2]).sack(2);
        s.probe(5).probe_reply(5).resend(1);
    }),
    // Any SACK may clear the count of retries that NACKs have used.
    (Requester, None, |s| {
        s.message(256 * 8, None).lose([0]);
        for index in 1..8 { s.nack(0, NackReason::NO_RESOURCE).resend(0).send([index]).sack(index); }
    }),
    // The timers of four packets expire together, and each counts against the QP's three retries.
    (Requester, None, |s| {
        for wr_id in 1..=4 { post(s, wr_id, None); }
        s.lose(0..4).wait(5).host(done(1, 12));
    }),
    // A bad EV that comes back by itself.
    (Requester, None, |s| {
        s.message(256 * 32, None).send([0]).sack(0).set("seth.m", 2).send(1..8).wait(20).send(8..32);
    }),
    // A responder that has no room for an immediate.
    (Responder, None, |s| {
        s.on_a_bench().message(8, None).message(8, Some(1)).lose([1]).nak(1, Syndrome::NAK_INVALID_REQUEST);
    }),
    // Duplicates that come after software has destroyed the QP.
    (Responder, None, |s| {
        s.message(8, None).send([0]).sack(0).ack(0);
        for _ in 0..9 { s.wait(5).resend(0); }
        s.wait(20);
    }),
    // A TSETH that carries no time.
    (Requester, Some(Rule::Req20), |s| {
        s.message(8, None).send([0]).set("tseth.tx_timestamp", 0).set("tseth.ftype", 0);
    }),
    // A NAK with the cumulative PSN, which overtakes the ACK of that PSN.
    (Responder, None, |s| {
        s.message(600, None).send([0]).sack(0).lose([1]).nak(0, Syndrome::NAK_REMOTE_ACCESS).ack(0);
    }),
    // A requester that takes such a NAK to be for the next packet.
    (Requester, Some(Rule::Req11), |s| {
        post(post(s, 1, None), 2, None).send([0]).sack(0).lose([1]);
        s.nak(0, Syndrome::NAK_REMOTE_ACCESS).host(done(1, 0)).host(done(2, 10));
    }),
    // A NAK above a packet of which nothing is known.
    (Requester, Some(Rule::Req11), |s| {
        post(post(s, 1, None), 2, None).send(0..2).nak(1, Syndrome::NAK_REMOTE_ACCESS).host(done(1, 0));
    }),
    // A requester that fills the hole below a NAK.
    (Requester, Some(Rule::Qp4), |s| {
        s.message(600, None).lose(0..2).send([2]).sack(2);
        s.nak(1, Syndrome::NAK_REMOTE_ACCESS).wait(20).resend(0);
    }),
    // A retry count of the QP, which each SACK clears.
    (Requester, Some(Rule::Rto4), |s| {
        s.message(256 * 7, None).lose([0]);
        (1..7).for_each(|index| _ = s.send([index]).sack(index).wait(5).resend(0));
    }),
    // A byte count with probes in it, whose SACKs overtake each other.
    (Responder, Some(Rule::Sack11), |s| {
        s.message(8, None).send([0]).sack(0);
        (0..8).for_each(|id| _ = s.probe(id));
        s.probe_reply(7).set("cc_state.rcvd_bytes", 3).probe_reply(0);
    }),
    // A trimmed packet whose first copy turned up, as only `ack_psn_offset` says.
    (Requester, None, |s| {
        s.message(256 * 99, None).lose(0..81).nack(80, NackReason::TRIMMED).arrive(80).sack(80);
        s.wait(20).send([81]);
    }),
    // A QP that has left all but one of its EVs, which SACKs marked.
    (Requester, None, |s| {
        s.profile.qp.mpr = Some(8);
        s.message(256 * 300, None);
        (0..7).for_each(|index| _ = s.send([index]).sack(index).set("seth.m", 1));
        (7..290).for_each(|index| _ = s.send([index]).set("udp.sport", 0xC007));
    }),
    // A message that ends with no ack request, since another is already posted.
    (Requester, None, |s| {
        post(post(s, 1, None), 2, None).lose([0]).set("bth.ackreq", 0).wait(5).resend(0).wait(20);
    }),
];

#[test]
fn a_legal_nic_unlike_ours_draws_at_most_a_warning() {
    for (number, &(at, warning, build)) in LEGAL.iter().enumerate() {
        let mut traffic = Traffic::new(at, false);
        build(&mut traffic);
        let report = traffic.check();
        let found = (report.violations.len(), flagged(&report));
        assert_eq!(
            found,
            (0, warning.into_iter().collect()),
            "{number}: {report:#?}"
        );
    }
}

#[test]
fn a_write_that_succeeds_on_a_nak_above_a_proven_hole_is_a_violation() {
    let proofs: [Build; 2] = [
        |s| {
            _ = s
                .nack(0, NackReason::TRIMMED)
                .nak(2, Syndrome::NAK_REMOTE_ACCESS)
        },
        |s| _ = s.nak(2, Syndrome::NAK_REMOTE_ACCESS).sack(1),
    ];
    for prove in proofs {
        let mut traffic = Traffic::new(Requester, false);
        (1..=3).for_each(|wr_id| _ = post(&mut traffic, wr_id, None));
        prove(traffic.lose([0]).send([1]).lose([2]));
        let report = traffic.host(done(1, 0)).check();
        let found = &report.violations[0];
        assert_eq!((found.rule, found.level), (Rule::Req11, Level::Must));
    }
}

#[test]
fn a_reply_may_find_no_path_once_the_peers_ports_have_changed() {
    for (mask, passes) in [(3, false), (1, true)] {
        let mut traffic = Traffic::new(Responder, false);
        traffic.vantage = Vantage::Device { ours: true };
        traffic.port_status().set("erth.port_status_mask", 3);
        traffic.port_status().set("erth.port_status_mask", mask);
        traffic.message(8, None).send([0]).ack(0).sack(0);
        assert_eq!(traffic.check().passed, passes);
    }
}

#[test]
fn our_nic_owes_each_sack_by_the_time_of_its_ack() {
    let stories: [(&[Rule], Build); 3] = [
        (&[], |s| _ = s.sack(1).set("seth.m", 1).send([0, 2]).sack(2)),
        (&[Rule::Sack1], |s| _ = s.send([0, 2]).sack(2)),
        (&[Rule::Sack3], |s| {
            _ = s.sack(1).set("seth.m", 1).send([2]).sack(2).send([0])
        }),
    ];
    for (rules, build) in stories {
        let mut traffic = Traffic::new(Responder, false);
        traffic.vantage = Vantage::Device { ours: true };
        build(traffic.message(600, None).send([1]).set("ipv6.ecn", 3));
        let report = traffic.ack(2).sack(2).check();
        assert_eq!(Vec::from_iter(flagged(&report)), rules);
        assert!(report.exercised.contains(&Rule::Sack3));

        // A NAK in place of the late SACK shows that the QP had failed.
        traffic.steps.pop();
        traffic.message(8, None).lose([3]);
        assert!(
            traffic
                .nak(3, Syndrome::NAK_REMOTE_ACCESS)
                .wait(20)
                .check()
                .passed
        );
    }
}
