//! Finds the build that has a [`Config`]'s sizes, by asking each build's registers.

use std::sync::LazyLock;

use mrc_model::ports::{OKAY, RegisterAddress};
use mrc_model::{Config, Engine, Halt, Inputs};
use mrc_registers::Register;
use tracing::Span;

use crate::{Error, Rtl, nic};

/// The cycles to wait for a register read, which is far longer than one takes.
const READ_TIMEOUT_CYCLES: usize = 16;

impl Rtl {
    /// A NIC that has just left reset, from the build whose size registers agree with `config`.
    ///
    /// `seed` decides the state that reset leaves alone, and the garbage on idle inputs. What
    /// the RTL prints is logged in the present span.
    pub fn new(config: &Config, seed: u64) -> Result<Self, Error> {
        config.check()?;
        Self::of_build(find_build(config)?, config, seed, Some(Span::current()))
    }
}

/// The number of the build whose size registers agree with `config`.
fn find_build(config: &Config) -> Result<usize, Error> {
    static BUILT: LazyLock<Result<Vec<Vec<usize>>, Error>> =
        LazyLock::new(|| (0..nic::count_builds()).map(read_sizes).collect());

    let wanted = config.size_registers().map(|(_, size)| size);
    let built = BUILT.as_ref().map_err(Error::clone)?;
    let build = built.iter().position(|sizes| *sizes == wanted);
    build.ok_or_else(|| Error::NotBuilt(parameters(config)))
}

/// The shortest `MRC_RTL_SIZES` that builds `config`.
fn parameters(config: &Config) -> String {
    let from_preset = |(number, preset): (usize, &Config)| {
        let pairs = std::iter::zip(config.size_registers(), preset.size_registers());
        let changes = pairs
            .filter(|(wanted, default)| wanted != default)
            .map(|((register, size), _)| format!(" {}={size}", register.name));
        format!("PRESET={number}{}", changes.collect::<String>())
    };
    let presets = [Config::ASIC800, Config::FPGA100];
    let choices = presets.iter().enumerate().map(from_preset);
    choices.min_by_key(String::len).unwrap_or_default()
}

/// Reads a build's size registers on a scratch instance, so the caller's stays fresh from reset.
fn read_sizes(build: usize) -> Result<Vec<usize>, Error> {
    let mut rtl = Rtl::of_build(build, &Config::ASIC800, 0, None)?;
    let registers = Config::ASIC800.size_registers().into_iter();
    registers
        .map(|(register, _)| Ok(read(&mut rtl, register)? as usize))
        .collect()
}

fn read(rtl: &mut Rtl, register: Register) -> Result<u32, Halt> {
    let address = register.at;
    let mut inputs = Inputs {
        ar: Some(RegisterAddress { address }),
        r_ready: true,
        ..Inputs::default()
    };
    for _ in 0..READ_TIMEOUT_CYCLES {
        let (taken, answer) = (rtl.outputs().ar_ready, rtl.outputs().r);
        rtl.step(&inputs)?;
        inputs.ar.take_if(|_| taken);
        if let Some(answer) = answer.filter(|answer| answer.response == OKAY) {
            return Ok(answer.data);
        }
    }
    Err(Halt(format!("a read of {} got no value", register.name)))
}
