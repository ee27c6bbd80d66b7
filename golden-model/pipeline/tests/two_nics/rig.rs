//! Two NICs, each with a host, joined by a link that can lose and damage frames.

use std::collections::VecDeque;

use mrc_model::ports::*;
use mrc_model::{Config, Nic};
use mrc_registers::{Kind, Operation, Register, WorkOpcode, map};
use mrc_wire::{Dscp, Ecn, Eth, Frame, Header, Ipv6};

pub const MEMORY: usize = 1 << 18;
pub const KEY: u32 = 7;
pub const QPN: u32 = map::QPN_BASE.reset;
/// Close enough to the wrap that every test crosses it.
const FIRST_PSN: u32 = 0xFF_FFFD;

/// What the link does to a frame.
#[derive(Clone, Copy, PartialEq)]
pub enum Fate {
    Deliver,
    Drop,
    Trim,
    /// Cuts the frame as a trim does, and leaves its DSCP.
    Cut,
    /// Sets ECN to *congestion experienced*.
    Mark,
    /// Changes a byte of the headers, and mends the iCRC so that the NIC must cope.
    Damage(usize, u8),
}

pub struct Node {
    pub nic: Nic,
    pub memory: Vec<u8>,
    pub completions: Vec<Completion>,
    pub events: Vec<Event>,
    pub inputs: Inputs,
    width: usize,
    frame: Vec<u8>,
    rx: VecDeque<RxBeat>,
    reads: VecDeque<ReadBeat>,
    writes: VecDeque<usize>,
}

impl Node {
    fn new(config: &Config) -> Self {
        Self {
            nic: Nic::new(config).unwrap(),
            memory: vec![0; MEMORY],
            completions: Vec::with_capacity(1024),
            events: Vec::with_capacity(1024),
            inputs: Inputs {
                tx_ready: true,
                port_up: 0xFF,
                result_ready: true,
                completion_ready: true,
                event_ready: true,
                read_request_ready: true,
                write_request_ready: true,
                write_data_ready: true,
                b_ready: true,
                r_ready: true,
                ..Inputs::default()
            },
            width: config.beat_bytes,
            frame: Vec::with_capacity(8192),
            rx: VecDeque::with_capacity(4096),
            reads: VecDeque::with_capacity(4096),
            writes: VecDeque::with_capacity(16),
        }
    }

    /// Writes the first word of a register, and returns the response and the cycles that it took.
    pub fn try_write(&mut self, register: Register, data: u32) -> (u8, usize) {
        let aw = Some(RegisterAddress {
            address: register.at,
        });
        let w = Some(RegisterWrite { data, strobes: 0xF });
        self.nic.step(&Inputs {
            aw,
            w,
            ..self.inputs.clone()
        });
        let response =
            (2..2000).find_map(|cycles| Some((self.nic.step(&self.inputs).b?.response, cycles)));
        self.nic.step(&self.inputs);
        response.expect("a write is answered")
    }

    pub fn write(&mut self, register: Register, data: u32) {
        assert_eq!(
            self.try_write(register, data).0,
            OKAY,
            "{} = {data}",
            register.name
        );
    }

    pub fn read(&mut self, register: Register) -> u32 {
        let ar = Some(RegisterAddress {
            address: register.at,
        });
        self.nic.step(&Inputs {
            ar,
            ..self.inputs.clone()
        });
        let data = self.nic.step(&self.inputs).r.unwrap().data;
        self.nic.step(&self.inputs);
        data
    }

    pub fn command(&mut self, operation: Operation) {
        self.write(map::COMMAND, operation as u32);
    }

    fn connect(&mut self, address: u32, peer: u32, operands: &[(Register, u32)]) {
        self.write(map::IPV4, address);
        self.write(map::IPV6, address);
        self.write(map::CYCLES_PER_TICK, 16);
        let is_setting = |(register, _): &&(Register, u32)| register.kind == Kind::Setting;
        for &(register, value) in operands.iter().filter(is_setting) {
            self.write(register, value);
        }
        self.write(map::ENABLE, 1);
        self.write(map::PROFILE_EVS, 32);
        self.command(Operation::ProfileSet);
        for ev in 0..32 {
            self.write(map::EV_INDEX, ev);
            self.write(map::EV_UDP_PORT, 0xC000 + ev);
            self.command(Operation::EvSet);
        }
        let usual = [
            (map::REGION_KEY, KEY),
            (map::REGION_LENGTH, MEMORY as u32),
            (map::REGION_REMOTE_WRITE, 1),
            (map::QP_PEER_QPN, QPN),
            (map::QP_PEER_IP, peer),
            (map::QP_RQ_PSN, FIRST_PSN),
            (map::QP_SQ_PSN, FIRST_PSN),
            (map::QP_EV_EVENTS, 1),
        ];
        for &(register, value) in usual.iter().chain(operands).filter(|it| !is_setting(it)) {
            self.write(register, value);
        }
        self.command(Operation::RegionSet);
        self.open();
    }

    pub fn open(&mut self) {
        for operation in [
            Operation::QpReset,
            Operation::QpInit,
            Operation::QpRtr,
            Operation::QpRts,
        ] {
            self.command(operation);
        }
    }

    /// One cycle. Returns the plane of the frame that it finished sending, if any.
    fn step(&mut self, work: Option<Work>) -> Option<u8> {
        let outputs = self.nic.outputs();
        let mut inputs = Inputs {
            work,
            rx: self.rx.pop_front(),
            read_data: self.reads.pop_front(),
            ..self.inputs.clone()
        };
        self.completions.extend(outputs.completion);
        self.events.extend(outputs.event);
        if let Some(MemoryRequest { address, length }) = outputs.read_request {
            let bytes = &self.memory[address as usize..][..length.into()];
            self.reads
                .extend(beats(bytes, self.width).map(|beat| ReadBeat { beat, error: false }));
        }
        self.writes.extend(
            outputs
                .write_request
                .map(|request| request.address as usize),
        );
        if let Some(beat) = &outputs.write_data {
            self.memory[self.writes[0]..][..beat.bytes().len()].copy_from_slice(beat.bytes());
            self.writes[0] += self.width;
            if beat.last {
                self.writes.pop_front();
                inputs.write_response = Some(WriteResponse { error: false });
            }
        }
        let sent = outputs.tx.as_ref().and_then(|tx| {
            self.frame.extend_from_slice(tx.beat.bytes());
            tx.beat.last.then_some(tx.plane)
        });
        inputs.tx_credit = sent.map_or(0, |plane| 1 << plane);
        self.nic.step(&inputs);
        sent
    }
}

fn beats(bytes: &[u8], width: usize) -> impl Iterator<Item = Beat> {
    let count = bytes.len().div_ceil(width);
    bytes
        .chunks(width)
        .zip(1..)
        .map(move |(chunk, number)| Beat::new(chunk, number == count))
}

pub struct Pair {
    pub nodes: [Node; 2],
    work: [VecDeque<Work>; 2],
}

impl Pair {
    /// One QP at each end, in RTS. The first node's memory is random, and the second's is zero.
    pub fn new(config: &Config, operands: &[(Register, u32)]) -> Self {
        let mut nodes = [Node::new(config), Node::new(config)];
        nodes[0].connect(1, 2, operands);
        nodes[1].connect(2, 1, operands);
        fastrand::Rng::with_seed(1).fill(&mut nodes[0].memory);
        Self {
            nodes,
            work: std::array::from_fn(|_| VecDeque::with_capacity(64)),
        }
    }

    /// Has the first node copy `length` bytes to the same address in the second, with an immediate.
    pub fn post_copy(&mut self, address: u64, length: u32, rkey: u32) {
        let work = Work {
            qpn: QPN,
            wr_id: address,
            ..Work::default()
        };
        self.work[1].push_back(Work {
            opcode: WorkOpcode::Receive as u8,
            ..work
        });
        self.work[0].push_back(Work {
            opcode: WorkOpcode::WriteImm as u8,
            signalled: true,
            local_address: address,
            remote_address: address,
            lkey: KEY,
            rkey,
            length,
            immediate: !length,
            ..work
        });
    }

    pub fn run(&mut self, cycles: usize, mut link: impl FnMut(&Frame) -> Fate) {
        for (from, to) in std::iter::repeat_n([(0, 1), (1, 0)], cycles).flatten() {
            let [node, peer] = self.nodes.get_disjoint_mut([from, to]).unwrap();
            let work = node
                .nic
                .outputs()
                .work_ready
                .then(|| self.work[from].pop_front())
                .flatten();
            if let Some(plane) = node.step(work) {
                meet_fate(&mut node.frame, &mut link);
                peer.rx
                    .extend(beats(&node.frame, peer.width).map(|beat| RxBeat {
                        beat,
                        plane,
                        bad: false,
                    }));
                node.frame.clear();
            }
        }
    }
}

fn meet_fate(bytes: &mut Vec<u8>, link: impl FnOnce(&Frame) -> Fate) {
    let frame = Frame::parse(bytes).unwrap();
    let layout = frame.layout();
    let fate = link(&frame);
    layout.exhaust_segments(bytes);
    match fate {
        Fate::Deliver => {}
        Fate::Drop => bytes.clear(),
        Fate::Trim => {
            let header = &mut bytes[Eth::LEN..];
            let mut outer = Ipv6::read(header).unwrap();
            outer.set_dscp(Dscp::TRIMMED).write(header);
            bytes.truncate(layout.bth() + 20);
        }
        Fate::Cut => bytes.truncate(layout.bth() + 20),
        Fate::Mark => {
            let header = &mut bytes[Eth::LEN..];
            let mut outer = Ipv6::read(header).unwrap();
            outer.set_ecn(Ecn::Ce).write(header);
        }
        Fate::Damage(offset, bits) => {
            let at = (layout.bth() + offset) % bytes.len();
            bytes[at] ^= bits;
            layout.refresh_icrc(bytes);
        }
    }
}
