//! Traces in which the responder breaks a rule.

use mrc_checker::Rule::*;
use mrc_wire::*;

use crate::Case;
use crate::Evidence::*;
use crate::traffic::End::*;

#[rustfmt::skip]
pub const CASES: &[Case] = &[
    (Responder, Rsp3, NeedsContext, |s, bad| {
        s.on_a_bench().message(600, None).send([1]);
        if !bad.0 { s.set("bth.opcode", 0xCC); }
        s.nak(1, Syndrome::NAK_INVALID_REQUEST);
    }),
    (Responder, Rsp3, NeedsContext, |s, bad| {
        let index = bad.or(128, 127);
        s.on_a_bench().message(256 * 130, None).lose([index]).nack(index, NackReason::PSN_OOR_WINDOW);
    }),
    (Responder, Rsp6, NeedsContext, |s, bad| {
        s.message(8, None).send([0]).sack(0).ack(0);
        for _ in 0..8 {
            s.wait(5).resend(0).sack(0);
            if !bad.0 { s.ack(0); }
        }
        s.wait(20);
    }),
    (Responder, Req17, NeedsContext, |s, _| {
        s.message(8, None).send([0]).sack(0).set_if_broken("ipv6.dscp", 26);
    }),
    (Responder, Rsp3, NeedsContext, |s, bad| {
        let last = bad.or(127, 128);
        s.on_a_bench().message(256 * 200, None).send([last]).sack(last);
    }),
    (Responder, Rsp5, FramesAlone, |s, _| {
        s.message(600, None).send(0..2).sack(1).lose([2]).sack(1);
        s.set_if_broken("seth.sack_bitmap", 0b11).set_if_broken("cc_state.ooo_count", 1);
        s.set_if_broken("cc_state.rcvd_bytes", 4);
    }),
    (Responder, Rsp5, NeedsContext, |s, bad| {
        s.message(600, None).send([0]).lose(bad.or(1..2, 1..1)).arrive(1).send([2]).sack(2);
    }),
    (Responder, Rsp8, NeedsContext, |s, _| {
        s.on_a_bench().message(8, None).send([0]).set_if_broken("reth.dmalen", 9).ack(0);
    }),
    (Responder, Rsp10, NeedsContext, |s, _| {
        s.on_a_bench().message(8, None).send([0]).set_if_broken("bth.opcode", 0xCC).ack(0);
    }),
    (Responder, Rsp11, FramesAlone, |s, _| {
        s.message(8, None).send([0]).ack(0).set_if_broken("aeth.syndrome", 0x60);
    }),
    (Responder, Rsp11, FramesAlone, |s, _| {
        s.message(8, None).send([0]).ack(0).set_if_broken("aeth.syndrome", 0x21);
    }),
    (Responder, Rsp17, FramesAlone, |s, _| {
        s.message(8, None).send([0]).ack(0).set_if_broken("aeth.syndrome", 0x05);
    }),
    (Responder, Rsp17, NeedsContext, |s, bad| {
        s.message(600, None).send([0]).sack(0).ack(bad.or(0, 1));
    }),
    (Responder, Rsp19, FramesAlone, |s, _| {
        s.message(8, None).message(8, None).send(0..2).sack(1).ack(0).ack(1).set_if_broken("aeth.msn", 1);
    }),
    (Responder, Rsp20, FramesAlone, |s, bad| {
        s.message(600, None).send(0..3).sack(2).nak(1, Syndrome::NAK_REMOTE_ACCESS).ack(bad.or(0, 2));
    }),
    (Responder, Sack1, NeedsContext, |s, bad| {
        s.message(600, None).send([0]).sack(0).send([1]).set("ipv6.ecn", 3);
        if !bad.0 { s.sack(1).set("seth.m", 1); }
        s.ack(1).wait(20);
    }),
    (Responder, Sack3, NeedsContext, |s, bad| {
        s.message(600, None).send([2]).sack(2).send(0..2);
        if !bad.0 { s.sack(1); }
        s.ack(2).wait(20);
    }),
    (Responder, Sack6, FramesAlone, |s, _| {
        s.message(8, None).send([0]).sack(0).set_if_broken("seth.sack_offset", -1);
    }),
    (Responder, Sack6, NeedsContext, |s, bad| {
        s.message(8, None).send([0]).sack(0).set("seth.sack_bitmap", 0);
        s.set("seth.sack_offset", bad.or(64, 65));
    }),
    (Responder, Sack7, FramesAlone, |s, _| {
        s.message(1500, None).send([0, 2]).sack(2).send(3..5).sack(4);
        s.set_if_broken("seth.sack_bitmap", 0b11001).set_if_broken("cc_state.ooo_count", 2);
        s.set_if_broken("cc_state.rcvd_bytes", 5);
    }),
    (Responder, Sack7, NeedsContext, |s, _| {
        s.message(1200, None).send([0, 2]).sack(2);
        s.set_if_broken("seth.sack_bitmap", 0b1101).set_if_broken("cc_state.ooo_count", 2);
    }),
    (Responder, Sack8, NeedsContext, |s, _| {
        s.message(8, None).send([0]).sack(0).set_if_broken("seth.ack_psn_offset", 3);
    }),
    (Responder, Sack9, FramesAlone, |s, _| {
        s.message(8, None).send([0]).sack(0).set_if_broken("bth.psn", 5);
    }),
    (Responder, Sack9, FramesAlone, |s, _| {
        s.message(8, None).send([0]).sack(0).set_if_broken("seth.entropy", 0xC001_5000);
    }),
    (Responder, Sack9, NeedsContext, |s, _| {
        s.message(8, None).send([0]).sack(0).set_if_broken("seth.entropy", 0xC000_0000);
    }),
    (Responder, Sack9, FramesAlone, |s, _| {
        s.message(8, None).lose([0]).resend(0).arrive(0).sack(0).set_if_broken("bth.rtx", 0);
    }),
    (Responder, Sack9, NeedsContext, |s, _| {
        s.message(8, None).send([0]).sack(0).set_if_broken("cc_state.tx_timestamp", 99);
    }),
    (Responder, Sack10, FramesAlone, |s, bad| {
        s.message(8, None).send([0]).set("ipv6.ecn", 3).sack(0).set("seth.m", bad.or(1, 0));
    }),
    (Responder, Sack10, NeedsContext, |s, bad| {
        s.message(8, None).send([0]).sack(0).set("seth.m", bad.or(2, 1));
    }),
    (Responder, Sack10, FramesAlone, |s, _| {
        s.message(8, None).send([0]).sack(0).set_if_broken("seth.m", 3);
    }),
    (Responder, Sack11, NeedsContext, |s, _| {
        s.message(256, None).send([0]).sack(0).set_if_broken("cc_state.rcvd_bytes", 1);
    }),
    (Responder, Sack11, FramesAlone, |s, _| {
        s.message(8, None).send([0]).sack(0).set_if_broken("seth.cc_type", 2);
    }),
    (Responder, Sack11, FramesAlone, |s, _| {
        s.message(600, None).send([0, 2]).sack(2).set_if_broken("cc_state.ooo_count", 0);
    }),
    (Responder, Sack11, NeedsContext, |s, _| {
        s.message(600, None).send([0, 2]).sack(2).set_if_broken("cc_state.ooo_count", 2);
    }),
    (Responder, Sack11, FramesAlone, |s, _| {
        s.message(1200, None).send([0]).sack(0).send(1..4).sack(3).set_if_broken("cc_state.rcvd_bytes", 4);
    }),
    (Responder, Sack11, FramesAlone, |s, _| {
        s.message(1200, None).send([0]).sack(0).send(1..4).sack(3).set_if_broken("cc_state.rcvd_bytes", 8);
    }),
    (Responder, Sack11, NeedsContext, |s, _| {
        s.message(8, None).message(8, None).send(0..2).sack(1).set_if_broken("cc_state.rcvd_bytes", 2);
    }),
    (Responder, Sack12, NeedsContext, |s, bad| {
        s.profile.qp.dynamic_mpr = Some(true);
        s.message(8, None).send([0]).sack(0).set("seth.mpr", bad.or(1, 0));
    }),
    (Responder, Sack20, FramesAlone, |s, _| {
        s.message(8, None).send([0]).sack(0).set_if_broken("bth.se", 1);
    }),
    (Responder, Sack21, FramesAlone, |s, _| {
        s.message(8, None).send([0]).sack(0).set_if_broken("seth.spdcid", 0);
    }),
    (Responder, Trim4, NeedsContext, |s, bad| {
        s.message(600, None).send([0]).stub(1).nack(1, NackReason::TRIMMED);
        if bad.0 { s.arrive(1); }
        s.send([2]).sack(2);
    }),
    (Responder, Trim5, NeedsContext, |s, _| {
        s.message(8, None).stub(0).nack(0, NackReason::TRIMMED).set_if_broken("neth.nack_reason", 2);
    }),
    (Responder, Trim5, NeedsContext, |s, bad| {
        s.message(8, None);
        if bad.0 { s.lose([0]) } else { s.stub(0) }.nack(0, NackReason::TRIMMED);
    }),
    (Responder, Trim5, NeedsContext, |s, bad| {
        s.message(256 * 9, None).send([0]).sack(0);
        for index in 1..9 { s.stub(index); }
        if !bad.0 { s.nack(8, NackReason::TRIMMED); }
        s.ack(0).wait(20);
    }),
    (Responder, Nack1, FramesAlone, |s, _| {
        s.message(8, None).lose([0]).nack(0, NackReason::NO_BITMAP).set_if_broken("neth.nack_reason", 0x55);
    }),
    (Responder, Nack3, FramesAlone, |s, _| {
        s.message(8, None).lose([0]).nack(0, NackReason::NO_BITMAP).set_if_broken("bth.psn", 5);
    }),
    (Responder, Nack3, FramesAlone, |s, _| {
        s.message(8, None).lose([0]).nack(0, NackReason::NO_BITMAP).set_if_broken("neth.cc_type", 0);
    }),
    (Responder, Nack3, FramesAlone, |s, _| {
        s.message(8, None).stub(0).nack(0, NackReason::TRIMMED).set_if_broken("neth.entropy", 7);
    }),
    (Responder, Nack4, FramesAlone, |s, _| {
        s.message(8, None).stub(0).nack(0, NackReason::TRIMMED).set_if_broken("udp.length", 44);
    }),
    (Responder, Rto12, NeedsContext, |s, bad| {
        s.message(8, None).send([0]).probe(5).probe_reply(bad.or(5, 6));
    }),
    (Responder, Rto12, NeedsContext, |s, bad| {
        s.message(8, None).send([0]).sack(0);
        for id in 0..8 { s.probe(id); }
        if !bad.0 { s.probe_reply(7); }
        s.ack(0).wait(20);
    }),
    (Responder, Rto13, FramesAlone, |s, _| {
        s.message(8, None).send([0]).probe(5).probe_reply(5).set_if_broken("bth.psn", 77);
    }),
    (Responder, Cc25, FramesAlone, |s, _| {
        s.profile.qp.service_time = Some(true);
        s.message(8, None).send([0]).set("tseth.tsr", 1).sack(0).set_if_broken("cc_state.tx_timestamp", 101);
    }),
    (Responder, Ep2, NeedsContext, |s, _| {
        s.port_status().port_status_response().set_if_broken("bth.psn", 10);
    }),
    (Responder, Ep2, FramesAlone, |s, _| {
        s.port_status().port_status_response().set_if_broken("eeth.op", 1);
    }),
    (Responder, Ep4, NeedsContext, |s, _| {
        s.port_status().port_status_response().set_if_broken("eeth.tx_timestamp", 0);
    }),
];
