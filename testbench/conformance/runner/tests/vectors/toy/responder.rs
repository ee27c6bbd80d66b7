//! The toy's receiving half. Packets are numbered from 0, at the QP's first PSN.

use std::collections::{BTreeMap, VecDeque};

use mrc_vectors::{Completion, Event, QpEvent, Queue, Status};
use mrc_wire::*;

use super::{FLUSHED, Flaw, Toy};

#[derive(Default)]
pub struct Responder {
    pub receives: VecDeque<u64>,
    cack: i32,
    highest: i32,
    lowest_unsacked: i32,
    /// The packets above `cack`, each with the NAK that it is owed, if any.
    held: BTreeMap<i32, Result<(Bth, WriteHeaders), Syndrome>>,
    messages: u32,
    bytes: u32,
    unsacked_bytes: u32,
}

impl Responder {
    pub fn new() -> Self {
        Self {
            cack: -1,
            highest: -1,
            lowest_unsacked: -1,
            ..Self::default()
        }
    }
}

impl Toy {
    fn psn(&self, number: i32) -> Psn {
        Psn::new(self.qp().rq_psn).offset(number)
    }

    pub fn on_stub(&mut self, frame: &Frame<'_>) {
        if let (Transport::Write(write), true) =
            (frame.headers.transport, self.has(Flaw::PlacesStubs))
        {
            self.place(write.reth.va, &[0; 8]);
        }
        let ahead = frame.headers.bth.psn.since(self.psn(self.rx.cack + 1));
        if (128 * u32::from(self.qp().mpr)..=1 << 23).contains(&ahead) {
            return;
        }
        let is_last_hop = frame.headers.dscp().get() == self.profile.code_points().trimmed_lasthop;
        self.nack(
            frame,
            [NackReason::TRIMMED, NackReason::TRIMMED_LASTHOP][usize::from(is_last_hop)],
        );
    }

    fn nack(&mut self, frame: &Frame<'_>, reason: NackReason) {
        let request = frame.headers;
        let neth = Neth {
            entropy: request.entropy(self.order()),
            tx_timestamp: request.transport.tseth().map_or(0, |it| it.tx_timestamp),
            spdcid: self.qp().peer.qpn as u16,
            dpdcid: self.qp().local.qpn as u16,
            ..Neth::new(reason, request.bth.psn)
        };
        let bth = *self
            .bth(Opcode::NACK, request.bth.psn)
            .set_rtx(request.bth.rtx());
        let headers = self.headers(0, bth, Transport::Nack(neth));
        self.send(0, headers.builder().udp_length(request.udp.length));
    }

    fn ack(&mut self, number: i32, syndrome: Syndrome) {
        let bth = self.bth(Opcode::ACK, self.psn(number));
        let aeth = Aeth::new(syndrome, self.rx.messages);
        self.send(0, self.headers(0, bth, Transport::Ack(aeth)).builder());
    }

    fn nak(&mut self, syndrome: Syndrome) {
        self.has_failed = true;
        self.ack(self.rx.cack + 1, syndrome);
        self.emit(Event::Qp(match syndrome {
            Syndrome::NAK_INVALID_REQUEST => QpEvent::InvalidRequest,
            Syndrome::NAK_REMOTE_ACCESS => QpEvent::AccessError,
            _ => QpEvent::Fatal,
        }));
    }

    fn sack(&mut self, request: &Headers) {
        let rx = &self.rx;
        let base = rx.lowest_unsacked.min(rx.highest - 64).max(rx.cack);
        let has = |bit: &i32| base + bit <= rx.cack || rx.held.contains_key(&(base + bit));
        let bitmap: u64 = (0..64).filter(has).map(|bit| 1 << bit).sum();
        let mut seth = Seth {
            ack_psn_offset: request.bth.psn.offset_from(self.psn(rx.cack)) as i16,
            entropy: request.entropy(self.order()),
            spdcid: self.qp().peer.qpn as u16,
            dpdcid: self.qp().local.qpn as u16,
            cack_psn: self.psn(rx.cack),
            mpr: self.qp().mpr * u8::from(self.qp().dynamic_mpr),
            sack_offset: (base - rx.cack) as i16,
            sack_bitmap: if self.has(Flaw::ReversesBitmap) {
                bitmap.reverse_bits()
            } else {
                bitmap
            },
            ..Seth::default()
        };
        seth.set_m(PathMark::new(request.congestion_experienced().into()));
        let mut state = CcState::default();
        state
            .set_ooo_count(rx.held.len() as u16)
            .set_rcvd_bytes(rx.bytes.div_ceil(256));
        state.tx_timestamp = request.transport.tseth().map_or(0, |it| it.tx_timestamp);
        if let Transport::Probe(peth) = request.transport {
            seth.set_pr(true).ack_psn_offset = peth.probe_id as i16;
            state.tx_timestamp = peth.tx_timestamp;
        }
        let bth = *self
            .bth(Opcode::SACK, seth.cack_psn)
            .set_rtx(request.bth.rtx());
        self.send(
            0,
            self.headers(0, bth, Transport::Sack(seth, state)).builder(),
        );
        (self.rx.lowest_unsacked, self.rx.unsacked_bytes) = (base + 64, 0);
    }

    pub fn on_request(&mut self, frame: &Frame<'_>) {
        let request = &frame.headers;
        let ahead = request.bth.psn.since(self.psn(self.rx.cack + 1));
        let number = self.rx.cack + 1 + ahead as i32;
        if request.bth.opcode == Opcode::PROBE {
            if !self.has(Flaw::NeverAnswersProbes) {
                self.sack(request);
            }
        } else if self.has(Flaw::LacksBuffers) {
            self.nack(frame, NackReason::NO_PKT_BUFFER);
        } else if ahead > 1 << 23 || self.rx.held.contains_key(&number) {
            self.sack(request);
            self.ack(self.rx.cack, Syndrome::ACK);
        } else if ahead < 128 * u32::from(self.qp().mpr) + u32::from(self.has(Flaw::IgnoresWindow))
        {
            self.accept(frame, number);
        }
    }

    fn accept(&mut self, frame: &Frame<'_>, number: i32) {
        let (request, payload) = (&frame.headers, frame.payload().unwrap());
        let mut checked = self.check(request, payload.len());
        if let Ok((_, write)) = &mut checked {
            self.place(write.reth.va, payload);
            if self.has(Flaw::CompletesWriteImmEarly) && self.complete_receive(write) {
                write.immdt = None;
            }
        }
        self.rx.held.insert(number, checked);
        self.rx.highest = self.rx.highest.max(number);
        self.rx.bytes += u32::from(request.udp.length) + 40;
        self.rx.unsacked_bytes += payload.len().max(1024) as u32;
        let (before, mut needs_ack) = (self.rx.cack, false);
        while let Some(next) = self.rx.held.remove(&(self.rx.cack + 1)) {
            let (bth, write) = match next {
                Ok(packet) => packet,
                Err(syndrome) => {
                    if needs_ack {
                        self.ack(self.rx.cack, Syndrome::ACK);
                    }
                    return self.nak(syndrome);
                }
            };
            if !self.complete_receive(&write) {
                return self.nak(Syndrome::NAK_REMOTE_OPERATION);
            }
            needs_ack |= bth.ackreq();
            self.rx.messages += u32::from(bth.opcode.is_last());
            self.rx.cack += 1;
        }
        let is_asked =
            request.bth.ackreq() || request.bth.rtx() || request.congestion_experienced();
        let is_asked = is_asked || self.has(Flaw::SacksEveryPacket);
        if needs_ack || is_asked || self.rx.unsacked_bytes > self.qp().sack_gen_threshold {
            self.sack(request);
        } else if self.rx.cack > before {
            self.rx.lowest_unsacked = self.rx.lowest_unsacked.max(self.rx.cack);
        } else {
            self.rx.lowest_unsacked = self.rx.lowest_unsacked.min(number);
        }
        if needs_ack {
            self.ack(self.rx.cack, Syndrome::ACK);
        }
    }

    fn check(&self, request: &Headers, length: usize) -> Result<(Bth, WriteHeaders), Syndrome> {
        let Transport::Write(write) = request.transport else {
            return Err(Syndrome::NAK_INVALID_REQUEST);
        };
        let (opcode, reth, pmtu) = (request.bth.opcode, write.reth, u32::from(self.qp().pmtu));
        let due = match (opcode.is_first(), opcode.is_last()) {
            (true, true) => reth.dmalen,
            (false, true) => (reth.dmalen - 1) % pmtu + 1,
            _ => pmtu,
        };
        // A message has a full packet before any but its first, and a byte after any but its last.
        let others = u32::from(!opcode.is_first()) * pmtu + u32::from(!opcode.is_last());
        let fits = reth.dmalen >= due.saturating_add(others);
        let stashed = self
            .rx
            .held
            .values()
            .flatten()
            .filter_map(|it| it.1.immdt)
            .count();
        let overflows = write.immdt.is_some() && stashed >= self.qp().max_wimm_dest.into();
        if length != due as usize || due > pmtu || !fits || overflows {
            return Err(Syndrome::NAK_INVALID_REQUEST);
        }
        let slack = u64::from(self.has(Flaw::SkipsBoundsCheck));
        let allowed = self.regions.iter().any(|(region, _)| {
            let room = (u64::from(region.length) + slack).saturating_sub(due.into());
            region.key == reth.rkey
                && region.remote_write
                && reth.va.wrapping_sub(region.address) <= room
        });
        (allowed || length == 0)
            .then_some((request.bth, write))
            .ok_or(Syndrome::NAK_REMOTE_ACCESS)
    }

    fn place(&mut self, address: u64, payload: &[u8]) {
        if payload.is_empty() {
            return;
        }
        let address = address + u64::from(self.has(Flaw::PlacesOneByteLate));
        let scribbles = self.has(Flaw::ScribblesPastTheEnd);
        let memory = self.memory(address);
        memory
            .iter_mut()
            .zip(payload)
            .for_each(|(old, new)| *old = *new);
        if scribbles {
            memory[payload.len()] ^= 1;
        }
        let length = payload.len() as u32;
        self.emit(Event::MemoryWrite { address, length });
    }

    pub fn flush_receives(&mut self) {
        while let Some(wr_id) = self.rx.receives.pop_front() {
            self.emit(Event::Completion(Completion {
                queue: Queue::Receive,
                wr_id,
                status: Status(FLUSHED),
                byte_len: 0,
                immediate: None,
            }));
        }
    }

    /// False if a receive is needed and there is none.
    fn complete_receive(&mut self, write: &WriteHeaders) -> bool {
        let Some(immdt) = write.immdt else {
            return true;
        };
        let completion = self.rx.receives.pop_front().map(|wr_id| Completion {
            queue: Queue::Receive,
            wr_id,
            status: Status(0),
            byte_len: write.reth.dmalen,
            immediate: Some(immdt.value),
        });
        completion
            .map(|it| self.emit(Event::Completion(it)))
            .is_some()
    }
}
