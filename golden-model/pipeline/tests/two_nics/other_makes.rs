//! The choices in which makes of NIC differ.

use mrc_model::Config;
use mrc_registers::{Operation, QpEntropyOrder, QpPortNumbering, Register, map};
use mrc_wire::{EntropyOrder, Headers, Opcode, Transport};

use crate::rig::{Fate, KEY, Pair};

fn pair(registers: &[(Register, u32)]) -> Pair {
    Pair::new(&Config::FPGA100, registers)
}

fn frames(pair: &mut Pair) -> Vec<Headers> {
    let mut frames = Vec::new();
    pair.run(1000, |frame| {
        frames.push(frame.headers);
        Fate::Deliver
    });
    frames
}

/// The one packet of a WriteIMM, and the SACK that it draws, if any.
fn write_and_sack(registers: &[(Register, u32)]) -> (Headers, Option<Headers>) {
    let mut pair = pair(registers);
    pair.post_copy(0, 64, KEY);
    let frames = frames(&mut pair);
    let sack = frames.iter().find(|it| it.bth.opcode == Opcode::SACK);
    (frames[0], sack.copied())
}

#[test]
fn both_ports_of_the_specification_are_heard_besides_the_nics_own() {
    for (port, sent, is_heard) in [
        (0, 9000, true),
        (4791, 4791, true),
        (4971, 4971, true),
        (4972, 4972, false),
    ] {
        let (write, sack) = write_and_sack(&[(map::UDP_PORT, 9000), (map::QP_UDP_PORT, port)]);
        assert_eq!((write.udp.dport, sack.is_some()), (sent, is_heard));
    }
}

#[test]
fn control_frames_have_the_qps_pkey_unless_another_is_set() {
    for (registers, pkey) in [
        (&[(map::QP_PKEY, 0x8123)][..], 0x8123),
        (&[(map::CONTROL_PKEY, 0)], 0),
        (&[(map::CONTROL_PKEY, 5), (map::QP_CONTROL_PKEY, 6)], 6),
    ] {
        assert_eq!(write_and_sack(registers).1.unwrap().bth.pkey, pkey);
    }
}

#[test]
fn the_first_rqmsn_is_1() {
    let (headers, _) = write_and_sack(&[]);
    assert!(matches!(headers.transport, Transport::Write(write) if write.meth.rqmsn == 1));
}

#[test]
fn a_qps_entropy_order_overrides_the_nics() {
    for (nic_swaps, own, order) in [
        (0, QpEntropyOrder::AsNic, EntropyOrder::PortHigh),
        (1, QpEntropyOrder::AsNic, EntropyOrder::PortLow),
        (1, QpEntropyOrder::PortHigh, EntropyOrder::PortHigh),
        (0, QpEntropyOrder::PortLow, EntropyOrder::PortLow),
    ] {
        let (write, sack) = write_and_sack(&[
            (map::ENTROPY_SWAP, nic_swaps),
            (map::QP_ENTROPY_ORDER, own as u32),
        ]);
        let Transport::Sack(seth, _) = sack.unwrap().transport else {
            panic!("the SACK has no SETH");
        };
        assert_eq!(seth.entropy, write.entropy(order));
    }
}

#[test]
fn a_qps_port_numbering_overrides_the_nics() {
    for (nic_from_zero, own, mask) in [
        (1, QpPortNumbering::FromOne, 0b11010),
        (0, QpPortNumbering::FromZero, 0b1101),
    ] {
        let mut pair = pair(&[
            (map::PORT_STATUS_PERIOD, 50),
            (map::PORTS_FROM_ZERO, nic_from_zero),
            (map::QP_PORT_NUMBERING, own as u32),
        ]);
        pair.nodes[1].write(map::DENIED_PORTS, 0b0010);
        pair.nodes[1].command(Operation::PortDeny);
        pair.run(5000, |_| Fate::Deliver);
        assert_eq!(pair.nodes[0].events.last().unwrap().data, mask);
    }
}

#[test]
fn a_write_that_is_cut_short_under_another_dscp_is_dropped_in_silence() {
    let mut pair = pair(&[]);
    pair.post_copy(0, 64, KEY);
    let mut opcodes = Vec::new();
    pair.run(1000, |frame| {
        opcodes.push(frame.headers.bth.opcode);
        match opcodes.len() {
            1 => Fate::Cut,
            _ => Fate::Deliver,
        }
    });
    assert_eq!(opcodes, [Opcode::WRITE_ONLY_IMM]);
    assert_eq!(pair.nodes[1].read(map::RX_BAD_ICRC), 1);
}

#[test]
fn a_stranger_is_answered_at_the_port_and_with_the_pkey_that_it_used() {
    let mut pair = pair(&[
        (map::QP_UDP_PORT, 4971),
        (map::QP_PKEY, 0x8123),
        (map::MAC, 0xA),
    ]);
    pair.nodes[1].command(Operation::QpReset);
    pair.nodes[0].command(Operation::EvProbe);
    let Headers { eth, udp, bth, .. } = frames(&mut pair)[1];
    assert_eq!(bth.opcode, Opcode::ENDPOINT_RESPONSE);
    assert_eq!((eth.dst.get(), udp.dport, bth.pkey), (0xA, 4971, 0x8123));
}

#[test]
fn a_plane_sends_with_its_own_macs_or_else_the_nics_and_the_peers() {
    let mut pair = pair(&[
        (map::QP_PMTU, 1),
        (map::MAC, 0xA),
        (map::QP_PEER_MAC, 0xB),
        (map::PORT_MAC, 0xC),
        (map::PORT_NEXT_HOP, 0xD),
    ]);
    pair.nodes[0].write(map::COMMAND, 2 << 16 | Operation::PortSet as u32);
    pair.post_copy(0, 4 * 256, KEY);
    let mut frames = frames(&mut pair);
    frames.retain(|it| it.bth.opcode.is_write());
    frames.sort_by_key(|it| it.udp.sport % 4);
    let macs = Vec::from_iter(frames.iter().map(|it| (it.eth.src.get(), it.eth.dst.get())));
    assert_eq!(macs, [(0xA, 0xB), (0xA, 0xB), (0xC, 0xD), (0xA, 0xB)]);
}
