//! The work that a flow posts on one QP, in one direction.

use fastrand::Rng;
use mrc_host::Region;
use mrc_model::ports::Work;
use mrc_registers::WorkOpcode;

use crate::Scenario;
use crate::connection::Order;
use crate::flows::line_bytes;
use crate::regions::{SOURCE, destination, region_of, source};
use crate::scenario::faults::FlowFault;
use crate::scenario::file::Flow;
use crate::scenario::ring::Ring;
use crate::scenario::roster::{End, Side};
use crate::scoreboard::Backlog;
use crate::setup::qpn;

/// A work request for one QP.
#[derive(Clone, Copy)]
pub(crate) struct Post {
    pub side: Side,
    /// As it would be with no fault.
    pub work: Work,
    pub fault: Option<FlowFault>,
}

/// Both ends of one direction of a connection.
pub(crate) struct Sender<'a> {
    flow: &'a Flow,
    /// The end that sends.
    pub side: Side,
    own: End,
    peer: End,
    /// Its messages have the flow's `fault`.
    is_lead: bool,
    /// In a ring, the messages that have come from the NIC before its own.
    pub received: u64,
    /// The cycles from the start of work in which it starts and stops posting.
    pub starts: u64,
    stops: u64,
    depth: usize,
    /// Receives that the peer keeps posted.
    receives: usize,
    posted: u64,
    /// The line time that those writes need, if each packet is sent once.
    pub line_bytes: u64,
    /// Where the last message's destination ends.
    placed_to: u64,
    region: Region,
    /// The next write, once drawn. A WriteIMM waits here for a receive.
    next: Option<Work>,
    /// The last write asked for no completion, so another must follow it.
    is_unsignalled: bool,
    /// Its QP has failed for good.
    is_closed: bool,
    random: Rng,
}

impl<'a> Sender<'a> {
    pub fn new(scenario: &'a Scenario, side: Side, random: Rng) -> Self {
        let pairing = &scenario.roster.connections[side.connection];
        let (own, peer) = (pairing.ends[side.side], pairing.ends[1 - side.side]);
        let flow = &scenario.file.flow[pairing.flow];
        let depth = scenario.depth(flow, scenario.roster.qps[pairing.flow]);
        let stops = match (flow.until, scenario.measured_cycles()) {
            (Some(until), _) => scenario.cycles(until),
            (None, Some(measured)) if flow.is_stream() => measured.end,
            _ => u64::MAX,
        };
        let receives = match flow.write_imm.fraction() > 0.0 {
            true => depth.min(scenario.config().receives),
            false => 0,
        };
        Self {
            flow,
            side,
            own,
            peer,
            is_lead: side.side == pairing.lead,
            received: 0,
            starts: scenario.cycles(flow.at),
            stops,
            depth,
            receives,
            posted: 0,
            line_bytes: 0,
            placed_to: destination(peer.slot),
            region: region_of(peer.slot, peer.domain, &scenario.config()),
            next: None,
            is_unsignalled: false,
            is_closed: false,
            random,
        }
    }

    pub fn is_stream(&self) -> bool {
        self.flow.is_stream()
    }

    /// Whether it has posted all that it ever will.
    pub fn is_finished(&self, now: u64) -> bool {
        let stopped = now >= self.stops && self.posted > 0;
        self.is_closed
            || (!self.is_unsignalled && (stopped || self.flow.count == Some(self.posted)))
    }

    /// The next work request that is due, at any host or at the seat `only`.
    pub fn next(&mut self, now: u64, backlog: Backlog, only: Option<usize>) -> Option<Post> {
        if now < self.starts || self.is_finished(now) {
            return None;
        }
        let may_post = |end: End| only.is_none_or(|seat| seat == end.seat);
        if backlog.receives < self.receives && may_post(self.peer) {
            let (side, work) = (self.side.peer(), self.receive());
            return Some(Post {
                side,
                work,
                fault: None,
            });
        }
        let lacks_data = |ring: Ring| self.received < ring.needs(self.posted);
        if backlog.sends >= self.depth
            || !may_post(self.own)
            || self.flow.ring.is_some_and(lacks_data)
        {
            return None;
        }
        let write = self.next.take().unwrap_or_else(|| self.write());
        // A WriteIMM that finds no receive is fatal (RSP-16).
        if write.opcode == WorkOpcode::WriteImm as u8 && backlog.spare_receives == 0 {
            self.next = Some(write);
            return None;
        }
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

    /// Follows its connection through a teardown.
    pub fn obey(&mut self, order: Order) -> Option<Post> {
        self.is_unsignalled = false;
        self.is_closed = order == Order::Close;
        (order == Order::Drain).then(|| {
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

    /// What is to be wrong with the next write.
    fn fault(&self) -> Option<FlowFault> {
        let is_due = self.is_lead && self.posted == self.flow.fault_at;
        self.flow
            .fault
            .filter(|&fault| is_due && fault != FlowFault::Retries)
    }

    fn receive(&mut self) -> Work {
        Work {
            opcode: WorkOpcode::Receive as u8,
            qpn: qpn(self.peer.nic, self.peer.slot),
            wr_id: self.random.u64(..),
            ..Work::default()
        }
    }

    fn write(&mut self) -> Work {
        // A fault needs a byte to bear on.
        let shortest = u32::from(self.fault().is_some());
        let (flow, random) = (self.flow, &mut self.random);
        let size = flow.size.0[self.posted as usize % flow.size.0.len()];
        let length = random.u32(size.least..=size.most).max(shortest);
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
