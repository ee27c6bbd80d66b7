//! Traces in which completions, or packets, do not fit the work that was posted.

use mrc_checker::HostEvent::{self, *};
use mrc_checker::Rule::*;
use mrc_checker::{Completion, Queue, Status, Work, Write};
use mrc_wire::{NackReason, Syndrome};

use crate::Case;
use crate::Evidence::*;
use crate::traffic::End::*;
use crate::traffic::Traffic;

pub fn post(traffic: &mut Traffic, wr_id: u64, immediate: Option<u32>) -> &mut Traffic {
    let write = Write {
        wr_id,
        signalled: true,
        length: 8,
        remote_address: 0x10000,
        rkey: 0x77,
        immediate,
        ..Write::default()
    };
    traffic
        .on_a_bench()
        .host(Posted(Work::Write(write)))
        .message(8, immediate)
}

pub fn done(wr_id: u64, status: u8) -> HostEvent {
    Completed(Completion {
        queue: Queue::Send,
        wr_id,
        status: Status(status),
        byte_len: 0,
        immediate: None,
    })
}

fn receives(traffic: &mut Traffic) -> &mut Traffic {
    traffic
        .on_a_bench()
        .host(Posted(Work::Receive { wr_id: 1 }))
        .host(Posted(Work::Receive { wr_id: 2 }))
}

fn received(wr_id: u64, length: u32, immediate: u32) -> HostEvent {
    Completed(Completion {
        queue: Queue::Receive,
        wr_id,
        status: Status::SUCCESS,
        byte_len: length,
        immediate: Some(immediate),
    })
}

#[rustfmt::skip]
pub const CASES: &[Case] = &[
    (Requester, Rto4, NeedsContext, |s, bad| {
        post(s, 1, None).lose([0]);
        for _ in 0..bad.or(3, 1) { s.wait(5).resend(0); }
        s.wait(5).host(done(1, Status::RETRY_EXC_ERR.0));
    }),
    (Requester, Req3, NeedsContext, |s, _| {
        post(s, 1, None).send([0]).set_if_broken("reth.va", 4);
    }),
    (Requester, Req4, NeedsContext, |s, _| {
        post(s, 1, Some(5)).send([0]).set_if_broken("immdt.value", 6);
    }),
    (Requester, Req10, NeedsContext, |s, bad| {
        post(post(s, 1, None), 2, None).send(0..2).ack(1).host(done(bad.or(1, 2), 0));
    }),
    (Requester, Req11, NeedsContext, |s, bad| {
        post(s, 1, None).send([0]);
        if bad.0 { s.sack(0) } else { s.ack(0) }.host(done(1, 0));
    }),
    (Requester, Qp4, NeedsContext, |s, bad| {
        post(s, 1, None).send([0]).nak(0, Syndrome::NAK_REMOTE_ACCESS).host(done(1, bad.or(10, 9)));
    }),
    (Requester, Req11, NeedsContext, |s, bad| {
        post(post(s, 1, None), 2, None).lose(0..2);
        if bad.0 { s.nack(0, NackReason::TRIMMED) } else { s.arrive(0).sack(0) };
        s.nak(1, Syndrome::NAK_REMOTE_ACCESS).host(done(1, 0));
    }),
    (Requester, Req9, NeedsContext, |s, _| {
        post(s, 1, None).lose([0]).set_if_broken("bth.ackreq", 0).wait(5).resend(0);
    }),
    (Requester, Qp4, NeedsContext, |s, bad| {
        let reason = bad.or(NackReason::UNEXP_EVENT, NackReason::PSN_OOR_WINDOW);
        post(s, 1, None).lose([0]).nack(0, reason).host(done(1, 11));
    }),
    (Requester, Rto4, NeedsContext, |s, bad| {
        s.profile.qp.exponential_retries = Some(bad.or(0, 25));
        post(s, 1, None).lose([0]).wait(5).resend(0).wait(5).resend(0).host(done(1, 12));
    }),
    (Requester, Qp5, NeedsContext, |s, bad| {
        post(post(s, 1, None), 2, None).send(0..2).ack(1).host(done(1, 4)).host(done(2, bad.or(5, 0)));
    }),
    (Responder, Rsp12, NeedsContext, |s, bad| {
        receives(s).message(300, Some(5)).send(bad.or(0, 1)..2).host(received(1, 300, 5));
    }),
    (Responder, Rsp12, NeedsContext, |s, bad| {
        receives(s).message(8, Some(5)).message(8, Some(6)).send(0..2).host(received(1, 8, bad.or(5, 6)));
    }),
    (Responder, Rsp16, NeedsContext, |s, bad| {
        receives(s).message(8, Some(5)).send([0]).host(received(bad.or(1, 2), 8, 5));
    }),
    (Responder, Rsp16, NeedsContext, |s, bad| {
        receives(s).message(300, Some(5)).send(0..2).host(received(1, bad.or(300, 44), 5));
    }),
];
