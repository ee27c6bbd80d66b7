//! The script of a drawn vector in which the device receives.

use fastrand::Rng;

use super::Fault;
use super::traffic::{Traffic, list, psn, random_index, words};
use crate::document::{Document, Table};

/// UDP, BTH, METH and RETH, which even an empty write has.
const STUB: &str = "40B";

pub(super) fn write(document: &mut Document, traffic: &Traffic, rng: &mut Rng) {
    declare(document, traffic);
    let mut order: Vec<usize> = (0..=traffic.last()).collect();
    // Never the last packet, so that others arrive above the hole.
    let victim = random_index(rng, traffic.last());
    match traffic.fault {
        Fault::None => _ = inject(document, traffic, &order),
        Fault::Reorder => {
            while order.is_sorted() {
                (1..order.len()).for_each(|at| order.swap(at, random_index(rng, at + 1)));
            }
            inject(document, traffic, &order);
        }
        Fault::Duplicate => {
            order.insert(victim + 1 + random_index(rng, order.len() - victim), victim);
            inject(document, traffic, &order);
        }
        Fault::Loss | Fault::Trim | Fault::Corrupt => leave_a_hole(document, traffic, victim),
    }
    expect_delivery(document, traffic);
}

fn declare(document: &mut Document, traffic: &Traffic) {
    for message in &traffic.messages {
        let mut write = Table::default();
        write.set("length", message.length);
        if let Some(immediate) = message.immediate {
            write.set("immediate", format!("0x{immediate:08X}"));
            document.step("post", "receive");
        }
        document.peer_writes.push(write);
    }
    // A spare receive, for a completion that should not come.
    document.step("post", "receive");
    document.step("wait", "response_time");
}

fn inject<'a>(document: &'a mut Document, traffic: &Traffic, order: &[usize]) -> &'a mut Table {
    let asks = order
        .iter()
        .map(|&at| u8::from(traffic.packets[at].is_last));
    (document.step("inject", "write"))
        .set("each.bth.psn", words(order.iter().map(|&at| psn(at))))
        .set("each.bth.ackreq", list(asks))
}

fn leave_a_hole(document: &mut Document, traffic: &Traffic, hole: usize) {
    let before: Vec<usize> = (0..hole).collect();
    let after: Vec<usize> = (hole + 1..=traffic.last()).collect();
    if !before.is_empty() {
        inject(document, traffic, &before);
    }
    let unplaced = match traffic.fault {
        Fault::Trim => {
            document.header.set("needs.trim_nack", true);
            let stub = inject(document, traffic, &[hole]);
            stub.set_text("dscp", "TRIMMED")
                .set_text("trim_to", STUB)
                .set_text("as", "stub");
            (document.step("expect", "nack"))
                .set_text("arrives", "must.TRIM-5")
                .set_text("must.TRIM-5.neth.nack_reason", "TRIMMED")
                .set_text("must.NACK-3.neth.nack_psn", psn(hole))
                .set_text("must.NACK-3.neth.entropy", "stub.entropy");
            "TRIM-4"
        }
        Fault::Corrupt => {
            inject(document, traffic, &[hole]).set("icrc_ok", false);
            "RSP-2"
        }
        _ => "RSP-3",
    };
    inject(document, traffic, &after);
    (document.step("expect", "sack"))
        .set_text("arrives", "should.SACK-1")
        .set_text("match.ack_psn", psn(traffic.last()))
        .set_text(
            &format!("must.{unplaced}.seth.cack_psn"),
            format!("< {}", psn(hole)),
        )
        .set_text("must.SACK-7.seth.sack_bitmap", "truthful");
    (document.step("expect_none", "ack"))
        .set_text("rule", "must.RSP-17")
        .set_text("match.bth.psn", format!(">= {}", psn(hole)));
    let arrived = traffic.bytes() - traffic.packets[hole].payload;
    (document.step("expect", "memory"))
        .set_text(
            &format!("must.{unplaced}.changed_bytes"),
            format!("<= {arrived}"),
        )
        .set("should.RSP-4.changed_bytes", arrived);
    (document.step("inject", "write"))
        .set_text("bth.psn", psn(hole))
        .set("bth.rtx", 1)
        .set("bth.ackreq", 1);
}

fn expect_delivery(document: &mut Document, traffic: &Traffic) {
    let last = psn(traffic.last());
    // The packet that fills the last hole of a shuffle may ask for nothing.
    let ack_rule = match traffic.fault {
        Fault::Reorder => "ours.RSP-18",
        _ => "must.RSP-17",
    };
    (document.step("expect", "sack"))
        .set_text("arrives", "must.SACK-3")
        .set_text("match.seth.cack_psn", &last)
        .set("must.SACK-11.cc_state.ooo_count", 0)
        .set("must.REQ-18.icrc_ok", true);
    (document.step("expect", "ack"))
        .set_text("arrives", ack_rule)
        .set_text("match.bth.psn", &last);
    let with_immediate =
        (traffic.messages.iter()).filter_map(|it| Some((it.length, it.immediate?)));
    for ((length, immediate), wr_id) in with_immediate.zip(1..) {
        (document.step("expect", "completion"))
            .set_text("arrives", "must.RSP-12")
            .set("must.RSP-13.immediate", format!("0x{immediate:08X}"))
            .set("must.RSP-16.wr_id", wr_id)
            .set_text("must.RSP-16.status", "SUCCESS")
            .set("ours.RSP-16.byte_len", length);
    }
    (document.step("expect", "memory"))
        .set_text("must.RSP-3.placed", format!("+0..{last}"))
        .set("must.RSP-3.changed_bytes", traffic.bytes());
    (document.step("expect_none", "completion")).set_text("rule", "must.RSP-16");
}
