//! Watches a NIC's pins, cycle by cycle.

mod frames;
mod ports;
mod qps;
mod registers;

use mrc_model::{Config, Engine, Halt, Inputs, Outputs};

use crate::Coverage;
use crate::bins::Bins;

/// An engine whose coverage is sampled as it runs.
pub struct Sampled<E> {
    engine: E,
    sampler: Option<Box<Sampler>>,
}

struct Sampler {
    cycle: u64,
    bins: Bins,
    ports: ports::Ports,
    frames: frames::Frames,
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
            frames: frames::Frames::default(),
            registers: registers::Registers::default(),
            qps: qps::Qps::new(engine.config()),
        });
        let sampler = sampler.map(Box::new);
        Self { engine, sampler }
    }

    /// The counts so far, if sampling is on.
    pub fn coverage(&self) -> Option<Coverage> {
        Some(self.sampler.as_ref()?.bins.coverage(self.engine.config()))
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
        self.frames.sample(inputs, outputs, bins);
        if let Some(command) = self.registers.sample(inputs, outputs, bins) {
            self.qps.apply_command(command, &self.registers, bins);
        }
        self.qps
            .sample(self.cycle, inputs, outputs, &self.registers, bins);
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

    #[inline]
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
