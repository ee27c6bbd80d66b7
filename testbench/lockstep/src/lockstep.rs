//! Two engines as one.

use std::mem;

use mrc_model::{Config, Engine, Halt, Inputs, Outputs};

use crate::failure::Failure;
use crate::history::{Cycle, History};
use crate::{BuildError, Origin, Report, Side};

/// A cycle of the RTL sweeps the processor's caches and branch predictors. A turn this long lets
/// it, and then all the other code, run warm.
const TURN_CYCLES: usize = 1024;

/// Gives two engines the same inputs, and halts in the first cycle in which any output differs.
///
/// Once it has halted, each further `step` gives the same [`Halt`].
pub struct Lockstep {
    /// Gives the outputs. It is the model, unless the RTL runs alone.
    leader: Box<dyn Engine>,
    /// The RTL, where there is a model to compare it with.
    follower: Option<Box<dyn Engine>>,
    /// The leader's cycles that follow those of `history`, and that the follower has yet to run.
    ahead: Vec<Cycle>,
    /// How many of them there may be.
    turn: usize,
    history: History,
    failure: Option<Box<Failure>>,
}

impl Lockstep {
    /// Pairs two engines that have just left reset. Reports call them the model and the RTL.
    pub fn new(
        model: impl Engine + 'static,
        mut rtl: impl Engine + 'static,
    ) -> Result<Self, BuildError> {
        if model.config() != rtl.config() {
            return Err(BuildError::Sizes {
                model: Box::new(*model.config()),
                rtl: Box::new(*rtl.config()),
            });
        }
        let mut lockstep = Self::alone(model);
        let model = lockstep.leader.as_mut();
        if model.outputs() != rtl.outputs() {
            let failure = Failure::mismatch(History::default(), &[], model, &mut rtl);
            lockstep.failure = Some(Box::new(failure));
        }
        lockstep.follower = Some(Box::new(rtl));
        Ok(lockstep)
    }

    /// Compares nothing, but keeps the history that a report of a failed assertion needs.
    pub fn alone(rtl: impl Engine + 'static) -> Self {
        Self {
            leader: Box::new(rtl),
            follower: None,
            ahead: Vec::new(),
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

    fn lead(&mut self, inputs: &Inputs) {
        let number = self.history.now + self.ahead.len() as u64;
        let outputs = self.leader.outputs();
        // Unlike `push`, this makes room first and then writes in place.
        self.ahead.extend(std::iter::once_with(|| Cycle {
            number,
            inputs: inputs.clone(),
            outputs: outputs.clone(),
        }));
        let halt = self.leader.step(inputs).err();
        if halt.is_some() || self.ahead.len() >= self.turn {
            self.end_turn(halt);
        }
    }

    /// `halt` is why the leader would not end its last cycle. An earlier failure comes first.
    fn end_turn(&mut self, halt: Option<Halt>) {
        let leader = self.follower.as_ref().map_or(Side::Rtl, |_| Side::Model);
        let stop = self.follow(self.ahead.len() - usize::from(halt.is_some()));
        let stop = stop.or(halt.map(|halt| (self.ahead.len(), Stop::Halt(leader, halt))));
        let Some((given, stop)) = stop else {
            self.history.record(&self.ahead);
            return self.ahead.clear();
        };
        let (mut history, ahead) = (mem::take(&mut self.history), mem::take(&mut self.ahead));
        history.record(&ahead[..given]);
        let (leader, follower) = (self.leader.as_mut(), self.follower.as_deref_mut());
        self.failure = Some(Box::new(match stop {
            Stop::Halt(side, halt) => {
                Failure::halted(leader.config(), history, (side, halt), follower.is_some())
            }
            Stop::Difference => {
                let rtl = follower.expect("only a follower can differ");
                Failure::mismatch(history, &ahead[given..], leader, rtl)
            }
        }));
    }

    /// Gives the follower `count` cycles. If it stops, returns how many it was given, and why.
    fn follow(&mut self, count: usize) -> Option<(usize, Stop)> {
        let (rtl, latest) = (self.follower.as_mut()?, self.leader.outputs());
        (1..).zip(&self.ahead[..count]).find_map(|(given, cycle)| {
            let expected = self.ahead.get(given).map_or(latest, |next| &next.outputs);
            match rtl.step(&cycle.inputs) {
                Ok(outputs) => (outputs != expected).then_some((given, Stop::Difference)),
                Err(halt) => Some((given, Stop::Halt(Side::Rtl, halt))),
            }
        })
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
            self.lead(inputs);
        }
        match &self.failure {
            None => Ok(self.leader.outputs()),
            Some(failure) => Err(Halt(crate::Cause::of(failure).headline(failure.cycle()))),
        }
    }
}
