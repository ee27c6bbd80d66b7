//! The script of a drawn vector in which the device sends.

use fastrand::Rng;
use mrc_wire::Opcode;

use super::Fault;
use super::traffic::{Packet, Traffic, list, psn, random_index, words};
use crate::document::{Document, Table};

pub(super) fn write(document: &mut Document, traffic: &Traffic, rng: &mut Rng) {
    post(document, traffic);
    let (last, victim) = (traffic.last(), random_index(rng, traffic.last()));
    if matches!(traffic.fault, Fault::Trim | Fault::Loss) {
        // Either takes an EV out of use, and the resend needs another.
        document.header.set("needs.min_evs", 2);
    }
    match traffic.fault {
        Fault::Trim => {
            (document.step("inject", "nack"))
                .set_text("neth.nack_psn", psn(victim))
                .set_text("neth.nack_reason", "TRIMMED");
            expect_resend(document, victim).set_text("arrives", "must.TRIM-7");
        }
        Fault::Loss => {
            // A probe's reply would tell of the loss before the timer does.
            (document.header.set_text("qp.timeout", "short")).set("peer.answer_probes", false);
            (document.step("inject", "sack")).set_text("seth.cack_psn", psn(last - 1));
            // A QP with one timer would otherwise keep asking about an earlier message.
            ack(document, last - 1);
            (expect_resend(document, last).set_text("arrives", "must.RTO-1"))
                .set_text("within", "4*timeout + 2*response_time");
        }
        Fault::Corrupt => {
            ack(document, last).set("icrc_ok", false);
            (document.step("expect_none", "completion")).set_text("rule", "ours.RSP-2");
        }
        Fault::None | Fault::Reorder | Fault::Duplicate => {}
    }
    ack(document, last);
    match traffic.fault {
        Fault::Reorder => _ = ack(document, victim),
        Fault::Duplicate => _ = ack(document, last),
        _ => {}
    }
    (document.step("expect", "completion"))
        .set_text("arrives", "must.REQ-12")
        .set("each.must.REQ-12.wr_id", list(1..=traffic.messages.len()))
        .set_text("must.REQ-12.status", "SUCCESS");
    (document.step("expect_none", "completion")).set_text("rule", "must.REQ-12");
}

fn post(document: &mut Document, traffic: &Traffic) {
    for message in &traffic.messages {
        let step = document.step("post", "write").set("length", message.length);
        if let Some(immediate) = message.immediate {
            step.set("immediate", format!("0x{immediate:08X}"));
        }
    }
    let packets = || traffic.packets.iter();
    let opcode =
        |it: &Packet| Opcode::write(it.is_first, it.is_last, it.message.immediate.is_some());
    let immediate = |it: &Packet| match it.message.immediate.filter(|_| it.is_last) {
        Some(immediate) => format!("0x{immediate:08X}"),
        None => "absent".to_owned(),
    };
    let payloads = list(packets().map(|it| it.payload));
    let lengths = list(packets().map(|it| it.message.length));
    let immediates = words(packets().map(immediate));
    (document.step("expect", "write"))
        .set_text("arrives", "must.REQ-5")
        .set_text("each.match.bth.psn", format!("+0..{}", psn(traffic.last())))
        .set("each.must.REQ-2.bth.opcode", words(packets().map(opcode)))
        .set("each.must.REQ-2.payload.len", payloads)
        .set("each.must.REQ-3.reth.dmalen", lengths)
        .set("each.must.REQ-4.immdt.value", immediates)
        .set_text("must.REQ-3.payload.hex", "truthful")
        .set("must.REQ-14.bth.rtx", 0)
        .set("must.REQ-18.icrc_ok", true)
        .set_text("must.EV-2.ev", "present");
}

fn ack(document: &mut Document, index: usize) -> &mut Table {
    (document.step("inject", "ack")).set_text("bth.psn", psn(index))
}

fn expect_resend(document: &mut Document, index: usize) -> &mut Table {
    (document.step("expect", "write"))
        .set_text("match.bth.psn", psn(index))
        .set("must.REQ-14.bth.rtx", 1)
        .set_text("must.REQ-14.payload.hex", "truthful")
}
