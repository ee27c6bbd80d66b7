//! Two partners on one link, with rule checkers beside them.

use mrc_dv_core::{Component, Record, frame};

use crate::{broken_rule, open, passed, pull_all, renamed, report_text};

const QPN: u32 = 256;
const ADDRESSES: [&str; 2] = ["2001:db8::1", "2001:db8::2"];

fn partner(side: usize) -> Component {
    let mut nic = open(record!(
        "partner",
        config = "fpga100",
        ipv6 = ADDRESSES[side]
    ));
    let connect = record!("connect", qpn = QPN, peer_qpn = QPN, pmtu = 1024_u32);
    (nic.push(&connect.with("peer_ip", ADDRESSES[1 - side]))).unwrap();
    let region = record!("register", address = 0_u8, length = 8192_u32, key = 1_u8);
    nic.push(&region.with("remote_write", true)).unwrap();
    nic
}

fn payload() -> Vec<u8> {
    (0..3000_u32).map(|index| (index % 251) as u8).collect()
}

pub fn write() -> Record {
    let write = record!(
        "post_write",
        qpn = QPN,
        wr_id = 7_u8,
        lkey = 1_u8,
        rkey = 1_u8
    );
    (write.with("length", 3000_u32)).with("remote_address", 4096_u32)
}

/// What each end does in a write from the first to the second, as the bench looks every `stride`.
fn exchange(stride: usize) -> Vec<(usize, Record)> {
    let mut nics = [partner(0), partner(1)];
    (nics[0].push(&record!("fill_memory", address = 0_u8, data = payload()))).unwrap();
    nics[0].push(&write().with("time_ns", 0_u8)).unwrap();
    let mut outputs = Vec::new();
    for now in (0..4000_u32).step_by(stride) {
        for side in [0, 1] {
            (nics[side].push(&record!("advance", time_ns = now))).unwrap();
            for output in pull_all(&mut nics[side]) {
                if output.kind() == "inject" {
                    let sent = renamed(&output, "sent").with("time_ns", now);
                    nics[1 - side].push(&sent).unwrap();
                }
                outputs.push((side, output));
            }
        }
    }
    outputs
}

/// The exchange as the first end's bench tells it to a checker.
pub fn at_the_requester() -> impl Iterator<Item = Record> {
    exchange(1).into_iter().filter_map(|(side, output)| {
        Some(match (side, output.kind()) {
            (0, "inject") => renamed(&output, "sent"),
            (1, "inject") => renamed(&output, "received"),
            (0, "completion") => output,
            _ => return None,
        })
    })
}

#[test]
fn a_write_lands_in_the_other_memory_and_completes() {
    let outputs = exchange(4);
    let of_kind = |kind| {
        outputs
            .iter()
            .filter(move |(_, output)| output.kind() == kind)
    };
    let written = of_kind("memory_write").flat_map(|(_, output)| output.bytes("data").unwrap());
    assert_eq!(written.copied().collect::<Vec<_>>(), payload());
    let (side, done) = of_kind("completion").next().unwrap();
    assert_eq!(
        (*side, done.number("wr_id"), done.number("status")),
        (0, Ok(7), Ok(0))
    );
}

#[test]
fn a_partner_keeps_its_own_cycles_however_often_it_is_advanced() {
    assert_eq!(exchange(1)[0], exchange(7)[0]);
}

#[test]
fn a_partner_says_why_it_refused_work_and_recovers_from_a_bad_connect() {
    let mut nic = partner(0);
    let too_wide = record!("connect", qpn = QPN + 1, mpr = 200_u8);
    let error = nic.push(&too_wide).unwrap_err().to_string();
    assert!(error.contains("QP_RTS with BAD_OPERAND"), "{error}");
    nic.push(&too_wide.with("mpr", 2_u8)).unwrap();
    (nic.push(&write().with("qpn", 9_u8).with("time_ns", 0_u8))).unwrap();
    nic.push(&record!("advance", time_ns = 200_u8)).unwrap();
    assert_eq!(pull_all(&mut nic)[0].text("reason"), Ok("BAD_QP"));
}

#[test]
fn a_checker_on_the_link_passes_it_and_names_a_broken_rule_at_once() {
    let frames = || at_the_requester().filter(|it| it.kind() != "completion");
    let mut checker = open(record!("checker"));
    assert!(!passed(&checker));
    frames().for_each(|frame| checker.push(&frame).unwrap());
    assert!(passed(&checker), "{}", report_text(&checker));

    let mut checker = open(record!("checker"));
    let corrupt = |record: Record| {
        let fields = frame::decode(record.bytes("data").unwrap()).unwrap();
        record.with(
            "data",
            frame::build(&fields.with("icrc_ok", false)).unwrap(),
        )
    };
    let mut sent = frames().filter(|it| it.kind() == "sent").map(corrupt);
    let mut push = || broken_rule(checker.push(&sent.next().unwrap()));
    assert_eq!([push(), push()], [Some("REQ-18"), None]);
    assert_eq!(checker.report().unwrap().text("rule"), Ok("REQ-18"));
}

#[test]
fn a_checker_at_a_device_holds_completions_to_the_acks() {
    let judge = |is_reported: fn(&Record) -> bool| {
        let mut checker = open(record!("checker", vantage = "device"));
        let psns = record!(
            "connect",
            qpn = QPN,
            peer_qpn = QPN,
            sq_psn = 0_u8,
            rq_psn = 0_u8
        );
        checker.push(&psns.with("pmtu", 1024_u32)).unwrap();
        checker.push(&write().with("time_ns", 0_u8)).unwrap();
        let mut reported = at_the_requester().filter(is_reported);
        reported.find_map(|record| broken_rule(checker.push(&record)))
    };
    assert_eq!(judge(|_| true), None);
    assert_eq!(judge(|record| record.kind() != "received"), Some("REQ-11"));
}
