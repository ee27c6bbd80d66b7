//! The responder: the tracking window, SACKs, checks and the order of immediates.

use std::collections::BTreeSet;

use mrc_protocol::packet::{Body, Reply, Request, Write};
use mrc_protocol::responder::{Responder, Response, Settings};
use mrc_protocol::{Bytes, Plane, Time};
use mrc_registers::Pmtu;
use mrc_registers::RequestVerdict::{self, *};
use mrc_wire::{Bth, Entropy, NackReason, Opcode, Psn, Qpn, Reth, Syndrome, Tseth};
use proptest::prelude::*;

use crate::{KEY, regions};

const WINDOW: u32 = 512;

struct Rig {
    qp: Responder,
    /// The immediates, in the order of their completions.
    delivered: Vec<u32>,
}

impl Rig {
    fn new(first_psn: u32, sack_gen_threshold: u32) -> Self {
        let mut qp = Responder::new(WINDOW as usize, 32);
        qp.start(Settings {
            first_psn: Psn::new(first_psn),
            pkey: 0xFFFF,
            mtu: Pmtu::Bytes4096.into(),
            mpr: 4,
            max_wimm_inflight: 32,
            sack_gen_threshold: Bytes(sack_gen_threshold),
            trim_nack: true,
            ..Settings::default()
        });
        Self {
            qp,
            delivered: Vec::new(),
        }
    }

    fn quiet(first_psn: u32) -> Self {
        Self::new(first_psn, 1 << 23)
    }

    fn take(&mut self, request: Request) -> Response {
        let response = self.qp.handle_request(&request, &regions());
        let immediates = response.immediates.iter();
        (self.delivered).extend(immediates.map(|(_, immediate)| immediate.value));
        response
    }

    /// Takes a request that must trigger no SACK, ACK, NAK or event.
    fn take_quietly(&mut self, request: Request) -> RequestVerdict {
        let response = self.take(request);
        assert_eq!(
            (response.sack, response.ack, response.event),
            (None, None, None)
        );
        response.verdict
    }

    fn take_all(&mut self, psns: impl IntoIterator<Item = u32>) {
        for psn in psns {
            self.take_quietly(write(psn));
        }
    }

    /// `cack_psn`, `ack_psn_offset`, `sack_offset`, the bitmap and `ooo_count`.
    fn sack(&mut self, request: Request) -> (u32, i16, i16, u64, u16) {
        let Some(Reply::Sack(seth, cc_state, _)) = self.take(request).sack else {
            panic!("no SACK");
        };
        (
            seth.cack_psn.get(),
            seth.ack_psn_offset,
            seth.sack_offset,
            seth.sack_bitmap,
            cc_state.ooo_count(),
        )
    }
}

fn packet(psn: u32, opcode: Opcode, payload: u32, dmalen: u32) -> Request {
    Request {
        bth: Bth {
            pkey: 0xFFFF,
            ..Bth::new(opcode, Qpn::new(1), Psn::new(psn))
        },
        body: Body::Write(Write {
            reth: Reth {
                va: 0,
                rkey: KEY,
                dmalen,
            },
            immediate: opcode.has_immediate().then_some(psn),
            payload: Bytes(payload),
        }),
        udp_length: payload as u16 + 44,
        entropy: Entropy::new(9),
        marked: false,
        timestamp: None,
        arrival: Time(0),
        plane: Plane(0),
        no_buffer: false,
    }
}

fn write(psn: u32) -> Request {
    packet(psn, Opcode::WRITE_ONLY, 4096, 4096)
}

fn with_ar(mut request: Request) -> Request {
    request.bth.set_ackreq(true);
    request
}

fn nak(response: Response) -> Option<(u32, Syndrome)> {
    match response.ack? {
        Reply::Ack(psn, aeth) if aeth.syndrome().is_nak() => Some((psn.get(), aeth.syndrome())),
        _ => None,
    }
}

#[test]
fn first_packet_draws_a_sack_whose_bit_0_is_cack() {
    assert_eq!(
        Rig::quiet(100).sack(with_ar(write(100))),
        (100, 0, 0, 0x1, 0)
    );
    assert_eq!(
        Rig::quiet(100).sack(with_ar(write(200))),
        (99, 101, 0, 0x1, 1)
    );
}

#[test]
fn sacks_follow_two_holes_as_they_fill() {
    let mut rig = Rig::quiet(100);
    rig.take_all([100, 101, 103, 104]);
    assert_eq!(rig.sack(with_ar(write(106))), (101, 5, 0, 0x2D, 3));
    let mut resent = write(102);
    resent.bth.set_rtx(true);
    assert_eq!(rig.sack(resent), (104, -2, 0, 0x5, 1));
    assert_eq!(rig.sack(write(105)), (106, -1, 0, 0x1, 0));
}

#[test]
fn sack_starts_at_the_lowest_news_but_stays_under_the_highest_psn() {
    // Each of these SACKs moves the start of the next 64 on, until that is past 673.
    let draw_sacks = |rig: &mut Rig| {
        for id in 0..6 {
            rig.sack(Request {
                body: Body::Probe { id },
                ..write(0)
            });
        }
    };
    let mut rig = Rig::quiet(406);
    rig.take_all([800]);
    draw_sacks(&mut rig);
    rig.take_all([673, 704, 705]);
    assert_eq!(
        rig.sack(with_ar(write(680))),
        (405, 275, 268, 0x1_8000_0081, 5)
    );

    let mut rig = Rig::quiet(406);
    rig.take_all([673, 704, 705]);
    draw_sacks(&mut rig);
    assert_eq!(
        rig.sack(with_ar(write(680))),
        (405, 275, 236, 0x8000_0081_0000_0000, 4)
    );
}

#[test]
fn threshold_of_four_packets_draws_a_sack_for_every_fifth() {
    let mut rig = Rig::new(100, 16384);
    let sacked: Vec<_> = (100..116)
        .filter(|&psn| rig.take(write(psn)).sack.is_some())
        .collect();
    assert_eq!(sacked, [104, 109, 114]);
}

#[test]
fn each_edge_of_the_window_has_its_own_verdict() {
    let half = 1 << 23;
    for (psn, verdict) in [
        (9, Duplicate),
        (10, InOrder),
        (11, OutOfOrder),
        (9 + WINDOW, OutOfOrder),
        (10 + WINDOW, BeyondWindow),
        (10 + half, BeyondWindow),
        (11 + half, Duplicate),
    ] {
        assert_eq!(
            Rig::quiet(10).take(write(psn)).verdict,
            verdict,
            "PSN {psn}"
        );
    }
}

#[test]
fn payload_must_fit_its_place_in_the_message() {
    for (opcode, payload, dmalen, is_legal) in [
        (Opcode::WRITE_ONLY, 0, 0, true),
        (Opcode::WRITE_ONLY, 4, 8, false),
        (Opcode::WRITE_ONLY, 4100, 4100, false),
        (Opcode::WRITE_FIRST, 4096, 4097, true),
        (Opcode::WRITE_FIRST, 4096, 4096, false),
        (Opcode::WRITE_FIRST, 4096, (1 << 31) + 1, false),
        (Opcode::WRITE_MIDDLE, 4096, 8193, true),
        (Opcode::WRITE_MIDDLE, 4096, 8192, false),
        (Opcode::WRITE_LAST, 4096, 8192, true),
        (Opcode::WRITE_LAST, 2, 4097, false),
    ] {
        let response = Rig::quiet(0).take(packet(0, opcode, payload, dmalen));
        let expected = (!is_legal).then_some((0, Syndrome::NAK_INVALID_REQUEST));
        assert_eq!(nak(response), expected, "{opcode}, {payload} of {dmalen}");
    }
}

#[test]
fn nak_waits_for_the_packets_before_it() {
    let mut rig = Rig::quiet(0);
    assert_eq!(
        rig.take_quietly(packet(1, Opcode::WRITE_ONLY, 4, 8)),
        Refused
    );
    assert_eq!(
        nak(rig.take(write(0))),
        Some((1, Syndrome::NAK_INVALID_REQUEST))
    );
    assert_eq!(rig.take(write(2)).verdict, NotReady);
}

#[test]
fn immediate_with_no_receive_is_an_operational_error() {
    let response = Rig::quiet(0).take(packet(0, Opcode::WRITE_ONLY_IMM, 0, 0));
    assert_eq!(nak(response), Some((0, Syndrome::NAK_REMOTE_OPERATION)));
}

#[test]
fn trimmed_packet_draws_a_nack_and_is_not_received() {
    let mut rig = Rig::quiet(0);
    let trimmed = Request {
        body: Body::Trimmed { last_hop: true },
        ..write(0)
    };
    let nack = rig.qp.accept(&trimmed, &regions()).nack.unwrap();
    assert_eq!(
        (nack.reason, nack.udp_length),
        (NackReason::TRIMMED_LASTHOP, Some(4140))
    );
    assert_eq!(rig.take(write(0)).verdict, InOrder);
}

#[test]
fn service_time_is_added_across_the_wrap_unless_the_units_are_foreign() {
    let echoed = |tsr| {
        let timestamp = Some(Tseth::new(0xFFFE, tsr));
        Request {
            timestamp,
            arrival: Time(0xFFFF),
            ..write(0)
        }
        .echo(true)
        .timestamp
        .at(Time(0x1_0004))
    };
    assert_eq!((echoed(false), echoed(true)), (3, 0xFFFE));
}

proptest! {
    #[test]
    fn reorder_buffer_agrees_with_a_set_of_psns(
        before_wrap in 1..400u32,
        order in Just(Vec::from_iter((0..300u32).chain(100..150))).prop_shuffle(),
    ) {
        let first = (1 << 24) - before_wrap;
        let mut rig = Rig::quiet(first);
        for wr_id in 0..30 {
            rig.qp.post(wr_id);
        }
        let mut received = BTreeSet::new();
        for index in order {
            let opcode = if index % 10 == 0 { Opcode::WRITE_ONLY_IMM } else { Opcode::WRITE_ONLY };
            let (cack, _, offset, bitmap, above) = rig.sack(with_ar(packet(first + index, opcode, 0, 0)));
            received.insert(index);
            let hole = (0..).find(|index| !received.contains(index)).unwrap();
            prop_assert_eq!(Psn::new(cack), Psn::new(first + hole - 1));
            prop_assert_eq!(usize::from(above), received.range(hole..).count());
            for bit in 0..64 {
                let index = (hole + offset as u32 + bit).checked_sub(1);
                prop_assert_eq!(bitmap >> bit & 1 == 1, index.is_none_or(|it| received.contains(&it)));
            }
            prop_assert_eq!(&rig.delivered, &Vec::from_iter((first..first + hole).step_by(10)));
        }
    }
}

/// `rx_rcvd_bytes` goes by `udp.length`, so packets that claim 64 KiB get there quickly.
#[test]
fn a_receivers_byte_count_wraps() {
    const WRAP: u32 = 1 << 16;
    let mut rig = Rig::quiet(0);
    let mut counts = Vec::new();
    for psn in 0..=WRAP {
        let mut request = packet(psn, Opcode::WRITE_ONLY, 0, 0);
        request.udp_length = u16::MAX - 39;
        request.bth.set_ackreq(true);
        if let Some(Reply::Sack(_, cc_state, _)) = rig.take(request).sack {
            counts.push(cc_state.rcvd_bytes());
        }
    }
    assert_eq!(counts[WRAP as usize - 2..], [0xFF_FF00, 0, 0x100]);
}

#[test]
fn the_invalid_pkey_matches_nothing_not_even_itself() {
    for (ours, theirs, matches) in [
        (0x8000, 0x8000, false),
        (0x8000, 0, false),
        (0x8001, 1, true),
        (1, 1, false),
    ] {
        let mut qp = Responder::new(WINDOW as usize, 32);
        qp.start(Settings {
            pkey: ours,
            ..Settings::default()
        });
        let mut request = write(0);
        request.bth.pkey = theirs;
        let verdict = qp.accept(&request, &regions()).verdict;
        assert_eq!(verdict != RequestVerdict::BadPkey, matches, "{ours:#x}");
    }
}
