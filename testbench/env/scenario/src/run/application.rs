//! The software on one host: it keeps each QP's queues filled, and knows only what its NIC tells it.

use std::ops::Range;

use mrc_host::{Activity, Host};
use mrc_model::Engine;
use mrc_model::ports::Work;
use mrc_registers::WorkOpcode;

use super::connection::{Connection, SenderCommand};
use super::receiver::Receiver;
use super::scoreboard::Post;
use super::workload::Sender;
use crate::plan::Plan;
use crate::plan::placement::{Placement, Side};
use crate::plan::qpns::slot_of;

pub(crate) struct Application {
    nic: usize,
    /// By slot.
    qps: Vec<QpWork>,
}

/// The work that is posted on one QP.
struct QpWork {
    connection: usize,
    sender: Option<Sender>,
    receiver: Option<Receiver>,
    /// In a ring all-reduce, the slot of the QP that passes on what this one receives.
    ring_next: Option<usize>,
}

impl Application {
    /// The application of each host.
    pub fn all(plan: &Plan, senders: Vec<Sender>) -> Vec<Self> {
        let placement = &plan.placement;
        let qp = |&side: &Side| QpWork {
            connection: side.connection,
            sender: None,
            receiver: None,
            ring_next: (placement.end(side).ring_next).map(|next| placement.end(next).slot),
        };
        let mut all = Vec::from_iter(placement.hosts.iter().map(|host| Self {
            nic: host.nic,
            qps: host.slots.iter().map(qp).collect(),
        }));
        for sender in senders {
            let [own, peer] = [sender.side, sender.side.peer()].map(|side| placement.end(side));
            all[peer.host_index].qps[peer.slot].receiver = sender.receiver(plan);
            all[own.host_index].qps[own.slot].sender = Some(sender);
        }
        all
    }

    pub fn senders(&self) -> impl Iterator<Item = &Sender> {
        self.qps.iter().filter_map(|qp| qp.sender.as_ref())
    }

    pub fn sender_mut(&mut self, slot: usize) -> Option<&mut Sender> {
        self.qps[slot].sender.as_mut()
    }

    /// Takes in what the NIC did, and returns the slots on which more work may now be due.
    #[inline]
    pub fn hear(&mut self, activity: &Activity) -> [Option<usize>; 2] {
        let Activity::Completion(done) = activity else {
            return [None; 2];
        };
        let Some(slot) = slot_of(self.nic, done.qpn).filter(|&slot| slot < self.qps.len()) else {
            return [None; 2];
        };
        let qp = &mut self.qps[slot];
        match done.opcode == WorkOpcode::Receive as u8 {
            true => qp.receiver.iter_mut().for_each(|it| it.completed(done)),
            false => qp.sender.iter_mut().for_each(|it| it.completed(done)),
        }
        let ring_next = qp.ring_next;
        if let Some(sender) = ring_next.and_then(|slot| self.sender_mut(slot)) {
            sender.received += 1;
        }
        [ring_next, Some(slot)]
    }

    /// The work that is due on these slots. QPs take turns, so that the first does not fill the
    /// work queue alone.
    pub fn due(&mut self, slots: Range<usize>, now: u64, connections: &[Connection]) -> Vec<Post> {
        let mut posts = Vec::new();
        loop {
            let before = posts.len();
            let qps = self.qps[slots.clone()].iter_mut();
            for qp in qps.filter(|qp| connections[qp.connection].is_running()) {
                posts.extend(qp.receiver.as_mut().and_then(|it| it.next(now)));
                posts.extend(qp.sender.as_mut().and_then(|it| it.next(now)));
            }
            if posts.len() == before {
                return posts;
            }
        }
    }

    /// Takes a QP's part in a step of its connection's teardown.
    pub fn apply(&mut self, slot: usize, command: SenderCommand) -> Option<Post> {
        let qp = &mut self.qps[slot];
        if command == SenderCommand::Resume {
            qp.receiver.iter_mut().for_each(Receiver::restart);
        }
        qp.sender.as_mut()?.apply(command)
    }
}

/// Queues a work request at its host, and returns it as the NIC gets it, with any fault.
pub(crate) fn issue<E: Engine>(post: &Post, placement: &Placement, host: &mut Host<E>) -> Work {
    let mut work = post.work;
    if let Some(fault) = post.fault {
        fault.break_source(&work, host.memory_mut());
        work = fault.apply_to(work, placement.end(post.side.peer()).slot);
    }
    host.post(work);
    work
}
