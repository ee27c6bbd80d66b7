//! The work that a flow posts on one QP, in one direction.

use fastrand::Rng;
use mrc_host::Region;
use mrc_model::ports::Work;
use mrc_registers::WorkOpcode;

use crate::Scenario;
use crate::connection::Order;
use crate::scenario::faults::FlowFault;
use crate::scenario::file::Flow;
use crate::scoreboard::Backlog;
use crate::setup::{SOURCE, destination, peer, qpn, region_of};

/// A work request for one NIC.
#[derive(Clone, Copy)]
pub(crate) struct Post {
    pub nic: usize,
    /// As it would be with no fault.
    pub work: Work,
    pub fault: Option<FlowFault>,
}

/// Both ends of one direction of a connection.
pub(crate) struct Sender<'a> {
    flow: &'a Flow,
    /// The NIC that sends.
    pub nic: usize,
    pub slot: usize,
    /// The cycles from the start of work in which it starts and stops posting.
    pub starts: u64,
    stops: u64,
    depth: usize,
    /// Receives that the peer keeps posted.
    receives: usize,
    posted: u64,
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
    pub fn new(
        scenario: &Scenario,
        flow: &'a Flow,
        qps: usize,
        nic: usize,
        slot: usize,
        random: Rng,
    ) -> Self {
        let depth = scenario.depth(flow, qps);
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
            nic,
            slot,
            starts: scenario.cycles(flow.at),
            stops,
            depth,
            receives,
            posted: 0,
            placed_to: destination(slot),
            region: region_of(slot, &scenario.config()),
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

    /// The next work request that is due.
    pub fn next(&mut self, now: u64, backlog: Backlog) -> Option<Post> {
        if now < self.starts || self.is_finished(now) {
            return None;
        }
        if backlog.receives < self.receives {
            let (nic, work) = (peer(self.nic), self.receive());
            return Some(Post {
                nic,
                work,
                fault: None,
            });
        }
        if backlog.sends >= self.depth {
            return None;
        }
        let write = self.next.take().unwrap_or_else(|| self.write());
        // A WriteIMM that finds no receive is fatal (RSP-16).
        if write.opcode == WorkOpcode::WriteImm as u8 && backlog.spare_receives == 0 {
            self.next = Some(write);
            return None;
        }
        let (nic, fault) = (self.nic, self.fault());
        self.posted += 1;
        self.is_unsignalled = !write.signalled;
        Some(Post {
            nic,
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
                qpn: qpn(self.nic, self.slot),
                wr_id: self.random.u64(..),
                signalled: true,
                remote_address: self.placed_to,
                ..Work::default()
            };
            Post {
                nic: self.nic,
                work,
                fault: None,
            }
        })
    }

    /// What is to be wrong with the next write.
    fn fault(&self) -> Option<FlowFault> {
        let is_due = self.nic == self.flow.from && self.posted == self.flow.fault_at;
        self.flow
            .fault
            .filter(|&fault| is_due && fault != FlowFault::Retries)
    }

    fn receive(&mut self) -> Work {
        Work {
            opcode: WorkOpcode::Receive as u8,
            qpn: qpn(peer(self.nic), self.slot),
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
            qpn: qpn(self.nic, self.slot),
            wr_id: random.u64(..),
            signalled: number.is_multiple_of(flow.signal_every as u64)
                || flow.count == Some(number),
            solicited: has_immediate && random.bool(),
            local_address: aligned(SOURCE.base + random.u64(..SOURCE.length / 2)),
            lkey: SOURCE.key,
            length,
            remote_address,
            rkey: self.region.key,
            immediate: random.u32(..),
        }
    }
}
