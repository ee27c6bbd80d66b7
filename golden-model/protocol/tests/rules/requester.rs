//! The requester: segmentation, windows, resends, timers and completions.

use mrc_protocol::packet::Data;
use mrc_protocol::requester::Retry;
use mrc_protocol::{Bytes, Ev};
use mrc_registers::RequesterAction::*;
use mrc_registers::{CompletionStatus, NackVerdict};
use mrc_wire::Opcode;
use proptest::prelude::*;

use crate::rig::*;

#[test]
fn messages_are_cut_at_the_pmtu() {
    for (length, expected) in [
        (0, &[(Opcode::WRITE_ONLY_IMM, 0)][..]),
        (1, &[(Opcode::WRITE_ONLY_IMM, 1)]),
        (255, &[(Opcode::WRITE_ONLY_IMM, 255)]),
        (256, &[(Opcode::WRITE_ONLY_IMM, 256)]),
        (
            257,
            &[(Opcode::WRITE_FIRST, 256), (Opcode::WRITE_LAST_IMM, 1)],
        ),
        (
            768,
            &[
                (Opcode::WRITE_FIRST, 256),
                (Opcode::WRITE_MIDDLE, 256),
                (Opcode::WRITE_LAST_IMM, 256),
            ],
        ),
    ] {
        let mut rig = Rig::new();
        rig.post(length, Some(1));
        assert_eq!(
            Vec::from_iter(rig.send().iter().map(|it| (it.opcode, it.payload.0))),
            expected
        );
    }
}

#[test]
fn message_numbers_wrap_and_immediates_wait_for_the_peers_stash() {
    let mut rig = Rig::new();
    for immediate in [Some(0), None, Some(0), Some(0)] {
        rig.post(1, immediate);
    }
    let numbers =
        |packets: Vec<Data>| Vec::from_iter(packets.iter().map(|it| (it.meth.msn, it.meth.rqmsn)));
    assert_eq!(numbers(rig.send()), [(0xFFFF, 0xFFFF), (0, 0), (1, 0)]);
    rig.ack(FIRST);
    rig.retire();
    assert_eq!(numbers(rig.send()), [(2, 1)]);
}

#[test]
fn trimmed_packet_is_resent_once_with_its_own_length_on_another_path() {
    let mut rig = Rig::new();
    rig.post(PMTU + 7, None);
    let original = rig.send()[1];
    rig.post(100, None);
    assert_eq!(rig.nack(FIRST + 1, 1, false), NackVerdict::Trimmed);
    assert_eq!(rig.nack(FIRST + 1, 1, false), NackVerdict::Stale);
    let packets = rig.send();
    assert_eq!(
        packets[0],
        Data {
            rtx: true,
            avoid: Some(Ev(1)),
            ..original
        }
    );
    assert_eq!(packets[1].payload, Bytes(100));
    assert_eq!(rig.nack(FIRST + 1, 1, false), NackVerdict::Stale);
    assert_eq!(rig.nack(FIRST + 1, 1, true), NackVerdict::Stale);
    assert_eq!(rig.nack(FIRST + 1, 2, false), NackVerdict::Stale);
    assert_eq!(rig.nack(FIRST + 1, 2, true), NackVerdict::Trimmed);
}

#[test]
fn duplicate_acks_do_not_put_off_the_timeout() {
    let mut rig = Rig::having_sent(2);
    assert_eq!(rig.ack(FIRST), Ack);
    for _ in 0..TIMEOUT {
        assert_eq!((rig.ack(FIRST), rig.wait(1)), (Ignored, vec![]));
    }
    assert_eq!(rig.wait(1), [(Timeout, FIRST + 1)]);
}

#[test]
fn timeouts_back_off_until_the_retries_are_spent() {
    let mut rig = Rig::having_sent(1);
    for (waits, action) in [(1, Timeout), (1, Timeout), (2, Timeout), (4, GaveUp)] {
        assert_eq!(rig.wait(waits * TIMEOUT), []);
        assert_eq!(rig.wait(1), [(action, FIRST)]);
        rig.send();
    }
    assert_eq!(rig.retire(), [CompletionStatus::RetryExcErr]);
}

#[test]
fn retry_count_saturates_when_there_is_no_limit() {
    let mut rig = Rig::with(|settings| settings.retry.exponential = Retry::INFINITE);
    rig.post(1, None);
    for attempt in 0..300 {
        rig.send();
        assert_eq!(
            rig.nack(FIRST, attempt % 256, attempt > 0),
            NackVerdict::Trimmed
        );
    }
}

#[test]
fn full_sack_completes_nothing_and_a_lost_ack_is_drawn_again() {
    let mut rig = Rig::having_sent(2);
    rig.sack(2, 0, 0, 0);
    assert_eq!(rig.retire(), []);
    rig.wait(TIMEOUT + 2);
    assert!(
        matches!(rig.send()[..], [Data { psn, rtx: true, ack_request: true, .. }] if psn == FIRST + 1)
    );
    rig.ack(FIRST + 1);
    assert_eq!(rig.retire(), [CompletionStatus::Success]);
}

#[test]
fn overtaken_packet_is_lost_only_once_it_is_old() {
    let mut skewed = Rig::having_sent(4);
    skewed.sack(0, 0b1110, 0, 0);
    assert_eq!(skewed.wait(FAST_LOSS_AGE), []);
    let mut lossy = Rig {
        qp: skewed.qp.clone(),
        ..skewed
    };
    assert_eq!(lossy.wait(1), [(FastLoss, FIRST)]);
    skewed.sack(4, 0, 0, 0);
    assert_eq!(skewed.wait(2 * TIMEOUT), []);
}

#[test]
fn loss_scan_for_an_old_packet_spares_a_young_one() {
    let mut rig = Rig::having_sent(1);
    rig.wait(FAST_LOSS_AGE);
    rig.post(4 * PMTU, None);
    rig.send();
    rig.sack(0, 0b11100, 0, 0);
    assert_eq!(rig.wait(1), [(FastLoss, FIRST)]);
}

#[test]
fn window_that_shrinks_below_what_is_in_flight_stalls() {
    let mut rig = Rig::having_sent(1000);
    rig.sack(1, 0, 1, 0);
    assert_eq!(rig.send(), []);
    rig.sack(129, 0, 1, 0);
    assert!(matches!(rig.send()[..], [Data { psn, ack_request: true, .. }] if psn == FIRST + 256));
}

#[test]
fn count_of_received_bytes_wraps_without_stalling() {
    let mut rig = Rig::with(|settings| settings.cwnd = Bytes(2 * FULL_SIZE as u32));
    rig.post(8 * PMTU, None);
    assert_eq!(rig.send().len(), 2);
    for rcvd_bytes in [0x60_0000, 0xC0_0000, 0] {
        rig.sack(0, 0, 0, rcvd_bytes);
    }
    assert_eq!(rig.qp.inflight(), 2 * FULL_SIZE);
    rig.sack(1, 0, 0, 2);
    assert_eq!(rig.send().len(), 1);
}

#[test]
fn an_mpr_of_zero_is_reported_once_and_only_under_dynamic_mpr() {
    for dynamic_mpr in [true, false] {
        let mut rig = Rig::with(|settings| settings.dynamic_mpr = dynamic_mpr);
        let reports = [2, 0, 0].map(|mpr| {
            rig.sack(0, 0, mpr, 0);
            rig.qp.poll().report_mpr_zero
        });
        assert_eq!(reports, [false, dynamic_mpr, false]);
    }
}

#[test]
fn a_wait_for_a_path_sends_nothing_and_costs_no_retries_once_it_is_over() {
    let mut rig = Rig::new();
    rig.post(1, None);
    for _ in 0..3 {
        rig.qp.set_has_path(false);
        rig.wait(7 * TIMEOUT);
        assert_eq!((rig.send(), rig.retire()), (vec![], vec![]));
        rig.qp.set_has_path(true);
        rig.wait(1);
    }
    assert_eq!(rig.send().len(), 1);
}

#[test]
fn local_fault_waits_for_the_messages_before_it() {
    use CompletionStatus::*;
    let mut rig = Rig::having_sent(1);
    rig.post((1 << 30) + 1, None);
    rig.post(1, None);
    assert_eq!((rig.send(), rig.retire()), (vec![], vec![]));
    rig.ack(FIRST);
    assert_eq!(rig.retire(), [Success]);
    assert_eq!(
        (rig.send(), rig.retire()),
        (vec![], vec![LocLenErr, WrFlushErr])
    );
}

proptest! {
    #[test]
    fn late_and_doubled_sacks_roll_nothing_back(counts in prop::collection::vec(0..=40u32, 1..30)) {
        let mut rig = Rig::having_sent(40);
        let mut max = 0;
        for count in counts {
            rig.sack(count, 0, 0, count);
            max = max.max(count);
            prop_assert_eq!(rig.qp.cack_psn(), FIRST + max - 1);
            prop_assert_eq!(rig.qp.inflight(), 40 * FULL_SIZE - 256 * max as i32);
        }
    }

    #[test]
    fn exactly_the_nacked_packets_are_resent_lowest_first(
        nacked in prop::collection::vec(0..256u32, 0..40),
    ) {
        let mut rig = Rig::having_sent(256);
        for &index in &nacked {
            rig.nack(FIRST + index, index, false);
        }
        let resent = Vec::from_iter(rig.send().iter().map(|packet| packet.psn.since(FIRST)));
        prop_assert_eq!(resent, Vec::from_iter((0..256).filter(|index| nacked.contains(index))));
        prop_assert_eq!(rig.qp.inflight(), 256 * FULL_SIZE);
    }
}
