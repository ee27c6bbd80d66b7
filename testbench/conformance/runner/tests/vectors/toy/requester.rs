//! The toy's sending half. Packets are numbered from 0, at the QP's first PSN.

use std::time::Duration;

use mrc_vectors::{Completion, Event, QpSetup, Queue, Status, Write};
use mrc_wire::*;

use super::{Choice, FLUSHED, Flaw, Toy};

#[derive(Default)]
pub struct Requester {
    messages: Vec<Write>,
    pub packets: Vec<Packet>,
    /// How many packets have been sent, how many the cumulative PSN covers, and how many ACKed.
    pub sent: usize,
    pub covered: usize,
    acked: usize,
    completed: usize,
    window: usize,
    /// The number of the first packet that waits for the next batch.
    batch_end: usize,
    /// When the cumulative PSN last moved, and the retries since.
    pub progress_at: Duration,
    retries_since_progress: u8,
}

#[derive(Clone, Copy, Default)]
pub struct Packet {
    message: usize,
    offset: u32,
    pub is_last: bool,
    pub is_delivered: bool,
    pub is_queued: bool,
    pub ev: usize,
    pub sent_at: Duration,
    pub retries: u8,
    /// Timeouts since the last NACK.
    pub timeouts: u8,
}

impl Requester {
    pub fn new(qp: &QpSetup) -> Self {
        Self {
            window: 128 * usize::from(qp.mpr),
            ..Self::default()
        }
    }

    /// The number of the oldest packet that may have to be resent.
    pub fn oldest(&self) -> usize {
        self.acked.min(self.covered)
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

    pub fn start_batch(&mut self) {
        if self.tx.acked >= self.tx.batch_end {
            self.tx.batch_end = self.tx.packets.len();
        }
    }

    /// Whether a packet must wait until earlier messages are ACKed.
    fn is_held_back(&self, number: usize) -> bool {
        let (tx, message) = (&self.tx, self.tx.packets[number].message);
        tx.immediates(tx.completed.min(message + 1)..message + 1) > self.qp().max_wimm
            || self.chooses(Choice::SendsInBatches) && number >= tx.batch_end
            || self.chooses(Choice::SendsOneMessageAtATime) && message > tx.completed
    }

    pub fn transmit(&mut self) {
        let window = self.tx.window + usize::from(self.has(Flaw::IgnoresWindow));
        for number in self.tx.oldest()..self.tx.packets.len().min(self.tx.covered + window) {
            if self.has_failed || self.is_held_back(number) {
                return;
            }
            let packet = self.tx.packets[number];
            if number == self.tx.sent
                || (packet.is_queued
                    && (!packet.is_delivered
                        || packet.timeouts > 0
                        || self.chooses(Choice::ObeysStaleNacks)))
            {
                self.send_packet(number);
            }
        }
    }

    fn send_packet(&mut self, number: usize) {
        let (packet, qp) = (self.tx.packets[number], self.qp().clone());
        let (write, is_resend) = (self.tx.messages[packet.message], number < self.tx.sent);
        let keeps_ev = is_resend && self.has(Flaw::KeepsTheNackedEv);
        let Some(ev) = keeps_ev.then_some(packet.ev).or_else(|| self.pick_ev()) else {
            return;
        };
        let opcode = Opcode::write(
            packet.offset == 0,
            packet.is_last,
            write.immediate.is_some(),
        );
        let mut bth = self.bth(opcode, Psn::new(qp.sq_psn) + number as u32);
        let fills_window = number + 1 == self.tx.covered + self.tx.window;
        bth.set_ackreq(packet.is_last || fills_window || self.chooses(Choice::AlwaysAsksForAnAck))
            .set_rtx(is_resend);
        let transport = Transport::Write(WriteHeaders {
            meth: Meth {
                rqmsn: (qp.first_rqmsn).wrapping_add(self.tx.immediates(0..packet.message)),
                msn: qp.first_msn.wrapping_add(packet.message as u16),
            },
            tseth: (!self.chooses(Choice::SendsNoTimestamps))
                .then(|| Tseth::new(number as u16 + 100, false)),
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

    fn cover(&mut self, count: usize) {
        self.tx.packets[..count]
            .iter_mut()
            .for_each(|it| it.is_delivered = true);
        if count > self.tx.covered {
            self.tx.covered = count;
            self.tx.progress_at = self.now + self.latency;
            self.tx.retries_since_progress = 0;
        }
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
        if !self.chooses(Choice::NeedsSacks) {
            self.cover(count);
        }
        while self.tx.acked < count {
            if self.tx.packets[self.tx.acked].is_last {
                self.complete(0);
            }
            self.tx.acked += 1;
        }
    }

    fn fail(&mut self, status: u8) {
        self.has_failed = true;
        if self.tx.completed < self.tx.messages.len() {
            self.complete(status);
        }
        self.flush_sends();
    }

    pub fn flush_sends(&mut self) {
        while self.tx.completed < self.tx.messages.len() {
            self.complete(FLUSHED);
        }
    }

    pub fn retry(&mut self, number: usize) {
        const RETRIES_EXCEEDED: u8 = 12;
        let (linear, exponential) = (self.qp().linear_retries, self.qp().exponential_retries);
        let retries = match self.chooses(Choice::HasOneTimer) {
            true => self.tx.retries_since_progress,
            false => self.tx.packets[number].retries,
        };
        if exponential < 25 && retries >= linear + exponential {
            return self.fail(RETRIES_EXCEEDED);
        }
        self.tx.retries_since_progress = retries + 1;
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
                if bad <= self.tx.covered.max(self.tx.acked) {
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
        self.on_path_mark(seth);
    }

    pub fn on_nack(&mut self, neth: &Neth) {
        const REMOTE_OPERATION: u8 = 11;
        let Some(number) = self.number(neth.nack_psn) else {
            return;
        };
        let packet = self.tx.packets[number];
        let is_current = !packet.is_queued && self.ev_of(neth.entropy) == Some(packet.ev);
        let is_obeyed = is_current && !packet.is_delivered || self.chooses(Choice::ObeysStaleNacks);
        if neth.nack_reason == NackReason::UNEXP_EVENT {
            self.fail(REMOTE_OPERATION);
        } else if neth.nack_reason.name().is_some() && is_obeyed {
            if neth.nack_reason == NackReason::TRIMMED {
                self.skip(packet.ev);
            }
            self.tx.packets[number].timeouts = 0;
            self.retry(number);
        }
    }
}
