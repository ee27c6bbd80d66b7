//! Times lockstep just as `mrc cosim` runs it.
//!
//! The scenario runs again, so the hosts, the network, the scoreboard and the rule checkers all do
//! their work, and give each NIC the recorded inputs once more.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;
use std::time::Duration;

use cpu_time::ThreadTime;
use mrc_lockstep::{AnyEngine, EngineKind};
use mrc_model::{Config, Engine, Halt, Inputs, Outputs};

use crate::stimulus::{SEED, run_scenario};
use crate::{Error, Stimulus};

/// Returns the time for one NIC's share of the run.
pub(crate) fn lockstep(stimulus: &Stimulus) -> Result<Duration, Error> {
    let timestamps = Rc::default();
    let nic = || {
        let engine = AnyEngine::new(EngineKind::Lockstep, &stimulus.config, SEED);
        Ok(AnyEngine::unwatched(Timed {
            engine: engine.map_err(Error::unable)?,
            cycle: 0,
            timed: stimulus.timed.clone(),
            timestamps: Rc::clone(&timestamps),
        }))
    };
    let is_same = run_scenario(&stimulus.scenario, [nic()?, nic()?])? == stimulus.run;
    match timestamps.take()[..] {
        [_, began, _, ended] if is_same => Ok(ended.duration_since(began) / 2),
        _ => Err(Error::failed(
            "its cycles or counters are not those recorded",
        )),
    }
}

/// An engine that notes the CPU time as the timed cycles begin and end, fully compared at both.
struct Timed {
    engine: AnyEngine,
    cycle: usize,
    timed: Range<usize>,
    timestamps: Rc<RefCell<Vec<ThreadTime>>>,
}

impl Engine for Timed {
    fn config(&self) -> &Config {
        self.engine.config()
    }

    fn outputs(&self) -> &Outputs {
        self.engine.outputs()
    }

    fn step(&mut self, inputs: &Inputs) -> Result<&Outputs, Halt> {
        if self.cycle == self.timed.start {
            self.engine.take_turns();
            self.timestamps.borrow_mut().push(ThreadTime::now());
        } else if self.cycle == self.timed.end && self.engine.catch_up().is_none() {
            self.timestamps.borrow_mut().push(ThreadTime::now());
        }
        self.cycle += 1;
        self.engine.step(inputs)
    }
}
