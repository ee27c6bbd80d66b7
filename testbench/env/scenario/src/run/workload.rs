//! The writes that a flow posts on one QP.

use std::collections::VecDeque;
use std::sync::Arc;

use fastrand::Rng;
use mrc_host::{Memory, Region};
use mrc_model::ports::{Completion, Work};
use mrc_registers::{CompletionStatus, WorkOpcode};

use super::connection::SenderCommand;
use super::receiver::Receiver;
use super::scoreboard::Post;
use crate::file::flow::{Flow, FlowFault};
use crate::file::qp::{Envelope, QpTable};
use crate::plan::Plan;
use crate::plan::placement::{End, Side};
use crate::plan::qpns::qpn;
use crate::plan::regions::{SOURCE, destination, region_of, source};
use crate::plan::ring::Ring;

/// A QP's first bytes land just below a 4 GiB line, so that an early message needs the carry.
const FIRST_OFFSET: u64 = (4 << 30) - (8 << 10);

/// Posts the writes of one direction of a connection.
pub(crate) struct Sender {
    flow: Arc<Flow>,
    ring: Option<Ring>,
    /// The end that sends.
    pub side: Side,
    own: End,
    peer: End,
    /// This direction's messages have the flow's `fault`.
    is_initiator: bool,
    /// In a ring, the messages that have come from the NIC before its own.
    pub received: u64,
    /// The cycle, from the start of work, in which posting starts.
    pub starts: u64,
    stops: u64,
    depth: usize,
    /// The `wr_id` of each write that has not completed, oldest first.
    outstanding: VecDeque<u64>,
    /// The peer's receives that no posted WriteIMM will use up, as far as the sender has heard.
    pub spare_receives: usize,
    posted: u64,
    /// The bytes of line that the posted writes need, if each packet is sent once.
    pub line_bytes: u64,
    /// Where the last message's destination ends.
    placed_to: u64,
    region: Region,
    /// The next write, once drawn. A WriteIMM waits here for a receive.
    next: Option<Work>,
    /// The last write asked for no completion, so another must follow it.
    is_unsignalled: bool,
    /// A write has failed, and the QP has not been reset since.
    has_failed: bool,
    /// The QP has failed for good.
    is_closed: bool,
    random: Rng,
}

impl Sender {
    /// `flow` is that of the side's connection.
    pub fn new(plan: &Plan, flow: Arc<Flow>, side: Side, random: Rng) -> Self {
        let connection_plan = &plan.placement.connections[side.connection];
        let (own, peer) = (
            connection_plan.ends[side.side],
            connection_plan.ends[1 - side.side],
        );
        let depth = plan.depth(&flow, plan.placement.qps[connection_plan.flow]);
        let stops = match (flow.until, plan.measured_cycles()) {
            (Some(until), _) => plan.cycles(until),
            (None, Some(measured)) if flow.is_stream() => measured.end,
            _ => u64::MAX,
        };
        Self {
            ring: plan.rings[connection_plan.flow],
            side,
            own,
            peer,
            is_initiator: side.side == connection_plan.initiator,
            received: 0,
            starts: plan.cycles(flow.at),
            stops,
            depth,
            outstanding: VecDeque::new(),
            spare_receives: 0,
            posted: 0,
            line_bytes: 0,
            placed_to: destination(peer.slot) + FIRST_OFFSET,
            region: region_of(peer.slot, peer.domain, &plan.config()),
            next: None,
            is_unsignalled: false,
            has_failed: false,
            is_closed: false,
            flow,
            random,
        }
    }

    /// What posts the receives at the peer, if the flow has WriteIMMs.
    pub fn receiver(&self, plan: &Plan) -> Option<Receiver> {
        (self.flow.write_imm.fraction() > 0.0).then(|| {
            let (side, qpn) = (self.side.peer(), qpn(self.peer.nic, self.peer.slot));
            let depth = self.depth.min(plan.config().receives);
            Receiver::new(side, qpn, self.starts, depth, self.random.clone().fork())
        })
    }

    pub fn is_stream(&self) -> bool {
        self.flow.is_stream()
    }

    /// Whether the sender has posted all that it ever will.
    pub fn is_finished(&self, now: u64) -> bool {
        let stopped = now >= self.stops && self.posted > 0;
        self.is_closed
            || (!self.is_unsignalled && (stopped || self.flow.count == Some(self.posted)))
    }

    /// The next write, if one is due.
    pub fn next(&mut self, now: u64) -> Option<Post> {
        let lacks_data = |ring: Ring| self.received < ring.needs(self.posted);
        let is_held = self.has_failed
            || self.outstanding.len() >= self.depth
            || self.ring.is_some_and(lacks_data);
        if now < self.starts || self.is_finished(now) || is_held {
            return None;
        }
        let write = self.next.take().unwrap_or_else(|| self.write());
        if write.opcode == WorkOpcode::WriteImm as u8 {
            // A WriteIMM that finds no receive is fatal (RSP-16).
            if self.spare_receives == 0 {
                self.next = Some(write);
                return None;
            }
            self.spare_receives -= 1;
        }
        self.outstanding.push_back(write.wr_id);
        let (side, fault) = (self.side, self.fault());
        self.posted += 1;
        self.line_bytes += line_bytes(&self.flow.qp, &write);
        self.is_unsignalled = !write.signalled;
        Some(Post {
            side,
            work: write,
            fault,
        })
    }

    /// Takes in a completion, which also stands for the unsignalled writes before it. One from
    /// before a reset matches nothing.
    pub fn completed(&mut self, done: &Completion) {
        if let Some(index) = self.outstanding.iter().position(|&it| it == done.wr_id) {
            self.outstanding.drain(..=index);
            self.has_failed |= done.status != CompletionStatus::Success as u8;
        }
    }

    /// Takes the sender's part in a step of its connection's teardown.
    pub fn apply(&mut self, order: SenderCommand) -> Option<Post> {
        (self.is_unsignalled, self.has_failed) = (false, false);
        self.outstanding.clear();
        self.is_closed = order == SenderCommand::Close;
        (order == SenderCommand::Drain).then(|| {
            let work = Work {
                qpn: qpn(self.own.nic, self.own.slot),
                wr_id: self.random.u64(..),
                signalled: true,
                remote_address: self.placed_to,
                ..Work::default()
            };
            Post {
                side: self.side,
                work,
                fault: None,
            }
        })
    }

    /// The fault to inject into the next write, if any.
    fn fault(&self) -> Option<FlowFault> {
        let is_due = self.is_initiator && self.posted == self.flow.fault_at;
        self.flow
            .fault
            .filter(|&fault| is_due && fault != FlowFault::Retries)
    }

    fn write(&mut self) -> Work {
        // A fault needs a byte to bear on.
        let shortest = u32::from(self.fault().is_some());
        let (flow, random) = (&*self.flow, &mut self.random);
        let size = flow.size.0[self.posted as usize % flow.size.0.len()];
        let length = random.u32(size.min..=size.max).max(shortest);
        let aligned = |address: u64| address.next_multiple_of(flow.align.0);
        // The gap makes a byte too many, at either end, a stray write.
        let remote_address = aligned(self.placed_to + random.u64(1..=256));
        self.placed_to = remote_address + u64::from(length);

        let number = self.posted + 1;
        let has_immediate = random.f64() < flow.write_imm.fraction();
        Work {
            opcode: match has_immediate {
                true => WorkOpcode::WriteImm as u8,
                false => WorkOpcode::Write as u8,
            },
            qpn: qpn(self.own.nic, self.own.slot),
            wr_id: random.u64(..),
            signalled: number.is_multiple_of(flow.signal_every as u64)
                || flow.count == Some(number),
            solicited: has_immediate && random.bool(),
            local_address: aligned(SOURCE.base + random.u64(..SOURCE.length / 2)),
            lkey: source(self.own.domain).key,
            length,
            remote_address,
            rkey: self.region.key,
            immediate: random.u32(..),
        }
    }
}

impl FlowFault {
    /// Breaks the memory from which a write comes, if that is the fault.
    pub fn break_source(self, work: &Work, memory: &mut Memory) {
        if self == Self::ReadError {
            memory.fail_reads(last_byte(work.local_address, work));
        }
    }

    /// Breaks the memory to which a write goes, if that is the fault.
    pub fn break_destination(self, work: &Work, memory: &mut Memory) {
        if self == Self::WriteError {
            memory.fail_writes(last_byte(work.remote_address, work));
        }
    }
}

fn last_byte(start: u64, work: &Work) -> std::ops::Range<u64> {
    let end = start + u64::from(work.length);
    end - 1..end
}

/// Preamble, gap and FCS (24), Ethernet (14), UDP (8), BTH (12), METH (4), RETH (16) and iCRC (4).
const FIXED_OVERHEAD: u64 = 82;
/// The bytes of line that all the packets of a write take.
fn line_bytes(qp: &QpTable, write: &Work) -> u64 {
    let (length, has_immediate) = (
        u64::from(write.length),
        write.opcode == WorkOpcode::WriteImm as u8,
    );
    let packets = length.div_ceil(qp.pmtu.0).max(1);
    length.next_multiple_of(4) + packets * overhead(qp) + 4 * u64::from(has_immediate)
}

/// The bytes of line that a write packet takes beyond its payload.
fn overhead(qp: &QpTable) -> u64 {
    let envelope = match qp.envelope {
        Envelope::Ipv4 => 20,
        Envelope::Ipv6 => 40,
        Envelope::Srv6 => 80,
        Envelope::Srv6Srh | Envelope::Srv6SrhCopy => 104,
    };
    FIXED_OVERHEAD + envelope + 4 * u64::from(qp.timestamps)
}
