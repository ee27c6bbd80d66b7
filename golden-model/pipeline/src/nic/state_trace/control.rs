//! The messages to and from the control blocks, as the state trace shows them.

use mrc_protocol::generator::Generator;
use mrc_protocol::requester::WorkRequest;
use mrc_registers::Operation;
use mrc_wire::Qpn;

use crate::blocks::Shared;
use crate::messages::{Command, Report, Slot};
use crate::ports::state_trace::*;
use crate::ports::{Completion, Event, PostResult};
use crate::queues::{CommandOffer, Recipient};

/// The command that is first offered in the present cycle, if there is one.
#[inline]
pub fn new_command(offer: &CommandOffer, shared: &Shared) -> Option<CommandTrace> {
    let is_for = |recipient| offer.is_new_in(shared.clock.cycle, recipient);
    let recipients = CommandTrace {
        to_congestion: is_for(Recipient::Congestion),
        to_sprayer: is_for(Recipient::Sprayer),
        to_responder: is_for(Recipient::Responder),
        to_requester: is_for(Recipient::Requester),
        ..CommandTrace::default()
    };
    let (index, command) = offer.peek();
    (recipients != CommandTrace::default()).then(|| CommandTrace {
        operation: operation(command) as u8,
        index,
        is_new: matches!(command, Command::Reset { .. }) && index == shared.qp_limit,
        generation: match *command {
            Command::Reset { generation } | Command::Rts { generation, .. } => generation,
            _ => 0,
        },
        ..recipients
    })
}

fn operation(command: &Command) -> Operation {
    match command {
        Command::Reset { .. } => Operation::QpReset,
        Command::Init(..) => Operation::QpInit,
        Command::Rtr(..) => Operation::QpRtr,
        Command::Rts { .. } => Operation::QpRts,
        Command::Error => Operation::QpError,
        Command::Update { .. } => Operation::QpUpdate,
        Command::EvQuery(_) => Operation::EvQuery,
        Command::ProfileSet { .. } => Operation::ProfileSet,
        Command::EvSet(..) => Operation::EvSet,
        Command::EvDeny(_, true) => Operation::EvDeny,
        Command::EvDeny(_, false) => Operation::EvAllow,
        Command::Generate(Generator::Fill(_)) => Operation::ProfileFill,
        Command::Generate(Generator::Auto(_)) => Operation::ProfileAuto,
        Command::Generate(Generator::Field(_)) => Operation::ProfileField,
        Command::PortDeny(_) => Operation::PortDeny,
        Command::PortSet(_) => Operation::PortSet,
        Command::EvProbe { .. } => Operation::EvProbe,
    }
}

pub fn post(&(qp, work): &(Slot, WorkRequest)) -> PostEntry {
    PostEntry {
        qp,
        wr_id: work.wr_id,
        has_immediate: work.immediate.is_some(),
        signalled: work.signalled,
        solicited: work.solicited,
        local_address: work.local_address,
        lkey: work.lkey,
        length: work.length.0,
        remote_address: work.remote_address,
        rkey: work.rkey,
        immediate: work.immediate.unwrap_or(0),
    }
}

pub fn receive_post(&(qp, wr_id): &(Slot, u64)) -> ReceivePostEntry {
    ReceivePostEntry { qp, wr_id }
}

pub fn report(&(qp, kind): &Report) -> ReportEntry {
    ReportEntry {
        qp: qp.slot,
        generation: qp.generation,
        kind: kind as u8,
    }
}

pub fn result(result: &PostResult, base: Qpn) -> ResultEntry {
    ResultEntry {
        qp: slot(result.qpn, base),
        wr_id: result.wr_id,
        status: result.status,
    }
}

pub fn completion(completion: &Completion, base: Qpn) -> CompletionEntry {
    CompletionEntry {
        qp: slot(completion.qpn, base),
        wr_id: completion.wr_id,
        opcode: completion.opcode,
        status: completion.status,
        length: completion.length,
        immediate: completion.immediate,
        solicited: completion.solicited,
    }
}

pub fn event(event: &Event, base: Qpn) -> EventEntry {
    EventEntry {
        kind: event.kind,
        qp: slot(event.qpn, base),
        ev: event.ev,
        lost: event.lost,
        data: event.data,
    }
}

fn slot(qpn: u32, base: Qpn) -> Slot {
    qpn.wrapping_sub(base.get()) as Slot
}
