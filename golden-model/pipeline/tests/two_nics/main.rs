//! The model on its own: two NICs, back to back.

mod congestion;
mod endpoint;
mod other_makes;
mod paths;
mod rig;

use fastrand::Rng;
use mrc_model::ports::*;
use mrc_model::{Config, Nic};
use mrc_registers::{Code, CommandStatus, CompletionStatus, Envelope, Operation, QpState, map};
use mrc_wire::{Frame, Opcode};
use rig::{Fate, KEY, Node, Pair};

const LENGTHS: [u32; 8] = [0, 1, 127, 4095, 4096, 4097, 8192, 30_001];
const STRIDE: u64 = 32_003;

fn post_every_length(pair: &mut Pair) {
    for (index, length) in (0..).zip(LENGTHS) {
        pair.post_copy(index * STRIDE, length, KEY);
    }
}

fn assert_every_length_arrived(pair: &Pair) {
    let [sender, receiver] = &pair.nodes;
    let mut expected = vec![0; rig::MEMORY];
    for (index, length) in LENGTHS.into_iter().enumerate() {
        let start = index * STRIDE as usize;
        let range = start..start + length as usize;
        expected[range.clone()].copy_from_slice(&sender.memory[range]);
        assert_eq!(receiver.completions[index].immediate, !length);
    }
    assert!(receiver.memory == expected, "memory differs");
    for node in &pair.nodes {
        let ends: Vec<_> = node
            .completions
            .iter()
            .map(|it| (it.status, it.length))
            .collect();
        assert_eq!(
            ends,
            LENGTHS.map(|length| (CompletionStatus::Success as u8, length))
        );
    }
}

fn statuses(node: &Node) -> Vec<CompletionStatus> {
    node.completions
        .iter()
        .filter_map(|it| CompletionStatus::from_code(it.status))
        .collect()
}

/// Drops a tenth of all frames, and trims a tenth of the writes.
fn lossy(random: &mut Rng, frame: &Frame) -> Fate {
    match random.u8(..10) {
        0 => Fate::Drop,
        1 if frame.headers.bth.opcode.is_write() => Fate::Trim,
        _ => Fate::Deliver,
    }
}

#[test]
fn every_length_arrives_in_every_envelope_with_no_retransmission() {
    for config in [Config::ASIC800, Config::FPGA100] {
        for &(envelope, _) in Envelope::NAMES {
            let mut pair = Pair::new(&config, &[(map::QP_ENVELOPE, envelope.into())]);
            post_every_length(&mut pair);
            pair.run(3000, |_| Fate::Deliver);
            assert_every_length_arrived(&pair);
            assert_eq!(pair.nodes[0].read(map::REQUESTER_NEW), 17);
            assert_eq!(pair.nodes[0].read(map::SPRAY_DATA), 17);
        }
    }
}

#[test]
fn losses_and_trims_are_repaired() {
    for seed in 0..8 {
        let mut pair = Pair::new(&Config::FPGA100, &[(map::QP_PMTU, 1), (map::QP_TIMEOUT, 4)]);
        let mut random = Rng::with_seed(seed);
        post_every_length(&mut pair);
        pair.run(60_000, |frame| lossy(&mut random, frame));
        assert_every_length_arrived(&pair);
        for counter in [
            map::NACK_TRIMMED,
            map::REQUESTER_TIMEOUT,
            map::SCORE_RESTORED,
        ] {
            assert!(
                pair.nodes[0].read(counter) > 0,
                "{}, seed {seed}",
                counter.name
            );
        }
    }
}

#[test]
fn a_lost_ack_is_drawn_again() {
    let mut pair = Pair::new(&Config::ASIC800, &[(map::QP_TIMEOUT, 2)]);
    let mut is_first = true;
    pair.post_copy(0, 64, KEY);
    pair.run(2000, |frame| {
        let is_lost = frame.headers.bth.opcode == Opcode::ACK && std::mem::take(&mut is_first);
        if is_lost { Fate::Drop } else { Fate::Deliver }
    });
    assert_eq!(statuses(&pair.nodes[0]), [CompletionStatus::Success]);
    assert_eq!(pair.nodes[0].read(map::REQUESTER_NUDGE), 1);
}

#[test]
fn a_bad_key_fails_both_ends_and_flushes_the_rest() {
    use CompletionStatus::*;
    let mut pair = Pair::new(&Config::ASIC800, &[]);
    for rkey in [KEY, KEY + 1, KEY] {
        pair.post_copy(0, 64, rkey);
    }
    pair.run(1000, |_| Fate::Deliver);
    assert_eq!(
        statuses(&pair.nodes[0]),
        [Success, RemAccessErr, WrFlushErr]
    );
    assert_eq!(statuses(&pair.nodes[1]), [Success, WrFlushErr, WrFlushErr]);
    for node in &mut pair.nodes {
        node.command(Operation::QpQuery);
        assert_eq!(node.read(map::QP_STATE), QpState::Error as u32);
    }
}

#[test]
fn writes_and_commands_take_the_cycles_of_the_contract() {
    let [mut node, _] = Pair::new(&Config::ASIC800, &[]).nodes;
    // Taken in cycle 0 and written in 1. A job then begins in 2 and is decided in 3.
    assert_eq!(node.try_write(map::QP_SEED, 5), (OKAY, 2));
    assert_eq!(node.try_write(map::HOP_LIMIT, 5), (SLVERR, 2));
    assert_eq!(
        node.try_write(map::COMMAND, Operation::QpInit as u32),
        (SLVERR, 4)
    );
    assert_eq!(
        node.read(map::COMMAND_STATUS),
        CommandStatus::BadState as u32
    );
    // The responder takes this one in 4, so it ends in 10.
    assert_eq!(
        node.try_write(map::COMMAND, Operation::QpUpdate as u32),
        (OKAY, 11)
    );
}

#[test]
fn traffic_and_resets_allocate_nothing() {
    let operands = [
        (map::QP_PMTU, 3),
        (map::QP_TIMEOUT, 4),
        (map::QP_NSCC, 1),
        (map::QP_SCOUT_PERIOD, 20),
        (map::PORT_STATUS_PERIOD, 100),
    ];
    let mut pair = Pair::new(&Config::ASIC800, &operands);
    pair.nodes[1].inputs.port_up = 0x7F;
    let mut random = Rng::with_seed(0);
    let allocations = allocation_counter::measure(|| {
        pair.nodes.iter_mut().for_each(Node::open);
        post_every_length(&mut pair);
        pair.run(60_000, |frame| lossy(&mut random, frame));
    });
    assert_every_length_arrived(&pair);
    assert_eq!(allocations.count_total, 0);
}

#[test]
fn damaged_headers_cause_no_panic_and_complete_nothing_twice() {
    for seed in 0..200 {
        let mut random = Rng::with_seed(seed);
        let operands = [
            (map::QP_PMTU, 2),
            (map::QP_TIMEOUT, 2),
            (map::QP_DYNAMIC_MPR, 1),
            (map::QP_NSCC, 1),
            (map::QP_TIMESTAMPS, seed as u32 % 2),
            (map::PORT_STATUS_PERIOD, 10),
        ];
        let mut pair = Pair::new(&Config::FPGA100, &operands);
        pair.nodes[1].inputs.port_up = 0b0111;
        post_every_length(&mut pair);
        pair.run(4000, |frame| match random.u8(..8) {
            0 => Fate::Damage(random.usize(..48), 1 << random.u8(..8)),
            _ => lossy(&mut random, frame),
        });
        for node in &pair.nodes {
            assert!(
                node.completions.is_sorted_by(|a, b| a.wr_id < b.wr_id),
                "seed {seed}"
            );
        }
    }
}

#[test]
fn noise_on_every_pin_causes_no_panic() {
    fn noise<B: Bundle>(random: &mut Rng) -> Option<B> {
        random
            .bool()
            .then(|| B::from_values(|_| random.u128(..) >> random.u32(..128)))
    }
    for seed in 0..40 {
        let random = &mut Rng::with_seed(seed);
        let [
            Node {
                mut nic,
                inputs: idle_inputs,
                ..
            },
            _,
        ] = Pair::new(&Config::FPGA100, &[]).nodes;
        for _ in 0..20_000 {
            let beat = Beat {
                data: [random.u8(..); MAX_BEAT_BYTES],
                keep: random.u128(..),
                last: random.bool(),
            };
            let command = random.u32(..3) << 16 | random.u32(..34);
            let mut inputs = Inputs {
                tx_ready: random.bool(),
                port_up: random.u8(..),
                tx_credit: random.u8(..),
                rx: Some(RxBeat {
                    beat,
                    plane: random.u8(..),
                    bad: random.bool(),
                }),
                work: noise(random).map(|work| Work {
                    qpn: rig::QPN + random.u32(..3),
                    lkey: KEY,
                    ..work
                }),
                read_data: random.bool().then_some(ReadBeat {
                    beat,
                    error: random.u8(..) == 0,
                }),
                write_response: noise(random),
                aw: noise(random),
                w: noise(random),
                ar: noise(random),
                ..idle_inputs.clone()
            };
            if random.bool() {
                inputs.aw = Some(RegisterAddress {
                    address: map::COMMAND.at,
                });
                inputs.w = Some(RegisterWrite {
                    data: command,
                    strobes: 0xF,
                });
            }
            let before = nic.outputs().tx;
            let after = nic.step(&inputs).tx;
            assert!(
                inputs.tx_ready || before.is_none() || after == before,
                "seed {seed}"
            );
        }
    }
}

#[test]
fn a_size_that_the_rtl_refuses_is_refused() {
    let mut config = Config::ASIC800;
    config.window = 1000;
    let error = Nic::new(&config).unwrap_err().to_string();
    assert_eq!(
        error,
        "window is 1000, and must be a power of two from 128 to 4096"
    );
}
