//! Times lockstep just as `mrc cosim` runs it.
//!
//! The scenario runs again, so the hosts, the network, the scoreboard and the rule checkers all do
//! their work, and give each NIC the recorded inputs once more.

use std::ops::Range;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use cpu_time::ThreadTime;
use mrc_lockstep::{AnyEngine, EngineKind};
use mrc_model::{Config, Engine, Halt, Inputs, Outputs};

use crate::stimulus::{SEED, run_scenario};
use crate::{Error, Stimulus};

/// Returns the time for one NIC's share of the run.
pub(crate) fn lockstep(stimulus: &Stimulus) -> Result<Duration, Error> {
    let timestamps = Arc::default();
    let nic = || {
        let engine = AnyEngine::new(EngineKind::Lockstep, &stimulus.config, SEED);
        Ok(AnyEngine::unwatched(Timed {
            engine: engine.map_err(Error::unable)?,
            cycle: 0,
            timed: stimulus.timed.clone(),
            timestamps: Arc::clone(&timestamps),
        }))
    };
    let is_same = run_scenario(&stimulus.scenario, [nic()?, nic()?])? == stimulus.run;
    // The NICs run in turns of 1,024 cycles, so the span between the first one's timestamps has
    // as many cycles of the second only to within a turn.
    match timestamps.lock().unwrap()[..] {
        [began, _, ended, _] if is_same => Ok((ended - began) / 2),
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
    timestamps: Arc<Mutex<Vec<Duration>>>,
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
            self.timestamps
                .lock()
                .unwrap()
                .push(ThreadTime::now().as_duration());
        } else if self.cycle == self.timed.end && self.engine.catch_up().is_none() {
            self.timestamps
                .lock()
                .unwrap()
                .push(ThreadTime::now().as_duration());
        }
        self.cycle += 1;
        self.engine.step(inputs)
    }
}
