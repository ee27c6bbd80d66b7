//! Times the model or the RTL alone, on inputs replayed from memory.
//!
//! Nothing is checked in the timed cycles. Every output is checked before and after them, and
//! the last outputs are the NIC's counters, so a run that went astray gives no figure.

use std::hint::black_box;
use std::ops::Range;
use std::time::Duration;

use cpu_time::ThreadTime;
use mrc_model::{Engine, Inputs, Nic};

use crate::stimulus::Pins;
use crate::{Error, Stimulus};

pub(crate) fn model(stimulus: &Stimulus) -> Result<Duration, Error> {
    let nic = || Nic::new(&stimulus.config).map_err(Error::unable);
    time_checked(stimulus, nic, |nic, cycles| {
        let began = ThreadTime::now();
        for inputs in cycles {
            black_box(nic.step(inputs));
        }
        Ok(began.elapsed())
    })
}

#[cfg(feature = "rtl")]
pub(crate) fn verilator(stimulus: &Stimulus) -> Result<Duration, Error> {
    let rtl = || mrc_sim::Rtl::new(&stimulus.config, crate::stimulus::SEED).map_err(Error::unable);
    time_checked(stimulus, rtl, |rtl, cycles| {
        let packed = rtl.pack(cycles);
        let began = ThreadTime::now();
        packed.play().map_err(Error::failed)?;
        Ok(began.elapsed())
    })
}

#[cfg(not(feature = "rtl"))]
pub(crate) fn verilator(_: &Stimulus) -> Result<Duration, Error> {
    Err(Error::unable(mrc_lockstep::BuildError::NoRtl))
}

/// Runs each end on an engine of its own, and returns the mean time.
fn time_checked<E: Engine>(
    stimulus: &Stimulus,
    engine: impl Fn() -> Result<E, Error>,
    time: impl Fn(&mut E, &[Inputs]) -> Result<Duration, Error>,
) -> Result<Duration, Error> {
    let (timed, mut took) = (&stimulus.timed, Duration::ZERO);
    for pins in &stimulus.nics {
        let engine = &mut engine()?;
        check(pins, engine, 0..timed.start)?;
        took += time(engine, &pins.inputs[timed.clone()])?;
        check(pins, engine, timed.end..pins.inputs.len())?;
    }
    Ok(took / 2)
}

fn check(pins: &Pins, engine: &mut impl Engine, cycles: Range<usize>) -> Result<(), Error> {
    for cycle in cycles {
        let outputs = engine.step(&pins.inputs[cycle]).map_err(Error::failed)?;
        if *outputs != pins.outputs[cycle + 1] {
            let cause = format!("its outputs after cycle {cycle} are not those recorded");
            return Err(Error::Failed(cause));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Workload;

    #[test]
    fn an_engine_that_leaves_out_timed_cycles_gets_no_figure() {
        let workload = Workload {
            preset: Default::default(),
            qps: 2,
            cycles: 1000,
        };
        let stimulus = Stimulus::record(&workload).unwrap();
        let run = |left_out: usize| {
            let nic = || Ok(Nic::new(&stimulus.config).unwrap());
            time_checked(&stimulus, nic, |nic, cycles| {
                cycles[left_out..].iter().for_each(|it| _ = nic.step(it));
                Ok(Duration::ZERO)
            })
        };
        assert_eq!(run(0), Ok(Duration::ZERO));
        assert!(matches!(run(1), Err(Error::Failed(_))));
    }
}
