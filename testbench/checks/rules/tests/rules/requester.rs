//! Traces in which the requester breaks a rule.

use mrc_checker::Rule::*;
use mrc_wire::*;

use crate::Case;
use crate::Evidence::*;
use crate::traffic::End::*;
use crate::traffic::{FIRST, Traffic, headers};

pub fn over_srv6(traffic: &mut Traffic, container: &str, segments_left: u8) {
    let container = container.parse().unwrap();
    let mut write = headers(
        Requester,
        Opcode::WRITE_ONLY,
        FIRST,
        Transport::Write(WriteHeaders::default()),
    );
    let outer = *Ipv6::new(container, container).set_dscp(Dscp::TRIMMABLE);
    write.srv6 = Some(Srv6 {
        outer,
        routing: Some(SegmentRouting::new(container, segments_left)),
    });
    traffic.frame(Requester, &write, 0);
}

#[rustfmt::skip]
pub const CASES: &[Case] = &[
    (Requester, Req1, FramesAlone, |s, _| {
        s.message(8, None).send([0]).set_if_broken("bth.opcode", 0xCC);
    }),
    (Requester, Req2, FramesAlone, |s, _| {
        s.message(8, None).send([0]).set_if_broken("bth.opcode", 0xC6);
    }),
    (Requester, Req2, FramesAlone, |s, _| {
        s.message(600, None).send([2, 0, 1]).set_if_broken("bth.opcode", 0xC6);
    }),
    (Requester, Req3, FramesAlone, |s, _| {
        s.message(600, None).send([2, 0, 1]).set_if_broken("reth.va", 0x10000);
    }),
    (Requester, Req3, FramesAlone, |s, _| {
        s.message(600, None).send(0..3).set_if_broken("reth.rkey", 1);
    }),
    (Requester, Req3, FramesAlone, |s, _| {
        s.message(8, None).send([0]).set_if_broken("reth.dmalen", 9);
    }),
    (Requester, Req4, FramesAlone, |s, bad| {
        s.message(8, Some(1)).message(600, None).send([0, bad.or(1, 2)]);
        s.set_if_broken("bth.psn", FIRST.get() as i64 + 1).set_if_broken("meth.msn", 0);
    }),
    (Requester, Req5, FramesAlone, |s, _| {
        s.message(300, None).send(0..2).set_if_broken("bth.psn", 0);
    }),
    (Requester, Req5, FramesAlone, |s, _| {
        s.message(8, None).message(8, None).send(0..2).set_if_broken("bth.psn", FIRST.get().into());
    }),
    (Requester, Req5, NeedsContext, |s, _| {
        s.message(8, None).message(8, None).send(0..2).set_if_broken("bth.psn", 0).wait(20);
    }),
    (Requester, Req6, FramesAlone, |s, _| {
        s.message(8, None).message(8, None).send(0..2).set_if_broken("meth.msn", 2);
    }),
    (Requester, Req6, FramesAlone, |s, _| {
        s.message(300, None).send(0..2).set_if_broken("meth.msn", 1);
    }),
    (Requester, Req7, FramesAlone, |s, _| {
        s.message(8, Some(1)).message(8, None).message(8, Some(2)).send([0, 2]);
        s.set_if_broken("meth.rqmsn", 2).send([1]);
    }),
    (Requester, Req7, FramesAlone, |s, _| {
        s.message(600, Some(1)).send([2, 0]).set_if_broken("meth.rqmsn", 5).send([1]);
    }),
    (Requester, Req8, NeedsContext, |s, bad| {
        s.message(256 * 131, None).send([0]).sack(0).lose(1..bad.or(129, 130));
    }),
    (Requester, Req9, NeedsContext, |s, _| {
        s.message(8, None).send([0]).set_if_broken("bth.ackreq", 0).wait(20);
    }),
    (Requester, Req9, NeedsContext, |s, _| {
        s.message(300, None).lose(0..2).set_if_broken("bth.ackreq", 0).wait(20).resend(0).resend(1);
    }),
    (Requester, Req9, NeedsContext, |s, _| {
        s.message(8, None).lose([0]).set_if_broken("bth.ackreq", 0).wait(5).resend(0).wait(20);
    }),
    (Requester, Req9, NeedsContext, |s, _| {
        s.message(8, None).message(8, None).send([0]).set_if_broken("bth.ackreq", 0).sack(0).wait(20).send([1]);
    }),
    (Requester, Req8, NeedsContext, |s, bad| {
        (s.profile.qp.mpr, s.profile.qp.dynamic_mpr) = (Some(2), Some(true));
        s.message(256 * 400, None).send(0..200).sack(199).set("seth.mpr", 1).lose(200..bad.or(328, 329));
    }),
    (Requester, Req14, FramesAlone, |s, _| {
        s.message(8, None).lose([0]).resend(0).set_if_broken("bth.rtx", 0);
    }),
    (Requester, Req14, FramesAlone, |s, _| {
        s.message(8, None).lose([0]).resend(0).set_if_broken("reth.va", 4);
    }),
    (Requester, Req14, NeedsContext, |s, _| {
        s.message(8, None).send([0]).set_if_broken("bth.rtx", 1);
    }),
    (Requester, Req14, NeedsContext, |s, bad| {
        s.message(8, None).lose([0, 0]).set("bth.rtx", bad.or(1, 0));
    }),
    (Requester, Req15, NeedsContext, |s, bad| {
        s.message(8, Some(1)).message(8, Some(2)).message(8, Some(3)).send(0..2).sack(1);
        if !bad.0 { s.ack(0); }
        s.send([2]);
    }),
    (Requester, Req17, NeedsContext, |s, _| {
        s.message(8, None).send([0]).set_if_broken("ipv6.dscp", 48);
    }),
    (Requester, Req18, FramesAlone, |s, _| {
        s.message(8, None).send([0]).set_if_broken("udp.checksum", 1);
    }),
    (Requester, Req18, FramesAlone, |s, _| {
        s.message(8, None).send([0]).set_if_broken("udp.length", 100);
    }),
    (Requester, Req18, FramesAlone, |s, _| {
        s.message(8, None).send([0]).set_if_broken("bth.tver", 1);
    }),
    (Requester, Req18, NeedsContext, |s, bad| {
        s.message(8, None).send([0]);
        s.bytes()[90] ^= bad.or(0, 1);
    }),
    (Requester, Req18, FramesAlone, |s, bad| {
        for index in 0..8 {
            let flip = bad.or(0, 1);
            s.message(8, None).send([2 * index]).message(7, None).send([2 * index + 1]);
            s.bytes()[90] ^= flip;
        }
    }),
    (Requester, Req20, FramesAlone, |s, _| {
        s.message(8, None).send([0]).set_if_broken("tseth.ftype", 2);
    }),
    (Requester, Sack16, NeedsContext, |s, bad| {
        s.message(8, None).send([0]).sack(0).ack(0).wait(bad.or(1, 20)).resend(0);
    }),
    (Requester, Trim7, NeedsContext, |s, bad| {
        s.message(600, None).lose([0]).nack(0, NackReason::TRIMMED);
        if !bad.0 { s.resend(0); }
        s.wait(20).send([1]);
    }),
    (Requester, Nack5, NeedsContext, |s, bad| {
        s.message(600, None).lose([0]).nack(0, NackReason::UNEXP_EVENT).wait(bad.or(1, 20)).lose([1]);
    }),
    (Requester, Nack7, NeedsContext, |s, _| {
        s.message(256 * 4, None).lose(0..4);
        for index in 0..4 {
            s.nack(index, NackReason::NO_RESOURCE).resend(index);
            s.set_if_broken("udp.sport", 0xC000 + i64::from(index));
        }
    }),
    (Requester, Rto4, NeedsContext, |s, bad| {
        s.message(8, None).lose([0]);
        for _ in 0..bad.or(4, 5) { s.wait(5).resend(0); }
    }),
    (Requester, Rto9, NeedsContext, |s, bad| {
        s.message(8, None).lose([0]).resend(0).wait(bad.or(5, 0)).resend(0).wait(bad.or(5, 0)).resend(0);
    }),
    (Requester, Rto2, NeedsContext, |s, bad| {
        (s.profile.qp.timeout, s.profile.qp.linear_retries) = (Some(6), Some(7));
        s.message(8, None).lose([0]);
        for _ in 0..5 { s.wait(bad.or(66, 33)).resend(0); }
    }),
    (Requester, Rto2, NeedsContext, |s, bad| {
        s.on_a_bench().message(8, None).lose([0]).wait(bad.or(16, 33)).resend(0);
    }),
    (Requester, Rto6, NeedsContext, |s, bad| {
        s.message(8, None).lose([0]);
        for _ in 0..bad.or(4, 5) { s.nack(0, NackReason::NO_RESOURCE).resend(0); }
    }),
    (Requester, Rto9, NeedsContext, |s, bad| {
        (s.profile.qp.timeout, s.profile.reorder_tolerance) = (Some(6), 3);
        let last = bad.or(4, 3);
        s.on_a_bench().message(256 * 5, None).lose([0]).send(1..=last).sack(last).resend(0);
    }),
    (Requester, Ev7, NeedsContext, |s, bad| {
        s.message(256 * 32, None).send([0]).sack(0).set("seth.m", 2);
        for index in 1..32 {
            s.wait(1).send([index]);
            if index % 8 == 0 && !bad.0 { s.set("udp.sport", 0xC001); }
        }
    }),
    (Requester, Ev1, NeedsContext, |s, _| {
        s.profile.qp.mpr = Some(8);
        s.message(256 * 300, None);
        for index in 0..256 { s.send([index]).set_if_broken("udp.sport", 0xC000); }
    }),
    (Requester, Sr1, NeedsContext, |s, bad| {
        over_srv6(s, bad.or("fc00:0:1:2::", "fc00:0:1:0:2::"), 1);
    }),
    (Requester, Sr4, NeedsContext, |s, bad| {
        over_srv6(s, "fc00:0:1:2::", bad.or(1, 2));
    }),
    (Requester, Ep1, FramesAlone, |s, _| {
        s.port_status().set_if_broken("bth.dqp", 3);
    }),
    (Requester, Ep5, NeedsContext, |s, _| {
        s.port_status().set_if_broken("ipv6.dscp", 26);
    }),
    (Requester, Qp4, NeedsContext, |s, bad| {
        s.message(600, None).send([0]).sack(0).nak(0, Syndrome::NAK_REMOTE_ACCESS);
        s.wait(bad.or(1, 20)).lose([1]);
    }),
];
