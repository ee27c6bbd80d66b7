//! EV probes and port status updates.

use mrc_model::Config;
use mrc_registers::{EventKind, Operation, map};
use mrc_wire::Opcode;

use crate::paths::ports_of_writes;
use crate::rig::{Fate, Pair, QPN};

fn probe(pair: &mut Pair, ev: u32) -> Vec<(Opcode, u16)> {
    pair.nodes[0].write(map::EV_INDEX, ev);
    pair.nodes[0].write(map::ENDPOINT_ID, 0x8001);
    pair.nodes[0].command(Operation::EvProbe);
    let mut frames = Vec::new();
    pair.run(300, |frame| {
        frames.push((frame.headers.bth.opcode, frame.headers.udp.sport));
        Fate::Deliver
    });
    frames
}

#[test]
fn an_ev_probe_is_answered_on_its_plane_with_or_without_a_qp() {
    for (has_qp, counter) in [
        (true, map::ENDPOINT_ANSWERED),
        (false, map::ENDPOINT_ANSWERED_DIRECTLY),
    ] {
        let mut pair = Pair::new(&Config::FPGA100, &[]);
        if !has_qp {
            pair.nodes[1].command(Operation::QpReset);
        }
        let frames = probe(&mut pair, 7);
        assert_eq!(frames[0], (Opcode::ENDPOINT_REQUEST, 0xC007));
        assert_eq!(pair.nodes[1].read(counter), 1);
        let [event] = pair.nodes[0].events[..] else {
            panic!("{:?}", pair.nodes[0].events);
        };
        assert_eq!(event.kind, EventKind::EndpointResponse as u8);
        assert_eq!((event.ev, event.data >> 16), (3, 0x8001));
        assert!((1..10).contains(&(event.data & 0xFFFF)));
    }
}

#[test]
fn a_probe_of_an_ev_that_does_not_exist_is_dropped() {
    let mut pair = Pair::new(&Config::FPGA100, &[]);
    assert_eq!(probe(&mut pair, 32), []);
    assert_eq!(pair.nodes[0].read(map::SPRAY_DROPPED), 1);
}

#[test]
fn a_peer_keeps_off_a_denied_port_for_as_long_as_it_hears_of_it() {
    for (from_zero, mask) in [(0, 0b11010), (1, 0b1101)] {
        let settings = [
            (map::PORT_STATUS_PERIOD, 50),
            (map::PORTS_FROM_ZERO, from_zero),
            (map::QP_PMTU, 1),
        ];
        let mut pair = Pair::new(&Config::FPGA100, &settings);
        let uses_plane_1 = |pair: &mut Pair| ports_of_writes(pair).iter().any(|port| port % 4 == 1);
        pair.nodes[1].write(map::DENIED_PORTS, 0b0010);
        pair.nodes[1].command(Operation::PortDeny);
        pair.run(5000, |_| Fate::Deliver);
        let event = pair.nodes[0].events[0];
        assert_eq!(
            (event.kind, event.qpn, event.data),
            (EventKind::PeerPorts as u8, QPN, mask)
        );
        assert!(!uses_plane_1(&mut pair));

        pair.nodes[1].write(map::DENIED_PORTS, 0);
        pair.nodes[1].command(Operation::PortDeny);
        pair.run(4 * 51 * 16, |_| Fate::Drop);
        assert!(uses_plane_1(&mut pair));
    }
}
