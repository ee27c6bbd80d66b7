//! Each test tells one story, and names all the bins of some groups that it should hit.

use mrc_verbs::QpEvent;
use mrc_wire::{NackReason, Opcode, Qpn, Syndrome};

use crate::rig::{OWN, Rig};

const IN: bool = true;
const OUT: bool = false;
const FIRST_TRY: bool = false;
const RESEND: bool = true;
const NONE: [&str; 0] = [];

#[test]
fn a_trim_then_a_timeout_is_one_sequence_whether_or_not_the_qp_is_declared() {
    for mut rig in [Rig::new(100), Rig::connected(100)] {
        rig.send(0, FIRST_TRY);
        rig.nack(IN, NackReason::TRIMMED, 0, FIRST_TRY);
        rig.ev = 1;
        rig.send(0, RESEND);
        rig.nack(IN, NackReason::TRIMMED, 0, FIRST_TRY);
        rig.ev = 3;
        rig.send(0, RESEND);
        rig.sack(IN, 0, 0, RESEND);
        assert_eq!(rig.hits("resend_twice"), ["trimmed.timeout"]);
        assert_eq!(rig.hits("recovery"), ["timeout.own_sack.2.no_wrap"]);
        let nacks = ["trimmed.earlier_try.no_wrap", "trimmed.first_try.no_wrap"];
        assert_eq!(rig.hits("nack_received"), nacks);
        let paths = ["timeout.same_plane", "trimmed.other_plane"];
        assert_eq!(rig.hits("resend_path"), paths);
    }
}

#[test]
fn a_hole_in_a_full_window_across_the_wrap_turns_out_to_have_been_late() {
    let mut rig = Rig::connected(0xFF_FFF0);
    (0..128).for_each(|psn| rig.send(psn, FIRST_TRY));
    rig.sack(IN, -1, 100, FIRST_TRY);
    rig.send(0, RESEND);
    rig.sack(IN, 127, 0, FIRST_TRY);
    rig.send(127, RESEND);
    assert_eq!(rig.hits("resend_window"), ["hole.oldest.full.across_wrap"]);
    assert_eq!(rig.hits("recovery"), ["hole.was_late.1.across_wrap"]);
    assert_eq!(
        rig.hits("resend"),
        ["delivered.middle.ipv4", "hole.middle.ipv4"]
    );
    assert_eq!(rig.hits("wrap"), ["new_psn", "requester_cack"]);
}

#[test]
fn an_ev_is_avoided_for_two_passes_and_then_used_again() {
    let mut rig = Rig::new(0);
    for (psn, ev) in (0..).zip([0, 1, 1, 1, 1, 0]) {
        rig.ev = ev;
        rig.send(psn, FIRST_TRY);
        if psn == 1 {
            rig.nack(IN, NackReason::TRIMMED, 0, FIRST_TRY);
            rig.nack(IN, NackReason::TRIMMED, 1, FIRST_TRY);
        }
    }
    let returns = ["trimmed.avoided.1", "trimmed.next_turn.1"];
    assert_eq!(rig.hits("ev_reuse"), returns);
}

#[test]
fn two_peers_with_one_qp_number_are_two_qps() {
    let mut rig = Rig::new(0);
    for (peer, own) in [(2, 7), (3, 8)] {
        (rig.peer, rig.own) = (peer, Qpn::new(own));
        rig.send(0, FIRST_TRY);
        rig.nack(IN, NackReason::NO_RESOURCE, 0, FIRST_TRY);
        rig.send(0, RESEND);
    }
    assert_eq!(rig.hits("qps_recovering"), ["refused.0", "refused.1"]);
    rig.sampler.qp_event(OWN, QpEvent::Fatal);
    assert_eq!(rig.hits("sender_ends"), ["fatal.recovering"]);
    assert_eq!(rig.hits("recovery"), ["refused.qp_error.1.no_wrap"]);
    assert_eq!(rig.hits("qps_alternate"), ["refused.refused.other_peer"]);
}

#[test]
fn a_trimmed_packet_holds_back_immediates_until_its_resend() {
    let mut rig = Rig::connected(0xFF_FFFE);
    rig.receive_stub(0);
    rig.receive(2, FIRST_TRY, Opcode::WRITE_ONLY_IMM);
    rig.receive(1, FIRST_TRY, Opcode::WRITE_LAST_IMM);
    rig.receive(128, FIRST_TRY, Opcode::WRITE_ONLY);
    rig.receive(0, RESEND, Opcode::WRITE_MIDDLE);
    rig.receive(1, RESEND, Opcode::WRITE_LAST_IMM);
    let arrivals = [
        "ahead.whole.first_try",
        "beyond_window.whole.first_try",
        "fills_hole.whole.resend",
        "in_hole.whole.first_try",
        "in_order.trimmed.first_try",
        "old_duplicate.whole.resend",
    ];
    assert_eq!(rig.hits("arrival"), arrivals);
    let filled = ["trimmed.2_to_63.2_or_more.across_wrap"];
    assert_eq!(rig.hits("hole_filled"), filled);
    assert_eq!(
        rig.hits("reorder_depth"),
        ["1.last_imm.no_wrap", "2_to_7.only_imm.across_wrap"]
    );
}

#[test]
fn a_receiver_that_is_not_declared_is_known_from_its_first_sack() {
    let mut rig = Rig::new(50);
    rig.receive(2, FIRST_TRY, Opcode::WRITE_ONLY);
    rig.receive(0, FIRST_TRY, Opcode::WRITE_ONLY);
    assert_eq!(rig.hits("arrival"), NONE);
    rig.sack(OUT, 0, 0, FIRST_TRY);
    rig.receive(1, FIRST_TRY, Opcode::WRITE_ONLY);
    assert_eq!(rig.hits("hole_filled"), ["late.1.0.no_wrap"]);
    rig.receive(4, FIRST_TRY, Opcode::WRITE_ONLY);
    rig.ack(OUT, Syndrome::NAK_REMOTE_ACCESS, 4);
    assert_eq!(rig.hits("nak_sent"), ["access_error.above_hole.nothing"]);
}

#[test]
fn a_packet_that_the_device_refuses_has_not_arrived() {
    let mut rig = Rig::connected(0);
    rig.receive(0, FIRST_TRY, Opcode::WRITE_ONLY);
    rig.receive(1, FIRST_TRY, Opcode::WRITE_ONLY);
    rig.nack(OUT, NackReason::NO_PKT_BUFFER, 0, FIRST_TRY);
    rig.receive(0, RESEND, Opcode::WRITE_ONLY);
    assert_eq!(rig.hits("hole_filled"), ["refused.1.0.no_wrap"]);
}

#[test]
fn a_qp_that_is_connected_again_starts_afresh() {
    let mut rig = Rig::connected(0);
    for _ in 0..2 {
        rig.send(0, FIRST_TRY);
        rig.send(0, RESEND);
        rig.connect();
    }
    assert_eq!(rig.hits("recovery"), ["timeout.reset.1.no_wrap x2"]);
    assert_eq!(rig.hits("sender_reused"), ["recovering.timeout"]);
    assert_eq!(rig.hits("resend_twice"), NONE);
}

#[test]
fn hits_are_taken_once() {
    let mut rig = Rig::new(0);
    (0..3).for_each(|psn| rig.send(psn, FIRST_TRY));
    let hits = rig.sampler.take_hits();
    assert_eq!(
        (&*hits[0].bin, hits[0].count),
        ("tx_envelope.middle.ipv4", 3)
    );
    assert_eq!(hits[0].indices, [("opcode", 1), ("envelope", 0)]);
    assert!(rig.sampler.take_hits().is_empty());
}
