//! Two models in lockstep, the second with a seeded fault, and a run that gives them work.

use std::collections::VecDeque;
use std::net::Ipv6Addr;
use std::path::Path;

use mrc_host::{Activity, Error, Ev, Host, HostConfig, QpAttributes, Region, Settings};
use mrc_lockstep::{Lockstep, Origin, Report};
use mrc_model::ports::Work;
use mrc_model::{Config, Engine, Halt, Inputs, Nic, Outputs};
use mrc_registers::{WorkOpcode, map};

/// A configuration with narrow beats, so that headers span several.
pub const CONFIG: Config = Config::FPGA100;
const KEY: u32 = 7;
const ADDRESS: Ipv6Addr = Ipv6Addr::new(0x2001, 0xdb8, 0, 0, 0, 0, 0, 1);

/// A model whose outputs pass through `fault`.
pub struct Faulty<F> {
    nic: Nic,
    shown: Outputs,
    fault: F,
}

pub fn model() -> Nic {
    Nic::new(&CONFIG).unwrap()
}

pub fn faulty(mut fault: impl FnMut(&mut Outputs)) -> impl Engine {
    halting(move |outputs| {
        fault(outputs);
        Ok(())
    })
}

pub fn halting<F: FnMut(&mut Outputs) -> Result<(), Halt>>(mut fault: F) -> Faulty<F> {
    let nic = model();
    let mut shown = nic.outputs().clone();
    fault(&mut shown).unwrap();
    Faulty { nic, shown, fault }
}

impl<F: FnMut(&mut Outputs) -> Result<(), Halt>> Engine for Faulty<F> {
    fn config(&self) -> &Config {
        &CONFIG
    }

    fn outputs(&self) -> &Outputs {
        &self.shown
    }

    fn step(&mut self, inputs: &Inputs) -> Result<&Outputs, Halt> {
        self.shown = Engine::step(&mut self.nic, inputs)?.clone();
        (self.fault)(&mut self.shown)?;
        Ok(&self.shown)
    }
}

/// A model whose sprayer trace comes `cycles` late.
pub fn late_sprayer(cycles: usize) -> impl Engine {
    let mut line = VecDeque::from(vec![None; cycles]);
    faulty(move |outputs| {
        line.push_back(outputs.trace.sprayer);
        outputs.trace.sprayer = line.pop_front().flatten();
    })
}

/// A model that flips the low bit of one byte of its second frame.
pub fn flipping_tx_byte(offset: usize) -> impl Engine {
    let (mut frames, mut sent) = (0, 0);
    faulty(move |outputs| {
        let Some(tx) = &mut outputs.tx else { return };
        let kept = tx.beat.bytes().len();
        if frames == 1 && (sent..sent + kept).contains(&offset) {
            tx.beat.data[offset - sent] ^= 1;
        }
        (frames, sent) = if tx.beat.last {
            (frames + 1, 0)
        } else {
            (frames, sent + kept)
        };
    })
}

/// Has a QP that is its own peer make two writes of 100 bytes, and counts the completions.
pub fn write_to_self(host: &mut Host<Lockstep>) -> Result<usize, Error> {
    host.enable(&Settings {
        ipv6: ADDRESS,
        ..Settings::default()
    });
    let ev = |index: u16| Ev {
        udp_port: 0xc000 + index,
        ..Ev::default()
    };
    host.set_profile(0, &[0, 1, 2, 3].map(ev));
    host.register_region(&Region {
        key: KEY,
        base: 0x1000,
        length: 0x2000,
        remote_write: true,
        domain: 0,
    });
    let qp = host.create_qp();
    let mut attributes = QpAttributes::default();
    attributes.rtr.peer_qpn = qp.qpn;
    attributes.rtr.peer_ip = ADDRESS.to_bits();
    attributes.rts.sq_psn = 40;
    attributes.rtr.rq_psn = 40;
    host.connect(qp, &attributes);
    host.settle()?;
    for wr_id in [1, 2] {
        host.post(Work {
            opcode: WorkOpcode::Write as u8,
            qpn: qp.qpn,
            wr_id,
            signalled: true,
            local_address: 0x1000,
            lkey: KEY,
            length: 100,
            remote_address: 0x2000,
            rkey: KEY,
            ..Work::default()
        });
    }
    let mut completions = 0;
    for _ in 0..400 {
        host.step()?;
        while let Some(observation) = host.poll() {
            match observation.activity {
                Activity::Sent(frame) => {
                    host.return_credits(1 << frame.plane);
                    host.deliver(frame);
                }
                Activity::Completion(_) => completions += 1,
                _ => {}
            }
        }
    }
    host.read(map::SPRAY_DATA)?;
    Ok(completions)
}

pub fn host(lockstep: Lockstep) -> Host<Lockstep> {
    Host::new(lockstep, &HostConfig::default(), 1)
}

pub fn origin(files: Option<&Path>) -> Origin<'_> {
    Origin {
        nic: "nic0",
        replay: "mrc cosim loop --seed 1",
        files,
    }
}

/// Runs a lockstep that must fail.
pub fn failure(lockstep: Lockstep, files: Option<&Path>) -> Report {
    let mut host = host(lockstep);
    let halt = write_to_self(&mut host).unwrap_err();
    let report = host.engine().report(&origin(files)).unwrap();
    assert_eq!(report.message, format!("nic0: {halt}"));
    report
}

/// The report on `rtl`, run against a fault-free model.
pub fn against_model(rtl: impl Engine + Send + 'static) -> Report {
    failure(Lockstep::new(model(), rtl).unwrap(), None)
}
