//! Who may touch host memory: protection domains, revoked regions and colliding keys.
//!
//! These tests run in lockstep, or on the model alone without the feature `rtl`. Beside what each
//! test asserts, the host fails any access that no region allows when it is answered.

use mrc_host::{Activity, Ev, Host, HostConfig, Qp, QpAttributes, Region, Settings};
use mrc_lockstep::{AnyEngine, EngineKind};
use mrc_model::Config;
use mrc_model::ports::Work;
use mrc_registers::CompletionStatus::{self, LocProtErr, RemAccessErr, Success};
use mrc_registers::{Code, Operation, Pmtu, map};
use mrc_wire::{Frame, Opcode};

type Nic = Host<AnyEngine>;
type Revocation = Box<dyn Fn(&mut Nic)>;

const CONFIGS: [Config; 2] = [Config::ASIC800, Config::FPGA100];
const SOURCE: Region = Region {
    key: 0x1001,
    base: 0x10_0000,
    length: 0x10_0000,
    remote_write: false,
    domain: 0x8001,
};
const TARGET: Region = Region {
    key: 0x2002,
    base: 0x40_0000,
    length: SOURCE.length,
    remote_write: true,
    domain: 0x8002,
};
/// A write of this many bytes outlasts any command.
const LONG: u32 = 1 << 19;
const MAX_CYCLES: u64 = 30_000;

/// One NIC that writes from [`SOURCE`] to [`TARGET`], between a QP in the domain of each.
struct Loopback {
    nic: Nic,
    sender: Qp,
    /// Frames with these opcodes are lost.
    lost: Vec<Opcode>,
    returns_credits: bool,
    completions: Vec<CompletionStatus>,
    bytes_written: usize,
}

impl Loopback {
    fn new(config: Config) -> Self {
        let kind = match cfg!(feature = "rtl") {
            true => EngineKind::Lockstep,
            false => EngineKind::Model,
        };
        let slow = HostConfig {
            read_latency: 150,
            write_latency: 150,
            ..HostConfig::default()
        };
        let mut nic = Host::new(AnyEngine::new(kind, &config, 1).unwrap(), &slow, 1);
        nic.enable_with_tick(&Settings::default(), 4);
        nic.set_automatic_profile(0, 4, &Ev::default());
        let qps = [nic.create_qp(), nic.create_qp()];
        for (side, region) in [SOURCE, TARGET].iter().enumerate() {
            let mut attributes = QpAttributes::default();
            attributes.init.domain = region.domain;
            attributes.rtr.peer_qpn = qps[1 - side].qpn;
            attributes.rtr.pmtu = Pmtu::Bytes1024;
            nic.connect(qps[side], &attributes);
            nic.register_region(region);
        }
        nic.settle().unwrap();
        Self {
            nic,
            sender: qps[0],
            lost: Vec::new(),
            returns_credits: true,
            completions: Vec::new(),
            bytes_written: 0,
        }
    }

    fn post(&mut self, length: u32) {
        self.nic.post(Work {
            qpn: self.sender.qpn,
            signalled: true,
            local_address: SOURCE.base,
            lkey: SOURCE.key,
            length,
            remote_address: TARGET.base,
            rkey: TARGET.key,
            ..Work::default()
        });
    }

    fn step(&mut self) {
        self.nic.step().unwrap();
        while let Some(seen) = self.nic.poll() {
            match seen.activity {
                Activity::Sent(frame) => {
                    self.nic
                        .return_credits(u8::from(self.returns_credits) << frame.plane);
                    let opcode = Frame::parse(&frame.bytes).unwrap().headers.bth.opcode;
                    if !self.lost.contains(&opcode) {
                        self.nic.deliver(frame);
                    }
                }
                Activity::Completion(done) => {
                    self.completions
                        .extend(CompletionStatus::from_code(done.status));
                }
                Activity::Written { bytes, .. } => self.bytes_written += bytes.len(),
                _ => {}
            }
        }
    }

    fn run_for(&mut self, cycles: u64) {
        (0..cycles).for_each(|_| self.step());
    }

    /// Returns the number of cycles taken.
    fn run_until(&mut self, is_done: impl Fn(&Self) -> bool) -> u64 {
        let start = self.nic.cycle();
        while !is_done(self) {
            assert!(self.nic.cycle() - start < MAX_CYCLES, "it has stalled");
            self.step();
        }
        self.nic.cycle() - start
    }

    fn settle(&mut self) -> u64 {
        self.run_until(|it| it.nic.is_settled())
    }

    fn status(&mut self) -> CompletionStatus {
        self.run_until(|it| !it.completions.is_empty());
        self.completions.remove(0)
    }
}

/// Each way for a driver to take a region from its QP.
fn revocations(region: Region) -> [Revocation; 4] {
    let moved = Region {
        base: 0x90_0000,
        ..region
    };
    let given_away = Region {
        domain: 7,
        ..region
    };
    [
        Box::new(move |nic| nic.deregister_region(region.key)),
        Box::new(move |nic| nic.register_region(&moved)),
        Box::new(move |nic| nic.register_region(&given_away)),
        Box::new(move |nic| {
            nic.deregister_region(region.key);
            nic.register_region(&Region {
                key: region.key + (1 << 20),
                ..region
            });
        }),
    ]
}

#[test]
fn a_region_of_another_qps_domain_is_refused_at_either_end() {
    let cases = [
        (SOURCE, TARGET.domain, LocProtErr),
        (TARGET, SOURCE.domain, RemAccessErr),
    ];
    for config in CONFIGS {
        for (region, domain, status) in cases {
            let mut link = Loopback::new(config);
            link.post(100);
            assert_eq!(link.status(), Success);
            link.nic.register_region(&Region { domain, ..region });
            link.settle();
            link.post(100);
            assert_eq!((link.status(), link.bytes_written), (status, 100));
        }
    }
}

#[test]
fn a_write_in_progress_stops_when_either_region_is_revoked() {
    for config in CONFIGS {
        for (region, status) in [(SOURCE, LocProtErr), (TARGET, RemAccessErr)] {
            for revoke in revocations(region) {
                let mut link = Loopback::new(config);
                link.post(LONG);
                link.run_until(|it| it.bytes_written > 4096);
                revoke(&mut link.nic);
                assert_eq!(link.status(), status);
                link.run_for(500);
                assert!(link.nic.is_settled());
            }
        }
    }
}

#[test]
fn a_lost_packet_is_not_read_again_from_a_revoked_region() {
    for config in CONFIGS {
        for revoke in revocations(SOURCE) {
            let mut link = Loopback::new(config);
            link.lost = vec![Opcode::WRITE_ONLY];
            link.post(100);
            link.run_for(500);
            revoke(&mut link.nic);
            link.lost.clear();
            assert_eq!((link.status(), link.bytes_written), (LocProtErr, 0));
        }
    }
}

#[test]
fn a_delivered_message_fails_if_its_ack_is_lost_and_its_payload_cannot_be_read_again() {
    let breakages: [(fn(&mut Nic), _); 3] = [
        (|_| {}, Success),
        (|nic| nic.deregister_region(SOURCE.key), LocProtErr),
        (
            |nic| nic.memory_mut().fail_reads(SOURCE.base..SOURCE.base + 1),
            LocProtErr,
        ),
    ];
    for config in CONFIGS {
        for (breakage, status) in breakages {
            let mut link = Loopback::new(config);
            link.lost = vec![Opcode::ACK];
            link.post(100);
            link.run_for(800);
            breakage(&mut link.nic);
            link.lost.clear();
            assert_eq!((link.status(), link.bytes_written), (status, 100));
        }
    }
}

#[test]
fn a_region_is_replaced_by_its_like_under_traffic_that_neither_stops_nor_fails() {
    for config in CONFIGS {
        let mut link = Loopback::new(config);
        link.post(LONG);
        for region in [SOURCE, TARGET, SOURCE, TARGET] {
            link.run_for(401);
            link.nic.register_region(&region);
            assert!(link.settle() < 600 && link.completions.is_empty());
        }
        assert_eq!(link.status(), Success);
    }
}

#[test]
fn revoking_does_not_wait_for_a_mac_that_has_stalled() {
    for config in CONFIGS {
        let mut link = Loopback::new(config);
        link.returns_credits = false;
        link.post(LONG);
        link.run_for(4000);
        link.nic.deregister_region(SOURCE.key);
        assert!(link.settle() < 50);
    }
}

#[test]
fn a_colliding_key_neither_displaces_nor_removes_a_region() {
    for config in CONFIGS {
        let rival = Region {
            key: TARGET.key + 0x1000,
            ..TARGET
        };
        let mut link = Loopback::new(config);
        link.nic.deregister_region(rival.key);
        // Unlike the driver's own command, this may be refused without ending the host.
        link.nic
            .poke(map::COMMAND.at, Operation::RegionSet as u32, 0xf);
        link.settle();
        link.post(100);
        assert_eq!(link.status(), Success);

        link.nic.register_region(&rival);
        let refusal = link.nic.settle().unwrap_err().to_string();
        let expected = format!(
            "KEY_COLLISION: key 0x3002 equals key 0x2002 modulo {}",
            config.regions
        );
        assert!(refusal.contains(&expected), "{refusal}");
    }
}
