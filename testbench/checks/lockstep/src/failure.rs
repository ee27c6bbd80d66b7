//! All that is known of a failure: the cycles before it, and what each side did next.

use std::{fmt, mem};

use mrc_model::{Config, Engine, Halt, Inputs, Outputs};
use serde::Serialize;

use crate::history::{Cycle, History};

/// Cycles for which the sides run on after a mismatch. The longest frame has 72 beats.
pub(crate) const RUN_ON_CYCLES: usize = 96;

#[derive(Debug)]
pub(crate) struct Failure {
    pub config: Config,
    /// The cycles before the failure, up to the one just before.
    pub history: History,
    /// The inputs from the cycle of the failure on.
    pub inputs: Vec<Inputs>,
    /// The model's outputs from the failing cycle on; empty if the RTL ran alone.
    pub model: Vec<Outputs>,
    /// The RTL's outputs from the failing cycle on.
    pub rtl: Vec<Outputs>,
    /// The side that halted in the failing cycle, and why; `None` if the outputs differ.
    pub halt: Option<(Side, Halt)>,
}

impl Failure {
    /// The failure for outputs that differ after `history`, where the model has since run the
    /// cycles of `ahead`. Runs both sides on, to learn whether one is merely late.
    pub fn mismatch(
        history: History,
        ahead: &[Cycle],
        model: &mut dyn Engine,
        rtl: &mut dyn Engine,
    ) -> Self {
        let known = ahead
            .iter()
            .map(|it| (it.inputs.clone(), it.outputs.clone()));
        let (mut inputs, mut from_model): (Vec<_>, Vec<_>) = known.take(RUN_ON_CYCLES + 1).unzip();
        let mut next = match ahead.last().or(history.cycles.back()) {
            Some(last) => draining_inputs(&last.inputs, &last.outputs),
            None => Inputs::default(),
        };
        // A halt now is a consequence, and only the first failure is reported.
        while from_model.len() <= RUN_ON_CYCLES {
            from_model.push(model.outputs().clone());
            inputs.push(next.clone());
            let later = draining_inputs(&next, model.outputs());
            if model.step(&mem::replace(&mut next, later)).is_err() {
                break;
            }
        }
        let mut from_rtl = vec![rtl.outputs().clone()];
        let given = inputs[..from_model.len() - 1].iter();
        from_rtl.extend(given.map_while(|inputs| rtl.step(inputs).ok().cloned()));
        from_model.truncate(from_rtl.len());
        inputs.truncate(from_rtl.len().min(RUN_ON_CYCLES));
        Self {
            config: *model.config(),
            history,
            inputs,
            model: from_model,
            rtl: from_rtl,
            halt: None,
        }
    }

    /// The failure for `side` halting in the last cycle of `history`.
    pub fn halted(
        config: &Config,
        mut history: History,
        (side, halt): (Side, Halt),
        has_model: bool,
    ) -> Self {
        let last = history.cycles.pop_back();
        history.now = last.as_ref().map_or(0, |last| last.number);
        let (inputs, rtl): (_, Vec<_>) =
            (last.into_iter().map(|last| (last.inputs, last.outputs))).unzip();
        Self {
            config: *config,
            history,
            inputs,
            model: if has_model { rtl.clone() } else { Vec::new() },
            rtl,
            halt: Some((side, halt)),
        }
    }

    pub fn cycle(&self) -> u64 {
        self.history.now
    }

    /// The TX frame that `side` was sending in the cycle of the failure, as far as it is known.
    pub fn frame_in_progress(&self, side: Side) -> Option<(u8, Vec<u8>)> {
        let outputs = match side {
            Side::Model => &self.model,
            Side::Rtl => &self.rtl,
        };
        // After a halt the history already has the beat of that cycle.
        let plane = outputs.first().filter(|_| self.halt.is_none())?.tx?.plane;
        let mut bytes = self.history.sending.clone();
        let taken = outputs
            .iter()
            .zip(&self.inputs)
            .filter(|(_, it)| it.tx_ready);
        for tx in taken.filter_map(|(outputs, _)| outputs.tx) {
            bytes.extend_from_slice(tx.beat.bytes());
            if tx.beat.last {
                break;
            }
        }
        Some((plane, bytes))
    }
}

/// The next inputs from a host and network that take everything and offer nothing new. An offer
/// that the model has not taken stays, as AXI demands.
fn draining_inputs(inputs: &Inputs, model: &Outputs) -> Inputs {
    Inputs {
        tx_ready: true,
        port_up: inputs.port_up,
        work: inputs.work.filter(|_| !model.work_ready),
        result_ready: true,
        completion_ready: true,
        event_ready: true,
        read_request_ready: true,
        write_request_ready: true,
        write_data_ready: true,
        aw: inputs.aw.filter(|_| !model.aw_ready),
        w: inputs.w.filter(|_| !model.w_ready),
        b_ready: true,
        ar: inputs.ar.filter(|_| !model.ar_ready),
        r_ready: true,
        ..Inputs::default()
    }
}

/// One half of a lockstep.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    /// The golden model.
    Model,
    /// The RTL.
    Rtl,
}

impl fmt::Display for Side {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Model => "model",
            Self::Rtl => "RTL",
        })
    }
}
