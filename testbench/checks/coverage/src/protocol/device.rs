//! Finds the QP of each frame and host event at one device.
//!
//! A write names only the QP that it goes to, so a sender is known by its peer and a receiver by its
//! own number. SACKs and NACKs join the two, by the low 16 bits of each number.

use std::collections::{BTreeMap, VecDeque};
use std::net::IpAddr;

use mrc_verbs::{Completion, QpEvent, Queue, Work};
use mrc_wire::{Headers, Psn, Qpn, Transport};

use super::frames::syndrome;
use super::paths::Path;
use super::receiver::Receiver;
use super::sender::Sender;
use super::seq::MAX_WINDOW;
use crate::bins::Bins;
use crate::plan::protocol::Group;

/// Further senders hit only the bins of single frames.
const MAX_SENDERS: usize = 16_384;
/// The most writes of one QP that are remembered until they complete.
const MAX_POSTS: usize = 65_536;

/// A peer's address, and the low 16 bits of its QP number.
type Remote = (IpAddr, u16);

/// A QP that the device's host has set up.
#[derive(Clone, Copy, Debug)]
pub struct Connection {
    /// The QP's number.
    pub qpn: Qpn,
    /// The peer's QP number.
    pub peer_qpn: Qpn,
    /// The first PSN that the QP sends.
    pub sq_psn: Psn,
    /// The first PSN that the QP expects.
    pub rq_psn: Psn,
    /// The window of the writes that the QP sends, in units of 128 packets.
    pub mpr: Option<u8>,
    /// The window of the writes that the QP receives.
    pub mpr_dest: Option<u8>,
}

#[derive(Default)]
pub struct Device {
    /// The window of a QP that was not declared.
    pub mpr: Option<u8>,
    senders: BTreeMap<Remote, Sender>,
    receivers: BTreeMap<u16, Receiver>,
    remotes: BTreeMap<u16, Remote>,
    /// The QPs that were declared, and have sent no write yet.
    declared: BTreeMap<u16, Connection>,
    /// For each QP, the id of each write that was posted, and whether it has an immediate.
    posts: BTreeMap<u16, VecDeque<(u64, bool)>>,
    /// The phase in which each QP's last sender ended.
    last_phases: BTreeMap<u16, &'static str>,
    /// The sender and the loss of the latest resend.
    last_resend: Option<(Remote, &'static str)>,
    /// How many senders are recovering, and how many receivers have holes.
    recovering: usize,
    with_holes: usize,
}

impl Device {
    /// Declares a QP's sender, which starts with its first write.
    pub fn declare(&mut self, qp: &Connection) {
        self.declared.insert(qp.qpn.pdcid(), *qp);
    }

    /// Starts a QP's receiver.
    pub fn expect(&mut self, qp: &Connection) {
        let mut receiver = Receiver::new(qp.rq_psn, true, qp.mpr_dest);
        receiver.peer_qpn = Some(qp.peer_qpn.pdcid());
        receiver.last_phase = (self.receivers.get(&qp.qpn.pdcid())).and_then(|old| old.last_phase);
        let old = self.receivers.insert(qp.qpn.pdcid(), receiver);
        self.with_holes -= usize::from(old.is_some_and(|it| it.has_holes()));
    }

    /// Ends a QP, by an error or else by the host's own act.
    pub fn end(&mut self, qpn: Qpn, event: Option<QpEvent>, bins: &mut Bins<Group>) {
        let ending = match event {
            None => "host",
            Some(QpEvent::Fatal) => "fatal",
            Some(QpEvent::InvalidRequest) => "req_err",
            Some(QpEvent::AccessError) => "access_err",
        };
        let local = qpn.pdcid();
        if self.declared.remove(&local).is_some() {
            bins.hit(Group::SenderEnds, (ending, "idle"));
        }
        if let Some(sender) = (self.remotes.get(&local).copied()).and_then(|it| self.take(it)) {
            bins.hit(Group::SenderEnds, (ending, sender.phase()));
            self.last_phases.insert(local, sender.phase());
            sender.end(event.map_or("reset", |_| "qp_error"), bins);
        }
        // A NAK may leave after the event, and is judged by what the receiver held.
        let old = self.receivers.get_mut(&local).filter(|it| !it.has_ended);
        if let Some(receiver) = old {
            receiver.last_phase = Some(receiver.phase());
            bins.hit(Group::ReceiverEnds, (ending, receiver.phase()));
            self.with_holes -= usize::from(receiver.has_holes());
            receiver.has_ended = true;
        }
    }

    pub fn post(&mut self, qpn: Qpn, work: &Work, bins: &mut Bins<Group>) {
        let kind = match work {
            Work::Receive { .. } => "receive",
            Work::Write(write) => {
                let has_immediate = write.immediate.is_some();
                bins.hit(Group::Message, (has_immediate, u64::from(write.length)));
                let posts = self.posts.entry(qpn.pdcid()).or_default();
                posts.drain(..posts.len().saturating_sub(MAX_POSTS - 1));
                posts.push_back((write.wr_id, has_immediate));
                write_kind(has_immediate)
            }
        };
        bins.hit(Group::PostMeets, (kind, self.sender_phase(qpn.pdcid())));
    }

    pub fn complete(&mut self, qpn: Qpn, completion: &Completion, bins: &mut Bins<Group>) {
        let kind = match completion.queue {
            Queue::Receive => Some("receive"),
            // Earlier writes were not signalled, or a reset has dropped them.
            Queue::Send => self.posts.get_mut(&qpn.pdcid()).and_then(|posts| {
                let index = posts.iter().position(|it| it.0 == completion.wr_id)?;
                Some(write_kind(posts.drain(..=index).next_back()?.1))
            }),
        };
        if let Some(kind) = kind {
            bins.hit(Group::Completion, (completion.status.0, kind));
        }
    }

    /// Forgets the work of a QP that was reset.
    pub fn drop_posts(&mut self, qpn: Qpn) {
        self.posts.remove(&qpn.pdcid());
    }

    pub fn sent(&mut self, headers: &Headers, plane: u8, bins: &mut Bins<Group>) {
        let (bth, to) = (&headers.bth, headers.ip.dst());
        let remote = (to, bth.dqp.pdcid());
        match &headers.transport {
            _ if bth.opcode.is_write() => {
                if !self.senders.get(&remote).is_some_and(|it| it.owns(bth)) {
                    if bth.rtx() {
                        return;
                    }
                    self.start_sender(remote, bth.psn, bins);
                }
                let mut loss = None;
                self.with_sender(remote, |it, others| {
                    loss = it.write(headers, plane, others, bins)
                });
                if let Some(loss) = loss
                    && let Some((other, earlier)) = self.last_resend.replace((remote, loss))
                    && other != remote
                {
                    bins.hit(Group::QpsAlternate, (earlier, loss, other.0 != to));
                }
            }
            Transport::Probe(_) => {
                self.with_sender(remote, |it, _| it.probe(Path::of(headers, plane)));
            }
            Transport::Sack(seth, state) => {
                let local = responder(bth.dqp, seth.spdcid, seth.dpdcid);
                self.with_receiver(local, seth.cack_psn, |receiver, _| {
                    (receiver.peer_ip, receiver.peer_qpn) = (Some(to), Some(remote.1));
                    receiver.sack(bth.rtx(), seth, state, bins);
                });
                self.join(local, remote);
            }
            Transport::Nack(neth) => {
                let local = responder(bth.dqp, neth.spdcid, neth.dpdcid);
                self.with_receiver(local, neth.nack_psn, |it, _| it.nack(neth));
            }
            Transport::Ack(aeth) if !matches!(syndrome(aeth.syndrome()), "ack" | "other") => {
                let is_its = |it: &&Receiver| {
                    it.peer_qpn == Some(remote.1) && it.peer_ip.is_none_or(|ip| ip == to)
                };
                for receiver in self.receivers.values().filter(is_its) {
                    receiver.nak(bth.psn, syndrome(aeth.syndrome()), bins);
                }
            }
            _ => {}
        }
    }

    pub fn received(&mut self, headers: &Headers, is_trimmed: bool, bins: &mut Bins<Group>) {
        let (bth, from) = (&headers.bth, headers.ip.src());
        let local = bth.dqp.pdcid();
        if bth.opcode.is_write() {
            let form = match is_trimmed {
                true => "trimmed",
                false if headers.congestion_experienced() => "marked",
                false => "whole",
            };
            let place = self.with_receiver(local, bth.psn, |receiver, others| {
                let is_peer = receiver.peer_ip.is_none_or(|ip| ip == from);
                is_peer.then(|| receiver.write(bth, form, others, bins))?
            });
            if let Some(place) = place {
                bins.hit(Group::Duplex, (place, self.sender_phase(local)));
            }
            return;
        }
        if let Some((spdcid, dpdcid)) = match &headers.transport {
            Transport::Sack(seth, _) => Some((seth.spdcid, seth.dpdcid)),
            Transport::Nack(neth) => Some((neth.spdcid, neth.dpdcid)),
            _ => None,
        } {
            self.join(local, (from, responder(bth.dqp, spdcid, dpdcid)));
        }
        let Some(&remote) = self.remotes.get(&local).filter(|it| it.0 == from) else {
            return;
        };
        self.with_sender(remote, |sender, _| match &headers.transport {
            Transport::Sack(seth, state) => sender.sack(bth.rtx(), seth, state, bins),
            Transport::Nack(neth) => sender.nack(bth.rtx(), neth, bins),
            Transport::Ack(aeth) => match syndrome(aeth.syndrome()) {
                "other" => {}
                syndrome => sender.ack(bth.psn, syndrome, bins),
            },
            _ => {}
        });
    }

    fn start_sender(&mut self, remote: Remote, psn: Psn, bins: &mut Bins<Group>) {
        if let Some(old) = self.take(remote) {
            old.end("reset", bins);
        }
        if self.senders.len() == MAX_SENDERS {
            return;
        }
        let distance = |qp: &Connection| i64::from(psn.since(qp.sq_psn));
        let is_its = |qp: &Connection| qp.peer_qpn.pdcid() == remote.1 && distance(qp) < MAX_WINDOW;
        let declared = (self.declared.values().copied().filter(is_its)).min_by_key(distance);
        let (first, mpr) = declared.map_or((psn, self.mpr), |qp| (qp.sq_psn, qp.mpr));
        self.senders.insert(remote, Sender::new(first, mpr));
        if let Some(qp) = declared {
            self.join(qp.qpn.pdcid(), remote);
        }
    }

    /// Gives the QP `local` the sender that writes to `remote`, unless another QP has it.
    fn join(&mut self, local: u16, remote: Remote) {
        if let Some(sender) = self
            .senders
            .get_mut(&remote)
            .filter(|it| it.local.is_none())
        {
            (sender.local, sender.last_phase) = (Some(local), self.last_phases.remove(&local));
            self.declared.remove(&local);
            if let Some(old) = self.remotes.insert(local, remote) {
                (self.senders.get_mut(&old).into_iter()).for_each(|it| it.local = None);
            }
        }
    }

    fn take(&mut self, remote: Remote) -> Option<Sender> {
        let sender = self.senders.remove(&remote)?;
        self.recovering -= usize::from(sender.is_recovering());
        sender.local.and_then(|local| self.remotes.remove(&local));
        Some(sender)
    }

    fn sender_phase(&self, local: u16) -> &'static str {
        let sender = self.remotes.get(&local).and_then(|it| self.senders.get(it));
        sender.map_or("idle", Sender::phase)
    }

    /// Calls `act` with a sender, and the number of other senders that are recovering.
    fn with_sender(&mut self, remote: Remote, act: impl FnOnce(&mut Sender, usize)) {
        if let Some(sender) = self.senders.get_mut(&remote) {
            let others = self.recovering - usize::from(sender.is_recovering());
            act(sender, others);
            self.recovering = others + usize::from(sender.is_recovering());
        }
    }

    /// Calls `act` with a receiver, and the number of other receivers that have holes. One that is
    /// not known starts near `psn`.
    fn with_receiver<T>(
        &mut self,
        local: u16,
        psn: Psn,
        act: impl FnOnce(&mut Receiver, usize) -> T,
    ) -> T {
        let new = || Receiver::new(psn, false, self.mpr);
        let receiver = self.receivers.entry(local).or_insert_with(new);
        let others = self.with_holes - usize::from(receiver.has_holes());
        let result = act(receiver, others);
        self.with_holes = others + usize::from(receiver.has_holes());
        result
    }
}

/// The responder's number in a reply to `requester`. Makers differ in which field has it.
fn responder(requester: Qpn, spdcid: u16, dpdcid: u16) -> u16 {
    match spdcid == requester.pdcid() {
        true => dpdcid,
        false => spdcid,
    }
}

fn write_kind(has_immediate: bool) -> &'static str {
    if has_immediate { "write_imm" } else { "write" }
}
