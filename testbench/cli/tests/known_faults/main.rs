//! The cases of docs/design/known-faults.md that no vector or scenario reaches.
//!
//! They run in lockstep, or on the model alone without the feature `rtl`.

mod listing;
mod rig;

use mrc_registers::{Envelope, Operation, map};
use mrc_wire::{Aeth, Frame, Icrc, Opcode, Syndrome, Transport};

use rig::{CONFIGS, Rig, field, with_field};

const BYTE_COUNT: &str = "cc_state.rcvd_bytes";
const TROUBLE: [&str; 3] = ["REQUESTER_RESEND", "REQUEST_DUPLICATE", "REQUESTER_TIMEOUT"];

#[test]
fn each_length_across_two_beats_is_sent_with_its_icrc_in_each_envelope() {
    use Envelope::*;
    for config in CONFIGS {
        for envelope in [Ipv4, Ipv6, Srv6, Srv6Srh, Srv6SrhCopy] {
            let mut rig = Rig::new(config, |qp| qp.rtr.envelope = envelope);
            for length in 0..=2 * config.beat_bytes as u32 + 3 {
                rig.write(length, |mut bytes| {
                    let frame = Frame::parse(&bytes).unwrap();
                    assert_eq!(frame.icrc(), Icrc::Good, "{envelope:?}, {length} bytes");
                    assert_eq!(frame.layout().end(), bytes.len());
                    if frame.headers.bth.opcode.is_write() {
                        assert_eq!(frame.payload().unwrap().len(), length as usize);
                        assert_eq!(frame.udp_bytes() % 4, 0);
                    }
                    frame.layout().exhaust_segments(&mut bytes);
                    vec![bytes]
                });
            }
        }
    }
}

#[test]
fn writes_flow_across_the_wrap_of_the_timestamp() {
    for config in CONFIGS {
        let mut rig = Rig::new(config, |qp| {
            qp.rtr.timestamps = true;
            qp.rtr.service_time = true;
            qp.congestion.nscc = true;
        });
        while rig.nic.read(map::NOW).unwrap() < 0xFE00 {
            rig.drain();
        }
        let mut stamps = Vec::new();
        rig.write(256 << 10, |bytes| {
            stamps.extend(field(&bytes, "tseth.tx_timestamp"));
            vec![bytes]
        });
        assert_eq!(
            stamps.windows(2).filter(|pair| pair[1] < pair[0]).count(),
            1
        );
        assert_eq!(rig.counters(TROUBLE), [0; 3]);
    }
}

#[test]
fn a_sender_follows_the_peers_byte_count_across_its_wrap() {
    for config in CONFIGS {
        // Two packets fill the window, so the write goes on only while the count is followed.
        let mut rig = Rig::new(config, |qp| qp.rts.cwnd = 1200);
        let mut leaps = vec![0x60_0000, 0xC0_0000, 0xFF_FFFF];
        for _ in 0..2 {
            rig.write(8192, |bytes| match field(&bytes, BYTE_COUNT) {
                Some(_) => {
                    let leap = |count| with_field(&bytes, BYTE_COUNT, count);
                    leaps.drain(..).map(leap).chain([bytes.clone()]).collect()
                }
                None => vec![bytes],
            });
        }
        assert!(leaps.is_empty());
        assert_eq!(rig.counters(TROUBLE), [0; 3]);
    }
}

#[test]
fn frames_that_wait_through_a_reconnection_do_not_reach_the_new_connection() {
    const WRITES: u32 = 120;
    for config in CONFIGS {
        let mut rig = Rig::new(config, |_| {});
        // They enter several times faster than the responder takes them.
        for psn in 0..WRITES {
            rig.deliver(rig.write_only(psn, 0).builder().to_vec().unwrap());
        }
        while rig.nic.frames_waiting() > 0 {
            rig.step(&mut |_| Vec::new());
        }
        // The operands are still those of the receiver.
        for operation in [Operation::QpReset, Operation::QpInit, Operation::QpRtr] {
            let word = u32::from(rig.receiver.slot) << 16 | operation as u32;
            rig.nic.poke(map::COMMAND.at, word, 0xF);
        }
        rig.drain();
        rig.drain();
        let names = [
            "REQUEST_IN_ORDER",
            "REQUEST_OUT_OF_ORDER",
            "REQUEST_NOT_READY",
        ];
        let [before, after, dropped] = rig.counters(names);
        assert!(dropped > WRITES / 2, "{dropped}");
        assert_eq!((before + dropped, after), (WRITES, 0));
    }
}

#[test]
fn each_side_of_each_edge_of_the_window_has_its_own_counter() {
    const HALF: u32 = 1 << 23;
    let names = [
        "REQUEST_DUPLICATE",
        "REQUEST_IN_ORDER",
        "REQUEST_OUT_OF_ORDER",
        "REQUEST_BEYOND_WINDOW",
    ];
    let [duplicate, in_order, out_of_order, beyond] = [0, 1, 2, 3];
    for config in CONFIGS {
        let window = config.window as u32;
        let mut rig = Rig::new(config, |qp| qp.rtr.mpr_dest = (window / 128) as u8);
        let mut expected = [0; 4];
        for (psn, counter) in [
            (2 * HALF - 1, duplicate),
            (1, out_of_order),
            (window - 1, out_of_order),
            (window - 1, duplicate),
            (window, beyond),
            (window + 1, beyond),
            (HALF, beyond),
            (HALF + 1, duplicate),
            // This moves the window by two.
            (0, in_order),
            (1, duplicate),
            (window + 1, out_of_order),
            (window + 2, beyond),
        ] {
            rig.deliver(rig.write_only(psn, 0).builder().to_vec().unwrap());
            rig.drain();
            expected[counter] += 1;
            assert_eq!(rig.counters(names), expected, "PSN {psn}");
        }
    }
}

#[test]
fn a_paths_score_stops_at_each_end_of_its_range() {
    for config in CONFIGS {
        let mut rig = Rig::new(config, |_| {});
        for (ecn, limit) in [(3, 48), (2, 0)] {
            for _ in 0..200 {
                rig.write(1, |bytes| vec![with_field(&bytes, "ipv4.ecn", ecn)]);
            }
            for ev in 0..2 {
                assert_eq!(rig.nic.ev_state(rig.sender, ev).unwrap().1, limit);
            }
        }
    }
}

#[test]
fn frames_of_one_beat_back_to_back_carry_nothing_over() {
    for config in CONFIGS {
        let mut rig = Rig::new(config, |_| {});
        let mut headers = rig.write_only(0, 0);
        headers.bth.opcode = Opcode::ACK;
        headers.transport = Transport::Ack(Aeth::new(Syndrome::ACK, 0));
        let sound = headers.builder().to_vec().unwrap();
        assert!(sound.len() <= config.beat_bytes);
        let mut damaged = sound.clone();
        *damaged.last_mut().unwrap() ^= 1;

        // Each cut frame would be whole with the bytes of the one before it.
        for _ in 0..8 {
            for frame in [
                &sound,
                &sound[..sound.len() - 1],
                &sound,
                &sound[..20],
                &damaged,
            ] {
                rig.deliver(frame.to_vec());
            }
        }
        rig.drain();
        let counts = rig.counters(["RX_FEEDBACK", "RX_BAD_ICRC", "RX_NOT_MRC"]);
        assert_eq!(counts, [16, 16, 8]);
    }
}

#[test]
fn a_giant_or_a_runt_is_counted_and_the_next_frame_is_whole() {
    for config in CONFIGS {
        let mut rig = Rig::new(config, |_| {});
        let mut expected = [0; 2];
        for (psn, length) in (0..).zip([4609, config.rx_bytes + 1, 1, 13, 53]) {
            let payload = [psn as u8 + 1; 300];
            let sound = rig
                .write_only(psn, 300)
                .builder()
                .payload(&payload)
                .to_vec()
                .unwrap();
            let mut misfit = sound.clone();
            misfit.resize(length, 0xEE);
            expected[usize::from(length < sound.len())] += 1;

            rig.deliver(misfit);
            rig.deliver(sound);
            rig.drain();
            assert_eq!(rig.placed(300), payload, "after {length} bytes");
            assert_eq!(rig.counters(["RX_OVERSIZE", "RX_NOT_MRC"]), expected);
            assert_eq!(rig.counters(["RX_REQUEST"]), [psn + 1]);
        }
    }
}
