//! Loss detection by evidence: what is lost is resent soon, and what is late is not.

use mrc_protocol::requester::{FastLoss, Outcome, Sending};
use mrc_registers::RequesterAction::{FastLoss as Overtaken, Timeout};
use mrc_wire::{CcState, Psn, Seth};

use crate::rig::{FIRST, PMTU, Rig};

const RTT: u32 = 160;
const TIMEOUT: u32 = 256;
/// `RTT`, the first spread of `TIMEOUT / 8` after its first decay, and a sixteenth of their sum.
const OVERDUE: u32 = 160 + 31 + 11;

fn learning() -> Rig {
    Rig::with(|settings| {
        settings.fast_loss = FastLoss::Learnt;
        settings.retry.timeout = 5;
    })
}

impl Rig {
    fn send_packets(&mut self, packets: u32) {
        self.post(packets * PMTU, None);
        self.send();
    }

    /// A SACK for the first transmission of one packet, which reports no other.
    fn sack_one(&mut self, index: i16) {
        let seth = Seth {
            cack_psn: FIRST - 1,
            ack_psn_offset: index + 1,
            ..Seth::default()
        };
        (self.qp).handle_sack(&seth, &CcState::default(), false, self.now);
    }
}

fn psn(index: u32) -> Psn {
    FIRST + index
}

#[test]
fn hole_is_lost_when_a_sack_comes_after_it_is_overdue() {
    for (later_by, losses) in [(OVERDUE - RTT, 0), (OVERDUE - RTT + 1, 1)] {
        let mut rig = learning();
        rig.send_packets(1);
        rig.wait(later_by);
        rig.send_packets(1);
        rig.wait(RTT);
        rig.sack_one(1);
        assert_eq!(rig.wait(1), vec![(Overtaken, psn(0)); losses]);
    }
}

#[test]
fn hole_at_the_tail_is_lost_once_the_last_packet_is_overdue() {
    let mut rig = learning();
    rig.send_packets(2);
    rig.wait(RTT);
    rig.sack_one(1);
    assert_eq!(rig.wait(OVERDUE - RTT), []);
    assert_eq!(rig.wait(1), [(Overtaken, psn(0))]);
}

#[test]
fn packet_behind_a_growing_queue_outlasts_the_ack_timeout() {
    let mut rig = learning();
    rig.send_packets(5);
    for arrived in 1..=5 {
        assert_eq!(rig.wait(RTT), []);
        rig.sack(arrived, 0, 0, 0);
    }
    rig.ack(psn(4));
    assert_eq!(rig.wait(4 * TIMEOUT), []);
}

#[test]
fn silence_times_out_as_configured() {
    let mut rig = learning();
    rig.send_packets(2);
    assert_eq!(rig.wait(TIMEOUT), []);
    assert_eq!(rig.wait(1), [(Timeout, psn(0)), (Timeout, psn(1))]);
}

#[test]
fn lost_resend_waits_for_its_own_timeout_and_no_longer() {
    let mut rig = learning();
    rig.send_packets(2);
    rig.wait(RTT);
    rig.sack_one(1);
    assert_eq!(rig.wait(OVERDUE - RTT + 1), [(Overtaken, psn(0))]);
    rig.send();
    rig.wait(60);
    rig.send_packets(1);
    rig.wait(RTT);
    rig.sack_one(2);
    assert_eq!(rig.wait(TIMEOUT - RTT - 60), []);
    assert_eq!(rig.wait(1), [(Timeout, psn(0))]);
}

#[test]
fn needless_resend_widens_the_reorder_window() {
    let age_at_loss = |was_only_late: bool| {
        let mut rig = learning();
        rig.send_packets(2);
        rig.wait(RTT);
        rig.sack_one(1);
        rig.wait(OVERDUE - RTT + 1);
        rig.send();
        if was_only_late {
            rig.sack_one(0);
        }
        rig.ack(psn(1));
        rig.send_packets(2);
        rig.wait(RTT);
        rig.sack_one(3);
        (RTT + 1..).find(|_| !rig.wait(1).is_empty()).unwrap()
    };
    assert_eq!(age_at_loss(false), OVERDUE + 1);
    // The spread grows from 31 to 59 ticks, and so the window to half of the longest round trip.
    assert_eq!(age_at_loss(true), (160 + 59) * 3 / 2 + 1);
}

#[test]
fn hole_at_the_tail_waits_for_the_sack_of_a_resend() {
    let mut rig = learning();
    rig.send_packets(3);
    rig.wait(RTT);
    rig.sack_one(2);
    // The second packet may have arrived since, behind the first, and so drawn no SACK.
    rig.nack(psn(0), 0, false);
    rig.send();
    assert_eq!(rig.wait(RTT), []);
}

#[test]
fn wait_for_a_lost_ack_runs_from_when_the_packet_left() {
    let mut rig = learning();
    rig.send_packets(1);
    rig.wait(RTT);
    rig.sack(1, 0, 0, 0);
    // The timer scan sees that the ACK is owed one tick after the SACK.
    rig.wait(TIMEOUT - RTT + 1);
    assert_eq!(rig.send(), []);
    rig.wait(1);
    assert_eq!(rig.send().len(), 1);
}

#[test]
fn nacks_beyond_a_lost_packet_do_not_put_its_timeout_off_for_ever() {
    let mut rig = Rig::with(|settings| {
        settings.fast_loss = FastLoss::Learnt;
        (settings.retry.timeout, settings.retry.exponential) = (5, 25);
    });
    rig.send_packets(2);
    let mut losses = Vec::new();
    for round in 0..3 {
        losses.extend(rig.wait(RTT));
        rig.nack(psn(1), (rig.paths - 1).into(), round > 0);
        assert!(rig.send().iter().any(|packet| packet.psn == psn(1)));
    }
    assert_eq!(losses, [(Timeout, psn(0))]);
}

#[test]
fn wait_for_an_ack_forgets_the_back_off_of_a_lost_path() {
    let mut rig = Rig::with(|settings| settings.retry.exponential = 25);
    rig.send_packets(1);
    rig.wait(crate::rig::TIMEOUT + 1);
    let Sending::Packet(_, resend) = rig.qp.send() else {
        panic!("the packet has timed out");
    };
    (rig.qp).handle_outcome(resend.psn, Outcome::PutBack, rig.now);
    rig.wait(100 * crate::rig::TIMEOUT);
    // A probe's reply tells that the packet had arrived, and restores its path.
    rig.sack(1, 0, 0, 0);
    rig.qp.set_has_path(true);
    rig.wait(crate::rig::TIMEOUT + 1);
    assert_eq!(rig.send().len(), 1);
}
