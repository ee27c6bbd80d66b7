//! The AXI4-Lite port, and the counters.

mod file;

use mrc_registers::*;

pub use file::{RegisterFile, Settings};

use super::Shared;
use crate::event_queue::ALL_BLOCKS;
use crate::parts::{Cycle, Queue};
use crate::ports::state_trace::{REGISTER_WRITE, RegisterWriteTrace};
use crate::ports::{
    OKAY, RegisterAddress, RegisterRead, RegisterResponse, RegisterWrite, SLVERR, Trace,
};
use crate::queues::Queues;
use crate::{Config, Inputs, Outputs};

const ALL_STROBES: u8 = 0b1111;

#[derive(Clone, Debug)]
pub struct Registers {
    file: RegisterFile,
    /// Some channel may hold an entry. While none does, the port costs next to nothing.
    in_use: bool,
    aw: Queue<RegisterAddress>,
    w: Queue<RegisterWrite>,
    b: Queue<RegisterResponse>,
    ar: Queue<RegisterAddress>,
    r: Queue<RegisterRead>,
    /// The word written to `COMMAND`, for as long as it is in progress.
    command: Queue<u32>,
}

impl Registers {
    pub fn new(config: &Config) -> Self {
        Self {
            file: RegisterFile::new(config),
            in_use: false,
            aw: Queue::new(1),
            w: Queue::new(1),
            b: Queue::new(1),
            ar: Queue::new(1),
            r: Queue::new(1),
            command: Queue::new(1),
        }
    }

    pub fn file(&self) -> &RegisterFile {
        &self.file
    }

    pub fn file_mut(&mut self) -> &mut RegisterFile {
        &mut self.file
    }

    /// The command in progress.
    pub fn command(&self, cycle: Cycle) -> Option<u32> {
        self.command.head(cycle).copied()
    }

    pub fn end_command(&mut self, cycle: Cycle, status: CommandStatus) {
        self.command.pop(cycle);
        self.file.set(map::COMMAND_STATUS, status as u32);
        self.respond(cycle, status == CommandStatus::Ok);
    }

    /// Serves the AXI4-Lite port, and counts `showing`: what the trace ports show in this cycle.
    #[inline]
    pub fn step(
        &mut self,
        shared: &mut Shared,
        queues: &mut Queues,
        inputs: &Inputs,
        showing: &Trace,
    ) {
        if self.in_use || inputs.aw.is_some() || inputs.w.is_some() || inputs.ar.is_some() {
            self.serve(shared, queues, inputs);
        }
        if queues.trace.is_showing() {
            self.count(showing);
        }
    }

    #[cold]
    fn serve(&mut self, shared: &mut Shared, queues: &mut Queues, inputs: &Inputs) {
        let cycle = shared.clock.cycle;
        self.in_use = true;
        if let Some((state, score)) = queues.ev_status.pop(cycle) {
            self.file.set(map::EV_STATE, state as u32);
            self.file.set(map::EV_SCORE, score.into());
        }
        self.read(shared);
        self.write(shared, queues);
        self.aw.accept(cycle, inputs.aw);
        self.w.accept(cycle, inputs.w);
        self.ar.accept(cycle, inputs.ar);
        queues.wakeups.wake(cycle + 1, ALL_BLOCKS);
    }

    /// Ends the cycle, once `qp_control` has had its chance to respond.
    #[inline]
    pub fn drive(&mut self, cycle: Cycle, inputs: &Inputs, outputs: &mut Outputs) {
        if self.in_use {
            self.b.drive(cycle, inputs.b_ready, &mut outputs.b);
            self.r.drive(cycle, inputs.r_ready, &mut outputs.r);
            outputs.aw_ready = self.aw.has_room(cycle + 1);
            outputs.w_ready = self.w.has_room(cycle + 1);
            outputs.ar_ready = self.ar.has_room(cycle + 1);
            self.in_use = !(outputs.aw_ready && outputs.w_ready && outputs.ar_ready)
                || outputs.b.is_some()
                || outputs.r.is_some()
                || self.command.has_entry(cycle + 1);
        }
    }

    fn read(&mut self, shared: &Shared) {
        let cycle = shared.clock.cycle;
        if self.r.has_room(cycle)
            && let Some(RegisterAddress { address }) = self.ar.pop(cycle)
        {
            self.file.set(map::NOW, shared.clock.now.0);
            self.file.set(map::QP_LIMIT, shared.qp_limit.into());
            let read = match self.file.word(address) {
                Some(word) => RegisterRead {
                    data: word.value,
                    response: OKAY,
                },
                None => RegisterRead {
                    data: 0,
                    response: SLVERR,
                },
            };
            self.r.push(cycle, read);
        }
    }

    fn write(&mut self, shared: &mut Shared, queues: &mut Queues) {
        let cycle = shared.clock.cycle;
        if self.w.has_entry(cycle)
            && self.b.has_room(cycle)
            && !self.command.has_entry(cycle)
            && let Some(RegisterAddress { address }) = self.aw.pop(cycle)
            && let Some(RegisterWrite { data, strobes }) = self.w.pop(cycle)
        {
            let is_whole = strobes & ALL_STROBES == ALL_STROBES;
            let Some(word) = self
                .file
                .word(address)
                .filter(|word| is_whole && data & !word.bits == 0)
            else {
                return self.respond(cycle, false);
            };
            match word.kind {
                Kind::Command => return self.command.push(cycle, data),
                Kind::Operand => word.value = data,
                Kind::Setting if !shared.settings.enabled => {
                    word.value = data;
                    shared.settings = self.file.settings();
                    if shared.settings.enabled {
                        shared.clock.start(shared.settings.cycles_per_tick);
                    }
                }
                _ => return self.respond(cycle, false),
            }
            if let Some(tracer) = &mut queues.state_trace {
                let written = RegisterWriteTrace { address, data };
                tracer.at(cycle + 1).show(REGISTER_WRITE, written);
            }
            self.respond(cycle, true);
        }
    }

    fn respond(&mut self, cycle: Cycle, is_done: bool) {
        self.b.push(
            cycle,
            RegisterResponse {
                response: if is_done { OKAY } else { SLVERR },
            },
        );
    }

    fn count(&mut self, trace: &Trace) {
        let file = &mut self.file;
        file.count::<RxVerdict>(trace.rx_parser.map(|event| event.verdict));
        file.count::<RequestVerdict>(trace.responder.map(|event| event.verdict));
        file.count::<ReplyAction>(trace.reorder_buffer.map(|event| event.action));
        file.count::<StubReason>(trace.stub.map(|event| event.reason));
        file.count::<RequesterAction>(trace.requester.map(|event| event.action));
        file.count::<NackVerdict>(trace.nack.map(|event| event.verdict));
        file.count::<CongestionAction>(trace.congestion.map(|event| event.action));
        file.count::<EndpointAction>(trace.endpoint.map(|event| event.action));
        file.count::<SprayAction>(trace.sprayer.map(|event| event.action));
        file.count::<ScoreAction>(trace.path_scorer.map(|event| event.action));
    }
}
