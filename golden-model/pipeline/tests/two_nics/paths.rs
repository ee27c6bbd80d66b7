//! Generated profiles, spares and reverse paths.

use std::collections::BTreeSet;

use mrc_model::Config;
use mrc_model::ports::{OKAY, SLVERR};
use mrc_registers::{CompletionStatus, EventKind, FieldSource, FieldTarget, Operation, map};
use mrc_wire::Opcode;

use crate::rig::{Fate, KEY, Pair, QPN};

/// The UDP source ports of 64 packets at PMTU 256. The rig gives EV e the port 0xC000 + e.
pub fn ports_of_writes(pair: &mut Pair) -> BTreeSet<u16> {
    let mut ports = BTreeSet::new();
    pair.post_copy(0, 64 * 256, KEY);
    pair.run(2000, |frame| {
        if frame.headers.bth.opcode.is_write() {
            ports.insert(frame.headers.udp.sport);
        }
        Fate::Deliver
    });
    ports
}

#[test]
fn an_automatic_profile_takes_a_step_and_a_port_for_each_ev() {
    let mut pair = Pair::new(&Config::FPGA100, &[(map::QP_PMTU, 1)]);
    pair.nodes[0].write(map::EV_UDP_PORT, 5);
    let (response, cycles) = pair.nodes[0].try_write(map::COMMAND, Operation::ProfileAuto as u32);
    // The prober takes a step of its own in each tick.
    assert!(response == OKAY && (64 * 4..64 * 6).contains(&cycles));
    let ports = (0..32).map(|ev: u32| (0xC000 + (5 + 10105 * ev) % (1 << 14)) as u16);
    assert_eq!(ports_of_writes(&mut pair), ports.collect());
}

#[test]
fn a_generated_field_takes_each_value_of_its_range_and_leaves_the_other_bits() {
    for &(source, _) in <FieldSource as mrc_registers::Code>::NAMES {
        let mut pair = Pair::new(&Config::FPGA100, &[(map::QP_PMTU, 1)]);
        let node = &mut pair.nodes[0];
        for (register, value) in [
            (map::EV_UDP_PORT, 0xFFFF),
            (map::FIELD_TARGET, FieldTarget::Entropy as u32),
            (map::FIELD_SOURCE, source.into()),
            (map::FIELD_SHIFT, 20),
            (map::FIELD_WIDTH, 4),
            (map::FIELD_MIN, 2),
            (map::FIELD_MAX, 16),
        ] {
            node.write(register, value);
        }
        node.command(Operation::ProfileFill);
        let too_wide = node.try_write(map::COMMAND, Operation::ProfileField as u32);
        assert_eq!(too_wide.0, SLVERR);
        node.write(map::FIELD_MAX, 4);
        node.command(Operation::ProfileField);
        assert_eq!(ports_of_writes(&mut pair), [0xFF2F, 0xFF3F, 0xFF4F].into());
    }
}

#[test]
fn a_spare_steps_in_for_an_ev_that_is_out_of_use() {
    let mut pair = Pair::new(
        &Config::FPGA100,
        &[(map::QP_PMTU, 1), (map::QP_ACTIVE_ROWS, 1)],
    );
    assert_eq!(ports_of_writes(&mut pair), (0xC000..0xC004).collect());
    pair.nodes[0].write(map::EV_INDEX, 0);
    pair.nodes[0].command(Operation::EvDeny);
    assert_eq!(ports_of_writes(&mut pair), (0xC001..0xC005).collect());
}

#[test]
fn a_qp_that_only_receives_probes_for_a_way_around_a_dead_plane() {
    let late_acks_lost = |probe_period| {
        let operands = [(map::QP_SCOUT_PERIOD, probe_period), (map::QP_TIMEOUT, 2)];
        let mut pair = Pair::new(&Config::FPGA100, &operands);
        let mut lost = 0;
        for message in 0..40 {
            pair.post_copy(0, 64, KEY);
            pair.run(400, |frame| {
                let is_ack = frame.headers.bth.opcode == Opcode::ACK;
                let is_probe = frame.headers.bth.opcode == Opcode::PROBE;
                let is_lost = (is_ack || is_probe) && frame.headers.udp.sport % 4 == 2;
                lost += u32::from(is_lost && is_ack && message >= 4);
                if is_lost { Fate::Drop } else { Fate::Deliver }
            });
        }
        lost
    };
    assert!(late_acks_lost(0) > 0);
    assert_eq!(late_acks_lost(10), 0);
}

#[test]
fn bad_evs_that_the_profile_no_longer_has_do_not_count_against_the_floor() {
    let operands = [
        (map::QP_PMTU, 1),
        (map::QP_TIMEOUT, 2),
        (map::QP_MIN_ACTIVE, 14),
    ];
    let mut pair = Pair::new(&Config::FPGA100, &operands);
    let demoted_after_losing = |pair: &mut Pair, evs: std::ops::Range<u16>| {
        pair.post_copy(0, 64 * 256, KEY);
        pair.run(10_000, |frame| {
            let is_reply = matches!(frame.headers.bth.opcode, Opcode::SACK | Opcode::ACK);
            match !is_reply && evs.contains(&(frame.headers.udp.sport - 0xC000)) {
                true => Fate::Drop,
                false => Fate::Deliver,
            }
        });
        pair.nodes[0].read(map::SCORE_DEMOTED)
    };
    assert_eq!(demoted_after_losing(&mut pair, 28..32), 4);
    pair.nodes[0].write(map::PROFILE_EVS, 16);
    pair.nodes[0].command(Operation::ProfileSet);
    assert_eq!(demoted_after_losing(&mut pair, 0..3), 4 + 2);
}

#[test]
fn a_peer_without_dynamic_mpr_raises_one_event_and_the_qp_goes_on() {
    let mut pair = Pair::new(&Config::FPGA100, &[(map::QP_PMTU, 1)]);
    pair.nodes[0].write(map::QP_DYNAMIC_MPR, 1);
    pair.nodes[0].open();
    ports_of_writes(&mut pair);
    let node = &pair.nodes[0];
    let events = Vec::from_iter(node.events.iter().map(|event| (event.kind, event.qpn)));
    assert_eq!(events, [(EventKind::PeerMprZero as u8, QPN)]);
    assert_eq!(node.completions[0].status, CompletionStatus::Success as u8);
}
