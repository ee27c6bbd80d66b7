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
//! The RTL is built in, or else built on demand. `docs/reference/lockstep.md` lists the variables
//! that steer that.

mod builds;
mod channel;
mod error;
mod inputs;
mod lz4;
mod nic;
mod outputs;
mod packed;
mod printed;
mod sizes;
mod state_trace;
mod traced;

use fastrand::Rng;
use mrc_model::{Config, Engine, Halt, Inputs, Outputs};
use tracing::Span;

pub use builds::IS_ON_DEMAND;
use builds::RECIPE;
pub use error::Error;
use inputs::InputPorts;
use nic::{Maker, Nic};
use outputs::OutputPorts;
pub use packed::PackedInputs;
pub use sizes::prepare;
pub use traced::{Dump, Dumped, PINS_SCOPE, Traced};

/// What the Verilator that built the RTL gives for `--version`.
pub const VERILATOR: &str = RECIPE.verilator.version;

/// The first line that the RTL's C++ compiler gives for `--version`.
pub const COMPILER: &str = RECIPE.compiler.version;

/// The sizes that were asked for when the crate was built, for people to read: `asic800, fpga100`.
pub const BUILDS: &str = env!("MRC_BUILDS");

/// The folder that `MRC_RTL_DIR` named, if the RTL is not this crate's own.
pub const RTL_COPY: Option<&str> = match env!("MRC_RTL_COPY") {
    folder if folder.is_empty() => None,
    folder => Some(folder),
};

/// Whether the RTL was built to write waveforms, as [`Traced`] needs.
pub const HAS_WAVES: bool = RECIPE.has_waves;

const RESET_CYCLES: usize = 4;

/// One `mrc_nic`, with its assertions on. Instances are independent, and may run on any thread.
pub struct Rtl {
    config: Config,
    nic: Nic,
    input_ports: InputPorts,
    output_ports: OutputPorts,
    outputs: Outputs,
    garbage: Rng,
    /// The present cycle, counted from reset, which is also `$time`.
    now: u64,
    halt: Option<Halt>,
}

impl Rtl {
    /// What the RTL prints is logged in `span`, if there is one.
    fn of_build(
        maker: &Maker,
        config: &Config,
        seed: u64,
        span: Option<Span>,
    ) -> Result<Self, Error> {
        let mut garbage = Rng::with_seed(seed);
        let mut nic = Nic::new(maker, garbage.i32(1..))?;
        nic.span = span;
        let reset_n = nic.port("rst_ni")?;
        let mut rtl = Self {
            config: *config,
            input_ports: InputPorts::find(&nic)?,
            output_ports: OutputPorts::find(&nic)?,
            nic,
            outputs: Outputs::default(),
            garbage,
            now: 0,
            halt: None,
        };
        for _ in 0..RESET_CYCLES {
            rtl.step(&Inputs::default())?;
            rtl.now = 0;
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
        let result = self.nic.cycle(self.now);
        self.now += 1;
        result.inspect_err(|halt| self.halt = Some(halt.clone()))
    }

    #[inline]
    fn drive(&mut self, inputs: &Inputs) {
        let Self { nic, garbage, .. } = self;
        self.input_ports.drive(nic, inputs, garbage);
    }

    /// Ends the cycle whose inputs have been driven, and returns the outputs of the next.
    #[inline]
    fn end_cycle(&mut self) -> Result<&Outputs, Halt> {
        self.cycle()?;
        self.output_ports.sample(&self.nic, &mut self.outputs);
        Ok(&self.outputs)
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
        self.drive(inputs);
        self.end_cycle()
    }

    fn trace_state(&mut self, on: bool) -> bool {
        self.output_ports.samples_state = on;
        on
    }
}
