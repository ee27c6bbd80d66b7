//! Which feedback gives NSCC a round trip (CC-6), and what a small window asks for (CC-19).

use mrc_protocol::requester::{Outcome, Requester, Sending, Settings, WorkRequest};
use mrc_protocol::{Bytes, Ev, Ticks, Time};
use mrc_wire::{CcState, Entropy, NackReason, Neth, Psn, Seth};

use crate::{KEY, regions};

const PSN: Psn = Psn::new(0);
const PATH: Entropy = Entropy::new(9);

/// A QP with a message of two packets to send.
fn posted(change: impl FnOnce(&mut Settings)) -> Requester {
    let mut settings = Settings {
        mpr: 1,
        cwnd: Bytes(10_000),
        nscc: true,
        ..Settings::default()
    };
    settings.retry.linear = 7;
    change(&mut settings);
    let mut qp = Requester::new(128, 2);
    qp.start(settings);
    let work = WorkRequest {
        lkey: KEY,
        length: Bytes(512),
        ..WorkRequest::default()
    };
    qp.post(work, &regions());
    qp
}

fn send(qp: &mut Requester, now: u32) {
    qp.send();
    qp.handle_outcome(PSN, Outcome::Sent(Ev(0), PATH.get() as u16), Time(now));
}

fn trim(qp: &mut Requester, rtx: bool, tx_timestamp: u16, now: u32) -> Option<Ticks> {
    let neth = Neth {
        entropy: PATH,
        tx_timestamp,
        ..Neth::new(NackReason::TRIMMED, PSN)
    };
    let handled = qp.handle_nack(&neth, rtx, Time(now)).unwrap();
    handled.sample.unwrap().rtt
}

fn sack(qp: &mut Requester, rtx: bool, tx_timestamp: u16, now: u32) -> Option<Ticks> {
    let seth = Seth {
        cack_psn: PSN,
        entropy: PATH,
        ..Seth::default()
    };
    let cc_state = CcState {
        tx_timestamp,
        ..CcState::default()
    };
    let handled = qp.handle_sack(&seth, &cc_state, rtx, Time(now));
    handled.sample.unwrap().rtt
}

#[test]
fn a_stored_time_serves_for_the_first_two_tries_only() {
    let mut qp = posted(|_| ());
    send(&mut qp, 100);
    assert_eq!(trim(&mut qp, false, 0, 130), Some(Ticks(30)));
    send(&mut qp, 200);
    assert_eq!(sack(&mut qp.clone(), false, 0, 240), None);
    assert_eq!(trim(&mut qp, true, 0, 240), Some(Ticks(40)));
    send(&mut qp, 300);
    assert_eq!(sack(&mut qp, true, 0, 350), None);
}

#[test]
fn service_time_is_taken_off_unless_that_leaves_nothing() {
    let mut qp = posted(|settings| settings.peer_service_time = true);
    send(&mut qp, 100);
    let rtts = [29, 30, 31].map(|service_time| sack(&mut qp, false, service_time, 130));
    assert_eq!(rtts, [Some(Ticks(1)), None, None]);
}

#[test]
fn a_timestamp_wraps_and_a_nack_without_one_gives_no_round_trip() {
    let mut qp = posted(|settings| settings.timestamps = true);
    send(&mut qp, 0);
    assert_eq!(trim(&mut qp, false, 0, 20), None);
    assert_eq!(sack(&mut qp, false, 0xFFFE, 0x1_0003), Some(Ticks(5)));
    assert_eq!(sack(&mut qp, false, 0, 0x7FFF), Some(Ticks(0x7FFF)));
    assert_eq!(sack(&mut qp, false, 0, 0x8000), None);
}

#[test]
fn a_window_below_the_peers_threshold_asks_for_each_sack() {
    let asks = |cwnd| {
        let mut qp = posted(|settings| settings.peer_sack_threshold = Bytes(5000));
        qp.set_cwnd(Bytes(cwnd));
        matches!(qp.send(), Sending::Packet(_, packet) if packet.ack_request)
    };
    assert_eq!([4999, 5000].map(asks), [true, false]);
}
