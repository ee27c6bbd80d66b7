//! One NIC whose two QPs are each other's peer, with the test as the network between them.

use std::net::Ipv4Addr;

use mrc_host::{Activity, Ev, Frame, Host, HostConfig, Qp, QpAttributes, Region};
use mrc_lockstep::{AnyEngine, EngineKind};
use mrc_model::Config;
use mrc_model::ports::Work;
use mrc_registers::{CompletionStatus, Envelope, Pmtu, WorkOpcode, map};
use mrc_wire::{
    Bth, Eth, Field, Headers, Ip, Ipv4, Meth, Opcode, Psn, Qpn, ROCE_PORT, Reth, Transport, Udp,
    Value, WriteHeaders,
};

pub const CONFIGS: [Config; 2] = [Config::ASIC800, Config::FPGA100];

const ADDRESS: Ipv4Addr = Ipv4Addr::new(192, 0, 2, 1);
const KEY: u32 = 0x0123_4501;
const SOURCE: u64 = 0x1_0001;
const TARGET: u64 = 0x20_0003;
const MAX_CYCLES_PER_WRITE: u64 = 20_000;

pub struct Rig {
    pub nic: Host<AnyEngine>,
    pub sender: Qp,
    pub receiver: Qp,
    /// Where the next write goes, so that none finds its bytes there already.
    target: u64,
}

impl Rig {
    /// A NIC whose clock ticks in every cycle. No timer fires unless a write has stalled.
    pub fn new(config: Config, adjust: impl Fn(&mut QpAttributes)) -> Self {
        let kind = match cfg!(feature = "rtl") {
            true => EngineKind::Lockstep,
            false => EngineKind::Model,
        };
        let engine = AnyEngine::new(kind, &config, 1).unwrap();
        let mut nic = Host::new(engine, &HostConfig::default(), 1);
        nic.set(map::CYCLES_PER_TICK, 1);
        nic.set(map::IPV4, ADDRESS.to_bits().into());
        nic.set(map::IPV6, ADDRESS.to_bits().into());
        nic.set(map::ENABLE, 1);
        nic.set_automatic_profile(0, 2, &Ev::default());
        nic.register_region(&Region {
            key: KEY,
            base: 0,
            length: 1 << 32,
            remote_write: true,
            domain: 0,
        });

        let (sender, receiver) = (nic.create_qp(), nic.create_qp());
        for (qp, peer) in [(sender, receiver), (receiver, sender)] {
            let mut attributes = QpAttributes::default();
            attributes.rtr.peer_qpn = peer.qpn;
            attributes.rtr.peer_ip = ADDRESS.to_bits().into();
            attributes.rtr.envelope = Envelope::Ipv4;
            attributes.rtr.pmtu = Pmtu::Bytes512;
            attributes.rts.timeout = 14;
            attributes.rts.fast_loss_age = 0;
            adjust(&mut attributes);
            nic.connect(qp, &attributes);
        }
        nic.settle().unwrap();
        Self {
            nic,
            sender,
            receiver,
            target: TARGET,
        }
    }

    /// Runs one cycle. The NIC receives what `network` makes of each frame that it sends.
    /// Returns how many writes completed.
    pub fn step(&mut self, network: &mut impl FnMut(Vec<u8>) -> Vec<Vec<u8>>) -> usize {
        self.nic.step().unwrap();
        let mut completions = 0;
        while let Some(seen) = self.nic.poll() {
            match seen.activity {
                Activity::Sent(frame) => {
                    self.nic.return_credits(1 << frame.plane);
                    network(frame.bytes)
                        .into_iter()
                        .for_each(|bytes| self.deliver(bytes));
                }
                Activity::Completion(completion) => {
                    assert_eq!(completion.status, CompletionStatus::Success as u8);
                    completions += 1;
                }
                Activity::Event(event) => panic!("nothing explains {event:?}"),
                _ => {}
            }
        }
        completions
    }

    /// Runs with no network until all frames are in and answered, and returns the answers.
    pub fn drain(&mut self) -> Vec<Vec<u8>> {
        let mut sent = Vec::new();
        let mut quiet = 0;
        while quiet < 500 {
            self.step(&mut |bytes| {
                sent.push(bytes);
                Vec::new()
            });
            quiet = if self.nic.frames_waiting() == 0 {
                quiet + 1
            } else {
                0
            };
        }
        sent
    }

    pub fn deliver(&mut self, bytes: Vec<u8>) {
        self.nic.deliver(Frame {
            plane: 0,
            bad: false,
            bytes,
        });
    }

    /// Posts a write, runs until it completes, and checks that its bytes arrived.
    pub fn write(&mut self, length: u32, mut network: impl FnMut(Vec<u8>) -> Vec<Vec<u8>>) {
        self.nic.post(Work {
            opcode: WorkOpcode::Write as u8,
            qpn: self.sender.qpn,
            signalled: true,
            local_address: SOURCE,
            lkey: KEY,
            length,
            remote_address: self.target,
            rkey: KEY,
            ..Work::default()
        });
        let completed = (0..MAX_CYCLES_PER_WRITE).any(|_| self.step(&mut network) > 0);
        assert!(completed, "a write of {length} bytes stalled");
        assert_eq!(
            self.memory(self.target, length),
            self.memory(SOURCE, length)
        );
        self.target += u64::from(length);
    }

    /// The headers of a write to the receiver, which `placed` then looks for.
    pub fn write_only(&self, psn: u32, length: u32) -> Headers {
        let mut bth = Bth::new(
            Opcode::WRITE_ONLY,
            Qpn::new(self.receiver.qpn),
            Psn::new(psn),
        );
        bth.pkey = 0xFFFF;
        Headers {
            eth: Eth::default(),
            srv6: None,
            ip: Ip::V4(Ipv4::new(ADDRESS, ADDRESS)),
            udp: Udp::new(0xC000, ROCE_PORT),
            bth,
            transport: Transport::Write(WriteHeaders {
                meth: Meth::default(),
                tseth: None,
                reth: Reth {
                    va: self.target,
                    rkey: KEY,
                    dmalen: length,
                },
                immdt: None,
            }),
        }
    }

    pub fn placed(&self, length: u32) -> Vec<u8> {
        self.memory(self.target, length)
    }

    pub fn counters<const N: usize>(&mut self, names: [&str; N]) -> [u32; N] {
        let all = self.nic.counters().unwrap();
        names.map(|name| all.iter().find(|counter| counter.0 == name).expect(name).1)
    }

    fn memory(&self, address: u64, length: u32) -> Vec<u8> {
        let mut bytes = vec![0; length as usize];
        self.nic.memory().read(address, &mut bytes);
        bytes
    }
}

pub fn field(bytes: &[u8], name: &str) -> Option<u64> {
    let value = mrc_wire::Frame::parse(bytes).unwrap().get(name)?;
    Some(value.as_integer()? as u64)
}

/// A copy of a frame with one field changed, and correct checksums.
pub fn with_field(bytes: &[u8], name: &str, value: u64) -> Vec<u8> {
    let layout = mrc_wire::Frame::parse(bytes).unwrap().layout();
    let mut copy = bytes.to_vec();
    Field::named(name)
        .unwrap()
        .set(&layout, &mut copy, &Value::Unsigned(value))
        .unwrap();
    layout.refresh_ipv4_checksum(&mut copy);
    layout.refresh_icrc(&mut copy);
    copy
}
