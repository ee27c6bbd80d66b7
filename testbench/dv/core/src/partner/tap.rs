//! Watches the model's trace ports, in every cycle that its host runs it.

use std::collections::{BTreeMap, VecDeque};

use mrc_model::ports::Trace;
use mrc_model::{Config, Engine, Halt, Inputs, Nic, Outputs};
use mrc_registers::{
    Code, CongestionAction, EndpointAction, NackVerdict, ReplyAction, RequestVerdict,
    RequesterAction, RxVerdict, ScoreAction, SprayAction, StubReason,
};

/// What one block made of a frame. Blocks after the parser name it by its QP's slot and its PSN.
#[derive(Clone, Copy)]
pub(super) enum Verdict {
    Parser(RxVerdict),
    Responder(RequestVerdict, u16, u32),
    /// The requester ignored a SACK, a NACK or an ACK.
    Ignored(u16, u32),
}

pub(super) struct Tap {
    nic: Nic,
    /// The verdicts that have not been taken, oldest first.
    pub verdicts: VecDeque<Verdict>,
    /// The counters, by address. They count trace codes, and reading the NIC's own takes cycles.
    counts: BTreeMap<u16, u64>,
}

impl Tap {
    pub fn new(nic: Nic) -> Self {
        Self {
            nic,
            verdicts: VecDeque::new(),
            counts: BTreeMap::new(),
        }
    }

    /// Every counter, with its name in lower case.
    pub fn counters(&self) -> Vec<(String, u64)> {
        let count = |address| self.counts.get(&address).copied().unwrap_or(0);
        let all = mrc_host::counter_registers();
        all.map(|it| (it.name.to_ascii_lowercase(), count(it.at)))
            .collect()
    }

    fn count<C: Code>(&mut self, code: u8) -> Option<C> {
        *self
            .counts
            .entry(C::COUNTERS? + 4 * u16::from(code))
            .or_default() += 1;
        C::from_code(code)
    }

    fn see(&mut self, trace: &Trace) {
        if let Some(verdict) = trace.rx_parser.and_then(|it| self.count(it.verdict)) {
            self.verdicts.push_back(Verdict::Parser(verdict));
        }
        if let Some(it) = trace.responder
            && let Some(verdict) = self.count(it.verdict)
        {
            self.verdicts
                .push_back(Verdict::Responder(verdict, it.qp, it.psn));
        }
        if let Some(it) = trace.requester
            && self.count(it.action) == Some(RequesterAction::Ignored)
        {
            self.verdicts.push_back(Verdict::Ignored(it.qp, it.psn));
        }
        (trace.reorder_buffer).map(|it| self.count::<ReplyAction>(it.action));
        trace.stub.map(|it| self.count::<StubReason>(it.reason));
        trace.nack.map(|it| self.count::<NackVerdict>(it.verdict));
        (trace.congestion).map(|it| self.count::<CongestionAction>(it.action));
        (trace.endpoint).map(|it| self.count::<EndpointAction>(it.action));
        (trace.path_scorer).map(|it| self.count::<ScoreAction>(it.action));
        trace.sprayer.map(|it| self.count::<SprayAction>(it.action));
    }
}

impl Engine for Tap {
    fn config(&self) -> &Config {
        Engine::config(&self.nic)
    }

    fn outputs(&self) -> &Outputs {
        self.nic.outputs()
    }

    fn step(&mut self, inputs: &Inputs) -> Result<&Outputs, Halt> {
        let trace = self.nic.step(inputs).trace;
        self.see(&trace);
        Ok(self.nic.outputs())
    }
}
