//! A model beside a twin that takes no short cut.

use mrc_model::ports::RegisterAddress;
use mrc_model::{Config, Engine, Halt, Inputs, Nic, Outputs};

/// The twin is stepped through every cycle. It is left with a register read that is never
/// collected, which keeps all its blocks awake.
pub struct Twinned {
    nic: Nic,
    twin: Nic,
    port_up: u8,
    cycle: u64,
}

impl Twinned {
    pub fn new(config: &Config) -> Self {
        let nic = Nic::new(config).unwrap();
        Self {
            twin: nic.clone(),
            nic,
            port_up: 0,
            cycle: 0,
        }
    }

    fn follow(&mut self, inputs: &Inputs) -> Result<(), Halt> {
        let twin = self.twin.step(&Inputs {
            ar: Some(RegisterAddress { address: 0 }),
            r_ready: false,
            ..inputs.clone()
        });
        self.cycle += 1;
        let ours = self.nic.outputs();
        let twin = Outputs {
            ar_ready: ours.ar_ready,
            r: ours.r,
            ..twin.clone()
        };
        match twin == *ours {
            true => Ok(()),
            false => Err(Halt(format!(
                "cycle {}:\n{ours:?}\nand its twin\n{twin:?}",
                self.cycle
            ))),
        }
    }
}

impl Engine for Twinned {
    fn config(&self) -> &Config {
        self.nic.config()
    }

    fn outputs(&self) -> &Outputs {
        self.nic.outputs()
    }

    fn step(&mut self, inputs: &Inputs) -> Result<&Outputs, Halt> {
        self.port_up = inputs.port_up;
        self.nic.step(inputs);
        self.follow(inputs)?;
        Ok(self.nic.outputs())
    }

    fn quiet_cycles(&self) -> u64 {
        self.nic.quiet_cycles()
    }

    fn skip(&mut self, most: u64) -> u64 {
        let (skipped, port_up) = (self.nic.skip(most), self.port_up);
        let idle = Inputs {
            port_up,
            ..Inputs::default()
        };
        (0..skipped).for_each(|_| self.follow(&idle).unwrap());
        skipped
    }
}

/// A model that never skips, so that the host and the run loop do not either.
pub struct Stepped(pub Nic);

impl Engine for Stepped {
    fn config(&self) -> &Config {
        self.0.config()
    }

    fn outputs(&self) -> &Outputs {
        self.0.outputs()
    }

    fn step(&mut self, inputs: &Inputs) -> Result<&Outputs, Halt> {
        Ok(self.0.step(inputs))
    }
}
