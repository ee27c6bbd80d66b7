//! Bins that one cycle's events decide.

use mrc_model::ports::Trace;
use mrc_model::{Inputs, Outputs};
use mrc_registers::Operation;

use crate::bins::Bins;
use crate::plan::nic::{ACTORS, Group};
use crate::sample::registers::{Command, Registers};

pub fn sample(inputs: &Inputs, outputs: &Outputs, registers: &Registers, bins: &mut Bins<Group>) {
    let trace = &outputs.trace;
    let responder = (trace.responder.map(|it| it.qp)).or(trace.reorder_buffer.map(|it| it.qp));
    let requester = (trace.requester.map(|it| it.qp)).or(trace.nack.map(|it| it.qp));
    let sprayer = (trace.sprayer.map(|it| it.qp)).or(trace.path_scorer.map(|it| it.qp));
    let work = inputs.work.as_ref().filter(|_| outputs.work_ready);
    let completion = (outputs.completion.as_ref()).filter(|_| inputs.completion_ready);
    // In the order of `ACTORS`.
    let slots: [Option<u16>; ACTORS.len()] = [
        work.and_then(|it| registers.slot(it.qpn)),
        trace.rx_parser.and_then(|it| registers.slot(it.qpn)),
        responder,
        requester,
        trace.congestion.map(|it| it.qp),
        sprayer,
        completion.and_then(|it| registers.slot(it.qpn)),
    ];
    for (first, slot) in slots.iter().enumerate().filter(|(_, slot)| slot.is_some()) {
        for second in (first + 1..slots.len()).filter(|&second| slots[second] == *slot) {
            bins.hit(Group::Collision, (ACTORS[first], ACTORS[second]));
        }
    }
    if let Some(command) = registers.in_progress() {
        let engines = [
            ("responder", responder),
            ("requester", requester),
            ("sprayer", sprayer),
        ];
        sample_command(command, engines, bins);
    }
    sample_codes(trace, bins);
}

/// The name in the plan of a command that can strike a QP at work.
pub fn upset_of(operation: Operation) -> Option<&'static str> {
    match operation {
        Operation::QpReset => Some("reset"),
        Operation::QpError => Some("error"),
        Operation::QpUpdate => Some("update"),
        _ => None,
    }
}

fn sample_command(command: Command, engines: [(&str, Option<u16>); 3], bins: &mut Bins<Group>) {
    if let Some(name) = upset_of(command.operation) {
        let points = engines.map(|(engine, slot)| ((name, engine), slot == Some(command.index)));
        bins.each(Group::CommandMeets, points);
    }
}

fn sample_codes(trace: &Trace, bins: &mut Bins<Group>) {
    let codes = [
        (Group::RxVerdict, trace.rx_parser.map(|it| it.verdict)),
        (Group::Request, trace.responder.map(|it| it.verdict)),
        (Group::Reply, trace.reorder_buffer.map(|it| it.action)),
        (Group::NackSent, trace.stub.map(|it| it.reason)),
        (Group::NackTaken, trace.nack.map(|it| it.verdict)),
        (Group::Requester, trace.requester.map(|it| it.action)),
        (Group::Spray, trace.sprayer.map(|it| it.action)),
        (Group::Score, trace.path_scorer.map(|it| it.action)),
        (Group::Congestion, trace.congestion.map(|it| it.action)),
        (Group::Endpoint, trace.endpoint.map(|it| it.action)),
    ];
    for (group, code) in codes {
        if let Some(code) = code {
            bins.hit(group, code);
        }
    }
}
