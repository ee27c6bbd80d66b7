//! Finds the build that has a [`Config`]'s sizes, by asking each build's registers.

use std::iter;
use std::sync::{Mutex, PoisonError};

use mrc_model::ports::{OKAY, RegisterAddress};
use mrc_model::{Config, Engine, Halt, Inputs};
use mrc_registers::Register;
use mrc_verilate::Build;
use tracing::Span;

use crate::nic::Maker;
use crate::{Error, Rtl, builds};

/// The cycles to wait for a register read, which is far longer than one takes.
const READ_TIMEOUT_CYCLES: usize = 16;

impl Rtl {
    /// A NIC that has just left reset, from the build whose size registers agree with `config`.
    ///
    /// `seed` decides the state that reset leaves alone, and the garbage on idle inputs. What
    /// the RTL prints is logged in the present span.
    pub fn new(config: &Config, seed: u64) -> Result<Self, Error> {
        Self::of_build(&maker(config, false)?, config, seed, Some(Span::current()))
    }
}

/// Builds the RTL for `config` now, if it is built on demand, rather than in the first [`Rtl::new`].
pub fn prepare(config: &Config) -> Result<(), Error> {
    match builds::IS_ON_DEMAND {
        true => builds::maker(&Build::new(parameters(config)), false).map(drop),
        false => Ok(()),
    }
}

/// The maker of the build whose size registers agree with `config`.
pub(crate) fn maker(config: &Config, traced: bool) -> Result<Maker, Error> {
    static FOUND: Mutex<Vec<(Config, Build)>> = Mutex::new(Vec::new());

    config.check()?;
    let mut found = FOUND.lock().unwrap_or_else(PoisonError::into_inner);
    let build = match found.iter().find(|(known, _)| known == config) {
        Some((_, build)) => build.clone(),
        None => find_build(config).inspect(|build| found.push((*config, build.clone())))?,
    };
    drop(found);
    builds::maker(&build, traced)
}

fn find_build(config: &Config) -> Result<Build, Error> {
    let (wanted, parameters) = (config.size_registers(), parameters(config));
    for build in builds::candidates(Build::new(parameters.clone())) {
        if read_sizes(&builds::maker(&build, false)?)? == wanted.map(|(_, size)| size) {
            return Ok(build);
        }
    }
    Err(Error::NotBuilt(parameters.join(" ")))
}

/// The fewest parameters of `mrc_nic` that give `config`.
fn parameters(config: &Config) -> Vec<String> {
    let from_preset = |(number, preset): (usize, &Config)| {
        let changes = iter::zip(config.size_registers(), preset.size_registers())
            .filter(|(wanted, default)| wanted != default)
            .map(|((register, size), _)| format!("{}={size}", register.name));
        Vec::from_iter(iter::once(format!("PRESET={number}")).chain(changes))
    };
    let presets = [Config::ASIC800, Config::FPGA100];
    let choices = presets.iter().enumerate().map(from_preset);
    choices.min_by_key(Vec::len).unwrap_or_default()
}

/// Reads a build's size registers on a scratch instance, so the caller's stays fresh from reset.
fn read_sizes(maker: &Maker) -> Result<Vec<usize>, Error> {
    let mut rtl = Rtl::of_build(maker, &Config::ASIC800, 0, None)?;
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::nic::Nic;

    /// No reset reaches this port while its valid is low.
    fn stale_data(seed: i32, traced: bool) -> Vec<u8> {
        let build = &builds::candidates(Build::new(parameters(&Config::ASIC800)))[0];
        let nic = Nic::new(&builds::maker(build, traced).unwrap(), seed).unwrap();
        nic.bytes(nic.port("m_axis_tx_tdata").unwrap()).to_vec()
    }

    #[test]
    fn the_initial_state_depends_on_the_seed_and_on_nothing_else() {
        let traced = crate::HAS_WAVES;
        let threads = [(1, false), (2, false), (1, traced), (2, traced)]
            .map(|(seed, traced)| std::thread::spawn(move || stale_data(seed, traced)));
        let [one, two, one_again, two_again] = threads.map(|thread| thread.join().unwrap());
        assert_ne!(one, two);
        assert_eq!((one, two), (one_again, two_again));
    }
}
