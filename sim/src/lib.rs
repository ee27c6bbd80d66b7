//! The MRC NIC's RTL under Verilator, behind the model's ports. Internal to the project: users get
//! it through `mrc-lockstep`.
//!
//! ```
//! use mrc_model::{Config, Engine, Inputs};
//!
//! let mut rtl = mrc_sim::Rtl::new(&Config::ASIC800, 1)?;
//! assert!(rtl.step(&Inputs::default())?.work_ready);
//! # Ok::<(), mrc_sim::Error>(())
//! ```
//!
//! Sizes are fixed when the crate is built. `docs/reference/lockstep.md` lists the variables that steer that.

mod channel;
mod error;
mod halt;
mod inputs;
mod nic;
mod outputs;
mod packed;
mod sizes;
mod state_trace;

use fastrand::Rng;
use mrc_model::{Config, Engine, Halt, Inputs, Outputs};

pub use error::Error;
use inputs::InputPorts;
use nic::Nic;
use outputs::OutputPorts;
pub use packed::PackedInputs;

/// What the Verilator that built the RTL gives for `--version`.
pub const VERILATOR: &str = env!("MRC_VERILATOR_VERSION");

/// The sizes that were built, for people to read: `asic800, fpga100`.
pub const BUILDS: &str = env!("MRC_BUILDS");

/// The folder that `MRC_RTL_DIR` named, if the RTL is not this crate's own.
pub const RTL_COPY: Option<&str> = match env!("MRC_RTL_COPY") {
    folder if folder.is_empty() => None,
    folder => Some(folder),
};

const RESET_CYCLES: usize = 4;

/// One `mrc_nic`, with its assertions on. Instances are independent, and may run on any thread.
pub struct Rtl {
    config: Config,
    nic: Nic,
    input_ports: InputPorts,
    output_ports: OutputPorts,
    outputs: Outputs,
    garbage: Rng,
    halt: Option<Halt>,
}

impl Rtl {
    fn of_build(build: usize, config: &Config, seed: u64) -> Result<Self, Error> {
        let mut garbage = Rng::with_seed(seed);
        let nic = Nic::new(build, garbage.i32(1..))?;
        let reset_n = nic.port("rst_ni")?;
        let mut rtl = Self {
            config: *config,
            input_ports: InputPorts::find(&nic)?,
            output_ports: OutputPorts::find(&nic)?,
            nic,
            outputs: Outputs::default(),
            garbage,
            halt: None,
        };
        for _ in 0..RESET_CYCLES {
            rtl.step(&Inputs::default())?;
        }
        rtl.nic.set_level(reset_n, true);
        Ok(rtl)
    }

    /// Once an assertion has failed, every later cycle fails in the same way.
    #[inline]
    fn cycle(&mut self) -> Result<(), Halt> {
        if let Some(halt) = &self.halt {
            return Err(halt.clone());
        }
        let result = self.nic.cycle();
        result.inspect_err(|halt| self.halt = Some(halt.clone()))
    }
}

impl Engine for Rtl {
    fn config(&self) -> &Config {
        &self.config
    }

    fn outputs(&self) -> &Outputs {
        &self.outputs
    }

    /// Once an assertion has failed, every later step fails in the same way.
    fn step(&mut self, inputs: &Inputs) -> Result<&Outputs, Halt> {
        let Self { nic, garbage, .. } = self;
        self.input_ports.drive(nic, inputs, garbage);
        self.cycle()?;
        self.output_ports.sample(&self.nic, &mut self.outputs);
        Ok(&self.outputs)
    }

    fn trace_state(&mut self, on: bool) -> bool {
        self.output_ports.samples_state = on;
        on
    }
}
