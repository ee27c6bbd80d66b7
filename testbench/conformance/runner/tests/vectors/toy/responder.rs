//! The toy's receiving half. Packets are numbered from 0, at the QP's first PSN.

use std::collections::{BTreeMap, VecDeque};

use mrc_vectors::{Completion, Event, QpEvent, Queue, Status};
use mrc_wire::*;

use super::{Choice, FLUSHED, Flaw, Toy};

#[derive(Default)]
pub struct Responder {
    pub receives: VecDeque<u64>,
    cack: i32,
    highest: i32,
    lowest_unsacked: i32,
    /// The packets above `cack`, each with the NAK that it is owed, if any.
    held: BTreeMap<i32, Result<(Bth, WriteHeaders), Syndrome>>,
    /// The payloads of held packets, if the toy places in order.
    unplaced: BTreeMap<i32, Vec<u8>>,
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
        if !self.profile.trim_nack {
            // Such a SACK names no packet above the cumulative PSN, as that would report it.
            if self.chooses(Choice::SacksStubs) {
                let mut request = frame.headers;
                request.bth.psn = self.psn(self.rx.cack);
                self.sack(&request);
            }
            return;
        }
        let is_last_hop = frame.headers.dscp().get() == self.profile.code_points().trimmed_lasthop
            && !self.chooses(Choice::TreatsTrimsAlike);
        self.nack(
            frame,
            [NackReason::TRIMMED, NackReason::TRIMMED_LASTHOP][usize::from(is_last_hop)],
        );
    }

    /// The `spdcid` and `dpdcid` of a reply.
    fn context_ids(&self) -> (u16, u16) {
        let (own, peer) = (self.qp().local.qpn as u16, self.qp().peer.qpn as u16);
        match self.chooses(Choice::NamesItselfAsSource) {
            true => (own, peer),
            false => (peer, own),
        }
    }

    fn returned_timestamp(&self, request: &Headers) -> u16 {
        let delay = (self.latency.as_nanos() / 128) as u16;
        match request.transport.tseth() {
            Some(it) if !it.tsr() && self.chooses(Choice::MasksServiceTime) => {
                it.tx_timestamp.wrapping_add(delay)
            }
            tseth => tseth.map_or(0, |it| it.tx_timestamp),
        }
    }

    fn nack(&mut self, frame: &Frame<'_>, reason: NackReason) {
        let (request, (spdcid, dpdcid)) = (frame.headers, self.context_ids());
        let neth = Neth {
            entropy: request.entropy(self.order()),
            tx_timestamp: self.returned_timestamp(&request),
            spdcid,
            dpdcid,
            ..Neth::new(reason, request.bth.psn)
        };
        let bth = *self
            .bth(Opcode::NACK, request.bth.psn)
            .set_rtx(request.bth.rtx());
        self.reply(bth, Transport::Nack(neth), Some(request.udp.length));
    }

    fn ack(&mut self, number: i32, syndrome: Syndrome) {
        let bth = self.bth(Opcode::ACK, self.psn(number));
        let aeth = Aeth::new(syndrome, self.rx.messages);
        self.reply(bth, Transport::Ack(aeth), None);
    }

    fn nak(&mut self, number: i32, syndrome: Syndrome) {
        self.has_failed = true;
        match self.chooses(Choice::NaksWithCumulativePsn) {
            true => self.ack(self.rx.cack, syndrome),
            false => self.ack(number, syndrome),
        }
        self.emit(Event::Qp(match syndrome {
            Syndrome::NAK_INVALID_REQUEST => QpEvent::InvalidRequest,
            Syndrome::NAK_REMOTE_ACCESS => QpEvent::AccessError,
            _ => QpEvent::Fatal,
        }));
    }

    fn sack(&mut self, request: &Headers) {
        let (rx, (spdcid, dpdcid)) = (&self.rx, self.context_ids());
        let base = match self.chooses(Choice::StartsBitmapAtTheHole) {
            true => rx.cack + 1,
            false => rx.lowest_unsacked.min(rx.highest - 64).max(rx.cack),
        };
        let states_window = self.qp().dynamic_mpr || self.chooses(Choice::AlwaysStatesItsWindow);
        let has = |bit: &i32| base + bit <= rx.cack || rx.held.contains_key(&(base + bit));
        let bitmap: u64 = (0..64).filter(has).map(|bit| 1 << bit).sum();
        let mut seth = Seth {
            ack_psn_offset: request.bth.psn.offset_from(self.psn(rx.cack)) as i16,
            entropy: request.entropy(self.order()),
            spdcid,
            dpdcid,
            cack_psn: self.psn(rx.cack),
            mpr: self.qp().mpr * u8::from(states_window),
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
        state.tx_timestamp = self.returned_timestamp(request);
        if let Transport::Probe(peth) = request.transport {
            seth.set_pr(true).ack_psn_offset = peth.probe_id as i16;
            state.tx_timestamp = peth.tx_timestamp;
        }
        let bth = *self
            .bth(Opcode::SACK, seth.cack_psn)
            .set_rtx(request.bth.rtx());
        self.reply(bth, Transport::Sack(seth, state), None);
        (self.rx.lowest_unsacked, self.rx.unsacked_bytes) = (base + 64, 0);
    }

    pub fn on_request(&mut self, frame: &Frame<'_>) {
        let request = &frame.headers;
        let ahead = request.bth.psn.since(self.psn(self.rx.cack + 1));
        let number = self.rx.cack + 1 + ahead as i32;
        let size = u32::from(request.udp.length) + 40;
        if request.bth.opcode == Opcode::PROBE {
            self.rx.bytes += size * u32::from(self.chooses(Choice::CountsProbes));
            if !self.has(Flaw::NeverAnswersProbes) {
                self.sack(request);
            }
        } else if self.has(Flaw::LacksBuffers) {
            self.nack(frame, NackReason::NO_PKT_BUFFER);
        } else if ahead > 1 << 23 || self.rx.held.contains_key(&number) {
            self.rx.bytes += size * u32::from(self.chooses(Choice::CountsDuplicates));
            // An offset that is cut to 16 bits would report another packet.
            if i16::try_from(request.bth.psn.offset_from(self.psn(self.rx.cack))).is_ok() {
                self.sack(request);
            }
            self.ack(self.rx.cack, Syndrome::ACK);
        } else if ahead < 128 * u32::from(self.qp().mpr) + u32::from(self.has(Flaw::IgnoresWindow))
        {
            self.rx.bytes += size;
            self.accept(frame, number);
        } else if self.chooses(Choice::NacksBeyondTheWindow) {
            self.nack(frame, NackReason::PSN_OOR_WINDOW);
        }
    }

    fn accept(&mut self, frame: &Frame<'_>, number: i32) {
        let (request, payload) = (&frame.headers, frame.payload().unwrap());
        let mut checked = self.check(request, payload.len());
        if let (Err(syndrome), true) = (checked, self.chooses(Choice::NaksAtOnce)) {
            return self.nak(number, syndrome);
        }
        if let Ok((_, write)) = &mut checked {
            match self.chooses(Choice::PlacesInOrder) {
                true => _ = self.rx.unplaced.insert(number, payload.to_vec()),
                false => self.place(write.reth.va, payload),
            }
            if self.has(Flaw::CompletesWriteImmEarly) && self.complete_receive(write) {
                write.immdt = None;
            }
        }
        self.rx.held.insert(number, checked);
        self.rx.highest = self.rx.highest.max(number);
        self.rx.unsacked_bytes += payload.len().max(1024) as u32;
        let (before, mut needs_ack) = (self.rx.cack, false);
        while let Some(next) = self.rx.held.remove(&(self.rx.cack + 1)) {
            let (bth, write) = match next {
                Ok(packet) => packet,
                Err(syndrome) => {
                    if needs_ack {
                        self.ack(self.rx.cack, Syndrome::ACK);
                    }
                    return self.nak(self.rx.cack + 1, syndrome);
                }
            };
            if let Some(payload) = self.rx.unplaced.remove(&(self.rx.cack + 1)) {
                self.place(write.reth.va, &payload);
            }
            if !self.complete_receive(&write) {
                return self.nak(self.rx.cack + 1, Syndrome::NAK_REMOTE_OPERATION);
            }
            needs_ack |=
                bth.ackreq() || bth.opcode.is_last() && self.chooses(Choice::AcksEveryMessage);
            self.rx.messages += u32::from(bth.opcode.is_last());
            self.rx.cack += 1;
        }
        let is_asked =
            request.bth.ackreq() || request.bth.rtx() || request.congestion_experienced();
        let should_sack = is_asked || self.rx.unsacked_bytes > self.qp().sack_gen_threshold;
        if needs_ack
            || should_sack && !self.chooses(Choice::SacksOnlyWhenItMust)
            || self.chooses(Choice::SacksEveryPacket)
        {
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
        let slots = match self.chooses(Choice::KeepsEveryWimmSlot) {
            true => self.profile.max_wimm,
            false => self.qp().max_wimm_dest,
        };
        let overflows = write.immdt.is_some() && stashed >= slots.into();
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
