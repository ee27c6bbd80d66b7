//! Steps two engines on the same inputs, and compares their outputs on every cycle.

use std::mem;

use mrc_model::{Config, Engine, Halt, Inputs, Outputs};

use crate::failure::Failure;
use crate::history::{Cycle, History};
use crate::{BuildError, Origin, Report, Side};

/// The cycles that each side runs in a row. One RTL cycle evicts the processor's caches and branch
/// predictors, so long turns let both sides run warm.
const TURN_CYCLES: usize = 1024;

/// Gives two engines the same inputs, and halts in the first cycle in which any output differs.
///
/// Once it has halted, each further `step` gives the same [`Halt`].
pub struct Lockstep {
    /// The engine that runs first and gives the outputs: the model, unless the RTL runs alone.
    leader: Box<dyn Engine + Send>,
    /// The RTL, where there is a model to compare it with.
    follower: Option<Box<dyn Engine + Send>>,
    /// A buffer whose first `ahead` entries are the leader's cycles that are not yet compared.
    cycles: Vec<Cycle>,
    ahead: usize,
    /// How many cycles the leader may run ahead of the follower.
    turn: usize,
    history: History,
    failure: Option<Box<Failure>>,
}

impl Lockstep {
    /// Pairs two engines that have just left reset. Reports call them the model and the RTL.
    pub fn new(
        model: impl Engine + Send + 'static,
        mut rtl: impl Engine + Send + 'static,
    ) -> Result<Self, BuildError> {
        if model.config() != rtl.config() {
            return Err(BuildError::Sizes {
                model: Box::new(*model.config()),
                rtl: Box::new(*rtl.config()),
            });
        }
        let mut lockstep = Self::alone(model);
        let model = lockstep.leader.as_mut();
        // State is compared only if both sides show it.
        let shows_state = model.trace_state(true) && rtl.trace_state(true);
        model.trace_state(shows_state);
        if model.outputs() != rtl.outputs() {
            let failure = Failure::mismatch(History::default(), &[], model, &mut rtl);
            lockstep.failure = Some(Box::new(failure));
        }
        lockstep.follower = Some(Box::new(rtl));
        Ok(lockstep)
    }

    /// Runs the RTL with no model, keeping the history that a failed assertion's report needs.
    pub fn alone(rtl: impl Engine + Send + 'static) -> Self {
        Self {
            leader: Box::new(rtl),
            follower: None,
            cycles: Vec::new(),
            ahead: 0,
            turn: 1,
            history: History::default(),
            failure: None,
        }
    }

    /// From now on the sides take turns of many cycles, the model first, which is much faster.
    ///
    /// Every cycle is still compared, and a report is still of the first difference. But `step`
    /// fails only at the end of a turn, so a run has not passed until [`Self::catch_up`] says so.
    pub fn take_turns(&mut self) {
        self.turn = TURN_CYCLES;
    }

    /// Ends the turns, and compares all that is left. Returns the cycle of the failure, if any.
    #[must_use]
    pub fn catch_up(&mut self) -> Option<u64> {
        self.turn = 1;
        self.end_turn(None);
        self.failure.as_ref().map(|failure| failure.cycle())
    }

    /// Why `step` failed, or `None` if it has not. It writes the files that `origin` asks for.
    pub fn report(&self, origin: &Origin<'_>) -> Option<Report> {
        Some(Report::new(self.failure.as_ref()?, origin))
    }

    fn step_leader(&mut self, inputs: &Inputs) {
        if self.ahead == self.cycles.len() {
            self.cycles.push(Cycle::default());
        }
        let cycle = &mut self.cycles[self.ahead];
        let number = self.history.now + self.ahead as u64;
        cycle.set(number, inputs, self.leader.outputs());
        self.ahead += 1;
        let halt = self.leader.step(inputs).err();
        if halt.is_some() || self.ahead >= self.turn {
            self.end_turn(halt);
        }
    }

    /// Compares the leader's pending cycles. `halt` is why its last cycle failed, if it did.
    fn end_turn(&mut self, halt: Option<Halt>) {
        let first = self.history.now;
        let outcome = self.step_follower(halt);
        let ahead = &self.cycles[..mem::take(&mut self.ahead)];
        let (given, rest) = ahead.split_at((self.history.now - first) as usize);
        self.history.keep(given);
        let Err(stop) = outcome else { return };
        let history = mem::take(&mut self.history);
        let (leader, follower) = (self.leader.as_mut(), self.follower.as_deref_mut());
        self.failure = Some(Box::new(match stop {
            Stop::Halt(side, halt) => {
                Failure::halted(leader.config(), history, (side, halt), follower.is_some())
            }
            Stop::Difference => {
                let rtl = follower.expect("only a follower can differ");
                Failure::mismatch(history, rest, leader, rtl)
            }
        }));
    }

    /// Takes the history and the follower through the leader's cycles, as far as the first failure.
    fn step_follower(&mut self, mut halt: Option<Halt>) -> Result<(), Stop> {
        let (ahead, latest) = (&self.cycles[..self.ahead], self.leader.outputs());
        let leader = self.follower.as_ref().map_or(Side::Rtl, |_| Side::Model);
        for (index, cycle) in ahead.iter().enumerate() {
            self.history.end_cycle(cycle);
            let next = ahead.get(index + 1);
            if let Some(halt) = halt.take_if(|_| next.is_none()) {
                return Err(Stop::Halt(leader, halt));
            }
            if let Some(rtl) = &mut self.follower {
                let outputs = rtl.step(&cycle.inputs);
                let outputs = outputs.map_err(|halt| Stop::Halt(Side::Rtl, halt))?;
                if outputs != next.map_or(latest, |next| &next.outputs) {
                    return Err(Stop::Difference);
                }
            }
        }
        Ok(())
    }
}

enum Stop {
    Difference,
    Halt(Side, Halt),
}

impl Engine for Lockstep {
    fn config(&self) -> &Config {
        self.leader.config()
    }

    fn outputs(&self) -> &Outputs {
        let at_failure = (self.failure.as_ref()).and_then(|failure| failure.model.first());
        at_failure.unwrap_or(self.leader.outputs())
    }

    fn step(&mut self, inputs: &Inputs) -> Result<&Outputs, Halt> {
        if self.failure.is_none() {
            self.step_leader(inputs);
        }
        match &self.failure {
            None => Ok(self.leader.outputs()),
            Some(failure) => Err(Halt(crate::Cause::of(failure).headline(failure.cycle()))),
        }
    }
}
