//! The toy's sending half. Packets are numbered from 0, at the QP's first PSN.

use std::time::Duration;

use mrc_vectors::{Completion, Event, QpSetup, Queue, Status, Write};
use mrc_wire::*;

use super::{FLUSHED, Flaw, Toy};

#[derive(Default)]
pub struct Requester {
    messages: Vec<Write>,
    packets: Vec<Packet>,
    /// How many packets have been sent, how many the cumulative PSN covers, and how many ACKed.
    sent: usize,
    covered: usize,
    acked: usize,
    completed: usize,
    window: usize,
    evs: Vec<EvState>,
    next_ev: usize,
    probes: u16,
}

#[derive(Clone, Copy, Default)]
struct Packet {
    message: usize,
    offset: u32,
    is_last: bool,
    is_delivered: bool,
    is_queued: bool,
    ev: usize,
    sent_at: Duration,
    retries: u8,
    /// Timeouts since the last NACK.
    timeouts: u8,
}

#[derive(Clone, Copy, PartialEq)]
enum EvState {
    Good,
    Skip,
    Bad { probe_at: Duration },
    Denied,
}

impl Requester {
    pub fn new(qp: &QpSetup) -> Self {
        let state = |ev| [EvState::Good, EvState::Denied][usize::from(qp.denied_evs.contains(&ev))];
        Self {
            window: 128 * usize::from(qp.mpr),
            evs: (0..qp.ev_count).map(state).collect(),
            ..Self::default()
        }
    }

    fn immediates(&self, messages: std::ops::Range<usize>) -> u16 {
        self.messages[messages]
            .iter()
            .filter_map(|it| it.immediate)
            .count() as u16
    }
}

impl Toy {
    pub fn queue(&mut self, write: &Write) {
        let pmtu = u32::from(self.qp().pmtu);
        for offset in (0..write.length.max(1)).step_by(pmtu as usize) {
            self.tx.packets.push(Packet {
                message: self.tx.messages.len(),
                offset,
                is_last: offset + pmtu >= write.length,
                ..Packet::default()
            });
        }
        self.tx.messages.push(*write);
        self.transmit();
    }

    pub fn transmit(&mut self) {
        let window = self.tx.window + usize::from(self.has(Flaw::IgnoresWindow));
        for number in self.tx.acked..self.tx.packets.len().min(self.tx.covered + window) {
            if self.has_failed {
                return;
            }
            let packet = self.tx.packets[number];
            let immediates = self.tx.immediates(self.tx.completed..packet.message + 1);
            if immediates > self.qp().max_wimm {
                return;
            }
            if number == self.tx.sent
                || (packet.is_queued && (!packet.is_delivered || packet.timeouts > 0))
            {
                self.send_packet(number);
            }
        }
    }

    fn pick_ev(&mut self) -> usize {
        loop {
            let ev = self.tx.next_ev;
            self.tx.next_ev = (ev + 1) % self.tx.evs.len();
            match self.tx.evs[ev] {
                _ if self.has(Flaw::UsesOneEv) => return 0,
                EvState::Good => return ev,
                EvState::Denied if self.has(Flaw::IgnoresDenial) => return ev,
                EvState::Skip => self.tx.evs[ev] = EvState::Good,
                _ => {}
            }
        }
    }

    fn send_packet(&mut self, number: usize) {
        let (packet, qp) = (self.tx.packets[number], self.qp().clone());
        let (write, is_resend) = (
            self.tx.messages[packet.message].clone(),
            number < self.tx.sent,
        );
        let keeps_ev = is_resend && self.has(Flaw::KeepsTheNackedEv);
        let ev = if keeps_ev { packet.ev } else { self.pick_ev() };
        let opcode = Opcode::write(
            packet.offset == 0,
            packet.is_last,
            write.immediate.is_some(),
        );
        let mut bth = self.bth(opcode, Psn::new(qp.sq_psn) + number as u32);
        let fills_window = number + 1 == self.tx.covered + self.tx.window;
        bth.set_ackreq(packet.is_last || fills_window)
            .set_rtx(is_resend);
        let transport = Transport::Write(WriteHeaders {
            meth: Meth {
                rqmsn: (qp.first_rqmsn).wrapping_add(self.tx.immediates(0..packet.message)),
                msn: qp.first_msn.wrapping_add(packet.message as u16),
            },
            tseth: Some(Tseth::new(number as u16 + 100, false)),
            reth: Reth {
                va: write.remote_address + u64::from(packet.offset),
                rkey: write.rkey,
                dmalen: write.length,
            },
            immdt: (write.immediate.filter(|_| packet.is_last)).map(|value| ImmDt { value }),
        });
        let slip = u32::from(self.has(Flaw::ReadsOneByteLate));
        let length = (write.length - packet.offset).min(qp.pmtu.into()) as usize;
        let address = write.local_address + u64::from(packet.offset + slip);
        let payload = self.memory(address)[..length].to_vec();
        let sent_at = self.send(
            ev,
            self.headers(ev, bth, transport).builder().payload(&payload),
        );
        self.tx.packets[number] = Packet {
            is_queued: false,
            ev,
            sent_at,
            ..packet
        };
        self.tx.sent = self.tx.sent.max(number + 1);
    }

    /// The number of a packet that has been sent.
    fn number(&self, psn: Psn) -> Option<usize> {
        Some(psn.since(Psn::new(self.qp().sq_psn)) as usize).filter(|&it| it < self.tx.sent)
    }

    fn ev_of(&self, entropy: Entropy) -> Option<usize> {
        let ev_of = |order| (self.paths.iter()).position(|it| it.udp_sport == entropy.port(order));
        let orders = [self.order(), EntropyOrder::PortHigh, EntropyOrder::PortLow];
        orders.into_iter().find_map(ev_of)
    }

    fn cover(&mut self, count: usize) {
        self.tx.packets[..count]
            .iter_mut()
            .for_each(|it| it.is_delivered = true);
        self.tx.covered = self.tx.covered.max(count);
    }

    fn complete(&mut self, status: u8) {
        self.emit(Event::Completion(Completion {
            queue: Queue::Send,
            wr_id: self.tx.messages[self.tx.completed].wr_id,
            status: Status(status),
            byte_len: 0,
            immediate: None,
        }));
        self.tx.completed += 1;
    }

    fn acknowledge(&mut self, count: usize) {
        self.cover(count);
        while self.tx.acked < count {
            if self.tx.packets[self.tx.acked].is_last {
                self.complete(0);
            }
            self.tx.acked += 1;
        }
    }

    fn fail(&mut self, status: u8) {
        self.has_failed = true;
        self.complete(status);
        self.flush_sends();
    }

    pub fn flush_sends(&mut self) {
        while self.tx.completed < self.tx.messages.len() {
            self.complete(FLUSHED);
        }
    }

    fn retry(&mut self, number: usize) {
        const RETRIES_EXCEEDED: u8 = 12;
        let (linear, exponential) = (self.qp().linear_retries, self.qp().exponential_retries);
        if exponential < 25 && self.tx.packets[number].retries >= linear + exponential {
            return self.fail(RETRIES_EXCEEDED);
        }
        self.tx.packets[number].retries += 1;
        self.tx.packets[number].is_queued = true;
    }

    pub fn on_ack(&mut self, psn: Psn, syndrome: Syndrome) {
        // A NAK may name the cumulative PSN, and then the bad packet is the next.
        let bad = self.number(psn).filter(|&it| it >= self.tx.acked);
        let bad = bad.or(self.number(psn + 1).filter(|&it| it == self.tx.acked));
        match (self.number(psn), bad, syndrome.0) {
            (Some(number), _, 0x1F) => self.acknowledge(number + 1),
            (_, Some(bad), code @ 0x61..=0x63) => {
                if bad <= self.tx.covered {
                    self.acknowledge(bad);
                }
                while self.tx.completed < self.tx.packets[bad].message {
                    self.complete(FLUSHED);
                }
                self.fail(code - 0x61 + 9);
            }
            _ => {}
        }
    }

    pub fn on_sack(&mut self, seth: &Seth) {
        let covered = self.number(seth.cack_psn).map_or(0, |number| number + 1);
        if self.qp().dynamic_mpr && covered > self.tx.covered && seth.mpr > 0 {
            self.tx.window = 128 * usize::from(seth.mpr);
        }
        self.cover(covered);
        if self.has(Flaw::CompletesOnSack) {
            self.acknowledge(covered);
        }
        let bits = (0..64).filter(|bit| seth.sack_bitmap >> bit & 1 == 1);
        for psn in bits
            .map(|bit| seth.bitmap_base() + bit)
            .chain(seth.ack_psn())
        {
            if let Some(number) = self.number(psn) {
                self.tx.packets[number].is_delivered = true;
            }
        }
        if let Some(ev) = self.ev_of(seth.entropy) {
            match seth.m() {
                PathMark::SkipOnce => self.tx.evs[ev] = EvState::Skip,
                PathMark::AlwaysSkip => self.mark_bad(ev),
                _ if seth.pr() => self.tx.evs[ev] = EvState::Good,
                _ => {}
            }
        }
    }

    fn mark_bad(&mut self, ev: usize) {
        let is_active = |it: &&EvState| matches!(it, EvState::Good | EvState::Skip);
        if self.tx.evs.iter().filter(is_active).count() > self.qp().min_active_evs.into() {
            let probe_at = self.now + self.timeout();
            self.tx.evs[ev] = EvState::Bad { probe_at };
        }
    }

    pub fn on_nack(&mut self, neth: &Neth) {
        const REMOTE_OPERATION: u8 = 11;
        let Some(number) = self.number(neth.nack_psn) else {
            return;
        };
        let packet = self.tx.packets[number];
        let is_current = !packet.is_queued && self.ev_of(neth.entropy) == Some(packet.ev);
        if neth.nack_reason == NackReason::UNEXP_EVENT {
            self.fail(REMOTE_OPERATION);
        } else if neth.nack_reason.name().is_some() && is_current && !packet.is_delivered {
            if neth.nack_reason == NackReason::TRIMMED {
                self.tx.evs[packet.ev] = EvState::Skip;
            }
            self.tx.packets[number].timeouts = 0;
            self.retry(number);
        }
    }

    fn timeout(&self) -> Duration {
        Duration::from_nanos(1024 << self.qp().timeout)
            / (1 + 3 * u32::from(self.has(Flaw::TimesOutEarly)))
    }

    pub fn run_timers(&mut self) {
        let mut delivered_later = 0;
        for number in (self.tx.acked..self.tx.sent).rev() {
            let packet = self.tx.packets[number];
            // The toy decides a latency ahead of what it shows.
            let age = (self.now + self.latency).saturating_sub(packet.sent_at);
            let doublings = packet.timeouts.saturating_sub(self.qp().linear_retries);
            let awaits_ack = packet.is_last && number < self.tx.covered;
            let is_overdue = age >= self.timeout() * (1 << doublings);
            let is_overtaken = delivered_later >= 16
                && packet.retries == 0
                && age >= self.qp().fast_loss_age
                && !self.has(Flaw::LacksFastLoss);
            let is_lost = if packet.is_delivered {
                awaits_ack && is_overdue
            } else {
                is_overdue || is_overtaken
            };
            if is_lost && !packet.is_queued && !self.has_failed {
                if !packet.is_delivered {
                    self.mark_bad(packet.ev);
                }
                self.tx.packets[number].timeouts += 1;
                self.retry(number);
            }
            delivered_later += usize::from(packet.is_delivered);
        }
        self.transmit();
        for ev in 0..self.tx.evs.len() {
            if matches!(self.tx.evs[ev], EvState::Bad { probe_at } if probe_at <= self.now) {
                self.tx.evs[ev] = EvState::Bad {
                    probe_at: self.now + self.timeout(),
                };
                self.tx.probes += 1;
                let probe = Transport::Probe(Peth {
                    probe_id: 0x8000 + self.tx.probes,
                    spdcid: self.qp().local.qpn as u16,
                    dpdcid: self.qp().peer.qpn as u16,
                    ..Peth::default()
                });
                let bth = self.bth(Opcode::PROBE, Psn::new(0));
                self.send(ev, self.headers(ev, bth, probe).builder());
            }
        }
    }
}
