//! A peer that follows the NIC's PSNs closely enough to be believed.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use mrc_model::Engine;
use mrc_wire::*;

use crate::driver::{QPN_BASE, REGION, SLOTS};
use crate::frames::{self, any_transport, noise};
use crate::rig::{Mood, Nic, happens, pick};

pub const PEER_QPN_BASE: u32 = 0x5000;
const ENDPOINT_QPN: u32 = 2;

/// The peer's end of one connection.
pub struct Link {
    /// The value of `QP_ENVELOPE`.
    pub envelope: u8,
    pub pmtu: usize,
    /// The next new PSN to send, and the NIC's cumulative PSN as last heard.
    pub next: Psn,
    acked: Psn,
    /// Its own cumulative PSN, and what it has received above that.
    pub cack: Psn,
    received: BTreeSet<u32>,
    received_bytes: u32,
}

impl Link {
    pub fn new(random: &mut Rng) -> Self {
        let mut psn = || {
            let (any, near_the_wrap) = (random.u32(..1 << 24), 0xff_ffff - random.u32(..40));
            Psn::new(pick(random, &[any, near_the_wrap]))
        };
        let (next, cack) = (psn(), psn());
        Self {
            envelope: random.u8(..5),
            pmtu: pick(random, &[256, 256, 512, 1024, 2048, 4096]),
            next,
            acked: next.offset(-1),
            cack,
            received: BTreeSet::new(),
            received_bytes: 0,
        }
    }

    fn receive(&mut self, psn: Psn, udp_length: u16) {
        if psn.offset_from(self.cack) > 0 && self.received.insert(psn.get()) {
            self.received_bytes = self.received_bytes.wrapping_add(u32::from(udp_length) + 40);
        }
        while self.received.remove(&(self.cack + 1).get()) {
            self.cack += 1;
        }
    }

    /// A SACK for a write or a probe.
    fn sack(&self, random: &mut Rng, mood: &Mood, to: &Headers, entropy: Entropy) -> Transport {
        let (mut seth, mut state) = (Seth::default(), CcState::default());
        let offset = to.bth.psn.offset_from(self.cack) as i16;
        (seth.cack_psn, seth.entropy, seth.ack_psn_offset) = (self.cack, entropy, offset);
        seth.mpr = pick(random, &[0, 0, 1, 4, 255]);
        seth.sack_offset = pick(random, &[0, offset.saturating_sub(63).max(0)]);
        let is_set = |bit: &i32| {
            self.received
                .contains(&seth.bitmap_base().offset(*bit).get())
        };
        seth.sack_bitmap = (0..64).filter(is_set).map(|bit| 1 << bit).sum();
        if happens(random, mood.mark) {
            seth.set_m(PathMark::new(pick(random, &[1, 1, 1, 1, 1, 1, 2, 3])));
        }
        if let Transport::Probe(peth) = to.transport {
            seth.set_pr(true).ack_psn_offset = peth.probe_id.cast_signed();
        }
        if happens(random, mood.mutation) {
            state.set_rcv_cwnd_pen(random.u8(..128));
        }
        state.tx_timestamp = to.transport.tseth().map_or(0, |tseth| tseth.tx_timestamp);
        state
            .set_restore_cwnd(random.bool())
            .set_rcvd_bytes(self.received_bytes.div_ceil(256) & 0xff_ffff);
        Transport::Sack(seth, state)
    }

    fn next_psn(&mut self, random: &mut Rng, mood: &Mood) -> Psn {
        if happens(random, mood.mutation) {
            let edge = pick(random, &[0, 64, 128, 256, 512, 1 << 23]);
            return self.acked.offset(edge + random.i32(-2..=2));
        }
        if random.u8(..6) == 0 {
            return self.acked + 1;
        }
        let skipped = u32::from(happens(random, mood.loss / 2.0));
        self.next = self.next + 1 + skipped;
        self.next.offset(-1)
    }
}

pub struct Peer {
    pub links: BTreeMap<u32, Link>,
    pub swaps_entropy: bool,
    /// Answers, by the cycle from which they are due.
    answers: BTreeMap<u64, Vec<Headers>>,
    random: Rng,
}

impl Peer {
    pub fn new(random: Rng) -> Self {
        Self {
            links: BTreeMap::new(),
            swaps_entropy: false,
            answers: BTreeMap::new(),
            random,
        }
    }

    /// Takes a frame from the NIC.
    pub fn hear(&mut self, frame: &Frame<'_>, cycle: u64, mood: &Mood) {
        let (heard, random) = (&frame.headers, &mut self.random);
        let slot = heard.bth.dqp.get().wrapping_sub(PEER_QPN_BASE);
        let Some(link) = self.links.get_mut(&slot) else {
            return;
        };
        let entropy = heard.entropy(match self.swaps_entropy {
            true => EntropyOrder::PortLow,
            false => EntropyOrder::PortHigh,
        });
        let (psn, mut answers) = (heard.bth.psn, Vec::new());
        match heard.transport {
            Transport::Sack(seth, _) => link.acked = seth.cack_psn,
            _ if happens(random, mood.loss) => {}
            Transport::Probe(_) => {
                answers.push((Opcode::SACK, psn, link.sack(random, mood, heard, entropy)));
            }
            Transport::Write(write) if happens(random, mood.nack) => {
                let reasons = &NackReason::ALL[..6 + usize::from(happens(random, mood.mutation))];
                let mut neth = Neth::new(pick(random, reasons), psn);
                neth.entropy = entropy;
                neth.tx_timestamp = write.tseth.map_or(0, |tseth| tseth.tx_timestamp);
                answers.push((Opcode::NACK, psn, Transport::Nack(neth)));
            }
            Transport::Write(_) => {
                link.receive(psn, heard.udp.length);
                answers.push((Opcode::SACK, psn, link.sack(random, mood, heard, entropy)));
                if happens(random, mood.mutation / 8.0) {
                    let nak = Aeth::new(pick(random, Syndrome::ALL), 0);
                    answers.push((Opcode::ACK, psn, Transport::Ack(nak)));
                } else if heard.bth.ackreq() && !happens(random, 3.0 * mood.loss) {
                    let ack = Aeth::new(Syndrome::ACK, 0);
                    answers.push((Opcode::ACK, link.cack, Transport::Ack(ack)));
                }
            }
            _ => {}
        }
        for (opcode, psn, transport) in answers {
            let mut bth = Bth::new(opcode, Qpn::new(QPN_BASE + slot), psn);
            bth.set_rtx(heard.bth.rtx());
            let due = cycle + mood.delay + random.u64(..=mood.delay / 4);
            self.answers
                .entry(due)
                .or_default()
                .push(frames::headers(random, bth, transport));
        }
    }

    /// Gives the NIC a frame, if one is due and its RX port is nearly free.
    pub fn step(&mut self, nic: &mut Nic, mood: &Mood) {
        if nic.frames_waiting() > 1 {
            return;
        }
        let due = self
            .answers
            .first_entry()
            .filter(|entry| *entry.key() <= nic.cycle());
        let frames = if let Some(entry) = due {
            entry
                .remove()
                .iter()
                .map(|it| it.builder().to_vec().unwrap())
                .collect()
        } else if happens(&mut self.random, mood.stray) {
            vec![self.stray()]
        } else if happens(&mut self.random, mood.request) {
            vec![self.request(mood)]
        } else {
            Vec::new()
        };
        for mut bytes in frames {
            let random = &mut self.random;
            if happens(random, mood.mutation) {
                frames::mutate(random, &mut bytes);
            }
            let plane = random.u8(..nic.engine().config().planes as u8);
            let bad = happens(random, mood.mutation / 10.0);
            nic.deliver(mrc_host::Frame { plane, bad, bytes });
        }
    }

    /// A frame of any opcode, with random fields.
    fn stray(&mut self) -> Vec<u8> {
        let random = &mut self.random;
        let any = pick(random, Opcode::ALL);
        let opcode = pick(random, &[any, any, Opcode::PROBE, Opcode::ENDPOINT_REQUEST]);
        let slot = random.u32(..=SLOTS as u32);
        let near = self.links.get(&slot).map_or(Psn::new(0), |link| link.cack);
        let mut psn = || near.offset(random.i32(-3..12));
        let (bth_psn, inner_psn) = (psn(), psn());
        let (mut transport, mut qpn) = (any_transport(random, opcode), QPN_BASE + slot);
        match &mut transport {
            Transport::Sack(seth, _) if random.u8(..8) == 0 => {
                seth.cack_psn = inner_psn;
                (seth.sack_offset, seth.ack_psn_offset) = (random.i16(-70..70), random.i16(-3..70));
            }
            Transport::Nack(neth) => neth.nack_psn = inner_psn,
            Transport::EndpointRequest(_) | Transport::EndpointResponse(_) => qpn = ENDPOINT_QPN,
            _ => {}
        }
        let mut headers =
            frames::headers(random, Bth::new(opcode, Qpn::new(qpn), bth_psn), transport);
        if let (Ip::V6(ip), 0) = (&mut headers.ip, random.u8(..4)) {
            ip.src = random.u128(..).into();
        }
        headers.builder().to_vec().unwrap()
    }

    /// A sound write, which a switch may have marked or trimmed.
    fn request(&mut self, mood: &Mood) -> Vec<u8> {
        let random = &mut self.random;
        let slot = random.u32(..SLOTS as u32);
        let link = self.links.get_mut(&slot).unwrap();
        let opcode = Opcode::write(random.bool(), random.bool(), random.u8(..24) == 0);
        let length = if opcode.is_last() {
            random.usize(1..=link.pmtu)
        } else {
            link.pmtu
        };
        let others = if opcode.is_first() && opcode.is_last() {
            0
        } else {
            2 * link.pmtu
        };
        let reth = Reth {
            va: REGION.base + random.u64(..=REGION.length - length as u64),
            rkey: REGION.key,
            dmalen: (length + others) as u32,
        };
        let write = WriteHeaders {
            meth: noise(random),
            tseth: random
                .bool()
                .then(|| Tseth::new(random.u16(..), random.u8(..8) == 0)),
            reth,
            immdt: opcode.has_immediate().then(|| noise(random)),
        };
        let mut bth = Bth::new(
            opcode,
            Qpn::new(QPN_BASE + slot),
            link.next_psn(random, mood),
        );
        bth.set_ackreq(random.u8(..4) == 0)
            .set_rtx(random.u8(..8) == 0)
            .set_se(random.bool());
        let mut headers = frames::headers(random, bth, Transport::Write(write));
        let is_trimmed = happens(random, mood.nack / 2.0);
        let dscp = match is_trimmed {
            true => pick(random, &[Dscp::TRIMMED, Dscp::TRIMMED_LASTHOP]),
            false => Dscp::TRIMMABLE,
        };
        headers.ip.set_class(
            dscp,
            if happens(random, mood.mark) {
                Ecn::Ce
            } else {
                Ecn::Ect0
            },
        );
        let payload: Vec<u8> = (0..length).map(|_| random.u8(..)).collect();
        let mut bytes = Vec::new();
        let layout = headers
            .builder()
            .payload(&payload)
            .write_vec(&mut bytes)
            .unwrap();
        if is_trimmed {
            bytes.truncate(layout.udp() + random.usize(20..60));
        }
        bytes
    }
}
