//! Turns beats, commands and the host's channels into what the protocol's sampler takes.

use std::collections::VecDeque;

use mrc_model::ports::{self, Beat};
use mrc_model::{Inputs, Outputs};
use mrc_registers::{Code, EventKind, Operation, PostStatus, WorkOpcode, map};
use mrc_verbs::{Completion, QpEvent, Queue, Status, Work, Write};
use mrc_wire::{Frame, Psn, Qpn};

use super::registers::{Command, Registers};
use crate::protocol::{Connection, PortFrame, ProtocolSampler};

/// The most bytes kept of one frame, since a faulty NIC may never end it.
const MAX_FRAME_BYTES: usize = 16 << 10;

#[derive(Default)]
pub struct Traffic {
    pub protocol: ProtocolSampler,
    /// The frame in progress on each port.
    tx: Vec<u8>,
    rx: Vec<u8>,
    /// The work requests that await their result.
    offered: VecDeque<ports::Work>,
}

impl Traffic {
    /// Tracks a command that has succeeded.
    pub fn apply_command(&mut self, command: Command, registers: &Registers) {
        let get = |register| registers.get(register);
        let qp = Connection {
            qpn: Qpn::new(get(map::QPN_BASE).wrapping_add(command.index.into())),
            peer_qpn: Qpn::new(get(map::QP_PEER_QPN)),
            sq_psn: Psn::new(get(map::QP_SQ_PSN)),
            rq_psn: Psn::new(get(map::QP_RQ_PSN)),
            mpr: Some(get(map::QP_MPR) as u8),
            mpr_dest: Some(get(map::QP_MPR_DEST) as u8),
        };
        match command.operation {
            Operation::QpReset => self.protocol.reset(qp.qpn),
            Operation::QpError => self.protocol.stop(qp.qpn),
            Operation::QpRtr => self.protocol.start_receiving(&qp),
            Operation::QpRts => self.protocol.start_sending(&qp),
            _ => {}
        }
    }

    /// Also gives `watch` each frame that counted.
    pub fn sample(
        &mut self,
        inputs: &Inputs,
        outputs: &Outputs,
        registers: &Registers,
        mut watch: impl FnMut(PortFrame<'_>),
    ) {
        let protocol = &mut self.protocol;
        let mut take = |bytes: &[u8], is_received, plane| {
            let Ok(frame) = Frame::parse(bytes) else {
                return;
            };
            let seen = PortFrame {
                frame: &frame,
                is_received,
                plane,
                uncaptured: 0,
            };
            protocol.dscp.trimmed = Some(registers.get(map::DSCP_TRIMMED) as u8);
            protocol.dscp.trimmed_lasthop = Some(registers.get(map::DSCP_TRIMMED_LASTHOP) as u8);
            if protocol.frame(seen) {
                watch(seen);
            }
        };
        if let Some(tx) = outputs.tx.as_ref().filter(|_| inputs.tx_ready) {
            collect_beat(&mut self.tx, &tx.beat, |it| take(it, false, tx.plane));
        }
        if let Some(rx) = &inputs.rx {
            collect_beat(&mut self.rx, &rx.beat, |bytes| {
                if !rx.bad {
                    take(bytes, true, rx.plane);
                }
            });
        }
        self.sample_host(inputs, outputs);
    }

    fn sample_host(&mut self, inputs: &Inputs, outputs: &Outputs) {
        if let Some(work) = inputs.work.as_ref().filter(|_| outputs.work_ready) {
            self.offered.push_back(*work);
        }
        if let Some(result) = outputs.result.as_ref().filter(|_| inputs.result_ready)
            && let Some(index) = (self.offered.iter())
                .position(|work| (work.qpn, work.wr_id) == (result.qpn, result.wr_id))
            && let Some(work) = self.offered.remove(index)
            && result.status == PostStatus::Accepted as u8
        {
            self.protocol.post(Qpn::new(work.qpn), &as_verbs(&work));
        }
        if let Some(done) = (outputs.completion.as_ref()).filter(|_| inputs.completion_ready) {
            let is_receive = done.opcode == WorkOpcode::Receive as u8;
            let completion = Completion {
                queue: if is_receive {
                    Queue::Receive
                } else {
                    Queue::Send
                },
                wr_id: done.wr_id,
                status: Status(done.status),
                byte_len: done.length,
                immediate: is_receive.then_some(done.immediate),
            };
            self.protocol.complete(Qpn::new(done.qpn), &completion);
        }
        if let Some(event) = outputs.event.as_ref().filter(|_| inputs.event_ready) {
            let kind = match EventKind::from_code(event.kind) {
                Some(EventKind::QpFatal) => QpEvent::Fatal,
                Some(EventKind::QpReqErr) => QpEvent::InvalidRequest,
                Some(EventKind::QpAccessErr) => QpEvent::AccessError,
                _ => return,
            };
            self.protocol.qp_event(Qpn::new(event.qpn), kind);
        }
    }
}

fn collect_beat(bytes: &mut Vec<u8>, beat: &Beat, take: impl FnOnce(&[u8])) {
    if bytes.len() < MAX_FRAME_BYTES {
        bytes.extend_from_slice(beat.bytes());
    }
    if beat.last {
        take(bytes);
        bytes.clear();
    }
}

/// The parts of a work request that have bins.
fn as_verbs(work: &ports::Work) -> Work {
    if work.opcode == WorkOpcode::Receive as u8 {
        return Work::Receive { wr_id: work.wr_id };
    }
    Work::Write(Write {
        wr_id: work.wr_id,
        length: work.length,
        immediate: (work.opcode == WorkOpcode::WriteImm as u8).then_some(work.immediate),
        ..Write::default()
    })
}
