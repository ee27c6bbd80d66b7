//! The driver of the hostile QPs: random commands, register accesses and work requests.

use std::collections::BTreeSet;

use fastrand::Rng;
use mrc_host::{Ev, Host, Region};
use mrc_model::Engine;
use mrc_model::ports::{Event, Work};
use mrc_registers::{Code, EventKind, Operation, WorkOpcode, map};

use super::allowed::{AllowedResources, DOMAIN, EMPTY_DOMAIN, PEER_IPV4, PEER_IPV6, PEER_QPN_BASE};
use super::link::Link;
use super::operands::{self, TYPICAL_VALUES, any_value, operands};
use super::paths;
use super::peer::Peer;
use super::rates::{PhaseRates, happens, pick};
use super::work_tracker::{FORBIDDEN_RKEY, WorkTracker};
use crate::plan::regions::is_flow_key;

const ALL_STROBES: u8 = 0xf;
const MAX_WRITE_BYTES: u32 = 20_000;
/// The chance, in each cycle, that a QP that has failed is connected again.
const RECONNECT_CHANCE: f64 = 0.01;
/// The chance that connecting a QP stops short of RTS.
const PARTIAL_CONNECT_CHANCE: f64 = 0.15;

pub struct Driver {
    allowed: AllowedResources,
    pub tracker: WorkTracker,
    /// Slots to connect again: they have failed, or had a random command.
    stale: BTreeSet<u16>,
    /// Slots in which the driver may have made a QP.
    made: BTreeSet<u16>,
    /// A reset may still be on its way to the NIC.
    is_resetting: bool,
    has_denied_ports: bool,
    /// Keys that may have taken the index of the driver's own region.
    colliding_keys: Vec<u32>,
    pub commands: u64,
    random: Rng,
}

impl Driver {
    pub fn new(allowed: &AllowedResources, random: Rng) -> Self {
        Self {
            allowed: allowed.clone(),
            tracker: WorkTracker::default(),
            stale: BTreeSet::new(),
            made: BTreeSet::new(),
            is_resetting: false,
            has_denied_ports: false,
            colliding_keys: Vec::new(),
            commands: 0,
            random,
        }
    }

    pub fn start<E: Engine>(&mut self, host: &mut Host<E>, peer: &mut Peer) {
        let (random, allowed) = (&mut self.random, &self.allowed);
        for profile in BTreeSet::from(allowed.profiles) {
            let base = Ev {
                usid: random.u128(..),
                segment: random.u128(..),
                ..Ev::default()
            };
            let max = allowed.config.evs as u16;
            host.set_automatic_profile(profile, pick(random, &[3, 16, max]).min(max), &base);
        }
        let end = allowed.region.base + allowed.region.length;
        host.memory_mut().fail_reads(end - 2000..end - 1999);
        host.memory_mut().fail_writes(end - 1000..end - 999);
        for slot in allowed.slots.clone() {
            self.connect(host, peer, slot);
        }
    }

    pub fn receive(&mut self, event: &Event) {
        if event.kind < EventKind::EvBad as u8 {
            self.stale.extend(self.allowed.slot(event.qpn));
        }
    }

    pub fn step<E: Engine>(&mut self, host: &mut Host<E>, peer: &mut Peer, rates: &PhaseRates) {
        self.is_resetting &= !host.is_settled();
        if happens(&mut self.random, rates.posts) {
            let work = self.work(rates);
            host.post(self.tracker.post(work, self.is_resetting));
        }
        if !host.is_settled() {
            return;
        }
        if happens(&mut self.random, rates.commands) {
            self.random_access(host);
        } else if happens(&mut self.random, rates.profiles) {
            self.change_a_profile(host);
        } else if !self.stale.is_empty()
            && happens(&mut self.random, RECONNECT_CHANCE)
            && let Some(slot) = self.stale.pop_first()
            && self.allowed.slots.contains(&slot)
        {
            self.connect(host, peer, slot);
        }
    }

    /// Moves the hostile QPs to ERROR, so that all their work must end, and gives the ports back.
    pub fn fail_all_qps<E: Engine>(&mut self, host: &mut Host<E>) {
        for slot in self.made.clone() {
            self.command(host, Operation::QpError as u32, slot);
        }
        if self.has_denied_ports {
            host.deny_ports(0);
        }
    }

    /// Resets a slot and connects it. The QP may fail on the way, so no command's answer counts.
    fn connect<E: Engine>(&mut self, host: &mut Host<E>, peer: &mut Peer, slot: u16) {
        self.command(host, Operation::QpReset as u32, slot);
        (self.colliding_keys.drain(..)).for_each(|key| host.deregister_region(key));
        host.register_region(&self.allowed.region);
        let (random, config) = (&mut self.random, self.allowed.config);
        let (link, has_random_nscc) = (Link::new(random), random.u8(..4) == 0);
        let peer_ip = match link.envelope {
            0 => PEER_IPV4.to_bits().into(),
            _ => PEER_IPV6.to_bits(),
        };
        for register in operands().filter(|it| it.at < map::PROFILE_EVS.at) {
            let drawn = operands::for_a_qp(random, register, has_random_nscc);
            let value = match register {
                map::QP_PROFILE => pick(random, &self.allowed.profiles).into(),
                map::QP_DOMAIN => DOMAIN.into(),
                map::QP_PEER_QPN => (PEER_QPN_BASE + u32::from(slot)).into(),
                map::QP_PEER_IP => peer_ip,
                map::QP_USID_TEMPLATE | map::QP_SEGMENT_TEMPLATE => operands::template(random),
                map::QP_ENVELOPE => link.envelope.into(),
                map::QP_PMTU => (link.pmtu.ilog2() - 7).into(),
                map::QP_RQ_PSN => link.next.get().into(),
                map::QP_SQ_PSN => (link.cack + 1).get().into(),
                map::QP_MPR | map::QP_MPR_DEST => drawn.min(config.window as u128 / 128),
                map::QP_MAX_WIMM_DEST => drawn.min(config.immediates as u128),
                _ => drawn,
            };
            host.set(register, value);
        }
        peer.links.insert(slot, link);
        let mut steps = &[Operation::QpInit, Operation::QpRtr, Operation::QpRts][..];
        if happens(random, PARTIAL_CONNECT_CHANCE) {
            steps = &steps[..random.usize(..steps.len())];
            self.stale.insert(slot);
        }
        for &operation in steps {
            host.poke(map::COMMAND.at, word(operation as u32, slot), ALL_STROBES);
        }
    }

    fn random_access<E: Engine>(&mut self, host: &mut Host<E>) {
        let random = &mut self.random;
        match random.u8(..10) {
            0 => host.peek(random.u16(..0x1000)),
            1 => host.peek(pick(random, map::ALL).at),
            2 => {
                let (any, mapped) = (random.u16(..0x1000), pick(random, map::ALL).at);
                let (data, strobes) = (random.u32(..) >> random.u32(..32), random.u8(..16));
                let strobes = pick(random, &[ALL_STROBES, ALL_STROBES, strobes]);
                match pick(random, &[any, mapped, mapped, map::COMMAND.at]) {
                    address if address == map::COMMAND.at && strobes == ALL_STROBES => {
                        self.command(host, data & 0xffff, (data >> 16) as u16);
                    }
                    address => host.poke(address, data, strobes),
                }
            }
            3 => {
                let register = pick(random, &Vec::from_iter(operands()));
                host.set(register, any_value(random, register));
            }
            4 => {
                let operation = pick(random, &[Operation::RegionSet, Operation::RegionClear]);
                self.command(host, operation as u32, 0);
            }
            _ => self.give_any_command(host),
        }
    }

    fn give_any_command<E: Engine>(&mut self, host: &mut Host<E>) {
        let (random, allowed) = (&mut self.random, &self.allowed);
        for _ in 0..12 {
            let (register, values) = pick(random, TYPICAL_VALUES);
            host.set(register, pick(random, values).into());
        }
        for register in [(); 2].map(|()| pick(random, &Vec::from_iter(operands()))) {
            if random.bool() {
                host.set(register, any_value(random, register));
            }
        }
        let (any, probe) = (pick(random, Operation::NAMES).0, Operation::EvProbe as u8);
        let operation = pick(random, &[any, any, any, probe, Operation::QpUpdate as u8]);
        let slot = random.u16(allowed.slots.start..allowed.slots.end + 2);
        let profile = pick(random, &allowed.profiles).into();
        let indices = [slot, profile, 0, random.u16(..)];
        let usual = match operation {
            _ if operation < Operation::ProfileSet as u8 => slot,
            _ if operation == probe || operation == Operation::EvQuery as u8 => slot,
            _ if operation < Operation::PortDeny as u8 => profile,
            _ if operation == Operation::PortSet as u8 => {
                random.u16(..=allowed.config.planes as u16)
            }
            _ => 0,
        };
        let unusual = pick(random, &indices);
        let index = pick(random, &[usual, usual, usual, unusual]);
        let answers = [
            map::QP_STATE,
            map::EV_STATE,
            map::EV_SCORE,
            map::COMMAND_STATUS,
        ];
        let answer = pick(random, &answers);
        self.command(host, operation.into(), index);
        host.peek(answer.at);
        if operation <= Operation::QpError as u8 {
            self.stale.insert(index);
        }
    }

    fn change_a_profile<E: Engine>(&mut self, host: &mut Host<E>) {
        for command in paths::change_and_look(&mut self.random, &self.allowed) {
            (command.operands.iter()).for_each(|&(register, value)| host.set(register, value));
            self.command(host, command.operation as u32, command.index);
            (command.answers.iter()).for_each(|answer| host.peek(answer.at));
        }
    }

    /// Gives a command, unless it would touch what is the flows'. The operands are shared with
    /// their driver, so those that could lead there are written first.
    fn command<E: Engine>(&mut self, host: &mut Host<E>, operation: u32, index: u16) {
        if !self.allowed.allows(operation as u8, index) {
            return;
        }
        match Operation::from_code(operation as u8) {
            Some(Operation::QpReset) => {
                self.tracker.reset(self.allowed.qpn(index));
                self.made.insert(index);
                self.is_resetting = true;
            }
            Some(Operation::QpInit) => host.set(map::QP_DOMAIN, DOMAIN.into()),
            Some(Operation::QpRtr) => {
                host.set(map::QP_PEER_IP, PEER_IPV6.to_bits());
                for template in [map::QP_USID_TEMPLATE, map::QP_SEGMENT_TEMPLATE] {
                    host.set(template, operands::template(&mut self.random));
                }
            }
            Some(Operation::RegionSet | Operation::RegionClear) => self.describe_a_region(host),
            Some(Operation::PortDeny) => self.has_denied_ports = true,
            _ => {}
        }
        self.commands += 1;
        host.poke(map::COMMAND.at, word(operation, index), ALL_STROBES);
    }

    /// Sets the region operands: the driver's own region, perhaps changed in one way, or another
    /// whose key may collide with it.
    fn describe_a_region<E: Engine>(&mut self, host: &mut Host<E>) {
        let (random, own) = (&mut self.random, self.allowed.region);
        let [source, destination] = self.allowed.targets;
        let colliding = pick(random, &[own, source, destination]).key ^ (1 << random.u32(16..32));
        let any = any_value(random, map::REGION_KEY) as u32;
        let region = match random.u8(..8) {
            0 => own,
            1 => Region {
                remote_write: false,
                ..own
            },
            2 => Region {
                domain: EMPTY_DOMAIN,
                ..own
            },
            3 => Region {
                base: own.base + own.length,
                ..own
            },
            4 => Region {
                length: own.length / 2,
                ..own
            },
            _ => Region {
                key: Some(pick(random, &[any, colliding]))
                    .filter(|&key| !is_flow_key(key))
                    .unwrap_or(own.key),
                base: any_value(random, map::REGION_BASE) as u64,
                length: any_value(random, map::REGION_LENGTH) as u64,
                remote_write: random.bool(),
                domain: DOMAIN,
            },
        };
        host.set(map::REGION_KEY, region.key.into());
        host.set(map::REGION_BASE, region.base.into());
        host.set(map::REGION_LENGTH, region.length.into());
        host.set(map::REGION_REMOTE_WRITE, region.remote_write.into());
        host.set(map::REGION_DOMAIN, region.domain.into());
        if self.allowed.collides_with_own(region.key) {
            self.colliding_keys.push(region.key);
        }
    }

    fn work(&mut self, rates: &PhaseRates) -> Work {
        let (random, allowed) = (&mut self.random, &self.allowed);
        let longest = pick(random, &[0, 300, 300, 5000, MAX_WRITE_BYTES]);
        let opcodes = [WorkOpcode::Write, WorkOpcode::WriteImm, WorkOpcode::Receive];
        let region = allowed.region;
        let mut work = Work {
            opcode: pick(random, &opcodes) as u8,
            qpn: allowed.qpn(random.u16(allowed.slots.clone())),
            wr_id: random.u64(..),
            signalled: random.bool(),
            solicited: random.bool(),
            local_address: region.base + random.u64(..region.length - u64::from(MAX_WRITE_BYTES)),
            lkey: region.key,
            length: random.u32(..=longest),
            remote_address: random.u64(..),
            rkey: random.u32(..FORBIDDEN_RKEY),
            immediate: random.u32(..),
        };
        if happens(random, rates.bad_posts) {
            let other_qpn = work.qpn ^ (1 << random.u32(..24));
            match random.u8(..6) {
                0 => work.opcode = 3,
                1 if !allowed.is_flow_qp(other_qpn) => work.qpn = other_qpn,
                2 => work.lkey ^= 1 << random.u32(..32),
                3 => work.length = random.u32(..) >> random.u32(..16),
                4 => {
                    let target = pick(random, &allowed.targets);
                    (work.lkey, work.local_address) = (target.key, target.base);
                    work.rkey = FORBIDDEN_RKEY;
                }
                _ => work.local_address = region.base + region.length - random.u64(..6000),
            }
        }
        work
    }
}

fn word(operation: u32, index: u16) -> u32 {
    (u32::from(index) << 16) | operation
}
