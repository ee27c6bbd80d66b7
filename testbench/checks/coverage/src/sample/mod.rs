//! Watches a NIC's pins, cycle by cycle.

mod ports;
mod qps;
mod registers;
mod traffic;
mod widths;

use mrc_model::{Config, Engine, Halt, Inputs, Outputs};

use crate::bins::Bins;
use crate::coverage::Coverage;
use crate::layout::Layout;
use crate::plan::nic::Group;

/// An engine whose coverage is sampled as it runs.
pub struct Sampled<E> {
    engine: E,
    sampler: Option<Box<Sampler>>,
}

struct Sampler {
    cycle: u64,
    bins: Bins<Group>,
    ports: ports::Ports,
    traffic: traffic::Traffic,
    registers: registers::Registers,
    qps: qps::Qps,
}

impl<E: Engine> Sampled<E> {
    /// Wraps an engine that has just left reset. Unless `is_on`, it only passes calls on.
    pub fn new(engine: E, is_on: bool) -> Self {
        let sampler = is_on.then(|| Sampler {
            cycle: 0,
            bins: Bins::default(),
            ports: ports::Ports::default(),
            traffic: traffic::Traffic::default(),
            registers: registers::Registers::default(),
            qps: qps::Qps::new(engine.config()),
        });
        let sampler = sampler.map(Box::new);
        Self { engine, sampler }
    }

    /// The counts so far, if sampling is on.
    pub fn coverage(&self) -> Option<Coverage> {
        let sampler = self.sampler.as_ref()?;
        let counts = [sampler.traffic.protocol.counts(), sampler.bins.counts()].concat();
        Some(Layout::of_nic(self.engine.config().planes).coverage(&counts))
    }

    /// The wrapped engine.
    pub fn inner(&self) -> &E {
        &self.engine
    }

    /// The wrapped engine, mutably. Stepping it directly would bypass the sampling.
    pub fn inner_mut(&mut self) -> &mut E {
        &mut self.engine
    }
}

impl Sampler {
    fn sample(&mut self, config: &Config, inputs: &Inputs, outputs: &Outputs) {
        let bins = &mut self.bins;
        self.ports.sample(config, inputs, outputs, bins);
        let command = self.registers.sample(inputs, outputs, bins);
        let now = qps::Now {
            config,
            cycle: self.cycle,
            port_up: inputs.port_up,
            ports: &self.ports,
            registers: &self.registers,
        };
        if let Some(command) = command {
            self.traffic.apply_command(command, now.registers);
            self.qps.apply_command(command, &now, bins);
        }
        let qps = &mut self.qps;
        self.traffic.sample(inputs, outputs, now.registers, |seen| {
            qps.frame(seen, &now, bins)
        });
        self.qps.sample(inputs, outputs, &now, bins);
        self.cycle += 1;
    }
}

impl<E: Engine> Engine for Sampled<E> {
    #[inline]
    fn config(&self) -> &Config {
        self.engine.config()
    }

    #[inline]
    fn outputs(&self) -> &Outputs {
        self.engine.outputs()
    }

    #[inline(always)]
    fn step(&mut self, inputs: &Inputs) -> Result<&Outputs, Halt> {
        if let Some(sampler) = &mut self.sampler {
            sampler.sample(self.engine.config(), inputs, self.engine.outputs());
        }
        self.engine.step(inputs)
    }

    #[inline]
    fn quiet_cycles(&self) -> u64 {
        self.engine.quiet_cycles()
    }

    fn skip(&mut self, most: u64) -> u64 {
        let skipped = self.engine.skip(most);
        if let Some(sampler) = self.sampler.as_mut().filter(|_| skipped > 0) {
            sampler.cycle += skipped;
            sampler.ports.skip_idle();
        }
        skipped
    }
}
