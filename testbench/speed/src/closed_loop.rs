//! Lockstep as `mrc cosim` runs it, with the far NIC played from the recording.
//!
//! The scenario runs again, so the hosts, the network, the scoreboard and the rule checkers all do
//! their work, and give the NIC the recorded inputs once more.

use std::cell::Cell;
use std::ops::Range;
use std::rc::Rc;
use std::time::Duration;

use cpu_time::ThreadTime;
use mrc_lockstep::{AnyEngine, EngineKind};
use mrc_model::{Config, Engine, Halt, Inputs, Outputs};

use crate::stimulus::{SEED, play};
use crate::{Error, Stimulus};

pub(crate) fn lockstep(stimulus: &Stimulus) -> Result<Duration, Error> {
    let nic = AnyEngine::new(EngineKind::Lockstep, &stimulus.config, SEED);
    let took = Rc::new(Cell::new(None));
    let peer = Playback {
        config: stimulus.config,
        outputs: stimulus.peer.clone(),
        cycle: 0,
        timed: stimulus.timed.clone(),
        began: ThreadTime::now(),
        took: took.clone(),
    };
    let engines = [nic.map_err(Error::unable)?, AnyEngine::unwatched(peer)];
    let is_same = play(&stimulus.scenario, engines)? == stimulus.run;
    let took = took.get().filter(|_| is_same);
    took.ok_or_else(|| Error::failed("its cycles or counters are not those recorded"))
}

/// It steps once in each cycle of the bench, and so it holds the stopwatch.
struct Playback {
    config: Config,
    outputs: Rc<Vec<Outputs>>,
    cycle: usize,
    timed: Range<usize>,
    began: ThreadTime,
    took: Rc<Cell<Option<Duration>>>,
}

impl Engine for Playback {
    fn config(&self) -> &Config {
        &self.config
    }

    fn outputs(&self) -> &Outputs {
        &self.outputs[self.cycle]
    }

    fn step(&mut self, _: &Inputs) -> Result<&Outputs, Halt> {
        if self.cycle + 1 == self.outputs.len() {
            return Err(Halt("the run outlasts its recording".into()));
        }
        self.cycle += 1;
        if self.cycle == self.timed.start {
            self.began = ThreadTime::now();
        } else if self.cycle == self.timed.end {
            self.took.set(Some(self.began.elapsed()));
        }
        Ok(self.outputs())
    }
}
