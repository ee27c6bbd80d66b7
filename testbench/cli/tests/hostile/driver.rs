//! Random commands, register accesses and work requests.

use std::collections::BTreeSet;

use fastrand::Rng;
use mrc_host::{Ev, Region};
use mrc_model::Engine;
use mrc_model::ports::{Event, Work};
use mrc_registers::{Code, EventKind, Kind, Operation, Register, WorkOpcode, map};

use crate::frames::{NIC_IPV4, NIC_IPV6, PEER_IPV4, PEER_IPV6};
use crate::peer::{Link, PEER_QPN_BASE, Peer};
use crate::rig::{Mood, Nic, happens, pick};

pub const SLOTS: usize = 4;
pub const QPN_BASE: u32 = map::QPN_BASE.reset;
pub const REGION: Region = Region {
    key: 0x1234,
    base: 1 << 32,
    length: 1 << 20,
    remote_write: true,
};

/// Operands, with values that keep a QP busy within a few thousand cycles.
const LIVELY: &[(Register, &[u32])] = &[
    (map::QP_PROFILE, &[0, 1]),
    (map::QP_SPRAY_MODE, &[0, 0, 1, 2]),
    (map::QP_MIN_ACTIVE, &[0, 2, 16]),
    (map::QP_PROBE_PERIOD, &[1, 10, 60]),
    (map::QP_EV_EVENTS, &[0, 1]),
    (map::QP_ACTIVE_ROWS, &[0, 0, 1, 2]),
    (map::QP_SCOUT_PERIOD, &[0, 3, 20]),
    (map::QP_TIMESTAMPS, &[0, 1]),
    (map::QP_DYNAMIC_MPR, &[0, 1]),
    (map::QP_PEER_TRIM_NACK, &[0, 1]),
    (map::QP_MPR_DEST, &[1, 2, 4]),
    (map::QP_MAX_WIMM_DEST, &[2, 32, 32]),
    (map::QP_SACK_THRESHOLD, &[0, 4096, 16384]),
    (map::QP_TRIM_NACK, &[0, 1, 1]),
    (map::QP_SERVICE_TIME, &[0, 1]),
    (map::QP_PENALTY, &[0, 0, 5, 127]),
    (map::QP_AUTO_PENALTY, &[0, 1]),
    (map::QP_RESTORE_CWND, &[0, 1]),
    (map::QP_BUSY, &[0, 0, 0, 0, 0, 0, 0, 0, 1, 2]),
    (map::QP_MPR, &[1, 2, 4]),
    (map::QP_MAX_WIMM, &[1, 4, 32]),
    (map::QP_TIMEOUT, &[0, 2, 3, 5]),
    (map::QP_LINEAR_RETRIES, &[0, 1, 7, 7]),
    (map::QP_EXPONENTIAL_RETRIES, &[0, 2, 25, 25]),
    (map::QP_FAST_LOSS_AGE, &[0, 4, 30]),
    (map::QP_FAST_LOSS_GAP, &[0, 2, 16]),
    (map::QP_CWND, &[0, 8000, 40_000, 1_200_000]),
    (map::QP_NSCC, &[0, 1, 1]),
    (map::QP_PEER_SERVICE_TIME, &[0, 1]),
    (map::CC_BASE_RTT, &[4, 20, 71]),
    (map::CC_TARGET, &[3, 12, 53]),
    (map::CC_AVERAGE_SHIFT, &[0, 2, 6]),
    (map::CC_FAST_DELAY, &[0, 2, 8]),
    (map::EV_INDEX, &[0, 1, 2, 3, 5, 9, 63]),
    (map::PROFILE_EVS, &[0, 1, 7, 16, 64]),
    (map::DENIED_PORTS, &[0, 0, 0, 2, 13]),
    (map::FIELD_TARGET, &[0, 1, 2]),
    (map::FIELD_SOURCE, &[0, 1, 2]),
    (map::FIELD_SHIFT, &[0, 13, 24, 64, 120]),
    (map::FIELD_WIDTH, &[3, 9, 16]),
    (map::FIELD_MIN, &[0, 2]),
    (map::FIELD_MAX, &[2, 6, 300, 65535]),
];

pub struct Driver {
    /// Slots that have failed, or been meddled with.
    stale: BTreeSet<u16>,
    random: Rng,
}

impl Driver {
    pub fn new(random: Rng) -> Self {
        Self {
            stale: BTreeSet::new(),
            random,
        }
    }

    pub fn start(&mut self, nic: &mut Nic, peer: &mut Peer) {
        let random = &mut self.random;
        nic.set(map::CYCLES_PER_TICK, pick(random, &[1, 8, 16, 16, 32, 128]));
        nic.set(map::PLANE_CREDITS, pick(random, &[1, 4, 4, 255]));
        nic.set(map::PORT_STATUS_PERIOD, pick(random, &[0, 5, 50]));
        nic.set(map::IPV4, NIC_IPV4.to_bits().into());
        nic.set(map::IPV6, NIC_IPV6.to_bits());
        for flag in [
            map::NACK_BEYOND_WINDOW,
            map::PORTS_FROM_ZERO,
            map::ENDPOINT_SERVICE_TIME,
        ] {
            nic.set(flag, random.bool().into());
        }
        peer.swaps_entropy = random.bool();
        nic.set(map::ENTROPY_SWAP, peer.swaps_entropy.into());
        nic.set(map::ENABLE, 1);

        // Any later command may use any profile, and its EVs must have been written by then.
        for profile in 0..nic.engine().config().profiles as u8 {
            let base = Ev {
                usid: random.u128(..),
                segment: random.u128(..),
                ..Ev::default()
            };
            nic.set_automatic_profile(profile, pick(random, &[3, 16, 64]), &base);
        }
        let end = REGION.base + REGION.length;
        nic.memory_mut().fail_reads(end - 2000..end - 1999);
        nic.memory_mut().fail_writes(end - 1000..end - 999);
        (0..SLOTS as u16).for_each(|slot| self.connect(nic, peer, slot));
    }

    pub fn hear(&mut self, event: &Event) {
        if event.kind < EventKind::EvBad as u8 {
            self.stale.insert(event.qpn.wrapping_sub(QPN_BASE) as u16);
        }
    }

    pub fn step(&mut self, nic: &mut Nic, peer: &mut Peer, mood: &Mood) {
        if happens(&mut self.random, mood.post) {
            nic.post(self.work(mood));
        }
        if !nic.is_settled() {
            return;
        }
        if happens(&mut self.random, mood.command) {
            self.meddle(nic);
        } else if happens(&mut self.random, 0.01)
            && let Some(slot) = self
                .stale
                .pop_first()
                .filter(|&slot| usize::from(slot) < SLOTS)
        {
            self.connect(nic, peer, slot);
        }
    }

    /// The QP may fail on the way, so no command's answer counts.
    fn connect(&mut self, nic: &mut Nic, peer: &mut Peer, slot: u16) {
        command(nic, Operation::QpReset as u8, slot);
        nic.register_region(&REGION);
        let random = &mut self.random;
        let has_wild_nscc = random.u8(..4) == 0;
        for register in operands() {
            let lively = LIVELY.iter().find(|(it, _)| *it == register);
            let is_free = ["SEED", "MSN", "MAC", "TEMPLATE"]
                .iter()
                .any(|it| register.name.ends_with(it));
            let value = match lively {
                _ if is_free || (has_wild_nscc && register.name.starts_with("CC_")) => {
                    wild(random, register)
                }
                Some((_, values)) => pick(random, values).into(),
                None => register.reset.into(),
            };
            if register.name.starts_with("QP_") || register.name.starts_with("CC_") {
                nic.set(register, value);
            }
        }
        let link = Link::new(random);
        nic.set(map::QP_PEER_QPN, (PEER_QPN_BASE + u32::from(slot)).into());
        let ipv4 = PEER_IPV4.to_bits().into();
        nic.set(
            map::QP_PEER_IP,
            if link.envelope == 0 {
                ipv4
            } else {
                PEER_IPV6.to_bits()
            },
        );
        nic.set(map::QP_ENVELOPE, link.envelope.into());
        nic.set(map::QP_PMTU, (link.pmtu.ilog2() - 7).into());
        nic.set(map::QP_RQ_PSN, link.next.get().into());
        nic.set(map::QP_SQ_PSN, (link.cack + 1).get().into());
        peer.links.insert(slot.into(), link);
        for operation in [Operation::QpInit, Operation::QpRtr, Operation::QpRts] {
            command(nic, operation as u8, slot);
        }
    }

    fn meddle(&mut self, nic: &mut Nic) {
        let random = &mut self.random;
        match random.u8(..10) {
            0 => nic.peek(random.u16(..0x1000)),
            1 => nic.peek(pick(random, map::ALL).at),
            2 => {
                let (any, mapped) = (random.u16(..0x1000), pick(random, map::ALL).at);
                let (data, strobes) = (random.u32(..) >> random.u32(..32), random.u8(..16));
                nic.poke(
                    pick(random, &[any, mapped]),
                    data,
                    pick(random, &[15, 15, strobes]),
                );
            }
            3 => {
                let register = pick(random, &Vec::from_iter(operands()));
                nic.set(register, wild(random, register));
            }
            _ => {
                for _ in 0..12 {
                    let (register, values) = pick(random, LIVELY);
                    nic.set(register, pick(random, values).into());
                }
                let (any, probe) = (pick(random, Operation::NAMES).0, Operation::EvProbe as u8);
                let operation = pick(random, &[any, any, any, probe, Operation::QpUpdate as u8]);
                let bound = pick(random, &[1, 2, SLOTS as u16 + 2]);
                let index = random.u16(..bound);
                command(nic, operation, index);
                nic.peek(
                    pick(
                        random,
                        &[
                            map::QP_STATE,
                            map::EV_STATE,
                            map::EV_SCORE,
                            map::COMMAND_STATUS,
                        ],
                    )
                    .at,
                );
                if operation <= Operation::QpError as u8 {
                    self.stale.insert(index);
                }
            }
        }
    }

    fn work(&mut self, mood: &Mood) -> Work {
        let random = &mut self.random;
        let longest = pick(random, &[0, 300, 300, 5000, 20_000]);
        let opcodes = [WorkOpcode::Write, WorkOpcode::WriteImm, WorkOpcode::Receive];
        let mut work = Work {
            opcode: pick(random, &opcodes) as u8,
            qpn: QPN_BASE + random.u32(..SLOTS as u32),
            wr_id: random.u64(..),
            signalled: random.bool(),
            solicited: random.bool(),
            local_address: REGION.base + random.u64(..REGION.length - 20_000),
            lkey: REGION.key,
            length: random.u32(..=longest),
            remote_address: random.u64(..),
            rkey: random.u32(..),
            immediate: random.u32(..),
        };
        if happens(random, mood.mutation / 4.0) {
            match random.u8(..5) {
                0 => work.opcode = 3,
                1 => work.qpn ^= 1 << random.u32(..24),
                2 => work.lkey ^= 1 << random.u32(..32),
                3 => work.length = random.u32(..) >> random.u32(..16),
                _ => work.local_address = REGION.base + REGION.length - random.u64(..6000),
            }
        }
        work
    }
}

fn operands() -> impl Iterator<Item = Register> {
    map::ALL
        .iter()
        .copied()
        .filter(|it| it.kind == Kind::Operand)
}

/// Any value that the register holds, of any order of size.
fn wild(random: &mut Rng, register: Register) -> u128 {
    let most = u128::MAX >> (128 - register.bits);
    let (any, small) = (
        random.u128(..=most),
        random.u128(..=most) >> random.u8(..register.bits),
    );
    pick(random, &[0, most, any, small, small])
}

fn command(nic: &mut Nic, operation: u8, index: u16) {
    nic.poke(
        map::COMMAND.at,
        (u32::from(index) << 16) | u32::from(operation),
        15,
    );
}
