//! Converts between verbs' work requests and completions and those of the NIC's ports.

use mrc_model::ports;
use mrc_registers::WorkOpcode;
use mrc_verbs::{Completion, Queue, Status, Work, Write};

/// The work port's request for posting `work` to QP `qpn`.
pub fn encode_work(qpn: u32, work: Work) -> ports::Work {
    match work {
        Work::Receive { wr_id } => ports::Work {
            qpn,
            opcode: WorkOpcode::Receive as u8,
            wr_id,
            signalled: true,
            ..ports::Work::default()
        },
        Work::Write(write) => ports::Work {
            qpn,
            opcode: (write.immediate).map_or(WorkOpcode::Write, |_| WorkOpcode::WriteImm) as u8,
            wr_id: write.wr_id,
            signalled: write.signalled,
            solicited: false,
            local_address: write.local_address,
            lkey: write.lkey,
            length: write.length,
            remote_address: write.remote_address,
            rkey: write.rkey,
            immediate: write.immediate.unwrap_or(0),
        },
    }
}

/// What the work port's `work` asks for, without its QP number.
pub fn decode_work(work: &ports::Work) -> Work {
    if work.opcode == WorkOpcode::Receive as u8 {
        return Work::Receive { wr_id: work.wr_id };
    }
    Work::Write(Write {
        wr_id: work.wr_id,
        signalled: work.signalled,
        local_address: work.local_address,
        lkey: work.lkey,
        length: work.length,
        remote_address: work.remote_address,
        rkey: work.rkey,
        immediate: (work.opcode == WorkOpcode::WriteImm as u8).then_some(work.immediate),
    })
}

/// What the completion port's `done` says, without its QP number.
pub fn decode_completion(done: &ports::Completion) -> Completion {
    let is_receive = done.opcode == WorkOpcode::Receive as u8;
    let status = Status(done.status);
    Completion {
        queue: match is_receive {
            true => Queue::Receive,
            false => Queue::Send,
        },
        wr_id: done.wr_id,
        status,
        byte_len: done.length,
        immediate: (is_receive && status == Status::SUCCESS).then_some(done.immediate),
    }
}
