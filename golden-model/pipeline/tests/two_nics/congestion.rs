//! NSCC, and a responder's ways to slow its sender.

use mrc_model::Config;
use mrc_registers::{Busy, Operation, map};
use mrc_wire::{Frame, Transport};

use crate::rig::{Fate, KEY, Pair};
use crate::{assert_every_length_arrived, post_every_length};

fn penalty(frame: &Frame) -> Option<u8> {
    match frame.headers.transport {
        Transport::Sack(_, cc_state) => Some(cc_state.rcv_cwnd_pen()),
        _ => None,
    }
}

#[test]
fn marks_with_delay_decrease_the_window_with_or_without_timestamps() {
    for (nscc, timestamps) in [(0, 0), (1, 0), (1, 1)] {
        let operands = [
            (map::QP_NSCC, nscc),
            (map::QP_TIMESTAMPS, timestamps),
            (map::QP_PMTU, 2),
            // All but one tick of each round trip then counts as delay.
            (map::CC_BASE_RTT, 1),
            (map::CC_TARGET, 1),
            (map::CC_AVERAGE_SHIFT, 0),
        ];
        let mut pair = Pair::new(&Config::FPGA100, &operands);
        post_every_length(&mut pair);
        pair.run(20_000, |_| Fate::Mark);
        assert_every_length_arrived(&pair);
        assert_eq!(pair.nodes[0].read(map::CC_DECREASE) > 0, nscc == 1);
    }
}

#[test]
fn a_full_penalty_leaves_one_packet_in_flight() {
    let most_in_flight = |penalty| {
        let operands = [
            (map::QP_NSCC, 1),
            (map::QP_PENALTY, penalty),
            (map::QP_SACK_THRESHOLD, 0),
            (map::QP_PMTU, 1),
        ];
        let mut pair = Pair::new(&Config::FPGA100, &operands);
        pair.post_copy(0, 30_000, KEY);
        pair.run(20_000, |_| Fate::Deliver);
        pair.post_copy(0, 2560, KEY);
        pair.run(200, |_| Fate::Drop);
        pair.nodes[0].read(map::REQUESTER_NEW) - 118
    };
    assert_eq!([0, 127].map(most_in_flight), [10, 1]);
}

#[test]
fn the_penalty_rises_as_a_stalled_host_fills_the_buffer() {
    let penalties = |automatic| {
        let operands = [
            (map::QP_AUTO_PENALTY, automatic),
            (map::QP_PENALTY, 3),
            (map::QP_SACK_THRESHOLD, 0),
        ];
        let mut pair = Pair::new(&Config::FPGA100, &operands);
        pair.nodes[1].inputs.write_data_ready = false;
        pair.post_copy(0, 6 * 4096, KEY);
        let mut seen = Vec::new();
        pair.run(1000, |frame| {
            seen.extend(penalty(frame));
            Fate::Deliver
        });
        seen
    };
    // The placer holds one packet and its queue four, so the sixth gets no SACK yet.
    assert_eq!(penalties(0), [3; 5]);
    // Each frame keeps 67 of the 512 words.
    assert_eq!(penalties(1), [3, 3, 3, 9, 17]);
}

#[test]
fn small_packets_leave_no_closer_than_the_packet_interval() {
    let sent_in_600_cycles = |interval| {
        let operands = [(map::PACKET_INTERVAL, interval), (map::QP_PMTU, 1)];
        let mut pair = Pair::new(&Config::ASIC800, &operands);
        pair.post_copy(0, 100_000, KEY);
        pair.run(200, |_| Fate::Drop);
        let mut sent = 0;
        pair.run(600, |_| {
            sent += 1;
            Fate::Drop
        });
        sent
    };
    assert_eq!([20, 60].map(sent_in_600_cycles), [30, 10]);
}

#[test]
fn a_packet_that_finds_no_buffer_is_nacked_and_counts_as_a_loss() {
    let mut pair = Pair::new(&Config::FPGA100, &[(map::QP_NSCC, 1)]);
    pair.nodes[1].inputs.write_data_ready = false;
    pair.post_copy(0, 10 * 4096, KEY);
    pair.run(1500, |_| Fate::Deliver);
    pair.nodes[1].inputs.write_data_ready = true;
    pair.run(80_000, |_| Fate::Deliver);
    assert_eq!(pair.nodes[1].completions.len(), 1);
    let refused = pair.nodes[1].read(map::NACK_SENT_NO_PKT_BUFFER);
    assert!(refused > 0);
    assert!(pair.nodes[0].read(map::CC_LOSS) >= refused);
    assert_eq!(pair.nodes[0].read(map::CC_NACK), 0);
}

#[test]
fn a_busy_responder_turns_packets_away_until_it_is_updated() {
    for (busy, counter) in [
        (Busy::NoBitmap, map::NACK_SENT_NO_BITMAP),
        (Busy::NoResource, map::NACK_SENT_NO_RESOURCE),
    ] {
        let operands = [
            (map::QP_BUSY, busy as u32),
            (map::QP_TIMEOUT, 2),
            (map::QP_NSCC, 1),
        ];
        let mut pair = Pair::new(&Config::ASIC800, &operands);
        pair.post_copy(0, 64, KEY);
        pair.run(300, |_| Fate::Deliver);
        assert!(pair.nodes[1].completions.is_empty());
        assert!(pair.nodes[1].read(counter) > 0 && pair.nodes[0].read(map::CC_NACK) > 0);
        pair.nodes[1].write(map::QP_BUSY, Busy::No as u32);
        pair.nodes[1].command(Operation::QpUpdate);
        pair.run(3000, |_| Fate::Deliver);
        assert_eq!(pair.nodes[1].completions.len(), 1);
    }
}

#[test]
fn a_window_that_shrinks_below_unacknowledged_packets_waits_for_no_timeout() {
    let operands = [(map::QP_NSCC, 1), (map::QP_PENALTY, 127), (map::QP_PMTU, 1)];
    let mut pair = Pair::new(&Config::FPGA100, &operands);
    pair.post_copy(0, 30_000, KEY);
    pair.run(20_000, |_| Fate::Deliver);
    assert_eq!(pair.nodes[0].read(map::REQUESTER_TIMEOUT), 0);
    assert_eq!(pair.nodes[0].completions.len(), 1);
}
