//! Lockstep just as `mrc cosim` runs it.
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

use crate::stimulus::{SEED, play};
use crate::{Error, Stimulus};

/// Returns the time for one NIC's share of the run.
pub(crate) fn lockstep(stimulus: &Stimulus) -> Result<Duration, Error> {
    let marks = Rc::default();
    let nic = || {
        let engine = AnyEngine::new(EngineKind::Lockstep, &stimulus.config, SEED);
        Ok(AnyEngine::unwatched(Timed {
            engine: engine.map_err(Error::unable)?,
            cycle: 0,
            timed: stimulus.timed.clone(),
            marks: Rc::clone(&marks),
        }))
    };
    let is_same = play(&stimulus.scenario, [nic()?, nic()?])? == stimulus.run;
    match marks.take()[..] {
        [_, began, _, ended] if is_same => Ok(ended.duration_since(began) / 2),
        _ => Err(Error::failed(
            "its cycles or counters are not those recorded",
        )),
    }
}

/// Notes the time as the timed cycles begin and end, with no comparison left owing at either.
struct Timed {
    engine: AnyEngine,
    cycle: usize,
    timed: Range<usize>,
    marks: Rc<RefCell<Vec<ThreadTime>>>,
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
            self.marks.borrow_mut().push(ThreadTime::now());
        } else if self.cycle == self.timed.end && self.engine.catch_up().is_none() {
            self.marks.borrow_mut().push(ThreadTime::now());
        }
        self.cycle += 1;
        self.engine.step(inputs)
    }
}
